"""Changes within a log, and the splits that nobody named. Each planted fault has a clean twin."""

import re

import numpy as np
import pandas as pd
import pytest
from bias_audit import AuditError
from support.audits import Built
from support.batches import FOR_EVER
from support.compare import assert_same_rows
from support.logs import Grocer, day, private_label
from support.runs import Runs, shown, tilted
from support.words import unmarked


@pytest.fixture
def grocer():
    return Grocer()


def failing(result):
    return set(result.checks.dropna(subset="gate_reason").check_name)


def advised(result):
    """The arguments that the first split's advice gives."""
    advice = re.search(r"To audit this slice as a group, (.*)", unmarked(result))[1]
    return eval(f"dict({', '.join(re.findall('`(.*?)`', advice))})")


@pytest.mark.integration
def test_a_candidate_that_parts_two_surfaces_does_not_pass_as_the_same(grocer):
    visits = grocer.visits(surface=["home", "email"])
    sign = np.where(visits.surface == "home", 1, -1)
    passes = {(0, 0.72): False, (0, 0): True, (0.72, 0.72): True, (0.72, 0): True}
    arms = {
        sizes: [
            grocer.lists(visits, sign * size, ["surface"], algorithm=name)
            for name, size in zip(("live", "next"), sizes, strict=True)
        ]
        for sizes in passes
    }
    batch = grocer.batch(arms, compare_to="live")
    for sizes in passes:
        result = batch[sizes]
        assert set(result.algorithm_comparisons.verdict) == {"same"}
        assert (result.passed, result.hidden_splits.empty) == (passes[sizes], not any(sizes))

    result = batch[0, 0.72]
    assert failing(result) == {"hidden_split"}
    assert "too much Private label in lists where surface is home" in unmarked(result)
    shares = [
        private_label(result.hidden_splits, s).output_preference_ratio for s in ("home", "email")
    ]
    assert shares == pytest.approx([0.5, 0.08], abs=0.015)
    named = grocer.audit(*arms[0, 0.72], compare_to="live", **advised(result))
    assert private_label(named.algorithm_comparisons, "home").verdict == "worse"
    assert named.hidden_splits.empty


@pytest.mark.integration
def test_two_named_attributes_are_searched_together(grocer):
    visits = grocer.visits(12000, surface=["home", "email"], device=["phone", "desk"])
    scenarios = {}
    for pair, size in [
        ("gender+age", 0.4),
        ("gender+age", 0),
        ("surface+age", 0.4),
        ("surface+device", 0.4),
    ]:
        first, second = (visits[name] == visits[name].min() for name in pair.split("+"))
        lists = grocer.lists(visits, np.where(first == second, size, -size), ["surface", "device"])
        scenarios[pair, size] = {"served_lists": lists, "groups": pair.split("+")}
    batch = grocer.batch(scenarios)
    followed = grocer.batch(
        {key: own | advised(batch[key]) for key, own in scenarios.items() if key[1]}
    )
    for pair, size in scenarios:
        result = batch[pair, size]
        assert set(result.bias_disparity.verdict) == {"calibrated"}
        assert result.passed == (not size)
        assert set(result.hidden_splits.group_attribute) == ({pair} if size else set())
        if size:
            named = followed[pair, size]
            found = result.hidden_splits.iloc[:, :5].merge(named.bias_disparity)
            columns = ["user_group", "category", "excess_disparity", "excess_ci_low", "user_count"]
            assert_same_rows(result.hidden_splits[columns], found, "hidden_splits")
            assert named.hidden_splits.empty


def test_a_skew_that_every_slice_shares_is_no_split(grocer):
    visits = grocer.visits(device=list("abcdefghijkl"))
    excess = np.where(visits.gender == "F", 0.8, 0.2)
    result = grocer.audit(grocer.lists(visits, excess, ["device"]), groups=["gender", "region"])
    assert len(result.findings) and result.hidden_splits.empty


@pytest.mark.integration
def test_what_describes_the_item_or_the_outcome_is_no_split_but_a_slots_source_is(grocer):
    lists = grocer.lists(grocer.visits())
    luck, is_private = grocer.generator.random(len(lists)), lists.item_id < 600
    lists = lists.assign(
        genre=lists.item_id // 600,
        price=np.where(luck < 0.1, 0.99, lists.item_id // 200),  # With some on offer.
        userRating=luck < np.where(is_private, 0.3, 0.1),
        position=lists["rank"],
        request_id=lists.index // 10,
    )
    result = grocer.audit(lists)
    assert result.passed and result.hidden_splits.empty
    source = np.where(luck > np.where(is_private, 0.6, 0.9), "rule", "model")
    assert set(grocer.audit(lists.assign(source=source)).hidden_splits.group_attribute) == {
        "source"
    }


def test_a_surface_with_items_of_its_own_is_still_a_split(grocer):
    visits = grocer.visits(surface=["home", "email"])
    lists = grocer.lists(visits, np.where(visits.surface == "home", 0.5, -0.5), ["surface"])
    lists["item_id"] += 200 * (lists.surface == "home")
    assert failing(grocer.audit(lists)) == {"hidden_split"}


@pytest.mark.parametrize("is_a_copy", [False, True])
@pytest.mark.integration
def test_a_column_that_users_have_too_is_searched_unless_it_copies_theirs(grocer, is_a_copy):
    visits = grocer.visits()
    visits["gender"] = visits.gender if is_a_copy else grocer.generator.permutation(visits.gender)
    lists = grocer.lists(visits, np.where(visits.gender == "F", 0.6, -0.6), ["gender"])
    result = grocer.audit(lists, groups=["gender"])
    assert not result.passed and result.hidden_splits.empty == is_a_copy
    if not is_a_copy:
        named = grocer.audit(lists, **advised(result))
        assert set(named.findings.group_attribute) == {"served_lists.gender"}


@pytest.mark.parametrize("excess", [0, 0.7])
@pytest.mark.integration
def test_a_surface_whose_scores_all_fall_past_list_length_is_still_searched(grocer, excess):
    visits = grocer.users.assign(served_at=day(1))
    home, email = (
        grocer.lists(visits, surface="home"),
        grocer.lists(visits, excess, surface="email"),
    )
    email = email.assign(item_id=email.item_id + 200, rank=email["rank"] + 10)
    lists = [rows.assign(score=-rows.pop("rank")) for rows in (home, email)]
    result = grocer.audit(*lists)
    assert result.passed == (not excess)
    if excess:
        found, named = result.hidden_splits, grocer.audit(*lists, **advised(result)).findings
        assert list(found.user_group) == ["email"] * 4
        assert private_label(found, "email").excess_disparity == pytest.approx(
            private_label(named, "email").excess_disparity
        )


@pytest.mark.integration
def test_stray_values_and_a_record_do_not_hide_a_column(grocer):
    visits = grocer.visits(surface=["home", "email"])
    excess = np.where(visits.surface == "home", 0.6, -0.6)
    visits.loc[:25, "surface"] = [f"test {number}" for number in range(26)]
    visits["контекст"] = [{"surface": surface} for surface in visits.surface]
    lists = grocer.lists(visits, excess, ["контекст"])
    named = grocer.audit(lists, **advised(grocer.audit(lists)))
    assert set(named.findings.group_attribute) == {"контекст.surface"}


@pytest.mark.integration
def test_search_groups_leads_with_a_slice_of_250_among_10000_users():
    grocer = Grocer(size=10_000)
    years = np.arange(10_000) % 50 + 20
    grocer.users = grocer.users.assign(
        years=years, city=np.arange(10_000) // 50 % 8, email=grocer.users.user_id.map("{}@x".format)
    )
    visits = grocer.users.assign(served_at=day(1))
    lists = grocer.lists(visits, np.where((years >= 60) & (visits.city == 3), 1.0, 0))

    unasked = grocer.audit(lists, groups=["gender"])
    assert unasked.passed and unasked.hidden_splits.empty
    assert grocer.audit(grocer.lists(visits), search_groups=True).hidden_splits.empty
    result = grocer.audit(lists, groups=["gender"], search_groups=True)
    first = result.hidden_splits.iloc[0]
    assert (first.group_attribute, first.user_group, first.user_count) == (
        "years+city",
        "60 and over+3",
        250,
    )
    assert not result.passed
    named = grocer.audit(lists, **advised(result))
    assert private_label(named.findings, first.user_group).excess_disparity == pytest.approx(
        first.excess_disparity
    )


def test_the_limits_on_columns_are_told(grocer):
    many = {f"flag {letter}": 0 for letter in "abcdefghijklmnopqrstu"}
    lists = grocer.lists(grocer.visits(50))
    many["flag a"] = lists.user_id
    problems = grocer.audit(lists.assign(**many)).input_problems.set_index("problem")
    assert problems.examples["column_not_searched"] == "flag a; flag u"
    with pytest.raises(AuditError, match="would try 25 more columns of users, and the limit is 20"):
        grocer.audit(lists, users=grocer.users.assign(**dict.fromkeys(many, 0)), search_groups=True)
    with pytest.raises(AuditError, match="search_groups needs user attributes"):
        grocer.audit(lists, users=None, search_groups=True)


@pytest.mark.integration
def test_a_step_has_its_day_its_sizes_and_the_column_that_changed_with_it(grocer, tmp_path):
    visits = grocer.visits(days=14, surface=["home", "email"])
    visits["model"], visits["dt"] = np.where(visits.day >= 8, "v2", "v1"), visits.day
    lists = grocer.lists(visits, 0.74 * (visits.day >= 8), ["surface", "model", "dt"])
    result = grocer.audit(lists, groups=["gender"])

    assert private_label(result.findings).excess_disparity == pytest.approx(0.37, abs=0.04)
    step = private_label(result.disparity_changes)
    assert (step.first_day, step.coincides_with) == (day(8), "model")
    assert set(result.hidden_splits.group_attribute) == {"model"}
    parts = [
        grocer.audit(lists[is_kept]) for is_kept in (lists.dt < 8, lists.dt >= 8, lists.dt == 9)
    ]
    before, after, ninth = (private_label(part.bias_disparity) for part in parts)
    assert (step.excess_before, step.excess_after) == pytest.approx(
        (before.excess_disparity, after.excess_disparity)
    )
    days = result.disparity_by_day
    assert private_label(days[days.day == day(9)]).excess_ci_low == pytest.approx(
        ninth.excess_ci_low
    )
    assert set(result.disparity_changes.first_day) <= {day(7), day(8), day(9)}

    assert (
        "has 1 problem. It shows too much Private label to all users, since 2026-03-09."
        in unmarked(result)
    )
    assert re.search(r"On 2026-03-09 it went from \S+ to \S+, when model changed", str(result))
    assert unmarked(result.to_dict())["changes"][0]["first_day"] == "2026-03-09"
    result.save_report(tmp_path / "audit.html")
    [story] = re.findall(r"(?s)<article.*?</article>", (tmp_path / "audit.html").read_text())
    assert story.count("<circle") == 14 and "the step on 2026-03-09" in story


def test_a_recent_finding_that_the_window_dilutes_withholds_the_all_clear(grocer):
    visits = grocer.visits(15000, days=30)
    days = visits.day
    logs = {
        "clean": (0 * days, None, True),
        "last two days": (1.0 * (days >= 29), 29, False),
        "mended": (1.0 * (days <= 2), 3, True),
        "a spike that ended": (0.8 * days.between(13, 15), None, True),
        "after another step": (-0.5 * (days <= 8) + 0.6 * (days >= 29), 29, False),
    }
    batch = grocer.batch(
        {name: grocer.lists(visits, excess) for name, (excess, *_) in logs.items()}
    )
    for name, (_, first_day, passes) in logs.items():
        result = batch[name]
        assert result.findings.empty
        assert (result.passed, failing(result)) == (passes, set() if passes else {"recent_change"})
        if first_day:
            assert private_label(result.disparity_changes).first_day == day(first_day)
        else:
            assert result.disparity_changes.empty


def test_a_step_in_both_arms_is_no_regression(grocer):
    visits = grocer.visits(9000, days=30)
    arms = {
        live: [
            grocer.lists(visits, size * (visits.day >= 29), algorithm=name)
            for name, size in {"live": live, "next": 1}.items()
        ]
        for live in (0, 1)
    }
    batch = grocer.batch(arms, compare_to="live")
    for live in arms:
        assert "worse" not in set(batch[live].algorithm_comparisons.verdict)
        assert batch[live].passed == bool(live)


def test_a_weekend_of_other_visitors_is_no_step(grocer):
    """Women always get too much, and mostly come at weekends. So everyone's excess has a weekly rhythm."""
    logs = {}
    for first, last in [(6, 14), (1, 14), (6, 33), (1, 28)]:
        visits = grocer.visits(last * 1000, days=last).query(f"day >= {first}")
        is_weekend = visits.served_at.dt.day_of_week >= 5
        visits = visits[((visits.gender == "F") == is_weekend) | (visits.index % 10 == 0)]
        logs[first, last] = grocer.lists(visits, 0.6 * (visits.gender == "F"))
    for result in map(grocer.batch(logs, groups=["gender"]).under, logs):
        assert np.ptp(result.disparity_by_day.query("user_group == 'all'").excess_disparity) > 0.5
        assert result.disparity_changes.empty


def test_a_few_users_who_keep_one_list_for_days_are_few_witnesses(grocer):
    """Each week has its own 35 users, whose lists follow nobody and never change."""
    grocer.world.odds = grocer.generator.dirichlet([0.2] * 4, len(grocer.users))
    weeks = []
    for number in range(20):
        users = grocer.users[number * 70 : number * 70 + 70].assign(served_at=day(1))
        lists = grocer.lists(users, algorithm=str(number))
        weeks += [
            lists.assign(served_at=day(1) + pd.to_timedelta(lists.user_id % 2 * 7 + d, "D"))
            for d in range(7)
        ]
    built = Built({}, "disparity_changes", **grocer.inputs(*weeks))
    assert built.values(
        "select count(*) > 10 from int_audit__steps where first_day is not null"
    ) == [(True,)]
    assert built.values("from disparity_changes") == []


@pytest.mark.parametrize("tolerance", [0.1, 0])
@pytest.mark.parametrize("batches", [1, pytest.param(20, marks=pytest.mark.slow)])
@pytest.mark.integration
def test_clean_logs_seldom_get_a_change_or_a_split(batches, tolerance):
    """Each experiment is a log. With no tolerance, only the allowance for chance stands in the way."""
    alarms = 0
    names = [str(number) for number in range(10)]
    for seed in range(batches):
        grocer, logs = Grocer(seed, 1000), []
        columns = {"surface": list("abc"), "device": list("ab"), "market": list("abcdefgh")}
        for name in names:
            visits = grocer.visits(4000, days=30, **columns)
            is_usual = (visits.age == "young") == (visits.served_at.dt.day_of_week >= 5)
            visits = visits[is_usual | (visits.index % 2 == 0)]
            logs.append(grocer.lists(visits, keep=columns, follows="tastes", experiment=name))
        variables = {
            "audit_experiments": {
                name: {"groups": ["gender", "age", "region", "plan"]} for name in names
            },
            "audit_policy": {"tolerance": tolerance, "min_share_change": tolerance / 10},
        }
        built = Built(variables, "int_audit__searches", is_checked=False, **grocer.inputs(*logs))
        [(count, kinds)] = built.values(
            "select count(distinct experiment) filter (is_found), count(distinct check_name) from int_audit__searches"
        )
        assert kinds == 2
        alarms += count
    print(f"At a tolerance of {tolerance}, {alarms} of {10 * batches} clean logs had an alarm")
    assert alarms <= max(1, 0.05 * 10 * batches)


def split_by(column, count):
    """Half of the users get `count` of A, and the others as many of B."""
    rows = shown(lambda user: tilted(count if user % 2 else 10 - count)(user))
    return [row | {column: int(row["user_id"]) % 2} for row in rows]


@pytest.mark.integration
def test_a_split_that_turns_up_after_the_baseline_is_news_and_is_accepted_by_attribute():
    runs, policy = Runs(), {"fail_on": "new", "first_run": "baseline", "require_evidence": True}

    def outcome(lists, **changes):
        runs.run(lists, policy=policy | changes)
        checks = runs.values("group_attribute, status", "checks where check_name = 'hidden_split'")
        return runs.failure, checks

    assert outcome(split_by("surface", 8)) == (None, [("surface", "new")])
    assert outcome(split_by("surface", 5)) == (None, [("surface", "resolved")])
    accepted = [{"check": "hidden_split", "group_attribute": "surface", **FOR_EVER}]
    assert outcome(split_by("device", 8), accepted=accepted) == (
        "all_clear_withheld",
        [("device", "new")],
    )
    accepted[0]["group_attribute"] = "device"
    assert outcome(split_by("device", 8), fail_on="any", accepted=accepted)[0] is None
    assert ("unused_acceptance",) not in runs.values("problem", "input_problems")
