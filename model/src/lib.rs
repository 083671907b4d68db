//! Moku's two networks in libtorch: their definitions and gradients, batched inference, and conversion to
//! and from weight files.

mod device;
mod evaluator;
#[allow(unsafe_code)]
mod ffi;
mod fused;
mod model;
mod parameters;
mod pattern;
mod residual;
mod row_step;
mod shared_rows;

pub use device::{cuda_status, limit_threads, select_device};
pub use evaluator::TorchEvaluator;
pub use model::{Gradient, Model, Outputs};
pub use parameters::{Parameters, from_array, to_array};
pub use row_step::RowStep;
