//! What the solver may spend, and the count of what it has spent.

use moku_games::Variant;

/// When to give up, besides the caller's own condition.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// Bytes for tables, which are used only as they are needed.
    pub memory: usize,
    /// Positions to visit, roughly. Unlike time, this limit gives the same result in every run.
    pub nodes: u64,
}

impl Default for Budget {
    /// 1 GiB.
    fn default() -> Self {
        Self { memory: 1 << 30, nodes: u64::MAX }
    }
}

/// A search was cut short. What it had proved is still in the table, so asking again resumes it.
pub(super) struct Halt;

const NODES_BETWEEN_CHECKS: u64 = 256;

pub(super) struct Meter<'a> {
    should_stop: &'a mut dyn FnMut(u64) -> bool,
    /// Only in plain placement is a node sure to be quick. Elsewhere `should_stop` is asked at each.
    may_be_slow: bool,
    nodes: u64,
    most_nodes: u64,
    pause_at: u64,
}

impl<'a> Meter<'a> {
    pub fn new(variant: &Variant, budget: &Budget, should_stop: &'a mut dyn FnMut(u64) -> bool) -> Self {
        let may_be_slow = !variant.is_plain_placement();
        Self { should_stop, may_be_slow, nodes: 0, most_nodes: budget.nodes, pause_at: u64::MAX }
    }

    pub fn nodes(&self) -> u64 {
        self.nodes
    }

    /// Has searches halt after about this many more nodes.
    pub fn allow(&mut self, nodes: u64) {
        self.pause_at = self.nodes.saturating_add(nodes);
    }

    pub fn is_spent(&mut self) -> bool {
        self.nodes >= self.most_nodes || (self.should_stop)(self.nodes)
    }

    /// Counts a node.
    #[inline]
    pub fn tick(&mut self) -> Result<(), Halt> {
        self.nodes += 1;
        if self.may_be_slow || self.nodes.is_multiple_of(NODES_BETWEEN_CHECKS) {
            self.check()
        } else {
            Ok(())
        }
    }

    pub fn check(&mut self) -> Result<(), Halt> {
        if self.nodes >= self.pause_at || self.is_spent() { Err(Halt) } else { Ok(()) }
    }
}
