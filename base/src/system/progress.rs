use std::io::Write;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Reports long work on standard error: one redrawn line on a terminal, occasional plain lines in a log.
pub struct Progress {
    bar: ProgressBar,
    last_shown: Instant,
}

impl Progress {
    /// Starts the clock from which the time left is estimated.
    pub fn start() -> Self {
        let style = ProgressStyle::with_template("{wide_msg}").expect("the template is valid");
        let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
        Self { bar, last_shown: Instant::now() }
    }

    /// Shows `text` and the time left, unless a line was shown a moment ago. `done` is the share of
    /// the work finished, or `None` for work without an end.
    pub fn update(&mut self, done: Option<f64>, text: impl FnOnce() -> String) {
        let is_log = self.bar.is_hidden();
        if self.last_shown.elapsed() < Duration::from_millis(if is_log { 10_000 } else { 250 }) {
            return;
        }
        self.last_shown = Instant::now();
        let elapsed = self.bar.elapsed();
        let clock = done.filter(|&done| done > 1e-9).map_or(format_duration(elapsed), |done| {
            let left = elapsed.mul_f64((1.0 / done - 1.0).max(0.0));
            format!("{:3.0}%, {} left", 100.0 * done.min(1.0), format_duration(left))
        });
        let line = format!("[{clock}] {}", text());
        if is_log { self.note(&line) } else { self.bar.set_message(line) }
    }

    /// Prints a line that stays.
    pub fn note(&mut self, text: &str) {
        if self.bar.is_hidden() { show(&format!("{text}\n")) } else { self.bar.println(text) }
    }
}

/// Writes to standard error. One that is closed, or on a full disk, must not stop the work, so failures are ignored.
pub fn show(text: &str) {
    let _ = std::io::stderr().write_all(text.as_bytes());
}

/// As `eprintln!`, but by [`show`], so that it cannot panic.
#[macro_export]
macro_rules! note {
    ($($arguments:tt)*) => { $crate::show(&(format!($($arguments)*) + "\n")) };
}

/// Such as `42s`, `3m05s` or `2h10m`.
pub fn format_duration(duration: Duration) -> String {
    match duration.as_secs() {
        seconds @ 0..60 => format!("{seconds}s"),
        seconds @ 60..3600 => format!("{}m{:02}s", seconds / 60, seconds % 60),
        seconds => format!("{}h{:02}m", seconds / 3600, seconds % 3600 / 60),
    }
}

/// Such as `950`, `12.3k` or `4.56M`.
pub fn format_count(count: f64) -> String {
    match count {
        ..1e4 => format!("{count:.0}"),
        ..1e6 => format!("{:.1}k", count / 1e3),
        _ => format!("{:.2}M", count / 1e6),
    }
}
