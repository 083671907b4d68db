use std::path::PathBuf;

use anyhow::{Result, ensure};
use moku_balance::Plan;

use crate::options::{GLOSSARY, Output, print};
use crate::studies::StudyOptions;

#[derive(clap::Args)]
#[command(after_help = GLOSSARY)]
pub struct Args {
    /// A parameter may be a list or a range: gomoku:opening=pro,swap2 or mnk:m=4..6,n=4
    #[arg(value_name = "GAME", required_unless_present = "atlas")]
    variants: Vec<String>,
    /// Play until the luck of the strongest games moves no seat's score by more points than this, such as 3
    #[arg(long, value_name = "POINTS", value_parser = parse_points)]
    within: Option<f64>,
    /// Show the games of this record or list of links, such as playtesters', beside the study's own. Repeatable
    #[arg(long, value_name = "FILE", conflicts_with = "atlas")]
    records: Vec<PathBuf>,
    /// Measure what the atlas in this directory lacks, or only the GAMEs named, and write its pages
    #[arg(long, value_name = "DIR", conflicts_with_all = ["json", "player"])]
    atlas: Option<PathBuf>,
    #[command(flatten)]
    study: StudyOptions,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let failures = args.study.with_plan(|plan| {
        let plan = Plan { within: args.within, records: args.records.clone(), ..plan };
        if let Some(atlas) = &args.atlas {
            let (summary, failures) = moku_balance::atlas(atlas, &args.variants, &plan)?;
            print(summary).map(|()| failures)
        } else {
            let findings = moku_balance::study(&args.variants, &plan)?;
            args.output.print(&findings, || &findings).map(|()| findings.failures())
        }
    })?;
    ensure!(failures == 0, "{failures} of the variants failed; the same command tries them again");
    Ok(())
}

fn parse_points(text: &str) -> Result<f64, String> {
    let points = text.trim_start_matches('±').trim_end_matches('%').parse::<f64>().ok();
    let points = points.filter(|points| (0.3..=50.0).contains(points));
    points
        .map(|points| points / 100.0)
        .ok_or_else(|| "give percentage points from 0.3 to 50, such as 3".into())
}
