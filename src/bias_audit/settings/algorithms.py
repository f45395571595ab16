"""What each type in audit_algorithms takes. A recommender's defaults are those of its class."""

from typing import Annotated, Any, Literal

from pydantic import Field, create_model

from .kinds import Count, NotNegative, Positive, Section, Share, Text, Texts, setting

_ALS = {
    "factors": Annotated[int, Field(ge=1, le=1000)],
    "epochs": Count,
    "regularization": Positive,
}
_SGD = {
    **_ALS,
    "regularization": NotNegative,
    "learning_rate": Positive,
    "initial_deviation": Positive,
}
_TRAINED: dict[str, dict[str, Any]] = {
    "most_popular": {},
    "user_knn": {"neighbors": Count},
    "item_knn": {"neighbors": Count},
    "bpr": _SGD,
    "rank_als": {**_ALS, "support_weights": bool},
    "biased_mf": _SGD,
    "svdpp": _SGD,
    "wrmf": {**_ALS, "alpha": NotNegative},
    "random": {},
    "ease": {"regularization": Positive},
}
PAPERS_EIGHT: dict[str, Any] = {name: {} for name in _TRAINED if name not in ("random", "ease")}
DEFAULT_STRENGTHS = {"group": 1, "calibrated": 0.5}


class Reranker(Section):
    type: Text | None = None
    base: Text = Field(description="A trained algorithm, or the `algorithm` of served lists.")
    method: Literal["auto", "group", "calibrated"] = setting(
        "group",
        "`auto` is [the repair](repair.md). The others restore each group's mix, or each user's.",
    )
    attribute: Text | Texts = setting("all", "For `group`: one of each experiment's `groups`.")
    may_use: list[Text] | None = setting(
        None,
        "For `auto`: the only attributes that it may serve by. `[]` allows none.",
        "any in `groups`",
    )
    strength: Share | None = setting(
        None,
        "For `group` and `calibrated`. 0 changes nothing.",
        ", ".join(f"{strength} for `{method}`" for method, strength in DEFAULT_STRENGTHS.items()),
    )
    compare_strengths: list[Share] = setting(
        [0, 0.25, 0.5, 0.75, 1], "Further strengths, for `mitigation_tradeoffs` and its chart."
    )
    candidates: Count | None = setting(
        None,
        "How far down the base's ranking it may reach.",
        "200, or twice `list_length` if more. `auto` takes up to 1,000 of a log.",
    )
    score_basis: Literal["score", "rank"] | None = setting(
        None,
        "For served lists: start from the logged scores, as the model's own, or from the logged order.",
        "`score`, if every row has one and they mostly fall with rank",
    )


def _trained(name: str, kinds: dict[str, Any]) -> type[Section]:
    """Each setting is one value, or a list to tune over."""
    grid: dict[str, Any] = {
        key: (kind | Annotated[list[kind], Field(min_length=1)] | None, None)  # type: ignore[valid-type]
        for key, kind in kinds.items()
    }
    trials: Any = create_model(f"{name}_trials", __base__=Section, **grid)
    return create_model(
        name, __base__=Section, **grid, type=(Text | None, None), also_try=(trials | None, None)
    )


TYPES: dict[str, type[Section]] = {
    **{name: _trained(name, kinds) for name, kinds in _TRAINED.items()},
    "rerank": Reranker,
}
