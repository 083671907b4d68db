use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use moku_arena::PlayerSpec;
use moku_base::{Progress, Receipts, format_count, note, require, row, table};
use moku_games::{Action, Checker, Game, Outcome, SEATS};
use moku_search::solver::{Solution, Unknown};
use serde_json::json;

use crate::options::{Output, Threads, parse_duration};
use crate::position::Position;
use crate::solving::files::{ProofWriter, Start, read_state, write_state};
use crate::solving::{Solver, Until};

const SAVE_INTERVAL: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    position: Position,
    /// The most time to search
    #[arg(long = "for", value_name = "TIME", default_value = "10m", value_parser = parse_duration)]
    time: Duration,
    /// The most memory for tables, such as 500M or 4G
    #[arg(long, value_name = "SIZE", default_value = "1G", value_parser = parse_memory)]
    memory: usize,
    /// Give the value of each legal move too
    #[arg(long)]
    each: bool,
    /// Whose network orders the moves [default: builtin if it can play the game]
    #[arg(long)]
    player: Option<PlayerSpec>,
    /// Save the search for a win in this file, and go on from it
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// Write the proof of a win to this file, once the checker of `moku check-proof` has passed it
    #[arg(long, value_name = "FILE")]
    proof: Option<PathBuf>,
    /// Replace a --proof file that the same command did not write
    #[arg(long, requires = "proof")]
    force: bool,
    #[command(flatten)]
    threads: Threads,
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
    let (variant, stop) = (game.variant(), crate::interrupt::flag_within(Some(args.time))?);
    let (started, mut solver) =
        (Instant::now(), Solver::new(&game, args.player, args.threads.count(), args.memory, stop)?);
    let (deadline, state) = (started + args.time, args.state.as_deref());
    require!(
        solver.strategy.is_some() || state.is_none() && args.proof.is_none(),
        "--state and --proof need an unfinished game, past any opening protocol, in which two colours add one stone a \
         turn to any empty cell; leave them out"
    );
    let receipts = Receipts::new(
        &json!(["solve", args.proof.as_ref().map(|_| Start::of(&game))]).to_string(),
        args.force,
    );
    args.proof.iter().try_for_each(|path| receipts.check(path))?;
    if let Some((path, strategy)) = state.zip(solver.strategy.as_mut()) {
        strategy.restore(read_state(path, &game)?);
        write_state(path, &game, strategy.state())?;
        let proof = args.proof.as_ref().and_then(|proof| proof.canonicalize().ok());
        require!(proof != Some(path.canonicalize()?), "--state and --proof are the same file; give two");
    }
    let mut saved = Instant::now();
    let mut solve = |solver: &mut Solver, line: &[Action], deadline| {
        solver.solve(line, deadline, &mut |strategy| {
            if let Some(path) = state.filter(|_| saved.elapsed() > SAVE_INTERVAL) {
                write_state(path, &game, strategy.state())
                    .unwrap_or_else(|error| note!("warning: {error:#}"));
                saved = Instant::now();
            }
        })
    };
    solver.needs_strategy = args.proof.is_some();
    let mut solution = solve(&mut solver, &[], if args.each { started + args.time / 2 } else { deadline });
    solver.needs_strategy = false;
    let each = args
        .each
        .then(|| solve_each(&game, deadline, stop, |action, until| solve(&mut solver, &[action], until)));
    solution.nodes += each.iter().flatten().map(|(_, solution)| solution.nodes).sum::<u64>();
    if let Some((path, strategy)) = state.zip(solver.strategy.as_ref()) {
        write_state(path, &game, strategy.state())?;
    }
    let mut proof = None;
    if let Some(path) = &args.proof {
        proof = prove(&mut solver, &game, &solution, path, stop)?;
        proof.map(|_| receipts.sign(path)).transpose()?;
    }

    let (seconds, value) = (started.elapsed().as_secs_f64(), value_name(&solution));
    let reason = solution.value.err().map(|unknown| match unknown {
        Unknown::Budget => "the search ended before a proof; give it longer with --for",
        Unknown::Memory => "no forced win was found, and the states do not fit; give more --memory and --for",
        Unknown::Alliances => "no seat can force a win against all the others",
    });
    let best = (!solution.best.is_empty()).then(|| game.format_turns(&solution.best));
    let open = solver
        .strategy
        .as_ref()
        .filter(|_| solution.value.is_err())
        .and_then(|strategy| strategy.open_replies());
    let describe = |(action, solution): &(Action, Solution)| json!({"move": variant.name(*action), "value": value_name(solution)});
    let report = json!({
        "game": variant.to_string(),
        "reconstructed": variant.is_reconstructed(),
        "value": value,
        "best": best,
        "plies_to_win": solution.turns,
        "reason": reason,
        "moves": each.as_ref().map(|each| each.iter().map(describe).collect::<Vec<_>>()),
        "proof_moves": proof,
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
        let open = open.map(|(action, count)| {
            format!("after {}, {count} replies are not proved to lose\n", variant.name(action))
        });
        let rows =
            each.iter().flatten().map(|(action, solution)| row![variant.name(*action), value_name(solution)]);
        let each = each
            .as_ref()
            .map(|_| table("<<", [row!["move", "value"]].into_iter().chain(rows).collect::<Vec<_>>()));
        let proof = proof.map(|moves| format!("the proof has {moves} moves, and is checked\n"));
        let details: String = [open, each, proof].into_iter().flatten().collect();
        format!("{}: {verdict}\n{best}{details}{nodes} positions in {seconds:.1}s", variant.title())
    })
}

fn value_name(solution: &Solution) -> &'static str {
    match solution.value {
        Ok(Outcome::Win(seat)) => SEATS[usize::from(seat)],
        Ok(Outcome::Draw) => "draw",
        Err(_) => "unknown",
    }
}

/// Solves each legal action. The time is shared out again and again among those that are still unknown.
fn solve_each(
    game: &Game,
    deadline: Instant,
    stop: &AtomicBool,
    mut solve: impl FnMut(Action, Instant) -> Solution,
) -> Vec<(Action, Solution)> {
    let unknown = Solution { value: Err(Unknown::Budget), best: Vec::new(), turns: None, nodes: 0 };
    let mut each: Vec<_> = game.legal().into_iter().map(|action| (action, unknown.clone())).collect();
    for parts in [16, 4, 1] {
        let open: Vec<_> =
            each.iter_mut().filter(|(_, solution)| solution.value == Err(Unknown::Budget)).collect();
        for (left, (action, solution)) in (1..=open.len() as u32).rev().zip(open) {
            let time = deadline.saturating_duration_since(Instant::now());
            if !time.is_zero() && !stop.load(Relaxed) {
                let again = solve(*action, Instant::now() + time / (left * parts));
                *solution = Solution { nodes: solution.nodes + again.nodes, ..again };
            }
        }
    }
    each
}

/// Writes the proof of a win if it can be had, and gives the number of its moves.
fn prove(
    solver: &mut Solver,
    game: &Game,
    solution: &Solution,
    path: &Path,
    stop: &AtomicBool,
) -> Result<Option<u64>> {
    const REFUSAL: &str = "the checker refuses the search's proof, so its result is not to be trusted";
    if let (Ok(Outcome::Win(seat)), Some(strategy)) = (solution.value, &mut solver.strategy) {
        let (mut checker, mut file) =
            (Checker::new(game, seat.into())?, ProofWriter::new(game, seat.into())?);
        let (mut progress, mut fault) = (Progress::start(), Ok(()));
        let finished = strategy.prove(seat.into(), &Until(|| stop.load(Relaxed)), &mut |lemma| {
            fault = checker.check(&lemma).context(REFUSAL).and_then(|()| file.add(&lemma));
            progress
                .update(None, || format!("proving: {} moves", format_count(checker.checked.moves as f64)));
            fault.is_ok().then_some(())
        });
        fault?;
        if finished.is_some() {
            let checked = checker.finish().context(REFUSAL)?;
            return file.save(path).map(|()| Some(checked.moves));
        }
    }
    note!("note: no win has been worked out move by move, so {} is not written", path.display());
    Ok(None)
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
