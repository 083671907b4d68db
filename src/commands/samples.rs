use std::path::PathBuf;

use anyhow::Result;
use moku_base::{Receipts, require};
use serde_json::json;

use crate::options::Output;

#[derive(clap::Args)]
pub struct Args {
    /// The run's directory
    #[arg(long, value_name = "DIR")]
    run: PathBuf,
    /// The .npz file to write, of up to 2 GiB
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The most samples, from the newest games
    #[arg(long, default_value_t = 100_000, value_parser = clap::value_parser!(u32).range(1..))]
    count: u32,
    /// Replace a file that the same command did not write
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let is_npz = args.out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npz"));
    require!(
        is_npz && !args.out.is_dir(),
        "--out names a file that ends in .npz, not {}",
        args.out.display()
    );
    let receipts = Receipts::new(&format!("{:?} {}", args.run.canonicalize().ok(), args.count), args.force);
    receipts.check(&args.out)?;
    let count = moku_runs::Run::open(&args.run)?.export_samples(args.count as usize, &args.out)?;
    receipts.sign(&args.out)?;
    let file = args.out.display().to_string();
    args.output.print(&json!({ "samples": count, "file": file }), || format!("{count} samples in {file}"))
}
