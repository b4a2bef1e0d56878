// Runs component apps on the real stage, with the kit as the shelf builds it.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach, before } from "node:test";
import { launch, serveShell, Stage, until } from "./runtime-support.js";

const root = join(import.meta.dirname, "../..");

export class KitStage extends Stage {
  #callsTaken = 0;

  /** The app's frame, for locators. */
  get frame() {
    return this.page.mainFrame().childFrames()[0].childFrames()[0];
  }

  role(role, name) {
    return this.frame.getByRole(role, { name, exact: true });
  }

  text(text) {
    return this.frame.getByText(text, { exact: true });
  }

  /** Boots, and writes the start of a document that has these shelf libraries. */
  async open({ libraries = ["kit"], head = "", width = 1000, colorScheme = "light", ...boot } = {}) {
    await this.openPage();
    await this.page.setViewportSize({ width, height: 800 });
    await this.page.emulateMedia({ colorScheme });
    this.page.setDefaultTimeout(15_000);
    this.#callsTaken = 0;
    await this.boot(boot);
    await this.stream(`<html lang="en"><title>App</title>${head}<body>`);
    for (const library of libraries) {
      const name = readdirSync(join(this.shelf, "shelf")).find((file) => file.startsWith(`${library}-`));
      const path = `shelf/${name}`;
      const face = library.startsWith("inter") && { family: "Inter", weight: "100 900", style: "normal" };
      await this.library({ path, ...(face && { face }) });
      if (!face) await this.send({ type: "write", html: `<script src="shelf://file/${path}#"></script>` });
    }
  }

  /** Hands a shelf file to the frame. */
  library(file) {
    return this.page.evaluate(
      ([file, bytes]) => window.send({ type: "library", file }, Uint8Array.fromBase64(bytes)),
      [file, readFileSync(join(this.shelf, file.path), "base64")],
    );
  }

  /** Starts an app. `define` and `app` are arrow functions that run in the frame. */
  async start({ define = () => {}, app = (App) => App, ...options }) {
    await this.open(options);
    await this.stream(`<script>
      class UI extends Kit.UI { define(ui) { (${define})(ui, Kit); } }
      Kit.start({ UI, App: (${app})(Kit.App) }).then((app) => (window.app = app));
    </script>`);
    await this.send({ type: "close" });
    // An app with files is ready only once the test has answered its reads.
    if (!options.agui?.files) await this.next("ready");
  }

  /** Waits for the oldest call that this has not yet given. Its `answer` and `refuse` play the shell. */
  async call() {
    const at = this.#callsTaken++;
    const { id, method, params } = await until(async () => (await this.received("call"))[at], "a call");
    return {
      asked: [method, params],
      answer: (value, bytes) => this.send({ type: "answer", id, value, error: null }, bytes),
      refuse: (error) => this.send({ type: "answer", id, value: null, error }),
    };
  }

  /** What the app has saved. */
  async saved() {
    return Object.assign({}, ...(await this.all("state")).map(({ patch }) => patch));
  }

  async errors() {
    return (await this.all("error")).map(({ message }) => message);
  }

  /** The rules that axe-core finds broken, with the first few places. */
  async violations() {
    await this.frame.evaluate(readFileSync(join(root, "node_modules/axe-core/axe.min.js"), "utf8"));
    return this.frame.evaluate(async () => {
      const { violations } = await window.axe.run(".kit", { iframes: false, preload: false });
      return violations
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .map(({ id, nodes }) => [
          id,
          ...nodes.slice(0, 5).map(({ html, any }) => `${html} ${any[0]?.message}`),
        ]);
    });
  }
}

export function kitStage() {
  const stage = new KitStage();
  before(async () => {
    stage.shelf = mkdtempSync(join(tmpdir(), "impromptu-kit-"));
    execFileSync(process.execPath, [join(root, "scripts/shelf.js"), stage.shelf]);
    stage.site = await serveShell();
    stage.browser = await launch("Chromium");
  });
  afterEach(() => stage.closePage());
  after(async () => {
    await stage.browser?.close();
    stage.site.close();
    rmSync(stage.shelf, { recursive: true });
  });
  return stage;
}
