"""Each dbt data test passes on a sound audit, and fails once its fault is planted."""

import shutil

import duckdb
import pytest
from support.builds import ROOT

EMPTY_IN_THE_DEMO = {
    "algorithm_comparisons",
    "disparity_by_day",
    "disparity_changes",
    "hidden_splits",
}
FAULTS = {
    "audit_chosen_setting_has_the_best_ndcg": [
        "update tuning_trials set is_chosen = not is_chosen",
        "update tuning_trials set is_chosen = false",
        "update tuning_trials set is_chosen = true",
        "update tuning_trials set validation_ndcg = null",
        "update tuning_trials set validation_ndcg = null where is_chosen",
    ],
    "audit_groups_add_up_to_everyone": [
        "update cohorts set user_count = user_count + 1 where user_group = 'F'",
        "update cohorts set user_count = null where user_group = 'all'",
        "delete from cohorts where group_attribute = 'gender'",
        "delete from cohorts",
    ],
    "audit_policy": [
        "update findings set is_breach = true where category = 'Action'",
        "insert into algorithm_comparisons (is_breach) values (true)",
        "update gate set reason = 'nothing_judged'",
    ],
}


@pytest.fixture(scope="module")
def warehouse(demo, tmp_path_factory):
    copy = shutil.copy(demo.output / "warehouse.duckdb", tmp_path_factory.mktemp("faults"))
    with duckdb.connect(copy) as connection:
        connection.execute("use main_bias_audit")
        yield connection


def test_every_data_test_can_fail(demo, warehouse):
    tests = [node for node in demo.manifest["nodes"].values() if node["resource_type"] == "test"]
    assert FAULTS.keys() == {path.stem for path in ROOT.glob("tests/data/*.sql")}
    for test in tests:
        table = test["name"].removesuffix("_has_a_unique_key")
        repeated = [f"insert into {table} by name select * from {table} limit 1"]
        if table in EMPTY_IN_THE_DEMO:
            repeated = [f"insert into {table} (category) values ('A'), ('A')"]
        assert warehouse.execute(test["compiled_code"]).fetchall() == []
        for fault in FAULTS.get(test["name"], repeated):
            warehouse.execute(f"begin; {fault}")
            assert warehouse.execute(test["compiled_code"]).fetchall(), fault
            warehouse.rollback()
