"""A repair's file in serving code, with lists worked out on paper."""

import json

import numpy as np
import pandas as pd
import pytest
from bias_audit import AuditError, Repair


def group(offsets=None, ordering=None):
    return {"tie_break": 0, "offsets": offsets or {}, "ordering": ordering or {}}


DOCUMENT = {
    "format_version": 2,
    "list_length": 2,
    "depth": 4,
    "score_basis": "score",
    "overlap": "full",
    "breaks_ties_by_user": False,
    "seed": 0,
    "pull": 0,
    "ordering_pull": 0,
    "mean_taste": {"A": 0.5, "B": 0.5},
    "history_weight": "pairs",
    "attributes": {"all": {"all": group()}},
    "items": {"A": ["1", "2", "5"], "B": ["3", "4", "6"]},
}
# Their standard deviation is 11.2, so neighbours are 0.89 apart.
IDS, SCORES = [1, 2, 3, 4], [40, 30, 20, 10]


@pytest.fixture
def loaded(tmp_path):
    def load(**changes):
        (tmp_path / "repair.json").write_text(json.dumps(DOCUMENT | changes))
        return Repair.load(tmp_path / "repair.json")

    return load


def test_the_offsets_of_several_attributes_add_up_at_any_scale_of_scores(loaded):
    repair = loaded(
        attributes={
            "all": {"all": group({"B": 0.3})},
            "gender": {"F": group({"B": 0.3}), "M": group()},
            "age": {"under 25": group({"B": 0.3}), "25 and over": group()},
            "gender+age": {"M+25 and over": group({"B": 5}), "F+under 25": group()},
        }
    )
    young = {"gender": "f", "age": 20, "plan": "free"}
    for scores in (SCORES, np.array(SCORES) / 1000 - 7):
        assert repair.rerank(IDS, scores, young) == [1, 3]
        assert repair.rerank(IDS, scores, young | {"age": 25}) == [1, 2]
    assert repair.rerank(IDS, SCORES, pd.Series({"gender": "M", "age": 30})) == [3, 4]
    assert (
        repair.rerank(IDS, SCORES, young | {"gender": None})
        == repair.rerank(IDS, SCORES, None)
        == [1, 2]
    )
    for user_group, message in [
        ("F", 'gender and age as user_group={"gender": ..., "age": ...}'),
        ({"gender": "F"}, "gender and age as user_group"),
        (young | {"gender": "W"}, "knows these values of gender: F, M"),
    ]:
        with pytest.raises(AuditError, match=message):
            repair.rerank(IDS, SCORES, user_group)


def test_the_pull_follows_the_history_as_the_audit_counted_it(loaded):
    """With B at three quarters, B gains 0.5 and A loses 0.5. At two thirds, that is 0.33 each."""
    repair = loaded(pull=2)
    assert repair.rerank(IDS, SCORES, history=[5, 3, 4, "6", "unknown"]) == [1, 3]
    assert repair.rerank(IDS, SCORES, history=[5, 3, 4, 4]) == [1, 2]
    assert loaded(pull=2, history_weight="events").rerank(IDS, SCORES, history=[5, 3, 4, 4]) == [
        1,
        3,
    ]
    assert repair.rerank(IDS, SCORES, history={5: 1, 6: 3}) == [1, 3]
    assert repair.rerank(IDS, SCORES, history=[]) == [1, 2]
    for history in (None, "6", [[5]], {5: -1}, {5: np.nan}, 5):
        with pytest.raises(AuditError, match="history"):
            repair.rerank(IDS, SCORES, history=history)


def test_the_second_offsets_order_the_chosen_items_and_choose_none(loaded):
    repair = loaded(attributes={"all": {"all": group({"B": 1}, {"B": 9})}})
    assert repair.rerank(IDS, SCORES, n=4) == [3, 1, 2, 4]
    assert repair.rerank(IDS, SCORES, n=1) == [3]
    assert repair.rerank([*IDS[:3], 6], [*SCORES[:3], -np.inf]) == [1, 2]
    assert repair.rerank(["new", 1, 3], [9, 1, 1]) == ["new", 3]
    assert repair.rerank([], []) == []
