"""C4.5's error-based pruning with subtree raising (Quinlan, 1993), with J48's tolerances."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from dichotome import BLEND, FlatTree, Floats, Ints, Kernel, Training, Tree, branch_of

_MARGIN = 0.1
"""The simpler tree wins unless it is charged this much more."""

_EQUAL = 1e-6


class _Job(NamedTuple):
    flat: FlatTree
    role: Ints  # the node whose split and children each node now has; -1 for a leaf
    rows: Floats
    labels: Ints
    confidence: float
    z: float


def error_based(training: Training, confidence: float = 0.25, raising: bool = True) -> Tree:
    """Replace a subtree by a leaf, or by its heaviest branch, where a pessimistic estimate of errors allows."""
    sample = training.sample
    tree = training.grow(sample)
    role = np.where(tree.flat.n_children > 0, np.arange(len(tree.flat.counts)), -1)
    confidence = float(np.float32(confidence))  # J48 holds it in single precision
    z = NormalDist().inv_cdf(1 - confidence)
    job = _Job(tree.flat, role, tree.encode(sample.table), sample.labels, confidence, z)
    counts = np.zeros_like(tree.flat.counts)
    _prune.sized(len(sample) * 20 * len(role).bit_length())(job, sample.weights.copy(), raising, counts)
    return tree.restructured(role, counts)


def estimated_errors(weight: float, errors: float, confidence: float, z: float) -> float:
    """The upper confidence limit for the errors of a leaf."""
    if weight < _EQUAL:
        return 0.0
    if errors >= 1:
        return _normal_limit(weight, errors, z)
    # The normal approximation fails near 0, so go in a straight line from the exact limit there.
    at_zero = weight * (1 - math.pow(confidence, 1 / weight))
    return errors + at_zero + errors * (_normal_limit(weight, 1.0, z) - 1 - at_zero)


def _normal_limit(weight: float, errors: float, z: float) -> float:
    if errors + 0.5 >= weight:
        return max(weight, errors)
    rate = (errors + 0.5) / weight
    spread = z * math.sqrt(rate * (1 - rate) / weight + z * z / (4 * weight * weight))
    return weight * (rate + z * z / (2 * weight) + spread) / (1 + z * z / weight)


@Kernel
def _prune(job: _Job, weights: Floats, raising: bool, counts: Floats) -> None:
    """Prune the children before their parent, updating `job.role`, and fill in the final `counts`."""
    flat, role = job.flat, job.role
    charge = np.zeros(len(role))
    path = [(0, _divide(job, 0, np.arange(len(weights)), weights))]
    visited = np.zeros(len(role), dtype=np.int64)
    while len(path):
        node, division = path[-1]
        if visited[node] < len(division.shares):
            child = flat.children[flat.first_child[role[node]] + visited[node]]
            rows, row_weights = _branch_rows(division, visited[node])
            path.append((child, _divide(job, child, rows, row_weights)))
            visited[node] += 1
            continue
        path.pop()
        visited[node] = 0
        for k in range(counts.shape[1]):
            counts[node, k] = division.counts[k]
        as_leaf = charge[node] = _charge(job, division.counts)
        if role[node] < 0:
            continue
        as_tree, heaviest, most = _charge(job, division.stopped), 0, 0.0
        for branch in range(len(division.shares)):
            child = flat.children[flat.first_child[role[node]] + branch]
            as_tree += charge[child]
            if _total(counts[child]) > most - _EQUAL:
                heaviest, most = child, _total(counts[child])
        raised = _charge_afresh(job, heaviest, division.rows, division.weights) if raising else math.inf
        if as_leaf < min(as_tree, raised) + _MARGIN + _EQUAL:
            role[node] = -1
        elif raised < as_tree + _MARGIN + _EQUAL:
            role[node] = role[heaviest]
            path.append((node, _divide(job, node, division.rows, division.weights)))
        else:
            charge[node] = as_tree


def _charge_afresh(job: _Job, top: int, rows: Ints, weights: Floats) -> float:
    """What the subtree at `top` would be charged for these rows."""
    path, branches = [(top, _divide(job, top, rows, weights))], [0]
    charge = 0.0
    while len(path):
        node, division = path[-1]
        if branches[-1] == len(division.shares):
            charge += _charge(job, division.stopped)
            path.pop()
            branches.pop()
            continue
        child = job.flat.children[job.flat.first_child[job.role[node]] + branches[-1]]
        child_rows, child_weights = _branch_rows(division, branches[-1])
        branches[-1] += 1
        path.append((child, _divide(job, child, child_rows, child_weights)))
        branches.append(0)
    return charge


def _charge(job: _Job, counts: Floats) -> float:
    most = 0.0
    for count in counts:
        most = max(most, count)
    return estimated_errors(_total(counts), _total(counts) - most, job.confidence, job.z)


def _total(values: Floats) -> float:
    total = 0.0
    for value in values:
        total += value
    return total


class _Division(NamedTuple):
    """A node's rows, grouped: those that stop, those that are blended, then each branch's."""

    rows: Ints
    weights: Floats
    ends: Ints  # of the groups
    shares: Floats  # per branch
    counts: Floats  # per class
    stopped: Floats  # per class


def _divide(job: _Job, node: int, rows: Ints, weights: Floats) -> _Division:
    role, labels = job.role[node], job.labels
    shares = np.zeros(job.flat.n_children[role] if role >= 0 else 0)
    counts = np.zeros(job.flat.counts.shape[1])
    for i in range(len(rows)):
        counts[labels[rows[i]]] += weights[i]
    if role < 0:
        return _Division(rows, weights, rows[:0], shares, counts, counts)
    stopped = np.zeros(len(counts))
    groups, ends = np.zeros(len(rows), dtype=np.int64), np.zeros(len(shares) + 3, dtype=np.int64)
    for i in range(len(rows)):
        branch = branch_of(job.flat, role, job.rows[rows[i]])
        if branch >= 0:
            shares[branch] += weights[i]
        elif branch != BLEND:
            stopped[labels[rows[i]]] += weights[i]
        groups[i] = branch + 2 if branch >= 0 else int(branch == BLEND)
        ends[groups[i] + 1] += 1
    known = _total(shares)
    for branch in range(len(shares)):
        shares[branch] /= known if known else 1.0
    for group in range(1, len(ends)):
        ends[group] += ends[group - 1]
    grouped, grouped_weights = np.zeros(len(rows), dtype=np.int64), np.zeros(len(rows))
    for i in range(len(rows)):
        grouped[ends[groups[i]]], grouped_weights[ends[groups[i]]] = rows[i], weights[i]
        ends[groups[i]] += 1
    return _Division(grouped, grouped_weights, ends, shares, counts, stopped)


def _branch_rows(division: _Division, branch: int) -> tuple[Ints, Floats]:
    """A branch's own rows, and its share of the blended ones."""
    ends, share = division.ends, division.shares[branch]
    start, own, blended = ends[branch + 1], ends[branch + 2] - ends[branch + 1], ends[1] - ends[0]
    if not (blended and share):
        return division.rows[start : start + own], division.weights[start : start + own]
    rows, weights = np.zeros(own + blended, dtype=np.int64), np.zeros(own + blended)
    for i in range(own + blended):
        source = start + i if i < own else ends[0] + i - own
        rows[i], weights[i] = division.rows[source], division.weights[source] * (1.0 if i < own else share)
    return rows, weights
