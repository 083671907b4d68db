//! Several networks in one program, and the choice among them.

use std::borrow::Cow;
use std::io::{Read, Write};

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use moku_base::{check_format, input_error};
use moku_features::{InputShape, PatternLayout};
use moku_games::Variant;

use crate::related::{distance, has_same_rule};
use crate::{Weights, shipped};

const FORMAT: u32 = 2;
const MOST_BYTES: u64 = 4 << 30;

/// Compressed networks with their games. Only the one that is picked is ever unpacked.
#[derive(Clone, Default)]
pub struct Library(Vec<Entry>);

#[derive(Clone)]
struct Entry {
    games: Vec<Variant>,
    packed: Cow<'static, [u8]>,
    /// Whether it plays no other rule than those of its games, though its inputs may fit.
    keeps_to_its_rules: bool,
}

impl Entry {
    fn shipped(games: &[&str], packed: &'static [u8], keeps_to_its_rules: bool) -> Self {
        let games = games.iter().map(|game| game.parse().expect("a game of the catalogue")).collect();
        Self { games, packed: packed.into(), keeps_to_its_rules }
    }

    fn may_play(&self, trained: &Variant, variant: &Variant) -> bool {
        !self.keeps_to_its_rules || has_same_rule(trained, variant)
    }
}

fn pack(weights: &Weights) -> Result<Cow<'static, [u8]>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(&weights.to_bytes()?)?;
    Ok(encoder.finish()?.into())
}

fn unpack(game: &Variant, packed: &[u8]) -> Result<Weights> {
    let mut bytes = Vec::new();
    let unpacked = GzDecoder::new(packed).take(MOST_BYTES).read_to_end(&mut bytes);
    unpacked
        .with_context(|| format!("the network for {game} is damaged; copy or export this program again"))?;
    Weights::from_bytes(&bytes)
}

impl Library {
    /// The network that Moku ships for Gomocup's games.
    pub fn gomocup() -> Self {
        Self(vec![Entry::shipped(&shipped::GOMOCUP_GAMES, shipped::GOMOCUP, false)])
    }

    /// All the networks that Moku ships. `builtin` is the default player and judge wherever it can play, so those for
    /// other games than Gomocup's are kept from rules that they never saw.
    pub fn builtin() -> Self {
        let mut library = Self::gomocup();
        library.0.extend(shipped::OPPONENTS.map(|(game, packed)| Entry::shipped(&[game], packed, true)));
        library
    }

    /// The network for Gomocup's games, and that for the rule of `variant` if Moku ships one.
    pub fn builtin_for(variant: &Variant) -> Self {
        let mut library = Self::builtin();
        library.0.retain(|entry| entry.may_play(&entry.games[0], variant));
        library
    }

    /// The games that the networks were trained for.
    pub fn games(&self) -> impl Iterator<Item = &Variant> {
        self.0.iter().flat_map(|entry| &entry.games)
    }

    /// The networks' compressed bytes, as a program holds them.
    pub fn packed(&self) -> impl Iterator<Item = &[u8]> {
        self.0.iter().map(|entry| &entry.packed[..])
    }

    /// Adds a network. Among equally suitable ones, the earliest is picked.
    pub fn push(&mut self, weights: &Weights) -> Result<()> {
        self.0.push(Entry { games: weights.games(), packed: pack(weights)?, keeps_to_its_rules: false });
        Ok(())
    }

    /// Changes every network.
    pub fn change(&mut self, change: impl Fn(&mut Weights) -> Result<()>) -> Result<()> {
        self.0.iter_mut().try_for_each(|Entry { games, packed, .. }| {
            let mut weights = unpack(&games[0], packed)?;
            change(&mut weights)?;
            pack(&weights).map(|changed| *packed = changed)
        })
    }

    /// Adds the networks of `other`, but none for a game that has one, as that would never be picked.
    pub fn append(&mut self, mut other: Self) {
        for entry in &mut other.0 {
            entry.games.retain(|game| !self.games().any(|own| own.has_rules_of(game)));
        }
        self.0.extend(other.0.into_iter().filter(|entry| !entry.games.is_empty()));
    }

    /// The network that suits `variant` best: one for its rule before one for another, then the nearest in
    /// size. Its [`Weights::variant`] says what it was trained for.
    pub fn pick(&self, variant: &Variant) -> Result<Weights> {
        self.pick_whole(variant)?.into_nearest(variant)
    }

    /// The same, with any other games that the network has.
    pub fn pick_whole(&self, variant: &Variant) -> Result<Weights> {
        // Unpacking is slow, so networks that cannot fit, whatever their family, are passed over first.
        let may_fit = |trained: &Variant| {
            let layouts = PatternLayout::of(variant).zip(PatternLayout::of(trained));
            InputShape::of(trained) == InputShape::of(variant)
                || layouts.is_some_and(|(new, old)| new.rows_in(old).is_some())
        };
        let entries = self.0.iter().flat_map(|entry| entry.games.iter().map(move |game| (game, entry)));
        let mut entries: Vec<_> =
            entries.filter(|(trained, entry)| may_fit(trained) && entry.may_play(trained, variant)).collect();
        entries.sort_by_cached_key(|(trained, _)| distance(trained, variant));
        for (trained, entry) in entries {
            let weights = unpack(trained, &entry.packed)?;
            if trained.has_rules_of(variant) || weights.adapted_to(variant).is_ok() {
                return Ok(weights);
            }
        }
        Err(input_error!(
            "no network at hand can play {variant}; train one with `moku train --game {variant} --run DIR`"
        ))
    }

    /// A version number, then each network's game and gzipped weight file, both preceded by their lengths.
    /// The numbers are 32 bits, little-endian. A network's further games follow it, each with an empty file.
    /// An empty game after them says that it keeps to its rules.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = FORMAT.to_le_bytes().to_vec();
        for Entry { games, packed, keeps_to_its_rules } in &self.0 {
            let names = games.iter().map(Variant::to_stored).chain(keeps_to_its_rules.then(String::new));
            for (place, name) in names.enumerate() {
                for part in [name.as_bytes(), if place == 0 { packed } else { &[] }] {
                    bytes.extend((part.len() as u32).to_le_bytes());
                    bytes.extend(part);
                }
            }
        }
        bytes
    }

    /// Reads [`Self::to_bytes`] back.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        fn split(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
            let (&length, rest) = bytes.split_first_chunk()?;
            rest.split_at_checked(u32::from_le_bytes(length) as usize)
        }
        let (&format, mut rest) = bytes.split_first_chunk().context("the networks are cut short")?;
        check_format(Some(u32::from_le_bytes(format).into()), FORMAT)?;
        let mut library = Self::default();
        while !rest.is_empty() {
            let (name, after_name) = split(rest).context("the networks are cut short")?;
            let (packed, after) = split(after_name).context("the networks are cut short")?;
            let game = || Variant::from_stored(&String::from_utf8_lossy(name));
            match library.0.last_mut().filter(|_| packed.is_empty()) {
                Some(entry) if name.is_empty() => entry.keeps_to_its_rules = true,
                Some(entry) => entry.games.push(game()?),
                None => {
                    let (games, packed) = (vec![game()?], packed.to_vec().into());
                    library.0.push(Entry { games, packed, keeps_to_its_rules: false });
                }
            }
            rest = after;
        }
        Ok(library)
    }
}
