//! Progress for work that other threads do.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use moku_base::Progress;

const INTERVAL: Duration = Duration::from_millis(500);

/// Does the `work`, and meanwhile shows `text` with the `share` of it that is done.
pub fn watch<T>(text: &str, share: impl Fn() -> f64 + Send, work: impl FnOnce() -> T) -> T {
    std::thread::scope(|scope| {
        let (_working, is_over) = channel::<()>();
        scope.spawn(move || {
            let (mut progress, before) = (Progress::start(), share().min(0.99));
            while is_over.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                progress.update(Some((share() - before) / (1.0 - before)), || text.into());
            }
        });
        work()
    })
}
