use std::path::PathBuf;

use anyhow::{Context, Result};
use moku_arena::PlayerSpec;
use moku_base::{note, require};
use moku_infer::Library;
use moku_player::{EntryTest, Package, Target};
use serde_json::json;

use crate::options::Output;

#[derive(clap::Args)]
pub struct Args {
    /// Run directories, weight files or `builtin`. With several, the player picks by rule and board size
    #[arg(required = true, value_name = "PLAYER")]
    players: Vec<String>,
    /// Where to write the program and its zip
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The program is called pbrain-NAME
    #[arg(long, default_value = "moku")]
    name: String,
    /// The system to run on; Gomocup is played on Windows
    #[arg(long, value_enum, default_value_t = System::Linux)]
    target: System,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum System {
    Linux,
    Windows,
}

pub fn run(args: Args) -> Result<()> {
    let networks = gather(&args.players)?;
    let target = match args.target {
        System::Linux => Target::Linux,
        System::Windows => Target::Windows,
    };
    let package = Package::write(&networks, target, &args.name, &args.out)?;
    let (program, zip) = (package.program.display(), package.zip.display());
    let (megabytes, fits) = (package.zip_bytes as f64 / 1e6, package.zip_bytes <= Package::MOST_ZIP_BYTES);
    if !fits {
        note!(
            "warning: {zip} is {megabytes:.1} MB, and Gomocup takes more than 8 MB only on written request; \
             export fewer or smaller networks"
        );
    }
    note!("Playing the entry test");
    let test = EntryTest::run(&package, &networks)
        .with_context(|| format!("{program} was written, but failed the entry test"))?;

    let games: Vec<String> = networks.games().map(ToString::to_string).collect();
    let report = json!({
        "program": program.to_string(),
        "zip": zip.to_string(),
        "zip_bytes": package.zip_bytes,
        "fits_size_limit": fits,
        "target": args.target,
        "networks": games,
        "entry_test": if test == EntryTest::Skipped { "skipped" } else { "passed" },
    });
    args.output.print(&report, || {
        let place = if target == Target::Windows { " under Wine" } else { "" };
        let test = match test {
            EntryTest::Passed { positions, moves } => {
                let plural = if positions == 1 { "" } else { "s" };
                format!("passed{place}: {positions} position{plural}, and a game of {moves} moves against itself")
            }
            EntryTest::Skipped => "skipped, so the program has not been run: Wine is not installed".into(),
        };
        let games = networks.games().map(moku_games::Variant::title).collect::<Vec<_>>().join(" ");
        format!("program     {program}\nzip         {zip} ({megabytes:.1} MB)\nnetworks    {games}\nentry test  {test}")
    })
}

/// The networks to attach.
fn gather(players: &[String]) -> Result<Library> {
    let mut networks = Library::default();
    for player in players.iter().filter(|&player| player != "builtin") {
        let weights = player.parse::<PlayerSpec>()?.weights(None)?;
        let game = &weights.variant;
        require!(
            !networks.games().any(|other| other.has_rules_of(game)),
            "{player} is a second network for {game}, which would never be used; name one for each game"
        );
        networks.push(&weights)?;
    }
    // These come last, so that a network that is named wins over a built-in one for the same game.
    if players.iter().any(|player| player == "builtin") {
        networks.append(Library::builtin());
    }
    Ok(networks)
}
