"""The built-in criteria."""

from dichotome import Counts, Criterion, entropy, hookimpl, impurity_drop


@hookimpl
def dichotome_criteria() -> list[Criterion]:
    properties = {"non_negative", "convex"}
    return [Criterion("information_gain", information_gain, properties), Criterion("gini", gini, properties)]


def information_gain(counts: Counts) -> float:
    """Bits that the branch tells about the class."""
    return impurity_drop(counts, entropy)


def gini(counts: Counts) -> float:
    """The drop in the chance that two rows drawn at random differ in class."""
    return impurity_drop(counts, gini_impurity)


def gini_impurity(counts: Counts) -> float:
    total = squares = 0.0
    for count in counts:
        total += count
        squares += count * count
    return 1 - squares / (total * total)
