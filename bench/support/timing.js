// Clocks inside the page, so that the driver's own delay is in no figure. All times are epoch milliseconds.
import { launch } from "../../tests/browser/runtime-support.js";
import { Person } from "../../tests/browser/support/product.js";

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
export const ms = (value) => `${value < 10 ? value.toFixed(1) : Math.round(value).toLocaleString("en")} ms`;

export async function repeat(times, measure) {
  const results = [];
  for (let run = 0; run < times; run++) results.push(await measure(run));
  return results;
}

function installClocks() {
  if (window !== top) return;
  const now = () => performance.timeOrigin + performance.now();
  const marks = (window.marks = { longTasks: [] });
  addEventListener(
    "keydown",
    (event) => event.key === "Enter" && Object.assign(marks, { enter: now(), shown: 0, idle: 0 }),
    true,
  );
  addEventListener("click", () => Object.assign(marks, { click: now(), shown: 0, cards: 0 }), true);
  new MutationObserver((changes) => {
    for (const { target, attributeName } of changes) {
      if (attributeName === "class" && target.matches("iframe.shown")) marks.shown ||= now();
      if (attributeName === "aria-busy" && target.ariaBusy === "false") marks.idle = now();
    }
    if (document.querySelector("dialog .cover")) marks.cards ||= now();
  }).observe(document, { subtree: true, childList: true, attributeFilter: ["class", "aria-busy"] });
  new PerformanceObserver((list) =>
    marks.longTasks.push(...list.getEntries().map((task) => task.duration)),
  ).observe({ type: "longtask" });
}

/** Runs `measure` with a fresh browser at the home page. `person.marks(name)` waits for that mark and gives all. */
export async function withPerson(options, measure) {
  const browser = await launch("Chromium");
  const person = await Person.arrive(browser, options);
  try {
    await person.context.addInitScript(installClocks);
    await person.page.reload();
    await person.started();
    person.marks = async (name, polling = 200) => {
      if (name)
        await person.page.waitForFunction((name) => window.marks[name], name, { polling, timeout: 600_000 });
      return person.page.evaluate(() => ({
        ...window.marks,
        origin: performance.timeOrigin,
        longTasks: window.marks.longTasks.splice(0),
      }));
    };
    return await measure(person);
  } finally {
    await person.leave();
    await browser.close();
  }
}

/** An app of about this size, with markup, styles and a script. */
export function appOf(bytes) {
  const rows = Array.from(
    { length: bytes / 100 },
    (_, at) => `<li class=row><b>Item ${at}</b> <span>is one of the things on this list</span></li>`,
  );
  const data = JSON.stringify(Array.from({ length: bytes / 25 }, (_, at) => at * 7));
  return `<body>\n<h1>Title</h1>\n<style>.row{display:flex;gap:8px}</style>\n<ul>\n${rows.join("\n")}\n</ul>\n<script>\nconst data = ${data};\ndocument.title = data.length;\n</script>\n</body>`;
}
