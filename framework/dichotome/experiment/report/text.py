"""The report for a terminal."""

import textwrap
from collections.abc import Iterable, Sequence

import attrs

from dichotome.experiment.analysis.comparison import Comparison
from dichotome.experiment.analysis.verdict import verdict
from dichotome.experiment.report.tables import Grid, Strong, heading, main_grids
from dichotome.tree.text import printable

_WIDTH = 100
_MOST_PAIRS = 15


def report_text(comparisons: Sequence[Comparison]) -> str:
    blocks = []
    for comparison in comparisons:
        title = printable(heading(comparison))
        blocks.append(f"{title}\n{'=' * len(title)}")
        blocks += [_grid_text(piece) for grid in main_grids(comparison) for piece in _fitted(grid)]
        # Left for the terminal to wrap, so that a finding can be searched for and pasted whole.
        blocks += map(printable, verdict(comparison))
    failures = comparisons[0].scores.failures
    blocks += [printable(f"{name} failed on {dataset}: {why}") for (dataset, name), why in failures.items()]
    return "\n\n".join(blocks)


def _fitted(grid: Grid) -> Iterable[Grid]:
    """Of many pairs, only those that differ; and a wide table in pieces."""
    if grid.names > 1:
        differing = [row for row in grid.rows if any(isinstance(cell, Strong) for cell in row)]
        caption = f"{grid.caption} Of {len(grid.rows):,} pairs, only those that differ are shown here."
        short = attrs.evolve(grid, caption=caption, rows=differing)
        return [grid] if len(grid.rows) <= _MOST_PAIRS else [short] * bool(differing)
    names, *numbers = _widths(grid)
    fits = names + sum(numbers) <= _WIDTH
    return [grid] if fits else grid.pieces(len(grid.rows), max(1, (_WIDTH - names) // max(numbers)))


def _widths(grid: Grid) -> list[int]:
    return [2 + max(len(printable(cell)) for cell in column) for column in zip(grid.header, *grid.rows, strict=True)]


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
