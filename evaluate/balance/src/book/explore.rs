//! One game of a preparation. It adds the position in which the known lines end, and any others of the opening protocol,
//! and is then played out.

use anyhow::Result;
use fastrand::Rng;
use itertools::Itertools;
use moku_base::Host;
use moku_engine::{Engine, Searcher};
use moku_games::{Action, Game, Outcome};
use moku_search::{Evaluator, Leaf, Limits, Value};

use super::images::Images;
use super::node::{Edge, Node, by_colour, outcome_by_colour};
use crate::variety::{Variety, value_of};

/// A game is left after so many searches, with the last one's opinion.
const LONGEST_GAME: usize = 100;
/// The moves that a position keeps: in play...
const MOST_EDGES: usize = 12;
/// ...and where stones are placed for another seat to choose from. Balance shows only in many games of one opening.
const MOST_PLACINGS: usize = 3;
/// Of the last such stone, the cells that the network finds most even are searched.
const SEARCHED_PLACINGS: usize = 8;
/// The games that a search's opinion is worth: in play...
const OPINION_IN_PLAY: f32 = 1.0;
/// ...in a protocol, where a short search tells little...
const OPINION_IN_A_PROTOCOL: f32 = 0.05;
/// ...and right after one, so that no colour is chosen by the luck of a game or two.
const OPINION_FOR_A_CHOICE: f32 = 6.0;
/// A move that the search did not try is taken to be this much nearer to a loss.
const UNTRIED_DISCOUNT: f32 = 0.25;
/// The shares of a move's prior that come from the search's visits and from the network. The rest is even.
const PRIOR_SHARES: (f32, f32) = (0.5, 0.3);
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

/// What is thought of a move, by seat.
#[derive(Clone, Copy)]
struct Opinion {
    action: Action,
    value: Option<Value>,
    proof: Option<Outcome>,
    visits: u32,
    policy: f32,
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
            link(&mut node.edges[0], game, &next);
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

/// Tells an edge of `game` where it leads.
pub fn link(edge: &mut Edge, game: &Game, next: &Images) {
    edge.child = Some((next.form().key, next.game().seat_of(0) != game.seat_of(0)));
    edge.proof = edge.proof.or(next.game().outcome().map(|outcome| outcome_by_colour(game, outcome)));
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
        let (seat, seats) = (game.seat(), game.variant().seats());
        let best = self.searcher.think(game, &self.limits, &mut |_| {})?;
        self.found.searches += 1;
        let (search, leaf) = (&self.searcher.search, evaluate(&mut *self.evaluator, game));
        let (proof, is_forced) = (search.proof().map(|proof| proof.outcome), search.is_forced());
        let mut own = proof.map(Value::from).or(search.value()).unwrap_or(leaf.value());

        let mut opinions = self.opinions(&leaf, best);
        opinions = opinions.into_iter().unique_by(|opinion| form.inward(opinion.action)).collect();
        let distinct = opinions.iter().map(|opinion| opinion.action).collect_vec();
        let is_choice = distinct.iter().all(|action| action.button().is_some());
        let placing =
            game.upcoming_choice().filter(|choice| choice.seat != seat && !is_choice && proof.is_none());
        let is_last_placing = placing.is_some_and(|choice| choice.stones_before == 1);
        let score = |opinion: &Opinion| opinion.value.map_or(0.0, |value| value.score(seat, seats));
        if images.history.is_empty() {
            self.judge(game, &mut opinions)?;
            self.found.first_moves = opinions.iter().filter_map(|it| Some((it.action, it.value?))).collect();
        } else if is_last_placing {
            let mut glance = |opinion: &Opinion| {
                let mut next = game.clone();
                next.play_unchecked(opinion.action);
                let value =
                    next.outcome().map_or_else(|| evaluate(&mut *self.evaluator, &next).value(), Value::from);
                (value.score(seat, seats), *opinion)
            };
            let glances = opinions.iter().map(&mut glance).sorted_by(|a, b| b.0.total_cmp(&a.0));
            opinions = glances.map(|(_, opinion)| opinion).take(SEARCHED_PLACINGS).collect();
            self.judge(game, &mut opinions)?;
        }
        if is_last_placing {
            opinions.sort_by(|a, b| score(b).total_cmp(&score(a)));
            opinions.iter_mut().for_each(|opinion| (opinion.visits, opinion.policy) = (1, 1.0));
            own = opinions[0].value.unwrap_or(own);
        }
        opinions.truncate(match placing {
            _ if is_forced || proof.is_some() => 1,
            Some(_) if is_last_placing && images.history.is_empty() => MOST_EDGES,
            Some(_) => MOST_PLACINGS,
            None => MOST_EDGES,
        });

        let visits = opinions.iter().map(|opinion| opinion.visits).sum::<u32>().max(1) as f32;
        let policy = opinions.iter().map(|opinion| opinion.policy).sum::<f32>().max(f32::MIN_POSITIVE);
        let lost = Value::from(Outcome::Win(((seat + 1) % seats) as u8));
        let untried =
            if is_forced { own } else { own.times(1.0 - UNTRIED_DISCOUNT).plus(UNTRIED_DISCOUNT, &lost) };
        let edge = |opinion: &Opinion| {
            let mut edge = Edge {
                action: form.inward(opinion.action),
                prior: PRIOR_SHARES.0 * opinion.visits as f32 / visits
                    + PRIOR_SHARES.1 * opinion.policy / policy
                    + (1.0 - PRIOR_SHARES.0 - PRIOR_SHARES.1) / opinions.len() as f32,
                guess: by_colour(game, opinion.value.unwrap_or(untried)),
                proof: proof.or(opinion.proof).map(|outcome| outcome_by_colour(game, outcome)),
                games: 0,
                child: None,
            };
            // Taking either colour leads to one position, so the games of one choice speak for both.
            if is_choice {
                link(&mut edge, game, &images.after(opinion.action));
            }
            edge
        };
        // The moves that a search leaves for a forced one are no better.
        let is_spare = |action: &Action| {
            !is_forced && proof.is_none() && opinions.iter().all(|kept| kept.action != *action)
        };
        let node = Node {
            mover: game.colour_of(seat),
            own: (by_colour(game, own), if is_forced { 0.0 } else { OPINION_IN_PLAY }),
            value: by_colour(game, own),
            proof: proof.map(|outcome| outcome_by_colour(game, outcome)),
            edges: opinions.iter().map(edge).collect(),
            reserve: distinct.into_iter().rev().filter(is_spare).map(|action| form.inward(action)).collect(),
            is_choice,
        };
        Ok((node, opinions[0].action))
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

fn evaluate(evaluator: &mut dyn Evaluator, game: &Game) -> Leaf {
    let mut leaf = Leaf::new(game.clone());
    evaluator.evaluate(&mut [&mut leaf]);
    leaf
}
