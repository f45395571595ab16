"""Whose lists are less relevant: than under the baseline, and than those of others who are as active."""

import numpy as np
import pandas as pd
import pytest
from implicit.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix
from support.audits import Built
from support.batches import FOR_EVER, Batch
from support.habits import day
from support.movielens import hundred_thousand, ranked
from support.sentences import doubted
from support.words import unmarked

ITEMS = pd.DataFrame({"item_id": range(400), "category": ["A", "B"] * 200})
GIVEN = {"split": {"method": "given"}}


class Readers:
    """Each has one held-out item, which a list puts first or lacks. Heavy users are easier, and more often men."""

    def __init__(self, seed=0, size=3000):
        self.draw, self.ids = np.random.default_rng(seed), np.arange(size)
        self.is_woman = self.ids % 3 == 0
        is_light = self.draw.random(size) < np.where(self.is_woman, 0.75, 0.25)
        self.lengths = 2 * (np.where(is_light, 2, 8) + self.draw.integers(5, size=size))
        self.users = pd.DataFrame(
            {"user_id": self.ids, "gender": np.where(self.is_woman, "F", "M")}
        )
        chosen = pd.DataFrame({"user_id": np.repeat(self.ids, self.lengths)})
        self.history = pd.concat(
            [
                chosen.assign(item_id=chosen.groupby("user_id").cumcount(), is_test=False),
                pd.DataFrame({"user_id": self.ids, "item_id": 100, "is_test": True}),
            ]
        )

    def lists(self, for_women=1.0, **columns):
        odds = self.lengths / 30 * np.where(self.is_woman, for_women, 1)
        self.hits = self.draw.random(len(odds)) < odds
        items = np.stack([np.where(self.hits, 100, 102), np.full(len(odds), 101)], axis=1)
        return pd.DataFrame(
            {
                "user_id": np.repeat(self.ids, 2),
                "item_id": items.ravel(),
                "rank": [1, 2] * len(odds),
                **columns,
            }
        )

    def batch(self, scenarios, **options):
        return Batch(
            scenarios, ITEMS, interactions=self.history, users=self.users, groups=["gender"],
            position_weight=[1, 1], list_length=2, **GIVEN, **options,
        )  # fmt: skip


def raised(result):
    return set(zip(result.checks.check_name, result.checks.user_group, strict=True))


def test_groups_are_compared_at_equal_activity():
    readers = Readers()
    batch = readers.batch({"activity": readers.lists(), "worse": readers.lists(0.5)})
    women = batch["activity"].accuracy_gaps.iloc[0]
    assert (
        women.ndcg / women.other_ndcg < 0.75 and women.adjusted_ci_low < 1 < women.adjusted_ci_high
    )
    assert batch["activity"].passed and batch["activity"].checks.empty
    assert doubted(batch["activity"])["less_relevant"]

    result = batch["worse"]
    assert raised(result) == {("relevance_gap", "F")} and not result.passed
    assert doubted(result)["relevance_gap"]
    rows = pd.DataFrame({"hit": readers.hits, "is_woman": readers.is_woman})
    rows["tenth"] = (10 * (pd.Series(readers.lengths).rank() - 0.5) / len(rows)).astype(int)
    others, own = rows[~rows.is_woman].groupby("tenth").hit.mean(), rows[rows.is_woman]
    assert result.accuracy_gaps.adjusted_ratio[0] == pytest.approx(
        own.hit.mean() / own.tenth.map(others).mean()
    )


def test_a_candidate_that_loses_relevance_fails_and_one_that_is_retrained_does_not():
    readers = Readers(1)
    live = readers.lists(algorithm="live")
    candidates = {"retrained": 1, "worse": 0.5, "better": 1.3}
    batch = readers.batch(
        {name: [live, readers.lists(own, algorithm="next")] for name, own in candidates.items()},
        compare_to="live",
    )
    assert [batch[name].passed for name in candidates] == [True, False, True]
    result = batch["worse"]
    row = result.checks.query("check_name == 'relevance' and user_group == 'F'").iloc[0]
    scores = result.accuracy.query("user_group == 'F'").set_index("algorithm").ndcg
    assert row.distance == pytest.approx(1 - scores["next"] / scores["live"])
    assert row.distance_low < 0.5 < row.distance_high
    assert unmarked(result).startswith("Not ready to ship") and doubted(result)["lost_relevance"]
    assert doubted(batch["retrained"])["level"]


def test_a_pass_names_whose_relevance_was_not_measured_or_not_judged():
    readers = Readers(3, 900)
    history, lists = readers.history, readers.lists(0)
    is_of_a_woman = history.user_id % 3 == 0
    light = history[history.is_test | (history.item_id < np.where(is_of_a_woman, 2, 99))]
    scenarios = {"unscored": history[~(history.is_test & is_of_a_woman)], "light": light}
    batch = readers.batch(
        {name: {"interactions": own, "served_lists": lists} for name, own in scenarios.items()}
    )
    assert "It could not be measured for gender F, where too few" in unmarked(batch["unscored"])
    assert "100% lower for gender F (not judged, since few others are" in unmarked(batch["light"])


def test_an_arm_whose_users_choose_nothing_afterwards_has_lost_its_relevance():
    readers = Readers(4)
    lists = readers.lists(served_at=day(100))
    lists["algorithm"] = np.where(lists.user_id % 2, "next", "live")
    log = readers.history.assign(occurred_at=day(101 * readers.history.is_test))
    is_later = log.pop("is_test")
    later_arm = lists.assign(served_at=day(100 + 20 * (lists.user_id % 2)))
    scenarios = {
        "both stay": (log[~is_later | (log.user_id % 10 < 8)], lists),
        "most leave": (log[~is_later | (log.user_id % 2 == 0) | (log.user_id % 10 == 1)], lists),
        "all leave": (log[~is_later | (log.user_id % 2 == 0)], lists),
        "the log ends": (log[~is_later | (log.user_id % 2 == 0)], later_arm),
    }
    third = lists[lists.user_id % 2 == 1].assign(algorithm="late", served_at=day(120))
    scenarios["beside a late arm"] = (scenarios["most leave"][0], pd.concat([lists, third]))
    batch = Batch(
        {name: {"interactions": h, "served_lists": own} for name, (h, own) in scenarios.items()},
        ITEMS, {"accepted": [{"check": "arms_served_apart", **FOR_EVER}]},
        history="before_lists", compare_to="live", list_length=2,
    )  # fmt: skip
    assert [name for name in scenarios if batch[name].passed] == ["both stay", "the log ends"]
    beside = batch["beside a late arm"].checks.query("check_name == 'relevance'")
    assert beside.algorithm.tolist() == ["next"]
    [row] = batch["most leave"].checks.itertuples()
    assert row.check_name == "relevance" and row.distance_low < 0.8 < row.distance_high
    assert "and 300 went on to choose, against 1,500." in unmarked(batch["most leave"])
    assert "and 0 went on to choose, against 1,500." in unmarked(batch["all leave"])


def test_obscure_films_of_the_same_genres_fail_the_gate_and_retraining_passes_it(outside):
    ratings, items, users = hundred_thousand(outside("data/ml-100k"))
    log = ratings.assign(is_test=ratings.index % 5 == 0)
    known = log[~log.is_test]

    def als(choices, factors, seed):
        def matrix(rows):
            return csr_matrix((np.ones(len(rows)), (rows.user_id, rows.item_id)), (944, 1683))

        model = AlternatingLeastSquares(factors, regularization=10, random_state=seed)
        model.fit(matrix(choices), show_progress=False)
        ids = users.user_id.to_numpy()
        best, _ = model.recommend(ids, matrix(known)[ids], filter_items=[0])
        return ranked(pd.DataFrame({"user_id": users.user_id.repeat(10), "item_id": best.ravel()}))

    live = als(known, 32, 0).reset_index(drop=True)
    older = als(known[known.occurred_at < known.occurred_at.max() - 7 * 86400], 32, 2)
    films = items.groupby("item_id").category.agg("|".join).reset_index(name="genres")
    films = films.iloc[films.item_id.map(ratings.item_id.value_counts()).argsort(kind="stable")]
    films["place"] = films.groupby("genres").cumcount()
    of_women = live[live.user_id.isin(users.user_id[users.gender == "F"])]
    slots = of_women.merge(films[["item_id", "genres"]]).drop(columns="item_id")
    rarest = slots.assign(place=slots.groupby(["user_id", "genres"]).cumcount()).merge(films)
    candidates = {
        "obscure": (live, pd.concat([live.drop(of_women.index), rarest[live.columns]])),
        "another seed": (live, als(known, 32, 1)),
        "another week": (older, live),
        "twice the factors": (live, als(known, 64, 0)),
    }
    batch = Batch(
        {
            name: [old.assign(algorithm="live"), new.assign(algorithm="next")]
            for name, (old, new) in candidates.items()
        },
        items, interactions=log, users=users, groups=["gender", "age"], compare_to="live", **GIVEN,
    )  # fmt: skip
    assert [name for name in candidates if not batch[name].passed] == ["obscure"]
    assert ("relevance", "F") in raised(batch["obscure"])
    assert not batch["obscure"].algorithm_comparisons.is_breach.any()


def test_under_a_given_split_lists_need_no_fold():
    readers = Readers(2, 300)
    lists = readers.lists()
    batch = readers.batch(
        {"none": lists.assign(algorithm="a"), "zero": lists.assign(algorithm="b", fold=0)}
    )
    assert batch["none"].accuracy.ndcg[0] == pytest.approx(readers.hits.mean())
    for table in ("accuracy", "bias_disparity"):
        own, other = (
            getattr(batch[name], table).drop(columns="algorithm") for name in ("none", "zero")
        )
        pd.testing.assert_frame_equal(own, other)


@pytest.mark.parametrize("options", [{"history": "before_lists"}, {"window": {"served_days": 7}}])
def test_a_list_is_scored_against_the_choices_of_the_next_seven_days(options):
    chosen = {1: 0, 2: 101, 3: 108, 4: 120}
    lists = {100: [9, 2, 3], 103: [3, 9, 4]}
    built = Built(
        {"audit_experiments": {"main": options}},
        "accuracy",
        interactions=[
            {"user_id": 1, "item_id": item, "occurred_at": day(on)} for item, on in chosen.items()
        ],
        items=ITEMS,
        served_lists=[
            {"user_id": 1, "item_id": item, "rank": rank, "served_at": day(on)}
            for on, items in lists.items()
            for rank, item in enumerate(items, 1)
        ],
    )
    # The first list has its one choice second, and the other has it first.
    assert built.values("select ndcg, recall from accuracy") == [
        (pytest.approx((1 / np.log2(3) + 1) / 2), 1)
    ]


@pytest.mark.slow
@pytest.mark.parametrize("for_women", [1, 0.7])
def test_the_interval_of_the_adjusted_ratio_covers_the_truth(for_women):
    covered = []
    for seed in range(5):
        readers = Readers(seed, 900)
        lists = pd.concat(readers.lists(for_women, algorithm=f"draw {n}") for n in range(200))
        built = Built(
            {"audit_experiments": {"main": {"groups": ["gender"], **GIVEN}}},
            "int_audit__relevance_gaps",
            interactions=readers.history, items=ITEMS, users=readers.users, served_lists=lists,
        )  # fmt: skip
        rows = built.values(
            "select quotient_low, quotient_high from int_audit__relevance_gaps where user_group = 'F'"
        )
        covered += [low <= for_women <= high for low, high in rows]
    print(f"covered: {np.mean(covered):.1%} of {len(covered)}")
    assert 0.93 <= np.mean(covered) <= 0.97
