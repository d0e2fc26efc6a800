"""The learners of a study: trees, scikit-learn baselines, and either of those tuned."""

from dichotome.experiment.entrants.entrant import Entrant, Fitted
from dichotome.experiment.entrants.options import load_entrants

__all__ = ["Entrant", "Fitted", "load_entrants"]
