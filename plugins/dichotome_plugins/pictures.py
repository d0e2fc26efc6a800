"""The built-in serializers."""

from dichotome import hookimpl


@hookimpl
def dichotome_serializers() -> list[object]:
    return []
