//! One game of a preparation. It adds the position in which the known lines end, and any others of the opening protocol,
//! and is then played out.

use anyhow::Result;
use fastrand::Rng;
use itertools::Itertools;
use moku_base::Host;
use moku_engine::{Engine, Searcher};
use moku_games::{Action, Game, Images, Outcome};
use moku_search::{Evaluator, Leaf, Limits, Value};

use super::node::{Node, by_colour};
use super::study::{Opinion, Study};
use crate::variety::{Variety, value_of};

/// A game is left after so many searches, with the last one's opinion.
const LONGEST_GAME: usize = 100;
/// The moves that a position keeps: in play...
const MOST_EDGES: usize = 12;
/// ...and where stones are placed for another seat to choose from. Balance shows only in many games of one opening.
const MOST_PLACINGS: usize = 3;
/// Of the last such stone, the cells that the network finds most even are searched.
const SEARCHED_PLACINGS: usize = 8;
/// The games that a search's opinion is worth: in a protocol, where a short search tells little...
const OPINION_IN_A_PROTOCOL: f32 = 0.05;
/// ...and right after one, so that no colour is chosen by the luck of a game or two.
const OPINION_FOR_A_CHOICE: f32 = 6.0;
const TEMPERATURE: f32 = 1.5;

/// The new positions of a game in their order, each with its key. Each but the last was left by its first edge.
#[derive(Default)]
pub struct Exploration {
    pub nodes: Vec<(u64, Node)>,
    /// Of playing out the last, by colour.
    pub result: Option<Value>,
    pub searches: usize,
    /// If it began at the start: each distinct first move, with its value by seat.
    pub first_moves: Vec<(Action, Value)>,
}

struct Explorer<'a> {
    searcher: Searcher,
    evaluator: Box<dyn Evaluator>,
    limits: Limits<'a>,
    found: Exploration,
}

/// `follows_protocol` tells whether the last move was one of an opening protocol.
pub fn explore(
    engine: &Engine,
    (mut images, mut follows_protocol): (Images, bool),
    seed: u64,
    host: &dyn Host,
) -> Result<Exploration> {
    let mut explorer = Explorer {
        searcher: engine.searcher(images.game(), seed),
        evaluator: engine.evaluator(seed),
        limits: engine.limits(host),
        found: Exploration::default(),
    };
    explorer.searcher.lines = usize::MAX;
    loop {
        let (mut node, action) = explorer.study(&images)?;
        let (key, game) = (images.form().key, images.game());
        if node.proof.is_none() && game.in_opening() {
            let next = images.after(action);
            node.own.1 = OPINION_IN_A_PROTOCOL;
            node.edges[0].games = 1;
            node.edges[0].link(game, &next);
            explorer.found.nodes.push((key, node));
            if next.game().outcome().is_some() {
                return Ok(explorer.found);
            }
            (images, follows_protocol) = (next, true);
            continue;
        }
        if node.proof.is_none() {
            if follows_protocol && node.own.1 > 0.0 {
                node.own.1 = OPINION_FOR_A_CHOICE;
            }
            let result = explorer.play_out(game.clone(), Variety::new(Rng::with_seed(seed)))?;
            explorer.found.result = Some(by_colour(game, result));
        }
        explorer.found.nodes.push((key, node));
        return Ok(explorer.found);
    }
}

impl Explorer<'_> {
    /// The result by seat.
    fn play_out(&mut self, mut game: Game, mut variety: Variety) -> Result<Value> {
        for _ in 0..LONGEST_GAME {
            if game.outcome().is_some() || self.limits.host.is_stopped() {
                break;
            }
            let mut action = self.searcher.think(&game, &self.limits, &mut |_| {})?;
            self.found.searches += 1;
            let search = &self.searcher.search;
            if let Some(proof) = search.proof() {
                return Ok(proof.outcome.into());
            } else if variety.goes_on(&game) {
                let candidates = search.candidates(usize::MAX);
                let best = candidates.iter().find(|candidate| candidate.pv[0] == action);
                action = best.map_or(action, |best| {
                    variety.pick((&candidates, search.simulations()), best, &game).pv[0]
                });
            }
            game.play_unchecked(action);
        }
        Ok(self.searcher.judge(&game, &self.limits)?.value)
    }

    /// The node of an unfinished position, whose first edge is the move to play, and that move.
    fn study(&mut self, images: &Images) -> Result<(Node, Action)> {
        let (game, form) = (images.game(), images.form());
        let best = self.searcher.think(game, &self.limits, &mut |_| {})?;
        self.found.searches += 1;
        let (search, leaf) = (&self.searcher.search, evaluate(&mut *self.evaluator, game));
        let opinions = self
            .opinions(&leaf, best)
            .into_iter()
            .unique_by(|opinion| form.inward(opinion.action))
            .collect_vec();
        let proof = search.proof().map(|proof| proof.outcome);
        let mut study = Study {
            value: proof.map(Value::from).or(search.value()).unwrap_or(leaf.value()),
            proof,
            is_forced: search.is_forced(),
            distinct: opinions.iter().map(|opinion| opinion.action).collect(),
            opinions,
        };
        self.shortlist(images, &mut study)?;
        Ok((study.node(images), study.opinions[0].action))
    }

    /// Leaves the moves that get an edge. First moves, and the last stones before a choice, get searches of their own.
    fn shortlist(&mut self, images: &Images, study: &mut Study) -> Result<()> {
        let (game, is_start) = (images.game(), images.history.is_empty());
        let placing = game
            .upcoming_choice()
            .filter(|choice| choice.seat != game.seat() && !study.is_choice() && study.proof.is_none());
        let is_last_placing = placing.is_some_and(|choice| choice.stones_before == 1);
        let opinions = &mut study.opinions;
        if is_start {
            self.judge(game, opinions)?;
            self.found.first_moves = opinions.iter().filter_map(|it| Some((it.action, it.value?))).collect();
        } else if is_last_placing {
            *opinions = self.most_even(game, opinions);
            self.judge(game, opinions)?;
        }
        if is_last_placing {
            let score = |opinion: &Opinion| opinion.value.map_or(0.0, |value| movers_score(game, value));
            opinions.sort_by(|a, b| score(b).total_cmp(&score(a)));
            opinions.iter_mut().for_each(|opinion| (opinion.visits, opinion.policy) = (1, 1.0));
            study.value = opinions[0].value.unwrap_or(study.value);
        }
        opinions.truncate(match placing {
            _ if study.is_forced || study.proof.is_some() => 1,
            Some(_) if !(is_last_placing && is_start) => MOST_PLACINGS,
            _ => MOST_EDGES,
        });
        Ok(())
    }

    /// By the network alone. The chooser takes the better colour, so the most even stones are the placer's best.
    fn most_even(&mut self, game: &Game, opinions: &[Opinion]) -> Vec<Opinion> {
        let glance = |opinion: &Opinion| {
            let mut next = game.clone();
            next.play_unchecked(opinion.action);
            let value =
                next.outcome().map_or_else(|| evaluate(&mut *self.evaluator, &next).value(), Value::from);
            (movers_score(game, value), *opinion)
        };
        let glances = opinions.iter().map(glance).sorted_by(|a, b| b.0.total_cmp(&a.0));
        glances.map(|(_, opinion)| opinion).take(SEARCHED_PLACINGS).collect()
    }

    /// Of all legal moves: the `best`, then the others that the search tried, then the rest by their policy.
    fn opinions(&self, leaf: &Leaf, best: Action) -> Vec<Opinion> {
        let (tried, top) = (
            self.searcher.search.candidates(usize::MAX),
            leaf.logits().iter().copied().fold(f32::MIN, f32::max),
        );
        let opinion = |(&action, &logit): (&Action, &f32)| {
            let candidate = tried.iter().find(|candidate| candidate.pv[0] == action);
            let proof = candidate.and_then(|candidate| Some(candidate.proof?.outcome));
            Opinion {
                action,
                value: candidate.and_then(value_of),
                proof,
                visits: candidate.map_or(0, |candidate| candidate.visits),
                policy: ((logit - top) / TEMPERATURE).exp(),
            }
        };
        let seat = leaf.game().seat();
        let rank = |it: &Opinion| {
            let is_refuted = matches!(it.proof, Some(Outcome::Win(winner)) if usize::from(winner) != seat);
            (it.action == best, !is_refuted, it.visits)
        };
        let all = leaf.actions().iter().zip(leaf.logits()).map(opinion);
        all.sorted_by(|a, b| rank(b).cmp(&rank(a)).then(b.policy.total_cmp(&a.policy))).collect()
    }

    /// Gives each move a search of its own.
    fn judge(&mut self, game: &Game, opinions: &mut [Opinion]) -> Result<()> {
        for opinion in opinions.iter_mut().filter(|opinion| opinion.proof.is_none()) {
            let mut next = game.clone();
            next.play_unchecked(opinion.action);
            let result = self.searcher.judge(&next, &self.limits)?;
            (opinion.value, opinion.proof) = (Some(result.value), result.proof.map(|proof| proof.outcome));
            self.found.searches += 1;
        }
        Ok(())
    }
}

fn movers_score(game: &Game, value: Value) -> f32 {
    value.score(game.seat(), game.variant().seats())
}

fn evaluate(evaluator: &mut dyn Evaluator, game: &Game) -> Leaf {
    let mut leaf = Leaf::new(game.clone());
    evaluator.evaluate(&mut [&mut leaf]);
    leaf
}
