//! The transposition table, which also keeps each position's evaluation and moves. Threads share it.

use std::sync::{Mutex, MutexGuard};

use moku_games::Action;

use super::score::WIN;

/// The most moves that a position keeps.
pub(super) const KEPT: usize = 20;
/// [`Entry::moves`] count surprise in so many parts of a nat.
pub(super) const SURPRISE_UNIT: f32 = 1024.0;
const FIRST_BUCKETS: usize = 1 << 12;

#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    pub key: u64,
    /// The network's, or the rules' where they decide.
    pub score: f32,
    pub draw: f32,
    /// What the last search found, and how deep it went.
    pub lower: f32,
    pub upper: f32,
    pub depth: f32,
    pub best: Action,
    /// 0 where the rules decide.
    pub count: u8,
    /// Whether the moves are all that [`moku_games::Game::tactics`] gave.
    pub is_complete: bool,
    /// The search that last stored it.
    pub age: u8,
    /// Each with its *surprise*, the negative logarithm of its prior, the likeliest first.
    pub moves: [(Action, u16); KEPT],
}

impl Entry {
    pub fn new(key: u64) -> Self {
        Self { key, lower: -WIN, upper: WIN, ..Self::default() }
    }
}

/// The first entry is the deeper of the two, and the second is replaced whenever room is needed.
type Bucket = [Entry; 2];

/// It doubles in place as it fills, so that a short search touches little memory.
#[derive(Default)]
pub(super) struct Table {
    buckets: Vec<Mutex<Bucket>>,
    most_buckets: usize,
    pub age: u8,
}

impl Table {
    pub fn new(memory: usize) -> Self {
        let most_buckets = 1 << (memory / size_of::<Mutex<Bucket>>()).max(FIRST_BUCKETS).ilog2();
        let mut buckets = Vec::new();
        // Address space costs no memory until it is used. Where the system refuses, the list grows as usual.
        let _ = buckets.try_reserve_exact(most_buckets);
        buckets.resize_with(FIRST_BUCKETS, Mutex::default);
        Self { buckets, most_buckets, age: 0 }
    }

    /// The entries that it has room for, unless it has reached its limit.
    pub fn size_if_it_can_grow(&self) -> Option<usize> {
        (self.buckets.len() < self.most_buckets).then_some(2 * self.buckets.len())
    }

    pub fn double(&mut self) {
        let half = self.buckets.len();
        for index in 0..half {
            let mut moved = Bucket::default();
            for (old, new) in self.bucket(index as u64, half).iter_mut().zip(&mut moved) {
                if old.key as usize & half != 0 {
                    std::mem::swap(old, new);
                }
            }
            self.buckets.push(Mutex::new(moved));
        }
    }

    #[inline]
    fn bucket(&self, key: u64, buckets: usize) -> MutexGuard<'_, Bucket> {
        self.buckets[key as usize & (buckets - 1)].lock().expect("no search thread has panicked")
    }

    #[inline]
    pub fn prefetch(&self, key: u64) {
        moku_base::prefetch(std::slice::from_ref(&self.buckets[key as usize & (self.buckets.len() - 1)]));
    }

    #[inline]
    pub fn get(&self, key: u64) -> Option<Entry> {
        self.bucket(key, self.buckets.len()).iter().find(|entry| entry.key == key).copied()
    }

    #[inline]
    pub fn put(&self, entry: &Entry) {
        let [deep, recent] = &mut *self.bucket(entry.key, self.buckets.len());
        let entry = Entry { age: self.age, ..*entry };
        if deep.key == entry.key {
            *deep = entry;
        } else if entry.depth >= deep.depth || self.age.wrapping_sub(deep.age) > 1 {
            *recent = std::mem::replace(deep, entry);
        } else {
            *recent = entry;
        }
    }
}
