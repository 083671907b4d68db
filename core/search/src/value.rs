use moku_games::{MAX_SEATS, Outcome};

/// Each seat's chance to win. What is left over is the chance of a draw.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Value(pub [f32; MAX_SEATS]);

impl Value {
    /// The chance of a draw.
    #[inline]
    pub fn draw(&self) -> f32 {
        (1.0 - self.0.iter().sum::<f32>()).max(0.0)
    }

    /// The expected score of `seat` from 0 to 1, a draw being shared among all `seats`.
    #[inline]
    pub fn score(&self, seat: usize, seats: usize) -> f32 {
        if seats == 2 {
            0.5 + 0.5 * (self.0[seat] - self.0[1 - seat])
        } else {
            self.0[seat] + self.draw() / seats as f32
        }
    }

    /// `self + weight * other`, for weighted means.
    #[inline]
    pub fn plus(self, weight: f32, other: &Value) -> Value {
        Value(std::array::from_fn(|seat| self.0[seat] + weight * other.0[seat]))
    }

    /// `weight * self`.
    #[inline]
    pub fn times(self, weight: f32) -> Value {
        Value(self.0.map(|chance| weight * chance))
    }
}

impl From<Outcome> for Value {
    #[inline]
    fn from(outcome: Outcome) -> Self {
        let mut value = Value::default();
        if let Outcome::Win(seat) = outcome {
            value.0[usize::from(seat)] = 1.0;
        }
        value
    }
}

/// A result that best play forces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Proof {
    /// How the game ends.
    pub outcome: Outcome,
    /// Actions until then along the principal variation. A faster win may exist.
    pub length: u16,
}

impl Proof {
    /// The same result, seen from this many actions earlier.
    #[inline]
    pub fn earlier_by(self, actions: u16) -> Self {
        Self { length: self.length.saturating_add(actions), ..self }
    }

    /// Whether `seat` wins.
    #[inline]
    pub fn wins_for(self, seat: usize) -> bool {
        self.outcome == Outcome::Win(seat as u8)
    }

    /// Whether another seat than `seat` wins.
    #[inline]
    pub fn loses_for(self, seat: usize) -> bool {
        matches!(self.outcome, Outcome::Win(winner) if usize::from(winner) != seat)
    }

    /// Orders proofs as `seat` likes them: quick wins, slow wins, draws (0), slow losses, quick losses.
    #[inline]
    pub(crate) fn merit(self, seat: usize) -> i32 {
        let urgency = (1 << 16) - i32::from(self.length);
        i32::from(self.wins_for(seat)) * urgency - i32::from(self.loses_for(seat)) * urgency
    }
}
