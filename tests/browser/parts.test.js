import assert from "node:assert/strict";
import { until } from "./runtime-support.js";
import { gate, page, story, useChromium } from "./support/product.js";

useChromium();

const BRIEF = JSON.stringify({
  parts: ["first", "second", "third"].map((id) => ({ id, purpose: id })),
  state: { count: 5 },
});
const partOf = (request) => request.text.match(/^Part: (.+)$/m)?.[1];
// All three use the same class, id and names.
const part = (
  name,
  color,
) => `<p id=out class=note></p><button>Add in ${name}</button><style>.note{color:${color}}</style><script>
  const label = "${name}";
  function draw() { document.getElementById("out").textContent = label + " " + agui.getState().count }
  document.querySelector("button").onclick = () => agui.setState({ count: agui.getState().count + 1 });
  agui.onEvent(draw); draw();</script>`;

story(
  "parts are drawn side by side, work at once, and cannot collide",
  { config: { provider: { concurrency: 5 } } },
  async (person) => {
    const held = gate();
    const replies = {
      first: [part("first", "red")],
      second: [{ status: 429, headers: { "retry-after": "1" } }, `<div>${part("second", "blue")}`],
      third: [{ text: part("third", "green"), pause: { after: 0, until: held.until } }],
    };
    person.model.script = { Director: BRIEF, Generator: (request) => replies[partOf(request)].shift() };
    await person.send("three parts");
    await person.app.getByRole("button", { name: "Add in second" }).click();
    await person.sees("first 6");
    held.open();
    await person.idle();
    await person.page.reload();
    await person.sees("third 6");
    const colors = await person.inApp(() =>
      [...document.querySelectorAll("body > * > section > :is(p, div)")].map(
        (one) => getComputedStyle(one.querySelector("p") ?? one).color,
      ),
    );
    assert.deepEqual(colors, ["rgb(255, 0, 0)", "rgb(0, 0, 255)", "rgb(0, 128, 0)"]);
    assert.deepEqual(person.requests("Generator").map(partOf).sort(), ["first", "second", "second", "third"]);
  },
);

story("a server on this machine gets one request, unless the setting says otherwise", async (person) => {
  person.model.script = { Director: BRIEF, Generator: page("<p>Whole</p>") };
  await person.ask("three parts");
  assert.deepEqual(person.requests("Generator").map(partOf), [undefined]);
  await person.click("Settings");
  await person.label("Draw").selectOption("3");
  await person.click("Save");
  await person.click("Versions");
  await person.click("Regenerate");
  await until(() => person.requests("Generator").length === 4);
});
