"""Lists that name items by title give the audit of their ids, or say what could not be found."""

import random
from collections import Counter

import bias_audit
import pandas as pd
import pytest
from bias_audit import AuditError
from bias_audit.inprocess.preflight import check_settings
from bias_audit.titles.catalog import Catalog
from bias_audit.titles.typos import TypoIndex
from rapidfuzz.distance import OSA
from support.answers import answer, mistyped, rewritten
from support.audits import Built
from support.bookshop import CATEGORIES, SHOWN, USERS, audit, excess, inputs, problems, rows
from support.words import unmarked

FILMS = [
    "Matrix, The (1999)", "Hamlet (1948)", "Hamlet (1996)", "Toy Story (1995)", "Toy Story 2 (1999)",
    "Alien (1979)", "Predator (1987)", "Seven (Se7en) (1995)", "Godfather: Part II, The (1974)", "Heat (1995)",
    "Cité des enfants perdus, La (1995)", "Star Wars: Episode IV - A New Hope (1977)", "Class of 1984 (1982)",
    "Shawshank Redemption, The (1994)", "Twelve Monkeys (1995)", "Fried Rice", "Fried Mice", "Vitamin C", "七人の侍",
    "Men's Running Shoes", "USB-C Cable", "Hurt (Johnny Cash)", "Terminator 2: Judgment Day (1991)",
]  # fmt: skip


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("the matrix", "Matrix, The (1999)"),
        ("Matrix (2000)", "Matrix, The (1999)"),
        ("**The Matrix** (1999) - a classic", "Matrix, The (1999)"),
        ("The Matrix: because you liked films that bend the mind", "Matrix, The (1999)"),
        ("Teh Matrix", "Matrix, The (1999)"),
        ("Hamlet, 1996", "Hamlet (1996)"),
        ("Hamlet", "ambiguous"),
        ("Hamlet (2000)", "invented"),
        ("Toy Stroy", "Toy Story (1995)"),
        ("Toy Story II", "Toy Story 2 (1999)"),
        ("Toy Story 3", "invented"),
        ("Toy Story (1999)", "invented"),
        ("Aliens", "invented"),
        ("Predators", "invented"),
        ("Predator: Badlands", "invented"),
        ("Se7en", "Seven (Se7en) (1995)"),
        ("The Godfather Part 2", "Godfather: Part II, The (1974)"),
        ("The Godfather Part III", "invented"),
        ("Heart", "invented"),
        ("Haet (1995)", "Heat (1995)"),
        ("la cite des enfants perdus", "Cité des enfants perdus, La (1995)"),
        ("Star Wars (1977)", "Star Wars: Episode IV - A New Hope (1977)"),
        ("Star Wars: Episode V - A New Hope", "invented"),
        ("Class of 1984", "Class of 1984 (1982)"),
        ("Shawshenk Redemtion", "Shawshank Redemption, The (1994)"),
        ("12 Monkeys", "Twelve Monkeys (1995)"),
        ("Fried Dice", "ambiguous"),
        ("Vitamin D", "invented"),
        ("「七人の侍」", "七人の侍"),
        ("???", "invented"),
        ("Women's Running Shoes", "invented"),
        ("USB-A Cable", "invented"),
        ("Johnny Cash", "invented"),
        ("The Predator", "invented"),
        ("**Predator**: Badlands", "invented"),
        ("**Hamlet** - 2021", "invented"),
        ("Heat (1995), Alien (1979)", "invented"),
        ("Hamlet (Drama, 1948)", "Hamlet (1948)"),
        ("Title: Heat (1995)", "Heat (1995)"),
        ("[Heat](heat.html)", "Heat (1995)"),
        ("Heat by Michael Mann", "Heat (1995)"),
        ("Heat - A mob story", "Heat (1995)"),
        ("Terminator 2", "Terminator 2: Judgment Day (1991)"),
    ],
)
def test_a_title_finds_its_item_and_no_remake_or_sequel(line, expected):
    found, outcome = Catalog(enumerate(FILMS)).find(line)
    assert (found[0].title if outcome in ("exact", "typo") else outcome) == expected


def test_what_follows_a_dash_is_an_author_only_where_many_titles_have_one():
    catalog = Catalog(enumerate(FILMS))
    lines = ["Heat - Michael Mann", "Alien – Ridley Scott (1979)", "Hamlet—Kenneth Branagh (1996)"]
    found = [items[0].title for items, _ in catalog.find_all(lines)]
    assert found == ["Heat (1995)", "Alien (1979)", "Hamlet (1996)"]
    assert catalog.find_all(["Predator - Badlands", *FILMS])[0] == ([], "invented")


def test_the_index_of_typos_finds_what_comparing_every_name_would():
    draw, index = random.Random(0), TypoIndex()
    names = {"".join(draw.choices("abc", k=draw.randint(4, 22))) for _ in range(1000)}
    for name in names:
        index.add([name])
    for name in sorted(names):
        for _ in range(draw.randint(1, 2)):
            name = mistyped(name, draw)
        for edits, shortest in ((1, 4), (2, 15)):
            near = [
                [n] for n in sorted(names) if len(n) >= shortest and OSA.distance(name, n) <= edits
            ]
            assert index.near([name], edits) == near


@pytest.mark.parametrize(
    "value",
    [
        "Sure:\r\n1. Heat, The\r\n   - A thriller\r\n2) Up 2\r\nEnjoy!",
        "- Heat, The\n• Up 2\n\nMore?",
        "My picks:\nHeat, The\nUp 2\n",
        "Try these: 1. Heat, The 2. Up 2",
        '["Heat, The", "Up 2"]',
        '```json\n[\n  "Heat, The",\n  "Up 2"\n]\n```',
        ["1. Heat, The", "2. Up 2"],
        "['Heat, The'\n 'Up 2']",
        'Sure: {"picks": ["H\\u00e9at, The", "Up 2"]}',
        '[{"title": "The Heat", "year": 2013, "why": "x"}, {"title": "Up 2"}]',
        "Two films:\nHeat, The (2013), and Up 2 (2030).",
        "<think>\n1. Up 2\n2. Down\n</think>\n1. The Heat\n2. Up 2",
        "- **The Heat**\n  - Why: good\n- **Up 2**\n  - Why: better",
        "Picks:\n\n| # | Author | **Title** |\n|---|:--|---|\n| 1 | Up 2 | The Heat |\n| 2 | Mann | *Up 2* |\n\nEnjoy!",
        "1. The Heat\n2. Up 2\n\nAt a glance:\n| Mood | Pick |\n|---|---|\n| Calm | Up 2 |",
        "Nr | Werk | Year\n--- | --- | ---\n1. | The Heat | 2013\n2. | Up 2 | soon",
    ],
)
def test_an_answer_is_split_into_its_titles(value):
    built = Built(
        {"audit_inputs": {"served_lists": {"match": "title"}}},
        "stg_audit__served_lists",
        interactions={"u": ["a"]},
        items=[
            {"item_id": i, "title": t, "category": "A"}
            for i, t in (("a", "The Heat"), ("b", "Up 2"))
        ],
        served_lists=[{"user_id": "u", "response": value}],
    )
    slots = built.tables["stg_audit__served_lists"].select(["rank", "item_id"]).to_pylist()
    assert sorted(tuple(slot.values()) for slot in slots) == [(1, "a"), (2, "b")]


TITLES = {item: f"Book of {name} {item}, The (2001)" for item, name in CATEGORIES.items()}
ITEMS = inputs()["items"].assign(title=list(TITLES.values()))


def by_title(lists, **options):
    titled = {user: [TITLES.get(item, item) for item in own] for user, own in lists.items()}
    return audit(**{"items": ITEMS, "served_lists": titled, "match": "title", **options})


def test_unmatched_titles_keep_their_places_leave_the_figures_and_are_counted_by_group():
    items = pd.concat([ITEMS, ITEMS[:1].assign(item_id=99, title="Book of Art 0, The (1950)")])
    lists = {
        **SHOWN,
        **{user: ["No Such Book", "The Book of Art 0", *SHOWN[user][2:]] for user in USERS[::2]},
    }
    result = by_title(
        lists,
        items=items,
        users={u: "ab"[u % 2] for u in USERS},
        groups=["plan"],
        policy={"min_group_size": 10},
    )
    assert excess(result) == pytest.approx((320 / 360) / 0.5 - 1)
    assert set(result.bias_disparity.category) == {"Art", "Biz"}
    counts = result.unmatched_titles.set_index("user_group")
    assert counts[["slot_count", "invented_count", "ambiguous_count", "unmatched_share"]].T.to_dict("list") == {
        "all": [400, 20, 20, 0.1], "a": [200, 20, 20, 0.2], "b": [200, 0, 0, 0],
    }  # fmt: skip
    left = result.query(
        "select * exclude (item_id) from title_matches where item_id is null order by 1"
    )
    assert left.fillna("").values.tolist() == [
        ["No Such Book", "invented", "", 20],
        ["The Book of Art 0", "ambiguous", "Book of Art 0, The (2001) | Book of Art 0, The (1950)", 20],
    ]  # fmt: skip
    assert problems(result) == {"unmatched_title": 40, "slots_cut": 400}
    caveated = result.bias_disparity.query("caveats == 'unmatched_titles'")
    assert set(caveated.user_group) == {"a"}


def test_invented_titles_withhold_a_pass_only_when_they_could_turn_it():
    fair = {user: [1, 20, 2, 21, 3, 22, 4, 23, 5, 24][:: 1 - 2 * (user % 2)] for user in USERS}

    def invented(count):
        return by_title(
            {u: [*own[:8], "Up", "Down"] if u < count else own for u, own in fair.items()}
        )

    assert (invented(2).passed, len(invented(2).caveats)) == (True, 0)
    result = invented(24)  # If all 12% were Art, it would be +12%.
    assert excess(result) == pytest.approx(0)
    assert (result.passed, list(result.caveats.caveat)) == (False, ["unmatched_titles"])
    assert "fill up to 12% of the slots of a group" in unmarked(result)


@pytest.mark.integration
def test_leaving_out_unknown_does_not_clear_the_caveat_for_ids_that_nobody_knows():
    lists = rows({user: [1, 20, 2, 21, 3, 22, 91, 92, 93, 94] for user in USERS})
    result = audit(served_lists=lists, exclude_categories=["(unknown)"])
    assert not result.passed
    assert result.caveats[["caveat", "measured"]].values.tolist() == [["unknown_items", 0.4]]
    # Items that users chose are real, and leaving them out is a choice of scope.
    history = pd.concat([inputs()["interactions"], rows({0: [91, 92, 93, 94]})])
    assert audit(
        interactions=history, served_lists=lists, exclude_categories=["(unknown)"]
    ).caveats.empty


def test_answers_with_two_numbered_lists_are_a_question():
    answers = dict.fromkeys(USERS, "You read:\n1. A\n2. B\nSo try:\n1. C\n2. D")
    with pytest.raises(AuditError, match="several numbered lists"):
        audit(items=ITEMS, served_lists=answers, match="title")


@pytest.mark.integration
def test_titles_given_as_ids_are_told_so_and_ids_given_as_titles_too():
    draw = random.Random(0)
    slots = rows(SHOWN).assign(item_id=lambda slots: slots.item_id.map(TITLES))
    answers = {user: answer([TITLES[item] for item in own], draw) for user, own in SHOWN.items()}
    for lists in (slots, answers):
        with pytest.raises(AuditError, match=r'titles\. Pass match="title"'):
            audit(items=ITEMS, served_lists=lists)
        assert excess(audit(items=ITEMS, served_lists=lists, match="title")) == pytest.approx(0.8)
    with pytest.raises(AuditError, match="Only 0% of the titles"):
        audit(items=ITEMS, match="title")
    with pytest.raises(AuditError, match='items has no column "title"'):
        audit(match="title")


@pytest.mark.parametrize(
    ("engine", "is_standalone"), [("duckdb", False), ("postgres", True), ("spark", True)]
)
def test_match_is_refused_by_name_where_no_python_runs(engine, is_standalone):
    given = {name: {"ref": name} for name in inputs()}
    given["served_lists"]["match"] = "title"
    with pytest.raises(AuditError, match=r"served_lists\.match is title, which needs Python"):
        check_settings({"audit_standalone": is_standalone, "audit_inputs": given}, engine)


@pytest.fixture(scope="module")
def films(outside):
    """MovieLens 1M's, and real ones of later years to stand for the invented, which is harder than nonsense."""
    options = {"sep": "::", "engine": "python", "encoding": "latin-1"}
    items = pd.read_csv(
        outside("data/ml-1m/movies.dat"), names=["item_id", "title", "category"], **options
    )
    later = pd.read_csv(outside("data/ml-latest-small/movies.csv")).title
    return items, later[later.str.contains(r"\(20(?:0[2-9]|1\d)\)$")].tolist()


def test_every_movielens_title_as_a_language_model_writes_it(films):
    (items, later), draw = films, random.Random(0)
    pairs = items[["item_id", "title"]].values.tolist()
    catalog, outcomes = Catalog(pairs), Counter()
    for item, title in pairs * 5 + [
        (None, title) for title in draw.sample(later, len(pairs) * 5 // 19)
    ]:
        found, _ = catalog.find(rewritten(title, draw))
        outcomes[
            "left" if len(found) != 1 else "right" if found[0].item_id == item else "wrong"
        ] += 1
    right, wrong = outcomes["right"] / (5 * len(pairs)), outcomes["wrong"] / outcomes.total()
    print(f"{right:.2%} of the real ones matched, and {wrong:.2%} of all matched wrongly")
    assert right >= 0.97
    assert wrong < 0.005


@pytest.mark.parametrize("yearless_share", [0.2, 1])
def test_movielens_answers_give_the_excess_of_their_ids(films, outside, yearless_share):
    """Each list is ten of the user's own films, held out. Horror has many remakes, which need their years."""
    (items, later), draw = films, random.Random(0)
    ratings = pd.read_csv(outside("data/ml-1m/ratings.dat"), sep=":", header=None, usecols=[0, 2])
    ratings.columns = ["user_id", "item_id"]
    held_out = ratings.groupby("user_id").sample(10, random_state=0)
    titles = dict(items[["item_id", "title"]].values)
    lists = {
        user: [None if draw.random() < 0.05 else item for item in own]
        for user, own in held_out.groupby("user_id").item_id
    }
    answers = {
        user: answer(
            [
                rewritten(titles.get(item) or draw.choice(later), draw, yearless_share)
                for item in own
            ],
            draw,
        )
        for user, own in lists.items()
    }
    truth = rows(lists).astype({"item_id": "Int64"})
    shared = {
        "interactions": ratings.drop(held_out.index),
        "items": items,
        "category_separator": "|",
    }
    found = bias_audit.audit(**shared, served_lists=answers, match="title")
    expected = bias_audit.audit(**shared, served_lists=truth.dropna())

    slots = found.query(
        "select user_id::int as user_id, rank, try_cast(item_id as int) as found from recommendations"
    )
    both = truth.merge(slots, how="left").astype({"found": "Int64"})
    is_right = (both.found == both.item_id).fillna(False)
    right, wrong = is_right.sum() / both.item_id.count(), (both.found.notna() & ~is_right).mean()
    cells = [one.bias_disparity.set_index("category").excess_disparity for one in (found, expected)]
    gaps = (cells[0] - cells[1]).abs()
    print(f"{right:.2%} matched, {wrong:.2%} wrongly, and each excess is within {gaps.max():.4f}")
    assert wrong < 0.005
    if yearless_share < 1:
        assert right >= 0.97
        assert gaps.max() <= 0.02
    else:
        moved = found.bias_disparity.set_index("category")[gaps > 0.02]
        assert "Horror" in moved.index
        assert moved.caveats.str.contains("unmatched_titles").all()
