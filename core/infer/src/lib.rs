//! Weight files, and native inference that needs no libtorch.
//!
//! [`Weights`] is a network as stored. [`Network`] is the same laid out for one variant and the processor's
//! SIMD instructions, and hands out an [`moku_search::Evaluator`] for each thread.

mod architecture;
mod library;
mod linear;
mod network;
pub mod pattern;
mod pattern_blocks;
mod pattern_network;
pub mod refinement;
pub mod related;
mod residual;
mod rows;
mod settings;
mod shipped;
pub mod simd;
mod weights;

use architecture::HEAD_WIDTH;
pub use architecture::{Architecture, Family};
pub use library::Library;
pub use network::Network;
pub use rows::{Accelerator, Devices, Hardware, Native, RowShape};
pub use settings::{PlaySettings, Precision, Setting, TimeSettings};
pub use weights::{Array, TensorFile, Weights};
