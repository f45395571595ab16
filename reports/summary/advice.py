"""What to do about a problem, what a re-ranker did to it, and whom that serves worst."""

import yaml

from ..read.data import BOUNDS, FLAGGED, Audit, Row, group_of, system_of
from ..text import terms, wording
from ..text.wording import change, marked, share, slope
from . import repairs, yardsticks
from .stories import Story


def next_step(story: Story) -> str:
    audit, row = story.audit, story.row
    if row["state"] != "open" or row["is_accepted"]:
        return ""
    # A repair can serve by the named attributes, and by pairs of them.
    if story.is_split and not (story.findings and _has_named_attributes(story)):
        return f"{_where_to_look(story)} {_to_name_the_slice(story)}".strip()
    if audit.repair(row["experiment"], row["algorithm"]):
        return repairs.next_step(audit, row)
    if row["is_worse_than_baseline"] and audit.policy["fail_on"] != "any":
        return _against_the_baseline(story)
    if row["last_day"]:
        return f"To see whether it is over, audit only the lists served after {row['last_day']}."
    if row["found_as"] == "recent_change":
        return f"{_where_to_look(story)} Audit only the lists served from that day on.".strip()
    first = _where_to_look(story)
    if caveats := story.subject and story.subject["caveats"]:
        names = caveats.replace("_", " ")
        first = f"Clear the caveat ({names}) first: this may come from the data, and not from the system."
    return f"{first} {repairs.next_step(audit, row)}".strip()


def _has_named_attributes(story: Story) -> bool:
    groups = story.audit.settings["experiments"][story.row["experiment"]]["groups"]
    return set(story.row["group_attribute"].split("+")) <= {
        own for group in groups for own in group
    }


def _where_to_look(story: Story) -> str:
    """Only where the tables point somewhere."""
    row = story.row
    attributes = wording.listed(row["group_attribute"].split("+"))
    if row["first_day"]:
        whose = f" for these {'lists' if story.audit.is_of_lists(row) else 'users'}"
        return (
            f"Find what changed on {row['first_day']}{whose * (row['group_attribute'] != 'all')}."
        )
    if story.audit.is_of_lists(row):
        return f"Look for a rule, a model or a source of candidates that differs by {attributes}."
    if row["cause"] == "group":
        return f"Look for a feature that uses {attributes}, or stands in for it."
    own = story.subject or {}
    is_news = own.get("status") in ("new", "worsened") and own["previous_run_id"]
    return "Find what changed since the last run." * bool(is_news and not own["is_due_to_settings"])


def _against_the_baseline(story: Story) -> str:
    audit, row = story.audit, story.row
    baseline = marked(audit.settings["experiments"][row["experiment"]]["compare_to"])
    return f"Find what {marked(row['algorithm'])} does differently from {baseline} with {wording.category(audit, row)}."


def acceptance(story: Story) -> str:
    """For a candidate that fails a gate on regressions."""
    audit, row = story.audit, story.row
    if (
        audit.policy["fail_on"] != "regression"
        or not row["is_breach"]
        or audit.repair(*system_of(row))
    ):
        return ""
    return f"If the whole change is meant, {terms.accept_all_of(audit, row['algorithm'])}."


def _to_name_the_slice(story: Story) -> str:
    audit, row = story.audit, story.row
    attribute = row["group_attribute"]
    steps = [terms.add_group(audit, row["experiment"], [attribute])]
    if bands := story.subject and story.subject["bands"]:
        steps.append(terms.setting(audit, "inputs", {"users": {"bands": yaml.safe_load(bands)}}))
    may_be_an_outcome = audit.is_of_lists(row) and "+" not in attribute
    return (
        f"To audit this slice as a group, {', and '.join(steps)}."
        + " If it records what users did, leave it out of the lists instead." * may_be_an_outcome
    )


def measured_repairs(story: Story) -> list[str]:
    """What each re-ranker of this algorithm did to the problem, and what it cost."""
    audit, texts, experiment = story.audit, [], story.row["experiment"]
    for repair, entry in audit.settings["rerankers"].items():
        after = audit.cell(story.row, algorithm=repair)
        if entry["base"] != story.row["algorithm"] or not after:
            continue
        start = f"Measured: {marked(repair)} brings their {wording.category(audit, after)} to {wording.shown(after)}."
        if account := audit.repair(experiment, repair):
            texts.append(f"{start} {repairs.cost(audit, account)}")
            continue
        own = {"algorithm": repair, "strength": entry["strength"], "group_attribute": "all"}
        for cost in audit.rows("mitigation_tradeoffs", experiment, **own):
            loss, accuracy = cost["ndcg_loss_share"], ""
            if loss is not None:
                accuracy = (
                    f", and {'costs' if loss > 0 else 'adds'} {share(abs(loss))} of accuracy (nDCG)"
                )
            texts.append(
                f"{start} It changes {share(cost['changed_share'])} of the slots{accuracy}."
                + worst_served(audit, experiment, repair)[1]
            )
    return texts


def worst_served(audit: Audit, experiment: str, repair: str) -> tuple[Row | None, str]:
    """The cell that a re-ranker harms most or, if it harms none, leaves furthest off; and that in words."""
    entry = audit.settings["rerankers"][repair]
    before, after = (
        {
            (group_of(row), row["category"]): row
            for row in audit.rows("bias_disparity", experiment, algorithm=algorithm)
            if row["excess_ci_low"] is not None
        }
        for algorithm in (entry["base"], repair)
    )

    def badness(key: tuple) -> tuple[bool, float]:
        was, now = (yardsticks.distance(rows[key]) for rows in (before, after))
        least = min(yardsticks.distance(after[key], f"excess_ci_{end}") for end in ("low", "high"))
        is_harmed = after[key]["verdict"] in FLAGGED and least > was
        return is_harmed, round(now, 9)

    keys = [key for key in after if key in before]
    if not (keys := [key for key in keys if key[0] != ("all", "all")] or keys):
        return None, ""
    worst = max(keys, key=badness)
    row = after[worst]
    if row["yardstick"] in BOUNDS and not yardsticks.distance(row):
        return (
            None,
            f" At strength {entry['strength']:g} no group is on the wrong side of a target.",
        )
    was, now = (change(rows[worst]["excess_disparity"]) for rows in (before, after))
    verdict = (
        f"it serves {wording.group(row)} worst"
        if badness(worst)[0]
        else f"it is not shown to harm any group, and leaves {wording.group(row)} furthest off"
    )
    return row, (
        f" At strength {entry['strength']:g} {verdict}: {wording.category(audit, row)} "
        f"goes from {was} to {now} against what is expected.{_distortion(audit, experiment, entry['base'], repair)}"
    )


def _distortion(audit: Audit, experiment: str, base: str, repair: str) -> str:
    """Offsets that mend a group's means can take its members' lists further from their own tastes."""
    before = {group_of(row): row for row in audit.rows("taste_fit", experiment, algorithm=base)}
    changes = [
        (was, now)
        for now in audit.rows("taste_fit", experiment, algorithm=repair)
        if now["slope_verdict"] in wording.DISTORTS
        and (was := before.get(group_of(now)))
        and was["slope_verdict"] not in (now["slope_verdict"], "too_few_users")
    ]
    if not changes:
        return ""
    was, now = max(changes, key=lambda own: abs(own[1]["taste_slope"] - own[0]["taste_slope"]))
    return (
        f" It {wording.DISTORTS[now['slope_verdict']]} each person's taste for {wording.group(now)}: "
        f"their taste slope goes from {slope(was['taste_slope'])} to {slope(now['taste_slope'])}."
    )
