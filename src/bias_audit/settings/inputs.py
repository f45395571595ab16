"""The four inputs: their columns, and how each may be described."""

from typing import Annotated, Any, Literal

from pydantic import Field, create_model

from .kinds import Section, Share, Text, Texts, Value, Values, setting

# Each input's columns and their kinds. Users and items also have the labels that experiments use.
COLUMNS = {
    "interactions": {
        "user_id": "id",
        "item_id": "id",
        "rating": "number",
        "occurred_at": "time",
        "weight": "number",
        "is_test": "flag",
    },
    "users": {"user_id": "id"},
    "items": {
        "item_id": "id",
        "category": "label",
        "title": "text",
        "available_from": "time",
        "available_until": "time",
    },
    "served_lists": {
        "user_id": "id",
        "item_id": "id",
        "rank": "whole",
        "score": "number",
        "algorithm": "text",
        "served_at": "time",
        "experiment": "text",
        "fold": "whole",
        "list_id": "text",
    },
}
_LISTS = ["item_ids", "item_list", "items"]
# Tried in order, and only when an input has no column of our own name.
USUAL_NAMES = {
    "interactions": {
        "item_id": _LISTS,
        "rating": ["ratings"],
        "weight": ["weights"],
        "occurred_at": ["timestamp", "timestamps", "times"],
    },
    "served_lists": {
        "item_id": ["recommendations", "recommended_items", "recs", *_LISTS],
        "score": ["scores"],
        "served_at": ["timestamp"],
    },
}

_Rows = dict[str, Values]


class Input(Section):
    path: Text | Texts | None = setting(
        None,
        "A file, a pattern such as `logs/*.jsonl.gz`, a folder of Parquet files, or a list of these.",
    )
    ref: Text | Texts | None = setting(None, "A dbt model: `top10`, or `[package, model]`.")
    source: Texts | None = setting(None, "A dbt source: `[app, lists]`.")
    columns: dict[str, str] = setting(
        {},
        "Our name to yours: `{item_id: movieId}`. It can rename attributes and `category_by` columns too. "
        '`""` says that the input has [no such column](inputs.md#columns).',
    )
    keep: _Rows | None = setting(
        None,
        "Read [only the rows](inputs.md#my-log-has-every-kind-of-event) that have one of these values in "
        "each of these columns: `{event_type: [click, purchase]}`.",
        "every row",
    )
    drop: _Rows | None = setting(None, "Leave out the rows that have any of these values.")
    missing_values: list[Value] | dict[str, list[Value]] | None = setting(
        None,
        'More values that mean "missing", in any column (`[unknown]`) or in some (`{age: [-1, 999]}`). '
        "`[]` says that only an empty value does.",
        "[the usual ones](inputs.md#values)",
    )
    decimal: Literal[".", ","] | None = setting(
        None, "The decimal mark, where values like `1,234` could be read either way.", "detected"
    )
    date_format: Text | None = setting(
        None,
        "`day_first`, `month_first`, `excel`, `epoch`, or on DuckDB a pattern like `%d/%m/%y`.",
        "detected",
    )
    names: Texts | None = setting(None, "The columns of a file that has no header.", "the header")
    delimiter: Text | None = setting(None, "What parts the columns of a text file.", "detected")
    encoding: Text | None = setting(
        None, "A text file's encoding, such as `shift_jis`.", "detected"
    )
    sheet: Text | None = setting(None, "A workbook's sheet.", "the one that has the columns")


FILE_OPTIONS = ["names", "delimiter", "encoding", "sheet"]
_Bands = dict[str, Annotated[list[float], Field(min_length=1)]]
_LIST_SEPARATOR = 'What joins several items in one text value, such as `","` or `" "`.'
_fields: dict[str, Any] = dict.fromkeys(COLUMNS["interactions"], (str | None, None))
_InteractionColumns: Any = create_model("interactions_columns", __base__=Section, **_fields)


class Interactions(Input):
    columns: _InteractionColumns = Field({})
    list_separator: Text | None = setting(None, _LIST_SEPARATOR)


class Users(Input):
    bands: _Bands | None = setting(
        None,
        "Edges that cut a number into groups. `{age: [18, 35]}` gives `under 18`, "
        "`18 to under 35` and `35 and over`.",
    )


class Items(Input):
    bands: _Bands | None = setting(
        None, "Edges that cut a `category_by` column into categories: `{price: [2, 5]}`."
    )
    category_separator: str | dict[str, str] | None = setting(
        None,
        'What joins several categories in one value. `""` keeps values whole. For other `category_by` '
        'columns, give one for each: `{category: "|", tags: ","}`.',
    )


class ServedLists(Input):
    match: Literal["id", "title"] = setting(
        "id", "Whether the lists name items by id, or [by title](inputs.md#my-lists-are-titles)."
    )
    list_separator: Text | None = setting(None, _LIST_SEPARATOR)
    padding: str | None = setting(
        None,
        'The id that fills up short lists, such as `"0"`. `""` says that there is none.',
        "`-1`, unless that is an item",
    )
    ranks: Literal["places", "order"] | None = setting(
        None,
        "`places` keeps the gaps between ranks; `order` numbers each list 1, 2, 3 in order of rank.",
        "detected",
    )
    min_match_share: Share = setting(
        0.5,
        "The build stops if fewer than this share of the lists' user ids, item ids or titles are known. "
        "0 turns these checks off.",
    )


class MovieLens(Section):
    path: Text | None = setting(None, "A folder or zip in the 1M, 100K or CSV layout.")
    download: Literal["ml-1m", "ml-100k"] | None = setting(None, "A set to fetch, once.")
    url: Text | None = setting(None, "A mirror to fetch it from.", "GroupLens")
    bands: _Bands | None = setting(
        None,
        "As `users.bands`, for `age`. 1M has no exact ages, so its bands can only be merged.",
        "those of 1M",
    )


class Inputs(Section):
    movielens: MovieLens | None = None
    interactions: Interactions | None = None
    users: Users | None = None
    items: Items | None = None
    served_lists: ServedLists | None = None
