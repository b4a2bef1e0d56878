//! How an app looks: the Director's brief, its colours, and the stylesheet made from them.

mod brief;
mod palette;
mod stylesheet;

pub use brief::{Brief, Section, Typography};
pub use palette::{Color, Palette};
pub use stylesheet::base_stylesheet;
