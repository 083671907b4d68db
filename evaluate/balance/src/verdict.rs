//! From figures to a verdict in plain words, with the reasons to doubt it.

use itertools::Itertools;
use moku_arena::Estimate;
use moku_games::Ending;
use serde::{Deserialize, Serialize};

use crate::figures::{Level, Odds, Side, pooled};
use crate::words::{SEATS, percent, percent_within, perfect_play};

/// A seat is favoured if it scores this much above a fair share.
const FAVOURED: f64 = 0.05;
/// Play is even if no seat can be further than this from a fair share.
const EVEN: f64 = 0.10;
/// Play is drawish above this share of draws.
pub const DRAWISH: f64 = 0.5;
/// Games bear the solver out if this share of them end as it says.
const AS_PROVED: f64 = 0.9;
/// A smaller change from one budget to the next is no trend, however sure.
const LEAST_TREND: f64 = 0.03;
/// A verdict must outlast this many more steps of a trend.
const STEPS_AHEAD: f64 = 2.0;
/// Even play must show in so many levels.
const EVEN_LEVELS: usize = 3;
/// A player is too weak if it lets a short win go in more of its games than this...
const MOST_MISSED: f64 = 0.05;
/// ...or if more of its losses than this come unseen.
const MOST_UNFORESEEN: f64 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Favours,
    Even,
    Drawish,
    NotEnoughEvidence,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Doubt {
    WeakPlayer,
    Repeats,
    Unsettled,
    SeedsDiffer,
    TurnLimit,
    Incomplete,
}

#[derive(Serialize)]
pub struct Warning {
    pub kind: Doubt,
    pub text: String,
}

#[derive(Serialize)]
pub struct Verdict {
    pub kind: Kind,
    /// The seat that is favoured.
    pub seat: Option<&'static str>,
    pub text: String,
}

/// The headline of a verdict that says nothing.
pub const NO_EVIDENCE: &str = "not enough evidence";

impl Verdict {
    pub fn headline(&self) -> String {
        match self.kind {
            Kind::Favours => format!("favours the {} seat", self.seat.unwrap_or_default()),
            Kind::Even => "even".into(),
            Kind::Drawish => "drawish".into(),
            Kind::NotEnoughEvidence => NO_EVIDENCE.into(),
        }
    }
}

/// All that a verdict rests on.
pub struct Evidence<'a> {
    /// Of ever stronger play: the rounds, or else the budgets. There is at least one.
    pub levels: &'a [Level],
    pub against_random: Option<&'a Odds>,
    /// The share of the strongest games in which a seat let a short win go.
    pub missed_wins: f64,
    /// The value, if it is proved.
    pub exact: Option<&'a str>,
}

/// A warning, and whether the verdict falls with it.
struct Objection(Doubt, String, bool);

impl Evidence<'_> {
    fn top(&self) -> &Level {
        &self.levels[self.levels.len() - 1]
    }

    /// Whether the last levels differ by no more than chance.
    pub fn holds_still(&self) -> bool {
        let Some(last) = self.levels.last_chunk::<EVEN_LEVELS>() else { return false };
        let figures =
            |level: &Level| level.seats.iter().map(Side::estimate).chain([level.draws()]).collect_vec();
        let (first, top) = (figures(&last[0]), figures(self.top()));
        first.into_iter().zip(top).all(|(first, top)| !top.minus(first).excludes(0.0))
    }

    /// One level's games are too few to show even play, and say nothing of stronger play. So the last ones are pooled.
    fn is_even(&self) -> bool {
        let Some(last) = self.levels.last_chunk::<EVEN_LEVELS>() else { return false };
        let is_level = |seat: usize| {
            let pooled = pooled(last.iter().map(|level| level.seats[seat].estimate()));
            let ends = pooled.interval.into_iter().chain(last.iter().map(|level| level.seats[seat].score));
            ends.map(|end| (end - self.top().par()).abs()).all(|distance| distance <= EVEN)
        };
        (0..self.top().seats.len()).all(is_level)
            && self.top().draw_interval[1] < DRAWISH
            && self.holds_still()
    }

    pub fn judge(&self) -> (Verdict, Vec<Warning>) {
        let (top, reading) = (self.top(), self.reading());
        let objections =
            [self.weakness(reading), self.repeats(), self.trend(reading), self.seeds(reading), self.cap()];
        let objections = objections.into_iter().flatten().collect_vec();
        let fatal = objections.iter().find(|objection| objection.2).map(|objection| objection.0);
        let seat = SEATS[top.favourite()];
        let (score, draws) = (percent_within(top.seats[top.favourite()].estimate()), percent(top.draw_rate));
        let both = format!("the {seat} seat scores {score}, with {draws} draws");
        let (kind, text) = match (reading, fatal) {
            (_, Some(doubt)) => {
                let reason = match doubt {
                    Doubt::WeakPlayer => "the player is too weak to speak for the game",
                    Doubt::SeedsDiffer => "the players disagree",
                    _ => "more search may well change that",
                };
                (Kind::NotEnoughEvidence, format!("Not enough evidence: {both}, but {reason}."))
            }
            (Kind::Favours, _) => {
                (reading, format!("Favours the {seat} seat: it scores {score}, with {draws} draws."))
            }
            (Kind::Even, _) => (reading, format!("Even: {both}.")),
            (Kind::Drawish, _) => {
                let rest = if top.lead().interval[0] > 0.0 {
                    format!("The other games lean one way: the {seat} seat scores {score}.")
                } else {
                    "The level score comes from the draws, and is no sign of balanced play.".into()
                };
                (reading, format!("Drawish: {} of the games are drawn. {rest}", percent_within(top.draws())))
            }
            (Kind::NotEnoughEvidence, _) => {
                (reading, format!("Not enough evidence: {both}, which fits more than one verdict."))
            }
        };
        let warnings =
            objections.into_iter().map(|Objection(kind, text, _)| Warning { kind, text }).collect();
        (Verdict { kind, seat: (kind == Kind::Favours).then_some(seat), text }, warnings)
    }

    /// What the strongest play says, taken at face value.
    fn reading(&self) -> Kind {
        let (top, lead) = (self.top(), self.top().lead());
        // A tiny game has too few lines for a narrow interval, but a proof can vouch for them.
        let is_proved = |value: &str, rate: f64| self.exact == Some(value) && rate >= AS_PROVED;
        let favourite = &top.seats[top.favourite()];
        if top.draw_interval[0] > DRAWISH || is_proved("draw", top.draw_rate) {
            Kind::Drawish
        } else if lead.interval[0] > 0.0 && lead.mean >= FAVOURED
            || is_proved(&favourite.name, favourite.win_rate)
        {
            Kind::Favours
        } else if self.is_even() {
            Kind::Even
        } else {
            Kind::NotEnoughEvidence
        }
    }

    /// Whether such a score of the favourite seat and such a draw rate would speak against the reading.
    fn overturns(&self, reading: Kind, score: f64, draws: f64) -> bool {
        let lead = score - self.top().par();
        match reading {
            Kind::Favours => lead < FAVOURED || draws > DRAWISH.max(self.top().draw_rate),
            Kind::Even => lead.abs() > EVEN || draws > DRAWISH,
            Kind::Drawish => draws < DRAWISH,
            Kind::NotEnoughEvidence => false,
        }
    }

    /// The value with best play that would go with a reading. None goes with even play.
    fn value_of(&self, reading: Kind) -> Option<&'static str> {
        match reading {
            Kind::Favours => Some(SEATS[self.top().favourite()]),
            Kind::Drawish => Some("draw"),
            Kind::Even => Some(""),
            Kind::NotEnoughEvidence => None,
        }
    }

    fn weakness(&self, reading: Kind) -> Option<Objection> {
        let top = self.top();
        let agrees = self.value_of(reading).zip(self.exact).map(|(found, exact)| found == exact);
        let unforeseen = top.unforeseen_losses.filter(|losses| losses.interval[0] > MOST_UNFORESEEN);
        // Halfway from an even share to a clean sweep.
        let feeble = self.against_random.filter(|odds| odds.score < (1.0 + top.par()) / 2.0);
        let sign = if top.budget.is_none() {
            "it moves at random".into()
        } else if agrees == Some(true) {
            return None;
        } else if let (Some(false), Some(exact)) = (agrees, self.exact) {
            format!("best play is proved to be {}, which its games do not show", perfect_play(exact))
        } else if self.missed_wins > MOST_MISSED {
            format!("it lets a short win go in {} of its games", percent(self.missed_wins))
        } else if let Some(losses) = unforeseen {
            format!(
                "in {} of the games that were won, the loser saw no danger at its last move",
                percent(losses.mean)
            )
        } else {
            format!("it scores only {} against random moves", percent(feeble?.score))
        };
        let advice = if top.budget.is_some() {
            "Give more --rounds, or higher --budgets"
        } else {
            "Leave out --player"
        };
        let text = format!("The player is too weak: {sign}. {advice}.");
        Some(Objection(Doubt::WeakPlayer, text, true))
    }

    fn repeats(&self) -> Option<Objection> {
        let Level { games, distinct_games, effective_games, .. } = *self.top();
        let text = format!(
            "Games repeat: {distinct_games} of {games} are distinct up to symmetry, and all are worth \
             {effective_games:.0} independent ones. The intervals allow for that."
        );
        (effective_games < games as f64 / 2.0).then_some(Objection(Doubt::Repeats, text, false))
    }

    fn trend(&self, reading: Kind) -> Option<Objection> {
        let (top, seat) = (self.top(), self.top().favourite());
        let Some(below) = self.levels.iter().nth_back(1) else {
            let text = "With one level of play there is no telling how the figures change with strength.";
            return top.budget.as_ref().map(|_| Objection(Doubt::Unsettled, text.into(), false));
        };
        let figures = [
            (
                format!("the {} seat's score", SEATS[seat]),
                below.seats[seat].estimate(),
                top.seats[seat].estimate(),
            ),
            ("the draw rate".into(), below.draws(), top.draws()),
        ];
        let step = |(_, before, after): &(String, Estimate, Estimate)| {
            Some(after.minus(*before)).filter(|step| step.excludes(0.0) && step.mean.abs() >= LEAST_TREND)
        };
        let [score, draws] = figures
            .each_ref()
            .map(|figure| figure.2.mean + STEPS_AHEAD * step(figure).map_or(0.0, |step| step.mean));
        let moves = figures.iter().filter(|figure| step(figure).is_some());
        let moves = moves.map(|(name, before, after)| {
            format!("{name} went from {} to {}", percent(before.mean), percent(after.mean))
        });
        let (step, flag) = if top.book.is_some() {
            ("round", "more --rounds")
        } else {
            ("rise in budget", "higher --budgets")
        };
        // A verdict on prepared play must have held before the last doubling too.
        let is_new = top.book.is_some() && self.overturns(reading, below.seats[seat].score, below.draw_rate);
        let is_proved = self.exact.is_some_and(|exact| Some(exact) == self.value_of(reading));
        let moves = Some(moves.format(" and ").to_string()).filter(|moves| !moves.is_empty());
        let moves = moves.or(is_new.then(|| "the verdict changed".into()))?;
        let text = format!("The trend has not settled: with the last {step}, {moves}. Try {flag}.");
        Some(Objection(
            Doubt::Unsettled,
            text,
            !is_proved && (is_new || self.overturns(reading, score, draws)),
        ))
    }

    fn seeds(&self, reading: Kind) -> Option<Objection> {
        let (seeds, seat) = (&self.top().seeds, self.top().favourite());
        let range = |name: String, all: Vec<Estimate>| {
            let (low, high) = all.into_iter().minmax_by(|a, b| a.mean.total_cmp(&b.mean)).into_option()?;
            let text = format!("{name} runs from {} to {}", percent(low.mean), percent(high.mean));
            high.minus(low).excludes(0.0).then_some(text)
        };
        let scores = seeds.iter().map(|seed| seed.seats[seat]).collect();
        let range = range(format!("the {} seat's score", SEATS[seat]), scores)
            .or_else(|| range("the draw rate".into(), seeds.iter().map(|seed| seed.draw_rate).collect()))?;
        let text = format!("The players differ by more than chance: {range}. Give more --seeds or --rounds.");
        let is_fatal =
            seeds.iter().any(|seed| self.overturns(reading, seed.seats[seat].mean, seed.draw_rate.mean));
        Some(Objection(Doubt::SeedsDiffer, text, is_fatal))
    }

    fn cap(&self) -> Option<Objection> {
        let capped =
            *self.top().draw_causes.get(&Ending::TurnLimit.to_string())? as f64 / self.top().games as f64;
        let text =
            format!("{} of the games were cut off at the turn limit, and count as draws.", percent(capped));
        (capped >= 0.1).then_some(Objection(Doubt::TurnLimit, text, false))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::figures::samples::{FIRST, SECOND, level, tally};

    fn judge(below: &Level, top: &Level, exact: Option<&str>) -> (String, Vec<Doubt>) {
        let (verdict, warnings) = Evidence {
            levels: &[below, below, top].map(Level::clone),
            against_random: None,
            missed_wins: 0.0,
            exact,
        }
        .judge();
        (verdict.headline(), warnings.iter().map(|warning| warning.kind).collect())
    }

    #[test]
    fn steady_figures_get_their_verdict() {
        for (results, expected) in [
            ([140, 10, 50], "favours the first seat"),
            ([50, 10, 140], "favours the second seat"),
            ([95, 10, 95], "even"),
            ([5, 190, 5], "drawish"),
            ([50, 100, 50], "not enough evidence"),
            ([6, 0, 4], "not enough evidence"),
        ] {
            assert_eq!(
                judge(&tally(results), &tally(results), None),
                (expected.into(), vec![]),
                "{results:?}"
            );
        }
    }

    #[test]
    fn a_trend_withholds_only_a_verdict_that_it_would_overturn() {
        let judge = |below, top| judge(&tally(below), &tally(top), None);
        assert_eq!(
            judge([140, 0, 60], [180, 0, 20]),
            ("favours the first seat".into(), vec![Doubt::Unsettled])
        );
        assert_eq!(judge([170, 0, 30], [130, 0, 70]), ("not enough evidence".into(), vec![Doubt::Unsettled]));
        assert_eq!(
            judge([160, 20, 20], [120, 70, 10]),
            ("not enough evidence".into(), vec![Doubt::Unsettled])
        );
    }

    #[test]
    fn even_play_must_stay_so_as_the_players_grow() {
        let kind = |levels: &[[usize; 3]]| {
            let levels = levels.iter().copied().map(tally).collect_vec();
            Evidence { levels: &levels, against_random: None, missed_wins: 0.0, exact: None }.judge().0.kind
        };
        let even = [98, 10, 92];
        assert_eq!(kind(&[[60, 10, 130], even, even, even]), Kind::Even);
        let unsure: [&[_]; 3] = [&[even, even], &[[70, 10, 120], even, even], &[even, even, [70, 60, 70]]];
        assert!(unsure.into_iter().all(|levels| kind(levels) == Kind::NotEnoughEvidence));
    }

    #[test]
    fn prepared_play_must_have_given_its_verdict_before_the_last_doubling() {
        let round = |results| Level { book: Some(1), ..tally(results) };
        let (level, ahead) = (round([100, 0, 100]), round([118, 0, 82]));
        assert_eq!(judge(&level, &ahead, None), ("not enough evidence".into(), vec![Doubt::Unsettled]));
        assert_eq!(judge(&ahead, &ahead, None).0, "favours the first seat");
    }

    #[test]
    fn a_weak_player_gives_no_verdict() {
        let (mut top, weak) =
            (tally([140, 10, 50]), ("not enough evidence".to_string(), vec![Doubt::WeakPlayer]));
        assert_eq!(judge(&top, &top, Some("draw")), weak);
        assert_eq!(judge(&top, &top, Some("first")).0, "favours the first seat");
        let odds = Odds { against: "random".into(), games: 24, score: 0.6, interval: [0.4, 0.8] };
        for (against_random, missed_wins) in [(Some(&odds), 0.0), (None, 0.1)] {
            let (verdict, _) =
                Evidence { levels: &[top.clone()], against_random, missed_wins, exact: None }.judge();
            assert_eq!(verdict.kind, Kind::NotEnoughEvidence);
        }
        top.unforeseen_losses = Some(Estimate { mean: 0.5, interval: [0.4, 0.6] });
        assert_eq!(judge(&top, &top, None), weak);
    }

    #[test]
    fn the_solver_vouches_for_a_few_games_that_bear_it_out() {
        let top = tally([2, 0, 0]);
        assert_eq!(judge(&top, &top, None).0, "not enough evidence");
        assert_eq!(judge(&top, &top, Some("first")).0, "favours the first seat");
        assert_eq!(judge(&top, &top, Some("second")).0, "not enough evidence");
    }

    #[test]
    fn two_lopsided_networks_do_not_make_an_even_game() {
        let top = level([FIRST, SECOND].repeat(200), 2);
        assert_eq!(judge(&top, &top, None), ("not enough evidence".into(), vec![Doubt::SeedsDiffer]));
    }
}
