//! The packed form of a table, which `public/runtime/table.js` reads.
//!
//! It is each column's data, starting at a multiple of 8 bytes; then the JSON
//! `{rowCount, columns: [{name, type, at, textBytes}]}`; then that JSON's length as a `u32`. All is little-endian.
//!
//! | Type | Data |
//! |---|---|
//! | number | An `f64` for each row. NaN is no value. |
//! | boolean | A byte for each row: 0, 1, or 2 for no value. |
//! | others | `rowCount + 1` bounds as `u32`, counted in UTF-16 units; then all the rows' text as UTF-8. |

use serde_json::json;

use super::column::Values;
use super::table::Table;

pub fn pack(table: Table) -> Vec<u8> {
    let size = |(name, values): &(String, Values)| {
        let data = match values {
            Values::Numbers(numbers) => 8 * numbers.len(),
            Values::Booleans(flags) => flags.len(),
            Values::Strings(_, cells) => 4 * cells.len() + cells.text().len(),
        };
        data + 6 * name.len() + 128
    };
    // Growing a buffer this large would copy it.
    let mut bytes = Vec::with_capacity(table.columns.iter().map(size).sum::<usize>() + 128);
    let mut columns = Vec::new();
    for (name, values) in table.columns {
        bytes.resize(bytes.len().next_multiple_of(8), 0);
        let (at, mut text_bytes) = (bytes.len(), 0);
        match &values {
            Values::Numbers(numbers) => bytes.extend(numbers.iter().flat_map(|number| number.to_le_bytes())),
            Values::Booleans(flags) => bytes.extend(flags.iter().map(|flag| flag.map_or(2, u8::from))),
            Values::Strings(_, cells) => {
                let is_ascii = cells.text().is_ascii();
                let mut bound = 0u32;
                bytes.extend(bound.to_le_bytes());
                for cell in cells.iter() {
                    bound += if is_ascii { cell.len() } else { utf16_length(cell) } as u32;
                    bytes.extend(bound.to_le_bytes());
                }
                bytes.extend(cells.text().as_bytes());
                text_bytes = cells.text().len();
            }
        }
        columns.push(json!({ "name": name, "type": values.kind(), "at": at, "textBytes": text_bytes }));
    }
    let trailer = json!({ "rowCount": table.row_count, "columns": columns }).to_string();
    bytes.extend(trailer.as_bytes());
    bytes.extend((trailer.len() as u32).to_le_bytes());
    bytes
}

/// One unit for each character's first byte, and another where that byte starts four.
fn utf16_length(text: &str) -> usize {
    text.bytes().map(|byte| usize::from(byte & 0xc0 != 0x80) + usize::from(byte >= 0xf0)).sum()
}
