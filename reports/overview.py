"""The answers that lead the report, the summaries and the Python result."""

from collections import Counter

from . import checks, wording
from .data import Audit, Row, cell_of, distinct
from .stories import leading_stories
from .wording import change, counted, name


def headlines(audit: Audit) -> list[tuple[str, str]]:
    """What matters most, each as sentences and their details. Regressions answer a direct question."""
    worse = [
        (
            wording.regression_sentence(audit, row),
            f"{counted(row['user_count'], 'user')} in {name(row['experiment'])}",
        )
        for row in audit.regressions()[:3]
    ]
    return worse + [
        (f"{story.sentences()} {story.cause()}".strip(), story.detail())
        for story in leading_stories(audit)
    ]


def alerts(audit: Audit, count: int = 5) -> list[str]:
    """What is news, one finding for each story, with the value that it had before."""
    rows = audit.alerts()
    leads: dict[str, Row] = {}
    leading = set(map(cell_of, audit.stories))
    for row in rows:
        key = row.get("story_id") or str(len(leads))
        if key not in leads or cell_of(row) in leading:
            leads[key] = row
    texts = []
    for row in list(leads.values())[:count]:
        story = f"; story {row['story_id']}" if row.get("story_id") else ""
        texts.append(
            f"{wording.category(audit, row)} under {wording.system(audit, row)}, for {wording.group(row)}"
            f"{wording.over(audit, row, ', against')}: "
            f"{wording.finding_size(row)}; {wording.status(row)}{story}."
        )
    if len(rows) > len(texts):
        texts.append(f"{counted(len(rows) - len(texts), 'more alert')} in the table findings.")
    return texts


def passing(audit: Audit) -> str:
    policy, open_count = audit.policy, sum(row["state"] == "open" for row in audit.stories)
    found = "No disparity is clearly beyond the tolerance."
    if confirmed := audit.open_findings():
        told = f", gathered into {counted(open_count, 'story', 'stories')}" if audit.stories else ""
        found = f"There {'is' if len(confirmed) == 1 else 'are'} {counted(len(confirmed), 'finding')}{told}."
    found = f"{found} {wording.check_counts(audit)}".strip()
    if not audit.is_passed:
        return f"No. {wording.failure(audit)}"
    if audit.is_baseline:
        return f"This first run is the baseline, so its findings do not fail it. {found}"
    if policy["fail_on"] == "none":
        return f"Not judged: no rule to pass or fail is set (fail_on: none). {found}"
    return f"Yes, under fail_on: {policy['fail_on']}. {found} {wording.leniency(audit)}".strip()


def trust(audit: Audit) -> str:
    """When there is no warning to show instead."""
    repairs = (
        f" It dropped, merged or assumed {counted(len(audit.problems), 'kind')} of rows."
        if audit.problems
        else ""
    )
    if doubted := [row["algorithm"] for row in checks.of_doubtful_origin(audit)]:
        return (
            f"Only if the lists of {wording.listed(distinct(doubted))} are not meant to be personal. They do not "
            f"follow their users' tastes, so check that their user and item ids are right.{repairs}"
        )
    return f"Yes, as far as the audit can tell: it raised no caveat.{repairs}"


def changes(audit: Audit) -> list[str]:
    texts = []
    for experiment, options in audit.settings["experiments"].items():
        if options.get("compare_to"):
            counts = Counter(
                row["verdict"] for row in audit.rows("algorithm_comparisons", experiment)
            )
            verdicts = ", ".join(
                f"{counts[v]:,} {v}"
                for v in ("worse", "better", "same", "inconclusive")
                if counts[v]
            )
            texts.append(
                f"Against {name(options['compare_to'])}, the cells of {name(experiment)} are: "
                f"{verdicts or 'too small to compare'}."
            )
    if len(audit.marts["audit_runs"]) == 1:
        return texts or ["There is no earlier run to compare with."]
    moved = wording.status_counts(audit, ("new", "worsened", "pending", "resolved", "unconfirmed"))
    settings = (
        " The settings changed too."
        if any(row["has_settings_changed"] for row in audit.findings)
        else ""
    )
    return [
        *texts,
        f"Findings since the last run: {moved}.{settings}"
        if moved
        else "No finding appeared, worsened or was resolved since the last run.",
        *filter(None, [wording.check_counts(audit)]),
    ]


def gaps(audit: Audit, count: int = 3) -> list[str]:
    """The largest clear differences between a group and everyone else, one for each category."""
    rows = [
        row for experiment in audit.settings["experiments"] for row in audit.clear_gaps(experiment)
    ]
    kinds = audit.settings["algorithms"]
    chosen: dict[tuple, Row] = {}
    for row in sorted(rows, key=lambda r: kinds.get(r["algorithm"], {}).get("type") == "random"):
        chosen.setdefault((row["experiment"], row["category"]), row)
    return [
        f"Under {wording.system(audit, row)}, {wording.people(row)} get {change(row['excess_disparity'])} "
        f"{wording.category(audit, row)} against {wording.YARDSTICKS[audit.yardstick(row['experiment'])]}, "
        f"and {'other lists give' if audit.is_of_lists(row) else 'everyone else gets'} "
        f"{change(row['other_excess_disparity'])}."
        for row in list(chosen.values())[:count]
    ]
