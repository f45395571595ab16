"""Offers each title of the lists to staging, with the item that it means."""

import duckdb

from ..steps import Step

_MOST_NAMED = 5


def match_titles(
    step: Step, titles: duckdb.DuckDBPyRelation, items: duckdb.DuckDBPyRelation
) -> list[dict[str, int]]:
    if not step.settings["matches_titles"]:
        return []
    import pyarrow as pa  # Slow to import, and few audits need them.

    from .catalog import Catalog

    titled = items.filter("item_id is not null and title is not null").select("item_id, title")
    catalog = Catalog(titled.distinct().order("all").fetchall())
    table = titles.to_arrow_table()
    outcomes, item_ids, item_titles = [], [], []
    for found, outcome in catalog.find_all(table["title"].to_pylist()):
        outcomes.append(outcome)
        item_ids.append(found[0].item_id if outcome in ("exact", "typo") else None)
        item_titles.append(" | ".join([item.title for item in found[:_MOST_NAMED]]) or None)
    for name, values in {
        "outcome": outcomes,
        "item_id": item_ids,
        "item_title": item_titles,
    }.items():
        table = table.append_column(name, pa.array(values, pa.string()))
    step.offer_rows("titles", table)
    return [{"title_count": len(table)}]
