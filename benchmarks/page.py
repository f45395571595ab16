"""The size and speed of the report and the summary for a wide audit. The report needs Chromium."""

import shutil
import statistics
import time
from argparse import Namespace
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import bias_audit
import duckdb
from harness import WORK
from playwright.sync_api import sync_playwright


def wide_report(options: Namespace) -> None:
    """500 categories, 50 groups of 400 users, and 10 systems that each lean further to the first categories."""
    sql = duckdb.connect().sql
    users = sql("select n as user_id, n % 50 as team from range(20000) t(n)")
    items = sql("select n as item_id, n // 10 as category from range(5000) t(n)")
    events = sql("select n // 60 as user_id, hash(n) % 5000 as item_id from range(1200000) t(n)")
    lists = sql(
        """select 'system ' || s as algorithm, n // 10 as user_id, 1 + n % 10 as rank,
        floor(5000 * pow(hash(n, s) % 1000003 / 1000003, 1 + s / 20))::int as item_id
        from range(200000) t(n), range(10) u(s)"""
    )
    start, path = time.perf_counter(), WORK / "wide.html"
    result = bias_audit.audit(events, items, lists, users, groups=["team"])
    audited = time.perf_counter()
    result.save_report(path)
    print(f"  audit {audited - start:.0f} s, report {time.perf_counter() - audited:.0f} s")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        ).new_page()
        page.goto(path.as_uri())
        page.wait_for_selector("#cells tbody tr")
        opened = page.evaluate("performance.now()")
        print(f"  {path.stat().st_size / 1e6:.1f} MB; {page.inner_text('#match-count')}")
        filtered = page.evaluate(
            """() => {
            const form = document.getElementById("filters"), start = performance.now();
            form.elements.search.value = "team 17";
            form.oninput();
            return performance.now() - start;
        }"""
        )
    print(f"  opens in {opened / 1000:.1f} s, and filters in {filtered:.0f} ms")


def printed(options: Namespace) -> None:
    for label, power in {"fair lists": 1, "lists that favour the first categories": 4}.items():
        # Each in a process of its own, since such an audit holds several gigabytes.
        with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
            runs = list(pool.map(_audit_and_print, [power] * options.runs))
        audit, printing, count = map(statistics.median, zip(*runs, strict=True))
        print(
            f"  {label}, {count:,} findings: audit {audit:.1f} s; "
            f"printing adds {printing:.1f} s, or {printing / audit:.0%}",
            flush=True,
        )


def _audit_and_print(power: int) -> tuple[float, float, int]:
    """990 groups of 100 users and everyone, in 1,000 categories."""
    sql = duckdb.connect().sql
    users = sql("select n as user_id, n % 990 as team from range(99000) t(n)")
    items = sql("select n as item_id, n // 10 as category from range(10000) t(n)")
    events = sql("select n // 60 as user_id, hash(n) % 10000 as item_id from range(5940000) t(n)")
    lists = sql(
        f"""select n // 10 as user_id, 1 + n % 10 as rank,
        floor(10000 * pow(hash(n, 1) % 1000003 / 1000003, {power}))::int as item_id from range(990000) t(n)"""
    )
    start = time.perf_counter()
    result = bias_audit.audit(events, items, lists, users, groups=["team"])
    audited = time.perf_counter()
    str(result)
    return audited - start, time.perf_counter() - audited, len(result.findings)


def small_reports(options: Namespace) -> None:
    """The page against the audit's own tables, each in a new process, so that imports count."""
    if not options.movielens:
        print("  Skipped: it needs --movielens, with the folder ml-100k beside that one.")
        return
    for label, count in {"one system": 1, "80 systems": 80}.items():
        with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
            runs = list(
                pool.map(
                    _audit_and_report,
                    [options.movielens.with_name("ml-100k")] * options.runs,
                    [count] * options.runs,
                )
            )
        tables, report = map(statistics.median, zip(*runs, strict=True))
        print(
            f"  {label}: tables {tables:.1f} s, page {report:.1f} s, or {report / tables:.2f} times",
            flush=True,
        )


def _audit_and_report(movielens: Path, count: int) -> tuple[float, float]:
    """Each system shows popular films, with more or less luck, so it has many findings and ignores the person."""
    lists = (
        duckdb.connect()
        .sql(
            f"""select 'system ' || s as algorithm, u as user_id, item_id,
            ln(n) + (1 + s / 20) * (hash(s, u, item_id) % 1000) / 500 as score
        from (select column1 as item_id, count(*) as n from read_csv('{movielens}/u.data') group by 1 having n > 200),
            range(1, 944) a(u), range({count}) b(s)
        qualify row_number() over (partition by s, u order by score desc) <= 10"""
        )
        .to_arrow_table()
    )
    settings = {"audit_inputs": {"movielens": {"path": str(movielens)}}}
    start = time.perf_counter()
    result = bias_audit.audit(served_lists=lists, settings=settings, groups=["gender", "age"])
    for name in result.tables:
        result.query(f"from {name} limit 0")
    audited = time.perf_counter()
    result.save_report(WORK / f"small-{count}.html")
    return audited - start, time.perf_counter() - audited
