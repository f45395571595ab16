"""A result as a truth value and as a few numbers, and inputs that only stream."""

import bias_audit
import pandas as pd
import pyarrow as pa
import pytest
from support.shops import Shop


@pytest.fixture(scope="module")
def shop():
    return Shop(0, size=2000)


def test_each_number_is_that_of_the_tables(shop):
    names = {"als v1.2": "als v1.2", "als@v2": "als_v2-8f7166", "passed": "passed-284d1e"}
    lists = [
        shop.lists(name, boost, who="gender == 'F'")
        for name, boost in zip(names, (1, 3, 1), strict=True)
    ]
    inputs = shop.inputs(*lists)
    held_out = pd.concat(lists).query("rank == 1")[["user_id", "item_id"]].assign(is_test=True)
    inputs["interactions"] = pd.concat([held_out, shop.interactions.assign(is_test=False)])
    result = bias_audit.audit(**inputs, groups=["gender"], split={"method": "given"})

    expected = {"passed": 0, "problem_count": 1}
    for name, key in names.items():
        [fit] = result.taste_fit.query("algorithm == @name and user_group == 'all'").itertuples()
        cells, gaps = (
            t[t.algorithm == name] for t in (result.bias_disparity, result.accuracy_gaps)
        )
        expected |= {
            f"{key}/moved_share": fit.moved_share,
            f"{key}/taste_slope": fit.taste_slope,
            f"{key}/worst_excess": cells.excess_disparity.abs().max(),
            f"{key}/worst_relevance_ratio": gaps.adjusted_ratio.min(),
        }
    assert result.metrics() == expected
    assert {type(value) for value in result.metrics().values()} == {float}
    assert not result


def test_streams_pass_and_a_floor_that_is_met_has_no_excess(shop):
    streams = {
        name: pa.Table.from_pandas(rows).to_reader(max_chunksize=1000)
        for name, rows in shop.inputs(shop.lists()).items()
    }
    experiments = {"main": {}, "quota": {"against": {"Art": {"at_least": 0.1}}}}
    settings = {"audit_experiments": experiments, "audit_policy": {"fail_on": "any"}}
    result = bias_audit.audit(**streams, settings=settings)
    assert result
    assert len(result.recommendations.query("experiment == 'main'")) == 20_000
    numbers = result.metrics()
    assert (numbers["passed"], numbers["problem_count"]) == (1, 0)
    assert numbers["quota/served/worst_excess"] == 0 < numbers["served/worst_excess"]
    assert not [key for key in numbers if "relevance" in key]
