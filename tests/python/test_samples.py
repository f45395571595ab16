"""Audits of a part of a log: whom a sample holds, what its summaries say, and how well it tells of the whole."""

import hashlib
import json
import re

import bias_audit
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from bias_audit.reports.summary import formats
from bias_audit.reports.summary.summary import Summary
from support.audits import Built
from support.words import unmarked

DAY = pd.Timedelta(days=1)
START = pd.Timestamp("2026-01-01")


def log(users, *, boost=1.0, history=8, seed=0):
    """Each user has a taste for Art. Their list follows it, with the odds multiplied by `boost`."""
    generator = np.random.default_rng(seed)
    taste = generator.beta(3, 3, users)

    def rows(count, shares):
        owners = np.repeat(np.arange(users), count)
        is_art = generator.random(len(owners)) < shares[owners]
        places = np.tile(np.arange(count), users)
        items = 2 * (places + count * generator.integers(5, size=len(owners))) + is_art
        return pd.DataFrame({"user_id": owners, "item_id": items}), places

    interactions, _ = rows(history, taste)
    interactions["rating"] = generator.integers(1, 6, len(interactions))
    interactions["occurred_at"] = START + DAY * generator.integers(100, size=len(interactions))
    lists, places = rows(10, boost * taste / (boost * taste + 1 - taste))
    return {
        "interactions": interactions,
        "items": pd.DataFrame({"item_id": range(100), "category": ["Biz", "Art"] * 50}),
        "served_lists": lists.assign(rank=places + 1, served_at=START + 100 * DAY),
        "users": pd.DataFrame({"user_id": range(users), "plan": "free"}),
    }


def by_lot(users, draw=0):
    return sorted(users, key=lambda user: hashlib.md5(f"0:{draw}:{user}".encode()).hexdigest())


SMALL = log(200, history=3)
SMALL["served_lists"]["served_at"] = START + 30 * DAY
SMALL["interactions"] = SMALL["interactions"].astype({"item_id": "Int64"})
SMALL["interactions"].loc[lambda rows: rows.user_id % 7 == 0, "item_id"] = pd.NA
FILTERS = {
    "none": ({}, "item_id >= 0", 1),
    "category": ({"categories": ["Art"]}, "item_id % 2 == 1", 1),
    "window": (
        {"window": {"served_days": 1, "history_days": 29}},
        "item_id >= 0 and '2026-01-01' < occurred_at <= '2026-01-30'",
        1,
    ),
    "before_lists": ({"history": "before_lists"}, "item_id >= 0 and occurred_at < '2026-01-31'", 1),
    "rating": ({"min_rating": 4, "min_interactions": 2}, "item_id >= 0 and rating >= 4", 2),
}


@pytest.mark.parametrize("name", FILTERS)
def test_a_sample_is_the_first_eligible_users_by_lot_and_is_audited_as_if_alone(name):
    options, kept, least = FILTERS[name]
    counts = (
        SMALL["interactions"].dropna().astype({"item_id": int}).query(kept).user_id.value_counts()
    )
    drawn = by_lot(counts.index[counts >= least])[:25]

    def built(inputs, **more):
        variables = {"audit_experiments": {"main": {**options, **more}}}
        return Built(variables, "bias_disparity", "user_groups", **inputs)

    sampled = built(SMALL, sample={"users": 25})
    assert {int(user) for (user,) in sampled.values("select user_id from user_groups")} == {*drawn}
    alone = built({k: v[v.user_id.isin(drawn)] if "user_id" in v else v for k, v in SMALL.items()})
    figures = (
        "select excess_disparity, excess_ci_low, p_value from bias_disparity order by category"
    )
    np.testing.assert_allclose(sampled.values(figures), alone.values(figures), atol=1e-12)

    [(merged, ranked)] = sampled.values(
        """select (select count(distinct user_key) from int_audit__pairs),
        (select count(distinct user_key) from int_audit__served)"""
    )
    assert ranked < 120
    assert merged <= ranked or name == "rating"


def test_a_sample_still_sees_who_has_no_history_and_blames_nobody_for_not_being_drawn():
    data = log(1000)
    whole = bias_audit.audit(**data, sample={"users": 300})
    assert whole.caveats.empty
    assert whole.unjudged_lists.empty
    assert "user_outside_cohort" not in set(whole.input_problems.problem)

    data["interactions"] = data["interactions"].query("user_id % 5 < 3")
    cold = bias_audit.audit(**data, sample={"users": 300})
    last = by_lot(range(1000)).index(by_lot(set(data["interactions"].user_id))[300])
    [row] = cold.group_evidence.itertuples()
    assert (row.served_user_count, row.no_history_user_count) == (last, last - 300)
    assert f"{1 - 300 / last:.0%} of the slots went to users with no history" in unmarked(cold)


def test_the_age_of_a_log_is_that_of_its_newest_list_whether_drawn_or_not():
    data, last = log(100), by_lot(range(100))[-1]
    now = pd.Timestamp.now("UTC").tz_localize(None)
    data["served_lists"].loc[lambda rows: rows.user_id == last, "served_at"] = now - 2 * DAY
    result = bias_audit.audit(**data, sample={"users": 10}, policy={"max_age_days": 3})
    assert result.gate.age_days[0] == pytest.approx(2, abs=0.01)


@pytest.mark.integration
def test_every_summary_says_that_it_is_a_sample_and_of_how_many(tmp_path):
    result = bias_audit.audit(**log(1500, boost=3), sample={"users": 1200})
    formats.write_summaries(Summary.of(result._audit()), tmp_path)
    result.save_report(tmp_path / "report.html")
    sentence = (
        "This is a sample: 1,200 of 1,500 users. "
        "Group sizes, coverage and the popularity of items describe the sample, not the whole log."
    )
    assert json.loads((tmp_path / "findings.json").read_text())["warnings"][0] == sentence
    for text in (
        unmarked(result),
        result._repr_html_(),
        *((tmp_path / name).read_text() for name in ("summary.md", "report.html")),
    ):
        assert sentence in text
    assert "sample" not in unmarked(bias_audit.audit(**log(100)))


@pytest.mark.parametrize("boost", [1, 3])
@pytest.mark.integration
def test_the_size_that_is_advised_judges_a_group_even_if_the_sample_missed_it(boost):
    data = log(40_000, boost=boost)
    order = by_lot(range(40_000))
    plans = data["users"].plan
    # One in ten pays, but none of the first 200. Forty are staff, and ten are owners.
    plans = plans.mask(plans.index.isin(order[200::10]), "paid")
    plans = plans.mask(plans.index.isin(order[-400::10]), "staff")
    data["users"]["plan"] = plans.mask(plans.index.isin(order[-99::10]), "owner")

    small = bias_audit.audit(**data, groups=["plan"], sample={"users": 200})
    evidence = small.group_evidence.set_index("user_group")
    assert evidence.cohort_user_count[["all", "paid", "staff"]].tolist() == [40_000, 3940, 40]
    assert (evidence.user_count["paid"], evidence.is_judged["paid"]) == (0, False)
    assert "It leaves plan staff unjudged, and no size is sure" in unmarked(small)

    [size] = re.findall(r'plan paid: pass `sample=\{"users": (\d+)\}`', unmarked(small))
    larger = bias_audit.audit(**data, groups=["plan"], sample={"users": int(size)})
    assert set(larger.group_evidence.query("is_judged").user_group) == {"all", "free", "paid"}
    assert "sample=" not in unmarked(larger)
    assert "unjudged, for want of users with a list: plan owner." in unmarked(larger)


@pytest.mark.integration
def test_a_sample_passes_only_once_it_is_large_enough_to_judge():
    data, strict = log(5000), {"tolerance": 0.04}
    small = bias_audit.audit(**data, sample={"users": 40}, policy=strict)
    assert small.findings.empty
    assert small.gate.reason.tolist() == ["not_enough_evidence"]
    [size] = re.findall(r'users as a whole: pass `sample=\{"users": (\d+)\}`', unmarked(small))
    assert bias_audit.audit(**data, sample={"users": int(size)}, policy=strict).passed
    accepted = [{"check": "evidence", "reason": "A smoke test", "expires": "2999-01-01"}]
    policy = strict | {"accepted": accepted}
    assert bias_audit.audit(**data, sample={"users": 40}, policy=policy).passed


def test_a_summary_says_what_a_set_mix_and_scarce_lists_mean():
    data = log(3000, boost=3)
    data["users"]["plan"] = ["free", "paid"] * 1500
    data["served_lists"] = data["served_lists"].query("user_id < 1500")
    sample = {"users": 400, "shares": {"plan": {"free": 1}}}
    text = unmarked(bias_audit.audit(**data, groups=["plan"], sample=sample))
    listed = sum(user < 1500 for user in by_lot(range(0, 3000, 2))[:400])
    assert (
        f"400 of 3,000 users. served has lists for {listed} of them. Its mix of plan is set" in text
    )
    assert "It leaves plan paid unjudged, and no sample with these shares" in text


def test_no_size_is_advised_where_a_caveat_withholds_the_verdict():
    data = log(3000)
    clicks = data["served_lists"].query("rank <= 2").assign(occurred_at=START + 101 * DAY)
    data["interactions"] = pd.concat(
        [data["interactions"], clicks[["user_id", "item_id", "occurred_at"]]]
    )
    result = bias_audit.audit(**data, sample={"users": 2000})
    assert result.caveats.caveat.tolist() == ["history_follows_lists"]
    assert not result.group_evidence.is_judged.any()
    assert "sample=" not in unmarked(result)
    assert "remove sample" not in unmarked(result)


def test_older_lists_change_nothing_in_a_window_but_a_stopped_algorithm_is_named():
    data = log(100)
    week = data.pop("served_lists").assign(algorithm="live")
    older = week.assign(served_at=START, item_id=week.item_id + 1000, rank=week["rank"] - 1)
    year = pd.concat([week, older, older.assign(algorithm="stopped")])
    variables = {"audit_experiments": {"main": {"window": {"served_days": 7}}}}
    alone, among = (
        Built(variables, "bias_disparity", "input_problems", served_lists=lists, **data)
        for lists in (week, year)
    )
    figures = (
        "select excess_disparity, slot_count, catalog_share from bias_disparity order by category"
    )
    np.testing.assert_allclose(among.values(figures), alone.values(figures), atol=1e-12)
    assert among.values("select problem, examples from input_problems order by 1") == [
        ("algorithm_not_audited", "stopped"),
        ("no_groups", "plan"),
    ]


def test_a_long_log_is_fingerprinted_by_the_rows_that_were_audited():
    data = log(100)
    first, *_, last = by_lot(range(100))
    counts = dict.fromkeys(("missing_id_count", "rated_count", "timed_count"), (0, 0))
    long = pa.table(
        {"input_name": ["interactions", "served_lists"], "row_count": [10**8] * 2, **counts}
    )

    def fingerprints(without):
        inputs = {
            name: rows.drop(rows.query(f"user_id == {without}").index[:1])
            for name, rows in data.items()
            if name != "items"
        }
        return Built(
            {"audit_experiments": {"main": {"sample": {"users": 10}}}},
            "int_audit__run",
            given={"int_audit__input_summary": long},
            **{**data, **inputs},
        ).values("select interactions_fingerprint, served_lists_fingerprint from int_audit__run")[0]

    whole = fingerprints(-1)
    assert fingerprints(last) == whole
    assert set(fingerprints(first)).isdisjoint(whole)


@pytest.mark.integration
def test_over_200_samples_the_interval_holds_the_excess_of_the_whole_log():
    experiments = {f"draw {n}": {"sample": {"users": 200, "draw": n}} for n in range(200)}
    variables = {"audit_experiments": {"whole": {}, **experiments}}
    built = Built(variables, "bias_disparity", is_checked=False, **log(8000, boost=1.5, history=5))
    [(count, held)] = built.values(
        """select count(*), avg((whole.excess_disparity between own.excess_ci_low and own.excess_ci_high)::int)
        from bias_disparity as own join bias_disparity as whole using (category)
        where whole.experiment = 'whole' and own.experiment != 'whole'"""
    )
    print(f"{held:.1%} of {count} intervals")
    assert count == 400
    assert 0.93 <= held < 0.99
