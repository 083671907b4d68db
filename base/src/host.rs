//! What pure computation needs from the program around it.

use std::time::Duration;

/// A clock, a request to stop, and threads.
pub trait Host: Sync {
    /// The time since some fixed moment.
    fn now(&self) -> Duration;

    /// Whether the work should end at once.
    fn is_stopped(&self) -> bool;

    /// Runs the jobs, side by side if it can, and returns when all are done.
    fn run_all(&self, jobs: Vec<Box<dyn FnOnce() + Send + '_>>) {
        jobs.into_iter().for_each(|job| job());
    }
}

/// For work that is counted and never stopped. Its clock stands still.
pub struct NoHost;

impl Host for NoHost {
    fn now(&self) -> Duration {
        Duration::ZERO
    }

    fn is_stopped(&self) -> bool {
        false
    }
}
