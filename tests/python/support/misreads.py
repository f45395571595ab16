"""Values that are easy to misread, each with the right reading. Every engine must agree.

A case is an input's name, its columns, its options, and the rows or the error to expect.
"""

from datetime import UTC, datetime

import pyarrow as pa

EIGHT = datetime(2026, 7, 1, 8)
SHOWN = {
    "interactions": "item_id",
    "served_lists": "item_id, rank, score",
    "items": "item_id, label_1",
}


def ids(values, expected, kind=None):
    return (
        "interactions",
        {"item_id": pa.array(values, kind)},
        {},
        "item_id",
        [(e,) for e in expected],
    )


def times(values, expected, **options):
    rows = expected if isinstance(expected, str) else [(e,) for e in expected]
    return (
        "interactions",
        {"item_id": ["i"] * len(values), "occurred_at": values},
        options,
        "occurred_at",
        rows,
    )


def lists(columns, expected=(("31", 1, None), ("7", 2, None)), **options):
    rows = expected if isinstance(expected, str) else list(expected)
    return "served_lists", columns, options, "item_id, rank, score", rows


def categories(values, expected, **options):
    rows = expected if isinstance(expected, str) else [(e,) for e in expected]
    columns = {"item_id": [str(number) for number in range(len(values))], "category": values}
    return "items", columns, options, "label_1", rows


def selected(columns, expected, **options):
    rows = expected if isinstance(expected, str) else [(e,) for e in expected]
    return "interactions", {"item_id": list("abcd"), **columns}, options, "item_id", rows


KINDS = {"Event Type": ["click", " Purchase", "impression", None]}
SCORED = [("31", 1, 0.5), ("7", 2, 0.25)]
CASES = {
    "ids as text": ids(
        ["12.0", " 12 ", "007", "7.00", "1.10", "007.0", "\xa0a.b"],
        ["007", "007.0", "1.10", "12", "12", "7", "a.b"],
    ),
    "ids as doubles": ids(
        [12.0, 1.5, 2.0**53 - 1, float("nan")], ["1.5", "12", "9007199254740991", None]
    ),
    "ids as floats": ids([12.0, 2.0**24 - 1], ["12", "16777215"], pa.float32()),
    "offsets": times(
        [
            "2026-07-01T10:00:00+02:00",
            "2026-07-01 10:00:00 +0200",
            "2026-07-01 08:00:00Z",
            "2026-07-01 03:00-05",
            "2026-07-01 08:00",
        ],
        [EIGHT] * 5,
    ),
    "zone names": times(
        [
            "2026-07-01 10:00:00 CEST",
            "2026-07-01 09:00:00 Europe/London",
            "Wed, 01 Jul 2026 08:00:00 GMT",
            "July 1, 2026 4:00 AM EDT",
        ],
        [EIGHT] * 4,
    ),
    "ambiguous zone": times(
        ["2026-07-01 09:00:00 BST"], 'times in "BST", which names more than one'
    ),
    "zoned type": times([datetime(2026, 7, 1, 3, tzinfo=UTC)], [datetime(2026, 7, 1, 3)]),
    "twelve hours": times(
        ["7/13/2026 12:30 AM", "7/13/2026 12:30 PM", "7/13/2026 1:30:00 pm"],
        [datetime(2026, 7, 13, hour, 30) for hour in (0, 12, 13)],
    ),
    "ambiguous days": times(["03/04/2026"], 'date_format to "day_first" or "month_first"'),
    "day first": times(["03.04.2026"], [datetime(2026, 4, 3)], date_format="day_first"),
    "dates as numbers": times([20260701], [datetime(2026, 7, 1)]),
    "epochs": times([1782892800, 1782892800000], [EIGHT] * 2),
    "epochs as text": times(["1782892800", "2026-07-01 08:00:00"], [EIGHT] * 2),
    "no time": times(["soon"], "occurred_at is 'soon', which is not a date"),
    "decimal commas": (
        "interactions",
        {"item_id": ["i", "i"], "rating": ["3,5", "4"]},
        {},
        "rating",
        [(3.5,), (4,)],
    ),
    "accents": (
        "items",
        {
            "item_id": ["1", "2", "3"],
            "category": ["Caf\u00e9 noir", "Caf\u00e9 noir", "Cafe\u0301\xa0noir"],
        },
        {},
        "label_1",
        [("Café noir",)] * 3,
    ),
    "categories as arrays": (
        "items",
        {"item_id": ["1", "2"], "category": [["A", "B"], []]},
        {},
        "item_id, label_1",
        [("1", "A"), ("1", "B"), ("2", None)],
    ),
    "categories in brackets": (
        "items",
        {"item_id": ["1"], "category": ["['A b', \"C's\"]"]},
        {},
        "label_1",
        [("A b",), ("C's",)],
    ),
    "categories as paths in records": categories([[["A", "B"], ["C"]]], ["A", "B", "C"]),
    "categories as records": categories(
        [[{"id": 1, "name": "A"}, {"id": 2, "name": "B"}]], ["A", "B"]
    ),
    "categories as nameless records": categories([[{"a": 1, "b": 2}]], "category holds records"),
    "paths in brackets": categories(["[['A', \"B's\"], ['C']]"], ["A", "B's", "C"]),
    "named categories in brackets": categories(
        ["[{'id': 1, 'name': 'A'}, {\"id\": 2, \"name\": \"B, c\"}]", "[]"], ["A", "B, c", None]
    ),
    "one-hot arrays": categories([[0, 1, 0], [1, 0, 0]], "as in a dense or one-hot matrix"),
    "missing labels": categories(
        ["NULL", " \\N", "nan", "?", "NA", "None"], ["NA", "None", None, None, None, None]
    ),
    "missing in GA4": categories(["(not set)", "not set"], ["not set", None]),
    "labels escaped for HTML": categories(
        ["A & B's", "A & B's", "A &amp; B&#39;s", "A &amp;amp; B&apos;s"], ["A & B's"] * 4
    ),
    "accents escaped for HTML": categories(
        ["Café", "Café", "Caf&eacute;", "CAF&Eacute;", "Caf&egrave;"],
        ["Caf&egrave;", *["Café"] * 4],
    ),
    "ids as R writes them": ids(
        ["9e+05", "1.2e+07", "1.23457e+06", "9E+05", "1e+15"],
        ["1.23457e+06", "12000000", "1e+15", "900000", "9E+05"],
    ),
    "no missing labels": categories(["?"], ["?"], missing_values=[]),
    "missing labels of one column": categories(
        ["0", "1"], ["1", None], missing_values={"category": [0]}
    ),
    "labels as text with decimals": categories(["1.0", "1", "1.5"], ["1", "1", "1.5"]),
    "labels wide or with a full stop": categories(["Art", "Art", "Art.", "Ａｒｔ"], ["Art"] * 4),
    "labels as floats": categories([1.0, 1.5], ["1", "1.5"]),
    "keep": selected(KINDS, ["a", "b"], keep={"event_type": ["Click", "purchase", "like"]}),
    "drop": selected(KINDS, ["a", "b", "d"], drop={"event_type": "impression"}),
    "drop the empty": selected(KINDS, ["a", "b", "c"], drop={"event_type": ""}),
    "keep and drop": selected(
        {**KINDS, "n": [1.0, 1.0, 0.0, 1.0]}, ["b", "d"], keep={"n": 1}, drop={"item_id": "a"}
    ),
    "keep a flag": selected({"click": [True, False, None, True]}, ["a", "d"], keep={"click": 1}),
    "keep what YAML took for a flag": selected(
        {"country": ["NO", "SE", "no", "'"]}, ["a", "c", "d"], keep={"country": [False, "'"]}
    ),
    "keep by a field of records": selected(
        {"context": [{"kind": kind} for kind in "xyxy"]}, ["a", "c"], keep={"context.kind": "x"}
    ),
    "keep a misspelt value": selected(
        KINDS, 'Did you mean "purchase"?', keep={"event_type": ["click", "purchse"]}
    ),
    "drop a flag as PostgreSQL writes it": selected(
        {"bot": list("tfft")}, ["b", "c"], drop={"bot": True}
    ),
    "drop a flag of words": selected(
        {"bot": ["ja", "nein"] * 2}, "compared whole", drop={"bot": True}
    ),
    "drop by a comparison": selected({"n": [1, -1, 1, 1]}, "compared whole", drop={"n": "<0"}),
    "drop an absent opposite": selected(
        {"e": ["subscribe"] * 4}, list("abcd"), drop={"e": "unsubscribe"}
    ),
    "keep nothing": selected(KINDS, "keep leaves no row", keep={"event_type": "order"}),
    "keep by a misspelt column": selected(KINDS, 'Did you mean "Event Type"?', keep={"event": "x"}),
    "keep by an array": selected({"tags": [["x"]] * 4}, "holds arrays", keep={"tags": "x"}),
    "a row of a matrix": lists({"item_id": [[0, 1, 1, 0]]}, "as in a dense or one-hot matrix"),
    "a request and its answer in records": lists(
        {"request": [{"items": ["7", "31"]}], "response": [{"items": ["31", "7"]}]}
    ),
    "a prediction": lists({"item_id": ["31"], "prediction": [5]}, [("31", None, 5)]),
    "an array": lists({"item_id": [[31, 7]]}),
    "parallel arrays": lists({"item_id": [[31, 7]], "scores": [[0.5, 0.25]]}, SCORED),
    "uneven arrays": lists(
        {"item_id": [[31, 7]], "score": [[0.5]]}, "holds 2 items but 1 of score"
    ),
    "an empty list": lists({"item_id": pa.array([[]], pa.list_(pa.int64()))}, [(None, None, None)]),
    "a list too long": lists({"item_id": [list(range(10_001))]}, "and the limit is 10000"),
    "records": lists(
        {"recommendations": [[{"item_id": 31, "rating": 0.5}, {"item_id": 7, "rating": 0.25}]]},
        SCORED,
    ),
    "nested records": lists(
        {"output": [{"recommendedItems": ["31", "7"], "scores": [0.5, 0.25]}]}, SCORED
    ),
    "brackets": lists({"item_id": ["[31, 7]"], "score": ["[0.5, 0.25]"]}, SCORED),
    "brackets with quotes": lists({"item_id": ["['31', \"7\"]"]}),
    "brackets from numpy": lists({"item_id": ["[31.\n  7.]"]}),
    "brackets from numpy 2": lists({"item_id": ["[np.int64(31), np.int64(7)]"]}),
    "brackets cut short": lists({"item_id": ["[31 7 ... 2 9]"]}, "is cut short"),
    "brackets of pairs": lists(
        {"item_id": ["[(31, 0.5), (7, 0.25)]"]}, "holds more than plain values"
    ),
    "an id in brackets": lists({"item_id": ["[31]"], "rank": [1]}, [("[31]", 1, None)]),
    "a separator": lists(
        {"item_list": ["31  7"], "served_at": ["2026-07-01 08:00:00"]}, list_separator=" "
    ),
    "no separator": lists(
        {"item_id": ["31, 7"]}, 'Set audit_inputs.served_lists.list_separator to ","'
    ),
    "a column for each place": lists({"rec_10": [float("nan")], "rec_2": [7.0], "rec_1": [31]}),
    "a history as arrays": (
        "interactions",
        {"items": [["a", "b"]], "timestamps": [[1782892800, 1782892800]]},
        {},
        "item_id, occurred_at",
        [("a", EIGHT), ("b", EIGHT)],
    ),
    "a fractional rank": lists(
        {"item_id": ["a"], "rank": [1.5]}, "rank is '1.5', which is not a whole number"
    ),
}


def table_of(name, columns):
    rows = pa.table(columns)
    return rows if name == "items" else rows.append_column("user_id", pa.repeat("u", len(rows)))
