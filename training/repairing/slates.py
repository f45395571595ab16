"""Turns candidates into the arrays that a repair is fitted on, by what an audit of their lists has measured."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from ...database import rows_where
from ...repair.scores import standardised
from ..cohort import encode
from ..reranking.candidates import Candidates
from ..reranking.catalog import Catalog
from ..reranking.weighting import Weighting
from ..step import Models
from .offsets import Slate, likings
from .trials import Trial

Parts = list[tuple[int | None, Candidates]]
"""Candidates, each with the fold that their model did not see."""

EVERYONE = "all", "all"
# Noise lets lists that tie switch one by one. Where many have the same candidates, nothing else tells them apart.
_NOISE, _NOISE_BY_USER = 0.01, 0.2


@dataclass(frozen=True)
class Layout:
    """What the rows and columns of a repair's offsets stand for."""

    attributes: dict[str, list[str]]
    """Each way to group the lists, with its columns."""
    groups: list[tuple[str, str]]
    breaks_ties_by_user: bool

    @property
    def tie_break(self) -> float:
        return _NOISE_BY_USER if self.breaks_ties_by_user else _NOISE


def slate_of(
    parts: Parts,
    catalog: Catalog,
    weighting: Weighting,
    trial: Trial,
    models: Models,
    layout: Layout | None = None,
) -> tuple[Slate, Layout]:
    attributes = _attributes(trial)
    lists = _described_lists(parts, attributes, trial, models)
    groups, profiles, memberships = _memberships(lists, attributes)
    seed = trial.warehouse.settings["seed"]
    is_by_user = parts[0][1].with_draws(catalog.item_ids, seed).breaks_ties_by_user
    layout = layout or Layout(attributes, groups, is_by_user)

    shape = len(lists), max(own.items.shape[1] for _, own in parts)
    slot_counts = np.concatenate([own.slot_counts for _, own in parts])
    items, scores = np.full(shape, -1, np.int32), np.zeros(shape, np.float32)
    amounts, top_amounts = np.zeros((2, len(lists), max(slot_counts.max(initial=0), 1)))
    start = 0
    for _, own in parts:
        rows, width = slice(start, start + len(own.items)), own.items.shape[1]
        start, length = rows.stop, min(width, amounts.shape[1])
        draws = own.tie_draws(catalog.item_ids, seed, layout.breaks_ties_by_user)
        items[rows, :width] = own.items
        scores[rows, :width] = standardised(own.scores, own.items >= 0) + layout.tie_break * draws
        amounts[rows, :length] = weighting.of_slots(own)[:, :length]
        top_amounts[rows, :length] = 1 / np.log2(np.maximum(own.ranks[:, :length], 1) + 1)
    amounts *= lists["is_judged"].to_numpy()[:, None]

    audiences, weights = lists["audience_key"].to_numpy(), catalog.weights
    if catalog.own_items is not None:
        items, weights = _own_and_other(items, audiences, catalog)
    tastes = _tastes(lists, catalog, trial)
    shares = tastes if catalog.shares is None else catalog.shares[audiences]
    expected = csr_array(shares.multiply(amounts.sum(axis=1, keepdims=True)))
    arrays = items, scores, likings(items, weights, tastes), slot_counts, weights, tastes
    return Slate(*arrays, profiles, memberships, amounts, top_amounts * amounts, expected), layout


def _described_lists(
    parts: Parts, attributes: dict[str, list[str]], trial: Trial, models: Models
) -> pa.Table:
    """Each list in its place, with its labels, and the keys by which the audit knows its history."""
    tables = [
        pa.table(
            {"user_id": own.user_ids.cast(pa.string()), "context_key": own.contexts}
        ).append_column("fold", pa.repeat(pa.scalar(fold, pa.int32()), len(own.contexts)))
        for fold, own in parts
    ]
    lists = pa.concat_tables(tables)
    [experiment] = trial.warehouse.settings["experiments"]
    audiences = rows_where(models("int_audit__audiences"), experiment=experiment)
    users = (
        models("int_audit__users").join(audiences, "profile_key").select("user_id, audience_key")
    )
    lists = lists.append_column("place", pa.array(np.arange(len(lists))))
    return trial.query(
        "described_lists", list(attributes.values()), lists=lists, audiences=users.to_arrow_table()
    )


def _memberships(
    lists: pa.Table, attributes: dict[str, list[str]]
) -> tuple[list[tuple[str, str]], np.ndarray, csr_array]:
    groups, codes = [EVERYONE], [np.zeros(len(lists), np.int64)]
    for number, attribute in enumerate(attributes, 1):
        labels, own = encode(lists[f"group_{number}"])
        codes.append(own + len(groups))
        groups += [(attribute, label) for label in labels.to_pylist()]
    kinds, profiles = np.unique(np.stack(codes, axis=1), axis=0, return_inverse=True)
    places = np.repeat(np.arange(len(kinds)), kinds.shape[1]), kinds.ravel()
    return (
        groups,
        profiles.ravel(),
        csr_array((np.ones(kinds.size), places), (len(kinds), len(groups))),
    )


def _attributes(trial: Trial) -> dict[str, list[str]]:
    """Those that are named, and the pairs of them that the audit searches."""
    settings = trial.warehouse.settings
    [experiment] = settings["experiments"].values()
    pairs = (
        trial.relation("int_audit__slices").select("first_attribute, second_attribute").distinct()
    )
    searched = [list(filter(None, pair)) for pair in pairs.order("all").fetchall()]
    groups = trial.warehouse.templates["groups_of"](experiment) + searched
    return {"+".join(own): own for own in groups if set(own) <= set(settings["attributes"])}


def _tastes(lists: pa.Table, catalog: Catalog, trial: Trial) -> csr_array:
    rows = trial.query("tastes_of_lists", lists=lists.select(["place", "history_key", "user_key"]))
    columns = pc.index_in(rows["category"], value_set=pa.array(catalog.categories, pa.string()))
    rows = rows.append_column("column", columns).drop_null()
    places = rows["place"].to_numpy(), rows["column"].to_numpy()
    return csr_array((rows["taste"].to_numpy(), places), (len(lists), len(catalog.categories)))


def _own_and_other(
    items: np.ndarray, audiences: np.ndarray, catalog: Catalog
) -> tuple[np.ndarray, csr_array]:
    """An item's category depends on who sees it, so each candidate becomes the item `own` or the item `other`."""
    kinds = np.full_like(items, -1)
    for audience in np.unique(audiences):
        is_own = np.append(catalog.is_own(audience), -1)
        kinds[audiences == audience] = is_own[items[audiences == audience]]
    rows = [[(category == "own") == is_own for category in catalog.categories] for is_own in (0, 1)]
    return kinds, csr_array(np.array(rows, float))
