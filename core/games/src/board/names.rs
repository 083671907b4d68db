//! Names of cells, such as `h8`, where `a1` is column 0 and row 0.

use anyhow::Result;
use moku_base::{input_error, require};

use super::Cell;

/// `a` to `z`, then `aa`, `ab` and so on.
pub(crate) fn column_name(column: usize) -> String {
    let letter = |index: usize| char::from(b'a' + index as u8);
    (column / 26).checked_sub(1).map(letter).into_iter().chain([letter(column % 26)]).collect()
}

pub(crate) fn cell_name(place: usize, width: usize) -> String {
    format!("{}{}", column_name(place % width), place / width + 1)
}

/// Reads names of cells, which may be run together or have spaces, `-` or `+` between them.
pub(crate) fn parse_cells(
    text: &str,
    width: usize,
    height: usize,
    is_cell: &dyn Fn(usize) -> bool,
) -> Result<Vec<Cell>> {
    let mut cells = Vec::new();
    for mut word in text.to_lowercase().split([' ', '-', '+']) {
        while !word.is_empty() {
            let letters = word.bytes().take_while(u8::is_ascii_lowercase).count();
            let digits = word.bytes().skip(letters).take_while(u8::is_ascii_digit).count();
            if !(1..=2).contains(&letters) || digits == 0 {
                return Err(input_error!("`{word:.20}` is not a move: write a column and a row, such as h8"));
            }
            let (name, rest) = word.split_at(letters + digits);
            let digit = |letter: u8| usize::from(letter - b'a') + 1;
            let column = name[..letters].bytes().fold(0, |column, letter| column * 26 + digit(letter)) - 1;
            let row = name[letters..].parse().ok().filter(|row| (1..=height).contains(row) && column < width);
            let Some(place) = row.map(|row: usize| (row - 1) * width + column) else {
                let last = cell_name(width * height - 1, width);
                return Err(input_error!("{name:.20} is off the board, which runs from a1 to {last}"));
            };
            require!(is_cell(place), "{name} is off the board, which has no cell there");
            cells.push(place as Cell);
            word = rest;
        }
    }
    Ok(cells)
}
