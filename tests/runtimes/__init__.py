"""The outside programs in which exports must predict as we do.

Each runtime is a function from a list of `(tree, columns)` to a list of `(labels, probabilities)`, so that
a slow program starts once for many trees.
"""
