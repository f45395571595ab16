"""Every cell that may be shown, packed for the page's script to filter."""

import base64
import gzip
import json
from typing import Any

from ..read.data import BOUNDS, BY_IMPACT, CELL, Audit
from ..text import wording

MOST_CELLS = 300_000
_LABELS = ("experiment", "algorithm", "group", "category", "verdict", "status", "story", "bound")


def packed_cells(audit: Audit) -> tuple[str, int]:
    """Columns as gzipped JSON in base64, where no label can end a script; and how many cells were left out."""
    status = "status" if audit.has_history else "replace(status, 'new', 'open')"
    found = audit.marts["findings"].select(
        f"{', '.join(CELL)}, story_id as story, {status} as status"
    )
    cells = (
        audit.marts["bias_disparity"]
        .filter(f"category_user_count >= {audit.policy['min_group_size']}")
        .join(found, ", ".join(CELL), "left")
    )
    largest = (
        cells.order(f"{BY_IMPACT}, {', '.join(CELL)}").limit(MOST_CELLS).order(", ".join(CELL))
    )
    chosen = largest.select(
        f"""experiment, algorithm, (group_attribute, user_group) as "group", category,
        replace(verdict, '_', ' ') as verdict, coalesce(status, '') as status, coalesce(story, '') as story,
        user_count as users, impact as size,
        excess_disparity as excess, excess_ci_low as low, excess_ci_high as high,
        expected_preference_ratio as chosen, output_preference_ratio as shown, yardstick,
        case when yardstick in {BOUNDS} then replace(yardstick, '_', ' ') || ' ' else '' end as bound"""
    )
    rows = chosen.fetchall()
    columns: dict[str, Any] = {
        name: [row[i] for row in rows] for i, name in enumerate(chosen.columns)
    }

    # The download lacks only the last digits, which differ from run to run.
    exact: dict[str, list[Any]] = {
        name: [
            None if value is None else round(value, 6 if name == "size" else 9)
            for value in columns[name]
        ]
        for name in ("chosen", "shown", "excess", "low", "high", "size")
    }
    columns["size"] = [round(100 * size) for size in exact["size"]]
    # Figures are rounded here, once, as the rest of the page has them: shares in millionths, and changes in percent.
    gaps = list(map(wording.gap_of, columns["chosen"], columns["shown"], columns.pop("yardstick")))
    for name in ("chosen", "shown"):
        columns[name] = [
            round(1e4 * wording.percent(*own)) for own in zip(columns[name], gaps, strict=True)
        ]
    for name in ("excess", "low", "high"):
        columns[name] = [
            None if value is None else wording.whole_percent(value) for value in columns[name]
        ]
    labels = {name: sorted(set(columns[name])) for name in _LABELS}
    labels["group"].sort(key=lambda group: group != ("all", "all"))
    for name, known in labels.items():
        numbers = {label: number for number, label in enumerate(known)}
        columns[name] = [numbers[label] for label in columns[name]]
    groups = [wording.group_name(*group) for group in labels["group"]]
    document = {"labels": labels, "groupNames": groups, "columns": columns, "exact": exact}
    text = json.dumps(document, separators=(",", ":"))
    packed = base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()
    return packed, len(cells) - len(rows)
