// Streaming, errors, readiness and restyling.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inEachBrowser, serve, until } from "./runtime-support.js";

inEachBrowser((stage) => {
  const errors = async () => (await stage.all("error")).map(({ message, line }) => `${line}: ${message}`);
  const errorLines = async () => (await stage.all("error")).map(({ line }) => line);

  test("scripts run once, in order and in place, behind a library that is still loading", async () => {
    await stage.boot();
    await stage.send({ type: "library", file: { path: "lib.js" } }, Buffer.from("order.push('library')"));
    await stage.stream(`<!doctype html><html lang="fr"><head><script>const order = [agui.goal];
      for (const type of ["DOMContentLoaded", "load", "agui:boot"]) addEventListener(type, () => order.push(type));
      </script><script type="module">order.push("module " + document.querySelectorAll("p").length)</script>`);
    await stage.send({ type: "write", html: '<script src="shelf://file/lib.js#lib.js"></script>' });
    await stage.stream(`</head><body class="night"><p>One</p>
      <script id="here">order.push(document.currentScript.id + document.querySelectorAll("p").length);
      document.open(); document.write("<p>Two</p>"); document.close();</script><p>Three</p>
      <script defer>order.push("last")</script></body></html>`);
    await stage.send({ type: "close" });
    assert.deepEqual(await stage.next("ready"), { type: "ready", blank: false });
    assert.deepEqual(await stage.evaluate("() => order"), [
      "Count sheep",
      "library",
      "here1",
      "last",
      "module 3",
      "DOMContentLoaded",
      "load",
      "agui:boot",
    ]);
    assert.deepEqual(
      await stage.evaluate(() => [
        document.compatMode,
        document.documentElement.lang,
        document.body.className,
        document.body.innerText,
      ]),
      ["CSS1Compat", "fr", "night", "One\n\nTwo\n\nThree"],
    );
    assert.deepEqual(await errors(), []);
  });

  test("ready waits for modules and for load, even if the app calls stop()", async () => {
    await stage.run(`<script>stop()</script>x<script type="module">onload = () => missing()</script>`);
    const types = await stage.page.evaluate(() => window.messages.map(({ type }) => type));
    assert.deepEqual(
      types.filter((type) => type !== "size"),
      ["painted", "error", "ready"],
    );
  });

  test("what the person types while the page is drawn stays", async () => {
    await stage.boot();
    await stage.stream("<input>");
    await stage.next("painted");
    await stage.click("input");
    await stage.page.keyboard.type("wool");
    await stage.stream("<p>More</p>");
    await stage.send({ type: "close" });
    await stage.next("ready");
    assert.equal(await stage.evaluate(() => document.activeElement.value), "wool");
  });

  test("the base stylesheet loses to the app's own layers", async () => {
    const baseCss = "@layer impromptu{body p#a{color:rgb(1,1,1);width:5px}}";
    await stage.run("<style>@layer app{p{color:rgb(2,2,2)}}</style><p id=a>x", { baseCss });
    const style = () => ["color", "width"].map((name) => getComputedStyle(document.querySelector("p"))[name]);
    assert.deepEqual(await stage.evaluate(style), ["rgb(2, 2, 2)", "5px"]);
  });

  test("every kind of error names its source line", async () => {
    await stage.boot();
    await stage.send(
      { type: "library", file: { path: "lib.js" } },
      Buffer.from(`\n
      function deep(n) { if (n) deep(n - 1); else throw new Error("library"); }`),
    );
    await stage.send({ type: "write", html: '<script src="shelf://file/lib.js#"></script>' });
    const lines = [
      "<p>Text</p>",
      "<script>const taken = 1;",
      "missing() /* here */</script><script>",
      "",
      "let a = ; /* here */",
      "</script><script>",
      "deep(20) /* here */",
      "</script><script>setTimeout(() => {",
      "null.x /* here */ })",
      "</script><script>(async () => { await 0;",
      "JSON.parse('{') /* here */ })()",
      "</script><script>setTimeout(() => {",
      "throw 'text' /* here */ })",
      "</script><script>",
      "const taken = 2 /* here */",
      "</script><script>function open() {",
      "/* here */</script>",
      '<script type="module">',
      "alsoMissing() /* here */",
      '</script><script type="module">',
      "",
      "let b = ; /* here */",
      "</script>",
    ];
    await stage.stream(lines.join("\n"));
    await stage.send({ type: "close" });
    await stage.next("ready");
    const expected = lines.flatMap((text, index) => (text.includes("here") ? [index + 1] : []));
    assert.deepEqual(
      (await errorLines()).sort((a, b) => a - b),
      expected,
      (await errors()).join("\n"),
    );
  });

  test("an error is reported once, and noise not at all", async () => {
    await stage.run(`<p>x</p><script>for (let i = 0; i < 9; i++) setTimeout(() => { throw new Error("again") });
      reportError(new Error("ResizeObserver loop completed with undelivered notifications."));
      Promise.reject(new DOMException("play() failed", "NotAllowedError"))</script>`);
    assert.deepEqual(await errors(), ["1: Error: again"]);
  });

  test("failures that a blocked host causes are reported as that host", async (t) => {
    const other = await serve((_, response) => response.end());
    t.after(other.close);
    const ready =
      await stage.run(`<script src="${other.origin}/chart.js"></script><script>new Chart()</script>
      <script>fetch("${other.origin}/a"); fetch("${other.origin}/b")</script>`);
    assert.equal(ready.blank, false);
    const blocked = (await stage.all("blocked")).map(({ url, script }) => [new URL(url).origin, script]);
    assert.deepEqual(blocked, [
      [other.origin, true],
      [other.origin, false],
    ]);
    assert.deepEqual(await errors(), []);
  });

  test("an app may use the browser's global names for its own things", async () => {
    await stage.run(`<script>class Text {} class Element {} class Event {} const Map = 1, URL = 2, performance = 3;
      var parent = 4; function open() {} function setTimeout() {}</script>
      <p>x</p><script type="module">localStorage.a = 1; agui.setState({ b: 2 })</script>`);
    assert.deepEqual(await errors(), []);
    assert.deepEqual(await stage.all("state"), [{ type: "state", patch: { b: 2 } }]);
  });

  test("a page is painted by its first visible content, and blank without any", async () => {
    const empty = `<style>div{background:red;height:50px}</style><title>x</title><p hidden>x</p><div></div>`;
    assert.equal((await stage.run(empty)).blank, true);
    assert.deepEqual(await stage.all("painted"), []);
    const late = "<body><script>setTimeout(() => document.body.append('Late'), 400)</script>";
    assert.equal((await stage.run(late)).blank, false);
    assert.equal((await stage.all("painted")).length, 1);
  });

  test("ready needs neither animation frames nor a slow image, and a hidden page is not blank", async (t) => {
    const stalled = await serve(() => {});
    t.after(stalled.close);
    const hidden = `<script>Object.defineProperty(document, "hidden", { value: true });
      window.requestAnimationFrame = () => {}; onload = () => agui.toast("Loaded")</script><img hidden src="${stalled.origin}/slow.png">`;
    assert.equal((await stage.run(hidden, { allow: stalled.origin })).blank, false);
    assert.deepEqual(await stage.all("toast"), []);
  });

  test("the scroll position and the hash are reported and restored", async () => {
    const page = '<style>html{scroll-behavior:smooth}</style><p id="a" style="height:5000px">x</p>';
    await stage.run(page, { view: { y: 700, hash: "#a" } });
    assert.deepEqual(await stage.evaluate(() => [Math.round(scrollY), location.hash]), [700, "#a"]);
    await stage.evaluate(() => scrollTo({ top: 900, behavior: "instant" }));
    const { view } = await stage.next("view", ({ view }) => view.y > 700);
    assert.deepEqual(view, { x: 0, y: 900, hash: "#a" });
  });

  test("restyling changes only the source's styles, or reloads when a script got in the way", async () => {
    await stage.run(
      `<script>document.head.append(Object.assign(document.createElement("style"), { textContent: "b{}" }))</script>
      <style>p{color:red}\r\n</style><textarea><style></textarea><svg><style>g &gt; a{}</style></svg><style>i{}</style>`,
      { baseCss: "u{}" },
    );
    const texts = () => [...document.querySelectorAll("style")].map((style) => style.textContent);
    for (const color of ["blue", "green"]) {
      await stage.send({ type: "restyle", styles: [`p{color:${color}}`, "g &gt; a{}", "i{}"] });
      assert.deepEqual(await stage.evaluate(texts), ["u{}", "b{}", `p{color:${color}}`, "g > a{}", "i{}"]);
    }
    await stage.evaluate(() => document.querySelector("body > style").append("s{}"));
    await stage.send({ type: "restyle", styles: ["p{color:green}", "g &gt; a{}", "i{top:0}"] });
    assert.deepEqual(await stage.next("navigated"), { type: "navigated", url: null });
  });

  test("the runtime outlasts an app that rewrites its document", async () => {
    await stage.run("<p>x</p>");
    await stage.evaluate(() => {
      document.write("<p>New</p><script>throw new Error('later')</script>");
      document.close();
    });
    await until(async () => (await errors()).includes("null: Error: later"));
    assert.deepEqual(await stage.all("navigated"), []);
  });
});
