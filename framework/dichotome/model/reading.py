"""Reading data files, through reader plugins."""

from collections.abc import Iterable
from pathlib import Path

from dichotome.files import PathLike
from dichotome.table import Table, as_column
from dichotome.tree import Tree

__all__ = ["read_table"]


def read_table(path: PathLike, *, nominal: Iterable[str] = (), like: Tree | None = None) -> Table:
    """Read a clean CSV file. With `like`, columns get that tree's types."""
    import polars as pl

    text = {*nominal, *(f.name for f in (like.features if like else ()) if f.categories is not None)}
    columns = []
    for cells in pl.read_csv(path, infer_schema=False, null_values="NA").get_columns():
        kinds = () if cells.name in text else (pl.Int64, pl.Float64)
        casts = (cells.cast(kind, strict=False) for kind in kinds)
        typed = next((cast for cast in casts if cast.null_count() == cells.null_count()), cells)
        columns.append(as_column(typed, cells.name))
    return Table(columns, source=Path(path).name)
