// Ordinary HTML: links, history, forms, dialogs, downloads and the rest.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inEachBrowser, sleep, until } from "./runtime-support.js";

const SAVE = `<script>function save(name, click = (link) => link.click()) {
  const href = URL.createObjectURL(new Blob(["a,b"]));
  click(Object.assign(document.createElement("a"), { href, download: name }));
  URL.revokeObjectURL(href);
}
const dispatch = (link) => link.dispatchEvent(new MouseEvent("click"))</script>`;

inEachBrowser((stage, { chromiumOnly }) => {
  async function assertUnharmed() {
    await sleep(150);
    assert.deepEqual([...(await stage.all("navigated")), ...(await stage.all("error"))], []);
  }

  async function collect(type, handle = () => {}) {
    const seen = [];
    (await stage.openPage()).on(type, (event) => seen.push(event) && handle(event));
    return seen;
  }

  test("anchors scroll, and leave the shell's history alone", async () => {
    await stage.run(`<a id="stay" href="#">Top</a> <a id="go" href="#totals">Totals</a> <a id="self" href="">Self</a>
      <p style="height:3000px"></p><h2 id="totals">Totals</h2>`);
    const entries = await stage.page.evaluate(() => history.length);
    for (const link of ["#stay", "#self", "#go"]) await stage.click(link);
    await stage.next("view", ({ view }) => view.y > 2000 && view.hash === "#totals");
    assert.equal(await stage.evaluate(() => document.querySelector(":target").id), "totals");
    assert.equal(await stage.page.evaluate(() => history.length), entries);
    await assertUnharmed();
  });

  test("history and hash routing work", async () => {
    await stage.run(`<a href="#/link">x</a>`);
    const steps = await stage.evaluate(async () => {
      const steps = [];
      const after = async (type, action) => {
        const event = await new Promise(
          (resolve) => (addEventListener(type, resolve, { once: true }), action()),
        );
        steps.push([location.hash, type === "popstate" ? event.state : history.state]);
      };
      history.replaceState({ n: 0 }, "", location.pathname + "?q=1");
      history.pushState({ n: 1 }, "", "/items#one");
      history.pushState({ n: 2 }, "");
      await after("popstate", () => history.back());
      await after("hashchange", () => history.back());
      await after("hashchange", () => history.forward());
      await after("hashchange", () => (location.hash = "/set"));
      await after("hashchange", () => document.querySelector("a").click());
      await after("hashchange", () => history.go(-2));
      history.go(-9);
      return [...steps, history.length];
    });
    const one = ["#one", { n: 1 }];
    assert.deepEqual(steps, [one, ["", { n: 0 }], one, ["#/set", null], ["#/link", null], one, 4]);
    await assertUnharmed();
  });

  test("links out of the app go to the shell, unless the app handles them", async () => {
    const out = stage.site.origin;
    await stage.run(`<a id="a" href="${out}/a" target="_blank"><b>a</b></a>
      <a id="b" href="/about" onclick="event.stopPropagation()">b</a> <a id="c" href="${out}/c">c</a>
      <button onclick="window.open('${out}/d').focus(); Object.assign(document.createElement('a'), { href: '${out}/e' }).click()">d</button>
      <form action="${out}/f"><input name="action" value="a b"><button id="f">f</button></form>
      <script>addEventListener("click", (event) => event.target.id === "c" && event.preventDefault())</script>`);
    for (const target of ["b", "#b", "#c", "button", "#f"]) await stage.click(target);
    await assertUnharmed();
    assert.deepEqual(
      (await stage.all("open")).map(({ url }) => url.replace(out, "out")),
      ["out/a", "/about", "out/d", "out/e", "out/f?action=a+b"],
    );
  });

  test("addresses resolve against the page's own, and javascript: links run", async () => {
    await stage.run(`<a href="javascript:agui.toast('50%%20off'), 'text'">x</a>`);
    await stage.click("a");
    assert.equal((await stage.next("toast")).message, "50% off");
    const parts = await stage.evaluate(() => {
      window.open(new URL("/about?a=1", location.href));
      return [new URL("x:y", location.origin).protocol, new URL(location.href) instanceof URL];
    });
    assert.deepEqual(parts, ["x:", true]);
    assert.equal((await stage.next("open")).url, "/about?a=1");
    await assertUnharmed();
  });

  test("a data: address downloads", async () => {
    await stage.run(`<a download="note.txt" href="data:text/plain,wool">x</a>`);
    await stage.click("a");
    assert.equal(await until(() => stage.downloaded()["note.txt"]), "wool");
    await assertUnharmed();
  });

  test("forms submit to their handlers and never destroy the app", async () => {
    await stage.run(`<form onsubmit="window.prevented = event.defaultPrevented"><button id="a">a</button></form>
      <form method="post" action="/save"><button id="b">b</button></form>
      <dialog open><form method="dialog"><button id="c" value="yes">c</button></form></dialog>`);
    for (const button of ["#a", "#b", "#c"]) await stage.click(button);
    await stage.evaluate(() => document.forms[1].submit());
    await assertUnharmed();
    assert.deepEqual(
      await stage.evaluate(() => [window.prevented, document.querySelector("dialog").returnValue]),
      [false, "yes"],
    );
  });

  test("a dialog is announced while it blocks the app, and a flood is cut short", async () => {
    let announced;
    const dialogs = await collect("dialog", async (dialog) => {
      announced ??= stage.next("dialog");
      await announced;
      await dialog.accept();
    });
    await stage.run("x");
    const answers = await stage.evaluate(() => Array.from({ length: 50 }, () => confirm("Delete?")));
    assert.deepEqual([dialogs.length, answers.filter(Boolean).length], [10, 10]);
    assert.deepEqual(
      (await stage.all("dialog")).slice(0, 2).map(({ open }) => open),
      [true, false],
    );
  });

  test("a detached link downloads a Blob that is revoked at once, but not in a flood", async () => {
    const count = () => Object.keys(stage.downloaded()).length;
    await stage.run(`${SAVE}<button onclick="save('a.csv'); save('b.csv', dispatch)">x</button>`);
    await stage.click("button");
    await until(() => stage.downloaded()["a.csv"] === "a,b" && stage.downloaded()["b.csv"] === "a,b");
    await stage.evaluate(`async () => {
      for (let i = 0; i < 15; i++) {
        save(i + ".csv", i % 2 ? dispatch : undefined);
        await new Promise((resolve) => setTimeout(resolve, 120));
      }
    }`);
    await until(() => count() >= 10);
    await assertUnharmed();
    assert.equal(count(), 10);
  });

  test("a version on trial has no effects until it is committed or used", async () => {
    const dialogs = await collect("dialog", (dialog) => dialog.accept());
    const page = `${SAVE}<label for="box">x</label><input type="checkbox" id="box"><script>
      document.querySelector("label").click(); alert("Hello"); print(); save("a"); save("b", dispatch); window.open("/x");
      const copied = navigator.clipboard.writeText("x").then(() => "ignored")</script>`;
    await stage.run(page, { trial: true });
    assert.equal(await stage.evaluate("() => copied"), "ignored");
    await assertUnharmed();
    assert.deepEqual(
      [
        ...dialogs,
        ...Object.keys(stage.downloaded()),
        ...(await stage.all("dialog")),
        ...(await stage.all("open")),
      ],
      [],
    );
    await stage.send({ type: "commit" });
    assert.equal(await stage.evaluate(() => confirm("Now?")), true);
    await stage.run(page, { trial: true });
    await stage.click("input");
    assert.equal(await stage.evaluate(() => confirm("Now?")), true);
  });

  test("the clipboard, fullscreen, pointer lock and audio work on a click", async () => {
    const actions = {
      copy: "navigator.clipboard.writeText('wool')",
      audio: "new OfflineAudioContext(1, 800, 8000).startRendering()",
      lock: "Promise.resolve(this.requestPointerLock()).then(() => document.exitPointerLock())",
      full: "document.documentElement.requestFullscreen()",
    };
    const buttons = Object.entries(actions).map(
      ([id, action]) =>
        `<button id="${id}" onclick="${action}.then(() => agui.log('${id}', 'ok'), (e) => agui.log('${id}', e))">x</button>`,
    );
    await stage.run(`${buttons.join("")}<input>`);
    for (const id of Object.keys(actions)) {
      await stage.click(`#${id}`);
      assert.equal((await stage.next("log", ({ level }) => level === id)).message, "ok", id);
    }
  });

  test("a file picker hands over its file", chromiumOnly, async () => {
    await collect("filechooser", (chooser) =>
      chooser.setFiles({ name: "a.txt", mimeType: "text/plain", buffer: Buffer.from("wool") }),
    );
    await stage.run(`<input type="file" onchange="this.files[0].text().then(agui.toast)">`);
    await stage.click("input");
    assert.equal((await stage.next("toast")).message, "wool");
  });

  test("canvas, workers and WebAssembly work, and unusable features are absent", async () => {
    await stage.run("<canvas></canvas>");
    const results = await stage.evaluate(async () => {
      const canvas = document.querySelector("canvas");
      const image = new Image();
      image.src = URL.createObjectURL(await new Promise((resolve) => canvas.toBlob(resolve)));
      await image.decode();
      canvas.getContext("2d").drawImage(image, 0, 0);
      const script = (code) => URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
      const worker = new Worker(script(`importScripts("${script("self.n = 7")}"); postMessage(n)`));
      return [
        canvas.toDataURL().slice(0, 14),
        await new Promise(
          (resolve) => (worker.onmessage = worker.onerror = (event) => resolve(event.data ?? event.message)),
        ),
        (await import(script("export default 8"))).default,
        await (await fetch(script("9"))).text(),
        !!(await WebAssembly.compile(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0]))),
        ["indexedDB", "caches", "showSaveFilePicker"].filter((name) => name in window),
        "serviceWorker" in navigator,
      ];
    });
    assert.deepEqual(results, ["data:image/png", 7, 8, "9", true, [], false]);
  });

  test("WebGL draws", chromiumOnly, async () => {
    await stage.run("<canvas></canvas>");
    const pixel = await stage.evaluate(() => {
      const gl = document.querySelector("canvas").getContext("webgl");
      const pixel = new Uint8Array(4);
      gl.clearColor(0, 1, 0, 1);
      gl.clear(gl.COLOR_BUFFER_BIT);
      gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
      return [...pixel];
    });
    assert.deepEqual(pixel, [0, 255, 0, 255]);
  });
});
