// A long chat, and a mission against its steps run one after another.
import { sleep } from "../tests/browser/runtime-support.js";
import { fenced } from "../tests/browser/support/product.js";
import { appOf, median, ms, repeat, withPerson } from "./support/timing.js";

export default async () => [...(await withPerson({}, longChat)), await withPerson({}, mission)];

async function longChat(person) {
  person.model.script.Builder = `Here are the figures.\n${fenced("openui", 'root = BarChart(["A", "B", "C"], [Series("Count", [3, 1, 2])])')}`;
  await person.mode("Chat");
  for (let turn = 0; turn < 200; turn++) await person.ask(`chart ${turn}`);
  const opens = await repeat(5, async () => {
    await person.page.reload();
    const { origin, shown } = await person.marks("shown");
    return shown - origin;
  });
  let frames = 0;
  for (let screen = 0; screen < 40; screen++) {
    await person.page.locator(".conversation").evaluate((list) => list.scrollBy(0, -1500));
    await sleep(100);
    frames = Math.max(frames, await person.page.locator(".frames iframe").count());
  }
  return [
    {
      measure: "A chat of 200 interface replies → an interface on screen",
      value: ms(median(opens)),
      target: "under 500 ms",
    },
    { measure: "The same, most frames alive while scrolling through it", value: frames, target: "bounded" },
  ];
}

async function mission(person) {
  const paced = (text) => ({ text, firstTokenMs: 500, charsPerSecond: 400, chunk: 8 });
  const searches = [{ name: "web.search", arguments: { query: "a subject" } }];
  await person.standIn(/wikipedia/, () => ({
    json: { query: { pages: [{ title: "Found", fullurl: "https://found.example" }] } },
  }));
  person.model.script = {
    Planner: '{"steps": ["One", "Two", "Three"]}',
    Director: paced(JSON.stringify({ metaphor: "word ".repeat(160) })),
    Researcher: ({ toolResults }) =>
      toolResults.length > 0 ? paced("A finding. ".repeat(60)) : { toolCalls: searches, firstTokenMs: 800 },
    Generator: paced(appOf(5000)),
  };
  const timed = async (start) => {
    await start();
    await sleep(300);
    const { enter, click, idle } = await person.idle().then(() => person.marks());
    return idle - Math.max(enter, click ?? 0);
  };
  const oneStep = await timed(() => person.send("one step"));
  await person.page.goto(`${person.home}#/`);
  await person.mode("Mission");
  await person.ask("three steps");
  const whole = await timed(() => person.click("Proceed"));
  return {
    measure: "A three-step mission with research",
    value: `${ms(whole)} (${Math.round((100 * whole) / (3 * oneStep))}%)`,
    baseline: `Three such turns: ${ms(3 * oneStep)}`,
    target: "under 75%",
  };
}
