"""Offsets in serving code: fitted from logs, saved, loaded and served."""

import json
import sys
import uuid

import bias_audit
import numpy as np
import pandas as pd
import pytest
from bias_audit import AuditError, Repair
from support.builds import run
from support.words import unmarked

pytestmark = pytest.mark.integration

FAIR = {
    "fair": {"type": "rerank", "base": "served", "attribute": "gender", "compare_strengths": []}
}


class Service:
    """A model that pushes Action, and scores a little differently each night."""

    def __init__(self, folder, is_tied=False):
        self.data, self.file = bias_audit.demo_data(users=900, items=400), folder / "repair.json"
        self.generator, self.is_tied = np.random.default_rng(0), is_tied
        self.genders = self.data["users"].gender.to_numpy()
        first = self.data["items"].groupby("item_id").category.first()
        self.quality = self.generator.random(400) + 0.25 * (first == "Action").to_numpy()
        self.tastes = self.generator.random((900, 400))

    def log(self, repair=None, logged=60, served=60):
        rows = []
        for user, gender in enumerate(self.genders, 1):
            tonight = 0.8 * self.tastes[user - 1] + 0.2 * self.generator.random(400)
            scores = self.quality + (0 if self.is_tied else tonight)
            ids = np.argsort(-scores)[:served] + 1
            if repair:
                ids = np.array(repair.rerank(ids, scores[ids - 1], gender, n=logged))
            rows += [
                (user, item, rank, scores[item - 1]) for rank, item in enumerate(ids[:logged], 1)
            ]
        return pd.DataFrame(rows, columns=["user_id", "item_id", "rank", "score"])

    def audit(self, log, **options):
        impersonal = {"check": "taste_slope", "reason": "Scores by lot", "expires": "2999-01-01"}
        options |= {"groups": ["gender"], "algorithms": FAIR, "policy": {"accepted": [impersonal]}}
        result = bias_audit.audit(**self.data, served_lists=log, **options)
        result.save_repair("fair", self.file)
        return result, Repair.load(self.file)


@pytest.mark.parametrize("case", ["scores", "ranks", "tied", "fractional", "some categories"])
def test_repair_gives_the_re_rankers_lists(tmp_path, case):
    service = Service(tmp_path, is_tied=case == "tied")
    log = service.log()
    options = {
        "fractional": {"overlap": "fractional"},
        "some categories": {"exclude_categories": ["Drama"]},
    }
    result, repair = service.audit(
        log.drop(columns="score") if case == "ranks" else log, **options.get(case, {})
    )
    expected = result.query(
        "select list(item_id::int order by rank) as ids from recommendations where algorithm = 'fair' "
        "group by user_id order by user_id::int"
    )
    found = [
        repair.rerank(
            own.item_id,
            own.score,
            service.genders[user - 1],
            user_id=user if case == "tied" else None,
        )
        for user, own in log.groupby("user_id")
    ]
    assert found == [list(ids) for ids in expected.ids]
    assert (
        sum(
            ids != list(own)
            for ids, (_, own) in zip(
                found, log[log["rank"] <= 10].groupby("user_id").item_id, strict=True
            )
        )
        > 400
    )
    assert ("so they add to any offsets in use" in unmarked(result)) == (case == "ranks")


def test_seven_nights_at_five_times_the_depth_stay_within_tolerance_with_no_swing(tmp_path):
    service, repair, excesses = Service(tmp_path), None, []
    for night in range(8):
        result, repair = service.audit(service.log(repair, served=300 if night else 60))
        served = result.bias_disparity.query("algorithm == 'served'")
        excesses.append(served.excess_disparity.to_numpy())
        assert set(result.rerank_offsets.score_basis) == {"score"}
        assert result.findings.empty == bool(night)
    assert np.abs(excesses[0]).max() > 0.5
    # A night's new scores move a cell by chance, by up to one over the root of its slots. A swing would be more.
    chance = served.expected_sum.to_numpy() ** -0.5
    assert (np.abs(excesses[1:]) < 3 * chance).all()
    assert np.abs(np.mean(excesses[1:], axis=0)).max() < 0.05
    unseen = result.rerank_offsets
    assert 0.001 < unseen.unseen_excess_disparity.abs().median() < 0.1
    assert (
        unseen.query("user_group == 'M'").unseen_user_count.max()
        < 0.6 * (service.genders == "M").sum()
    )


def test_two_films_that_few_chose_get_no_offset_and_a_reason(outside):
    inputs = {"movielens": {"path": str(outside("data/ml-100k"))}}
    fair = {**FAIR["fair"], "base": "wrmf", "candidates": 100}
    result = bias_audit.audit(
        settings={"audit_inputs": inputs},
        groups=["gender"],
        split={"method": "none"},
        algorithms={"wrmf": {}, "fair": fair},
    )
    offsets = result.rerank_offsets.set_index(["user_group", "category"])
    assert offsets.score_offset["M", "(unknown)"] == 0
    assert "too few users" in offsets.shortfall_reason["M", "(unknown)"]
    assert (
        offsets.score_offset.abs().max()
        < result.recommendations.groupby("user_id").score.max().median()
    )
    assert set(offsets.depth) == {100}
    assert result.findings.query("algorithm == 'fair'").empty


DOCUMENT = {
    "format_version": 1,
    "group_attribute": "plan",
    "list_length": 2,
    "depth": 4,
    "score_basis": "score",
    "overlap": "full",
    "breaks_ties_by_user": False,
    "seed": 0,
    "groups": {"Free": {"tie_break": 0, "offsets": {"A": 0, "B": 10}}},
    "items": {"A": ["1", "2", "3"], "B": ["4", "5"]},
}


def test_a_version_1_file_serves_with_numpy_alone_and_names_mistakes(tmp_path):
    (file := tmp_path / "repair.json").write_text(json.dumps(DOCUMENT))
    repair = Repair.load(file)
    assert repair.rerank([5, 4, 3, 2, 1], [1, 2, 3, 4, 5], "free") == [1, 4]  # 5 is past the depth.
    assert repair.rerank(["new", "1", "4"], [3, 2, 1], "Free", n=9) == ["new", "4", "1"]
    assert repair.rerank([1, 2, 4], [3, 2, 1], None) == [1, 2]
    assert repair.rerank([], [], "Free") == []
    for arguments, message in [
        (([1], [1], "paid"), "knows these values of plan: Free"),
        (([1], [1]), "Pass the user's plan"),
        (([1], [np.nan], "Free"), "Give a score"),
        ((["x"], [1], "Free"), "Write the ids as"),
    ]:
        with pytest.raises(AuditError, match=message):
            repair.rerank(*arguments)
    file.write_text(json.dumps({**DOCUMENT, "score_basis": "rank"}))
    with pytest.raises(AuditError, match="scores disagree with the candidates' order"):
        Repair.load(file).rerank([1, 4], [1, 2], "Free")
    loaded = run(
        [sys.executable, "-c", "import sys; from bias_audit import Repair; print(*sys.modules)"]
    )
    assert not {"duckdb", "scipy", "pandas", "pyarrow", "numba", "yaml"} & set(loaded.split())
    file.write_text(json.dumps({**DOCUMENT, "format_version": 3}))
    with pytest.raises(AuditError, match="newer bias-audit"):
        Repair.load(file)


def test_a_log_with_no_spare_candidates_gives_no_repair(tmp_path):
    service = Service(tmp_path)
    with pytest.raises(AuditError, match="would undo any repair in use"):
        service.audit(service.log(logged=10))


def loaded(tmp_path, **changes):
    (file := tmp_path / "repair.json").write_text(json.dumps({**DOCUMENT, **changes}))
    return Repair.load(file)


@pytest.mark.parametrize("basis", ["score", "rank"])
def test_a_repeated_candidate_counts_once_where_it_ranks_best(tmp_path, basis):
    repair, generator = loaded(tmp_path, score_basis=basis), np.random.default_rng(0)
    for _ in range(100):
        ids = [1, *generator.choice(np.array([1, "1", 2, 3, 4, 4.0, 5, "new", 9, "9"], object), 12)]
        scores = np.sort(generator.random(13))[::-1]
        firsts = {
            str(item).removesuffix(".0"): place for place, item in reversed(list(enumerate(ids)))
        }
        kept = sorted(firsts.values())
        expected = repair.rerank([ids[place] for place in kept], scores[kept], "Free", n=13)
        assert repair.rerank(ids, scores, "Free", n=13) == expected
        assert len(expected) == len(kept)


def test_it_takes_the_ids_and_groups_that_the_audit_took(tmp_path):
    service = Service(tmp_path)
    log, names = service.log(), {item: uuid.UUID(int=item) for item in range(1, 401)}
    ages = np.array([20, 30.5, 64, np.nan])[np.arange(900) % 4]
    users = service.data["users"].assign(
        age=ages, tier=np.array([1, 2, np.nan])[np.arange(900) % 3]
    )
    inputs = {**service.data, "served_lists": log}
    inputs = {
        k: v.assign(item_id=v.item_id.map(names)) if "item_id" in v else users
        for k, v in inputs.items()
    }
    attributes = {"age": "age", "tier": "tier", "both": ["tier", "age"]}
    result = bias_audit.audit(
        **inputs,
        groups=list(attributes.values()),
        bands={"age": [25, 50]},
        algorithms={name: {**FAIR["fair"], "attribute": own} for name, own in attributes.items()},
    )
    candidates = inputs["served_lists"].groupby("user_id")
    for name in attributes:
        result.save_repair(name, service.file)
        repair = Repair.load(service.file)
        audited = result.query(f"from recommendations where algorithm = '{name}' order by rank")
        for user in users.head(24).itertuples():
            own, tier = (
                candidates.get_group(user.user_id),
                user.tier if user.Index % 3 == 2 else int(user.tier),
            )
            group = {"age": user.age, "tier": tier, "both": (tier, user.age)}[name]
            shown = repair.rerank(
                own.item_id, own.score, group, n=10.0, user_id=float(user.user_id)
            )
            assert list(map(str, shown)) == list(
                audited[audited.user_id == str(user.user_id)].item_id
            )


def test_a_number_that_is_none_is_refused(tmp_path):
    for group in ({"offsets": {"A": np.nan}, "tie_break": 0}, {"offsets": {}, "tie_break": np.inf}):
        with pytest.raises(AuditError, match="is no finite number"):
            loaded(tmp_path, groups={"Free": group})
    for n in (2.5, -1, "2", np.nan):
        with pytest.raises(AuditError, match="Ask for a whole number"):
            loaded(tmp_path).rerank([1], [1], "Free", n=n)


def test_an_intersection_may_have_a_plus_in_a_part_and_a_wrong_shape_is_named(tmp_path):
    repair = loaded(tmp_path, groups={"65++F": DOCUMENT["groups"]["Free"]})
    for group in (("65+", "f"), np.array(["65+", "F"])):
        assert repair.rerank([5, 4, 3, 2, 1], [1, 2, 3, 4, 5], group) == [1, 4]
    assert repair.rerank([1, 2, 4], [3, 2, 1], (None, np.nan)) == [1, 2]
    for ids, scores in (([[1], [2]], [2, 1]), ([1], {1: 1}), ([1], ["high"])):
        with pytest.raises(AuditError, match=r"flat list|Give a score"):
            repair.rerank(ids, scores, None)
