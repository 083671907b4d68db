//! A player's view of a position or of a whole game, as JSON and as text.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use anyhow::Result;
use moku_base::{Progress, SystemHost, format_count, input_error, require, row, table};
use moku_engine::Searcher;
use moku_games::{Action, Game};
use moku_records::Record;
use moku_search::{Candidate, Limits, Proof};
use serde_json::{Value, json};

use crate::analyst::{Analyst, OutsideAnalyst};
use crate::player::Player;
use crate::review::{Judged, losing_move, review};

/// The usual budget of [`best_moves`].
pub const TIME_FOR_A_POSITION: Duration = Duration::from_secs(1);
/// The usual budget of [`mistakes`].
pub const TIME_FOR_EACH_MOVE: Duration = Duration::from_millis(250);

/// One report in two forms.
pub struct Analysis {
    /// For programs.
    pub json: Value,
    /// For people.
    pub text: String,
}

impl Analysis {
    fn new(player: &Player, record: &Record, (mut json, text): (Value, String)) -> Self {
        (json["game"], json["player"]) = (record.variant.to_string().into(), player.name().into());
        Self { json, text: format!("{}, as {} sees it\n{text}", record.variant.title(), player.name()) }
    }
}

fn require_values(player: &Player) -> Result<()> {
    require!(!player.is_random(), "{} reports no values; use another player", player.name());
    Ok(())
}

/// The `top` moves of the record's last position.
pub fn best_moves(
    player: &Player,
    record: &Record,
    top: usize,
    seed: u64,
    stop: &AtomicBool,
) -> Result<Analysis> {
    require_values(player)?;
    let game = record.game();
    let report = match player.engine() {
        _ if game.outcome().is_some() => (
            json!({"to_move": null, "seat": null, "simulations": 0, "best": null, "moves": []}),
            format!("{game}\nThe game is over; --mistakes goes through its moves."),
        ),
        Some(engine) => {
            let (mut searcher, host) = (engine.searcher(&game, seed), SystemHost(stop));
            report_moves(&game, search(&game, &mut searcher, &engine.limits(&host), top)?)
        }
        None => {
            let result = OutsideAnalyst::new(player, &game, stop).judge(&game, &record.actions)?;
            let best =
                result.best.ok_or_else(|| input_error!("stopped before {} had answered", player.name()))?;
            let only = Candidate {
                pv: vec![best],
                value: Some(result.value),
                proof: result.proof,
                visits: 0,
                prior: 0.0,
            };
            report_moves(&game, (best, vec![only], None))
        }
    };
    Ok(Analysis::new(player, record, report))
}

/// Every move of the record, and those that lose `threshold` or more of the mover's score.
pub fn mistakes(
    player: &Player,
    record: &Record,
    threshold: f32,
    seed: u64,
    stop: &AtomicBool,
) -> Result<Analysis> {
    require_values(player)?;
    let (game, host) = (record.game(), SystemHost(stop));
    let judged = match player.engine() {
        Some(engine) => review(&mut (&mut engine.searcher(&game, seed), &engine.limits(&host)), record, stop),
        None => review(&mut OutsideAnalyst::new(player, &game, stop), record, stop),
    };
    Ok(Analysis::new(player, record, report_mistakes(record, &judged?, threshold)))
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

fn report_moves(game: &Game, (best, candidates, simulations): Findings) -> (Value, String) {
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

fn report_mistakes(record: &Record, judged: &[Judged], threshold: f32) -> (Value, String) {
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
