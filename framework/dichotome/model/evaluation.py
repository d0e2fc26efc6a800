"""Scoring predictions, through metric plugins."""

__all__: list[str] = []
