use leptos::prelude::*;

const SHORTCUTS: [(&str, &str); 7] = [
    ("Enter", "Send the task. With Shift, a new line"),
    ("Ctrl or ⌘ + K", "Go to the task box, also from inside an app"),
    ("\\", "Open or close Sessions, outside a text field"),
    ("Ctrl or ⌘ + .", "Open or close the inspector"),
    ("Escape", "Close a panel, or stop pointing"),
    (
        "Tab",
        "From an app's last control to notices, approvals and the bar. While pointing, to the next element",
    ),
    ("← →", "Between tabs and between modes"),
];

#[component]
pub fn Shortcuts() -> impl IntoView {
    let row = |(keys, action): (&'static str, &'static str)| view! { <tr><th class="number" scope="row"><kbd>{keys}</kbd></th><td>{action}</td></tr> };
    view! { <table><tbody>{SHORTCUTS.map(row)}</tbody></table> }
}
