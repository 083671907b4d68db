//! The opening protocols, against scripts written from their rule texts.

mod support;

use std::collections::BTreeSet;

use fastrand::Rng;
use moku_base::is_input_error;
use moku_games::{Action, Button, Game, Outcome, UpcomingChoice, Variant, protocols};
use support::{after, cells, positions, random_game, variant};

/// Each step is the player who acts, a colon, and one of:
/// - `*`, `in5`, `out5`: places a stone anywhere, inside or outside the central 5x5;
/// - `black`, `white`, `more`, `ten`: presses that button, with `+more` or `+ten` if it is a third choice;
/// - `name3/12`: names 3 offers out of at most 12; `offer3`: offers 3 cells; `pick`: picks one.
///
/// The last column is the player who holds Black afterwards.
const SCRIPTS: &[(&str, &str, usize)] = &[
    ("free", "", 1),
    ("pie", "1:* 2:black", 2),
    ("pie", "1:* 2:white", 1),
    ("three-move-swap", "1:* 2:* 1:* 2:black", 2),
    ("three-move-swap", "1:* 2:* 1:* 2:white", 1),
    ("pro", "1:in1 2:* 1:out5", 1),
    ("long-pro", "1:in1 2:* 1:out7", 1),
    ("swap", "1:* 1:* 1:* 2:black", 2),
    ("swap", "1:* 1:* 1:* 2:white", 1),
    ("swap2", "1:* 1:* 1:* 2:black+more", 2),
    ("swap2", "1:* 1:* 1:* 2:white+more", 1),
    ("swap2", "1:* 1:* 1:* 2:more+more 2:* 2:* 1:black", 1),
    ("swap2", "1:* 1:* 1:* 2:more+more 2:* 2:* 1:white", 2),
    ("tarannikov", "1:in1 2:white 2:in3 1:black 1:in5 2:white 2:in7 1:black 1:in9 2:white", 1),
    ("tarannikov", "1:in1 2:black 1:in3 2:white 1:in5 2:black 1:in7 2:white 1:in9 2:black", 2),
    ("tarannikov", "1:in1 2:black 1:in3 2:black 2:in5 1:white 1:in7 2:black 2:in9 1:black", 1),
    ("n-rule", "1:in1 2:in5 1:* 2:white", 1),
    ("n-rule", "1:in1 2:in5 1:* 2:black 1:* 2:* 1:black", 1),
    ("n-rule", "1:in1 2:in5 1:* 2:black 1:* 2:* 1:white", 2),
    ("shape", "1:in3 2:in3 1:in3 2:in5 1:in5", 1),
    ("shape-1", "1:in3 1:in3 1:in3 2:in5 2:in5 1:black", 1),
    ("shape-1", "1:in3 1:in3 1:in3 2:in5 2:in5 1:white", 2),
    ("shape-2", "1:in7 1:in7 1:in7 2:black+more", 2),
    ("shape-2", "1:in7 1:in7 1:in7 2:white+more", 1),
    ("shape-2", "1:in7 1:in7 1:in7 2:more+more 2:in7 2:in7 1:white", 2),
    ("wagner", "1:* 2:* 1:* 2:* 1:*", 1),
    ("rif", "1:in1 1:in3 1:in5 2:white 2:* 1:offer2 2:pick", 1),
    ("rif", "1:in1 1:in3 1:in5 2:black 1:* 2:offer2 1:pick", 2),
    ("renju-survey", "1:in1 1:* 1:out5 2:black", 2),
    ("renju-survey", "1:in1 1:* 1:out5 2:white", 1),
    ("yamaguchi", "1:in1 1:in3 1:in5 1:name1/12 2:white 2:* 1:offer1 2:pick", 1),
    ("yamaguchi", "1:in1 1:in3 1:in5 1:name12/12 2:black 1:* 2:offer12 1:pick", 2),
    ("sakata", "1:in1 1:in3 1:in5 2:in7 2:in9 1:black", 1),
    ("sakata", "1:in1 1:in3 1:in5 2:in7 2:in9 1:white", 2),
    ("soosyrv-8", "1:in1 1:in3 1:in5 2:white 2:* 2:name8/8 1:black 1:offer8 2:pick", 1),
    ("soosyrv-8", "1:in1 1:in3 1:in5 2:white 2:* 2:name1/8 1:white 2:offer1 1:pick", 2),
    ("soosyrv-8", "1:in1 1:in3 1:in5 2:black 1:* 1:name3/8 2:black 2:offer3 1:pick", 2),
    ("soosyrv-8", "1:in1 1:in3 1:in5 2:black 1:* 1:name5/8 2:white 1:offer5 2:pick", 1),
    ("taraguchi-10", "1:in1 2:white 2:in3 1:black 1:in5 2:white 2:in7 1:black+ten 1:in9 2:white", 1),
    ("taraguchi-10", "1:in1 2:white 2:in3 1:black 1:in5 2:white 2:in7 1:black+ten 1:in9 2:black", 2),
    ("taraguchi-10", "1:in1 2:white 2:in3 1:white 2:in5 1:black 2:in7 1:white+ten 2:in9 1:white", 2),
    ("taraguchi-10", "1:in1 2:black 1:in3 2:black 2:in5 1:white 1:in7 2:white+ten 1:in9 2:black", 2),
    ("taraguchi-10", "1:in1 2:white 2:in3 1:black 1:in5 2:white 2:in7 1:ten+ten 1:offer10 2:pick", 1),
    ("taraguchi-10", "1:in1 2:black 1:in3 2:black 2:in5 1:white 1:in7 2:ten+ten 2:offer10 1:pick", 2),
];

/// Super-Sakata with the choice handed over from 0 to 5 times, and each colour then taken.
fn super_sakata_scripts() -> Vec<(&'static str, String, usize)> {
    let mut line = "1:in1 1:in3 1:in5 2:in7 2:in9".to_string();
    let mut scripts = Vec::new();
    for (player, third) in [(1, "+more"), (2, "+more"), (1, "+more"), (2, "+more"), (1, "+more"), (2, "")] {
        scripts.push(("super-sakata", format!("{line} {player}:black{third}"), player));
        scripts.push(("super-sakata", format!("{line} {player}:white{third}"), 3 - player));
        line += &format!(" {player}:more+more {player}:* {player}:*");
    }
    scripts
}

fn free_cells(game: &Game) -> Vec<Action> {
    let forbidden = game.forbidden();
    cells(game.variant())
        .filter(|&cell| game.colour_at(cell).is_none() && !forbidden.contains(&cell))
        .collect()
}

fn button(name: &str) -> Action {
    Action::from(match name {
        "black" => Button::TakeBlack,
        "white" => Button::TakeWhite,
        "more" => Button::PlaceMore,
        "ten" => Button::Offers(10),
        count => Button::Offers(count.parse().unwrap()),
    })
}

/// Checks that exactly `expected` is legal, and plays `chosen` or else any of it.
fn act(game: &mut Game, expected: &[Action], chosen: Option<Action>, rng: &mut Rng) {
    assert_eq!(game.legal(), expected, "\n{game}");
    let action = chosen.unwrap_or(expected[rng.usize(..expected.len())]);
    let (stones, is_stone) = (game.stone_count(), action.button().is_none() && !game.is_offering());
    game.try_play(action).unwrap();
    assert_eq!(game.stone_count(), stones + usize::from(is_stone));
    if is_stone {
        assert_eq!(game.colour_at(action), Some(stones % 2), "odd stones are black");
    }
}

/// The stones with a black one on `added`, in all eight orientations and wherever they lie.
fn shape(game: &Game, added: Option<Action>) -> [Vec<(i32, i32, usize)>; 8] {
    let stones = cells(game.variant()).filter_map(|cell| Some((cell, game.colour_at(cell)?)));
    let stones: Vec<_> = stones.chain(added.map(|cell| (cell, 0))).collect();
    let mut images = std::array::from_fn(|symmetry| {
        let turn = |&(cell, colour): &(Action, usize)| {
            let (x, y) = game.variant().coordinates(cell).unwrap();
            let (x, y) = (0..symmetry % 4).fold((x as i32, y as i32), |(x, y), _| (-y, x));
            if symmetry < 4 { (x, y, colour) } else { (y, x, colour) }
        };
        let mut image: Vec<_> = stones.iter().map(turn).collect();
        image.sort_unstable();
        image.iter().map(|&(x, y, colour)| (x - image[0].0, y - image[0].1, colour)).collect::<Vec<_>>()
    });
    images.sort_unstable();
    images
}

/// The cells on which a black stone makes a shape that no earlier offer makes.
fn fresh_offers(game: &Game) -> Vec<Action> {
    let offered: Vec<_> = game.offers().iter().map(|&offer| shape(game, Some(offer))).collect();
    free_cells(game).into_iter().filter(|&cell| !offered.contains(&shape(game, Some(cell)))).collect()
}

fn run_step(game: &mut Game, seat: usize, task: &str, rng: &mut Rng) {
    let number = |prefix: &str| task.strip_prefix(prefix).map(|number| number.parse::<usize>().unwrap());
    let is_inside = |cell: &Action, side: usize| {
        (cell.index() % 15).abs_diff(7).max((cell.index() / 15).abs_diff(7)) <= side / 2
    };
    let mut free = free_cells(game);
    if let Some(count) = number("offer") {
        for offered in 0..count {
            assert_eq!((game.seat(), game.is_offering(), game.offers().len()), (seat, true, offered));
            act(game, &fresh_offers(game), None, rng);
        }
    } else if task == "pick" {
        let offers = game.offers().to_vec();
        act(game, &offers, None, rng);
    } else if let Some((count, most)) = task.strip_prefix("name").and_then(|rest| rest.split_once('/')) {
        let buttons: Vec<_> = (1..=most.parse().unwrap()).map(|count| Button::Offers(count).into()).collect();
        act(game, &buttons, Some(button(count)), rng);
    } else if task == "*" || number("in").or(number("out")).is_some() {
        free.retain(|cell| number("in").is_none_or(|side| is_inside(cell, side)));
        free.retain(|cell| number("out").is_none_or(|side| !is_inside(cell, side)));
        act(game, &free, None, rng);
    } else {
        let mut names = task.split('+');
        let chosen = button(names.next().unwrap());
        assert_eq!(game.upcoming_choice(), Some(UpcomingChoice { seat, stones_before: 0 }));
        let buttons: Vec<_> = ["black", "white"].into_iter().chain(names).map(button).collect();
        act(game, &buttons, Some(chosen), rng);
    }
}

#[test]
fn every_protocol_follows_its_script() {
    let written = SCRIPTS.iter().map(|&(id, line, black)| (id, line.to_string(), black));
    let scripts: Vec<_> = written.chain(super_sakata_scripts()).collect();
    let scripted: BTreeSet<_> = scripts.iter().map(|script| script.0).collect();
    assert_eq!(scripted, protocols().iter().map(|protocol| protocol.id).collect());
    let mut rng = Rng::with_seed(1);
    for ((id, line, black), rules) in
        scripts.iter().flat_map(|script| [(script, "gomoku"), (script, "renju")])
    {
        let mut game = Game::new(&variant(&format!("{rules}:opening={id}")));
        let from_book = ["shape", "wagner"].contains(id);
        assert_eq!(game.variant().needs_book(), from_book);
        for step in line.split_whitespace() {
            let (player, task) = step.split_once(':').unwrap();
            let seat = player.parse::<usize>().unwrap() - 1;
            let state = (game.in_opening(), game.seat(), game.awaits_book());
            assert_eq!(state, (true, seat, from_book), "{id}: {step} of {line}");
            run_step(&mut game, seat, task, &mut rng);
        }
        assert!(!game.in_opening() && game.offers().is_empty() && game.upcoming_choice().is_none(), "{id}");
        assert_eq!((game.seat_of(0), game.colour_of(black - 1)), (black - 1, 0), "{id}: {line}");
        for _ in 0..2 {
            assert_eq!(game.seat(), (black - 1 + game.stone_count()) % 2, "{id}: {line}");
            run_step(&mut game, 0, "*", &mut rng);
        }
    }
}

#[test]
fn offers_are_never_symmetric() {
    // The four stones keep one mirror, a diagonal mirror, and nothing.
    let table = [("h9 h10", "h7", true), ("i9 j10", "g7", true), ("h9 j10", "h7", false)];
    let (variant, mut rng) = (variant("renju:opening=yamaguchi"), Rng::with_seed(2));
    for (second_and_third, fourth, is_symmetric) in table {
        let moves = format!("h8 {second_and_third} offers-12 take-white {fourth}");
        let mut game = Game::from_moves(&variant, &moves).unwrap();
        for offered in 1..12 {
            let fresh = fresh_offers(&game);
            act(&mut game, &fresh, None, &mut rng);
            assert!(game.legal().len() <= 221 - offered);
        }
        assert_eq!(game.legal().len() < 221 - 11, is_symmetric, "\n{game}");
    }
}

#[test]
fn offers_differ_as_shapes_about_every_axis_and_centre() {
    let (variant, mut rng) = (variant("renju:opening=rif"), Rng::with_seed(3));
    let (mut games, mut symmetric) = (vec![Game::new(&variant)], BTreeSet::new());
    for step in 0..5 {
        // The second step keeps h9 and i9, as the others are their images, and the fourth is a choice of colour.
        let is_kept = |&action: &Action| match step {
            1 => ["h9", "i9"].contains(&&*variant.name(action)),
            3 => action == button("white"),
            _ => true,
        };
        let children = |game: &Game| {
            game.legal().into_iter().filter(is_kept).map(|action| after(game, action)).collect::<Vec<_>>()
        };
        games = games.iter().flat_map(children).collect();
    }
    for game in games {
        let images = shape(&game, None);
        let is_symmetric = images[0] == images[1];
        if is_symmetric {
            symmetric.insert(game.symmetric_hash());
        }
        for _ in 0..if is_symmetric { 4 } else { usize::from(rng.u8(..50) == 0) } {
            let offered = after(&game, rng.choice(game.legal()).unwrap());
            assert_eq!(offered.legal(), fresh_offers(&offered), "\n{offered}");
        }
    }
    assert_eq!(symmetric.len(), 144);
}

#[test]
fn a_twin_offer_is_refused_unless_it_was_stored() {
    for game in ["renju:opening=rif", "renju:opening=rif,columns=14"] {
        let (variant, moves) = (variant(game), "h8 h9 i9 take-white i8 j10 g7");
        let error = Game::from_moves(&variant, moves).err().unwrap();
        assert!(
            error.to_string().ends_with("by symmetry it makes the same shape as the offer j10"),
            "{error}"
        );
        let stored = variant.parse_moves(&format!("{moves} g7")).unwrap();
        assert_eq!(Game::from_actions(&variant, &stored).unwrap().stone_count(), 5);
    }
}

#[test]
fn offers_end_early_when_a_small_board_runs_out_of_cells() {
    let variant = variant("gomoku:size=5,opening=yamaguchi");
    let mut game = Game::from_moves(&variant, "c3 c2 c4 offers-12 take-white c1").unwrap();
    while game.is_offering() {
        game.play_unchecked(game.legal()[0]);
    }
    assert_eq!((game.seat(), game.legal().len()), (1, 11), "ten mirrored pairs, and c5");
}

#[test]
fn an_opening_stone_may_not_win() {
    let variant = variant("tic-tac-toe:opening=swap2");
    let game = Game::from_moves(&variant, "a1 a2 b1 place-more b2").unwrap();
    assert_eq!(variant.format_moves(&game.legal()), "c2 a3 b3 c3");
}

#[test]
fn the_win_goes_to_the_seat_that_holds_the_colour() {
    let table = [
        ("pie", "a1 take-white a2 b1 b2 c1", 0),
        ("pie", "a1 take-black a2 b1 b2 c1", 1),
        ("pie", "a1 take-black a2 b1 b2 c3 c2", 0),
        ("swap2", "a1 a2 b1 place-more b2 c3 take-white c2", 0),
        ("swap2", "a1 a2 b1 place-more b2 c3 take-black c2", 1),
    ];
    for (opening, moves, seat) in table {
        let game = Game::from_moves(&variant(&format!("tic-tac-toe:opening={opening}")), moves).unwrap();
        assert_eq!(game.outcome(), Some(Outcome::Win(seat)), "{moves}");
    }
}

/// Checks that a choice announced at some point of a game is the next one that really comes.
fn check_announcements(games: &[Game]) {
    for (index, game) in games.iter().enumerate().filter(|(_, game)| game.in_opening()) {
        let choice = games[index..].iter().find(|later| later.legal().contains(&button("black")));
        let ends_in_opening = games[games.len() - 2].in_opening();
        let expected = choice.map(|choice| UpcomingChoice {
            seat: choice.seat(),
            stones_before: choice.stone_count() - game.stone_count(),
        });
        assert!(game.upcoming_choice() == expected || (ends_in_opening && choice.is_none()), "\n{game}");
    }
}

#[test]
fn random_play_finishes_under_every_protocol() {
    let games = [
        "renju:size=9",
        "caro:columns=10,rows=9",
        "gomoku:size=9,k=3",
        "mnk:size=9,k=2",
        "mnk:size=5,k=2",
        "mnk:m=6,n=1,k=2",
        "tic-tac-toe",
        "connect-four",
    ];
    let mut rng = Rng::with_seed(3);
    for protocol in protocols() {
        let variants: Vec<_> =
            games.iter().flat_map(|game| variant(game).with("opening", protocol.id)).collect();
        assert!(variants.len() >= 4, "{}", protocol.id);
        for variant in variants.iter().cycle().take(10 * variants.len()) {
            let actions = random_game(variant, &mut rng);
            let games = positions(variant, &actions);
            let last = games.last().unwrap();
            assert!(last.outcome().is_some() && !last.in_opening(), "{variant}\n{last}");
            if let Some(Outcome::Win(seat)) = last.outcome() {
                assert_eq!(last.colour_at(*actions.last().unwrap()), Some(last.colour_of(seat.into())));
            }
            check_announcements(&games);
            for game in games.iter().filter(|game| game.in_opening()) {
                assert!(game.to_string().contains(protocol.id));
                assert_ne!(after(game, game.legal()[0]).hash(), game.hash());
            }
            let mut game = Game::new(variant);
            assert_eq!(game.play_out(&mut rng, &mut Vec::new(), &|| false).unwrap(), game.outcome().unwrap());
        }
    }
}

#[test]
fn openings_that_do_not_fit_are_refused() {
    let table = [
        ("connect6:opening=swap2", "one stone a turn"),
        ("three-player-four:opening=pie", "two players"),
        ("connect-four:opening=pro", "falling stones"),
        ("gomoku:size=6,opening=pro", "at least 7x7"),
        ("gomoku:size=8,opening=long-pro", "at least 9x9"),
        ("renju:rows=8,opening=taraguchi-10", "at least 9x9"),
        ("tic-tac-toe:opening=rif", "at least 5x5"),
        ("mnk:m=5,n=1,opening=swap2", "fills the board"),
    ];
    for (text, reason) in table {
        let error = text.parse::<Variant>().unwrap_err();
        assert!(is_input_error(&error) && format!("{error:#}").contains(reason), "{text}: {error:#}");
    }
}
