use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

/// Reports long work on standard error: one redrawn line on a terminal, occasional plain lines in a log.
pub struct Progress {
    started: Instant,
    last_shown: Instant,
    on_terminal: bool,
    line_is_open: bool,
}

impl Progress {
    /// Starts the clock from which the time left is estimated.
    pub fn start() -> Self {
        let now = Instant::now();
        Self {
            started: now,
            last_shown: now,
            on_terminal: std::io::stderr().is_terminal(),
            line_is_open: false,
        }
    }

    /// Shows `text` and the time left, unless a line was shown a moment ago. `done` is the share of
    /// the work finished, or `None` for work without an end.
    pub fn update(&mut self, done: Option<f64>, text: impl FnOnce() -> String) {
        let interval = Duration::from_millis(if self.on_terminal { 250 } else { 10_000 });
        if self.last_shown.elapsed() < interval {
            return;
        }
        self.last_shown = Instant::now();
        let elapsed = self.started.elapsed();
        let clock = match done.filter(|&done| done > 1e-9) {
            Some(done) => {
                let left = elapsed.mul_f64((1.0 / done - 1.0).max(0.0));
                format!("{:3.0}%, {} left", 100.0 * done.min(1.0), format_duration(left))
            }
            None => format_duration(elapsed),
        };
        self.line_is_open = self.on_terminal;
        // Wrapping is switched off while drawing, since only the last row of a wrapped line is redrawn.
        let (before, after) = if self.on_terminal { ("\r\x1b[K\x1b[?7l", "\x1b[?7h") } else { ("", "\n") };
        show(&format!("{before}[{clock}] {}{after}", text()));
    }

    /// Prints a line that stays.
    pub fn note(&mut self, text: &str) {
        self.clear();
        show(&format!("{text}\n"));
    }

    fn clear(&mut self) {
        if std::mem::take(&mut self.line_is_open) {
            show("\r\x1b[K");
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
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
