"""A table with a tree's predictions beside it, and the files that hold one."""

import io
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from dichotome.errors import ExportError, OptionError, listing, notify, plural
from dichotome.table import Column, Table, label_text
from dichotome.tree import Tree

if TYPE_CHECKING:
    import polars as pl

_SEPARATORS = {"": ",", ".csv": ",", ".txt": ",", ".tsv": "\t"}
_SHEET_ROWS, _SHEET_COLUMNS, _SHEET_CELL_LENGTH = 1_048_576, 16_384, 32_767
# A sign or @ alone does no harm (-1.5, -ve, @home): it takes a call, a link or a sum to make a formula.
_FORMULA = r"^\s*(=.|[-+@].*[(|!=&*^]|[-+][\w.]*[^eE\W][-+/]\w)"
_SHEET_NUMBER = r"^-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][+-][0-9]{1,2})?$"


def notify_unseen(tree: Tree, table: Table) -> None:
    """Say how many rows have a category that the tree never saw in a column that it tests."""
    if masks := tree.unseen(table):
        examples = []
        for name, mask in masks.items():
            column = table[name].take(np.flatnonzero(mask)[:1]).as_nominal()
            examples.append(f"{label_text(column.to_list()[0])[:40]!r} in {name!r}")
        rows = plural(int(np.any(list(masks.values()), axis=0).sum()), "row")
        notify(f"{rows} met an unseen category, which the tree treats as missing: {listing(examples, 5)}.")


def predictions(tree: Tree, table: Table, proba: bool) -> "pl.DataFrame":
    """The cells of a table from a file, then `predicted` and, if asked for, each class's probability."""
    import polars as pl

    classes = [label_text(label) for label in tree.classes]
    added = [pl.Series("predicted", classes).gather(tree.predict_codes(table))]
    if proba:
        shares = tree.predict_proba(table)
        added += [pl.Series(f"probability_{label}", shares[:, k]) for k, label in enumerate(classes)]
    new = {series.name for series in added}
    return pl.DataFrame([*(_kept(column, new, table.names) for column in table.columns), *added])


def _kept(column: Column, new: set[str], names: list[str]) -> "pl.Series":
    name = column.name
    if name in new:
        while name in new or name in names:
            name += "_input"
        notify(f"The input has a column {column.name!r} already. It is kept as {name!r}.")
    series: pl.Series = column.cells.alias(name)
    return series


def check_ending(path: str) -> str:
    """The ending of a file for predictions."""
    ending = Path(path).suffix.lower()
    if ending not in _SEPARATORS and ending != ".xlsx":
        raise OptionError(f"Cannot write predictions to {path}. End its name with .csv, .tsv or .xlsx.")
    return ending


def file_content(frame: "pl.DataFrame", ending: str, verbatim: bool) -> bytes:
    import polars as pl

    texts = frame.cast(pl.String)
    if ending == ".xlsx":
        return _workbook(texts)
    header = pl.DataFrame([pl.Series(name, [name]) for name in texts.columns])
    texts = pl.concat([header, texts]).rename({name: str(j) for j, name in enumerate(texts.columns)})
    if not verbatim:
        texts = _without_formulas(texts)
    output = io.BytesIO()
    texts.select(pl.all().replace("", None)).write_csv(
        output, include_header=False, separator=_SEPARATORS[ending]
    )
    return output.getvalue()


def _without_formulas(texts: "pl.DataFrame") -> "pl.DataFrame":
    """CSV cannot mark a cell as text, so an apostrophe has to."""
    import polars as pl

    count = sum(texts.select(pl.all().str.contains(_FORMULA).sum()).row(0))
    if not count:
        return texts
    notify(
        f"Put ' before {plural(count, 'cell')} that a spreadsheet would run as a formula. "
        "For the exact text, write to an .xlsx file or pass --verbatim."
    )
    return texts.select(pl.all().str.replace(_FORMULA, "'${0}"))


def _workbook(texts: "pl.DataFrame") -> bytes:
    """Plain numbers become numbers. All else is written as text, and so is never a formula or a link."""
    import xlsxwriter

    longest = max(series.str.len_chars().to_numpy().max(initial=0) for series in texts.fill_null(""))
    if texts.height >= _SHEET_ROWS or texts.width > _SHEET_COLUMNS or longest > _SHEET_CELL_LENGTH:
        raise ExportError(
            f"A sheet holds {_SHEET_ROWS - 1:,} rows, {_SHEET_COLUMNS:,} columns and {_SHEET_CELL_LENGTH:,} "
            "characters in a cell, which is too little for these predictions. Write a .csv file instead."
        )
    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet("Predictions"), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        for j, series in enumerate(texts):
            sheet.write_string(0, j, series.name, bold)
            for i, (text, plain) in enumerate(
                zip(series, series.str.contains(_SHEET_NUMBER), strict=True), 1
            ):
                if plain:
                    sheet.write_number(i, j, float(text))
                elif text:
                    sheet.write_string(i, j, text)
        sheet.autofit(300)
    return output.getvalue()
