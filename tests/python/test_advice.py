"""Each planted cause is named, and the repair that its story prints mends it and harms nobody."""

import html
import re

import bias_audit
import numpy as np
import pandas as pd
import pytest
from bias_audit.reports.summary import advice
from bias_audit.reports.summary.advice import worst_served
from bias_audit.reports.summary.causes import parts, why
from bias_audit.reports.summary.stories import leading_stories
from bias_audit.reports.text.wording import plain
from support.simulation import MEN, WOMEN, World
from support.words import unmarked

pytestmark = pytest.mark.integration

USERS, SHARES = 3000, np.full(4, 0.25)


def planted(rule, is_young=None, groups=("gender", "age"), length=40, tastes=None):
    """Four in five users are men. `rule` makes the odds of the lists from a world, and who is a man and young."""
    generator = np.random.default_rng(0)
    is_man = np.arange(USERS) < 0.8 * USERS
    is_young = generator.random(USERS) < (np.where(is_man, *is_young) if is_young else 0.5)
    means = np.where(is_man[:, None], *tastes) if tastes else np.tile(SHARES, (USERS, 1))
    drawn = generator.gamma(means * 8)
    drawn /= drawn.sum(axis=1, keepdims=True)
    world = World(generator, [USERS], SHARES, tastes=drawn, lengths=np.full(USERS, length))
    inputs = world.inputs(world.lists(odds=rule(world, is_man, is_young)))
    # Below the ten that were shown, each user has six more candidates of each category.
    spare = np.tile((600 * np.arange(4)[:, None] + np.arange(100, 106)).ravel(), (USERS, 1))
    candidates = pd.DataFrame(
        {
            "user_id": np.repeat(np.arange(USERS), 24),
            "item_id": generator.permuted(spare, axis=1).ravel(),
            "rank": np.tile(np.arange(11, 35), USERS),
        }
    )
    shown = inputs["served_lists"].to_pandas().drop(columns="served_at")
    users = {"gender": np.where(is_man, "M", "F"), "age": np.where(is_young, "young", "old")}
    return {
        **inputs,
        "served_lists": pd.concat([shown, candidates]),
        "users": pd.DataFrame({"user_id": np.arange(USERS), **users}),
        "groups": list(groups),
    }


def boosted(world, boosts):
    """Moves slots into category 0, so that its share grows by each user's boost on average."""
    taken = (np.asarray(boosts, float) * 0.25 / 0.75 * np.ones(USERS))[:, None]
    return world.odds * (1 - taken) + taken * np.eye(4)[0]


def favourite(odds):
    return np.eye(4)[odds.argmax(axis=1)]


CASES = {
    "a push for everyone": (
        {"rule": lambda world, man, young: boosted(world, 0.5)},
        "everyone",
    ),
    "a rule for the majority": (
        {"rule": lambda world, man, young: boosted(world, 0.5 * man)},
        "group",
    ),
    "a rule for the minority": (
        {"rule": lambda world, man, young: boosted(world, 0.5 * ~man)},
        "group",
    ),
    "a rule on age, which goes with gender": (
        {"rule": lambda world, man, young: boosted(world, 0.8 * young), "is_young": (0.8, 0.2)},
        "group",
    ),
    "a rule on age, beside an intersection": (
        {
            "rule": lambda world, man, young: boosted(world, 0.8 * young),
            "groups": ["gender", "age", ["gender", "age"]],
        },
        "group",
    ),
    "a rule on young men alone": (
        {"rule": lambda world, man, young: boosted(world, 1.2 * man * young)},
        "group",
    ),
    "each user's favourite alone": (
        {"rule": lambda world, man, young: favourite(world.odds), "tastes": (MEN, WOMEN)},
        "taste_mix",
    ),
    "a push for everyone, and a rule for the majority that short histories cannot prove": (
        {
            "rule": lambda world, man, young: boosted(world, 0.35 + 0.7 * man),
            "tastes": (np.array([0.31, 0.23, 0.23, 0.23]), SHARES),
            "length": 4,
        },
        "unclear",
    ),
    "a blind system, and histories of one item": (
        {
            "rule": lambda world, man, young: favourite(world.tastes),
            "tastes": (MEN, WOMEN),
            "length": 1,
        },
        "unclear",
    ),
}


def first_story(arguments):
    result = bias_audit.audit(**arguments)
    return result, leading_stories(result._audit())[0]


@pytest.mark.parametrize("name", CASES)
def test_the_printed_repair_passes_and_harms_no_group(name):
    options, cause = CASES[name]
    result, story = first_story(planted(**options))
    assert story.row["cause"] == cause
    [advised] = re.findall("`(.*?)`", plain(advice.next_step(story)))
    fixed = eval(advised, {"result": result})
    assert fixed.passed, unmarked(fixed)
    before, after = (
        own.bias_disparity.set_index(
            ["group_attribute", "user_group", "category"]
        ).excess_disparity.abs()
        for own in (result, fixed)
    )
    assert (after - before).max() <= 0.1


def test_a_rule_for_the_majority_is_not_blamed_on_everyone_or_on_popularity():
    result, story = first_story(planted(**CASES["a rule for the majority"][0]))
    men = result.disparity_causes.query("user_group == 'M' and category == '0'").iloc[0]
    assert men.own_effect == pytest.approx(0.5 * 0.25, abs=0.015)
    assert men.group_part == pytest.approx(0.2 * men.own_effect, abs=0.002)
    assert why(story).startswith("The group is treated differently: they get more")
    assert "opular" not in parts(story) + advice.next_step(story)
    assert story.subject["user_group"] == "M"


def test_the_own_effect_is_against_the_other_users_in_each_band():
    arguments = planted(lambda world, man, young: boosted(world, 0.5 * man), length=2)
    result = bias_audit.audit(**arguments)
    rows = result.query(
        """select user_group, coalesce(chosen_sum, 0) as band, coalesce(shown_sum - expected_sum, 0) / 10 as d
        from user_groups left join (from user_bias_disparity where category = '0') using (user_id)
        where group_attribute = 'gender'"""
    )
    means = rows.pivot_table("d", "band", "user_group")
    shares = rows.query("user_group == 'M'").band.value_counts(normalize=True)
    [found] = result.disparity_causes.query("user_group == 'M' and category == '0'").own_effect
    assert found == pytest.approx((shares * (means.M - means.F)).sum(), abs=1e-9)


def test_an_attribute_that_only_goes_with_the_cause_is_explained_by_it():
    result, story = first_story(planted(**CASES["a rule on age, which goes with gender"][0]))
    causes = result.disparity_causes.query("category == '0' and user_group != 'all'")
    assert set(causes[causes.is_group_treated_differently].user_group) == {"young", "old"}
    assert set(causes[causes.explained_by == "age"].user_group) == {"M", "F"}
    assert why(story).endswith("That also explains the difference by gender.")

    both = planted(lambda world, man, young: boosted(world, 0.6 * man + 0.6 * young), (0.8, 0.2))
    causes = bias_audit.audit(**both).disparity_causes.query("category == '0'")
    assert set(causes[causes.is_group_treated_differently].user_group) == {"young", "old", "M", "F"}


def test_one_item_histories_convict_no_blind_system_but_still_show_a_rule():
    blind = planted(**CASES["a blind system, and histories of one item"][0])
    assert not bias_audit.audit(**blind).disparity_causes.is_group_treated_differently.any()
    rule = planted(lambda world, man, young: boosted(world, 1.5 * ~man), length=1)
    assert first_story(rule)[1].row["cause"] == "group"


def test_everyone_is_not_said_while_a_judged_group_stays_where_it_was():
    """A push to those who like the category leaves out women, who hardly do."""
    arguments = planted(
        lambda world, man, young: world.odds + (world.odds > 0.4) * [0.6, 0, 0, 0],
        tastes=(MEN, np.array([0.06, 0.34, 0.3, 0.3])),
    )
    result, story = first_story(arguments)
    women = result.bias_disparity.query("user_group == 'F' and category == '0'").iloc[0]
    assert women.excess_ci_low < 0 < women.excess_ci_high
    assert story.row["cause"] == "taste_mix"


def test_a_repair_is_shown_with_the_group_that_it_serves_worst(tmp_path):
    arguments = planted(**CASES["a rule for the majority"][0])
    alike = {"alike": {"type": "rerank", "base": "served", "compare_strengths": [0]}}
    result = bias_audit.audit(**arguments, algorithms=alike)
    excess = result.bias_disparity.query("user_group == 'F' and category == '0'").set_index(
        "algorithm"
    )
    after = excess.excess_disparity["alike"]
    assert after < -0.2
    result.save_report(tmp_path / "report.html")
    page = html.unescape((tmp_path / "report.html").read_text(encoding="utf-8"))
    sentence = "it serves gender “F” worst: category “0” goes from "
    assert page.count(sentence) >= 2  # In the story, and beside the chart of its cost.
    assert f" to −{-100 * after:.0f}% " in page.split(sentence)[1][:20]

    sweep = result.mitigation_tradeoffs.query("user_group == 'all'").sort_values("strength")
    slopes = result.taste_fit.query("user_group == 'all'").set_index("algorithm").taste_slope
    assert sweep.taste_slope.tolist() == pytest.approx(slopes[["served", "alike"]].tolist())


def test_a_repair_is_said_to_flatten_tastes_only_where_it_does():
    alike = {"alike": {"type": "rerank", "base": "served", "compare_strengths": []}}
    for name, is_flattened in {
        "a rule on age, which goes with gender": True,
        "a push for everyone": False,
    }.items():
        result = bias_audit.audit(
            **planted(**CASES[name][0]), algorithms=alike, policy={"allow_drift": False}
        )
        _, text = worst_served(result._audit(), "main", "alike")
        verdicts = result.taste_fit.query("user_group == 'young'").sort_values("algorithm")
        assert (list(verdicts.slope_verdict == "flattened") == [True, False]) == is_flattened
        assert ("It flattens each person's taste for age “young”" in text) == is_flattened
