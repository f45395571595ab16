"""Lists in every shape give the slots that a flat table would, and padding and ranks keep their meaning."""

import random
import re
from pathlib import Path

import bias_audit
import numpy as np
import pandas as pd
import pytest
from bias_audit import AuditError
from support import naive
from support.audits import Built, staged
from support.builds import ROOT
from support.compare import assert_same_audit
from support.shapes import SHAPES, SLOTS_ONLY, written

NUMBERS, WORDS = (
    list(range(12)),
    ["007", "7", "a1", "é", "B-2", "x_y", "1.10", "z", "k", "q9", "w", "m"],
)


def random_lists(seed):
    draw = random.Random(seed)
    items = draw.choice([NUMBERS, WORDS])
    sizes = [5, 0, *(draw.randint(1, 10) for _ in range(6))]
    return {f"u{n}": draw.sample(items, size) for n, size in enumerate(sizes)}, items


def flat(lists, **columns):
    rows = [(user, item, rank) for user, own in lists.items() for rank, item in enumerate(own, 1)]
    return pd.DataFrame(rows, columns=["user_id", "item_id", "rank"]).assign(**columns)


def others(users, items):
    return {
        "interactions": pd.DataFrame(
            [(u, i) for n, u in enumerate(users) for i in items[n % 5 :: 2]],
            columns=["user_id", "item_id"],
        ),
        "items": pd.DataFrame({"item_id": items, "category": [*"ABC" * 4][: len(items)]}),
    }


def places(entry, data=None):
    """Each staged row's user, item and rank. Without ranks, the scores give them."""
    place = "coalesce(rank, row_number() over (partition by user_id order by score desc))"
    rows, _ = staged("served_lists", f"user_id, item_id, {place}, score", entry, data)
    return [row[:3] for row in rows if (row[3] or 0) > -1e38]


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_gives_the_same_slots(shape, tmp_path):
    for seed in (0, 1):  # One has words for ids, and the other numbers.
        lists, _ = random_lists(seed)
        data, options = written(shape, lists, tmp_path)
        is_file = isinstance(data, Path)
        entry = {**options, "path": str(data)} if is_file else options
        rows = places(entry, None if is_file else data)
        slots = [row for row in rows if row[1] not in (None, "-1")]
        assert slots == sorted((user, str(item), rank) for user, item, rank in flat(lists).values)
        assert shape in (*SLOTS_ONLY, "implicit out of items") or "u1" in {row[0] for row in rows}


@pytest.mark.parametrize("seed", range(2, 6))
@pytest.mark.integration
def test_random_lists_in_a_random_shape_give_the_same_audit(seed, tmp_path):
    lists, items = random_lists(seed)
    shape = random.Random(seed).choice(list(SHAPES))
    lists = {user: own for user, own in lists.items() if own or shape not in SLOTS_ONLY}
    data, options = written(shape, lists, tmp_path)
    empty = pd.DataFrame({"user_id": [user for user, own in lists.items() if not own]})
    rows = pd.concat([flat(lists).convert_dtypes(), empty])
    expected = bias_audit.audit(served_lists=rows, **others(lists, items))
    found = bias_audit.audit(served_lists=data, **others(lists, items), **options)
    assert_same_audit(expected, found, ["audit_runs", "input_problems", "input_columns", "score"])


def test_every_sample_in_the_docs_is_read(tmp_path):
    page = (ROOT / "docs" / "inputs.md").read_text(encoding="utf-8").split("## My log has")[0]
    samples = re.findall(
        r"```text\n(.*?)```(?:\n\nSet `list_separator: \"(.)\"`)?", page, re.DOTALL
    )
    assert len(samples) >= 8
    for text, separator in samples:
        (tmp_path / "lists.txt").write_text(text)
        entry = {"path": str(tmp_path / "lists.txt"), "list_separator": separator or None}
        assert {("5", "31", 1), ("5", "7", 2)} <= set(places(entry)), text


def test_an_empty_list_is_counted_and_scores_nothing():
    items = [str(number) for number in range(200)]
    held_out = next(i for i in items if naive.fold_of("u", i, 5) == naive.fold_of("v", i, 5) == 0)
    users = {
        user: [i for i in items if i == held_out or naive.fold_of(user, i, 5)] for user in "uv"
    }
    lists = pd.DataFrame({"user_id": ["u", "v"], "item_id": [[held_out], []], "fold": 0})
    result = bias_audit.audit(users, pd.DataFrame({"item_id": items, "category": "A"}), lists)
    assert result.accuracy[["user_count", "ndcg"]].values.tolist() == [[2, 0.5]]
    assert result.input_problems[["problem", "problem_count", "examples"]].values.tolist() == [
        ["empty_list", 1, "v"]
    ]


def slots(served, **options):
    built = Built(
        {"audit_inputs": {"served_lists": options}},
        "int_audit__served_errors",
        "recommendations",
        served_lists=served,
        **others("uv", NUMBERS),
    )
    return built.values(
        "select user_id, item_id::int, rank from recommendations order by user_id, rank"
    )


@pytest.mark.parametrize("columns", [["rank", "score"], ["rank"], ["score"]])
@pytest.mark.integration
def test_padding_with_a_real_item_is_a_question_and_then_dropped(columns):
    served = flat(
        {"u": [5, 0, 3, 0, 0], "v": [4, 2, 0, 0, 0]}, score=[9, 8, 7, 0, 0, 9, 8, 0, 0, 0]
    )
    served = served[["user_id", "item_id", *columns]]
    with pytest.raises(AuditError, match=r'Set audit_inputs.served_lists.padding to "0"'):
        slots(served)
    real = [("u", 5, 1), ("u", 0, 2), ("u", 3, 3), ("v", 4, 1), ("v", 2, 2)]
    assert slots(served, padding="0") == real
    assert slots(served, padding="") == [*real, ("v", 0, 3)]


@pytest.mark.integration
def test_ranks_in_tens_are_an_order_and_a_partial_log_keeps_its_places():
    def ranked(given, **options):
        served = flat({user: NUMBERS[: len(given)] for user in "uv"}).assign(rank=np.tile(given, 2))
        return [rank for user, _, rank in slots(served, **options) if user == "u"]

    assert ranked(range(10, 130, 10)) == ranked(range(0, 120, 10)) == list(range(1, 11))
    assert ranked([1, 4, 9, 37]) == [1, 4, 9]
    for doubtful in ([5, 10, 15], [1, 11, 21], [101, 102, 103]):
        with pytest.raises(AuditError, match=r'Set audit_inputs.served_lists.ranks to "order"'):
            ranked(doubtful)
    assert ranked([5, 10, 15], ranks="places") == [5, 10]
    assert ranked([5, 10, 15], ranks="order") == [1, 2, 3]
    with pytest.raises(AuditError, match="ranks from 1 to 16"):
        slots(flat(dict.fromkeys("uv", NUMBERS[:8])).assign(rank=range(1, 17)))


def test_an_item_repeated_in_the_middle_of_lists_is_not_taken_for_padding():
    lists = {f"u{n}": [1, 0, 0, 2] for n in range(8)}
    result = bias_audit.audit(**others(lists, NUMBERS), served_lists=flat(lists))
    slots = result.query(
        "select item_id, rank from recommendations where user_id = 'u0' order by 2"
    )
    assert slots.values.tolist() == [["1", 1], ["0", 2], ["2", 4]]
