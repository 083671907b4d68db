//! The replay window: the newest games, from which batches are drawn.

use std::collections::VecDeque;

use moku_selfplay::{GameRecord, ShardName};

use crate::config::Training;

/// Games in order of arrival, each with the number of samples that came before it.
#[derive(Default)]
pub(crate) struct Games {
    games: VecDeque<(u64, GameRecord)>,
    end: u64,
}

impl Games {
    pub fn sample_count(&self) -> usize {
        self.games.front().map_or(0, |(first, _)| (self.end - first) as usize)
    }

    /// A uniformly random sample, as a game and an index into it. There must be one.
    pub fn draw(&self, rng: &mut fastrand::Rng) -> (&GameRecord, usize) {
        let number = self.end - 1 - rng.u64(..self.sample_count() as u64);
        let (first, game) = &self.games[self.games.partition_point(|(first, _)| *first <= number) - 1];
        (game, (number - first) as usize)
    }

    fn push(&mut self, game: GameRecord) {
        let first = self.end;
        self.end += game.sample_count() as u64;
        self.games.push_back((first, game));
    }

    fn keep_newest(&mut self, samples: usize) {
        while self.games.get(1).is_some_and(|(first, _)| self.end - first >= samples as u64) {
            self.games.pop_front();
        }
    }
}

#[derive(Default)]
pub(crate) struct Window {
    pub training: Games,
    /// Whole games are held out, since the positions of one game give each other's results away.
    pub validation: Games,
}

impl Window {
    /// How many samples the window holds once a run has `total`.
    pub fn size(settings: &Training, total: u64) -> usize {
        let size = (settings.window_share * total as f64) as usize;
        size.max(settings.least_window).max(settings.batch_size).min(settings.most_window)
    }

    /// Adds a shard's games, in a run that has `total` samples with them.
    pub fn add(&mut self, name: ShardName, games: Vec<GameRecord>, settings: &Training, total: u64) {
        // A game's side must not change when the run is continued, so it follows from the shard's name.
        for (game, number) in
            games.into_iter().zip(name.samples..).filter(|(game, _)| game.sample_count() > 0)
        {
            let side =
                if number % settings.hold_out_every == 0 { &mut self.validation } else { &mut self.training };
            side.push(game);
        }
        let size = Self::size(settings, total);
        self.training.keep_newest(size);
        self.validation.keep_newest(size / (settings.hold_out_every - 1) as usize);
    }
}
