//! Weight files: safetensors, with a description and a checksum in the metadata.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Result, ensure};
use moku_base::{check_format, input_error, require};
use moku_games::{StoredBook, Variant};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::pattern::{MIXING, TABLE, UNIT, to_fixed};
use crate::{Architecture, PlaySettings};

const FORMAT: u32 = 2;
/// The stored table is rounded to this many of its units, so that the shipped networks fit a tournament's zip. Four
/// times as many cost 9 ± 18 Elo.
const TABLE_GRAIN: i16 = 4;
/// The one key of the metadata. With more, their order would differ from one writing to the next.
const METADATA_KEY: &str = "moku";
/// Tensors whose names end so start at zero, so that a new block changes nothing.
const STARTING_AT_ZERO: [&str; 6] =
    [".bias", ".second.weight", ".up.weight", ".pool.weight", "refined_head.weight", "refined_policy.weight"];

/// A tensor in row-major order.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    /// Its size in each dimension.
    pub shape: Vec<usize>,
    /// Its values.
    pub values: Vec<f32>,
}

impl Array {
    /// All zero.
    pub fn zeros(shape: &[usize]) -> Self {
        Self { shape: shape.into(), values: vec![0.0; shape.iter().product()] }
    }

    /// Of a matrix.
    pub fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.shape[1]..][..self.shape[1]]
    }

    /// The matrix of some of its `rows`.
    pub fn select(&self, rows: &[usize]) -> Self {
        let values = rows.iter().flat_map(|&row| self.row(row)).copied().collect();
        Self { shape: vec![rows.len(), self.shape[1]], values }
    }
}

/// Named tensors with a description of type `D`, as any of Moku's safetensors files holds them.
pub struct TensorFile<D> {
    /// What the tensors are.
    pub description: D,
    /// The tensors.
    pub tensors: BTreeMap<String, Array>,
}

#[derive(Serialize, Deserialize)]
struct Envelope {
    format: u32,
    /// CRC-32 of the description's JSON, then of each tensor's bytes in the order of their names.
    crc32: u32,
    description: serde_json::Value,
}

impl<D: Serialize + DeserializeOwned> TensorFile<D> {
    /// The contents of a file of 32-bit floats.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        encode(&self.description, &self.tensors, None)
    }

    /// Verifies and decodes the contents of a file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let damaged = |error: &dyn std::fmt::Display| input_error!("not a whole Moku network file ({error})");
        let (_, header) = SafeTensors::read_metadata(bytes).map_err(|error| damaged(&error))?;
        let envelope = header.metadata().as_ref().and_then(|metadata| metadata.get(METADATA_KEY));
        let envelope = envelope.ok_or_else(|| damaged(&"no description"))?;
        let envelope: serde_json::Value = serde_json::from_str(envelope).map_err(|error| damaged(&error))?;
        check_format(envelope["format"].as_u64(), FORMAT)?;
        let envelope: Envelope = serde_json::from_value(envelope).map_err(|error| damaged(&error))?;
        let views: BTreeMap<_, _> =
            SafeTensors::deserialize(bytes).map_err(|error| damaged(&error))?.tensors().into_iter().collect();
        require!(
            checksum(&envelope.description, views.values().map(TensorView::data)) == envelope.crc32,
            "it is damaged (the checksum differs)"
        );
        let mut tensors = BTreeMap::new();
        for (name, view) in views {
            let data = view.data();
            let from_fixed = |&bytes| f32::from(i16::from_le_bytes(bytes)) / UNIT;
            let values: Vec<f32> = match view.dtype() {
                Dtype::F32 => data.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect(),
                Dtype::I16 => data.as_chunks().0.iter().map(from_fixed).collect(),
                other => return Err(damaged(&format!("`{name}` holds {other:?}"))),
            };
            require!(are_numbers(&values), "`{name}` holds values that are not numbers");
            tensors.insert(name, Array { shape: view.shape().to_vec(), values });
        }
        Ok(Self {
            description: serde_json::from_value(envelope.description).map_err(|error| damaged(&error))?,
            tensors,
        })
    }
}

fn are_numbers(values: &[f32]) -> bool {
    values.iter().all(|value| value.is_finite())
}

fn checksum<'a>(description: &serde_json::Value, data: impl Iterator<Item = &'a [u8]>) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(description.to_string().as_bytes());
    data.for_each(|bytes| hasher.update(bytes));
    hasher.finalize()
}

fn to_grain(value: f32) -> i16 {
    to_fixed(value, UNIT / f32::from(TABLE_GRAIN)).saturating_mul(TABLE_GRAIN)
}

/// An entry of the table as a file gives it back.
pub(crate) fn as_stored(value: f32) -> f32 {
    f32::from(to_grain(value)) / UNIT
}

/// The tensor named by `fixed_point` is stored as 16-bit multiples of `1 / UNIT`.
fn encode(
    description: &impl Serialize,
    tensors: &BTreeMap<String, Array>,
    fixed_point: Option<&str>,
) -> Result<Vec<u8>> {
    let mut encoded = Vec::new();
    for (name, array) in tensors {
        ensure!(are_numbers(&array.values), "`{name}` holds values that are not numbers");
        let values = array.values.iter();
        let (dtype, bytes): (_, Vec<u8>) = if fixed_point == Some(name) {
            (Dtype::I16, values.flat_map(|&value| to_grain(value).to_le_bytes()).collect())
        } else {
            (Dtype::F32, values.flat_map(|value| value.to_le_bytes()).collect())
        };
        encoded.push((name, dtype, array.shape.clone(), bytes));
    }
    let description = serde_json::to_value(description)?;
    let crc32 = checksum(&description, encoded.iter().map(|(.., bytes)| &bytes[..]));
    let envelope = serde_json::to_string(&Envelope { format: FORMAT, crc32, description })?;
    let views = encoded
        .iter()
        .map(|(name, dtype, shape, bytes)| Ok((name, TensorView::new(*dtype, shape.clone(), bytes)?)));
    let metadata = HashMap::from([(METADATA_KEY.to_string(), envelope)]);
    Ok(safetensors::serialize(views.collect::<Result<Vec<_>>>()?, Some(metadata))?)
}

#[derive(Serialize, Deserialize)]
struct Description {
    game: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    other_games: Vec<String>,
    network: Architecture,
    steps: u64,
    #[serde(default)]
    samples: u64,
    /// The version of the feature set. Files of release 0.1.0 name none, and have the first.
    features: Option<u32>,
    #[serde(default)]
    settings: PlaySettings,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    books: Vec<StoredBook>,
}

/// A trained network, independent of how it will be run.
#[derive(Clone, Debug)]
pub struct Weights {
    /// The game that it is for, which has no opening protocol.
    pub variant: Variant,
    /// Any further games that it is for; see [`crate::related`].
    pub others: Vec<Variant>,
    /// Its shape.
    pub architecture: Architecture,
    /// The training steps behind it.
    pub steps: u64,
    /// The samples behind it, with those of any network that its run started from, or 0 if that is not known.
    pub samples: u64,
    /// How it is played.
    pub settings: PlaySettings,
    /// The openings that it has prepared.
    pub books: Vec<StoredBook>,
    /// Exactly the tensors of [`Architecture::shapes_for`].
    pub tensors: BTreeMap<String, Array>,
}

impl Weights {
    /// The version of weight files that this Moku reads and writes.
    pub const FORMAT: u32 = FORMAT;

    /// Verifies and decodes the contents of a weight file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let TensorFile { description, tensors } = TensorFile::from_bytes(bytes)?;
        let Description { game, other_games, network, steps, samples, features, settings, books } =
            description;
        let (features, known) = (features.unwrap_or(1), moku_features::VERSION);
        require!(
            features == known,
            "it was trained on version {features} of the network inputs, and this Moku has version {known}; \
             upgrade to use it"
        );
        let games = [&game].into_iter().chain(&other_games).map(|game| Variant::from_stored(game));
        let mut others = games.collect::<Result<Vec<_>>>()?;
        let (shapes, variant) = (network.shapes_for(&others)?, others.remove(0));
        for (name, shape) in &shapes {
            let fits = tensors.get(name).is_some_and(|array| array.shape == *shape);
            require!(fits, "a {network} needs a tensor `{name}` of shape {shape:?}");
        }
        require!(shapes.len() == tensors.len(), "it has tensors that a {network} does not");
        settings.check()?;
        Ok(Self { variant, others, architecture: network, steps, samples, settings, books, tensors })
    }

    /// The contents of a weight file. Fails if any weight is not a number.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let description = Description {
            game: self.variant.to_stored(),
            other_games: self.others.iter().map(Variant::to_stored).collect(),
            network: self.architecture,
            steps: self.steps,
            samples: self.samples,
            features: Some(moku_features::VERSION),
            settings: self.settings,
            books: self.books.clone(),
        };
        encode(&description, &self.tensors, Some(TABLE))
    }

    /// As the first checkpoint of a new run, whose later ones will have no books either.
    pub fn restarted(self) -> Self {
        Self { steps: 0, books: Vec::new(), ..self }
    }

    /// Random weights of ordinary size, for benchmarks and tests.
    pub fn random(variant: &Variant, architecture: Architecture, seed: u64) -> Result<Self> {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut draw = |(name, shape): (String, Vec<usize>)| {
            let inputs = if name.ends_with(".weight") { shape[1..].iter().product() } else { 50 };
            let bound = (3.0 / inputs as f32).sqrt();
            let values =
                (0..shape.iter().product()).map(|_: usize| bound * (2.0 * rng.f32() - 1.0)).collect();
            (name, Array { shape, values })
        };
        let tensors = architecture.tensor_shapes(variant)?.into_iter().map(&mut draw).collect();
        Ok(Self {
            variant: variant.without_opening(),
            others: Vec::new(),
            architecture,
            steps: 0,
            samples: 0,
            settings: PlaySettings::default(),
            books: Vec::new(),
            tensors,
        })
    }

    /// Random weights from which training starts well.
    pub fn untrained(variant: &Variant, architecture: Architecture, seed: u64) -> Result<Self> {
        let mut weights = Self::random(variant, architecture, seed)?;
        for (name, array) in &mut weights.tensors {
            let scale = match name.as_str() {
                name if name == TABLE || MIXING.contains(&name) => 0.3,
                "context.weight" => 0.1,
                "policy.weight" | "value.weight" | "buttons.weight" => 0.05,
                name if STARTING_AT_ZERO.iter().any(|end| name.ends_with(end)) => 0.0,
                _ => 1.0,
            };
            array.values.iter_mut().for_each(|value| *value *= scale);
        }
        Ok(weights)
    }
}
