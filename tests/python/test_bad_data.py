"""Wrong data stops the build with its cause, and whatever is repaired is counted."""

from datetime import datetime

import pytest
from bias_audit import AuditError
from support.audits import Built, table
from support.cases import EXPERIMENTS

THEN, NOW = datetime(2026, 1, 5), datetime(2026, 1, 10)


def events(users=("u",), items="abc", **values):
    return [
        {"user_id": u, "item_id": i, "rating": 5, "occurred_at": THEN, **values}
        for u in users
        for i in items
    ]


def lists(users=("u",), items="ab", **values):
    return [
        {"user_id": user, "item_id": item, "rank": rank, "served_at": NOW, **values}
        for user in users
        for rank, item in enumerate(items, 1)
    ]


def catalog(**categories):
    return [{"item_id": item, "category": category} for item, category in categories.items()]


def run(*until, **inputs):
    sound = {
        "interactions": events(),
        "users": [{"user_id": "u"}],
        "items": catalog(a="A", b="B", c="C"),
        "served_lists": lists(items="a"),
    }
    inputs = {**sound, **inputs}
    inputs["users"] = [{"gender": "F", "age": "old", **row} for row in inputs["users"]]
    return Built({"audit_experiments": EXPERIMENTS}, "int_audit__cohort_errors", *until, **inputs)


SCORED = {"rank": None, "score": 1}
SCORED_LATER = {**SCORED, "served_at": NOW.replace(microsecond=1000)}
SAME_WHEN_JOINED = [
    {"user_id": "u", "gender": "a+b", "age": "c"},
    {"user_id": "v", "gender": "a", "age": "b+c"},
]
NUMBERED = {
    "interactions": events(["1", "2", "3", "4"]),
    "users": [{"user_id": "1", "gender": "F"}],
}


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"served_lists": table(lists()).slice(0, 0)}, "audit_inputs.served_lists has no rows"),
        (
            {"users": [{"user_id": "u", "gender": g} for g in "FM"]},
            "user u two values of gender: F and M",
        ),
        ({"users": [{"user_id": "U-1", "gender": "F"}]}, "(such as U-1) match almost none"),
        ({"items": catalog(x="A", y="B", z="C")}, "(such as x) match almost none"),
        ({"items": catalog(a="A|B", b="B", c="C")}, "Set audit_inputs.items.category_separator"),
        ({"items": catalog(a="Aa", b="B", c="C")}, 'names the category "a", which no item has'),
        (
            {"interactions": events(rating=None)},
            "sets min_rating, but the interactions have no ratings",
        ),
        ({"interactions": events(occurred_at=None)}, "audit_inputs.interactions has no times"),
        ({"interactions": events(rating=1)}, "fractional leaves nobody"),
        (
            {**NUMBERED, "served_lists": lists(["01", "02"])},
            "the lists have 01 where the others have ids such as 1",
        ),
        ({**NUMBERED, "served_lists": lists(["0", "1", "2", "3"])}, "not the 0..n-1 numbers"),
        (
            {"interactions": events("uv"), "users": SAME_WHEN_JOINED},
            'Two groups of gender+age would both be named "a+b+c"',
        ),
        ({"served_lists": lists(rank=1)}, "several lists seem to be mixed"),
        ({"served_lists": lists("uuu") + lists("u", "c", rank=0)}, "rank 0 in 1 rows and"),
        (
            {"served_lists": [*lists(items="a", **SCORED), *lists(items="b", **SCORED_LATER)]},
            "have a served_at of their own",
        ),
        ({"served_lists": lists(served_at=datetime(2999, 1, 1))}, "which is in the future"),
        ({"served_lists": lists(rank=None)}, "neither a rank nor a score"),
        ({"served_lists": lists(experiment="ful")}, 'the experiment "ful", which is not'),
        ({"served_lists": lists(fold=3)}, "folds from 3 to 3"),
        ({"served_lists": lists(fold=0) + lists()}, "only some rows of served have a fold"),
        ({"served_lists": lists(items="c")}, "pair has no list to audit"),
    ],
)
def test_wrong_data_is_refused(inputs, message):
    with pytest.raises(AuditError) as error:
        run("int_audit__list_errors", **inputs)
    assert message in str(error.value)


def test_repairs_are_counted_with_examples():
    built = run(
        "input_problems",
        "recommendations",
        interactions=events("uvw") + events("u", "a") + events([None], "a") + events("u", "z"),
        users=[{"user_id": u, "gender": g, "age": "old"} for u, g in ["uF", "uF", "vf"]],
        items=[*catalog(a="A", b="B", c="C", d="b", e="B"), *catalog(a="A")],
        served_lists=lists("uvx") + lists("u", "a") + lists("w", ["a", "-1", "-1"]),
    )
    problems = built.values(
        "select input_name, problem, problem_count, examples from input_problems where experiment is null"
    )
    assert sorted(problems) == [
        ("interactions", "missing_id", 1, None),
        ("interactions", "repeated_pair", 1, "u:a"),
        ("items", "merged_spelling", 1, "b as B"),
        ("items", "repeated_row", 1, "a"),
        ("items", "unknown_item", 1, "z"),
        ("served_lists", "padding", 2, "w:-1"),
        ("served_lists", "repeated_row", 1, "u:a"),
        ("served_lists", "user_without_history", 1, "x"),
        ("users", "merged_spelling", 1, "f as F"),
        ("users", "missing_attribute", 2, "age of w; gender of w"),
        ("users", "repeated_row", 1, "u"),
    ]
    sizes = "select user_group, user_count from int_audit__cohort_sizes where experiment = 'fractional' order by 1"
    assert built.values(sizes) == [("(unknown)", 1), ("F", 2), ("all", 3)]
    assert built.values("select distinct item_id from recommendations where user_id = 'w'") == [
        ("a",)
    ]


def test_a_list_without_rank_zero_among_lists_with_it_is_counted():
    built = run(
        "input_problems",
        interactions=events("uv"),
        served_lists=lists("uv") + lists("u", "c", rank=0),
    )
    assert built.values(
        "select problem_count from input_problems where problem = 'missing_rank_zero'"
    ) == [(1,)]


@pytest.mark.parametrize(
    "order", [{"rank": lambda n: n}, {"rank": lambda n: n + 1}, {"score": lambda n: -n}]
)
def test_a_twenty_item_list_differs_at_ten_and_at_twenty(order):
    [(column, value)] = order.items()
    items = {f"i{n:02}": "A" if n < 10 else "B" for n in range(20)}
    served = [
        {"user_id": "u", "item_id": item, "served_at": NOW, column: value(n)}
        for n, item in enumerate(items)
    ]
    built = run(
        "bias_disparity",
        interactions=events(items=["i00", "i19"]),
        items=catalog(**items, other="C"),
        served_lists=served,
    )
    ratios = built.values(
        "select experiment, output_preference_ratio from bias_disparity where user_group = 'all' and category = 'A'"
    )
    assert dict(ratios) == {"full": 1, "pair": 1, "ten": 1, "week": 1, "fractional": 0.5}
