"""With a container's limits, and caches that cannot be written or are damaged."""

import sys

import pytest
from bias_audit import workspace
from support.builds import run

pytestmark = pytest.mark.integration

TRAIN = """
import bias_audit
result = bias_audit.audit(**bias_audit.demo_data(users=200, items=60), algorithms={"bpr": {}})
print(result.recommendations.to_csv())
"""


def test_a_cache_that_is_damaged_or_cannot_be_written_changes_nothing(tmp_path):
    def train(cache):
        return run(
            [sys.executable, "-c", TRAIN], tmp_path, XDG_CACHE_HOME=cache, NUMBA_CACHE_DIR=""
        )

    expected = train(tmp_path / "cache")
    files = sorted(path for path in (tmp_path / "cache").rglob("*") if path.is_file())
    assert {path.suffix for path in files} >= {".cache", ".nbi", ".nbc"}
    for place, path in enumerate(files):
        content = path.read_bytes()
        path.write_bytes([content[:20], content[:16] + b"damaged", b"", content[:-9]][place % 4])
    damaged = {path: path.read_bytes() for path in files if path.suffix in (".cache", ".nbi")}
    assert train(tmp_path / "cache") == expected
    assert [path for path, content in damaged.items() if path.read_bytes() == content] == []
    (tmp_path / "file").touch()
    assert train(tmp_path / "file" / "cache") == expected


def test_threads_and_memory_are_those_that_duckdb_is_allowed():
    """DuckDB reads a Slurm job's limits as it reads a container's, and these need no root."""
    script = (
        "from bias_audit.workspace import *; print(thread_count(), round(memory_budget() / 1e8))"
    )
    limits = {"SLURM_CPUS_ON_NODE": 1, "SLURM_MEM_PER_NODE": 1000}
    assert run([sys.executable, "-c", script], **limits) == "1 8\n"
    stated = {"BIAS_AUDIT_THREADS": 3, "BIAS_AUDIT_MEMORY": "2GB"}
    assert run([sys.executable, "-c", script], **limits, **stated) == "3 20\n"


@pytest.mark.parametrize(
    ("settings", "mebibytes"),
    [
        ({"master": "yarn", "executor.memory": "20g", "executor.cores": "4"}, 512),
        ({"master": "yarn", "executor.memory": "2g"}, 384),
        (
            {
                "master": "k8s://x",
                "executor.memoryOverhead": "6g",
                "executor.cores": "4",
                "task.cpus": "2",
            },
            3072,
        ),
        (
            {"master": "k8s://x", "executor.memory": "10g", "executor.memoryOverheadFactor": "0.5"},
            5120,
        ),
        ({"master": "yarn", "executor.pyspark.memory": "8192", "executor.cores": "4"}, 2048),
        ({"master": "spark://x", "executor.memory": "3g"}, 3072),
        ({"master": "local-cluster[2,1,1024]"}, 1024),
        ({"master": "local[4]"}, 2048),
    ],
)
def test_a_fit_on_spark_gets_what_is_reserved_for_its_python_worker(
    settings, mebibytes, monkeypatch
):
    from bias_audit.training.spark.memory import task_bytes

    monkeypatch.setattr(workspace, "_allowance", lambda: (2, 8 * 2**30))
    assert (
        task_bytes({f"spark.{name}": value for name, value in settings.items()})
        == mebibytes * 2**20
    )
