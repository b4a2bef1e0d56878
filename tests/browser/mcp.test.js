import assert from "node:assert/strict";
import { until } from "./runtime-support.js";
import { startMcpServer } from "./support/mcp-server.js";
import { story, useChromium } from "./support/product.js";

useChromium();

async function addServer(person, options, outcome = /Ready, with/) {
  const server = person.own(await startMcpServer(options));
  await person.openSettings("Tools");
  await person.page
    .getByLabel("An MCP server's URL")
    .fill(
      JSON.stringify({ mcpServers: { notes: { url: server.url, headers: { "X-Token": "HEADER-CANARY" } } } }),
    );
  await person.click("Add the server");
  await person.reads(outcome);
  return server;
}

async function connected(person, options) {
  const server = await addServer(person, options);
  await person.click("Close");
  return server;
}

for (const generation of ["modern", "legacy"]) {
  story(
    `the Researcher and an app use a ${generation} server, and a denied call never reaches it`,
    async (person) => {
      const server = await connected(person, { generation });
      person.model.script = {
        Researcher: [{ toolCalls: [{ name: "mcp.notes.list_notes" }] }, "Listed."],
        Generator: "<p>Notes</p>",
      };
      await person.send("my notes");
      await person.reads("The Researcher wants to use mcp.notes.list_notes");
      await person.click("Allow");
      await person.idle();
      assert.ok(await person.inApp(() => agui.research.steps[0].result.structured));

      for (const [choice, outcome] of [
        ["Deny", /did not allow/],
        ["Dry run", /was not made/],
        ["Allow", /content/],
      ]) {
        const result = person.callTool("mcp.notes.add_note", { text: `after ${choice}` });
        await person.reads(`"text": "after ${choice}"`);
        await person.click(choice);
        assert.match(JSON.stringify(await result), outcome);
      }
      assert.ok((await person.callTool("mcp.notes.list_notes")).structured);
      assert.deepEqual(
        server.calls.map((call) => call.arguments?.text ?? call.name),
        ["list_notes", "after Allow", "list_notes"],
      );

      await person.openSettings("Audit log");
      await person.label("Search the log").fill("add_note denied");
      await until(async () => (await person.page.locator("tbody tr").count()) === 1);
      const log = (await person.download(() => person.click("Export the log"))).content
        .toString()
        .trim()
        .split("\n")
        .map(JSON.parse);
      assert.deepEqual(
        log.filter((entry) => entry.tool.endsWith("add_note")).map((entry) => entry.decision),
        ["denied", "dryRun", "allowed"],
      );
    },
  );

  story(`a ${generation} server's form is filled in on a card`, async (person) => {
    await connected(person, { generation });
    await person.draw("<p>Notes</p>");
    const result = person.callTool("mcp.notes.ask_name");
    await person.click("Allow");
    await person.reads("The server notes asks");
    await person.page.getByRole("alertdialog").getByRole("textbox").first().fill("Robin");
    await person.click("Allow");
    assert.match((await result).text, /Robin/);
  });
}

story("Stop takes a pending approval away", async (person) => {
  const server = await connected(person);
  person.model.script.Researcher = { toolCalls: [{ name: "mcp.notes.add_note", arguments: { text: "x" } }] };
  await person.send("add a note");
  await person.button("Allow").waitFor();
  await person.click("Stop");
  await person.button("Allow").waitFor({ state: "detached" });
  assert.deepEqual(server.calls, []);
});

story("a tool that is switched off is neither offered nor callable", async (person) => {
  await addServer(person);
  await person.page.getByText("Its tools").click();
  await person.page.getByRole("checkbox", { name: "add_note" }).uncheck();
  await person.click("Close");
  await person.draw("<p>Notes</p>");
  assert.match(person.sent, /list_notes/);
  assert.doesNotMatch(person.sent, /add_note/);
  assert.match((await person.callTool("mcp.notes.add_note")).error, /no tool named/);
});

story("with hundreds of tools the model searches, and a primer is made once", async (person) => {
  const server = await addServer(person, { extraTools: 600 });
  person.model.script = {
    Condenser: "PRIMER: list_notes lists them.",
    Researcher: [
      { toolCalls: [{ name: "tools.search", arguments: { query: "list notes" } }] },
      { toolCalls: [{ name: "tools.call", arguments: { name: "mcp.notes.list_notes" } }] },
      "Listed.",
    ],
    Generator: "<p>Notes</p>",
  };
  for (const label of ["2,000 characters", "Drop the primer", "2,000 characters"]) await person.click(label);
  await person.reads("PRIMER");
  await person.click("Close");
  await person.send("my notes");
  await person.reads("wants to use mcp.notes.list_notes");
  await person.click("Allow");
  await person.idle();
  const [first, second] = person.requests("Researcher");
  assert.ok(JSON.stringify(first.body).length < 8000 && first.text.includes("PRIMER"));
  assert.match(JSON.stringify(second.toolResults), /mcp.notes.list_notes/);
  assert.deepEqual([server.calls.length, person.requests("Condenser").length], [1, 1]);
});

story("OAuth signs in through a tab of its own, and no secret is in a backup", async (person) => {
  await addServer(person, { oauth: true }, "needs you to sign in");
  await person.click("Sign in");
  await person.click("Allow");
  await person.reads("Ready, with");
  await person.page.reload();
  await person.openSettings("Tools");
  await person.reads("Ready, with");
  await person.click("Close");
  await person.click("Sessions");
  const backup = (await person.download(() => person.click("Back up"))).content.toString();
  assert.match(backup, /"name":"notes"/);
  assert.doesNotMatch(backup, /HEADER-CANARY|access_token/);
});

story("a server that fails CORS points to the relay", (person) =>
  addServer(person, { cors: false }, /relay/),
);

story("a server in config.json is there at once", async (person) => {
  const server = person.own(await startMcpServer());
  person.configure({ mcpServers: { notes: { url: server.url } } });
  await person.page.reload();
  await person.draw("<p>Notes</p>");
  assert.ok(person.requests("Researcher")[0].toolNames.includes("mcp_notes_list_notes"));
});
