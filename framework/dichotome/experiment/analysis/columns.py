"""The columns of results.csv that are not metrics."""

KEYS = ("dataset", "learner", "repeat", "fold")
LEAVES = "leaves"
COSTS = (LEAVES, "depth", "seconds")
DETAILS = ("train_rows", "test_rows", "tuned", "failure")
OWN_COLUMNS = (*KEYS, *COSTS, *DETAILS)
