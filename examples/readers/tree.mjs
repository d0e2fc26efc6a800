// Predicts from a tree file (docs/tree-format.md), in Node or a browser, with no dependencies.
//   const predict = loadTree(JSON.parse(text));
//   predict({ Outlook: "Rain", Wind: null })  // { label: "Yes", probabilities: [0.4, 0.6] }

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const distinct = (items) => new Set(items).size === items.length;
const groupsOf = (split) => split.groups ?? split.categories.map((category) => [category]);
const testsOf = (node) =>
  node.split ? [{ split: node.split, branches: node.children.map((_, b) => b) }, ...(node.surrogates ?? [])] : [];

export function loadTree(tree) {
  const { nodes, features, classes } = tree;
  const parents = check(tree);
  const weights = nodes.map((node) => sum(node.counts));
  const answers = [];
  nodes.forEach((node, n) => answers.push(weights[n] ? node.counts.map((c) => c / weights[n]) : answers[parents[n]]));

  function branchOf(node, row) {
    for (const { split, branches } of testsOf(node)) {
      const { name } = features[split.feature];
      if (!Object.hasOwn(row, name)) throw new Error(`The row lacks ${name}. Give null for a missing value.`);
      const value = row[name];
      // JavaScript would compare both null and "" as 0.
      if (value == null || Number.isNaN(value) || (value === "" && split.type === "threshold")) continue;
      const own = split.type === "threshold"
        ? [value <= split.threshold, value > split.threshold].indexOf(true)
        : groupsOf(split).findIndex((group) => group.includes(String(value)));
      if (own >= 0) return branches[own];
    }
    return node.default_branch;
  }

  return function predict(row) {
    const probabilities = classes.map(() => 0);
    for (const waiting = [[0, 1]]; waiting.length; ) {
      const [n, weight] = waiting.pop();
      const node = nodes[n], branch = branchOf(node, row);
      const total = node.on_missing === "blend" ? sum(node.children.map((child) => weights[child])) : 0;
      if (branch !== undefined) waiting.push([node.children[branch], weight]);
      else if (total) node.children.forEach((child) => waiting.push([child, weight * (weights[child] / total)]));
      else answers[n].forEach((p, k) => (probabilities[k] += weight * p));
    }
    const best = Math.max(...probabilities);
    return { label: classes[probabilities.findIndex((p) => p >= best - 1e-9)], probabilities };
  };
}

// Throws if the file is not a sound tree. Returns each node's parent.
function check({ format, format_version, nodes, features, classes }) {
  const need = (holds, fault) => { if (!holds) throw new Error(`Not a usable tree: ${fault}`); };
  need(format === "decision-tree" && format_version === 1, "unknown format or version");
  need(distinct(classes) && distinct(features.map((f) => f.name)), "a class or feature is listed twice");
  need(nodes.length && sum(nodes[0].counts) > 0, "node 0: counts");
  const fields = ["counts", "split", "children", "surrogates", "on_missing", "default_branch"];
  const known = features.map((feature) => new Set(feature.categories));
  const fits = (split, size) => {
    const type = features[split.feature]?.type;
    if (split.type === "threshold") return type === "numeric" && Number.isFinite(split.threshold) && size === 2;
    if (type !== "nominal" || !["multiway", "subset"].includes(split.type)) return false;
    const listed = groupsOf(split).flat();
    return groupsOf(split).length === size && distinct(listed) && listed.every((c) => known[split.feature].has(c));
  };
  const parents = [-1];
  nodes.forEach((node, n) => {
    const { counts, children = [], on_missing } = node;
    const isBranch = (b) => Number.isInteger(b) && b >= 0 && b < children.length;
    need(n in parents && Object.keys(node).every((key) => fields.includes(key)), `node ${n}: no parent, or unknown field`);
    need(counts.length === classes.length && counts.every((c) => Number.isFinite(c) && c >= 0), `node ${n}: counts`);
    need(node.split ? ["stop", "default", "blend"].includes(on_missing) : !children.length, `node ${n}: rule or split`);
    need((on_missing === "default") === isBranch(node.default_branch), `node ${n}: default branch`);
    need(testsOf(node).every((t) => fits(t.split, t.branches.length) && t.branches.every(isBranch)), `node ${n}: tests`);
    for (const child of children) {
      need(Number.isInteger(child) && child > n && child < nodes.length && !(child in parents), `node ${n}: children`);
      parents[child] = n;
    }
  });
  return parents;
}
