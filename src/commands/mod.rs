//! One thin file for each command.

mod convert;
mod export;
mod games;
mod perft;
mod show;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the games, or explain one
    Games(games::Args),
    /// Show a position
    Show(show::Args),
    /// Count the sequences of a number of turns
    Perft(perft::Args),
    /// Convert a file of games or openings to another format
    Convert(convert::Args),
    /// Write a Gomocup player and its zip, and test it
    Export(export::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Games(args) => games::run(args),
            Self::Show(args) => show::run(args),
            Self::Perft(args) => perft::run(args),
            Self::Convert(args) => convert::run(args),
            Self::Export(args) => export::run(args),
        }
    }
}
