//! A number of captured pieces.

use super::*;

#[derive(Clone, Deserialize, Serialize)]
pub struct Captures {
    /// By colour.
    count: At<Vec<Number<1, 200>>>,
}

impl GoalPart for Captures {
    fn prepare(&mut self, builder: &mut Builder) -> Result<()> {
        builder.counts_captures = true;
        self.count.value = builder.for_each_colour("count", &self.count)?;
        demand(builder.has_captures, "nothing is ever captured; add an [[effect]] with kind = \"capture\"")
    }

    fn find(&self, view: StateView, _changed: &[Cell], found: Found) {
        (0..self.count.len())
            .filter(|&colour| view.state.core.captures[colour] >= self.count[colour].0 as u8)
            .for_each(|colour| found(colour, &[]));
    }
}
