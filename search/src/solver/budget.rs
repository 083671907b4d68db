//! What the solver may spend, and the count of what it has spent.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// When to give up. The first limit reached applies.
#[derive(Clone, Copy, Debug)]
pub struct Budget<'a> {
    /// Time by the clock.
    pub time: Duration,
    /// Bytes for tables, which are used only as they are needed.
    pub memory: usize,
    /// Positions to visit, roughly. Unlike time, this limit gives the same result in every run.
    pub nodes: u64,
    /// Set from another thread to end the search.
    pub stop: Option<&'a AtomicBool>,
}

impl Default for Budget<'_> {
    /// Ten minutes and 1 GiB.
    fn default() -> Self {
        Self { time: Duration::from_secs(600), memory: 1 << 30, nodes: u64::MAX, stop: None }
    }
}

/// A search was cut short. What it had proved is still in the table, so asking again resumes it.
pub(super) struct Halt;

const NODES_BETWEEN_CHECKS: u64 = 256;

pub(super) struct Meter<'a> {
    budget: Budget<'a>,
    progress: &'a mut dyn FnMut(u64),
    started: Instant,
    nodes: u64,
    pause_at: u64,
}

impl<'a> Meter<'a> {
    pub fn new(budget: &Budget<'a>, progress: &'a mut dyn FnMut(u64)) -> Self {
        Self { budget: *budget, progress, started: Instant::now(), nodes: 0, pause_at: u64::MAX }
    }

    pub fn nodes(&self) -> u64 {
        self.nodes
    }

    /// Has searches halt after about this many more nodes.
    pub fn allow(&mut self, nodes: u64) {
        self.pause_at = self.nodes.saturating_add(nodes);
    }

    pub fn is_spent(&self) -> bool {
        self.nodes >= self.budget.nodes
            || self.started.elapsed() >= self.budget.time
            || self.budget.stop.is_some_and(|stop| stop.load(Ordering::Relaxed))
    }

    /// Counts a node.
    #[inline]
    pub fn tick(&mut self) -> Result<(), Halt> {
        self.nodes += 1;
        if self.nodes.is_multiple_of(NODES_BETWEEN_CHECKS) { self.check() } else { Ok(()) }
    }

    #[cold]
    pub fn check(&mut self) -> Result<(), Halt> {
        (self.progress)(self.nodes);
        if self.nodes >= self.pause_at || self.is_spent() { Err(Halt) } else { Ok(()) }
    }
}
