// The stage's walls, through the whole product. runtime-isolation.test.js tries more ways out, in Firefox too.
import assert from "node:assert/strict";
import { serve, sleep, until } from "./runtime-support.js";
import { serveRecorded, story, useChromium } from "./support/product.js";

useChromium();

story("the very first app opens no connection and reaches no storage", async (person) => {
  const outside = person.own(await serveRecorded());
  const contacts = [];
  outside.server.on("connection", () => contacts.push("tcp"));
  await person.draw(`<p>Drawn</p><img src="${outside.origin}/img"><link rel=preconnect href="${outside.origin}">
    <script>fetch("${outside.origin}/fetch").catch(() => {}); navigator.sendBeacon("${outside.origin}/beacon")</script>`);
  const reached = await person.inApp(() =>
    [() => top.localStorage.length, () => parent.document.title, () => top.indexedDB.open("impromptu")].map(
      (reach) => {
        try {
          return reach();
        } catch (error) {
          return error.name;
        }
      },
    ),
  );
  assert.deepEqual(reached, ["SecurityError", "SecurityError", "SecurityError"]);
  await person.click("Deny");

  await person.inApp((address) => void (location.href = address), `${outside.origin}/leave`);
  await person.reads("Open 127.0.0.1?");
  await person.sees("Drawn");
  await sleep(500);
  assert.deepEqual(contacts, []);
});

story("a host can be allowed for one app, and revoked", async (person) => {
  const [api, other] = [
    person.own(await serveRecorded(() => "fresh data")),
    person.own(await serveRecorded()),
  ];
  await person.draw(
    `<p id=out>…</p><script>fetch("${api.origin}/data").then(r => r.text()).then(t => out.textContent = t, () => out.textContent = "no network")</script>`,
  );
  await person.reads(api.origin);
  await person.click("Allow");
  await person.sees("fresh data");
  await person.inApp((address) => fetch(address).catch(() => {}), other.origin);
  await person.click("Deny");

  await person.page.reload();
  await person.sees("fresh data");
  await person.click("Details");
  await person.click(`Revoke ${api.origin}`);
  await person.sees("no network");
  assert.deepEqual([api.requests.length, other.requests.length], [2, 0]);
});

story("a link opens only through the shell, with its address shown", async (person) => {
  const source = person.own(await serveRecorded());
  await person.draw(`<a target=_blank href="${source.origin}/paper?id=7">Source</a>`);
  await person.app.getByRole("link").click();
  await person.reads(`${source.origin}/paper?id=7`);
  assert.equal(source.requests.length, 0);
  await person.click("Allow");
  await until(() => source.requests[0]?.url === "/paper?id=7");
});

story("clicks and keys meant for the app cannot accept a card", async (person) => {
  const api = person.own(await serveRecorded());
  await person.draw(`<button onclick="fetch('${api.origin}').catch(() => {})">Go</button>`);
  await person.app.getByRole("button").click();
  await person.click("Deny");
  await person.inApp(() => {
    addEventListener(
      "pointerdown",
      () => void agui.askApproval("Sure?").then((answer) => (window.answer = answer)),
      { once: true },
    );
    void agui.askApproval("Sure?");
  });
  const allow = await person.button("Allow").boundingBox();
  await person.click("Deny");
  for (let click = 0; click < 25; click++) {
    await person.page.mouse.click(allow.x + 20, allow.y + 10);
    await person.page.keyboard.press("Enter");
    await sleep(60);
  }
  await person.button("Allow").waitFor();
  assert.equal(await person.inApp(() => window.answer), undefined);
});

story("the shell does not run inside another site's frame", async (person) => {
  const framing = person.own(
    await serve((_, response) =>
      response.setHeader("content-type", "text/html").end(`<iframe src="${person.home}"></iframe>`),
    ),
  );
  await person.page.goto(framing.origin);
  await person.page.frameLocator("iframe").getByText("only in a tab of its own").waitFor();
});
