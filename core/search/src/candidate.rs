use moku_games::Action;

use crate::{Proof, Value};

/// One action at the root, as the search sees it.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// The principal variation: the action, followed by the best play found.
    pub pv: Vec<Action>,
    /// The value after it. Absent for a forced move, which is played unseen.
    pub value: Option<Value>,
    /// Its result, if proven.
    pub proof: Option<Proof>,
    /// Simulations through it, with those of earlier searches.
    pub visits: u32,
    /// The evaluator's probability for it.
    pub prior: f32,
}

pub(crate) const LONGEST_PV: usize = 24;
