import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { file, serveRecorded, story, useChromium } from "./support/product.js";

useChromium();

const shop = (origin) => `openapi: 3.1.0
info: {title: Shop API, version: "1"}
servers: [{url: "${origin}/v2"}]
security: [{key: []}]
components: {securitySchemes: {key: {type: apiKey, in: header, name: X-Key}}}
paths:
  /orders/{id}:
    put:
      operationId: rename
      parameters: [{name: id, in: path, required: true, schema: {type: string}}]
`;

story("an OpenAPI operation is a tool, and its credential stays in the shell", async (person) => {
  const api = person.own(await serveRecorded(() => '{"renamed": true}'));
  await person.openSettings("Tools");
  await person.label("Load a file").setInputFiles(file("shop.yaml", shop(api.origin)));
  await person.label("Token, key or user:password").fill("API-CANARY");
  await person.click("Add the API");
  await person.reads("Ready, with 1 tool");
  await person.page.reload();
  await person.draw("<p>Shop</p>");
  for (const choice of ["Dry run", "Allow"]) {
    const result = person.callTool("openapi.shop.rename", { id: "a/b" });
    await person.click(choice);
    if (choice === "Allow") assert.deepEqual(await result, { status: 200, json: { renamed: true } });
    else await person.reads(`PUT ${api.origin}/v2/orders/a%2Fb`);
  }
  assert.deepEqual(
    api.requests.map(({ url, headers }) => [url, headers["x-key"]]),
    [["/v2/orders/a%2Fb", "API-CANARY"]],
  );
  const elsewhere = [
    person.sent,
    await person.stored(),
    await person.stored("log"),
    await person.page.content(),
    await person.inApp(() => agui.tools),
  ];
  assert.doesNotMatch(JSON.stringify(elsewhere), /API-CANARY/);
});

story("a skill is read only when needed, its library runs, and the session keeps it", async (person) => {
  const parent = mkdtempSync(join(tmpdir(), "impromptu-skill-"));
  person.cleanups.push(() => rmSync(parent, { recursive: true }));
  const folder = join(parent, "gauges");
  mkdirSync(join(folder, "lib"), { recursive: true });
  writeFileSync(
    join(folder, "SKILL.md"),
    "---\nname: gauges\ndescription: House gauges\n---\nCall gauge(n) from lib/gauge.js.",
  );
  writeFileSync(join(folder, "lib", "gauge.js"), "window.gauge = (n) => `Gauge ±${n}`");
  await person.openSettings("Tools");
  await person.label("Add a skill's zip").setInputFiles(file("SKILL.md", "---\nname: broken\n---\n"));
  await person.alerted("description");
  await person.label("Add a skill's folder").setInputFiles(folder);
  await person.reads("House gauges");
  await person.click("Close");

  person.model.script.Researcher = [
    { toolCalls: [{ name: "skills.read", arguments: { skill: "gauges" } }] },
    "NONE",
  ];
  await person.draw(
    `<script src="skill://gauges/lib/gauge.js"></script><p id=out></p><script>out.textContent = gauge(7)</script>`,
  );
  await person.sees("Gauge ±7");
  assert.match(person.requests("Researcher")[0].text, /House gauges/);
  assert.doesNotMatch(person.requests("Researcher")[0].text, /Call gauge/);
  assert.match(person.requests("Generator")[0].text, /Call gauge/);

  await person.openSettings("Tools");
  await person.click("Remove");
  await person.button("Remove").waitFor({ state: "detached" });
  await person.page.reload();
  await person.sees("Gauge ±7");
  await person.click("Export");
  const { content } = await person.download(() => person.click("Download"));
  const before = person.page.url();
  await person.click("Sessions");
  await person.label("Import an app").setInputFiles(file("app.html", content));
  await person.page.waitForURL((url) => url.href !== before);
  await person.sees("Gauge ±7");
});

story("an app that calls the model in a loop is stopped at its allowance", async (person) => {
  person.model.script.Assistant = ['Here: ```json\n[{"a": 1}]\n```', "Hello"];
  await person.draw("<p>Loop</p>");
  assert.deepEqual(await person.callTool("llm.structured", { prompt: "x", schema_hint: "a list" }), {
    value: [{ a: 1 }],
  });
  const looping = person.inApp(async () => {
    const calls = Array.from({ length: 100 }, () => agui.callTool("llm.ask", { prompt: "again" }));
    return (await Promise.allSettled(calls)).filter((call) => call.value?.text === "Hello").length;
  });
  await person.reads("has made 10 paid calls");
  await person.click("Deny");
  assert.deepEqual([await looping, person.requests("Assistant").length], [9, 10]);

  await person.openSettings("Usage");
  await person.label("Output price of scripted").fill("1000000");
  await person.page.keyboard.press("Tab");
  await person.page.getByRole("row", { name: /^scripted 13 0 .*\$\d+\.0000/ }).waitFor();
  await person.page.getByRole("row", { name: /^llm.ask 9 0 \d+ ms/ }).waitFor();
});

story(
  "the model computes with code.run, and sees a result from private rows only if the person agrees",
  async (person) => {
    await person.attach(file("pay.csv", "name,amount\nZorblatt,4000\nQuexley,812\n"));
    const rounds = [
      "return [6 * 7, await fetch('http://127.0.0.1:9').then(() => 'online', () => 'offline')]",
      "throw table.rows[0].name",
      "return table.rows[0].amount + table.rows[1].amount",
    ];
    person.model.script.Researcher = ({ text, toolResults }) => {
      const code = rounds[toolResults.length];
      const file_id = toolResults.length > 0 ? text.match(/File "(.+?)"/)[1] : undefined;
      return code ? { toolCalls: [{ name: "code.run", arguments: { code, file_id } }] } : "Done";
    };
    person.model.script.Generator = "<p>Pay</p>";
    await person.send("total pay");
    await person.reads("Zorblatt");
    await person.click("Deny");
    await person.reads("4812");
    await person.click("Allow");
    await person.idle();
    assert.deepEqual(await person.inApp(() => agui.research.steps.map((step) => step.result)), [
      [42, "offline"],
      null,
      4812,
    ]);
    assert.doesNotMatch(person.sent, /Zorblatt/);
  },
);

story("the task tools and askApproval work", async (person) => {
  await person.draw("<p>Task</p>");
  await person.callTool("task.set_state", { patch: { done: 3 } });
  await person.callTool("task.log", { message: "from the app" });
  assert.deepEqual(await person.inApp(() => agui.getState()), { done: 3 });
  const answer = person.inApp(() => agui.askApproval("Archive all?", { count: 3 }));
  await person.reads("the app's own words");
  await person.click("Allow");
  assert.equal(await answer, true);
  await person.click("Inspector");
  await person.tab("Log");
  await person.reads("info: from the app");
});
