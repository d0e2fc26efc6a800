"""Mutable records with named fields, which plain and compiled code read alike."""

import inspect
from operator import itemgetter
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

_Void: Any = np.void  # NumPy's stubs forbid subclasses, though np.record is one

if TYPE_CHECKING:
    Int32 = int
else:
    Int32 = np.int32


def _field(name: str) -> property:
    return property(itemgetter(name), lambda self, value: self.__setitem__(name, value))


class Struct(_Void):  # type: ignore[misc]
    """Subclass it with `int`, `Int32` and `float` fields. An instance is a view of one item of a structured array."""

    _dtype: ClassVar[Any]

    def __init_subclass__(cls) -> None:
        fields = inspect.get_annotations(cls)
        cls._dtype = np.dtype((cls, list(fields.items())), align=True)
        for name in fields:  # properties are several times faster than the attributes of np.record
            setattr(cls, name, _field(name))

    @classmethod
    def empty(cls, length: int) -> Any:
        return np.empty(length, cls._dtype)

    @classmethod
    def zeros(cls, length: int) -> Any:
        return np.zeros(length, cls._dtype)
