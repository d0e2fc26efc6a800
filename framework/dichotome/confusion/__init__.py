"""The confusion matrix."""

from dichotome.confusion.matrix import ConfusionMatrix

__all__ = ["ConfusionMatrix"]
