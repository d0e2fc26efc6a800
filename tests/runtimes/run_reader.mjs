import { text } from "node:stream/consumers";
import { loadTree } from "../../examples/readers/tree.mjs";

const results = JSON.parse(await text(process.stdin)).map(({ file, columns }) => {
  const tree = JSON.parse(file);
  let predict;
  try {
    predict = loadTree(tree);
  } catch (error) {
    return { refused: error.message };
  }
  const cell = ({ name, type }, value) => [name, type === "numeric" && value !== null ? Number(value) : value];
  const answers = columns[0].map((_, i) => predict(Object.fromEntries(tree.features.map((f, j) => cell(f, columns[j][i])))));
  return { labels: answers.map((a) => a.label), probabilities: answers.map((a) => a.probabilities) };
});
console.log(JSON.stringify(results));
