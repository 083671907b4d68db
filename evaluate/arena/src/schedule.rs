//! Who sits where in each game of a match.

use itertools::Itertools;

/// One game to play.
pub(crate) struct Fixture {
    /// The games of one round start from one opening.
    pub round: usize,
    /// The player in each seat.
    pub seats: Vec<usize>,
}

/// In each round, every table of players takes the seats in every order. The order of games does not depend on
/// how many there are, so a finished match can be made longer.
pub(crate) struct Schedule {
    tables: Vec<Vec<usize>>,
    seats: usize,
    /// Games at each table.
    games: usize,
}

impl Schedule {
    /// A table has a player for each seat if there are enough, or else two. In a gauntlet, each has player 0.
    pub fn new(players: usize, seats: usize, is_gauntlet: bool, games: usize) -> Self {
        let all = (0..players).combinations(if players >= seats { seats } else { 2 });
        let tables = all.take_while(|table| !is_gauntlet || table[0] == 0).collect();
        Self { tables, seats, games }
    }

    /// The players at a table.
    pub fn table_size(&self) -> usize {
        self.tables[0].len()
    }

    /// The games of one table in one round.
    pub fn orders(&self) -> usize {
        (1..=self.table_size()).product()
    }

    pub fn rounds(&self) -> usize {
        self.games.div_ceil(self.orders())
    }

    /// The number of a round's first game.
    pub fn first_of(&self, round: usize) -> usize {
        round * self.tables.len() * self.orders()
    }

    pub fn game_count(&self) -> usize {
        self.games * self.tables.len()
    }

    /// The numbers of the games to play. They have gaps only in a last round that is cut short.
    pub fn numbers(&self) -> impl Iterator<Item = usize> + Send {
        (0..self.first_of(self.rounds())).filter(|&number| self.has(number))
    }

    pub fn has(&self, number: usize) -> bool {
        let orders = self.orders();
        number / orders / self.tables.len() * orders + number % orders < self.games
    }

    pub fn fixture(&self, number: usize) -> Fixture {
        let (sitting, mut order) = (number / self.orders(), number % self.orders());
        let round = sitting / self.tables.len();
        let mut seats = self.tables[sitting % self.tables.len()].clone();
        // Whole rotations come first, so that seats are even after each of them.
        let rotation = order % seats.len();
        order /= seats.len();
        for start in 1..seats.len() {
            let rest = &mut seats[start..];
            rest.rotate_left(order % rest.len());
            order /= rest.len();
        }
        seats.rotate_left(rotation);
        if seats.len() < self.seats {
            // One side has a single seat, each in turn, and the other side the rest.
            seats = (0..self.seats).map(|seat| seats[usize::from(seat != round % self.seats)]).collect();
        }
        Fixture { round, seats }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seatings(schedule: Schedule) -> String {
        let seating =
            |number| schedule.fixture(number).seats.iter().map(usize::to_string).collect::<String>();
        schedule.numbers().map(seating).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn every_table_takes_the_seats_in_every_order() {
        assert_eq!(seatings(Schedule::new(3, 2, false, 2)), "01 10 02 20 12 21");
        assert_eq!(seatings(Schedule::new(3, 2, true, 3)), "01 10 02 20 01 02");
        assert_eq!(seatings(Schedule::new(3, 3, false, 6)), "012 120 201 021 210 102");
        assert_eq!(seatings(Schedule::new(2, 3, false, 6)), "011 100 101 010 110 001");
    }
}
