import duckdb
from support.builds import BIN, ROOT, run
from support.host import PRODUCTS, VARIABLES, write_host


def test_as_a_package_it_audits_the_hosts_models_and_keeps_history_in_the_warehouse(tmp_path):
    def dbt(*command, expect=0):
        return run([BIN / "dbt", *command], tmp_path, expect)

    write_host(tmp_path, {"local": str(ROOT)}, VARIABLES)
    (tmp_path / "dbt_packages").mkdir()
    (tmp_path / "dbt_packages" / "bias_audit").symlink_to(ROOT)
    with duckdb.connect(tmp_path / "shop.duckdb") as connection:
        connection.execute(PRODUCTS)
    assert "FAIL 6 audit_policy" in dbt("build", expect=1)
    dbt("build", "--full-refresh")
    with duckdb.connect(tmp_path / "shop.duckdb") as connection:
        findings = "select distinct category, excess_disparity, status from main_bias_audit.findings order by 1"
        assert connection.sql(findings).fetchall() == [
            ("A", 1, "persisting"),
            ("B", -1, "persisting"),
        ]
        assert connection.sql("select count(*) from main_bias_audit.audit_history").fetchall() == [
            (12,)
        ]
        assert connection.sql("from main.recommendations").columns == [
            "user_id",
            "item_id",
            "score",
        ]
    assert not (tmp_path / "output").exists()
