//! One thin file for each command.

mod analyze;
mod balance;
mod bench;
mod check_proof;
mod compare;
mod completions;
mod convert;
mod distil;
mod doctor;
mod export;
mod games;
mod gpu_check;
mod import;
mod ladder;
mod matches;
mod openings;
mod perft;
mod play;
mod prepare;
mod rebalance;
mod samples;
mod serve;
mod show;
mod solve;
mod status;
mod train;
mod tune;

use moku_train::Stages;

/// Declares each command with its help, its arguments and what runs it.
macro_rules! commands {
    ($($(#[$help:meta])* $name:ident($args:ty) => $run:expr,)*) => {
        #[derive(clap::Subcommand)]
        pub enum Command {
            $($(#[$help])* $name($args),)*
        }

        impl Command {
            pub fn run(self) -> anyhow::Result<()> {
                // The doctor reports it among its checks.
                if !matches!(self, Self::Doctor(_)) {
                    moku_model::check_libtorch()?;
                }
                match self {
                    $(Self::$name(args) => $run(args),)*
                }
            }
        }
    };
}

commands! {
    /// Learn a game by self-play and export a player; continues an existing run
    Train(train::PlayingArgs) => |args| train::play(args, Stages::All),
    /// Only play games, with a run's newest checkpoint
    Selfplay(train::PlayingArgs) => |args| train::play(args, Stages::SelfPlay),
    /// Only train on a run's games
    Fit(train::Args) => |args| train::run(args, None, Stages::Fit),
    /// Only rate a run's newest checkpoint, and export the best
    Evaluate(train::Args) => |args| train::run(args, None, Stages::Evaluate),
    /// Train a small network for the CPU on a large one's games and evaluations
    #[command(alias = "distill")]
    Distil(distil::Args) => distil::run,
    /// Add game records to a run's samples
    Import(import::Args) => import::run,
    /// Write a run's samples as NumPy arrays, or its games as records
    Samples(samples::Args) => samples::run,
    /// Say whether a run is learning, how fast, and which checkpoint is best
    Status(status::Args) => status::run,
    /// Train two configurations for the same CPU time, and play them against each other
    Compare(compare::Args) => compare::run,
    /// Play paired games between two or more players
    Match(matches::Args) => matches::run,
    /// Play a player up a ladder of opponents, and rate it on their scale
    Ladder(ladder::Args) => ladder::run,
    /// Tune a player's search settings by games against itself
    Tune(tune::Args) => tune::run,
    /// Measure how fair variants or opening rules are, and write a report
    Balance(balance::Args) => balance::run,
    /// Search for a change of the rules that makes a game fair, and write the best as variant files
    Rebalance(rebalance::Args) => rebalance::run,
    /// Make balanced openings
    Openings(openings::Args) => openings::run,
    /// Play against a player in the terminal
    Play(play::Args) => play::run,
    /// List a position's best moves, or mark the mistakes of a game
    Analyze(analyze::Args) => analyze::run,
    /// Play, analyse and watch a run in the browser
    Serve(serve::Args) => serve::run,
    /// List the games, or explain one
    Games(games::Args) => games::run,
    /// Show a position
    Show(show::Args) => show::run,
    /// Count the sequences of a number of turns
    Perft(perft::Args) => perft::run,
    /// Find the exact value of a position, and a best turn
    Solve(solve::Args) => solve::run,
    /// Check a proof by the rules alone
    CheckProof(check_proof::Args) => check_proof::run,
    /// Convert a file of games or openings to another format
    Convert(convert::Args) => convert::run,
    /// Measure speeds beside their baselines
    Bench(bench::Args) => bench::run,
    /// Say what is installed, and what is wrong
    Doctor(doctor::Args) => doctor::run,
    /// Check that the GPUs compute what the CPU does, learn, and are kept busy
    GpuCheck(gpu_check::Args) => gpu_check::run,
    /// Give a network books of openings, for matches and tournaments
    Prepare(prepare::Args) => prepare::run,
    /// Write a Gomocup player and its zip, and test it
    Export(export::Args) => export::run,
    /// Print the script with which a shell completes moku's commands
    Completions(completions::Args) => completions::run,
}
