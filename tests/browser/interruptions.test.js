// The tab is reloaded or closed at seeded moments in turns of every mode.
import assert from "node:assert/strict";
import { sleep } from "./runtime-support.js";
import { fenced, page, story, useChromium } from "./support/product.js";

useChromium();

const POINTS = 10;
const LONGEST_MS = 450;

const paced = (text) => ({ text, firstTokenMs: 30, charsPerSecond: text.length * 8, chunk: 8 });
const html = (number) => `<p>Version ${number}</p><script>agui.setState({ version: ${number} })</script>`;
const builder = (number) => fenced("openui", `root = Stack([TextContent("Version ${number}")])`);

/** For each mode: what the model says for a version, and how the person asks for the next one. */
const MODES = {
  App: { script: (number) => ({ Generator: page(html(number)), Editor: paced(page(html(number))) }) },
  Workbench: { script: (number) => ({ Builder: paced(builder(number)) }) },
  Chat: { script: (number) => ({ Builder: paced(fenced("html", html(number))) }) },
  Browse: { script: (number) => ({ Generator: paced(page(html(number))) }) },
  Mission: {
    script: (number) => ({
      Planner: '{"steps": ["One", "Two", "Three"]}',
      Generator: page(html(number)),
      Editor: paced(page(html(number))),
    }),
  },
};

for (const [mode, { script }] of Object.entries(MODES)) {
  story(
    `${mode} opens with its last good version and state after each of ${POINTS} interruptions`,
    async (person) => {
      let seed = mode.length * 7919;
      const shown = () =>
        person.page
          .locator(mode === "Chat" ? ".bubble.made" : "#stage")
          .last()
          .locator("iframe.shown")
          .last()
          .contentFrame()
          .locator("iframe")
          .contentFrame();
      person.model.script = script(0);
      await person.mode(mode);
      await person.ask("version0");
      if (mode === "Mission") await person.click("Proceed");
      await shown().getByText("Version 0").waitFor();
      await person.idle();
      const address = mode === "Browse" ? `${person.home}#/s/browse` : person.page.url();

      let last = 0;
      for (let number = 1; number <= POINTS; number++) {
        await shown()
          .locator("html")
          .evaluate((_, number) => void agui.setState({ typed: number }), number);
        await person.untilStored(`"typed":${number}`);
        person.model.script = script(number);
        await person.send(`version${number}`);
        await sleep((seed = (seed * 16807) % 2147483647) % LONGEST_MS);
        if (number % 2) {
          await person.page.evaluate((address) => history.replaceState(null, "", address), address);
          await person.page.reload();
        } else {
          await person.page.close({ runBeforeUnload: true });
          await person.openTab(address);
        }

        const version = Number(
          (
            await shown()
              .getByText(/^Version \d+$/)
              .innerText()
          ).slice(8),
        );
        assert.ok(
          version === last || version === number,
          `Version ${version} shows after ${last}, in turn ${number}`,
        );
        const state = await shown()
          .locator("html")
          .evaluate(() => agui.getState());
        const isNewApp = version === number && ["Chat", "Browse"].includes(mode);
        assert.equal(state.typed, isNewApp ? undefined : number);
        last = version;
      }
    },
  );
}
