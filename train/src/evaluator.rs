//! The evaluation stage: rating checkpoints, and exporting the best.

use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::Result;
use moku_arena::{Evidence, Player, add_ratings, duel, fit_ratings};
use moku_engine::Budget;
use moku_games::Variant;
use moku_infer::Weights;
use moku_model::Libtorch;
use moku_runs::{Rating, Ratings, Run};
use moku_search::OpeningSampler;
use rayon::prelude::*;
use tch::Device;

use crate::job::Exporter;
use crate::placement::plays_natively;
use crate::shared::{Event, Shared};

/// The player whose Elo is 0.
const ANCHOR: &str = "mcts@400";
/// A checkpoint is rated once it has this many times the steps of the last...
const RATING_GAP: f64 = 1.4;
/// ...or, after this wait, that many. Rated checkpoints are kept, so their number grows with the run's logarithm.
const LATE_RATING_GAP: (Duration, f64) = (Duration::from_secs(1800), 1.05);
/// Rating may always take this long, whatever its share of the time.
const LEAST_TIME: Duration = Duration::from_secs(2);
/// Its limit where it holds up nothing else.
pub(crate) const LONGEST_RATING: Duration = Duration::from_secs(600);
/// Games under way when an opponent's time is up get this much longer, then are dropped. Games in batches all
/// end late, so they get more.
const GRACE: Duration = Duration::from_secs(2);
const GRACE_FOR_BATCHES: Duration = Duration::from_secs(30);
/// The lead in score that a rating game's opening may have.
const OPENING_TOLERANCE: f32 = 0.2;

type Stop<'a> = &'a (dyn Fn() -> bool + Sync);

struct Opponent {
    name: String,
    /// `None` for the anchor.
    weights: Option<Weights>,
    /// Of the setting `evaluation.games`.
    share: f64,
}

pub(crate) struct Evaluator<'a> {
    run: &'a Run,
    device: Device,
    /// With the program's path. A run that has a student exports nothing itself.
    exporter: Option<(Exporter, PathBuf)>,
    pub ratings: Ratings,
    last_finished: Instant,
    pub last_duration: Duration,
    /// With more than one, all games and opponents are played at once, which suits a device.
    pub threads: usize,
}

impl<'a> Evaluator<'a> {
    pub fn new(run: &'a Run, device: Device, exporter: Option<(Exporter, PathBuf)>) -> Result<Self> {
        let mut ratings = run.ratings()?.unwrap_or(Ratings { anchor: ANCHOR.into(), ..Ratings::default() });
        let has_lost_some = ratings.retain(&|rating| run.checkpoint(rating.steps).exists());
        fit_ratings(&mut ratings);
        if has_lost_some {
            run.save_ratings(&ratings)?;
        }
        let (last_finished, last_duration) = (Instant::now(), Duration::ZERO);
        Ok(Self { run, device, exporter, ratings, last_finished, last_duration, threads: 1 })
    }

    /// Whether the checkpoint is newer than every rated one.
    pub fn is_new(&self, steps: u64) -> bool {
        self.ratings.checkpoints.last().is_none_or(|last| steps > last.steps)
    }

    /// Whether the checkpoint has moved on enough to be worth its games, and there is time for them.
    pub fn is_due(&self, steps: u64) -> bool {
        let waited = self.last_finished.elapsed();
        let gap = if waited > LATE_RATING_GAP.0 { LATE_RATING_GAP.1 } else { RATING_GAP };
        let has_moved_on =
            self.ratings.checkpoints.last().is_none_or(|last| steps as f64 >= gap * last.steps as f64);
        let has_time = waited.mul_f64(self.run.config.evaluation.time_share) >= self.last_duration;
        self.is_new(steps) && has_time && has_moved_on
    }

    /// The time that rating may take beside training.
    pub fn share_of_time(&self) -> Duration {
        self.last_finished.elapsed().mul_f64(self.run.config.evaluation.time_share)
    }

    /// Plays the checkpoint against the last rated one, the best or else the one before, and the anchor, for about
    /// `time` at most, and exports the best. Returns `None`, and records nothing, if `stop` cuts the games off or none
    /// ends in time.
    pub fn rate(&mut self, steps: u64, time: Duration, stop: Stop) -> Result<Option<Rating>> {
        let (started, games, weights) =
            (Instant::now(), self.run.plain_games(), self.run.load_checkpoint(steps)?);
        let is_there = |rating: &&Rating| self.run.checkpoint(rating.steps).exists();
        let mut earlier: Vec<_> = self.ratings.checkpoints.iter().rev().filter(is_there).collect();
        if let Some(older) = earlier.get_mut(1..) {
            older.sort_by_key(|rating| !self.ratings.is_best(rating));
        }
        let (mut opponents, mut began_anew) = (Vec::new(), false);
        for (rating, share) in earlier.iter().zip([1.0, 0.4]) {
            let theirs = self.run.load_checkpoint(rating.steps)?;
            began_anew |=
                self.ratings.is_best(rating) && !theirs.architecture.grows_into(weights.architecture);
            opponents.push(Opponent { name: rating.checkpoint.clone(), weights: Some(theirs), share });
        }
        let share = if earlier.is_empty() { 0.5 } else { 0.1 };
        opponents.push(Opponent { name: self.ratings.anchor.clone(), weights: None, share });

        let time = time.max(LEAST_TIME) / games.len() as u32;
        let by_game =
            self.side_by_side(&games, |_, game| self.play(game, &weights, &opponents, time, stop))?;
        if stop() {
            return Ok(None);
        }
        add_ratings(&mut self.ratings, steps, began_anew, &by_game);
        self.run.save_ratings(&self.ratings)?;
        (self.last_finished, self.last_duration) = (Instant::now(), started.elapsed());
        let rating = self.ratings.checkpoints.last().filter(|rating| rating.steps == steps).cloned();
        if rating.is_some() {
            self.run.prune_checkpoints()?;
            self.export()?;
        }
        Ok(rating)
    }

    fn player(&self, weights: Option<&Weights>, game: &Variant) -> Result<Player> {
        let Some(weights) = weights else { return Player::new(&ANCHOR.parse()?, game) };
        let (config, is_native) =
            (&self.run.config, plays_natively(weights.architecture, self.run, self.device));
        let devices = Vec::from_iter((!is_native).then_some(self.device));
        let hardware = Libtorch { devices, precision: config.selfplay.precision };
        Ok(Player::of_weights(weights, game, &hardware)?
            .at(Some(Budget::Simulations(config.evaluation.simulations))))
    }

    /// The results of `weights` in one game.
    fn play(
        &self,
        game: &Variant,
        weights: &Weights,
        opponents: &[Opponent],
        time: Duration,
        stop: Stop,
    ) -> Result<Vec<(String, Evidence)>> {
        let candidate = self.player(Some(weights), game)?;
        let all_shares: f64 = opponents.iter().map(|opponent| opponent.share).sum();
        let grace = if candidate.pipeline().is_some() { GRACE_FOR_BATCHES } else { GRACE };
        let results = self.side_by_side(opponents, |place, Opponent { name, weights: theirs, share }| {
            if stop() {
                return Ok(None);
            }
            let opponent = self.player(theirs.as_ref(), game)?;
            let mut judge = candidate.engine().expect("a network has an engine").evaluator(0);
            let mut sampler = OpeningSampler::new(game, self.run.seed ^ weights.steps ^ (place as u64) << 48);
            let wanted = (share * self.run.config.evaluation.games as f64 / 2.0).ceil() as usize;
            let deadline = Instant::now() + time.mul_f64(share / all_shares);
            let draw =
                || (Instant::now() < deadline).then(|| sampler.balanced(&mut *judge, OPENING_TOLERANCE));
            let is_dropped = || stop() || Instant::now() > deadline + grace;
            // The anchor's rollouts are the only work that keeps a core busy.
            let (openings, threads) =
                ((wanted, std::iter::from_fn(draw)), if theirs.is_none() { self.threads } else { 1 });
            let evidence =
                duel(game, ([&candidate, &opponent], threads), openings, weights.steps, &is_dropped)?;
            Ok(Some((name.clone(), evidence)))
        })?;
        Ok(results.into_iter().flatten().collect())
    }

    /// `work` for each item and its place: all at once if there are threads to spare.
    fn side_by_side<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(usize, &T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let least = if self.threads > 1 { 1 } else { items.len() };
        let work = |(place, item)| moku_model::guard(|| work(place, item))?;
        items.par_iter().enumerate().with_min_len(least).map(work).collect()
    }

    /// The rating of the checkpoint in each of a run's several games that has one, by place.
    pub fn by_game(&self, steps: u64) -> Vec<(usize, Rating)> {
        let of_game = |(place, ratings): (usize, &Ratings)| {
            Some((place, ratings.checkpoints.iter().find(|rating| rating.steps == steps)?.clone()))
        };
        self.ratings.by_game.iter().enumerate().filter_map(of_game).collect()
    }

    /// Rates checkpoints as they fall due, on a thread of its own, and returns for the last when the work is over.
    pub fn keep_rating(mut self, shared: &Shared) -> Self {
        shared.repeat(|| {
            let is_due = |&steps: &u64| self.is_due(steps) && !shared.is_far_behind.load(Relaxed);
            let due = self.run.checkpoints()?.pop().filter(is_due);
            let stop = || shared.is_over.load(Relaxed);
            match due.map_or(Ok(None), |steps| self.rate(steps, LONGEST_RATING, &stop))? {
                Some(rating) => shared.send(Event::Rated(self.by_game(rating.steps), rating)),
                None => std::thread::sleep(Duration::from_millis(250)),
            }
            Ok(())
        });
        self
    }

    /// Writes the player for the best checkpoint, or while none is rated for the newest.
    pub fn export(&self) -> Result<()> {
        let best = self.ratings.checkpoints.iter().find(|rating| self.ratings.is_best(rating));
        let steps = best.map(|best| best.steps).or(self.run.checkpoints()?.pop());
        let Some((steps, (exporter, program))) = steps.zip(self.exporter.as_ref()) else { return Ok(()) };
        exporter(&self.run.load_checkpoint(steps)?, program)
    }
}
