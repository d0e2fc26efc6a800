"""The sections that tell how a tree was grown."""

from collections.abc import Iterator

from dichotome.errors import plural
from dichotome.sample import Sample
from dichotome.tree import Tree
from dichotome.tree.fold import fold
from dichotome.working.blocks import Block, Equation, Equations, Grid, Listing, Paragraph, Section
from dichotome.working.measures import ENTROPY
from dichotome.working.nodes import Narrator

_MOST_CUTS, _MOST_LINES = 30, 200
_ACTIONS = {
    "collapsed": "collapsed to a leaf",
    "pruned": "pruned to a leaf",
    "replaced": "given another split",
}


def introduction(narrator: Narrator, sample: Sample) -> Paragraph:
    learner, used = narrator.growth.learner, narrator.growth.trace.sample
    size = f"{plural(len(sample), 'row')} and {plural(len(sample.table.columns), 'column')}"
    text = f"Learnt from {size}" + (f" of {sample.table.source}" if sample.table.source else "")
    text += f", with the preset {learner.preset} and the criterion {learner.settings.criterion.spec}."
    if len(used) < len(sample):
        text += f" Growth used {len(used):,} of the rows; the others were held back or have no weight."
    if (used.weights != 1).any():
        text += " Rows are counted by their weight."
    return Paragraph(text)


def working(narrator: Narrator) -> Section:
    growth = narrator.growth
    blocks = [*_method(narrator), *(narrator.section(node) for node in growth.shown.nodes)]
    if growth.omitted:
        extent = f"to depth {growth.shown.depth} of {growth.grown.depth}"
        left = f"{growth.omitted:,} of the {len(growth.grown.depths):,} nodes are left out"
        note = Paragraph(
            f"The working is shown {extent}, and {left}. Pass --depth N or --full for more.", "note"
        )
        blocks.append(note)
    return Section("The working", blocks)


def _method(narrator: Narrator) -> Iterator[Block]:
    sums = narrator.sums
    measure, criterion, name = sums.measure, sums.settings.criterion, sums.score_name.lower()
    yield Paragraph("S is the set of rows at a node, and p is each class's share of them.")
    measures = [ENTROPY] if measure is ENTROPY or not measure.definition else [ENTROPY, measure]
    yield Equations([Equation(f"{m.heading} {m.symbol}(S)", [[m.definition]]) for m in measures])
    described = f"{criterion.spec}. {criterion.description}".strip()
    if sums.dropped is None:
        text = f"A column's {name} is what the criterion gives for its table of counts: {described}"
        if name == "score":
            text += " The entropies are there for comparison, and play no part in the choice."
    else:
        text = "" if measure.definition else f"I is the impurity of the criterion {described} "
        text += f"A column's {name} is {measure.symbol}(S) less the mean {measure.noun} of its branches, "
        text += "each weighted by its share of the rows."
    if sums.settings.selection == "c45":
        text += (
            f" A numeric column pays a penalty for the number of thresholds that it could choose from. Of the "
            f"columns whose {name} reaches the average (to within 0.001), the highest ratio of {name} to split "
            "information wins. Split information is the entropy of the branches' sizes."
        )
    else:
        text += f" The highest {name} wins."
    yield Paragraph(text)


def pruning(narrator: Narrator) -> list[Section]:
    """What collapsing and pruning removed, if either was asked for."""
    growth, style = narrator.growth, narrator.style
    pruner, cuts = growth.learner.pruner, list(growth.pruning.cuts.values())
    steps = ["Subtrees that save no training error are collapsed."] * growth.learner.settings.collapse
    steps += [f"The pruner is {pruner.spec}. {pruner.description}".strip()] if pruner else []
    if not steps:
        return []
    before, after = (plural(tree.n_leaves, "leaf", "leaves") for tree in (growth.grown, growth.trace.tree))
    result = f"The tree went from {before} to {after}." if cuts else "Nothing was removed."
    blocks: list[Block] = [Paragraph(" ".join(steps)), Paragraph(result, "verdict")]
    listed = cuts if style.full else sorted(cuts, key=lambda cut: -cut.nodes_removed)[:_MOST_CUTS]
    rows = [
        [
            f"{cut.node}: {style.short(narrator.address(cut.node, 2), 60)}",
            _ACTIONS.get(cut.action, f"took the split of node {cut.donor}"),
            f"{cut.nodes_removed:,}",
            *(style.count(round(errors, 2)) for errors in (cut.errors_before, cut.errors_after)),
        ]
        for cut in sorted(listed, key=lambda cut: cut.node)
    ]
    if rows:
        note = "Errors are training rows, at or below the node, that get the wrong class."
        if len(listed) < len(cuts):
            note += f" These are the largest {len(listed)} of {len(cuts):,} changes; --full lists all."
        header = ["Node", "Change", "Nodes lost", "Errors before", "After"]
        blocks += [Grid(header, rows, words=(0, 1)), Paragraph(note, "note")]
    return [Section("Pruning", blocks)]


def outline(tree: Tree, full: bool) -> Section:
    depth = tree.depth if full else fold(tree, most_nodes=_MOST_LINES).depth
    note = "A leaf shows its class and (rows), or (rows/rows of other classes)."
    note += f" Shown to depth {depth}; --full prints the rest." * (depth < tree.depth)
    return Section("The tree", [Listing(tree.text(depth)), Paragraph(note, "note")])
