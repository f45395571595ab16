"""What it costs to match lists by title, and to pick rows with `keep`."""

import random
import string
from argparse import Namespace
from functools import partial
from itertools import accumulate

import duckdb
import pandas as pd
from harness import WORK, call, side_by_side
from scale import TEN_MILLION, audit_variables, generate

_TITLES, _USERS, _LENGTH = 100_000, 100_000, 10


def by_title(options: Namespace) -> None:
    draw, folder = random.Random(0), WORK / "titles"
    folder.mkdir(exist_ok=True)
    # Words are as unevenly used as real ones, so that many titles share a start or an end.
    words = [
        "".join(draw.choices(string.ascii_lowercase, k=draw.randint(3, 9))) for _ in range(20_000)
    ]
    odds = list(accumulate(1 / place for place in range(1, len(words) + 1)))

    def new_title() -> tuple[str, int]:
        name = " ".join(draw.choices(words, cum_weights=odds, k=draw.randint(2, 5))).title()
        return name, draw.randint(1950, 2025)

    def written(item: int) -> str:
        name, year = new_title() if draw.random() < 0.05 else titles[item]
        at = draw.randrange(len(name)) if draw.random() < 0.15 else len(name)
        text = name[:at] + name[at + 1 :] + (f" ({year})" if draw.random() < 0.6 else "")
        return draw.choice([text, text, text.lower(), f"**{text}**"])

    titles = [new_title() for _ in range(_TITLES)]
    chosen, shown = ([draw.sample(range(_TITLES), _LENGTH) for _ in range(_USERS)] for _ in "ab")
    answers = ["\n".join(f"{n}. {written(i)}" for n, i in enumerate(own, 1)) for own in shown]
    tables = {
        "items": {
            "item_id": range(_TITLES),
            "title": [f"{name} ({year})" for name, year in titles],
            "category": [item % 20 for item in range(_TITLES)],
        },
        **{
            name: {"user_id": range(_USERS), "item_id": lists}
            for name, lists in {"interactions": chosen, "ids": shown, "answers": answers}.items()
        },
    }
    inputs = {name: {"path": str(folder / f"{name}.parquet")} for name in tables}
    for name, columns in tables.items():
        pd.DataFrame(columns).to_parquet(inputs[name]["path"])

    lists = {"by id": inputs.pop("ids"), "by title": inputs.pop("answers") | {"match": "title"}}
    print(f"{_USERS * _LENGTH:,} slots against {_TITLES:,} titles")
    side_by_side(
        options,
        {
            name: partial(call, {"audit_inputs": inputs | {"served_lists": own}})
            for name, own in lists.items()
        },
    )


def kept_rows(options: Namespace) -> None:
    """Ten million clicks, alone and among as many impressions."""
    variables = audit_variables(folder := generate(TEN_MILLION))
    clicks = variables["audit_inputs"]["interactions"]
    duckdb.connect().sql(
        f"""select clicks.*, event_type
        from '{clicks["path"]}' as clicks, unnest(['click', 'impression']) as kinds(event_type)"""
    ).write_parquet(path := str(folder / "events.parquet"))
    events = clicks | {"path": path, "keep": {"event_type": "click"}}
    mixed = variables | {"audit_inputs": variables["audit_inputs"] | {"interactions": events}}
    side_by_side(options, {"clicks alone": partial(call, variables), "keep": partial(call, mixed)})
