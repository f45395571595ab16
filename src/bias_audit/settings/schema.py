"""The vars of an audit."""

from typing import Annotated, Any, Literal

from pydantic import Field, WithJsonSchema

from .checks import NAMED_CHECKS
from .inputs import Inputs
from .kinds import (
    Count,
    Moment,
    NotNegative,
    Positive,
    Section,
    Share,
    Text,
    Texts,
    Values,
    setting,
)

# An entry's keys depend on its type. See algorithms.py.
Algorithm = Annotated[dict[str, Any], WithJsonSchema({"type": "object", "format": "algorithm"})]


Seed = Annotated[int, Field(ge=0)]


class Split(Section):
    method: Literal["holdout", "kfold", "temporal", "last", "given", "none"] = setting(
        "holdout",
        "`holdout` is fold 0 of `kfold` alone. `last` holds out each user's last event, and `given` the "
        "interactions whose `is_test` is true. `none` measures no accuracy.",
    )
    folds: int = setting(5, "For `kfold` and `holdout`.", ge=2, le=100)
    test_share: float = setting(
        0.2,
        "For `temporal`: the latest share of the cohort's interactions is fold 0.",
        ge=0.001,
        le=0.999,
    )


class Window(Section):
    served_days: Count = setting(
        7, "Count the lists served in this many days up to `as_of`.", le=36500
    )
    history_days: Count = setting(
        180, "Compare them with the events of this many days before those.", le=36500
    )
    as_of: Moment | None = setting(
        None,
        "A UTC time, or a date, meaning the end of that day. An earlier one is a backfill. Without "
        "it, a `served_at` over a day in the future stops the build.",
        "the latest `served_at`",
    )


class Geometric(Section):
    geometric: float = Field(gt=0, le=1)


class Feedback(Section):
    rounds: int = setting(20, "Rounds of train, serve and accept.", ge=1, le=1000)
    repeats: int = setting(5, "How often the whole loop is run, with other luck.", ge=1, le=100)
    decay: float = setting(0.1, "A slot is accepted with odds exp(-decay × rank).", ge=0, le=100)
    accepted: Count = setting(
        1, "Items that each user accepts in a round, or the whole list if it is shorter."
    )


class Sample(Section):
    users: Count = Field(description="How many of the cohort's users to keep.")
    shares: dict[str, dict[str, Share]] = setting(
        {},
        "The mix of one attribute in `groups`: `{gender: {F: 0.5, M: 0.5}}`. Without it, users are drawn alike.",
    )
    draw: int = setting(0, "Another number, like another `audit_seed`, draws other users.", ge=0)


class Bound(Section):
    at_least: Share | None = None
    at_most: Share | None = None


class Derived(Section):
    own: Text | None = None
    popularity_of: Text | None = None


class Experiment(Section):
    against: Literal["history", "catalog"] | dict[str, Share | Bound] = setting(
        "history",
        "The [yardstick](yardsticks.md): each user's `history`, the `catalog`, or target shares such as "
        "`{local: 0.4}`, `{local: {at_least: 0.4}}` and `{ads: {at_most: 0.1}}`.",
    )
    category_by: Text | Derived = setting(
        "category",
        "The column of `items` that gives the categories, or `popularity` for head, mid and tail. "
        "`{popularity_of: brand}` ranks brands so, and `{own: country}` gives [own and other](yardsticks.md#ones-own).",
    )
    unavailable: list[dict[str, Values]] = setting(
        [],
        "Categories that some users [could not be shown](yardsticks.md#what-could-be-shown): "
        "`[{category: Pharmacy, region: North}]`.",
    )
    categories: Texts | None = setting(None, "The categories to keep, in any letter case.", "all")
    exclude_categories: list[Text] = setting([], "Categories to leave out.")
    overlap: Literal["full", "fractional", "exclude"] = setting(
        "full",
        "An item in k categories counts once in each, 1/k in each, or is dropped when k > 1.",
    )
    min_rating: float | None = setting(None, "Keep interactions rated at least this.")
    min_interactions: Count = setting(
        1, "Keep users with this many interactions left after the other filters."
    )
    groups: list[Text | Texts] = setting(
        [],
        "Columns of `users`, or else [of the lists](checks.md#groups-of-lists), to group by. A nested list, or "
        "`gender+country`, is an intersection. Everyone is always a group. `activity` is built in, unless `users` "
        "has such a column.",
    )
    search_groups: bool = setting(
        False, "Also look for [hidden splits](checks.md#hidden_split) in every column of `users`."
    )
    list_length: Count = setting(10, "Lists are cut to this length.", le=10000)
    split: Split = setting({}, "What is held out from training.")
    window: Window | None = setting(None, "Which lists and events count.", "all of them")
    history: Literal["all", "before_lists"] = setting(
        "all", "`before_lists` keeps each user's events before their first audited list."
    )
    history_after: Moment | None = setting(
        None, "Keep the events after this UTC time, or after the end of this day.", "all of them"
    )
    history_weight: Literal["pairs", "events", "weight"] = setting(
        "pairs",
        "What counts 1 in a history: a distinct user and item, or a row; or else each row's `weight`.",
    )
    position_weight: Literal["flat", "log"] | Geometric | list[NotNegative] = setting(
        "flat",
        "The slot at place r counts 1 (`flat`), 1 / log2(r + 1) (`log`), p^(r - 1) (`{geometric: p}`), "
        "or the r-th number of a list.",
    )
    user_weight: Literal["slots", "equal"] = setting(
        "slots", "A user weighs as much as their slots, or every user counts once."
    )
    compare_to: Text | None = setting(
        None, "The algorithm that the others are [compared with](releases.md)."
    )
    feedback: Feedback | None = setting(None, "Simulates the [feedback loop](feedback.md).")
    sample: Sample | None = setting(
        None, "Audits a [sample of the users](samples.md), of a given size and mix.", "everyone"
    )


class Cells(Section):
    experiment: Text | None = None
    algorithm: Text | None = None
    group_attribute: Text | None = None
    user_group: Text | None = None
    category: Text | None = None


class Acceptance(Cells):
    check: Literal[*NAMED_CHECKS] | None = None  # type: ignore[valid-type]
    excess: float | None = None
    share_change: Annotated[float, Field(ge=0)] | None = None
    reason: Text
    expires: Moment


class Policy(Section):
    tolerance: Share = setting(0.1, "An excess disparity within this, either way, is acceptable.")
    allow_drift: bool = setting(
        True,
        "Whether lists may move as far as [people's own latest choices](method.md#drift) do. "
        "It is `false` in the presets `paper` and `dynamics`.",
    )
    min_share_change: Share = setting(
        0.01, "A finding must move at least this share of list slots."
    )
    min_group_size: Count = setting(
        30,
        "With fewer users there is no verdict, and the report shows no figure. The paper preset has 10.",
    )
    max_shrink: Share = setting(
        0.5, "An input that loses more than this share against a recent run is flagged."
    )
    fail_on: Literal["none", "any", "new", "regression"] = setting(
        "none", "Which findings [fail the build](scheduling.md#the-rule-that-fails-a-run)."
    )
    require_evidence: bool = setting(
        False,
        "Whether [the other checks](checks.md#what-fails) can fail it too.",
    )
    max_age_days: Positive | None = setting(
        None,
        "An experiment also fails if its newest list is older than this; without served lists, the newest event.",
        "no limit",
    )
    confirm_runs: Count = setting(
        1,
        "A [marginal finding](scheduling.md#waiting-for-confirmation) opens or worsens "
        "once this many runs in a row have seen it.",
    )
    first_run: Literal["fails", "baseline"] = setting(
        "fails", "Under `fail_on: new`, whether the findings of an experiment's first run fail it."
    )
    accepted: list[Acceptance] = setting(
        [],
        "[Known findings and checks](scheduling.md#accepting-a-problem) that do not fail it, "
        "beside those in `accepted.yml`.",
    )
    pinned: list[Cells] = setting(
        [],
        "Cells that the report's trend always shows, such as `[{category: Horror, user_group: F}]`.",
    )


class Demo(Section):
    users: int = setting(1200, "Users in the synthetic demo.", ge=10)
    items: int = setting(240, "Items in it.", ge=40)


class Settings(Section):
    audit_preset: Literal["demo", "paper", "dynamics"] | None = setting(
        None, "A ready set of the other vars.", "`demo`, unless `audit_inputs` is set"
    )
    audit_standalone: bool | None = setting(
        None,
        "Allows the demo, loading files, training, the report and publishing.",
        "`true` here and after `init`; `false` in [another project](package.md)",
    )
    audit_publish_user_level: bool = setting(
        False, "Also publish the tables that have a `user_id`. The presets `demo` and `paper` do."
    )
    audit_seed: Seed | Annotated[list[Seed], Field(min_length=1)] = setting(
        0,
        "Seeds the demo and all training. A list trains [once for each](algorithms.md#seeds). "
        "Folds do not depend on it.",
    )
    audit_demo: Demo = setting({}, "The size of the demo.")
    audit_inputs: Inputs = setting({}, "Where the data is. See [inputs](inputs.md).")
    audit_experiments: dict[str, Experiment] = setting(
        {"main": {}}, "What to measure, and for whom."
    )
    audit_algorithms: dict[str, Algorithm] | None = setting(
        None,
        "What to train or re-rank. See [algorithms](algorithms.md) and [repair](repair.md).",
        "the paper's eight; none with `served_lists`",
    )
    audit_policy: Policy = setting({}, "What counts as a finding, and what fails the build.")
