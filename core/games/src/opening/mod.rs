//! Running an opening protocol on top of a game.

pub(crate) mod shapes;

use moku_base::hash_key;

use crate::position::Position;
use crate::protocol::{MOST_OFFERS, Protocol, Step, Then, Who, Zone};
use crate::{Action, Button, Variant};

/// A choice of colour that an opening has yet to reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UpcomingChoice {
    /// The seat that will choose.
    pub seat: usize,
    /// Stones to be placed before then.
    pub stones_before: usize,
}

const FINISHED: u8 = u8::MAX;

/// How far the protocol has got, and what it has decided.
#[derive(Clone, Copy)]
pub(crate) struct Opening {
    step: u8,
    /// Whether the first seat holds White.
    swapped: bool,
    offers_due: u8,
    offer_count: u8,
    offers: [Action; MOST_OFFERS],
}

impl Opening {
    pub fn start(protocol: &Protocol) -> Self {
        Self { step: if protocol.steps.is_empty() { FINISHED } else { 0 }, ..Self::finished() }
    }

    pub fn finished() -> Self {
        Self {
            step: FINISHED,
            swapped: false,
            offers_due: 2,
            offer_count: 0,
            offers: [Action(0); MOST_OFFERS],
        }
    }

    #[inline]
    pub fn is_running(&self) -> bool {
        self.step != FINISHED
    }

    pub fn step(&self, variant: &Variant) -> Option<&'static Step> {
        variant.opening().steps.get(usize::from(self.step))
    }

    /// Maps a colour to the seat that holds it, and a seat to its colour.
    #[inline]
    pub fn exchange(&self, colour_or_seat: usize) -> usize {
        colour_or_seat ^ usize::from(self.swapped)
    }

    pub fn seat_of(&self, who: Who, next_colour: usize) -> usize {
        match who {
            Who::First => 0,
            Who::Second => 1,
            Who::Next | Who::Organiser => self.exchange(next_colour),
            Who::Last => self.exchange(1 - next_colour),
        }
    }

    pub fn offers(&self) -> &[Action] {
        &self.offers[..usize::from(self.offer_count)]
    }

    #[inline]
    pub fn hash(&self) -> u64 {
        let swapped = if self.swapped { hash_key(2 << 32) } else { 0 };
        if !self.is_running() {
            return swapped;
        }
        let progress = hash_key(3 << 32 | u64::from(self.step) << 8 | u64::from(self.offers_due));
        self.offers()
            .iter()
            .fold(swapped ^ progress, |hash, offer| hash ^ hash_key(4 << 32 | u64::from(offer.0)))
    }

    pub fn upcoming_choice(&self, variant: &Variant, next_colour: usize) -> Option<UpcomingChoice> {
        let mut stones_before = 0;
        for step in variant.opening().steps.iter().skip(self.step.into()) {
            match step {
                Step::Choose(who, options) if options[0].0 == Button::TakeBlack => {
                    let seat = self.seat_of(*who, (next_colour + stones_before) % 2);
                    return Some(UpcomingChoice { seat, stones_before });
                }
                Step::Place(..) | Step::Pick => stones_before += 1,
                Step::Choose(..) | Step::Offer => {}
            }
        }
        None
    }

    pub fn push_legal(&self, step: &Step, variant: &Variant, position: &Position, actions: &mut Vec<Action>) {
        match step {
            Step::Choose(_, options) => {
                actions.extend(options.iter().map(|&(button, _)| Action::from(button)))
            }
            Step::Pick => actions.extend(self.offers()),
            Step::Place(who, zone) => push_placements(variant, position, *zone, *who != Who::Next, actions),
            Step::Offer => {
                self.push_distinct_cells(variant, position, actions);
                let twins = shapes::shape_images(variant, position, self.offers());
                demand(actions, |action| !twins.contains(&action));
            }
        }
    }

    /// The cells that no symmetry of the whole board maps to an offer.
    pub fn push_distinct_cells(&self, variant: &Variant, position: &Position, actions: &mut Vec<Action>) {
        push_placements(variant, position, Zone::Anywhere, true, actions);
        let images = shapes::board_images(variant, position, self.offers());
        actions.retain(|action| !images.contains(action));
    }

    pub fn play(&mut self, step: &Step, variant: &Variant, position: &mut Position, action: Action) {
        let mut then = Then::Continue;
        match step {
            Step::Place(..) | Step::Pick => {
                self.offer_count = 0;
                if !position.play(variant, action) {
                    return;
                }
            }
            Step::Choose(who, options) => {
                let seat = self.seat_of(*who, position.mover());
                match action.button() {
                    Some(Button::TakeBlack) => self.swapped = seat == 1,
                    Some(Button::TakeWhite) => self.swapped = seat == 0,
                    Some(Button::Offers(count)) => self.offers_due = count,
                    Some(Button::PlaceMore) | None => {}
                }
                let chosen = options.iter().find(|&&(button, _)| action == button.into());
                then = chosen.map_or(then, |&(_, then)| then);
            }
            Step::Offer => {
                self.offers[usize::from(self.offer_count)] = action;
                self.offer_count += 1;
                // A small board can run out of distinct cells before the offers are complete.
                let mut remaining = Vec::new();
                self.push_legal(step, variant, position, &mut remaining);
                if self.offer_count < self.offers_due && !remaining.is_empty() {
                    return;
                }
            }
        }
        self.step = match then {
            Then::Continue => self.step + 1,
            Then::Skip(steps) => self.step + 1 + steps,
            Then::End => FINISHED,
        };
        if self.step(variant).is_none() || position.outcome().is_some() {
            self.step = FINISHED;
        }
    }
}

/// An opening stone keeps to its zone and does not win. Where a seat `lays_out` stones of both colours, no piece
/// moves. Each demand is waived if no action meets it.
fn push_placements(
    variant: &Variant,
    position: &Position,
    zone: Zone,
    lays_out: bool,
    actions: &mut Vec<Action>,
) {
    position.push_legal(variant, actions);
    let is_cell = |action: Action| action.index() < variant.cell_count();
    demand(actions, |action| !lays_out || is_cell(action) && position.content(variant, action.index()) == 0);
    demand(actions, |action| !position.would_win(variant, action));
    demand(actions, |action| {
        zone == Zone::Anywhere
            || is_cell(action) && zone.allows(variant.board().distance_from_centre(action.0))
    });
}

/// Keeps the actions for which it `holds`, unless there are none.
fn demand(actions: &mut Vec<Action>, holds: impl Fn(Action) -> bool) {
    let kept: Vec<Action> = actions.iter().copied().filter(|&action| holds(action)).collect();
    if !kept.is_empty() {
        *actions = kept;
    }
}
