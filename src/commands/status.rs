use std::path::PathBuf;

use anyhow::Result;
use moku_runs::{Run, Status};

use crate::options::Output;

#[derive(clap::Args)]
pub struct Args {
    /// The run's directory
    #[arg(long, value_name = "DIR")]
    run: PathBuf,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let status = Status::of(&Run::open(&args.run)?)?;
    args.output.print(&status, || &status)
}
