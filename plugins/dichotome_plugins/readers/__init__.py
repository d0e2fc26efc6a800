"""The built-in readers. Each imports its library only when a file of its kind is read."""

from dichotome import Reader, hookimpl
from dichotome_plugins.readers.arff import read_arff
from dichotome_plugins.readers.delimited import read_delimited
from dichotome_plugins.readers.parquet import read_parquet
from dichotome_plugins.readers.workbook import read_workbook


@hookimpl
def dichotome_readers() -> list[Reader]:
    return [
        Reader("csv", read_delimited, suffixes=(".csv", ".tsv", ".tab", ".txt", ".data")),
        Reader("workbook", read_workbook, suffixes=(".xlsx", ".xlsm", ".xls", ".ods")),
        Reader("arff", read_arff, suffixes=(".arff",)),
        Reader("parquet", read_parquet, suffixes=(".parquet", ".pq")),
    ]
