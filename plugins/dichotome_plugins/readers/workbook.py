"""Excel and OpenDocument workbooks."""

import datetime
import io
import re
import zipfile
import zlib
from functools import partial, reduce
from typing import Any

from dichotome import DataError, Grid, check_size, label_text, listing, notify

MAX_UNPACKED_BYTES = 2**30
MAX_SHEET_CELLS = 30_000_000
_ADDRESS = re.compile(rb"""\sr=["']([A-Za-z]*)(\d+)["'][^>/]*>""")  # of a row or a cell with content


def read_workbook(content: bytes, sheet: str = "") -> Grid:
    """One sheet of an Excel or OpenDocument workbook."""
    import python_calamine as calamine

    try:
        _refuse_huge(content)
        book = calamine.load_workbook(io.BytesIO(content))
        merges = b"opendocument" not in content[:100]  # calamine knows them for Excel only
        load = partial(book.get_sheet_by_name, load_merged_cells=merges)
        if sheet:
            return _grid(load(_sheet_name(str(sheet), book.sheet_names)), merges)
        names = [
            about.name
            for about in book.sheets_metadata
            if (about.typ, about.visible)
            == (calamine.SheetTypeEnum.WorkSheet, calamine.SheetVisibleEnum.Visible)
        ] or book.sheet_names
        found = next((s for s in map(load, names) if min(s.height, s.width) > 1), None) or load(names[0])
    except calamine.PasswordError as error:
        raise DataError("the workbook has a password. Save a copy without it.") from error
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise DataError(
            f"this is not a workbook, or it is damaged ({error}). "
            "Save it again or, if it is text, pass --reader csv."
        ) from error
    if others := [name for name in names if name != found.name]:
        notify(f"Read sheet {found.name!r}. For another ({listing(others, 8)}), pass --sheet NAME.")
    return _grid(found, merges)


def _refuse_huge(content: bytes) -> None:
    """Calamine unpacks a sheet into one rectangle, so two cells far apart would use up all memory."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise DataError(
                f"the workbook unpacks past the limit of {MAX_UNPACKED_BYTES >> 30} GiB. Save it as CSV."
            )
        for name in archive.namelist():
            rows, letters = 0, set()
            with archive.open(name) as part:
                while chunk := part.read(1 << 22):
                    addresses = _ADDRESS.findall(chunk + part.readline(200)) if "sheets/" in name else []
                    letters.update(column for column, _ in addresses)
                    rows = max([rows, *(int(row) for column, row in addresses if column)])
            columns = (reduce(lambda n, letter: 26 * n + letter - 64, text.upper(), 0) for text in letters)
            check_size(rows, max(columns, default=0), MAX_SHEET_CELLS)


def _sheet_name(wanted: str, names: list[str]) -> str:
    choices = {str(number): name for number, name in enumerate(names, 1)} | {n.casefold(): n for n in names}
    if wanted.casefold() not in choices:
        raise DataError(f"no sheet is called {wanted!r}. Its sheets are: {listing(names)}.")
    return choices[wanted.casefold()]


def _grid(sheet: Any, merges: bool) -> Grid:
    check_size(*(last + 1 for last in sheet.end or (0, 0)), MAX_SHEET_CELLS)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if merges else ():
        # A value merged down a column belongs to each of those rows. Merges across are titles.
        for row in rows[top + 1 : bottom + 1] if left == right < len(rows[0] if rows else ()) else ():
            row[left] = rows[top][left]
    fractions = frozenset(j for row in rows for j, cell in enumerate(row) if type(cell) is float and cell % 1)
    texts = ([_text(cell) for cell in row] for row in rows)
    return Grid.from_rows(enumerate(texts, 1), unit=f"sheet {sheet.name!r}, row", point_columns=fractions)


def _text(cell: Any) -> str:
    """A cell as a CSV file would spell it."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, float | int | datetime.date | datetime.time | datetime.timedelta):
        return label_text(cell)
    return str(cell.value)  # an error, such as #DIV/0!
