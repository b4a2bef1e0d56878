// The shell's own delays, against a scripted model.
import { sleep } from "../tests/browser/runtime-support.js";
import { patch } from "../tests/browser/support/product.js";
import { appOf, median, ms, repeat, withPerson } from "./support/timing.js";

const RUNS = 7;

export default () =>
  withPerson({}, async (person) => [
    ...(await drawing(person, 300_000)),
    ...(await drawing(person, 30_000)),
    ...(await changing(person)),
    await bridge(person),
    await reopening(person),
  ]);

async function drawing(person, bytes) {
  const text = appOf(bytes);
  const runs = await repeat(RUNS, async () => {
    await person.page.goto(`${person.home}#/`);
    person.model.script.Generator = {
      text,
      firstTokenMs: 500,
      charsPerSecond: bytes / 2,
      chunk: bytes / 1000,
    };
    await person.marks();
    await person.send("a list");
    const { shown, idle, longTasks } = await person.marks("idle");
    const { sent } = person.requests("Generator").at(-1);
    return { first: shown - sent[0].at, last: idle - sent.at(-1).at, task: Math.max(0, ...longTasks) };
  });
  const id = person.page.url().split("/").at(-1);
  const stored = Object.entries({ ...(await person.stored()), ...(await person.stored("summaries")) }).filter(
    ([key]) => key.startsWith(id),
  );
  const [size, longest] = [`${bytes / 1000} KB`, Math.max(...runs.map((run) => run.task))];
  return [
    {
      measure: `First bytes sent → content on the stage, ${size}`,
      value: ms(median(runs.map((run) => run.first))),
      target: "under 150 ms",
    },
    {
      measure: `Last byte sent → checked, stored and ready, ${size}`,
      value: ms(median(runs.map((run) => run.last))),
      target: "under 100 ms",
    },
    {
      measure: `Longest task in the shell during a turn, ${size}`,
      value: longest ? ms(longest) : "under 50 ms",
      target: "under 50 ms",
    },
    {
      measure: `Stored for a turn ÷ its text, ${size}`,
      value: (stored.flat().join("").length / text.length).toFixed(2),
      baseline: bytes > 100_000 ? "HUXForm: 383" : "HUXForm: 433",
      target: "under 3",
    },
  ];
}

async function changing(person) {
  const changes = await repeat(RUNS, async (run) => {
    const text = patch(run ? `<h1>Title ${run - 1}</h1>` : "<h1>Title</h1>", `<h1>Title ${run}</h1>`);
    person.model.script.Editor = { text, firstTokenMs: 500, charsPerSecond: 400, chunk: 4 };
    await person.send("change the title");
    const { enter, shown } = await person.marks("idle");
    return shown - enter;
  });
  const undos = await repeat(RUNS, async () => {
    await person.button("Undo").hover();
    await sleep(500);
    await person.click("Undo");
    const { click, shown } = await person.marks("shown");
    return shown - click;
  });
  return [
    {
      measure: "One-line change to 30 KB → on screen, at 500 ms and 400 characters a second",
      value: ms(median(changes)),
      baseline: "HUXForm: about 76 s",
      target: "under 2 s",
    },
    {
      measure: "Undo → on screen",
      value: ms(median(undos)),
      baseline: "HUXForm: has none",
      target: "under 100 ms",
    },
  ];
}

async function bridge(person) {
  // A frame's clock is too coarse for one call, so each sample is the mean of ten.
  const samples = await person.inApp(async () => {
    const samples = [];
    for (let sample = 0; sample < 50; sample++) {
      const began = performance.now();
      for (let call = 0; call < 10; call++) await agui.callTool("task.log", { message: "x" });
      samples.push((performance.now() - began) / 10);
    }
    return samples;
  });
  return {
    measure: "Bridge round trip, through the broker and the audit log",
    value: ms(median(samples)),
    target: "under 2 ms",
  };
}

async function reopening(person) {
  const starts = await repeat(RUNS, async () => {
    await sleep(500);
    await person.page.reload();
    const { origin, shown } = await person.marks("shown");
    return shown - origin;
  });
  return {
    measure: "Warm start → a reopened app on screen",
    value: ms(median(starts)),
    target: "under 200 ms",
  };
}
