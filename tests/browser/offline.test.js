import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { until } from "./runtime-support.js";
import { SITE, gate, page, story, useChromium } from "./support/product.js";

useChromium();

const cached = (person) =>
  person.page.evaluate(async () => {
    const requests = await Promise.all(
      (await caches.keys()).map(async (name) => (await caches.open(name)).keys()),
    );
    return requests.flat().map(({ url }) => url);
  });
const untilKept = (person) =>
  until(
    async () =>
      (await cached(person)).filter((url) => /_bg\.wasm|index\.html|export\.html|impromptu-\w+\.js/.test(url))
        .length >= 4,
  );

story(
  "with the site gone, the shell starts, an app opens with its library, and a local model works",
  { prefix: "/sub/" },
  async (person) => {
    await person.draw(
      `<script src="https://cdn.jsdelivr.net/npm/d3@7"></script><h1>One</h1><p id=out></p><script>out.textContent = "sum " + d3.sum([1, 2])</script>`,
    );
    await untilKept(person);
    person.site.close();
    await person.page.reload();
    await person.sees("sum 3");
    await person.change("One", "Two");
    await person.sees("Two");
    assert.ok((await cached(person)).every((url) => url.startsWith(person.home)));
  },
);

story("an update waits for the turn and for other tabs, and then comes whole", async (person) => {
  await untilKept(person);
  const held = gate();
  person.model.script.Generator = {
    text: page("<p>Undisturbed</p>"),
    pause: { after: 5, until: held.until },
  };
  await person.send("slow");

  const hash = (text) => createHash("sha256").update(text).digest("base64");
  const old = readFileSync(join(SITE, "index.html"), "utf8");
  const fresh = old.replace("<html", "<html data-build=new");
  person.overrides["index.html"] = fresh;
  person.overrides["sw.js"] = readFileSync(join(SITE, "sw.js"), "utf8").replace(hash(old), hash(fresh));
  await person.page.evaluate(async () => (await navigator.serviceWorker.ready).update().then(() => {}));
  await person.reads("A new version of Impromptu is ready");
  const other = await person.inNewTab(person.home);
  assert.equal(await other.page.locator("html[data-build]").count(), 0);
  await other.page.close();
  held.open();
  await person.idle();

  await until(async () => {
    await person.page.reload().catch(() => {});
    await person.started();
    return person.page.locator("html[data-build=new]").count();
  });
  await person.sees("Undisturbed");
});

story("the site can be installed, and takes text and files that are shared to it", async (person) => {
  await untilKept(person);
  const devtools = await person.context.newCDPSession(person.page);
  const { installabilityErrors } = await devtools.send("Page.getInstallabilityErrors");
  assert.deepEqual(
    installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito"),
    [],
  );

  person.overrides["sender.html"] =
    `<!doctype html><form method=post action=share enctype=multipart/form-data><input name=text value="Chart this"><input type=file name=files><button>Send</button></form>`;
  await person.page.goto(`${person.home}sender.html`);
  await person.page
    .locator("[type=file]")
    .setInputFiles({ name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from("Hi") });
  await person.click("Send");
  await person.reads("notes.txt");
  assert.deepEqual([await person.task.inputValue(), person.model.requests], ["Chart this", []]);
});

story(
  "typing and Enter are kept while the wasm loads",
  { context: { serviceWorkers: "block" } },
  async (person) => {
    const held = gate();
    await person.context.route(/_bg\.wasm/, (route) => held.until.then(() => route.continue()));
    await person.page.reload({ waitUntil: "domcontentloaded" });
    await person.task.fill("typed early");
    await person.task.dispatchEvent("keydown", { key: "Enter", isComposing: true });
    assert.notEqual(await person.page.locator("main").getAttribute("aria-busy"), "true");
    await person.task.press("Enter");
    assert.equal(await person.page.locator("main").getAttribute("aria-busy"), "true");
    held.open();
    await until(() => person.requests("Director")[0]?.text.includes("typed early"));
  },
);
