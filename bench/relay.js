// What the relay adds to a call to a stdio server, against the same call made on that server's own pipes.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { Agent, request } from "node:http";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { SITE } from "../tests/browser/support/product.js";
import { Relay, reference } from "../tests/browser/support/relay.js";
import { median, repeat } from "./support/timing.js";

const [WARM_UP, CALLS, AT_ONCE] = [500, 1000, 200];
const SERVER = reference("everything");
const echo = (id) =>
  JSON.stringify({
    jsonrpc: "2.0",
    id,
    method: "tools/call",
    params: { name: "echo", arguments: { message: `call ${id}` } },
  });

export default async () => {
  const relay = await Relay.start(
    { mcpServers: { everything: SERVER } },
    { binary: process.env.IMPROMPTU_RELAY ?? build() },
  );
  const agent = new Agent({ keepAlive: true });
  const server = spawn(SERVER.command, SERVER.args, { stdio: ["pipe", "pipe", "ignore"] });
  try {
    const { id: session } = await (await relay.pair()).session("everything");
    const headers = { origin: relay.origin, "x-relay-token": relay.token, "mcp-session-id": session };
    const through = async (id) => {
      const sent = request(`${relay.origin}/relay/mcp/everything`, { method: "POST", agent, headers }).end(
        echo(id),
      );
      return json((await once(sent, "response"))[0]);
    };
    const lines = createInterface({ input: server.stdout });
    const straight = (id) => (server.stdin.write(`${echo(id)}\n`), once(lines, "line"));
    // The server announces more tools just after it has started.
    await (
      await relay.session("everything")
    ).call("trigger-long-running-operation", { duration: 1, steps: 1 });
    const pairs = await repeat(WARM_UP + CALLS, async (id) => [
      await time(() => straight(id)),
      await time(() => through(id)),
    ]);
    const [own, relayed] = [0, 1].map((side) => median(pairs.slice(WARM_UP).map((pair) => pair[side])));
    const replies = await Promise.allSettled(Array.from({ length: AT_ONCE }, (_, id) => through(id)));
    const lost = replies.filter(
      ({ value }, id) => value?.id !== id || value.result?.content[0].text !== `Echo: call ${id}`,
    ).length;
    agent.destroy();
    const kilobytes = execFileSync("ps", ["-o", "rss=", "-p", String(relay.process.pid)]);
    return [
      {
        measure: "Relay: time added to a call, median",
        value: `${(relayed - own).toFixed(2)} ms`,
        baseline: `${own.toFixed(2)} ms for the call itself`,
        target: "under 2 ms",
      },
      { measure: `Relay: calls lost of ${AT_ONCE} at once`, value: String(lost), baseline: "", target: "0" },
      {
        measure: "Relay: resident when idle, after those calls",
        value: `${(kilobytes / 1024).toFixed(1)} MB`,
        baseline: "",
        target: "under 20 MB",
      },
    ];
  } finally {
    server.kill();
    await relay.close();
  }
};

async function time(call) {
  const began = performance.now();
  await call();
  return performance.now() - began;
}

function build() {
  const options = { env: { ...process.env, IMPROMPTU_SITE: SITE }, stdio: ["ignore", "ignore", "inherit"] };
  execFileSync("cargo", ["build", "--quiet", "--release", "--package", "impromptu-relay"], options);
  return `${process.env.CARGO_TARGET_DIR}/release/impromptu-relay`;
}
