"""Ten million interactions on a local Spark cluster of two 1 GB executors."""

import json
import shutil
import sys
from argparse import Namespace
from pathlib import Path

from harness import WORK, measure
from scale import TEN_MILLION, audit_variables, generate


def on_spark(options: Namespace) -> None:
    import pyspark

    project, command = WORK / "spark", Path(sys.executable).with_name("bias-audit")
    shutil.rmtree(project, ignore_errors=True)
    measure([command, "init", project])
    (project / "events").mkdir()
    (project / "spark-defaults.conf").write_text(
        "spark.sql.shuffle.partitions 8\nspark.driver.memory 2g\nspark.ui.enabled false\n"
        f"spark.eventLog.enabled true\nspark.eventLog.compress false\nspark.eventLog.dir {project}/events\n"
    )
    variables = json.dumps(audit_variables(generate(TEN_MILLION)))
    run = measure(
        [command, "refresh", project, "--target", "spark", "--vars", variables],
        BIAS_AUDIT_DIR=project / "output",
        SPARK_MASTER="local-cluster[2,1,1024]",
        SPARK_CONF_DIR=project,
        SPARK_HOME=Path(pyspark.__file__).parent,
        SPARK_LOCAL_IP="127.0.0.1",
        SPARK_SCALA_VERSION="2.13",
    )
    shuffles = [
        int(metric["Value"])
        for path in (project / "events").rglob("events_*")
        for line in path.read_text().splitlines()
        if line.startswith('{"Event":"SparkListenerStageCompleted"')
        for metric in json.loads(line)["Stage Info"]["Accumulables"]
        if metric["Name"] == "internal.metrics.shuffle.write.bytesWritten"
    ]
    stored = sum(path.stat().st_size for path in (project / "spark-warehouse").rglob("*.parquet"))
    print(
        f"{run.seconds:.0f} s; shuffled {sum(shuffles) / 1e9:.2f} GB in all and "
        f"{max(shuffles) / 1e9:.2f} GB in the largest stage; stored {stored / 1e9:.2f} GB"
    )
