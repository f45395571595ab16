"""Why a disparity arises, and how findings become stories. `-m slow` is the full study."""

import bias_audit
import numpy as np
import pandas as pd
import pytest
from support.simulation import World, two_tastes
from support.words import unmarked


def main_taste(odds):
    return np.eye(odds.shape[1])[odds.argmax(axis=1)]


@pytest.fixture(scope="module")
def planted():
    world = two_tastes(np.random.default_rng(0))
    lists = [
        world.lists({(0, 3): 1.5, (1, 3): 1.5}, algorithm="push"),
        world.lists(odds=main_taste(world.odds), algorithm="main_taste"),
        world.lists({(1, 3): 1.5}, algorithm="by_group"),
        world.lists({(1, 1): 0.7}, algorithm="by_stereotype"),
    ]
    return world.audit(*lists, until="stories")


def test_each_planted_system_has_its_own_cause_named(planted):
    causes = planted.values("select algorithm, arg_min(cause, rank) from stories group by 1")
    assert dict(causes) == {
        "push": "everyone",
        "main_taste": "taste_mix",
        "by_group": "group",
        "by_stereotype": "group",
    }
    treated = "select distinct algorithm from disparity_causes where is_group_treated_differently"
    assert sorted(planted.values(treated)) == [("by_group",), ("by_stereotype",)]


def test_the_parts_add_up_in_every_cell(planted):
    left = planted.values(
        "select share_change - everyone_part - taste_mix_part - group_part from disparity_causes"
    )
    assert np.array(left).ravel() == pytest.approx(np.zeros(4 * 3 * 4), abs=1e-9)


def test_every_finding_is_in_exactly_one_story(planted):
    told = planted.values("select story_id, finding_count from stories order by 1")
    assert told == planted.values(
        """select story_id, count(*) from int_audit__judged left join int_audit__story_members
        using (experiment, algorithm, group_attribute, user_group, category)
        where check_name = 'disparity' and status is not null group by 1 order by 1"""
    )


@pytest.mark.parametrize(
    ("size", "spread", "runs"),
    [
        (500, 20, 2),
        (4000, 4, 1),
        pytest.param(500, 20, 60, marks=pytest.mark.slow),
        pytest.param(4000, 4, 20, marks=pytest.mark.slow),
    ],
)
@pytest.mark.integration
def test_a_system_that_cannot_see_the_group_is_not_said_to_treat_it_differently(size, spread, runs):
    generator, told = np.random.default_rng(1), []
    for _ in range(runs):
        world = two_tastes(generator, size, spread)
        # One that knows true taste by other means is the hard case, since a / n measures it with noise.
        blind = {
            "history": world.odds,
            "main_of_history": main_taste(world.odds),
            "truth": world.tastes,
            "truth_squared": world.tastes**2,
            "main_of_truth": main_taste(world.tastes),
        }
        lists = [world.lists(odds=odds, algorithm=name) for name, odds in blind.items()]
        told += world.audit(*lists, until="disparity_causes").values(
            "select algorithm, bool_or(is_group_treated_differently) from disparity_causes group by 1"
        )
    counts = {name: sum(is_told for n, is_told in told if n == name) for name in blind}
    print(f"{size} users a group, spread {spread}: told in {counts} of {runs}")
    assert len(told) == runs * len(blind)
    assert max(counts.values()) <= 0.05 * runs


def test_one_fault_across_twenty_groups_is_one_story():
    world = World(np.random.default_rng(2), [250] * 20)
    built = world.audit(world.lists({(group, 1): 2 for group in range(20)}), until="stories")
    [story] = built.rows("from stories")
    assert (story["category"], story["direction"], story["user_group"]) == ("1", "up", "all")
    assert story["user_count"] == 5000
    assert story["finding_count"] > 100  # With the categories that lose.


@pytest.mark.integration
def test_verdicts_read_every_user_and_what_explains_them_reads_a_sample():
    """Everyone chose one A and one B, and is shown two A. 40 users are too few to be seen in a sample."""
    users = np.arange(100_000)
    history, lists = (
        pd.concat(
            pd.DataFrame({"user_id": users, "item_id": item, "rank": 1 + place})
            for place, item in enumerate(own)
        )
        for own in ([0, 1], [0, 2])
    )
    result = bias_audit.audit(
        history.drop(columns="rank"),
        pd.DataFrame({"item_id": range(3), "category": list("ABA")}),
        lists,
        pd.DataFrame({"user_id": users, "plan": np.where(users < 40, "rare", "usual")}),
        groups=["plan"],
    )

    def of_a(table, group, columns):
        where = f"user_group = '{group}' and category = 'A'"
        return result.query(f"select {columns} from {table} where {where}").iloc[0].tolist()

    assert of_a("bias_disparity", "all", "user_count, excess_disparity") == [100_000, 1]
    assert of_a("disparity_by_taste", "all", "user_count, sample_share") == [50_000, 0.5]
    assert of_a("disparity_causes", "all", "share_change, everyone_part, sample_share") == [0.5] * 3
    assert of_a("contributing_items", "all", "item_id, share_change, sample_share") == [
        "2",
        0.5,
        0.5,
    ]
    assert of_a("bias_disparity", "rare", "user_count, verdict") == [40, "amplified"]
    assert of_a("disparity_causes", "rare", "share_change, group_part is null") == [0.5, True]
    assert "rare" not in set(result.contributing_items.user_group)
    assert list(result.stories.cause) == ["everyone"]
    assert "too much A to all users" in unmarked(result)
