use anyhow::Result;

use crate::options::{GLOSSARY, Output};
use crate::studies::StudyOptions;

#[derive(clap::Args)]
#[command(after_help = GLOSSARY)]
pub struct Args {
    /// The game to make fair
    #[arg(value_name = "GAME")]
    variant: String,
    #[command(flatten)]
    study: StudyOptions,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let found = args.study.with_plan(|plan| moku_balance::rebalance(&args.variant, &plan))?;
    args.output.print(&found, || &found)
}
