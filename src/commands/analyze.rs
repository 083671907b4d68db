use std::time::{Duration, Instant};

use anyhow::Result;
use moku_arena::{Analyst, Judged, OutsideAnalyst, Player, PlayerSpec, losing_move, review};
use moku_base::{Progress, SystemHost, format_count, input_error, require, row, table};
use moku_engine::{Budget, Searcher};
use moku_games::{Action, Game};
use moku_records::Record;
use moku_search::{Candidate, Limits, Proof};
use serde_json::{Value, json};

use crate::interrupt;
use crate::options::{DeviceOption, GLOSSARY, Output, Seed, Settings};
use crate::position::Position;

#[derive(clap::Args)]
#[command(after_help = GLOSSARY)]
pub struct Args {
    #[command(flatten)]
    position: Position,
    /// Who thinks: for 1s, or 250ms a move with --mistakes, unless it has a budget [default: builtin if it can
    /// play the game, or else mcts]
    #[arg(long)]
    player: Option<String>,
    /// The most moves to list
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..), conflicts_with = "mistakes")]
    top: u16,
    /// Go through the whole game and mark its mistakes
    #[arg(long)]
    mistakes: bool,
    /// The loss in score that makes a move a mistake
    #[arg(long, value_name = "LOSS", default_value_t = 0.15, requires = "mistakes")]
    threshold: f32,
    /// Threads for the search. With more than one, results vary from run to run
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=128))]
    threads: u8,
    #[command(flatten)]
    set: Settings,
    #[command(flatten)]
    device: DeviceOption,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    require!(args.threshold > 0.0 && args.threshold <= 1.0, "--threshold is above 0 and at most 1");
    let record = args.position.record()?;
    require!(!args.mistakes || !record.actions.is_empty(), "--mistakes needs a game; give --moves or --file");
    let variant = &record.variant;
    let player = args.player.as_deref().map_or_else(|| Ok(PlayerSpec::default_for(variant)), str::parse)?;
    let player =
        player.or_budget(Budget::Time(Duration::from_millis(if args.mistakes { 250 } else { 1000 })));
    let mut analyst = Player::on(&player, variant, &args.device.hardware()?)?;
    require!(!analyst.is_random(), "{player} reports no values; use another player");
    args.set.apply(&mut analyst)?;
    let time = analyst.time_budget(false).filter(|_| !args.mistakes);
    let (game, stop) = (record.game(), interrupt::flag_within(time)?);
    let mistakes = |analyst: &mut dyn Analyst| {
        anyhow::Ok(mistakes(&record, &review(analyst, &record, stop)?, args.threshold))
    };
    let (mut report, text) = match analyst.engine().cloned() {
        _ if game.outcome().is_some() && !args.mistakes => (
            json!({"to_move": null, "seat": null, "simulations": 0, "best": null, "moves": []}),
            format!("{game}\nThe game is over; --mistakes goes through its moves."),
        ),
        Some(mut engine) => {
            engine.threads = engine.threads.max(args.threads.into());
            let host = SystemHost(stop);
            let (mut searcher, limits) = (engine.searcher(&game, args.seed.value()), engine.limits(&host));
            match args.mistakes {
                true => mistakes(&mut (&mut searcher, &limits))?,
                false => best_moves(&game, search(&game, &mut searcher, &limits, args.top.into())?),
            }
        }
        None if args.mistakes => mistakes(&mut OutsideAnalyst::new(&analyst, &game, stop))?,
        None => {
            let result = OutsideAnalyst::new(&analyst, &game, stop).judge(&game, &record.actions)?;
            let best = result.best.ok_or_else(|| input_error!("stopped before {player} had answered"))?;
            let (value, proof) = (Some(result.value), result.proof);
            best_moves(
                &game,
                (best, vec![Candidate { pv: vec![best], value, proof, visits: 0, prior: 0.0 }], None),
            )
        }
    };
    (report["game"], report["player"]) = (variant.to_string().into(), player.to_string().into());
    args.output.print(&report, || format!("{}, as {player} sees it\n{text}", variant.title()))
}

/// The result of a proof for `seat`.
fn result(proof: Proof, seat: usize) -> &'static str {
    match (proof.wins_for(seat), proof.loses_for(seat)) {
        (true, _) => "win",
        (_, true) => "loss",
        _ => "draw",
    }
}

/// The move to play, the best moves, and the simulations if they are known.
type Findings = (Action, Vec<Candidate>, Option<u32>);

fn search(game: &Game, searcher: &mut Searcher, limits: &Limits, top: usize) -> Result<Findings> {
    searcher.lines = top;
    let (started, mut progress) = (Instant::now(), Progress::start());
    let best = searcher.think(game, limits, &mut |search| {
        let done = limits.simulations.map(|count| f64::from(search.simulations()) / f64::from(count));
        let done = done.or(limits.time.map(|time| started.elapsed().div_duration_f64(time)));
        progress.update(done, || format!("{} simulations", format_count(search.simulations().into())));
    })?;
    let (mut candidates, simulations) = (searcher.search.candidates(top), searcher.search.simulations());
    if let [forced @ Candidate { value: None, .. }] = &mut candidates[..] {
        let verdict = searcher.judge(game, limits)?;
        (forced.value, forced.proof) = (Some(verdict.value), verdict.proof);
    }
    Ok((best, candidates, Some(simulations)))
}

fn best_moves(game: &Game, (best, candidates, simulations): Findings) -> (Value, String) {
    let (variant, seat) = (game.variant(), game.seat());
    let effort = simulations.map(|count| format!("{count} simulations; ")).unwrap_or_default();
    let title = format!("{game}\n{effort}scores are player {}'s\n", seat + 1);
    let mut rows = vec![row!["move", "score", "draw", "visits", "prior", "proof", "line"]];
    let mut moves = Vec::new();
    for Candidate { pv, value, proof, visits, prior } in candidates {
        let value = proof.map(|proof| proof.outcome.into()).or(value).unwrap_or_default();
        let (name, score) = (variant.name(pv[0]), value.score(seat, variant.seats()));
        let proven =
            proof.map(|proof| format!("{} in {}", result(proof, seat), proof.length)).unwrap_or_default();
        let [score_text, draw] = [score, value.draw()].map(percent);
        // An outside engine tells neither.
        let (visits, prior) = simulations.map(|_| (visits, prior)).unzip();
        let [visits_text, prior_text] =
            [visits.map(|visits| visits.to_string()), prior.map(percent)].map(Option::unwrap_or_default);
        rows.push(row![name, score_text, draw, visits_text, prior_text, proven, variant.format_moves(&pv)]);
        moves.push(json!({
            "move": name,
            "score": score,
            "draw": value.draw(),
            "visits": visits,
            "prior": prior,
            "proof": proof.map(|proof| result(proof, seat)),
            "proof_length": proof.map(|proof| proof.length),
            "line": pv.iter().map(|&action| variant.name(action)).collect::<Vec<_>>(),
        }));
    }
    let report = json!({
        "to_move": variant.colour_name(game.colour()),
        "seat": seat + 1,
        "simulations": simulations,
        "best": variant.name(best),
        "moves": moves,
    });
    (report, title + &table("<>>>>", rows))
}

fn percent(share: f32) -> String {
    format!("{:.1}%", 100.0 * share)
}

fn mistakes(record: &Record, judged: &[Judged], threshold: f32) -> (Value, String) {
    let variant = &record.variant;
    let name = |action: Action| variant.name(action);
    let (mut moves, mut mistakes) = (Vec::new(), Vec::new());
    let losing = losing_move(judged, variant.seats()).map(|judged| judged.index + 1);
    let mut rows = vec![row!["#", "side", "move", "score", "(the mover's, after the move)"]];
    for &Judged { index, seat, colour, before, after, loss } in judged {
        let (number, colour, played) = (index + 1, variant.colour_name(colour), name(record.actions[index]));
        let [best_score, score] = [before, after].map(|verdict| verdict.value.score(seat, variant.seats()));
        let [best_proof, proof] =
            [before, after].map(|verdict| verdict.proof.map(|proof| result(proof, seat)));
        let (best, is_mistake) = (before.best.map(name), loss >= threshold);
        let describe =
            |score, proof: Option<&str>| proof.map_or(percent(score), |result| format!("proven {result}"));
        let remark = best.as_ref().filter(|_| is_mistake).map(|best| {
            format!(
                "mistake, loses {:.0}%: {best} was better ({})",
                100.0 * loss,
                describe(best_score, best_proof)
            )
        });
        let remarks: Vec<_> =
            (losing == Some(number)).then(|| "lost the game".into()).into_iter().chain(remark).collect();
        rows.push(row![number, colour, played, describe(score, proof), remarks.join("; ")]);
        let entry = json!({
            "number": number,
            "seat": seat + 1,
            "colour": colour,
            "move": played,
            "score": score,
            "proof": proof,
            "best": best,
            "best_score": best_score,
            "best_proof": best_proof,
            "loss": loss,
            "mistake": is_mistake,
        });
        mistakes.extend(is_mistake.then(|| entry.clone()));
        moves.push(entry);
    }
    let text = format!("{}mistakes: {} in {} moves", table(">", rows), mistakes.len(), moves.len());
    (json!({"mistakes": mistakes, "losing_move": losing, "moves": moves}), text)
}
