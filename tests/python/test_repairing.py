"""From Failed to a pass in one call, and the same pass once the repair is served."""

import json
import pickle
import re

import bias_audit
import numpy as np
import pandas as pd
import pytest
from bias_audit import AuditError
from bias_audit.cli.main import main
from bias_audit.publishing.repairs import write_repairs
from bias_audit.training.repairing.search import Search
from support.builds import BIN, Build, run
from support.models import GROUPS, Model, saved, slots
from support.shops import START
from support.words import unmarked

pytestmark = pytest.mark.integration

WOMEN = "gender == 'F'"
ACCEPTED = {"reason": "Meant", "expires": "2999-01-01"}


def said(result, label):
    [line] = [line for line in unmarked(result).splitlines() if line.startswith(f"{label}: ")]
    return line.removeprefix(f"{label}: ")


def sorted_by_category(lists):
    """The shown items stay, and Beer comes first."""
    is_first = (lists["rank"] <= 10) & (lists.item_id % 5 == 1)
    lists = lists.assign(score=lists.score + 2 * is_first).sort_values("score", ascending=False)
    return lists.assign(rank=lists.groupby("user_id").cumcount() + 1)


# The candidates, the audit's options, the attributes that it takes, and the sign of the pull.
FAULTS = {
    "a push for everyone": (lambda m: m.candidates(2), {}, (), None),
    "a push for women": (lambda m: m.candidates(2.5, who=WOMEN), {}, ("gender",), None),
    "a push for young women": (
        lambda m: m.candidates(5, who=f"{WOMEN} and age == 'young'"), {}, ("age", "gender"), None
    ),
    "flat lists": (lambda m: m.candidates(power=0.1), {}, (), 1),
    "exaggerated lists": (lambda m: m.candidates(power=2, depth=200), {}, (), -1),
    "the top slots": (lambda m: sorted_by_category(m.candidates()), {}, (), None),
    "slots weighed by place": (lambda m: m.candidates(2), {"position_weight": "log"}, (), None),
    "ranks alone": (lambda m: m.candidates(2).drop(columns="score"), {}, (), None),
    "the catalogue": (lambda m: m.candidates(power=0.3, depth=300), {"against": "catalog"}, (), 0),
    "a floor, a ceiling and a ban": (
        lambda m: m.candidates(depth=150),
        {"against": {"Dance": {"at_least": 0.2}, "Art": {"at_most": 0.3}, "Eggs": {"at_most": 0}}},
        (),
        0,
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_repaired_and_stays_so_when_a_retrained_model_is_served(tmp_path, name):
    candidates, options, attributes, pull = FAULTS[name]
    model = Model()
    result = model.audit(candidates(model), **options)
    assert not result.passed
    assert "call `result.repair()`" in said(result, "Next")

    fixed = result.repair()
    assert fixed.passed, unmarked(fixed)
    assert set(fixed.bias_disparity.algorithm) == {"served_repaired"}
    [(used, strength)] = set(
        zip(fixed.repairs.attributes.fillna(""), fixed.repairs.pull, strict=True)
    )
    assert sorted(filter(None, used.split(", "))) == list(attributes)
    assert said(fixed, "It uses").startswith("No attribute") == (not attributes)
    assert pull is None or np.sign(strength) == pull
    assert model.audit(model.serve(saved(fixed, tmp_path), candidates(model)), **options).passed


@pytest.mark.parametrize("options", [{}, {"position_weight": "log", "history_weight": "events"}])
def test_serving_gives_the_lists_that_the_fit_gives(tmp_path, monkeypatch, options):
    fit = Search._fit
    monkeypatch.setattr(Search, "_fit", lambda *given: fit(*given[:-1], given[-1] | True))
    model = Model()
    model.interactions = pd.concat([model.interactions, model.interactions[::4]])
    model.items = pd.concat([model.items, model.items[::7].assign(category="Sale")])
    lists = sorted_by_category(model.candidates(2.5, who=WOMEN, power=0.2))
    fixed = model.audit(lists, overlap="fractional", **options).repair()
    assert fixed.repairs.pull.all() and fixed.rerank_offsets.ordering_offset.any()
    # The fit keeps scores in single precision, which may turn a near tie.
    assert (
        len(slots(model.serve(saved(fixed, tmp_path), lists)) - slots(fixed.recommendations)) <= 4
    )


def test_no_list_comes_from_a_fit_that_saw_its_user(monkeypatch):
    """The fit for each fold is replaced by one that bans a category of its own."""
    seen, fit = {}, Search._fit

    def marked(search, aims, attributes, is_seen):
        fitted = fit(search, aims, attributes, is_seen)
        ids = np.concatenate([own.user_ids.to_pylist() for _, own in search.parts])
        if not is_seen.all():
            column = seen.setdefault(frozenset(ids[is_seen]), np.flatnonzero(~is_seen)[0] % 2)
            fitted.offsets.choosing[0] = -1000 * (np.arange(5) == column)
        return fitted

    monkeypatch.setattr(Search, "_fit", marked)
    monkeypatch.setattr(
        Search, "best", lambda search, *_: search._attempt(search.original.trial, (), False)
    )
    model = Model(size=600)
    lists = model.audit(model.candidates(2, depth=200)).repair().recommendations
    assert len(seen) == 5 and set(seen.values()) == {0, 1}
    for users, column in seen.items():
        unseen = lists[~lists.user_id.isin(users)]
        assert 0.15 < len(unseen) / len(lists) < 0.25
        assert not (unseen.item_id.map(int) % 5 == column).any()


def test_the_cost_is_that_of_two_audits_and_names_who_pays_most():
    model = Model()
    lists = model.candidates(2.5, who=WOMEN)
    later = lists[lists["rank"].isin([2, 5, 9, 20])][["user_id", "item_id"]].assign(is_test=True)
    log = pd.concat([model.interactions.assign(is_test=False), later])
    result = model.audit(lists, interactions=log, split={"method": "given"})
    fixed = result.repair()
    before, after = (own.accuracy.set_index("user_group").ndcg for own in (result, fixed))
    costs = fixed.repairs.set_index("user_group")
    assert costs.ndcg_loss_share.to_dict() == pytest.approx((1 - after / before).to_dict())
    shown = [{own[:2] for own in slots(rows.recommendations)} for rows in (result, fixed)]
    assert costs.changed_share["all"] == pytest.approx(len(shown[1] - shown[0]) / len(shown[1]))
    loss = re.fullmatch(
        r"served_repaired passes, and costs ([\d.]+)% of nDCG\.", said(fixed, "Passed")
    )
    assert float(loss[1]) == pytest.approx(100 * costs.ndcg_loss_share["all"], abs=0.5)
    assert costs.ndcg_loss_share.idxmax() == "F"
    assert "Users with gender F pay most" in said(fixed, "Cost")


@pytest.mark.parametrize("is_reordered", [False, True])
def test_a_fair_system_is_left_as_it_is(tmp_path, is_reordered):
    """Its order may be that of a repair in use, on top of biased scores."""
    model = Model()
    lists = model.candidates()
    lists["score"] += 0.7 * is_reordered * (lists.item_id % 5 == 1)
    fixed = model.audit(lists).repair()
    assert said(fixed, "Passed") == "served needs no repair, so its lists are left as they are."
    shown = slots(lists[lists["rank"] <= 10])
    assert slots(fixed.recommendations) == shown
    given = lists.drop(columns="score") if is_reordered else lists
    assert slots(model.serve(saved(fixed, tmp_path), given)) == shown
    (file := tmp_path / "live.json").write_text("in use")
    with pytest.raises(AuditError, match="cannot replace one that is in use"):
        fixed.save_repair("served_repaired", file)
    assert file.read_text() == "in use"


def test_a_log_of_ten_items_is_told_how_many_to_log():
    model = Model()
    result = model.audit(model.candidates(2, depth=10))
    assert "repair()" not in unmarked(result)
    assert "Log each user's best 200, with the model's scores" in said(result, "Next")
    with pytest.raises(AuditError, match=r"no candidates beyond those shown.*best 200"):
        result.repair()


def without_beer(model):
    lists = model.candidates(1e-6)
    return lists[lists.item_id % 5 != 1]


def of_one_taste(model):
    """Every user has the same eleven candidates."""
    first = model.candidates(depth=11).query("user_id == 0").drop(columns="user_id")
    first["item_id"] = [0, 1, 2, 5, 3, 6, 10, 7, 15, 11, 4]
    return model.users[["user_id"]].merge(first, how="cross")


@pytest.mark.parametrize(
    ("size", "candidates", "arguments", "advice"),
    [
        (1500, without_beer, {}, "too little Beer. It had up to 60 for a list. Log each user's best 200"),
        (1500, of_one_taste, {}, "it takes a model that can be made personal"),
        (40, lambda m: m.candidates(3), {}, "It takes more users to tell"),
        (1500, lambda m: m.candidates(3, who=WOMEN), {"may_use": []}, "It fails by gender, which `may_use`"),
    ],
)  # fmt: skip
def test_a_repair_that_cannot_pass_says_what_would_help(size, candidates, arguments, advice):
    model = Model(size=size)
    fixed = model.audit(candidates(model)).repair(**arguments)
    assert not fixed.passed and not fixed.repairs.is_passed.any()
    assert said(fixed, "Next").startswith("Do not serve served_repaired")
    assert advice in said(fixed, "Next")
    assert not re.search("save_repair|strength", unmarked(fixed))


def test_a_push_on_one_surface_is_repaired_by_the_surface_or_else_still_found(tmp_path):
    model = Model()
    lists = pd.concat(
        model.candidates(boost).assign(surface=name, served_at=START + pd.Timedelta(hours=boost))
        for name, boost in {"home": 1, "email": 3}.items()
    )
    fixed = model.audit(lists, groups=["gender", "surface"]).repair()
    assert fixed.passed and said(fixed, "It uses").startswith("The surface of each list.")
    served = model.serve(saved(fixed, tmp_path), lists, ["surface", "served_at"])
    assert model.audit(served, groups=["gender", "surface"]).passed

    unnamed = model.audit(lists, groups=["gender"]).repair()
    assert not unnamed.passed and set(unnamed.hidden_splits.group_attribute) >= {"surface"}
    assert 'groups=["gender", "surface"]' in said(unnamed, "Next")


def with_new_items(model, lists):
    is_new = lists.item_id % 12 == 0
    return lists.assign(item_id=lists.item_id + 10_000 * is_new)


def with_padding(model, lists):
    is_padding = (lists.user_id % 2 == 0) & (lists["rank"] > 40)
    return lists.assign(score=lists.score.mask(is_padding, float(np.finfo("f4").min)))


def with_empty_slots(model, lists):
    return lists[
        ~(lists.user_id.isin(model.users.query(WOMEN).user_id) & lists["rank"].between(3, 10))
    ]


@pytest.mark.parametrize(
    ("habit", "passes"), [(with_new_items, False), (with_padding, True), (with_empty_slots, True)]
)
def test_the_verdict_is_that_of_what_serving_would_show(tmp_path, habit, passes):
    model = Model()
    lists = habit(model, model.candidates(2))
    fixed = model.audit(lists).repair()
    served = model.audit(model.serve(saved(fixed, tmp_path), lists))
    assert fixed.passed == served.passed == passes
    assert not fixed.bias_disparity.caveats.fillna("").str.contains("items, unknown_items").any()
    assert len(fixed.recommendations) == len(served.recommendations)
    assert ("Items that the catalogue lacks" in said(fixed, "Next")) == (habit is with_new_items)
    assert ("empties slots now" in said(fixed, "Next")) == (habit is with_empty_slots)


def test_what_a_repair_cannot_reach_still_counts():
    model = Model()
    lists = model.candidates(2)
    women = model.users.query(WOMEN).user_id
    is_emptied = lists.user_id.isin(women[::2])
    empty = pd.DataFrame({"user_id": women[::2], "item_id": -1, "rank": 1})
    fixed = model.audit(pd.concat([lists[~is_emptied], empty])).repair()
    assert set(fixed.checks.dropna(subset="gate_reason").check_name) == {"unserved_group"}

    # These users have no history, and all their candidates are Eggs.
    history = model.interactions[~model.interactions.user_id.isin(women[::2])]
    eggs = lists.assign(item_id=lists.item_id.where(~is_emptied, 5 * lists["rank"] + 4))
    fixed = model.audit(eggs, interactions=history).repair()
    assert set(fixed.checks.dropna(subset="gate_reason").check_name) == {"users_without_history"}


@pytest.mark.parametrize(
    "flaw", ["reversed_scores", "ties_at_the_cut", "history_follows_lists", "unavailable_shown"]
)
def test_a_flaw_of_the_log_that_a_repair_would_hide_is_mended_first(flaw):
    model = Model()
    lists = model.candidates(2, power=2, depth=500).sample(frac=1, random_state=0)
    if flaw == "history_follows_lists":
        clicks = lists[lists["rank"] <= 5][["user_id", "item_id"]].assign(occurred_at=START)
        earlier = model.interactions.assign(occurred_at=START - pd.Timedelta(days=9))
        model.interactions = pd.concat([earlier, clicks])
        lists["served_at"] = START - pd.Timedelta(days=1)
    elif flaw != "unavailable_shown":
        scores = -lists.score if flaw == "reversed_scores" else lists.score.round()
        lists = lists.assign(score=scores).drop(columns="rank")
    closed = [{"category": "Cars", "gender": "F"}] * (flaw == "unavailable_shown")
    result = model.audit(lists, unavailable=closed)
    assert flaw in set(result.caveats.caveat) and "repair()" not in unmarked(result)
    with pytest.raises(AuditError, match="would hide a flaw of the data"):
        result.repair()


def on_email_for_women(model, boosts):
    """A day of lists on two surfaces for each boost."""
    return pd.concat(
        model.candidates(boost if surface == "email" else 1, who=WOMEN, depth=30).assign(
            surface=surface, served_at=START + pd.Timedelta(days=day)
        )
        for day, boost in enumerate(boosts)
        for surface in ("home", "email")
    )


@pytest.mark.parametrize(("boosts", "days"), [((4, 4, 2, 2), [2]), ((2, 2, 2, 2), [])])
def test_a_problem_is_steady_since_its_last_change_even_if_that_did_not_begin_it(boosts, days):
    model = Model(size=1000)
    stories = model.audit(on_email_for_women(model, boosts), groups=["gender", "surface"]).stories
    assert len(stories) == 1 and stories.first_day.isna().all()
    assert [(day - START).days for day in stories.steady_since.dropna()] == days


def test_no_repair_is_fitted_across_a_change_and_the_days_since_are_repaired(tmp_path):
    model, day = Model(size=1000), START + pd.Timedelta(days=2)
    lists, groups = on_email_for_women(model, (1, 1, 3, 3)), ["gender", "surface"]
    result = model.audit(lists, groups=groups)
    advice = f"audit only the lists served from {day:%Y-%m-%d} on, and repair those"
    assert advice in said(result, "Next") and "repair()" not in unmarked(result)
    with pytest.raises(AuditError, match=advice):
        result.repair()

    entry = {"served_repaired": {"type": "rerank", "base": "served", "method": "auto"}}
    both = model.audit(lists, groups=groups, algorithms=entry)
    assert "passes" not in said(both, "Each system") and advice in said(both, "Next")
    write_repairs(both._audit(), tmp_path)
    assert [own.name for own in tmp_path.iterdir()] == ["past"]

    fixed = model.audit(lists[lists.served_at >= day], groups=groups).repair()
    assert fixed.passed
    assert said(fixed, "It uses").startswith(
        "The surface of each list, and the gender of each user."
    )


def test_no_repair_is_fitted_to_the_average_of_two_spikes():
    """It would pass, with a quarter too little Beer on the ten fair days."""
    model = Model(size=1000)
    lists = pd.concat(
        model.candidates(4 if day in (2, 3, 8, 9) else 1, depth=20).assign(
            served_at=START + pd.Timedelta(days=day)
        )
        for day in range(14)
    )
    with pytest.raises(AuditError, match="served from 2026-03-11 on"):
        model.audit(lists).repair()


@pytest.mark.parametrize("policy", [{"fail_on": "none"}, {"fail_on": "new"}, {"confirm_runs": 3}])
def test_a_policy_that_waits_or_never_fails_passes_no_repair_by_that(policy):
    model = Model()
    result = model.audit(model.candidates(1.35), policy=policy)
    fixed = result.repair()
    assert len(result.findings) and fixed.findings.empty and not fixed.repairs.is_unchanged.any()


def test_an_accepted_push_is_kept():
    model = Model()
    lists = model.candidates(2, category="Eggs")
    lists = lists.assign(score=lists.score + 0.7 * (lists.item_id % 5 == 2)).drop(columns="rank")
    entry = {"algorithm": "served", "category": "Eggs", "excess": 1.0, **ACCEPTED}
    fixed = model.audit(lists, policy={"accepted": [entry]}).repair()
    excess = (
        fixed.bias_disparity.query("user_group == 'all'").set_index("category").excess_disparity
    )
    assert fixed.passed and excess.Eggs > 0.3 and abs(excess.Cars) < 0.1


def test_each_users_own_share_is_repaired(tmp_path):
    model = Model()
    model.users["country"] = np.where(model.users.user_id % 2, "DE", "FR")
    model.items["country"] = np.array(["DE", "FR", "US", "US"])[model.items.item_id // 5 % 4]
    options = {"category_by": {"own": "country"}, "against": {"own": {"at_least": 0.4}}}
    fixed = model.audit(model.candidates(), **options).repair()
    assert fixed.passed and said(fixed, "It uses").startswith("The country of each user")
    assert model.audit(model.serve(saved(fixed, tmp_path), model.candidates()), **options).passed


def test_with_several_systems_each_has_a_verdict_and_one_is_named():
    model = Model()
    lists = pd.concat(
        model.candidates(boost).assign(algorithm=name)
        for name, boost in {"live": 1, "next": 2}.items()
    )
    result = model.audit(lists)
    assert said(result, "Each system") == "live passes; next fails."
    assert 'call `result.repair("next")`' in said(result, "Next")
    for arguments, message in [
        ((), "Name the algorithm"),
        (("nxt",), "There is no algorithm 'nxt'"),
    ]:
        with pytest.raises(AuditError, match=f"{message}.* This audit has: live, next"):
            result.repair(*arguments)
    with pytest.raises(AuditError, match='may_use has "sex", which is not in `groups`'):
        result.repair("next", may_use=["sex"])
    with pytest.raises(AuditError, match="Pass a list of attributes"):
        result.repair("next", may_use=False)

    # A release gate keeps its baseline.
    fixed = model.audit(lists, compare_to="live").repair("next")
    assert fixed.passed and set(fixed.algorithm_comparisons.baseline_algorithm) == {"live"}

    repair = {"type": "rerank", "base": "next"}
    both = model.audit(
        lists, algorithms={"auto": {**repair, "method": "auto"}, "none": {**repair, "strength": 0}}
    )
    assert said(both, "Each system") == "auto and live pass; next and none fail."
    assert "auto passes, and changes" in said(both, "Next")
    assert "strength" not in said(both, "Next")


def test_trained_lists_are_repaired_over_folds_and_seeds():
    options = {"groups": ["gender"], "split": {"method": "kfold", "folds": 2}, "seed": [0, 1, 2]}
    data, als = bias_audit.demo_data(), {"wrmf": {"factors": 8, "epochs": 5}}
    result = bias_audit.audit(**data, algorithms=als, **options)
    fixed = result.repair()
    assert fixed.passed and not result.passed
    assert set(fixed.recommendations.fold) == {0, 1}
    algorithms = als | {"wrmf_repaired": {"type": "rerank", "base": "wrmf", "method": "auto"}}
    both = bias_audit.audit(**data, algorithms=algorithms, **options)
    assert said(both, "Each system") == "wrmf_repaired passes; wrmf fails."
    lists = both.recommendations.query("algorithm == 'wrmf_repaired'")
    assert set(lists.seed) == {0, 1, 2}
    assert slots(lists[lists.seed == 0]) == slots(fixed.recommendations)


def test_the_command_and_a_project_write_the_file_of_a_repair_that_passes(tmp_path):
    model, file = Model(), tmp_path / "repair.json"
    inputs = model.inputs(model.candidates(2.5, who=WOMEN))
    paths = {name: tmp_path / f"{name}.csv" for name in inputs}
    for name, rows in inputs.items():
        rows.to_csv(paths[name], index=False)
    flags = [f"--{name.replace('_', '-')}={path}" for name, path in paths.items()]
    command = [BIN / "bias-audit", "check", *flags, "--group=gender", "--group=age"]
    advised = "--repair=repair.json"
    printed = run([*command, advised, "--report=report.html"], tmp_path)
    assert "Passed: served_repaired passes" in printed and "The gender of each user" in printed
    assert "It changes most for users with gender “F”" in (tmp_path / "report.html").read_text(
        encoding="utf-8"
    )
    by_command = file.read_bytes()

    variables = {
        "audit_inputs": {name: {"path": str(path)} for name, path in paths.items()},
        "audit_experiments": {"main": {"groups": GROUPS}},
        "audit_algorithms": {
            "served_repaired": {"type": "rerank", "base": "served", "method": "auto"}
        },
    }
    build = Build(tmp_path / "project").run(variables)
    published = build.output / "repairs" / "main.served_repaired.json"
    assert json.loads(published.read_bytes()) == json.loads(by_command)
    summary = (build.output / "summary.md").read_text(encoding="utf-8")
    assert "“served_repaired” passes; “served” fails." in summary

    result = bias_audit.audit(**paths, groups=GROUPS)
    without_beer(model).to_csv(paths["served_lists"], index=False)
    with pytest.raises(AuditError, match=r"served_lists\.csv has changed since the audit"):
        result.repair()
    assert "does not pass, so" in run([*command, advised], tmp_path, 1)
    assert file.read_bytes() == by_command
    write_repairs(bias_audit.audit(settings=variables)._audit(), folder := tmp_path / "failed")
    assert [own.name for own in folder.iterdir()] == ["past"]
    for stored in (bias_audit.open(build.output), pickle.loads(pickle.dumps(result))):
        with pytest.raises(AuditError, match="opened, pickled or repaired"):
            stored.repair()


def test_the_command_writes_no_repair_on_ranks_over_a_file_in_use(tmp_path, capsys):
    model, file = Model(), tmp_path / "repair.json"
    arguments = ["check", f"--repair={file}"]
    for name, rows in model.inputs(model.candidates(2).drop(columns="score")).items():
        rows.to_parquet(tmp_path / f"{name}.parquet")
        arguments.append(f"--{name.replace('_', '-')}={tmp_path / name}.parquet")
    file.write_text("in use")
    assert main(arguments) == 2 and file.read_text() == "in use"
    assert "cannot replace one that is in use" in capsys.readouterr().err


def test_titles_a_window_and_a_sample_are_kept():
    model = Model(size=2000)
    model.items["title"] = [f"Film {word}" for word in model.generator.integers(10**9, size=2000)]
    model.interactions["occurred_at"] = START
    lists = pd.concat(
        model.candidates(boost, depth=40).assign(served_at=START + pd.Timedelta(days=day))
        for day, boost in {10: 0.2, 30: 2}.items()
    )
    lists["item_id"] = model.items.title.to_numpy()[lists.item_id]
    options = {"match": "title", "window": {"served_days": 7}, "sample": {"users": 1500}}
    result = model.audit(lists, **options)
    fixed = result.repair()
    assert fixed.passed
    assert set(
        zip(*(fixed.recommendations[own] for own in ("user_id", "served_at")), strict=True)
    ) == set(zip(*(result.recommendations[own] for own in ("user_id", "served_at")), strict=True))
