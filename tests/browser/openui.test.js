// What the OpenUI compiler writes, run on the kit: as a preview, as a document on the stage, and as a module.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { kitStage } from "./kit-support.js";
import { serve } from "./runtime-support.js";

const HOSTILE = "</script><!--<script><img src=x onerror=alert(1)> */";
const REPLY = `Here it is.
\`\`\`openui
$count = 1
root = Stack([title, pick, buttons, result, list, cities, plot, Tag("${HOSTILE}")])
title = CardHeader("Sales", "Count " + $count)
pick = Select("region", @Each(["EMEA", "APAC"], "r", SelectItem(r, r)), @Options({label: "Region"}))
buttons = Buttons([Button("Total", @Callback("onTotal", {unit: "sales"})), more, ask])
more = Button("More", @Set($count, $count * 2))
ask = Button("Explain", @ToAssistant("Explain this", {count: $count}))
result = TextContent("")
list = Stack([])
done = Tag("Only the callbacks show this")
stats = Query("cities", {count: $count}, {rows: [{city: "Nowhere"}]})
cities = Table([Col("City", @Sort(stats.rows, "city").city)], @Options({striped: true}))
plot = Plot(null, "Totals", @Options({height: 220}))
\`\`\`
\`\`\`openui-js
class SalesApp extends App {
  onTotal({ context }) {
    const rows = this.sales?.rows ?? [];
    const count = rows.filter((row) => row.region === this.ui.pick.value).length;
    this.ui.result.text = \`\${count} \${context.unit} in \${this.ui.pick.value}\`;
    this.ui.list.children = [this.ui.done, this.components.Tag("Handler: ${HOSTILE}")];
    if (window.Plotly) this.ui.plot.figure = { data: [{ type: "bar", y: [3, 1] }] };
  }
}
\`\`\``;

const example = (args, input) =>
  JSON.parse(
    execFileSync("cargo", ["run", "--quiet", ...args.split(" ")], { input, cwd: import.meta.dirname }),
  );
const app = example("-p impromptu-openui --example app", REPLY);
const stage = kitStage();

async function write(html) {
  const { text, files } = example("--example link", html);
  for (const file of files) await stage.library(file);
  // The linker gives each tag whole.
  await stage.stream(text, text.length);
}

async function total(page) {
  await page.getByRole("combobox", { name: "Region" }).selectOption("APAC");
  await page.getByRole("button", { name: "Total", exact: true }).click();
  for (const text of ["Only the callbacks show this", HOSTILE, `Handler: ${HOSTILE}`]) {
    await page.getByText(text, { exact: true }).waitFor();
  }
}

test("a preview draws each statement as it arrives", async () => {
  await stage.boot();
  await write(app.previewDocument);
  const append = (scripts) => stage.stream(scripts.map((script) => `<script>${script}</script>`).join(""));
  await append(app.previewScripts.slice(0, 3));
  await stage.text("Count 1").waitFor();
  assert.equal(await stage.role("button", "Total").count(), 0);
  await append(app.previewScripts.slice(3));
  await stage.text("Nowhere").waitFor();
  assert.deepEqual(await stage.errors(), []);
  assert.deepEqual(await stage.all("call"), []);
});

test("a document runs its state, query, handler and plot on the stage", async () => {
  await stage.boot();
  await write(app.document);
  await stage.send({ type: "close" });
  const query = await stage.call();
  assert.deepEqual(query.asked, ["callTool", { name: "cities", params: { count: 1 } }]);
  await query.answer({ rows: [{ city: "Oslo" }, { city: "Lima" }] });
  await stage.text("Lima").waitFor();
  await stage.role("button", "More").click();
  await stage.text("Count 2").waitFor();
  await total(stage.frame);
  await stage.text("0 sales in APAC").waitFor();
  await stage.frame.locator(".barlayer .point").first().waitFor();
  assert.deepEqual(await stage.errors(), []);
});

test("another page runs the exported module with its own data", async (t) => {
  const files = {
    "/": `<main></main><script type="module">
      import { start } from "./app.js";
      start({
        target: document.querySelector("main"),
        tables: { sales: { columns: [], rows: ["APAC", "EMEA", "APAC"].map((region) => ({ region })) } },
        tools: { cities: async () => ({ rows: [{ city: "Perth" }] }) },
        onSubmit: (values, message) => (document.title = message),
      });
    </script>`,
    "/app.js": app.module,
    "/impromptu-kit.js": readFileSync(join(stage.shelf, "impromptu-kit.js")),
  };
  const site = await serve(({ url }, response) => {
    response.setHeader("content-type", url === "/" ? "text/html" : "text/javascript");
    response.end(files[url]);
  });
  t.after(site.close);
  const page = await stage.browser.newPage();
  await page.goto(site.origin);
  await total(page);
  await page.getByText("2 sales in APAC").waitFor();
  await page.getByText("Perth").waitFor();
  await page.getByRole("button", { name: "Explain" }).click();
  await page.waitForFunction(() => document.title === "Explain this");
});
