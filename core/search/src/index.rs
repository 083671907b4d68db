//! Finding a node by its hash, in a table that threads add to without a lock.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

/// A table of up to this many slots is quick to wipe, so it does not shrink.
const SMALL: usize = 1 << 12;
const TAG: u64 = !0 << 32;

/// Open addressing. A slot is 0, or the upper half of a hash above a node's id plus one.
#[derive(Default)]
pub(crate) struct Index(Vec<AtomicU64>);

impl Index {
    /// The most nodes that it may hold.
    #[inline]
    pub fn capacity(&self) -> usize {
        self.0.len() / 2
    }

    /// Forgets all nodes, and makes room for `nodes`.
    pub fn reset(&mut self, nodes: usize) {
        let slots = (2 * nodes).next_power_of_two().max(self.0.len().clamp(64, SMALL));
        if slots > self.0.capacity() {
            self.0 = Vec::new();
        }
        self.0.clear();
        self.0.resize_with(slots, AtomicU64::default);
    }

    #[inline]
    fn probe(&self, hash: u64) -> impl Iterator<Item = &AtomicU64> {
        (0..self.0.len()).map(move |step| &self.0[(hash as usize).wrapping_add(step) & (self.0.len() - 1)])
    }

    #[inline]
    pub fn find(&self, hash: u64, has_hash: impl Fn(u32) -> bool) -> Option<u32> {
        let entries = self.probe(hash).map(|slot| slot.load(Acquire)).take_while(|&entry| entry != 0);
        entries
            .filter(|entry| entry & TAG == hash & TAG)
            .map(|entry| entry as u32 - 1)
            .find(|&id| has_hash(id))
    }

    /// From now on `id` stands for the hash.
    #[inline]
    pub fn insert(&self, hash: u64, id: u32, has_hash: impl Fn(u32) -> bool) {
        let new = hash & TAG | u64::from(id + 1);
        for slot in self.probe(hash) {
            let Err(entry) = slot.compare_exchange(0, new, AcqRel, Acquire) else { return };
            if entry & TAG == hash & TAG && has_hash(entry as u32 - 1) {
                return slot.store(new, Release);
            }
        }
    }
}
