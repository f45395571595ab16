"""The SQL agrees with plain loops on random small inputs."""

import random
from datetime import datetime

import pytest
from support import naive
from support.replay import REPLAY_VARS

USERS = ["007", "7", "9007199254740993", "9007199254740992", "u'x", "f", "g", "h"]
ITEMS = ["007", "7", "a", "b", "c", "d", "e", "f", "g", "h"]


def random_inputs(seed):
    draw = random.Random(seed)

    def day(first, last):
        return datetime(2026, 1, draw.randint(first, last))

    events = [
        {
            "user_id": draw.choice(USERS),
            "item_id": draw.choice(ITEMS),
            "rating": draw.randint(1, 5),
            "occurred_at": day(1, 10),
        }
        for _ in range(draw.randint(30, 70))
    ]
    users = {
        user: {"gender": draw.choice(["F", "M", None]), "age": draw.choice(["old", "young"])}
        for user in USERS[1:]
    }
    items = {item: draw.sample("ABCD", draw.choice([0, 1, 1, 1, 2, 3])) for item in ITEMS}
    served = [
        {
            "algorithm": algorithm,
            "fold": fold,
            "served_at": time,
            "user_id": user,
            "item_id": draw.choice(ITEMS),
            "rank": rank,
        }
        for algorithm, fold, time in [
            ("live", None, day(6, 8)),
            ("live", None, day(9, 10)),
            ("lab", 0, None),
            ("lab", 1, None),
        ]
        for user in [*USERS, "stranger"]
        for rank in range(1, draw.randint(1, 7))
    ]
    return events, users, items, served + draw.sample(served, 5)


def run(replay, events, users, items, served):
    user_rows = [
        {"user_id": u, "attribute_1": row["gender"], "attribute_2": row["age"]}
        for u, row in users.items()
    ]
    item_rows = [
        {"item_id": item, "category": c} for item, own in items.items() for c in own or [None]
    ]
    return replay.run(
        interactions=events,
        users=user_rows + user_rows[:2],
        items=item_rows + item_rows[:2],
        served_lists=served,
    )


@pytest.mark.parametrize("seed", range(10))
def test_every_figure_matches(replay, seed):
    inputs = random_inputs(seed)
    run(replay, *inputs)
    for name, options in REPLAY_VARS["audit_experiments"].items():
        cells, ndcgs = naive.audit(*inputs, options)
        rows = replay.rows(f"from bias_disparity where experiment = '{name}'")
        measured = {
            (r["algorithm"], r["group_attribute"], r["user_group"], r["category"]): r for r in rows
        }
        assert measured.keys() == cells.keys()
        for key, cell in cells.items():
            for column, value in cell.items():
                tolerance = 3e-4 if "ci_" in column or column == "p_value" else 1e-9
                assert measured[key][column] == pytest.approx(value, abs=tolerance), (
                    name,
                    key,
                    column,
                )
        scored = replay.values(
            "select algorithm, group_attribute, user_group, ndcg from accuracy where experiment = "
            f"'{name}' and user_count > 0"
        )
        assert {row[:3]: row[3] for row in scored} == pytest.approx(ndcgs)


def test_ids_come_back_unchanged_and_a_pair_has_one_fold(replay):
    events, *others = random_inputs(0)
    run(replay, events, *others)
    splits = replay.values("select user_id, item_id, fold from splits where experiment = 'full'")
    pairs = {(event["user_id"], event["item_id"]) for event in events}
    assert sorted(splits) == sorted((*pair, naive.fold_of(*pair, 2)) for pair in pairs)
