// An App that shows every component. It runs in the frame as text, so it imports nothing.
// prettier-ignore
export const gallery = (App) => class extends App {
  setup() {
    const c = this.components;
    const { Options, Icon, Series, Col, Tag, Button, FormControl, CardHeader, Callback } = c;
    const row = (...children) => c.Stack(children, "row");
    const card = (title, subtitle, ...children) => c.Card([CardHeader(title, subtitle), ...children]);
    const scene = (hue) => `data:image/svg+xml,${encodeURIComponent(
      `<svg xmlns="http://www.w3.org/2000/svg" width="800" height="400"><path d="M0 0h800v400H0z" fill="hsl(${hue} 70% 78%)"/>
      <circle cx="520" cy="130" r="54" fill="#fff7dd"/><path d="M0 300 190 130 380 290 560 200 800 320V400H0z" fill="hsl(${hue} 35% 48%)"/>
      <path d="M0 350 300 260 560 350 800 280V400H0z" fill="hsl(${hue} 40% 28%)"/></svg>`)}`;
    const months = ["Jan", "Feb", "Mar", "Apr", "May", "Jun"];
    const series = [Series("Cabins", [42000, 48500, 51000, 47200, 61800, 70400]), Series("Tours", [28000, 26400, 35900, 41000, 39500, 52300])];
    const places = ["Lofoten", "Dolomites", "Azores", "Tatras", "Picos de Europa"];
    const shares = [420, 310, 180, 120, 70];
    const action = Callback("onPick");

    const figures = [
      CardHeader("Trailhead bookings", "January to June, all regions"),
      c.OverviewCardBlock([["banknote", "Revenue", "$544K", "up", 12.4], ["ticket", "Bookings", "1,100", "up", 4], ["users", "Guests", "2,874", "down", 1.8], ["star", "Rating", "4.8"]]
        .map(([icon, title, value, direction, trend]) => c.OverviewCardItem(title, c.IconText(Icon(icon), "soft", "s", title),
          c.MetricIndicatorInline(value, "against last year", direction && { direction, value: trend })))),
      row(card("Revenue", "By month", c.BarChart(months, series, Options({ prefix: "$" }))), card("Trend", "By month", c.AreaChart(months, series))),
      row(card("Temperature", null, c.LineChart(months, [Series("Valley", [-2, 1, 6, 11, null, 19]), Series("Summit", [-12, -10, -6, -1, 3, 8])], "linear", "Month", "°C")),
        card("Nights", null, c.HorizontalBarChart(places, [Series("Summer", shares), Series("Winter", [110, 260, 90, 140, 20])], "stacked", "Nights"))),
      row(card("Destinations", null, c.PieChart(places, shares, "donut")), card("Occupancy", null, c.RadialChart(places.slice(0, 4), [92, 74, 61, 38], Options({ max: 100, suffix: "%" })))),
      row(card("Reviews", null, c.RadarChart(["Views", "Food", "Beds", "Guides", "Value"], [Series("This year", [9, 7, 8, 9, 6]), Series("Last year", [8, 5, 6, 7, 8])])),
        card("Walks", null, c.ScatterChart(["Easy", "Hard"].map((name, at) => c.ScatterSeries(name, [1, 2, 3, 4, 5, 6].map((n) => c.Point(n * 3 + at * 5, n * 110 + ((n * 137) % 190) + at * 300, n)))), "Distance (km)", "Climb (m)"))),
      row(card("Channels", null, c.SingleStackedBarChart(["Direct", "Search", "Agents"], [58, 27, 15], Options({ suffix: "%" })), c.PieChart(places.slice(0, 3), shares.slice(0, 3), "pie", "semiCircular")),
        card("By place", null, c.BarChart([...places, "Julian Alps", "Snowdonia", "Corsica"], [Series("Change", [14, 9, -4, 6, -8, 3, 11, 5])]))),
      row(c.Card([c.Plot({ data: series.map(({ props }) => ({ type: "box", name: props.category, y: props.values })) }, "Spread", Options({ height: 240 }))]), c.Widget("Counter", Options({ height: 316 }))),
    ];

    const rows = Array.from({ length: 500 }, (_, at) => at);
    const tables = [
      c.Table([Col("Place", places), Col("Status", ["Open", "Open", "Few left", "Closed", "Open"].map((text) => Tag(text, null, "sm", { Open: "success", Closed: "danger" }[text] ?? "warning"))),
        Col("Nights", shares, "number"), Col("Price", [189, 240.5, 120, 95.25, 1110], "number", Options({ prefix: "$" })), Col("", places.map(() => Button("Book", action, "secondary")), "action")]),
      c.Table([Col("Order ID", rows.map((at) => 10000 + at)), Col("Place", rows.map((at) => places[at % 5])), Col("Year", rows.map((at) => 2020 + (at % 6))), Col("Total", rows.map((at) => (at * 7919) % 23000))],
        Options({ caption: "Orders", height: 250, striped: true })),
      c.EditableTable("plan", [{ type: "text", header: "Stop" }, { type: "number", header: "Nights" }, { type: "date-single", header: "Arrival" }, { type: "select", header: "Stay", options: [{ value: "hut", label: "Hut" }, { value: "tent", label: "Tent" }] }],
        [{ id: "a", values: ["Reine", 2, "2031-06-02", "hut"] }, { id: "b", values: ["Kvalvika", 1, "2031-06-04", "tent"] }]),
    ];

    const form = [
      row(card("Plan a trip", "We answer within a day", c.Form("trip", c.Buttons([Button("Send"), Button("Save draft", action, "secondary")]), [
        FormControl("Email", c.Input("email", "name@example.com", "email", { required: true }), "Only for this booking"),
        FormControl("Place", c.Select("place", places.map((place) => c.SelectItem(place, place)), "Pick a place")),
        FormControl("Dates", c.DatePicker("dates", "range")),
        FormControl("Budget", c.Slider("budget", "continuous", 0, 900, 10, [200, 600], Options({ prefix: "$" }))),
        FormControl("Interests", c.Chips("likes", "multiple", [c.ChipItem("hike", "Hiking", Icon("mountain")), c.ChipItem("food", "Food", Icon("utensils")), c.ChipItem("sea", "Kayak"), c.ChipItem("ski", "Ski", null, true)], null, ["hike"])),
        FormControl("Notes", c.TextArea("notes", "Anything else?")),
      ])), card("Preferences", null,
        FormControl("Stay", c.OptionCards("stay", "single", [c.OptionCard("hut", "Hut", "Shared rooms", Icon("house")), c.OptionCard("tent", "Tent", "We carry it", Icon("tent"))], null, "hut")),
        FormControl("Pace", c.RadioGroup("pace", [c.RadioItem("Easy", "Up to 10 km a day", "easy"), c.RadioItem("Brisk", "Up to 25 km a day", "brisk")], "easy")),
        FormControl("Extras", c.CheckBoxGroup("extras", [c.CheckBoxItem("Guide", "Speaks English", "guide", true), c.CheckBoxItem("Lunch", "", "lunch")])),
        c.Label("Alerts"), c.SwitchGroup("alerts", [c.SwitchItem("Weather", "The evening before", "weather", true), c.SwitchItem("Offers", null, "offers")], "sunk"),
        c.Slider("people", "discrete", 1, 12, 1, [4], "People"))),
      c.Buttons([Button("Details", Callback("onOpen")), Button("Export", action, "secondary", Options({ icon: "download" })), Button("Skip", action, "tertiary"), Button("Delete", action, "primary", "destructive"),
        Button("Remove", action, "secondary", "destructive", "small"), Button("Locked", action, Options({ disabled: true })), c.IconButton("Like", Icon("heart"), action), c.IconButton("Add", Icon("plus"), action, "primary", "small", "circle")]),
      row(c.Callout("info", "Ferry times change", "From **1 June** it leaves at 07:15."), c.Callout("success", "Booked", "Your hut is confirmed.")),
      row(c.Callout("warning", "Snow on the pass", "Bring crampons."), c.Callout("error", "Payment failed", "Try another card."), c.Callout("neutral", "Note", "Dogs are welcome.")),
    ];

    const prose = [
      row(c.MarkDownRenderer("# Packing\nTake **layers**, a `1:25000` map and [the forecast](https://example.com).\n\n- Boots\n- Head torch\n\n> Turn back early.\n\n| Item | g |\n|---|--:|\n| Stove | 340 |", "card"),
        c.Card([c.Tabs([c.TabItem("route", "Route", [c.Steps([c.StepsItem("Ferry", "Bodø to Moskenes"), c.StepsItem("Climb", "1,566 stone steps"), c.StepsItem("Camp", "On the beach")])]), c.TabItem("gear", "Gear", [c.TextContent("Boots")])]),
          c.Separator(), c.TagBlock(["Coast", "Moderate", "Three days"]), c.TextCallout("info", "Tides", "The beach path floods twice a day.")])),
      row(c.Stack([c.Accordion([c.AccordionItem("a", "Can I cancel?", [c.TextContent("Yes, until a week before.")], Options({ open: true })), c.AccordionItem("b", "Is there a signal?", [c.TextContent("On the ridges.")])]),
        c.CodeBlock("js", "const hours = km / 5 + climb / 600;")], Options({ grow: 1 })),
        c.Card([c.InlineHeader("Receipt", "Two guests"), c.EntityList([{ left: "Hut", right: "$378" }, { left: "Guide", right: "$120" }], "default", { left: "Item", right: "Price" }, { left: "Total", right: "$498" })], "sunk")),
      row(c.ListBlock(places.slice(0, 2).map((place) => c.ListItem(place, "Three nights"))), c.ListBlock(places.slice(2, 4).map((place, at) => c.ListItem(place, "From $95", { src: scene(at * 150), alt: "" }, "View", action)), "image")),
      c.ImageGallery([20, 150, 210, 280].map((hue) => ({ src: scene(hue), alt: `View ${hue}`, details: "At dawn" }))),
      row(c.ImageBlock(scene(200), "A ridge"), c.Image("No picture yet")),
      c.Carousel(places.map((place) => [c.InlineHeader(place), c.TextContent("Quiet paths and long light.", "small")])),
    ];

    const cards = [
      c.SnippetCardBlock([c.SnippetCardItem("a", c.IconText(Icon("plane"), "info", "m", "Flights", "Two legs"), c.BoldText("number", "$412", "+3.1%", "metric")),
        c.SnippetCardItem("b", c.ImageText(scene(30), "", "Hut", "Reine"), c.Text("number", "$378", "two nights"))], "grid", true, action),
      c.ContextCardBlock([c.ContextCardItem("a", "Best season", "Late June to **September**."), c.ContextCardItem("b", Tag("Tip", Icon("lightbulb"), "sm", "warning"), "Book the ferry first.", "gray"), c.ContextCardItem("c", "Midnight sun", "Until mid July.", null, scene(25), "")]),
      c.CompositeCardBlock(places.slice(0, 3).map((place, at) => c.CompositeCardItem(place, c.ImageTextLarge(scene(at * 70 + 140), "", place, "Five days, guided", true), [c.TagBlock(["Huts", "Meals"], "sm")],
        { price: c.MetricIndicatorWithStrikethrough("$890", null, "$990"), button: Button("Book", action) }))),
      c.VisualCardBlock(places.slice(0, 3).map((place, at) => c.VisualCardItem(c.BoldText("text", place, "From $95"), place, at < 2 ? scene(at * 200 + 10) : null, Tag("New"), "")), "grid", true, action),
    ];

    this.ui.dialog.children = [c.TextContent("Three days on the coast."), c.Input("name", "Your name")];
    this.ui.root.children = [...[figures, tables, form, prose, cards].map((section) => c.Stack(section)), this.ui.dialog];
  }

  onOpen() {
    this.ui.dialog.open = true;
  }

  onPick() {}
};
