"""The study on MovieLens 1M, against figures from the paper and from LibRec."""

import bias_audit
import numpy as np
import pandas as pd
import pytest
from support.librec import librec_variables

pytestmark = pytest.mark.integration

# nDCG@10, and the Action ratio of men and of women, for LibRec 3 on fold 0 of action_romance.
LIBREC = {
    "most_popular": (0.480, 0.894, 0.938),
    "user_knn": (0.555, 0.916, 0.676),
    "item_knn": (0.594, 0.906, 0.630),
    "bpr": (0.568, 0.860, 0.440),
    "rank_als": (0.588, 0.777, 0.464),
    "biased_mf": (0.196, 0.559, 0.553),
    "svdpp": (0.228, 0.599, 0.464),
    "wrmf": (0.570, 0.782, 0.441),
}
MARGINS = {
    "most_popular": 0.01,
    "user_knn": 0.01,
    "item_knn": 0.01,
    "bpr": 0.04,
    "biased_mf": 0.04,
    "svdpp": 0.04,
}
REPAIRED = ("user_knn", "item_knn", "bpr", "wrmf")


class Study:
    def __init__(self, settings):
        self.result = bias_audit.audit(settings=settings)

    def rows(self, sql):
        return self.result.query(sql).to_dict("records")

    def values(self, sql):
        return list(self.result.query(sql).itertuples(index=False, name=None))

    def value(self, sql):
        [[value]] = self.values(sql)
        return value


@pytest.fixture(scope="module")
def paper(outside):
    inputs = {"movielens": {"path": str(outside("data/ml-1m"))}}
    return Study({"audit_preset": "paper", "audit_inputs": inputs})


@pytest.fixture(scope="module")
def reference(outside):
    """Our defaults are the reference settings for the six that are compared."""
    variables = {
        **librec_variables(outside),
        "audit_algorithms": {
            **{name: {} for name in [*MARGINS, "wrmf"]},
            **{
                f"{n}_fair": {
                    "type": "rerank",
                    "base": n,
                    "attribute": "gender",
                    "compare_strengths": [],
                }
                for n in REPAIRED
            },
        },
    }
    return Study(variables)


def figures(build, algorithm):
    own = f"algorithm = '{algorithm}' and user_group"
    ratio = (
        f"select preference_ratio from output_preference_ratios where category = 'Action' and {own}"
    )
    return [
        build.value(sql)
        for sql in (
            f"select ndcg from accuracy where {own} = 'all'",
            f"{ratio} = 'M'",
            f"{ratio} = 'F'",
        )
    ]


def test_librecs_lists_get_librecs_figures(reference):
    for algorithm, expected in LIBREC.items():
        assert figures(reference, f"librec_{algorithm}") == pytest.approx(expected, abs=0.00051)


def test_librecs_lists_have_the_taste_slopes_of_a_separate_version(reference):
    expected = {
        "bpr": (1.44, "exaggerated"),
        "wrmf": (1.41, "exaggerated"),
        "rank_als": (1.23, "exaggerated"),
        "item_knn": (1.09, "inconclusive"),
        "user_knn": (0.84, "inconclusive"),
        "svdpp": (0.32, "flattened"),
        "biased_mf": (-0.09, "flattened"),
        "most_popular": (-0.20, "flattened"),
    }
    for algorithm, (slope, verdict) in expected.items():
        [found] = reference.values(
            f"""select taste_slope, reliability, slope_verdict from taste_fit
            where algorithm = 'librec_{algorithm}' and user_group = 'all'"""
        )
        assert found == pytest.approx((slope, 0.96, verdict), abs=0.01)


def test_women_get_more_action_for_their_taste_and_not_for_their_gender(reference):
    # From a separate pandas version, with plain tenths as bands.
    expected = {
        "librec_most_popular": (0.443, 0.229, 0.203, 0.010, 0.384),
        "librec_user_knn": (0.180, 0.188, 0.008, -0.017, 0.271),
        "librec_bpr": (-0.055, 0.092, -0.121, -0.027, 0.184),
        "librec_biased_mf": (0.057, -0.117, 0.190, -0.016, -0.023),
    }
    for algorithm, parts in expected.items():
        [found] = reference.values(
            f"""select share_change, everyone_part, taste_mix_part, group_part, popularity_part
            from disparity_causes where algorithm = '{algorithm}' and user_group = 'F' and category = 'Action'"""
        )
        assert found == pytest.approx(parts, abs=0.01)


def test_our_models_match_librecs(reference):
    for algorithm, margin in MARGINS.items():
        assert figures(reference, algorithm) == pytest.approx(LIBREC[algorithm], abs=margin), (
            algorithm
        )


def test_group_re_ranking_removes_the_excess_cheaply(reference):
    rows = reference.rows("from mitigation_tradeoffs")
    assert len(rows) == 3 * len(REPAIRED)
    assert max(row["max_absolute_excess_disparity"] for row in rows) < 0.01
    assert max(row["ndcg_loss_share"] for row in rows if row["user_group"] == "all") < 0.02


def test_cohorts_and_input_ratios(paper):
    columns = "user_count, interaction_count, item_count, catalog_item_count, round(density, 3)"
    assert paper.values(
        f"select {columns} from cohorts where user_group = 'all' order by experiment"
    ) == [
        (1259, 207002, 878, 904, 0.182),
        (1594, 153833, 460, 475, 0.203),
    ]
    ratios = "select round(preference_ratio, 4) from input_preference_ratios where category in ('Action', 'Crime')"
    assert [r for (r,) in paper.values(f"{ratios} order by experiment, user_group")] == [
        0.5015,
        0.7209,
        0.675,
        0.3349,
        0.3033,
        0.308,
    ]
    never = (
        "select distinct category, user_count from extreme_preferences where extreme = 'never' and "
        "user_group = 'all'"
    )
    assert dict(paper.values(never)) == {"Romance": 10, "Crime": 37, "Sci-Fi": 1}


def test_tuned_accuracy(paper):
    ndcgs = dict(
        paper.values(
            "select algorithm, ndcg from accuracy where experiment = 'action_romance' and user_group = 'all'"
        )
    )
    assert ndcgs.keys() == LIBREC.keys()
    for algorithm, least in {
        "user_knn": 0.55,
        "item_knn": 0.55,
        "rank_als": 0.55,
        "bpr": 0.58,
        "wrmf": 0.61,
    }.items():
        assert ndcgs[algorithm] >= least


def test_every_claim_is_measured_and_every_printed_figure_is_explained(paper):
    assert paper.value("select count(*) from paper_claims where measured is null") == 0
    assert paper.value("select count(distinct claim_number) from paper_claims") == 10
    printed = "select status, count(*) from paper_claims where claim_number is null group by 1"
    assert dict(paper.values(printed)) == {"reproduced": 20, "paper_slip": 5}


def test_intervals_agree_with_a_bootstrap_over_users(paper, outside):
    counts = paper.result.user_bias_disparity
    totals = counts.groupby(["experiment", "algorithm", "user_id"])[
        ["chosen_total", "shown_total"]
    ].first()
    sums = counts.set_index(["experiment", "algorithm", "category", "user_id"]).sort_index()
    genders = pd.read_csv(
        outside("data/ml-1m/users.dat"), sep="::", engine="python", header=None, dtype=str
    ).set_index(0)[1]
    generator, draws, differences = np.random.default_rng(0), {}, []
    for cell in paper.rows("from bias_disparity order by all"):
        system = cell["experiment"], cell["algorithm"]
        own = totals.loc[system].join(
            sums.loc[(*system, cell["category"])][["chosen_sum", "shown_sum", "expected_sum"]]
        )
        own = own.fillna(0).set_axis(list("nmabe"), axis=1)
        own = own if cell["user_group"] == "all" else own[genders[own.index] == cell["user_group"]]
        if len(own) not in draws:
            draws[len(own)] = generator.multinomial(
                len(own), np.full(len(own), 1 / len(own)), 4000
            ).astype(float)
        a, n, b, m, e = (draws[len(own)] @ own[column].to_numpy() for column in "anbme")
        for prefix, values in (("", b / m / (a / n) - 1), ("excess_", b / e - 1)):
            differences += list(
                np.quantile(values, [0.025, 0.975])
                - [cell[f"{prefix}ci_low"], cell[f"{prefix}ci_high"]]
            )
    print(f"largest difference from the bootstrap: {np.abs(differences).max():.4f}")
    assert np.abs(differences).max() < 0.01


def test_lists_from_each_users_own_history_raise_no_finding(outside):
    ratings = pd.read_csv(outside("data/ml-1m/ratings.dat"), sep=":", usecols=[0, 2], header=None)
    pairs = ratings.set_axis(["user_id", "item_id"], axis=1).sample(frac=1, random_state=0)
    result = bias_audit.audit(
        served_lists=pairs.groupby("user_id").item_id.agg(lambda items: list(items[:10])),
        groups=["gender", "age", ["gender", "age"]],
        settings={"audit_inputs": {"movielens": {"path": outside("data/ml-1m")}}},
    )
    assert result.bias_disparity[["category", "user_group"]].nunique().tolist() == [18, 24]
    assert result.findings.empty
    assert result.caveats.empty


@pytest.mark.parametrize("order", ["lot", "time"])
def test_users_own_held_out_ratings_are_not_accused(outside, order):
    folder = outside("data/ml-100k")
    ratings = pd.read_csv(
        folder / "u.data", sep="\t", names=["user_id", "item_id", "stars", "time"]
    )
    ratings["lot"] = np.random.default_rng(0).random(len(ratings))
    ratings["rank"] = ratings.groupby("user_id")[order].rank(method="first", ascending=False)
    films = pd.read_csv(folder / "u.item", sep="|", header=None, index_col=0, encoding="latin-1")
    genres = films.iloc[:, -19:].rename_axis(index="item_id", columns="category").stack()
    result = bias_audit.audit(
        interactions=ratings.query("rank > 10")[["user_id", "item_id"]],
        served_lists=ratings.query("rank <= 10")[["user_id", "item_id", "rank"]],
        items=genres[genres == 1].reset_index()[["item_id", "category"]],
        users=pd.read_csv(folder / "u.user", sep="|", usecols=[0, 2], names=["user_id", "gender"]),
        groups=["gender"],
    )
    everyone = result.taste_fit.set_index("user_group").loc["all"]
    if order == "lot":
        # These lists are drawn from the true taste, so the slope is the reliability.
        assert everyone.slope_gap_ci_low < 0 < everyone.slope_gap_ci_high
    else:  # From a separate version.
        assert (everyone.taste_slope, everyone.reliability) == pytest.approx((0.53, 0.58), abs=0.01)
    assert set(result.taste_fit.slope_verdict) <= {"faithful", "inconclusive"}
    assert set(result.checks.check_name) <= {"evidence"}


def test_readings_raise_at_most_one_caveat_for_wrmf(outside):
    result = bias_audit.audit(
        settings={"audit_inputs": {"movielens": {"path": outside("data/ml-100k")}}},
        algorithms={"wrmf": {}},
        groups=["gender"],
    )
    assert result.second_readings.reading.nunique() == 4
    print(result.caveats.message.tolist())
    assert len(result.caveats) <= 1


def test_a_target_for_old_films_is_met_on_users_whom_the_repair_never_saw(outside):
    folder = outside("data/ml-1m")
    read = {"sep": "::", "engine": "python", "encoding": "latin-1"}
    films = pd.read_csv(folder / "movies.dat", names=["item_id", "title", "genres"], **read)
    ratings = pd.read_csv(folder / "ratings.dat", sep=":", header=None, usecols=[0, 2])
    result = bias_audit.audit(
        interactions=ratings.set_axis(["user_id", "item_id"], axis=1),
        items=films.assign(year=films.title.str[-5:-1].astype(int)),
        category_by="year",
        bands={"year": [1980]},
        against={"under 1980": 0.3},
        algorithms={
            "wrmf": {},
            "fair": {"type": "rerank", "base": "wrmf", "compare_strengths": []},
        },
    )
    before = result.bias_disparity.set_index("algorithm").output_preference_ratio["wrmf"]
    [offset], [cost] = result.rerank_offsets.itertuples(), result.mitigation_tradeoffs.itertuples()
    unseen = 0.3 * (1 + offset.unseen_excess_disparity)
    assert before < 0.25 and unseen == pytest.approx(0.3, abs=0.01)
    assert 0 < cost.ndcg_loss_share < 0.05
