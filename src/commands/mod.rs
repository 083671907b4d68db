//! One thin file for each command.

mod analyze;
mod balance;
mod bench;
mod compare;
mod completions;
mod convert;
mod distil;
mod doctor;
mod export;
mod games;
mod gpu_check;
mod ladder;
mod matches;
mod openings;
mod perft;
mod play;
mod samples;
mod serve;
mod show;
mod solve;
mod status;
mod train;

use moku_train::Stages;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Learn a game by self-play and export a player; continues an existing run
    Train(train::PlayingArgs),
    /// Only play games, with a run's newest checkpoint
    Selfplay(train::PlayingArgs),
    /// Only train on a run's games
    Fit(train::Args),
    /// Only rate a run's newest checkpoint, and export the best
    Evaluate(train::Args),
    /// Train a small network for the CPU on a large one's games and evaluations
    #[command(alias = "distill")]
    Distil(distil::Args),
    /// Write a run's samples as NumPy arrays
    Samples(samples::Args),
    /// Say whether a run is learning, how fast, and which checkpoint is best
    Status(status::Args),
    /// Train two configurations for the same CPU time, and play them against each other
    Compare(compare::Args),
    /// Play paired games between two or more players
    Match(matches::Args),
    /// Play a player up a ladder of opponents, and rate it on their scale
    Ladder(ladder::Args),
    /// Measure how fair variants or opening rules are, and write a report
    Balance(balance::Args),
    /// Make balanced openings
    Openings(openings::Args),
    /// Play against a player in the terminal
    Play(play::Args),
    /// List a position's best moves, or mark the mistakes of a game
    Analyze(analyze::Args),
    /// Play, analyse and watch a run in the browser
    Serve(serve::Args),
    /// List the games, or explain one
    Games(games::Args),
    /// Show a position
    Show(show::Args),
    /// Count the sequences of a number of turns
    Perft(perft::Args),
    /// Find the exact value of a position, and a best turn
    Solve(solve::Args),
    /// Convert a file of games or openings to another format
    Convert(convert::Args),
    /// Measure speeds beside their baselines
    Bench(bench::Args),
    /// Say what is installed, and what is wrong
    Doctor(doctor::Args),
    /// Check that the GPUs compute what the CPU does, learn, and are kept busy
    GpuCheck(gpu_check::Args),
    /// Write a Gomocup player and its zip, and test it
    Export(export::Args),
    /// Print the script with which a shell completes moku's commands
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        // The doctor reports it among its checks.
        if !matches!(self, Self::Doctor(_)) {
            moku_model::check_libtorch()?;
        }
        match self {
            Self::Train(args) => train::run(args.common, args.games, Stages::All),
            Self::Selfplay(args) => train::run(args.common, args.games, Stages::SelfPlay),
            Self::Fit(args) => train::run(args, None, Stages::Fit),
            Self::Evaluate(args) => train::run(args, None, Stages::Evaluate),
            Self::Distil(args) => distil::run(args),
            Self::Samples(args) => samples::run(args),
            Self::Status(args) => status::run(args),
            Self::Compare(args) => compare::run(args),
            Self::Ladder(args) => ladder::run(args),
            Self::Match(args) => matches::run(args),
            Self::Balance(args) => balance::run(args),
            Self::Openings(args) => openings::run(args),
            Self::Play(args) => play::run(args),
            Self::Analyze(args) => analyze::run(args),
            Self::Serve(args) => serve::run(args),
            Self::Games(args) => games::run(args),
            Self::Show(args) => show::run(args),
            Self::Perft(args) => perft::run(args),
            Self::Solve(args) => solve::run(args),
            Self::Convert(args) => convert::run(args),
            Self::Bench(args) => bench::run(args),
            Self::Doctor(args) => doctor::run(args),
            Self::GpuCheck(args) => gpu_check::run(args),
            Self::Export(args) => export::run(args),
            Self::Completions(args) => completions::run(args),
        }
    }
}
