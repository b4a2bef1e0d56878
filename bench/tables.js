// Attaching a CSV through the shell, beside Papa Parse in the same browser.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sleep } from "../tests/browser/runtime-support.js";
import { SITE } from "../tests/browser/support/product.js";
import { median, ms, repeat, withPerson } from "./support/timing.js";

/** Neither side is timed while the person picks the file. */
const CHOOSING_MS = 1000;
const PAPA = readFileSync(createRequire(import.meta.url).resolve("papaparse"), "utf8");

export default async () => {
  const folder = mkdtempSync(join(tmpdir(), "impromptu-bench-"));
  try {
    return await withPerson({ context: { serviceWorkers: "block" } }, async (person) => {
      const rows = [];
      for (const megabytes of [10, 100]) {
        const path = join(folder, `orders-${megabytes}.csv`);
        writeFileSync(path, orders(megabytes * 1e6));
        rows.push(...(await compare(person, path, `${megabytes} MB CSV`)));
      }
      return rows;
    });
  } finally {
    rmSync(folder, { recursive: true });
  }
};

function orders(bytes) {
  let seed = 1;
  const random = (below) => (seed = (seed * 16807) % 2147483647) % below;
  const lines = ["id,placed,customer,city,units,price,paid,note"];
  for (let size = 0; size < bytes; size += lines.at(-1).length + 1) {
    const day = new Date(Date.UTC(2024, 0, 1 + random(900))).toISOString().slice(0, 10);
    const note = ["", '"left at door, rang twice"', "gift"][random(3)];
    const city = ["Lyon", "São Paulo", "Osaka", "Leeds"][random(4)];
    lines.push(
      [
        lines.length,
        day,
        `Customer ${random(50_000)}`,
        city,
        random(40),
        (random(99_999) / 100).toFixed(2),
        random(2) === 1,
        note,
      ].join(),
    );
  }
  return lines.join("\n");
}

async function compare(person, path, name) {
  const ours = await repeat(3, () => attach(person, path));
  const papa = await repeat(3, () => parseWithPapa(person, path));
  const [time, peer] = [median(ours.map((run) => run.time)), median(papa)];
  const longest = Math.max(0, ...ours.flatMap((run) => run.longTasks));
  return [
    {
      measure: `${name} → read and typed`,
      value: `${ms(time)} (${(peer / time).toFixed(1)} times as fast)`,
      baseline: `Papa Parse: ${ms(peer)}`,
      target: "2 times as fast",
    },
    {
      measure: `${name}, longest task in the shell`,
      value: longest ? ms(longest) : "under 50 ms",
      target: "under 50 ms",
    },
    {
      measure: `${name}, the worker's memory`,
      value: `${Math.round(ours[0].memory / 1e6)} MB`,
      target: "linear",
    },
  ];
}

async function attach(person, path) {
  // The worker reports its memory along with its result.
  person.overrides["table_worker_loader.js"] = `
    const { instantiateStreaming } = WebAssembly, post = postMessage; let memory;
    WebAssembly.instantiateStreaming = (...given) => instantiateStreaming(...given).then((made) => ((memory = made.instance.exports.memory), made));
    self.postMessage = (message, moved) => post([...message, undefined, { bytes: memory.buffer.byteLength }], moved);
    ${readFileSync(join(SITE, "table_worker_loader.js"))}`;
  await person.page.goto(person.home);
  await person.task.waitFor();
  const done = person.page.evaluate(() => {
    let [began, memory] = [0, 0];
    addEventListener("change", () => (began = performance.now()), true);
    window.Worker = class extends Worker {
      onmessage = this.addEventListener("message", ({ data }) => (memory = data.at(-1).bytes));
    };
    return new Promise((resolve) => {
      const check = () =>
        document.querySelector(".chip")?.textContent.includes("no rows") &&
        resolve({ time: performance.now() - began, memory });
      new MutationObserver(check).observe(document.body, {
        subtree: true,
        childList: true,
        characterData: true,
      });
    });
  });
  await person.marks();
  const [chooser] = await Promise.all([
    person.page.waitForEvent("filechooser"),
    person.label("Attach").click(),
  ]);
  await sleep(CHOOSING_MS);
  await chooser.setFiles(path);
  return { ...(await done), longTasks: (await person.marks()).longTasks };
}

async function parseWithPapa(person, path) {
  person.overrides["papa.html"] = `<input type=file><script>${PAPA}</script>`;
  await person.page.goto(`${person.home}papa.html`);
  await person.page.locator("input").setInputFiles(path);
  return person.page.evaluate(async () => {
    const began = performance.now();
    await new Promise((complete) =>
      window.Papa.parse(document.querySelector("input").files[0], {
        header: true,
        dynamicTyping: true,
        complete,
      }),
    );
    return performance.now() - began;
  });
}
