"""Rows that may be no choice, may have come from the lists, or were matched as typos are told by their effect."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from support import movielens
from support.bookshop import excess
from support.shelves import SIZE, Shop, audit, naive_excess
from support.words import unmarked

pytestmark = pytest.mark.integration

SHOP = Shop()
HISTORY, PUSHED, FAIR = SHOP.history(), SHOP.drawn(10, 0.3), SHOP.drawn(10)
SHOWN = SHOP.drawn(54, 0.3).drop(columns="rank")


def messages(result):
    return dict(result.caveats[["caveat", "message"]].values)


@pytest.mark.parametrize(
    ("column", "choice", "others"),
    [
        ("clk", 1, [0]),
        ("rating", 1.0, [0.0]),
        ("response", True, [None]),
        ("typ", "Kauf", ["Einblendung"]),
        ("typ", "Kauf", ["Einblendung A", "Einblendung B"]),
        ("event_name", "purchase", ["view_item_list", "view_promotion"]),
    ],
)
def test_a_kind_of_row_that_hides_a_finding_is_named_and_keep_answers(column, choice, others):
    kinds = np.resize(np.array(others), len(SHOWN))
    history = pd.concat([HISTORY.assign(**{column: choice}), SHOWN.assign(**{column: kinds})])
    result = audit(history, PUSHED)
    assert result.findings.empty and not result.passed
    [message] = messages(result).values()
    right = naive_excess(HISTORY, PUSHED)
    assert message.startswith(f"{column} is ") and "in 73% of the rows" in message
    assert f"{naive_excess(history, PUSHED):+.0%} for everyone, but {right:+.0%} without" in message

    kept = audit(
        history,
        PUSHED,
        options={"interactions": {"keep": json.loads(re.search("{.*}", message)[0])}},
    )
    assert excess(kept) == pytest.approx(right)
    assert kept.caveats.empty


def test_a_kind_of_row_that_makes_a_finding_is_named_until_every_kind_is_kept():
    refunds = SHOP.drawn(12, 3).drop(columns="rank")
    history = pd.concat([HISTORY.assign(art="A"), refunds.assign(art="R")])
    assert messages(audit(history, FAIR))["mixed_events"].startswith('art is "R" in 38%')
    assert audit(
        history, FAIR, options={"interactions": {"keep": {"art": ["A", "R"]}}}
    ).caveats.empty


@pytest.mark.parametrize(
    ("choice", "other"), [("click", "impression"), (1, 0), ("Kauf", "Einblendung")]
)
def test_impressions_that_make_the_bands_of_popularity_are_named_against_the_catalogue(
    choice, other
):
    shown = HISTORY.assign(item_id=HISTORY.item_id % 100 + 1, event=other)
    history = pd.concat([HISTORY.assign(event=choice), shown])
    bands = {"against": "catalog", "category_by": "popularity"}
    result = audit(history, FAIR, **bands)
    assert messages(result)["mixed_events"].startswith(f'event is "{other}" in 50%')
    assert not result.passed

    alike = history.assign(event=np.random.default_rng(0).choice(["web", "app"], len(history)))
    assert "mixed_events" not in messages(audit(alike, FAIR, **bands))


def test_columns_with_the_same_tastes_or_that_describe_users_or_items_raise_nothing():
    count = len(HISTORY)
    history = HISTORY.assign(
        channel=SHOP.random.choice(["web", "app"], count, p=[0.9, 0.1]),
        weekday=SHOP.random.integers(0, 7, count),
        likes_art=SHOP.tastes[HISTORY.user_id - 1, 0] > 0.25,
        department=(HISTORY.item_id - 1) // SIZE,
    )
    result = audit(history, FAIR)
    assert result.passed and result.caveats.empty


def test_the_ratings_and_weekdays_of_movielens_raise_nothing(outside):
    folder = outside("data/ml-100k")
    choices, items, users = movielens.hundred_thousand(folder)
    choices = choices.assign(
        stars=pd.read_csv(folder / "u.data", sep="\t", header=None)[2],
        weekday=pd.to_datetime(choices.occurred_at, unit="s").dt.day_name(),
    ).sample(frac=1, random_state=0)
    is_listed = choices.groupby("user_id").cumcount() < 10
    lists = movielens.ranked(choices[is_listed])
    result = audit(choices[~is_listed], lists, items=items, users=users, groups=["gender", "age"])
    assert "mixed_events" not in messages(result)
    result = audit(
        choices[~is_listed], lists, items=items, against="catalog", category_by="popularity"
    )
    assert "mixed_events" not in messages(result)


def test_without_times_the_verdict_without_the_listed_choices_is_told():
    lists, earlier = SHOP.drawn(30, 0.3), SHOP.history(3)
    history = pd.concat([earlier, lists.query("rank <= 12").drop(columns="rank")])
    result = audit(history, lists, list_length=30)
    unlisted = earlier.merge(lists, how="left").query("rank.isna()")
    assert result.findings.empty and not result.caveats.can_hide.any()
    assert re.match(
        rf"40% of the slots .* but \{naive_excess(unlisted, lists):+.0%} without those choices",
        messages(result)["history_follows_lists"],
    )
    assert "Can the data be trusted? Partly." in unmarked(result)


def test_lists_of_what_people_buy_again_pass():
    again = pd.concat([HISTORY.groupby("user_id").head(4), FAIR.query("rank <= 6")])
    result = audit(HISTORY, movielens.ranked(again.drop_duplicates(["user_id", "item_id"])))
    assert result.passed and result.caveats.empty


BOOKS = pd.DataFrame(
    {
        "item_id": range(4),
        "title": ["Microeconomics", "Public Finance", "Renaissance Painting", "Modern Sculpture"],
        "category": ["Biz", "Biz", "Art", "Art"],
    }
)


@pytest.mark.parametrize(
    ("answers", "is_told"),
    [
        ([["Macroeconomics", "Modern Sculpture"]], True),
        ([["Microeconomcis", "Modern Sculptrue"], ["Public Finance", "Modern Sculpture"]], False),
    ],
)
def test_typos_that_could_turn_a_verdict_are_told(answers, is_told):
    lists = {user: answers[user % len(answers)] for user in range(200)}
    result = audit(dict.fromkeys(lists, (1, 2)), lists, items=BOOKS, match="title")
    assert excess(result) == 0
    assert ("matched as typos" in messages(result).get("unmatched_titles", "")) == is_told
    assert result.caveats.query("caveat == 'unmatched_titles'").can_hide.any() == is_told
