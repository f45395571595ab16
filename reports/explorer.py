"""Every cell that may be shown, packed for the page's script to filter."""

import base64
import gzip
import json
from typing import Any

from .data import BY_IMPACT, CELL, Audit

MOST_CELLS = 300_000
_LABELS = (*CELL, "verdict", "story_id")


def packed_cells(audit: Audit) -> tuple[str, int]:
    """Columns as gzipped JSON in base64, where no label can end a script; and how many cells were left out."""
    story = "story_id" if audit.stories else "null::text as story_id"
    cells = (
        audit.marts["bias_disparity"]
        .filter(f"category_user_count >= {audit.policy['min_group_size']}")
        .join(
            audit.marts["findings"].select(f"{', '.join(CELL)}, {story}"), ", ".join(CELL), "left"
        )
    )
    largest = cells.order(BY_IMPACT).limit(MOST_CELLS)
    # Whole numbers pack well: shares in hundredths of a percent, and changes in percent.
    rounded = largest.select(
        f"""{", ".join(_LABELS)}, user_count as users,
        round(1e4 * expected_preference_ratio)::int as chosen, round(1e4 * output_preference_ratio)::int as shown,
        try_cast(round(100 * excess_disparity) as int) as excess,
        try_cast(round(100 * excess_ci_low) as int) as low, try_cast(round(100 * excess_ci_high) as int) as high"""
    ).order(", ".join(CELL))
    rows = rounded.fetchall()
    document: dict[str, Any] = {"labels": {}, "columns": {}}
    for position, column in enumerate(rounded.columns):
        values = [row[position] for row in rows]
        if column in _LABELS:
            labels = document["labels"][column] = sorted({value or "" for value in values})
            numbers = {label: number for number, label in enumerate(labels)}
            values = [numbers[value or ""] for value in values]
        document["columns"][column] = values
    text = json.dumps(document, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode(), len(cells) - len(
        rows
    )
