"""The totals of each category at a node. Time grows with the node, however many categories a column has."""

from dichotome.data.arrays import Ints
from dichotome.engine.entries import row_of
from dichotome.engine.search.packed_counts import add_by_category, take_counts
from dichotome.engine.search.workspace import CategoryCounts
from dichotome.engine.state import EncodedColumns, NodeRows, code_of
from dichotome.engine.sums import RowSums, add_row, size_of
from dichotome.engine.vectors import clear, sort_by
from dichotome.engine.weights import add_counts, sum_packed, unpack
from dichotome.native import inline


@inline
def count_classes(node: NodeRows) -> None:
    """Fill in `node.counts`."""
    if len(node.entries) <= node.weights.most_rows:
        unpack(sum_packed(node.entries), node.weights, node.counts)
    else:
        add_counts(node.entries, node.weights, node.counts)


@inline
def count_categories(
    data: EncodedColumns, node: NodeRows, feature: int, categories: CategoryCounts, present: Ints, sums: RowSums | None
) -> int:
    """Fill in the counts and sizes of the node's categories, list them in order in `present`, and count them."""
    slot, n_categories, counts = data.slot[feature], data.n_categories[feature], categories.counts
    if sums is None and data.codes.size and len(node.entries) <= node.weights.most_rows:
        marks = add_by_category(node.entries, data.codes[slot], n_categories, categories.counters)
        return take_counts(marks, categories.counters, node.weights, counts, categories.size, present)
    if n_categories * counts.shape[1] > 4 * len(node.entries) + 32:  # sorting some costs less than going through all
        return _count_occurring(data, node, slot, categories, present, sums)
    for code in range(n_categories):
        clear(counts[code])
    for entry in node.entries:
        code = code_of(data, slot, row_of(entry))
        if code >= 0:
            add_row(entry, node.weights, sums, counts[code])
    n_present = 0
    for code in range(n_categories):
        categories.size[code], present[n_present] = size_of(counts[code], sums), code
        n_present += int(categories.size[code] > 0)
    return n_present


@inline
def _count_occurring(
    data: EncodedColumns, node: NodeRows, slot: int, categories: CategoryCounts, present: Ints, sums: RowSums | None
) -> int:
    counts, seen, n_present = categories.counts, categories.seen, 0
    for entry in node.entries:
        code = code_of(data, slot, row_of(entry))
        if code >= 0:
            if not seen[code]:
                seen[code], present[n_present] = True, code
                clear(counts[code])
                n_present += 1
            add_row(entry, node.weights, sums, counts[code])
    sort_by(present[:n_present], categories.keys[:0])
    for code in present[:n_present]:
        categories.size[code], seen[code] = size_of(counts[code], sums), False
    return n_present
