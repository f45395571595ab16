"""Planted logs that raise every check, some over several nights. Each yields its audit after every run."""

from datetime import timedelta

import numpy as np
import pandas as pd

from .runs import START, TODAY, Runs, in_order, leaning, shown, tilted
from .shops import Shop, random_audit

STRICT = {"fail_on": "any", "require_evidence": True}
NEWS = {"fail_on": "new", "require_evidence": True}
KNOWN = {"reason": "known", "expires": "2999-01-01"}
DAY = pd.Timestamp("2026-03-01")


def once(inputs, policy=None, **experiment):
    rule = {"fail_on": "regression"} if "compare_to" in experiment else {}
    variables = {
        "audit_experiments": {"main": {"groups": ["gender"], **experiment}},
        "audit_policy": STRICT | rule | (policy or {}),
    }
    if "match" in experiment:
        match = variables["audit_experiments"]["main"].pop("match")
        variables["audit_inputs"] = {"served_lists": {"match": match}}
    (runs := Runs()).record(variables, **inputs)
    yield runs


def nightly(nights, **options):
    """Each night is its lists, or those and its own options."""
    runs = Runs()
    for day, night in enumerate(nights):
        lists, own = night if isinstance(night, tuple) else (night, {})
        runs.run(
            [row | {"served_at": START + timedelta(4 + day)} for row in lists], **options | own
        )
        yield runs


def personal(lean):
    return lambda user: tilted(5 + (lean if user % 2 else -lean))(user)


def drawn(seed):
    arguments = random_audit(seed)
    inputs = {name: arguments.pop(name) for name in Shop(0, 1).inputs(pd.DataFrame())}
    return once(inputs, **arguments)


def flawed(flaw):
    shop = Shop(1)
    lists, history, items = shop.lists(served_at=DAY), shop.interactions, shop.items
    earlier = history.assign(occurred_at=DAY - timedelta(9))
    is_beer = history.item_id % 5 == 1
    fair, worse = shop.lists("live", served_at=DAY), shop.lists("next", 2, served_at=DAY)
    long = history.groupby("user_id").cumcount() < np.where(history.user_id % 2, 30, 8)
    unlike = pd.concat([fair[fair.user_id % 2 == 0], worse[worse.user_id % 2 == 1]])
    bots = [shop.lists(boost=9, served_at=DAY + timedelta(minutes=n)) for n in range(1, 15)]
    flat = lists.assign(item_id=np.roll(lists.item_id, 10), rank=lists["rank"] + 10)
    titles = {"title": [f"Book {n}" if n % 3 else "Unheard Of" for n in lists.item_id]}
    changes = {
        "history_follows_lists": {
            "interactions": pd.concat([earlier, lists[["user_id", "item_id"]].assign(occurred_at=DAY + timedelta(1))])
        },
        "users_without_history": {"interactions": history[history.user_id < 400]},
        "ties_at_the_cut": {"served_lists": lists.drop(columns="rank").assign(score=1.0), "list_length": 5},
        "reversed_scores": {"served_lists": pd.concat([lists, flat]).rename(columns={"rank": "score"})},
        "heavy_users": {"served_lists": pd.concat([lists, *(own[own.user_id < 40] for own in bots)])},
        "unknown_ids": {"items": items[items.item_id % 7 > 0], "users": shop.users[:500]},
        "mixed_events": {"interactions": history.assign(event_type=np.where(is_beer, "impression", "click"))},
        "unmatched_titles": {
            "served_lists": lists.drop(columns="item_id").assign(**titles),
            "items": items.assign(title="Book " + items.item_id.astype(str)),
            "match": "title",
        },
        "small_category": {
            "items": items.assign(category=items.category.where(items.item_id != 0, "Rare")),
            "interactions": pd.DataFrame({"user_id": np.repeat(range(700), 2), "item_id": [0, 1] * 700}),
        },
        "low_ratings": {
            "interactions": history.assign(rating=np.where(is_beer, 1, 5)), "served_lists": shop.lists(boost=0)
        },
        "recent_history": {
            "interactions": history.assign(occurred_at=DAY - pd.to_timedelta(1 + history.index % 30 // 4, "D"))
            .loc[lambda rows: ~is_beer | (rows.index % 30 < 4)]
        },
        "split_labels": {
            "items": pd.concat([
                items, items.assign(item_id=items.item_id + 2000),
                items.assign(item_id=items.item_id + 2000, category=np.roll(items.category, 1)),
            ]),
            "served_lists": lists.assign(item_id=lists.item_id + 2000),
        },
        "groups_from_history": {
            "users": shop.users.assign(gender=(is_beer.groupby(history.user_id).mean() > 0.3).to_numpy()),
            "served_lists": lists.assign(item_id=np.roll(lists.item_id, 10)),
        },
        "new_items": {
            "interactions": earlier[earlier.item_id < 1000], "category_by": "popularity",
        },
        "unavailable_shown": {"unavailable": [{"category": "Beer", "gender": "F"}]},
        "partly_available": {
            "items": items.assign(available_until=np.where(items.category == "Beer", "2026-03-01", None)),
            "served_lists": lists.assign(served_at=DAY + pd.to_timedelta(12 + 24 * (lists.user_id % 2), "h")),
        },
        "arms_unlike": {"interactions": history[long], "served_lists": unlike, "compare_to": "live"},
        "arms_unlike, accepted": {
            "interactions": history[long], "served_lists": unlike, "compare_to": "live",
            "policy": {"accepted": [{"check": "arms_unlike", **KNOWN}]},
        },
        "arms_served_apart": {
            "served_lists": pd.concat([fair, worse.assign(served_at=DAY + timedelta(1))]), "compare_to": "live"
        },
        "unserved_group": {
            "served_lists": pd.concat([fair, shop.lists("next", served_at=DAY)[
                np.repeat(shop.users.gender == "M", 10).to_numpy() | (lists["rank"] < 3)
            ]]),
            "compare_to": "live",
        },
        "too few users": {"served_lists": lists[lists.user_id < 20]},
    }[flaw]  # fmt: skip
    inputs = shop.inputs(lists)
    return once({name: changes.pop(name, rows) for name, rows in inputs.items()}, **changes)


_FLAWS = (
    "history_follows_lists; users_without_history; ties_at_the_cut; reversed_scores; heavy_users; unknown_ids; "
    "mixed_events; unmatched_titles; small_category; low_ratings; recent_history; split_labels; "
    "groups_from_history; new_items; unavailable_shown; partly_available; arms_unlike; arms_unlike, accepted; "
    "arms_served_apart; unserved_group; too few users"
)
LOGS = {
    **{f"shop {seed}": lambda seed=seed: drawn(seed) for seed in (0, 1, 3, 4, 5, 6, 7)},
    **{flaw: lambda flaw=flaw: flawed(flaw) for flaw in _FLAWS.split("; ")},
    "the life of a finding": lambda: nightly(
        [shown(tilted(count)) for count in (5, 7, 7, 9, 2, 5)], policy=NEWS | {"first_run": "baseline"}
    ),
    "waiting": lambda: nightly(map(leaning, (150, 100, 150, 151, 152, 190, 191)), policy=NEWS | {"confirm_runs": 2}),
    "the life of a slope": lambda: nightly(
        [shown(personal(lean)) for lean in (3, 1, 0, 5, 3)], chose=personal(3), policy=NEWS
    ),
    "the top slots": lambda: nightly([shown(tilted(5)), *[in_order(shown(tilted(5)))] * 2], policy=NEWS),
    "acceptances": lambda: nightly(
        [shown(tilted(count)) for count in (6, 6, 8, 6)], policy=NEWS,
        accepted=[{"category": "A", **KNOWN}, {"category": "B", "reason": "sale", "expires": TODAY + timedelta(2)}],
    ),
    "shrunken, vanished and stale": lambda: nightly(
        [
            shown(tilted(8)) + shown(tilted(8), "other"), shown(tilted(5), users=range(60)),
            (shown(tilted(5)), {"policy": STRICT | {"max_shrink": 1, "max_age_days": 3}}),
        ],
        policy=STRICT,
    ),
    "other settings": lambda: nightly([
        leaning(80), (leaning(80), {"policy": STRICT | {"tolerance": 0.05}}),
        (leaning(80), {"position_weight": "log"}), (shown(tilted(2)), {"against": {"A": {"at_least": 0.4}}}),
    ]),
}  # fmt: skip
