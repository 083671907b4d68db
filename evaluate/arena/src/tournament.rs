//! Running the games of a match in parallel.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::Result;
use moku_base::{Progress, note, require};

use crate::evidence::Series;
use crate::fingerprint::Fingerprint;
use crate::referee::{GameStart, Referee};
use crate::schedule::{Fixture, Schedule};
use crate::setup::Games;
use crate::{Journal, Match, Standings};

impl Match {
    /// Plays the games that `journal` lacks, `threads` at a time, until they are done or `interrupt` is set.
    /// Progress and warnings go to standard error.
    pub fn run(
        &self,
        threads: usize,
        mut journal: Option<Journal>,
        interrupt: &AtomicBool,
    ) -> Result<Standings> {
        require!(self.players.len() >= 2, "a match needs two players or more");
        require!(
            self.sprt.is_none() || self.players.len() == 2,
            "--sprt compares two players; give just two"
        );
        let schedule = self.schedule();
        let saved = journal.as_mut().map(|journal| journal.resume(self)).transpose()?.unwrap_or_default();
        let (mut games, beyond): (Games, Games) =
            saved.into_iter().partition(|(number, _)| schedule.has(*number));
        self.announce(&schedule, games.len());

        let mut test = Test { setup: self, series: Series::default() };
        if !test.is_decided(&games) && !interrupt.load(Relaxed) {
            let due: Vec<_> = schedule.numbers().filter(|number| !games.contains_key(number)).collect();
            let (mut progress, resumed) = (Progress::start(), games.len());
            let mut record = [0; 3];
            games
                .values()
                .filter(|game| game.seats.contains(&0))
                .for_each(|game| record[game.half_points(0)] += 1);
            let referee = Referee {
                variant: &self.variant,
                players: self.players.iter().collect(),
                time: self.time,
                threads,
            };
            referee.play(
                due.len(),
                |index, _| Ok(Some(self.start(&schedule, due[index]))),
                |finished| {
                    if let Some((index, game, ())) = finished {
                        let number = due[index];
                        journal.as_mut().map(|journal| journal.append(self, number, &game)).transpose()?;
                        if let Some((player, fault)) = &game.forfeit {
                            let name = self.players[*player].name();
                            progress.note(&format!("game {}: {name} forfeits: {}", number + 1, fault.reason));
                        }
                        record[game.half_points(0)] += usize::from(game.seats.contains(&0));
                        games.insert(number, game);
                    }
                    progress.update(Some((games.len() - resumed) as f64 / due.len() as f64), || {
                        let ([losses, draws, wins], total) = (record, schedule.game_count());
                        let test = self
                            .sprt
                            .map(|sprt| format!("; {}", sprt.state(test.series.evidence())))
                            .unwrap_or_default();
                        format!(
                            "{} of {total} games; first player +{wins} ={draws} -{losses}{test}",
                            games.len()
                        )
                    });
                    Ok(!test.is_decided(&games) && !interrupt.load(Relaxed))
                },
            )?;
        }
        if let Some(journal) = &journal {
            journal.write_records(self, games.values().chain(beyond.values()))?;
        }
        let is_decided = test.is_decided(&games);
        if is_decided {
            games.split_off(&test.games());
        }
        Ok(Standings::new(self, &games, !is_decided && games.len() < schedule.game_count()))
    }

    fn announce(&self, schedule: &Schedule, resumed: usize) {
        let (games, orders) = (self.games, schedule.orders());
        if !games.is_multiple_of(orders) {
            note!(
                "note: {games} is not a multiple of {orders}, so the last opening is not played from every seat; \
                 a game without its pair counts in the score, but not in the Elo"
            );
        }
        if (1..schedule.rounds()).contains(&self.openings.lines().len()) {
            note!(
                "note: {games} games need {} openings, so the {} at hand repeat",
                schedule.rounds(),
                self.openings.lines().len()
            );
        }
        if resumed > 0 {
            note!("continuing after {resumed} saved games");
        }
    }

    /// The first game from each opening has the match's own seed, so `analyze` with that seed repeats its first move.
    fn start(&self, schedule: &Schedule, number: usize) -> GameStart<'_, ()> {
        let Fixture { round, seats } = schedule.fixture(number);
        let is_first = round < self.openings.lines().len().max(1) && number == schedule.first_of(round);
        let seed = if is_first { self.seed } else { Fingerprint::of([self.seed, number as u64]) };
        let (players, opening) = (self.players.iter().collect(), self.opening(round).to_vec());
        GameStart { players, seats, opening, seed, observer: () }
    }
}

/// Takes pairs in the order of the schedule. In the order of finishing, short games would weigh more, and the
/// result would depend on the threads.
struct Test<'a> {
    setup: &'a Match,
    series: Series,
}

impl Test<'_> {
    fn games(&self) -> usize {
        2 * self.series.evidence().pairs.count() as usize
    }

    fn is_decided(&mut self, games: &Games) -> bool {
        let Some(sprt) = self.setup.sprt else { return false };
        while sprt.state(self.series.evidence()).accepted.is_none() {
            let Some((a, b)) = games.get(&self.games()).zip(games.get(&(self.games() + 1))) else {
                return false;
            };
            let number = self.games();
            self.setup.add_pair(&mut self.series, number, [a, b], a.half_points(0) + b.half_points(0));
        }
        true
    }
}
