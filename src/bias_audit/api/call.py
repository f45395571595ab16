"""`audit()` and `open()`."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

from ..database import temporary_connection
from ..errors import AuditError
from ..files import local_path
from ..ingest.wholeness import require_inputs_unchanged
from ..inprocess.warehouse import Warehouse
from ..publishing.history import THIS_RUN, open_published
from ..terms import CallTerms, Terms
from ..workspace import Call, as_call
from .arguments import Arguments
from .repairing import Repairer
from .result import Result
from .tables import RECORDED_AT_ONCE, Tables, plain_errors, record_run

# The verdict, with every check and every model that reads the inputs. Other tables can wait.
_BUILT_AT_ONCE = ("int_audit__split_errors", "gate", *(THIS_RUN[name] for name in RECORDED_AT_ONCE))


def audit(
    interactions: Any = None,
    items: Any = None,
    served_lists: Any = None,
    users: Any = None,
    *,
    columns: Mapping[str, str] | None = None,
    groups: Sequence[str | Sequence[str]] | None = None,
    policy: Mapping[str, Any] | None = None,
    algorithms: Mapping[str, Any] | None = None,
    seed: int | Sequence[int] | None = None,
    options: Mapping[str, Mapping[str, Any]] | None = None,
    settings: Mapping[str, Any] | None = None,
    **experiment: Any,
) -> Result:
    """Audit whether each group of users is shown what it chose. Writes no file and keeps no history.

    Each input is a path, or a table of pandas, Polars, DuckDB, Ibis, Spark, or anything with Arrow's stream interface.

    Args:
        interactions: What users chose: user_id and item_id, and perhaps rating, occurred_at and weight.
            Not needed with `against="catalog"` or target shares, such as `against={"local": 0.4}`.
        items: item_id and category, and perhaps title, available_from and available_until.
        served_lists: What users were shown: user_id, item_id, and rank or score; or one row per user
            with a list of items; or `(user_ids, item_ids)` as `implicit` gives them. Without it,
            recommenders are trained.
        users: user_id and the attributes to group by.
        columns: Our name to yours, such as `{"item_id": "sku"}`, for every input that has the column.
        groups: Columns of users, or of the lists, to group by. Everyone is always a group.
        policy: What counts as a finding, and what fails, such as `{"tolerance": 0.2}`. Without
            `settings`, any finding fails, and so does an audit that could judge nothing.
        algorithms: What to train or re-rank, as in `audit_algorithms`.
        seed: Seeds training. With several, figures are their mean, and intervals cover their luck.
        options: How to read single inputs, such as `{"interactions": {"date_format": "day_first"}}`.
        settings: The vars of a dbt project, whole. The other arguments are laid over them.
        **experiment: Any experiment key, such as `list_length` or `compare_to`; and
            `category_separator`, `bands`, `match`, `list_separator`, `padding`, `ranks` or
            `min_match_share`.

    Raises:
        AuditError: For a mistake in the arguments or the data, with its cause and fix.
    """
    inputs = {
        "interactions": interactions,
        "items": items,
        "served_lists": served_lists,
        "users": users,
    }
    keywords = experiment if groups is None else {**experiment, "groups": groups}
    arguments = Arguments.read(
        CallTerms() if settings is None else Terms(),
        inputs,
        columns,
        options,
        settings,
        keywords,
        policy=policy,
        algorithms=algorithms,
        seed=seed,
    )
    try:
        return run(arguments)[0]
    except AuditError as error:
        # Models build those that they read, so hundreds of lines would stand above the message.
        raise error.with_traceback(None) from error.__cause__


def run(arguments: Arguments) -> tuple[Result, dict[str, Any]]:
    """The result, and each input's options as they were applied."""
    connection = temporary_connection()
    try:
        with (
            as_call(Call(arguments.frames, frozenset(arguments.shared_columns), arguments.terms)),
            plain_errors(),
        ):
            warehouse = Warehouse(connection, arguments.variables)
            for name in (
                *_BUILT_AT_ONCE,
                *(["rerank_offsets", "repairs"] if warehouse.settings["rerankers"] else []),
                *(["int_audit__simulated"] if warehouse.settings["algorithms"] else []),
            ):
                warehouse.build(name)
            require_inputs_unchanged(connection, "stg_audit__files")
            record_run(warehouse)
            ledger = connection.sql(
                "select input_name, options from stg_audit__files where problem is null"
            )
            repairer = Repairer.of(warehouse, arguments)
            applied = {name: json.loads(options) for name, options in ledger.fetchall()}
    except BaseException:
        connection.close()
        raise
    for name in arguments.frames:
        connection.unregister(f"frame_{name}")
    return Result(
        Tables.of(warehouse),
        arguments.terms.caller,
        repairer,
    ), applied


def open(path: str | os.PathLike[str] = "output") -> Result:
    """Open a published audit as it is now, given its output folder, its project or its audit.duckdb."""
    given = local_path(path)
    places = (given, given / "audit.duckdb", given / "output" / "audit.duckdb")
    if (file := next((place for place in places if place.is_file()), None)) is None:
        raise AuditError(
            f"There is no audit at {given.absolute()}. Name the folder that holds audit.duckdb."
        )
    connection = open_published(file)
    names = [name for (name,) in connection.sql("show tables").fetchall()]
    return Result(Tables(connection, names, file=file))
