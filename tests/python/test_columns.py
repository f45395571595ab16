"""A log's times, lists and order are found by what its columns hold. What cannot be told is asked."""

import json
import re

import bias_audit
import pandas as pd
import pytest
from bias_audit import AuditError
from hypothesis import given, settings
from hypothesis import strategies as st
from support import shelves
from support.audits import Built
from support.bookshop import excess
from support.builds import ROOT
from support.shelves import ITEMS, SERVED_AT, Shop, naive_excess, uses
from support.words import unmarked

SHOP = Shop(60)
HISTORY, LISTS = SHOP.history(), SHOP.candidates(0.85)
TIMES = SHOP.times(HISTORY, -100, 0)
FIVE = pd.concat([SHOP.drawn(10, 0.25).assign(n=number) for number in range(5)], ignore_index=True)
SCORED = FIVE.assign(score=1 / FIVE["rank"]).drop(columns=["rank", "n"])
REQUESTS = FIVE.user_id.astype(str) + "-" + FIVE.n.astype(str)
DISTANCES = LISTS.assign(score=LISTS["rank"] / 7).drop(columns="rank")
TOP = sorted(LISTS.query("rank <= 10").itertuples(index=False, name=None))
ALL_FIVE = sorted(FIVE.drop(columns="n").itertuples(index=False, name=None))


def read(model, history=HISTORY, lists=LISTS, items=ITEMS, variables=None, **columns):
    entries = {name: {"columns": own} for name, own in columns.items()}
    variables = {"audit_inputs": entries, **(variables or {})}
    return Built(variables, model, interactions=history, items=items, served_lists=lists)


def taken(history=HISTORY, lists=LISTS, **columns):
    built = read("input_columns", history, lists, **columns)
    return dict(built.values("select column_name, used_as from input_columns"))


def slots(lists, **columns):
    return read("int_audit__served", lists=lists, served_lists=columns).values(
        """select user_id::int, item_id::int, rank from int_audit__served
        join int_audit__users using (user_key) join int_audit__items using (item_key)
        where rank <= 10 order by all"""
    )


def question(history=HISTORY, lists=LISTS, model="input_columns", **arguments):
    with pytest.raises(AuditError) as error:
        read(model, history, lists, **arguments)
    return str(error.value)


def by_user(lists, column):
    return {
        user: dict(zip(own.item_id, own[column], strict=True))
        for user, own in lists.groupby("user_id")
    }


@pytest.mark.parametrize(
    "values",
    [
        TIMES,
        TIMES.strftime("%Y-%m-%d"),
        TIMES.strftime("%d %b %Y"),
        TIMES.strftime("%Y%m%d").astype(int),
        TIMES.astype("datetime64[us]").astype("int64"),
    ],
    ids=["times", "dates", "words", "numbers", "microseconds"],
)
def test_the_one_column_of_times_that_varies_within_users_and_items_is_the_time(values):
    history = HISTORY.assign(
        wann=values,
        joined=SERVED_AT - pd.to_timedelta(HISTORY.user_id, "D"),
        released=SERVED_AT - pd.to_timedelta(HISTORY.item_id, "D"),
        order_id=range(1_600_000_000, 1_600_000_000 + len(HISTORY)),
        refunded=pd.Series(TIMES).where(HISTORY.index % 5 == 0),
    )
    found = taken(history)
    assert [found[name] for name in history.columns[2:]] == ["occurred_at", *[None] * 4]


def test_a_log_in_order_of_time_shows_its_time_after_its_first_rows():
    days = [HISTORY.assign(t_dat=f"2026-01-0{day}") for day in [1] * 10 + [2]]
    assert taken(pd.concat(days))["t_dat"] == "occurred_at"


def test_two_columns_of_times_are_asked_about():
    history = HISTORY.assign(created=TIMES, changed=TIMES + pd.Timedelta(days=1))
    assert 'has times in "created" and "changed"' in question(history)
    for answer, expected in (("changed", "occurred_at"), ("", None)):
        found = taken(history, interactions={"occurred_at": answer})
        assert (found["created"], found["changed"]) == (None, expected)


def test_the_time_of_a_list_is_not_the_date_of_an_item():
    lists = LISTS.assign(
        day="2026-06-01", released=SERVED_AT - pd.to_timedelta(LISTS.item_id % 50, "D")
    )
    found = taken(lists=lists.assign(item_id=LISTS.item_id % 50))
    assert (found["day"], found["released"]) == ("served_at", None)


@pytest.mark.parametrize(
    "lists",
    [
        LISTS.rename(columns={"rank": "prediction"}).sample(frac=1, random_state=0),
        LISTS.rename(columns={"rank": "Platz"}).eval("Platz = Platz - 1"),
        LISTS.rename(columns={"rank": "position"}).assign(score=0.5),
        by_user(LISTS, "rank"),
        by_user(LISTS.eval("points = 1 / rank"), "points"),
    ],
    ids=["prediction", "from 0", "beside tied scores", "a dict of ranks", "a dict of scores"],
)
def test_values_that_run_from_one_to_n_in_every_list_are_ranks(lists):
    assert slots(lists) == TOP


def test_numbers_that_count_down_as_the_rows_arrive_are_scores_only_by_that_name():
    points = LISTS.groupby("user_id").cumcount(ascending=False) + 1
    assert slots(LISTS.drop(columns="rank").assign(score=points)) == TOP


def test_a_date_on_the_lists_that_is_years_apart_between_users_is_no_time_of_serving():
    joined = SERVED_AT - pd.to_timedelta(100 * LISTS.user_id, "D")
    for values in (
        joined,
        joined.dt.strftime("%d %b %Y"),
        joined.astype("datetime64[s]").astype("int64"),
    ):
        assert taken(lists=LISTS.assign(joined=values))["joined"] is None


def test_a_time_that_cannot_be_read_names_its_column():
    history = HISTORY.assign(
        shipped=pd.Series(TIMES.astype(str)).where(HISTORY.index != 9, "0000-00-00")
    )
    assert '"shipped" was taken for occurred_at' in question(
        history, model="stg_audit__interactions"
    )


def test_ranks_that_go_against_the_scores_are_asked_about():
    lists = DISTANCES.assign(position=LISTS["rank"]).sample(frac=1, random_state=0)
    assert 'has scores, and another order in "position"' in question(lists=lists)
    assert slots(lists, rank="position") == TOP
    assert slots(lists.assign(score=-lists.score, position=21 - lists.position), rank="") == TOP


@pytest.mark.parametrize(
    "lists",
    [
        DISTANCES,
        DISTANCES.sort_values("score", kind="stable"),
        by_user(DISTANCES, "score"),
        LISTS.rename(columns={"rank": "score"}),
        by_user(LISTS[::-1], "rank"),
        by_user(LISTS.query("rank != 15").sample(frac=1, random_state=0), "rank"),
    ],
    ids=["rows", "place by place", "a dict", "ranks called score", "worst first", "with gaps"],
)
def test_scores_that_may_be_distances_or_ranks_are_asked_about_where_lists_are_cut(lists):
    assert '{rank: "score"}' in question(lists=lists)
    assert slots(lists, rank="score") == TOP
    assert slots(lists, score="score") != TOP


def test_rising_scores_of_lists_that_are_not_cut_are_scores():
    assert taken(lists=DISTANCES[LISTS["rank"] <= 10])["score"] == "score"


@pytest.mark.parametrize(
    "lists",
    [
        SCORED.assign(anfrage=REQUESTS).sample(frac=1, random_state=0),
        SCORED.assign(date="2026-06-0" + (FIVE.n + 1).astype(str)),
        SCORED.assign(date="2026-06-0" + (FIVE.n % 2 + 1).astype(str), request=REQUESTS),
        FIVE.assign(n=REQUESTS, row=FIVE.index),
        FIVE.assign(n=REQUESTS).groupby(["user_id", "n"]).item_id.agg(list).reset_index(),
    ],
    ids=["request", "date", "both", "with ranks", "arrays"],
)
def test_a_column_that_parts_a_users_rows_into_lists_does_so(lists):
    assert slots(lists) == ALL_FIVE


@pytest.mark.parametrize("lists", [SCORED, FIVE.drop(columns="n")], ids=["scores", "ranks"])
def test_a_column_that_may_name_systems_is_asked_about(lists):
    lists = lists.assign(model="m" + FIVE.n.astype(str))
    assert '"model" would part them' in question(lists=lists)
    assert slots(lists, algorithm="model") == slots(lists, list_id="model") == ALL_FIVE


def test_uneven_lists_that_arrive_one_by_one_are_asked_about():
    lists = SCORED.assign(widget=FIVE.n)[FIVE["rank"] <= 10 - FIVE.n]
    assert '"widget" would part them' in question(
        lists=lists.drop_duplicates(["user_id", "item_id"])
    )


def test_a_few_users_with_several_lists_show_what_parts_them():
    others = pd.DataFrame(
        {"user_id": range(-300, 0), "item_id": 1, "score": 0.5, "request": range(300)}
    )
    lists = pd.concat([others.astype({"request": str}), SCORED.assign(request=REQUESTS)])
    assert taken(lists=lists)["request"] == "list_id"


def test_columns_that_describe_slots_part_nothing():
    scored = LISTS.assign(score=1 / LISTS["rank"]).drop(columns="rank")
    count = len(scored)
    described = scored.assign(
        source=SHOP.random.choice(["als", "knn"], count),
        clicked=SHOP.random.integers(0, 2, count),
        price=SHOP.random.random(count),
        row=range(count),
        screen=SERVED_AT + pd.to_timedelta(LISTS["rank"] // 4, "s"),
        device=scored.user_id % 2,
    )
    assert slots(described) == TOP
    assert len(slots(SCORED.assign(model=FIVE.n), list_id="")) == 600


@pytest.mark.parametrize(
    ("history", "lists", "offer"),
    [
        (HISTORY.eval("user_feature_0 = user_id % 5").rename(columns={"user_id": "visitor"}), LISTS, "visitor"),
        (*(own.rename(columns={"user_id": "who"}) for own in (HISTORY, LISTS)), "who"),
        (HISTORY.assign(user_pseudo_id=HISTORY.user_id, user_id=None), LISTS, "user_pseudo_id"),
        (HISTORY, LISTS.eval("user_num = user_id - 1").drop(columns="user_id"), None),
    ],
    ids=["other name", "in both", "empty", "numbers of a model"],
)  # fmt: skip
def test_a_column_is_offered_as_the_id_only_if_its_values_match(history, lists, offer):
    message = question(history, lists)
    assert (
        (f'Did you mean "{offer}", whose' in message) if offer else ("Did you mean" not in message)
    )


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"lists": LISTS.assign(item_id=LISTS.item_id.map("{:05}".format))}, "leading zeros"),
        ({"lists": LISTS.assign(user_id=LISTS.user_id.map("{:05}".format))}, "leading zeros"),
        ({"items": ITEMS.assign(item_id=ITEMS.item_id.map("{:05}".format))}, "leading zeros"),
        (
            {"history": HISTORY[HISTORY.item_id < 200], "items": ITEMS[:200]},
            "Give the whole catalogue",
        ),
        ({"lists": LISTS.assign(user_id=LISTS.user_id - 1)}, "inputs: the lists have 0 where"),
    ],
)
def test_ids_that_do_not_match_are_refused_with_their_cause(changes, cause):
    message = question(model="int_audit__served_errors", **changes)
    assert cause in message
    assert ("0..n-1" in message) == ("have 0" in cause)


def test_users_who_are_mostly_other_people_are_not_blamed_on_spelling():
    users = pd.DataFrame({"user_id": range(59, 200), "plan": "free"})
    with pytest.raises(
        AuditError, match=r"It has 2 of those 60 users. Give a table that has the others"
    ):
        shelves.audit(HISTORY, LISTS, users=users, groups=["plan"])


def test_a_headerless_row_is_no_header(tmp_path):
    (path := tmp_path / "users.csv").write_text("1,age,20\n1,gender,M\n2,gender,F\n")
    with pytest.raises(
        AuditError, match=r"seems to have no header, since line 1 is 1,age,20. Name its 3"
    ):
        shelves.audit(HISTORY, LISTS, users=path, groups=["gender"])


def test_lists_as_triplets_and_as_records_with_an_id(tmp_path):
    scored = LISTS.assign(score=1 / LISTS["rank"]).drop(columns="rank")
    records = {
        user: [{"Id": str(item), "Score": score} for item, score in own.items()]
        for user, own in by_user(scored, "score").items()
    }
    assert slots(records) == TOP
    (path := tmp_path / "lists.json").write_text(json.dumps(records))
    variables = {"audit_inputs": {"served_lists": {"path": str(path)}}}
    built = Built(variables, "stg_audit__served_lists", interactions=HISTORY, items=ITEMS)
    found = built.tables["stg_audit__served_lists"].to_pandas().query("rank <= 10")
    assert (
        sorted(zip(found.user_id.map(int), found.item_id.map(int), found["rank"], strict=True))
        == TOP
    )


def test_triplets_nested_items_a_field_and_padding_give_the_figure_of_plain_tables():
    events = ITEMS.rename(columns={"category": "item_category"}).to_dict("records")
    events.append({"item_id": 1, "item_category": "(not set)"})
    events = pd.DataFrame({"event": 1, "items": [events[:900], events[800:], []]})
    padding = {"id": "[PAD]", "score": float("-inf")}
    results = {
        user: [*({"id": str(item), "score": 0.5} for item in own.item_id[:8]), padding]
        for user, own in LISTS.groupby("user_id")
    }
    result = shelves.audit(
        [(user, item, 4.0) for user, item in HISTORY.values.tolist()],
        pd.DataFrame(results.items(), columns=["user_id", "results"]),
        items=events,
        columns={"item_id": "results.id", "category": "item_category"},
    )
    assert excess(result) == pytest.approx(naive_excess(HISTORY, LISTS.query("rank <= 8")))
    assert set(result.bias_disparity.category) == set(shelves.CATEGORIES)
    assert dict(result.input_problems[["problem", "problem_count"]].values) == {"padding": 60}


def test_the_summary_says_how_the_data_was_read():
    history = HISTORY.assign(t_dat=TIMES, price=1.5, shop="a")
    lists = SCORED.assign(request=REQUESTS)
    result = shelves.audit(history, lists, options={"interactions": {"keep": {"shop": "a"}}})
    assert excess(result) == pytest.approx(naive_excess(HISTORY, FIVE))
    assert uses(result, "interactions") == {
        "user_id": "user_id", "item_id": "item_id", "t_dat": "occurred_at", "price": None, "shop": "keep",
    }  # fmt: skip
    assert (
        "Read with times from interactions.t_dat; the order from served_lists.score; "
        "each list from served_lists.request; not used: interactions.price."
    ) in unmarked(result)


@pytest.mark.integration
def test_the_manuals_ways_to_audit_rows_without_users_or_order_work(tmp_path, monkeypatch):
    page = (ROOT / "docs" / "inputs.md").read_text(encoding="utf-8")
    section = page.partition("## My log has no user id")[2].partition("\n## ")[0]
    of_slots, of_impressions = re.findall("```python\n(.*?)```", section, re.S)
    names = {"pd": pd, "bias_audit": bias_audit, "items": ITEMS, "log": LISTS[["item_id"]]}
    exec(of_slots, names)
    assert excess(names["result"]) == pytest.approx(4 * (LISTS.item_id <= shelves.SIZE).mean() - 1)

    monkeypatch.chdir(tmp_path)
    chosen, shown = (own.groupby("user_id").item_id.agg(list) for own in (HISTORY, LISTS))
    (tmp_path / "behaviors.tsv").write_text(
        "".join(
            f"{user}\tU\t11/11/2019\t{' '.join(map(str, own))}\t{' '.join(f'{i}-{i % 2}' for i in shown[user])}\n"
            for user, own in chosen.items()
        )
    )
    exec(of_impressions, names)
    assert excess(names["result"]) == pytest.approx(naive_excess(HISTORY, LISTS))
    assert "top_slots" not in set(names["result"].caveats.caveat)


def _leaking_log():
    """Two lists for each user push Art, and most of the history is clicks on them."""
    shop = Shop()
    days = [shop.drawn(10, 0.4).assign(served_at=SERVED_AT + pd.Timedelta(days=n)) for n in (0, 1)]
    lists, earlier = pd.concat(days, ignore_index=True), shop.history(2)
    history = pd.concat(
        [
            earlier.assign(occurred_at=shop.times(earlier, -50, -1)),
            lists[["user_id", "item_id"]].assign(occurred_at=shop.times(lists, 2, 9)),
        ]
    )
    return history, lists


def _pushed_log():
    shop = Shop()
    history, lists = shop.history(), shop.candidates(0.85).assign(served_at=SERVED_AT)
    ratings = shop.random.integers(1, 6, len(history))
    return history.assign(occurred_at=shop.times(history, -50, -1), rating=ratings), lists


def _fair_log():
    shop = Shop()
    history = shop.history()
    lists = pd.concat([shop.drawn(10).assign(algorithm=name) for name in "ab"], ignore_index=True)
    lists = lists.assign(score=1 / lists["rank"], served_at=SERVED_AT)
    return history.assign(occurred_at=shop.times(history, -50, -1)), lists


@pytest.mark.integration
@pytest.mark.parametrize(
    ("log", "passes"), [(_leaking_log, False), (_pushed_log, False), (_fair_log, True)]
)
def test_whatever_the_optional_columns_are_called_the_verdict_is_the_same_or_withheld(log, passes):
    history, lists = log()
    clean = shelves.audit(history, lists)
    assert clean.passed == passes
    optional = sorted({*history.columns, *lists.columns} - {"user_id", "item_id"})

    def verdicts(result):
        return result.passed, sorted(
            result.bias_disparity[["algorithm", "category", "verdict"]].values.tolist()
        )

    @settings(max_examples=8, derandomize=True, deadline=None, database=None)
    @given(
        st.dictionaries(st.sampled_from(optional), st.text("kéß名 _-'\"9", max_size=6), min_size=1)
    )
    def check(names):
        names = {old: f"{new}{place}x" for place, (old, new) in enumerate(names.items())}
        try:
            result = shelves.audit(history.rename(columns=names), lists.rename(columns=names))
        except AuditError as error:
            assert names["algorithm"].strip() in str(error)
        else:
            assert verdicts(result) == verdicts(clean)

    check()
