//! Running the games of a match in parallel.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::Result;
use moku_base::{Progress, note};

use crate::adjudicator::Adjudicator;
use crate::evidence::Series;
use crate::fingerprint::Fingerprint;
use crate::referee::{GameStart, Referee};
use crate::schedule::{Fixture, Schedule};
use crate::seated::Seeds;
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
        let schedule = self.schedule();
        let saved = journal.as_mut().map(|journal| journal.resume(self)).transpose()?.unwrap_or_default();
        let (mut games, beyond): (Games, Games) =
            saved.into_iter().partition(|(number, _)| schedule.has(*number));
        self.announce(&schedule, games.len());

        let mut test = Test { setup: self, series: Series::default() };
        if !test.is_decided(&games) && !interrupt.load(Relaxed) {
            self.play_missing(&mut games, &mut test, journal.as_mut(), threads, interrupt)?;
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

    fn play_missing(
        &self,
        games: &mut Games,
        test: &mut Test,
        mut journal: Option<&mut Journal>,
        threads: usize,
        interrupt: &AtomicBool,
    ) -> Result<()> {
        let (schedule, resumed, mut progress) = (self.schedule(), games.len(), Progress::start());
        let due: Vec<_> = schedule.numbers().filter(|number| !games.contains_key(number)).collect();
        journal.iter().filter(|_| !due.is_empty()).try_for_each(|journal| journal.check_players(self))?;
        let mut record = [0; 3];
        games.values().for_each(|game| record[game.half_points(0)] += usize::from(game.seats.contains(&0)));
        let start = |index: usize, _: &_| Ok(Some(self.start(&schedule, due[index])));
        let (variant, players) = (&self.variant, self.players.iter().collect());
        Referee { variant, players, time: self.time, threads }.play(due.len(), start, |finished| {
            if let Some((index, game, _)) = finished {
                let number = due[index];
                journal.as_mut().map(|journal| journal.append(self, number, &game)).transpose()?;
                if let Some((player, reason)) = game.forfeiter() {
                    let name = self.players[player].name();
                    progress.note(&format!("game {}: {name} forfeits: {reason}", number + 1));
                }
                record[game.half_points(0)] += usize::from(game.seats.contains(&0));
                games.insert(number, game);
            }
            progress.update(Some((games.len() - resumed) as f64 / due.len() as f64), || {
                let ([losses, draws, wins], done, total) = (record, games.len(), schedule.game_count());
                let state = self.sprt.map(|sprt| format!("; {}", sprt.state(test.series.evidence())));
                let state = state.unwrap_or_default();
                format!("{done} of {total} games; first player +{wins} ={draws} -{losses}{state}")
            });
            Ok(!test.is_decided(games) && !interrupt.load(Relaxed))
        })
    }

    fn announce(&self, schedule: &Schedule, resumed: usize) {
        let (games, orders, rounds) = (self.games, schedule.orders(), schedule.rounds());
        let at_hand = self.openings.lines().len();
        if !games.is_multiple_of(orders) {
            note!(
                "note: {games} is not a multiple of {orders}, so the last opening is not played from every seat; \
                 a game without its pair counts in the score, but not in the Elo"
            );
        }
        if (1..rounds).contains(&at_hand) {
            note!("note: {games} games need {rounds} openings, so the {at_hand} at hand repeat");
        }
        if resumed > 0 {
            note!("continuing after {resumed} saved games");
        }
    }

    /// The first game from each opening has the match's own seed, so `analyze` with that seed repeats its first move.
    fn start(&self, schedule: &Schedule, number: usize) -> GameStart<'_, Option<Adjudicator>> {
        let Fixture { round, seats } = schedule.fixture(number);
        let is_first = round < self.openings.lines().len().max(1) && number == schedule.first_of(round);
        let own = |player| Seeds::new(Fingerprint::of([self.seed, number as u64, player]));
        let seeds = (0..self.players.len() as u64)
            .map(|player| own(player).with_search(is_first.then_some(self.seed)))
            .collect();
        let (players, opening) = (self.players.iter().collect(), self.opening(round).to_vec());
        GameStart { players, seats, opening, seeds, observer: self.adjudicates.then(Adjudicator::default) }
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
            let number = self.games();
            let Some((a, b)) = games.get(&number).zip(games.get(&(number + 1))) else { return false };
            self.setup.add_pair(&mut self.series, number, [a, b], a.half_points(0) + b.half_points(0));
        }
        true
    }
}
