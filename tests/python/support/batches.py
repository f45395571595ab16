"""Many scenarios in one audit, each as an experiment. Planning the SQL costs more than running it on small data."""

import json

import pandas as pd
import pyarrow as pa
from bias_audit import Result
from bias_audit.api.tables import Tables
from bias_audit.publishing.history import THIS_RUN
from bias_audit.sql_text import literal

from .audits import Built

FOR_EVER = {"reason": "It is meant", "expires": "2999-01-01"}
_BY_USER = ("served_lists", "interactions", "users")


class Batch:
    """A scenario is its lists, or a dict of `served_lists` and the keys of an experiment.

    One that brings its own `interactions` or `users` gets user ids of its own. The policy is that of audit().
    """

    def __init__(self, scenarios, items, policy=None, **shared):
        inputs = {name: [_frame(shared.pop(name))] if name in shared else [] for name in _BY_USER}
        everyone, experiments = {name: own[:] for name, own in inputs.items()}, {}
        self._names = {key: f"scenario {n}" for n, key in enumerate(scenarios)}
        for number, (key, scenario) in enumerate(scenarios.items(), 1):
            options = dict(scenario) if isinstance(scenario, dict) else {"served_lists": scenario}
            own = {name: _frame(options.pop(name)) for name in _BY_USER if name in options}
            own["served_lists"] = own["served_lists"].assign(experiment=self._names[key])
            if len(own) > 1:
                own = {name: rows[0] for name, rows in everyone.items() if rows} | own
                own = {
                    name: rows.assign(user_id=rows.user_id + number * 10**6)
                    for name, rows in own.items()
                }
            for name, rows in own.items():
                inputs[name].append(rows)
            experiments[self._names[key]] = shared | options
        is_compared = any("compare_to" in own for own in experiments.values())
        self._policy = {
            "fail_on": "regression" if is_compared else "any",
            "require_evidence": True,
            **(policy or {}),
        }
        self._built = Built(
            {"audit_experiments": experiments, "audit_policy": self._policy},
            "gate",
            items=items,
            **{name: pd.concat(own, ignore_index=True) for name, own in inputs.items() if own},
        )
        self._changes = {}
        self._record()

    def __getitem__(self, key):
        return self.under(key)

    def under(self, key, **changes):
        """Judges the same measurements by other acceptances or rules, which then hold for every earlier result too."""
        warehouse = self._built.warehouse
        if changes != self._changes:
            self._changes, macros = changes, warehouse.templates
            rule = macros["audit_schema"]()["audit_policy"]
            policy = macros["read_value"](self._policy | changes, rule, ["policy"], errors := [])
            assert errors == []
            warehouse.use_settings(warehouse.settings | {"policy": policy})
            judging = {
                name
                for name, path in warehouse.project.files.items()
                if path.parent.name == "monitoring"
            }
            warehouse.built -= {*judging, "stg_audit__settings", "stg_audit__accepted"}
            self._record()
        return Result(_OneExperiment(warehouse, self._names[key]), "call")

    def _record(self):
        warehouse = self._built.warehouse
        warehouse.build("gate")
        for name, this_run in THIS_RUN.items():
            warehouse.table(this_run).select(", ".join(warehouse.table(name).columns)).insert_into(
                name
            )


class _OneExperiment(Tables):
    """The tables as they would be if this experiment were the only one, and called main."""

    def __init__(self, warehouse, experiment):
        self._warehouse, self._experiment = warehouse, experiment
        super().__init__(
            warehouse.connection.cursor(), warehouse.project.public_tables(), warehouse.build
        )

    def relation(self, name):
        rows = super().relation(name)
        if name == "audit_runs":
            settings = self._warehouse.settings
            alone = settings | {"experiments": {"main": settings["experiments"][self._experiment]}}
            return rows.select(f"* replace ({literal(json.dumps(alone))} as settings_json)")
        if "experiment" not in rows.columns:
            return rows
        own = rows.filter(f"coalesce(experiment = {literal(self._experiment)}, true)")
        return own.select(
            "* replace (if(experiment is null, null, 'main') as experiment)"
        ).set_alias(name)


def _frame(rows):
    if isinstance(rows, list):
        return pd.concat(map(_frame, rows), ignore_index=True)
    return rows.to_pandas() if isinstance(rows, pa.Table) else rows
