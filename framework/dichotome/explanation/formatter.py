"""How much is shown, and to how many decimals."""

import math
from collections.abc import Callable, Sequence

import attrs
import numpy as np

from dichotome.data.arrays import Floats
from dichotome.errors import Spelling, in_python
from dichotome.model.formatting import amount, commonest, distinct_decimals, rows_text, shorten
from dichotome.validators import whole

_SUM_DECIMALS, _MOST_DECIMALS, _COUNT_DECIMALS = 6, 15, 4
_MOST_CLASSES_NAMED = 8


@attrs.frozen
class Formatter:
    digits: int | None = attrs.field(default=None, validator=whole(1, _MOST_DECIMALS))
    """Unless set, calculations have six decimals, so that they can be checked, and summaries three, as books have."""
    full: bool = False
    typeset: bool = False
    """Whether signs such as '≤' may be used. Plain text keeps to ASCII, which any terminal can show."""
    option: Spelling = in_python
    """How the front end spells an option."""
    weighted: bool = False
    """Whether the calculations add up weights, which are then not called rows."""
    extra_decimals: int = 0
    """For a target so small that the usual decimals would all be 0."""

    @property
    def unit(self) -> float:
        return 10.0**-self.extra_decimals

    @property
    def full_option(self) -> str:
        return self.option("full", True)

    def most(self, limit: int) -> float:
        return math.inf if self.full else limit

    def short(self, text: str, most: int) -> str:
        return text if self.full else shorten(text, most)

    def number(self, value: float) -> str:
        """A value in a calculation."""
        return (
            f"{value:z.{self.digits or _SUM_DECIMALS + self.extra_decimals}f}"
            if abs(value) > 1e-14 * self.unit
            else "0"
        )

    def operand(self, value: float) -> str:
        """A value that follows a sign."""
        text = self.number(value)
        return f"({text})" if text.startswith("-") else text

    def summary(self, value: float, among: Sequence[float] = ()) -> str:
        """A value in a summary, with the decimals that it takes to see which of `among` is best."""
        decimals = self.digits or distinct_decimals([other / self.unit for other in among]) + self.extra_decimals
        return f"{value:z.{decimals}f}"

    def count(self, weight: float) -> str:
        return amount(weight, self.digits or _COUNT_DECIMALS, grouping="")

    def fraction(self, part: float, whole: float) -> str:
        return rf"\frac{{{self.count(part)}}}{{{self.count(whole)}}}"

    def rows(self, weight: float) -> str:
        return rows_text(weight, self.digits or _COUNT_DECIMALS)

    def size(self, amount: float) -> str:
        """What a calculation counts: '14 rows', or 'a weight of 14'."""
        return self.weight(amount) if self.weighted else self.rows(amount)

    def weight(self, amount: float) -> str:
        return f"a weight of {self.count(amount)}"

    def node_counts(self, rows: Floats, weights: Floats, names: Sequence[str]) -> str:
        """A node's rows by class and, where the calculations use weights, those too."""
        text = self.class_counts(rows, names)
        return f"{text} and {self.class_counts(weights, names, self.weight)}" if self.weighted and rows.any() else text

    def class_counts(self, counts: Floats, names: Sequence[str], total: Callable[[float], str] | None = None) -> str:
        """'14 rows (5 No, 9 Yes)', or '14 rows (5 of class 0, 9 of class 1)'. Without classes, '14 rows'."""
        size = (total or self.rows)(counts.sum())
        present = np.count_nonzero(counts)
        if not present:
            return "no rows"
        if not names:
            return size
        if present == 1:
            return f"{size} ({'' if counts.sum() == 1 else 'all '}{_of(names[int(counts.argmax())])})"
        own = commonest(counts, self.most(_MOST_CLASSES_NAMED))
        parts = [f"{self.count(counts[k])} {_of(names[k])}" for k in own]
        if len(own) < present:
            parts.append(f"{self.count(np.delete(counts, own).sum())} of {present - len(own):,} other classes")
        return f"{size} ({', '.join(parts)})"


def _of(name: str) -> str:
    """A class after a count, which it must not seem to be part of."""
    return name if name[:1].isalpha() else f"of class {name}"
