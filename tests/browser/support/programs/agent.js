// Stands in for `claude` and `codex`: it prints their kinds of lines, with replies from `script.json` in HOME.
import { spawn } from "node:child_process";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { text as readText } from "node:stream/consumers";

const { HOME, PROGRAM } = process.env;
const args = process.argv.slice(2);
const print = (event) => console.log(JSON.stringify(event));
const after = (flag) => (args.includes(flag) ? args[args.indexOf(flag) + 1] : undefined);

if (args[0] === "mcp") {
  const server = (name, type, enabled) => ({ name, enabled, transport: { type } });
  print([
    server("mail", "stdio", true),
    server("wiki", "streamable_http", true),
    server("old", "stdio", false),
  ]);
} else {
  const log = `${HOME}/runs.jsonl`;
  const earlier = existsSync(log) ? readFileSync(log, "utf8").trim().split("\n").map(JSON.parse) : [];
  const resumed = after("--resume") ?? after("resume");
  const role = resumed?.replace("id-", "") ?? args.join(" ").match(/# (\w+)/)[1];
  const replies = [JSON.parse(readFileSync(`${HOME}/script.json`, "utf8"))[role] ?? ""].flat();
  const chosen = replies[Math.min(earlier.filter((run) => run.role === role).length, replies.length - 1)];
  const reply = typeof chosen === "string" ? { text: chosen } : chosen;
  const pids = reply.stall ? [process.pid, spawn("node", ["-e", "setTimeout(() => {}, 60_000)"]).pid] : [];
  const run = {
    role,
    args,
    pids,
    prompt: await readText(process.stdin),
    cwd: process.cwd(),
    env: process.env,
  };
  appendFileSync(log, `${JSON.stringify(run)}\n`);
  (PROGRAM === "claude" ? claude : codex)(`id-${role}`, reply);
  process.exitCode = reply.error ? 1 : 0;
}

function claude(id, { text = "", reads, error, stall }) {
  const stream = (event) => print({ type: "stream_event", event });
  print({ type: "system", subtype: "init", session_id: id });
  if (reads)
    print({
      type: "assistant",
      message: { content: [{ type: "tool_use", name: "Read", input: { file_path: reads } }] },
    });
  stream({ type: "content_block_start", content_block: { type: "text", text: "" } });
  for (const piece of text.match(/[^]{1,7}/g) ?? [])
    stream({ type: "content_block_delta", delta: { type: "text_delta", text: piece } });
  if (stall) return;
  print({ type: "assistant", message: { content: [{ type: "text", text }] } });
  print({
    is_error: Boolean(error),
    type: "result",
    result: error ?? text,
    usage: { input_tokens: 10, output_tokens: 5 },
  });
}

function codex(id, { text = "", reads, error, stall }) {
  print({ type: "thread.started", thread_id: id });
  if (reads)
    print({
      type: "item.started",
      item: { id: "item_0", type: "command_execution", command: `cat ${reads}` },
    });
  if (error) return print({ type: "turn.failed", error: { message: error } });
  print({ type: "item.completed", item: { id: "item_1", type: "agent_message", text } });
  if (!stall) print({ type: "turn.completed", usage: { input_tokens: 10, output_tokens: 5 } });
}
