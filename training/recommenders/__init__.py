"""The built-in recommenders, by the name that `audit_algorithms` gives as `type`."""

import importlib
import sys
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
            f"Cannot import {type_name!r} ({type(error).__name__}: {error}). Write the type as "
            "package.module:Class, and install the package or put it in the project's folder."
        ) from error
    if not (hasattr(found, "fit") and hasattr(found, "score")):
        raise AuditError(f"{type_name!r} needs the methods fit(data) and score(user_indices).")
    return found
