//! One thin file for each command.

mod analyze;
mod convert;
mod games;
mod matches;
mod openings;
mod perft;
mod play;
mod show;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Play paired games between two or more players
    Match(matches::Args),
    /// Make balanced openings
    Openings(openings::Args),
    /// Play against a player in the terminal
    Play(play::Args),
    /// List a position's best moves, or mark the mistakes of a game
    Analyze(analyze::Args),
    /// List the games, or explain one
    Games(games::Args),
    /// Show a position
    Show(show::Args),
    /// Count the sequences of a number of turns
    Perft(perft::Args),
    /// Convert a file of games or openings to another format
    Convert(convert::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Match(args) => matches::run(args),
            Self::Openings(args) => openings::run(args),
            Self::Play(args) => play::run(args),
            Self::Analyze(args) => analyze::run(args),
            Self::Games(args) => games::run(args),
            Self::Show(args) => show::run(args),
            Self::Perft(args) => perft::run(args),
            Self::Convert(args) => convert::run(args),
        }
    }
}
