//! The opening protocols, as data.

mod check;
mod script;

use std::sync::LazyLock;

use crate::Button::{Offers, PlaceMore, TakeBlack, TakeWhite};
use script::Then::{Continue, End, Skip};
use script::Who::{First, Last, Next, Organiser, Second};
use script::Zone::{Anywhere, Inside, Outside};
pub(crate) use script::{MOST_OFFERS, Step, Then, Who, Zone};

/// A script that runs before normal play. It fits any game of two colours and one stone a turn.
#[derive(Debug)]
pub struct Protocol {
    /// The value of a game's `opening` parameter.
    pub id: &'static str,
    /// The rule in words. P1 opens and holds Black until someone chooses; Zn is the central n x n square.
    pub rules: &'static str,
    /// Whether the published rule is lost in part, so that this is a reconstruction.
    pub reconstructed: bool,
    pub(crate) steps: Vec<Step>,
}

/// All opening protocols, `free` first.
pub fn protocols() -> &'static [Protocol] {
    static PROTOCOLS: LazyLock<Vec<Protocol>> = LazyLock::new(build);
    &PROTOCOLS
}

fn place(who: Who, zones: &[Zone]) -> Vec<Step> {
    zones.iter().map(|&zone| Step::Place(who, zone)).collect()
}

fn choose(who: Who) -> Vec<Step> {
    vec![Step::Choose(who, vec![(TakeBlack, Continue), (TakeWhite, Continue)])]
}

fn choose_or_add_two(who: Who, zone: Zone) -> Vec<Step> {
    let choice = Step::Choose(who, vec![(TakeBlack, End), (TakeWhite, End), (PlaceMore, Continue)]);
    [vec![choice], place(who, &[zone; 2])].concat()
}

fn name_offers(who: Who, most: usize) -> Vec<Step> {
    vec![Step::Choose(who, (1..=most as u8).map(|count| (Offers(count), Continue)).collect())]
}

/// Stones in growing zones, each followed by the other seat's choice of colour.
fn place_and_swap(sides: &[usize]) -> Vec<Step> {
    sides.iter().flat_map(|&side| [place(Next, &[Inside(side)]), choose(Next)].concat()).collect()
}

fn build() -> Vec<Protocol> {
    let protocol =
        |id, rules, parts: &[Vec<Step>]| Protocol { id, rules, reconstructed: false, steps: parts.concat() };
    let reconstructed = |protocol| Protocol { reconstructed: true, ..protocol };
    let swap2 = |zone| [place(First, &[zone; 3]), choose_or_add_two(Second, zone), choose(First)];
    let pro = |side| place(Next, &[Inside(1), Anywhere, Outside(side)]);
    let one_of_26 = || place(First, &[Inside(1), Inside(3), Inside(5)]);
    let sakata = || [one_of_26(), place(Second, &[Inside(7), Inside(9)])].concat();
    let offer = || vec![Step::Offer, Step::Pick];
    let up_to_15 = [First, Second, First, Second, First].map(|who| choose_or_add_two(who, Anywhere)).concat();
    vec![
        protocol("free", "No opening rule.", &[]),
        protocol(
            "pie",
            "P1 places stone 1. P2 chooses a colour.",
            &[place(First, &[Anywhere]), choose(Second)],
        ),
        protocol(
            "three-move-swap",
            "After three normal moves P2 chooses a colour.",
            &[place(Next, &[Anywhere; 3]), choose(Second)],
        ),
        protocol("pro", "Stone 1 goes on the centre and stone 3 outside Z5.", &[pro(5)]),
        protocol("long-pro", "Stone 1 goes on the centre and stone 3 outside Z7.", &[pro(7)]),
        protocol(
            "swap",
            "P1 places three stones. P2 chooses a colour.",
            &[place(First, &[Anywhere; 3]), choose(Second)],
        ),
        protocol(
            "swap2",
            "P1 places three stones. P2 chooses a colour, or adds two stones and lets P1 choose.",
            &swap2(Anywhere),
        ),
        protocol(
            "tarannikov",
            "Stones 1 to 5 go inside Z1, Z3, Z5, Z7 and Z9. After each, the other player chooses a colour.",
            &[place_and_swap(&[1, 3, 5, 7, 9])],
        ),
        protocol(
            "n-rule",
            "Stone 1 goes on the centre, stone 2 inside Z5, stone 3 anywhere. P2 chooses a colour. If that is \
             Black, two more moves follow and P1 chooses.",
            &[
                place(Next, &[Inside(1), Inside(5), Anywhere]),
                vec![Step::Choose(Second, vec![(TakeBlack, Continue), (TakeWhite, End)])],
                place(Next, &[Anywhere; 2]),
                choose(First),
            ],
        ),
        reconstructed(protocol(
            "shape",
            "Play starts from a book of balanced positions with stones 1 to 3 inside Z3 (assumed), and 4 and 5 \
             inside Z5.",
            &[place(Organiser, &[Inside(3), Inside(3), Inside(3), Inside(5), Inside(5)])],
        )),
        protocol(
            "shape-1",
            "P1 places three stones inside Z3, P2 two inside Z5. P1 chooses a colour.",
            &[place(First, &[Inside(3); 3]), place(Second, &[Inside(5); 2]), choose(First)],
        ),
        protocol("shape-2", "Swap2 with all opening stones inside Z7.", &swap2(Inside(7))),
        reconstructed(protocol(
            "wagner",
            "Play starts from a book of balanced positions of three black and two white stones (assumed).",
            &[place(Organiser, &[Anywhere; 5])],
        )),
        protocol(
            "rif",
            "P1 places stones 1 to 3 inside Z1, Z3 and Z5. P2 chooses a colour. White plays stone 4. Black offers \
             two cells for stone 5, and White picks one.",
            &[one_of_26(), choose(Second), place(Next, &[Anywhere]), offer()],
        ),
        protocol(
            "renju-survey",
            "P1 places stone 1 on the centre, stone 2 anywhere (assumed) and stone 3 outside Z5. P2 chooses a colour.",
            &[place(First, &[Inside(1), Anywhere, Outside(5)]), choose(Second)],
        ),
        protocol(
            "yamaguchi",
            "As rif, but with the first three stones P1 names the number of offers, from 1 to 12 (assumed).",
            &[
                one_of_26(),
                name_offers(First, MOST_OFFERS),
                choose(Second),
                place(Next, &[Anywhere]),
                offer(),
            ],
        ),
        reconstructed(protocol(
            "sakata",
            "P1 places three stones as in rif. P2 places stone 4 inside Z7 and stone 5 inside Z9. P1 chooses a colour.",
            &[sakata(), choose(First)],
        )),
        protocol(
            "super-sakata",
            "As sakata, but instead of choosing a player may add two stones and hand the choice over, up to 15 \
             stones (assumed).",
            &[sakata(), up_to_15, choose(Second)],
        ),
        protocol(
            "soosyrv-8",
            "P1 places three stones as in rif. P2 chooses a colour. White plays stone 4 and names the number of \
             offers, from 1 to 8. The other player chooses a colour. Black offers, and White picks.",
            &[
                one_of_26(),
                choose(Second),
                place(Next, &[Anywhere]),
                name_offers(Last, 8),
                choose(Next),
                offer(),
            ],
        ),
        protocol(
            "taraguchi-10",
            "As tarannikov, but after stone 4 Black may keep the colour and offer ten cells for stone 5, of which \
             White picks one.",
            &[
                place_and_swap(&[1, 3, 5]),
                place(Next, &[Inside(7)]),
                vec![Step::Choose(
                    Next,
                    vec![(TakeBlack, Continue), (TakeWhite, Continue), (Offers(10), Skip(2))],
                )],
                place(Next, &[Inside(9)]),
                vec![Step::Choose(Next, vec![(TakeBlack, End), (TakeWhite, End)])],
                offer(),
            ],
        ),
    ]
}
