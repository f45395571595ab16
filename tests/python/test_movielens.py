"""The study on MovieLens 1M, against figures from the paper and from LibRec."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from support.builds import Build
from support.librec import librec_variables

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


@pytest.fixture(scope="module")
def paper(outside, tmp_path_factory):
    inputs = {"movielens": {"path": str(outside("data/ml-1m"))}}
    return Build(tmp_path_factory.mktemp("paper")).run(
        {"audit_preset": "paper", "audit_inputs": inputs}
    )


@pytest.fixture(scope="module")
def reference(outside, tmp_path_factory):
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
    return Build(tmp_path_factory.mktemp("reference")).run(variables)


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


def test_intervals_agree_with_a_bootstrap_over_users(paper):
    users = pa.Table.from_pylist(
        paper.rows(
            """select experiment, algorithm, user_group, category, user_key,
                coalesce(input_count, 0) as a, totals.input_total as n, coalesce(output_count, 0) as b,
                totals.slot_total as m, coalesce(expected_count, 0) as e
            from main_bias_audit.int_audit__user_totals as totals
            join main_bias_audit.int_audit__system_groups using (system_key, segment_key)
            join main_bias_audit.int_audit__categories using (experiment)
            left join main_bias_audit.int_audit__user_cells using (system_key, user_key, category_key)
            where role = 'audited' order by all""",
            "warehouse.duckdb",
        )
    )
    generator, draws, differences = np.random.default_rng(0), {}, []
    for cell in paper.rows("from bias_disparity order by all"):
        own = users
        for key in ("experiment", "algorithm", "user_group", "category"):
            own = own.filter(pc.field(key) == cell[key])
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


def test_lists_from_each_users_own_history_raise_no_finding(paper, replay, outside):
    def table(sql):
        return pa.Table.from_pylist(paper.rows(sql, "warehouse.duckdb"))

    pairs = "select user_id, item_id from main_bias_audit.input_audit__interactions"
    lines = (line.split("::") for line in outside("data/ml-1m/users.dat").read_text().splitlines())
    replay.run(
        until="findings",
        only=["ten"],
        interactions=table(pairs),
        items=table("from main_bias_audit.input_audit__items"),
        users=[
            {"user_id": user, "attribute_1": gender, "attribute_2": age}
            for user, gender, age, *_ in lines
        ],
        served_lists=table(
            "select *, row_number() over (partition by user_id order by md5('list' || user_id || ':' "
            f"|| item_id)) as rank from ({pairs}) qualify rank <= 10"
        ),
    )
    assert replay.values(
        "select count(distinct category), count(distinct user_group) from bias_disparity"
    ) == [(18, 24)]
    assert replay.values("from findings") == []
