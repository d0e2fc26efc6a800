"""How probable it is that two learners differ by more than a region of practical equivalence (ROPE)."""

import attrs
import numpy as np
import scipy
from numpy.typing import ArrayLike

from dichotome.experiment.statistics.paired import corrected_t
from dichotome.experiment.statistics.rounding import differences, rounded

_DRAWS = 50_000
_DRAWS_AT_ONCE = 2_000
_PRIOR = 0.5
"""The weight of the imagined dataset on which the two learners are level."""


@attrs.frozen
class Odds:
    """Three probabilities that add up to 1."""

    first: float
    """The first learner is better, by more than the ROPE."""
    equivalent: float
    second: float


def bayesian_correlated_t(
    first: ArrayLike, second: ArrayLike, test_to_train: float, rope: float = 0.01, step: float = 0.0
) -> Odds:
    """Corani and Benavoli's test on the folds of one dataset: a Student posterior for the mean difference."""
    test = corrected_t(first, second, test_to_train, step)
    if test.standard_error:
        ahead, behind = scipy.special.stdtr(test.df, (np.array([test.mean, -test.mean]) - rope) / test.standard_error)
    else:
        ahead, behind = test.mean > rope, test.mean < -rope
    return Odds(float(ahead), max(0.0, 1 - float(ahead) - float(behind)), float(behind))


def bayesian_signed_rank(first: ArrayLike, second: ArrayLike, rope: float = 0.01, seed: int = 0) -> Odds:
    """Benavoli and others' test on one score per dataset: how often each outcome is the likeliest one.

    The posterior is sampled, so a probability is good to about 0.005.
    """
    gaps = np.append(differences(first, second), 0.0)
    beyond = (rounded(sign * np.add.outer(gaps, gaps) - 2 * rope, [*gaps, rope]) for sign in (1, -1))
    ahead, behind = (np.heaviside(excess, 0.5) for excess in beyond)
    random, strengths = np.random.default_rng(seed), [*np.ones(len(gaps) - 1), _PRIOR]
    wins = np.zeros(3)
    for _ in range(_DRAWS // _DRAWS_AT_ONCE):
        weights = random.dirichlet(strengths, _DRAWS_AT_ONCE)
        above, below = (((weights @ side) * weights).sum(axis=1) for side in (ahead, behind))
        shares = np.stack([above, 1 - above - below, below])
        likeliest = shares == shares.max(axis=0)
        wins += (likeliest / likeliest.sum(axis=0)).sum(axis=1)
    return Odds(*(wins / _DRAWS).tolist())
