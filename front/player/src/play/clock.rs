//! How long to think.

use std::time::{Duration, Instant};

use moku_games::Game;
use moku_infer::TimeSettings;

use crate::protocol::Settings;

/// For a manager that sets no limit at all.
const DEFAULT_TURN: Duration = Duration::from_secs(5);
/// Kept back from every move for the pipes and the scheduler, besides a fiftieth of its time or the
/// lateness seen lately.
const TURN_MARGIN: Duration = Duration::from_millis(3);
const LARGEST_MARGIN: Duration = Duration::from_millis(500);
/// The Judge counts the launch, which the program cannot see, towards the first move. This is kept back
/// for it, or a tenth of the move's time if that is less.
const LAUNCH_MARGIN: Duration = Duration::from_millis(300);

/// The time for one reply.
#[derive(Clone, Copy, Default)]
pub(crate) struct TimeLimit {
    pub deadline: Option<Instant>,
    /// Where time that is saved now can be used later, when an ordinary move should end.
    pub usual_end: Option<Instant>,
}

impl TimeLimit {
    pub fn remaining(self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    pub fn usual_time(self) -> Option<Duration> {
        self.usual_end.map(|end| end.saturating_duration_since(Instant::now()))
    }

    /// The first of `parts` equal parts of what remains.
    pub fn part(self, parts: u32) -> Self {
        let end = |left: Duration| Instant::now() + left / parts;
        Self { deadline: self.remaining().map(end), usual_end: self.usual_time().map(end) }
    }
}

/// The game's time. Only spans from a request's arrival to its reply are ever measured, because managers
/// suspend the process in between.
#[derive(Default)]
pub(crate) struct Clock {
    /// An own account, for managers that do not send `time_left`.
    left: Option<Duration>,
    last_reply: Option<Instant>,
    /// The present turn's, unless it had passed before thought could begin.
    deadline: Option<Instant>,
    /// The worst recent overshoot of a deadline, which a busy machine causes and will cause again.
    lateness: Duration,
}

impl Clock {
    pub fn new_game(&mut self) {
        self.left = None;
    }

    /// The limit for a request that came at `arrived`.
    pub fn start_turn(
        &mut self,
        settings: &mut Settings,
        time: TimeSettings,
        game: &Game,
        arrived: Instant,
    ) -> TimeLimit {
        self.left = settings.time_left.take().or(settings.timeout_match.map(|all| self.left.unwrap_or(all)));
        let share = self.left.map(|left| time.share(left, settings.time_increment, game));
        let is_unlimited = share.is_none() && settings.max_node.is_none();
        let turn = settings.timeout_turn.or(is_unlimited.then_some(DEFAULT_TURN)).map(|turn| {
            let launch =
                if self.last_reply.is_some() { Duration::ZERO } else { LAUNCH_MARGIN.min(turn / 10) };
            let margin = TURN_MARGIN + (turn / 50).max(self.lateness.min(turn / 3));
            turn.saturating_sub(launch + margin.min(LARGEST_MARGIN))
        });
        let allowed = turn.into_iter().chain(share.map(|[_, most]| most)).min();
        let deadline = allowed.map(|time| self.start_of_turn(arrived) + time);
        self.deadline = deadline.filter(|&deadline| deadline > Instant::now());
        let usual = share.map(|[usual, _]| usual).filter(|&usual| Some(usual) <= allowed);
        TimeLimit { deadline, usual_end: usual.map(|time| self.start_of_turn(arrived) + time) }
    }

    pub fn end_turn(&mut self, settings: &Settings, arrived: Instant) {
        let spent = self.start_of_turn(arrived).elapsed();
        self.left = self.left.map(|left| left.saturating_sub(spent) + settings.time_increment);
        let late = self.deadline.map_or(Duration::ZERO, |deadline| deadline.elapsed());
        self.lateness = (self.lateness * 31 / 32).max(late * 3 / 2);
        self.last_reply = Some(Instant::now());
    }

    /// A script's requests all arrive at once, and each gets its time after the one before.
    fn start_of_turn(&self, arrived: Instant) -> Instant {
        self.last_reply.map_or(arrived, |reply| reply.max(arrived))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Milliseconds for an ordinary move that is not the first, and whether a hard one may take more.
    fn allowed(infos: &[(&str, &str)]) -> Option<(u128, bool)> {
        let (mut settings, now) = (Settings::default(), Instant::now());
        infos.iter().for_each(|(key, value)| settings.set(key, value));
        let game = Game::new(&"gomoku".parse().unwrap());
        let limit = Clock { last_reply: Some(now), ..Clock::default() }.start_turn(
            &mut settings,
            TimeSettings::default(),
            &game,
            now,
        );
        limit.usual_end.or(limit.deadline).map(|end| ((end - now).as_millis(), limit.usual_end.is_some()))
    }

    #[test]
    fn a_move_limit_is_nearly_used_up_unless_the_game_clock_binds() {
        let turn = ("timeout_turn", "100");
        assert_eq!(allowed(&[turn]), Some((95, false)));
        assert_eq!(allowed(&[turn, ("timeout_match", "0"), ("time_left", "2147483647")]), Some((95, false)));
        assert_eq!(allowed(&[turn, ("time_left", "100000")]), Some((95, false)));
        assert!(matches!(allowed(&[turn, ("timeout_match", "1000")]), Some((20..50, true))));
        assert_eq!(allowed(&[turn, ("time_left", "-5")]), Some((0, true)));
        assert_eq!(allowed(&[("timeout_turn", "0")]), Some((0, false)));
        assert_eq!(allowed(&[("max_node", "100")]), None);
        assert!(allowed(&[]).is_some());
    }

    #[test]
    fn a_late_reply_shortens_the_next() {
        let (mut settings, game) = (Settings::default(), Game::new(&"gomoku".parse().unwrap()));
        settings.set("timeout_turn", "60");
        let mut clock =
            Clock { deadline: Some(Instant::now() - Duration::from_millis(10)), ..Clock::default() };
        clock.end_turn(&settings, Instant::now());
        let now = Instant::now();
        assert!(
            clock.start_turn(&mut settings, TimeSettings::default(), &game, now).deadline.unwrap() - now
                < Duration::from_millis(45)
        );
    }
}
