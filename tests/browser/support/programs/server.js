// A stdio MCP server of the older generation that can be made to misbehave. It also stands in for `npx`.
import { spawn } from "node:child_process";
import { writeSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const heard = [];
const tools = {
  async echo({ text, wait = 0 }, meta) {
    if (meta) send({ method: "notifications/progress", params: { ...meta, progress: 1, message: text } });
    await sleep(wait);
    return { text };
  },
  about: () => ({ pid: process.pid, args: process.argv.slice(2), env: process.env, heard }),
  crash() {
    writeSync(2, `Out of tea, with the key ${process.env.TEA_KEY}\n`);
    process.exit(3);
  },
  hang: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0),
  /** Starts a process that only SIGKILL ends. */
  async fork() {
    const child = spawn("node", [
      "-e",
      "process.on('SIGTERM', () => {}); console.log(); setTimeout(() => {}, 60_000)",
    ]);
    await new Promise((resolve) => child.stdout.once("data", resolve));
    return { pids: [process.pid, child.pid] };
  },
};

console.log("A banner, which is no message");
createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params } = JSON.parse(line);
  heard.push(method);
  if (id === undefined) return;
  if (method === "initialize") {
    const serverInfo = { name: "stand-in", version: "1" };
    send({
      id,
      result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo },
    });
  } else if (method === "tools/list") {
    const annotations = { readOnlyHint: true, openWorldHint: false };
    send({
      id,
      result: {
        tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: "object" }, annotations })),
      },
    });
  } else if (method === "tools/call" && heard.includes("notifications/initialized")) {
    send({
      id,
      result: { content: [], structuredContent: await tools[params.name](params.arguments, params._meta) },
    });
  } else send({ id, error: { code: -32601, message: "Method not found" } });
});
