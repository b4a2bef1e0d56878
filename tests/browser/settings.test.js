import assert from "node:assert/strict";
import { until } from "./runtime-support.js";
import { startModelServer } from "./support/model-server.js";
import { page, patch, story, useChromium } from "./support/product.js";

useChromium();

const KEY = "sk-test-CANARY";
const NO_MODEL = { config: null };

async function fill(person, server, key) {
  await person.label("Base URL").fill(server.baseUrl("openai-chat"));
  if (key) await person.label("API key").fill(key);
  await person.label("Model").fill("scripted");
}

story("without a model, Enter opens Settings and keeps the task", NO_MODEL, async (person) => {
  person.model.script.Generator = page("<p>First</p>");
  await person.send("my task");
  await fill(person, person.model, KEY);
  await person.click("List models");
  await person.reads("2 models to choose from");
  await person.click("Save");
  await person.task.press("Enter");
  await person.sees("First");
  assert.equal(person.requests("Generator")[0].headers.authorization, `Bearer ${KEY}`);
});

story("a key reaches only the address that it was entered for", NO_MODEL, async (person) => {
  const second = person.own(await startModelServer({ Editor: patch("First", "Second") }));
  await person.click("Settings");
  await fill(person, person.model, KEY);
  await person.click("Save");
  await person.draw("<p>First</p>");
  await person.click("Settings");
  await fill(person, second);
  await person.click("List models");
  await person.reads("2 models");
  await person.click("Save");
  await person.ask("change it");
  await person.sees("Second");

  const exported = await person.download(() => person.click("Export"));
  await person.click("Sessions");
  const backup = await person.download(() => person.click("Back up"));
  const places = {
    second: [second.requests, second.lookups],
    cookies: await person.context.cookies(),
    database: [await person.stored(), await person.stored("log")],
    frame: await person.inApp(() => [document.documentElement.outerHTML, agui]),
    files: [exported.content.toString(), backup.content.toString()],
  };
  for (const [name, place] of Object.entries(places)) assert.ok(!JSON.stringify(place).includes(KEY), name);
});

story("a key for this tab only is not in another tab", NO_MODEL, async (person) => {
  await person.click("Settings");
  await fill(person, person.model, KEY);
  await person.page.getByLabel("Remember the key").uncheck();
  await person.click("Save");
  const other = await person.inNewTab(person.home);
  await other.draw("<p>Other</p>");
  await person.draw("<p>Own</p>");
  assert.deepEqual(
    person.requests("Generator").map(({ headers }) => headers.authorization),
    [undefined, `Bearer ${KEY}`],
  );
});

story("each role has its model, and a session keeps those it began with", async (person) => {
  await person.click("Settings");
  await person.page.getByText("for each role").click();
  await person.label("Director uses").fill("scripted-small");
  await person.label("Generator effort").selectOption("high");
  await person.click("Save");
  await person.draw("<p>One</p>");
  assert.equal(person.requests("Director")[0].model, "scripted-small");
  assert.equal(person.requests("Generator")[0].body.reasoning_effort, "high");

  const session = person.page.url();
  await person.page.goto(person.home);
  await person.click("Settings");
  await person.label("Model").fill("another");
  await person.click("Save");
  await person.page.goto(session);
  await person.change("One", "Two");
  assert.equal(person.requests("Editor")[0].model, "scripted");
});

story("a model list that fails CORS names the server's setting", NO_MODEL, async (person) => {
  person.model.cors = false;
  await person.click("Settings");
  await person.click("Ollama");
  await person.label("Base URL").fill(person.model.baseUrl("ollama"));
  await person.click("List models");
  await person.reads("OLLAMA_ORIGINS");
  assert.ok(await person.label("Model").isEditable());
});

story("OpenRouter's sign-in comes back with a key and the task", NO_MODEL, async (person) => {
  let exchanged;
  await person.standIn("https://openrouter.ai/**", (request) => {
    const url = new URL(request.url());
    if (url.pathname !== "/auth") {
      exchanged = request.postDataJSON() ?? exchanged;
      return { json: { key: KEY, data: [] } };
    }
    const back = `${url.searchParams.get("callback_url")}?code=the-code`;
    return { contentType: "text/html", body: `<script>location = ${JSON.stringify(back)}</script>` };
  });
  await person.send("kept task");
  await person.click("OpenRouter");
  await person.click("Sign in with OpenRouter");
  await person.reads("Signed in to OpenRouter");
  await until(() => exchanged?.code === "the-code");
  assert.deepEqual([person.page.url(), await person.task.inputValue()], [person.home, "kept task"]);
  await person.click("Settings");
  assert.equal(await person.label("API key").inputValue(), KEY);
});
