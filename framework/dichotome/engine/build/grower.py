"""One thread's part of a tree: its arrays, and the steps that it takes through the builder."""

import math
import time
from contextlib import nullcontext
from typing import Any

import numpy as np

from dichotome.data.arrays import Array, Ints
from dichotome.engine.build import output
from dichotome.engine.build.builder import GROW_NODES
from dichotome.engine.build.routing import RoutingWorkspace
from dichotome.engine.build.stack import NodeStack, PendingNode, StackTop, next_fits
from dichotome.engine.encoding import EncodedSample
from dichotome.engine.scorer import CriterionScorer
from dichotome.engine.search.scores import CriterionCall, NoScoreError
from dichotome.engine.search.workspace import SearchWorkspace, SurrogateSearch, allocate_search
from dichotome.engine.settings import MISSING_BLEND, MISSING_RULES, SELECTIONS, Settings
from dichotome.engine.state import GrowthParams
from dichotome.engine.trials import TableShape
from dichotome.engine.weights import row_weights
from dichotome.native.threads import CtrlC, abandoned

_BRIEF_CELLS = 50_000
_FIRST_NODES = 4096
_CELLS_PER_PLAIN_STEP = 5_000
_CELLS_PER_STEP = 4_000_000


def growth_params(settings: Settings, encoded: EncodedSample, min_errors: float) -> GrowthParams:
    rule, lightest = encoded.rule, float(encoded.sample.weights.min())
    min_leaf, criterion = float(settings.min_leaf), settings.criterion
    # A trial of a declared property covers neither the facts nor the splits that are vetoed.
    declared = () if criterion.facts or criterion.groups or criterion.vetoes else criterion.declared
    n_columns = len(encoded.features)
    drawn = settings.columns_drawn(n_columns)
    return GrowthParams(
        selection=SELECTIONS.index(settings.selection),
        binary=settings.splits == "binary",
        missing=MISSING_RULES.index(settings.missing),
        max_depth=2**62 if settings.max_depth is None else min(int(settings.max_depth), 2**62),
        min_leaf=min_leaf,
        # At a limit of one row, a light row in a rare category must not rule its whole column out.
        min_branch=min_leaf if min_leaf > 1 and rule.min_leaf_in_every_branch else 0.0,
        min_split=max(float(settings.min_split), 2 * min_leaf),
        min_gain=-math.inf if settings.min_gain is None else float(settings.min_gain),
        min_errors=max(float(min_errors), rule.weight_tolerance * lightest if encoded.sample.classes else 0.0),
        lightest=lightest,
        shuffle=settings.ties == "random",
        max_features=drawn if drawn < n_columns else 0,
        random_cuts=bool(settings.random_cuts),
        max_exhaustive=int(settings.max_exhaustive),
        traced=False,
        convex="convex" in declared,
        by_impurity=False,
        ordered_subsets="ordered_subsets" in declared,
        counts_cuts="cuts" in criterion.facts,
        scale_by_known=bool(criterion.scale_by_known),
        weight_tolerance=rule.weight_tolerance * lightest,
        cut_tolerance=rule.cut_tolerance,
        min_side_share=rule.min_side_share,
        min_side_cap=rule.min_side_cap,
        every_column=rule.every_column,
        measures_information=rule.measures_information,
    )


def table_shape(encoded: EncodedSample, params: GrowthParams) -> TableShape:
    widest = 2 if params.binary else int(encoded.data.n_categories.max(initial=2))
    sums, weight = encoded.sums, float(encoded.sample.weights.sum())
    if sums is None or encoded.n_groups:
        shape = TableShape.of(widest, len(encoded.sample.classes) * (encoded.n_groups or 1), weight)
        return shape._replace(groups=encoded.n_groups)
    return TableShape.of_rows(widest, sums.statistics, sums.centred, sums.order, weight)


class Grower:
    def __init__(self, encoded: EncodedSample, scorer: CriterionScorer, params: GrowthParams, length: int = 0) -> None:
        """It regroups the sample's own lists, unless it is given the `length` of new ones."""
        self.encoded, self.scorer, self.params = encoded, scorer, params
        data, classes, lists, weights = encoded.data, len(encoded.data.class_factors), encoded.lists, encoded.weights
        rows, features, widest = len(encoded.sample), len(data.slot), int(data.n_categories.max(initial=2))
        if length:
            lists, weights = _ints(len(lists), length), np.empty(0)
        longest = max(rows, length)
        tasks, top = PendingNode.empty(longest), StackTop.zeros(1)[0]
        saved, draws = np.empty(lists.shape[1]), np.empty((0, 0), np.uint8)
        self.stack = NodeStack(tasks, top, lists, row_weights(weights, classes), saved, draws, encoded.weights)
        self.sums, factors, width = encoded.sums, data.class_factors, classes
        if self.sums is not None:
            factors = np.ones(self.sums.statistics.shape[1])
            width = max(len(factors), self.sums.size_column + 1)
            self.sums = self.sums._replace(weighted=np.empty((rows, width)), node=np.empty(width))
        self._impurity = scorer.impurity if params.by_impurity and scorer.impurity else scorer
        table = np.empty((widest, len(factors)))
        criterion = CriterionCall(
            function=scorer.plain,
            parameters=scorer.parameters(encoded.n_groups),
            impurity=self._impurity.plain,
            impurity_parameters=self._impurity.parameters(),
            vetoes=bool(scorer.criterion.vetoes),
            whole_counts=encoded.has_whole_counts,
            class_factors=factors,
            table=table,
            first_side=table[:1],
            second_side=table[1:2],
            failed_branches=_ints(1),
        )
        self.search = allocate_search(criterion, data, width)
        group = self.search.best.group.copy()
        self.routing = RoutingWorkspace(
            branch=np.empty(rows, dtype=np.int32),
            side=np.empty(rows, dtype=np.int8),
            sizes=np.empty(widest),
            n_rows=_ints(widest),
            offsets=_ints(widest + 1),
            spare=_ints(rows),
            surrogates=SurrogateSearch(np.empty(features), _ints(features), group, self.search.categories),
        )
        summary_width = 0 if self.sums is None else len(factors) + 2
        self.out = output.new_buffer(min(longest, _FIRST_NODES), classes, summary_width, widest)

    @property
    def pending(self) -> Any:
        """The `PendingNode`s, oldest first."""
        return self.stack.tasks[: self.stack.top.height]

    @property
    def compiled(self) -> bool:
        return isinstance(self.search.halves.criterion.function, int)

    @property
    def brief(self) -> bool:
        """A small job stays on the caller's thread, which is quicker, once its criterion has been seen to return."""
        return self.compiled and self.scorer.has_returned and self.stack.lists.size < _BRIEF_CELLS

    def compile_if_worthwhile(self, expected_seconds: float = 0) -> None:
        """Switch to the compiled form of the same code, if the time spent and expected justifies it."""
        if not self.compiled and self.scorer.timer.worth_compiling(expected_seconds, self._threshold_seconds):
            shape = table_shape(self.encoded, self.params)
            address = self.scorer.address(shape)
            self.search = self._calling(address, self._impurity.address(shape) if self.params.by_impurity else address)
            if self._impurity.uncompiled and not self.scorer.uncompiled:
                self.params = self.params._replace(by_impurity=False)

    def _threshold_seconds(self) -> float:
        """A criterion compiles in a second. The engine takes far longer, which small fits should not wait for."""
        if not GROW_NODES.is_built(*self._arguments(self._calling(0, 0), 0)):
            return 5.0
        return max(self.scorer.threshold_seconds(), self._impurity.threshold_seconds())

    def _arguments(self, search: SearchWorkspace, budget: int) -> tuple[Any, ...]:
        return self.params, self.encoded.data, self.stack, search, self.routing, self.out, self.sums, budget

    def _calling(self, function: Any, impurity: Any) -> SearchWorkspace:
        halves = self.search.halves
        criterion = halves.criterion._replace(function=function, impurity=impurity)
        return self.search._replace(halves=halves._replace(criterion=criterion))

    def rows_per_step(self, cells: int = _CELLS_PER_STEP) -> int:
        quick = self.compiled and not self.scorer.uncompiled
        return (cells if quick else _CELLS_PER_PLAIN_STEP) // max(len(self.encoded.data.slot), 1) + 1

    def step(self, budget: int) -> int:
        """Grow one node or more, until about `budget` rows have been handled. Returns the last one's outcome."""
        if not next_fits(self.stack):
            self._lengthen_lists()
        if not output.has_space(self.out, len(self.routing.sizes)):
            self.out = output.enlarged(self.out)
        criterion, started = self.search.halves.criterion, time.perf_counter()
        brief = self.brief
        kernel = GROW_NODES.direct if brief else GROW_NODES.compiled if self.compiled else GROW_NODES.plain
        try:
            with np.errstate(all="ignore"), nullcontext() if self.compiled and not brief else CtrlC():
                outcome: int = kernel(*self._arguments(self.search, budget))
        except NoScoreError:
            raise self.scorer.failure(criterion.table[: criterion.failed_branches[0]], criterion.parameters) from None
        if not self.compiled:
            self.scorer.timer.seconds += time.perf_counter() - started
        elif not self.scorer.uncompiled:
            self.scorer.has_returned = True
        return outcome

    def finish(self) -> None:
        """Grow all the pending nodes."""
        while self.stack.top.height:
            if abandoned():
                raise KeyboardInterrupt
            self.compile_if_worthwhile()
            self.step(self.rows_per_step())

    def begin(self, task: PendingNode) -> None:
        self.stack.tasks[0], self.stack.top.height = task, 1
        self.search.best.columns["constant_below"] = -1

    def begin_trees(self, seeds: list[int], ends: Ints, draws: Array) -> None:
        """Start trees whose rows lie side by side in the lists, in place of the nodes grown so far.

        `draws` is [tree, row]. A root's branch is its tree's number.
        """
        used, roots = self.out.used, self.stack.tasks[: len(seeds)]
        used.nodes = used.tests = used.routes = 0
        roots[:], roots["parent"] = 0, -1
        roots["branch"], roots["seed"], roots["start"][1:], roots["end"] = range(len(seeds)), seeds, ends[:-1], ends
        own, classes = self.encoded.weights, len(self.encoded.data.class_factors)
        weights = own.copy() if len(own) or draws.max() == 1 else draws.max(axis=0)  # each root fills in its own
        self.stack = self.stack._replace(weights=row_weights(weights, classes), draws=draws)
        self.stack.top.height = len(seeds)

    def idle_copy(self, length: int = 0) -> "Grower":
        """Given the `length` of lists of its own, it leaves the sample's lists and weights as they are."""
        other = Grower(self.encoded, self.scorer, self.params, length)
        criterion = self.search.halves.criterion
        other.search = other._calling(criterion.function, criterion.impurity)
        return other

    def spawn_worker(self, number: int) -> "Grower":
        """An idle grower for another thread."""
        other = self.idle_copy()
        other.out.used.first_id = number << output.ID_BITS
        return other

    def give_largest(self, other: "Grower") -> None:
        """Hand the largest pending node to an idle grower."""
        stack, pending = self.stack, self.pending
        largest = int((pending["end"] - pending["start"]).argmax())
        other.begin(pending[largest])
        pending[largest:-1] = pending[largest + 1 :]
        stack.top.height -= 1
        if self.params.missing == MISSING_BLEND and len(stack.weights.values):
            # Blended rows lengthen the lists and change the weights, so the other grower needs its own.
            task = other.pending[0]
            blended, own = slice(task.blended_start, task.blended_end), slice(task.start, task.end)
            lists = np.concatenate([stack.lists[:, blended], stack.lists[:, own]], axis=1)
            saved = np.concatenate([stack.saved_weights[blended], stack.saved_weights[own]])
            weights = stack.weights._replace(values=stack.weights.values.copy())
            other.stack = other.stack._replace(lists=lists, saved_weights=saved, weights=weights)
            task.blended_start, task.end = 0, len(saved)
            task.blended_end = task.start = blended.stop - blended.start

    def _lengthen_lists(self) -> None:
        task, old = self.pending[-1], self.stack
        size, old_size = (task.end + task.blended_end - task.blended_start) * 3 // 2, len(old.saved_weights)
        self.stack = old._replace(lists=_ints(len(old.lists), size), saved_weights=np.empty(size))
        self.stack.lists[:, :old_size], self.stack.saved_weights[:old_size] = old.lists, old.saved_weights


def _ints(*shape: int) -> Ints:
    return np.empty(shape, dtype=np.int64)
