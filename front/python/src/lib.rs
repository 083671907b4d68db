//! `moku._moku`, the native half of the Python package. Doc comments on what it exports are Python's docstrings, and
//! `moku/_moku.pyi` has the types.

mod callbacks;
mod convert;
mod game;
mod matches;
mod picture;
mod player;
mod samples;
mod self_play;
mod variant;
mod vector_env;
mod weights;

#[pyo3::pymodule]
mod _moku {
    #[pymodule_export]
    use crate::{
        convert::InputError,
        game::{PyGame, read, write},
        matches::play_match,
        player::PyPlayer,
        samples::PySamples,
        self_play::SelfPlay,
        variant::{PyVariant, games},
        vector_env::VectorEnv,
        weights::{PyWeights, pattern_inputs},
    };

    #[pymodule_export]
    #[expect(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
