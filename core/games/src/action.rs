/// One step of a turn: a cell or a button.
///
/// The actions of the rules are numbered as the policy of a network is laid out: the cells of each plane
/// row by row, then the rules' buttons. The buttons of opening protocols lie far above these, since
/// networks know nothing of openings. Sample files store the numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Action(pub u16);

impl Action {
    /// The action's number, for indexing.
    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0)
    }

    #[inline]
    pub(crate) fn from_index(index: usize) -> Self {
        Self(index as u16)
    }

    /// The opening button that this action presses, if any.
    pub fn button(self) -> Option<Button> {
        match self.0.checked_sub(FIRST_BUTTON)? {
            0 => Some(Button::TakeBlack),
            1 => Some(Button::TakeWhite),
            2 => Some(Button::PlaceMore),
            number => Some(Button::Offers((number - 2) as u8)),
        }
    }
}

const FIRST_BUTTON: u16 = 0xff00;

/// A decision in an opening protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Button {
    /// Play Black from now on.
    TakeBlack,
    /// Play White from now on.
    TakeWhite,
    /// Add two stones and hand the choice of colour over.
    PlaceMore,
    /// Have Black offer this many cells, one or more, for the next stone.
    Offers(u8),
}

impl Button {
    /// How many there are. Their actions follow one another, from that of the first.
    pub const COUNT: usize = 3 + Self::MOST_OFFERS;
    pub(crate) const MOST_OFFERS: usize = 12;
}

impl From<Button> for Action {
    fn from(button: Button) -> Self {
        let number = match button {
            Button::TakeBlack => 0,
            Button::TakeWhite => 1,
            Button::PlaceMore => 2,
            Button::Offers(count) => 2 + u16::from(count),
        };
        Self(FIRST_BUTTON + number)
    }
}
