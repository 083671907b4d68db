use std::time::Duration;

use anyhow::{Result, ensure};
use moku_base::note;
use moku_train::Finding;
use serde_json::json;

use crate::options::{Output, Threads, parse_duration};

#[derive(clap::Args)]
pub struct Args {
    /// cuda (every GPU), cuda:0,cuda:1, mps, or cpu for a rehearsal
    #[arg(long, default_value = "cuda")]
    device: String,
    /// The length of the short run
    #[arg(long = "for", value_name = "TIME", default_value = "90s", value_parser = parse_duration)]
    duration: Duration,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let line = |Finding { name, ok, detail }: &Finding| {
        format!("{:8}{name:11}{detail}\n", if *ok { "ok" } else { "FAILED" })
    };
    let (mut findings, interrupt) = (Vec::new(), crate::interrupt::flag()?);
    moku_train::check_devices(
        &args.device,
        args.threads.count(),
        args.duration,
        interrupt,
        &mut |finding| {
            note!("checked {}", finding.name);
            findings.push(finding);
        },
    )?;
    let failures = findings.iter().filter(|finding| !finding.ok).count();
    let report = json!({ "ok": failures == 0, "checks": findings });
    args.output.print(&report, || findings.iter().map(line).collect::<String>())?;
    ensure!(failures == 0, "{failures} of the checks failed");
    Ok(())
}
