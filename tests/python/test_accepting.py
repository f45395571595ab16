"""The file of acceptances, and the command that writes it."""

import pytest
import yaml
from bias_audit import AuditError
from bias_audit.cli.main import main
from bias_audit.publishing.acceptances import add_acceptances, read_acceptances
from support.nights import Nights
from support.runs import START


def test_several_findings_can_be_accepted_again_and_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for _ in range(2):
        add_acceptances([{"category": own, "reason": "known", "expires": START} for own in "AB"])
    assert len(read_acceptances()) == 4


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


@pytest.mark.integration
def test_the_command_accepts_a_check_by_name(tmp_path):
    project = Nights(tmp_path / "project").with_two_tastes().serve(0.5)
    policy = ["--vars", "audit_policy: {fail_on: any, require_evidence: true, tolerance: 0.02}"]
    terms = ["--reason", "Editorial", "--expires", "2999-01-01"]
    assert "flattens each person's taste" in project.command("refresh", *policy, expect=1)
    refusal = project.command("accept", "--check", "taste", *terms, expect=2)
    assert 'No open check has the name "taste". Did you mean "taste_slope"?' in refusal
    arguments = ["--check", "taste_slope", "--category", "A", *terms]
    assert "A check has no category" in project.command("accept", *arguments, expect=2)
    for way in (["--check", "taste_slope"], ["--all"]):
        (project.folder / "accepted.yml").unlink(missing_ok=True)
        assert "Accepted 1 check until" in project.command("accept", *way, *terms)
        [entry] = yaml.safe_load((project.folder / "accepted.yml").read_bytes())
        assert (entry["check"], entry["algorithm"]) == ("taste_slope", "served")
        assert entry["excess"] == pytest.approx(-0.52, abs=0.05)  # A slope of 0, not 0.52.
    assert "No verdict: there are too few users to tell." in project.command(
        "refresh", *policy, expect=1
    )
    assert "Accepted 1 check until" in project.command("accept", "--check", "evidence", *terms)
    assert " until 2999-01-01: Editorial" in project.command("refresh", *policy)
