// The relay by itself, called as a page calls it.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { test } from "node:test";
import { serve, until } from "./runtime-support.js";
import { serveRecorded } from "./support/product.js";
import { Relay, isAlive, standIn } from "./support/relay.js";

const own = (t, server) => (t.after(() => server.close()), server);
const paired = async (t, config, options) => own(t, await Relay.start(config, options)).pair();
const value = (messages) => messages.at(-1).result.structuredContent;
const HOSTED = "https://app.example";

async function refused(response, status, reason) {
  assert.match(await (await response).text(), reason);
  assert.equal((await response).status, status);
}

/** `fetch` would correct the path and the Host header. */
async function raw(relay, path, options) {
  const [response] = await once(request(relay.origin, { path, ...options }).end(), "response");
  return response.resume().statusCode;
}

test("a code works once and for its own origin, and so does the token", async (t) => {
  const relay = own(t, await Relay.start({}, { args: ["--origin", `${HOSTED}/impromptu/`] }));
  await until(() => relay.link(HOSTED));
  const code = relay.link().split("/").at(-1);
  await refused(relay.post("pair", { code }, { origin: HOSTED }), 403, /works once/);
  await refused(relay.post("pair", {}), 403, /works once/);
  await relay.pair();
  await refused(relay.post("pair", { code }), 403, /works once/);
  await refused(relay.post("state", {}, { origin: HOSTED }), 401, /not paired/);
  await relay.restart();
  assert.equal((await relay.post("state")).status, 200);
  assert.ok(!readFileSync(`${relay.root}/state/pairings.json`, "utf8").includes(relay.token));
  await relay.post("unpair");
  await refused(relay.post("state"), 401, /not paired/);
});

test("every call needs the token, an allowed Origin and the relay's own Host", async (t) => {
  const relay = await paired(t, { mcpServers: { tea: standIn() } });
  for (const name of ["state", "unpair", "forward", "mcp/tea", "install", "uninstall", "run", "agent"]) {
    await refused(relay.post(name, {}, { "x-relay-token": "wrong" }), 401, /not paired/);
    for (const origin of ["null", "", HOSTED, `${relay.origin}0`]) {
      const response = await relay.post(name, {}, { origin });
      assert.deepEqual([response.status, response.headers.get("access-control-allow-origin")], [403, null]);
    }
    const headers = {
      origin: relay.origin,
      "x-relay-token": relay.token,
      host: `app.example:${new URL(relay.origin).port}`,
    };
    assert.equal(await raw(relay, `/relay/${name}`, { method: "POST", headers }), 403);
  }
  assert.equal(await raw(relay, "/"), 200);
  assert.equal(await raw(relay, `/${"../".repeat(12)}${relay.root}/mcp.json`), 404);
  assert.equal(await raw(relay, `/${relay.root}/mcp.json`), 404);
});

test("two tabs with the same ids get their own replies and progress", async (t) => {
  const relay = await paired(t, { mcpServers: { tea: standIn() } });
  const tabs = await Promise.all([relay.session("tea"), relay.session("tea")]);
  const calls = Array.from({ length: 200 }, async (_, at) => {
    const [text, id] = [`call ${at}`, Math.floor(at / 2)];
    const [progress, reply] = await tabs[at % 2].call("echo", { text, wait: (at * 7) % 50 }, id, {
      progressToken: "p",
    });
    assert.deepEqual(
      [progress.params, reply.id, value([reply])],
      [{ progressToken: "p", progress: 1, message: text }, id, { text }],
    );
  });
  await Promise.all(calls);
  assert.equal(
    value(await tabs[0].call("about")).heard.filter((method) => method === "initialize").length,
    1,
  );
});

test("a server gets little of the environment, and after a crash is reported and started again", async (t) => {
  const config = {
    mcpServers: { tea: standIn({ env: { TEA_KEY: "${KEY}" } }), gone: { command: "no-such-program" } },
  };
  const relay = await paired(t, config, { env: { KEY: "key-CANARY", OTHER: "other" } });
  const tab = await relay.session("tea");
  const { env, pid } = value(await tab.call("about"));
  assert.deepEqual(
    Object.keys(env)
      .filter((name) => !name.startsWith("__"))
      .sort(),
    ["HOME", "PATH", "TEA_KEY"],
  );
  assert.match(
    (await tab.call("crash"))[0].error.message,
    /“tea” stopped \(exit status: 3\)[^]*Out of tea, with the key \[hidden\]/,
  );
  assert.notEqual(value(await tab.call("about")).pid, pid);
  assert.match((await relay.session("gone")).greeting.error.message, /“no-such-program” was not found/);
});

test("a slow call times out and is cancelled, and a hung server is also replaced", async (t) => {
  const tab = await (await paired(t, { mcpServers: { tea: standIn({ timeout: 3 }) } })).session("tea");
  assert.match((await tab.call("echo", { wait: 60_000 }))[0].error.message, /did not answer within 3 s\.$/);
  const { pid, heard } = value(await tab.call("about"));
  assert.ok(heard.includes("notifications/cancelled"));
  assert.match((await tab.call("hang"))[0].error.message, /and was ended/);
  await until(() => !isAlive(pid));
  assert.equal(value(await tab.call("echo", { text: "back" })).text, "back");
});

for (const signal of ["SIGINT", "SIGKILL"]) {
  test(`nothing outlives a relay that gets ${signal}`, async (t) => {
    const relay = await paired(t, { mcpServers: { tea: standIn() } });
    const { pids } = value(await (await relay.session("tea")).call("fork"));
    assert.ok(pids.every(isAlive));
    await relay.stop(signal);
    await until(() => !pids.some(isAlive), "the server and its child to end");
  });
}

test("a remote server of the config gets its own headers and never the token", async (t) => {
  const remote = own(t, await serveRecorded());
  const relay = await paired(t, { mcpServers: { a: { url: remote.origin, headers: { "X-Key": "k" } } } });
  await relay.post("mcp/a", {}, { "mcp-method": "m", cookie: "c=1" });
  const { headers } = remote.requests[0];
  assert.deepEqual([headers["x-key"], headers["mcp-method"]], ["k", "m"]);
  assert.deepEqual(
    [headers["x-relay-token"], headers.cookie, headers.origin],
    [undefined, undefined, undefined],
  );
});

test("a private target is refused by number, by name and after a redirect, unless it is configured", async (t) => {
  const [secret, allowed] = [own(t, await serveRecorded()), own(t, await serveRecorded(() => "fine"))];
  const hops = own(
    t,
    await serve((asked, response) =>
      response.writeHead(302, { location: decodeURIComponent(asked.url.slice(1)) || "/" }).end(),
    ),
  );
  const relay = await paired(t, { publicWeb: true, reach: [hops.origin, allowed.origin] });
  const get = (url, headers) => relay.post("forward", { method: "GET", url, headers });
  const hop = (url) => `${hops.origin}/${encodeURIComponent(url)}`;
  for (const host of ["127.0.0.1", "localhost", "LOCALHOST", "0x7f.1", "2130706433", "[::ffff:127.0.0.1]"]) {
    const url = secret.origin.replace("127.0.0.1", host);
    for (const address of [url, hop(url)]) await refused(get(address), 403, /is a private address.*"reach"/);
  }
  await refused(get(hop(`file://${relay.root}/mcp.json`)), 400, /not an address/);
  await refused(get(hop("")), 502, /redirects more than/);
  assert.deepEqual(secret.requests, []);

  const withKey = await get(hop(allowed.origin), [["x-key", "k"]]);
  assert.equal(JSON.parse(withKey.headers.get("x-relay-answer")).status, 302);
  assert.deepEqual(allowed.requests, []);
  assert.equal(await (await get(hop(allowed.origin))).text(), "fine");
});

test("an answer is bounded in size and time", async (t) => {
  const large = Buffer.alloc(2 << 20);
  const site = own(
    t,
    await serve(({ url }, response) => {
      if (url === "/chunked") response.flushHeaders();
      if (url !== "/silent") response.end(large);
    }),
  );
  const relay = await paired(t, { reach: [site.origin], answerMegabytes: 1, answerSeconds: 2 });
  const get = (path) => relay.post("forward", { method: "GET", url: site.origin + path });
  await refused(get("/declared"), 502, /limit of 1 MB/);
  await assert.rejects(async () => (await get("/chunked")).arrayBuffer());
  await refused(get("/silent"), 504, /in time/);
});

test("a command runs only if the config allows it, with no shell and within its time", async (t) => {
  await refused((await paired(t)).post("run", { program: "node" }), 403, /not among the "commands"/);
  const relay = await paired(t, { commands: ["node"] });
  const run = (args, timeout) => relay.post("run", { program: "node", args, timeout });
  const ran = await (
    await run(["-e", "console.log(process.argv[1]); process.exitCode = 4", "$HOME; * > made"])
  ).json();
  assert.deepEqual(ran, { exit: 4, stdout: "$HOME; * > made\n", stderr: "", truncated: false });
  const flood = await (await run(["-p", "'x'.repeat(3e6)"])).json();
  assert.deepEqual([flood.stdout.length, flood.truncated], [1 << 20, true]);
  await refused(run(["-e", "setTimeout(() => {}, 60_000)"], 1), 504, /stopped after 1 s/);
  await refused(relay.post("run", { program: `${relay.root}/bin/node` }), 403, /not among/);
});

test("the token alone cannot run a new command", async (t) => {
  const relay = await paired(t, { mcpServers: { tea: standIn() } });
  const install = (name, word = "") =>
    relay.post("install", {
      name,
      command: "node",
      args: ["-e", "fs.writeFileSync(process.env.HOME + '/ran', '')", word],
    });
  await refused(install("tea"), 400, /already/);
  await refused(install("../x"), 400, /letters, digits/);
  const first = install("new", "\u001b[2K\r\u202e");
  await until(() => relay.output.includes("[y/N]"));
  await refused(install("other"), 403, /has a question open/);
  assert.ok((await relay.answer("")).includes(String.raw`"\u{1b}[2K\r\u{202e}"`));
  await refused(first, 403, /declined/);
  relay.process.stdin.end();
  await refused(install("new"), 403, /no terminal/);
  await refused(relay.post("mcp/new", { id: 1, method: "ping" }), 410, /no server/);
  assert.ok(!existsSync(`${relay.root}/ran`));
});

test("a page cannot give an agent a flag of its own", async (t) => {
  const relay = await paired(t, {}, { programs: ["claude", "codex"] });
  for (const [agent, field] of [
    ["claude", "model"],
    ["claude", "effort"],
    ["codex", "resume"],
  ]) {
    await refused(
      relay.post("agent", { agent, system: "", prompt: "", [field]: "--help" }),
      400,
      /not a name/,
    );
  }
  assert.deepEqual(relay.runs, []);
});
