use std::time::{Duration, Instant};

use anyhow::Result;
use moku_arena::{Judged, Player, PlayerSpec, review};
use moku_base::{Progress, SystemHost, format_count, require, row, table};
use moku_engine::{Budget, Searcher};
use moku_games::Action;
use moku_records::Record;
use moku_search::{Candidate, Limits, Proof};
use serde_json::{Value, json};

use crate::interrupt;
use crate::options::{DeviceOption, GLOSSARY, Output, Seed};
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
    let mut engine = Player::load_engine(&player, variant, &args.device.hardware()?)?;
    engine.threads = args.threads.into();
    let host = SystemHost(interrupt::flag()?);
    let (mut searcher, limits) = (engine.searcher(&record.game(), args.seed.value()), engine.limits(&host));
    let (mut report, text) = match args.mistakes {
        true => mistakes(&record, &review(&mut searcher, &record, &limits)?, args.threshold),
        false => best_moves(&record, &mut searcher, &limits, args.top.into())?,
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

fn best_moves(
    record: &Record,
    searcher: &mut Searcher,
    limits: &Limits,
    top: usize,
) -> Result<(Value, String)> {
    let (game, variant) = (record.game(), &record.variant);
    if game.outcome().is_some() {
        let text = format!("{game}\nThe game is over; --mistakes goes through its moves.");
        return Ok((
            json!({"to_move": null, "seat": null, "simulations": 0, "best": null, "moves": []}),
            text,
        ));
    }
    let (seat, started, mut progress) = (game.seat(), Instant::now(), Progress::start());
    let best = searcher.think(&game, limits, &mut |search| {
        let done = limits.simulations.map(|count| f64::from(search.simulations()) / f64::from(count));
        let done = done.or(limits.time.map(|time| started.elapsed().div_duration_f64(time)));
        progress.update(done, || format!("{} simulations", format_count(search.simulations().into())));
    })?;
    let (mut candidates, simulations) = (searcher.search.candidates(top), searcher.search.simulations());
    if let [forced @ Candidate { value: None, .. }] = &mut candidates[..] {
        let verdict = searcher.judge(&game, limits)?;
        (forced.value, forced.proof) = (Some(verdict.value), verdict.proof);
    }
    let title = format!("{game}\n{simulations} simulations; scores are player {}'s\n", seat + 1);
    let mut rows = vec![row!["move", "score", "draw", "visits", "prior", "proof", "line"]];
    let mut moves = Vec::new();
    for Candidate { pv, value, proof, visits, prior } in candidates {
        let value = proof.map(|proof| proof.outcome.into()).or(value).unwrap_or_default();
        let (name, score) = (variant.name(pv[0]), value.score(seat, variant.seats()));
        let proven =
            proof.map(|proof| format!("{} in {}", result(proof, seat), proof.length)).unwrap_or_default();
        let [score_text, draw, prior_text] = [score, value.draw(), prior].map(percent);
        rows.push(row![name, score_text, draw, visits, prior_text, proven, variant.format_moves(&pv)]);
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
    Ok((report, title + &table("<>>>>", rows)))
}

fn percent(share: f32) -> String {
    format!("{:.1}%", 100.0 * share)
}

fn mistakes(record: &Record, judged: &[Judged], threshold: f32) -> (Value, String) {
    let variant = &record.variant;
    let name = |action: Action| variant.name(action);
    let (mut moves, mut mistakes) = (Vec::new(), Vec::new());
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
        rows.push(row![number, colour, played, describe(score, proof), remark.unwrap_or_default()]);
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
    (json!({"mistakes": mistakes, "moves": moves}), text)
}
