//! The rules of a game, and the numbers by which Python knows its actions.

use std::path::PathBuf;

use moku_base::input_error;
use moku_features::InputShape;
use moku_games::{Action, Button, Variant};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::convert::Result;

/// A variant from a `Variant`, a GAME, a path, or the text of a variant file.
pub fn variant_of(game: &Bound<PyAny>) -> Result<Variant> {
    if let Ok(variant) = game.cast::<PyVariant>() {
        return Ok(variant.get().0.clone());
    }
    let text = game.extract::<PathBuf>()?.to_string_lossy().into_owned();
    Ok(if text.trim().contains('\n') { Variant::from_toml(&text) } else { moku_arena::load_variant(&text) }?)
}

/// Actions without gaps: those of the policy, then the buttons of opening protocols if the game has one.
#[derive(Clone, Copy)]
pub struct Numbering {
    policy_size: usize,
    pub count: usize,
}

impl Numbering {
    pub fn of(variant: &Variant) -> Self {
        let buttons = if variant.opening().id == "free" { 0 } else { Button::COUNT };
        Self { policy_size: variant.policy_size(), count: variant.policy_size() + buttons }
    }

    fn first_button() -> usize {
        Action::from(Button::TakeBlack).index()
    }

    #[inline]
    pub fn number(self, action: Action) -> usize {
        action
            .index()
            .checked_sub(Self::first_button())
            .map_or(action.index(), |button| self.policy_size + button)
    }

    #[inline]
    pub fn action(self, number: i64) -> anyhow::Result<Action> {
        let known = usize::try_from(number).ok().filter(|&number| number < self.count);
        let number = known.ok_or_else(|| {
            input_error!("there is no action {number}; they go from 0 to {}", self.count - 1)
        })?;
        Ok(Action(
            number.checked_sub(self.policy_size).map_or(number, |button| Self::first_button() + button)
                as u16,
        ))
    }
}

/// Planes, rows and columns.
pub fn shape_of(variant: &Variant) -> [usize; 3] {
    [InputShape::of(variant).planes, variant.height(), variant.width()]
}

/// The rules of a game, from an id such as `gomoku:size=9`, the path of a variant file, or the text of one.
#[pyclass(name = "Variant", module = "moku", frozen, eq)]
#[derive(PartialEq)]
pub struct PyVariant(pub Variant);

#[pymethods]
impl PyVariant {
    #[new]
    fn new(game: &Bound<PyAny>) -> Result<Self> {
        variant_of(game).map(Self)
    }

    /// The number of players.
    #[getter]
    fn seats(&self) -> usize {
        self.0.seats()
    }

    /// The names of the colours, in playing order.
    #[getter]
    fn colours(&self) -> Vec<&str> {
        (0..self.0.seats()).map(|colour| self.0.colour_name(colour)).collect()
    }

    /// The planes, rows and columns of `Game.planes()`.
    #[getter]
    fn shape(&self) -> (usize, usize, usize) {
        shape_of(&self.0).into()
    }

    /// The name of each plane.
    #[getter]
    fn planes(&self) -> Vec<String> {
        moku_features::plane_names(&self.0)
    }

    /// The number of actions that a network's policy covers.
    #[getter]
    fn policy_size(&self) -> usize {
        self.0.policy_size()
    }

    /// The number of all actions: those of the policy, then the choices of an opening protocol.
    #[getter]
    fn action_count(&self) -> usize {
        Numbering::of(&self.0).count
    }

    /// The number of rotations and reflections that keep the rules, the identity included.
    #[getter]
    fn symmetries(&self) -> usize {
        self.0.symmetry_count()
    }

    /// The number of a move such as `h8`.
    fn action(&self, name: &str) -> Result<usize> {
        let (numbering, actions) = (Numbering::of(&self.0), self.0.parse_moves(name)?);
        match actions[..] {
            [action] if numbering.number(action) < numbering.count => Ok(numbering.number(action)),
            _ => Err(input_error!("`{name}` is not one action of {}", self.0).into()),
        }
    }

    /// The name of an action, such as `h8`.
    fn name(&self, action: i64) -> Result<String> {
        Ok(self.0.name(Numbering::of(&self.0).action(action)?))
    }

    /// The same rules with no opening protocol, which are those that a network knows.
    fn without_opening(&self) -> Self {
        Self(self.0.without_opening())
    }

    /// The text of a variant file for these rules.
    fn to_toml(&self) -> String {
        self.0.to_toml()
    }

    #[staticmethod]
    fn _restore(stored: &str) -> Result<Self> {
        Ok(Self(Variant::from_stored(stored)?))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        (py.get_type::<Self>().getattr("_restore")?, (self.0.to_stored(),)).into_pyobject(py)
    }

    fn __hash__(&self) -> u64 {
        moku_arena::Fingerprint::of_bytes(self.0.identity().bytes())
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        format!("Variant({:?})", self.0.to_string())
    }
}

/// The ids of the catalogue's games.
#[pyfunction]
pub fn games() -> Vec<&'static str> {
    moku_games::catalogue().map(|entry| entry.id.as_str()).collect()
}
