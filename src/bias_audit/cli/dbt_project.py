"""Runs dbt in this process, and turns its failures into short messages."""

import re
from pathlib import Path
from typing import Any

import yaml
from dbt.cli.main import dbtRunner

from ..errors import AuditError

POLICY_TEST = "test.bias_audit.audit_policy"
# dbt's account of where in our macros an error was raised is of no use to the user.
_NOISE = re.compile(r"^\s*(> (in|called by) |(Compilation|Runtime) Error( in .*)?$)")


class DbtProject:
    def __init__(
        self, folder: Path, target: str | None, variables: str | None, is_verbose: bool
    ) -> None:
        self._options = ["--project-dir", str(folder)]
        self._options += ["--target", target] if target else []
        self._options += [] if is_verbose else ["--log-level", "none", "--log-level-file", "debug"]
        self._variables = variables or "{}"
        self.manifest: Any = None
        self.manifest = self._invoke("parse")
        if not self.has_model("findings"):
            raise AuditError(
                f"The project in {folder} has no audit. List bias-audit in packages.yml, and set "
                "audit_inputs or audit_standalone under vars."
            )

    @property
    def engine(self) -> str:
        return self.manifest.metadata.adapter_type

    def has_model(self, name: str) -> bool:
        return f"model.bias_audit.{name}" in self.manifest.nodes

    def model(self, name: str) -> Any:
        return self.manifest.nodes[f"model.bias_audit.{name}"]

    def add_var(self, name: str, value: Any) -> None:
        """For models to read as they run. The project is not parsed again."""
        self._variables = yaml.safe_dump({**(yaml.safe_load(self._variables) or {}), name: value})

    def run(self, *arguments: str) -> dict[str, str]:
        """Each node's status. Any failure but the policy test's is an error."""
        results = self._invoke(*arguments).results
        failures = [
            f"The dbt test {result.node.name} failed."
            if result.status == "fail"
            else _short(result.message)
            for result in results
            if result.status == "error"
            or (result.status == "fail" and result.node.unique_id != POLICY_TEST)
        ]
        if failures:
            raise AuditError("\n".join(dict.fromkeys(failures)))
        return {result.node.unique_id: str(result.status) for result in results}

    def _invoke(self, *arguments: str) -> Any:
        outcome = dbtRunner(manifest=self.manifest).invoke(
            [*arguments, *self._options, "--vars", self._variables]
        )
        if outcome.exception is not None:
            raise AuditError(_short(str(outcome.exception)) or "dbt was interrupted.")
        return outcome.result


def _short(message: str) -> str:
    lines = (line.strip() for line in message.splitlines() if not _NOISE.match(line))
    return "\n".join(list(filter(None, lines))[:30])
