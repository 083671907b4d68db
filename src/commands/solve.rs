use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::Result;
use moku_base::{Progress, format_count};
use moku_games::{Outcome, SEATS};
use moku_search::solver::{Budget, Unknown, solve};
use serde_json::json;

use crate::options::{Output, parse_duration};
use crate::position::Position;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    position: Position,
    /// The most time to spend
    #[arg(long = "for", value_name = "TIME", default_value = "10m", value_parser = parse_duration)]
    time: Duration,
    /// The most memory for tables, such as 500M or 4G
    #[arg(long, value_name = "SIZE", default_value = "1G", value_parser = parse_memory)]
    memory: usize,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let game = args.position.record()?.game();
    moku_base::require!(
        !game.awaits_book(),
        "under `{}` the first stones come from a book; give them with --moves",
        game.variant().opening().id
    );
    let (variant, stop) = (game.variant(), crate::interrupt::flag()?);
    let budget = Budget { memory: args.memory, ..Budget::default() };
    let (started, mut progress) = (Instant::now(), Progress::start());
    let solution = solve(&game, &budget, &mut |nodes| {
        progress.update(None, || format!("solving: {} positions", format_count(nodes as f64)));
        started.elapsed() >= args.time || stop.load(Relaxed)
    });
    drop(progress);

    let seconds = started.elapsed().as_secs_f64();
    let value = match solution.value {
        Ok(Outcome::Win(seat)) => SEATS[usize::from(seat)],
        Ok(Outcome::Draw) => "draw",
        Err(_) => "unknown",
    };
    let reason = solution.value.err().map(|unknown| match unknown {
        Unknown::Budget => "the search ended before a proof; give it longer with --for",
        Unknown::Memory => "no forced win was found, and the states do not fit; give more --memory and --for",
        Unknown::Alliances => "no seat can force a win against all the others",
    });
    let best = (!solution.best.is_empty()).then(|| game.format_turns(&solution.best));
    let report = json!({
        "game": variant.to_string(),
        "reconstructed": variant.is_reconstructed(),
        "value": value,
        "best": best,
        "plies_to_win": solution.turns,
        "reason": reason,
        "nodes": solution.nodes,
        "seconds": seconds,
    });
    args.output.print(&report, || {
        let verdict = match (solution.value, solution.turns) {
            (Ok(Outcome::Win(_)), Some(0)) => format!("the {value} seat has won"),
            (Ok(Outcome::Win(_)), Some(1)) => format!("the {value} seat wins in this turn"),
            (Ok(Outcome::Win(_)), Some(turns)) => format!("the {value} seat wins in {turns} turns"),
            (Ok(Outcome::Win(_)), None) => format!("the {value} seat wins"),
            _ => reason.map_or(value.into(), |reason| format!("{value}: {reason}")),
        };
        let best = best.map(|best| format!("best: {best}\n")).unwrap_or_default();
        let nodes = format_count(solution.nodes as f64);
        format!("{}: {verdict}\n{best}{nodes} positions in {seconds:.1}s", variant.title())
    })
}

/// Reads a whole number of mebibytes or gibibytes.
fn parse_memory(text: &str) -> Result<usize, String> {
    let text = text.to_lowercase();
    let (number, unit) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let unit = match unit.trim() {
        "m" | "mb" | "mib" => Some(1 << 20),
        "g" | "gb" | "gib" => Some(1 << 30),
        _ => None,
    };
    let bytes = number.parse::<usize>().ok().zip(unit).and_then(|(number, unit)| number.checked_mul(unit));
    bytes.filter(|&bytes| bytes > 0).ok_or_else(|| "give a whole size above zero, such as 500M or 4G".into())
}
