import assert from "node:assert/strict";
import { until } from "./runtime-support.js";
import { gate, page, story, useChromium } from "./support/product.js";

useChromium();

const plan = (...steps) => JSON.stringify({ steps: steps.map((step) => ({ detail: "Do it", ...step })) });
const stepOf = (request) => Number(request.text.match(/This is step (\d)/)[1]);
const THREE = plan({ title: "Explore" }, { title: "Compare" }, { title: "Pack" });
const ready = (person, step) => person.page.getByRole("button", { name: `${step} · ready` });

async function begin(person) {
  await person.mode("Mission");
  await person.ask("a trip north");
}

story("a three-step mission survives a reload and a failed step", async (person) => {
  await person.standIn(/wikipedia/, () => ({
    json: { query: { pages: [{ title: "Tromsø", fullurl: "https://t.example" }] } },
  }));
  const replies = {
    1: page("<h1>One</h1>"),
    2: { text: "<p>x</p>", pause: { after: 0, until: gate().until } },
    3: { status: 400, error: "Refused" },
  };
  person.model.script = {
    Planner: THREE,
    Researcher: (request) => {
      if (stepOf(request) > 1) return "NONE";
      return request.toolResults.length > 0
        ? "The fjord is 42 km long."
        : { toolCalls: [{ name: "web.search", arguments: { query: "north" } }] };
    },
    Generator: (request) => replies[stepOf(request)],
  };
  await begin(person);
  await person.label("Step").nth(1).fill("Compare ferries");
  await person.click("Proceed");
  await person.sees("One");
  await ready(person, 1).waitFor();
  await person.alerted("Refused");
  await person.reads(/[\d,]+ tokens/);
  await person.untilStored("Refused");

  await person.page.reload();
  await person.reads("Step 1 of 3");
  replies[2] = page("<h1>Two</h1>");
  replies[3] = page("<h1 id=out></h1><script>out.textContent = agui.research.sources[0].title</script>");
  await person.click("Retry");
  await person.sees("Tromsø");
  await person.reads("Step 3 of 3");
  await person.idle();
  await ready(person, 2).click();
  await person.sees("Two");
  assert.equal(person.requests("Director").length, 3);
  const second = person.requests("Generator").findLast((request) => stepOf(request) === 2);
  assert.match(second.text, /42 km[^]*Compare ferries/);
});

story("a finished step does not pull the person from the app they are using", async (person) => {
  const held = gate();
  person.model.script = {
    Planner: THREE,
    Generator: (request) =>
      stepOf(request) === 1 ? page("<input aria-label=Note>") : held.until.then(() => page("<h1>Later</h1>")),
  };
  await begin(person);
  await person.click("Proceed");
  await ready(person, 1).waitFor();
  await until(() => person.requests("Generator").length === 3);
  await person.app.getByLabel("Note").fill("typing");
  held.open();
  await ready(person, 3).waitFor();
  await person.reads("Step 1 of 3");
  assert.equal(await person.app.getByLabel("Note").inputValue(), "typing");
});

story("steps after a choice wait for it, and Stop cancels until Resume", async (person) => {
  let later = gate().until;
  person.model.script = {
    Planner: plan({ title: "Pick", choice: true }, { title: "Book" }, { title: "Pack" }),
    Generator: (request) =>
      stepOf(request) === 1 ? page(`<button onclick="agui.submit({city: 'Bodø'})">Choose</button>`) : later,
  };
  await begin(person);
  await person.click("Proceed");
  await person.reads("Go on without choosing");
  await person.idle();
  assert.equal(person.requests("Director").length, 1);
  await person.app.getByRole("button").click();
  await until(() => person.requests("Generator").length === 3);
  assert.match(person.requests("Generator")[1].text, /Result of "Pick": city: Bodø/);
  await person.click("Stop");
  await until(() =>
    person
      .requests("Generator")
      .slice(1)
      .every((request) => request.aborted),
  );
  later = page("<h1>Booked</h1>");
  await person.click("Resume");
  await person.sees("Booked");
});
