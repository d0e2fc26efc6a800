"""The built-in pruners."""

from dichotome import hookimpl


@hookimpl
def dichotome_pruners() -> list[object]:
    return []
