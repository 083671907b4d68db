//! A hash that is the same in every run and version, unlike the standard library's.

use std::hash::Hasher;

/// 64-bit FNV-1a.
pub enum Fingerprint {}

impl Fingerprint {
    /// The hash of some numbers.
    pub fn of(numbers: impl IntoIterator<Item = u64>) -> u64 {
        Self::of_bytes(numbers.into_iter().flat_map(u64::to_le_bytes))
    }

    /// The hash of some bytes.
    pub fn of_bytes(bytes: impl IntoIterator<Item = u8>) -> u64 {
        let mut hasher = fnv::FnvHasher::default();
        bytes.into_iter().for_each(|byte| hasher.write_u8(byte));
        hasher.finish()
    }
}
