"""Audits with a known truth, measured by the real SQL."""

import numpy as np
import pyarrow as pa

_ITEMS_PER_CATEGORY = 600
SHARES = np.array([0.35, 0.2, 0.2, 0.1, 0.08, 0.05, 0.02])


def simulate(replay, generator, sizes, shares=SHARES, boosts=None):
    """One group per size. Lists follow each user's history; a boost scales one category's share.

    Returns the groups' rows of bias_disparity, each with its `group` and `column`.
    """
    groups = np.repeat(np.arange(len(sizes)), sizes)
    tastes = generator.dirichlet(shares * 8, len(groups))
    lengths = np.clip(np.ceil(generator.lognormal(3, 1, len(groups))), 1, _ITEMS_PER_CATEGORY)
    chosen = generator.multinomial(lengths.astype(int), tastes)
    odds = chosen / chosen.sum(axis=1, keepdims=True)
    for (group, column), boost in (boosts or {}).items():
        # Slots move into the category from the others, so that its expected share is exactly scaled.
        own = odds[groups == group]
        share = own[:, column].mean()
        if boost > 0:
            own *= 1 - boost * share / (1 - share)
            own[:, column] += boost * share / (1 - share)
        else:
            own[:, column - 1] -= boost * own[:, column]
            own[:, column] *= 1 + boost
        odds[groups == group] = own
    shown = generator.multinomial(10, odds / odds.sum(axis=1, keepdims=True))

    lists = _pairs(shown).append_column("rank", pa.array(np.tile(np.arange(1, 11), len(groups))))
    items = np.arange(len(shares) * _ITEMS_PER_CATEGORY)
    replay.run(
        until="bias_disparity",
        only=["fractional"],
        interactions=_pairs(chosen).append_column("rating", pa.repeat(5.0, int(chosen.sum()))),
        users=pa.table({"user_id": _text(np.arange(len(groups))), "attribute_1": _text(groups)}),
        items=pa.table({"item_id": _text(items), "category": _text(items // _ITEMS_PER_CATEGORY)}),
        served_lists=lists,
    )
    return replay.rows(
        """select *, user_group::int as "group", category::int as "column"
        from bias_disparity where group_attribute = 'gender'"""
    )


def _text(numbers):
    return pa.array(numbers).cast(pa.string())


def _pairs(counts):
    flat = counts.ravel()
    users, categories = np.divmod(np.repeat(np.arange(flat.size), flat), counts.shape[1])
    within = np.arange(flat.sum()) - np.repeat(np.cumsum(flat) - flat, flat)
    return pa.table(
        {"user_id": _text(users), "item_id": _text(categories * _ITEMS_PER_CATEGORY + within)}
    )


def coverage(cells, truth=0.0):
    return np.mean([cell["excess_ci_low"] <= truth <= cell["excess_ci_high"] for cell in cells])
