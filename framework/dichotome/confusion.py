"""The confusion matrix."""

__all__: list[str] = []
