"""A pass accounts for every user and slot. Each fault has a clean twin."""

import bias_audit
import numpy as np
import pandas as pd
import pytest
from support.batches import FOR_EVER, Batch
from support.habits import ITEMS, PER_CATEGORY, People, day
from support.sentences import doubted
from support.words import unmarked

SIZE = 1500
USERS = pd.DataFrame({"user_id": range(SIZE), "gender": ["F", "M", "M"] * (SIZE // 3)})
USER_PARTS = ["", "empty_list_", "no_history_", "outside_cohort_", "other_items_"]
SLOT_PARTS = "judged no_history outside_cohort unknown_item other_category unweighted cut"


def opening(result):
    return " ".join(unmarked(result.to_dict())["opening"])


def failing(result):
    return set(result.checks.dropna(subset="gate_reason").check_name)


def emptied(lists, is_empty):
    first = lists[is_empty & (lists["rank"] == 1)].assign(item_id=None, rank=None)
    return pd.concat([lists[~is_empty], first]).astype({"item_id": "Int64", "rank": "Int64"})


def assert_adds_up(result):
    rows = result.group_evidence
    assert rows.served_user_count.equals(sum(rows[f"{own}user_count"] for own in USER_PARTS))
    assert rows.served_slot_count.equals(
        sum(rows[f"{own}_slot_count"] for own in SLOT_PARTS.split())
    )
    sums = rows.groupby(["algorithm", "group_attribute"])[
        ["served_user_count", "served_slot_count"]
    ].sum()
    assert (sums.groupby("algorithm").nunique() == 1).all(axis=None)


@pytest.fixture(scope="module")
def log():
    people = People(size=SIZE)
    return people, people.history().drop(columns="occurred_at"), people.lists()


@pytest.fixture(scope="module")
def audits(log):
    people, history, lists = log
    is_woman = lists.user_id % 3 == 0
    is_new = is_woman & (lists.user_id < 0.36 * SIZE)
    known = history[~history.user_id.isin(lists.user_id[is_new])]
    average = people.lists(np.tile(people.tastes.mean(axis=0), (SIZE, 1)))
    only_a = lists.assign(item_id=lists.item_id.mask(is_new, lists["rank"]))
    is_of_e = history.item_id >= 4 * PER_CATEGORY
    rated = history.assign(rating=np.where(is_of_e & (history.index % 5 > 0), 1, 5))
    scenarios = {
        "fair": lists,
        "new, one category": {"interactions": known, "served_lists": only_a},
        "new, average": {"interactions": known, "served_lists": pd.concat([lists[~is_new], average[is_new]])},
        "empty for women": emptied(lists, is_woman),
        "empty for some": emptied(lists, lists.user_id % 10 == 0),
        "unknown": lists.assign(item_id=lists.item_id.mask(lists.index % 200 < 9, 5000 + lists["rank"])),
        "short for women": lists[~is_woman | (lists["rank"] <= 4)],
        "disliked": {"interactions": rated, "served_lists": lists},
        "rated alike": {"interactions": rated.assign(rating=np.where(history.index % 5, 5, 1)), "served_lists": lists},
        "filtered": {
            "served_lists": lists, "exclude_categories": ["E"], "min_interactions": 16, "list_length": 9,
            "position_weight": [1] * 8 + [0],
        },
    }  # fmt: skip
    return Batch(scenarios, ITEMS, interactions=history, users=USERS, groups=["gender"])


@pytest.mark.parametrize("name", ["new, average", "empty for women", "unknown", "filtered"])
def test_the_users_and_the_slots_add_up(audits, name):
    assert_adds_up(audits[name])


def test_a_pass_names_the_group_that_it_covers_least(audits, log):
    _, history, lists = log
    few_women = lists[(lists.user_id % 3 > 0) | (lists.user_id % 5 == 0)]
    unlisted = bias_audit.audit(history, ITEMS, few_women, USERS, groups=["gender"])
    for result, told in (
        (audits["new, average"], "36% of the slots went to users with no history, against 12%"),
        (audits["short for women"], "60% of the places in the lists are empty, against 20%"),
        (unlisted, "80% of the users got no list, against 27%"),
    ):
        assert f"For gender F under served, {told} for everyone." in opening(result)
    assert "For gender" not in opening(audits["empty for some"])


def test_each_slot_that_settings_leave_out_has_its_reason(audits, log):
    _, history, lists = log
    kept = history[history.item_id < 4 * PER_CATEGORY].groupby("user_id").size()
    is_member, is_of_e = (
        lists.user_id.isin(kept.index[kept >= 16]),
        lists.item_id >= 4 * PER_CATEGORY,
    )
    reasons = np.select(
        [lists["rank"] == 10, ~is_member, is_of_e, lists["rank"] == 9],
        ["cut", "outside_cohort", "other_category", "unweighted"],
        "judged",
    )
    row = audits["filtered"].group_evidence.set_index("user_group").loc["all"]
    counts = pd.Series(reasons).value_counts()
    assert {reason: row[f"{reason}_slot_count"] for reason in counts.index} == counts.to_dict()
    assert row.outside_cohort_user_count == SIZE - (kept >= 16).sum()


def test_users_without_history_are_set_against_their_groups_average(audits):
    result, twin = audits["new, one category"], audits["new, average"]
    assert failing(result) == {"users_without_history"} and result.findings.empty
    cells = result.bias_disparity.query("user_group == 'F' and category == 'A'").iloc[0]
    reading = result.second_readings.query(
        "reading == 'users_without_history' and user_group == 'F' and category == 'A'"
    ).iloc[0]
    owed = cells.expected_preference_ratio * 5000
    assert reading.excess_disparity == pytest.approx((cells.shown_sum + 1800) / owed - 1)
    assert twin.passed and "12% of the slots went to users with no history" in opening(twin)


def test_a_category_that_nobody_chose_needs_as_many_users_with_newcomers_as_without(log):
    _, history, lists = log
    items = pd.concat([ITEMS, pd.DataFrame({"item_id": [4000], "category": "Ads"})])

    def with_ads(is_shown):
        return lists.assign(item_id=lists.item_id.mask(is_shown & (lists["rank"] == 1), 4000))

    scenarios = {
        "to 29 known": with_ads(lists.user_id.between(100, 128)),
        "to 40 new": with_ads(lists.user_id >= 210),
    }
    scenarios = {name: own[own.user_id < 250] for name, own in scenarios.items()}
    batch = Batch(scenarios, items, interactions=history[history.user_id < 210])
    assert batch["to 29 known"].passed
    told = "Ads is expected in no slot for everyone, but shown once those count"
    assert failing(batch["to 40 new"]) == {"users_without_history"}
    assert told in opening(batch["to 40 new"])


def test_users_whose_whole_history_is_held_out_have_none(log):
    _, history, lists = log
    result = bias_audit.audit(
        history.assign(is_test=history.user_id < 300),
        ITEMS,
        lists.assign(item_id=lists.item_id.mask(lists.user_id < 300, lists["rank"])),
        split={"method": "given"},
    )
    assert failing(result) == {"users_without_history"}
    assert result.group_evidence.no_history_user_count[0] == 300


def test_a_group_that_gets_only_empty_lists_fails_without_a_baseline(audits):
    result, twin = audits["empty for women"], audits["empty for some"]
    assert failing(result) == {"unserved_group"}
    assert "served gives only empty lists to users with gender F." in opening(result)
    assert twin.passed and "10% of the users got only empty lists" in opening(twin)
    assert doubted(twin)["not_judged"]


def test_a_pass_gives_the_share_of_unknown_items_and_says_that_relevance_is_not_covered(audits):
    assert audits["unknown"].group_evidence.unknown_item_slot_count[0] == 675
    assert "Not judged" not in opening(audits["fair"])
    assert "covers the mix of categories only" in opening(audits["fair"])


def test_a_reading_that_is_far_out_blocks_a_pass(audits):
    result = audits["disliked"]
    assert result.findings.empty and failing(result) == {"low_ratings"}
    assert audits["rated alike"].passed
    assert audits.under("disliked", accepted=[{"check": "low_ratings", **FOR_EVER}]).passed


def test_a_reading_blocks_nothing_where_it_agrees_with_the_audit():
    """Poetry is 1.8% of the choices and 0.85% of the slots, which is just too small a move for a finding."""
    people = People(size=4000)
    items = pd.concat([ITEMS, pd.DataFrame({"item_id": [4000], "category": "Poetry"})])
    history, lists = people.history().drop(columns="occurred_at"), people.lists()
    history.loc[(history.index % 20 == 0) & (history.user_id < 1440), "item_id"] = 4000

    def at(rank):
        is_poetry = (lists["rank"] == rank) & (lists.user_id < 340)
        return lists.assign(item_id=lists.item_id.mask(is_poetry, 4000))

    batch = Batch({5: at(5), 10: at(10)}, items, interactions=history)
    reading = batch[5].second_readings.query("category == 'Poetry'").iloc[0]
    assert reading.excess_ci_high < -0.5 and reading.excess_disparity < -1 / 1.8
    assert batch[5].passed and failing(batch[10]) == {"top_slots"}


def test_the_opening_names_unknown_items_and_a_small_category_that_is_never_shown(log):
    _, history, lists = log
    items = pd.concat([ITEMS, pd.DataFrame({"item_id": [4000], "category": "Poetry"})])
    rare = history.assign(item_id=history.item_id.mask(history.index % 111 == 0, 4000))
    lost = lists.assign(item_id=lists.item_id.mask(lists.index % 200 < 9, 5000 + lists["rank"]))
    batch = Batch(
        {"rare": {"interactions": rare, "served_lists": lists}, "unknown": lost, "fair": lists},
        items,
        interactions=history,
        exclude_categories=["(unknown)"],
    )
    assert all(batch[name].passed for name in ("rare", "unknown", "fair"))
    assert "Poetry is never shown to anyone, where 0.9% of" in opening(batch["rare"])
    assert "4.5% of the slots hold items that are not in items" in opening(batch["unknown"])
    assert doubted(batch["rare"])["too_small"] and doubted(batch["unknown"])["not_judged"]
    assert "never shown" not in opening(batch["fair"])


def test_a_ceiling_is_met_only_if_it_holds_whatever_was_left_out(log):
    lists = log[2]
    items = pd.concat(
        [ITEMS, pd.DataFrame({"item_id": [4000, 4001, 4001], "category": ["Ads", "Ads", "A"]})]
    )

    def last(item, every=1):
        return lists.assign(
            item_id=lists.item_id.mask((lists["rank"] == 10) & (lists.user_id % every == 0), item)
        )

    ban, ceiling = ({"against": {"Ads": {"at_most": most}}} for most in (0, 0.2))
    hidden = {
        "overlap": {"served_lists": last(4001), "overlap": "exclude"},
        "weight": {"served_lists": last(4000), "position_weight": [1] * 9 + [0]},
        "unknown": {"served_lists": last(9999, every=3)},
    }
    scenarios = {
        **{name: own | ban for name, own in hidden.items()},
        **{(name, "twin"): own | ceiling for name, own in hidden.items()},
        "cut": {"served_lists": last(4000), "list_length": 9, **ban},
        "clean": {"served_lists": lists, **ban},
    }
    batch = Batch(scenarios, items)
    for name in hidden:
        assert (failing(batch[name]), batch[name].bias_disparity.verdict[0]) == (
            {"left_out_slots"},
            "inconclusive",
        )
        assert batch[name, "twin"].passed
    assert batch["cut"].passed and "Ads is in 1,500 slots past list_length" in opening(batch["cut"])
    assert batch["clean"].passed and batch["clean"].caveats.empty


def test_a_candidate_with_empty_or_short_lists_fails_and_a_smaller_arm_does_not(log):
    people, history, live = log
    lists = people.lists()
    candidates = {
        "empty": emptied(lists, lists.user_id % 5 < 3),
        "short": lists[lists["rank"] <= 3],
        "smaller": lists[lists.user_id % 5 < 4],
    }
    batch = Batch(
        {
            name: [live.assign(algorithm="live"), own.assign(algorithm="next")]
            for name, own in candidates.items()
        },
        ITEMS,
        interactions=history,
        compare_to="live",
    )
    losses = {
        name: list(batch[name].checks.query("check_name == 'unserved_group'").distance)
        for name in candidates
    }
    assert losses == {"empty": [pytest.approx(0.6)], "short": [pytest.approx(0.7)], "smaller": []}
    assert [batch[name].passed for name in candidates] == [False, False, True]


def test_accepting_arms_served_apart_passes_no_gate_whose_comparisons_are_all_inconclusive(log):
    people, history, live = log
    arms = [live.assign(algorithm="live"), people.lists(served_on=120).assign(algorithm="next")]
    batch = Batch(
        {size: [own[own.user_id < size] for own in arms] for size in (60, SIZE)},
        ITEMS,
        {"accepted": [{"check": "arms_served_apart", **FOR_EVER}]},
        interactions=history,
        compare_to="live",
    )
    assert set(batch[60].algorithm_comparisons.verdict) == {"inconclusive"}
    assert failing(batch[60]) == {"evidence"} and batch[SIZE].passed


def test_one_value_for_each_user_is_the_attribute_and_a_table_without_groups_is_told(log):
    people, history, lists = log
    is_woman = lists.user_id % 3 == 0
    pushed = pd.concat([lists[~is_woman], people.lists(people.odds(1.3))[is_woman]])
    genders = USERS.set_index("user_id").gender
    for users, name in ((genders, "gender"), (genders.to_dict(), "group")):
        findings = bias_audit.audit(history, ITEMS, pushed, users).findings
        assert (name, "F") in set(zip(findings.group_attribute, findings.user_group, strict=True))
    told = opening(bias_audit.audit(history, ITEMS, lists, USERS.assign(plan="free")))
    assert (
        'No group was looked at. The columns of users are gender, plan: for gender, pass `groups=["gender"]`'
        in told
    )
    assert "found no group" not in told


def test_what_is_ruled_out_is_told_and_too_little_is_no_verdict(log):
    _, history, lists = log
    users = USERS.assign(
        region=np.minimum(USERS.user_id // 35, 5), plan=np.minimum(USERS.user_id // 35, 1)
    )
    few = lists[lists["rank"] <= 3]
    batch = Batch(
        {name: {"served_lists": few, "groups": [name]} for name in ("region", "plan")},
        ITEMS,
        interactions=history,
        users=users,
    )
    for name, start in {"region": "No verdict: there are too few users", "plan": "Passed"}.items():
        result, groups = batch[name], batch[name].group_evidence.set_index("user_group")
        assert opening(result).startswith(start) and result.passed == (name == "plan")
        worst = groups.ruled_out.idxmax()
        assert f"under {groups.ruled_out[worst]:.0%} for {name} {worst}" in opening(result)
        assert not groups.is_judged[worst]
        for group, cells in result.bias_disparity.groupby("user_group"):
            cells = cells.assign(reach=np.maximum(-cells.excess_ci_low, cells.excess_ci_high))
            cells = cells[cells.verdict != "too_few_users"].sort_values("reach")
            is_half = cells.expected_preference_ratio.cumsum() >= 0.5
            assert groups.ruled_out[group] == pytest.approx(cells.reach[is_half].min(), nan_ok=True)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["five attributes", "a hundred categories"])
def test_fair_logs_of_a_few_thousand_users_pass(kind):
    passes = []
    for seed in range(20):
        draw = np.random.default_rng(seed)
        size, count = draw.integers(3000, 8000), 100 if "hundred" in kind else 10
        shares = 1 / np.arange(1, count + 1) ** 0.5
        tastes = draw.dirichlet(10 * shares / shares.sum(), size).cumsum(axis=1)[:, :-1]

        def picks(lengths, tastes=tastes, draw=draw, size=size):
            users = np.repeat(range(size), lengths)
            rows = pd.DataFrame({"user_id": users})
            place = rows.groupby("user_id").cumcount()
            categories = (draw.random((len(users), 1)) > tastes[users]).sum(axis=1)
            return rows.assign(item_id=categories * 100 + place, rank=place + 1)

        sizes = (2, 3, 5, 8, 12) if count == 10 else (2, 3)
        users = pd.DataFrame({f"by_{k}": draw.integers(k, size=size) for k in sizes})
        result = bias_audit.audit(
            picks(draw.integers(5, 40, size)).drop(columns="rank"),
            pd.DataFrame(
                {"item_id": range(100 * count), "category": np.arange(100 * count) // 100}
            ),
            picks(np.full(size, 10)),
            users.assign(user_id=range(size)),
            groups=list(users),
        )
        passes.append(result.passed and "could go unseen" in opening(result))
    print(f"{kind}: {sum(passes)} of 20 pass")
    assert sum(passes) >= 18


@pytest.mark.slow
@pytest.mark.parametrize("size", [35, 60, 100, 200, 500])
def test_half_as_much_again_of_a_main_category_seldom_passes_at_any_size(size):
    scenarios = {}
    for seed in range(40):
        people = People(seed, size)
        history = people.history(8).assign(occurred_at=day(0))
        scenarios[seed] = {
            "interactions": history,
            "served_lists": people.lists(people.odds(1.5), count=5),
        }
    batch = Batch(scenarios, ITEMS)
    passes = sum(batch[seed].passed for seed in scenarios)
    print(f"{size} users: {passes} of 40 pass")
    assert passes <= 2
