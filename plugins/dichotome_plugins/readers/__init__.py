"""The built-in readers."""

from dichotome import hookimpl


@hookimpl
def dichotome_readers() -> list[object]:
    return []
