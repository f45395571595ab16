"""What someone would write by hand instead of a served-list audit. Run by scale.py."""

import sys
from pathlib import Path


def duckdb_counts(folder: Path) -> None:
    """Only de-duplicates, and counts by user and category."""
    import duckdb

    connection = duckdb.connect(
        config={"memory_limit": "5GB", "temp_directory": str(folder / "spill")}
    )
    for name in ("interactions", "lists"):
        connection.execute(
            f"""create table {name} as
            select user_id, category, count(*) as pair_count
            from (select distinct user_id, item_id from '{folder}/synthetic_{name}.parquet')
            join '{folder}/synthetic_items.parquet' using (item_id)
            group by user_id, category"""
        )


def pandas_ratios(folder: Path) -> None:
    """Bias disparity by group, with no intervals."""
    import pandas as pd

    users = pd.read_parquet(folder / "synthetic_users.parquet")
    items = pd.read_parquet(folder / "synthetic_items.parquet")[["item_id", "category"]]
    ratios = {}
    for name in ("interactions", "lists"):
        pairs = pd.read_parquet(
            folder / f"synthetic_{name}.parquet", columns=["user_id", "item_id"]
        )
        pairs = pairs.drop_duplicates().merge(users)
        labelled = pairs.merge(items)
        for attribute in ("gender", "age", "region"):
            counts = labelled.groupby([attribute, "category"]).size()
            ratios[name, attribute] = counts / pairs.groupby(attribute).size()
    for attribute in ("gender", "age", "region"):
        print(ratios["lists", attribute] / ratios["interactions", attribute] - 1)


if __name__ == "__main__":
    globals()[sys.argv[1]](Path(sys.argv[2]))
