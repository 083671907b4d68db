//! What makes a winning run, as bit operations on one line.
//!
//! A *window* is `length` consecutive cells, named by the bit of its first.

/// The run that a colour needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Goal {
    pub length: u32,
    /// A longer run does not count.
    pub exact: bool,
    /// A run with enemy stones at both ends does not count (Caro).
    pub needs_open_end: bool,
}

/// One line from one colour's side. Bits in none of the three sets are off the board.
#[derive(Clone, Copy)]
pub struct LineBits {
    pub own: u64,
    pub empty: u64,
    pub enemy: u64,
}

impl LineBits {
    #[inline]
    pub fn with_own(self, mask: u64) -> Self {
        Self { own: self.own | mask, empty: self.empty & !mask, enemy: self.enemy }
    }
}

impl Goal {
    pub const fn at_least(length: u32) -> Self {
        Self { length, exact: false, needs_open_end: false }
    }

    pub const fn exactly(length: u32) -> Self {
        Self { length, exact: true, needs_open_end: false }
    }

    /// Element `n` holds the windows that would win with `n` more stones, and not with fewer.
    #[inline(always)]
    pub fn windows<const N: usize>(self, line: LineBits) -> [u64; N] {
        // A constant length lets the compiler unroll the loop for the games that matter most.
        if self.length == 5 { self.windows_of(5, line) } else { self.windows_of(self.length, line) }
    }

    #[inline(always)]
    fn windows_of<const N: usize>(self, length: u32, line: LineBits) -> [u64; N] {
        let mut missing = [0; N];
        missing[0] = !0;
        for offset in 0..length {
            let (own, empty) = (line.own >> offset, line.empty >> offset);
            for count in (1..N).rev() {
                missing[count] = (missing[count] & own) | (missing[count - 1] & empty);
            }
            missing[0] &= own;
        }
        let mut allowed = !0;
        if self.exact {
            allowed &= !(line.own << 1) & !(line.own >> length);
        }
        if self.needs_open_end {
            allowed &= !((line.enemy << 1) & (line.enemy >> length));
        }
        missing.map(|windows| windows & allowed)
    }

    /// The windows that cover `bit`.
    #[inline]
    pub fn covering(self, bit: u32) -> u64 {
        (!0 >> (63 - bit)) & (!0 << (bit + 1).saturating_sub(self.length))
    }

    /// The cells of the window that starts at `start`.
    #[inline]
    pub fn span(self, start: u32) -> u64 {
        ((1 << self.length) - 1) << start
    }

    /// The cells just outside the window that starts at `start`.
    #[inline]
    pub fn ends(self, start: u32) -> u64 {
        1 << (start - 1) | 1 << (start + self.length)
    }

    /// The cells of all the given windows.
    #[inline]
    pub fn cells_of(self, windows: u64) -> u64 {
        (0..self.length).fold(0, |cells, offset| cells | windows << offset)
    }
}
