//! The generator's games, and their way through a file.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use moku_games::{Game, Variant};
use moku_search::{Evaluator, Leaf, Rollouts, SearchParams};
use moku_selfplay::{Backend, GameKind, Generator, Shard, ShardName, StartSettings};

fn play(variant: &Variant, games: usize) -> Shard {
    let mut generator = Generator::new(variant, SearchParams::default(), 8, 1);
    let (games, _) =
        generator.play(&mut Backend::inline(Rollouts::new(1)), 8, |tally| tally.games >= games).unwrap();
    Shard { game: variant.without_opening().to_string(), network_steps: 3, simulations: 8, games, place: 0 }
}

#[test]
fn games_give_legal_samples_that_survive_a_file() {
    let directory = tempfile::tempdir().unwrap();
    let with_openings =
        ["gomoku:size=9,opening=swap2", "renju:size=9,opening=taraguchi-10", "gomoku:size=9,opening=shape"];
    let games = [
        "tic-tac-toe",
        "renju",
        "caro",
        "connect-four",
        "connect6",
        "three-player-four",
        "quarto",
        "dara",
        "crosso",
    ];
    for name in games.into_iter().chain(with_openings) {
        let variant: Variant = name.parse().unwrap();
        let shard = play(&variant, if with_openings.contains(&name) { 80 } else { 6 });
        assert!(shard.sample_count() > 0, "{name}");
        for record in &shard.games {
            for sample in (0..record.sample_count()).map(|index| record.sample(index)) {
                let actions: Vec<_> = record.actions().take(sample.actions_before).collect();
                let legal = Game::from_actions(&variant.without_opening(), &actions).unwrap().legal();
                let total: f32 = sample.policy().map(|(_, share)| share).sum();
                assert!(sample.policy().all(|(action, _)| legal.contains(&action)), "{name}");
                assert!(total == 0.0 || (total - 1.0).abs() < 1e-3, "{name}: {total}");
            }
        }
        let file = shard.save(directory.path(), 0xabc, 7).unwrap();
        assert_eq!(ShardName::parse(&file.file_name()), Some(file));
        assert_eq!(
            Shard::load(&directory.path().join(file.file_name()), &[variant.without_opening()]).unwrap(),
            shard
        );
    }
}

#[test]
fn a_damaged_or_foreign_shard_is_refused() {
    let (variant, directory) = ("tic-tac-toe".parse().unwrap(), tempfile::tempdir().unwrap());
    let shard = play(&variant, 5);
    let path = directory.path().join(shard.save(directory.path(), 1, 1).unwrap().file_name());
    let error = Shard::load(&path, &["gomoku".parse().unwrap()]).unwrap_err();
    assert!(format!("{error:#}").contains("tic-tac-toe, not of gomoku"));

    let whole = std::fs::read(&path).unwrap();
    for place in 0..whole.len() {
        let mut flipped = whole.clone();
        flipped[place] ^= 1 << (place % 8);
        for bytes in [&flipped[..], &whole[..place]] {
            std::fs::write(&path, bytes).unwrap();
            // A few bytes of gzip's header mean nothing.
            assert!(
                Shard::load(&path, std::slice::from_ref(&variant))
                    .map_or(true, |read| read == shard && bytes.len() == whole.len()),
                "byte {place}"
            );
        }
    }
}

/// The checksum stops chance damage, so this reaches the decoder behind it. `MOKU_FUZZ_ROUNDS` sets the rounds.
#[test]
fn a_wrong_shard_with_a_right_checksum_is_refused_or_usable() {
    let rounds: u64 = std::env::var("MOKU_FUZZ_ROUNDS").map_or(2000, |rounds| rounds.parse().unwrap());
    let (variant, directory) = ("tic-tac-toe".parse().unwrap(), tempfile::tempdir().unwrap());
    let (encoded, path) = (postcard::to_stdvec(&play(&variant, 3)).unwrap(), directory.path().join("a"));
    let (mut rng, mut accepted) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..rounds {
        let mut bytes = encoded.clone();
        for _ in 0..rng.u8(1..4) {
            let place = rng.usize(..bytes.len());
            bytes.splice(place..place + rng.usize(..2), (0..rng.u8(..3)).map(|_| rng.u8(..) >> rng.u8(..8)));
        }
        let mut encoder = GzEncoder::new(b"MOKUSHRD\x01\0\0\0".to_vec(), Compression::none());
        encoder.write_all(&bytes).unwrap();
        std::fs::write(&path, encoder.finish().unwrap()).unwrap();
        let Ok(shard) = Shard::load(&path, std::slice::from_ref(&variant)) else { continue };
        accepted += 1;
        for game in &shard.games {
            let actions: Vec<_> = game.actions().collect();
            assert!(game.final_value().0.iter().all(|chance| chance.is_finite()));
            for sample in (0..game.sample_count()).map(|index| game.sample(index)) {
                assert!(
                    Game::from_actions(&variant, &actions[..sample.actions_before])
                        .unwrap()
                        .outcome()
                        .is_none()
                );
                assert!(sample.policy().all(|(action, _)| action.index() < variant.policy_size()));
            }
        }
    }
    assert!((1..rounds).contains(&accepted));
}

/// Knows nothing, and holds every game to be drawn.
struct Clueless;

impl Evaluator for Clueless {
    fn evaluate(&mut self, leaves: &mut [&mut Leaf]) {
        leaves.iter_mut().for_each(|leaf| leaf.answer(&[0.0, 0.0], |_| 0.0));
    }
}

fn starts_of(name: &str, settings: StartSettings) -> Vec<Game> {
    let variant: Variant = name.parse().unwrap();
    let mut generator = Generator::new(&variant, SearchParams::default(), 4, 1).with_starts(settings, &[]);
    let (games, _) = generator.play(&mut Backend::inline(Clueless), 4, |tally| tally.games >= 60).unwrap();
    let start =
        |record: &moku_selfplay::GameRecord| Vec::from_iter(record.actions().take(record.opening_length()));
    games.iter().map(|record| Game::from_actions(&variant, &start(record)).unwrap()).collect()
}

#[test]
fn games_start_near_a_win_only_where_aimless_play_draws() {
    // Other starts have up to eight stones.
    let late =
        |name, settings| starts_of(name, settings).iter().filter(|game| game.stone_count() > 8).count();
    assert!(late("nine-in-a-row:size=11", StartSettings::DEFAULT) > 10);
    assert_eq!(
        late("nine-in-a-row:size=11", StartSettings { near_win_share: 0.0, ..StartSettings::DEFAULT }),
        0
    );
    assert_eq!(late("mnk:m=10,n=10,k=4", StartSettings::DEFAULT), 0);
}

#[test]
fn races_are_shown_where_pieces_wander_without_a_win() {
    let scripted = |name: &str| {
        let variant: Variant = name.parse().unwrap();
        let mut generator = Generator::new(&variant, SearchParams::default(), 2, 1);
        let (games, _) =
            generator.play(&mut Backend::inline(Clueless), 2, |tally| tally.games >= 30).unwrap();
        let shown = games.iter().filter(|game| game.kind() == moku_selfplay::GameKind::Scripted);
        let ends_as_it_says = |record: &&moku_selfplay::GameRecord| {
            let game = Game::from_actions(&variant, &Vec::from_iter(record.actions())).unwrap();
            let by_lead = game.lead().map(|(seat, _)| moku_games::Outcome::Win(seat as u8));
            assert!(record.outcome().is_some() && game.outcome().or(by_lead) == record.outcome());
        };
        shown.inspect(ends_as_it_says).count()
    };
    assert!(scripted("canoe") > 5 && scripted("murray-gomoku-capture") > 5);
    assert_eq!([scripted("tic-tac-toe"), scripted("neutreeko")], [0, 0]);
}

#[test]
fn the_share_of_true_starts_is_a_setting() {
    let empty = |true_start_share| {
        let starts = starts_of("connect-four", StartSettings { true_start_share, ..StartSettings::DEFAULT });
        starts.iter().filter(|game| game.stone_count() == 0).count()
    };
    assert!(empty(0.0) == 0 && (15..45).contains(&empty(0.5)) && empty(1.0) >= 60);
}

#[test]
fn a_race_ends_in_a_win_or_a_capture() {
    let mut rng = fastrand::Rng::with_seed(1);
    for name in ["nine-in-a-row", "murray-gomoku", "murray-gomoku-capture", "canoe", "shanjari", "hexade"] {
        let variant = name.parse::<Variant>().unwrap().without_opening();
        let races = Vec::from_iter((0..40).filter_map(|_| variant.race(&mut rng)));
        assert!(races.len() >= 4, "{name}: {}", races.len());
        for turns in races {
            let end = Game::from_actions(&variant, &turns.concat()).unwrap();
            assert!(end.plies() as usize == turns.len() || end.is_mid_turn(), "{name}");
            assert!(
                matches!(end.outcome(), Some(moku_games::Outcome::Win(_))) || end.lead().is_some(),
                "{name}\n{end}"
            );
        }
    }
}

/// The file is of version 0.1.0: `train --game canoe --config` with `network.family = "residual"`.
#[test]
fn scripted_games_are_found_in_a_shard_of_version_1() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/canoe-version-1.shard");
    let games = Shard::load(path.as_ref(), &["canoe".parse().unwrap()]).unwrap().games;
    // Three scripted games come before each game that missed its win.
    let kinds: Vec<_> = games.iter().map(|game| game.kind()).collect();
    // The limit on games cut the last three short.
    let runs = kinds.split(|&kind| kind != GameKind::Scripted).filter(|run| !run.is_empty()).rev().skip(1);
    assert!(runs.clone().count() > 1 && runs.clone().all(|run| run.len() == 3), "{kinds:?}");
    assert!(games.iter().any(|game| game.kind() == GameKind::CutShort && game.outcome().is_none()));
}

#[test]
fn a_game_that_is_cut_short_favours_the_side_with_more_pieces() {
    let variant: Variant = "murray-gomoku-capture:size=10".parse().unwrap();
    let mut rng = fastrand::Rng::with_seed(1);
    let after_captures = Vec::from_iter((0..20).filter_map(|_| Some(variant.race(&mut rng)?.concat())));
    let mut generator = Generator::new(&variant, SearchParams::default(), 4, 1)
        .with_starts(StartSettings { near_win_share: 0.0, ..StartSettings::DEFAULT }, &after_captures);
    let (games, _) = generator.play(&mut Backend::inline(Clueless), 4, |tally| tally.games >= 40).unwrap();
    let mut led = 0;
    for record in &games {
        let end = Game::from_actions(&variant, &record.actions().collect::<Vec<_>>()).unwrap();
        let [black, white] =
            [0, 1].map(|colour| variant.cells().filter(|&cell| end.colour_at(cell) == Some(colour)).count());
        // Both hands are empty after 24 turns.
        if end.plies() >= 24 && black != white {
            let value = record.final_value();
            assert_eq!(value.0[0] - value.0[1] > 0.3, black > white);
            assert_eq!(value.0[1] - value.0[0] > 0.3, white > black);
            led += 1;
        }
    }
    assert!(led >= 3, "{led}");
}
