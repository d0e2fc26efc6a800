"""Dichotome as a scikit-learn classifier."""

from dichotome.estimator.classifier import TreeClassifier

__all__ = ["TreeClassifier"]
