//! The evaluation stage: rating checkpoints, and exporting the best.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use moku_arena::{Player, Rating, Ratings, duel, run_folder};
use moku_base::is_old;
use moku_engine::Budget;
use moku_infer::Library;
use moku_model::Libtorch;
use moku_player::{Target, attach, find_template};
use moku_search::OpeningSampler;
use tch::Device;

use crate::players::Playable;
use crate::run::Run;

/// The player whose Elo is 0.
const ANCHOR: &str = "mcts@400";
/// A checkpoint is rated once it has this many times the steps of the last...
const RATING_GAP: f64 = 1.4;
/// ...or, after this wait, that many. Rated checkpoints are kept, so their number grows with the run's logarithm.
const LATE_RATING_GAP: (Duration, f64) = (Duration::from_secs(1800), 1.05);
/// Rating may always take this long, whatever its share of the time.
const LEAST_TIME: Duration = Duration::from_secs(2);
/// Games under way when an opponent's time is up get this much longer, then are dropped. Games in batches all
/// end late, so they get more.
const GRACE: Duration = Duration::from_secs(2);
const GRACE_FOR_BATCHES: Duration = Duration::from_secs(30);
/// The lead in score that a rating game's opening may have.
const OPENING_TOLERANCE: f32 = 0.2;

/// Removes the checkpoints that were written since the last rated one, and have been out of date for longer than any
/// rating takes.
pub(crate) fn prune_unrated(run: &Run) -> Result<()> {
    let ratings = Ratings::load(&run.directory).ok().flatten();
    let Some(last_rated) = ratings.and_then(|ratings| Some(ratings.checkpoints.last()?.steps)) else {
        return Ok(());
    };
    for pair in run.checkpoints()?.windows(2) {
        if pair[0] > last_rated && is_old(&run.checkpoint(pair[1])) {
            let _ = std::fs::remove_file(run.checkpoint(pair[0]));
        }
    }
    Ok(())
}

pub(crate) struct Referee<'a> {
    run: &'a Run,
    device: Device,
    /// The player without a network.
    template: PathBuf,
    pub ratings: Ratings,
    last_finished: Instant,
    pub last_duration: Duration,
}

impl<'a> Referee<'a> {
    pub fn new(run: &'a Run, device: Device) -> Result<Self> {
        let mut ratings = Ratings::load(&run.directory)?.unwrap_or_else(|| Ratings::new(ANCHOR));
        if ratings.retain(|name| run_folder::checkpoints(&run.directory).join(name).exists()) {
            ratings.save(&run.directory)?;
        }
        let template = find_template(Target::Linux)?;
        Ok(Self {
            run,
            device,
            template,
            ratings,
            last_finished: Instant::now(),
            last_duration: Duration::ZERO,
        })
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
    /// `time` at most. Returns `None`, and records nothing, if `stop` cuts the games off or none ends in time.
    pub fn rate(&mut self, steps: u64, time: Duration, stop: &dyn Fn() -> bool) -> Result<Option<&Rating>> {
        let (started, time, settings) = (Instant::now(), time.max(LEAST_TIME), &self.run.config.evaluation);
        let plain = self.run.variant.without_opening();
        let load = |steps| {
            let weights = self.run.load_checkpoint(steps)?;
            let is_native = Playable::is_native(weights.architecture, self.run, self.device);
            let devices = Vec::from_iter((!is_native).then_some(self.device));
            let hardware = Libtorch { devices, precision: self.run.config.selfplay.precision };
            let player = Player::of_weights(&weights, &plain, &hardware)?;
            anyhow::Ok((weights.architecture, player.at(Some(Budget::Simulations(settings.simulations)))))
        };
        let (architecture, candidate) = load(steps)?;

        let mut earlier: Vec<&Rating> = self
            .ratings
            .checkpoints
            .iter()
            .rev()
            .filter(|rating| self.run.checkpoint(rating.steps).exists())
            .collect();
        if let Some(older) = earlier.get_mut(1..) {
            older.sort_by_key(|rating| Some(&rating.checkpoint) != self.ratings.best.as_ref());
        }
        let mut opponents: Vec<(String, Player, f64)> = Vec::new();
        let mut began_anew = false;
        for (rating, share) in earlier.iter().zip([1.0, 0.4]) {
            let (theirs, opponent) = load(rating.steps)?;
            began_anew |= Some(&rating.checkpoint) == self.ratings.best.as_ref() && theirs != architecture;
            opponents.push((rating.checkpoint.clone(), opponent, share));
        }
        opponents.push((
            self.ratings.anchor.clone(),
            Player::new(&ANCHOR.parse()?, &plain)?,
            if earlier.is_empty() { 0.5 } else { 0.1 },
        ));

        let mut judge = candidate.engine().expect("a network has an engine").evaluator(0);
        let mut sampler = OpeningSampler::new(&plain, self.run.seed ^ steps);
        let all_shares: f64 = opponents.iter().map(|&(.., share)| share).sum();
        let grace = if candidate.pipeline().is_some() { GRACE_FOR_BATCHES } else { GRACE };
        let mut results = Vec::new();
        for (name, opponent, share) in opponents {
            let wanted = (share * settings.games as f64 / 2.0).ceil() as usize;
            let deadline = Instant::now() + time.mul_f64(share / all_shares);
            let draw =
                || (Instant::now() < deadline).then(|| sampler.balanced(&mut *judge, OPENING_TOLERANCE));
            let is_dropped = || stop() || Instant::now() > deadline + grace;
            let pairs = duel(
                &plain,
                [&candidate, &opponent],
                (wanted, std::iter::from_fn(draw)),
                steps,
                &is_dropped,
            )?;
            if stop() {
                return Ok(None);
            }
            results.push((name, pairs));
        }
        self.ratings.add(&Run::checkpoint_name(steps), steps, began_anew, &results);
        self.ratings.save(&self.run.directory)?;
        (self.last_finished, self.last_duration) = (Instant::now(), started.elapsed());
        Ok(self.ratings.checkpoints.last().filter(|rating| rating.steps == steps))
    }

    /// Removes the checkpoints that were passed over: the unrated ones between rated ones. Any before the first may
    /// be the best of a table that was lost.
    pub fn prune(&self) -> Result<()> {
        let is_passed_over = |&steps: &u64| {
            self.ratings.checkpoints.windows(2).any(|pair| pair[0].steps < steps && steps < pair[1].steps)
        };
        for steps in self.run.checkpoints()?.into_iter().filter(is_passed_over) {
            let _ = std::fs::remove_file(self.run.checkpoint(steps));
        }
        Ok(())
    }

    fn best(&self) -> Option<&Rating> {
        self.ratings.checkpoints.iter().find(|rating| Some(&rating.checkpoint) == self.ratings.best.as_ref())
    }

    /// Writes the player for the best checkpoint, or while none is rated for the newest.
    pub fn export(&self) -> Result<()> {
        let Some(steps) = self.best().map(|best| best.steps).or(self.run.checkpoints()?.pop()) else {
            return Ok(());
        };
        let mut networks = Library::default();
        networks.push(&self.run.load_checkpoint(steps)?)?;
        attach(&self.template, &networks, &self.run.player())
    }
}
