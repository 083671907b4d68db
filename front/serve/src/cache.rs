//! The few values that were used last.

use std::collections::VecDeque;
use std::sync::Mutex;

use anyhow::Result;

use crate::lock;

pub struct Cache<V> {
    capacity: usize,
    /// The latest first.
    entries: Mutex<VecDeque<(String, V)>>,
}

impl<V: Clone> Cache<V> {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, entries: Mutex::default() }
    }

    /// `make` runs outside the lock, so that a slow value holds up no other.
    pub fn get_or_make(&self, key: &str, make: impl FnOnce() -> Result<V>) -> Result<V> {
        let known =
            lock(&self.entries).iter().find(|(other, _)| other == key).map(|(_, value)| value.clone());
        let value = known.map_or_else(make, Ok)?;
        let mut entries = lock(&self.entries);
        entries.retain(|(other, _)| other != key);
        entries.push_front((key.into(), value.clone()));
        entries.truncate(self.capacity);
        Ok(value)
    }
}
