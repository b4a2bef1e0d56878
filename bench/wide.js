// Every way in and out, on an ordinary session and on one ten times the size. Timed from the driver, so each
// figure includes some tens of milliseconds of its own.
import { file, patch } from "../tests/browser/support/product.js";
import { appOf, ms, withPerson } from "./support/timing.js";

const SIZES = [
  { bytes: 30_000, versions: 20, result: 100_000 },
  { bytes: 300_000, versions: 200, result: 1_000_000 },
];

export default async () => {
  const runs = [];
  for (const size of SIZES) runs.push(await withPerson({}, (person) => tour(person, size)));
  const [usual, large] = runs;
  const memory = large.memory.map((bytes) => (bytes / 1e6).toFixed(0)).join(", ");
  return [
    ...Object.keys(usual.times).map((name) => ({
      measure: `${name}: usual, and ten times that`,
      value: `${ms(usual.times[name])}, ${ms(large.times[name])}`,
    })),
    {
      measure: "The shell's memory after 50, 100, 150 and 200 turns on a 300 KB app",
      value: `${memory} MB`,
      target: "levels off",
    },
  ];
};

async function tour(person, { bytes, versions, result }) {
  const [times, memory] = [{}, []];
  const time = async (name, action) => {
    const began = performance.now();
    const outcome = await action();
    times[name] = performance.now() - began;
    return outcome;
  };
  const devtools = await person.context.newCDPSession(person.page);
  await person.context.addInitScript(() => {
    const { instantiateStreaming } = WebAssembly;
    WebAssembly.instantiateStreaming = (...given) =>
      instantiateStreaming(...given).then((made) => ((window.memory = made.instance.exports.memory), made));
  });
  await person.page.reload();

  const records = Array.from({ length: result / 50 }, (_, id) => ({
    id,
    name: `A record with the number ${id}`,
  }));
  await person.standIn(/data\.example/, () => ({ json: records }));
  const fetching = { toolCalls: [{ name: "web.fetch", arguments: { url: "https://data.example/all" } }] };
  person.model.script = {
    Researcher: [fetching, "Found."],
    Generator: appOf(bytes).replace("Title", "Title 0"),
  };
  await time("A first turn with a large tool result", () => person.ask("a list"));
  for (let version = 1; version <= versions; version++) {
    person.model.script.Editor = patch(`<h1>Title ${version - 1}<`, `<h1>Title ${version}<`);
    person.model.requests.length = 0;
    await time("The last of many changes", () => person.ask("next"));
    if (version % 50 === 0) {
      await devtools.send("HeapProfiler.collectGarbage");
      memory.push(
        (await devtools.send("Runtime.getHeapUsage")).usedSize +
          (await person.page.evaluate(() => window.memory.buffer.byteLength)),
      );
    }
  }
  await time("Reopening the session", () => person.page.reload().then(() => person.marks("shown", 10)));
  await time("The timeline, and a diff", async () => {
    await person.click("Versions");
    await person.page.getByText("What changed").first().click();
    await person.page.locator("ins").waitFor();
  });
  await time("Saving state from the app", () =>
    person.inApp(
      (length) => (
        agui.setState({ text: "x".repeat(length) }),
        agui.callTool("task.log", { message: "saved" })
      ),
      result,
    ),
  );
  await time("A share link", () =>
    person.click("Share").then(() => person.page.getByText(/Copy link|too long for a link/).waitFor()),
  );
  await person.page.keyboard.press("Escape");
  await person.click("Export");
  const exported = await time("Export", () => person.download(() => person.click("Download")));
  await person.openSettings("Audit log");
  await time("Searching the audit log", () =>
    person
      .label("Search the log")
      .fill("web.fetch")
      .then(() => person.reads("data.example")),
  );
  await person.page.keyboard.press("Escape");
  await person.click("Sessions");
  const backup = await time("Backup", () => person.download(() => person.click("Back up")));
  await person.click("Delete a list");
  await person.reads("Deleted");
  await time("Restore", () =>
    person
      .label("Restore a backup")
      .setInputFiles(backup.path)
      .then(() => person.reads("Restored 1")),
  );
  await time("Import", () =>
    person
      .label("Import an app")
      .setInputFiles(file("app.html", exported.content))
      .then(() => person.page.locator("iframe.shown").waitFor()),
  );
  return { times, memory };
}
