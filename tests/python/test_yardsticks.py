"""Quotas, one's own, suppliers and what could be shown: each fault, and its twin."""

import html
import re

import bias_audit
import numpy as np
import pandas as pd
import pytest
from bias_audit import AuditError, Repair
from support.batches import Batch
from support.words import unmarked

SIZE, START = 900, pd.Timestamp("2026-03-01")
USERS = pd.DataFrame({"user_id": range(SIZE)}).assign(
    region=lambda users: np.where(users.user_id % 2, "North", "South"),
    country=lambda users: np.array(["BR", "RU", "DE"])[users.user_id % 3],
)
ITEMS = pd.DataFrame({"item_id": range(4000)}).assign(
    category=lambda items: np.array(["French", "Rock", "Pop", "Pharmacy"])[items.item_id // 1000],
    country=lambda items: np.array(["BR", "RU", "DE", "US"])[items.item_id % 4],
)
FLOOR = {"French": {"at_least": 0.4}}


def drawn(odds, length=10, seed=0, **columns):
    """Each user's items, by odds that are given for each item, or for each user and item."""
    noise = np.random.default_rng(seed).gumbel(size=(SIZE, np.shape(odds)[-1]))
    scores = np.log(np.asarray(odds) + 1e-300) + noise
    items = np.argsort(-scores)[:, :length]
    return pd.DataFrame(
        {
            "user_id": np.repeat(range(SIZE), length),
            "item_id": items.ravel(),
            "score": np.take_along_axis(scores, items, 1).ravel(),
            **columns,
        }
    )


def mix(*shares):
    return np.repeat(shares, 1000, axis=-1)


def french(share, **options):
    return drawn(mix(share, *[(1 - share) / 3] * 3), **options)


def history(odds, length=30, **columns):
    return drawn(odds, length, 1, **columns).drop(columns="score")


def audit(lists, items=ITEMS, **options):
    return bias_audit.audit(served_lists=lists, items=items, users=USERS, **options)


def verdicts(result, **values):
    cells = result.bias_disparity
    for column, value in {"group_attribute": "all", **values}.items():
        cells = cells[cells[column] == value]
    return dict(zip(cells.category, cells.verdict, strict=True))


def page_text(result, folder):
    result.save_report(folder / "report.html")
    page = re.sub(r"(?s)<(script|style|pre).*?</\1>", "", (folder / "report.html").read_text())
    return html.unescape(re.sub(r'<(?:[^>]*?alt="([^"]*)")?[^>]*>', r" \1", page))


def test_lists_that_meet_a_quota_pass_against_it_and_need_no_history():
    lists = french(0.43)
    by_taste = audit(lists, interactions=history(mix(0.1, 0.3, 0.3, 0.3)))
    assert verdicts(by_taste)["French"] == "amplified"
    result = audit(lists, against=FLOOR, groups=["region"])
    assert result.passed and verdicts(result) == {"French": "calibrated"}
    assert "against a target of at least 40% (met)" in unmarked(result)
    assert result.bias_disparity.user_count.max() == SIZE
    assert result.input_problems.empty and result.caveats.empty


def batch(scenarios, items=ITEMS, **options):
    return Batch(scenarios, items, users=USERS, **options)


def test_a_bound_has_one_side_and_no_tolerance():
    cases = [
        ({"at_least": 0.4}, 0.9, "calibrated"),
        ({"at_least": 0.4}, 0.38, "dampened"),
        ({"at_least": 0.4}, 0, "dampened"),
        ({"at_least": 0.005}, 0, "dampened"),
        ({"at_most": 0.4}, 0, "calibrated"),
        ({"at_most": 0.4}, 0.42, "amplified"),
        ({"at_most": 0}, 0, "calibrated"),
        ({"at_most": 0}, 0.002, "introduced"),
        (0.4, 0.38, "calibrated"),
        (0.4, 0.5, "amplified"),
    ]
    audited = batch(
        {
            n: {"served_lists": french(share), "against": {"french": target}}
            for n, (target, share, _) in enumerate(cases)
        }
    )
    assert [(verdicts(audited[n]), audited[n].passed) for n in range(len(cases))] == [
        ({"French": verdict}, verdict == "calibrated") for *_, verdict in cases
    ]


def test_a_floor_is_met_by_an_exact_rule_and_does_not_pass_when_it_seems_missed():
    lists = french(0.4)
    places = lists.groupby("user_id").cumcount()
    exact = lists.assign(item_id=places + 1000 * ((places + lists.user_id) % 10 >= 4))
    share = (lists.item_id < 1000).mean()
    floors = {
        "exact": (exact, 0.4),
        "short": (lists, share + 0.004),
        "over": (lists, share - 0.004),
    }
    audited = batch(
        {
            name: {"served_lists": own, "against": {"French": {"at_least": floor}}}
            for name, (own, floor) in floors.items()
        }
    )
    assert verdicts(audited["exact"]) == {"French": "calibrated"}
    assert verdicts(audited["short"]) == {"French": "inconclusive"}
    assert audited["short"].gate.reason.item() == "not_enough_evidence"
    assert audited["over"].passed


def test_a_comparison_counts_only_the_shortfall():
    shares = {"live": 0.43, "more": 0.8, "short": 0.38}
    lists = pd.concat(french(s, seed=n, algorithm=a) for n, (a, s) in enumerate(shares.items()))
    audited = batch(
        {name: {"served_lists": lists, "compare_to": name} for name in ("live", "short")},
        against=FLOOR,
    )
    for baseline, expected in {"live": ["same", "worse"], "short": ["better", "better"]}.items():
        result = audited[baseline]
        assert result.algorithm_comparisons.sort_values("algorithm").verdict.tolist() == expected
        assert result.passed == (baseline == "short")


@pytest.mark.parametrize("against", ["catalog", {**FLOOR, "Rock": 0.05}])
@pytest.mark.integration
def test_nothing_says_chose_of_a_fixed_share_and_no_cause_is_faked(against, tmp_path):
    odds = np.where((USERS.region == "North").to_numpy()[:, None], mix(1, 3, 3, 3), 1)
    lists = pd.concat([drawn(odds, algorithm="next"), french(0.25, seed=2, algorithm="live")])
    options = {"groups": ["region"], "compare_to": "live", "policy": {"fail_on": "any"}}
    result = audit(lists, interactions=history(mix(1, 1, 1, 1)), against=against, **options)
    for text in (unmarked(result), page_text(result, tmp_path)):
        assert ("catalogue" if against == "catalog" else "target") in text
        assert re.findall(r"(?i).{0,40}(?:chose|taste|histor).{0,40}", text) == []
    assert result.disparity_causes.empty and result.disparity_by_taste.empty
    assert len(result.stories) and result.stories.cause.isna().all()
    assert result.bias_disparity[["input_preference_ratio", "bias_disparity"]].isna().all(axis=None)
    assert "taste_slope" not in set(result.checks.check_name)
    with pytest.raises(AuditError, match="needs `against: history`"):
        result.figure("bias_disparity")


def test_an_id_that_items_lacks_cannot_dilute_a_ceiling_unseen():
    lists = french(0.5)
    lists.loc[(lists.item_id < 1000) & (lists.item_id % 2 == 0), "item_id"] += 10_000
    result = audit(lists, against={"French": {"at_most": 0.3}})
    assert (
        result.caveats.caveat.tolist() == ["left_out_slots", "unknown_items"] and not result.passed
    )


def test_a_quota_that_stops_being_met_on_a_day_is_found():
    days = [
        french(share, seed=day, served_at=START + pd.Timedelta(days=day))
        for day, share in enumerate([0.5] * 6 + [0.3] * 2)
    ]
    audited = batch({"all": days, "before": days[:6]}, against=FLOOR)
    result = audited["all"]
    assert verdicts(result) == {"French": "calibrated"} and not result.passed
    assert result.disparity_changes.first_day.astype(str).tolist() == ["2026-03-07"]
    assert audited["before"].passed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"against": {"French": 0.7, "Rock": {"at_least": 0.4}}}, "add up to 110%, but no lists"),
        ({"against": dict.fromkeys(ITEMS.category, 0.2)}, "add up to 80%, but every item"),
        ({"against": {"Frensh": 0.4}}, 'none of its items has. Did you mean "French"?'),
        ({"against": {}}, "Name one category or more"),
        ({"against": {"French": 0.1, "french": 0.2}}, "each once"),
        ({"against": {"French": 40}}, "from 0 to 1"),
        ({"against": {"French": {"at_least": 0.1, "at_most": 0.2}}}, "needs one share"),
        ({"against": "catalogue"}, 'Did you mean "catalog"?'),
        ({"against": "catalog", "category_by": "popularity"}, "is missing, and is needed for popularity"),
        ({}, "interactions is missing. Pass interactions too."),
        ({"against": "French:0.4"}, "a space after each colon"),
        ({"against": {"French": {"at_least:0.4": None}}}, "a space after the colon"),
        ({"against": FLOOR, "unavailable": [{"category": "French"}]}, "could be shown to anyone"),
        ({"against": "catalog", "category_by": {"own": "region"}}, 'has no column "region"'),
        ({"against": "catalog", "unavailable": [{"region": "North"}]}, "no `category`"),
        ({"against": "catalog", "unavailable": [{"category": "Drugs"}]}, "none of its items has"),
        ({"against": "catalog", "unavailable": [{"category": "Pop", "region": "Nort"}]}, 'Did you mean "North"?'),
        ({"against": "catalog", "unavailable": [{"category": "Pop", "zone": "a"}]}, 'has no column "zone"'),
        ({"against": "catalog", "unavailable": [{"category": "Pop", "surface": "a"}]}, "a column of the lists"),
    ],
)  # fmt: skip
def test_a_setting_that_cannot_be_meant_is_refused_with_its_cause(options, message):
    with pytest.raises(AuditError, match=re.escape(message)):
        audit(french(0.4, surface="a"), **options)


def by_group(attribute):
    return {"served_fair": {"type": "rerank", "base": "served", "attribute": attribute}}


def assert_serves_the_audited_lists(result, lists, groups, folder):
    result.save_repair("served_fair", folder / "repair.json")
    repair = Repair.load(folder / "repair.json")
    audited = result.query("from recommendations where algorithm = 'served_fair' order by rank")
    for user, own in list(lists.groupby("user_id"))[:60]:
        served = repair.rerank(own.item_id, own.score, groups[user], user_id=user)
        assert list(map(str, served)) == audited.item_id[audited.user_id == str(user)].tolist()


@pytest.mark.parametrize(
    "against",
    [
        "catalog",
        {"French": 0.4},
        {**FLOOR, "Rock": {"at_least": 0.1}, "Pop": {"at_least": 0.26}, "Pharmacy": {"at_most": 0.1}},
    ],
)  # fmt: skip
@pytest.mark.integration
def test_a_group_re_ranker_meets_the_yardstick(against, tmp_path):
    lists = french(0.15, length=80)
    settings = {"audit_publish_user_level": True}
    result = audit(lists, against=against, algorithms=by_group("all"), settings=settings)
    assert set(result.findings.algorithm) == {"served"}
    assert_serves_the_audited_lists(result, lists, USERS.region, tmp_path)
    if against == "catalog":
        assert result.rerank_offsets.reached_ratio.tolist() == pytest.approx([0.25] * 4, abs=0.002)
    else:
        assert set(verdicts(result, algorithm="served_fair").values()) == {"calibrated"}
        offsets = result.rerank_offsets.set_index("category")
        assert 0.399 < offsets.reached_ratio["French"] < 0.415
        assert offsets.score_offset.get("Rock", 0) == 0 and offsets.shortfall_reason.isna().all()


OWN = np.equal.outer(USERS.country.to_numpy(), ITEMS.country.to_numpy())


@pytest.mark.integration
def test_ones_own_is_one_finding_and_its_repair_serves(tmp_path):
    options = {"interactions": history(1 + OWN), "category_by": {"own": "country"}}
    assert audit(drawn(1 + OWN), **options).findings.empty
    lists = drawn(1 - 0.5 * OWN, 80)
    result = audit(lists, **options)
    [story] = result.stories.itertuples()
    assert (story.category, story.direction) == ("own", "down")
    assert (
        "own-country content is 14% of what served shows, and 39% of what they chose."
        in unmarked(story.headline)
    )
    lost = result.contributing_items.query("category == 'own'").item_id.astype(int)
    assert len(lost) and "US" not in set(ITEMS.country[lost])

    options |= {"groups": ["country"], "settings": {"audit_publish_user_level": True}}
    repaired = audit(lists, algorithms=by_group("country"), **options)
    cells = repaired.bias_disparity.query("algorithm == 'served_fair'")
    assert len(cells) == 8 and cells.excess_disparity.abs().max() < 0.01
    assert_serves_the_audited_lists(repaired, lists, USERS.country, tmp_path)
    with pytest.raises(AuditError, match='such as "br", and items such as "bra"'):
        audit(lists, ITEMS.assign(country=ITEMS.country + "A"), **options)


def test_a_large_country_cannot_hide_what_a_small_one_loses_of_its_own():
    users = USERS.assign(country=np.where(USERS.user_id % 10, "US", "BR"))
    is_own = np.equal.outer(users.country.to_numpy(), ITEMS.country.to_numpy())
    lists = {
        kept: drawn(np.where(is_own, 3 * np.where(users.country == "BR", kept, 1)[:, None], 1))
        for kept in (1, 0.25)
    }
    audited = Batch(
        lists,
        ITEMS,
        interactions=history(1 + 2 * is_own),
        users=users,
        category_by={"own": "country"},
    )
    for kept, splits in [(1, set()), (0.25, {"BR"})]:
        result = audited[kept]
        assert result.findings.empty and set(result.hidden_splits.user_group) == splits
        assert result.passed == (not splits)


@pytest.mark.integration
def test_suppliers_with_no_slot_are_totalled_beside_chance(tmp_path):
    items, odds = ITEMS.assign(maker=ITEMS.item_id // 2), 1 / (30 + ITEMS.item_id)
    few = drawn(odds * (ITEMS.item_id < 300))
    scenarios = {
        "fair": drawn(odds),
        "narrow": few,
        "bands": {"served_lists": few, "category_by": {"popularity_of": "maker"}},
    }
    fair, narrow, bands = map(
        batch(scenarios, items, interactions=history(odds), category_by="maker").under, scenarios
    )
    for result in (fair, narrow):
        cells, [row] = result.bias_disparity, result.exposure.itertuples()
        demand = cells.expected_preference_ratio
        unshown = demand[(cells.shown_sum == 0) & (demand > 0)]
        assert (row.unshown_category_count, row.unshown_demand_share) == pytest.approx(
            (len(unshown), unshown.sum())
        )
        assert row.unshown_demand_chance == pytest.approx((demand * (1 - demand) ** 9000).sum())
        assert ("no slot at all" in unmarked(result)) == (result is narrow)
    [chance] = fair.exposure.itertuples()
    assert chance.unshown_demand_share == pytest.approx(chance.unshown_demand_chance, abs=0.015)
    assert f"to {row.unshown_category_count:,} categories (by maker), which hold 5" in unmarked(
        narrow
    )
    text = page_text(narrow, tmp_path)
    assert (
        text.index("no slot at all")
        < text.index("Exposure against demand")
        < text.index("One row for each algorithm")
    )

    assert verdicts(bands)["tail"] == "dampened"


def test_a_closed_department_is_no_bias_but_a_real_one_is_still_found():
    is_north = (USERS.region == "North").to_numpy()[:, None]
    tastes = np.repeat(np.random.default_rng(0).dirichlet([2] * 4, SIZE), 1000, axis=1)
    closed = tastes * ~(is_north & (ITEMS.category == "Pharmacy").to_numpy())
    lists = drawn(np.maximum(closed, 0.1 * tastes))
    scenarios = {
        "unsaid": {"served_lists": drawn(closed), "unavailable": []},
        "closed": drawn(closed),
        "biased": drawn(closed * (1 + (is_north & (ITEMS.category == "Rock").to_numpy()))),
        "leaky": lists,
    }
    rule = [{"category": "Pharmacy", "region": "north"}]
    audited = batch(
        scenarios, interactions=history(tastes, 60), groups=["region"], unavailable=rule
    )
    unsaid, result, biased, leaky = map(audited.under, scenarios)
    assert "treated differently" in unmarked(unsaid)
    assert result.findings.empty and result.caveats.empty
    assert result.input_problems.problem.tolist() == ["choice_unavailable"]
    assert verdicts(biased, group_attribute="region", user_group="North")["Rock"] == "amplified"
    assert "treated differently" in unmarked(biased)
    assert leaky.caveats.caveat.tolist() == ["unavailable_shown"] and not leaky.passed
    assert leaky.stories.cause.isna().all() and "chose 0" not in unmarked(leaky)
    count = ((lists.item_id >= 3000) & (lists.user_id % 2 == 1)).sum()
    assert leaky.input_problems.set_index("problem").problem_count["slot_unavailable"] == count


@pytest.mark.parametrize(
    ("until", "is_found", "caveats"),
    [("2026-02-28", False, []), ("2026-03-01", True, ["partly_available"]), ("2026-03-02", True, []), (None, True, [])],
)  # fmt: skip
@pytest.mark.integration
def test_a_category_whose_items_were_all_gone_is_owed_nothing(until, is_found, caveats):
    times = START + pd.to_timedelta(np.repeat(12 + 24 * (USERS.user_id % 2).to_numpy(), 10), "h")
    items = ITEMS.assign(
        available_until=np.where(ITEMS.category == "Pharmacy", until, "9999-12-31")
    )
    result = audit(
        drawn(mix(1, 1, 1, 0), served_at=times), items, interactions=history(mix(1, 1, 1, 1))
    )
    assert ("Pharmacy" in set(result.findings.category)) == is_found
    assert result.caveats.caveat.tolist() == caveats


@pytest.mark.integration
def test_items_newer_than_the_history_are_not_blamed_on_popularity(tmp_path):
    is_new = ITEMS.item_id % 1000 >= 500
    odds = ~is_new / (5 + ITEMS.item_id % 1000) * mix(0.5, 1, 1, 1)
    events = history(odds, occurred_at=START)
    news = drawn(np.where(is_new, mix(3, 1, 1, 1), 0.1), served_at=START + pd.Timedelta(days=2))
    dated = ITEMS.assign(available_from=START + pd.to_timedelta(np.where(is_new, 1, -9), "D"))
    old = ITEMS.assign(available_from=START - pd.Timedelta(days=9))

    for items, is_raised in [(ITEMS, True), (dated, True), (old, False)]:
        result = audit(news, items, interactions=events, category_by="popularity")
        assert ("new_items" in set(result.caveats.caveat)) == is_raised
        assert result.disparity_causes.popularity_part.isna().all() == is_raised
        assert verdicts(result)["tail"] == "amplified"
        assert (
            "Why: The popularity of the items shown explains it" in unmarked(result)
        ) != is_raised
    unpopular = drawn(ITEMS.item_id.isin(events.item_id) * 1.0)
    result = audit(unpopular, interactions=events, category_by="popularity")
    assert verdicts(result)["tail"] == "amplified" and "new_items" not in set(result.caveats.caveat)

    result = audit(news, dated, interactions=events)
    assert result.caveats[["caveat", "can_hide"]].values.tolist() == [["new_items", False]]
    assert "popularity cannot be judged" in page_text(result, tmp_path)


def test_more_of_a_banned_category_is_worse():
    shares = {"live": 0.1, "again": 0.1, "more": 0.14}
    lists = pd.concat(french(s, seed=n, algorithm=a) for n, (a, s) in enumerate(shares.items()))
    result = audit(lists, against={"French": {"at_most": 0}}, compare_to="live")
    assert result.algorithm_comparisons.query("is_breach").algorithm.tolist() == ["more"]


@pytest.mark.integration
def test_a_floor_is_not_met_by_items_that_are_gone_and_no_repair_promotes_them():
    is_gone = ITEMS.item_id < 500
    items = ITEMS.assign(available_until=np.where(is_gone, "2026-01-01", None))
    result = audit(french(0.5, served_at=START), items, against=FLOOR)
    assert result.caveats.caveat.tolist() == ["unavailable_shown"] and not result.passed

    lists = drawn(np.where(is_gone, 0, 1), 80, served_at=START)
    lists.loc[lists.index % 80 == 11, "item_id"] = 7
    result = audit(
        lists, items, against=FLOOR, algorithms={"fair": {"type": "rerank", "base": "served"}}
    )
    assert verdicts(result, algorithm="fair") == {"French": "calibrated"}
    assert "slot_unavailable" not in set(result.input_problems.problem)


@pytest.mark.integration
def test_users_who_cannot_be_shown_a_category_are_exempt_from_its_floor():
    is_north = (USERS.region == "North").to_numpy()[:, None]
    lists = drawn(np.where(is_north, mix(0, 1, 1, 1), mix(3, 1, 1, 1)), 40)
    result = audit(
        lists,
        against=FLOOR,
        groups=["region"],
        unavailable=[{"category": "French", "region": "North"}],
        algorithms={"fair": {"type": "rerank", "base": "served", "attribute": "region"}},
    )
    assert result.passed and not result.rerank_offsets.is_bounded.any()
    assert "at least 20% (met). That is the target that was set, recounted" in unmarked(result)
    assert "unjudged" not in unmarked(result)


@pytest.mark.integration
def test_users_with_no_history_count_in_a_sample_a_split_and_a_repair():
    is_north = (USERS.region == "North").to_numpy()[:, None]
    lists = drawn(np.where(is_north, mix(1, 1, 1, 1), mix(6, 1, 1, 1)), 30)
    result = audit(
        lists,
        interactions=history(mix(1, 1, 1, 1)).query("user_id < 100"),
        against=FLOOR,
        search_groups=True,
        sample={"users": 600},
        algorithms={"each": {"type": "rerank", "base": "served", "method": "calibrated"}},
    )
    assert set(result.bias_disparity.user_count) == {600}
    assert verdicts(result, algorithm="served") == {"French": "calibrated"} and not result.passed
    assert "For users with region North, French is 2" in unmarked(
        result
    ) and "chose" not in unmarked(result)


def test_dates_that_cannot_be_used_and_users_with_nothing_of_their_own_are_reported():
    items = ITEMS.assign(available_until="2020-01-01", country=ITEMS.country.replace("DE", "AT"))
    result = audit(french(0.25), items, category_by={"own": "country"}, against={"own": 0.25})
    counts = result.input_problems.set_index("problem").problem_count.to_dict()
    assert counts == {"dates_not_used": 4000, "nothing_own": SIZE / 3}
    assert result.passed
    with pytest.raises(AuditError, match="item 0: available_from is 'spring', which is not a date"):
        audit(french(0.25), ITEMS.assign(available_from="spring"), against="catalog")
