// `window.agui`, storage and cookies.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inEachBrowser } from "./runtime-support.js";

inEachBrowser((stage) => {
  const saved = async (area) =>
    Object.fromEntries(
      (await stage.all("storage")).flatMap((message) =>
        message.area === area ? Object.entries(message.changes) : [],
      ),
    );

  test("saved data is there for the first statement", async () => {
    await stage.run(
      `<script>localStorage.n = +(localStorage.n || 0) + 1;
      document.write([localStorage.n, sessionStorage.tab, document.cookie, agui.getState().sheep])</script>`,
      {
        data: { local: { n: "4" }, cookies: { a: "b" }, state: { sheep: 9 } },
        view: { session: { tab: "two" } },
      },
    );
    await stage.evaluate(() => document.body.append("!"));
    assert.deepEqual(await saved("local"), { n: "5" });
    assert.match(await stage.evaluate(() => document.documentElement.innerText), /5,two,a=b,9/);
  });

  test("storage behaves as the browser's own does", async () => {
    const exercise = () => {
      localStorage.clear();
      localStorage.a = { b: 1 };
      localStorage.setItem("gone", null);
      const seen = [localStorage.gone, "gone" in localStorage, localStorage.key(9), localStorage.length];
      delete localStorage.gone;
      seen.push(localStorage.getItem("gone"), typeof localStorage.gone, localStorage.key(0));
      seen.push(Object.entries(localStorage), JSON.stringify(localStorage), { ...localStorage });
      localStorage.setItem("getItem", "shadow");
      seen.push(localStorage.getItem("getItem"), localStorage instanceof Storage, String(localStorage));
      seen.push(Object.hasOwn(localStorage, "a"), sessionStorage.length);
      const listed = [];
      for (const key in localStorage)
        if (Object.hasOwn(localStorage, key) && key !== "getItem") listed.push(key);
      return [...seen, listed];
    };
    await stage.run("x");
    assert.deepEqual(await stage.evaluate(exercise), await stage.page.evaluate(exercise));
    assert.deepEqual(await saved("local"), { a: "[object Object]", gone: null, getItem: "shadow" });
  });

  test("storage and state refuse more than 5 million characters, and keep what they had", async () => {
    await stage.run("x");
    const outcomes = await stage.evaluate(() =>
      [
        () => localStorage.setItem("k", "x".repeat(4_999_999)),
        () => localStorage.setItem("l", ""),
        () => localStorage.setItem("k", "short"),
        () => agui.setState({ kept: 1 }),
        () => agui.setState({ kept: 2, big: "x".repeat(5_000_000) }),
        () => agui.setState({ deep: JSON.parse("[".repeat(200) + "]".repeat(200)) }),
        () => agui.setState("text"),
      ].map((attempt) => {
        try {
          return attempt() ?? "ok";
        } catch (error) {
          return error.name;
        }
      }),
    );
    assert.deepEqual(outcomes, [
      "ok",
      "QuotaExceededError",
      "ok",
      "ok",
      "QuotaExceededError",
      "RangeError",
      "TypeError",
    ]);
    assert.deepEqual(await stage.evaluate(() => [{ ...localStorage }, agui.getState()]), [
      { k: "short" },
      { kept: 1 },
    ]);
  });

  test("an app that saves without pause stays under 200 messages a second and loses nothing", async () => {
    await stage.run("x");
    const { count, seconds } = await stage.evaluate(async () => {
      const { port1, port2 } = new MessageChannel();
      const start = performance.now();
      let count = 0;
      while (performance.now() - start < 1000) {
        localStorage.n = sessionStorage.n = ++count;
        document.cookie = `n=${count}`;
        agui.setState({ n: count });
        agui.log("info", count);
        await new Promise((resolve) => ((port1.onmessage = resolve), port2.postMessage(0)));
      }
      await new Promise((resolve) => setTimeout(resolve, 100));
      return { count, seconds: (performance.now() - start) / 1000 };
    });
    assert.ok((await stage.page.evaluate(() => window.messages.length)) < 200 * seconds);
    assert.deepEqual((await stage.received("state")).at(-1).patch, { n: count });
    for (const area of ["local", "session", "cookies"])
      assert.deepEqual(await saved(area), { n: String(count) });
  });

  test("what is saved just before a reload arrives", async () => {
    await stage.run(
      `<button onclick="localStorage.a = 1; setTimeout(() => { localStorage.a = 2; location.reload() })">x`,
    );
    await stage.click("button");
    assert.deepEqual(await stage.next("navigated"), { type: "navigated", url: null });
    assert.deepEqual((await stage.received("storage")).at(-1).changes, { a: "2" });
  });

  test("half a surrogate pair never reaches the shell", async () => {
    await stage.run("x<script>localStorage['k\\ud83d'] = '😀'.slice(1) + '😀' + '\\\\ud83d'</script>");
    assert.deepEqual(await saved("local"), { "k\ufffd": "\ufffd😀\\ud83d" });
  });

  test("cookies are set, replaced, expired and carried over", async () => {
    await stage.run("x", { data: { cookies: { old: "1;1000" } } });
    const jar = await stage.evaluate(() => {
      for (const cookie of [
        "a=1",
        "b=x=y; Max-Age=900; path=/",
        "a=2",
        "c=3",
        "c=; expires=Thu, 01 Jan 1970 00:00:00 GMT",
      ]) {
        document.cookie = cookie;
      }
      return document.cookie;
    });
    assert.equal(jar, "a=2; b=x=y");
    const cookies = Object.fromEntries(
      Object.entries(await saved("cookies")).filter(([, value]) => value !== null),
    );
    await stage.run("x", { data: { cookies } });
    assert.equal(await stage.evaluate(() => document.cookie), jar);
  });

  test("state merges at once, and listeners hear of changes from both sides", async () => {
    await stage.run(
      `x<script>const heard = []; const stop = agui.onTaskUpdate((event) => {
        if (event.type === "state_patch") { heard.push(event.patch); agui.setState(event.patch); }
      })</script>`,
      { data: { state: { a: 1, b: 1 } } },
    );
    const merged = await stage.evaluate(
      () => (agui.setState({ a: 1, b: new Date(0), c: undefined }), agui.getState()),
    );
    const patch = { b: "1970-01-01T00:00:00.000Z", c: null };
    assert.deepEqual(merged, { a: 1, ...patch });
    await stage.send({ type: "event", event: { type: "state_patch", patch: { a: 2 } } });
    assert.deepEqual(await stage.evaluate("() => (stop(), [heard, agui.getState().a])"), [
      [patch, { a: 2 }],
      2,
    ]);
    assert.deepEqual(await stage.all("state"), [{ type: "state", patch }]);
  });

  test("calls carry their arguments by name and settle by id", async () => {
    await stage.boot();
    await stage.stream(`x<script>const results = Promise.allSettled([
      agui.callTool("web.search"), agui.searchTools("rain"), agui.readFile("f"), agui.uploadFile(new File(["abc"], "a.txt")),
      agui.evolve("bigger"), agui.submit({ a: 1 }), agui.askApproval("Send", { to: "x" }), agui.readTable("f")]);
      agui.log("warn", { a: 1 }); agui.toast("Saved", "success")</script>`);
    await stage.next("toast");
    const calls = await stage.all("call");
    assert.deepEqual(
      calls.map(({ method, params }) => [method, params]),
      [
        ["callTool", { name: "web.search", params: {} }],
        ["callTool", { name: "tools.discover", params: { query: "rain" } }],
        ["readFile", { id: "f" }],
        ["uploadFile", { name: "a.txt" }],
        ["evolve", { note: "bigger" }],
        ["submit", { values: { a: 1 }, message: null }],
        ["askApproval", { label: "Send", details: { to: "x" } }],
        ["readTable", { id: "f", sheet: null }],
      ],
    );
    assert.equal(calls[3].attachedBytes, 3);
    const trailer = Buffer.from('{"rowCount":1,"columns":[{"name":"ok","type":"boolean","at":0}]}');
    await stage.send({ type: "answer", id: 8, value: null, error: null }, [
      1,
      ...trailer,
      trailer.length,
      0,
      0,
      0,
    ]);
    for (let id = 7; id > 0; id--)
      await stage.send({ type: "answer", id, value: id, error: id === 1 ? "Denied" : null });
    await stage.send({ type: "files", files: [{ id: "g" }] });
    assert.deepEqual(
      await stage.evaluate(
        "async () => [agui.files, ...(await results).map((r) => r.value ?? String(r.reason))]",
      ),
      [
        [{ id: "g" }],
        "Error: Denied",
        2,
        3,
        4,
        5,
        6,
        7,
        { columns: [{ name: "ok", type: "boolean" }], rows: [{ ok: true }] },
      ],
    );
    assert.deepEqual(await stage.all("log"), [{ type: "log", level: "warn", message: '{"a":1}' }]);
    assert.deepEqual(await stage.all("toast"), [{ type: "toast", message: "Saved", kind: "success" }]);
  });
});
