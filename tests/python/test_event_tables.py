"""One table of every kind of event is both the history and the lists, and says so if it is read as it is."""

import json
import re
import shlex
import subprocess

import pandas as pd
import pytest
from bias_audit import AuditError
from support.audits import Built
from support.bookshop import CHOSEN, SHOWN, USERS, audit, excess, inputs, problems, rows
from support.builds import BIN, ROOT
from support.refreshes import command
from support.runs import Runs, shown, tilted
from support.words import unmarked

TOP = {user: own[:10] for user, own in SHOWN.items()}
EVENTS = pd.concat(
    [
        rows(CHOSEN, event_type=["click", "purchase"] * 40, rank=None),
        rows(TOP, event_type="impression"),
    ]
)


def advice(result):
    [message] = result.caveats.query("caveat == 'mixed_events'").message
    return json.loads(re.search("{.*}", message)[0])


@pytest.mark.integration
def test_one_table_is_history_and_lists_once_the_caveats_advice_is_followed():
    of_lists = {"served_lists": {"keep": {"event_type": "impression"}}}
    result = audit(interactions=EVENTS, served_lists=EVENTS, options=of_lists)
    assert excess(result) == pytest.approx(0.9 / (10 / 12) - 1)
    assert not result.passed
    assert 'event_type is "impression" in 83% of the rows of the history' in unmarked(result)
    assert advice(result) == {"event_type": ["click", "purchase"]}

    for option in ({"keep": advice(result)}, {"drop": {"event_type": "impression"}}):
        options = {**of_lists, "interactions": option}
        result = audit(interactions=EVENTS, served_lists=EVENTS, options=options)
        assert excess(result) == pytest.approx(0.8)
        assert result.caveats.empty


def test_a_label_of_zero_withholds_a_pass():
    labelled = pd.concat([rows(CHOSEN, click=1), rows(TOP, click=0)])
    result = audit(interactions=labelled)
    assert (result.passed, set(result.bias_disparity.caveats)) == (False, {"mixed_events"})
    assert "calibrated" not in set(result.bias_disparity.verdict)
    options = {"interactions": {"keep": advice(result)}}
    assert excess(audit(interactions=labelled, options=options)) == pytest.approx(0.8)


def test_keep_takes_rows_of_users_and_items():
    users = pd.DataFrame({"user_id": USERS * 2, "plan": ["old"] * 40 + ["new"] * 40})
    items = pd.concat(
        [inputs()["items"].assign(site=1), inputs()["items"].assign(site=2, category="X")]
    )
    options = {"users": {"drop": {"plan": "old"}}, "items": {"keep": {"site": 1}}}
    result = audit(users=users, items=items, groups=["plan"], options=options)
    assert set(result.bias_disparity.user_group) == {"all", "new"}
    assert excess(result) == pytest.approx(0.8)


def test_keep_is_a_filter_of_the_one_scan(tmp_path):
    EVENTS.to_parquet(path := tmp_path / "events.parquet")
    entry = {"path": str(path), "keep": {"event_type": ["click", "purchase"]}}
    built = Built(
        {"audit_inputs": {"interactions": entry}},
        "stg_audit__interactions",
        items=inputs()["items"],
    )
    [(_, text)] = built.values("explain (format json) from stg_audit__interactions")
    [node] = json.loads(text)
    while node["children"]:
        assert node["name"] == "PROJECTION"
        [node] = node["children"]
    assert "purchase" in str(node["extra_info"]["Filters"])


@pytest.mark.integration
def test_check_takes_keep_in_parts(tmp_path):
    events = EVENTS.assign(shop="a")
    pd.concat([events, rows(TOP, event_type="click", shop="b")]).to_csv(tmp_path / "events.csv")
    inputs()["items"].to_csv(tmp_path / "items.csv")
    flags = "--interactions events.csv --served-lists events.csv --items items.csv --format json"
    settings = [
        "interactions.keep={shop: a}",
        "interactions.keep={event_type: [click, purchase]}",
        "served_lists.keep.event_type=impression",
    ]
    command = [BIN / "bias-audit", "check", *flags.split(), *(f"--set={text}" for text in settings)]
    found = json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True).stdout)[
        "findings"
    ]
    assert sorted(row["excess_disparity"] for row in found) == pytest.approx([-0.8, 0.8])


def test_a_value_of_keep_that_is_no_value_is_refused():
    with pytest.raises(AuditError, match="Give a value or a list of values"):
        audit(options={"interactions": {"keep": {"event": None}}})


@pytest.mark.integration
def test_leaving_rows_out_resolves_no_finding():
    runs = Runs()
    assert runs.run(shown(tilted(8)))["A"] == "new"
    runs.record(
        {"audit_inputs": {"served_lists": {"drop": {"user_id": 0}}}},
        served_lists=shown(tilted(5)),
        interactions=shown(tilted(5)),
        items=[{"item_id": f"{c}{n}", "category": c} for c in "AB" for n in range(1, 11)],
    )
    assert runs.values("status", "findings") == []
    assert ("measure_changed",) in runs.values("problem", "input_problems")


def held_out(history, method):
    result = audit(interactions=history, split={"method": method})
    return result, result.query(
        "select user_id::int, item_id::int from splits where fold = 0 order by all"
    ).values.tolist()


@pytest.mark.integration
def test_the_last_event_of_each_user_is_held_out():
    events = [
        (0, 10, 1),
        (0, 11, 2),
        (0, 10, 3),
        (1, 12, 5),
        (1, 30, 4),
        (2, 13, 9),
        (3, 14, 1),
        (3, 15, 1),
    ]
    history = pd.DataFrame(events, columns=["user_id", "item_id", "day"])
    history["occurred_at"] = pd.Timestamp("2026-01-01") + pd.to_timedelta(history.day, "D")
    _, found = held_out(history, "last")
    assert found[:2] == [[0, 10], [1, 12]]  # A user with one item keeps it.
    assert found[2:] in ([[3, 14]], [[3, 15]])
    assert held_out(history[::-1], "last")[1] == found
    with pytest.raises(AuditError, match="has no times"):
        held_out(history.drop(columns="occurred_at"), "last")


@pytest.mark.integration
def test_a_given_test_set_is_held_out_and_scored():
    history = pd.concat(
        [rows(CHOSEN, is_test="False"), rows({0: [2, 10], 1: [39]}, is_test="TRUE")]
    )
    result, found = held_out(history, "given")
    assert found == [[0, 2], [0, 10], [1, 39]]
    assert problems(result)["pair_in_both_sets"] == 1
    scored = audit(
        interactions=history, served_lists=rows(SHOWN, fold=0), split={"method": "given"}
    )
    assert scored.accuracy[["user_count", "recall"]].values.tolist() == [[2, 0.25]]
    for value, message in (
        ("no", "true for none"),
        (1, "true for all"),
        ("valid", "not true or false"),
    ):
        with pytest.raises(AuditError, match=message):
            held_out(history.assign(is_test=value), "given")


def test_the_docs_way_to_pick_training_rows_gives_them():
    page = (ROOT / "docs" / "first-audit.md").read_text(encoding="utf-8")
    result = audit()
    held_out_count = len(result.query("from splits where fold = 0"))
    assert (
        len(result.query(re.search("`(select [^`]* from splits [^`]*)`", page)[1]))
        == 80 - held_out_count
        < 80
    )


@pytest.mark.integration
def test_the_commands_advice_works_in_a_shell_whatever_a_kind_is_called(tmp_path):
    events = pd.concat([rows(CHOSEN, event="editor's pick"), rows(TOP, event="impression")])
    flags = ["check"]
    for name, own in (inputs() | {"interactions": events}).items():
        own.to_csv(tmp_path / f"{name}.csv", index=False)
        flags.append(f"--{name.replace('_', '-')}={tmp_path / name}.csv")
    [flag] = set(re.findall("these out, add (.*'). .caveat", command(*flags, expect=1)))
    followed = command(*flags, *shlex.split(flag), "--format=json", expect=1)
    assert json.loads(followed)["caveats"] == []
    assert json.loads(followed)["settings"]["inputs"]["interactions"]["keep"] == {
        "event": ["editor's pick"]
    }
