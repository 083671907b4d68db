//! Moku's self-play, for any network.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use moku_base::input_error;
use moku_engine::Budget;
use moku_games::{Game, Variant};
use moku_runs::Config;
use moku_selfplay::{Backend, Generator, Pipeline, Samples, Sizes};
use pyo3::prelude::*;
use pyo3::{PyTraverseError, PyVisit};

use crate::callbacks::Callbacks;
use crate::convert::{Result, most_rows, require, seed_or_any, within};
use crate::player::PyPlayer;
use crate::samples::PySamples;
use crate::variant::variant_of;

const USUAL_SIMULATIONS: u32 = 32;
const MOST_PARALLEL_GAMES: usize = 16_384;
const MOST_SAMPLES: usize = 10_000_000;

/// The games under way. The fields are dropped in this order, which frees a lane that waits for its function.
struct Running {
    callbacks: Callbacks,
    generator: Generator,
    backend: Backend,
    pipeline: Option<Pipeline>,
    process: u32,
}

/// Self-play of `game` by `player`, whose budget is the simulations of a search, by default 32. For a function,
/// `parallel` games are under way at once, each with one position in a batch.
#[pyclass(module = "moku")]
pub struct SelfPlay {
    player: Py<PyPlayer>,
    variant: Variant,
    simulations: u32,
    parallel: usize,
    rng: fastrand::Rng,
    /// The lock only makes the class `Sync`.
    running: Mutex<Option<Running>>,
}

impl SelfPlay {
    fn start(&mut self, py: Python) -> Result<Running> {
        let Self { player, variant, simulations, parallel, rng, .. } = self;
        let (player, mut callbacks) = (player.get(), Callbacks::default());
        let loaded = player.load(py, variant, None, &mut Callbacks::default())?;
        let engine = loaded.engine().ok_or_else(|| {
            input_error!(
                "{} cannot play itself; use a function, mcts, builtin, a run or a weight file",
                loaded.name()
            )
        })?;
        require!(
            Game::new(&variant.without_opening()).has_choices(engine.settings.search.root_vcf_nodes),
            "the rules' own tactics decide {variant} from its start, so it gives no samples; take a larger game"
        );
        let pipeline = player.function().map(|function| {
            let devices = callbacks.device(function.clone_ref(py), variant);
            let sizes = Sizes::for_self_play(&devices, *parallel, 1, Some(*parallel)).eager();
            Pipeline::start(variant, devices, sizes)
        });
        let backend =
            pipeline.as_ref().map_or_else(|| Backend::Inline(engine.evaluator(rng.u64(..))), Backend::device);
        let generator = Generator::new(variant, engine.settings.search, *simulations, rng.u64(..));
        Ok(Running { callbacks, generator, backend, pipeline, process: std::process::id() })
    }

    /// A fork has none of the threads that its parent's games wait for, so it can neither play nor drop those.
    fn take_running(&mut self) -> Option<Running> {
        let mut running = self.running.get_mut().unwrap_or_else(PoisonError::into_inner).take();
        std::mem::forget(running.take_if(|running| running.process != std::process::id()));
        running
    }
}

impl Drop for SelfPlay {
    fn drop(&mut self) {
        self.take_running();
    }
}

#[pymethods]
impl SelfPlay {
    #[new]
    #[pyo3(signature = (player, game, *, parallel = 256, seed = None))]
    fn new(
        py: Python,
        player: &Bound<PyAny>,
        game: &Bound<PyAny>,
        parallel: i64,
        seed: Option<u64>,
    ) -> Result<Self> {
        let (player, variant) = (PyPlayer::of(player)?.unbind(), variant_of(game)?);
        let Budget::Simulations(simulations) =
            player.get().budget.unwrap_or(Budget::Simulations(USUAL_SIMULATIONS))
        else {
            return Err(input_error!("self-play counts simulations; give a budget such as 32").into());
        };
        within("the budget of self-play", simulations.into(), 2..=100_000)?;
        let most = most_rows(Generator::search_memory(simulations)).min(MOST_PARALLEL_GAMES);
        let parallel =
            if player.get().function().is_some() { within("parallel", parallel, 1..=most)? } else { 1 };
        let rng = fastrand::Rng::with_seed(seed_or_any(seed));
        let mut this = Self { player, variant, simulations, parallel, rng, running: None.into() };
        this.running = Some(this.start(py)?).into();
        Ok(this)
    }

    /// Plays until the games that have ended hold so many `samples`, and returns all of theirs. The others go on in
    /// the next call, with the function as it is then. After an exception they are dropped.
    fn play(&mut self, py: Python, samples: i64) -> Result<PySamples> {
        let (wanted, simulations) = (within("samples", samples, 1..=MOST_SAMPLES)?, self.simulations);
        let mut running = self.take_running().map_or_else(|| self.start(py), Ok)?;
        let Running { callbacks, generator, backend, pipeline, .. } = &mut running;
        pipeline.iter().for_each(Pipeline::forget_answers);
        let (records, _) = callbacks.run(py, |stop| {
            generator.play(backend, simulations, |tally| tally.samples >= wanted || stop.load(Relaxed))
        })?;
        self.running = Some(running).into();
        let mut samples = Samples::new(&self.variant);
        let lambda = Config::defaults(&self.variant, true, None).training.value_lambda;
        records.into_iter().for_each(|record| samples.add(record, lambda));
        Ok(PySamples(samples))
    }

    fn __traverse__(&self, visit: PyVisit) -> std::result::Result<(), PyTraverseError> {
        let running = self.running.try_lock().ok();
        running
            .iter()
            .flat_map(|running| &**running)
            .try_for_each(|running| running.callbacks.traverse(&visit))?;
        visit.call(&self.player)
    }
}
