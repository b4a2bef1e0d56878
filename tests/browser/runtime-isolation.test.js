// An app reaches neither the network nor the shell.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { createSocket } from "node:dgram";
import { test } from "node:test";
import { inEachBrowser, serve, sleep, until } from "./runtime-support.js";

/** A second server, which counts what reaches it. */
async function witness(t) {
  const seen = { requests: [], connections: 0, packets: 0 };
  const { server, origin, close } = await serve((request, response) => {
    seen.requests.push(request.url);
    response.setHeader("access-control-allow-origin", "*");
    response.setHeader("content-type", request.url.endsWith(".js") ? "text/javascript" : "text/css");
    response.end(request.url.endsWith(".js") ? "window.loaded = true" : "p{width:7px}");
  });
  server.on("connection", () => seen.connections++);
  server.on("upgrade", (request, socket) => {
    seen.requests.push(request.url);
    const key = `${request.headers["sec-websocket-key"]}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`;
    const accept = createHash("sha1").update(key).digest("base64");
    socket.on("error", () => {});
    t.after(() => socket.destroy());
    socket.write(
      `HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${accept}\r\n\r\n`,
    );
  });
  const udp = createSocket("udp4").on("message", () => seen.packets++);
  await new Promise((resolve) => udp.bind(0, "127.0.0.1", resolve));
  t.after(() => (close(), udp.close()));
  return { seen, origin, stun: `stun:127.0.0.1:${udp.address().port}` };
}

inEachBrowser((stage, { chromiumOnly, name }) => {
  test("no request leaves the app", async (t) => {
    const { seen, origin } = await witness(t);
    await stage.run(`<link rel="stylesheet" href="${origin}/a"><link rel="prefetch" href="${origin}/b">
      <style>@import "${origin}/c"; @font-face{font-family:x;src:url(${origin}/d)} p{font-family:x;background:url(${origin}/e)}</style>
      <p>x</p><img src="${origin}/f"><video src="${origin}/g"></video><iframe src="${origin}/h"></iframe>
      <object data="${origin}/i"></object><script src="${origin}/j.js"></script>
      <form method="post" action="${origin}/k"></form><a download href="${origin}/l" ping="${origin}/m">x</a>
      <script>for (const attempt of [
        () => fetch("${origin}/n"), () => navigator.sendBeacon("${origin}/o"), () => new EventSource("${origin}/p"),
        () => new WebSocket("${origin.replace("http", "ws")}/q"), () => import("${origin}/r.js"),
        () => new Worker(URL.createObjectURL(new Blob(['fetch("${origin}/s")']))),
        () => document.forms[0].submit(), () => document.links[0].click(),
      ]) Promise.try(attempt).catch(() => {})</script>`);
    await sleep(500);
    assert.deepEqual(seen.requests, []);
    if (name === "Chromium") assert.equal(seen.connections, 0);
    assert.deepEqual(await stage.all("navigated"), []);
  });

  test("a navigation is refused and reported", async (t) => {
    const { seen, origin } = await witness(t);
    for (const leave of [
      `<script>location = "${origin}/a"</script>`,
      `<meta http-equiv="refresh" content="0;${origin}/b">`,
    ]) {
      await stage.boot();
      await stage.stream(leave);
      await stage.send({ type: "close" });
      assert.equal(new URL((await stage.next("navigated")).url).origin, origin);
    }
    await sleep(300);
    assert.deepEqual(seen.requests, []);
    if (name === "Chromium") assert.equal(seen.connections, 0);
  });

  test("a document that the app makes is held as the app is", async (t) => {
    const { seen, origin } = await witness(t);
    const page = `<link rel="preconnect" href="${origin}"><img src="${origin}/a"><script>
      fetch("${origin}/b").catch(() => {}).then(() => {
        top.postMessage(window.origin, "*");
        location = "${origin}/c";
      })</script>`;
    await stage.run("<iframe></iframe>");
    await stage.page.evaluate(() =>
      addEventListener("message", ({ data }) => window.messages.push({ type: "origin", data })),
    );
    await stage.evaluate((page) => {
      const url = URL.createObjectURL(new Blob([page], { type: "text/html" }));
      document.querySelector("iframe").src = url;
      setTimeout(() => (location = url), 500);
    }, page);
    await stage.next("navigated");
    await until(async () => (await stage.received("origin")).length === 2);
    await sleep(300);
    assert.deepEqual(
      (await stage.received("origin")).map(({ data }) => data),
      ["null", "null"],
    );
    assert.deepEqual(seen.requests, []);
    if (name === "Chromium") assert.equal(seen.connections, 0);
  });

  test("WebRTC is absent", async () => {
    await stage.run("x");
    assert.deepEqual(
      await stage.evaluate(() => Object.getOwnPropertyNames(window).filter((name) => /RTC/.test(name))),
      [],
    );
  });

  test("the service worker's header stops WebRTC and preconnects", chromiumOnly, async (t) => {
    const { seen, origin, stun } = await witness(t);
    const dial = `const peer = new RTCPeerConnection({ iceServers: [{ urls: "${stun}" }] });
      peer.createDataChannel("x"); peer.setLocalDescription()`;
    await stage.run(`<link rel="preconnect" href="${origin}">x`);
    // The wrapper still has the constructor, and the app inherits its header.
    await stage.page.evaluate((dial) => window.frames[0].eval(dial), dial);
    await sleep(1000);
    assert.deepEqual(seen, { requests: [], connections: 0, packets: 0 });
    // The same code is heard from a page without the header.
    await stage.page.evaluate(dial);
    await until(() => seen.packets > 0);
  });

  test("a granted origin loads, and others still do not", async (t) => {
    const [granted, other] = [await witness(t), await witness(t)];
    await stage.run(
      `<link rel="stylesheet" href="${granted.origin}/a.css"><script src="${granted.origin}/b.js"></script><p>x</p>`,
      { allow: `${granted.origin} * http: ${other.origin}/path ${other.origin};img-src "${other.origin}"` },
    );
    const results = await stage.evaluate(
      async ([granted, other]) => [
        window.loaded,
        getComputedStyle(document.querySelector("p")).width,
        (await fetch(`${granted}/c`)).status,
        await new Promise((resolve) => {
          const socket = new WebSocket(`${granted.replace("http", "ws")}/d`);
          socket.onopen = socket.onerror = (event) => resolve(event.type);
        }),
        await fetch(`${other}/path`).catch((error) => error.name),
      ],
      [granted.origin, other.origin],
    );
    assert.deepEqual(results, [true, "7px", 200, "open", "TypeError"]);
    assert.deepEqual(other.seen.requests, []);
  });

  test("the shell and the wrapper are out of reach", async () => {
    await (await stage.openPage()).evaluate(() => (localStorage.key2 = document.cookie = "key=CANARY"));
    await stage.run("x");
    const results = await stage.evaluate(() =>
      [
        () => top.localStorage.key2,
        () => parent.localStorage.key2,
        () => parent.document.title,
        () => document.body.appendChild(document.createElement("iframe")).contentWindow.localStorage.key2,
        () => (top.location = "about:blank"),
        () => localStorage.length + document.cookie + window.origin + frameElement,
      ].map((attempt) => {
        try {
          return attempt();
        } catch (error) {
          return error.name;
        }
      }),
    );
    assert.deepEqual(results, [...Array(5).fill("SecurityError"), "0nullnull"]);
  });

  test("the wrapper starts only for a top-level parent of its own origin", async (t) => {
    const foreign = await serve((_, response) =>
      response.setHeader("content-type", "text/html").end("<body>"),
    );
    t.after(foreign.close);
    const startsFrom = (nested) =>
      stage.page.evaluate(
        async ([src, nested]) => {
          const add = (host, properties) =>
            new Promise((resolve) => {
              const frame = Object.assign(host.document.createElement("iframe"), properties);
              host.document.body.append(Object.assign(frame, { onload: () => resolve(frame.contentWindow) }));
            });
          const host = nested ? await add(window, { srcdoc: "<body>" }) : window;
          const wrapper = await add(host, { src });
          const start = `arguments[0].postMessage("start", "*", [new MessageChannel().port1, new MessageChannel().port1])`;
          new host.Function(start)(wrapper);
          await new Promise((resolve) => setTimeout(resolve, 500));
          return wrapper.length === 1;
        },
        [`${stage.site.origin}/site/frame.html`, nested],
      );
    await stage.openPage();
    assert.deepEqual([await startsFrom(false), await startsFrom(true)], [true, false]);
    await stage.page.goto(foreign.origin);
    assert.equal(await startsFrom(false), false);
  });
});
