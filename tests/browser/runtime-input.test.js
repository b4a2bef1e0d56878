// Focus, the shell's shortcuts, and pointing at an element.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inEachBrowser, until } from "./runtime-support.js";

const PAGE = `<main id="m"><h1>Flock</h1><p>One</p><p><button disabled>Two</button></p></main><a href="/x">Out</a>
<script>const heard = [];
for (const type of ["pointerdown", "pointerup", "mousedown", "mouseup", "click", "keydown", "keyup"]) {
  addEventListener(type, () => heard.push(type), true);
}</script>`;

inEachBrowser((stage) => {
  async function focusApp() {
    await stage.page.evaluate(() => document.querySelector("iframe").contentWindow.focus());
    await until(() => stage.evaluate(() => document.hasFocus()));
  }

  async function chord(modifier, key) {
    await stage.page.keyboard.down(modifier);
    await stage.page.keyboard.press(key);
    await stage.page.keyboard.up(modifier);
  }

  test("focus passes to the app, and Shift+Tab leads out again", async () => {
    await stage.run("<input autofocus>");
    await focusApp();
    await stage.page.keyboard.type("a\\b");
    await until(() => stage.evaluate(() => document.querySelector("input").value === "a\\b"));
    let presses = 0;
    await until(async () => {
      assert.ok(presses++ < 4, "the focus is trapped");
      await chord("Shift", "Tab");
      await stage.all("pong");
      return stage.page.evaluate(() => document.activeElement.id === "before");
    });
  });

  test("the shell's shortcuts come only from the keyboard", async () => {
    await stage.run(`x<script>addEventListener("keydown", (event) => event.stopImmediatePropagation(), true);
      dispatchEvent(new KeyboardEvent("keydown", { key: "k", ctrlKey: true }))</script>`);
    await focusApp();
    await stage.page.keyboard.press("\\");
    await chord("Control", ".");
    await chord("Control", "k");
    await until(async () => (await stage.received("shortcut")).length >= 3);
    assert.deepEqual(
      (await stage.all("shortcut")).map(({ action }) => action),
      ["gallery", "inspector", "task"],
    );
  });

  test("a click picks an element without the app noticing", async () => {
    await stage.run(PAGE);
    for (const [target, selector, html] of [
      ["button", "#m > p:nth-of-type(2) > button", '<button disabled="">Two</button>'],
      ["a", "body > a", '<a href="/x">Out</a>'],
    ]) {
      await stage.send({ type: "pick", on: true });
      await stage.click(target);
      const { element } = await stage.next("picked", ({ element }) => element.selector === selector);
      assert.equal(element.html, html);
    }
    assert.deepEqual([await stage.evaluate("() => heard"), await stage.all("open")], [[], []]);
    await stage.click("h1");
    await until(() => stage.evaluate("() => heard.includes('click')"));
    assert.equal((await stage.all("picked")).length, 2);
  });

  test("the keyboard picks too, and Escape gives up", async () => {
    await stage.run(PAGE);
    await focusApp();
    for (const keys of [
      ["Tab", "Tab", "Enter"],
      ["Tab", "ArrowUp", "Enter"],
      ["Tab", "Escape"],
    ]) {
      await stage.send({ type: "pick", on: true });
      await stage.all("pong");
      for (const key of keys) await stage.page.keyboard.press(key);
    }
    await stage.next("picked", ({ element }) => element === null);
    const picked = (await stage.all("picked")).map(({ element }) => element?.selector);
    assert.deepEqual(picked, ["#m > p:nth-of-type(1)", "#m", undefined]);
    assert.deepEqual(await stage.evaluate("() => [heard, document.querySelector('impromptu-outline')]"), [
      [],
      null,
    ]);
  });
});
