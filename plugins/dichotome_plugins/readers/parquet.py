"""Apache Parquet."""

from typing import Any

import attrs

from dichotome import Column, DataError, Table, as_column, check_size


def read_parquet(content: bytes) -> Table:
    """Parquet, with the types that it declares."""
    import polars as pl

    try:
        scan = pl.scan_parquet(content)
        check_size(scan.select(pl.len()).collect().item(), len(scan.collect_schema()))
        frame = scan.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        cause = str(error).partition("\n")[0]
        raise DataError(f"this is not Parquet, or it is damaged ({cause}). Write it again.") from error
    return Table([_column(series) for series in frame.get_columns()])


def _column(series: Any) -> Column:
    import polars as pl

    if series.dtype.is_nested() or series.dtype in (pl.Binary, pl.Duration):
        texts = [None if value is None else str(value) for value in series.to_list()]
        series = pl.Series(series.name, texts, pl.String)
    return attrs.evolve(as_column(series, series.name), cells=series.alias(""))
