//! The steps that opening protocols are made of.

use crate::Button;

/// The most cells that Black can be asked to offer.
pub(crate) const MOST_OFFERS: usize = Button::MOST_OFFERS;

/// Who carries out a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Who {
    /// The seat that opens.
    First,
    Second,
    /// The seat that holds the next stone's colour.
    Next,
    /// The seat that holds the last stone's colour.
    Last,
    /// Neither player: the stone comes from a book. It is entered by the seat that holds its colour.
    Organiser,
}

/// Where a stone may go, relative to the central square of a given side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Zone {
    Anywhere,
    Inside(usize),
    Outside(usize),
}

impl Zone {
    pub fn allows(self, distance_from_centre: usize) -> bool {
        match self {
            Zone::Anywhere => true,
            Zone::Inside(side) => distance_from_centre <= side / 2,
            Zone::Outside(side) => distance_from_centre > side / 2,
        }
    }
}

/// Where the script goes on after a button.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Then {
    Continue,
    /// Leave out this many steps.
    Skip(u8),
    End,
}

/// One step of a script. Stones alternate from Black, whoever places them.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Step {
    Place(Who, Zone),
    Choose(Who, Vec<(Button, Then)>),
    /// Black marks cells for the next stone, no two of which make one shape: as many as were named by
    /// [`Button::Offers`], or else two.
    Offer,
    /// White picks one of the offered cells, which gets the black stone.
    Pick,
}

impl Step {
    pub fn who(&self) -> Who {
        match *self {
            Step::Place(who, _) | Step::Choose(who, _) => who,
            Step::Offer => Who::Next,
            Step::Pick => Who::Last,
        }
    }
}
