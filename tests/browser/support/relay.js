// Starts the real relay with a home and a PATH of its own. On that PATH are Node and stand-in programs, so no
// installed coding agent can be run, and unless a test says otherwise it reaches only the addresses in `reach`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { until } from "../runtime-support.js";
import { SITE } from "./product.js";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
/** An installed relay, which must then serve the app that it carries. */
const INSTALLED = process.env.IMPROMPTU_RELAY;
const BUILT = join(process.env.CARGO_TARGET_DIR ?? path("../../../target"), "debug/impromptu-relay");

export const standIn = (more) => ({ command: "node", args: [path("programs/server.js")], ...more });
export const reference = (name, args = [], env = {}) => ({
  command: "node",
  args: [path(`../../../node_modules/@modelcontextprotocol/server-${name}/dist/index.js`), ...args],
  env,
});

/** A process that has ended but was not yet reaped still takes signals. */
export function isAlive(pid) {
  try {
    process.kill(pid, 0);
    return !existsSync("/proc/self") || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

export class Relay {
  /** `config` may be a function of a scratch folder. `programs` are those of claude, codex and npx to stand in for. */
  static async start(config = {}, { programs = [], args = [], env = {}, binary = INSTALLED } = {}) {
    const relay = new Relay();
    const root = (relay.root = realpathSync(mkdtempSync(join(tmpdir(), "impromptu-relay-"))));
    for (const folder of ["bin", "work"]) mkdirSync(join(root, folder));
    relay.work = join(root, "work");
    symlinkSync(process.execPath, join(root, "bin/node"));
    for (const name of programs) {
      const script = path(name === "npx" ? "programs/server.js" : "programs/agent.js");
      writeFileSync(join(root, "bin", name), `#!/bin/sh\nPROGRAM=${name} exec node '${script}' "$@"\n`, {
        mode: 0o755,
      });
    }
    const settings = typeof config === "function" ? config(relay.work) : config;
    writeFileSync(join(root, "mcp.json"), JSON.stringify({ publicWeb: false, ...settings }));
    relay.binary = binary ?? BUILT;
    relay.args = ["--config", "mcp.json", ...(binary || !existsSync(SITE) ? [] : ["--site", SITE]), ...args];
    relay.env = { ...env, PATH: join(root, "bin"), HOME: root, IMPROMPTU_RELAY_HOME: join(root, "state") };
    await relay.launch(0);
    return relay;
  }

  async launch(port) {
    this.output = "";
    this.process = spawn(this.binary, [...this.args, "--port", port], { cwd: this.root, env: this.env });
    for (const pipe of [this.process.stdout, this.process.stderr])
      pipe.on("data", (text) => (this.output += text));
    await until(() => /Open \S+\n/.test(this.output) || this.process.exitCode !== null, "the relay to start");
    if (this.process.exitCode !== null) throw new Error(this.output);
    this.origin = this.output.match(/Open (http:\/\/[\d.:]+)/)[1];
  }

  /** The newest pairing link for a page. */
  link(page = this.origin) {
    return this.output.match(/http\S+#\/pair\/\S+/g).findLast((link) => link.startsWith(`${page}/`));
  }

  async stop(signal = "SIGINT") {
    if (this.process.exitCode !== null || this.process.signalCode) return;
    this.process.kill(signal);
    await once(this.process, "exit");
  }

  async restart() {
    await this.stop();
    await this.launch(new URL(this.origin).port);
  }

  async close() {
    await this.stop();
    rmSync(this.root, { recursive: true, maxRetries: 5 });
  }

  /** Types at the terminal once it has asked, and gives the question. */
  async answer(line) {
    await until(() => this.output.endsWith("[y/N]\n"), "a question in the terminal");
    const question = this.output.slice(this.output.lastIndexOf("The app asks"));
    this.output += `${line}\n`;
    this.process.stdin.write(`${line}\n`);
    return question;
  }

  /** What the stand-in agents reply, by role, as for the model server. */
  script(replies) {
    writeFileSync(join(this.root, "script.json"), JSON.stringify(replies));
  }

  /** Each run of a stand-in agent: `{role, args, prompt, cwd, env, pids}`. */
  get runs() {
    const log = join(this.root, "runs.jsonl");
    return existsSync(log) ? readFileSync(log, "utf8").trim().split("\n").map(JSON.parse) : [];
  }

  /** Pairs the test itself, as a page at the relay's origin. */
  async pair() {
    this.token = (await (await this.post("pair", { code: this.link().split("/").at(-1) })).json()).token;
    return this;
  }

  post(name, body = {}, headers = {}) {
    const own = {
      origin: this.origin,
      "content-type": "application/json",
      "x-relay-token": this.token ?? "",
    };
    const options = { method: "POST", headers: { ...own, ...headers }, body: JSON.stringify(body) };
    return fetch(`${this.origin}/relay/${name}`, options);
  }

  /** Opens a session with a server, as one tab does. Its `call` gives every message that came back. */
  async session(name) {
    const params = {
      protocolVersion: "2025-11-25",
      capabilities: {},
      clientInfo: { name: "test", version: "1" },
    };
    const greeting = await this.post(`mcp/${name}`, { jsonrpc: "2.0", id: 0, method: "initialize", params });
    const headers = { "mcp-session-id": greeting.headers.get("mcp-session-id") };
    const send = (message) => this.post(`mcp/${name}`, { jsonrpc: "2.0", ...message }, headers);
    const call = async (name, values = {}, id = 1, _meta = undefined) => {
      const text = await (
        await send({ id, method: "tools/call", params: { name, arguments: values, _meta } })
      ).text();
      return text
        .split("\n")
        .filter(Boolean)
        .map((line) => JSON.parse(line.replace(/^data: /, "")));
    };
    return { id: headers["mcp-session-id"], greeting: await greeting.json(), call };
  }
}

/** Has the person open the app that a new relay serves, by its link. */
export async function withRelay(person, config, options) {
  const relay = person.own(await Relay.start(config, options));
  await person.context.route(`${relay.origin}/config.json`, (route) =>
    route.fulfill({ body: person.overrides["config.json"] ?? "{}" }),
  );
  await person.page.goto(relay.link());
  await person.reads("Paired with the relay.");
  return relay;
}
