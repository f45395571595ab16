"""Someone else's dbt project, with models and a macro named like ours."""

import json
import re
from contextlib import contextmanager

import duckdb

from .builds import BIN, ROOT, run
from .engines import postgres_cursor

FILES = {
    "macros/ratio.sql": "{% macro ratio(a, b) %} 42 {% endmacro %}",
    "models/findings.sql": "select 1 as unrelated",
    "models/numbers.sql": "{{ config(materialized='ephemeral') }} select n from generate_series(0, 99) as t(n)",
    "models/stg_users.sql": (
        "{{ config(materialized='ephemeral') }} "
        "select n as \"User ID\", (array['F', 'M'])[n % 2 + 1] as sex from {{ ref('numbers') }}"
    ),
    "models/recommendations.sql": (
        "select n as user_id, item_id, -item_id as score from {{ ref('numbers') }}, {{ source('app', 'shown') }}"
    ),
    "models/sources.yml": "sources: [{name: app, schema: main, tables: [{name: products}, {name: shown}]}]",
    "tracking/dbt_project.yml": "{name: tracking}",
    "tracking/models/events.sql": (
        "select u as user_id, i as item_id, 1768298400000 as occurred_at "
        "from generate_series(0, 99) as a(u), generate_series(0, 3) as b(i)"
    ),
}
VARIABLES = {
    "audit_inputs": {
        "interactions": {"ref": "events"},
        "users": {"ref": "stg_users", "columns": {"gender": "sex"}},
        "items": {"source": ["app", "products"]},
        "served_lists": {"ref": "recommendations"},
    },
    "audit_experiments": {"main": {"groups": ["gender"]}},
    "audit_policy": {"fail_on": "new", "first_run": "baseline"},
}
SCHEMAS = {"dev": "main", "ci": "pull_request"}
HOSTILE = {
    "+materialized": "table",
    "+full_refresh": True,
    "+incremental_strategy": "delete+insert",
    "+unique_key": "experiment",
    "+on_schema_change": "sync_all_columns",
}


class Host:
    """Everyone chose as much of A as of B. Even items are A."""

    def __init__(self, folder, postgres=None, package=None, commands=BIN):
        self.folder, self.postgres, self.commands = folder, postgres, commands
        profile = {"type": "duckdb", "path": "shop.duckdb"}
        if postgres:
            profile = {"type": "postgres", "host": "127.0.0.1", "port": postgres["PGPORT"]}
            profile |= {"user": "auditor", "password": "{{ env_var('DBT_ENV_SECRET_PGPASSWORD') }}"}
            profile |= {"dbname": "postgres", "threads": 2}
        outputs = {name: {**profile, "schema": schema} for name, schema in SCHEMAS.items()}
        packages = [package or {"local": str(ROOT)}, {"local": "tracking"}]
        files = {
            **FILES,
            "profiles.yml": json.dumps({"shop": {"target": "dev", "outputs": outputs}}),
            "packages.yml": json.dumps({"packages": packages}),
        }
        for name, text in files.items():
            self.write(name, text)
        if not package:
            (folder / "dbt_packages").mkdir()
            (folder / "dbt_packages" / "bias_audit").symlink_to(ROOT)
            (folder / "dbt_packages" / "tracking").symlink_to(folder / "tracking")
        self.configure()
        self.sql(
            "create schema if not exists main; create table main.shown (item_id int); "
            "create table main.products as select i as item_id, (array['A', 'B'])[i % 2 + 1] as category "
            "from generate_series(0, 3) as t(i)"
        )
        self.show(0, 1)

    def read(self, name):
        return (self.folder / name).read_text()

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def configure(self, models=None, variables=VARIABLES, tests=None, **flags):
        flags["send_anonymous_usage_stats"] = False
        project = {"name": "shop", "profile": "shop", "flags": flags, "vars": variables}
        (self.folder / "dbt_project.yml").write_text(
            json.dumps({**project, "models": models or {}, "data_tests": tests or {}})
        )
        return self

    def dbt(self, *command, expect=0):
        return run([self.commands / "dbt", *command], self.folder, expect, **(self.postgres or {}))

    def show(self, *items):
        rows = ", ".join(f"({item})" for item in items)
        self.sql(f"delete from main.shown; insert into main.shown values {rows}")

    def sql(self, text):
        with self._cursor() as cursor:
            cursor.execute(re.sub(r"\baudit[.]", "main_bias_audit.", text))
            return cursor.fetchall() if cursor.description else []

    def nights(self, place="audit."):
        """The status of A in each stored run, which also must have all six of its cells."""
        rows = self.sql(
            f"select count(*), max(case when category = 'A' then finding_status end) from {place}audit_runs as runs "
            f"left join {place}audit_history using (run_id) group by runs.run_at order by runs.run_at"
        )
        assert {count for count, _ in rows} <= {6}
        return [status for _, status in rows]

    @contextmanager
    def _cursor(self):
        opened = (
            postgres_cursor(self.postgres)
            if self.postgres
            else duckdb.connect(self.folder / "shop.duckdb")
        )
        with opened as cursor:
            yield cursor


def assert_keeps_three_nights(host):
    """However dbt is run, and whatever the host says of models."""
    waits = {"bias_disparity": {"+pre-hook": "select 1 from main.ready"}}
    host.configure({**HOSTILE, "bias_audit": {"marts": {"disparity": waits}}})
    host.sql("create table main.ready as select 1 as one")
    host.dbt("build", "--warn-error")

    host.show(0, 2)
    assert "a run is recorded once" in host.dbt("run", "--full-refresh")
    assert host.nights() == [None]
    for _ in range(2):
        assert "FAIL 6 audit_policy" in host.dbt("test", "--select", "audit_policy", expect=1)
    assert host.nights() == [None, "new"]

    host.sql("drop table main.ready")
    host.dbt("build", expect=1)
    assert host.nights() == [None, "new"]
    host.sql("create table main.ready as select 1 as one")
    host.dbt("retry")
    assert host.nights() == [None, "new", "persisting"]
