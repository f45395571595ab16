"""The models that can add nothing to an audit, given its settings and columns.

Each is made as a table with no rows, so its SQL is never planned, and what only it reads is never built.
`make settings` records their columns. Under dbt, they are built, and the public tables are the same.
"""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

COLUMNS_FILE = Path(__file__).with_name("ruled_out.json")

Settings = dict[str, Any]
Macros = dict[str, Any]


def _no_study(settings: Settings, macros: Macros) -> bool:
    makes_lists = settings["algorithms"] or settings["rerankers"]
    return not makes_lists and macros["is_empty"]("int_audit__served", "fold is not null")


def _nothing_to_score(settings: Settings, macros: Macros) -> bool:
    return not settings["leaves_later_events"] and _no_study(settings, macros)


def _no_newcomers(settings: Settings, macros: Macros) -> bool:
    return macros["is_empty"]("int_audit__readings", "kind = 'users_without_history'")


def _no_kinds_of_event(settings: Settings, macros: Macros) -> bool:
    return not macros["searched_columns"]("interactions")


def _no_doubtful_rows(settings: Settings, macros: Macros) -> bool:
    return macros["is_empty"]("int_audit__readings", "leaves_rows_out")


def _no_titles(settings: Settings, macros: Macros) -> bool:
    return not settings["matches_titles"]


def _no_fixed_shares(settings: Settings, macros: Macros) -> bool:
    return not settings["has_fixed_shares"]


def _no_dates(settings: Settings, macros: Macros) -> bool:
    return macros["has_no_dates"]()


def _one_catalogue(settings: Settings, macros: Macros) -> bool:
    closes = any(own.get("unavailable") for own in settings["experiments"].values())
    return not (closes or settings["has_own"]) and _no_dates(settings, macros)


def _no_doubt_of_stock(settings: Settings, macros: Macros) -> bool:
    return not settings["has_popularity"] and _one_catalogue(settings, macros)


def _no_cuts(settings: Settings, macros: Macros) -> bool:
    return not macros["list_attributes"]()


def _no_timed_choices(settings: Settings, macros: Macros) -> bool:
    return macros["is_empty"]("int_audit__sampled_choices", "occurred_at is not null")


def _no_choice_after_a_list(settings: Settings, macros: Macros) -> bool:
    if macros["is_empty"]("int_audit__sampled_lists", "served_at is not null"):
        return True
    first = "(select min(served_at) from int_audit__sampled_lists)"
    return macros["is_empty"]("int_audit__sampled_choices", f"occurred_at >= {first}")


def _no_equal_weights(settings: Settings, macros: Macros) -> bool:
    return macros["is_empty"]("int_audit__variant_estimates", "kind = 'equal_weight'")


def _one_day(settings: Settings, macros: Macros) -> bool:
    day = "cast(served_at as date)"
    lists = "int_audit__sampled_lists"
    return macros["is_empty"](lists, f"{day} > (select min({day}) from {lists})")


def _nothing_to_slice_by(settings: Settings, macros: Macros) -> bool:
    """Two attributes have an intersection, and `own` has its column, even if no group names them."""
    return _no_cuts(settings, macros) and not (
        settings["attributes"][1:]
        or settings["has_own"]
        or any(own.get("search_groups") for own in settings["experiments"].values())
        or macros["searched_columns"]("served_lists")
    )


def _no_search(settings: Settings, macros: Macros) -> bool:
    return _nothing_to_slice_by(settings, macros) and _one_day(settings, macros)


def _no_history(settings: Settings, macros: Macros) -> bool:
    return macros["is_empty"]("audit_runs")


def _no_findings(settings: Settings, macros: Macros) -> bool:
    return macros["is_empty"](
        "int_audit__judged", "check_name = 'disparity' and status is not null"
    )


def _nothing_off(settings: Settings, macros: Macros) -> bool:
    was_off = not macros["is_empty"]("audit_story_history")
    is_off = not macros["is_empty"]("int_audit__spikes", "is_found") or not macros["is_empty"](
        "int_audit__searches", "is_found"
    )
    is_judged_off = not macros["is_empty"](
        "int_audit__judged",
        "status is not null and (category is not null or check_name = 'recent_change')",
    )
    return not (was_off or is_off or is_judged_off)


def _no_later_days_to_compare(settings: Settings, macros: Macros) -> bool:
    return not settings["has_comparisons"] or _one_day(settings, macros)


def _no_shared_items(settings: Settings, macros: Macros) -> bool:
    return macros["is_empty"]("int_audit__catalog", "category_count > 1")


def _no_split_to_date(settings: Settings, macros: Macros) -> bool:
    is_split = "is_subject and found_as = 'hidden_split'"
    return macros["is_empty"]("int_audit__story_members", is_split) or _one_day(settings, macros)


_MODELS = {
    _no_study: """int_audit__folds int_audit__training_pairs int_audit__trained_views int_audit__study_slots
        int_audit__replicate_variances int_audit__fold_spread""",
    _nothing_to_score: """int_audit__user_accuracy int_audit__user_relevance int_audit__relevance_gaps
        int_audit__relevance_changes check_audit__relevance""",
    _no_newcomers: "int_audit__newcomer_sums",
    _no_kinds_of_event: "int_audit__doubtful_kinds",
    _no_doubtful_rows: "int_audit__turned_cells",
    _no_titles: "int_audit__lost_slots",
    _no_fixed_shares: "int_audit__fixed_shares int_audit__ceilings",
    _no_dates: "int_audit__item_dates",
    _one_catalogue: "int_audit__audience_items",
    _no_doubt_of_stock: "int_audit__stock_caveats",
    _no_cuts: "int_audit__other_slots int_audit__cut_gaps",
    _no_timed_choices: "int_audit__own_choices",
    _no_choice_after_a_list: "int_audit__followed_lists",
    _no_equal_weights: "int_audit__swayed_cells",
    _one_day: "int_audit__steps int_audit__spikes disparity_by_day disparity_changes",
    _nothing_to_slice_by: "int_audit__slices hidden_splits",
    _no_search: "int_audit__searched_views int_audit__searched_groups int_audit__list_labels int_audit__searches",
    _no_history: "int_audit__earlier_runs int_audit__earlier_results int_audit__last_results int_audit__shrinkage",
    _no_findings: "findings",
    _nothing_off: "stories int_audit__story_members int_audit__story_days",
    _no_later_days_to_compare: "int_audit__overtaken",
    _no_shared_items: "int_audit__shared_items",
    _no_split_to_date: "int_audit__split_periods",
}
RULES: dict[str, Callable[[Settings, Macros], bool]] = {
    model: rule for rule, models in _MODELS.items() for model in models.split()
}


@cache
def recorded_columns() -> dict[str, str]:
    return json.loads(COLUMNS_FILE.read_bytes())
