"""What the summary says: that it is true, what it opens with, and that its advice works as written."""

import hashlib
import json
import re
import shlex
from collections import Counter

import bias_audit
import pandas as pd
import pytest
import yaml
from bias_audit.reports.summary import formats
from bias_audit.reports.text import wording
from hypothesis import given, settings
from hypothesis import strategies as st
from support.audits import Built
from support.builds import run
from support.refreshes import command
from support.runs import Runs, shown, tilted
from support.sentences import Doubter
from support.shops import START, Shop, random_audit
from support.words import unmarked


@pytest.mark.integration
def test_every_figure_and_every_most_everyone_and_only_is_true_of_random_audits():
    seen = Counter()
    for seed in range(16):
        result = bias_audit.audit(**random_audit(seed))
        doubter = Doubter(result)
        doubter.check(unmarked(result))
        doubter.check(
            "\n".join([*unmarked(result.to_dict())["headlines"], *result.stories.headline])
        )
        seen += doubter.seen
    wanted = "outcome worst other_problems worse_than_the_baseline step by_group scope targets"
    assert set(wanted.split()) <= set(seen)


@pytest.mark.integration
def test_the_doubter_catches_a_wrong_figure_a_wrong_group_and_a_claim_that_nothing_checks():
    shop = Shop(0)
    result = bias_audit.audit(
        **shop.inputs(shop.lists(boost=3, who="gender == 'F'")), groups=["gender"]
    )
    text = unmarked(result)
    for planted in (
        re.sub(r"Beer is (\d+)%", lambda match: f"Beer is {int(match[1]) + 1}%", text),
        text.replace("to users with gender F", "to users with gender M"),
        f"{text}\nArt loses most.",
    ):
        with pytest.raises(AssertionError, match=r"Untrue|Nothing checks"):
            Doubter(result).check(planted)


def test_sql_and_python_round_a_share_alike():
    built = Built({}, interactions=[{"user_id": 1}], items=[{"item_id": 1}])
    sql = built.warehouse.templates["rounded_percent"]("$1::double", "$2::double")
    shares = st.floats(0, 1).map(lambda value: round(value, 7)) | st.integers(0, 2000).map(
        lambda n: n / 2000
    )

    @settings(derandomize=True, database=None, deadline=None, max_examples=300)
    @given(shares, shares)
    def check(value, gap):
        assert built.connection.execute(f"select {sql}", [value, gap]).fetchall() == [
            (wording.share(value, gap),)
        ]

    check()
    assert [wording.share(value) for value in (0.165, 0.0449, 0.996, 0.00021, 0, 1)] == [
        "17%", "4.5%", "99.6%", "0.021%", "0%", "100%",
    ]  # fmt: skip


def planted(kind):
    shop = Shop(1)
    days = [START + pd.Timedelta(days=day) for day in range(12)]
    lists, options = {
        "group": lambda: ([shop.lists(boost=3, who="gender == 'F'")], {}),
        "release": lambda: (
            [shop.lists("live", 1.6, "Art"), shop.lists("candidate", 4, who="gender == 'F'")],
            {"compare_to": "live"},
        ),
        "quota": lambda: ([shop.lists()], {"against": {"Eggs": {"at_least": 0.1}}}),
        "split": lambda: (
            [
                shop.lists(boost=boost, surface=surface, served_at=START + pd.Timedelta(hours=hour))
                for hour, (surface, boost) in enumerate({"home": 2, "email": 0.35}.items())
            ],
            {},
        ),
        "change": lambda: (
            [shop.lists(boost=2 if day == days[-1] else 1, served_at=day) for day in days],
            {},
        ),
    }[kind]()
    return {**shop.inputs(*lists), "groups": ["gender"], **options}


@pytest.mark.parametrize(
    ("kind", "outcome", "who", "step"),
    [
        (
            "group",
            "Failed: served has 1 problem. It shows too much Beer to users with gender F.",
            "For users with gender F, Beer is",
            "uses gender",
        ),
        (
            "release",
            "Not ready to ship: candidate has 1 problem that is worse than under live.",
            "For users with gender F, Beer",
            "differently",
        ),
        (
            "quota",
            "Failed: served has 1 problem. It shows too little Eggs to all users.",
            "Across all users, Eggs is",
            "Log each user's best 200",
        ),
        (
            "split",
            "Failed: served has 2 problems. The worst is that it shows too",
            "For lists where surface is",
            'groups=["gender", "surface"]',
        ),
        (
            "change",
            "Failed: served has 1 problem. It shows too much Beer to all users, since 2026-03-12.",
            "On 2026-03-12 it went from",
            "from that day on",
        ),
    ],
)
def test_the_opening_gives_the_outcome_the_group_the_category_and_the_next_step(
    kind, outcome, who, step
):
    result = bias_audit.audit(**planted(kind))
    document = unmarked(result.to_dict())
    first, second, *rest = document["opening"]
    assert first.startswith(outcome) and who in second and len(rest) <= 5
    assert any(line.startswith("Next: ") and step in line for line in rest)
    assert unmarked(result).splitlines()[: len(rest) + 2] == document["opening"]
    assert f"**{first}**" in unmarked(result.to_markdown())
    assert not re.search(
        r"\b(cells?|breach\w*|excess|new)\b", re.sub("`.*?`", "", " ".join(document["opening"]))
    )
    assert "what live shows, and" not in unmarked(result)


@pytest.mark.integration
def test_a_night_says_what_is_open_waiting_and_resolved_and_never_that_nothing_stands_out():
    runs, policy = Runs(), {"fail_on": "new", "first_run": "baseline", "confirm_runs": 4}

    def night(letters, **options):
        runs.run(shown(letters, **options), policy=policy)
        return unmarked(formats.plain_text(runs.as_reported()))

    assert night(lambda user: tilted(5 + (user < 100))(user)).startswith(
        "Baseline set: the audit found no"
    )
    text = night(lambda user: tilted(5 + (user < 150))(user))
    assert text.startswith(
        "Passed for now: served seems to show too much A to all users, which is not"
    )
    text = night(tilted(8))
    assert text.startswith("Failed: served has 1 problem. It shows too much A to all users.")
    assert "It is new since the last run." in text.splitlines()[1]
    assert night(tilted(8)).startswith("Passed, with a known problem: served shows too much A")
    text = night(tilted(5), users=range(70))
    assert (
        "can neither confirm nor clear 1 problem that an earlier run found" in text.splitlines()[0]
    )
    assert "Can the data be trusted? No." in text
    assert "\nResolved: Too much A. It went from" in night(tilted(5))


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Women are shown too much Beer, and the log has spare candidates for a repair."""
    folder, shop = tmp_path_factory.mktemp("shop"), Shop(2)
    lists = shop.lists("it's live", 3, who="gender == 'F'")
    spare = shop.lists("it's live").assign(rank=lambda rows: rows["rank"] + 10)
    for name, rows in shop.inputs(lists, spare).items():
        rows.to_csv(folder / f"{name}.csv", index=False)
    return {
        name: folder / f"{name}.csv" for name in ("interactions", "items", "served_lists", "users")
    }


@pytest.mark.integration
def test_advice_works_as_written_for_the_call_the_command_and_a_project(files, tmp_path):
    def advice(text):
        return re.findall("`(.*?)`", re.search("^Next: .*", text, re.M)[0])

    result = bias_audit.audit(**files, groups=["gender"])
    [call] = advice(unmarked(result))
    fixed = eval(call)
    eval(f"fixed.{advice(unmarked(fixed))[0]}".replace("repair.json", str(tmp_path / "saved.json")))
    assert fixed.passed and bias_audit.Repair.load(tmp_path / "saved.json").depth > 10

    flags = [
        "check",
        "--group",
        "gender",
        *(f"--{name.replace('_', '-')}={path}" for name, path in files.items()),
    ]
    [flag] = advice(command(*flags, "--write-project", tmp_path / "p", expect=1))
    flag = flag.replace("repair.json", str(tmp_path / "repair.json"))
    assert "Passed: it's live_repaired passes" in command(*flags, *shlex.split(flag))

    printed = command("refresh", tmp_path / "p", expect=1)
    assert "` under audit_algorithms" in printed
    variables = json.dumps({"audit_algorithms": yaml.safe_load(advice(printed)[0])})
    assert "it's live_repaired passes" in command(
        "refresh", tmp_path / "p", "--vars", variables, expect=1
    )


@pytest.mark.integration
def test_advice_to_accept_passes_the_gate_in_each_callers_terms(tmp_path):
    arguments = planted("release")
    [argument] = re.findall("meant, pass `(.*?)`", unmarked(bias_audit.audit(**arguments)))
    assert bias_audit.audit(**arguments, **eval(f"dict({argument})")).to_dict()["breach_count"] == 0

    flags = ["check", "--group=gender", "--set=compare_to=live"]
    for name in ("interactions", "items", "served_lists", "users"):
        arguments[name].to_csv(tmp_path / f"{name}.csv", index=False)
        flags.append(f"--{name.replace('_', '-')}={tmp_path / name}.csv")
    [flag] = re.findall(
        "meant, add `(.*?)`", command(*flags, "--write-project", tmp_path / "p", expect=1)
    )
    assert "apart from what you have accepted" in command(*flags, *shlex.split(flag))
    [line] = re.findall(
        "meant, run `bias-audit (.*?)`", command("refresh", tmp_path / "p", expect=1)
    )
    command(*shlex.split(line), cwd=tmp_path / "p")
    assert "apart from what you have accepted" in command("refresh", tmp_path / "p")


@pytest.mark.integration
def test_an_auditor_gets_the_version_the_settings_and_checksums_that_a_shell_repeats(
    files, tmp_path
):
    rows = pd.read_csv(files["interactions"])
    for part in range(3):
        rows[part::3].to_csv(tmp_path / f"part {part}.csv", index=False)
    inputs = {**files, "interactions": tmp_path / "part*.csv", "users": pd.read_csv(files["users"])}
    result = bias_audit.audit(**inputs, policy={"tolerance": 0.2})
    document = unmarked(result.to_dict())
    assert (document["version"], document["settings"]["policy"]["tolerance"]) == (
        bias_audit.__version__,
        0.2,
    )
    told = {row["input_name"]: row for row in document["inputs"]}
    assert told["items"]["sha256"] == hashlib.sha256(files["items"].read_bytes()).hexdigest()
    assert (told["items"]["location"], told["items"]["row_count"]) == (str(files["items"]), 2000)
    repeated = run(["sh", "-c", "sha256sum part*.csv | cut -c1-64 | sort | sha256sum"], tmp_path)
    assert (told["interactions"]["sha256"], told["interactions"]["file_count"]) == (
        repeated[:64],
        3,
    )
    shuffled = bias_audit.audit(**{**inputs, "users": inputs["users"][::-1]}).to_dict()["inputs"][
        -1
    ]
    assert (told["users"]["sha256"], told["users"]["fingerprint"]) == (
        None,
        shuffled["fingerprint"],
    )
    result.save_report(tmp_path / "report.html")
    assert repeated[:64] in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.integration
def test_advice_on_a_presets_algorithm_keeps_that_algorithm():
    stated = {"audit_demo": {"users": 300, "items": 100}}
    before = bias_audit.audit(settings=stated)
    texts = re.findall(
        "`(.*?)`", next(line for line in before.to_dict()["opening"] if line.startswith("Next"))
    )
    advised = {"algorithms": yaml.safe_load("\n".join(texts))}
    after = bias_audit.audit(settings=stated, **advised)
    [base, repair] = advised["algorithms"]
    assert set(after.bias_disparity.algorithm) >= {base, repair}
    shares = (
        own.bias_disparity.query(f"algorithm == '{base}'").output_preference_ratio
        for own in (before, after)
    )
    assert list(next(shares)) == pytest.approx(list(next(shares)))


def test_a_story_has_one_headline_in_the_table_and_the_summary_in_the_summarys_own_words():
    """Everyone's share moves, but it is young women who are treated differently."""
    shop = Shop(4, 1500)
    inputs = shop.inputs(shop.lists(boost=6, who="gender == 'F' and age == 'young'"))
    result = bias_audit.audit(**inputs, groups=[["gender", "age"]])
    story = result.stories.iloc[0]
    assert (story.cause, story.user_group) == ("group", "F+young")
    assert story.headline in result.to_dict()["opening"][1]
    audit = result._audit()
    assert {row["group_attribute"] for row in audit.findings} == {"all", "gender+age"}
    for row in audit.findings:
        assert row["headline"].endswith(
            f" {wording.people(audit, row)}, {wording.category(audit, row)} is {wording.shown(row)} "
            f"of what {wording.system(audit, row)} shows, {wording.beside(audit, row)}."
        )
