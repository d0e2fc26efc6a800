from xml.etree import ElementTree

import attrs
import pytest

from dichotome import ExportError, export
from tests.plugins.serializers.cases import chain, stump


def attributes(tree, tag, name, format="pmml"):
    document = ElementTree.fromstring(export(tree, format))
    return [found.get(name) for found in document.iter(f"{{http://www.dmg.org/PMML-4_4}}{tag}")]


def test_a_tree_without_blending_is_written_node_for_node():
    assert attributes(stump(), "Node", "score") == ["a", "a", "b"]
    assert attributes(stump(), "SimplePredicate", "value") == ["u", "v"]
    assert attributes(stump(), "OutputField", "name") == ["predicted", "probability(a)", "probability(b)"]


@pytest.mark.parametrize(("target", "field"), [("y", "y"), (None, "class"), ("c", "c_"), ("predicted", "predicted_")])
def test_the_target_has_a_name_of_its_own(target, field):
    assert attributes(attrs.evolve(stump(), target=target), "DataField", "name") == ["c", field]


def test_a_feature_called_predicted_needs_the_output_renamed():
    with pytest.raises(ExportError, match="pmml:label=NAME"):
        export(stump("predicted"), "pmml")
    assert attributes(stump("predicted"), "OutputField", "name", "pmml:label=y")[0] == "y"


@pytest.mark.parametrize(
    ("tree", "message"),
    [
        (chain(501), "501 levels deep"),
        (stump(classes=("a", "bell\a")), "in the class"),
        (stump(""), "has none"),
    ],
)
def test_what_pmml_cannot_hold_is_refused(tree, message):
    with pytest.raises(ExportError, match=message):
        export(tree, "pmml")
