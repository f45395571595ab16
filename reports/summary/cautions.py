"""What a reader must know before trusting the outcome."""

from collections import Counter, defaultdict
from typing import Any

from ...database import rows_where
from ..read.data import FAULTS, Audit, Row, distinct, fetch, group_of
from ..text import terms
from ..text.wording import acceptance, counted, group, listed, marked, name, named, problem, system
from . import checks
from .lines import Line

WARNED_PROBLEMS = ("unused_acceptance", "history_restored", "history_elsewhere", "clock_behind")
UNSIZED = "unsized_acceptance"  # The opening tells this one.
_MOST_SAMPLES_TOLD = 3
_SCOPE = "Group sizes, coverage and the popularity of items describe the {}, not the whole log."
_DATA_REASONS = ("logs_too_old", "input_shrank", "nothing_judged")
_EVIDENCE = {
    "users_without_history": "unjudged_lists",
    "unmatched_titles": "title_matches",
    "left_out_slots": "group_evidence",
    **dict.fromkeys(("arms_served_apart", "arms_unlike"), "algorithm_comparisons"),
    **dict.fromkeys(
        ("low_ratings", "recent_history", "repeated_choices", "split_labels", "top_slots"),
        "second_readings",
    ),
}


def notices(audit: Audit) -> list[str]:
    """What the figures are not, which nobody may miss."""
    texts = ["Synthetic demo data: these are not real people, films or results."] * audit.run[
        "is_synthetic"
    ]
    experiments = audit.settings["experiments"].values()
    simulated = {
        "the feedback loop": any(own.get("feedback") for own in experiments),
        "the mix of groups": any(own.get("sample", {}).get("shares") for own in experiments),
    }
    if names := list(filter(simulated.get, simulated)):
        texts.append(
            f"This audit has a simulation of {' and of '.join(names)}, which is not a forecast."
        )
    return texts


def trust(audit: Audit, lines: list[Line]) -> str:
    """Can the data be trusted? `lines` are its cautions, less those that the opening has told."""
    failing = {row["check_name"] for row in audit.checks if row["gate_reason"]} - {*FAULTS}
    is_withheld = any(row["reason"] == "all_clear_withheld" for row in audit.failures)
    if (
        audit.is_nothing_judged
        or any(row["problem"] == "input_shrank" for row in audit.problems)
        or any(row["is_too_old"] or row["reason"] in _DATA_REASONS for row in audit.failures)
        or (is_withheld and failing & {row["caveat"] for row in audit.caveats})
    ):
        return "No."
    return "Partly." if lines else "Yes, as far as the audit can tell."


def cautions(audit: Audit) -> list[Line]:
    texts = _of_samples(audit)
    if any(row["problem"] == "input_shrank" for row in audit.problems):
        texts.append(
            "The input shrank sharply against recent runs. Check it before trusting this one."
        )
    texts += [problem(row) for row in audit.problems if row["problem"] in WARNED_PROBLEMS]
    texts += _of_repairs(audit)
    for row in audit.periods():
        window = audit.settings["experiments"][row["experiment"]]["window"]
        age = audit.clock_time - row["period_end"]
        if not window.get("as_of") and age.days > window["served_days"]:
            texts.append(
                f"The newest list is {counted(age.days, 'day')} old, so {marked(row['experiment'])} describes "
                f"{row['period_end']:%Y-%m-%d}, not today. Check that the logs still arrive."
            )
    if doubted := distinct(row["algorithm"] for row in checks.of_doubtful_origin(audit)):
        texts.append(
            f"The lists of {named(doubted)} do not follow their users' tastes. Unless they are not meant to be "
            "personal, check that their user and item ids are right."
        )
    if audit.is_nothing_judged:
        texts.append(
            "Nothing could be judged: there are no lists, or no group reaches min_group_size "
            f"({audit.policy['min_group_size']})."
        )
    lines = [*map(Line, texts), *of_caveats(audit)]
    if not any(row["caveat"] == "heavy_users" for row in audit.caveats) and any(
        map(audit.has_heavy_users, audit.settings["experiments"])
    ):
        text = "A few users hold much of the lists, and sway the figures. Remove any bots and test accounts."
        lines.append(Line(text, "The table input_problems names some.", anchor="problems"))
    return lines


def grouped_caveats(audit: Audit) -> list[list[Row]]:
    """Those that say the same of several algorithms are told once."""
    groups = defaultdict(list)
    for row in audit.caveats:
        groups[row["experiment"], row["caveat"], row["message"], _acceptance(audit, row)].append(
            row
        )
    return list(groups.values())


def of_caveats(audit: Audit, wanted: Row | None = None) -> list[Line]:
    return [
        Line(
            f"For {listed([system(audit, row) for row in rows], 3)}: "
            + rows[0]["message"]
            + _acceptance(audit, rows[0]),
            f"(caveat {rows[0]['caveat']}; see the table {evidence_table(rows[0]['caveat'])})",
            anchor=f"caveat-{number}",
        )
        for number, rows in enumerate(grouped_caveats(audit), 1)
        if not wanted or any(wanted.items() <= row.items() for row in rows)
    ]


def evidence_table(caveat: str) -> str:
    return _EVIDENCE.get(caveat, "caveats")


def _acceptance(audit: Audit, caveat: Row) -> str:
    own = caveat["experiment"], caveat["algorithm"], caveat["caveat"]
    return "".join(
        f" ({acceptance(row)})"
        for row in audit.checks
        if row["accepted_until"] and (row["experiment"], row["algorithm"], row["check_name"]) == own
    )


def _of_samples(audit: Audit) -> list[str]:
    experiments = audit.settings["experiments"]
    samples = {name: own["sample"] for name, own in experiments.items() if own.get("sample")}
    rows = fetch(audit.marts["group_evidence"]) if samples else []
    groups = {name: [row for row in rows if row["experiment"] == name] for name in samples}
    if len(samples) <= _MOST_SAMPLES_TOLD:
        return [_of_sample(audit, name, sample, groups[name]) for name, sample in samples.items()]

    sizes = sorted(sample["users"] for sample in samples.values())
    span = " to ".join(distinct(f"{size:,}" for size in (sizes[0], sizes[-1])))
    text = (
        f"{len(samples)} experiments are samples, of {span} users each. {_SCOPE.format('samples')}"
    )
    if count := sum(bool(_unjudged(audit, own)) for own in groups.values()):
        text += f" In {count} of them some group is not judged; the table group_evidence says what size would do."
    return [text]


def _of_sample(audit: Audit, experiment: str, sample: dict[str, Any], groups: list[Row]) -> str:
    subject = marked(experiment) if len(audit.settings["experiments"]) > 1 else "This"
    everyone = [row for row in groups if row["group_attribute"] == "all"]
    fewest = min(everyone, key=lambda row: row["user_count"], default=None)
    size, total = sample["users"], fewest and fewest["cohort_user_count"]
    text = f"{subject} is a sample: " + (
        f"{size:,} of {total:,} users." if total else f"{counted(size, 'user')}."
    )
    if size == total:
        return text
    if fewest and fewest["user_count"] < size:
        text += f" {marked(fewest['algorithm'])} has lists for {fewest['user_count']:,} of them."
    for attribute in sample["shares"]:
        text += f" Its mix of {name(attribute)} is set, so figures that pool those groups hold for that mix alone."
    text += f" {_SCOPE.format('sample')}"

    rows = _unjudged(audit, groups)
    counts = Counter(map(group_of, rows))

    def label(row: Row) -> str:
        is_under_all = counts[group_of(row)] == len(everyone)
        people = "its users as a whole" if row["group_attribute"] == "all" else group(row)
        return people + ("" if is_under_all else f" under {marked(row['algorithm'])}")

    beyond = distinct(label(row) for row in rows if not row["needed_sample_users"])
    if within := [row for row in rows if label(row) not in beyond]:
        larger = {key: value for key, value in sample.items() if value}
        larger["users"] = max(row["needed_sample_users"] for row in within)
        step = terms.setting(audit, "experiments", {"sample": larger}, experiment)
        text += f" It is too small to judge {listed(distinct(map(label, within)))}: {step}."
    if beyond:
        text += f" It leaves {listed(beyond)} unjudged, and " + (
            "no sample with these shares is sure to do: change them, or remove sample."
            if sample["shares"]
            else "no size is sure to do: remove sample to give them the best chance."
        )
    return text


def _unjudged(audit: Audit, groups: list[Row]) -> list[Row]:
    """Largest first. A group that is too small in the whole log is not the sample's fault, and is never named."""
    least = audit.policy["min_group_size"]
    rows = [
        row
        for row in groups
        if row["needed_user_count"] and (row["cohort_user_count"] or least) >= least
    ]
    return sorted(rows, key=lambda row: -(row["cohort_user_count"] or 0))


def _of_repairs(audit: Audit) -> list[str]:
    if not audit.settings["rerankers"]:
        return []
    texts = []
    summaries = audit.marts["rerank_offsets"].aggregate(
        """experiment, algorithm, bool_or(score_basis = 'rank'), min(depth),
        list(distinct category order by category) filter (is_bounded)"""
    )
    for experiment, algorithm, is_by_rank, depth, bounded in summaries.order("all").fetchall():
        repair = f"{marked(algorithm)} in {marked(experiment)}"
        if (account := audit.repair(experiment, algorithm)) and account["is_unchanged"]:
            continue
        if depth and depth <= audit.settings["experiments"][experiment]["list_length"]:
            texts.append(
                f"{repair} had no candidates beyond those shown, so it has no repair to serve."
            )
            continue
        if is_by_rank:
            texts.append(
                f"The offsets of {repair} were fitted on the logged ranks, so they add to any offsets in use. "
                + "A refresh writes them to repairs/past/ alone. " * (audit.caller == "project")
                + "Log the model's own score for every candidate to get offsets that replace those in use."
            )
        elif audit.has_doubtful_input(experiment):
            texts.append(
                f"{repair} rests on shrunken or old input, so its earlier file in repairs/ is kept."
            )
        if account:  # Its verdict says whether it came close enough.
            continue
        groups = rows_where(
            audit.marts["rerank_offsets"], experiment=experiment, algorithm=algorithm
        ).aggregate(
            "user_group, bool_and(score_offset = 0) and bool_or(shortfall_reason like 'too few users%') as is_small"
        )
        if count := len(groups.filter("is_small")):
            texts.append(
                f"{repair} leaves {counted(count, 'group')} unrepaired, for want of min_group_size users."
            )
        if bounded:
            texts.append(
                f"{repair} cannot safely reach its target for {named(bounded)}, so those offsets are bounded. "
                "Give it more candidates."
            )
    return texts
