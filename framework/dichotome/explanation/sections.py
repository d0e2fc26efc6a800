"""The sections of an explanation of how a tree was grown."""

from collections.abc import Iterator, Mapping

from dichotome.data.sample import Sample
from dichotome.errors import listing, plural
from dichotome.explanation.formatter import Formatter
from dichotome.explanation.nodes import NodeWriter
from dichotome.explanation.pruner_tables import pruner_tables
from dichotome.model import Tree, printable
from dichotome.model.formatting import leaf_legend
from dichotome.model.tree_top import tree_top
from dichotome.plugin.component import Component
from dichotome.render.blocks import Block, Equations, Paragraph, Preformatted, Section, TextTable

_MOST_CHANGES, _MOST_LINES = 30, 200
_ACTIONS = {"collapsed": "collapsed to a leaf", "pruned": "pruned to a leaf", "replaced": "given another split"}


def introduction(writer: NodeWriter, sample: Sample) -> Paragraph:
    learner, used = writer.learner, writer.trace.sample
    size = f"{plural(len(sample), 'row')} and {plural(len(sample.table.columns), 'column')}"
    text = f"Learnt from {size}" + (f" of {printable(sample.table.source)}" if sample.table.source else "")
    text += f", with the preset {learner.preset} and the criterion {learner.settings.criterion.spec}."
    fmt, names, blank = writer.fmt, writer.classes, writer.trace.tree.blank_rows
    for role, column in sample.side.items():
        text += f" The criterion gets {printable(column.name)} as its {role}; the tree does not test it."
    if blank.any():
        text += (
            f" Surrogates cannot place a row with no value at all, so growth left out {fmt.class_counts(blank, names)}."
        )
    if wrapper := learner.wrapper:
        text += f" The wrapper is {_described(wrapper)} {wrapper.method}".rstrip()
        text += " Below, rows are training rows, but weights and scores are those of the rows that the wrapper made."
    elif len(used) + blank.sum() < len(sample):
        text += f" Growth used {len(used):,} of the rows; the others were held back or have no weight."
    if (used.weights != 1).any() and not wrapper:
        text += " The rows have weights, and the calculations add up weight."
    if writer.tree.costs is not None:
        factors = listing((f"{name} by {fmt.count(f)}" for name, f in zip(names, writer.cost_factors, strict=True)), 8)
        text += f" For the costs, the calculations multiply the weight of {factors}."
    if learner.leaf and writer.trace.tree.values is not None:
        text += f" The final probabilities are not plain shares: the leaf estimator is {_described(learner.leaf)}"
    return Paragraph(text)


def calculations(writer: NodeWriter) -> Section:
    blocks = [*method(writer), *map(writer.section, writer.shown.nodes)]
    if writer.omitted:
        tree, depth, fmt = writer.tree, writer.shown.depth, writer.fmt
        deeper = f"{fmt.option('depth', depth + 1)} or " if depth < tree.depth else ""
        note = (
            f"The calculations are shown to depth {depth} of {tree.depth}, and leave out "
            f"{writer.omitted:,} of the {len(tree.depths):,} nodes. Pass {deeper}{fmt.full_option} for more."
        )
        blocks.append(Paragraph(note, "note"))
    return Section("The calculations", blocks)


def method(writer: NodeWriter) -> Iterator[Block]:
    symbols, definitions = writer.candidates.definitions()
    if writer.fmt.typeset:
        symbols = symbols.replace("_ij", "ᵢⱼ").replace("_i", "ᵢ").replace("_j", "ⱼ")
    yield Paragraph(symbols)
    if definitions:
        yield Equations(definitions)
    yield Paragraph(" ".join(_selection_rules(writer)))


def _selection_rules(writer: NodeWriter) -> Iterator[str]:
    candidates, settings, table = writer.candidates, writer.learner.settings, writer.trace.sample.table
    name, criterion = candidates.label, settings.criterion
    yield from candidates.method(_described(criterion))
    if criterion.facts:
        yield f"The criterion also gets these facts about each split: {listing(criterion.facts)}."
    if criterion.vetoes:
        yield "It may veto a split, which is then no candidate."
    if writer.columns_drawn < len(table.columns):
        yield f"Each node draws {writer.columns_drawn:,} of the columns at random, and more if none can be split."
    if settings.random_cuts:
        yield "A column's cut, or its division into two groups, is drawn at random and not searched for."
    if any(column.missing.any() for column in table.columns):
        if settings.missing == "learn" and settings.random_cuts:
            yield "A column is scored on all rows, with those that have no value in one of its branches."
        elif settings.missing == "learn":
            yield "A column is scored on all rows, with those that have no value in the branch where they score best."
        elif criterion.scale_by_known:
            yield "A column is scored on the rows that have a value for it, and then scaled by their share."
        else:
            yield "A column is scored on the rows that have a value for it."
    if settings.selection == "c45":
        if any(column.ordered or not column.nominal for column in table.columns):
            yield "A cut pays a penalty for the number of cuts that it was chosen from."
        yield f"Of the columns whose {name} reaches the average (to within 0.001), the highest ratio of"
        yield f"{name} to split information wins. Split information is the entropy of the branches' sizes."
    else:
        yield f"The highest {name} wins."
    yield "Numbers are rounded only for printing, so a result's last digit may seem off."


def pruning(writer: NodeWriter, anchors: Mapping[int, str]) -> list[Section]:
    """What collapsing, pruning and a limit on leaves removed, if any was asked for. Nodes link to `anchors`."""
    fmt = writer.fmt
    pruner, changes = writer.learner.pruner, list(writer.pruning.changes.values())
    steps = ["Subtrees that save no training error are collapsed."] if writer.learner.settings.collapse else []
    steps += [f"The pruner is {_described(pruner)}"] if pruner else []
    if wrapper := writer.learner.wrapper:
        steps.append(f"The wrapper {wrapper.name} chooses which splits stay.")
    if (most := writer.learner.max_leaves) is not None:
        cost = "loss" if not writer.tree.classes else "error" if writer.tree.costs is None else "cost"
        steps.append(f"For {fmt.option('max_leaves', most)}, the pruning of least training {cost} within it is kept.")
    if not steps:
        return []
    before, after = (plural(tree.n_leaves, "leaf", "leaves") for tree in (writer.tree, writer.trace.tree))
    result = f"The tree went from {before} to {after}." if changes else "Nothing was removed."
    blocks: list[Block] = [Paragraph(" ".join(steps)), Paragraph(result, "verdict")]
    blocks += pruner_tables(writer, anchors)
    listed = changes if fmt.full else sorted(changes, key=lambda change: -change.nodes_removed)[:_MOST_CHANGES]
    listed = sorted(listed, key=lambda change: change.node)
    rows = [
        [
            f"{change.node}: {fmt.short(writer.conditions.last(change.node), 44)}",
            _ACTIONS.get(change.action, f"took the split of node {change.donor}"),
            f"{change.nodes_removed:,}",
            *(
                fmt.count(round(loss, 2)) if writer.tree.classes else fmt.summary(loss)
                for loss in (change.errors_before, change.errors_after)
            ),
        ]
        for change in listed
    ]
    if rows:
        counted = "" if writer.tree.rows is None else "the weight of the "
        counted = counted if writer.tree.costs is None else "the cost of the "
        note = f"Errors are {counted}training rows, at or below the node, that get the wrong class."
        if wrapper:
            note = f"Errors are {counted}wrapper's rows, at or below the node, that get the wrong class."
        if not writer.tree.classes:
            note = f"The loss is that of the training rows at or below the node: {writer.loss_name}."
        if len(listed) < len(changes):
            note += f" These are the largest {len(listed)} of {len(changes):,} changes; {fmt.full_option} lists all."
        header = ["Node", "Change", "Nodes lost", "Errors before" if writer.tree.classes else "Loss before", "After"]
        table = TextTable(header, rows, (0, 1), anchors=[anchors.get(change.node) for change in listed])
        blocks += [Paragraph("What changed:"), table, Paragraph(note, "note")]
    return [Section("Pruning", blocks)]


def _described(record: Component) -> str:
    """The end of a sentence that names a plugin's record."""
    values = ", ".join(f"{name} = {value}" for name, value in record.parameters.items())
    name = f"{record.name} with {values}" if values else record.name
    return f'{name} ("{record.description.rstrip(".")}").' if record.description else f"{name}."


def outline(tree: Tree, fmt: Formatter) -> Section:
    depth = tree.depth if fmt.full else tree_top(tree, most_nodes=_MOST_LINES).depth
    note = leaf_legend(tree)
    if depth < tree.depth:
        note += f" Shown to depth {depth}; {fmt.full_option} prints the rest."
    return Section("The tree", [Preformatted(tree.text(depth)), Paragraph(note, "note")])
