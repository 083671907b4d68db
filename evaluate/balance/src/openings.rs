//! What happens early: first moves, choices of colour, and the positions that openings reach.

use std::collections::BTreeMap;

use itertools::Itertools;
use moku_arena::Estimate;
use moku_games::{Action, Game, Variant};
use serde::Serialize;

use crate::facts::{Facts, share, symmetries};
use crate::words::SEATS;

/// With fewer games than this, an opening is ranked by the search's opinion alone. From here on, that weighs as
/// much as this many games.
pub const ENOUGH_GAMES: usize = 8;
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
    pub most_balanced: Vec<Opening>,
    pub least_balanced: Vec<Opening>,
    pub first_moves: Vec<FirstMove>,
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
    pub fn of(variant: &Variant, games: &[Facts]) -> Self {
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
        let mut most_balanced = all.sorted_by(|a, b| lean(a).total_cmp(&lean(b))).collect_vec();
        let least_balanced = most_balanced.split_off(groups.len() - OPENINGS_SHOWN.min(groups.len() / 2));
        most_balanced.truncate(OPENINGS_SHOWN);
        Self {
            distinct: groups.len(),
            most_balanced,
            least_balanced: least_balanced.into_iter().rev().collect(),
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
    let (symmetries, mut cells) = (symmetries(variant), BTreeMap::new());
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
