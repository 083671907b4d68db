//! The result of a match, as JSON and as text.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use itertools::Itertools;
use moku_base::{row, table};
use moku_games::Outcome;
use serde::Serialize;

use crate::evidence::{Series, elo_text};
use crate::forfeit::Fault;
use crate::played::Played;
use crate::pool::Pool;
use crate::setup::Games;
use crate::sprt::SprtState;
use crate::{Evidence, Match};

/// Times are unequal if a player's mean exceeds what it was given by this factor and this much more, which
/// covers pipes and the end of a search.
const TIME_SLACK: (f64, f64) = (1.1, 2.0);
/// With fewer games, one seat may win all by chance.
const LEAST_LOPSIDED_GAMES: usize = 10;

/// Results from one player's side. Those that are unknown for lack of games are `None`.
#[derive(Serialize)]
struct Tally {
    wins: usize,
    draws: usize,
    losses: usize,
    score: Option<f64>,
    elo: Option<f64>,
    elo_interval: Option<[f64; 2]>,
}

impl Tally {
    /// A draw is shared among `table_size` players.
    fn of(half_points: impl Iterator<Item = usize>, table_size: usize, elo: Option<(f64, [f64; 2])>) -> Self {
        let mut counts = [0; 3];
        half_points.for_each(|points| counts[points] += 1);
        let ([losses, draws, wins], games) = (counts, counts.iter().sum::<usize>());
        let score = (games > 0).then(|| (wins as f64 + draws as f64 / table_size as f64) / games as f64);
        let (elo, elo_interval) = elo.unzip();
        Self { wins, draws, losses, score, elo, elo_interval }
    }

    fn score_text(&self) -> String {
        self.score.map_or("-".into(), |score| format!("{:.1}%", 100.0 * score))
    }

    fn elo_text(&self) -> String {
        self.elo.zip(self.elo_interval).map_or("-".into(), elo_text)
    }
}

/// Two players' games, seen from the first.
#[derive(Serialize)]
struct Encounter {
    #[serde(flatten)]
    tally: Tally,
    score_interval: [f64; 2],
    #[serde(flatten)]
    evidence: Evidence,
}

#[derive(Serialize)]
struct Pairing {
    first: usize,
    second: usize,
    #[serde(flatten)]
    encounter: Encounter,
}

#[derive(Serialize)]
pub(crate) struct Row {
    pub player: String,
    games: usize,
    /// Its Elo is the lead over the first player.
    #[serde(flatten)]
    tally: Tally,
    pub forfeits: usize,
    pub mean_move_ms: f64,
    /// Unless its budget is not a time.
    given_move_ms: Option<f64>,
}

#[derive(Serialize)]
struct Forfeit {
    game: usize,
    player: usize,
    #[serde(flatten)]
    fault: Fault,
}

/// What a match found. Players and games are numbered from 1.
#[derive(Serialize)]
pub struct Standings {
    game: String,
    #[serde(skip)]
    title: String,
    players: Vec<String>,
    seed: u64,
    games: usize,
    distinct_games: usize,
    adjudicated_games: usize,
    interrupted: bool,
    /// Only for two players.
    #[serde(flatten)]
    encounter: Option<Encounter>,
    forfeits: Vec<usize>,
    forfeit_reasons: Vec<Forfeit>,
    mean_move_ms: Vec<f64>,
    pub(crate) unequal_times: bool,
    /// What a reader of the result must know.
    pub warnings: Vec<String>,
    seat_wins: Vec<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sprt: Option<SprtState>,
    pub(crate) table: Vec<Row>,
    pairings: Vec<Pairing>,
}

impl Standings {
    pub(crate) fn new(setup: &Match, games: &Games, interrupted: bool) -> Self {
        let (count, pairs) = (setup.players.len(), pairs_of(setup, games));
        let pool = Pool::fit(count, &pairs.iter().map(|(&(a, b), &pairs)| (a, b, pairs)).collect_vec());
        let games_of = |player| games.values().filter(|game| game.seats.contains(&player)).collect_vec();
        let by_player = (0..count).map(games_of).collect_vec();
        let between = |a: usize, b: usize| by_player[a].iter().filter(move |game| game.seats.contains(&b));
        let encounter = |a, b| {
            let evidence = pairs.get(&(a, b)).copied().unwrap_or_default();
            let points = between(a, b).map(|game| against(game, a, b));
            let tally = Tally::of(points, 2, (evidence.worth > 0.0).then(|| evidence.elo()));
            Encounter { tally, score_interval: evidence.score_interval(), evidence }
        };
        let row = |player: usize| {
            let is_rated = pairs.keys().any(|&(a, b)| a == player || b == player);
            let elo = is_rated.then(|| match (count, player) {
                (2, 1) => {
                    let (elo, [low, high]) = pairs[&(0, 1)].elo();
                    (0.0 - elo, [-high, -low])
                }
                _ => pool.lead(player, 0),
            });
            Row::of(setup, player, &by_player[player], elo)
        };
        let table = (0..count).map(row).collect_vec();
        let met = (0..count).tuple_combinations().filter(|&(a, b)| between(a, b).next().is_some());
        let forfeit = |(number, game): (&usize, &Played)| {
            let (player, fault) = game.forfeit.clone()?;
            Some(Forfeit { game: number + 1, player: player + 1, fault })
        };
        let wins_of = |seat| games.values().filter(|game| game.outcome == Outcome::Win(seat)).count();
        let distinct_games = games.values().map(|game| game.key(&setup.variant)).unique().count();
        let seat_wins: Vec<_> = (0..setup.variant.seats() as u8).map(wins_of).collect();
        let mut warnings: Vec<_> = table.iter().filter_map(Row::overtime).collect();
        let unequal_times = !warnings.is_empty();
        if distinct_games < games.len() {
            warnings.push(format!(
                "only {distinct_games} of the {} games are distinct up to symmetry, and a repeat adds nothing to an interval",
                games.len()
            ));
        }
        if games.len() >= LEAST_LOPSIDED_GAMES && seat_wins.contains(&games.len()) {
            warnings.push("one seat won every game, so these starts cannot tell the players apart".into());
        }
        Self {
            game: setup.variant.to_string(),
            title: setup.variant.title(),
            players: table.iter().map(|row| row.player.clone()).collect(),
            seed: setup.seed,
            games: games.len(),
            distinct_games,
            adjudicated_games: games.values().filter(|game| game.is_adjudicated).count(),
            interrupted,
            encounter: (count == 2).then(|| encounter(0, 1)),
            forfeits: table.iter().map(|row| row.forfeits).collect(),
            mean_move_ms: table.iter().map(|row| row.mean_move_ms).collect(),
            unequal_times,
            warnings,
            seat_wins,
            sprt: setup.sprt.map(|sprt| sprt.state(pairs.get(&(0, 1)).copied().unwrap_or_default())),
            pairings: met
                .map(|(a, b)| Pairing { first: a + 1, second: b + 1, encounter: encounter(a, b) })
                .collect(),
            forfeit_reasons: games.iter().filter_map(forfeit).collect(),
            table,
        }
    }

    /// The first player's pairs in a match of two.
    pub fn evidence(&self) -> Evidence {
        self.encounter.as_ref().map(|encounter| encounter.evidence).unwrap_or_default()
    }
}

impl Row {
    /// From the `games` in which `player` had a seat.
    fn of(setup: &Match, player: usize, games: &[&Played], elo: Option<(f64, [f64; 2])>) -> Self {
        let moves: f64 = games.iter().map(|game| f64::from(game.effort[player].0)).sum();
        let seconds = games.iter().fold(0.0, |sum, game| sum + game.effort[player].1);
        let of_turns = setup.players[player].time_budget(setup.time.game.is_some());
        let clock = setup.time.game.filter(|_| moves > 0.0);
        let of_clock = clock.map(|clock| clock.mul_f64(games.len() as f64 / moves) + setup.time.increment);
        let points = games.iter().map(|game| game.half_points(player));
        Self {
            player: setup.players[player].name().into(),
            games: games.len(),
            tally: Tally::of(points, setup.schedule().table_size(), elo),
            forfeits: games
                .iter()
                .filter_map(|game| game.forfeiter())
                .filter(|&(by, _)| by == player)
                .count(),
            mean_move_ms: 1e3 * seconds / moves.max(1.0),
            given_move_ms: of_turns.into_iter().chain(of_clock).min().map(|time| 1e3 * time.as_secs_f64()),
        }
    }

    fn overtime(&self) -> Option<String> {
        let Self { player, mean_move_ms, .. } = self;
        let given = self.given_move_ms.filter(|given| *mean_move_ms > given * TIME_SLACK.0 + TIME_SLACK.1)?;
        Some(format!("unequal times: {player} took {mean_move_ms:.0} ms a move, and was given {given:.0} ms"))
    }
}

/// The half points of `a` against `b`. If a third player wins, these two have drawn.
fn against(game: &Played, a: usize, b: usize) -> usize {
    (1 + game.half_points(a).cmp(&game.half_points(b)) as isize) as usize
}

/// Two games from one opening are a pair for two players if those have traded seats and all else is equal.
fn pairs_of(setup: &Match, games: &Games) -> BTreeMap<(usize, usize), Evidence> {
    let (mut series, orders) = (BTreeMap::new(), setup.schedule().orders());
    for (&number, game) in games {
        for (_, other) in games.range(number + 1..(number / orders + 1) * orders) {
            let changed = game.seats.iter().zip(&other.seats).filter(|(a, b)| a != b);
            let traded: HashSet<_> = changed.map(|(&a, &b)| (a.min(b), a.max(b))).collect();
            if let [&(a, b)] = traded.iter().collect::<Vec<_>>()[..] {
                let half_points = against(game, a, b) + against(other, a, b);
                setup.add_pair(series.entry((a, b)).or_default(), number, [game, other], half_points);
            }
        }
    }
    series.into_iter().map(|(players, series): (_, Series)| (players, series.evidence())).collect()
}

impl fmt::Display for Standings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { title, games, distinct_games, seed, .. } = self;
        let ending = if self.interrupted { ", interrupted" } else { "" };
        writeln!(f, "{title}: {games} games, {distinct_games} distinct, seed {seed}{ending}")?;
        let elo = if self.encounter.is_some() { "" } else { "Elo over player 1 [95%]" };
        let mut lines =
            vec![row!["#", "player", "wins", "draws", "losses", "score", "forfeits", "ms/move", elo]];
        let mut rows: Vec<_> = (1..).zip(&self.table).collect();
        if self.encounter.is_none() {
            rows.sort_by(|(_, a), (_, b)| {
                b.tally.elo.unwrap_or(f64::MIN).total_cmp(&a.tally.elo.unwrap_or(f64::MIN))
            });
        }
        for (place, Row { player, tally, forfeits, mean_move_ms, .. }) in rows {
            let (Tally { wins, draws, losses, .. }, score) = (tally, tally.score_text());
            let elo =
                self.encounter.is_none().then(|| if place == 1 { "0".into() } else { tally.elo_text() });
            let (elo, ms) = (elo.unwrap_or_default(), format!("{mean_move_ms:.1}"));
            lines.push(row![place, player, wins, draws, losses, score, forfeits, ms, elo]);
        }
        f.write_str(&table("><>>>>>>", lines))?;
        if let Some(Encounter { tally, evidence: Evidence { pairs, .. }, .. }) = &self.encounter {
            writeln!(f, "Elo of player 1: {} at 95%; pairs scoring 0 to 2: {:?}", tally.elo_text(), pairs.0)?;
        }
        if let Some(sprt) = &self.sprt {
            writeln!(f, "{sprt}")?;
        }
        if self.adjudicated_games > 0 {
            writeln!(f, "adjudicated: {} games", self.adjudicated_games)?;
        }
        writeln!(f, "wins by seat: {:?}", self.seat_wins)?;
        self.warnings.iter().try_for_each(|warning| writeln!(f, "{warning}"))
    }
}
