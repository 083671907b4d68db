//! The transposition table.

use super::bound::{Bound, FOREVER, Question};

#[derive(Clone, Copy)]
struct Entry {
    key: u64,
    fails: u16,
    /// [`FOREVER`] if no win is known.
    wins: u16,
    /// The nodes that the answers cost, or 0 in an unused entry. The cheapest entry is the one replaced.
    work: u32,
}

const UNUSED: Entry = Entry { key: 0, fails: 0, wins: FOREVER, work: 0 };

/// One cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Bucket([Entry; 4]);

/// Doubles in place as it fills, so that a small problem stays in the cache and touches little memory.
pub(super) struct Table {
    buckets: Vec<Bucket>,
    used: usize,
}

impl Table {
    pub fn new(memory: usize) -> Self {
        let (mut buckets, mut most) = (Vec::new(), 1 << (memory / size_of::<Bucket>()).max(1).ilog2());
        while buckets.try_reserve_exact(most).is_err() {
            most /= 2;
        }
        buckets.resize(most.clamp(1, 256), Bucket([UNUSED; 4]));
        Self { buckets, used: 0 }
    }

    #[inline]
    fn index(&self, key: u64) -> usize {
        key as usize & (self.buckets.len() - 1)
    }

    /// The key must cover the attacker as well as the position.
    #[inline]
    pub fn answer(&self, key: u64, question: Question) -> Option<Bound> {
        let entry = self.buckets[self.index(key)].0.iter().find(|entry| entry.key == key)?;
        if entry.wins != FOREVER && question.is_answered_by(Bound::Wins(entry.wins)) {
            return Some(Bound::Wins(entry.wins));
        }
        (entry.fails >= question.turns).then_some(Bound::Fails(entry.fails))
    }

    /// Starts to load a bucket, so that the waits for several overlap.
    #[inline]
    pub fn touch(&self, key: u64) {
        std::hint::black_box(self.buckets[self.index(key)].0[0].key);
    }

    #[inline]
    pub fn store(&mut self, key: u64, bound: Bound, work: u64) {
        let index = self.index(key);
        let entries = &mut self.buckets[index].0;
        let priority = |entry: &&mut Entry| if entry.key == key { 0 } else { u64::from(entry.work) + 1 };
        let entry = entries.iter_mut().min_by_key(priority).expect("a bucket has entries");
        self.used += usize::from(entry.work == 0);
        if entry.key != key {
            *entry = Entry { key, ..UNUSED };
        }
        entry.work = u64::from(entry.work).saturating_add(work).clamp(1, u32::MAX.into()) as u32;
        match bound {
            Bound::Wins(turns) => entry.wins = entry.wins.min(turns),
            Bound::Fails(turns) => entry.fails = entry.fails.max(turns),
        }
        if self.used > 2 * self.buckets.len() && 2 * self.buckets.len() <= self.buckets.capacity() {
            self.double();
        }
    }

    #[cold]
    fn double(&mut self) {
        let half = self.buckets.len();
        self.buckets.extend_from_within(..);
        for (index, bucket) in self.buckets.iter_mut().enumerate() {
            for entry in bucket.0.iter_mut().filter(|entry| (entry.key as usize ^ index) & half != 0) {
                *entry = UNUSED;
            }
        }
    }
}
