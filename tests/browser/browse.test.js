import assert from "node:assert/strict";
import { sleep } from "./runtime-support.js";
import { page, story, useChromium } from "./support/product.js";

useChromium();

function site({ text }) {
  const style = text.includes("## Stylesheet") ? "" : "<style>h1{color:rgb(200,0,0)}</style>";
  return page(
    `${style}<h1>${text.match(/## Path\n(.*)/)[1]}</h1><a href="/nba/roster">Roster</a><form action="/search"><input name=q aria-label=Query></form>`,
  );
}

story(
  "links and forms lead to pages in the same look, and going back asks for nothing",
  { script: { Generator: site } },
  async (person) => {
    await person.mode("Browse");
    await person.ask("/nba/blazers/");
    await person.sees("/nba/blazers");
    await person.reads("Invented page");
    await person.app.getByRole("link").click();
    await person.sees("/nba/roster");
    await person.idle();
    await person.app.getByLabel("Query").click();
    await person.page.keyboard.type("tall guards\n");
    await person.sees("/search?q=tall+guards");
    await person.idle();
    assert.equal(
      await person.inApp(() => getComputedStyle(document.querySelector("h1")).color),
      "rgb(200, 0, 0)",
    );

    await person.page.goBack();
    await person.sees("/nba/roster");
    await person.page.goBack();
    await person.sees("/nba/blazers");
    await person.page.goForward();
    await person.page.reload();
    await person.sees("/nba/roster");
    assert.ok(person.page.url().endsWith("#/browse/nba/roster"));
    assert.equal(person.model.requests.length, 3);

    person.model.script.Generator = page("<h1>Afresh</h1>");
    await person.click("Redraw");
    await person.sees("Afresh");
  },
);

story("a link from outside asks before it spends, and a page cannot follow its own links", async (person) => {
  person.model.script.Generator = page(`<a id=on href="/next">Weather</a><script>on.click()</script>`);
  await person.page.goto(`${person.home}#/browse/weather/albany/or`);
  await person.reads("There is no page here yet");
  assert.equal(person.model.requests.length, 0);
  await person.click("Proceed");
  await person.sees("Weather");
  await sleep(400);
  assert.equal(person.model.requests.length, 1);
});
