"""The page, in Chromium. A page takes a second or two to write, so the tests share a few."""

import datetime
import math
import re

import numpy as np
import pytest

import dichotome
from dichotome import ConfusionMatrix, Metric, PluginError, explain, explain_row, hookimpl, read_table
from dichotome.explanation.formatter import Formatter
from dichotome.explanation.scores import metric_blocks
from dichotome.render.blocks import Equations
from tests.browser import browser, cut_off, open_page, printed  # noqa: F401
from tests.explanation.support import AWKWARD, CATEGORY, COLUMN, LABEL, prose
from tests.support import WEATHER, dataset, run

# ruff: noqa: F811
pytestmark = pytest.mark.filterwarnings("ignore::dichotome.Notice")


def messy(rows=90, seed=0):
    """Numbers, categories and dates, each with blanks, and a noisy class."""
    random = np.random.default_rng(seed)
    x, c, day = random.integers(40, size=rows) / 2, random.integers(4, size=rows), random.integers(28, size=rows)
    signal = x / 8 + (c % 2) + day / 14 + random.normal(size=rows) / 2
    columns = {
        "x": x.tolist(),
        "near x": (x + random.integers(3, size=rows)).tolist(),
        "c": [["<u>", "v w", "it's", "7"][k] for k in c],
        "day": [datetime.date(2024, 2, 1 + k) for k in day.tolist()],
    }
    blanked = {name: [None if random.random() < 0.12 else cell for cell in own] for name, own in columns.items()}
    return blanked | {"y": ["low" if s < 2.2 else "mid" if s < 3.2 else "high" for s in signal]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("page")


@pytest.fixture(scope="module")
def weather(folder):
    explain(read_table(WEATHER)).save(folder / "weather.html")
    return folder / "weather.html"


@pytest.fixture(scope="module")
def pruned(folder):
    """The explanation of a pruned tree that is too big to start unfolded, and its page."""
    explanation = explain(messy(260), preset="c45", pruner="error_based:confidence=0.4", folds=0)
    explanation.save(folder / "pruned.html")
    return explanation, folder / "pruned.html"


def test_the_page_has_every_part(weather, open_page):
    page = open_page(weather)
    text = page.inner_text("main")
    for shown in ("0.940", "0.247", "0.152", "0.048", "0.029", "IF Outlook = Overcast THEN PlayTennis = Yes"):
        assert shown in text
    held_out = dichotome.cross_validate(read_table(WEATHER)).matrix.metric("accuracy")
    assert f"accuracy {held_out:.3f} 0.643 1.000" in prose(page.inner_text("#scores"))  # 9 of 14 are Yes
    assert f"about {held_out:.3f} on unseen rows" in page.inner_text("main > .verdict")
    assert "TP = 9" in page.text_content("#scores")
    assert {"ROC curve", "Precision and recall", "Lift", "Calibration"} <= set(page.locator("text").all_text_contents())
    assert re.search(r"Outlook \S+ 0.262", prose(page.inner_text("#the-columns-that-matter")))  # 0.247 of 0.940
    above, below = (page.locator("#node-0 mfrac").first.locator("mn").nth(i).bounding_box() for i in (0, 1))
    assert above["y"] + above["height"] <= below["y"]
    assert_each_box_opens_its_node(page, dichotome.fit(read_table(WEATHER)))
    page.set_viewport_size({"width": 390, "height": 800})
    assert cut_off(page) == []


def test_nodes_have_addresses_and_are_reached_by_keyboard_and_from_rules(weather, open_page):
    page = open_page(weather)
    page.focus("#box-0")
    for key in ("Tab", "Tab", "Tab", "Enter"):  # past the root's fold and the leaf Overcast
        page.keyboard.press(key)
    page.wait_for_selector("#node-2[open]")
    assert page.inner_text("#node-2 .verdict").startswith("Split on Wind")
    page.go_back()
    page.wait_for_selector("#box-2:focus")
    page.click("#the-rules >> text=Humidity = High")
    page.wait_for_selector("#node-6[open]")
    page.click("#node-6 >> text=In the tree")
    page.wait_for_selector("#box-6:focus")
    page.click("text=Close all")
    assert page.locator(".node[open]").count() == 0
    page.goto(f"{weather.as_uri()}#node-5")
    page.reload()
    assert page.inner_text("#node-5[open] .verdict").startswith("Split on Humidity")


def test_the_page_works_without_scripts(weather, open_page):
    page = open_page(weather, java_script_enabled=False)
    page.click("#box-2")
    assert page.locator("#node-2 .verdict").is_visible()


def test_a_formula_is_copied_whole(weather, open_page):
    page = open_page(weather, permissions=["clipboard-read", "clipboard-write"])
    text = "H(S) = -5/14 log2(5/14) - 9/14 log2(9/14) = 0.530510 + 0.409776 = 0.940286"
    latex = r"\[ \text{H(S)} = - \frac{5}{14} \log_2 \frac{5}{14} - \frac{9}{14}"
    for name, start in (("LaTeX", latex), ("text", text)):
        page.locator("#node-0").get_by_text(f"Copy as {name}").first.click()
        assert page.evaluate("navigator.clipboard.readText()").startswith(start)
    page.evaluate("getSelection().selectAllChildren(document.querySelector('#node-0'))")
    page.keyboard.press("Control+C")
    lines = page.evaluate("navigator.clipboard.readText()").splitlines()
    assert {text, "Gain(Outlook) = 0.940286 - 0.693536 = 0.246750"} <= set(lines)


_OPEN_EACH_BOX = """async () => {
  const found = [];
  for (const box of document.querySelectorAll("li:not(.stopped, .others) > .box")) {
    box.scrollIntoView({ block: "center", inline: "center" });
    const { x, y, width, height } = box.getBoundingClientRect();
    const moved = new Promise((done) => addEventListener("hashchange", done, { once: true }));
    document.elementFromPoint(x + width / 2, y + height / 2).click();
    await moved;
    const verdict = document.querySelector(":target[open] .verdict"), { top, bottom } = verdict.getBoundingClientRect();
    found.push([box.querySelector("b").textContent, verdict.textContent, top >= 0 && bottom <= innerHeight]);
  }
  return found;
}"""


def assert_each_box_opens_its_node(page, tree):
    page.click("text=Unfold all")
    for node, label, (heading, verdict, in_view) in zip(
        tree.nodes, tree.node_labels, page.evaluate(_OPEN_EACH_BOX), strict=True
    ):
        assert heading == (tree.features[node.split.feature].name if node.split else tree.classes[label])
        assert verdict.startswith(f"Split on {heading}" if node.split else f"Leaf: {heading}.")
        assert in_view
    links = page.locator("a[href^='#']").evaluate_all("all => all.map(a => a.hash.slice(1))")
    ids = page.locator("main [id]:not(svg *)").evaluate_all("all => all.map(element => element.id)")
    assert set(links) <= set(ids)
    assert len(ids) == len(set(ids))


@pytest.mark.slow
def test_every_box_opens_its_node_and_pruned_nodes_are_apart(pruned, open_page):
    explanation, path = pruned
    page = open_page(path)
    assert page.locator(".box:visible").count() < len(explanation.tree.nodes)
    assert "predicts" in page.locator(".folded:visible").first.inner_text()
    assert_each_box_opens_its_node(page, explanation.tree)
    record = explanation.to_dict()
    kept = [f"node-{node['id']}" for node in record["nodes"] if node["final_id"] is not None]
    standing = page.locator("#the-calculations .node").evaluate_all("all => all.map(node => node.id)")
    assert len(standing) == len(explanation.tree.nodes)
    assert [f"node-{node['id']}" for node in record["nodes"] if f"node-{node['id']}" in standing] == kept
    cut = next(
        change["node"]
        for change in record["pruning"]
        if change["action"] == "pruned" and f"node-{change['node']}" in kept
    )
    assert page.locator(f"#node-{cut} math").count() == 0
    page.click(f"#node-{cut} >> text=The split that was removed")
    assert "Later pruned" in page.wait_for_selector(f"#removed-by-pruning #pruned-{cut}[open] .verdict").inner_text()


@pytest.mark.slow
def test_a_big_tree_folds_zooms_and_never_overlaps(pruned, open_page):
    page = open_page(pruned[1])
    page.click("text=Fold all >> nth=-1")
    assert page.locator(".box:visible").count() == 1 + len(pruned[0].tree.nodes[0].children)
    page.locator(".folded:visible .fold").first.click()
    assert page.locator(".box:visible").count() > 1 + len(pruned[0].tree.nodes[0].children)
    page.click("text=Unfold all")
    for view in ("outline", "down", "right"):
        page.select_option(".map select", view)
        places = page.locator(".map li").evaluate_all("all => all.map(item => item.getBoundingClientRect().toJSON())")
        low, high = (np.array([[own[k] for k in keys] for own in places]) for keys in (("x", "y"), ("right", "bottom")))
        assert ((low[:, None] < high - 1) & (low < high[:, None] - 1)).all(axis=2).sum() == len(pruned[0].tree.nodes)
    before = page.locator("#box-0").bounding_box()["width"]
    page.get_by_label("Zoom in").click()
    assert page.locator("#box-0").bounding_box()["width"] == pytest.approx(1.25 * before, rel=0.01)
    page.click("text=Fit")
    assert page.eval_on_selector(".viewport", "frame => frame.scrollWidth <= frame.clientWidth")


@pytest.mark.slow
def test_no_result_is_cut_off_on_a_phone_or_missing_in_print(weather, pruned, open_page):
    for path in (weather, pruned[1]):
        page = open_page(path, width=390)
        results = "main > .verdict, #the-calculations .verdict, .rules li, .box b, :is(#scores, #pruning) td"
        wanted, opened = page.locator(results).all_text_contents(), page.locator("[open]").count()
        paper = printed(page).replace(" ", "")
        assert [text for text in wanted if text.replace(" ", "") not in paper] == []
        assert page.locator("[open]").count() == opened
        page.click("text=Unfold all")
        assert cut_off(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") == 390


_TRY_CASES = """(rows) => rows.map((row) => {
  for (const field of document.querySelectorAll("[data-feature]")) {
    const text = row[field.previousElementSibling.textContent] ?? "";
    field.value = field.options ? [...field.options].find((option) => option.text === text)?.value ?? "" : text;
    field.dispatchEvent(new Event("input", { bubbles: true }));
  }
  const texts = (selector) => [...document.querySelectorAll(selector)].map((element) => element.textContent);
  return [texts("output")[0], texts(".probabilities")[0], texts("li.on-path:not(.stopped)").length];
})"""


def assert_cases_agree(page, tree):
    rows = messy(25, seed=1)
    del rows["y"]
    typed = [{name: None if own[i] is None else str(own[i]) for name, own in rows.items()} for i in range(25)]
    answers, probabilities, lengths = zip(*page.evaluate(_TRY_CASES, typed), strict=True)
    if tree.classes:
        assert list(answers) == tree.predict(rows).tolist()
        for text, shares in zip(probabilities, tree.predict_proba(rows), strict=True):
            shown = {name: share for share, name in re.findall(r"(\d\.\d+) for (\w+)", text)}
            assert [float(shown.get(name, 0)) for name in tree.classes] == pytest.approx(shares, abs=6e-4)
    else:
        assert list(map(float, answers)) == pytest.approx(tree.predict(rows), rel=1e-9)
    for i in range(5):
        assert lengths[i] == len(explain_row(tree, rows, i).to_dict()["steps"])


def test_a_typed_case_gets_the_answer_of_predict(pruned, open_page):
    page = open_page(pruned[1])
    assert_cases_agree(page, pruned[0].tree)
    page.get_by_label("day").fill("soon")
    page.get_by_label("x", exact=True).fill("many")
    page.get_by_label("near x").fill("many")
    assert "cannot read" in page.inner_text(".case .verdict")
    assert page.locator("li.on-path").count() == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"preset": "cart", "weights": [1, 2, 0.5] * 30, "costs": {"low": 4}, "min_leaf": 3},
        {"missing": "learn", "leaf": "laplace", "class_weight": "balanced", "max_leaves": 9},
        {"preset": "distilled"},
        {"preset": "cart", "task": "regression", "min_leaf": 3},
    ],
    ids=["id3", "cart with weights and costs", "learnt blanks and smoothing", "distilled", "regression"],
)
def test_cases_agree_whatever_the_options(tmp_path, open_page, options):
    table = messy()
    if "task" in options:
        table["y"] = [len(label) + i / 90 for i, label in enumerate(table["y"])]
    explanation = explain(table, depth=0, folds=0, **options)
    explanation.save(tmp_path / "a.html")
    assert_cases_agree(open_page(tmp_path / "a.html"), explanation.tree)


@pytest.mark.slow
def test_a_tree_of_a_forest_has_a_page_and_so_has_its_row(tmp_path, open_page):
    forest = dichotome.fit(messy(), preset="forest", trees=2, max_depth=4, max_features=None)  # to test x and day
    dichotome.save(forest, tmp_path / "f.json")
    run("explain", tmp_path / "f.json", "--tree", 1, "-o", tmp_path / "tree.html")
    page, tree = open_page(tmp_path / "tree.html"), forest.trees[1]
    assert_cases_agree(page, tree)
    assert_each_box_opens_its_node(page, tree)
    why = explain_row(tree, {"x": 3.5, "c": "it's", "day": datetime.date(2024, 2, 20)})
    why.save(tmp_path / "row.html")
    page = open_page(tmp_path / "row.html")
    assert page.inner_text("main > p").startswith(f"Prediction: {why.label}")
    assert page.inner_text("output") == why.label
    assert [page.get_by_label(name, exact=True).input_value() for name in ("x", "day")] == ["3.5", "2024-02-20"]
    assert page.locator("li.on-path").count() == len(why.to_dict()["steps"])


@pytest.mark.slow
def test_a_raised_split_leads_to_where_it_was_chosen(tmp_path, open_page):
    explanation = explain(dataset("labor"), preset="c45", folds=0)
    explanation.save(tmp_path / "a.html")
    page = open_page(tmp_path / "a.html")
    assert_each_box_opens_its_node(page, explanation.tree)
    page.click("text=How this split was chosen")
    assert "Split on statutory-holidays" in page.wait_for_selector("#removed-by-pruning :target .verdict").inner_text()


def test_names_are_shown_as_text(tmp_path, open_page):
    working = explain(AWKWARD, folds=0)
    working.save(tmp_path / "tree.html")
    explain_row(working.tree, AWKWARD, 0).save(tmp_path / "row.html")
    for name in ("row.html", "tree.html"):
        page = open_page(tmp_path / name)
        page.get_by_label(COLUMN).select_option(label="<img src=x onerror=alert(2)>")
        assert page.inner_text("output") == LABEL
        assert page.locator("script").count() == 1
        assert page.locator("img").count() == 0
        assert {COLUMN, CATEGORY, LABEL} <= set(page.locator(".map :is(b, .branch)").all_text_contents())
    assert "</title>" in page.title()


def test_a_huge_tree_is_drawn_in_part_and_says_so(monkeypatch):
    monkeypatch.setattr("dichotome.explanation.tree_map._MOST_BOXES", 5)
    page = explain_row(dichotome.fit(read_table(WEATHER)), {"Outlook": "Overcast"}).html()
    assert "The lightest 4 of the 8 nodes are left out" in page
    assert re.findall(r'id="box-(\d)"', page) == re.findall(r'id="node-(\d)"', page) == ["0", "1", "2", "5"]


@pytest.mark.parametrize(("step", "hint"), [({"days": 1}, "YYYY-MM-DD"), ({"hours": 1}, "YYYY-MM-DD hh:mm")])
def test_a_case_is_asked_for_the_time_where_the_tree_cuts_within_a_day(step, hint):
    times = [datetime.datetime(2024, 1, 1) + i * datetime.timedelta(**step) for i in range(4)]
    page = explain_row(dichotome.fit({"when": times, "y": list("aabb")}), {"when": None}).html()
    assert f'placeholder="{hint}"' in page


def test_a_table_too_small_to_divide_says_why_it_has_no_held_out_score():
    assert "There is no score on unseen rows" in explain({"x": [1], "y": ["a"]}).html()


def test_the_numbers_in_each_metrics_formula_give_its_value():
    blocks = metric_blocks(ConfusionMatrix([[7, 2], [3, 11]], ["no", "yes"]), Formatter())
    lines = [line for block in blocks if isinstance(block, Equations) for line in block.lines]
    worked = {line.name: line.sides for line in lines if len(line.sides) == 3}
    assert {"accuracy", "sensitivity", "specificity", "precision", "f1", "fbeta", "mcc"} <= worked.keys()
    assert worked["sensitivity"][1] == [r"\frac{11}{11 + 3}"]
    for _, [numbers], [value] in worked.values():
        for latex, python in [
            (r"\frac", ""),
            ("}{", ")/("),
            (r"\sqrt", "sqrt"),
            (r"\times", "*"),
            ("^", "**"),
        ]:
            numbers = numbers.replace(latex, python)
        result = eval(numbers.replace("{", "(").replace("}", ")"), {"sqrt": math.sqrt})
        assert result == pytest.approx(float(value), abs=5e-5)


def with_formula(formula):
    class Plugin:
        @hookimpl
        def dichotome_metrics(self):
            return [Metric("mine", lambda matrix: 0.5, formula=formula)]

    dichotome.load_plugin(Plugin())
    return explain({"x": [1, 2], "y": ["a", "b"]}, folds=0)


def test_a_plugins_formula_stays_text():
    assert re.search("<mtext>&lt;b&gt;</mtext>", with_formula(r"\text{<b>}").html())


def test_a_formula_that_cannot_be_typeset_is_named():
    with pytest.raises(PluginError, match="Cannot typeset"):
        with_formula(r"\left( x").html()


def test_a_case_is_typed_as_the_training_file_wrote_it(tmp_path, write, open_page):
    lines = "1.250,5;10%;a\n2.500,5;11%;b\n2.600,5;9,5%;b\n2.500,5;30%;c\n2.600,5;32%;c\n-999;8%;a\n"
    data = write("pay;share;y\n" + 2 * lines)
    run("fit", data, "--na", "-999", "-o", tmp_path / "t.json")
    run("explain", tmp_path / "t.json", "-o", tmp_path / "t.html")
    typed = [{"pay": "2.400", "share": "12,5%"}, {"pay": "2,4", "share": "12%"}, {"pay": "3.000,0", "share": "25 %"}]
    assert [answer for answer, *_ in open_page(tmp_path / "t.html").evaluate(_TRY_CASES, typed)] == ["b", "a", "c"]
