//! A hash that is the same in every run and version, unlike the standard library's.

use std::hash::Hasher;

/// 64-bit FNV-1a.
pub struct Fingerprint(u64);

impl Default for Fingerprint {
    fn default() -> Self {
        Self(0xcbf2_9ce4_8422_2325)
    }
}

impl Hasher for Fingerprint {
    fn write(&mut self, bytes: &[u8]) {
        self.0 =
            bytes.iter().fold(self.0, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

impl Fingerprint {
    /// The hash of some numbers.
    pub fn of(numbers: impl IntoIterator<Item = u64>) -> u64 {
        let mut fingerprint = Self::default();
        numbers.into_iter().for_each(|number| fingerprint.write(&number.to_le_bytes()));
        fingerprint.finish()
    }
}
