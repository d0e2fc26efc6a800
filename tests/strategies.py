"""Small tables for the property tests."""

from hypothesis import strategies as st


@st.composite
def tables(draw, missing=True, most_rows=30, most_classes=3):
    """A dict of numeric and nominal columns, with many ties, and the class column 'y'."""
    rows = draw(st.integers(2, most_rows))

    def column(values):
        return draw(st.lists(values, min_size=rows, max_size=rows))

    kinds = [st.integers(0, 8).map(float), st.floats(-5, 5), st.sampled_from("pqrst")]
    if missing:
        kinds += [st.one_of(kind, kind, st.none()) for kind in kinds]
    table = {f"x{j}": column(draw(st.sampled_from(kinds))) for j in range(draw(st.integers(1, 4)))}
    return table | {"y": column(st.sampled_from("abcdefg"[: draw(st.integers(2, most_classes))]))}


@st.composite
def options(draw, pruned=False):
    """Any combination of the engine's parts that makes sense."""
    missing = draw(st.sampled_from(["stop", "blend", "default", "surrogate"]))
    pruners = ["error_based", "cost_complexity", "cost_complexity:cp=1se,folds=3", "reduced_error"]
    return {
        "missing": missing,
        "splits": "binary" if missing == "surrogate" else draw(st.sampled_from(["multiway", "binary"])),
        "selection": draw(st.sampled_from(["best", "best", "c45"])),
        "criterion": draw(st.sampled_from(["information_gain", "gini", "gain_ratio"])),
        "min_leaf": draw(st.sampled_from([1, 1, 2, 3])),
        "pruner": draw(st.sampled_from(pruners)) if pruned else None,
    }
