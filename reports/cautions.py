"""What a reader must know before trusting the outcome."""

from ..database import rows_where
from .data import Audit, Row, distinct, fetch
from .wording import counted, group, listed, name

WARNED_PROBLEMS = ("unused_acceptance", "history_restored")
_MOST_SAMPLES_TOLD = 3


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
    texts += [
        f"Caveat for {name(row['algorithm'])} in {name(row['experiment'])}: {row['message']}"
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
    sampled = [experiment for experiment, options in experiments.items() if options.get("sample")]
    scope = "Counts, coverage and the popularity of items describe {}, not the whole log."
    if len(sampled) > _MOST_SAMPLES_TOLD:
        sizes = sorted(experiments[experiment]["sample"]["users"] for experiment in sampled)
        span = " to ".join(distinct(f"{size:,}" for size in (sizes[0], sizes[-1])))
        return [
            f"{len(sampled)} experiments are samples, of {span} users each. {scope.format('the samples')} "
            "The table group_evidence has any group that they leave unjudged, and the size that would judge it."
        ]
    texts = []
    for experiment in sampled:
        sample, rows = experiments[experiment]["sample"], []
        if "group_evidence" in audit.marts:
            rows = fetch(rows_where(audit.marts["group_evidence"], experiment=experiment))
        total = next(
            (row["cohort_user_count"] for row in rows if row["group_attribute"] == "all"), 0
        )
        size = (
            f"{sample['users']:,} of {total:,} users" if total else counted(sample["users"], "user")
        )
        mix = "".join(f", in a set mix of {name(attribute)}" for attribute in sample["shares"])
        subject = name(experiment) if len(experiments) > 1 else "This"
        text = f"{subject} is a sample: {size}{mix}."
        if sample["users"] != total:
            text += f" {scope.format('the sample')}{_unjudged(audit, rows)}"
        texts.append(text)
    return texts


def _unjudged(audit: Audit, groups: list[Row]) -> str:
    """A group that is too small in the whole log is not the sample's fault, and is never named."""
    least = audit.policy["min_group_size"]
    rows = [
        row
        for row in groups
        if row["needed_user_count"] and (row["cohort_user_count"] or least) >= least
    ]
    rows.sort(key=lambda row: -(row["cohort_user_count"] or 0))
    beyond = distinct(group(row) for row in rows if not row["needed_sample_users"])
    within = [row for row in rows if group(row) not in beyond]
    text = ""
    if within:
        text += (
            f" It is too small to judge {listed(distinct(map(group, within)))}: "
            f"set sample.users to about {max(row['needed_sample_users'] for row in within)}."
        )
    if beyond:
        text += (
            f" It leaves {listed(beyond)} unjudged, and even the whole log may be too small for that: "
            "remove sample to see."
        )
    return text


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
