//! Quick paired games between two evaluators, with their leaves gathered into batches.

use moku_games::{Action, Game, Outcome, Variant};
use moku_search::{Evaluator, Leaf, Plan, Search, SearchParams};

use crate::Pairs;

/// One side of a [`duel`].
pub struct Duellist<'a> {
    /// Its network, or rollouts.
    pub evaluator: &'a mut dyn Evaluator,
    /// Its search constants.
    pub params: SearchParams,
    /// Its simulations for each action.
    pub simulations: u32,
}

struct Table {
    /// Games `2n` and `2n + 1` are a pair.
    number: usize,
    single_seat: usize,
    game: Game,
    searches: [Search; 2],
    is_searching: bool,
    awaits_answer: bool,
}

impl Table {
    /// One side has a single seat, in turn each, and the other side the rest. They trade within a pair.
    fn side_of(&self, seat: usize) -> usize {
        usize::from(seat == self.single_seat) ^ (self.number % 2)
    }

    /// Plays on until a search has a leaf to ask about, or else the game has an outcome.
    fn advance(&mut self, sides: &[Duellist; 2]) -> Option<Outcome> {
        while self.game.outcome().is_none() {
            let side = self.side_of(self.game.seat());
            let search = &mut self.searches[side];
            if !self.is_searching {
                search.begin(&self.game, Plan::Puct(sides[side].simulations));
            }
            self.is_searching = search.next_leaf();
            if self.is_searching {
                break;
            }
            self.game.play_unchecked(search.choice());
        }
        self.game.outcome()
    }
}

/// Plays a pair of games from each opening, and returns the first side's results. If `stop` says so after a
/// batch, only the pairs finished by then count.
pub fn duel(
    variant: &Variant,
    openings: &[Vec<Action>],
    mut sides: [Duellist; 2],
    seed: u64,
    stop: &dyn Fn() -> bool,
) -> Pairs {
    let at_once = sides.iter().map(|side| side.evaluator.batch_size()).max().unwrap_or(1);
    let mut half_points = vec![None; 2 * openings.len()];
    let (mut numbers, mut tables) = (0..half_points.len(), Vec::<Table>::new());
    while !(stop() || numbers.is_empty() && tables.is_empty()) {
        for number in numbers.by_ref().take(at_once - tables.len()) {
            let mut game = Game::new(variant);
            openings[number / 2].iter().for_each(|&action| game.play_unchecked(action));
            let search = |side: &Duellist| {
                Search::new(&game, side.params, side.simulations as usize * 4096, seed + number as u64)
            };
            let single_seat = (seed as usize + number / 2) % variant.seats();
            tables.push(Table {
                number,
                single_seat,
                searches: sides.each_ref().map(search),
                game,
                is_searching: false,
                awaits_answer: false,
            });
        }
        tables.retain_mut(|table| {
            if std::mem::replace(&mut table.awaits_answer, true) {
                return true;
            }
            half_points[table.number] = table.advance(&sides).map(|outcome| match outcome {
                Outcome::Win(seat) => 2 * usize::from(table.side_of(seat.into()) == 0),
                Outcome::Draw => 1,
            });
            table.is_searching
        });
        // A side that takes its leaves singly goes on alone while it can, so that the other's batches are full.
        let takes_singly = sides.each_ref().map(|side| side.evaluator.batch_size() == 1);
        let singles_wait = tables.iter().any(|table| takes_singly[table.side_of(table.game.seat())]);
        for (side, duellist) in
            sides.iter_mut().enumerate().filter(|&(side, _)| takes_singly[side] == singles_wait)
        {
            let mut leaves: Vec<&mut Leaf> = Vec::new();
            for table in tables.iter_mut().filter(|table| table.side_of(table.game.seat()) == side) {
                table.awaits_answer = false;
                leaves.push(table.searches[side].leaf());
            }
            duellist.evaluator.evaluate_until(&mut leaves, stop);
        }
    }
    let mut pairs = Pairs::default();
    half_points.chunks(2).filter_map(|pair| Some(pair[0]? + pair[1]?)).for_each(|points| pairs.add(points));
    pairs
}
