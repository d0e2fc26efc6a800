"""When two spellings in a file are one category. Data given in memory is never folded like this."""

import re
import unicodedata
from collections.abc import Hashable

from dichotome.table.labels import label_text

PADDING = " \t\r\n\0\xa0\u2007\u2009\u200b\u202f\u3000\ufeff"
"""What is stripped from both ends of a cell."""

ALWAYS_MISSING = frozenset({"", "?", "#N/A"})
MISSING_NUMBER = frozenset({"NA", "na", "N/A", "n/a", "N/a", "NaN", "nan", "NAN", "NULL", "null", "None"})
"""Missing among numbers; elsewhere these may be real categories."""

_SHORT_WORDS = frozenset({"no", "ok", "on", "up", "in", "ja", "si", "sí", "да"})
_CODE = re.compile(r".*(\d[^\W\d]|[^\W\d]\d).*|((.)\3+)+")  # B12x, or a genotype such as AaBb
_PLAIN_NUMBER = re.compile(r"[+-]?(0|[1-9]\d{0,14})?(\.\d*)?([eE][+-]\d+)?")
_FORMATTED_NUMBER = re.compile(r"\+\d|[+-]?\d+\.0*|[+-]?[\d.]+[eE][+-]\d+|[+−-]?[\d.]*[\s,'’][\d\s.,'’]+|−[\d.]+")


def tidy(text: str) -> str:
    """The cell without what cannot be seen: outer spaces, and the way in which accents are stored."""
    return unicodedata.normalize("NFC", text.strip(PADDING))


def look(text: str) -> str:
    """The text without its case, its letters' width, doubled spaces and a full stop."""
    return " ".join(unicodedata.normalize("NFKC", tidy(text)).casefold().split()).removesuffix(".")


def word_key(text: str) -> str:
    """What the spellings of one word share. A code, in which case may matter, is its own key."""
    folded = look(text)
    is_word = folded in _SHORT_WORDS or (re.search(r"[^\W\d_]{3}", folded) and not _CODE.fullmatch(folded))
    return folded if is_word else tidy(text)


def cell_key(text: str) -> Hashable:
    """What a cell must share with a tree's category: the word, or the number. '007' is not 7."""
    if _PLAIN_NUMBER.fullmatch(text := tidy(text)) and re.match(r"[+-]?\.?\d", text):
        return float(text)
    return word_key(text)


def number_category(cell: str, number: float) -> str:
    """The category for a cell that was read as a number: '007' stays, but '12.0' is 12 and '1,5' is 1.5."""
    cell = tidy(cell)
    regrouped = re.fullmatch(r"-?\d+\.\d{3}(\.\d{3})*", cell) and float(cell.replace(".", "")) == number
    return label_text(number) if regrouped or _FORMATTED_NUMBER.fullmatch(cell) else cell
