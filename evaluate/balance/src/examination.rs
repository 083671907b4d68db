//! One variant from start to finding: solve, train, prepare and play until the answer holds still, then measure the
//! weaker budgets.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use moku_base::{note, require};
use moku_engine::Budget;
use moku_games::{Game, Variant};
use moku_search::solver;

use crate::Plan;
use crate::best_play::BestPlay;
use crate::cast::Cast;
use crate::facts::Facts;
use crate::figures::Level;
use crate::finding::{Finding, Round};
use crate::folder::Folder;
use crate::journal::Journal;
use crate::ladder::Ladder;
use crate::measure::Measurement;
use crate::networks::{Nursery, USUAL_ROUND, samples_in};
use crate::openings::Openings;
use crate::plan::Pace;
use crate::rounds::{Prepared, Teams};
use crate::verdict::{Doubt, Evidence, Kind, Warning};
use crate::words::{percent, percent_within, value_name};

/// So many games are searched for wins that were missed.
const AUDITED_GAMES: usize = 200;

/// How much is measured.
#[derive(Clone, Copy)]
pub struct Depth {
    /// No game begins once a round, or the budgets, have been measured for this time.
    pub measure_for: Option<Duration>,
    /// Whether prepared players also play without their books.
    pub has_unprepared: bool,
}

impl Depth {
    pub const FULL: Self = Self { measure_for: None, has_unprepared: true };
    pub const STRONGEST: Self = Self { has_unprepared: false, ..Self::FULL };
}

pub struct Examination<'a> {
    pub plan: &'a Plan<'a>,
    pub folder: &'a Folder,
    pub variant: &'a Variant,
    pub budgets: &'a [Option<Budget>],
    /// Weight files from which new networks start.
    pub parents: &'a [PathBuf],
    pub depth: Depth,
    /// Those of the strongest players, unless `--within` asks for more.
    pub games: usize,
}

/// The players as they stand, with their games.
struct Stage {
    cast: Cast,
    journal: Journal,
    /// The solver's value, and the one that it or a book has proved.
    exact: Option<String>,
    proved: Option<String>,
    rounds: Vec<Level>,
    teams: Option<Teams>,
    /// Whether no round was cut short.
    is_complete: bool,
}

/// The value by the solver: a seat's name or `draw`.
pub fn exact_value(game: &Game, time: Duration, plan: &Plan) -> Option<&'static str> {
    let started = Instant::now();
    let mut should_stop = |_| started.elapsed() >= time || plan.is_stopped();
    solver::solve(game, &solver::Budget::default(), &mut should_stop).value.ok().map(value_name)
}

impl Examination<'_> {
    /// The players are trained unless they are `given`. `None` if the study was stopped before the variant had games.
    pub fn run(&self, game: &str, given: Option<(Cast, Journal)>) -> Result<Option<Finding>> {
        let Self { plan, folder, variant, .. } = *self;
        let nursery = Nursery::new(plan, folder, variant, self.parents);
        let top = self
            .top_simulations()
            .filter(|_| given.as_ref().is_none_or(|(cast, _)| cast.pace != Pace::Engine));
        let seated = match given {
            Some(seated) => Some(seated),
            None if nursery.grows() => self.grown(&nursery, if top.is_some() { 1 } else { USUAL_ROUND })?,
            None => nursery.fixed()?.map(|files| self.frozen(files, None)).transpose()?,
        };
        let Some((cast, mut journal)) = seated else { return Ok(None) };
        let exact = self.solve(&mut journal)?;
        let (rounds, teams) = Default::default();
        let mut stage =
            Stage { cast, journal, proved: exact.clone(), exact, rounds, teams, is_complete: true };
        if let Some(top) = top {
            for round in 1..=plan.round_limit() {
                stage.is_complete = self.play_round(&mut stage, &nursery, round, top)?;
                if plan.is_stopped() || stage.is_settled() {
                    break;
                }
            }
        }
        self.conclude(game, stage)
    }

    /// The highest budget, if the players can prepare and are to.
    fn top_simulations(&self) -> Option<u32> {
        let is_wanted = self.plan.prepare.map_or(self.folder.prepares, |searches| searches > 0);
        match self.budgets.last() {
            // The stones of an organiser's book are nobody's choice.
            Some(&Some(Budget::Simulations(top))) if is_wanted && !self.variant.needs_book() => Some(top),
            _ => None,
        }
    }

    /// The rounds before it come first, so that a network does not depend on how it was asked for.
    fn grown(&self, nursery: &Nursery, round: usize) -> Result<Option<(Cast, Journal)>> {
        let files = (1..=round).map(|round| nursery.grown(round)).collect::<Result<Option<Vec<_>>>>()?;
        let files = files.and_then(|mut files| files.pop());
        files.map(|files| self.frozen(files, Some(round))).transpose()
    }

    fn frozen(&self, files: Vec<PathBuf>, round: Option<usize>) -> Result<(Cast, Journal)> {
        Cast::frozen(self.plan, self.variant, files, round)?.seated(self.folder, self.variant)
    }

    fn solve(&self, journal: &mut Journal) -> Result<Option<String>> {
        let Self { plan, variant, .. } = *self;
        // The stones of a book are nobody's choice, which the solver does not know.
        if journal.solved.0.is_none()
            && journal.solved.1 < plan.solve_for
            && !variant.needs_book()
            && !plan.is_stopped()
        {
            let exact = exact_value(&Game::new(variant), plan.solve_for, plan);
            if !plan.is_stopped() {
                journal.add_solution(exact, plan.solve_for)?;
            }
        }
        Ok(journal.solved.0.clone().filter(|_| !plan.solve_for.is_zero()))
    }

    fn measurement(&self) -> Measurement<'_> {
        let Self { plan, variant, folder, .. } = *self;
        let deadline = self.depth.measure_for.map(|time| Instant::now() + time);
        // A study of release 0.1.0 keeps all its games.
        let ends_early = folder.prepares && plan.games.is_none() && plan.within.is_none();
        Measurement { plan, variant, seed: folder.seed, deadline, ends_early }
    }

    /// Says whether the round was played in full. One that is stopped leaves the stage as it was, unless it is the first.
    fn play_round(&self, stage: &mut Stage, nursery: &Nursery, round: usize, top: u32) -> Result<bool> {
        let Self { plan, folder, variant, .. } = *self;
        let mut next = None;
        if stage.cast.round.is_some_and(|own| own < round) {
            let Some(grown) = self.grown(nursery, round)? else { return Ok(false) };
            next = Some(grown);
        }
        let (journal, cast) =
            next.as_mut().map_or((&mut stage.journal, &stage.cast), |(cast, journal)| (journal, &*cast));
        let Some(teams) =
            Teams::prepare(&self.measurement(), folder, (cast, journal), plan.effort(round, top))?
        else {
            return Ok(false);
        };
        let prepared = teams.play(&self.measurement(), journal, (plan.round_games(), None))?;
        let Some(Prepared { level, is_complete, .. }) =
            prepared.filter(|it| it.is_complete || !plan.is_stopped() || round == 1)
        else {
            return Ok(false);
        };
        let (score, draws) = (percent_within(level.first_seat.estimate()), percent(level.draw_rate));
        note!("{variant}, round {round}: the first seat scores {score}, with {draws} draws");
        stage.rounds.push(level);
        stage.proved = stage.proved.take().or(teams.proved());
        stage.teams = Some(teams);
        if let Some(next) = next {
            (stage.cast, stage.journal) = next;
        }
        Ok(is_complete)
    }

    fn conclude(&self, game: &str, stage: Stage) -> Result<Option<Finding>> {
        let Self { plan, variant, .. } = *self;
        let Stage { cast, mut journal, exact, proved, mut rounds, teams, mut is_complete } = stage;
        let (strongest, mut preparation, mut played) = ((self.games, plan.within), None, None);
        if let Some(teams) = &teams
            && let Some(prepared) = teams.play(&self.measurement(), &mut journal, strongest)?
        {
            let last = rounds.len() - 1;
            (rounds[last], played, is_complete) =
                (prepared.level, Some(prepared.played), is_complete && prepared.is_complete);
        }
        if let Some(teams) = teams.as_ref().filter(|_| self.depth.has_unprepared) {
            let (odds, has_all) = teams.against_unprepared(&self.measurement(), &mut journal)?;
            (preparation, is_complete) = (odds, is_complete && has_all);
        }
        let mut ladder = None;
        if self.depth.has_unprepared || played.is_none() {
            let highest = if played.is_some() { (plan.game_limits().0, None) } else { strongest };
            ladder = Ladder::measure(&self.measurement(), (&cast, &mut journal), self.budgets, highest)?;
            is_complete &= ladder.as_ref().is_some_and(|ladder| ladder.is_complete);
        }
        let (budgets, unprepared, against_random) =
            ladder.map_or((Vec::new(), None, None), |it| (it.levels, Some(it.played), it.against_random));
        let Some(played) = played.or(unprepared) else {
            require!(
                !self.folder.is_retired,
                "this version's `builtin` cannot add games to the study; give another --out"
            );
            return Ok(None);
        };

        let levels = if rounds.is_empty() { &budgets } else { &rounds };
        let missed_wins = missed_share(variant, &played);
        let evidence = Evidence {
            levels,
            against_random: against_random.as_ref(),
            missed_wins,
            exact: proved.as_deref(),
        };
        let (verdict, mut warnings) = evidence.judge();
        let top = Level {
            skill: budgets.last().and_then(|level| level.skill.clone()),
            ..levels[levels.len() - 1].clone()
        };
        warnings
            .extend(self.shortfall(&top, is_complete).map(|text| Warning { kind: Doubt::Incomplete, text }));
        let is_weak = warnings.iter().any(|warning| warning.kind == Doubt::WeakPlayer);
        let summary = |(level, round)| Round::of(level, cast.round.map(|_| samples_in(round, variant)));
        Ok(Some(Finding {
            variant: variant.clone(),
            game: game.into(),
            top,
            rank: 0,
            tier: 0,
            verdict,
            best_play: BestPlay::of(proved.as_deref(), if is_weak { &[] } else { &rounds }),
            warnings,
            exact,
            players: cast.descriptions,
            networks: cast.networks,
            files: cast.files,
            against_random,
            preparation,
            missed_wins,
            recorded: Vec::new(),
            assumed: assumptions(variant),
            openings: Openings::of(variant, &played, teams.as_ref().map_or(&[], |teams| &teams.books)),
            rounds: rounds.iter().zip(1..).map(summary).collect(),
            budgets,
            played,
        }))
    }

    fn shortfall(&self, top: &Level, is_complete: bool) -> Option<String> {
        if !is_complete {
            let text = match self.folder.is_retired {
                true => "Games are missing, and their network is not this version's. Give another --out.",
                false => "The study was stopped early. The same command continues it.",
            };
            return Some(text.into());
        }
        let widest = top.sampled.iter().map(|score| score.half_width()).fold(0.0, f64::max);
        let within = self.plan.within.filter(|&within| widest > within)?;
        Some(format!(
            "At the limit of {} games their luck is ±{:.1} points, not ±{:.1}. --games raises the limit.",
            top.games,
            100.0 * widest,
            100.0 * within
        ))
    }
}

impl Stage {
    /// Whether a verdict has survived a doubling, and either best play is decided or more rounds change nothing.
    fn is_settled(&self) -> bool {
        let exact = self.proved.as_deref();
        let evidence = Evidence { levels: &self.rounds, against_random: None, missed_wins: 0.0, exact };
        self.rounds.len() > 1
            && evidence.judge().0.kind != Kind::NotEnoughEvidence
            && (BestPlay::of(exact, &self.rounds).value.is_some() || evidence.holds_still())
    }
}

fn missed_share(variant: &Variant, games: &[Facts]) -> f64 {
    let audited = &games[..games.len().min(AUDITED_GAMES)];
    audited.iter().filter(|game| game.has_missed_win(variant)).count() as f64 / audited.len() as f64
}

/// Every rule that the sources leave open.
fn assumptions(variant: &Variant) -> Vec<String> {
    let (entry, opening) = (variant.entry(), variant.opening());
    let has_protocol = Game::new(variant).in_opening();
    let others = [
        (
            entry.reconstructed,
            "The published rules are lost in part, so the game is a reconstruction.".into(),
        ),
        (opening.reconstructed, format!("The opening `{}` is a reconstruction.", opening.id)),
        (opening.rules.contains("(assumed)"), format!("The opening `{}`: {}", opening.id, opening.rules)),
        (has_protocol, "A stone of the opening protocol may not win the game.".into()),
        (variant.needs_book(), "Each game starts from a new position that the player finds balanced.".into()),
        (
            variant.can_cycle(),
            "A position's third occurrence is a draw, as is reaching the turn limit.".into(),
        ),
    ];
    let holding = others.into_iter().filter_map(|(holds, text)| holds.then_some(text));
    variant.assumed().into_iter().chain(holding).collect()
}
