"""Names, literals and the few expressions that differ between databases."""

import math
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from dichotome.plugin import Label

_ROWS_PER_LIST = 2000
_MOST_LISTS = 250  # SQLite allows 500 in a union


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


class Dialect(NamedTuple):
    """In each template, {0} stands for a column."""

    double: str
    infinity: str
    exact_collation: str
    is_text: str
    is_boolean: str
    is_date: str
    as_number: str
    """The exact value of a number or a boolean, as a double."""
    as_printed_number: str
    """The same, but a 32-bit float counts as the decimal that it prints as: 0.1, not 0.10000000149."""
    as_iso_text: str
    """Text as it is, and a date or timestamp in ISO 8601."""
    is_padded: str = ""
    """Whether the type pads text with spaces, so that a value's own trailing spaces are lost."""
    trim: str = "trim"
    has_glob: bool = True
    lenient_casts: bool = False
    """A cast of text that is no number gives a number, not an error."""
    escapes: bool = False
    """A setting can make a backslash in a plain string an escape, so such strings need the E'' form."""
    joins_in_order: bool = True
    """PostgreSQL reorders a walk's joins badly, so it gets a subquery there, which DuckDB is very slow to plan."""
    table_hint: str = ""
    """PostgreSQL scans a materialized table at each step of a walk, but hashes an inlined one once."""
    short_lists: bool = True
    """A long VALUES list overflows SQLite's stack, while PostgreSQL plans a union of short ones badly."""

    def text(self, text: str) -> str:
        plain = "'" + text.replace("'", "''") + "'"
        return "E" + plain.replace("\\", "\\\\") if self.escapes and "\\" in text else plain

    def number(self, number: float) -> str:
        """A double that every engine reads to the last bit."""
        if math.isinf(number):
            return ("-" if number < 0 else "") + f"CAST({self.infinity} AS {self.double})"
        if number and not 1e-20 < abs(number) < 1e20:
            # SQLite misreads some decimals with a large exponent, but scaling by a power of two is exact.
            fraction, exponent = math.frexp(number)
            steps, last = divmod(abs(exponent - 53), 62)
            scaling = "".join(f" {'*' if exponent > 0 else '/'} {2**n}" for n in [62] * steps + [last])
            digits = f"CAST({int(fraction * 2**53)} AS {self.double}){scaling}"
        else:
            # Without an exponent, DuckDB takes a number through DECIMAL and rounds it twice.
            short = f"{number:.12f}".rstrip("0").rstrip(".")
            exact = len(short) <= 15 and Decimal(short) == Decimal(number)
            digits = f"{short}e0" if exact else f"{number:.16e}"
        return f"CAST({digits} AS {self.double})"

    def label(self, label: Label) -> str:
        if isinstance(label, bool):
            return f"CAST({int(label)} AS BOOLEAN)"  # in SQLite, TRUE may be the name of a column
        if isinstance(label, float):
            return self.number(label)
        return self.text(label) if isinstance(label, str) else str(label)

    def values(self, rows: list[str]) -> str:
        """A query that gives these rows."""
        size = max(_ROWS_PER_LIST, math.ceil(len(rows) / _MOST_LISTS)) if self.short_lists else len(rows)
        lists = ["VALUES\n  " + ",\n  ".join(rows[start : start + size]) + "\n" for start in range(0, len(rows), size)]
        return lists[0] if len(lists) == 1 else " UNION ALL ".join(f"SELECT * FROM ({own}) AS part" for own in lists)

    def among(self, value: str, texts: Iterable[str]) -> str:
        literals = [self.text(text) for text in texts]
        return f"{value} IN ({', '.join(literals)})" if len(literals) > 1 else f"{value} = {literals[0]}"

    def matches(self, value: str, pattern: str) -> str:
        """Whether text fits a glob pattern, in which # also stands for a digit."""
        pattern = pattern.replace("#", "[0-9]")
        if self.has_glob:
            return f"{value} GLOB '{pattern}'"
        return f"{value} SIMILAR TO '{pattern.replace('*', '%').replace('?', '_')}'"


def _embedded_number(inexact_types: str) -> str:
    """DuckDB rounds twice in casting a long DECIMAL to a double, but once in reading its text."""
    return (
        f"CASE WHEN substr(typeof({{0}}), 1, 4) IN ({inexact_types}) THEN CAST(CAST({{0}} AS TEXT) AS DOUBLE) "
        "ELSE CAST({0} AS DOUBLE) END"
    )


_EMBEDDED = Dialect(
    double="DOUBLE",
    infinity="9e999",
    exact_collation='"binary"',
    is_text="substr(typeof({0}), 1, 4) IN ('text', 'blob', 'VARC', 'ENUM', 'JSON', 'DATE', 'TIME', 'UUID')",
    is_boolean="typeof({0}) = 'BOOLEAN'",
    is_date="substr(typeof({0}), 1, 4) IN ('DATE', 'TIME')",
    as_number=_embedded_number("'DECI'"),
    as_printed_number=_embedded_number("'DECI', 'FLOA'"),
    as_iso_text="CAST({0} AS TEXT)",
    lenient_casts=True,
)

# Every cast must be valid for every type of column, so values go through text. COALESCE finds a domain's base type.
_PG_TYPE = "pg_typeof(COALESCE({0}, NULL))"
_PG_BOOLEAN = f"{_PG_TYPE} = 'boolean'::regtype"
_POSTGRESQL = Dialect(
    double="DOUBLE PRECISION",
    infinity="'Infinity'",
    exact_collation='"C"',
    is_text=f"{_PG_TYPE} <> ALL ('{{{{int2,int4,int8,float4,float8,numeric,bool}}}}'::regtype[])",
    is_boolean=_PG_BOOLEAN,
    is_date=f"{_PG_TYPE} = ANY ('{{{{date,timestamp,timestamptz}}}}'::regtype[])",
    as_number=f"CASE {_PG_TYPE} WHEN 'boolean'::regtype THEN {{0}}::text::boolean::int "
    "WHEN 'real'::regtype THEN {0}::text::real ELSE {0}::text::float8 END",
    as_printed_number=f"CASE WHEN {_PG_BOOLEAN} THEN {{0}}::text::boolean::int ELSE {{0}}::text::float8 END",
    as_iso_text="(to_json({0}) #>> '{{}}')",  # a cast would follow the session's DateStyle
    is_padded=f"{_PG_TYPE} = 'bpchar'::regtype",
    trim="btrim",
    has_glob=False,
    escapes=True,
    joins_in_order=False,
    table_hint="NOT MATERIALIZED ",
    short_lists=False,
)

DIALECTS = {"sqlite": _EMBEDDED, "duckdb": _EMBEDDED, "postgresql": _POSTGRESQL}
