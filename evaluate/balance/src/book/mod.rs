//! Preparation: a player searches out its best openings for every seat, tries to refute them, and keeps what holds.

mod explore;
mod graph;
mod node;
mod study;

use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use anyhow::{Context, Result};
use itertools::Itertools;
use moku_arena::Fingerprint;
use moku_base::{SystemHost, input_error, read_json, write_json};
use moku_engine::Engine;
use moku_games::{Action, BookLines, Images, Outcome, Variant};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::folder::FORMAT;
use crate::watch::watch;
use crate::words::value_name;
use explore::explore;
use graph::Graph;
use node::by_colour;

/// A position is in the book from so many games on. Until then a search knows as much.
const LEAST_GAMES: u32 = 16;
/// Games are played side by side: one for so many before them, up to a limit. The threads have no say in that.
const BATCH: (usize, usize) = (16, 16);
const ADVICE: &str = "remove it, and the study prepares it again";

/// A book as its file has it.
#[derive(Serialize, Deserialize)]
pub struct Contents {
    /// Those that were played to make it.
    pub games: usize,
    /// A seat or `draw`, if the searches have proved the value of the start.
    pub proved: Option<String>,
    /// Each that is distinct up to symmetry, with the first seat's score.
    pub first_moves: Vec<Reply>,
    positions: Vec<Position>,
}

#[derive(Serialize, Deserialize)]
struct Position {
    moves: String,
    /// With the mover's score.
    replies: Vec<Reply>,
}

#[derive(Serialize, Deserialize)]
pub struct Reply {
    #[serde(rename = "move")]
    pub name: String,
    pub games: u32,
    pub score: f32,
}

pub struct Book {
    pub contents: Contents,
    pub moves: moku_games::Book,
}

/// How a book is made.
pub struct Preparation<'a> {
    /// The game, with its opening protocol.
    pub variant: &'a Variant,
    /// With a budget in simulations.
    pub engine: &'a Engine,
    /// It ends after about so many, or with a proof.
    pub searches: usize,
    /// With the same, any number of threads make the same book.
    pub seed: u64,
    /// Counts the searches.
    pub done: &'a AtomicUsize,
    /// Ends it without a book.
    pub stop: &'a AtomicBool,
}

impl Book {
    /// Reads the book at `path`, or else prepares it and writes it there. `None` if that was stopped.
    pub fn open(path: &Path, preparation: &Preparation) -> Result<Option<Self>> {
        let stored = read_json(path, FORMAT, ADVICE)?;
        let is_new = stored.is_none();
        let Some(contents) = stored.map_or_else(|| preparation.run(), |stored| Ok(Some(stored)))? else {
            return Ok(None);
        };
        if is_new {
            write_json(path, FORMAT, &contents)?;
        }
        let book =
            Self::of(preparation.variant, contents).map_err(|error| input_error!("{error:#}; {ADVICE}"));
        book.map(Some).with_context(|| format!("cannot use {}", path.display()))
    }

    fn of(variant: &Variant, contents: Contents) -> Result<Self> {
        let mut moves = moku_games::Book::default();
        moves.add(variant, &contents.lines())?;
        Ok(Self { contents, moves })
    }
}

impl Contents {
    /// The better tried moves have more weight.
    fn lines(&self) -> BookLines {
        let line = |Position { moves, replies }: &Position| {
            (moves.clone(), replies.iter().map(|reply| (reply.name.clone(), reply.games)).collect())
        };
        self.positions.iter().map(line).collect()
    }
}

impl Preparation<'_> {
    /// Makes the book on so many threads, for a player to keep. `None` if that was stopped.
    pub fn lines(&self, threads: usize) -> Result<Option<BookLines>> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
        let share = || self.done.load(Relaxed) as f64 / self.searches as f64;
        let contents = watch(&format!("{}: preparing", self.variant), share, || pool.install(|| self.run()))?;
        // Such a player may think for longer than these searches did, so it keeps only what games or a proof have shown.
        let is_sure = |Position { replies, .. }: &Position| {
            // Where every move loses, a search finds the longest defence.
            let has_hope = replies.iter().any(|reply| reply.score > 0.0);
            has_hope && replies.iter().map(|reply| reply.games).sum::<u32>() >= LEAST_GAMES
                || replies.iter().all(|reply| reply.score == 1.0)
        };
        Ok(contents.map(|mut contents| {
            contents.positions.retain(is_sure);
            contents.lines()
        }))
    }

    fn run(&self) -> Result<Option<Contents>> {
        let start = Images::start(self.variant);
        let (root, mut graph) =
            (start.form().key, Graph { nodes: HashMap::new(), seats: self.variant.seats() });
        let (mut games, mut searches, mut first_moves) = (0, 0, Vec::new());
        while searches < self.searches && graph.nodes.get(&root).is_none_or(|root| root.proof.is_none()) {
            let lines =
                (0..(games / BATCH.0).clamp(1, BATCH.1)).map(|_| graph.choose_line(&start)).collect_vec();
            let play = |(number, line): (usize, graph::Line)| {
                let seed = Fingerprint::of([self.seed, (games + number) as u64]);
                let found = line.end.map(|end| explore(self.engine, end, seed, &SystemHost(self.stop)));
                Ok((line.steps, found.transpose()?))
            };
            let played = lines.into_par_iter().enumerate().map(play).collect::<Result<Vec<_>>>()?;
            if self.stop.load(Relaxed) {
                return Ok(None);
            }
            for (steps, found) in played {
                let found = found.unwrap_or_default();
                // A line that ends in a known result must count too, or there might be no end of them.
                let cost = found.searches.max(1);
                graph.learn(steps, found.nodes, found.result);
                first_moves.extend(found.first_moves);
                (games, searches) = (games + 1, searches + cost);
                self.done.fetch_add(cost, Relaxed);
            }
        }
        let (game, form, node) = (start.game(), start.form(), &graph.nodes[&root]);
        let first_move = |(action, judged): (Action, moku_search::Value)| {
            let edge = node.edges.iter().find(|edge| edge.action == form.inward(action));
            let edge = edge.filter(|edge| edge.games >= LEAST_GAMES || graph.proof(edge).is_some());
            let value =
                edge.and_then(|edge| graph.known(edge)).map_or(judged, |value| by_colour(game, value));
            Reply {
                name: self.variant.name(action),
                games: edge.map_or(0, |edge| edge.games),
                score: value.score(0, graph.seats),
            }
        };
        let by_seat = |outcome: Outcome| outcome.map_winner(|colour| game.seat_of(colour));
        Ok(Some(Contents {
            games,
            // With more seats, the result may hang on whom a loser helps.
            proved: node.proof.filter(|_| graph.seats == 2).map(|proof| value_name(by_seat(proof)).into()),
            first_moves: first_moves.into_iter().map(first_move).collect(),
            positions: self.positions(&graph, start.clone()),
        }))
    }

    /// Those that are worth keeping, the nearest to the start first.
    fn positions(&self, graph: &Graph, start: Images) -> Vec<Position> {
        let (mut positions, mut seen) = (Vec::new(), std::collections::HashSet::from([start.form().key]));
        let mut open = std::collections::VecDeque::from([Vec::new()]);
        while let Some(history) = open.pop_front() {
            let mut images = start.clone();
            history.iter().for_each(|&action| images.play(action));
            let (form, game) = (images.form(), images.game());
            let Some(node) = graph.nodes.get(&form.key) else { continue };
            // A proof that the book has pieced together is beyond one search.
            let is_pieced = node.proof.is_some() && node.games() > 0;
            if node.games() < LEAST_GAMES && !game.in_opening() && !is_pieced {
                continue;
            }
            for edge in node.edges.iter().filter(|edge| edge.child.is_some_and(|(key, _)| seen.insert(key))) {
                open.extend(form.outward(edge.action).map(|action| [&history[..], &[action]].concat()));
            }
            let reply = |(edge, score): (&node::Edge, f32)| {
                Some(Reply { name: self.variant.name(form.outward(edge.action)?), games: edge.games, score })
            };
            let replies = graph.repertoire(node).into_iter().filter_map(reply).collect_vec();
            positions.extend(
                (!replies.is_empty())
                    .then(|| Position { moves: self.variant.format_moves(&history), replies }),
            );
        }
        positions
    }
}

#[cfg(test)]
mod tests {
    use moku_engine::Budget;
    use moku_games::Game;
    use moku_search::solver;

    use super::*;

    fn prepare(game: &str, simulations: u32, threads: usize) -> (Variant, Contents) {
        let (variant, engine) =
            (game.parse().unwrap(), Engine::rollouts().at(Some(Budget::Simulations(simulations))));
        let (done, stop) = Default::default();
        let preparation = Preparation {
            variant: &variant,
            engine: &engine,
            searches: 3000,
            seed: 1,
            done: &done,
            stop: &stop,
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let contents = pool.install(|| preparation.run()).unwrap().unwrap();
        (variant, contents)
    }

    fn solve(game: &Game) -> Outcome {
        game.outcome()
            .unwrap_or_else(|| solver::solve(game, &solver::Budget::default(), &mut |_| false).value.unwrap())
    }

    #[test]
    fn wins_are_proved_and_the_book_keeps_the_solvers_value() {
        for game in ["tic-tac-toe", "mnk:m=4,n=3", "mnk:m=4,n=3,opening=pie", "tic-tac-toe:opening=pie"] {
            let (variant, contents) = prepare(game, 64, 1);
            let value = solve(&Game::new(&variant));
            let proved = contents.proved.as_deref().or((value == Outcome::Draw).then_some("draw"));
            assert_eq!(proved, Some(value_name(value)), "{game}");
            // A start that one search proves needs no book.
            let replies = contents.positions.first().map_or(&[][..], |start| &start.replies);
            let is_booked = !replies.is_empty();
            assert!(is_booked || contents.games == 1, "{game}");
            for reply in replies {
                let after = Game::from_moves(&variant, &reply.name).unwrap();
                assert_eq!(solve(&after), value, "{game}: {}", reply.name);
            }
            let book = Book::of(&variant, contents).unwrap();
            assert_eq!(book.moves.knows(&Game::new(&variant)), is_booked);
        }
    }

    #[test]
    fn the_threads_change_nothing() {
        let [one, three] = [1, 3].map(|threads| prepare("connect-four", 16, threads).1);
        assert!(one.games > 4 * BATCH.0 && one.proved.is_none() && one.first_moves.len() == 4);
        assert_eq!(serde_json::to_string(&one).unwrap(), serde_json::to_string(&three).unwrap());
    }
}
