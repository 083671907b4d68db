//! Ending a command: by Ctrl-C, by the signals with which a system asks for it, or by its time limit.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use anyhow::Result;
use moku_base::note;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

const SIGNALLED: i32 = 130;
const TICK: Duration = Duration::from_millis(250);
/// The ticks of crawling for which a command that should have ended is waited for.
const PATIENCE: usize = 6;
const RUN_ENDING: Duration = Duration::from_secs(10);

/// Returns a flag that the first such signal sets, so that the work can end cleanly. A second one ends the
/// program at once. Call it at most once.
pub fn flag() -> Result<&'static AtomicBool> {
    flag_within(None)
}

/// As [`flag_within`], for a command that trains for `time`, and then rates and exports what it has.
pub fn flag_for_training(time: Option<Duration>) -> Result<&'static AtomicBool> {
    flag_within(time.map(|time| time + RUN_ENDING))
}

/// As [`flag`], for a command that will end by itself after `time`.
pub fn flag_within(time: Option<Duration>) -> Result<&'static AtomicBool> {
    static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
    for signal in [SIGINT, SIGTERM].into_iter().chain((!ignores_hangup()).then_some(SIGHUP)) {
        signal_hook::flag::register_conditional_shutdown(signal, SIGNALLED, INTERRUPTED.clone())?;
        signal_hook::flag::register(signal, INTERRUPTED.clone())?;
    }
    let deadline = time.map(|time| Instant::now() + time);
    std::thread::spawn(move || end_if_stuck(&INTERRUPTED, deadline));
    Ok(&INTERRUPTED)
}

/// Work looks at the flag and the clock between moves, which is too seldom where moves crawl. Ending the program
/// then harms no file, as each is replaced whole or read up to its last whole line.
fn end_if_stuck(interrupted: &AtomicBool, deadline: Option<Instant>) -> ! {
    let is_late = || deadline.is_some_and(|end| Instant::now() > end);
    for _ in 0..PATIENCE {
        std::thread::sleep(TICK);
        while !(moku_games::has_crawled() && (interrupted.load(Relaxed) || is_late())) {
            std::thread::sleep(TICK);
        }
    }
    note!(
        "error: stopped within a move, since the moves of this variant look too far ahead; use a smaller board or a \
         shorter turn, or give more time"
    );
    std::process::exit(if is_late() { 1 } else { SIGNALLED })
}

/// Whether the program was started as by `nohup`, which a handler would undo. Asking `sigaction` needs `unsafe`.
fn ignores_hangup() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask =
        status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    mask.is_some_and(|mask| mask >> (SIGHUP - 1) & 1 == 1)
}
