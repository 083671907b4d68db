//! Ctrl-C, and the signals by which a system asks a program to end.

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;

/// Returns a flag that the first such signal sets, so that the work can end cleanly. A second one ends the
/// program at once. Call it at most once.
pub fn flag() -> Result<&'static AtomicBool> {
    static INTERRUPTED: AtomicBool = AtomicBool::new(false);
    ctrlc::set_handler(|| {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
    })?;
    Ok(&INTERRUPTED)
}
