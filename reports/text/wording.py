"""Numbers and findings in plain words."""

import math
import re
import unicodedata

from ..read.data import BOUNDS, Audit, Row

MISSING = "–"
DISTORTS = {"flattened": "flattens", "exaggerated": "exaggerates"}
YARDSTICKS = {"history": "what they chose", "catalog": "the catalogue", "target": "the target"}
# These stand around a setting or a command, for each output to mark in its own way.
CODE_START, CODE_END = "\ue000", "\ue001"
_NO_NAME_ALONE = re.compile(r"(?i)true|false|yes|no|-?\d.*|under \S+")


def percent(value: float, gap: float = 1) -> float:
    """With as many decimals as it takes to show a share, and its gap to another. As the macro rounded_percent()."""
    size = min((own for own in (gap, value / 3, abs(1 - value) * 1.5) if own), default=1)
    scale = 100 if size > 0.015 else 1000 if size > 0.0015 else 10**4 if size > 0.00015 else 10**6
    return math.floor(scale * value + 0.500001) / (scale / 100)


def share(value: float | None, gap: float = 1) -> str:
    return MISSING if value is None else f"{percent(value, gap):,.4f}".rstrip("0").rstrip(".") + "%"


def gap_of(expected: float, shown: float, yardstick: str | None) -> float:
    """A gap calls for decimals beside a target, and elsewhere if it is a twentieth of what was expected."""
    gap = abs(shown - expected)
    least = 1e-9 if yardstick in ("target", *BOUNDS) else max(expected / 20, 1e-9)
    return gap if gap >= least else 1


def setting(value: float) -> str:
    """A share that the user chose, unrounded."""
    return f"{100 * value:g}%"


def whole_percent(value: float) -> int:
    return int(math.copysign(math.floor(100 * abs(value) + 0.500001), value))


def change(value: float | None) -> str:
    if value is None:
        return MISSING
    return f"{whole_percent(value):+,}%".replace("-", "−") if whole_percent(value) else "0%"


def interval(low: float | None, high: float | None) -> str:
    return MISSING if low is None else f"{change(low)} to {change(high)}"


def number(value: float | None) -> str:
    if value is None:
        return MISSING
    return f"{value:,.0f}" if value == int(value) else f"{value:,.3f}".replace("-", "−")


def slope(value: float | None) -> str:
    return MISSING if value is None else f"{value:z.2f}".replace("-", "−")


def span(low: float | None, high: float | None) -> str:
    return MISSING if low is None else f"{number(low)} to {number(high)}"


def q_value(value: float | None) -> str:
    return "< 0.001" if value is not None and value < 0.001 else number(value)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def name(label: str) -> str:
    """A label inside a sentence. One with right-to-left text is fenced, or it would reorder our words."""
    plain = re.sub("[\u202a-\u202e\u2066-\u2069\ue000\ue001]", "", label)
    is_one_way = plain == label and not any(
        unicodedata.bidirectional(c) in ("R", "AL", "AN") for c in label
    )
    return label if is_one_way else f"\u2068{plain}\u2069"


def marked(label: str) -> str:
    """A name of the user's own, in quotation marks, so that it does not read as one of our words."""
    return f"“{name(label)}”"


def named(labels: list[str], most: int = 4) -> str:
    return listed(list(map(marked, labels)), most)


def listed(labels: list[str], most: int = 4) -> str:
    names = [name(label) for label in labels[:most]]
    names += [counted(len(labels) - most, "other")] if labels[most:] else []
    return joined(names)


def joined(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def points(value: float | None) -> str:
    """A change of share, in percentage points."""
    if value is None:
        return MISSING
    return "0" if abs(value) < 0.0005 else f"{100 * value:+.1f}".replace("-", "−")


def _labels(attribute: str, value: str) -> list[tuple[str, str]]:
    """Those of an intersection, unless a plus in a label makes them uncertain."""
    names, values = attribute.split("+"), value.split("+")
    return (
        list(zip(names, values, strict=True)) if len(names) == len(values) else [(attribute, value)]
    )


def group_name(attribute: str, value: str) -> str:
    """For a table or a chart, where nothing needs marking."""
    parts = (f"{own} {label}" for own, label in _labels(attribute, value))
    return "everyone" if attribute == "all" else ", ".join(parts)


def group(row: Row, link: str = " ") -> str:
    labels = _labels(row["group_attribute"], row["user_group"])
    parts = (name(own) + link + marked(label) for own, label in labels)
    return "everyone" if row["group_attribute"] == "all" else " and ".join(parts)


def people(audit: Audit, row: Row, everyone: str = "all users") -> str:
    if row["group_attribute"] == "all":
        return everyone
    return (
        f"lists where {group(row, ' is ')}"
        if audit.is_of_lists(row)
        else f"users with {group(row)}"
    )


def system(audit: Audit, row: Row) -> str:
    has_several = len(audit.settings["experiments"]) > 1
    return marked(row["algorithm"]) + f" in {marked(row['experiment'])}" * has_several


def category(audit: Audit, row: Row) -> str:
    """`own`, `true` and `under 1980` alone do not say of what."""
    options = audit.settings["experiments"][row["experiment"]]
    if column := options.get("own_column"):
        return f"{row['category']}-{name(column)} content"
    if _NO_NAME_ALONE.fullmatch(row["category"]):
        return f"{name(options.get('taxonomy') or 'category')} {marked(row['category'])}"
    return marked(row["category"])


def code(text: str) -> str:
    return CODE_START + text.replace(CODE_START, "").replace(CODE_END, "") + CODE_END


def plain(text: str) -> str:
    return text.replace(CODE_START, "`").replace(CODE_END, "`")


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _gap(row: Row) -> float:
    expected, shown = row.get("expected_preference_ratio"), row.get("output_preference_ratio")
    return 1 if expected is None or shown is None else gap_of(expected, shown, row.get("yardstick"))


def shown(row: Row) -> str:
    """A cell's share of the lists."""
    return share(row.get("output_preference_ratio"), _gap(row))


def expected(row: Row) -> str:
    """A cell's share of the history or the catalogue, or its target."""
    ratio, yardstick = row.get("expected_preference_ratio"), row.get("yardstick")
    if ratio is None or yardstick not in ("target", *BOUNDS):
        return share(ratio, _gap(row))
    return f"{yardstick.replace('_', ' ')} " * (yardstick in BOUNDS) + setting(round(ratio, 4))


def beside(audit: Audit, row: Row) -> str:
    """What a cell's share of the lists is set against."""
    if row["verdict"] == "introduced" and "unavailable_shown" in (row.get("caveats") or ""):
        return "where none was expected"  # They may well have chosen it.
    if row["yardstick"] == "history":
        could = " and could be shown" * audit.has_closed_categories(row["experiment"])
        who = "their users" if audit.is_of_lists(row) else "they"
        return f"and {expected(row)} of what {who} chose{could}"
    if row["yardstick"] == "catalog":
        return f"and {expected(row)} of the catalogue"
    return f"against a target of {expected(row)}"


def size(row: Row) -> str:
    """How far a cell is off, how sure that is, and how many it rests on."""
    users = counted(row["user_count"], "user")
    if row["excess_disparity"] is None:
        return f"That rests on {users}."
    off = whole_percent(row["excess_disparity"])
    how = f"{abs(off):,}% {'more' if off > 0 else 'less'} than" if off else "as"
    before = row.get("previous_excess_disparity")
    against = "the target" if row.get("yardstick") in ("target", *BOUNDS) else "expected"
    return (
        f"That is {how} {against} (95% interval "
        f"{interval(row['excess_ci_low'], row['excess_ci_high'])}), among {users}."
        + ("" if before is None else f" Last time it was {change(before)}.")
    )


def seeds(audit: Audit) -> str:
    """What the intervals of trained algorithms are about."""
    cells = audit.marts["bias_disparity"]
    rows = (
        cells.filter("seed_count > 0")
        .select("algorithm, seed_count")
        .distinct()
        .order("all")
        .fetchall()
    )
    if not rows:
        return ""
    algorithms, count = named([algorithm for algorithm, _ in rows]), rows[0][1]
    if count > 1:
        first = " Sweeps of a re-ranker's strength use the first seed alone." * bool(
            [own for own in audit.settings["rerankers"].values() if own["method"] != "auto"]
        )
        return (
            f"Figures for {algorithms} are means over {count} seeds, "
            f"and intervals cover both users and seeds.{first}"
        )
    return (
        f"Intervals for {algorithms} are about the one fit that was trained, and not about the algorithm. "
        "Give a list of seeds to cover the variation between them."
    )


def problem(row: Row) -> str:
    """A row of input_problems, whose description is in the plural."""
    if row["problem_count"] == 1:
        return f"{capitalised(row['description'])} (count: 1)."
    return f"{row['problem_count']:,} {row['description']}."


def period(row: Row) -> str:
    return f"served from {row['period_start']:%Y-%m-%d %H:%M} to {row['period_end']:%Y-%m-%d %H:%M} UTC"


def acceptance(row: Row) -> str:
    until, excess = str(row["accepted_until"])[:10], row["accepted_excess"]
    size = "" if excess is None else f" at {change(excess)}"
    if row["is_accepted"]:
        return f"accepted{size} until {until}: {name(row['accepted_reason'] or '')}"
    is_outgrown = row["has_outgrown_acceptance"]
    return f"has outgrown its acceptance{size}" if is_outgrown else f"acceptance expired on {until}"


def status(row: Row) -> str:
    notes = {
        "fails the audit": row["is_breach"],
        acceptance(row): row["accepted_until"],
        "by a change of settings" if row["is_due_to_settings"] else "settings changed": row[
            "has_settings_changed"
        ],
        "input shrank": row["has_input_shrunk"],
        f"caveat: {(row['caveats'] or '').replace('_', ' ')}": row["caveats"],
    }
    first = "open" if row["status"] == "new" and not row["previous_run_id"] else row["status"]
    return ", ".join([first, *(note for note, applies in notes.items() if applies)])


def sweep_effects(rows: list[Row]) -> str:
    """Both effects of a re-ranker, from its weakest strength to its strongest."""
    if len(rows) < 2:
        return ""
    first, last = rows[0], rows[-1]
    singly = ""
    if first["miscalibration"] is not None:
        singly = (
            f", and single users' miscalibration from {number(first['miscalibration'])} "
            f"to {number(last['miscalibration'])}"
        )
    return (
        f" From strength {first['strength']:g} to {last['strength']:g}, everyone's mean absolute "
        f"excess goes from {share(first['mean_absolute_excess_disparity'])} to "
        f"{share(last['mean_absolute_excess_disparity'])}{singly}."
    )
