//! The search for a fair rule: study the game, screen many changes cheaply, study the best few, and confirm the winner
//! on fresh games. Each stage is a study of its own, so the search continues as a study does.

mod candidates;

use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use moku_arena::{Estimate, Fingerprint, PlayerSpec};
use moku_base::{Receipts, load, note, row, table, write_atomically};
use moku_games::Variant;
use moku_infer::Weights;
use serde::Serialize;

use crate::Plan;
use crate::examination::Depth;
use crate::finding::Finding;
use crate::folder::{Folder, file_stem};
use crate::study;
use crate::words::{percent, percent_within};
use candidates::{Candidate, candidates};

/// A rule is fair if no seat's score is further than this from an even share, and it has fewer draws than this.
const FAIR: (f64, f64) = (0.05, 0.3);
/// More search should score at least this much above an even share against a quarter of it.
const LEAST_SKILL: f64 = 0.1;
/// Draws and a lack of skill count against a rule at this rate, beside a lead.
const OTHER_FAULTS: f64 = 0.5;
const FINALISTS: usize = 4;
/// The game itself needs only enough rounds to lend its networks.
const BASE_ROUNDS: usize = 2;
const JOB: &str = "rebalance";

/// A change, and how it measured.
#[derive(Serialize)]
pub struct Rule {
    change: String,
    /// The variant file of a finalist.
    file: Option<PathBuf>,
    games: usize,
    first_seat: Estimate,
    draw_rate: f64,
    skill: Option<f64>,
    is_fair: bool,
    #[serde(skip)]
    faults: f64,
}

/// What the search found. It serialises as JSON, and prints as tables.
#[derive(Serialize)]
pub struct Rebalanced {
    game: String,
    answer: String,
    original: Option<Rule>,
    /// The first finalist that was fair on fresh games too, or else the last that was tried on them.
    confirmed: Option<Rule>,
    /// The best first.
    finalists: Vec<Rule>,
    screened: Vec<Rule>,
}

impl Rule {
    fn of(change: &str, Finding { top, .. }: &Finding) -> Self {
        let (lead, skill) = (top.lead().mean, top.skill.as_ref().map(|odds| odds.score));
        let dullness = skill.map_or(0.0, |skill| (top.par() + LEAST_SKILL - skill).max(0.0));
        Self {
            change: change.into(),
            file: None,
            games: top.games,
            first_seat: top.first_seat.estimate(),
            draw_rate: top.draw_rate,
            skill,
            is_fair: lead <= FAIR.0 && top.draw_rate < FAIR.1,
            // Draws shrink any lead, so it is taken among the other games.
            faults: lead / (1.0 - top.draw_rate).max(0.1)
                + OTHER_FAULTS * (top.draw_rate + dullness)
                + (top.draw_rate - FAIR.1).max(0.0),
        }
    }
}

/// Searches for a change that makes `game` fair, decisive and a test of skill, and writes the best few as files.
pub fn rebalance(game: &str, plan: &Plan) -> Result<Rebalanced> {
    let base = moku_arena::load_variant(game)?;
    let folder = Folder::open(plan)?;
    let runs = plan.runs.clone().or(Some(plan.out.join("runs")));
    let stage = |name: &str| Plan {
        out: plan.out.join(name),
        runs: runs.clone(),
        seed: Some(folder.seed),
        ..plan.clone()
    };
    let (original, confirmed, finalists, screened) = Default::default();
    let answer = "The search was stopped early. The same command continues it.".into();
    let mut found = Rebalanced { game: base.to_string(), answer, original, confirmed, finalists, screened };

    let own = Plan { rounds: Some(plan.round_limit().min(BASE_ROUNDS)), ..stage("game") };
    let Some(original) = study_one(&base, &own, Depth::FULL)? else {
        return Ok(found);
    };
    found.original = Some(Rule::of("none", &original));
    let underdog = original.top.colours.iter().position_min_by(|a, b| a.score.total_cmp(&b.score));
    let all = candidates(&base, underdog.filter(|_| original.top.lead().mean > FAIR.0));

    let mut screened = Vec::new();
    for (candidate, number) in all.iter().zip(1..) {
        note!("screening {} ({number} of {})", candidate.change, all.len());
        let own = screening(
            stage(&format!("screening/{}", file_stem(&candidate.variant))),
            &original,
            &candidate.variant,
        )?;
        let Some(finding) = study_one(&candidate.variant, &own, Depth::STRONGEST)? else { return Ok(found) };
        screened.push((Rule::of(&candidate.change, &finding), candidate));
    }
    let (rules, ranked): (_, Vec<_>) =
        screened.into_iter().sorted_by(|a, b| a.0.faults.total_cmp(&b.0.faults)).unzip();
    found.screened = rules;

    let best = &ranked[..ranked.len().min(FINALISTS)];
    let variants = best.iter().map(|candidate| candidate.variant.clone()).collect_vec();
    let own = Plan { parents: original.files.clone(), runs: None, ..stage("finalists") };
    let Some(findings) = study_all(&variants, &own, Depth::FULL)? else { return Ok(found) };
    let rule = |(candidate, finding): (&&Candidate, &Finding)| {
        anyhow::Ok(Rule { file: Some(write(candidate, plan)?), ..Rule::of(&candidate.change, finding) })
    };
    let rules = best.iter().zip(&findings).map(rule).collect::<Result<Vec<_>>>()?;
    let (rules, findings): (_, Vec<_>) = rules
        .into_iter()
        .zip(findings)
        .sorted_by(|(a, _), (b, _)| b.is_fair.cmp(&a.is_fair).then(a.faults.total_cmp(&b.faults)))
        .unzip();
    found.finalists = rules;

    for (place, (rule, finding)) in found.finalists.iter().zip(&findings).enumerate() {
        if place > 0 && !rule.is_fair {
            break;
        }
        note!("confirming {} on fresh games", rule.change);
        let own = confirmation(
            stage(&format!("confirmation/{}", file_stem(&finding.variant))),
            &own,
            finding,
            folder.seed,
        )?;
        let Some(fresh) = study_one(&finding.variant, &own, Depth::STRONGEST)? else {
            return Ok(found);
        };
        if found.confirmed.insert(Rule { file: rule.file.clone(), ..Rule::of(&rule.change, &fresh) }).is_fair
        {
            break;
        }
    }
    found.answer = found.conclusion();
    Ok(found)
}

/// The findings, unless the study was stopped.
fn study_all(variants: &[Variant], plan: &Plan, depth: Depth) -> Result<Option<Vec<Finding>>> {
    let findings = study::run(variants, plan, depth)?;
    if let Some(blank) = findings.blanks().find(|blank| blank.error.is_some()) {
        bail!("{}: {}", blank.game, blank.reason());
    }
    Ok((!plan.is_stopped()).then(|| findings.into_found().collect()))
}

fn study_one(variant: &Variant, plan: &Plan, depth: Depth) -> Result<Option<Finding>> {
    Ok(study_all(std::slice::from_ref(variant), plan, depth)?.and_then(|mut all| all.pop()))
}

/// One round of half the games, by the game's own network if that can play the variant.
fn screening<'a>(plan: Plan<'a>, original: &Finding, variant: &Variant) -> Result<Plan<'a>> {
    let network = original
        .files
        .first()
        .map(|path| anyhow::Ok((path, load(path, Weights::from_bytes)?)))
        .transpose()?;
    let lent = network
        .filter(|(_, weights)| weights.adapted_to(variant).is_ok())
        .map(|(path, _)| PlayerSpec::of_path(path));
    let games = Some(plan.round_games().div_ceil(2));
    Ok(Plan { player: lent.or(plan.player.clone()), games, rounds: Some(1), seeds: Some(1), ..plan })
}

/// The finalist's networks at its last budget, with new books and twice the games.
fn confirmation<'a>(plan: Plan<'a>, finals: &Plan, finalist: &Finding, seed: u64) -> Result<Plan<'a>> {
    let budget = finalist
        .top
        .budget
        .as_deref()
        .map(str::parse)
        .transpose()
        .map_err(anyhow::Error::msg)
        .context("a budget")?;
    let mut player = plan.player.clone();
    player.iter_mut().for_each(|player| player.budget = None);
    Ok(Plan {
        player,
        runs: Some(finals.out.join("runs")),
        seed: Some(Fingerprint::of([seed, 1]) >> 32),
        budgets: budget.into_iter().collect(),
        prepare: finalist.top.book.or(plan.prepare),
        games: Some((2 * plan.game_limits().0).min(crate::MOST_GAMES)),
        rounds: Some(1),
        ..plan
    })
}

fn write(candidate: &Candidate, plan: &Plan) -> Result<PathBuf> {
    let words = candidate
        .change
        .split(|letter: char| !letter.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty());
    let path = plan.out.join(format!("rules/{}.toml", words.format("-")));
    let receipts = Receipts::new(JOB, plan.force);
    receipts.check(&path)?;
    write_atomically(&path, candidate.text.as_bytes())?;
    receipts.sign(&path).map(|()| path)
}

impl Rebalanced {
    fn conclusion(&self) -> String {
        let Some(rule) = &self.confirmed else {
            return format!("Moku knows no change that {} could have.", self.game);
        };
        let (score, draws) = (percent_within(rule.first_seat), percent(rule.draw_rate));
        let figures =
            format!("in {} fresh games the first seat scores {score}, with {draws} draws", rule.games);
        match rule.is_fair {
            true => format!("{} is fair with {}: {figures}.", self.game, rule.change),
            false => {
                format!("No change that was tried makes {} fair. With {}, {figures}.", self.game, rule.change)
            }
        }
    }
}

impl fmt::Display for Rebalanced {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stages = [
            ("the game", self.original.as_slice()),
            ("fresh games", self.confirmed.as_slice()),
            ("finalist", &self.finalists),
            ("screened", &self.screened),
        ];
        let rows = stages.into_iter().flat_map(|(stage, rules)| {
            rules.iter().map(move |rule| {
                let (skill, file) =
                    (rule.skill.map(percent), rule.file.as_ref().map(|file| file.display().to_string()));
                row![
                    stage,
                    rule.change,
                    percent_within(rule.first_seat),
                    percent(rule.draw_rate),
                    skill.unwrap_or_default(),
                    rule.games,
                    file.unwrap_or_default()
                ]
            })
        });
        let header = row!["stage", "change", "first seat [95%]", "draws", "skill", "games", "file"];
        write!(f, "{}\n\n{}", self.answer, table("<<>>>>", std::iter::once(header).chain(rows)).trim_end())
    }
}
