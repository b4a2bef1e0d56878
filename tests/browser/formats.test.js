// What each released format stored, as that release wrote it. A new format adds a folder; these never change.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { file, story, useChromium } from "./support/product.js";

useChromium();

async function installDatabase({ version, stores }) {
  const opening = indexedDB.open("impromptu", version);
  opening.onupgradeneeded = () => {
    for (const [name, { autoIncrement, entries }] of Object.entries(stores)) {
      const store = opening.result.createObjectStore(name, { autoIncrement });
      for (const [key, value] of entries)
        store.put(value.blob ? new Blob([value.blob], { type: value.type }) : value, key);
    }
  };
  await new Promise((resolve) => (opening.onsuccess = resolve));
  opening.result.close();
}

async function seesSales(person) {
  for (const text of ["Café sales", "Total 4912.5", "a note and teal"]) await person.sees(text);
}

async function opensEverySession(person) {
  const open = async (name) => {
    await person.page.goto(person.home);
    await person.click("Sessions");
    await person.page.getByRole("dialog").getByRole("link", { name }).click();
  };
  await open("my sales");
  await seesSales(person);
  await person.click("Undo");
  await person.sees("Sales");

  await open("my chat");
  await person.reads("Tell me more.");
  const bubble = person.page.locator("iframe.shown").contentFrame().locator("iframe").contentFrame();
  assert.equal(await bubble.getByLabel("City").inputValue(), "Oslo");

  await open("my workbench");
  await person.app.getByRole("button", { name: "Greet" }).click();
  await person.sees("Hello");

  await open("my mission");
  await person.page.getByRole("button", { name: "2 · ready" }).click();
  await person.sees("Leg 2");

  await open(/^Browse/);
  await person.sees("Roster");
  assert.equal(person.model.requests.length, 0);
}

for (const format of readdirSync(new URL("fixtures", import.meta.url))) {
  const read = (name) => readFileSync(new URL(`fixtures/${format}/${name}`, import.meta.url));

  story(`a database of ${format} opens`, async (person) => {
    await person.page.goto(`${person.home}config.json`);
    const devtools = await person.context.newCDPSession(person.page);
    await devtools.send("Storage.clearDataForOrigin", {
      origin: person.site.origin,
      storageTypes: "indexeddb",
    });
    await person.page.evaluate(installDatabase, JSON.parse(read("database.json")));
    await opensEverySession(person);
  });

  story(`a backup of ${format} opens`, async (person) => {
    await person.click("Sessions");
    await person.label("Restore a backup").setInputFiles(file("backup.impromptu", read("backup.impromptu")));
    await person.reads("Restored 5 sessions.");
    await opensEverySession(person);
  });

  story(`an export and a link of ${format} open`, async (person) => {
    await person.click("Sessions");
    await person.label("Import an app").setInputFiles(file("export.html", read("export.html")));
    await seesSales(person);
    await person.page.goto(person.home + read("link.txt"));
    await person.sees("no data");
    await person.sees("Café sales");
  });
}
