"""Row weights and class weights: which rows are learnt from, and how much each counts."""

from collections.abc import Iterable, Mapping
from typing import Any

import attrs
import numpy as np

from dichotome.data import Label, label_text
from dichotome.data.arrays import Array, Floats, Ints
from dichotome.data.sample import Sample
from dichotome.errors import DataError, OptionError, did_you_mean, listing, option
from dichotome.model import Tree
from dichotome.model.visits import visits
from dichotome.validators import Allowed, Predicate

ClassWeight = str | Mapping[Any, float] | None

_BALANCED = Predicate("'balanced', or a weight for each of some classes", lambda value: str(value) == "balanced")


def checked_class_weight(given: Any) -> ClassWeight:
    if hasattr(given, "items"):  # a pandas Series too
        return {label: Allowed(at_least=0).check("class_weight", weight) for label, weight in given.items()}
    return None if given is None else str(_BALANCED.check("class_weight", given))


def class_positions(name: str, labels: Iterable[Any], classes: tuple[Label, ...]) -> list[int]:
    """Where each label that an option names lies in `classes`."""
    known, positions = {label_text(label): k for k, label in enumerate(classes)}, []
    for label in labels:
        if (text := label_text(label)) not in known:
            raise OptionError(
                f"{option(name)} names {label!r}, which is not a class.{did_you_mean(text, known)} "
                f"The classes are: {listing(known)}."
            )
        positions.append(known[text])
    return positions


def weighted(sample: Sample, class_weight: ClassWeight) -> tuple[Sample, Floats, Ints]:
    """The rows that have any weight, with class weights applied; what each class was multiplied by; their positions."""
    factors = _class_weights(sample, class_weight)
    kept = np.flatnonzero((sample.weights > 0) & (factors > 0)[sample.labels])
    if not len(kept):
        raise DataError("Every row has a weight of zero. Give at least one row a weight above 0.")
    if len(kept) < len(sample):
        sample = sample.take(kept)
    own = _at_least_one_on_average(sample.weights)
    if class_weight is None:
        return attrs.evolve(sample, weights=own), factors, kept
    weights = _at_least_one_on_average(sample.weights * factors[sample.labels])
    factors = np.where(factors > 0, factors * (weights.sum() / (own @ factors[sample.labels])), 1.0)
    return attrs.evolve(sample, weights=own * factors[sample.labels]), factors, kept


def blank_rows(sample: Sample) -> Array:
    """A mask of the rows that have no value at all, unless every row is like that."""
    blank = np.ones(len(sample), dtype=bool)
    for column in sample.table.columns:
        blank &= column.missing
        if not blank.any():
            break
    return ~blank if blank.all() else blank


def with_rows(tree: Tree, sample: Sample) -> Tree:
    """The tree with the number of rows at each node, if its counts are weights."""
    if (sample.weights == 1).all():
        return tree
    if tree.classes:
        return attrs.evolve(tree, rows=tree.tally(sample.table, sample.labels, np.ones(len(sample))))
    rows = np.zeros(len(tree.node_weights))
    for _, nodes, shares, _ in visits(tree, sample.table):
        np.add.at(rows, nodes, shares)
    return attrs.evolve(tree, rows=rows[:, None])


def _at_least_one_on_average(weights: Floats) -> Floats:
    """Size limits count weight, so weights that sum to 1, as in boosting, would let nothing grow."""
    total = float(weights.sum())
    if total > 1e100 or not weights.all():
        raise DataError("The weights add up to more than 1e100, or some are too small to hold. Scale them.")
    return weights / total * len(weights) if total < len(weights) else weights


def _class_weights(sample: Sample, class_weight: ClassWeight) -> Floats:
    factors = np.ones(len(sample.classes) or 1)
    if isinstance(class_weight, Mapping):
        factors[class_positions("class_weight", class_weight, sample.classes)] = list(class_weight.values())
    elif class_weight is not None:
        totals = np.bincount(sample.labels, sample.weights, len(sample.classes))
        factors *= totals.sum() / (np.count_nonzero(totals) or 1) / np.where(totals > 0, totals, 1)
    return factors
