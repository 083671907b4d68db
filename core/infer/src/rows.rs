//! Leaves as rows of bytes, and answers as rows of floats: all that a device needs to know of a game.

use anyhow::Result;
use moku_features::InputShape;
use moku_games::Variant;
use moku_search::Leaf;

const PACKED_AT_ONCE: usize = size_of::<u64>();

/// One thread's way to a device that evaluates batches.
pub trait Accelerator: Send {
    /// Writes a row of `outputs` for each row of `inputs`, as [`RowShape`] describes them.
    fn evaluate(&mut self, inputs: &[u8], outputs: &mut [f32]) -> Result<()>;
}

/// The lanes of each of some devices.
pub type Devices = Vec<Vec<Box<dyn Accelerator>>>;

/// Where networks play.
pub trait Hardware: Send + Sync {
    /// Puts the network on devices, to play `variant`. `None` leaves it to Moku's own inference.
    fn load(&self, weights: &crate::Weights, variant: &Variant) -> Result<Option<Devices>>;
}

/// Moku's own inference for every network.
pub struct Native;

impl Hardware for Native {
    fn load(&self, _: &crate::Weights, _: &Variant) -> Result<Option<Devices>> {
        Ok(None)
    }
}

/// An input row is the planes of a position, then a byte for each action, which is 1 if the search considers it.
/// Where those bytes are all 0 or 1, they are padded and cut into eight equal parts, and part `k` becomes bit `k` of the row.
/// An output row is each action's logit, then the chances.
#[derive(Clone, Copy, Debug)]
pub struct RowShape {
    /// The bytes of [`moku_features::write_planes`].
    pub planes: usize,
    /// [`Variant::policy_size`].
    pub actions: usize,
    /// A win by each colour from the mover onward, then a draw.
    pub chances: usize,
    /// Whether input rows are bits.
    pub is_packed: bool,
}

impl RowShape {
    /// The rows of a game.
    pub fn of(variant: &Variant) -> Self {
        let planes = variant.width() * variant.height() * InputShape::of(variant).planes;
        let is_packed = InputShape::of(variant).is_binary;
        Self { planes, actions: variant.policy_size(), chances: variant.seats() + 1, is_packed }
    }

    /// The length of an input row.
    pub fn input(self) -> usize {
        let bytes = self.planes + self.actions;
        if self.is_packed { bytes.div_ceil(8).next_multiple_of(PACKED_AT_ONCE) } else { bytes }
    }

    /// The length of an output row.
    pub fn output(self) -> usize {
        self.actions + self.chances
    }

    /// Adds the leaf's input row to `rows`.
    #[inline]
    pub fn pack(self, leaf: &Leaf, scratch: &mut Vec<u8>, rows: &mut Vec<u8>) {
        let start = rows.len();
        rows.resize(start + self.input(), 0);
        let row = &mut rows[start..];
        if !self.is_packed {
            return self.write_bytes(leaf, row);
        }
        scratch.resize(8 * row.len(), 0);
        self.write_bytes(leaf, scratch);
        let (bytes, row) = (scratch.as_chunks::<PACKED_AT_ONCE>().0, row.as_chunks_mut::<PACKED_AT_ONCE>().0);
        let stride = row.len();
        for (place, bits) in row.iter_mut().enumerate() {
            let part = |part: usize| u64::from_le_bytes(bytes[part * stride + place]) << part;
            *bits = (0..8).map(part).fold(0, |all, bits| all | bits).to_le_bytes();
        }
    }

    #[inline]
    fn write_bytes(self, leaf: &Leaf, row: &mut [u8]) {
        let (planes, considered) = row.split_at_mut(self.planes);
        moku_features::write_planes(leaf.game(), planes);
        considered.fill(0);
        for action in leaf.actions() {
            // The buttons of opening protocols lie beyond the policy.
            if let Some(mark) = considered.get_mut(action.index()) {
                *mark = 1;
            }
        }
    }

    /// The planes of an input row, and its byte for each action.
    pub fn read<'a>(self, row: &'a [u8], scratch: &'a mut Vec<u8>) -> (&'a [u8], &'a [u8]) {
        if !self.is_packed {
            return row.split_at(self.planes);
        }
        scratch.clear();
        (0..8).for_each(|part| scratch.extend(row.iter().map(|bits| bits >> part & 1)));
        scratch[..self.planes + self.actions].split_at(self.planes)
    }

    /// Answers the leaf from its output row.
    #[inline]
    pub fn unpack(self, row: &[f32], leaf: &mut Leaf) {
        let (policy, chances) = row.split_at(self.actions);
        leaf.answer(chances, |action| policy[action.index()]);
    }
}
