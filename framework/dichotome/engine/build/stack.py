"""The nodes that wait to be grown.

Blended rows are not copied to the children at once: each child merges them in when its turn comes, so memory grows
with one path only.
"""

from typing import Any, NamedTuple

from dichotome.data.arrays import Array, Floats, Ints
from dichotome.engine.build.output import NodeBuffer, add_leaf
from dichotome.engine.entries import row_of
from dichotome.engine.seeds import next_seed
from dichotome.engine.settings import MISSING_BLEND
from dichotome.engine.state import GrowthParams, NodeRows
from dichotome.engine.vectors import total
from dichotome.engine.weights import RowWeights, pack_weights
from dichotome.native import Struct, copy_many, inline, no_alloc


class PendingNode(Struct):
    start: int  # the range of its own rows in the lists
    end: int
    blended_start: int  # the range of its parent's blended rows
    blended_end: int
    share: float  # of their weight
    depth: int
    parent: int
    branch: int
    seed: int


class StackTop(Struct):
    height: int


class NodeStack(NamedTuple):
    tasks: Any  # `PendingNode`s; a later one lies later in `lists`
    top: StackTop
    lists: Ints  # this and `weights`: as in `NodeRows`
    weights: RowWeights
    saved_weights: Floats  # per position in the last list: a blended row's weight at the node that divided it
    draws: Array  # [tree, row], for a forest: how often each tree drew each row
    own_weights: Floats  # per row, for a forest: its weight for each draw; empty when all are 1


@inline
def next_fits(stack: NodeStack) -> bool:
    """Whether the lists are long enough for the next node's blended rows."""
    task = stack.tasks[stack.top.height - 1]
    return bool(task.end + task.blended_end - task.blended_start <= stack.lists.shape[1])


@inline
def pop(stack: NodeStack) -> PendingNode:
    """The next node, with its blended rows merged in. The next push overwrites it."""
    stack.top.height -= 1
    task: PendingNode = stack.tasks[stack.top.height]
    if not task.depth and len(stack.draws):
        _weigh_draws(stack.draws[task.branch], stack.own_weights, stack.weights)
    if not task.depth and stack.weights.most_rows:
        pack_weights(stack.lists[-1, task.start : task.end], stack.weights)
    if task.blended_end > task.blended_start:
        _merge_blended(stack, task)
    return task


@no_alloc
def _weigh_draws(draws: Array, own_weights: Floats, weights: RowWeights) -> None:
    if len(weights.repeats):
        copy_many(draws, weights.repeats)
    for row in range(len(weights.values)):
        weights.values[row] = draws[row] * own_weights[row]


@no_alloc
def _merge_blended(stack: NodeStack, task: PendingNode) -> None:
    start, end, blended_start, blended_end = task.start, task.end, task.blended_start, task.blended_end
    for i in range(blended_start, blended_end):
        stack.weights.values[row_of(stack.lists[-1, i])] = max(stack.saved_weights[i] * task.share, 1e-300)
    for slot in range(len(stack.lists)):
        entries, own, blended = stack.lists[slot], end, blended_end
        while blended > blended_start:
            place = own + blended - blended_start - 1
            if own > start and entries[own - 1] > entries[blended - 1]:
                own -= 1
                entries[place] = entries[own]
            else:
                blended -= 1
                entries[place] = entries[blended]
    task.end += blended_end - blended_start


@inline
def push_children(
    params: GrowthParams, stack: NodeStack, node: NodeRows, sizes: Floats, n_rows: Ints, undecided: int, out: NodeBuffer
) -> None:
    """Push each branch of a partitioned node, given their weights and numbers of rows. An empty one is a leaf."""
    parent, position = out.used.first_id + out.used.nodes - 1, node.start + undecided
    blended_end = position if params.missing == MISSING_BLEND else node.start
    for i in range(node.start, blended_end):  # each child is about to overwrite these weights
        stack.saved_weights[i] = node.weights.values[row_of(node.lists[-1, i])]
    known_weight = total(sizes)
    for branch in range(len(sizes)):
        if not n_rows[branch]:
            add_leaf(out, parent, branch)
            continue
        task = stack.tasks[stack.top.height]
        stack.top.height += 1
        task.start, task.end = position, position + n_rows[branch]
        task.blended_start, task.blended_end, task.share = node.start, blended_end, sizes[branch] / known_weight
        task.depth, task.parent, task.branch, task.seed = node.depth + 1, parent, branch, next_seed(node.seed, branch)
        position += n_rows[branch]
