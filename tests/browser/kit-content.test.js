// Tables, charts and Markdown on the stage.
import assert from "node:assert/strict";
import { test } from "node:test";
import { kitStage } from "./kit-support.js";
import { until } from "./runtime-support.js";

const stage = kitStage();

/** The cells' text, for each row that is in the table's viewport. */
const visibleRows = () =>
  stage.frame.locator(".k-table-frame").evaluate((frame) => {
    const { top, bottom } = frame.getBoundingClientRect();
    return [...frame.querySelectorAll("tbody tr:not(.k-spacer)")]
      .filter(
        (row) =>
          row.getBoundingClientRect().top > top + 20 && row.getBoundingClientRect().bottom < bottom + 2,
      )
      .map((row) => [...row.cells].map((cell) => cell.textContent).join(" | "));
  });
const scrollTo = (top) =>
  stage.frame.locator(".k-table-frame").evaluate((frame, top) => (frame.scrollTop = top), top);
const showsAt = (place, row) => until(async () => (await visibleRows()).at(place) === row, row);

test("a table of 100,000 rows scrolls, sorts and filters, and keeps its place while the rest changes", async () => {
  await stage.start({
    define: (ui, { element, member }) => {
      ui.state("$count", 100_000);
      ui.value("rows", () =>
        Array.from({ length: ui.get("$count") }, (_, at) => ({
          name: `Item ${at}`,
          n: (at * 7919) % 100_000,
        })),
      );
      const columns = () =>
        ["name", "n"].map((label) => element("Col", { label, data: member(ui.get("rows"), label) }));
      ui.value("root", () => [
        element("Input", { name: "note", value: ui.bind("$note") }),
        ui.get("$note"),
        element("Table", { columns: columns() }),
      ]);
    },
  });
  await scrollTo(40 * 50_000);
  await showsAt(0, "Item 50000 | 50,000");
  assert.ok((await stage.frame.locator("tr").count()) < 50);
  await stage.role("textbox", "note").pressSequentially("abc");
  await stage.text("abc").waitFor();
  await showsAt(0, "Item 50000 | 50,000");

  await stage.role("button", "n").click();
  await stage.role("button", "n").click();
  await showsAt(0, "Item 82321 | 99,999");
  await stage.role("button", "name").click();
  await showsAt(2, "Item 2 | 15,838");
  await stage.role("searchbox", "Filter rows").fill("ITEM 15,838");
  await stage.text("2 of 100,000 rows").waitFor();
  assert.deepEqual(await visibleRows(), ["Item 2 | 15,838", "Item 15838 | 21,122"]);

  await stage.role("searchbox", "Filter rows").fill("");
  await stage.role("button", "name").click();
  await stage.role("button", "name").click();
  // More rows than a browser can lay out.
  await stage.evaluate(() => void (window.app.ui.$count.value = 1_000_000));
  await scrollTo(1e9);
  await showsAt(-1, "Item 999999 | 92,081");
});

test("a table sorts amounts as numbers with blanks last, and tells which row was picked", async () => {
  await stage.start({
    define: (ui, { element, ToAssistant }) => {
      const columns = [
        { label: "Price", data: ["$1,200", null, "-$5", "$30.50"] },
        { label: "Year", data: [2031, 2032, 2033, 2034] },
        { label: "Rate", data: [0.1 + 0.2, 0.00002, 1, null] },
      ];
      ui.value("root", () => element("Table", { columns }, { onRowClick: ToAssistant("Explain") }));
    },
  });
  await stage.role("button", "Price").click();
  assert.deepEqual(await visibleRows(), [
    "-$5 | 2033 | 1.0000",
    "$30.50 | 2034 | ",
    "$1,200 | 2031 | 0.3000",
    " | 2032 | 0.00002",
  ]);
  await stage.frame.locator("tbody tr").first().press("Enter");
  assert.deepEqual((await stage.call()).asked, [
    "submit",
    { values: { selected: { Price: "-$5", Year: 2033, Rate: 1 } }, message: "Explain" },
  ]);
});

test("bars are in proportion, and the pointer and the arrow keys read a chart's values", async () => {
  await stage.start({
    define: (ui, { element }) => {
      const series = [
        ["Up", 30, 10],
        ["Down", -10, null],
      ].map(([category, ...values]) => element("Series", { category, values }));
      ui.value("root", () => [
        element("BarChart", { labels: ["May", "June"], series, variant: "stacked" }, { prefix: "$" }),
        element("PieChart", { labels: ["Tea", "Milk"], values: [3, 1] }),
      ]);
    },
  });
  const [bars, pie] = await stage.frame.getByRole("img").all();
  const [up, down] = await bars
    .locator("path[style]")
    .evaluateAll((paths) => paths.map((path) => path.getBBox().height));
  assert.equal((up / down).toFixed(1), "3.0");
  const tooltip = async () => (await stage.frame.locator(".k-tooltip").innerText()).replaceAll("\n", " ");
  await bars.press("ArrowRight");
  assert.equal(await tooltip(), "May Up $30 Down -$10");
  await bars.press("End");
  assert.equal(await tooltip(), "June Up $10 Down –");
  await pie.click({ position: { x: 70, y: 70 } });
  assert.equal(await tooltip(), "25% Milk 1");
});

test("a Plot draws what a handler sets, also after a change in place, and follows the theme", async () => {
  await stage.start({
    libraries: ["kit", "plotly"],
    define: (ui, { element }) => ui.value("root", () => element("Plot", {})),
  });
  await stage.text("No figure yet.").waitFor();
  await stage.evaluate(() => void (window.app.ui.root.figure = { data: [{ type: "bar", y: [1] }] }));
  await stage.frame.locator(".point path").waitFor();
  await stage.evaluate(() => {
    const { figure } = window.app.ui.root;
    figure.data[0].y.push(2);
    window.app.ui.root.figure = figure;
  });
  const fill = () =>
    stage.frame
      .locator(".point path")
      .nth(1)
      .evaluate((bar) => bar.style.fill);
  assert.equal(await fill(), "rgb(61, 86, 214)");
  await stage.evaluate(() => document.documentElement.style.setProperty("--accent", "#c00"));
  await until(async () => (await fill()) === "rgb(204, 0, 0)");
});

test("Markdown keeps HTML as text, loads nothing, and links only to the web", async () => {
  await stage.start({
    define: (ui, { element }) => {
      const text =
        "**a** &amp; <img src=x onerror=alert(1)> [b](javascript:alert(1)) ![c](https://example.com/c.png) `&lt;`";
      ui.value("root", () => [text, ">".repeat(5000)].map((text) => element("TextContent", { text })));
    },
  });
  const [marked, nested] = await stage.frame.locator(".k-prose").all();
  assert.equal(
    await marked.innerHTML(),
    '<p><strong>a</strong> &amp; &lt;img src=x onerror=alert(1)&gt; b <a href="https://example.com/c.png" target="_blank" rel="noopener noreferrer">c</a> <code>&amp;lt;</code></p>',
  );
  assert.equal(await nested.innerText(), ">".repeat(5000));
  await stage.role("link", "c").click();
  assert.equal((await stage.next("open")).url, "https://example.com/c.png");
  assert.deepEqual([await stage.all("blocked"), await stage.errors()], [[], []]);
});
