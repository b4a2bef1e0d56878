// The wait for a whole app: model-written replies to our real requests, replayed in real time, beside the
// sizes of the same model's replies to HUXForm's. docs/performance.md has the method.
import { existsSync, readFileSync } from "node:fs";
import { file } from "../tests/browser/support/product.js";
import { withPerson } from "./support/timing.js";

const FIRST_TOKEN_MS = 500;
const CHARACTERS_A_SECOND = 400;

const read = (path) => JSON.parse(readFileSync(new URL(path, import.meta.url), "utf8"));
const TASKS = read("recordings/tasks.json");
const seconds = (milliseconds) => `${(milliseconds / 1000).toFixed(1)} s`;
const writing = (characters) => FIRST_TOKEN_MS + (1000 * characters) / CHARACTERS_A_SECOND;
const sum = (values) => values.reduce((total, value) => total + value, 0);
const against = (ours, theirs) => ({
  value: `${seconds(ours)} (${(theirs / ours).toFixed(1)} times sooner)`,
  baseline: seconds(theirs),
});

export default async () => {
  const rows = [];
  for (const task of TASKS)
    rows.push(
      ...(await withPerson({ config: { provider: { concurrency: 5 } } }, (person) => replay(person, task))),
    );
  return rows;
};

function play(person, { replies, samples = {} }) {
  const output = [];
  const answer = (request) => {
    const reply = replies[request.text.match(/^Part: .+$/m)?.[0] ?? request.role].shift();
    const isText = typeof reply === "string";
    output.push((isText ? reply : JSON.stringify(reply)).length);
    if (!isText) return { toolCalls: reply, firstTokenMs: writing(output.at(-1)) };
    // A file gets a new id in every session.
    const text = reply.replaceAll("{{file id}}", request.text.match(/^File "(.+?)"/m)?.[1]);
    return { text, firstTokenMs: FIRST_TOKEN_MS, charsPerSecond: CHARACTERS_A_SECOND, chunk: 8 };
  };
  person.model.script = { Director: answer, Researcher: answer, Generator: answer, Editor: answer };
  const sample = (request) => Object.entries(samples).find(([piece]) => request.url().includes(piece))?.[1];
  return person
    .standIn(/^https:/, (request) => (sample(request) ? { json: sample(request) } : { status: 503 }))
    .then(() => output);
}

async function replay(person, { name, task, note, attachment, followUp, huxform }) {
  const inExamples = existsSync(new URL(`../public/examples/${name}.json`, import.meta.url));
  const output = await play(
    person,
    read(inExamples ? `../public/examples/${name}.json` : `recordings/${name}.json`),
  );
  if (attachment) {
    await person.attach(file(attachment, readFileSync(new URL(`recordings/${attachment}`, import.meta.url))));
    await person.reads("but no rows");
  }
  await person.send(task);
  const { enter, shown, idle } = await person.marks("idle");
  const { requests } = person.model;
  const parts = person.requests("Generator").length;
  const [input, repairs] = [
    sum(requests.map(({ system, text, body }) => (system + text + JSON.stringify(body.tools ?? "")).length)),
    person.requests("Editor").length,
  ];

  // HUXForm makes its calls one after another, and only the last is drawn.
  const times = huxform.calls.map((call) => writing(call.output));
  const [theirInput, theirOutput] = ["input", "output"].map((side) =>
    sum(huxform.calls.map((call) => call[side])),
  );
  const label = `${name} (${note}, ${parts === 1 ? "one part" : `${parts} parts`}, ${repairs} repairs)`;
  const rows = [
    {
      measure: `${label}: Enter → first content`,
      ...against(shown - enter, sum(times.slice(0, -1)) + writing(huxform.firstContentAt)),
      target: "3 times",
    },
    {
      measure: `${name}: Enter → finished app`,
      ...against(idle - enter, sum(times)),
      target: parts === 1 ? "1.2 times" : "2 times",
    },
    {
      measure: `${name}: characters written`,
      value: `${sum(output)} (${(sum(output) / theirOutput).toFixed(2)} of the baseline)`,
      baseline: theirOutput,
      target: "at most 1.5",
    },
    {
      measure: `${name}: characters sent`,
      value: input,
      baseline: theirInput,
      target: parts === 1 ? "at most 20,000" : "",
    },
  ];
  if (followUp) {
    await person.send(followUp.text);
    const marks = await person.marks("idle");
    rows.push({
      measure: `${name}: "${followUp.text}" → on screen`,
      ...against(marks.idle - marks.enter, sum(followUp.huxform.calls.map((call) => writing(call.output)))),
      target: "30 times",
    });
  }
  return rows;
}
