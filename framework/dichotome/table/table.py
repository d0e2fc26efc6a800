"""Named columns of one length."""

from collections import Counter
from collections.abc import Iterable

import attrs

from dichotome.arrays import Array
from dichotome.errors import DataError, did_you_mean, listing, plural
from dichotome.table.column import Column


@attrs.frozen(eq=False, repr=False)
class Table:
    columns: tuple[Column, ...] = attrs.field(converter=tuple)
    n_rows: int = attrs.field()
    source: str = attrs.field(default="", kw_only=True)
    """The file's name, for messages. Empty for data given in memory."""

    @n_rows.default
    def _length_of_first(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def __attrs_post_init__(self) -> None:
        if len(set(self.names)) < len(self.columns):
            name = Counter(self.names).most_common(1)[0][0]
            raise DataError(f"{self.title} has more than one column called {name!r}. Rename all but one.")
        for column in self.columns:
            if len(column.values) != self.n_rows:
                raise DataError(
                    f"Column {column.name!r} has {plural(len(column), 'value')}, but {self.names[0]!r} has "
                    f"{self.n_rows:,}. Give every column one value per row."
                )

    def __len__(self) -> int:
        return self.n_rows

    def __repr__(self) -> str:
        return f"<Table of {plural(self.n_rows, 'row')}: {listing(self.names)}>"

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def title(self) -> str:
        """What to call the table at the start of a message."""
        return self.source or "The table"

    def __getitem__(self, name: str) -> Column:
        return self.select([name])[0]

    def select(self, names: Iterable[str]) -> list[Column]:
        """Columns by name. An exact name wins; failing that, one that differs only in case or outer spaces."""
        exact = {column.name: column for column in self.columns}
        names = [str(name) for name in names]
        return [exact[name] if name in exact else self._alike(name, taken=names) for name in names]

    def _alike(self, name: str, taken: list[str]) -> Column:
        key = name.strip().casefold()
        alike = [c for c in self.columns if c.name.strip().casefold() == key and c.name not in taken]
        if len(alike) == 1:
            return alike[0]
        raise DataError(
            f"{self.title} has no column called {name!r}.{did_you_mean(name, self.names)} "
            f"Its columns are: {listing(self.names)}."
        )

    def take(self, rows: Array) -> "Table":
        """The rows at these positions."""
        return Table([column.take(rows) for column in self.columns], len(rows), source=self.source)
