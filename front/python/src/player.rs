//! Any player, and what it makes of a position.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::Context;
use moku_arena::{Player, PlayerSpec, Seated, Seeds, TimeControl};
use moku_base::input_error;
use moku_engine::Budget;
use moku_games::Variant;
use moku_infer::PlaySettings;
use moku_search::Leaf;
use ndarray::Array2;
use numpy::{IntoPyArray, PyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pyo3::{PyTraverseError, PyVisit};

use crate::callbacks::{Callbacks, softmax};
use crate::convert::{Result, report, require, seed_or_any, within};
use crate::game::PyGame;
use crate::variant::Numbering;

enum Source {
    /// With the player as it was loaded for the latest game.
    Named(PlayerSpec, Box<Mutex<Option<(Variant, Player)>>>),
    Function(Py<PyAny>),
}

/// A player: `random`, `mcts`, `builtin`, a run directory, a weight file or `pbrain:COMMAND`, each with an optional
/// `@BUDGET`, or a function or PyTorch module from a batch of planes to `(policy, value)`.
///
/// `budget` is a number of simulations, or a time such as `"100ms"`. Other keywords are the settings of `--set`.
#[pyclass(name = "Player", module = "moku", frozen)]
pub struct PyPlayer {
    source: Source,
    /// Without the budget.
    name: String,
    pub budget: Option<Budget>,
    settings: Vec<(String, String)>,
}

/// Policies and values.
type Evaluation<'py> = (Bound<'py, PyArray2<f32>>, Bound<'py, PyArray2<f32>>);

impl PyPlayer {
    /// `player` itself, or the one that it names.
    pub fn of<'py>(player: &Bound<'py, PyAny>) -> Result<Bound<'py, Self>> {
        match player.cast::<Self>() {
            Ok(player) => Ok(player.clone()),
            Err(_) => Ok(Bound::new(player.py(), Self::new(player, None, None)?)?),
        }
    }

    pub fn function(&self) -> Option<&Py<PyAny>> {
        if let Source::Function(function) = &self.source { Some(function) } else { None }
    }

    /// Ready for `variant`, with the budget `usual` unless it has one.
    pub fn load(
        &self,
        py: Python,
        variant: &Variant,
        usual: Option<Budget>,
        callbacks: &mut Callbacks,
    ) -> Result<Player> {
        let budget = self.budget.or(usual);
        let mut player = match &self.source {
            Source::Function(function) => {
                let devices = callbacks.device(function.clone_ref(py), variant);
                // Nothing tells whether a function has changed, so no stored match goes on with one.
                Player::of_devices(devices, variant, PlaySettings::default(), fastrand::u64(..)).at(budget)
            }
            Source::Named(spec, loaded) => py.detach(|| {
                let mut loaded = loaded.lock().unwrap_or_else(PoisonError::into_inner);
                let latest = match loaded.take().filter(|(own, _)| own == variant) {
                    Some(latest) => latest,
                    None => (variant.clone(), Player::new(spec, variant)?.at(None)),
                };
                anyhow::Ok(loaded.insert(latest).1.at(budget))
            })?,
        }
        .named(self.name_at(budget));
        for (key, value) in &self.settings {
            player.set(key, value).with_context(|| format!("{key}={value}"))?;
        }
        Ok(player)
    }

    fn name_at(&self, budget: Option<Budget>) -> String {
        budget.map_or_else(|| self.name.clone(), |budget| format!("{}@{budget}", self.name))
    }

    /// Has the player do `work` on a thread of its own.
    fn run<T: Send>(
        &self,
        py: Python,
        variant: &Variant,
        usual: Option<Duration>,
        work: impl FnOnce(&Player, &std::sync::atomic::AtomicBool) -> anyhow::Result<T> + Send,
    ) -> Result<T> {
        let mut callbacks = Callbacks::default();
        let player = self.load(py, variant, usual.map(Budget::Time), &mut callbacks)?;
        callbacks.run(py, move |stop| work(&player, stop))
    }
}

/// Wraps a PyTorch module, without importing PyTorch for anything else.
fn as_function<'py>(player: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    let py = player.py();
    match py.import("sys")?.getattr("modules")?.get_item("torch.nn") {
        Ok(nn) if player.is_instance(&nn.getattr("Module")?)? => {
            py.import("moku.torch")?.call_method1("_as_function", (player,))
        }
        _ => Ok(player.clone()),
    }
}

#[pymethods]
impl PyPlayer {
    #[new]
    #[pyo3(signature = (player, budget = None, **settings))]
    fn new(
        player: &Bound<PyAny>,
        budget: Option<&Bound<PyAny>>,
        settings: Option<&Bound<PyDict>>,
    ) -> Result<Self> {
        let budget = budget.map(|budget| budget.to_string().parse()).transpose()?;
        let pairs = settings.into_iter().flatten();
        let settings = pairs.map(|(key, value)| (key.to_string(), value.to_string())).collect();
        if player.is_callable() {
            let player = &as_function(player)?;
            let name = player.getattr("__name__").or_else(|_| player.get_type().getattr("__name__"))?;
            let (source, name) = (Source::Function(player.clone().unbind()), format!("python:{name}"));
            return Ok(Self { source, name, budget, settings });
        }
        let mut spec: PlayerSpec = player.extract::<PathBuf>()?.to_string_lossy().parse()?;
        let budget = budget.or(spec.budget.take());
        Ok(Self { name: spec.to_string(), source: Source::Named(spec, Box::default()), budget, settings })
    }

    /// The action that it would play next in `game`.
    #[pyo3(signature = (game, *, seed = None))]
    fn choose(&self, py: Python, game: PyGame, seed: Option<u64>) -> Result<usize> {
        let (PyGame { game, record, .. }, seeds) = (&game, Seeds::new(seed_or_any(seed)).with_search(seed));
        require!(game.outcome().is_none(), "the game is over");
        let reply = self.run(py, game.variant(), None, |player, stop| {
            let mut seated = Seated::new(player, game, TimeControl::default(), seeds, stop);
            let history = moku_arena::with_set_up(game, &record.actions);
            seated.reply(game, &history).with_context(|| format!("{} gave no move", player.name()))
        })?;
        require!(
            reply.len() == 1,
            "{} answers with several moves of the opening at once; use `match`",
            self.name
        );
        Ok(Numbering::of(game.variant()).number(reply[0]))
    }

    /// The `top` moves of `game`, as `moku analyze --json` gives them. Without a budget it thinks for a second.
    #[pyo3(signature = (game, *, top = 5, seed = None))]
    fn analyze<'py>(
        &self,
        py: Python<'py>,
        game: PyGame,
        top: i64,
        seed: Option<u64>,
    ) -> Result<Bound<'py, PyAny>> {
        let (top, seed) = (within("top", top, 1..=u16::MAX.into())?, seed_or_any(seed));
        let analysis =
            self.run(py, game.game.variant(), Some(moku_arena::TIME_FOR_A_POSITION), |player, stop| {
                moku_arena::best_moves(player, &game.record, top, seed, stop)
            })?;
        report(py, &analysis.json)
    }

    /// Every move of `game` judged, as `moku analyze --mistakes --json` gives them.
    #[pyo3(signature = (game, *, threshold = 0.15, seed = None))]
    fn review<'py>(
        &self,
        py: Python<'py>,
        game: PyGame,
        threshold: f32,
        seed: Option<u64>,
    ) -> Result<Bound<'py, PyAny>> {
        require!(threshold > 0.0 && threshold <= 1.0, "threshold is above 0 and at most 1");
        let analysis =
            self.run(py, game.game.variant(), Some(moku_arena::TIME_FOR_EACH_MOVE), |player, stop| {
                moku_arena::mistakes(player, &game.record, threshold, seed_or_any(seed), stop)
            })?;
        report(py, &analysis.json)
    }

    /// What a search is told of each of `games`: the probability of each action, and the chances of a win by each
    /// colour from the mover onward and of a draw.
    fn evaluate<'py>(&self, py: Python<'py>, games: Vec<PyGame>) -> Result<Evaluation<'py>> {
        let variant = PyGame::variant_of_all(&games)?;
        let (numbering, mut leaves) =
            (Numbering::of(variant), Vec::from_iter(games.iter().map(|game| Leaf::new(game.game.clone()))));
        self.run(py, variant, None, |player, stop| {
            let engine = player.engine().filter(|engine| engine.has_network());
            let mut evaluator =
                engine.ok_or_else(|| input_error!("{} has no network", player.name()))?.evaluator(0);
            let batches = leaves.chunks_mut(evaluator.batch_size());
            for batch in batches.take_while(|_| !stop.load(std::sync::atomic::Ordering::Relaxed)) {
                evaluator.evaluate(&mut Vec::from_iter(batch));
            }
            evaluator.check()
        })?;
        let mut policies = Array2::zeros((games.len(), numbering.count));
        let mut values = Array2::zeros((games.len(), variant.seats() + 1));
        for (row, leaf) in leaves.iter().enumerate() {
            for (&action, share) in leaf.actions().iter().zip(softmax(leaf.logits())) {
                policies[[row, numbering.number(action)]] = share;
            }
            values.row_mut(row).assign(&moku_selfplay::chances(leaf.game(), leaf.value()));
        }
        Ok((policies.into_pyarray(py), values.into_pyarray(py)))
    }

    fn __repr__(&self) -> String {
        format!("Player({:?})", self.name_at(self.budget))
    }

    fn __traverse__(&self, visit: PyVisit) -> std::result::Result<(), PyTraverseError> {
        visit.call(self.function())
    }
}
