//! The styles that are on the stage before the Generator writes anything.

use super::Brief;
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

fn stack(family: &str) -> String {
    let generic = family.to_lowercase();
    match shelf::fonts().find(|font| generic.starts_with(&font.family.to_lowercase())) {
        Some(font) => format!("\"{}\",{}", font.family, font.fallback),
        None if matches!(generic.as_str(), "serif" | "sans-serif" | "monospace") => generic,
        None if family.is_empty() || generic == "system-ui" => "system-ui,sans-serif".to_owned(),
        None => format!("\"{family}\",system-ui,sans-serif"),
    }
}
