"""What strangers' files and Python programs hold gives the right figure, or advice that leads to it."""

import json

import bias_audit
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from bias_audit import AuditError, Repair
from implicit.als import AlternatingLeastSquares
from scipy.sparse import csr_array, csr_matrix
from support.audits import Built, staged
from support.bookshop import CATEGORIES, CHOSEN, SHOWN, USERS, audit, excess, inputs, problems, rows
from support.runs import Runs, shown, tilted

RIGHT = pytest.approx(0.8)
ITEMS, GRID = inputs()["items"], np.array(list(SHOWN.values()))
SCORES = np.tile(np.arange(20.0, 0, -1), (40, 1))
MATRIX = np.array([np.isin(range(40), own) for own in CHOSEN.values()], int)


def refusal(**changes):
    with pytest.raises(AuditError) as error:
        audit(**changes)
    return str(error.value)


def checked(variables=None, **changes):
    return Built(variables or {}, "int_audit__input_errors", **inputs() | changes)


class Tensor:
    """Stands for PyTorch's, which is too large to install for this."""

    __dlpack__ = None

    def __init__(self, array):
        self.tolist = array.tolist


@pytest.mark.integration
def test_dicts_and_a_sparse_matrix_are_read():
    result = audit(
        interactions=(USERS, csr_matrix(MATRIX)),
        items=CATEGORIES,
        users={user: "ab"[user % 2] for user in USERS},
        served_lists=(Tensor(np.array(USERS)), Tensor(GRID), SCORES.astype("f2")),
        groups=["plan"],
    )
    assert excess(result) == RIGHT
    assert dict(result.cohorts[["user_group", "user_count"]].values) == {
        "all": 40,
        "a": 20,
        "b": 20,
    }

    users = {user: {"plan": "a", "age": 3} for user in USERS}
    result = audit(
        interactions=csr_array(MATRIX),
        items=pd.Series(CATEGORIES),
        users=users,
        groups=["plan", "age"],
    )
    assert (excess(result), set(result.cohorts.user_group)) == (RIGHT, {"all", "a", "3"})
    assert "names several of its columns" in refusal(users={1: "a"}, groups=["plan", "age"])
    assert "40 by 40, for 3 user ids" in refusal(interactions=([1, 2, 3], csr_array(MATRIX)))


@pytest.mark.integration
def test_a_dense_matrix_is_refused_and_its_advice_works():
    pivoted = pd.DataFrame(MATRIX).rename_axis("user_id")
    for dense in (MATRIX, MATRIX > 0, MATRIX * 4.5, MATRIX * 4, MATRIX.tolist()):
        assert "scipy.sparse" in refusal(interactions=(USERS, dense))
    assert "scipy.sparse" in refusal(served_lists=pivoted)
    assert excess(audit(interactions=(USERS, csr_array(MATRIX * 4.5)))) == RIGHT


def test_zeros_and_gaps_of_a_pivoted_history_are_no_choices():
    pivoted = pd.DataFrame(MATRIX * 4.0)
    gapped = pivoted.mask(pivoted == 0)
    expected = sorted((str(user), str(item)) for user, own in CHOSEN.items() for item in own)
    for history in (pivoted.to_dict("index"), gapped.to_dict("index"), csr_array(gapped.values)):
        assert staged("interactions", "user_id, item_id", rows=history)[0] == expected
    assert "scipy.sparse" in refusal(interactions=(USERS, gapped.values))


def test_a_series_of_whole_numbers_is_read_by_its_names_or_asked_about():
    def lists(**names):
        return {user: pd.Series(range(20), own[::-1], **names) for user, own in SHOWN.items()}

    assert "series.to_dict() for scores" in refusal(served_lists=lists())
    assert "Series of ranks" in refusal(served_lists=lists(name="rank"))
    scores = {user: own.to_dict() for user, own in lists().items()}
    assert "Is the lowest number the top" in refusal(served_lists=scores)
    assert excess(audit(served_lists=scores, columns={"score": "score"})) == RIGHT
    named = {user: own[::-1] for user, own in lists(name="item_score").items()}
    assert staged("served_lists", "item_id, score", rows=named)[0][0] == ("1", 19)
    by_row = {user: own.item_id.rename("sku") for user, own in rows(SHOWN).groupby("user_id")}
    assert staged("served_lists", "item_id, rank", rows=by_row)[0][0] == ("1", 1)


def test_implicit_fills_short_lists_with_liked_items_which_are_padding():
    liked = csr_matrix(np.array([np.roll(np.arange(12) < 6, user) for user in USERS], "f4"))
    model = AlternatingLeastSquares(factors=2, iterations=2, random_state=0)
    model.fit(liked, show_progress=False)
    item_ids, scores = model.recommend(np.array(USERS), liked, N=10)
    assert liked.toarray()[np.array(USERS)[:, None], item_ids].sum() == 160

    result = audit(interactions=liked, served_lists=(USERS, item_ids, scores))
    slots = result.recommendations
    assert (len(slots), problems(result)["padding"]) == (240, 160)
    assert not liked.toarray()[slots.user_id.astype(int), slots.item_id.astype(int)].any()


@pytest.mark.parametrize("rank", ["0", "21 - rank"])
@pytest.mark.integration
def test_a_trec_run_goes_by_its_scores(rank, tmp_path):
    run = rows(SHOWN).eval(f"score = 1 / rank\nrank = {rank}").assign(q="Q0", tag="bm25")
    run[["user_id", "q", "item_id", "rank", "score", "tag"]].to_csv(
        tmp_path / "run", sep=" ", header=False, index=False
    )
    result = audit(served_lists=tmp_path / "run")
    assert (excess(result), len(result.hidden_splits)) == (RIGHT, 0)


@pytest.mark.integration
def test_categories_joined_by_commas_are_a_question_and_a_name_with_a_comma_is_not():
    joined = ITEMS.assign(category=ITEMS.category.mask(ITEMS.item_id == 0, "Art, Biz"))
    assert 'Pass category_separator=","' in refusal(items=joined)
    assert excess(audit(items=joined, category_separator=",")) == RIGHT
    checked({"audit_inputs": {"items": {"category_separator": ""}}}, items=joined)
    checked(items=ITEMS.assign(category=["Home, Garden", "Home", "Art", "Toys, Games"] * 10))

    mixes = [f"{one};{other}" for one in "abcde" for other in "vwxyz"]
    assert 'separator=";"' in refusal(items=ITEMS.assign(category=(mixes * 2)[:40]))


def test_missing_users_do_not_become_one_user_and_namibia_stays():
    nobody = pd.DataFrame({"user_id": ["NULL", "\\N", "nan", "?", "NA"], "item_id": 1, "rank": 1})
    users = pd.DataFrame({"user_id": USERS, "country": ["NA", "NULL", "?", "\\N"] * 10})
    given = {name: pd.concat([inputs()[name], nobody]) for name in ("interactions", "served_lists")}
    result = audit(**given, users=users, groups=["country"])
    assert dict(result.cohorts[["user_group", "user_count"]].values) == {
        "all": 40,
        "NA": 10,
        "(unknown)": 30,
    }
    assert (problems(result)["missing_id"], problems(result)["missing_attribute"]) == (5, 30)


@pytest.mark.integration
def test_history_and_acceptances_of_the_label_one_point_zero_still_match():
    runs = Runs()
    runs.run(shown(tilted(8)), genders=lambda user: ["1", "1.0", "2"][user % 3])
    assert runs.values("user_group, status", "findings where user_group != 'all'") == [
        ("1", "new"),
        ("2", "new"),
    ]
    for name in (
        "audit_history",
        "audit_check_history",
        "audit_story_history",
    ):  # As a release that kept the decimals stored it.
        stored = runs.stored[name]
        labels = pa.array(
            [label + ".0" * label.isdigit() for label in stored["user_group"].to_pylist()]
        )
        runs.stored[name] = stored.set_column(
            stored.column_names.index("user_group"), "user_group", labels
        )

    accepted = [{"user_group": "1.0", "reason": "known", "expires": "2999-01-01"}]
    runs.run(shown(tilted(8)), genders=lambda user: [1.0, 1.0, 2.0][user % 3], accepted=accepted)
    assert runs.values("user_group, status, is_accepted", "findings where user_group != 'all'") == [
        ("1", "persisting", True),
        ("2", "persisting", False),
    ]


@pytest.mark.integration
def test_a_repair_knows_a_group_with_or_without_its_decimals(tmp_path):
    users = pd.DataFrame({"user_id": USERS, "tier": 1.0})
    repair = {"type": "rerank", "base": "served", "attribute": "tier", "compare_strengths": []}
    audit(users=users, groups=["tier"], algorithms={"fair": repair}).save_repair(
        "fair", tmp_path / "r.json"
    )
    loaded = Repair.load(tmp_path / "r.json")
    assert (
        loaded.rerank(SHOWN[0], user_group=1.0)
        == loaded.rerank(SHOWN[0], user_group="1")
        != SHOWN[0][:10]
    )


@pytest.mark.integration
def test_codes_for_no_age_get_a_note_whose_advice_works():
    users = pd.DataFrame({"user_id": USERS, "age": [-1, 999.0, 20, 40] * 10})
    options = {"users": users, "groups": ["age"], "bands": {"Age": [30]}}
    assert problems(audit(**options))["odd_number"] == 20
    result = audit(**options, options={"users": {"missing_values": {"age": [-1, 999]}}})
    assert "odd_number" not in problems(result)
    assert result.cohorts.set_index("user_group").user_count["(unknown)"] == 20


@pytest.mark.integration
def test_bands_cut_a_column_of_items_and_a_misspelt_key_is_refused():
    items = ITEMS.assign(price=np.where(ITEMS.category == "Art", 899, 999) + ITEMS.item_id % 2)
    for bands in ({"bands": {"price": [950]}}, {"options": {"items": {"bands": {"price": [950]}}}}):
        result = audit(items=items, category_by="price", **bands)
        assert excess(result, "under 950") == RIGHT
        assert "odd_number" not in problems(result)
    assert 'Did you mean "price"?' in refusal(
        items=items, category_by="price", bands={"prize": [950]}
    )
    checked({"audit_inputs": {"items": {"bands": {"price": [950]}}}}, items=items)  # Not in use.


def test_text_stored_as_binary_is_text(tmp_path):
    table = pa.table({"item_id": [b"\xff1", b"2"], "category": [["Comédie".encode()], [b"A"]]})
    pq.write_table(table, tmp_path / "items.parquet")
    expected = [("2", "A"), ("\\xFF1", "Comédie")]
    assert (
        staged("items", "item_id, label_1", {"path": str(tmp_path / "items.parquet")})[0]
        == expected
    )


def test_a_column_of_scores_is_never_advised_as_the_rank():
    lists = rows(SHOWN).eval("stars = 21 - rank").drop(columns="rank")
    assert 'Map it with columns={"score": NAME}' in refusal(served_lists=lists)
    assert excess(audit(served_lists=lists, columns={"score": "stars"})) == RIGHT


@pytest.mark.integration
def test_nested_categories_in_json_are_read(tmp_path):
    for nested in (lambda name: [["Books", name]], lambda name: [{"id": 1, "name": name}]):
        lines = [json.dumps({"item_id": i, "category": nested(c)}) for i, c in CATEGORIES.items()]
        (tmp_path / "items.jsonl").write_text("\n".join(lines))
        assert excess(audit(items=tmp_path / "items.jsonl")) == RIGHT


@pytest.mark.parametrize("delimiter", [",", "\t", " "])
@pytest.mark.integration
def test_a_file_with_no_header_is_told_to_name_its_columns(delimiter, tmp_path):
    rows(SHOWN).to_csv(path := tmp_path / "lists.txt", sep=delimiter, header=False, index=False)
    assert 'options["served_lists"]["names"]' in refusal(served_lists=path)
    options = {"served_lists": {"names": ["user_id", "item_id", "rank"]}}
    assert excess(audit(served_lists=path, options=options)) == RIGHT


def test_one_hot_categories_are_named_and_the_printed_code_mends_them():
    items = pd.get_dummies(ITEMS, columns=["category"], prefix="", prefix_sep="", dtype=int)
    message = refusal(items=items)
    assert "If Art and Biz are one-hot columns" in message
    assert excess(audit(items=eval(message.split("in pandas, ")[1].split(". Or")[0]))) == RIGHT


@pytest.mark.parametrize("suffix", [":0.5", "-1"])
def test_ids_with_a_score_or_a_label_joined_to_them_are_named(suffix):
    lists = {user: " ".join(f"{item}{suffix}" for item in own) for user, own in SHOWN.items()}
    for changes in (
        {"served_lists": lists},
        {"served_lists": lists, "list_separator": " "},
        {"interactions": lists},
    ):
        assert "as in item:score or N123-1. Write one row per item" in refusal(**changes)


def test_a_numpy_file_is_named_and_can_be_passed_once_loaded(tmp_path):
    np.savez(tmp_path / "lists.npz", user_id=USERS, item_ids=GRID)
    assert "pass (user_ids, item_ids)" in refusal(served_lists=tmp_path / "lists.npz")
    with np.load(tmp_path / "lists.npz") as arrays:
        assert excess(bias_audit.audit(**inputs() | {"served_lists": arrays})) == RIGHT


@pytest.mark.integration
def test_an_id_stored_as_a_float_stops_the_audit_only_where_it_can_matter():
    items = pd.concat([ITEMS, pd.DataFrame({"item_id": ["9E+05"], "category": "Art"})])
    assert excess(audit(items=items)) == RIGHT
    for item, name in (("9E+05", "interactions"), (900000, "items")):
        with pytest.raises(AuditError, match=f"In audit_inputs.{name}, the item_id 9E"):
            checked(items=items, interactions=rows({**CHOSEN, 0: [item]}))
