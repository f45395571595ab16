"""The taste slope, the moved share and lost tastes, against pandas and against a known truth."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import stats
from support.audits import Built
from support.simulation import SHARES, World, overlapping_items

SPREAD = 8  # Tastes are Dirichlet(SPREAD * SHARES), so a history of n has the reliability n / (n + SPREAD).


def by_pandas(inputs, overlap, history_weight, position_weight, user_weight, team):
    """The definitions, on dense tables of users by categories."""
    chosen, lists, items, users = (
        inputs[name].to_pandas() for name in ("interactions", "served_lists", "items", "users")
    )
    weights = pd.crosstab(items.item_id, items.category).astype(float)
    if overlap == "fractional":
        weights = weights.div(weights.sum(axis=1), axis=0)
    chosen["amount"] = chosen.weight if history_weight == "weight" else 1.0
    lists["amount"] = 1 / np.log2(lists["rank"] + 1) if position_weight == "log" else 1.0

    def mean_of(rows, values):
        summed = values.loc[rows.item_id].mul(rows.amount.to_numpy(), axis=0)
        totals = rows.groupby("user_id").amount.sum()
        return summed.groupby(rows.user_id.to_numpy()).sum().div(totals, axis=0)

    members = users.user_id[users.team == team]
    x, y = mean_of(chosen, weights).loc[members], mean_of(lists, weights).loc[members]
    variance = mean_of(chosen, weights**2).loc[members] - x**2
    size = chosen.groupby("user_id").amount.agg(lambda a: a.sum() ** 2 / (a**2).sum())[members]
    m = lists.groupby("user_id").amount.sum()[members] ** (user_weight == "slots")
    is_strong, slots = x >= 0.2 - 1e-9, lists.groupby("user_id").size()[members]
    figures = {
        "moved_share": (m @ (y - x)).abs().sum() / (2 * (m @ x).sum()),
        "lost_taste_share": (y == 0)[is_strong].stack().dropna().astype(float).mean(),
        "lost_taste_chance": (1 - x).pow(slots, axis=0)[is_strong].stack().mean(),
    }
    x, y, variance, size, m = (own[size > 1 + 1e-9] for own in (x, y, variance, size, m))
    x, y = x - m @ x / m.sum(), y - m @ y / m.sum()
    products, squares = m * (x * y).sum(axis=1), m * (x * x).sum(axis=1)
    slope = products.sum() / squares.sum()
    error = np.sqrt(len(m)) * (products - slope * squares).std() / squares.sum()
    freedom = round(m.sum() ** 2 / (m**2).sum()) - 1
    return {
        **figures,
        "slope_user_count": len(m),
        "taste_slope": slope,
        "reliability": 1 - m @ (variance.sum(axis=1) / (size - 1)) / squares.sum(),
    }, slope + stats.t.ppf(0.975, freedom) * error


@pytest.mark.parametrize(
    "options",
    [
        ("full", "pairs", "flat", "slots"),
        ("fractional", "weight", "log", "slots"),
        ("full", "weight", "flat", "equal"),
    ],
)
def test_every_figure_equals_a_pandas_version(options):
    keys = ("overlap", "history_weight", "position_weight", "user_weight")
    generator = np.random.default_rng(0)
    tastes, lengths = generator.dirichlet(SHARES * 4, 500), generator.integers(1, 30, 500)
    world = World(
        generator, [300, 200], SHARES, "weight" if "weight" in options else None, tastes, lengths
    )
    lists = world.lists({(1, 2): 0.5}, users=[*range(500), *range(0, 500, 3)], odds=tastes**2)
    inputs = {**world.inputs(lists), "items": overlapping_items(len(SHARES))}
    experiment = {"groups": ["team"], **dict(zip(keys, options, strict=True))}
    built = Built({"audit_experiments": {"main": experiment}}, "scorecard", **inputs)
    for team in (0, 1):
        [row] = built.rows(f"from taste_fit where user_group = '{team}'")
        expected, upper_end = by_pandas(inputs, *options, team)
        assert {key: row[key] for key in expected} == pytest.approx(expected, abs=1e-9)
        assert row["slope_ci_high"] == pytest.approx(upper_end, abs=1e-6)
        assert row["slope_user_count"] < row["user_count"]
    slopes = "select taste_slope from {} order by user_group"
    assert built.values(slopes.format("scorecard")) == built.values(slopes.format("taste_fit"))


def test_the_ends_of_the_moved_share_are_those_of_the_published_intervals():
    world = World(np.random.default_rng(0), [400])
    built = world.audit(world.lists({(0, 1): 0.5}), until="taste_fit")
    cells = pd.DataFrame(built.rows("from bias_disparity where user_group = 'all'"))
    ends = cells[["excess_ci_low", "excess_ci_high"]].mul(cells.expected_preference_ratio, axis=0)
    is_clear = ends.prod(axis=1) > 0
    [row] = built.rows("from taste_fit where user_group = 'all'")
    assert 0 < is_clear.sum() < len(cells)
    assert row["moved_share_low"] == pytest.approx(ends[is_clear].abs().min(axis=1).sum() / 2)
    assert row["moved_share_high"] == pytest.approx(ends.abs().max(axis=1).sum() / 2)


def world_of(generator, sizes, lengths, history_weight=None):
    tastes = generator.dirichlet(SHARES * SPREAD, sum(sizes))
    return World(generator, sizes, SHARES, history_weight, tastes, lengths)


def covered_shares(generator, length, groups):
    world = world_of(generator, [200] * groups, np.full(200 * groups, length))
    lists = [world.lists(algorithm="copy"), world.lists(odds=world.tastes, algorithm="taste")]
    reliability = length / (length + SPREAD)
    [shares] = world.audit(*lists, until="taste_fit").values(
        f"""select
            avg((slope between slope_ci_low and slope_ci_high)::int),
            avg((slope - {reliability} between slope_gap_ci_low and slope_gap_ci_high)::int)
        from (select *, if(algorithm = 'copy', 1, {reliability}) as slope from taste_fit)
        where group_attribute = 'team'"""
    )
    return shares


@pytest.mark.parametrize("length", [3, 10, 100])
@pytest.mark.parametrize("batches", [1, pytest.param(20, marks=pytest.mark.slow)])
@pytest.mark.integration
def test_the_intervals_cover_the_truth(length, batches):
    generator, count = np.random.default_rng(length), 200 * batches
    covered = np.mean([covered_shares(generator, length, 100) for _ in range(batches)], axis=0)
    print(f"Histories of {length}: slope and gap covered in {covered} of {count} groups")
    # From 93% to 97%, or within three standard errors where the run is too short to tell that.
    assert covered == pytest.approx([0.95, 0.95], abs=max(0.02, 3 * np.sqrt(0.95 * 0.05 / count)))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"history_weight": "weight", "position_weight": "log"},
        {"overlap": "full"},
        {"overlap": "fractional", "history_weight": "events"},
    ],
    ids=str,
)
@pytest.mark.parametrize("audits", [40, pytest.param(200, marks=pytest.mark.slow)])
@pytest.mark.integration
def test_fair_systems_are_not_accused(options, audits):
    """Each team is an audit of 600 users, with two genders. Leaving out the q-value can only accuse more."""
    generator, count = np.random.default_rng(1), 600 * audits
    lengths = generator.lognormal(2.5, 1, count)
    world = world_of(generator, [600] * audits, lengths, options.get("history_weight"))
    trust = (world.effective_lengths / (world.effective_lengths + SPREAD))[:, None]
    odds = {"copy": world.odds, "taste": world.tastes}
    odds["guess"] = trust * world.odds + (1 - trust) * SHARES
    inputs = world.inputs(*(world.lists(odds=own, algorithm=name) for name, own in odds.items()))
    inputs["users"] = inputs["users"].append_column("gender", pa.array(np.arange(count) % 4 == 0))
    if "overlap" in options:
        inputs["items"] = overlapping_items(len(SHARES))
    experiment = {"groups": ["team", ["team", "gender"]], **options}
    built = Built(
        {"audit_experiments": {"main": experiment}}, "taste_fit", is_checked=False, **inputs
    )
    rows = built.values(
        """select
            algorithm,
            count(distinct split_part(user_group, '+', 1))
                filter (slope_ci_low > 1.1 or slope_gap_ci_high < -0.1 or moved_share_low > 0.05),
            count(*) filter (slope_verdict != 'too_few_users')
        from taste_fit where group_attribute != 'all' group by 1"""
    )
    print(f"{options}: accused audits of {audits}, and groups judged: {rows}")
    assert len(rows) == 3
    assert all(accused <= 0.05 * audits and judged > 2 * audits for _, accused, judged in rows)


def test_histories_that_cannot_tell_tastes_apart_give_no_verdict():
    generator = np.random.default_rng(2)
    tastes = np.vstack([np.tile(SHARES, (500, 1)), generator.dirichlet(SHARES * 2, 1000)])
    world = World(generator, [500] * 3, tastes=tastes, lengths=np.repeat([20, 1, 20], 500))
    built = world.audit(world.lists(odds=np.tile(SHARES, (1500, 1))), until="taste_fit")
    assert built.values(
        "select slope_verdict, slope_user_count from taste_fit where user_group != 'all' order by user_group"
    ) == [("too_few_users", 500), ("too_few_users", 0), ("flattened", 500)]
