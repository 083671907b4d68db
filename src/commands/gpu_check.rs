//! Each check has a process of its own, so that one that crashes, hangs or spoils the GPU's state ends alone.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use moku_base::{input_error, note, require, row, table, write_atomically};
use moku_train::{CHECKS, Checkup, Finding};
use serde::{Deserialize, Serialize};

use crate::options::{Output, Threads, parse_duration};

/// The time that a check may take, and that all may take together, besides the short run's own.
const TIME_FOR_ONE: Duration = Duration::from_secs(120);
const TIME_FOR_ALL: Duration = Duration::from_secs(345);

#[derive(clap::Args)]
pub struct Args {
    /// cuda (every GPU), cuda:0,cuda:1, mps, or cpu for a rehearsal
    #[arg(long, default_value = "cuda")]
    device: String,
    /// The length of the short run. All other checks together take under six minutes
    #[arg(long = "for", value_name = "TIME", default_value = "3m", value_parser = parse_duration)]
    duration: Duration,
    /// The folder for report.json and the short run's best network
    #[arg(long, value_name = "DIR", default_value = "gpu-check")]
    out: PathBuf,
    /// Write there even if the folder holds something other than an earlier report
    #[arg(long)]
    force: bool,
    /// Run this check alone, with no time limit and no report.json
    #[arg(long, value_name = "CHECK", value_parser = CHECKS)]
    only: Option<String>,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    output: Output,
}

#[derive(Default, Serialize, Deserialize)]
struct Report {
    /// Whether every check has run and passed.
    ok: bool,
    moku: String,
    libtorch: String,
    threads: usize,
    seconds: f64,
    checks: Vec<Finding>,
}

pub fn run(args: Args) -> Result<()> {
    let (started, interrupt) = (Instant::now(), crate::interrupt::flag()?);
    let (path, network) = (args.out.join("report.json"), args.out.join("gomoku.safetensors"));
    let is_earlier_report =
        std::fs::read(&path).is_ok_and(|text| serde_json::from_slice::<Report>(&text).is_ok());
    let writes_nothing = args.only.as_ref().is_some_and(|name| name != "learning");
    require!(
        args.force || writes_nothing || is_earlier_report || !path.exists() && !network.exists(),
        "{} holds files that gpu-check would replace; give another --out, or --force",
        args.out.display()
    );
    let mut report = Report {
        moku: env!("CARGO_PKG_VERSION").into(),
        libtorch: moku_model::check_libtorch()?,
        threads: args.threads.count(),
        ..Report::default()
    };
    let save = |report: &Report| write_atomically(&path, serde_json::to_string_pretty(report)?.as_bytes());
    if let Some(name) = &args.only {
        let resources = args.threads.for_training(&args.device, interrupt);
        let checkup = Checkup { resources, duration: args.duration, network: &network };
        report.add(checkup.run(name)?, started);
    } else {
        for name in CHECKS {
            let own = if name == "learning" { TIME_FOR_ONE + args.duration } else { TIME_FOR_ONE };
            let deadline = (Instant::now() + own).min(started + args.duration + TIME_FOR_ALL);
            let findings = run_apart(name, &args, deadline, interrupt);
            ensure!(!interrupt.load(Relaxed), "the check was interrupted");
            let findings = match findings {
                // The first check meets a device that is not there, which leaves nothing to check.
                Err(error) if moku_base::is_input_error(&error) && name == CHECKS[0] => return Err(error),
                findings => findings.unwrap_or_else(|error| vec![Finding::failure(name, &error)]),
            };
            findings.iter().for_each(|finding| note!("checked {}", finding.name));
            report.add(findings, started);
            save(&report)?;
        }
    }
    let failures = report.checks.iter().filter(|finding| !finding.ok).count();
    report.ok = failures == 0;
    if args.only.is_none() {
        save(&report)?;
        note!("the report is in {}", args.out.display());
    }
    let line =
        |Finding { name, ok, detail, .. }: &Finding| row![if *ok { "ok" } else { "FAILED" }, name, detail];
    args.output.print(&report, || table("", report.checks.iter().map(line)))?;
    ensure!(failures == 0, "{failures} of the checks failed");
    Ok(())
}

impl Report {
    fn add(&mut self, findings: impl IntoIterator<Item = Finding>, started: Instant) {
        for mut finding in findings {
            // JSON has no NaN, and one such figure would make the whole report unreadable.
            finding.figures.retain(|_, figure| figure.is_finite());
            self.checks.push(finding);
        }
        self.seconds = started.elapsed().as_secs_f64();
    }
}

fn run_apart(name: &str, args: &Args, deadline: Instant, interrupt: &AtomicBool) -> Result<Vec<Finding>> {
    // A check that is killed cannot remove its short run.
    let scratch = tempfile::tempdir().context("it has no temporary folder")?;
    let mut child = Command::new(std::env::current_exe()?)
        .args(["gpu-check", "--json", "--force", "--only", name, "--device", &args.device])
        .arg(format!("--threads={}", args.threads.count()))
        .arg(format!("--for={}", humantime::format_duration(args.duration)))
        .arg("--out")
        .arg(&args.out)
        .env("TMPDIR", scratch.path())
        .stdout(Stdio::piped())
        .spawn()
        .context("it could not start")?;
    // What it prints is far less than a pipe holds.
    while child.try_wait()?.is_none() {
        if Instant::now() > deadline || interrupt.load(Relaxed) {
            child.kill().and_then(|()| child.wait())?;
            bail!("it ran out of time; `moku gpu-check --only {name}` has no limit");
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    let output = child.wait_with_output()?;
    match serde_json::from_slice::<Report>(&output.stdout) {
        Ok(report) => Ok(report.checks),
        Err(_) if output.status.code() == Some(2) => {
            Err(input_error!("--device {} cannot be checked", args.device))
        }
        Err(_) => bail!("it ended with {}; `moku gpu-check --only {name}` repeats it", output.status),
    }
}
