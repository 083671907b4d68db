//! The tactics of every game of two players, against a minimax that knows only the legal actions.

use fastrand::Rng;
use moku_games::{Action, Game, Outcome, Tactic, Variant, catalogue};
use moku_search::{Evaluator, Limits, Rollouts, Search, SearchParams};

/// `None` once its actions are spent.
struct Minimax {
    actions_left: u32,
    spare: Vec<(Game, Vec<Action>)>,
}

impl Minimax {
    fn new(actions: u32) -> Self {
        Self { actions_left: actions, spare: Vec::new() }
    }

    /// Whether `seat` wins by the end of so many of its `turns`.
    fn wins(&mut self, game: &Game, seat: usize, turns: u32) -> Option<bool> {
        if let Some(outcome) = game.outcome() {
            return Some(outcome == Outcome::Win(seat as u8));
        }
        let attacks = game.seat() == seat;
        if turns == 0 {
            return Some(false);
        }
        let (mut child, mut actions) = self.spare.pop().unwrap_or_else(|| (game.clone(), Vec::new()));
        game.fill_legal(&mut actions);
        let mut answer = !attacks;
        for &action in &actions {
            self.actions_left = self.actions_left.checked_sub(1)?;
            child.clone_from(game);
            child.play_unchecked(action);
            let spent = u32::from(attacks && child.plies() != game.plies());
            if self.wins(&child, seat, turns - spent)? == attacks {
                answer = attacks;
                break;
            }
        }
        self.spare.push((child, actions));
        Some(answer)
    }

    /// Whether `seat` wins within so many actions by following the tactics, whatever the other seat does.
    fn confirms(&mut self, game: &Game, seat: usize, length: u16) -> Option<bool> {
        if let Some(outcome) = game.outcome() {
            return Some(outcome == Outcome::Win(seat as u8));
        } else if length == 0 {
            return Some(false);
        }
        let mut actions = game.legal();
        if game.seat() == seat {
            self.actions_left = self.actions_left.checked_sub(20)?;
            let hint = [(0, false), (0, true), (60, false), (1000, false)].into_iter().find_map(
                |(nodes, is_thorough)| match tactics(game, nodes, is_thorough).0 {
                    Tactic::Win(action, within) if within <= length => Some(action),
                    _ => None,
                },
            );
            hint.into_iter().for_each(|action| actions = vec![action]);
        }
        for action in actions {
            self.actions_left = self.actions_left.checked_sub(1)?;
            if self.confirms(&after(game, action), seat, length - 1)? == (game.seat() == seat) {
                return Some(game.seat() == seat);
            }
        }
        Some(game.seat() != seat)
    }
}

fn tactics(game: &Game, nodes: u32, is_thorough: bool) -> (Tactic, Vec<Action>) {
    let mut kept = Vec::new();
    match game.clone().tactics(nodes, &mut kept) {
        Tactic::Open if is_thorough => (game.thorough_tactics(500_000, &mut kept), kept),
        tactic => (tactic, kept),
    }
}

fn after(game: &Game, action: Action) -> Game {
    let mut next = game.clone();
    next.try_play(action).unwrap_or_else(|error| panic!("{}: {error}\n{game}", game.variant()));
    next
}

/// The last positions of a game of crowded play, in which wins at once are taken and most threats are met.
fn last_positions(variant: &Variant, rng: &mut Rng) -> Vec<Game> {
    let (mut games, mut played) = (vec![Game::new(variant)], Vec::new());
    while let Some(game) = games.last().filter(|game| game.outcome().is_none() && played.len() < 600) {
        let mut actions = Vec::new();
        let tactic = match game.clone().tactics(0, &mut actions) {
            Tactic::Open if actions.len() <= 64 => game.thorough_tactics(300, &mut actions),
            tactic => tactic,
        };
        let action = match tactic {
            Tactic::Win(action, _) | Tactic::Loss(action, _) => action,
            Tactic::Open => {
                let near =
                    variant.nearness(played.iter().rev().take(6).copied(), |square| (1.0 + square).powi(-2));
                let tickets = actions.iter().map(|&action| (near(action) / -rng.f32().ln(), action));
                tickets.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1
            }
        };
        played.push(action);
        games.push(after(game, action));
    }
    let end = games.pop().unwrap().plies();
    games.retain(|game| game.plies() + 5 >= end);
    games
}

#[derive(Debug, Default)]
struct Counts {
    wins_in_two: u32,
    unproved: u32,
    verdicts: u32,
    dropped: u32,
}

fn check(game: &Game, effort: u32, rng: &mut Rng, counts: &mut Counts) {
    let (seat, name) = (game.seat(), game.variant());
    let (tactic, kept) = tactics(game, [0, 60, 1000][rng.usize(..3)], rng.bool());
    let claim = match tactic {
        Tactic::Win(action, length) => Some((after(game, action), seat, length - 1)),
        Tactic::Loss(action, length) => {
            assert!(game.legal().contains(&action), "{name}\n{game}");
            Some((game.clone(), 1 - seat, length))
        }
        Tactic::Open => None,
    };
    if let Some(holds) =
        claim.and_then(|(game, winner, length)| Minimax::new(effort).confirms(&game, winner, length))
    {
        assert!(holds, "{name}: {tactic:?} is false\n{game}");
        counts.verdicts += 1;
    }
    if tactic == Tactic::Open && !name.is_plain_placement() {
        let dropped = game.legal().into_iter().filter(|action| !kept.contains(action));
        for action in rng.choose_multiple(dropped, 3) {
            // A turn of several placements may still put the stone that helps after this one.
            let mut next = after(game, action);
            while next.outcome().is_none() && next.seat() == seat {
                let others =
                    next.legal().into_iter().filter(|other| next.lifted().is_some() || !kept.contains(other));
                let Some(other) = rng.choice(others.collect::<Vec<_>>()) else { break };
                next = after(&next, other);
            }
            let is_over = next.outcome().is_some() || next.seat() != seat;
            if let Some(loses) = is_over.then(|| Minimax::new(effort).confirms(&next, 1 - seat, 8)).flatten()
            {
                assert!(loses, "{name}: {} holds\n{game}", name.name(action));
                counts.dropped += u32::from(loses);
            }
        }
    }
    let mut minimax = Minimax::new(effort);
    if minimax.wins(game, seat, 1) == Some(false) && minimax.wins(game, seat, 2) == Some(true) {
        let mut search = Search::new(game, SearchParams::for_rollouts(), 1 << 20, 1);
        let rollouts: Box<dyn Evaluator> = Box::new(Rollouts::new(1));
        search.think(game, &mut [rollouts], &Limits::simulations(16), &mut |_| {});
        counts.wins_in_two += 1;
        if !search.proof().is_some_and(|proof| proof.wins_for(seat)) {
            println!("{name}: unproved\n{game}");
            counts.unproved += 1;
        }
    }
}

/// The game on a board that the minimax can search, if its own is too large for turns of several moves.
fn within_reach(variant: Variant) -> Variant {
    let (mut game, mut turns) = (Game::new(&variant), 1);
    while game.plies() < 4 && game.outcome().is_none() {
        let legal = game.legal();
        turns *= if game.plies() == 3 { legal.len() } else { 1 };
        game.play_unchecked(legal[legal.len() / 2]);
    }
    let smaller = || variant.with_board(7, 7).or_else(|_| variant.with("size", "4")).ok();
    (turns > 1000).then(smaller).flatten().unwrap_or(variant)
}

fn check_catalogue(games: usize, effort: u32) -> Counts {
    let mut all = Counts::default();
    let only = std::env::var("MOKU_GAME").ok();
    for entry in
        catalogue().filter(|entry| only.as_ref().is_none_or(|only| only.split(' ').any(|id| id == entry.id)))
    {
        let variant = within_reach(entry.id.parse::<Variant>().unwrap().without_opening());
        let (mut rng, mut counts) = (Rng::with_seed(1), Counts::default());
        for _ in (0..games).filter(|_| variant.seats() == 2) {
            last_positions(&variant, &mut rng)
                .iter()
                .for_each(|game| check(game, effort, &mut rng, &mut counts));
        }
        println!("{variant}: {counts:?}");
        all.wins_in_two += counts.wins_in_two;
        all.unproved += counts.unproved;
        all.verdicts += counts.verdicts;
        all.dropped += counts.dropped;
    }
    println!("{all:?}");
    all
}

#[test]
fn verdicts_hold_and_a_small_search_proves_every_win_in_two_turns() {
    let counts = check_catalogue(2, 15_000);
    assert!(
        counts.unproved == 0 && counts.wins_in_two > 50 && counts.verdicts > 200 && counts.dropped > 50,
        "{counts:?}"
    );
}

#[test]
#[ignore = "takes minutes"]
fn the_same_on_many_more_positions() {
    assert_eq!(check_catalogue(4, 300_000).unproved, 0);
}

/// In each the other seat threatens to win, and a turn that is easily overlooked wins first or holds.
const NOT_LOST: [&str; 3] = [
    r#"schedule = "2"
board = { size = 7 }
goal = { kind = "line", length = 4 }
ending = { tested = "turn" }
start = [{ piece = "black", cells = "a1 b1 c1" }, { piece = "white", cells = "e1 a4 b4 c4 a7 b7 c7" }]"#,
    r#"board = { size = 4 }
goal = { kind = "line", length = 3 }
start = [{ piece = "black", cells = "a1 b1" }, { piece = "white", cells = "a3 b3 a4 b4" }, { piece = "neutral", cells = "a2 b2 d1 d2 d3 d4" }]
[[turn]]
when = { colour = "black" }
steps = [{ piece = "own", restrictions = [{ kind = "zone", inside = "c2" }] }, { restrictions = [{ kind = "zone", outside = "c2" }] }]
[[turn]]
when = { colour = "white" }"#,
    r#"board = { size = 5 }
goal = { kind = "line", length = 3 }
hand = { own = [1, 5] }
start = [{ piece = "white", cells = "a1 b1" }]
[[turn]]
when = { colour = "black" }
piece = ["own", "neutral"]
times = 2
restrictions = [{ kind = "zone", outside = "c1", when = { hand = "some" } }]
[[turn]]
when = { colour = "white" }"#,
];

#[test]
fn no_turn_is_overlooked_that_has_a_spare_move_or_an_order() {
    for text in NOT_LOST {
        let game = Game::new(&Variant::from_toml(text).unwrap());
        assert_eq!(Minimax::new(1_000_000).wins(&game, 1, 1), Some(false), "{text}");
        for is_thorough in [false, true] {
            assert!(!matches!(tactics(&game, 60, is_thorough).0, Tactic::Loss(..)), "{text}");
        }
    }
}

#[test]
fn a_reply_may_force_a_move_that_spoils_an_exact_line() {
    let game = Game::new(&Variant::from_toml(r#"board = { size = 7 }
goal = { kind = "line", length = 3, exact = true }
start = [{ piece = "black", cells = "d1" }, { piece = "white", cells = "a1 b1 e2" }]
[[turn]]
when = { colour = "black" }
do = "leap"
offset = [1, 2]
[[turn]]
when = { colour = "white" }
steps = [{ do = "leap", offset = [1, 2] }, { do = "place", if_possible = true, label = "put", restrictions = [{ kind = "zone", inside = "d1" }] }]"#).unwrap());
    assert_eq!(Minimax::new(1_000_000).wins(&game, 1, 1), Some(false));
    assert!(!matches!(tactics(&game, 60, true).0, Tactic::Loss(..)));
}

#[test]
fn a_turn_of_many_moves_ends_the_tactics_when_their_trials_are_spent() {
    let game = Game::new(
        &Variant::from_toml(
            r#"board = { size = 9 }
goal = { kind = "line", length = 8, at_once = 8 }
turn = { times = 40, optional = true }"#,
        )
        .unwrap(),
    );
    assert_eq!(tactics(&game, 1000, true), (Tactic::Open, game.legal()));
}
