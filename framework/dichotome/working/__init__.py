"""The working: how a tree was grown, and why it predicts what it does."""

from dichotome.working.explanation import Explanation, explain
from dichotome.working.prediction import RowExplanation, explain_row

__all__ = ["Explanation", "RowExplanation", "explain", "explain_row"]
