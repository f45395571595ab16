"""Runs one repair of one experiment, and tells the SQL what it made."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from ...database import set_aside
from ...workspace import Call, as_call, current_call
from ..reranking.candidates import Candidates
from ..reranking.study import OFFSET_COLUMNS, Experiment
from ..step import Models
from .fitting import LARGEST_OFFSET
from .offsets import Offsets
from .search import Attempt, Search
from .slates import Parts
from .trials import LIST_COLUMNS, Trial, Trials, with_fold


@dataclass(frozen=True)
class Repaired:
    trial: Trial
    """The audit of the repaired lists alone. The caller closes it."""
    rows: list[dict[str, Any]]
    """For the ledger."""


def repair(
    job: Experiment, name: str, models: Models, connection: DuckDBPyConnection
) -> Repaired | None:
    """None if the base has no lists."""
    entry = job.settings["rerankers"][name]
    by_seed, logged = _candidates(job, entry, True), _lists_of(job, entry["base"])
    if not by_seed or logged is None:
        return None
    options = job.settings["experiments"][job.name]
    is_gate = job.settings["policy"]["fail_on"] == "regression" and options.get("compare_to")
    baseline = _lists_of(job, options["compare_to"]) if is_gate else None
    if current_call.get():  # Under dbt, it is a file already.
        set_aside(connection)

    # In a call of its own, an audit has no history, and leaves no file.
    with as_call(Call(terms=(current_call.get() or Call()).terms)):
        trials, kept = Trials(job.settings, job.name, name, models, baseline), None
        try:
            search = Search(
                trials, logged, next(iter(by_seed.values())), job.catalog, job.weighting
            )
            best = _best(search, entry, job.length)
            if search.is_reordered and not best.fits:
                # Only a repair that ignores the scores leaves such lists as they are.
                by_seed = _candidates(job, {**entry, "score_basis": "rank"}, False)
            rows = _ledger_rows(job, name, search, best, by_seed)
            kept = best.trial
        finally:
            trials.close(but=kept)
    return Repaired(best.trial, rows)


def _best(search: Search, entry: dict[str, Any], list_length: int) -> Attempt:
    if search.parts[0][1].depth <= list_length:
        return search.original
    # Told to start from the scores, it must replace whatever gave the logged order.
    may_keep = not (search.is_reordered and entry.get("score_basis") == "score")
    return search.best(may_keep, entry.get("may_use"))


def _ledger_rows(
    job: Experiment, name: str, search: Search, best: Attempt, by_seed: dict[int | None, Parts]
) -> list[dict[str, Any]]:
    none = np.zeros((len(search.layout.groups), len(job.catalog.categories)))
    offsets = best.for_serving or Offsets(none, none, 0.0, 0.0, none[0])
    tables = {
        "offsets": _offset_rows(search, best, offsets, next(iter(by_seed.values()))[0][1]),
        "account": _account(search, best, offsets),
    }
    row = {"experiment": job.name, "algorithm": name, "base": search.trials.base}
    paths = {f"{kind}_path": job.store.export(rows, row, kind) for kind, rows in tables.items()}
    rows: list[dict[str, Any]] = [{**row, **paths, "role": "repair"}]
    for seed, parts in by_seed.items():
        lists = search.lists(best.fits, parts)
        for fold in dict.fromkeys(fold for fold, _ in lists):
            table = pa.concat_tables(own for other, own in lists if other == fold)
            fit = {**row, "role": "audited", "variant": "auto", "fold": fold, "seed": seed}
            rows.append({**fit, "lists_path": job.store.export(table, fit)})
    return rows


def _candidates(
    job: Experiment, entry: dict[str, Any], closes_gaps: bool
) -> dict[int | None, Parts]:
    """By seed. The repair is fitted on the first."""
    by_seed: dict[int | None, Parts] = {}
    for fold, seed, own in job.candidates(entry, is_of_everyone=True, closes_gaps=closes_gaps):
        by_seed.setdefault(seed, []).append((fold, own))
    first = job.settings["seed"]
    return dict(sorted(by_seed.items(), key=lambda pair: pair[0] != first))


def _lists_of(job: Experiment, name: str) -> pa.Table | None:
    """As they were shown; under the first seed, if they were made here."""
    made = [
        with_fold(pq.read_table(fit["lists_path"]), fit["fold"])
        for fit in job.fits
        if fit["algorithm"].lower() == name.lower() and fit["seed"] in (None, job.settings["seed"])
    ]
    rows = pa.concat_tables(made) if made else job.read("shown", folded_algorithm=name.lower())
    return rows.select(LIST_COLUMNS.names).cast(LIST_COLUMNS) if len(rows) else None


def _offset_rows(search: Search, best: Attempt, offsets: Offsets, own: Candidates) -> pa.Table:
    rows = [
        {
            "group_attribute": attribute,
            "user_group": label,
            "category": category,
            "score_offset": offsets.choosing[row, column],
            "ordering_offset": offsets.ordering[row, column],
            "mean_taste": offsets.mean_taste[column],
            "tie_break": search.layout.tie_break * bool(best.fits),
            "score_basis": "score" if own.has_own_scores else "rank",
            "depth": own.depth,
            "breaks_ties_by_user": search.layout.breaks_ties_by_user,
            "is_bounded": bool(abs(offsets.choosing[row, column]) == LARGEST_OFFSET),
        }
        for row, (attribute, label) in enumerate(search.layout.groups)
        if attribute in ("all", *best.attributes)
        for column, category in enumerate(search.catalog.categories)
    ]
    return pa.Table.from_pylist(rows, OFFSET_COLUMNS)


def _account(search: Search, best: Attempt, offsets: Offsets) -> pa.Table:
    """What each group pays, and what holds for the whole repair."""
    before, after = search.original.trial, best.trial
    [options] = after.warehouse.settings["experiments"].values()
    slots = before.warehouse.connection.sql(
        before.warehouse.templates["named_slots"](before.algorithm)
    )
    given = {
        "base_slots": slots.to_arrow_table(),
        "base_accuracy": before.relation("accuracy").to_arrow_table(),
    }
    costs = after.query("cost_of_repair", **given)
    columns = [own for attribute in best.attributes for own in search.layout.attributes[attribute]]
    used = dict.fromkeys(filter(None, [options.get("own_column"), *columns]))
    whole = {
        "is_passed": not best.failures,
        "is_unchanged": not best.fits,
        "replaces_the_order": bool(best.fits) and search.is_reordered,
        "attributes": pa.scalar(", ".join(used) or None, pa.string()),
        "pull": offsets.pull,
        "ordering_pull": offsets.ordering_pull,
    }
    for column, value in whole.items():
        costs = costs.append_column(column, pa.repeat(value, len(costs)))
    return costs
