"""The feedback loop, and samples of a given mix."""

import re

import bias_audit
import numpy as np
import pandas as pd
import pytest
from bias_audit import AuditError
from bias_audit.training.feedback import loop
from bias_audit.training.feedback.users import accepted_slots
from bias_audit.training.top_n import Lists
from scipy import stats
from support.audits import Built
from support.compare import assert_same_rows
from support.figures import assert_nothing_is_clipped
from support.sentences import assert_rounds_to
from support.words import unmarked

pytestmark = pytest.mark.integration


class OnlyA:
    def fit(self, data):
        self.scores = np.where(
            data.item_categories.toarray()[:, data.categories.index("A")], 1, -np.inf
        )

    def score(self, users):
        return np.tile(self.scores, (len(users), 1))


def catalogue(count):
    return pd.DataFrame(
        [(f"{c}{n}", c) for c in "AB" for n in range(1, count + 1)], columns=["item_id", "category"]
    )


def test_three_rounds_match_arithmetic():
    """A1 has 3 users, A2 and B1 have 2, and B2 has 1. Ties go to the lower id, and a list is one item.

    Round 1 gives x B1, y B1 and z A2; round 2 gives x B2 and y B2; in round 3 everyone has everything.
    """
    result = bias_audit.audit(
        {"x": ["A1", "A2"], "y": ["A1", "A2"], "z": ["A1", "B1", "B2"], "w": ["B1"]},
        catalogue(2),
        users={"user_id": list("xyzw"), "team": list("ppqr")},
        groups=["team"],
        algorithms={"most_popular": {}},
        list_length=1,
        split={"method": "none"},
        feedback={"rounds": 3, "repeats": 2},
    )
    rows = result.feedback_rounds.query(
        "algorithm == 'most_popular' and category == 'A'"
    ).set_index("user_group")
    # w gets A1, then B2 or A2 by their counts: A2 has 3 users by then, so A2, and then B2.
    expected = {
        "history_preference_ratio": [5 / 8, 7 / 12, 8 / 15, 8 / 16],
        "output_preference_ratio": [np.nan, 2 / 4, 1 / 3, 0],
        "drift": [0, 14 / 15 - 1, 64 / 75 - 1, -0.2],
        "stopped_user_count": [0, 0, 1, 3],
    }
    for column, values in expected.items():
        np.testing.assert_allclose(rows.loc["all", column], values, atol=1e-12)
    np.testing.assert_allclose(
        rows.loc["p", "gap"], [1 - 1 / 4, 4 / 6 - 3 / 6, 4 / 8 - 4 / 7, 0], atol=1e-12
    )
    # The items have 3, 2, 2 and 1 users, and in the end 4 each.
    ginis = result.feedback_concentration.query("algorithm == 'most_popular'").history_gini
    np.testing.assert_allclose(ginis.iloc[[0, 3]], [12 / 64, 0], atol=1e-12)


def test_one_category_drifts_by_the_closed_form_and_the_control_by_chance_alone():
    generator, items = np.random.default_rng(0), catalogue(60)
    histories = {
        str(user): [
            f"{c}{n}" for c, k in (("A", 5), ("B", 15)) for n in generator.choice(60, k, False) + 1
        ]
        for user in range(500)
    }
    result = bias_audit.audit(
        histories,
        items,
        algorithms={"only_a": {"type": OnlyA}},
        feedback={"rounds": 6, "repeats": 4, "accepted": 2},
    )
    rows = result.feedback_rounds.query("category == 'A'").set_index("algorithm")
    added = 2 * np.arange(7)
    for column in ("drift", "drift_low", "drift_high"):
        np.testing.assert_allclose(
            rows.loc["only_a", column], (5 + added) / (20 + added) / 0.25 - 1, atol=1e-12
        )
    chance = np.sqrt(500 * added * 0.25 * 0.75 / 4) / (500 * (20 + added)) / 0.25
    assert (rows.loc["organic", "drift"].abs() <= 3 * chance + 1e-12).all()
    assert rows.loc["organic", "drift_low"].iloc[-1] < rows.loc["organic", "drift_high"].iloc[-1]


@pytest.mark.parametrize(("overlap", "share"), [("full", 3 / 10), ("fractional", 2 / 10)])
def test_the_control_keeps_a_taste_whose_mix_of_categories_has_run_out(overlap, share):
    """Everyone has seen both items that are in A and B, beside one of A and seven of B."""
    generator = np.random.default_rng(0)
    mixed = pd.DataFrame({"item_id": ["x", "x", "y", "y"], "category": list("ABAB")})
    histories = {
        str(user): [
            "x",
            "y",
            f"A{user % 60 + 1}",
            *(f"B{n + 1}" for n in generator.choice(60, 7, False)),
        ]
        for user in range(1000)
    }
    others = pd.DataFrame([(f"z{n}", c) for n in range(20) for c in "AB"], columns=mixed.columns)
    histories["rare"] = list(others.item_id.unique())
    rows = bias_audit.audit(
        histories,
        pd.concat([catalogue(60), mixed, others]),
        algorithms={"most_popular": {}},
        overlap=overlap,
        feedback={"rounds": 3, "repeats": 2},
    ).feedback_rounds.query("algorithm == 'organic' and category == 'A' and round > 0")
    assert rows.output_preference_ratio.mean() == pytest.approx(
        share, abs=3 * np.sqrt(share * (1 - share) / 6000)
    )


@pytest.mark.parametrize("decay", [0, 0.1, 0.7])
def test_accepted_ranks_follow_the_stated_odds(decay):
    items = np.tile([*range(8), -1, -1], (40_000, 1))
    counts = accepted_slots(Lists(items, items * 0.0), decay, 1, np.random.default_rng(0)).sum(
        axis=0
    )
    odds = np.exp(-decay * np.arange(1, 9))
    assert stats.chisquare(counts[:8], 40_000 * odds / odds.sum()).pvalue > 0.001


DATA = bias_audit.demo_data(200, 120)
ALGORITHMS = {
    "bpr": {"epochs": [3, 6]},
    "item_knn": {},
    "fair": {"type": "rerank", "base": "item_knn", "attribute": "gender", "compare_strengths": []},
}


def demo_loop(**options):
    return bias_audit.audit(**DATA, groups=["gender"], algorithms=ALGORITHMS, **options)


@pytest.fixture(scope="module")
def looped():
    return demo_loop(feedback={"rounds": 4, "repeats": 2})


def test_the_real_audit_is_untouched_and_re_ranking_holds_the_drift(looped, tmp_path):
    plain = demo_loop()
    for table in (
        "bias_disparity",
        "findings",
        "audit_history",
        "recommendations",
        "cohorts",
        "audit_runs",
    ):
        assert_same_rows(getattr(plain, table), getattr(looped, table), table, ["settings_json"])
    shown = looped.feedback_rounds.query(
        "round == 4 and user_group == 'M' and category == 'Action'"
    ).set_index("algorithm")
    pushes = (shown.output_preference_ratio - shown.history_preference_ratio).abs()
    assert pushes["fair"] < 0.02 < 0.1 < pushes["item_knn"]
    assert_nothing_is_clipped(looped.figure("drift", algorithms=["item_knn", "fair"]), "drift")
    looped.save_report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "a simulation and not a forecast" in page
    category, start, end, group = re.search(
        r"rounds of item_knn, (\w+) goes from (\S+) to (\S+) of the history of users with gender (\w)",
        unmarked(page),
    ).groups()
    rows = looped.feedback_rounds.query(
        f"algorithm == 'item_knn' and category == '{category}' and user_group == '{group}'"
    )
    for text, share in zip(
        (start, end), rows.sort_values("round").history_preference_ratio.iloc[[0, -1]], strict=True
    ):
        assert_rounds_to(text, share)


def test_one_thread_and_a_stopped_run_give_the_same_table(looped, tmp_path, monkeypatch):
    """A call keeps no cache, so this one is given a folder that lasts, as a build has."""
    monkeypatch.setenv("BIAS_AUDIT_THREADS", "1")
    monkeypatch.setattr("bias_audit.training.feedback.study.work_folder", lambda _: tmp_path)
    played, play = [], loop.Loop._play

    def counted(*arguments):
        played.append(1)
        if len(played) == 11:
            raise KeyboardInterrupt
        return play(*arguments)

    monkeypatch.setattr(loop.Loop, "_play", counted)
    with pytest.raises(KeyboardInterrupt):
        demo_loop(feedback={"rounds": 4, "repeats": 2})
    again = demo_loop(feedback={"rounds": 4, "repeats": 2})
    assert len(played) == 4 * 2 * 4 + 1
    assert_same_rows(looped.feedback_rounds, again.feedback_rounds, "feedback_rounds")


def test_served_lists_alone_get_a_pointer_to_plug_ins():
    with pytest.raises(AuditError, match=r"cannot be retrained.*bias_audit.training.protocol"):
        bias_audit.audit(**DATA, served_lists={"1": [1]}, feedback={})


def mix(women, users=50, draw=0):
    return {
        "groups": ["gender"],
        "sample": {
            "users": users,
            "draw": draw,
            "shares": {"gender": {"f": women, "M": 1 - women}},
        },
    }


def test_samples_have_their_mix_share_their_users_and_make_one_sweep():
    experiments = {
        f"{women}-{draw}": mix(women, draw=draw) for women in (0.25, 0.7) for draw in (0, 1)
    }
    experiments["plain"] = {"sample": {"users": 77}}
    settings = {"audit_experiments": experiments, "audit_policy": {"min_group_size": 5}}
    result = bias_audit.audit(**DATA, settings=settings, algorithms={"most_popular": {}})
    sizes = result.cohorts.set_index(["experiment", "user_group"]).user_count
    assert [
        sizes[key] for key in [("0.25-0", "F"), ("0.25-0", "M"), ("0.7-1", "F"), ("plain", "all")]
    ] == [13, 37, 35, 77]
    women = result.user_groups.query("user_group == 'F'").groupby("experiment").user_id.agg(set)
    assert women["0.25-0"] < women["0.7-0"] != women["0.7-1"]

    cell = "user_group == 'F' and category == 'Action'"
    draws = result.bias_disparity.query(cell).set_index("experiment").excess_disparity
    effects = result.group_size_effects.query(cell)
    assert list(effects.user_share) == [0.26, 0.7]
    np.testing.assert_allclose(
        effects.excess_disparity, [draws.iloc[:2].mean(), draws.iloc[2:].mean()]
    )
    assert_nothing_is_clipped(result.figure("group_size"), "group_size")


def test_a_sweep_draws_a_group_that_is_too_small_in_its_first_experiment():
    experiments = {str(women): mix(women) for women in (0.1, 0.5, 0.7)}
    settings = {"audit_experiments": experiments, "audit_policy": {"min_group_size": 10}}
    result = bias_audit.audit(**DATA, settings=settings, algorithms={"most_popular": {}})
    figure = result.figure("group_size", groups="F", categories="Action")
    assert list(figure.axes[0].lines[-1].get_xdata()) == [0.5, 0.7]
    with pytest.raises(AuditError, match="needs `feedback`"):
        result.figure("drift")


def test_a_share_that_cannot_be_filled_is_refused_with_the_largest_size():
    def cohorts(experiment):
        return Built({"audit_experiments": {"x": experiment}}, "int_audit__cohort_errors", **DATA)

    largest = int((DATA["users"].gender == "F").sum() / 0.9)
    cohorts(mix(0.9, largest))
    with pytest.raises(AuditError, match=f"The largest size that fits is {largest}"):
        cohorts(mix(0.9, largest + 1))
    with pytest.raises(AuditError, match="add up to 1"):
        cohorts({**mix(0.5), "sample": {"users": 9, "shares": {"gender": {"F": 0.5}}}})
