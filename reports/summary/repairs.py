"""How to get a repair, what it costs, and what to do with one that passes or fails."""

from typing import Any

from ...database import rows_where
from ...settings.candidates import DEFAULT_CANDIDATES, MOST_LOGGED_CANDIDATES
from ..read.data import Audit, Row, distinct, fetch
from ..text import terms, wording
from ..text.wording import code, marked, share
from . import verdicts
from .lines import Line


def alone(audit: Audit) -> Row | None:
    """The repair that this is the audit of, if `Result.repair()` gave it."""
    about = audit.settings.get("repair")
    return about and audit.repair(about["experiment"], about["algorithm"])


def outcome(audit: Audit, repair: Row) -> str:
    """A clause for a repair that passes."""
    if repair["is_unchanged"]:
        return f"{marked(repair['base'])} needs no repair, so its lists are left as they are"
    return f"{wording.system(audit, repair)} passes, and {_price(repair)}"


def _price(row: Row) -> str:
    if (loss := row["ndcg_loss_share"]) is None:
        return f"changes {share(row['changed_share'])} of the slots"
    return f"{'costs' if loss >= 0 else 'adds'} {share(abs(loss))} of nDCG"


def lines(audit: Audit, repair: Row) -> list[Line]:
    if repair["is_unchanged"]:
        unmended = Line(
            f"No repair did better, so the lists of {marked(repair['base'])} are left as they are."
        )
        return [] if repair["is_passed"] else [unmended]
    return [Line(cost(audit, repair), label="Cost"), Line(_needs(audit, repair), label="It uses")]


def cost(audit: Audit, repair: Row) -> str:
    is_scored = repair["ndcg_loss_share"] is not None
    text = f"Against {marked(repair['base'])}, it {_price(repair)}" + (
        f", and changes {share(repair['changed_share'])} of the slots."
        if is_scored
        else ". No choices were held out, so what that does to relevance is not known."
    )
    measure = "ndcg_loss_share" if is_scored else "changed_share"
    groups = [
        row
        for row in audit.rows("repairs", repair["experiment"], algorithm=repair["algorithm"])
        if row["group_attribute"] != "all" and (row[measure] or 0) > 0
    ]
    worst = max(groups, key=lambda row: round(row[measure], 9), default=None)
    if worst and share(worst[measure]) != share(repair[measure]):
        who, size = wording.people(audit, worst), share(worst[measure])
        text += (
            f" {wording.capitalised(who)} pay most, with {size} of their nDCG."
            if is_scored
            else f" It changes most for {who}: {size} of their slots."
        )
    return text


def _needs(audit: Audit, repair: Row) -> str:
    history = " Each list follows its user's history." * bool(repair["pull"])
    if not repair["attributes"]:
        return f"No attribute of users, so it need not know anyone's group.{history}"
    names, of_lists = repair["attributes"].split(", "), audit.list_attributes(repair["experiment"])
    owners = {
        "list": [own for own in names if own in of_lists],
        "user": [own for own in names if own not in of_lists],
    }
    parts = (
        f"the {wording.listed(own, len(own))} of each {owner}"
        for owner, own in owners.items()
        if own
    )
    text = wording.capitalised(", and ".join(parts))
    if not owners["user"]:
        return f"{text}.{history}"
    if names == [audit.settings["experiments"][repair["experiment"]].get("own_column")]:
        return f"{text}, which tells what is their own.{history}"
    limit = (
        f" If not, {terms.passing({'may_use': owners['list']}, 'repair')}."
        if alone(audit)
        else f" If not, list what it may use under its setting {code('may_use')}."
    ) * (audit.caller != "check")
    return (
        f"{text}. Without that it fails, or passes only narrowly. "
        f"Check that you may serve by that.{limit}{history}"
    )


def next_step(audit: Audit, row: Row) -> str:
    """For a finding or a check that another mix of categories would mend."""
    experiment, algorithm = row["experiment"], row["algorithm"]
    if audit.policy["fail_on"] == "regression" and not (
        row.get("gate_reason") or row.get("is_breach")
    ):
        return ""  # A repair aims at a pass, and this is not in its way.
    base = audit.settings["rerankers"].get(algorithm, {}).get("base", algorithm)
    if since := from_the_last_change(audit, experiment, base):
        return since
    tried = [
        repair
        for other, entry in audit.settings["rerankers"].items()
        if entry["base"] == base and (repair := audit.repair(experiment, other))
    ]
    if repair := next(
        (own for own in tried if own["algorithm"] == algorithm), next(iter(tried), None)
    ):
        if verdicts.of_system(audit, experiment, repair["algorithm"]) == verdicts.PASSES:
            return f"{outcome(audit, repair)}. {serving(audit, repair)}"
        return what_would_help(audit, repair)
    if verdicts.flaw_of_the_log(audit, experiment, base):
        return ""
    if base not in audit.settings["algorithms"] and not _has_candidates(audit, experiment, base):
        return (
            f"A repair needs more candidates than are shown. {more_candidates(audit, experiment)}"
        )
    return f"To re-rank the candidates of {marked(base)} so that they pass, {_call(audit, experiment, base)}."


def from_the_last_change(audit: Audit, experiment: str, base: str) -> str:
    day = verdicts.last_change(audit, experiment, base)
    if not (day and _has_candidates(audit, experiment, base)):
        return ""
    return (
        f"A repair must fit {marked(base)} as it is now, so audit only the lists served from {day} on, "
        "and repair those."
    )


def _has_candidates(audit: Audit, experiment: str, algorithm: str) -> bool:
    account = rows_where(audit.marts["group_evidence"], experiment=experiment, algorithm=algorithm)
    return bool(len(account.filter("cut_slot_count > 0")))


def more_candidates(audit: Audit, experiment: str) -> str:
    count = max(DEFAULT_CANDIDATES, 2 * audit.settings["experiments"][experiment]["list_length"])
    return f"Log each user's best {count:,}, with the model's scores, and audit those."


def _call(audit: Audit, experiment: str, base: str) -> str:
    others = set(audit.algorithms(experiment)) - {base, *audit.settings["rerankers"]}
    if audit.caller == "check":
        return terms.flags(
            {"repair": "repair.json", **({"repair-algorithm": base} if others else {})}
        )
    if audit.caller == "call" or not audit.settings["is_standalone"]:
        named = {"experiment": experiment} if len(audit.settings["experiments"]) > 1 else {}
        call = terms.method_call("result.repair", [base] * bool(others), named)
        return call + " on an audit of the same inputs in Python" * (audit.caller != "call")
    # Naming any algorithm switches off the default ones and a preset's.
    entries: dict[str, Any] = {}
    trained = audit.settings["algorithms"].get(base)
    if trained and (audit.settings["has_default_algorithms"] or audit.settings["preset"]):
        entries[base] = ({"type": trained["type"]} if trained["type"] != base else {}) | trained[
            "settings"
        ]
    entries[f"{base}_repaired"] = {"type": "rerank", "base": base, "method": "auto"}
    return terms.setting(audit, "algorithms", entries)


def serving(audit: Audit, repair: Row) -> str:
    """For one that passes."""
    if repair["is_unchanged"]:
        return "There is nothing new to serve."
    get = {
        "call": terms.method_call("save_repair", [repair["algorithm"], "repair.json"], {})
        + " on this result, and serve the file",
        "check": "serve its file",
        "project": "serve its file from the folder repairs",
    }[audit.caller]
    text = f"If that cost is acceptable, {get} with {code('bias_audit.Repair')} in production."
    if repair["replaces_the_order"]:
        text += " It takes the place of whatever pins, re-orders or empties slots now."
    if audit.settings["experiments"][repair["experiment"]].get("unavailable"):
        text += " Pass it only the candidates that the user can be shown."
    return text


def what_would_help(audit: Audit, repair: Row) -> str:
    """For one that does not pass."""
    experiment, algorithm = repair["experiment"], repair["algorithm"]
    rows = [
        row for row in verdicts.against(audit, experiment) if row["algorithm"] in (algorithm, None)
    ]
    kinds = {row.get("check_name", "disparity") for row in rows}
    start = f"Do not serve {marked(algorithm)}, which does not pass."
    if "unknown_items" in kinds or any(row.get("category") == "(unknown)" for row in rows):
        return f"{start} Items that the catalogue lacks keep their place, so complete it first."
    if any(row.get("verdict") == "flattened" for row in rows):
        return (
            f"{start} The candidates hold too little of each person's own tastes, so it takes a model that can "
            f"be made personal, or more candidates. {_deeper(audit, repair)}"
        )
    may_use = audit.settings["rerankers"][algorithm].get("may_use")
    named = {part for row in rows for part in (row["group_attribute"] or "all").split("+")} - {
        "all"
    }
    if may_use is not None and (barred := sorted(named - set(may_use))) and kinds != {"evidence"}:
        return f"{start} It fails by {wording.listed(barred)}, which {code('may_use')} does not allow it to serve by."
    if kinds & {"disparity", "moved_share", "taste_slope", "top_slots"}:
        lacking = distinct(row["category"] for row in rows if row.get("verdict") == "dampened")
        cause = (
            f"The candidates hold too little {wording.named(lacking)}."
            if lacking
            else "It found no mix of the candidates that is right in every way at once."
        )
        return f"{start} {cause} {_deeper(audit, repair)}"
    if kinds == {"evidence"}:
        return f"{start} It takes more users to tell."
    if not rows:
        return f"{start} An audit of its lists alone, such as {code('result.repair()')} gives, says why."
    return f"{start} It still fails the check {wording.listed(sorted(kinds - {'evidence'}))}."


def _deeper(audit: Audit, repair: Row) -> str:
    keys = {key: repair[key] for key in ("experiment", "algorithm")}
    [row] = fetch(
        rows_where(audit.marts["rerank_offsets"], **keys).aggregate("max(depth) as depth")
    )
    had = f"It had up to {row['depth']:,} for a list"
    if repair["base"] in audit.settings["algorithms"] or audit.settings.get("repair", {}).get(
        "is_trained"
    ):
        return f"{had}. A re-ranker with {code('method: auto')} takes more through {code('candidates')}."
    if row["depth"] < DEFAULT_CANDIDATES:
        return f"{had}. {more_candidates(audit, repair['experiment'])}"
    if row["depth"] < MOST_LOGGED_CANDIDATES:
        return f"{had}. Log more for every user, up to {MOST_LOGGED_CANDIDATES:,}, or add a source of what is lacking."
    return f"{had}. Add a source of candidates for what is lacking."
