//! What happens early: first moves, choices of colour, and the positions that openings reach.

use std::collections::BTreeMap;

use itertools::Itertools;
use moku_arena::Estimate;
use moku_games::{Action, Game, Images, Variant};
use serde::Serialize;

use crate::book::Book;
use crate::facts::{Facts, share};
use crate::words::SEATS;

/// With fewer games than this, an opening is ranked by the search's opinion alone. From here on, that weighs as
/// much as this many games.
pub const ENOUGH_GAMES: usize = 8;
/// An opening is playable if it leans no further than this from a fair share...
const PLAYABLE: f64 = 0.1;
/// ...unless it has so many games, and they lean this far.
const LOPSIDED: (usize, f64) = (3, 0.25);
const OPENINGS_SHOWN: usize = 4;

/// One answer to one choice of colour.
#[derive(Clone, Serialize)]
pub struct Decision {
    /// Which of a game's choices it was, from 1.
    pub number: usize,
    pub seat: &'static str,
    pub choice: String,
    pub games: usize,
    /// The mean number of stones on the board by then.
    pub stones: f64,
    /// The score of the seat that chose.
    pub score: Estimate,
}

/// Its rotations and reflections share a cell's games evenly.
#[derive(Serialize)]
pub struct FirstMove {
    pub cell: String,
    pub share: f64,
    /// The first seat's.
    pub score: f64,
}

#[derive(Serialize)]
pub struct MoveValue {
    #[serde(skip)]
    pub action: Action,
    #[serde(rename = "move")]
    pub name: String,
    /// The first seat's.
    pub score: f64,
    /// Those that the books played after it. Without any, the score is one search's opinion.
    pub games: u32,
}

#[derive(Serialize)]
pub struct Opening {
    #[serde(skip)]
    pub actions: Vec<Action>,
    pub moves: String,
    pub games: usize,
    /// The first colour's.
    pub score: Estimate,
    pub draw_rate: f64,
    /// The search's opinion of that score.
    pub assessment: Option<f64>,
}

#[derive(Default, Serialize)]
pub struct Openings {
    /// Up to symmetry.
    pub distinct: usize,
    /// Those of them that are about even.
    pub playable: usize,
    pub most_balanced: Vec<Opening>,
    pub least_balanced: Vec<Opening>,
    pub first_moves: Vec<FirstMove>,
    /// By the books, if there are any: each first move that is distinct up to symmetry, the best first.
    pub first_move_values: Vec<MoveValue>,
}

pub fn decisions(variant: &Variant, games: &[Facts]) -> Vec<Decision> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for game in games {
        for (choice, number) in game.choices.iter().zip(1..) {
            groups.entry((number, choice.seat, choice.action)).or_default().push((game, choice.stones));
        }
    }
    let described = groups.into_iter().filter_map(|((number, seat, action), group)| {
        Some(Decision {
            number,
            seat: SEATS[seat],
            choice: variant.name(action),
            games: group.len(),
            stones: group.iter().map(|&(_, stones)| stones).sum::<usize>() as f64 / group.len() as f64,
            score: share(group.iter().map(|&(game, _)| game), |game| game.score(seat))?,
        })
    });
    described.collect()
}

impl Openings {
    pub fn of(variant: &Variant, games: &[Facts], books: &[Book]) -> Self {
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for game in games {
            game.opening.iter().for_each(|opening| groups.entry(opening.key).or_default().push(game));
        }
        let par = 1.0 / variant.seats() as f64;
        let lean = |opening: &Opening| {
            let is_told = opening.games >= ENOUGH_GAMES || opening.assessment.is_none();
            let (games, weight) = (if is_told { opening.games as f64 } else { 0.0 }, ENOUGH_GAMES as f64);
            let blend =
                (games * opening.score.mean + weight * opening.assessment.unwrap_or(par)) / (games + weight);
            (blend - par).abs()
        };
        let all = groups.values().filter_map(|games| Opening::of(variant, games));
        let is_playable = |opening: &Opening| {
            lean(opening) <= PLAYABLE
                && (opening.games < LOPSIDED.0 || (opening.score.mean - par).abs() <= LOPSIDED.1)
        };
        let (mut most_balanced, others): (Vec<_>, Vec<_>) =
            all.sorted_by(|a, b| lean(a).total_cmp(&lean(b))).partition(is_playable);
        let playable = most_balanced.len();
        most_balanced.truncate(OPENINGS_SHOWN);
        Self {
            distinct: groups.len(),
            playable,
            first_move_values: first_move_values(variant, books),
            most_balanced,
            least_balanced: others.into_iter().rev().take(OPENINGS_SHOWN).collect(),
            first_moves: first_moves(variant, games),
        }
    }
}

impl Opening {
    fn of(variant: &Variant, games: &[&Facts]) -> Option<Self> {
        let actions = games[0].actions[..games[0].opening.as_ref()?.length].to_vec();
        let assessments = games.iter().filter_map(|game| game.opening.as_ref()?.assessment).collect_vec();
        Some(Self {
            moves: Game::new(variant).format_turns(&actions),
            actions,
            games: games.len(),
            score: share(games.iter().copied(), |game| game.score(game.holders[0]))?,
            draw_rate: games.iter().filter(|game| game.winner.is_none()).count() as f64 / games.len() as f64,
            assessment: (!assessments.is_empty())
                .then(|| assessments.iter().sum::<f64>() / assessments.len() as f64),
        })
    }
}

fn first_moves(variant: &Variant, games: &[Facts]) -> Vec<FirstMove> {
    let (symmetries, mut cells) = (variant.symmetries_of_start(), BTreeMap::new());
    for (game, place) in games.iter().filter_map(|game| Some((game, game.first_move?))) {
        let keeps_the_past = |symmetry: &&usize| {
            game.actions[..place].iter().all(|&action| variant.transform(action, **symmetry) == action)
        };
        let images = symmetries.iter().filter(keeps_the_past).filter_map(|&symmetry| {
            let (x, y) = variant.coordinates(variant.transform(game.actions[place], symmetry))?;
            variant.cell(x, y)
        });
        let images = images.collect_vec();
        for &image in &images {
            let (weight, points) = cells.entry(image).or_insert((0.0, 0.0));
            *weight += 1.0 / images.len() as f64;
            *points += game.score(0) / images.len() as f64;
        }
    }
    let describe = |(action, (weight, points)): (Action, (f64, f64))| FirstMove {
        cell: variant.name(action),
        share: weight / games.len() as f64,
        score: points / weight,
    };
    cells.into_iter().map(describe).collect()
}

/// The mean over the books, which may know a move by different mirror images. Those with a proof outrank the others.
pub fn first_move_values(variant: &Variant, books: &[Book]) -> Vec<MoveValue> {
    let (start, books) =
        (Images::start(variant), books.iter().max_set_by_key(|book| book.contents.proved.is_some()));
    let (form, moves) = (start.form(), books.iter().flat_map(|book| &book.contents.first_moves));
    let groups = moves
        .filter_map(|reply| Some((form.inward(variant.parse_move(&reply.name).ok()?), reply)))
        .into_group_map();
    let values = groups.into_iter().map(|(action, replies)| MoveValue {
        action,
        name: variant.name(action),
        score: replies.iter().map(|reply| f64::from(reply.score)).sum::<f64>() / replies.len() as f64,
        games: replies.iter().map(|reply| reply.games).sum(),
    });
    values.sorted_by(|a, b| b.score.total_cmp(&a.score).then(a.action.cmp(&b.action))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::play::Trace;

    #[test]
    fn an_opening_that_one_side_always_lost_is_not_among_the_balanced() {
        let variant: Variant = "tic-tac-toe".parse().unwrap();
        let game = |moves: &str| {
            let actions = variant.parse_moves(moves).unwrap();
            let trace = Trace { scores: vec![vec![50, 50]; actions.len()], actions, ..Trace::default() };
            Facts::of(&variant, &[0], trace).unwrap()
        };
        let games =
            [vec![game("a1 a2 b1 b2 a3 c2"); 5], vec![game("a1 b2 c3 b1 b3 a3 c1 c2 a2"); 5]].concat();
        let Openings { playable, most_balanced, least_balanced, .. } = Openings::of(&variant, &games, &[]);
        assert_eq!(
            (playable, &*most_balanced[0].moves, &*least_balanced[0].moves),
            (1, "a1 b2 c3", "a1 a2 b1")
        );
    }
}
