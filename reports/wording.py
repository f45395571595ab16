"""Numbers and findings in plain words."""

import re
import unicodedata
from collections import Counter

from .data import SEARCH_CHECKS, SYSTEM_CHECKS, Audit, Row, distinct

MISSING = "–"
DISTORTS = {"flattened": "flattens", "exaggerated": "exaggerates"}
YARDSTICKS = {"history": "what they chose", "catalog": "the catalogue", "target": "the target"}
_WHAT_FAILS = {
    "any": "what is pending or unconfirmed does not fail",
    "new": "only what is new or worse since the last run fails",
    "regression": "only what is worse than the baseline fails",
}
_STATUSES = ("new", "worsened", "persisting", "pending", "unconfirmed", "resolved")


def share(value: float | None) -> str:
    """A ratio as a percentage, with a decimal only where rounding would mislead."""
    if value is None:
        return MISSING
    if 0 < value < 0.0005:
        return "under 0.1%"
    return f"{value:.1%}" if 0 < value < 0.05 or 0.99 < value < 1 else f"{value:.0%}"


def setting(value: float) -> str:
    """A share that the user chose, unrounded."""
    return f"{100 * value:g}%"


def change(value: float | None) -> str:
    if value is None:
        return MISSING
    return "0%" if abs(value) < 0.005 else f"{value:+,.0%}".replace("-", "−")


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
    plain = re.sub("[\u202a-\u202e\u2066-\u2069]", "", label)
    is_one_way = plain == label and not any(
        unicodedata.bidirectional(c) in ("R", "AL", "AN") for c in label
    )
    return label if is_one_way else f"\u2068{plain}\u2069"


def listed(labels: list[str], most: int = 4) -> str:
    names = [name(label) for label in labels[:most]]
    names += [counted(len(labels) - most, "other")] if labels[most:] else []
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def points(value: float | None) -> str:
    """A change of share, in percentage points."""
    if value is None:
        return MISSING
    return "0" if abs(value) < 0.0005 else f"{100 * value:+.1f}".replace("-", "−")


def group_name(attribute: str, value: str) -> str:
    return "everyone" if attribute == "all" else f"{attribute} {value}"


def group(row: Row) -> str:
    return group_name(name(row["group_attribute"]), name(row["user_group"]))


def people(row: Row) -> str:
    return "users" if row["group_attribute"] == "all" else f"users with {group(row)}"


def system(audit: Audit, row: Row) -> str:
    has_several = len(audit.settings["experiments"]) > 1
    return name(row["algorithm"]) + f" in {name(row['experiment'])}" * has_several


def category(audit: Audit, row: Row) -> str:
    """`own` alone does not say of what."""
    column = audit.settings["experiments"][row["experiment"]].get("own_column")
    return f"{row['category']}-{name(column)} content" if column else name(row["category"])


def target(row: Row) -> str:
    side = "" if row["yardstick"] == "target" else f"{row['yardstick'].replace('_', ' ')} "
    return side + setting(round(row["expected_preference_ratio"], 4))


def owed(row: Row, lead: str = "a target of") -> str:
    """A cell's expected share, where no history gives it."""
    if row["yardstick"] == "catalog":
        return f"{share(row['expected_preference_ratio'])} of the catalogue"
    return f"{lead} {target(row)}"


def shown(row: Row) -> str:
    """A cell's share of the lists, with the decimals that tell it from a target."""
    ratio = row["output_preference_ratio"]
    gap = abs(ratio - row["expected_preference_ratio"])
    if row["yardstick"] in ("history", "catalog") or gap > 0.015:
        return share(ratio)
    return setting(round(ratio, 3 if gap > 0.0015 else 4))


def finding_sentence(row: Row) -> str:
    label, algorithm = name(row["category"]), name(row["algorithm"])
    if row["yardstick"] != "history":
        return (
            f"{label} is {shown(row)} of what {algorithm} showed {group(row)}, against {owed(row)}."
        )
    return (
        f"{label} is {share(row['expected_preference_ratio'])} of what {group(row)} chose "
        f"and {shown(row)} of what {algorithm} showed them."
    )


def finding_size(row: Row) -> str:
    users = counted(row["user_count"], "user")
    if row["excess_disparity"] is None:
        is_unchosen = row["yardstick"] == "history" and "unavailable" not in (
            row.get("caveats") or ""
        )
        return f"{'Never chosen' if is_unchosen else 'Not expected'}, yet shown, among {users}"
    ends = interval(row["excess_ci_low"], row["excess_ci_high"])
    before = (
        ""
        if row["previous_excess_disparity"] is None
        else f", from {change(row['previous_excess_disparity'])} last time"
    )
    return f"{change(row['excess_disparity'])} for {users} (95% interval {ends}){before}"


def seeds(audit: Audit) -> str:
    """What the intervals of trained algorithms are about."""
    cells = audit.marts["bias_disparity"]
    if "seed_count" not in cells.columns:
        return ""
    rows = (
        cells.filter("seed_count > 0")
        .select("algorithm, seed_count")
        .distinct()
        .order("all")
        .fetchall()
    )
    if not rows:
        return ""
    algorithms, count = listed([algorithm for algorithm, _ in rows]), rows[0][1]
    if count > 1:
        first = " Sweeps of a re-ranker's strength use the first seed alone." * bool(
            audit.settings["rerankers"]
        )
        return (
            f"Figures for {algorithms} are means over {count} seeds, "
            f"and intervals cover both users and seeds.{first}"
        )
    return (
        f"Intervals for {algorithms} are about the one fit that was trained, and not about the algorithm. "
        "Give a list of seeds to cover the luck of training."
    )


def period(row: Row) -> str:
    return f"served from {row['period_start']:%Y-%m-%d %H:%M} to {row['period_end']:%Y-%m-%d %H:%M} UTC"


def acceptance(row: Row) -> str:
    until = str(row["accepted_until"])[:10]
    if row["is_accepted"]:
        return f"accepted until {until}: {name(row['accepted_reason'] or '')}"
    is_outgrown = row.get("has_outgrown_acceptance")
    return "has outgrown its acceptance" if is_outgrown else f"acceptance expired on {until}"


def status(row: Row) -> str:
    notes = {
        "breaches the policy": row["is_breach"],
        acceptance(row): row["accepted_until"],
        "by a change of settings" if row.get("is_due_to_settings") else "settings changed": row[
            "has_settings_changed"
        ],
        "input shrank": row["has_input_shrunk"],
        f"caveat: {(row.get('caveats') or '').replace('_', ' ')}": row.get("caveats"),
    }
    return ", ".join([row["status"], *(note for note, applies in notes.items() if applies)])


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


def over(audit: Audit, row: Row, link: str = " over") -> str:
    """What an excess is over, unless that is the history."""
    yardstick = audit.yardstick(row["experiment"])
    return "" if yardstick == "history" else f"{link} {YARDSTICKS[yardstick]}"


def regression_sentence(audit: Audit, row: Row) -> str:
    is_by_choices = not (over(audit, row) or audit.has_closed_categories(row["experiment"]))
    sizes = "is shown but " + ("was never chosen" if is_by_choices else "is not expected")
    if row["excess_difference"] is not None:
        sizes = (
            f"has an excess of {change(row['excess_disparity'])}{over(audit, row)}, against "
            f"{change(row['baseline_excess_disparity'])} (difference {interval(row['ci_low'], row['ci_high'])})"
        )
    return (
        f"{name(row['algorithm'])} is worse than {name(row['baseline_algorithm'])} for {group(row)}: "
        f"{category(audit, row)} {sizes}."
    )


def breaches(audit: Audit) -> Counter[str]:
    return +Counter(
        finding=sum(row["is_breach"] for row in audit.findings),
        cell=sum(row["is_breach"] for row in audit.regressions()),
        check=sum(row["gate_reason"] == "breach" for row in audit.checks),
    )


def verdict(audit: Audit) -> str:
    """With no gate there is nothing to pass."""
    if not audit.is_passed:
        return "Failed. "
    if audit.is_baseline:
        return "Baseline: a first run's findings do not fail it. "
    return "" if audit.policy["fail_on"] == "none" else "Passed. "


def status_counts(audit: Audit, statuses: tuple[str, ...]) -> str:
    counts = Counter(row["status"] for row in audit.findings)
    by_settings = Counter(row["status"] for row in audit.findings if row.get("is_due_to_settings"))
    return ", ".join(
        f"{counts[s]:,} {s}"
        + (
            f" ({by_settings[s]:,} by a change of settings, not of the data)"
            if by_settings[s]
            else ""
        )
        for s in statuses
        if counts[s]
    )


def outcome(audit: Audit) -> str:
    """The run's result in a sentence or two."""
    counts = status_counts(audit, _STATUSES)
    text = f"Findings: {counts}." if counts else "No findings."
    if accepted := sum(row["is_accepted"] for row in audit.findings):
        text += f" Accepted: {accepted:,} of them."
    if any(experiment.get("compare_to") for experiment in audit.settings["experiments"].values()):
        text += f" Worse than the baseline: {counted(len(audit.regressions()), 'cell')}."
    return " ".join(filter(None, [text, check_counts(audit), failure(audit), leniency(audit)]))


def check_counts(audit: Audit) -> str:
    texts = []
    for check, title in SYSTEM_CHECKS.items():
        rows = [row for row in audit.checks if row["check_name"] == check]
        counts = Counter(row["status"] for row in rows)
        if parts := [f"{counts[status]:,} {status}" for status in _STATUSES if counts[status]]:
            accepted = sum(row["is_accepted"] for row in rows)
            texts.append(
                f"{title}: {', '.join(parts)}{f' ({accepted:,} accepted)' if accepted else ''}."
            )
    return " ".join(texts)


def failure(audit: Audit) -> str:
    text = ""
    if kinds := " and ".join(counted(count, kind) for kind, count in breaches(audit).items()):
        text += f" The policy (fail_on: {audit.policy['fail_on']}) is breached by {kinds}."
    reasons = {
        "nothing_judged": "nothing could be judged",
        "not_enough_evidence": "there is not enough evidence",
        "input_shrank": "its input shrank; if that is right, run once with max_shrink: 1",
    }
    for row in audit.failures:
        reasons["all_clear_withheld"] = _withholding(audit, row["experiment"])
        if row["is_too_old"]:
            age = (
                "has no usable time"
                if row["age_days"] is None
                else f"is {row['age_days']:,.1f} days old"
            )
            text += f" {name(row['experiment'])} does not pass, since its newest log {age} (max_age_days)."
        if row["reason"] in reasons:
            text += f" {name(row['experiment'])} does not pass, since {reasons[row['reason']]} (require_evidence)."
    return text.strip()


def _withholding(audit: Audit, experiment: str) -> str:
    causes = distinct(
        f"a {row['check_name'].replace('_', ' ')}"
        if row["check_name"] in SEARCH_CHECKS
        else "a caveat"
        for row in audit.checks
        if row["experiment"] == experiment and row["gate_reason"] == "all_clear_withheld"
    ) or ["a caveat"]
    return f"{listed(causes)} withhold{'s' * (len(causes) == 1)} the all-clear"


def leniency(audit: Audit) -> str:
    """Why an audit passes although it lists something."""
    rule, worse = audit.policy["fail_on"], audit.regressions()
    findings, checks = (
        [row for row in rows if row["status"] != "resolved" and not row["is_accepted"]]
        for rows in (audit.findings, audit.measured_checks())
    )
    if not audit.is_passed or not (worse or findings or checks):
        return ""
    if rule == "none":
        wanted = "regression" if worse else "any"
        return f"Nothing fails, since no rule is set (fail_on: none). For a gate, set the policy's fail_on to {wanted}."

    texts = []
    if worse and rule != "regression":
        texts.append(f"Worse cells fail only under fail_on: regression, and this is {rule}.")
    elif worse:
        least = setting(audit.policy["min_share_change"])
        accepted = sum(row["is_accepted"] for row in worse)
        slight = len(worse) - accepted
        reasons = {
            counted(accepted, "is accepted", "are accepted"): accepted,
            f"{counted(slight, 'moves', 'move')} under {least} of the slots (min_share_change)": slight,
        }
        texts.append(f"No worse cell fails: {', and '.join(filter(reasons.get, reasons))}.")
    if checks and not audit.policy.get("require_evidence"):
        texts.append("Checks fail only under require_evidence.")
        checks = []
    if (findings or checks) and not audit.is_baseline:
        texts.append(f"Under fail_on: {rule}, {_WHAT_FAILS[rule]}.")
    return " ".join(texts)
