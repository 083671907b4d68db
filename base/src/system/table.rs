//! Text in columns.

use comfy_table::CellAlignment::{Left, Right};

/// Lines up `rows` in columns. `alignments` has a `<` or a `>` for each column; those beyond it keep to the left.
pub fn table(alignments: &str, rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = comfy_table::Table::new();
    table.load_style(comfy_table::presets::NOTHING).add_rows(rows);
    for (index, column) in table.column_iter_mut().enumerate() {
        let is_right = alignments.as_bytes().get(index) == Some(&b'>');
        column.set_padding((0, 2)).set_cell_alignment(if is_right { Right } else { Left });
    }
    table.lines().map(|line| format!("{}\n", line.trim_end())).collect()
}

/// A row for [`table`], of anything that can be displayed.
#[macro_export]
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($cell.to_string()),*] };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_line_up_by_their_width_on_screen() {
        let rows = [row!["game", "wins", "note"], row!["五目並べ", 7], row!["go", 12345, "best"]];
        assert_eq!(table("<>", rows), "game       wins  note\n五目並べ      7\ngo        12345  best\n");
        assert_eq!(table("", []), "");
    }
}
