"""Habits of fair logs that look like faults. Each has a twin with the real fault."""

import numpy as np
import pandas as pd
import pytest
from support.audits import Built
from support.batches import Batch
from support.habits import ITEMS, PER_CATEGORY, People, day
from support.words import unmarked

pytestmark = pytest.mark.integration


def test_overlap_that_chance_explains_is_no_leak_and_the_advice_says_who_is_left():
    people = People(size=800, skew=1)
    lists, history = people.daily_lists(range(10, 24)), people.history(40)
    history["occurred_at"] = day(40 * people.draw.random(len(history)))
    clicked = lists.sample(8000, random_state=0).rename(columns={"served_at": "occurred_at"})
    leaking = pd.concat([history, clicked[history.columns]])
    promoted = lists.assign(item_id=PER_CATEGORY - lists["rank"])  # The same for everyone.
    taken = promoted[promoted.served_at == day(10)].rename(columns={"served_at": "occurred_at"})
    scenarios = {
        "fair": (history, lists),
        "leak": (leaking[(leaking.user_id < 500) | (leaking.occurred_at >= day(10))], lists),
        "nothing before": (leaking[leaking.occurred_at >= day(10)], lists),
        "one list for all": (pd.concat([history, taken[history.columns]]), promoted),
    }
    named = {name: {"interactions": h, "served_lists": own} for name, (h, own) in scenarios.items()}
    batch = Batch(named | {"followed": named["leak"] | {"history": "before_lists"}}, ITEMS)

    overlap = history.merge(lists).query("occurred_at >= served_at").drop_duplicates(list(history))
    assert len(overlap) > 0.25 * len(history)
    assert batch["fair"].passed and batch["fair"].caveats.empty
    messages = {
        name: batch[name].caveats.set_index("caveat").message["history_follows_lists"]
        for name in list(scenarios)[1:]
    }
    assert messages["leak"].endswith('"before_lists". That leaves 500 of the 800 users.')
    assert set(batch["followed"].bias_disparity.user_count) == {500}
    assert "before_lists" not in messages["nothing before"]
    assert messages["nothing before"].endswith("leaves 0 of the 800 users.")


def test_held_out_choices_are_no_leak():
    people = People(size=400)
    lists, history = people.lists(), people.history().assign(is_test=False)
    clicks = lists.rename(columns={"served_at": "occurred_at"}).query("rank <= 4")
    marks = {"all": True, "one": clicks["rank"] == 1}
    batch = Batch(
        {
            name: {
                "interactions": pd.concat([history, clicks.assign(is_test=own)])[history.columns]
            }
            | {"served_lists": lists}
            for name, own in marks.items()
        },
        ITEMS,
        split={"method": "given"},
    )
    assert batch["all"].passed and not batch["one"].passed
    assert (
        "Mark every choice from the first list on with is_test" in batch["one"].caveats.message[0]
    )


def test_a_leak_is_seen_where_people_use_up_the_best_known_items_first():
    people = People(size=800, skew=1.5)
    lists, history = people.daily_lists(range(14)), people.history(40)
    clicked = lists.sample(8000, random_state=0).rename(columns={"served_at": "occurred_at"})
    leaking = pd.concat([history, clicked[history.columns]])
    caused = 1 - len(history) / len(leaking.drop_duplicates(["user_id", "item_id"]))
    assert 0.07 < caused < 0.1
    scenarios = {"fair": history, "leak": leaking}
    batch = Batch(
        {name: {"interactions": own, "served_lists": lists} for name, own in scenarios.items()},
        ITEMS,
    )
    assert batch["fair"].passed and batch["fair"].caveats.empty
    assert not batch["leak"].passed
    assert set(batch["leak"].caveats.caveat) == {"history_follows_lists"}


def test_a_few_users_who_get_none_of_a_rare_category_are_no_gap_and_no_regression():
    items = pd.DataFrame({"item_id": range(100), "category": ["Rare"] * 2 + ["Usual"] * 98})

    def lists(few):
        """Of 5,000 lists of one item 2% are rare, and none of the first `few`."""
        users = np.arange(5000)
        return pd.DataFrame(
            {
                "user_id": users,
                "item_id": np.where(users < few, 50, users % 100),
                "rank": 1,
                "device": np.where(users < few, "tv", "web"),
            }
        )

    def arms(few):
        return lists(few).assign(algorithm=lambda rows: rows.device).drop(columns="device")

    by_list = Batch(
        {few: lists(few) for few in (40, 1000)}, items, against="catalog", groups=["device"]
    )
    by_arm = Batch(
        {few: arms(few) for few in (40, 1000)}, items, against="catalog", compare_to="web"
    )
    for few, is_clear in {40: False, 1000: True}.items():
        gaps = by_list[few].disparity_gaps.query("category == 'Rare'")
        [change] = by_arm[few].algorithm_comparisons.query("category == 'Rare'").itertuples()
        assert list(gaps.is_beyond_chance) == [is_clear] * 2
        assert (change.verdict == "worse") == is_clear
    # None in 40 happens 45% of the time.
    assert by_list[40].disparity_gaps.query("category == 'Rare'").p_value.min() > 0.3


def test_a_few_users_who_get_none_of_what_they_chose_are_not_treated_differently():
    items = pd.DataFrame({"item_id": range(20), "category": ["Rare"] + ["Usual"] * 19})
    users = np.arange(4000)
    history = pd.DataFrame({"user_id": np.repeat(users, 20), "item_id": np.tile(range(20), 4000)})
    scenarios = {
        few: {
            "served_lists": pd.DataFrame(
                {"user_id": users, "item_id": np.where(users < few, 5, users % 20), "rank": 1}
            ),
            "users": pd.DataFrame({"user_id": users, "device": np.where(users < few, "tv", "web")}),
        }
        for few in (35, 800)
    }  # fmt: skip
    batch = Batch(scenarios, items, interactions=history, groups=["device"])
    assert [
        batch[few].disparity_causes.is_group_treated_differently.any() for few in scenarios
    ] == [False, True]


def test_users_are_not_heavy_by_the_length_of_one_list_or_by_chance():
    people = People(size=1500)
    history, lists = people.history(), people.lists()
    is_short = lists.user_id % 2 == 0
    short = lists[is_short & (lists["rank"] == 1)].assign(item_id=0)
    scenarios = {"lengths": pd.concat([lists[~is_short], short])}
    for number in range(4):
        is_regular = np.arange(people.size) % 4 == number
        visits = people.daily_lists(100 + np.arange(8) / 10)
        scenarios[number] = visits[
            is_regular[visits.user_id] | ((visits.served_at == day(100)) & (visits["rank"] <= 2))
        ]
    users = pd.DataFrame(
        {"user_id": range(people.size), "region": people.draw.choice(list("abc"), people.size)}
    )
    batch = Batch(scenarios, ITEMS, interactions=history, users=users, groups=["region"])
    assert [name for name in scenarios if "heavy_users" in set(batch[name].caveats.caveat)] == []


def test_staples_that_are_bought_again_are_read_with_their_repeats():
    people = People(size=1500)
    history, lists = people.history(40).drop(columns="occurred_at"), people.lists()
    staples = history.assign(
        item_id=history.item_id.where(history.item_id >= PER_CATEGORY, history.item_id % 8)
    )
    others = pd.concat([history, history.sample(frac=0.3, random_state=0)])
    batch = Batch(
        {
            "staples": {"interactions": staples, "served_lists": lists},
            "followed": {"interactions": staples, "served_lists": lists, "history_weight": "events"},
            "twin": {"interactions": others, "served_lists": people.lists(people.odds(1.5))},
        },
        ITEMS,
    )  # fmt: skip
    result = batch["staples"]
    assert result.findings.set_index("category").caveats["A"] == "repeated_choices"
    assert 'history_weight="events"' in unmarked(result).replace(" to ", "=")
    assert "popularity" not in unmarked(result)
    assert batch["followed"].passed
    assert not batch["twin"].passed and batch["twin"].caveats.empty


@pytest.mark.parametrize(
    ("count", "text"), [(0, "0"), (999, "999"), (1000, "1,000"), (123456789, "123,456,789")]
)
def test_sql_writes_a_count_with_commas(count, text):
    built = Built({}, interactions=[{"user_id": 1}], items=[{"item_id": 1}])
    assert built.values(f"select {built.warehouse.templates['with_commas'](count)}") == [(text,)]
