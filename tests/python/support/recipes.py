"""The manual's code as it stands there, and environments with the tools that it needs."""

import re
import sys

import bias_audit
import pyarrow as pa

from .builds import BIN, CELL, ROOT, run
from .shops import Shop


def recipe(page, heading):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8").partition(f"\n## {heading}\n")[2]
    return re.search("```\\w+\n(.*?)```", text, re.S)[1]


def beside(folder, *requirements):
    """Without constraints.txt, so it gets what a team would get."""
    run([BIN / "uv", "venv", "--quiet", "--python", sys.executable, folder])
    run([BIN / "uv", "pip", "install", "--quiet", "--python", folder, *requirements])
    return folder / "bin"


def write_shop(folder, boost, algorithm="served"):
    shop = Shop(0, size=2500)
    for name, rows in shop.inputs(shop.lists(algorithm, boost, who="gender == 'F'")).items():
        rows.to_csv(folder / f"{name}.csv", index=False)


def assert_a_sample_covers_the_whole(warehouse, load):
    """`load` puts an Arrow table into the warehouse. Ids are long, of two types, and sometimes missing."""
    shop = Shop(1, size=12_000)
    inputs = shop.inputs(shop.lists(boost=2, who="gender == 'F'"))
    whole = bias_audit.audit(**inputs, groups=["gender"])
    for name in ("interactions", "items", "served_lists"):
        inputs[name] = inputs[name].assign(item_id=inputs[name].item_id.astype("Int64") + 2**60)
    inputs["served_lists"] = inputs["served_lists"].astype({"user_id": str})
    inputs["served_lists"].loc[9::5000, "item_id"] = None
    for name, rows in inputs.items():
        load(name, pa.Table.from_pandas(rows, preserve_index=False).replace_schema_metadata())
    names = {}
    exec(recipe("samples.md", "From a warehouse"), names)
    sample = names["audit_a_sample"](warehouse, one_in=4)

    [size] = sample.cohorts.query("user_group == 'all'").user_count
    assert 2800 < size < 3200
    assert sample.recommendations.user_id.nunique() == size
    assert set(sample.cohorts.user_group) == {"all", "F", "M"}
    cells = sample.bias_disparity.merge(whole.bias_disparity, on=[*CELL], suffixes=("", "_whole"))
    assert len(cells) == 15
    # Of fifteen 95% intervals, one or two may miss.
    assert cells.eval("excess_ci_low <= excess_disparity_whole <= excess_ci_high").sum() >= 13
    assert sample.stories.category[0] == whole.stories.category[0] == "Beer"
