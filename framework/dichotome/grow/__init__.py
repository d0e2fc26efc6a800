"""The engine: one builder, whose split search takes the criterion as a plain function."""

from dichotome.grow.collapse import collapse
from dichotome.grow.encoding import check_shape
from dichotome.grow.engine import grow
from dichotome.grow.scorer import NotCompilable, Scorer, compile_criterion
from dichotome.grow.searches import Candidate, Search
from dichotome.grow.settings import Settings
from dichotome.grow.trace import trace_searches

__all__ = [
    "Candidate",
    "NotCompilable",
    "Scorer",
    "Search",
    "Settings",
    "check_shape",
    "collapse",
    "compile_criterion",
    "grow",
    "trace_searches",
]
