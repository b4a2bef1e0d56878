// A whole turn against a real model server. The model is far too weak to make a good app.
import assert from "node:assert/strict";
import { startOllama } from "../browser/support/ollama.js";
import { story, useChromium } from "../browser/support/product.js";

useChromium();

story("a weak model's turn ends in a drawn page or a clear message", async (person) => {
  const ollama = person.own(await startOllama());
  person.configure({ provider: { protocol: "ollama", baseUrl: ollama.baseUrl, model: ollama.model } });
  await person.page.reload();
  await person.send("A tip calculator");
  await person.page.locator('main[aria-busy="false"]').waitFor({ timeout: 1_200_000 });

  const drawn = await person.page.locator("#stage iframe.shown").count();
  const message = await person.page.locator(".messages").innerText();
  console.log(drawn ? "It drew a page." : "It drew no page.", message);
  assert.ok(drawn === 1 || /The model replied|incomplete|context|empty/.test(message), message);
  const calls = Object.values(await person.stored("log")).map(JSON.parse);
  assert.ok(
    calls.some((call) => call.usage?.output > 0),
    "The server wrote nothing.",
  );
});
