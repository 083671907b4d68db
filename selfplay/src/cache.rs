//! The device's latest answers. Each search thread has its own, so there is no lock.

use moku_base::prefetch;
use moku_search::Leaf;

/// More would push the games' trees out of the processor's cache.
const BYTES: usize = 4 << 20;

/// A table with one place for each key, where a new answer replaces the old.
pub(crate) struct Cache {
    keys: Vec<u64>,
    rows: Vec<f32>,
    width: usize,
}

impl Cache {
    pub fn new(width: usize) -> Self {
        let places = 1 << (BYTES / (width * size_of::<f32>())).max(1).ilog2();
        Self { keys: vec![0; places], rows: vec![0.0; places * width], width }
    }

    /// The policy is normalised over the leaf's actions, and another `edition` of the weights answers differently.
    /// No key is 0, which marks an empty place.
    #[inline]
    pub fn key(leaf: &Leaf, edition: u64) -> u64 {
        let context = (edition << 16 | leaf.actions().len() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (leaf.game().hash() ^ context).max(1)
    }

    #[inline]
    pub fn get(&self, key: u64) -> Option<&[f32]> {
        let place = key as usize & (self.keys.len() - 1);
        (self.keys[place] == key).then(|| &self.rows[place * self.width..][..self.width])
    }

    #[inline]
    pub fn prefetch(&self, key: u64) {
        let place = key as usize & (self.keys.len() - 1);
        prefetch(&self.keys[place..=place]);
        prefetch(&self.rows[place * self.width..][..self.width]);
    }

    #[inline]
    pub fn insert(&mut self, key: u64, row: &[f32]) {
        let place = key as usize & (self.keys.len() - 1);
        self.keys[place] = key;
        self.rows[place * self.width..][..self.width].copy_from_slice(row);
    }
}
