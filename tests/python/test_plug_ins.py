"""What a user's recommender is given, and how its errors read."""

import re
import sys
from pathlib import Path
from typing import ClassVar

import bias_audit
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from support.builds import ROOT, run
from support.peers import lenskit_python

pytestmark = pytest.mark.integration


class Spy:
    given: ClassVar[list] = []

    def fit(self, data):
        self.given.append(data)
        self.count = len(data.item_ids)

    def score(self, users):
        return np.ones((len(users), self.count))


class Faulty(Spy):
    def score(self, users):
        return csr_array((2, 3)) @ np.ones((5, 5))


def spy_on(data, **options):
    Spy.given.clear()
    result = bias_audit.audit(
        **data, groups=["gender", "activity"], algorithms={"spy": {"type": Spy}}, **options
    )
    return result, list(Spy.given)


@pytest.mark.parametrize("method", ["kfold", "temporal"])
def test_a_plug_in_gets_categories_attributes_and_the_times_of_training_rows_alone(method):
    data = bias_audit.demo_data(100, 40)
    result, given = spy_on(data, split={"method": method, "folds": 2})
    events = data["interactions"].astype({"user_id": str, "item_id": str}).merge(result.splits)
    events["seconds"] = (events.occurred_at - pd.Timestamp(0)).dt.total_seconds()
    assert len(given) == (2 if method == "kfold" else 1)
    for fold, own in enumerate(given):
        times, training = own.times.tocoo(), events[(events.fold != fold).fillna(True)]
        found = {
            (own.user_ids[u], own.item_ids[i], t)
            for u, i, t in zip(*times.coords, times.data, strict=True)
        }
        assert found == set(zip(training.user_id, training.item_id, training.seconds, strict=True))
        genders = data["users"].set_index("user_id").gender[list(map(int, own.user_ids))]
        assert {name: list(labels) for name, labels in own.user_attributes.items()} == {
            "gender": list(genders)
        }
        pairs = {
            (int(own.item_ids[i]), own.categories[c])
            for i, c in zip(*own.item_categories.nonzero(), strict=True)
        }
        assert pairs == set(zip(data["items"].item_id, data["items"].category, strict=True))


def test_a_rating_given_after_a_temporal_cut_does_not_reach_training():
    data = bias_audit.demo_data(100, 40)
    events = data["interactions"].assign(rating=3)
    early = events.nsmallest(20, "occurred_at")
    revised = early[:10].assign(rating=2, occurred_at=early.occurred_at.max() + pd.Timedelta("1s"))
    late = early.assign(rating=5, occurred_at=events.occurred_at.max())
    data["interactions"] = pd.concat([events, revised, late])
    [own] = spy_on(data, split={"method": "temporal"})[1]
    assert (set(own.ratings.data), (own.ratings.data == 2).sum()) == ({2, 3}, 10)


def test_popularity_bands_count_held_out_rows_so_they_are_not_given():
    [own] = spy_on(bias_audit.demo_data(100, 40), category_by="popularity")[1]
    assert (own.item_categories, own.categories) == (None, ())


def test_an_error_inside_a_library_names_the_users_own_line():
    line = Faulty.score.__code__.co_firstlineno + 1
    with pytest.raises(
        bias_audit.AuditError,
        match=re.escape(f"{__file__}, line {line}, in Faulty.score: ValueError"),
    ):
        bias_audit.audit(**bias_audit.demo_data(100, 40), algorithms={"mine": {"type": Faulty}})


def test_the_docs_script_gives_a_table_and_a_figure(tmp_path):
    script = ROOT / "examples" / "to_a_paper.py"
    assert script.read_text() in (ROOT / "docs" / "algorithms.md").read_text(encoding="utf-8")
    run([sys.executable, script], tmp_path)
    assert r"item\_knn & 0.2" in (tmp_path / "accuracy.tex").read_text()
    assert b"/CIDFontType2" in (tmp_path / "disparity.pdf").read_bytes()


@pytest.mark.peers
def test_the_lenskit_example_is_about_as_accurate_as_our_own_item_knn(tmp_path):
    python = lenskit_python(tmp_path)
    ours = Path(np.__file__).parents[1]
    script = f"""
import sys
sys.path += [{str(ROOT / "src")!r}, {str(ours)!r}]
import bias_audit
algorithms = {{"lenskit": {{"type": "examples.lenskit_model:LensKitItemKnn"}}, "item_knn": {{"neighbors": 20}}}}
print(*bias_audit.audit(**bias_audit.demo_data(), algorithms=algorithms, seed=[0, 1]).accuracy.ndcg)
"""
    own, theirs = map(float, run([python, "-c", script]).split()[-2:])
    assert theirs == pytest.approx(own, abs=0.03)
