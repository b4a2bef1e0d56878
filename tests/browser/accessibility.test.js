import assert from "node:assert/strict";
import axe from "axe-core";
import { fenced, file, page, story, useChromium } from "./support/product.js";

useChromium();

const SCRIPT = {
  // Grey on grey, which the shell must not follow into the unreadable.
  Director:
    '{"title": "Murk", "palette": {"bg": "#777777", "ink": "#808080", "dim": "#707070", "accent": "#7a7a7a"}}',
  Generator: page(`<h1>App</h1><button onclick="agui.askApproval('Sure?')">Ask</button>`),
  Builder: `Here.\n${fenced("openui", 'root = Stack([TextContent("Hi")])')}`,
  Planner: '{"steps": [{"title": "One"}, {"title": "Two"}, {"title": "Three"}]}',
};
const SETTINGS = [
  "Provider",
  "Search",
  "Tools",
  "Relay",
  "Styles",
  "Voice",
  "Usage",
  "Audit log",
  "Shortcuts",
];

async function check(person, screen) {
  if (!(await person.page.evaluate(() => "axe" in window))) await person.page.evaluate(axe.source);
  const { violations, overflow } = await person.page.evaluate(async () => ({
    ...(await window.axe.run({ exclude: ["iframe"] }, { iframes: false, resultTypes: ["violations"] })),
    overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
  }));
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  assert.deepEqual(
    serious.map(
      ({ id, nodes }) => `${screen}: ${id} ${nodes[0].html.slice(0, 150)} ${nodes[0].any[0]?.message}`,
    ),
    [],
  );
  assert.equal(overflow, 0, `${screen} scrolls sideways`);
}

const SCREENS = {
  "on a phone, in the dark": {
    viewport: { width: 375, height: 667 },
    colorScheme: "dark",
    hasTouch: true,
    isMobile: true,
  },
  "on a desktop": {},
};

for (const [name, context] of Object.entries(SCREENS)) {
  const options = { script: SCRIPT, context: { reducedMotion: "reduce", ...context } };

  story(`App's screens pass axe ${name}`, options, async (person) => {
    await person.attach(file("days.csv", "day,amount\n2026-01-02,1\n2026-01-03,2\n"));
    await person.page.getByRole("button", { name: /but no rows/ }).click();
    await check(person, "file");
    await person.click("Done");
    await check(person, "home");
    await person.label("Show me the plan first").check();
    await person.send("murk");
    await person.button("Proceed").waitFor();
    await check(person, "plan");
    await person.click("Proceed");
    await person.idle();
    await person.app.getByRole("button").click();
    await person.button("Allow").click({ trial: true });
    await check(person, "card");
    await person.click("Deny");
    for (const panel of ["Versions", "Export", "Share", "Details", "Inspector", "Sessions"]) {
      await person.click(panel);
      await person.button("Close").waitFor();
      await check(person, panel);
      await person.click("Close");
    }
    await person.click("Settings");
    for (const tab of SETTINGS) {
      await person.tab(tab);
      await check(person, tab);
    }
  });

  story(`the other modes pass axe ${name}`, options, async (person) => {
    for (const mode of ["Chat", "Workbench", "Mission", "Browse"]) {
      await person.page.goto(`${person.home}#/`);
      await person.mode(mode);
      await person.ask("something");
      await check(person, mode);
      if (mode === "Workbench") await person.tab("Code");
      else if (mode === "Mission") await person.click("Proceed");
      else continue;
      await person.idle();
      await check(person, `${mode}, further on`);
    }
  });
}

async function tabTo(person, control) {
  await control.waitFor();
  for (let presses = 0; presses < 60; presses++) {
    await person.page.keyboard.press("Tab");
    if (await control.evaluate((element) => document.hasFocus() && element === document.activeElement))
      return;
  }
  assert.fail(`Tab does not reach ${control}`);
}

story(
  "the main job works by keyboard alone",
  { script: { ...SCRIPT, Editor: page("<h1>Changed</h1>") } },
  async (person) => {
    const { keyboard } = person.page;
    await keyboard.type("murk\n");
    await person.sees("App");
    await person.idle();
    await keyboard.press("Control+k");
    await keyboard.type("change it\n");
    await person.sees("Changed");
    await person.idle();
    await tabTo(person, person.button("Undo"));
    await keyboard.press("Enter");
    await person.sees("App");
    await keyboard.press("\\");
    await person.page.getByRole("dialog", { name: "Sessions" }).waitFor();
    await keyboard.press("Escape");
    await person.page.getByRole("dialog").waitFor({ state: "detached" });
  },
);

const BY_KEYBOARD = {
  async Chat(person, press) {
    const bubble = person.page
      .locator("iframe.shown")
      .first()
      .contentFrame()
      .locator("iframe")
      .contentFrame();
    await press(bubble.getByRole("button", { name: "Go on" }));
    await person.reads("Said by key");
  },
  async Workbench(person) {
    await tabTo(person, person.page.getByRole("tab", { name: "UI" }));
    await person.page.keyboard.press("ArrowRight");
    await person.page.getByRole("tabpanel", { name: "Program" }).getByText("Go on").waitFor();
  },
  async Mission(person, press) {
    await press(person.button("Proceed"));
    await person.page.getByRole("button", { name: "3 · ready" }).waitFor();
    await person.idle();
    await press(person.page.getByRole("button", { name: "2 · ready" }));
    await person.reads("Step 2 of 3");
  },
  async Browse(person, press) {
    await press(person.app.getByRole("link"));
    await person.page.waitForURL(/browse\/next/);
  },
};

for (const [place, [mode, use]] of Object.entries(BY_KEYBOARD).entries()) {
  const script = {
    ...SCRIPT,
    Builder: fenced("openui", 'root = Stack([Button("Go on", @ToAssistant("Said by key"))])'),
    Generator: page('<a href="/next">Next</a>'),
  };
  story(`${mode} works by keyboard alone`, { script }, async (person) => {
    const { keyboard } = person.page;
    await keyboard.press("Shift+Tab");
    for (let moves = 0; moves <= place; moves++) await keyboard.press("ArrowRight");
    await keyboard.press("Control+k");
    await keyboard.type("something\n");
    await person.idle();
    await use(person, (control) => tabTo(person, control).then(() => keyboard.press("Enter")));
  });
}

story(
  "on a phone, sending closes the keyboard",
  { context: { hasTouch: true, isMobile: true } },
  async (person) => {
    const isTyping = () => person.task.evaluate((field) => field === document.activeElement);
    await person.draw("<h1>One</h1>");
    assert.equal(await isTyping(), false);
    await person.change("One", "Two");
    assert.equal(await isTyping(), false);
  },
);
