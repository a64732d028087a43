//! Rows under a header, lined up with spaces.

use std::ops::Range;

use comfy_table::{CellAlignment, Row, Table, presets};

/// The columns in `numbers` are aligned to the right.
pub fn table(
    header: &[&str],
    numbers: Range<usize>,
    rows: impl IntoIterator<Item = impl Into<Row>>,
) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header).add_rows(rows);
    for (place, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if numbers.contains(&place) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}
