import assert from "node:assert/strict";
import { fenced, file, story, useChromium } from "./support/product.js";

useChromium();

const ACME = {
  name: "Acme",
  palette: { bg: "#102030", accent: "#ff8800" },
  typography: { display: "Oswald" },
  banned: ["shadows"],
  notes: "Square corners",
};
const background = (person) => person.inApp(() => getComputedStyle(document.body).backgroundColor);

story(
  "a house style from config.json rules the Director and the kit",
  { config: { styles: [ACME], style: "Acme" } },
  async (person) => {
    person.model.script = {
      Director: '{"palette": {"bg": "#ffffff"}}',
      Builder: fenced("openui", 'root = Stack([TextContent("Kit")])'),
    };
    await person.draw("<p>App</p>");
    assert.match(person.requests("Director")[0].text, /shadows[^]*Square corners/);
    assert.equal(await background(person), "rgb(16, 32, 48)");
    await person.page.goto(person.home);
    await person.mode("Workbench");
    await person.ask("build");
    assert.equal(await background(person), "rgb(16, 32, 48)");
  },
);

story("a look is kept from an app, saved as a file, and used again", async (person) => {
  person.model.script.Director = ['{"palette": {"bg": "#224466"}}', '{"palette": {"bg": "#ffffff"}}'];
  await person.draw("<p>Liked</p>");
  await person.openSettings("Styles");
  await person.label("A name for this app's look").fill("Harbour");
  await person.click("Keep this look");
  const { content } = await person.download(() => person.click("Save as a file"));
  await person.click("Remove");
  await person.label("Open a style file").setInputFiles(file("style.json", content));
  await person.label("Harbour").check();
  await person.page.goto(person.home);
  await person.draw("<p>Next</p>");
  assert.equal(await background(person), "rgb(34, 68, 102)");
});

story("dictation and narration are off until asked for, and say where audio goes", async (person) => {
  await person.context.addInitScript(() => {
    window.spoken = [];
    window.SpeechRecognition = class extends EventTarget {
      start = () =>
        setTimeout(() =>
          this.dispatchEvent(
            Object.assign(new Event("result"), { results: [[{ transcript: "a spoken task" }]] }),
          ),
        );
      abort() {}
    };
    window.SpeechSynthesisUtterance = class {
      constructor(text) {
        this.text = text;
      }
    };
    const getVoices = () => [{ localService: true, lang: "en-GB", default: true }];
    Object.assign(speechSynthesis, { getVoices, speak: ({ text }) => window.spoken.push(text) });
  });
  await person.page.reload();
  await person.draw("<p>Quiet</p>");
  assert.deepEqual(
    [await person.button("Dictate").count(), await person.page.evaluate(() => window.spoken)],
    [0, []],
  );
  await person.openSettings("Voice");
  await person.reads("it will leave this device");
  await person.label("Offer dictation").check();
  await person.label("Speak the narration").check();
  await person.click("Close");
  await person.click("Dictate");
  await person.page.waitForFunction(() => document.querySelector("#task").value === "a spoken task");
  await person.change("Quiet", "Loud");
  assert.ok((await person.page.evaluate(() => window.spoken)).includes("Ready"));
});
