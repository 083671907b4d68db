//! The options that name a position.

use std::path::PathBuf;

use anyhow::Result;
use moku_base::input_error;
use moku_games::Game;
use moku_records::Record;

#[derive(clap::Args)]
pub struct Position {
    /// The rules. With --file they override those that the record states
    #[arg(long, required_unless_present = "file")]
    game: Option<String>,
    /// Moves from the start, such as "h8 i9"
    #[arg(long, conflicts_with = "file")]
    moves: Option<String>,
    /// A record: .psq, .rec, .sgf, .rif, .lib, or pos or offset lines
    #[arg(long, value_name = "RECORD")]
    file: Option<PathBuf>,
    /// Which game of the file, from 1
    #[arg(long, default_value_t = 1, requires = "file")]
    index: usize,
}

impl Position {
    /// The game up to the position. Its moves are legal.
    pub fn record(&self) -> Result<Record> {
        let variant = self.game.as_deref().map(moku_arena::load_variant).transpose()?;
        if let Some(path) = &self.file {
            let records = moku_arena::read_records(path, variant.as_ref())?;
            let count = records.len();
            let record = self.index.checked_sub(1).and_then(|index| records.into_iter().nth(index));
            return record.ok_or_else(|| {
                input_error!(
                    "{} has no game {}: give an --index from 1 to {count}",
                    path.display(),
                    self.index
                )
            });
        }
        let variant = variant.expect("clap demands a game or a file");
        let moves = self.moves.as_deref().unwrap_or_default();
        let (actions, result) = (variant.parse_moves(moves)?, Game::from_moves(&variant, moves)?.outcome());
        Ok(Record { result, ..Record::new(&variant, actions) })
    }
}
