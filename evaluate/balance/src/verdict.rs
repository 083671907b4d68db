//! From figures to a verdict in plain words, with the reasons to doubt it.

use itertools::Itertools;
use moku_arena::Estimate;
use moku_games::Ending;
use serde::{Deserialize, Serialize};

use crate::figures::{Level, Odds};
use crate::words::{SEATS, percent, percent_within, perfect_play};

/// A seat is favoured if it scores this much above a fair share.
const FAVOURED: f64 = 0.05;
/// Play is even if no seat can be further than this from a fair share.
const EVEN: f64 = 0.10;
/// Play is drawish above this share of draws.
const DRAWISH: f64 = 0.5;
/// Games bear the solver out if this share of them end as it says.
const AS_PROVED: f64 = 0.9;
/// A smaller change from one budget to the next is no trend, however sure.
const LEAST_TREND: f64 = 0.03;
/// A verdict must outlast this many more steps of a trend.
const STEPS_AHEAD: f64 = 2.0;
/// A player is too weak if more of its losses than this come unseen.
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

/// What variants are ranked by, the least first. Draws and weak play shrink any lead, so they come after all else.
pub fn unfairness(lead: f64, draw_rate: f64, is_weak: bool) -> f64 {
    lead + f64::from(draw_rate >= DRAWISH) + 2.0 * f64::from(is_weak)
}

/// All that a verdict rests on.
pub struct Evidence<'a> {
    /// At the highest budget.
    pub top: &'a Level,
    /// At the budget before.
    pub below: Option<&'a Level>,
    pub against_random: Option<&'a Odds>,
    /// The solver's value.
    pub exact: Option<&'a str>,
}

/// A warning, and whether the verdict falls with it.
struct Objection(Doubt, String, bool);

impl Evidence<'_> {
    pub fn judge(&self) -> (Verdict, Vec<Warning>) {
        let (top, reading) = (self.top, self.reading());
        let objections =
            [self.weakness(reading), self.repeats(), self.trend(reading), self.seeds(reading), self.cap()];
        let objections = objections.into_iter().flatten().collect_vec();
        let fatal = objections.iter().find(|objection| objection.2).map(|objection| objection.0);
        let seat = SEATS[top.favourite()];
        let (score, draws) = (percent_within(top.seats[top.favourite()].estimate()), percent(top.draw_rate));
        let both = format!("the {seat} seat scores {score}, with {draws} draws");
        let (kind, mut text) = match (reading, fatal) {
            (_, Some(doubt)) => {
                let reason = match doubt {
                    Doubt::WeakPlayer => "the player is too weak to speak for the game",
                    Doubt::SeedsDiffer => "the networks disagree",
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
        text.extend(self.exact.map(|value| format!(" Perfect play is {}.", perfect_play(value))));
        let warnings =
            objections.into_iter().map(|Objection(kind, text, _)| Warning { kind, text }).collect();
        (Verdict { kind, seat: (kind == Kind::Favours).then_some(seat), text }, warnings)
    }

    /// What the highest budget says, taken at face value.
    fn reading(&self) -> Kind {
        let (top, lead) = (self.top, self.top.lead());
        let is_level =
            top.seats.iter().flat_map(|seat| seat.interval).all(|end| (end - top.par()).abs() <= EVEN);
        // A tiny game has too few lines for a narrow interval, but the solver can vouch for them.
        let is_proved = |value: &str, rate: f64| self.exact == Some(value) && rate >= AS_PROVED;
        let favourite = &top.seats[top.favourite()];
        if top.draw_interval[0] > DRAWISH || is_proved("draw", top.draw_rate) {
            Kind::Drawish
        } else if lead.interval[0] > 0.0 && lead.mean >= FAVOURED
            || is_proved(&favourite.name, favourite.win_rate)
        {
            Kind::Favours
        } else if is_level && top.draw_interval[1] < DRAWISH {
            Kind::Even
        } else {
            Kind::NotEnoughEvidence
        }
    }

    /// Whether such a score of the favourite seat and such a draw rate would speak against the reading.
    fn overturns(&self, reading: Kind, score: f64, draws: f64) -> bool {
        let lead = score - self.top.par();
        match reading {
            Kind::Favours => lead < FAVOURED || draws > DRAWISH.max(self.top.draw_rate),
            Kind::Even => lead.abs() > EVEN || draws > DRAWISH,
            Kind::Drawish => draws < DRAWISH,
            Kind::NotEnoughEvidence => false,
        }
    }

    fn weakness(&self, reading: Kind) -> Option<Objection> {
        let top = self.top;
        let found = match reading {
            Kind::Favours => Some(SEATS[top.favourite()]),
            Kind::Drawish => Some("draw"),
            Kind::Even => Some(""),
            Kind::NotEnoughEvidence => None,
        };
        let agrees = found.zip(self.exact).map(|(found, exact)| found == exact);
        let unforeseen = top.unforeseen_losses.filter(|losses| losses.interval[0] > MOST_UNFORESEEN);
        // Halfway from an even share to a clean sweep.
        let feeble = self.against_random.filter(|odds| odds.score < (1.0 + top.par()) / 2.0);
        let sign = if top.budget.is_none() {
            "it moves at random".into()
        } else if agrees == Some(true) {
            return None;
        } else if let (Some(false), Some(exact)) = (agrees, self.exact) {
            format!("the solver proves {}, which its games do not show", perfect_play(exact))
        } else if let Some(losses) = unforeseen {
            format!(
                "in {} of the games that were won, the loser saw no danger at its last move",
                percent(losses.mean)
            )
        } else {
            format!("it scores only {} against random moves", percent(feeble?.score))
        };
        let advice = if top.budget.is_some() {
            "Raise the budgets, or give a longer --train-for and a new --out"
        } else {
            "Leave out --player"
        };
        let text = format!("The player is too weak: {sign}. {advice}.");
        Some(Objection(Doubt::WeakPlayer, text, true))
    }

    fn repeats(&self) -> Option<Objection> {
        let Level { games, distinct_games, effective_games, .. } = *self.top;
        let text = format!(
            "Games repeat: {distinct_games} of {games} are distinct up to symmetry, and all are worth \
             {effective_games:.0} independent ones. The intervals allow for that."
        );
        (effective_games < games as f64 / 2.0).then_some(Objection(Doubt::Repeats, text, false))
    }

    fn trend(&self, reading: Kind) -> Option<Objection> {
        let (top, seat) = (self.top, self.top.favourite());
        let Some(below) = self.below else {
            let text = "With one budget there is no telling how the figures change with strength.";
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
        let moves = Some(moves.format(" and ").to_string()).filter(|moves| !moves.is_empty())?;
        let text = format!(
            "The trend has not settled: with the last rise in budget, {moves}. Try higher --budgets."
        );
        Some(Objection(Doubt::Unsettled, text, self.overturns(reading, score, draws)))
    }

    fn seeds(&self, reading: Kind) -> Option<Objection> {
        let (seeds, seat) = (&self.top.seeds, self.top.favourite());
        let range = |name: String, all: Vec<Estimate>| {
            let (low, high) = all.into_iter().minmax_by(|a, b| a.mean.total_cmp(&b.mean)).into_option()?;
            let text = format!("{name} runs from {} to {}", percent(low.mean), percent(high.mean));
            high.minus(low).excludes(0.0).then_some(text)
        };
        let scores = seeds.iter().map(|seed| seed.seats[seat]).collect();
        let range = range(format!("the {} seat's score", SEATS[seat]), scores)
            .or_else(|| range("the draw rate".into(), seeds.iter().map(|seed| seed.draw_rate).collect()))?;
        let text = format!(
            "The networks differ by more than chance: {range}. The intervals leave that out; train for longer, or \
             more --seeds."
        );
        let is_fatal =
            seeds.iter().any(|seed| self.overturns(reading, seed.seats[seat].mean, seed.draw_rate.mean));
        Some(Objection(Doubt::SeedsDiffer, text, is_fatal))
    }

    fn cap(&self) -> Option<Objection> {
        let capped =
            *self.top.draw_causes.get(&Ending::TurnLimit.to_string())? as f64 / self.top.games as f64;
        let text =
            format!("{} of the games were cut off at the turn limit, and count as draws.", percent(capped));
        (capped >= 0.1).then_some(Objection(Doubt::TurnLimit, text, false))
    }
}

#[cfg(test)]
mod tests {
    use moku_engine::Budget;
    use moku_games::Variant;

    use super::*;
    use crate::facts::Facts;
    use crate::play::Trace;

    const FIRST: &str = "a1 a2 b1 b2 c1";
    const SECOND: &str = "a1 a2 b1 b2 a3 c2";
    const DRAW: &str = "a1 b2 c3 b1 b3 a3 c1 c2 a2";

    /// Games that count as distinct. The networks take them in turn.
    fn level(results: impl IntoIterator<Item = &'static str>, networks: usize) -> Level {
        let variant: Variant = "tic-tac-toe".parse().unwrap();
        let game = |(moves, number)| {
            let actions = variant.parse_moves(moves).unwrap();
            let trace = Trace { scores: vec![Vec::new(); actions.len()], actions, ..Trace::default() };
            Facts { cluster: (number, 0), ..Facts::of(&variant, &[0], trace).unwrap() }
        };
        let games = results.into_iter().zip(0..).map(game).collect_vec();
        Level::of(&variant, Some(Budget::Simulations(64)), &games, networks).unwrap()
    }

    fn tally([first, draws, second]: [usize; 3]) -> Level {
        level([vec![FIRST; first], vec![DRAW; draws], vec![SECOND; second]].concat(), 1)
    }

    fn judge(below: &Level, top: &Level, exact: Option<&str>) -> (String, Vec<Doubt>) {
        let (verdict, warnings) = Evidence { top, below: Some(below), against_random: None, exact }.judge();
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
    fn a_weak_player_gives_no_verdict() {
        let (mut top, weak) =
            (tally([140, 10, 50]), ("not enough evidence".to_string(), vec![Doubt::WeakPlayer]));
        assert_eq!(judge(&top, &top, Some("draw")), weak);
        assert_eq!(judge(&top, &top, Some("first")).0, "favours the first seat");
        let odds = Odds { against: "random".into(), games: 24, score: 0.6, interval: [0.4, 0.8] };
        let (verdict, _) =
            Evidence { top: &top, below: None, against_random: Some(&odds), exact: None }.judge();
        assert_eq!(verdict.kind, Kind::NotEnoughEvidence);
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
