//! An app's HTML: reading it out of a reply, changing it, linking it and packing it as a file.

pub mod link;
pub mod markup;
pub mod shelf;
