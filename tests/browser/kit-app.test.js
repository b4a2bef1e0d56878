// Component apps on the stage: handlers, forms, saved values, tools and the preview.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { kitStage } from "./kit-support.js";
import { serve, until } from "./runtime-support.js";

const stage = kitStage();

/** One column of numbers, as the shell packs it. */
function packed(name, numbers) {
  const trailer = Buffer.from(
    JSON.stringify({ rowCount: numbers.length, columns: [{ name, type: "number", at: 0 }] }),
  );
  return Buffer.concat([
    Buffer.from(new Float64Array(numbers).buffer),
    trailer,
    Buffer.from(new Uint32Array([trailer.length]).buffer),
  ]);
}

test("a handler reads an attached table and an input, and a fault in one leaves the rest working", async () => {
  await stage.start({
    agui: {
      files: [
        { id: "a", name: "sales.csv" },
        { id: "b", name: "logo.png" },
      ],
    },
    define: (ui, { element, Callback }) => {
      const button = (label, action) => element("Button", { label, action });
      ui.value("root", () =>
        element("Stack", { children: ["least", "go", "bad", "result"].map((name) => ui.get(name)) }),
      );
      ui.value("least", () =>
        element("Select", {
          name: "least",
          items: [1, 5].map((value) => element("SelectItem", { value, label: `From ${value}` })),
          onChange: Callback("onTotal"),
        }),
      );
      ui.value("go", () => button("Total", Callback("onTotal", "pressed")));
      ui.value("bad", () => button("Break", Callback("onBreak")));
      ui.value("result", () => element("TextContent", { text: "" }));
    },
    app: (App) =>
      class extends App {
        amounts = this.sales.rows.map((row) => row.amount);
        setup() {
          throw new Error(`Tables: ${Object.keys(this.tables)}`);
        }
        async onBreak() {
          throw new Error("Broken");
        }
        onTotal({ source, value, context }) {
          this.ui.result.text = `${this.amounts.filter((amount) => amount >= this.ui.least.value)} ${source} ${value} ${context}`;
        }
      },
  });
  // A click that comes before the tables waits for them.
  await stage.role("button", "Total").click();
  await (await stage.call()).answer(null, packed("amount", [2, 7]));
  await (await stage.call()).refuse("Not a table");
  await stage.text("2,7 go null pressed").waitFor();
  await stage.role("button", "Break").click();
  await stage.role("combobox", "least").selectOption("From 5");
  await stage.text("7 least 5 null").waitFor();
  await stage.next("error", ({ message }) => message.includes("Broken"));
  assert.deepEqual(await stage.errors(), ["Error: Tables: sales", "Error: Broken"]);
});

const signUp = (ui, { element, Callback }) => {
  const choices = (type) =>
    ["a", "b"].map((value) =>
      element(type, { value, name: value, label: `${type} ${value}`, title: `${type} ${value}` }),
    );
  const fields = () =>
    Object.entries({
      email: [
        "Input",
        {
          type: "email",
          rules: { required: true },
          value: ui.bind("$email"),
          onChange: Callback("onChange"),
        },
      ],
      secret: ["Input", { type: "password" }],
      count: ["Input", { type: "number" }],
      notes: ["TextArea"],
      dates: ["DatePicker", { mode: "range" }],
      budget: ["Slider", { min: 0, max: 10, step: 1, defaultValue: [2, 3] }],
      ticks: ["CheckBoxGroup", { items: choices("CheckBoxItem") }],
      switches: ["SwitchGroup", { items: choices("SwitchItem") }],
      radio: ["RadioGroup", { items: choices("RadioItem"), defaultValue: "a" }],
      chips: ["Chips", { type: "multiple", items: choices("ChipItem") }],
      card: ["OptionCards", { type: "single", items: choices("OptionCard") }],
      grid: [
        "EditableTable",
        { columns: [{ type: "number", header: "N" }], data: [{ id: "r", values: [1] }] },
      ],
    }).map(([name, [type, props]]) =>
      element("FormControl", { label: name, input: element(type, { name, ...props }) }),
    );
  ui.state("$email", "");
  ui.value("root", () =>
    element("Stack", {
      children: [ui.get("$email") ? element("Tag", { text: "Typing" }) : null, ui.get("form")],
    }),
  );
  ui.value("form", () =>
    element("Form", {
      name: "signUp",
      fields: fields(),
      buttons: element("Buttons", { buttons: [element("Button", { label: "Send" })] }),
    }),
  );
};
const countChanges = (App) =>
  class extends App {
    changes = 0;
    onChange() {
      this.changes++;
    }
  };

test("a form checks its rules and sends its values once, and a reload restores them without sending", async () => {
  await stage.start({ define: signUp, app: countChanges });
  await stage.role("button", "Send").click();
  await stage.frame.locator("[name=email][aria-invalid]:focus").waitFor();
  await stage.page.keyboard.type("ann@example.com");
  await stage.frame.getByLabel("secret").fill("hunter2");
  await stage.role("spinbutton", "count").pressSequentially("1.05");
  await stage.role("textbox", "notes").fill("<b>hi</b>");
  await stage.frame.getByLabel("dates, from").fill("2031-06-02");
  await stage.text("Enter both dates.").waitFor();
  await stage.frame.getByLabel("dates, to").fill("2031-06-09");
  await stage.role("slider", "budget, from").press("End");
  for (const [role, type] of [
    ["checkbox", "CheckBoxItem"],
    ["switch", "SwitchItem"],
    ["radio", "RadioItem"],
    ["checkbox", "ChipItem"],
    ["radio", "OptionCard"],
  ]) {
    await stage.role(role, `${type} b`).check();
  }
  await stage.role("spinbutton", "N, row 1").fill("4");
  assert.deepEqual(await stage.all("call"), []);

  const values = {
    ...{
      email: "ann@example.com",
      count: 1.05,
      notes: "<b>hi</b>",
      dates: { from: "2031-06-02", to: "2031-06-09" },
    },
    ...{
      budget: [3, 3],
      ticks: { a: false, b: true },
      switches: { a: false, b: true },
      radio: "b",
      chips: ["b"],
      card: "b",
    },
    grid: [{ id: "r", values: [4] }],
  };
  await stage.role("button", "Send").dblclick();
  const sent = await stage.call();
  assert.deepEqual(sent.asked, ["submit", { values, message: "Send" }]);
  assert.equal((await stage.all("call")).length, 1);
  await sent.refuse("A turn is running.");
  await stage.text("A turn is running.").waitFor();
  assert.equal(await stage.evaluate(() => window.app.changes), values.email.length);

  const state = await stage.saved();
  assert.doesNotMatch(JSON.stringify(state), /hunter2/);
  await stage.start({ define: signUp, app: countChanges, data: { state } });
  assert.deepEqual(
    [await stage.all("call"), await stage.saved(), await stage.evaluate(() => window.app.changes)],
    [[], {}, 0],
  );
  await stage.role("spinbutton", "count").press("Enter");
  assert.deepEqual((await stage.call()).asked, sent.asked);
});

test("a failed query says why and can be tried again", async () => {
  await stage.start({
    define: (ui, { element }) => {
      ui.query("news", () => ({ tool: "web.search", args: { query: "tides" }, defaults: "Nothing yet" }));
      ui.value("root", () => element("TextContent", { text: ui.get("news") }));
    },
  });
  const first = await stage.call();
  assert.deepEqual(first.asked, ["callTool", { name: "web.search", params: { query: "tides" } }]);
  await first.refuse("No network.");
  await stage.text("The data could not be loaded. No network.").waitFor();
  await stage.text("Nothing yet").waitFor();
  await stage.role("button", "Try again").click();
  await (await stage.call()).answer("High at noon");
  await stage.text("High at noon").waitFor();
  assert.deepEqual([await stage.frame.getByRole("alert").count(), await stage.errors()], [0, []]);
});

test("tabs and dialogs work by keyboard, and a dialog makes room for itself", async () => {
  await stage.start({
    define: (ui, { element, Set }) => {
      const open = element("Button", { label: "Open", action: Set("$open", () => true) });
      const items = [
        ["One", "First"],
        ["Two", open],
      ].map(([value, content]) => element("TabItem", { value, trigger: value, content: [content] }));
      ui.value("tabs", () => element("Tabs", { items }));
      ui.value("root", () => [
        ui.get("tabs"),
        element("Modal", { title: "Hello", open: ui.bind("$open"), children: Array(12).fill("Line") }),
      ]);
    },
  });
  const height = () => stage.evaluate(() => document.body.offsetHeight);
  await stage.role("tab", "One").press("ArrowLeft");
  await stage.role("button", "Open").waitFor();
  const closed = await height();
  await stage.role("button", "Open").press("Enter");
  const dialog = await stage.role("dialog", "Hello").boundingBox();
  assert.ok(closed < dialog.height && dialog.height < (await height()));
  await stage.page.keyboard.press("Escape");
  await stage.frame.locator("button:focus", { hasText: "Open" }).waitFor();
  await until(async () => (await height()) === closed);
  assert.deepEqual(await stage.saved(), { "tab:tabs": "Two", $open: false });
});

test("the preview draws statements as they come and calls nothing, and start() takes its place", async () => {
  await stage.open();
  await stage.stream(`<script>const ui = Kit.preview();</script>
    <script>{ const { element } = Kit; ui.value("root", () => element("Stack", { children: [ui.get("a"), ui.get("b"), element("Widget", { name: "w" })] })); }</script>
    <script>ui.query("b", () => ({ tool: "t", defaults: "Second" }));</script>`);
  await stage.text("Second").waitFor();
  await stage.stream(
    `<script>ui.value("a", () => "Fir");</script><script>ui.value("a", () => "First");</script>`,
  );
  await stage.text("First").waitFor();
  await stage.stream(
    `<script>Kit.start({ UI: class extends Kit.UI { define(ui) { ui.value("root", () => "Done"); } } });</script>`,
  );
  await stage.text("Done").waitFor();
  assert.deepEqual(
    [await stage.frame.locator(".kit:not([inert])").innerText(), await stage.all("call")],
    ["Done", []],
  );
});

test("a Widget mounts an app in a frame of its own, or a custom element", async () => {
  await stage.start({
    define: (ui, { element }) =>
      ui.value("root", () =>
        ["Counter", "clock", "clock", "gone"].map((name) => element("Widget", { name })),
      ),
  });
  const counter = await stage.call();
  assert.deepEqual(counter.asked, ["callTool", { name: "widget.load", params: { name: "Counter" } }]);
  await counter.answer({
    html: `<!doctype html><form><button onclick="localStorage.n = +(localStorage.n || 0) + 1; agui.setState({ n: localStorage.getItem('n') });
      this.textContent = 'Count ' + agui.getState().n">Count</button></form>`,
  });
  const script = `customElements.define("x-clock", class extends HTMLElement { connectedCallback() { this.textContent = "Noon"; } });`;
  for (let count = 0; count < 2; count++) await (await stage.call()).answer({ script, tag: "x-clock" });
  await (await stage.call()).refuse("No app has that name.");

  const button = stage.frame.frameLocator("[title=Counter]").getByRole("button");
  await button.click();
  await button.click();
  assert.equal(await button.innerText(), "Count 2");
  await stage.text("“gone” could not be loaded. No app has that name.").waitFor();
  assert.deepEqual(
    [await stage.text("Noon").count(), await stage.errors(), await stage.saved()],
    [2, [], {}],
  );
});

test("another page imports the module and passes its own tables, tools and assistant", async (t) => {
  const page = `<!doctype html><div id="place"></div><script type="module">
    import { App, UI, element, Callback, start } from "./impromptu-kit.js";
    class Report extends App {
      async setup() { this.total = await this.callTool("sum", this.sales.rows); }
      onAsk() { return this.askAgent("Why?", this.total); }
    }
    const settings = { App: Report, tables: { sales: { rows: [2, 3] } }, tools: { sum: ([a, b]) => a + b }, onSubmit: (...sent) => (window.sent = sent) };
    window.alone = (await start(settings)).total;
    class Ask extends UI { define(ui) { ui.value("root", () => element("Button", { label: "Ask", action: Callback("onAsk") })); } }
    start({ ...settings, UI: Ask, target: place });
  </script>`;
  const site = await serve(({ url }, response) => {
    response.setHeader("content-type", url.endsWith(".js") ? "text/javascript" : "text/html");
    response.end(url.endsWith(".js") ? readFileSync(join(stage.shelf, "impromptu-kit.js")) : page);
  });
  t.after(site.close);
  stage.page = await stage.browser.newPage();
  await stage.page.goto(site.origin);
  await stage.page.locator("#place button").click();
  const seen = await stage.page.evaluate(() => [
    window.alone,
    window.sent,
    getComputedStyle(document.body).margin,
  ]);
  assert.deepEqual(seen, [5, [{ context: 5 }, "Why?"], "8px"]);
});
