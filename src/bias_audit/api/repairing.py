"""`Result.repair()`: the re-ranker with `method: auto`, run on the tables of an audit that is done."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from ..database import rows_where
from ..errors import AuditError
from ..ingest.step import unpack_inputs
from ..inprocess.warehouse import Relation, Warehouse
from ..reports.read.data import Audit
from ..reports.summary import repairs, verdicts
from ..reports.text.wording import plain
from ..steps import Step
from ..training.ledger import LEDGER_COLUMNS
from ..training.step import make_lists, offer_ledger
from ..workspace import Call, as_call
from .arguments import Arguments
from .tables import Tables, record_run


@dataclass(frozen=True)
class Repairer:
    warehouse: Warehouse
    call: Call

    @classmethod
    def of(cls, warehouse: Warehouse, arguments: Arguments) -> "Repairer":
        """The frames are kept only where there may be something to repair from."""
        may_repair = warehouse.settings["algorithms"] or _has_candidates(warehouse)
        frames = arguments.frames if may_repair else {}
        return cls(warehouse, Call(frames, frozenset(arguments.shared_columns), arguments.terms))

    def repair(
        self,
        audit: Audit,
        algorithm: str | None,
        experiment: str | None,
        may_use: Sequence[str] | None,
    ) -> Tables:
        experiment = _one_of(list(audit.settings["experiments"]), experiment, "experiment")
        systems = [
            own for own in audit.algorithms(experiment) if own not in audit.settings["rerankers"]
        ]
        how = "with --repair-algorithm" if audit.caller == "check" else "to repair"
        base = _one_of(systems, algorithm, "algorithm", how)
        if base not in audit.settings["algorithms"] and not _has_candidates(self.warehouse, base):
            raise AuditError(
                f"The lists of {base} have no candidates beyond those shown, so a repair has nothing to choose "
                f"from. {repairs.more_candidates(audit, experiment)}"
            )
        if flaw := verdicts.flaw_of_the_log(audit, experiment, base):
            raise AuditError(
                f"A repair would hide a flaw of the data, so mend that first. {plain(flaw['message'])}"
            )
        if since := repairs.from_the_last_change(audit, experiment, base):
            raise AuditError(f"The lists of {base} changed within the log. {since}")

        name, step = f"{base}_repaired", _step(self.warehouse)
        if (
            name.lower()
            == (audit.settings["experiments"][experiment].get("compare_to") or "").lower()
        ):
            raise AuditError(
                f"The baseline is named {name}, as the repair would be. Give it another name."
            )
        step.settings = _with_repair(self.warehouse.settings, experiment, base, name)
        if may_use is not None:
            self._limit(step.settings, name, may_use)
        repaired: dict[str, Any] = {}
        with as_call(self.call):
            try:
                self._offer_inputs()
                make_lists(step, self._model, repaired)
            finally:
                for frame in self.call.frames:
                    step.connection.unregister(f"frame_{frame}")
            warehouse = repaired[name].trial.warehouse
            _adopt(warehouse, name, step.settings, repaired[name].rows[0])
        return Tables.of(warehouse)

    def _limit(self, settings: dict[str, Any], name: str, may_use: Any) -> None:
        if not isinstance(may_use, Iterable):
            raise AuditError(f"may_use is {may_use!r}. Pass a list of attributes, or [] for none.")
        errors: list[str] = []
        settings["rerankers"][name]["may_use"] = (
            [may_use] if isinstance(may_use, str) else list(map(str, may_use))
        )
        self.warehouse.templates["check_may_use"](
            settings, settings["rerankers"][name], "may_use", errors
        )
        if errors:
            raise AuditError("\n".join(errors))

    def _model(self, name: str) -> Any:
        is_model = name in self.warehouse.project.files
        return (self.warehouse.table if is_model else self.warehouse.connection.table)(name)

    def _offer_inputs(self) -> None:
        """The views of the inputs ended with the call."""
        files = self.warehouse.table("stg_audit__files")
        for row in unpack_inputs(_step(self.warehouse)):
            keys = {key: row[key] for key in ("input_name", "sha256") if row.get(key)}
            if not len(rows_where(files, **keys)):
                raise AuditError(
                    f"{row['label']} has changed since the audit. Audit it again, and repair that."
                )


def _has_candidates(warehouse: Warehouse, algorithm: str | None = None) -> bool:
    views = warehouse.table("int_audit__served_views").select("view_key, algorithm")
    lengths = warehouse.table("int_audit__experiments").select("experiment_key, list_length")
    spare = (
        warehouse.table("int_audit__served")
        .join(lengths, "experiment_key")
        .filter("rank > list_length")
    )
    own = rows_where(views, algorithm=algorithm) if algorithm else views
    return bool(len(spare.join(own, "view_key", "semi").limit(1)))


def _step(warehouse: Warehouse) -> Step:
    return Step(Relation("step"), warehouse.connection, warehouse.table("stg_audit__settings"))


def _one_of(names: list[str], wanted: str | None, kind: str, how: str = "to repair") -> str:
    if wanted in names or (wanted is None and len(names) == 1):
        return wanted or names[0]
    raise AuditError(
        (f"There is no {kind} {wanted!r} to repair. " if wanted else "")
        + f"Name the {kind} {how}. This audit has: {', '.join(names[:25]) or 'none'}."
    )


def _with_repair(settings: dict[str, Any], experiment: str, base: str, name: str) -> dict[str, Any]:
    """Nothing else is made again, unless a release gate may need it as its baseline."""
    options = {
        key: own for key, own in settings["experiments"][experiment].items() if key != "feedback"
    }
    is_gate = settings["policy"]["fail_on"] == "regression"
    entry: dict[str, Any] = {
        "base": base,
        "method": "auto",
        "attribute": "all",
        "candidates": None,
        "compare_strengths": [],
    }
    return settings | {
        "experiments": {experiment: options},
        "seeds": settings["seeds"][:1],
        "algorithms": {
            key: own for key, own in settings["algorithms"].items() if is_gate or key == base
        },
        "rerankers": (settings["rerankers"] if is_gate else {}) | {name: entry},
    }


def _adopt(warehouse: Warehouse, name: str, stated: dict[str, Any], row: dict[str, Any]) -> None:
    """Gives the audit of a repair's lists the tables and the setting of that repair."""
    ledger = _step(warehouse).run(offer_ledger, LEDGER_COLUMNS, [row])
    warehouse.connection.execute("drop table if exists int_audit__training")
    ledger.create("int_audit__training")
    warehouse.built.add("int_audit__training")
    warehouse.build("int_audit__run")
    about = {key: row[key] for key in ("experiment", "algorithm")}
    about["is_trained"] = row["base"] in stated["algorithms"]
    warehouse.use_settings(
        warehouse.settings | {"rerankers": {name: stated["rerankers"][name]}, "repair": about}
    )
    warehouse.connection.execute(
        "update int_audit__run set settings_json = ?", [json.dumps(warehouse.settings)]
    )
    for model in ("repairs", "rerank_offsets", "rerank_items"):
        warehouse.build(model)
    record_run(warehouse)
