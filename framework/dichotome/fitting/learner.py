"""From a sample to a finished tree or forest: growing, pruning and leaf estimates."""

from collections.abc import Callable, Mapping
from functools import cache, cached_property, partial
from importlib.metadata import version
from typing import Any, NamedTuple

import attrs
import numpy as np

from dichotome.data import label_text
from dichotome.data.arrays import Array, Floats, Ints
from dichotome.data.json_values import json_value
from dichotome.data.sample import Sample
from dichotome.engine import (
    BaggedTree,
    ClassWeighting,
    CriterionScorer,
    Search,
    Settings,
    check_shape,
    collapse,
    grow,
    grow_trees,
    has_row_loss,
    row_losses,
    trace_searches,
    value_meaning,
)
from dichotome.errors import OptionError, PluginError, notify, option
from dichotome.fitting.bagging import Progress, TreeCollector, drawn_rows, with_features
from dichotome.fitting.costs import Costs
from dichotome.fitting.leaf_limit import limit_leaves
from dichotome.fitting.out_of_bag import out_of_bag
from dichotome.fitting.weights import ClassWeight, blank_rows, weighted, with_rows
from dichotome.fitting.wrapping import check_wrapper, recounted
from dichotome.model import Tree
from dichotome.model.forest import Forest, Model
from dichotome.plugin.component import Component
from dichotome.plugin.leaf_estimator import LeafEstimator
from dichotome.plugin.pruner import Pruner, Training
from dichotome.plugin.tasks import require_task
from dichotome.plugin.wrapper import Wrapper
from dichotome.validators import whole

COMPONENT_OPTIONS = ("criterion", "pruner", "wrapper", "leaf")
"""The options that name a function with parameters of its own: the keys of `Learner.components`."""


@attrs.frozen(eq=False)
class Trace:
    """A fit, with the steps that led to it."""

    sample: Sample
    """The rows that `grown` grew from, with their final weights. A pruner may have held others back."""
    grown: Tree
    """The tree before it was collapsed or pruned."""
    searches: Mapping[int, Search]
    """By node of `grown`, down to the depth that was asked for."""
    pruned: Tree
    """What became of `grown`, with the counts of the same rows."""
    tree: Tree
    """The result of the fit."""


class _TrainingRows(NamedTuple):
    sample: Sample  # with its final weights
    weighting: ClassWeighting
    blanks: list[int]  # by class: the rows that are left out because they have no value at all
    positions: Ints  # in the sample that was given


@attrs.frozen(eq=False)
class Learner:
    """Everything about a fit but the data. Make one with `configure`."""

    preset: str
    settings: Settings
    pruner: Pruner | None
    class_weight: ClassWeight
    costs: Costs | None = None
    max_leaves: int | None = attrs.field(default=None, validator=whole(1))
    leaf: LeafEstimator | None = None
    wrapper: Wrapper | None = None

    def __attrs_post_init__(self) -> None:
        criterion = self.settings.criterion
        if self.wrapper:
            check_wrapper(self.wrapper, criterion, self._options)
        if self.task == "regression":
            self._refuse_for_numbers(f"{option('task', 'regression')} has no classes")
        if criterion.takes_sums and self.settings.selection == "c45":
            raise OptionError(
                f"C4.5's rule, {option('selection', 'c45')}, needs class counts, but {criterion.title} takes sums. "
                f"Pass {option('selection', 'best')}, or {option('preset', 'cart')}."
            )
        if criterion.statistics and criterion.statistics.answer:
            self._refuse({"leaf": self.leaf, "costs": self.costs}, f"{criterion.title} gives its own answers")

    @property
    def task(self) -> str:
        """What the target must be. A criterion for classes may still grow a tree that answers with numbers."""
        return self.settings.criterion.task

    def _refuse_for_numbers(self, reason: str) -> None:
        for name, part in (("pruner", self.pruner), ("leaf", self.leaf)):
            if part and "regression" not in part.tasks:
                raise OptionError(
                    f"{part.title} needs classes, but {reason}. Change the option {option(name)}, or leave it out."
                )
        self._refuse(
            {"class_weight": self.class_weight, "collapse": self.settings.collapse, "costs": self.costs}, reason
        )

    def _refuse(self, options: Mapping[str, Any], reason: str) -> None:
        for name, value in options.items():
            if value:
                raise OptionError(
                    f"The option {option(name)} cannot be used: {reason}. Switch it off, or leave it out."
                )

    @property
    def components(self) -> dict[str, Component]:
        """The plugins' functions that it calls, by option."""
        parts = {
            "criterion": self.settings.criterion,
            "pruner": self.pruner,
            "wrapper": self.wrapper,
            "leaf": self.leaf,
        }
        return {name: part for name, part in parts.items() if part}

    @cached_property
    def _options(self) -> dict[str, Any]:
        """As plugins see them."""
        specs = dict.fromkeys(COMPONENT_OPTIONS) | {name: part.spec for name, part in self.components.items()}
        return attrs.asdict(self.settings, recurse=False) | specs | {"max_leaves": self.max_leaves}

    def fit(self, sample: Sample, progress: Progress | None = None) -> Model:
        """A tree or, with `trees`, a forest, which reports each finished tree to `progress(done, total)`."""
        return self._fit(sample, CriterionScorer(self.settings.criterion), progress)

    def fitter(self) -> Callable[[Sample], Model]:
        """`fit`, for a loop over folds: it checks only once whether the criterion has been edited."""
        return partial(self._fit, scorer=CriterionScorer(self.settings.criterion))

    def trace(self, sample: Sample, depth: int | None = None) -> Trace:
        """Fit, and keep what the search saw at each node down to a depth."""
        if self.settings.trees:
            raise OptionError(
                f"Only one tree's growth can be shown, and this is a forest of {self.settings.trees:,}. "
                f"Set the option {option('trees')} to none; or pick one of its trees, for a row or a page: "
                "forest.trees[N] in Python, or --tree N on the command line."
            )
        grown: list[tuple[Sample, Tree]] = []

        def recording(part: Sample, negligible: float) -> Tree:  # in full, to show what pruning removes
            grown.append((part, grow(part, self.settings, CriterionScorer(self.settings.criterion))))
            return grown[-1][1]

        pruned, tree = self._fit_tree(sample, recording)
        if not grown:  # the pruner made its tree in some other way
            rows, weighting, *_ = self._training_rows(sample)
            recording(weighting.attach(rows), 0.0)
        part, first = grown[0]
        counted = with_rows(first, part)
        if self.wrapper:  # the rows that it made are no training rows
            counted = attrs.evolve(first, rows=recounted(first, self._training_rows(sample).sample).node_rows)
        return Trace(part, counted, trace_searches(part, self.settings, first, depth), pruned, tree)

    def check(self, sample: Sample) -> None:
        """Raise what `fit` would for weights, costs or a criterion that do not suit the sample, without growing."""
        check_shape(self._training_rows(sample).sample, self.settings)

    def unmet_limit(self, weights: Floats) -> tuple[str, float] | None:
        """The option that keeps rows of these weights from being split at all, and the size that it asks for."""
        size = max(float(weights.sum()), float(np.count_nonzero(weights)))
        limits = ("min_split", self.settings.min_split), ("min_leaf", 2 * self.settings.min_leaf)
        return next(((name, needed) for name, needed in limits if 0 < size < needed * (1 - 1e-9)), None)

    def notify_if_too_small(self, sample: Sample, training: Array | slice = slice(None), place: str = "") -> None:
        """Say so if a size limit stops the root from being split. `fit` does not, since it runs for each fold."""
        if len(sample.classes) != 1 and (limit := self.unmet_limit(sample.weights[training])):
            size = f"{limit[1]:g} rows" if (sample.weights == 1).all() else f"a weight of {limit[1]:g}"
            notify(
                f"{place}The tree is one leaf: a split needs {size}, and the training data has less. "
                f"To grow it, lower the option {option(limit[0])}."
            )

    def describe(self) -> dict[str, Any]:
        """The options that decide the tree, as JSON values."""
        plain = attrs.asdict(self.settings, recurse=False)
        del plain["threads"]
        if not self.settings.trees:
            del plain["trees"], plain["bootstrap"]
        for name in ("max_features", "random_cuts", "max_exhaustive"):
            if plain[name] == attrs.fields_dict(Settings)[name].default:
                del plain[name]
        plain = {name: json_value(value) for name, value in plain.items()}
        class_weight = self.class_weight
        if isinstance(class_weight, Mapping):
            class_weight = dict(sorted((label_text(label), float(w)) for label, w in class_weight.items()))
        parts = {"pruner": None} | {name: _described(part) for name, part in self.components.items()}
        limit = {} if self.max_leaves is None else {"max_leaves": int(self.max_leaves)}
        costs = {} if self.costs is None else {"costs": self.costs.describe()}
        task = {"task": self.task} if self.task == "regression" else {}
        return {"preset": self.preset, **task, **plain, **parts, **limit, "class_weight": class_weight, **costs}

    def _fit(self, sample: Sample, scorer: CriterionScorer, progress: Progress | None = None) -> Model:
        if self.settings.trees:
            return self._fit_forest(sample, scorer, progress)
        return self._fit_tree(sample, lambda part, negligible: grow(part, self.settings, scorer, negligible))[1]

    def _fit_tree(self, sample: Sample, grow: Callable[[Sample, float], Tree]) -> tuple[Tree, Tree]:
        """The tree as it was pruned, and as it is finished."""
        sample, weighting, blanks, _ = self._training_rows(sample)
        pruned, grown_from = self._grown_and_pruned(sample, weighting, grow, self.settings.seed)
        tree = pruned = attrs.evolve(pruned, metadata=self._metadata | self._sample_metadata(sample, pruned, blanks))
        if self.wrapper:
            tree = recounted(tree, sample)
        elif grown_from is not None:
            tree = with_rows(tree, grown_from)
        return pruned, self.leaf.apply(tree) if self.leaf else tree

    def _fit_forest(self, given: Sample, scorer: CriterionScorer, progress: Progress | None) -> Forest:
        settings = self.settings
        sample, weighting, blanks, positions = self._training_rows(given)
        collector, has_weights = TreeCollector(settings.trees or 1, progress), (sample.weights != 1).any()

        def finish(bagged: BaggedTree) -> None:
            tree, seed = bagged.tree, settings.seed + bagged.number
            self._check_grown(tree)
            if has_weights or self.pruner or self.max_leaves or settings.collapse:
                rows = drawn_rows(sample, bagged.draws)

                def grow_part(part: Sample, negligible: float) -> Tree:
                    if part.table is rows.table and part.labels is rows.labels and part.weights is rows.weights:
                        return bagged.tree
                    return grow(part, attrs.evolve(settings, seed=seed, threads=1), scorer, negligible)

                tree, grown_from = self._grown_and_pruned(rows, weighting, grow_part, seed)
                tree = with_features(tree, bagged.tree.features)
                if has_weights and grown_from is not None:
                    tree = with_rows(tree, grown_from)
            collector.add(bagged.number, self.leaf.apply(tree) if self.leaf else tree, bagged.draws)

        threads = grow_trees(weighting.attach(sample), settings, scorer, finish)
        trees, drawn = collector.in_order()
        metadata = self._metadata | self._sample_metadata(sample, trees[0], blanks)
        estimates_target = "value_name" not in metadata
        if settings.bootstrap and estimates_target and (scores := out_of_bag(given, positions, trees, drawn, threads)):
            metadata["out_of_bag"] = scores
        shared = trees[0].features, trees[0].classes, trees[0].class_type, trees[0].target
        return Forest(trees, *shared, metadata, costs=weighting.costs)

    def _grown_and_pruned(
        self, sample: Sample, weighting: ClassWeighting, grow: Callable[[Sample, float], Tree], seed: int
    ) -> tuple[Tree, Sample | None]:
        """The tree, and the rows that it grew from, unless the pruner made it in some other way."""
        first: list[Sample] = []
        criterion = self.settings.criterion

        def grow_whole(sample: Sample, negligible: float = 0.0) -> Tree:
            if not first:
                first.append(sample)
            tree = grow(weighting.attach(sample), negligible and negligible * weighting.error_ratio)
            self._check_grown(tree)
            return collapse(tree, float(sample.weights.min())) if self.settings.collapse else tree

        training = Training(
            sample,
            grow_whole,
            seed,
            self.settings.missing,
            class_weights=weighting.class_weights,
            costs=weighting.costs,
            options=self._options,
            row_losses=partial(row_losses, criterion=criterion) if has_row_loss(criterion) else None,
        )

        def grow_and_prune(sample: Sample, negligible: float = 0.0) -> Tree:
            if self.pruner is None:
                return grow_whole(sample, negligible)
            return self._pruned(self.pruner, attrs.evolve(training, sample=sample))

        if self.wrapper:
            bare = attrs.evolve(sample.without_cells(), side={})
            tree = self.wrapper.apply(attrs.evolve(training, sample=bare, grow=grow_and_prune))
        else:
            tree = grow_and_prune(sample)
        if tree.costs is not weighting.costs:
            tree = attrs.evolve(tree, costs=weighting.costs)
        if self.max_leaves is not None:
            tree = limit_leaves(tree, self.max_leaves, training.ending_losses(tree, first[0] if first else sample))
        return tree, first[0] if first else None

    def _check_grown(self, tree: Tree) -> None:
        """Only a grown tree shows whether the criterion answers with numbers."""
        if not tree.classes:
            self._refuse_for_numbers(f"{self.settings.criterion.title} answers with numbers")
        elif self.pruner:
            require_task(self.pruner, self.pruner.tasks, tree.task)

    def _pruned(self, pruner: Pruner, training: Training) -> Tree:
        tree, criterion = pruner(training), self.settings.criterion
        if not isinstance(tree, Tree):
            raise PluginError(f"{pruner.title} returned a {type(tree).__name__}. It must return a Tree.")
        if criterion.statistics and criterion.statistics.answer and tree.values is None:
            raise OptionError(
                f"{pruner.title} rebuilds the tree from class counts, but {criterion.title} gives its own answers. "
                f"Set the option {option('pruner')} to another, such as cost_complexity, or to none."
            )
        return tree

    def _sample_metadata(self, sample: Sample, tree: Tree, blanks: list[int]) -> dict[str, Any]:
        criterion, side = self.settings.criterion, {role: column.name for role, column in sample.side.items()}
        entries = {
            "blank_rows": (blanks if tree.classes else [sum(blanks)]) if any(blanks) else None,
            "group": side.pop("group", None),
            "groups": list(sample.side["group"].categories or ()) if "group" in sample.side else None,
            "target_classes": None if tree.classes else [label_text(label) for label in sample.classes],
            "side": side,
            "column_costs": dict(sample.column_costs),
            "value_name": criterion.statistics and criterion.statistics.value_name,
            "sums_of_squares": not self.leaf and tree.metadata.get("sums_of_squares"),
            "value_source": self.wrapper and (self.wrapper.value_source or f"the wrapper {self.wrapper.name}"),
            "value_meaning": value_meaning(sample, criterion),
        }
        return {name: value for name, value in entries.items() if value}

    @cached_property
    def _metadata(self) -> dict[str, Any]:
        return {**self.describe(), "versions": _versions()}

    def _training_rows(self, sample: Sample) -> _TrainingRows:
        if sample.task != self.task:
            raise OptionError(
                f"The learner is configured for {self.task}, but the sample is prepared for {sample.task}. "
                f"Give configure and prepare the same {option('task')}."
            )
        sample, class_weights, positions = weighted(sample, self.class_weight)
        costs = None if self.costs is None else self.costs.matrix(sample.classes)
        if costs is not None and np.array_equal(costs, costs.max() * (1 - np.eye(len(costs)))):
            costs = None  # equal costs change nothing
        blanks: list[int] = []
        # No surrogate can place a row that has no value at all, and rpart does not learn from one.
        if self.settings.missing == "surrogate" and (blank := blank_rows(sample)).any():
            blanks = np.bincount(sample.labels[blank], minlength=len(sample.classes)).tolist()
            sample, positions = sample.take(np.flatnonzero(~blank)), positions[~blank]
        return _TrainingRows(sample, ClassWeighting(class_weights, costs), blanks, positions)


def _described(record: Component) -> dict[str, Any]:
    parameters = {name: json_value(value) for name, value in record.parameters.items()}
    return {"name": record.name, "parameters": parameters}


@cache
def _versions() -> dict[str, str]:
    return {"dichotome": version("dichotome"), "numpy": np.__version__}
