"""Refuses a fit that cannot fit in memory before any work is done."""

from ..errors import AuditError
from .fit import Fit
from .recommenders import BUILT_IN


def estimate_bytes(fit: Fit, user_count: int, item_count: int, interaction_count: int) -> int:
    """Roughly the peak. A user's own recommender is charged only for its data and lists."""
    needed = 60 * interaction_count + 24 * user_count * min(fit.depth, item_count)
    if fit.type not in BUILT_IN:
        return needed
    model = BUILT_IN[fit.type](**fit.setting)
    factors, neighbors = getattr(model, "factors", 0), getattr(model, "neighbors", 0)
    by_type = {
        "ease": 12 * item_count**2,
        "rank_als": 40 * item_count * factors**2,
        "user_knn": 32 * user_count * min(neighbors, user_count),
        "item_knn": 32 * item_count * min(neighbors, item_count),
    }
    return needed + 32 * (user_count + item_count) * factors + by_type.get(fit.type, 0)


def require_room(fit: Fit, shape: tuple[int, int], interaction_count: int, budget: int) -> int:
    needed = estimate_bytes(fit, *shape, interaction_count)
    if needed > budget:
        raise AuditError(
            f"{fit.algorithm} needs about {needed / 1e9:,.2f} GB for {shape[0]:,} users, "
            f"{shape[1]:,} items and {interaction_count:,} interactions in experiment "
            f"{fit.experiment}, and {budget / 1e9:,.2f} GB is allowed. Choose a lighter algorithm, "
            "narrow the experiment, or allow more memory (BIAS_AUDIT_MEMORY)."
        )
    return needed
