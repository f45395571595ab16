"""A column of the lists as a group."""

import bias_audit
import numpy as np
import pandas as pd
import pytest
from bias_audit import AuditError
from bias_audit.reports.summary import advice, causes
from bias_audit.reports.summary.stories import leading_stories
from scipy.stats import t
from support.audits import Built
from support.compare import assert_same_rows
from support.logs import Grocer, private_label
from support.runs import Runs, shown, tilted
from support.words import unmarked

SURFACES = ["home", "email", "search"]
# These rest on all the rows of an experiment.
OF_THE_TABLE = ["q_value", "drift_q_value", "verdict", "slope_verdict", "is_breach", "has_changed"]


@pytest.fixture(scope="module")
def grocer():
    return Grocer(size=600)


@pytest.fixture(scope="module")
def arms(grocer):
    visits = grocer.visits(2400, days=3, surface=SURFACES)
    skew = np.where(visits.surface == "home", 0.6, 0)
    return pd.concat(
        [
            grocer.lists(visits, keep=["surface"], follows="tastes", algorithm="live"),
            grocer.lists(visits, skew, ["surface"], "tastes", algorithm="next"),
        ],
        ignore_index=True,
    )


@pytest.fixture(scope="module", params=["slots", "equal"])
def options(request):
    return {"user_weight": request.param, "position_weight": "log", "compare_to": "live"}


@pytest.fixture(scope="module")
def cut(grocer, arms, options):
    return grocer.audit(arms, groups=["gender", "surface", ["surface", "gender"]], **options)


TABLES = [
    "bias_disparity",
    "algorithm_comparisons",
    "taste_fit",
    "disparity_by_taste",
    "disparity_by_day",
    "calibration",
    "accuracy_comparisons",
]


@pytest.mark.integration
def test_a_surface_is_an_audit_of_that_surface_alone(grocer, arms, options, cut):
    alone = grocer.audit(arms[arms.surface == "email"], groups=["gender"], **options)
    for table in TABLES:
        rows = getattr(cut, table).query("user_group.str.startswith('email')")
        rows = rows.assign(user_group=rows.user_group.str[6:].replace("", "all"))
        assert len(rows) >= 3
        assert_same_rows(getattr(alone, table), rows, table, ["group_attribute", *OF_THE_TABLE])


@pytest.mark.integration
def test_the_cut_changes_no_pooled_figure(grocer, arms, options, cut):
    pooled = grocer.audit(arms.drop(columns="surface"), groups=["gender"], **options)
    for table in [*TABLES, "disparity_gaps", "exposure", "cohorts", "input_preference_ratios"]:
        rows = getattr(cut, table).query("group_attribute in ('all', 'gender')")
        assert_same_rows(getattr(pooled, table), rows, table, [*OF_THE_TABLE, "is_beyond_chance"])
    assert len(cut.recommendations) == len(arms)


@pytest.mark.integration
def test_a_gap_sets_a_surface_against_all_other_slots_user_by_user(grocer, arms, options, cut):
    slots = arms[arms.algorithm == "next"].merge(grocer.users)
    slots = slots.assign(m=1 / np.log2(slots["rank"] + 1))
    slots = slots.assign(b=slots.m * (slots.item_id < 600))
    sides = []
    is_own = (slots.surface == "home") & (slots.gender == "F")
    for rows in (slots[is_own], slots[~is_own]):
        sums = rows.groupby("user_id")[["b", "m"]].sum()
        sums = sums.div(sums.m, axis=0) if options["user_weight"] == "equal" else sums
        e = sums.m * grocer.world.odds[sums.index, 0]
        q = sums.b.sum() / e.sum()
        sides.append((q, (sums.b - q * e) / e.sum(), sums.m[sums.b + e > 0]))
    (q, z, m), (other_q, other_z, _) = sides
    count = round(m.sum() ** 2 / (m**2).sum())
    margin = t.ppf(0.975, count - 1) * np.sqrt((z.sub(other_z, fill_value=0) ** 2).sum())

    gap = private_label(cut.disparity_gaps.query("algorithm == 'next'"), "home+F")
    assert (gap.user_count, gap.other_user_count) == (len(z), len(other_z))
    assert (gap.gap, gap.ci_high) == pytest.approx((q - other_q, q - other_q + margin))


def test_the_story_blames_the_surface_and_offers_no_re_ranker_for_it(cut):
    assert not cut.passed
    cause = private_label(cut.disparity_causes.query("algorithm == 'next'"), "home")
    assert cause.is_group_treated_differently
    assert cause.own_effect == pytest.approx(0.6 * 0.29, abs=0.02)
    assert not cut.disparity_causes.query("algorithm == 'live'").is_group_treated_differently.any()
    story = leading_stories(cut._audit())[0]
    assert "It depends on the list: these show more Private label" in unmarked(causes.why(story))
    assert "from live with Private label" in unmarked(advice.next_step(story))
    assert "too much Private label in lists where surface is home" in unmarked(cut)
    assert cut.stories.user_count.max() <= 600


def test_a_user_is_in_each_group_of_lists_that_they_got(arms, cut):
    groups = cut.user_groups.query("group_attribute == 'surface'")
    assert set(zip(groups.user_id.astype(int), groups.user_group, strict=True)) == set(
        zip(arms.user_id, arms.surface, strict=True)
    )
    sizes = cut.cohorts.query("is_of_lists and group_attribute == 'surface'")
    assert dict(sizes[["user_group", "user_count"]].values) == dict(
        arms.groupby("surface").user_id.nunique()
    )


@pytest.mark.parametrize("batches", [1, pytest.param(10, marks=pytest.mark.slow)])
@pytest.mark.integration
def test_the_intervals_of_a_gap_and_of_a_surfaces_part_cover_the_truth(batches):
    """Lists follow true tastes, so a user's surfaces all miss their short history in the same way."""
    covered = []
    for seed in range(batches):
        grocer = Grocer(seed, 50 * 200)
        visits = grocer.visits(50 * 800, surface=["home", "email"])
        visits["algorithm"] = visits.user_id % 50
        lists = grocer.lists(visits, keep=["surface", "algorithm"], follows="tastes")
        variables = {"audit_experiments": {"main": {"groups": ["surface"]}}}
        built = Built(variables, "disparity_gaps", "disparity_causes", **grocer.inputs(lists))
        covered += built.values(
            """select 0 between ci_low and ci_high, 0 between group_part_ci_low and group_part_ci_high
            from disparity_gaps join disparity_causes using (algorithm, user_group, category)
            where user_group = 'home'"""
        )
    shares = np.mean(covered, axis=0)
    print(f"Gaps and parts covered in {shares} of {len(covered)} cells")
    assert shares == pytest.approx([0.95] * 2, abs=max(0.02, 3 * np.sqrt(0.0475 / len(covered))))


def two_surfaces(home, email, spelt="home"):
    rows = [row | {"surface": spelt} for row in shown(tilted(home))]
    return rows + [row | {"surface": "email"} for row in shown(tilted(email))]


@pytest.mark.integration
def test_two_lists_of_one_moment_are_told_apart_and_have_a_history():
    runs = Runs()
    with pytest.raises(AuditError, match=r"\"surface\" would part them.*add it to groups"):
        runs.run(two_surfaces(8, 2))

    def statuses():
        return runs.values(
            "user_group, status, is_accepted",
            "findings where category = 'A' and user_group != 'all'",
        )

    assert runs.run(two_surfaces(8, 2), groups=["surface"]) == {}
    assert runs.values("slot_count", "bias_disparity where user_group = 'all'") == [(4000,)]
    assert statuses() == [("email", "new", False), ("home", "new", False)]
    accepted = [{"user_group": "home", "reason": "Campaign", "expires": "2999-01-01"}]
    runs.run(two_surfaces(8, 5, "Home"), groups=["surface"], accepted=accepted)
    assert statuses() == [("Home", "persisting", True), ("email", "resolved", False)]


def test_a_re_ranker_keeps_each_list_on_its_surface():
    candidates = [
        {"user_id": str(u), "item_id": f"{'AB'[n // 10]}{n % 10 + 1}", "rank": n + 1, "surface": s}
        for u in range(200)
        for s in ("home", "email")
        for n in range(20)
    ]
    repair = {"type": "rerank", "base": "served", "attribute": "all"}
    runs = Runs()
    runs.run(candidates, groups=["surface"], algorithms={"fair": repair})
    cells = (
        "bias_disparity where algorithm = 'fair' and group_attribute = 'surface' and category = 'A'"
    )
    assert runs.values("user_group, slot_count, abs(excess_disparity) < 0.05", cells) == [
        ("email", 2000, True),
        ("home", 2000, True),
    ]
    with pytest.raises(AuditError, match='"surface", which is a column of the lists'):
        runs.run(
            candidates, groups=["surface"], algorithms={"fair": repair | {"attribute": "surface"}}
        )


def groups_of(grocer, lists, **options):
    return set(map(tuple, grocer.audit(lists, **options).cohorts.iloc[:, 1:3].values))


def test_names_are_found_in_users_and_then_in_the_lists(grocer):
    lists = grocer.lists(grocer.visits(99), gender="of the list", Placement=" Home")
    lists.loc[:9, "Placement"], lists.loc[10:19, "Placement"] = None, "HOME"
    found = groups_of(grocer, lists, groups=["surface+gender"], columns={"surface": "Placement"})
    assert {group for _, group in found} - {"(unknown)+F", "(unknown)+M"} == {
        "all",
        "Home+F",
        "Home+M",
    }
    assert len(found) == 4
    assert ("gender", "of the list") in groups_of(grocer, lists, groups=["gender"], users=None)


def test_a_column_with_a_plus_in_its_name_is_still_that_column(grocer):
    users = grocer.users.assign(**{"gender+age": "own"})
    found = groups_of(grocer, grocer.lists(grocer.visits(99)), groups=["gender+age"], users=users)
    assert found == {("all", "all"), ("gender+age", "own")}


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({}, {"groups": ["surfce"]}, 'served_lists has no column "surfce".*Did you mean "surface"'),
        ({}, {"groups": ["gender+contry"]}, 'users has no column "contry"'),
        (
            {},
            {"groups": ["gender"], "users": None},
            'the lists have no column "gender". Pass users too',
        ),
        (
            {"fold": 0},
            {"groups": ["surface"]},
            "lists that have a fold can be grouped by their users",
        ),
        ({"request": np.arange(1010)}, {"groups": ["request"]}, "1010 of them by request"),
        (
            {},
            {"groups": ["surface"], "sample": {"users": 9, "shares": {"surface": {"home": 1}}}},
            "A sample draws users",
        ),
    ],
)
def test_what_cannot_be_grouped_is_refused(grocer, columns, options, message):
    with pytest.raises(AuditError, match=message):
        grocer.audit(grocer.lists(grocer.visits(101), surface="home", **columns), **options)


def test_trained_lists_are_on_no_surface_and_are_not_blamed_for_it(grocer, arms):
    result = grocer.audit(
        arms[arms.algorithm == "live"],
        groups=["surface"],
        algorithms={"most_popular": {}},
        compare_to="live",
    )
    for table in (result.bias_disparity, result.group_evidence, result.checks):
        assert set(table.query("algorithm == 'most_popular'").group_attribute) == {"all"}


@pytest.mark.integration
def test_the_slots_past_list_length_are_counted_and_the_advice_shows_the_stage_at_fault():
    """Retrieval gives ten of A and ten of B, which is fair. Only its first ten are all A."""
    inputs = {
        "interactions": pd.DataFrame(shown(tilted(5)))[["user_id", "item_id"]],
        "items": pd.DataFrame(
            [{"item_id": f"{c}{n}", "category": c} for c in "AB" for n in range(1, 21)]
        ),
        "served_lists": pd.DataFrame(
            {
                "algorithm": stage,
                "user_id": user,
                "item_id": f"{'AB'[n // 10]}{n + 1}",
                "rank": n + 1,
            }
            for stage, length in {"retrieval": 20, "ranking": 10}.items()
            for user in range(200)
            for n in range(length)
        ),
    }
    result = bias_audit.audit(**inputs)
    assert "2,000 list slots lay past list_length" in unmarked(result)
    assert set(result.findings.algorithm) == {"retrieval", "ranking"}
    result = bias_audit.audit(**inputs, list_length=20)
    assert set(result.findings.algorithm) == {"ranking"}
    assert "slots_cut" not in set(result.input_problems.problem)
