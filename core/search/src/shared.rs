//! The fields and lists of a graph that threads share. Relaxed atomics are plain loads and stores, so a search on
//! one thread pays next to nothing for them.

use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};

use moku_games::{MAX_SEATS, Outcome};

use crate::{Proof, Value};

/// What fits in 32 bits.
pub(crate) trait Word: Copy {
    fn pack(self) -> u32;
    fn unpack(word: u32) -> Self;
}

impl Word for u32 {
    #[inline]
    fn pack(self) -> u32 {
        self
    }

    #[inline]
    fn unpack(word: u32) -> Self {
        word
    }
}

impl Word for f32 {
    #[inline]
    fn pack(self) -> u32 {
        self.to_bits()
    }

    #[inline]
    fn unpack(word: u32) -> Self {
        Self::from_bits(word)
    }
}

impl Word for Option<Proof> {
    #[inline]
    fn pack(self) -> u32 {
        match self {
            None => 0,
            Some(Proof { outcome: Outcome::Draw, length }) => u32::from(length) << 16 | 1,
            Some(Proof { outcome: Outcome::Win(seat), length }) => {
                u32::from(length) << 16 | u32::from(seat) << 8 | 3
            }
        }
    }

    #[inline]
    fn unpack(word: u32) -> Self {
        let outcome = if word & 2 == 0 { Outcome::Draw } else { Outcome::Win((word >> 8) as u8) };
        (word != 0).then_some(Proof { outcome, length: (word >> 16) as u16 })
    }
}

/// A field that any thread may read at any time, and that is written under its node's lock.
pub(crate) struct Shared<T>(AtomicU32, PhantomData<T>);

impl<T> Default for Shared<T> {
    fn default() -> Self {
        Self(AtomicU32::new(0), PhantomData)
    }
}

impl<T: Word> Shared<T> {
    #[inline]
    pub fn get(&self) -> T {
        T::unpack(self.0.load(Relaxed))
    }

    #[inline]
    pub fn set(&self, value: T) {
        self.0.store(value.pack(), Relaxed);
    }
}

impl Shared<u32> {
    #[inline]
    pub fn add(&self, change: i32) {
        self.set(self.get().wrapping_add_signed(change));
    }
}

/// The same for a [`Value`], two seats to a word. With more seats a reader may get parts of two successive values.
#[derive(Default)]
pub(crate) struct SharedValue([AtomicU64; MAX_SEATS / 2]);

impl SharedValue {
    #[inline]
    pub fn get(&self) -> Value {
        self.get_first::<MAX_SEATS>()
    }

    /// With 0 for all but the first `SEATS`.
    #[inline]
    pub fn get_first<const SEATS: usize>(&self) -> Value {
        let mut value = Value::default();
        for (chances, word) in value.0[..SEATS].as_chunks_mut().0.iter_mut().zip(&self.0) {
            let word = word.load(Relaxed);
            *chances = [word as u32, (word >> 32) as u32].map(f32::from_bits);
        }
        value
    }

    #[inline]
    pub fn set(&self, value: Value) {
        for (&[low, high], word) in value.0.as_chunks().0.iter().zip(&self.0) {
            word.store(u64::from(low.to_bits()) | u64::from(high.to_bits()) << 32, Relaxed);
        }
    }
}

/// A list from which threads claim places that were made ready beforehand. It reads as all of those places.
#[derive(Default)]
pub(crate) struct Arena<T> {
    items: Vec<T>,
    used: AtomicUsize,
    /// The most places to use.
    pub limit: usize,
}

impl<T: Default> Arena<T> {
    #[inline]
    pub fn used(&self) -> usize {
        self.used.load(Relaxed)
    }

    #[inline]
    pub fn room(&self) -> usize {
        self.items.len() - self.used()
    }

    #[inline]
    pub fn make_room(&mut self, count: usize) {
        if self.room() < count {
            self.items.resize_with(self.used() + count + (self.used() / 4).min(1024), T::default);
        }
    }

    /// Claims address space, which costs no memory until it is used, because growing a large list would hold it
    /// twice. Where the system refuses, the list grows as usual.
    pub fn reserve(&mut self) {
        let _ = self.items.try_reserve_exact((self.limit + (1 << 16)).saturating_sub(self.items.len()));
    }

    /// The first of `count` places, which hold whatever they held before.
    #[inline]
    pub fn claim(&self, count: usize, is_shared: bool) -> usize {
        if is_shared {
            return self.used.fetch_add(count, Relaxed);
        }
        let first = self.used();
        self.used.store(first + count, Relaxed);
        first
    }

    /// Moves a block towards the front.
    pub fn slide(&mut self, block: std::ops::Range<usize>, to: usize) {
        block.zip(to..).for_each(|(from, to)| self.items.swap(from, to));
    }

    pub fn truncate(&mut self, used: usize) {
        *self.used.get_mut() = used;
    }
}

impl<T> Deref for Arena<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.items
    }
}
