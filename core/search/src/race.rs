//! A *race* is a scripted game in which each colour builds a win of its own and ignores the others. It shows a network
//! what a win looks like where aimless play never finds one.

use fastrand::Rng;
use moku_games::{Action, Game, MAX_SEATS, Outcome, Variant};

use crate::openings::draw_near;

/// Races tried along lines, and then for shapes, which spoil each other more often.
const TRIES: [usize; 2] = [6, 24];
/// A race that nobody has won after this many turns is given up.
const LONGEST_RACE: u32 = 64;

/// A race that was won, or in which a colour has taken the [lead](Game::lead).
pub struct Race {
    /// All actions from the start.
    actions: Vec<Action>,
    /// The winner, if it ended in a win.
    pub outcome: Option<Outcome>,
    turn_starts: Vec<usize>,
}

impl Race {
    /// Each colour crowds a stretch of line, or else fills shapes. `None` if a few tries bring no win.
    pub fn draw(variant: &Variant, rng: &mut Rng) -> Option<Self> {
        let along_lines = (0..TRIES[0]).find_map(|_| Self::along_lines(variant, rng));
        along_lines.or_else(|| (0..TRIES[1]).find_map(|_| Self::for_shapes(variant, rng)))
    }

    /// The actions before the last `turns`, which are one or more, and the actions of those.
    pub fn split(&self, turns: usize) -> (&[Action], &[Action]) {
        self.actions.split_at(self.turn_starts[self.turn_starts.len().saturating_sub(turns)])
    }

    fn along_lines(variant: &Variant, rng: &mut Rng) -> Option<Self> {
        let stretches: [_; MAX_SEATS] = std::array::from_fn(|_| {
            let centre = [variant.width(), variant.height()].map(|side| rng.usize(..side) as f32);
            (centre, [[1.0, 0.0], [0.0, 1.0], [0.7, 0.7], [0.7, -0.7]][rng.usize(..4)])
        });
        let mut legal = Vec::new();
        Self::play(variant, |game| {
            let ([centre_x, centre_y], [right, up]) = stretches[game.colour()];
            let distance = |x: f32, y: f32| {
                let (x, y) = (x - centre_x, y - centre_y);
                1.0 + ((x * right + y * up) / 4.0).powi(2) + (x * up - y * right).powi(2)
            };
            game.fill_legal(&mut legal);
            draw_near(variant, &legal, distance, rng)
        })
    }

    fn for_shapes(variant: &Variant, rng: &mut Rng) -> Option<Self> {
        let shapes: [_; MAX_SEATS] = std::array::from_fn(|_| variant.random_shapes(rng));
        if shapes.iter().all(Vec::is_empty) {
            return None;
        }
        Self::play(variant, |game| {
            let lacking = shapes[game.colour()].iter().filter(|&&cell| game.colour_at(cell).is_none());
            let legal = game.legal();
            rng.choice(lacking.filter(|cell| legal.contains(cell)).copied().collect::<Vec<_>>())
        })
    }

    /// `None` unless it is won or led before `choose` gives up.
    fn play(variant: &Variant, mut choose: impl FnMut(&Game) -> Option<Action>) -> Option<Self> {
        let (mut game, mut actions, mut turn_starts) = (Game::new(variant), Vec::new(), Vec::new());
        let lead = game.lead();
        while game.outcome().is_none() && game.lead() == lead {
            turn_starts.extend((!game.is_mid_turn()).then_some(actions.len()));
            let action = choose(&game).filter(|_| game.plies() < LONGEST_RACE)?;
            game.play_unchecked(action);
            actions.push(action);
        }
        let outcome = game.outcome();
        let is_decided = outcome != Some(Outcome::Draw) && !actions.is_empty();
        is_decided.then_some(Self { actions, outcome, turn_starts })
    }
}
