"""A known truth under the habits of real logs. Each has a clean twin, which raises no caveat."""

from datetime import datetime, timedelta

import bias_audit
import numpy as np
import pandas as pd
import pytest
from support.batches import Batch
from support.words import unmarked

THEN, NOW = datetime(2026, 1, 1), datetime(2026, 2, 1)
ITEMS = pd.DataFrame(
    [(f"{c}{n}", c) for c in "AB" for n in range(200)], columns=["item_id", "category"]
)


def picks(users, share, count=20, first=0, seed=0, **columns):
    """`count` items for each user, each in A with this chance. Lists start at item 100."""
    users = np.asarray(users)
    is_a = np.random.default_rng(seed + first).random((len(users), count)) < share
    numbers = np.tile(np.arange(count), len(users))
    rows = {
        "user_id": np.repeat(users, count),
        "item_id": np.char.add(np.where(is_a.ravel(), "A", "B"), (first + numbers).astype(str)),
        "rank": numbers + 1,
    }
    return pd.DataFrame({**rows, **columns})


def chosen(users, share=0.25):
    return picks(users, share, occurred_at=THEN)


def shown(users, share, count=10, **columns):
    return picks(users, share, count, first=100, **{"served_at": NOW, **columns})


def audit(interactions, served_lists, items=ITEMS, **options):
    return told(bias_audit.audit(interactions, items, served_lists, **options))


def audit_each(*scenarios, **options):
    """Each scenario is a history, its lists, and perhaps the keys of an experiment."""
    named = {
        number: {"interactions": history, "served_lists": lists, **dict(*keys)}
        for number, (history, lists, *keys) in enumerate(scenarios)
    }
    return [told(result) for result in map(Batch(named, ITEMS, **options).under, named)]


def told(result):
    cell = result.bias_disparity.query("category == 'A' and user_group == 'all'").iloc[0]
    return result, cell, dict(zip(result.caveats.caveat, result.caveats.measured, strict=True))


def test_clicks_on_the_audited_lists_withhold_the_all_clear():
    users = range(2000)
    lists, history = shown(users, 0.5, 50), picks(users, 0.25, 4, occurred_at=THEN)
    clicked = pd.concat([history, lists.assign(occurred_at=NOW + timedelta(hours=1))])
    (result, cell, caveats), *twins = audit_each(
        (clicked, lists),
        (clicked, lists, {"history": "before_lists"}),
        (history, lists),
        list_length=50,
    )
    assert (cell.verdict, cell.caveats) == ("inconclusive", "history_follows_lists")
    assert abs(cell.excess_disparity) < 0.06
    assert caveats == {"history_follows_lists": pytest.approx(50 / 54)}
    assert not result.passed
    assert '.history to "before_lists".' in unmarked(result)

    for _, cell, caveats in twins:
        assert (cell.verdict, caveats) == ("amplified", {})
        assert cell.excess_disparity == pytest.approx(1, abs=0.1)


def loads(users, share, count):
    times = [NOW + timedelta(minutes=minute) for minute in range(count)]
    return pd.concat(shown(users, share, served_at=time, seed=n) for n, time in enumerate(times))


def test_bots_that_mask_a_disparity_withhold_the_all_clear():
    people, bots = range(1000), range(1000, 1120)
    history = pd.concat([chosen(people), picks(bots, 0.25, 100, occurred_at=THEN)])
    lists = pd.concat([shown(people, 0.45), loads(bots, 0.24, 100)])
    (result, cell, caveats), equal, twin = audit_each(
        (history, lists), (history, lists, {"user_weight": "equal"}), (history, shown(people, 0.45))
    )
    assert (cell.verdict, cell.is_all_clear_withheld, list(caveats)) == (
        "inconclusive",
        True,
        ["heavy_users"],
    )
    assert not result.passed

    result, cell, caveats = equal
    assert (cell.verdict, caveats, set(result.findings.category)) == ("amplified", {}, {"A", "B"})
    assert twin[2] == {}


def test_bots_that_create_a_finding_are_attached_to_it():
    lists = pd.concat([shown(range(1000), 0.25), loads(range(1000, 1120), 0.6, 30)])
    result, _, _ = audit(chosen(range(1120)), lists)
    assert (
        dict(zip(result.findings.category, result.findings.caveats, strict=True))["B"]
        == "heavy_users"
    )


def test_repeated_page_loads_and_a_sampled_log_change_no_verdict():
    scenarios = []
    for share in (0.25, 0.45):
        reloads = loads(range(0, 3000, 10), share, 6)
        again = pd.concat(
            [shown(range(3000), share), reloads.assign(served_at=reloads.served_at + timedelta(1))]
        )
        scenarios += [
            (chosen(range(3000)), lists)
            for lists in (again, again.sample(frac=0.5, random_state=0))
        ]
    assert [(cell.verdict, caveats) for _, cell, caveats in audit_each(*scenarios)] == [
        *[("calibrated", {})] * 2,
        *[("amplified", {})] * 2,
    ]


def test_users_without_history_withhold_the_all_clear_and_their_lists_are_shown(tmp_path):
    known = shown(range(1000), 0.25)
    (result, cell, caveats), twin = audit_each(
        (chosen(range(1000)), [known, shown(range(1000, 4000), 1)]), (chosen(range(1000)), known)
    )
    assert (cell.verdict, caveats) == ("inconclusive", {"users_without_history": 0.75})
    assert result.unjudged_lists[
        ["category", "user_count", "output_preference_ratio"]
    ].values.tolist() == [["A", 3000, 1]]
    result.save_report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "75% of the slots went to users with no history" in page
    assert "What users without a history were shown" in page

    result, cell, caveats = twin
    assert (cell.verdict, caveats, result.passed) == ("calibrated", {}, True)


def test_ties_at_the_cut_favour_no_id():
    history, candidates = chosen(range(1000), 0.5), shown(range(1000), 0.5, 20).drop(columns="rank")
    result, cell, caveats = audit(history, candidates.assign(score=5.0))
    assert abs(cell.excess_disparity) < 0.04
    assert (cell.verdict, caveats) == ("inconclusive", {"ties_at_the_cut": 1})
    again, _, _ = audit(history, candidates.assign(score=5.0).sample(frac=1, random_state=0))
    pd.testing.assert_frame_equal(again.recommendations, result.recommendations)

    _, cell, caveats = audit(
        history, candidates.assign(score=np.random.default_rng(0).random(20_000))
    )
    assert (cell.verdict, caveats) == ("calibrated", {})


@pytest.mark.parametrize("size", [2, 4])
def test_a_category_too_small_for_its_share_is_the_catalogues_limit(size):
    """Everyone chose two A in six, and is shown two in ten."""

    def everyone(items):
        return {user: np.roll(items.split(), user).tolist() for user in range(300)}

    items = ITEMS[(ITEMS.category == "B") | (ITEMS.index < size)]
    result, cell, caveats = audit(
        everyone("A0 A1 B0 B1 B2 B3"), everyone("A0 A1 B4 B5 B6 B7 B8 B9 B10 B11"), items
    )
    assert (cell.verdict, cell.excess_disparity) == ("dampened", pytest.approx(-0.4))
    assert caveats == ({"small_category": 2} if size == 2 else {})
    assert result.findings.caveats.notna().tolist() == [size == 2] * 2


def test_ids_that_match_nothing_are_named_from_each_side(tmp_path):
    history, lists = chosen(range(1000)), shown(range(1000), 0.25)
    users = pd.DataFrame(
        {"user_id": [*map(str, range(600)), *(f"#{n}" for n in range(600, 1000))], "plan": "x"}
    )
    renamed = lists.assign(item_id=lists.item_id.where(lists["rank"] > 3, "sku-" + lists.item_id))
    result, _, caveats = audit(history, renamed, users=users, groups=["plan"])
    assert caveats == {"unknown_items": pytest.approx(0.3), "unknown_users": 0.4}
    assert result.caveats.examples.tolist() == [
        "not in items: sku-A100; in items: A0",
        "not in users: 600; in users: #600",
    ]
    assert result.findings.caveats.str.contains("unknown_items").all()
    assert "#600" not in unmarked(result)

    assert audit(history, lists, users=users.assign(user_id=range(1000)), groups=["plan"])[2] == {}


@pytest.mark.parametrize("weight", [-1, None, np.inf])
def test_a_bad_weight_is_refused(weight):
    history = chosen(range(3)).assign(weight=[weight, *[1] * 59])
    with pytest.raises(
        bias_audit.AuditError,
        match=r"1 rows whose weight is missing, negative.*such as user 0 and item",
    ):
        audit(history, shown(range(3), 0.5), history_weight="weight")


@pytest.mark.parametrize(
    "weights",
    [{"position_weight": {"geometric": 0.7}, "history_weight": "weight"}, {"user_weight": "equal"}],
)
@pytest.mark.integration
def test_re_ranking_follows_the_weights(weights):
    history = chosen(range(400)).assign(
        weight=lambda rows: np.where(rows.item_id.str[0] == "A", 2, 1)
    )
    lists = pd.concat([shown(range(300), 0.7, 60), shown(range(300, 400), 0.3, 60)])
    lists = pd.concat([lists, lists[lists.user_id >= 300].assign(served_at=NOW + timedelta(1))])
    algorithms = {
        name: {
            "type": "rerank",
            "base": "served",
            "method": name,
            "strength": 1,
            "compare_strengths": [],
        }
        for name in ("group", "calibrated")
    }
    result = bias_audit.audit(history, ITEMS, lists, algorithms=algorithms, **weights)
    excess = result.bias_disparity.query("category == 'A'").set_index("algorithm").excess_disparity
    miscalibration = result.calibration.set_index("algorithm").miscalibration
    assert excess["served"] > 0.2
    assert abs(excess["group"]) < 0.01
    assert miscalibration["calibrated"] < 0.05 * miscalibration["served"]
