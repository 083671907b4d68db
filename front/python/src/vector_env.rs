//! Many games that are stepped in one call.

use anyhow::Context;
use moku_games::{Action, Game, Outcome};
use ndarray::{Array1, Array2, Array4};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyArray4};
use pyo3::prelude::*;

use crate::convert::{Result, integers, most_rows, require, seed_or_any, within};
use crate::variant::{Numbering, PyVariant, shape_of, variant_of};

const MOST_GAMES: usize = 100_000;

/// An unfinished game.
#[derive(Clone)]
struct GameSlot {
    game: Game,
    /// Its legal actions, once they are needed. Listing them takes longer than a step.
    listed: Vec<Action>,
}

impl GameSlot {
    fn new(game: &Game) -> Self {
        Self { game: game.clone(), listed: Vec::new() }
    }

    fn legal(&mut self) -> &[Action] {
        if self.listed.is_empty() {
            self.game.fill_legal(&mut self.listed);
        }
        &self.listed
    }

    #[inline]
    fn check(&mut self, action: Action) -> anyhow::Result<()> {
        let is_legal = self.game.is_plainly_legal(action) || self.legal().contains(&action);
        if is_legal { Ok(()) } else { self.game.clone().try_play(action) }
    }

    #[inline]
    fn sample(&mut self, rng: &mut fastrand::Rng) -> Action {
        self.game.guess_legal(rng).unwrap_or_else(|| {
            let legal = self.legal();
            legal[rng.usize(..legal.len())]
        })
    }
}

/// `count` games of the rules `game`. One that ends starts again within the same step. `seed` is for `sample`.
#[pyclass(module = "moku")]
pub struct VectorEnv {
    start: Game,
    numbering: Numbering,
    games: Vec<GameSlot>,
    rng: fastrand::Rng,
}

/// Rewards, and which games ended.
type Step<'py> = (Bound<'py, PyArray2<f32>>, Bound<'py, PyArray1<bool>>);

impl VectorEnv {
    fn checked(&mut self, numbers: &[i64]) -> Result<Vec<Action>> {
        let count = self.games.len();
        require!(
            numbers.len() == count,
            "give an action for each of the {count} games, not {}",
            numbers.len()
        );
        let mut actions = Vec::with_capacity(count);
        for (index, (&number, slot)) in numbers.iter().zip(&mut self.games).enumerate() {
            let action = self.numbering.action(number).and_then(|action| slot.check(action).map(|()| action));
            actions.push(action.with_context(|| format!("game {index}"))?);
        }
        Ok(actions)
    }

    fn play(&mut self, actions: Vec<Action>) -> (Array2<f32>, Array1<bool>) {
        let (count, seats) = (self.games.len(), self.start.variant().seats());
        let (mut rewards, mut done) = (Array2::zeros((count, seats)), Array1::default(count));
        for (index, (action, GameSlot { game, listed })) in
            actions.into_iter().zip(&mut self.games).enumerate()
        {
            game.play_unchecked(action);
            listed.clear();
            let Some(outcome) = game.outcome() else { continue };
            if let Outcome::Win(seat) = outcome {
                rewards.row_mut(index).fill(-1.0 / (seats - 1) as f32);
                rewards[[index, seat.into()]] = 1.0;
            }
            done[index] = true;
            game.clone_from(&self.start);
        }
        (rewards, done)
    }
}

#[pymethods]
impl VectorEnv {
    #[new]
    #[pyo3(signature = (game, count, *, seed = None))]
    fn new(game: &Bound<PyAny>, count: i64, seed: Option<u64>) -> Result<Self> {
        let variant = variant_of(game)?;
        let (start, numbering) = (Game::new(&variant), Numbering::of(&variant));
        require!(start.outcome().is_none(), "{variant} is over before its first move");
        let bytes = shape_of(&variant).iter().product::<usize>() + 3 * numbering.count;
        let count = within("count", count, 1..=most_rows(bytes).min(MOST_GAMES))?;
        let games = vec![GameSlot::new(&start); count];
        Ok(Self { start, numbering, games, rng: fastrand::Rng::with_seed(seed_or_any(seed)) })
    }

    /// The rules.
    #[getter]
    fn variant(&self) -> PyVariant {
        PyVariant(self.start.variant().clone())
    }

    fn __len__(&self) -> usize {
        self.games.len()
    }

    /// Starts all games again.
    #[pyo3(signature = (seed = None))]
    fn reset(&mut self, seed: Option<u64>) {
        self.games.fill(GameSlot::new(&self.start));
        seed.into_iter().for_each(|seed| self.rng.seed(seed));
    }

    /// Plays one action in each game, or none if any is illegal. Returns the rewards, by game and seat, and which
    /// games ended. A winner gets 1, and the others share -1.
    fn step<'py>(&mut self, py: Python<'py>, actions: &Bound<PyAny>) -> Result<Step<'py>> {
        let numbers = integers("actions", actions)?;
        let (rewards, done) = py.detach(|| self.checked(&numbers).map(|actions| self.play(actions)))?;
        Ok((rewards.into_pyarray(py), done.into_pyarray(py)))
    }

    /// A uniformly random legal action for each game.
    fn sample<'py>(&mut self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        let Self { games, numbering, rng, .. } = self;
        PyArray1::from_iter(py, games.iter_mut().map(|slot| numbering.number(slot.sample(rng)) as i64))
    }

    /// The seat that acts next in each game.
    fn seats<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        PyArray1::from_iter(py, self.games.iter().map(|slot| slot.game.seat() as i64))
    }

    /// `Game.mask()` of each game.
    fn masks<'py>(&mut self, py: Python<'py>) -> Bound<'py, PyArray2<bool>> {
        let mut masks = Array2::default((self.games.len(), self.numbering.count));
        for (mut mask, slot) in masks.outer_iter_mut().zip(&mut self.games) {
            slot.legal().iter().for_each(|&action| mask[self.numbering.number(action)] = true);
        }
        masks.into_pyarray(py)
    }

    /// `Game.planes()` of each game.
    fn planes<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray4<u8>> {
        let [planes, rows, columns] = shape_of(self.start.variant());
        let (mut all, mut scratch) = (Array4::zeros([self.games.len(), planes, rows, columns]), Vec::new());
        let each = all.as_slice_mut().expect("a new array is contiguous").chunks_mut(planes * rows * columns);
        py.detach(|| {
            each.zip(&self.games)
                .for_each(|(own, slot)| moku_features::write_whole_planes(&slot.game, &mut scratch, own));
        });
        all.into_pyarray(py)
    }
}
