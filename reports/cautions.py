"""What a reader must know before trusting the outcome."""

from collections import Counter
from typing import Any

from ..database import rows_where
from .data import Audit, Row, distinct, fetch, group_of
from .wording import acceptance, counted, group, listed, name

WARNED_PROBLEMS = ("unused_acceptance", "history_restored")
_MOST_SAMPLES_TOLD = 3
_SCOPE = "Group sizes, coverage and the popularity of items describe the {}, not the whole log."


def cautions(audit: Audit) -> list[str]:
    texts = []
    if audit.run["is_synthetic"]:
        texts.append("Synthetic demo data: these are not real people, films or results.")
    texts += _of_samples(audit)
    if any(row["problem"] == "input_shrank" for row in audit.problems):
        texts.append(
            "The input shrank sharply against recent runs. Check it before trusting this one."
        )
    texts += [
        f"{row['problem_count']:,} {row['description']}."
        for row in audit.problems
        if row["problem"] in WARNED_PROBLEMS
    ]
    texts += _of_repairs(audit)
    for row in audit.periods():
        window = audit.settings["experiments"][row["experiment"]]["window"]
        age = audit.run["run_at"] - row["period_end"]
        if not window.get("as_of") and age.days > window["served_days"]:
            texts.append(
                f"The newest list is {age.days:,} days old, so {name(row['experiment'])} describes "
                f"{row['period_end']:%Y-%m-%d}, not today. Check that the logs still arrive."
            )
    notes = {
        (row["experiment"], row["algorithm"], row["check_name"]): f" ({acceptance(row)})"
        for row in audit.checks
        if row["accepted_until"]
    }
    texts += [
        f"Caveat for {name(row['algorithm'])} in {name(row['experiment'])}: {row['message']}"
        + notes.get((row["experiment"], row["algorithm"], row["caveat"]), "")
        for row in audit.caveats
    ]
    experiments = audit.settings["experiments"]
    if not any(row["caveat"] == "heavy_users" for row in audit.caveats) and any(
        row["problem"] == "heavy_user"
        and experiments[row["experiment"]].get("user_weight") != "equal"
        for row in audit.problems
    ):
        texts.append(
            "A few users hold much of the lists, and sway the figures. If they are bots or test "
            "accounts, remove them: input_problems names some."
        )
    if not len(audit.marts["bias_disparity"].filter("verdict != 'too_few_users'")):
        texts.append(
            "Nothing could be judged: there are no lists, or no group reaches min_group_size "
            f"({audit.policy['min_group_size']})."
        )
    return texts


def _of_samples(audit: Audit) -> list[str]:
    experiments = audit.settings["experiments"]
    samples = {name: own["sample"] for name, own in experiments.items() if own.get("sample")}
    has_table = samples and "group_evidence" in audit.marts
    rows = fetch(audit.marts["group_evidence"]) if has_table else []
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
    subject = name(experiment) if len(audit.settings["experiments"]) > 1 else "This"
    everyone = [row for row in groups if row["group_attribute"] == "all"]
    fewest = min(everyone, key=lambda row: row["user_count"], default=None)
    size, total = sample["users"], fewest and fewest["cohort_user_count"]
    text = f"{subject} is a sample: " + (
        f"{size:,} of {total:,} users." if total else f"{counted(size, 'user')}."
    )
    if size == total:
        return text
    if fewest and fewest["user_count"] < size:
        text += f" {name(fewest['algorithm'])} has lists for {fewest['user_count']:,} of them."
    for attribute in sample["shares"]:
        text += f" Its mix of {name(attribute)} is set, so figures that pool those groups hold for that mix alone."
    text += f" {_SCOPE.format('sample')}"

    rows = _unjudged(audit, groups)
    counts = Counter(map(group_of, rows))

    def label(row: Row) -> str:
        is_under_all = counts[group_of(row)] == len(everyone)
        people = "its users as a whole" if row["group_attribute"] == "all" else group(row)
        return people + ("" if is_under_all else f" under {name(row['algorithm'])}")

    beyond = distinct(label(row) for row in rows if not row["needed_sample_users"])
    if within := [row for row in rows if label(row) not in beyond]:
        text += (
            f" It is too small to judge {listed(distinct(map(label, within)))}: "
            f"set sample.users to about {max(row['needed_sample_users'] for row in within)}."
        )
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
    if not audit.settings["rerankers"] or "rerank_items" not in audit.marts:
        return []
    texts = []
    summaries = audit.marts["rerank_offsets"].aggregate(
        """experiment, algorithm, bool_or(score_basis = 'rank'), min(depth),
        list(distinct category order by category) filter (is_bounded)"""
    )
    for experiment, algorithm, is_by_rank, depth, bounded in summaries.order("all").fetchall():
        repair = f"{name(algorithm)} in {name(experiment)}"
        if depth <= audit.settings["experiments"][experiment]["list_length"]:
            texts.append(
                f"{repair} had no candidates beyond those shown, so it has no repair to serve."
            )
            continue
        if is_by_rank:
            texts.append(
                f"The offsets of {repair} were fitted on the logged ranks, so they add to any offsets in use. "
                "A refresh writes them to repairs/past/ alone. Log the model's own scores to get offsets that "
                "replace those in use."
            )
        elif audit.has_doubtful_input(experiment):
            texts.append(
                f"{repair} rests on shrunken or old input, so its earlier file in repairs/ is kept."
            )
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
                f"{repair} cannot safely reach its target for {listed(bounded)}, so those offsets are bounded. "
                "Give it more candidates."
            )
    return texts
