// Claude Code and Codex as the model, played by stand-in programs.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { until } from "./runtime-support.js";
import { page, patch, story, useChromium } from "./support/product.js";
import { isAlive, standIn, withRelay } from "./support/relay.js";

useChromium();

const NO_MODEL = { config: null };
const use = (name, values) => `<use_tool>${JSON.stringify({ name, arguments: values })}</use_tool>`;
const AGENTS = [
  {
    name: "Claude Code",
    program: "claude",
    limits: [
      "--strict-mcp-config",
      "--permission-mode dontAsk",
      "--tools  --system-prompt",
      "--model large",
      "--effort low",
    ],
    resumed: "--resume id-Researcher",
    reads: ["--tools Read,Grep,Glob --system-prompt", "Claude Code uses Read notes.txt"],
    signedOut: ["Not logged in · Please run /login", "claude auth login"],
  },
  {
    name: "Codex",
    program: "codex",
    limits: [
      'sandbox_mode="read-only"',
      'mcp_servers.mail={command="true",enabled=false}',
      "mcp_servers.wiki={url=",
      "features.shell_tool=false",
      'model="large"',
      'model_reasoning_effort="low"',
    ],
    resumed: "exec resume id-Researcher",
    reads: ["-s read-only", "Codex uses command_execution cat notes.txt"],
    signedOut: ["unexpected status 401 Unauthorized", "codex login"],
  },
];

async function choose(person, name, hint) {
  await person.click("Settings");
  await person.click(name);
  await person.reads(hint);
  await person.label("Model").fill("large");
  await person.click("Save");
}

for (const { name, program, limits, resumed, reads, signedOut } of AGENTS) {
  story(`${name} researches with our tools, draws in one part and edits`, NO_MODEL, async (person) => {
    const relay = await withRelay(
      person,
      { mcpServers: { tea: standIn() } },
      { programs: [program], env: { OTHER: "x" } },
    );
    relay.script({
      Director: JSON.stringify({ parts: [{ id: "a" }, { id: "b" }] }),
      Researcher: [`Looking. ${use("mcp.tea.echo", { text: "oolong" })}`, "Found it."],
      Generator: page(
        `<p>First</p><script>document.body.append(agui.research.steps[0].result.structured.text)</script>`,
      ),
      Editor: patch("First", "Second"),
    });
    await choose(person, name, "in an empty folder");
    await person.send("tea");
    await person.click("Allow");
    await person.idle();
    await person.sees(/oolong/);
    await person.ask("change it");
    await person.sees("Second");

    const { runs } = relay;
    assert.deepEqual(runs.map((run) => run.role).sort(), [
      "Director",
      "Editor",
      "Generator",
      "Researcher",
      "Researcher",
    ]);
    for (const { args, cwd, env } of runs) {
      for (const limit of limits) assert.ok(args.join(" ").includes(limit), limit);
      assert.deepEqual([readdirSync(cwd), env.OTHER], [[], undefined]);
    }
    const second = runs.findLast((run) => run.role === "Researcher");
    assert.ok(second.args.join(" ").includes(resumed));
    assert.match(second.prompt, /^<tool_results>\n.*oolong/);
  });

  story(`in Chat, ${name} goes on with its own conversation`, NO_MODEL, async (person) => {
    const relay = await withRelay(person, {}, { programs: [program] });
    relay.script({ Builder: ["Green or black?", "Green it is."] });
    await choose(person, name, "in an empty folder");
    await person.mode("Chat");
    await person.ask("which tea");
    await person.ask("the first");
    await person.reads("Green it is.");
    const { args, prompt } = relay.runs.at(-1);
    assert.ok(args.includes("id-Builder"));
    assert.deepEqual([prompt.includes("the first"), prompt.includes("which tea")], [true, false]);
  });

  story(`${name} streams, and Stop ends its process group`, NO_MODEL, async (person) => {
    const relay = await withRelay(person, {}, { programs: [program] });
    relay.script({
      Generator: { text: "<!doctype html>\n<html>\n<body>\n<h1>Early</h1>\n<p>More", stall: true },
    });
    await choose(person, name, "in an empty folder");
    await person.send("draw");
    await person.sees("Early");
    const { pids } = relay.runs.find((run) => run.role === "Generator");
    assert.deepEqual(pids.map(isAlive), [true, true]);
    await person.click("Stop");
    await until(() => !pids.some(isAlive), "the agent and its child to end");
  });

  story(
    `${name} in a chosen folder shows its reading, and the session is private`,
    NO_MODEL,
    async (person) => {
      const relay = await withRelay(person, (work) => ({ agentFolder: work }), { programs: [program] });
      relay.script({
        Researcher: [{ reads: "notes.txt", text: use("web.search", { query: "from my notes" }) }, "NONE"],
        Generator: page("<p>Done</p>"),
      });
      await choose(person, name, relay.work);
      await person.send("my notes");
      await person.reads("This session holds private content");
      await person.click("Deny");
      await person.idle();
      await person.untilStored(reads[1]);
      assert.ok(relay.runs.every((run) => run.cwd === relay.work));
      assert.ok(relay.runs[0].args.join(" ").includes(reads[0]));
    },
  );

  story(`a signed-out ${name}, and the other one missing, are named`, NO_MODEL, async (person) => {
    const relay = await withRelay(person, {}, { programs: [program] });
    const error = { error: signedOut[0] };
    relay.script({ Director: error, Researcher: error, Generator: error });
    await choose(person, name, "in an empty folder");
    await person.ask("draw");
    await person.alerted(signedOut[1]);
    const other = AGENTS.find((agent) => agent.name !== name).name;
    await choose(person, other, `The relay did not find ${other}`);
    await person.click("Try again");
    await person.alerted(`${other} is not installed`);
  });
}

story("without the relay, a coding agent says what it needs", NO_MODEL, async (person) => {
  await choose(person, "Codex", "This needs the relay");
  await person.ask("draw");
  await person.alerted("Start impromptu-relay");
});
