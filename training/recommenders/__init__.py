"""The built-in recommenders, by the name that `audit_algorithms` gives as `type`."""

import importlib
import sys
import traceback
from pathlib import Path

from ...errors import AuditError
from .baselines import MostPopular, Random
from .bpr import Bpr
from .ease import Ease
from .neighbors import ItemKnn, UserKnn
from .rank_als import RankAls
from .rating_models import BiasedMf, SvdPlusPlus
from .wrmf import Wrmf

BUILT_IN: dict[str, type] = {
    "most_popular": MostPopular,
    "user_knn": UserKnn,
    "item_knn": ItemKnn,
    "bpr": Bpr,
    "rank_als": RankAls,
    "biased_mf": BiasedMf,
    "svdpp": SvdPlusPlus,
    "wrmf": Wrmf,
    "random": Random,
    "ease": Ease,
}
_DETERMINISTIC = {"most_popular", "user_knn", "item_knn", "ease"}
NEEDS_RATINGS = {"biased_mf", "svdpp"}


def recommender_class(type_name: str) -> type:
    """A built-in class, or the user's own from `package.module:Class`."""
    if type_name in BUILT_IN:
        return BUILT_IN[type_name]
    module_name, _, class_name = type_name.partition(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        found = getattr(importlib.import_module(module_name), class_name)
    except Exception as error:
        raise AuditError(
            f"Cannot import {type_name!r} ({type(error).__name__}: {error}{own_place(error, type_name)}). "
            "Write the type as package.module:Class, and install the package or put it in the project's folder."
        ) from error
    if not (hasattr(found, "fit") and hasattr(found, "score")):
        raise AuditError(f"{type_name!r} needs the methods fit(data) and score(user_indices).")
    return found


def is_deterministic(type_name: str) -> bool:
    return type_name in _DETERMINISTIC or getattr(
        recommender_class(type_name), "is_deterministic", False
    )


def own_place(error: Exception, type_name: str) -> str:
    """The last line of the user's own code that an error passed through, rather than a library's."""
    package = type_name.partition(":")[0].partition(".")[0]
    places = [
        f" at {frame.f_code.co_filename}, line {line}, in {frame.f_code.co_qualname}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if (own := frame.f_globals.get("__name__", "").partition(".")[0]) == package
        or not (
            own in ("bias_audit", *sys.stdlib_module_names)
            or "-packages" in frame.f_code.co_filename
            or not Path(frame.f_code.co_filename).is_file()
        )
    ]
    return places[-1] if places else ""
