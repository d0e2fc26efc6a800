"""The report for a terminal."""

import textwrap
from collections.abc import Sequence

from dichotome.experiment.analysis.comparison import Comparison
from dichotome.experiment.analysis.verdict import verdict
from dichotome.experiment.report.tables import Grid, heading, main_grids
from dichotome.tree.text import printable

_WIDTH = 100


def report_text(comparisons: Sequence[Comparison]) -> str:
    blocks = []
    for comparison in comparisons:
        title = printable(heading(comparison))
        blocks.append(f"{title}\n{'=' * len(title)}")
        for grid in main_grids(comparison):
            wide = grid.names == 1 and sum(_widths(grid)) > _WIDTH
            numbers = (
                max(1, (_WIDTH - _widths(grid)[0]) // max(_widths(grid)[1:])) if wide else len(grid.header)
            )
            blocks += map(_grid_text, grid.pieces(len(grid.rows), numbers))
        # Left for the terminal to wrap, so that a finding can be searched for and pasted whole.
        blocks += map(printable, verdict(comparison))
    failures = comparisons[0].scores.failures
    blocks += [printable(f"{name} failed on {dataset}: {why}") for (dataset, name), why in failures.items()]
    return "\n\n".join(blocks)


def _widths(grid: Grid) -> list[int]:
    return [
        2 + max(len(printable(cell)) for cell in column)
        for column in zip(grid.header, *grid.rows, strict=True)
    ]


def _grid_text(grid: Grid) -> str:
    widths = _widths(grid)
    lines = (
        "".join(
            f"  {printable(cell):{'<' if j < grid.names else '>'}{width - 2}}" if cell else " " * width
            for j, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in (grid.header, *grid.rows)
    )
    return "\n".join([_wrapped(grid.caption), *lines])


def _wrapped(text: str) -> str:
    return textwrap.fill(printable(text), _WIDTH, break_long_words=False, break_on_hyphens=False)
