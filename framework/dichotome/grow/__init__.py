"""The engine: one builder, whose split search takes the criterion as a plain function."""

from dichotome.grow.searches import Candidate, Search
from dichotome.grow.settings import Settings

grow = collapse = trace_searches = None

__all__ = ["Candidate", "Search", "Settings", "collapse", "grow", "trace_searches"]
