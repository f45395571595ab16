"""Each yardstick's figures and intervals, against pandas and against a known truth."""

import bias_audit
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support.audits import Built
from support.simulation import SHARES, World, cells_of, coverage
from support.yardsticks import EXPERIMENTS, Dense, assert_like_pandas, shop


@pytest.mark.parametrize("seed", range(2))
def test_every_yardstick_equals_pandas(seed):
    inputs = shop(seed)
    result = bias_audit.audit(**inputs, settings={"audit_experiments": EXPERIMENTS})
    assert_like_pandas(result, inputs)
    chosen = result.input_preference_ratios.query("group_attribute != 'surface'")
    rows = Dense(EXPERIMENTS["own"], **inputs).rows.merge(
        inputs["interactions"].rename(columns={"weight": "amount"})
    )
    own = chosen.query("experiment == 'own' and user_group == 'all' and category == 'own'")
    assert own.preference_ratio.item() == pytest.approx(
        rows.amount[rows.category == "own"].sum() / rows.amount.sum()
    )


def test_arms_and_surfaces_are_paired_over_users_who_were_shown_none():
    inputs, names = shop(2, 300), ("catalog", "target", "own_catalog")
    experiments = {name: EXPERIMENTS[name] for name in names}
    tables = ("int_audit__comparisons", "int_audit__cut_gaps")
    built = Built({"audit_experiments": experiments}, *tables, **inputs)
    for name, options in experiments.items():
        dense = Dense(options, **inputs)
        for group in [("all", "all"), ("region", "South"), ("surface", "home")]:
            arms = [dense.residuals(algorithm, *group) for algorithm in ("next", "live")]
            expected = np.sqrt((arms[0].sub(arms[1], fill_value=0) ** 2).sum())
            found = built.values(
                f"""select category, standard_error from int_audit__comparisons where q is not null
                and (experiment, group_attribute, user_group) = {(name, *group)}
                and standard_error > 1.5001 / effective_count"""
            )
            assert found and dict(found) == pytest.approx(expected[list(dict(found))].to_dict())

        group = "live", "surface", "home"
        b, e, _ = dense.counts(*group, is_inside=False)
        sides = dense.residuals(*group), dense.residuals(*group, is_inside=False)
        squares = (sides[0].sub(sides[1], fill_value=0) ** 2).sum()
        found = built.rows(
            f"""select * from int_audit__cut_gaps join int_audit__algorithms using (view_key)
            where (experiment, algorithm, group_attribute, user_group) = {(name, *group)} and squares > 0"""
        )
        assert len(found) >= 2
        for row in found:
            category = row["category"]
            assert row["squares"] == pytest.approx(squares[category])
            assert row["excess_disparity"] == pytest.approx(
                b[category].sum() / e[category].sum() - 1
            )
            assert row["category_user_count"] == (e[category] > 0).sum()


def test_a_target_is_owed_in_a_fold_that_showed_none():
    world = World(np.random.default_rng(0), [200])
    lists = [world.lists(fold=fold) for fold in range(2)]
    built = world.audit(*lists, against={"6": 0.05}, split={"method": "kfold", "folds": 2})
    slots = pd.concat([own.to_pandas() for own in lists])
    b = (slots.item_id // 600 == 6).groupby(slots.user_id).sum()
    [cell] = cells_of(built)
    assert cell["expected_sum"] == pytest.approx(0.05 * 4000)
    assert cell["excess_standard_error"] == pytest.approx(stats.sem(b) / b.mean())


@pytest.mark.parametrize("kind", ["target", "catalog", "own", "popularity_of", "unavailable"])
@pytest.mark.integration
def test_intervals_cover_the_truth(kind):
    """Lists differ from user to user, and are right on average."""
    generator, count = np.random.default_rng(1), len(SHARES)
    world = World(
        generator, [100] * 400, SHARES if kind != "catalog" else np.full(count, 1 / count)
    )
    inputs = world.inputs(world.lists())
    options = {
        "target": {"against": {str(column): share for column, share in enumerate(SHARES.tolist())}},
        "catalog": {"against": "catalog"},
        "own": {"category_by": {"own": "category"}},
        "popularity_of": {"category_by": {"popularity_of": "category"}},
        "unavailable": {"unavailable": [{"category": "1", "category_of_user": ["0", "2"]}]},
    }[kind]
    labels = generator.integers(0, 4, len(world.groups))
    inputs["users"] = inputs["users"].to_pandas().assign(category=labels, category_of_user=labels)
    if kind == "unavailable":
        odds = world.odds * ~(np.isin(labels, [0, 2])[:, None] & (np.arange(count) == 1))
        users = np.flatnonzero(odds.sum(axis=1))
        inputs["served_lists"] = world.lists(odds=odds + 1e-300, users=users)
    experiment = {"groups": ["team"], "position_weight": "log", **options}
    built = Built(
        {"audit_experiments": {"main": experiment}}, "bias_disparity", is_checked=False, **inputs
    )
    cells = built.rows(
        "from bias_disparity where group_attribute = 'team' and category_user_count >= 30"
    )
    print(kind, len(cells), coverage(cells))
    assert len(cells) >= 800
    assert 0.93 <= coverage(cells) <= 0.97
