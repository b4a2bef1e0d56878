//! The styles that are on the stage before the Generator writes anything.

use super::{Brief, HouseStyle, Palette};
use crate::document::shelf;

/// In a layer, so that every rule of the app's own wins over it.
pub fn base_stylesheet(brief: &Brief) -> String {
    format!(
        "@layer impromptu{{:root{{{};--font-display:{};--font-body:{}}}{}}}",
        brief.palette.declarations(),
        stack(&brief.typography.display),
        stack(&brief.typography.body),
        include_str!("base.css").replace('\n', ""),
    )
}

/// For an interface in a conversation: in the house style, or else in the shell's own two themes.
pub fn conversation_stylesheet(style: Option<&HouseStyle>) -> String {
    let mut brief = Brief { palette: Palette::LIGHT, ..Brief::default() };
    let mut dark = format!("@media(prefers-color-scheme:dark){{:root{{{}}}}}", Palette::DARK.declarations());
    if let Some(style) = style {
        (brief, dark) = (style.impose(brief), String::new());
    }
    format!("{}@layer impromptu{{{dark}body{{min-height:0;padding:16px}}}}", base_stylesheet(&brief))
}

fn stack(family: &str) -> String {
    let generic = family.to_lowercase();
    match shelf::fonts().find(|font| generic.starts_with(&font.family.to_lowercase())) {
        Some(font) => format!("\"{}\",{}", font.family, font.fallback),
        None if matches!(generic.as_str(), "serif" | "sans-serif" | "monospace") => generic,
        None if family.is_empty() || generic == "system-ui" => "system-ui,sans-serif".to_owned(),
        None => format!("\"{family}\",system-ui,sans-serif"),
    }
}
