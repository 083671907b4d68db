use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use moku_arena::PlayerSpec;
use moku_base::{Receipts, cannot_write, input_error, note, rename, require, write_atomically};
use moku_games::Variant;
use moku_infer::Library;
use moku_player::{EntryTest, Package, Target, has_networks};
use serde_json::json;

use crate::options::{Output, apply_settings};

#[derive(clap::Args)]
pub struct Args {
    /// Run directories, weight files or `builtin`. With several, the player picks by rule and board size. A page
    /// may also have just `mcts`
    #[arg(required = true, value_name = "PLAYER")]
    players: Vec<String>,
    /// Where to write the program and its zip, or the page
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The program is called pbrain-NAME
    #[arg(long, default_value = "moku")]
    name: String,
    /// The system to run on; Gomocup is played on Windows, and `web` is one page that needs no server
    #[arg(long, value_enum, default_value_t = System::Linux)]
    target: System,
    /// The game that a page starts with: an id or a .toml file [default: the first PLAYER's]
    #[arg(long)]
    game: Option<String>,
    /// Change a search or time setting of every network, such as exploration=0.6
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Replace a player of this name that was not exported from the same PLAYERs
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum System {
    Linux,
    Windows,
    Web,
}

pub fn run(args: Args) -> Result<()> {
    let sources = args.players.iter().map(|player| Path::new(player).canonicalize().unwrap_or(player.into()));
    let job = format!("{:?}", sources.collect::<Vec<_>>());
    let target = match args.target {
        System::Linux => Target::Linux,
        System::Windows => Target::Windows,
        System::Web => return export_page(&args, &job),
    };
    require!(args.game.is_none(), "a program plays the games of its networks; --game is for --target web");
    let networks = with_settings(gather(&args.players, Library::gomocup())?, &args.set)?;
    let paths = Package::paths(target, &args.name, &args.out)?;
    // A player with the same networks is this one, with or without a receipt.
    let receipts = Receipts::new(&job, args.force || has_networks(&paths[0], &networks));
    paths.iter().try_for_each(|path| receipts.check(path))?;

    // An earlier player stays until the new one has passed its test.
    let stage = std::fs::create_dir_all(&args.out)
        .and_then(|()| tempfile::Builder::new().prefix(".partial-").tempdir_in(&args.out))
        .map_err(|error| cannot_write(&args.out, error))?;
    let package = Package::write(&networks, target, &args.name, stage.path())?;
    let [program, zip] = paths.each_ref().map(|path| path.display());
    let (megabytes, fits) = (package.zip_bytes as f64 / 1e6, package.zip_bytes <= Package::MOST_ZIP_BYTES);
    if !fits {
        note!(
            "warning: {zip} is {megabytes:.1} MB, and Gomocup takes more than 8 MB only on written request; \
             export fewer or smaller networks"
        );
    }
    note!("Playing the entry test");
    let test = EntryTest::run(&package, &networks);
    let is_written = test.is_ok() || !paths[0].exists();
    for (staged, path) in [&package.program, &package.zip].into_iter().zip(&paths).filter(|_| is_written) {
        rename(staged, path).map_err(|error| cannot_write(path, error))?;
        receipts.sign(path)?;
    }
    let fate = if is_written { "was written" } else { "is unchanged" };
    let test = test.with_context(|| format!("the new player failed the entry test, and {program} {fate}"))?;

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
        let games = networks.games().map(Variant::title).collect::<Vec<_>>().join(" ");
        format!("program     {program}\nzip         {zip} ({megabytes:.1} MB)\nnetworks    {games}\nentry test  {test}")
    })
}

fn export_page(args: &Args, job: &str) -> Result<()> {
    let players: Vec<_> = args.players.iter().filter(|&player| player != "mcts").cloned().collect();
    require!(
        !players.is_empty() || args.set.is_empty(),
        "--set changes a network's settings, and rollouts have none"
    );
    let named = args.game.as_deref().map(moku_arena::load_variant).transpose()?;
    // All the built-in networks would triple the page's size.
    let builtin = named.as_ref().map_or_else(Library::gomocup, Library::builtin_for);
    let networks = with_settings(gather(&players, builtin)?, &args.set)?;
    let game = named.or_else(|| networks.games().next().cloned());
    let game =
        game.ok_or_else(|| input_error!("rollouts have no game of their own; give one with --game"))?;
    if !players.is_empty() && networks.pick(&game).is_err() {
        note!("warning: none of these networks can play {game}, so the page plays it by rollouts");
    }
    let (page, path) = (moku_serve::standalone(&game, &networks)?, args.out.join("index.html"));
    let job = format!("{job} at {game}");
    let receipts = Receipts::new(&job, args.force);
    receipts.check(&path)?;
    std::fs::create_dir_all(&args.out).map_err(|error| cannot_write(&args.out, error))?;
    write_atomically(&path, page.as_bytes())?;
    receipts.sign(&path)?;
    let (shown, games) = (path.display(), networks.games().map(ToString::to_string).collect::<Vec<_>>());
    let report = json!({
        "page": shown.to_string(), "page_bytes": page.len(), "target": args.target, "game": game.to_string(), "networks": games,
    });
    args.output.print(&report, || {
        let (megabytes, networks) =
            (page.len() as f64 / 1e6, if games.is_empty() { "none".into() } else { games.join(" ") });
        format!("page      {shown} ({megabytes:.1} MB)\ngame      {}\nnetworks  {networks}", game.title())
    })
}

/// The networks to attach, with those of `builtin` if it is named.
fn gather(players: &[String], builtin: Library) -> Result<Library> {
    let mut networks = Library::default();
    for player in players.iter().filter(|&player| player != "builtin") {
        let weights = player.parse::<PlayerSpec>()?.whole_weights(None)?;
        for game in weights.games() {
            require!(
                !networks.games().any(|other| other.has_rules_of(&game)),
                "{player} is a second network for {game}, which would never be used; name one for each game"
            );
        }
        networks.push(&weights)?;
    }
    // These come last, so that a network that is named wins over a built-in one for the same game.
    if players.iter().any(|player| player == "builtin") {
        networks.append(builtin);
    }
    Ok(networks)
}

fn with_settings(mut networks: Library, settings: &[String]) -> Result<Library> {
    if !settings.is_empty() {
        networks
            .change(|weights| apply_settings(settings, |key, value| weights.settings.set(key, value, &[])))?;
    }
    Ok(networks)
}
