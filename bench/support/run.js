// Each file in bench/ default-exports a function that gives rows of {measure, value, baseline, target}.
import { readdirSync } from "node:fs";

const folder = new URL("..", import.meta.url);
const all = readdirSync(folder)
  .filter((name) => name.endsWith(".js"))
  .map((name) => name.slice(0, -3));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : all;

console.log("| Measure | Impromptu | Baseline | Target |\n|---|---|---|---|");
for (const name of chosen) {
  const { default: measure } = await import(new URL(`${name}.js`, folder));
  for (const row of await measure())
    console.log(`| ${[row.measure, row.value, row.baseline, row.target].join(" | ")} |`);
}
