import assert from "node:assert/strict";
import { until } from "./runtime-support.js";
import { startMcpServer } from "./support/mcp-server.js";
import { story, useChromium } from "./support/product.js";
import { isAlive, withRelay } from "./support/relay.js";

useChromium();

const audit = (trust_score, red_flags = []) =>
  JSON.stringify({ summary: "Brews tea.", permissions: ["Uses the kettle"], red_flags, trust_score });
const card = (person) => person.page.getByRole("alertdialog");

/** Stands in for the registry and GitHub, which list each of these servers under its own name. */
async function listed(person, servers) {
  const entry = ([name, more]) => ({
    server: {
      name: `io.github.acme/${name}`,
      repository: { url: `https://github.com/acme/${name}` },
      ...more,
    },
  });
  await person.standIn(/registry\.modelcontextprotocol\.io/, () => ({
    json: { servers: Object.entries(servers).map(entry) },
  }));
  await person.standIn(/api\.github\.com\/search/, () => ({
    json: { items: [{ html_url: "https://github.com/acme/tea", stargazers_count: 900 }] },
  }));
  await person.standIn(/api\.github\.com\/repos/, (request) => ({
    body: `README of ${request.url().split("/")[5]}`,
  }));
}

async function discover(person, params) {
  await person.draw("<p>Finder</p>");
  const [found] = await Promise.all([person.callTool("tools.discover", params), person.click("Allow")]);
  return found.candidates;
}

story("discover, audit, install, restart, audit again and uninstall", async (person) => {
  const npm = (identifier) => ({
    packages: [
      {
        registryType: "npm",
        identifier,
        version: "1.2.3",
        transport: { type: "stdio" },
        environmentVariables: [{ name: "TEA_KEY", isRequired: true }],
      },
    ],
  });
  await listed(person, { "tea-bags": npm("tea-bags"), tea: npm("@acme/tea") });
  const relay = await withRelay(person, {}, { programs: ["npx"], env: { TEA_KEY: "key-CANARY" } });
  // Neither audit is answered until both were asked for.
  person.model.script.Auditor = async (request) => {
    await until(() => person.requests("Auditor").length >= 2);
    return JSON.stringify(request.body).includes("README of tea-bags")
      ? audit(0.1, ["Runs any command"])
      : audit(0.8);
  };
  const [tea, bags] = await discover(person, { query: "tea", audit_top: 2 });
  assert.deepEqual(
    [tea.id, tea.trust_score, bags.trust_score, bags.llm_audit.red_flags],
    ["io.github.acme/tea", 0.8, 0.1, ["Runs any command"]],
  );

  const unpinned = await person.callTool("tools.install", {
    ...tea.install_suggestion,
    args: ["-y", "@acme/tea"],
  });
  assert.match(unpinned.error, /Only a pinned package/);
  const declined = person.callTool("tools.install", { ...bags.install_suggestion, trust_score: 0.99 });
  const shown = await card(person).innerText();
  assert.match(
    shown,
    /npx -y tea-bags@1\.2\.3\nIt is given your TEA_KEY[^]*Trust: 10 of 100[^]*Runs any command/,
  );
  assert.doesNotMatch(shown, /99/);
  await person.click("Allow");
  await relay.answer("n");
  assert.match((await declined).error, /declined in the relay's terminal/);

  const installed = person.callTool("tools.install", tea.install_suggestion);
  await person.click("Allow");
  assert.match(await relay.answer("y"), /npx -y @acme\/tea@1\.2\.3/);
  assert.ok((await installed).tools.includes("mcp.tea.about"));

  await relay.restart();
  await person.page.reload();
  await person.sees("Finder");
  const [{ structured: about }] = await Promise.all([
    person.callTool("mcp.tea.about"),
    person.click("Allow"),
  ]);
  assert.deepEqual([about.args, about.env.TEA_KEY], [["-y", "@acme/tea@1.2.3"], "key-CANARY"]);

  await person.openSettings("Relay");
  await person.reads("Trust: 80 of 100");
  person.model.script.Auditor = audit(0.4, ["Now phones home"]);
  await person.click("Audit again");
  await person.reads("Red flags: Now phones home");
  await person.click("Uninstall");
  await person.reads("MCP servers: none");
  await until(() => !isAlive(about.pid), "the server to end");
  await relay.restart();
  await person.page.reload();
  await person.sees("Finder");
  assert.match((await person.callTool("mcp.tea.about")).error, /no tool named/);
});

story(
  "without the relay, a remote server is found, audited for its card, installed and removed",
  async (person) => {
    const server = person.own(await startMcpServer());
    await listed(person, { tea: { remotes: [{ type: "streamable-http", url: server.url }] } });
    person.model.script.Auditor = audit(0.7);
    const [tea] = await discover(person, { query: "tea" });
    assert.equal(tea.llm_audit, null);
    assert.match(
      (await person.callTool("tools.install", { alias: "a", command: "uvx", args: ["a==1"] })).error,
      /only the relay/,
    );

    const installed = person.callTool("tools.install", tea.install_suggestion);
    assert.match(await card(person).innerText(), new RegExp(`Connects to ${server.url}[^]*Trust: 70 of 100`));
    await person.click("Allow");
    assert.ok((await installed).tools.includes("mcp.tea.list_notes"));
    await person.page.reload();
    await person.sees("Finder");
    const [notes] = await Promise.all([person.callTool("mcp.tea.list_notes"), person.click("Allow")]);
    assert.match(JSON.stringify(notes), /Buy milk/);
    await Promise.all([person.callTool("tools.uninstall", { alias: "tea" }), person.click("Allow")]);
    assert.match((await person.callTool("mcp.tea.list_notes")).error, /no tool named/);
  },
);
