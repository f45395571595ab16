"""How much memory one fit may take. It runs in a Python worker, outside the executor's heap."""

import re
from typing import Any

from ...workspace import memory_budget, thread_count


def task_bytes(conf: Any) -> int:
    """Each task that runs at once has a worker of its own, and they share what the cluster reserved."""
    master, cores = conf.get("spark.master"), int(conf.get("spark.executor.cores", "1"))
    if local := re.fullmatch(r"local(?:\[(?:(\d+)|\*).*)?", master):
        cores = int(local[1] or (thread_count() if "*" in master else 1))
    tasks = max(1, cores // int(conf.get("spark.task.cpus", "1")))
    heap = _bytes(conf.get("spark.executor.memory", "1g"))
    if own := _bytes(conf.get("spark.executor.pyspark.memory", "0")):
        return own // cores  # Spark holds each worker to this share.
    if local:
        return memory_budget() // tasks
    if not master.startswith(("yarn", "k8s")):
        return heap  # Spark's own cluster reserves nothing for Python, and enforces nothing.
    share = conf.get("spark.kubernetes.memoryOverheadFactor", "0.1")
    overhead = _bytes(conf.get("spark.executor.memoryOverhead", "0")) or max(
        _bytes(conf.get("spark.executor.minMemoryOverhead", "384m")),
        int(heap * float(conf.get("spark.executor.memoryOverheadFactor", share))),
    )
    return overhead // tasks


def _bytes(setting: str) -> int:
    size = setting.strip().lower().removesuffix("b")
    if size.isdecimal():
        return int(size) * 2**20
    return int(size[:-1]) * 1024 ** ("kmgt".index(size[-1]) + 1)
