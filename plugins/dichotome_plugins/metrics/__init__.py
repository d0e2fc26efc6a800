"""The built-in metrics."""

from dichotome import hookimpl


@hookimpl
def dichotome_metrics() -> list[object]:
    return []
