//! What one game tells, found by replaying it.

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use moku_arena::{Estimate, Fingerprint, Observation, Sample};
use moku_games::{Action, Ending, Game, Outcome, Tactic, Variant};

use crate::play::Trace;

/// A seat leads once its score is this many points above an even share.
const LEAD: u8 = 10;
/// Without a protocol, an opening is this many turns.
const OPENING_TURNS: u32 = 3;
/// A win is certain from this score on.
const CERTAIN: u8 = 90;
const SHORT_WIN_NODES: u32 = 300;
/// Threats count as early in this many turns.
const EARLY_TURNS: u32 = 20;

/// A decision about colours, in a protocol or an auction.
#[derive(Clone)]
pub struct Choice {
    pub seat: usize,
    pub action: Action,
    /// The stones on the board by then.
    pub stones: usize,
}

/// The position at the end of the protocol, or after the first turns.
#[derive(Clone)]
pub struct Opening {
    /// Its actions are the game's first so many.
    pub length: usize,
    /// Equal for its rotations and reflections.
    pub key: u64,
    /// The first colour's score there, by the next search.
    pub assessment: Option<f64>,
    /// The mean number of cells between a piece and the edge.
    pub edge_distance: f64,
}

#[derive(Clone)]
pub struct Facts {
    pub actions: Vec<Action>,
    pub winner: Option<usize>,
    /// The seat that held each colour at the end.
    pub holders: Vec<usize>,
    /// How it was won, or why it was drawn.
    pub ending: String,
    pub turns: u32,
    /// Equal for games that are the same up to symmetry.
    pub key: u64,
    /// For intervals: the same key for its beginning, up to the last varied move, and for all of it.
    pub cluster: (u64, u64),
    pub opening: Option<Opening>,
    pub choices: Vec<Choice>,
    /// The place of the first action that chose a cell.
    pub first_move: Option<usize>,
    pub forced_share: f64,
    /// The first colour's share of the early moves that forced a reply, if there were any.
    pub early_threats: Option<f64>,
    /// Absent if the players gave no scores.
    pub lead_changes: Option<u32>,
    /// In a game that was won: whether the loser's last search saw no danger.
    pub was_unforeseen: Option<bool>,
    /// The mean number of legal actions.
    pub branching: f64,
    /// The share of the cells that were chosen.
    pub board_use: f64,
    /// Absent unless the game was won, and the players gave scores.
    pub course: Option<Course>,
}

/// How a game went for its winner, by Browne's measures.
#[derive(Clone, Copy)]
pub struct Course {
    /// The mean root of the winner's deficit, over the searches that saw one.
    pub drama: f64,
    /// The share of the searches that came before the win was certain.
    pub decisiveness: f64,
}

impl Facts {
    /// Fails unless the trace is a whole legal game.
    pub fn of(variant: &Variant, symmetries: &[usize], trace: Trace) -> Result<Self> {
        let Trace { actions, scores, forced, varied } = trace;
        let seats = variant.seats();
        ensure!(
            scores.len() == actions.len() && scores.iter().all(|all| all.is_empty() || all.len() == seats)
        );
        let mut game = Game::new(variant);
        let (mut opening, mut choices, mut first_move, mut threats) = (None, Vec::new(), None, Vec::new());
        let (mut movers, mut was_barred, has_protocol) = (Vec::new(), false, game.in_opening());
        let (mut legal, mut options) = (Vec::new(), 0);
        for (index, &action) in actions.iter().enumerate() {
            game.fill_legal(&mut legal);
            options += legal.len();
            let opening_is_over =
                if has_protocol { !game.in_opening() } else { game.plies() >= OPENING_TURNS };
            if opening_is_over && opening.is_none() {
                let seen = scores[index..].iter().find(|all| !all.is_empty());
                opening = Some(Opening::of(&game, index, seen.map(|all| all[game.seat_of(0)])));
            }
            let is_cell = variant.coordinates(action).is_some();
            if first_move.is_none() && is_cell && legal.len() > 1 {
                first_move = Some(index);
            }
            if action.button().is_some() || !is_cell && variant.name(action) == "take" {
                choices.push(Choice { seat: game.seat(), action, stones: game.stone_count() });
            }
            let is_reply = forced.contains(&index) && scores[index].is_empty();
            if is_reply && game.plies() < EARLY_TURNS && !game.in_opening() && !game.is_mid_turn() {
                threats.push(f64::from(game.colour() == 1));
            }
            if index + 2 == actions.len() {
                was_barred = game.forbidden().contains(&actions[index + 1]);
            }
            movers.push(game.seat());
            game.replay(action)?;
        }
        let ending = game.ending().context("the game is not over")?;
        let winner =
            if let Some(Outcome::Win(seat)) = game.outcome() { Some(usize::from(seat)) } else { None };
        let key_of = |actions: &[Action]| {
            let image = |&symmetry: &usize| {
                Fingerprint::of(actions.iter().map(|&action| variant.transform(action, symmetry).0.into()))
            };
            symmetries.iter().map(image).min().unwrap_or_default()
        };
        let (key, par) = (key_of(&actions), (100 / seats) as u8);
        let varied_length =
            varied.max(opening.as_ref().map_or(usize::MAX, |opening| opening.length)).min(actions.len());
        let is_by_foul = was_barred && matches!(ending, Ending::Goal(_));
        let after_opening =
            &scores[opening.as_ref().filter(|_| has_protocol).map_or(0, |opening| opening.length)..];
        let leaders = after_opening
            .iter()
            .filter_map(|all| all.iter().position_max().filter(|&top| all[top] >= par + LEAD));
        let last_of_loser =
            movers.iter().zip(&scores).rfind(|&(&seat, _)| winner.is_some_and(|winner| winner != seat));
        let has_scores = scores.iter().any(|all| !all.is_empty());
        Ok(Self {
            holders: (0..seats).map(|colour| game.seat_of(colour)).collect(),
            ending: if is_by_foul { "line through a forbidden point".into() } else { ending.to_string() },
            turns: game.plies(),
            cluster: (key_of(&actions[..varied_length]), key),
            forced_share: (forced.len() as f64 / actions.len() as f64).min(1.0),
            early_threats: (!threats.is_empty()).then(|| threats.iter().sum::<f64>() / threats.len() as f64),
            lead_changes: has_scores.then(|| leaders.chain(winner).dedup().count().saturating_sub(1) as u32),
            was_unforeseen: last_of_loser
                .filter(|_| has_scores)
                .map(|(&seat, all)| all.get(seat).is_some_and(|&score| score > par / 2)),
            branching: options as f64 / actions.len() as f64,
            board_use: actions.iter().filter_map(|&action| variant.coordinates(action)).unique().count()
                as f64
                / variant.cells().len() as f64,
            course: winner.and_then(|winner| Course::of(after_opening, winner)),
            actions,
            winner,
            key,
            opening,
            choices,
            first_move,
        })
    }

    /// A draw is shared among all seats.
    pub fn score(&self, seat: usize) -> f64 {
        self.winner.map_or(1.0 / self.holders.len() as f64, |winner| f64::from(winner == seat))
    }

    /// Whether a seat had a short win by force at some move, and did not win the game.
    pub fn has_missed_win(&self, variant: &Variant) -> bool {
        let (mut game, mut actions) = (Game::new(variant), Vec::new());
        self.actions.iter().any(|&action| {
            let is_missed = self.winner != Some(game.seat())
                && matches!(game.tactics(SHORT_WIN_NODES, &mut actions), Tactic::Win(..));
            game.play_unchecked(action);
            is_missed
        })
    }

    pub fn observe(&self, value: f64) -> Observation {
        Observation { value, opening: self.cluster.0, game: self.cluster.1 }
    }
}

impl Course {
    fn of(scores: &[Vec<u8>], winner: usize) -> Option<Self> {
        let scores =
            Some(scores.iter().filter(|all| !all.is_empty()).collect_vec()).filter(|all| !all.is_empty())?;
        let deficit = |all: &&Vec<u8>| Some(all.iter().max()? - all[winner]).filter(|&deficit| deficit > 0);
        let roots = scores
            .iter()
            .filter_map(deficit)
            .map(|deficit| (f64::from(deficit) / 100.0).sqrt())
            .collect_vec();
        let open = scores.iter().rposition(|all| all[winner] < CERTAIN).map_or(0, |last| last + 1);
        Some(Self {
            drama: roots.iter().fold(0.0, |sum, root| sum + root) / roots.len().max(1) as f64,
            decisiveness: open as f64 / scores.len() as f64,
        })
    }
}

impl Opening {
    fn of(game: &Game, length: usize, percent: Option<u8>) -> Self {
        let variant = game.variant();
        let pieces = variant.cells().filter(|&cell| game.colour_at(cell).is_some());
        let to_edge =
            |(x, y): (usize, usize)| x.min(y).min(variant.width() - 1 - x).min(variant.height() - 1 - y);
        let distances: Vec<_> = pieces.filter_map(|cell| variant.coordinates(cell)).map(to_edge).collect();
        Self {
            length,
            key: game.symmetric_hash(),
            assessment: percent.map(|percent| f64::from(percent) / 100.0),
            edge_distance: distances.iter().sum::<usize>() as f64 / distances.len().max(1) as f64,
        }
    }
}

/// What `value` gives for the games that have one.
pub fn sample<'a>(
    games: impl IntoIterator<Item = &'a Facts>,
    value: impl Fn(&Facts) -> Option<f64>,
) -> Option<Sample> {
    Sample::of(games.into_iter().filter_map(|game| Some(game.observe(value(game)?))))
}

pub fn share<'a>(
    games: impl IntoIterator<Item = &'a Facts>,
    value: impl Fn(&Facts) -> f64,
) -> Option<Estimate> {
    Some(sample(games, |game| Some(value(game)))?.share())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn facts(game: &str, moves: &str, first_seat: &[u8]) -> Facts {
        let variant: Variant = game.parse().unwrap();
        let actions = variant.parse_moves(moves).unwrap();
        let mut scores: Vec<_> = first_seat.iter().map(|&score| vec![score, 100 - score]).collect();
        scores.resize(actions.len(), Vec::new());
        Facts::of(
            &variant,
            &variant.symmetries_of_start(),
            Trace { actions, scores, forced: vec![3], varied: 0 },
        )
        .unwrap()
    }

    #[test]
    fn mirror_images_are_one_game() {
        let key = |moves| facts("tic-tac-toe", moves, &[]).key;
        assert_eq!(key("a1 a2 b1 b2 c1"), key("c3 b3 c2 b2 c1"));
        assert_ne!(key("a1 a2 b1 b2 c1"), key("b1 a2 a1 b2 c1"));
    }

    #[test]
    fn after_a_swap_the_opener_is_not_black() {
        let game = facts("tic-tac-toe:opening=pie", "a3 take-black a1 b2 b1 c1", &[50, 50, 30]);
        assert_eq!((game.winner, &game.holders[..], game.score(0)), (Some(1), &[1, 0][..], 0.0));
        assert_eq!((game.choices.len(), game.choices[0].seat, game.choices[0].stones), (1, 1, 1));
        let opening = game.opening.unwrap();
        assert_eq!((opening.length, opening.assessment), (2, Some(0.7)));
    }

    #[test]
    fn the_lead_changes_only_when_it_is_clear() {
        let game = |scores| facts("tic-tac-toe", "a1 a2 b1 b2 c1", scores);
        let read = |game: Facts| (game.lead_changes, game.was_unforeseen, game.forced_share);
        assert_eq!(read(game(&[55, 45, 55, 100, 100])), (Some(0), Some(false), 0.2));
        assert_eq!(read(game(&[70, 55, 45, 30, 100])), (Some(2), Some(true), 0.2));
        assert_eq!(read(game(&[])), (None, None, 0.2));
    }

    #[test]
    fn drama_is_the_winners_deficit_and_a_foregone_end_is_not_decisive() {
        let game = facts("tic-tac-toe", "a1 a2 b1 b2 c1", &[50, 48, 32, 95, 100]);
        let Course { drama, decisiveness } = game.course.unwrap();
        assert!((drama - 0.4).abs() < 1e-9 && decisiveness == 0.6, "{drama} {decisiveness}");
        assert_eq!((game.branching, game.board_use), (7.0, 5.0 / 9.0));
    }

    #[test]
    fn a_win_in_one_that_is_left_counts_as_missed() {
        let is_missed =
            |moves| facts("tic-tac-toe", moves, &[]).has_missed_win(&"tic-tac-toe".parse().unwrap());
        assert!(is_missed("a1 a2 b1 b2 a3 c2") && !is_missed("a1 b2 c3 b1 b3 a3 c1 c2 a2"));
    }

    #[test]
    fn a_five_that_black_may_not_block_is_told_apart() {
        // h8 would give Black two threes, and is the one cell that White's four lacks.
        let moves = "f8 i9 g8 j10 h6 k11 h7 l12 ";
        let blocked = facts("renju", &format!("{moves} m13 a1 a15 h8"), &[]);
        assert_eq!(blocked.ending, "line through a forbidden point");
        assert_eq!(facts("renju", &format!("{moves} a1 m13"), &[]).ending, "diagonal line");
    }
}
