"""The size that an acceptance carries, so that it ends when its finding or check clearly grows."""

from ...database import rows_where
from .data import GROUP, Audit, Row, fetch


def size_of(audit: Audit, row: Row) -> dict[str, float]:
    """The keys `excess` and `share_change` for a row of findings, algorithm_comparisons or checks."""
    sizes = _of_a_check(audit, row) if "check_name" in row else _of_a_cell(audit, row)
    return {key: round(size, 4) for key, size in sizes.items() if size is not None}


def largest_sizes(audit: Audit, rows: list[Row]) -> list[dict[str, float]]:
    """The fewest sizes that cover these rows: one for each side of 0, and one for rows with no excess."""
    sides: dict[bool | None, dict[str, float]] = {}
    for sizes in (size_of(audit, row) for row in rows):
        largest = sides.setdefault(sizes["excess"] < 0 if "excess" in sizes else None, {})
        for key, size in sizes.items():
            largest[key] = max(float(f"{size:.2g}"), largest.get(key, 0), key=abs)
    return list(sides.values()) or [{}]


def _of_a_check(audit: Audit, row: Row) -> dict[str, float | None]:
    if row["status"] == "unconfirmed":  # Its size is the one that was last confirmed.
        keys = {key: row[key] for key in (*GROUP, "check_name")}
        earlier = rows_where(audit.marts["audit_check_history"], **keys)
        raised = earlier.filter("status in ('new', 'worsened', 'persisting')").order("run_at desc")
        row = next(iter(fetch(raised.limit(1))), row)
    return {
        "excess": row["distance"] and row["distance"] * (-1 if row["verdict"] == "flattened" else 1)
    }


def _of_a_cell(audit: Audit, row: Row) -> dict[str, float | None]:
    """A category that nobody chose has no excess, and a miss of -100% is the same against any floor."""
    if row["verdict"] is None:  # It is no longer measured.
        return {"excess": row["previous_excess_disparity"]}
    sizes = {"excess": row["excess_disparity"]}
    if row["excess_disparity"] is None or audit.yardstick(row["experiment"]) == "target":
        cell = row if "output_preference_ratio" in row else audit.cell(row)
        if cell:
            sizes["share_change"] = abs(
                cell["output_preference_ratio"] - cell["expected_preference_ratio"]
            )
    return sizes
