"""The paper's study: the whole build beside LibRec, and a rerun beside a first run."""

import shutil
from argparse import Namespace
from typing import Any

import duckdb
from harness import (
    REFERENCE_SETTINGS,
    WORK,
    build,
    fresh_build,
    measure,
    median,
    query,
    seconds_of,
    slowest_models,
)

_PENALTY = "user.regularization=0.01 item.regularization=0.01"
_SGD = (
    f"factor.number=20 iterator.maximum=100 iterator.learnrate=0.002 {_PENALTY} "
    "bias.regularization=0.01 impItem.regularization=0.01"
)
_KNN = "neighbors.knn.number=50 similarity.class=bcos recommender.similarities="
_LIBREC = {
    "most_popular": "mostpopular",
    "user_knn": f"userknn {_KNN}user",
    "item_knn": f"itemknn {_KNN}item",
    "bpr": f"bpr factor.number=20 iterator.maximum=50 iterator.learnrate=0.01 {_PENALTY}",
    "rank_als": "rankals factor.number=10 iterator.maximum=20 rankals.support.weight=true",
    "biased_mf": f"biasedmf {_SGD}",
    "svdpp": f"svdpp {_SGD}",
    "wrmf": f"wrmf factor.number=20 iterator.maximum=20 wrmf.weight.coefficient=1 {_PENALTY}",
}


def movielens_input(options: Namespace) -> dict[str, Any]:
    entry = (
        {"path": str(options.movielens.resolve())} if options.movielens else {"download": "ml-1m"}
    )
    return {"movielens": entry}


def demo(options: Namespace) -> None:
    """From an empty folder, with the compiled loops cached."""
    median(options, "the demo", lambda: fresh_build("demo", {}))
    print(
        f"  publishing {seconds_of('demo', 'bias_audit-on-run-end-0'):.1f} s; {slowest_models('demo')}"
    )


def unchanged_rerun(options: Namespace) -> None:
    variables = {"audit_preset": "paper", "audit_inputs": movielens_input(options)}
    shutil.rmtree(WORK / "paper", ignore_errors=True)
    kernels = WORK / "paper" / "kernels"
    first = build("paper", variables, NUMBA_CACHE_DIR=kernels)
    again = build("paper", variables, NUMBA_CACHE_DIR=kernels)
    print(f"first build, cold numba cache: {first}\nnothing changed: {again}")
    print(f"  {again.seconds / first.seconds:.0%} of the first; {slowest_models('paper')}")


def against_librec(options: Namespace) -> None:
    inputs = movielens_input(options)
    lighter = {name: entry for name, entry in REFERENCE_SETTINGS.items() if name != "rank_als"}
    shutil.rmtree(WORK / "kernels", ignore_errors=True)
    ours = {}
    for label, chosen in (
        ("cold", REFERENCE_SETTINGS),
        ("no RankALS", lighter),
        ("warm", REFERENCE_SETTINGS),
    ):
        shutil.rmtree(WORK / "study", ignore_errors=True)
        variables = {"audit_preset": "paper", "audit_inputs": inputs, "audit_algorithms": chosen}
        ours[label] = build("study", variables, NUMBA_CACHE_DIR=WORK / "kernels")
        print(f"dbt build, {label}: {ours[label]}", flush=True)
    if not options.librec:
        print("LibRec was not run: pass --librec.")
        return

    seconds = _run_librec(options)
    for label, total in (
        ("cold", sum(seconds.values())),
        ("warm", sum(seconds.values())),
        ("no RankALS", sum(seconds.values()) - seconds["rank_als"]),
    ):
        print(
            f"{label}: LibRec needs {total:.0f} s, {total / ours[label].seconds:.1f} times as long"
        )

    # Both sets of lists are scored by the same marts, as served lists.
    served = {"path": str(WORK / "librec" / "lists.csv")}
    shutil.rmtree(WORK / "scored", ignore_errors=True)
    build(
        "scored",
        {
            "audit_preset": "paper",
            "audit_inputs": {**inputs, "served_lists": served},
            "audit_algorithms": {},
        },
    )
    print("action_romance: algorithm, nDCG, Action ratio of F and of M")
    for name, ndcg, ratios in query(
        "scored",
        """select algorithm, any_value(ndcg), list(round(preference_ratio, 3) order by user_group)
        from output_preference_ratios
        join (select experiment, algorithm, ndcg from accuracy where user_group = 'all')
            using (experiment, algorithm)
        where category = 'Action' and user_group != 'all' group by 1 order by 1""",
    ):
        print(f"  {name:22} {ndcg:.3f} {ratios}")


def _run_librec(options: Namespace) -> dict[str, float]:
    """Each algorithm's seconds for five folds of both experiments, scaled up from those timed."""
    folder, folds = WORK / "librec", range(options.librec_folds)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    seconds = dict.fromkeys(_LIBREC, 0.0)
    with duckdb.connect() as connection:
        connection.execute(f"attach '{WORK / 'study' / 'warehouse.duckdb'}' (read_only)")
        connection.execute("use warehouse.main_bias_audit")
        connection.execute(
            f"create temp table lists as select experiment, algorithm, fold, user_id, item_id, score "
            f"from recommendations where fold < {len(folds)}"
        )
        for experiment, fold in ((e, f) for e in ("action_romance", "crime_scifi") for f in folds):
            for name, test in (("train", "!="), ("test", "=")):
                connection.execute(
                    f"copy (select user_id, item_id, rating from int_audit__splits where experiment = "
                    f"'{experiment}' and fold {test} {fold}) to '{folder / name}.txt' (header false, sep ' ')"
                )
            for algorithm, settings in _LIBREC.items():
                shutil.rmtree(folder / "result", ignore_errors=True)
                lines = [
                    f"dfs.data.dir={folder}", f"dfs.result.dir={folder / 'result'}",
                    "data.input.path=train.txt", "data.testset.path=test.txt",
                    "data.column.format=UIR", "data.model.splitter=testset", "rec.eval.enable=false",
                    "rec.recommender.isranking=true", "rec.recommender.ranking.topn=10",
                    *(f"rec.{setting}" for setting in f"recommender.class={settings}".split()),
                ]  # fmt: skip
                (folder / "job.properties").write_text("\n".join(lines))
                driver = [
                    "java",
                    "-cp",
                    options.librec.resolve(),
                    "net.librec.tool.driver.RecDriver",
                ]
                run = measure([*driver, "-exec", "-conf", folder / "job.properties"])
                seconds[algorithm] += run.seconds * 5 / len(folds)
                print(f"LibRec {algorithm}, {experiment}, fold {fold}: {run}", flush=True)
                connection.execute(
                    f"insert into lists select '{experiment}', 'librec_{algorithm}', {fold}, * "
                    f"from read_csv('{folder / 'result'}/*/*', header = false)"
                )
        connection.execute(f"copy lists to '{folder / 'lists.csv'}'")
    return seconds
