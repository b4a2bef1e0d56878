import { median, ms, repeat, withPerson } from "./support/timing.js";

export default () =>
  withPerson({}, async (person) => {
    await person.draw("<p>One</p>");
    const [summary] = Object.values(await person.stored("summaries")).map(JSON.parse);
    const card = (_, at) => [
      `s${at}`,
      JSON.stringify({
        ...summary,
        title: `App ${at}`,
        task: "a task of an ordinary length ".repeat(3),
        updated: at,
      }),
    ];
    await person.store("summaries", Object.fromEntries(Array.from({ length: 2000 }, card)));
    const times = await repeat(7, async () => {
      await person.page.goto(person.home);
      await person.click("Sessions");
      const { click, cards } = await person.marks("cards");
      return cards - click;
    });
    return [
      {
        measure: "Gallery of 2,000 sessions → cards shown",
        value: ms(median(times)),
        target: "under 100 ms",
      },
    ];
  });
