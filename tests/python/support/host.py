"""Someone else's dbt project, with models and a macro named like ours."""

import json

FILES = {
    "profiles.yml": "shop: {target: dev, outputs: {dev: {type: duckdb, path: shop.duckdb}}}",
    "macros/ratio.sql": "{% macro ratio(a, b) %} 42 {% endmacro %}",
    "models/stg_users.sql": "select n as \"User ID\", ['F', 'M'][n % 2 + 1] as sex from range(100) as t(n)",
    "models/events.sql": (
        "select u as user_id, i as item_id, 1768298400000 as occurred_at from range(100) as a(u), "
        "range(4) as b(i)"
    ),
    "models/recommendations.sql": (
        "select u as user_id, 2 * r as item_id, -r as score from range(100) as a(u), range(2) as "
        "b(r)"
    ),
    "models/sources.yml": "sources: [{name: app, schema: main, tables: [{name: products}]}]",
}
INPUTS = {
    "interactions": {"ref": "events"},
    "users": {"ref": "stg_users", "columns": {"gender": "sex"}},
    "items": {"source": ["app", "products"]},
    "served_lists": {"ref": "recommendations"},
}
PRODUCTS = "create table products as select i as item_id, ['A', 'B'][i % 2 + 1] as category from range(4) as t(i)"


def write_host(folder, package, variables):
    project = {
        "name": "shop",
        "profile": "shop",
        "flags": {"send_anonymous_usage_stats": False},
        "vars": variables,
    }
    files = {
        **FILES,
        "dbt_project.yml": json.dumps(project),
        "packages.yml": json.dumps({"packages": [package]}),
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


VARIABLES = {
    "audit_inputs": INPUTS,
    "audit_experiments": {"main": {"groups": ["gender"]}},
    "audit_policy": {"fail_on": "new"},
}
