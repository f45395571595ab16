"""Several runs with one history, through the real SQL. Users chose five items of A and five of B."""

from datetime import datetime, timedelta

import yaml
from bias_audit.publishing.history import THIS_RUN
from bias_audit.reports.read.data import Audit, Marts

from .audits import Built
from .builds import ROOT

INIT = yaml.safe_load((ROOT / "src/bias_audit/cli/templates/project.yml").read_bytes())["vars"]
USERS = range(200)
START, TODAY = datetime(2026, 1, 1), datetime(2026, 6, 1)


def shown(letters, algorithm="served", users=USERS, at=START + timedelta(4)):
    """`letters` gives a user's ten categories as letters."""
    return [
        {
            "user_id": str(user),
            "item_id": f"{category}{rank}",
            "rank": (rank + user // 10) % 10 + 1,  # So that no category keeps the top.
            "algorithm": algorithm,
            "served_at": at,
        }
        for user in users
        for rank, category in enumerate(letters(user), 1)
    ]


def in_order(rows):
    """Ranked as the letters were written."""
    return [row | {"rank": int(row["item_id"][1:])} for row in rows]


def tilted(count):
    return lambda user: "A" * count + "B" * (10 - count)


def leaning(count):
    """So many of 200 users get a sixth A. The excess is count / 1000, to within 0.015."""
    return shown(lambda user: tilted(5 + (user < count))(user))


class Runs:
    def __init__(self):
        self.stored, self.count = {}, 0

    def run(
        self,
        served,
        chose=lambda user: "AAAAABBBBB",
        genders=None,
        window=None,
        accepted=(),
        policy=None,
        algorithms=None,
        **experiment,
    ):
        """Audits and records one run. Returns the status of each of everyone's findings."""
        if window:
            experiment["window"] = {
                "served_days": 1,
                "history_days": 99,
                "as_of": window if window is not True else None,
            }
        self.record(
            {
                "audit_experiments": {"main": {"groups": ["gender"], **experiment}},
                "audit_policy": {"fail_on": "any", "accepted": list(accepted), **(policy or {})},
                "audit_algorithms": algorithms,
            },
            served_lists=served,
            interactions=[{**row, "occurred_at": START} for row in shown(chose)],
            items=[{"item_id": f"{c}{n}", "category": c} for c in "ABD" for n in range(1, 11)],
            users=[{"user_id": str(u), "gender": genders and genders(u)} for u in USERS],
        )
        return dict(self.values("category, status", "findings where user_group = 'all'"))

    def record(self, variables, **inputs):
        names = {"invocation_id": str(self.count), "run_started_at": TODAY + timedelta(self.count)}
        until = ["gate", "rerank_offsets"] if variables.get("audit_algorithms") else ["gate"]
        self.built = Built(variables, *until, given=self.stored, names=names, **inputs)
        self.count += 1
        for name, this_run in THIS_RUN.items():
            self.built.warehouse.build(this_run)
            columns = ", ".join(self.built.warehouse.table(name).columns)
            self.built.connection.execute(f"insert into {name} select {columns} from {this_run}")
            self.stored[name] = self.built.connection.table(name).to_arrow_table()

    @property
    def failure(self):
        [(reason,)] = self.values("reason", "gate")
        return reason

    def values(self, columns, source):
        self.built.warehouse.build(source.split()[0])
        return self.built.values(f"select distinct {columns} from {source} order by all")

    def as_reported(self):
        warehouse = self.built.warehouse
        return Audit.read(Marts(warehouse.table))
