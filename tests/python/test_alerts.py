"""The gate and its alerts over several nights. Users chose five items of A and five of B."""

import os
from datetime import timedelta

import bias_audit
import numpy as np
import pytest
import yaml
from bias_audit import AuditError
from bias_audit.cli.main import main
from bias_audit.ingest import step
from bias_audit.publishing.acceptances import add_acceptances, read_acceptances
from bias_audit.publishing.repairs import write_repairs
from bias_audit.reports import formats, trends
from support.audits import staged
from support.builds import ROOT
from support.runs import START, TODAY, Runs, shown, tilted
from support.simulation import World

INIT = yaml.safe_load((ROOT / "src/bias_audit/cli/templates/project.yml").read_bytes())["vars"]
NEW = {"fail_on": "new"}


@pytest.fixture
def runs():
    return Runs()


def leaning(count, day=0):
    """So many of 200 users get a sixth A. The excess is count / 1000, to within 0.015."""
    return shown(lambda user: tilted(5 + (user < count))(user), at=START + timedelta(4 + day))


def test_old_logs_fail_but_a_backfill_is_as_old_as_it_was_then(runs):
    policy = {"max_age_days": 3}
    runs.run(shown(tilted(5), at=TODAY - timedelta(3)), policy=policy)
    assert runs.failure is None
    runs.run(shown(tilted(5), at=TODAY - timedelta(3)), policy=policy)
    assert runs.failure == "logs_too_old"
    assert "newest log is 4.0 days old" in formats.plain_text(runs.as_reported())
    runs.run(shown(tilted(5)), window=START + timedelta(4), policy=policy)
    assert runs.failure is None
    with pytest.raises(
        AuditError, match=r"max_age_days is set, but audit_inputs.served_lists has no times"
    ):
        runs.run(shown(tilted(5), at=None), policy=policy)


def test_old_logs_resolve_nothing_and_are_named_beside_a_breach(runs):
    policy = {**NEW, "max_age_days": 3}
    runs.run(shown(tilted(8), at=TODAY) + shown(tilted(5), "other", at=TODAY), policy=policy)
    runs.run(shown(tilted(5)) + shown(tilted(8), "other"), policy=policy)
    assert runs.values("algorithm, status", "findings") == [
        ("other", "new"),
        ("served", "unconfirmed"),
    ]
    assert runs.failure == "breach"
    assert "days old, where max_age_days allows" in formats.plain_text(runs.as_reported())


def test_a_shrunken_input_is_no_evidence(runs):
    failures = []
    for user_count in (200, 80):
        runs.run(shown(tilted(5), users=range(user_count)), policy={"require_evidence": True})
        failures.append(runs.failure)
    assert failures == [None, "input_shrank"]


def test_only_a_repair_that_can_replace_the_last_takes_its_name(runs, tmp_path):
    fair = {"type": "rerank", "base": "served", "attribute": "all", "compare_strengths": []}
    written = []
    for night, (user_count, basis) in enumerate([(200, "score"), (200, "rank"), (80, "score")]):
        rows = [{**row, "score": -row["rank"]} for row in shown(tilted(7), users=range(user_count))]
        runs.run(rows, algorithms={"fair": {**fair, "score_basis": basis}}, list_length=4)
        write_repairs(runs.as_reported(), folder := tmp_path / str(night))
        written.append(sorted(path.parent == folder for path in folder.rglob("*.json")))
    assert written == [[False, True], [False], [False]]
    assert "its earlier file in repairs/ is kept" in formats.plain_text(runs.as_reported())


def test_several_findings_can_be_accepted_again_and_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for _ in range(2):
        add_acceptances([{"category": own, "reason": "known", "expires": START} for own in "AB"])
    assert len(read_acceptances()) == 4


@pytest.mark.parametrize(("require_evidence", "again"), [(False, None), (True, "breach")])
def test_a_rerun_repeats_its_outcome_under_require_evidence_and_adds_no_point(
    runs, require_evidence, again
):
    failures = []
    for count in (5, 8, 8):
        runs.run(shown(tilted(count)), policy={**NEW, "require_evidence": require_evidence})
        failures.append(runs.failure)
    assert failures == [None, "breach", again]
    lines, _ = trends.series(runs.as_reported(), "main", [])
    assert {len(line) for line in lines} == {2}


def test_a_marginal_finding_waits_for_three_sightings_and_a_rerun_is_none(runs):
    policy = {**NEW, "confirm_runs": 3}
    nights = [(150, 0), (100, 1), (150, 2), (150, 3), (150, 3), (150, 4), (150, 5)]
    seen = [(runs.run(leaning(*night), policy=policy).get("A"), runs.failure) for night in nights]
    waiting = ("pending", None)
    assert seen == [waiting, (None, None), *[waiting] * 3, ("new", "breach"), ("persisting", None)]


def test_after_the_baseline_a_small_step_waits_and_a_jump_fails_at_once(runs):
    policy = {**NEW, "confirm_runs": 2, "first_run": "baseline"}
    nights = [leaning(140), leaning(180, 1), leaning(180, 2), shown(tilted(8))]
    seen = [(runs.run(night, policy=policy)["A"], runs.failure) for night in nights]
    assert seen == [("new", None), ("persisting", None), *[("worsened", "breach")] * 2]
    assert (
        "60% more than expected (95% interval +58% to +62%), among 200 users. Last time it was +18%."
        in formats.plain_text(runs.as_reported())
    )


def test_the_worst_open_story_ranks_first_and_is_told_whatever_is_new(runs):
    runs.run(shown(tilted(9), "old") + shown(tilted(5), "other"), policy=NEW)
    runs.run(shown(tilted(9), "old") + shown(tilted(6), "other"), policy=NEW)
    assert runs.values("rank, algorithm, is_breach", "stories") == [
        (1, "old", False),
        (2, "other", True),
    ]
    text = formats.plain_text(runs.as_reported())
    # The opening tells what fails, and the larger, older story follows.
    assert text.index("A is 60% of what other shows") < text.index("A is 90% of what old shows")


@pytest.mark.parametrize("stated", [{}, {"excess": 0.2}])
def test_an_acceptance_ends_when_its_finding_doubles_or_changes_sign(runs, stated):
    accepted = [{"category": "A", "reason": "known", "expires": "2027-01-01", **stated}]
    runs.run(shown(tilted(6)))
    held = []
    for count in (6, 7, 7, 3):
        runs.run(shown(tilted(count)), accepted=accepted, policy=NEW)
        held += runs.values(
            "is_accepted, has_outgrown_acceptance, is_breach", "findings where category = 'A'"
        )
    assert held == [(True, False, False), *[(False, True, True)] * 3]


def test_a_mistyped_acceptance_is_named_in_the_summary(runs):
    runs.run(shown(tilted(8)), accepted=[{"category": "Aa", "reason": "sale", "expires": START}])
    assert "check their spelling: category Aa (sale)" in formats.plain_text(runs.as_reported())


def test_a_shrunken_input_stays_flagged_until_its_size_is_accepted(runs):
    runs.run(shown(tilted(8)))
    for day in (5, 6):
        fewer = shown(tilted(5), users=range(80), at=START + timedelta(day))
        assert runs.run(fewer)["A"] == "unconfirmed"
    assert runs.run(fewer, policy={"max_shrink": 1})["A"] == "resolved"
    runs.run(fewer)
    assert runs.values("problem", "input_problems where input_name = 'history'") == []


def test_what_a_setting_resolved_is_put_down_to_the_setting(runs):
    runs.run(leaning(150) + shown(tilted(9), "mended"))
    runs.run(leaning(160) + shown(tilted(5), "mended"), policy={"min_share_change": 0.2})
    assert runs.values("algorithm, status, is_due_to_settings", "findings") == [
        ("mended", "resolved", False),
        ("served", "resolved", True),
    ]
    assert "8 resolved (4 by a change of settings" in formats.plain_text(runs.as_reported())


def test_the_trend_follows_what_was_repaired_lately_and_what_is_pinned(runs):
    pins = [{"algorithm": "fair", "user_group": "all", "category": "b"}, {"category": "Z"}]
    for day, count in enumerate((8, 5, 5)):
        runs.run(
            shown(tilted(count)) + shown(tilted(5), "fair", at=START + timedelta(day)),
            policy={"pinned": pins},
        )
    audit = runs.as_reported()
    lines, note = trends.series(audit, "main", audit.rows("bias_disparity", "main"))
    assert [line[0]["algorithm"] for line in lines] == ["fair", *["served"] * 4]
    assert "the pin on category Z" in note


@pytest.mark.slow
@pytest.mark.parametrize("window", [1, 7])
def test_sixty_nights_at_the_tolerance_fail_at_most_three_and_a_jump_fails_at_once(runs, window):
    """Three groups each get 10% too much of a category. With a window, nights share most of their lists."""
    world, failures = World(np.random.default_rng(window), [1400] * 3), []
    boosts = {(group, group): 0.1 for group in range(3)}
    nightly = []
    for night in range(1 - window, 62):
        boosts[0, 0] = 0.1 if night < 61 else 1.1 * 1.5 - 1
        turn = np.arange(night % window, 4200, window)
        nightly = [*nightly, world.lists(boosts, turn)][-window:]
        if night == 61:
            nightly = [world.lists(boosts)]
        if night >= 0:
            runs.record(
                {**INIT, "audit_experiments": {"main": {"groups": ["team"]}}},
                **world.inputs(*nightly),
            )
            failures.append(runs.failure)
    print(f"window of {window}: {sum(map(bool, failures[1:61]))} of 60 nights fail")
    assert sum(map(bool, failures[:61])) <= 3
    assert failures[61] == "breach"


def test_accepting_keeps_comments_and_names_a_mistake(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    file = tmp_path / "accepted.yml"
    file.write_text("# Ask first.\n- {category: A, reason: known, expires: 2027-01-01}")
    add_acceptances([{"user_group": "NO", "reason": "é: #", "expires": "2027-02-01"}])
    assert [entry["reason"] for entry in read_acceptances()] == ["known", "é: #"]
    assert file.read_bytes().startswith(b"# Ask first.")
    file.write_text("- {catgory: A, reason: known, expires: 2027-01-01}")
    with pytest.raises(
        AuditError, match=r'accepted.yml.0..catgory is not a setting. Did you mean "category"'
    ):
        read_acceptances()
    for flags, message in {
        "--all --expires 2020-01-01": "has passed",
        "--expires 3d": "Say what",
    }.items():
        assert main(["accept", "--reason", "x", *flags.split()]) == 2
        assert message in capsys.readouterr().err


ROWS = "".join(f"u{n},i{n % 7},1,{('first', 'second')[n % 2]}\n" for n in range(200))
HEADER = "user_id,item_id,rank,algorithm\n"


@pytest.mark.parametrize(
    ("ending", "is_cut"),
    [
        ("u363,i6,6,sec", True),
        ("u363,i6,6,", True),
        ("u363,i6,6,second", False),
        ("u363,i6,6,third", False),
        ("u363,i6,6,sec\n", False),
    ],
)
def test_a_last_row_that_is_plainly_cut_stops_the_audit(tmp_path, ending, is_cut):
    (path := tmp_path / "lists.csv").write_text(HEADER + ROWS + ending)
    if is_cut:
        with pytest.raises(AuditError, match="line 202, seems cut short"):
            staged("served_lists", "user_id", {"path": str(path)})
    else:
        assert len(staged("served_lists", "user_id", {"path": str(path)})[0]) == 201


@pytest.mark.parametrize("ending", ["Thr", "Drama|Thr", "Drama|"])
def test_a_cut_list_of_categories_stops_the_audit(tmp_path, ending):
    rows = "".join(f"{n},{('Drama', 'Thriller', 'Drama|Thriller')[n % 3]}\n" for n in range(300))
    (path := tmp_path / "items.csv").write_text(f"item_id,category\nx,Noir\n{rows}y,{ending}")
    with pytest.raises(AuditError, match="seems cut short"):
        staged("items", "item_id", {"path": str(path)})


def test_a_cut_time_stops_the_audit(tmp_path):
    rows = "".join(f"u{n},i,{1767225600 + n}\n" for n in range(30))
    (path := tmp_path / "events.csv").write_text(f"user_id,item_id,timestamp\n{rows}u,i,17672")
    with pytest.raises(AuditError, match="seems cut short"):
        staged("interactions", "user_id", {"path": str(path)})


@pytest.mark.parametrize("moment", ["read_files", "unpack_inputs"])
def test_a_file_that_grows_during_the_audit_stops_it(tmp_path, monkeypatch, moment):
    (path := tmp_path / "lists.csv").write_text(HEADER + ROWS)
    real = getattr(step, moment)

    def growing(*arguments):
        result = real(*arguments)
        os.truncate(path, path.stat().st_size + 1)
        return result

    monkeypatch.setattr(step, moment, growing)
    items = {"item_id": [f"i{n}" for n in range(7)], "category": list("AAABBBB")}
    with pytest.raises(AuditError, match=r"lists.csv changed while it was being audited"):
        bias_audit.audit({f"u{n}": ["i1"] for n in range(200)}, items, path)
