import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { serve, until } from "./runtime-support.js";
import { startMcpServer } from "./support/mcp-server.js";
import { file, serveRecorded, story, useChromium } from "./support/product.js";
import { Relay, reference, standIn, withRelay } from "./support/relay.js";

useChromium();

async function allowed(person, name, params) {
  const result = person.callTool(name, params);
  await person.click("Allow");
  return result;
}

story("the relay serves the app, and the main job runs with no token in the app", async (person) => {
  const relay = await withRelay(person);
  assert.equal(person.page.url(), `${relay.origin}/#/`);
  await person.draw(`<button onclick="this.textContent = 'Pressed'">Press</button>`);
  await person.app.getByText("Press").click();
  await person.sees("Pressed");
  const token = (await person.page.evaluate(() => localStorage["impromptu.secret:relay"])).split("/")[1];
  const exported = await person.download(() => person.click("Export"));
  await person.click("Sessions");
  const backup = await person.download(() => person.click("Back up"));
  const inApp = await person.inApp(() => [document.documentElement.outerHTML, agui]);
  assert.ok(!JSON.stringify([inApp, person.sent, `${exported.content}${backup.content}`]).includes(token));
});

story("an app lists and writes files through the filesystem server", async (person) => {
  const relay = await withRelay(person, (work) => ({ mcpServers: { fs: reference("filesystem", [work]) } }));
  writeFileSync(`${relay.work}/old.txt`, "old");
  await person.draw(`<button id="list">List</button><button id="write">Write</button><pre id="out"></pre><script>
    const path = ${JSON.stringify(relay.work)};
    const show = (call) => call.then((result) => result.text, (error) => error.message).then((text) => (out.textContent = text));
    list.onclick = () => show(agui.callTool("mcp.fs.list_directory", { path }));
    write.onclick = () => show(agui.callTool("mcp.fs.write_file", { path: path + "/new.txt", content: "tea" }));
  </script>`);
  for (const [button, choice, outcome, isWritten] of [
    ["#list", "Allow", /old\.txt/, false],
    ["#write", "Deny", /did not allow/, false],
    ["#write", "Allow", /Successfully wrote/, true],
  ]) {
    await person.app.locator(button).click();
    await person.click(choice);
    await person.sees(outcome);
    assert.equal(existsSync(`${relay.work}/new.txt`), isWritten);
  }
  assert.equal(readFileSync(`${relay.work}/new.txt`, "utf8"), "tea");
});

story("the everything and memory servers work, with progress and a question", async (person) => {
  const memory = (work) => reference("memory", [], { MEMORY_FILE_PATH: `${work}/graph.jsonl` });
  await withRelay(person, (work) => ({
    mcpServers: { everything: reference("everything"), memory: memory(work) },
  }));
  await person.openSettings("Tools");
  await until(async () => (await person.page.getByText(/Ready, with/).count()) === 2, "both servers");
  await person.click("Close");
  await person.draw("<p>Tools</p>");
  assert.match((await allowed(person, "mcp.everything.get-sum", { a: 2, b: 40 })).text, /42/);
  const slow = person.callTool("mcp.everything.trigger-long-running-operation", { duration: 1, steps: 2 });
  await person.reads(/^everything: /);
  assert.match((await slow).text, /completed/);
  const asked = allowed(person, "mcp.everything.trigger-elicitation-request");
  await person.reads("The server everything asks");
  await person.click("Deny");
  assert.match((await asked).text, /declined/);
  await allowed(person, "mcp.memory.create_entities", {
    entities: [{ name: "Kettle", entityType: "thing", observations: [] }],
  });
  assert.match((await allowed(person, "mcp.memory.read_graph")).text, /Kettle/);
});

story("a hosted copy pairs, and its calls do not queue behind six slow ones", async (person) => {
  const relay = person.own(await Relay.start({ mcpServers: { tea: standIn() }, origins: [person.home] }));
  const link = await until(() => relay.link(person.site.origin));
  await person.page.goto(link);
  await person.reads("Paired with the relay.");
  await person.draw("<p>Tea</p>");
  await allowed(person, "mcp.tea.about");
  const echoed = await person.inApp(async () => {
    for (let at = 0; at < 8; at++) agui.callTool("mcp.tea.echo", { wait: 90_000 }).catch(() => {});
    const calls = Array.from({ length: 150 }, (_, at) => agui.callTool("mcp.tea.echo", { text: `${at}` }));
    return (await Promise.all(calls)).map((result) => +result.structured.text);
  });
  assert.deepEqual(echoed, [...Array(150).keys()]);
  assert.match((await person.callTool("mcp.tea.crash")).error, /Out of tea/);

  await relay.stop();
  assert.match((await person.callTool("mcp.tea.about")).error, /Start impromptu-relay/);
  await relay.restart();
  assert.ok((await person.callTool("mcp.tea.about")).structured.pid);
  await person.openSettings("Relay");
  await person.click("Unpair");
  await person.reads("Not paired");
  await person.page.goto(link);
  await person.alerted("works once");
});

story("servers, APIs and a provider without CORS work through the relay", async (person) => {
  const [listed, added] = await Promise.all(
    ["modern", "legacy"].map((generation) => startMcpServer({ cors: false, generation })),
  );
  const posts = [];
  const api = await serve((request, response) => {
    posts.push(request.method);
    response.setHeader("content-type", "application/json").end(`{"brewed": true}`);
  });
  [listed, added, api].forEach((server) => person.own(server));
  person.model.cors = false;
  await withRelay(person, {
    mcpServers: { listed: { url: listed.url } },
    reach: [added.url, api.origin, person.model.baseUrl()],
  });
  await person.openSettings("Tools");
  await person.page
    .getByLabel("An MCP server's URL")
    .fill(JSON.stringify({ mcpServers: { added: { url: added.url } } }));
  await person.click("Add the server");
  const paths = { "/brew": { post: { operationId: "brew", responses: {} } } };
  const document = { openapi: "3.0.0", info: { title: "pot" }, servers: [{ url: api.origin }], paths };
  await person.label("Load a file").setInputFiles(file("pot.json", JSON.stringify(document)));
  await person.click("Add the API");
  await until(async () => (await person.page.getByText(/Ready, with/).count()) === 3, "all three");
  await person.click("Close");
  await person.draw("<p>Drawn</p>");
  await person.sees("Drawn");
  for (const name of ["listed", "added"]) await allowed(person, `mcp.${name}.add_note`, { text: name });
  assert.deepEqual(
    [listed, added].map((server) => server.calls.map((call) => call.arguments.text)),
    [["listed"], ["added"]],
  );
  assert.match(JSON.stringify(await allowed(person, "openapi.pot.brew")), /"brewed":true/);
  assert.deepEqual(posts, ["POST"]);
});

story("web.fetch reads a page without CORS, and web.search uses SearXNG and DuckDuckGo", async (person) => {
  const pages = {
    "/page": "<title>Tea</title><nav>Menu</nav><p>Steep for <b>three</b> minutes.",
    "/search?q=tea&format=json": JSON.stringify({
      results: [{ title: "From SearXNG", url: "https://tea.example/", content: "" }],
    }),
    "/html/?q=pot": `<a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fpot.example%2F">From DuckDuckGo</a>`,
  };
  const site = person.own(await serve((request, response) => response.end(pages[request.url] ?? "{}")));
  const other = person.own(
    await serveRecorded((_, response) => (response.removeHeader("access-control-allow-origin"), "Private")),
  );
  await withRelay(person, { reach: [site.origin] });
  await person.context.route("**/relay/forward", (route) =>
    route.continue({
      postData: route.request().postData().replace("https://html.duckduckgo.com", site.origin),
    }),
  );
  await person.openSettings("Search");
  await person.label("SearXNG address").fill(site.origin);
  await person.click("Save");
  await person.draw("<p>Web</p>");
  assert.equal((await allowed(person, "web.search", { query: "tea" })).results[0].title, "From SearXNG");
  assert.deepEqual((await person.callTool("web.search", { query: "pot" })).results, [
    { title: "From DuckDuckGo", url: "https://pot.example/", snippet: "" },
  ]);
  const page = await allowed(person, "web.fetch", { url: `${site.origin}/page` });
  assert.deepEqual([page.title, page.text], ["Tea", "Steep for three minutes."]);
  assert.match((await allowed(person, "web.fetch", { url: other.origin })).error, /is a private address/);
});

story("a command asks on every call", async (person) => {
  await withRelay(person, { commands: ["node"] });
  await person.draw("<p>Commands</p>");
  for (const sum of ["1 + 1", "3 - 1"])
    assert.equal((await allowed(person, "cli.node", { args: ["-p", sum] })).stdout, "2\n");
  const [denied] = await Promise.all([person.callTool("cli.node"), person.click("Deny")]);
  assert.match(denied.error, /did not allow/);
  assert.match((await person.callTool("cli.sh")).error, /no tool named/);
});
