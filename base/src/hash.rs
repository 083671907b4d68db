/// The finaliser of SplitMix64. It stands in for a table of Zobrist keys, and distinct words keep distinct keys.
#[inline]
pub fn hash_key(word: u64) -> u64 {
    let x = word.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}
