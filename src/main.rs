//! The `moku` command.

mod batched_speeds;
mod commands;
mod interrupt;
mod options;
mod position;
mod solving;
mod speeds;
mod starts;
mod studies;

use std::process::ExitCode;

use clap::Parser;
use moku_base::note;

/// It asks for huge pages, which spare a thread that plays hundreds of games many walks of the page tables.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Learns any N-in-a-row game by self-play, and exports a Gomocup player.
#[derive(Parser)]
#[command(version, max_term_width = 110, after_help = options::GLOSSARY)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    match Cli::parse().command.run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if options::is_closed_output(&error) => ExitCode::SUCCESS,
        Err(error) => {
            note!("error: {error:#}");
            ExitCode::from(if moku_base::is_input_error(&error) { 2 } else { 1 })
        }
    }
}
