use anyhow::Result;
use moku_features::{PatternLayout, SharedRows};
use moku_games::{Game, Variant};
use moku_infer::pattern::{TABLE, TABLE_LIMIT};
use moku_infer::related::{RULE_BIASES, RULE_ROWS, common_layout};
use moku_infer::{Architecture, Array, Family, Weights};
use tch::{Device, Kind, Tensor};

use crate::parameters::{Parameters, from_array, to_arrays};
use crate::pattern_passes::{PatternPasses, SHARED, Setting, Trace, differentiate};
use crate::residual::Residual;
use crate::{Precision, residual, shared_rows, upload};

/// A network that can be trained.
pub struct Model {
    games: Vec<Variant>,
    architecture: Architecture,
    device: Device,
    threads: usize,
    /// The type of a residual network's activations. Parameters are always 32-bit floats.
    activations: Kind,
    parameters: Parameters,
    /// Only for a pattern network: its table, and its passes for each game.
    layout: Option<PatternLayout>,
    passes: Vec<PatternPasses>,
}

/// The result of [`Model::forward`].
pub struct Outputs {
    /// Logits, as positions x [`Variant::policy_size`]. Those of occupied cells mean nothing.
    pub policy: Tensor,
    /// Logits of a win by each colour from the mover onward, then of a draw.
    pub value: Tensor,
    /// For a pattern network, with the place of the game.
    trace: Option<(usize, Trace)>,
}

/// The gradient of one parameter.
pub struct Gradient {
    /// The parameter's name.
    pub name: String,
    /// The rows that it covers, if not all. It is zero in the others.
    pub rows: Option<Tensor>,
    /// The gradient in those rows.
    pub values: Tensor,
}

impl Model {
    /// An untrained network for one game or more. The seed gives the same one on every device.
    pub fn untrained(
        games: &[Variant],
        architecture: Architecture,
        device: Device,
        seed: u64,
    ) -> Result<Self> {
        let mut weights = Weights::untrained(&games[0], architecture, seed)?.adapted_to_all(games)?;
        // The shared rows take the place of the table's own.
        weights.tensors.get_mut(TABLE).into_iter().for_each(|table| table.values.fill(0.0));
        let mut rng = fastrand::Rng::with_seed(!seed);
        Ok(Self::new(weights, device, |_, shared, _| shared.values.fill_with(|| 0.14 * (rng.f32() - 0.5))))
    }

    /// A network that computes what stored weights do.
    pub fn from_weights(weights: &Weights, device: Device) -> Self {
        Self::new(weights.clone(), device, |_, _, _| {})
    }

    /// The same, for further training.
    pub fn to_train(weights: &Weights, device: Device) -> Self {
        Self::new(weights.clone(), device, shared_rows::unfold)
    }

    /// `share` may change a pattern network's table, and its shared rows, which are zero.
    fn new(
        mut weights: Weights,
        device: Device,
        share: impl FnOnce(&mut Array, &mut Array, &[SharedRows]),
    ) -> Self {
        let (games, architecture, mut passes) = (weights.games(), weights.architecture, Vec::new());
        let layout = common_layout(&games).filter(|_| architecture.family == Family::Pattern);
        if let Some((layout, table)) = layout.zip(weights.tensors.get_mut(TABLE)) {
            let (sources, count) = layout.shared_rows();
            let mut shared = Array::zeros(&[count, table.shape[1]]);
            share(table, &mut shared, &sources);
            if let Some(rule_rows) = weights.tensors.remove(RULE_ROWS) {
                shared.shape[0] += rule_rows.shape[0];
                shared.values.extend(rule_rows.values);
            }
            weights.tensors.insert(SHARED.into(), shared);
            let of_game = |(place, game)| {
                PatternPasses::new(game, (layout, (games.len() > 1).then_some(place)), architecture, device)
            };
            passes.extend(games.iter().enumerate().map(of_game));
        }
        let (parameters, activations) = (Parameters::new(), Kind::Float);
        let mut model =
            Self { games, architecture, device, threads: 1, activations, parameters, layout, passes };
        model.add_parameters(&weights);
        model
    }

    /// Takes the tensors of `weights` that it does not have.
    fn add_parameters(&mut self, weights: &Weights) {
        for (name, array) in &weights.tensors {
            // The table's gradient is taken for the rows in use, never for the whole.
            let tensor = || from_array(array, self.device).set_requires_grad(name != TABLE);
            self.parameters.entry(name.clone()).or_insert_with(tensor);
        }
    }

    /// Becomes an `architecture` that it [`Architecture::grows_into`]. It computes what it did.
    pub fn grow(&mut self, architecture: Architecture, seed: u64) -> Result<()> {
        self.add_parameters(&Weights::untrained(&self.games[0], architecture, seed)?);
        self.architecture = architecture;
        Ok(())
    }

    /// Its shape.
    pub fn architecture(&self) -> Architecture {
        self.architecture
    }

    /// Those that it is for, which have no opening protocol.
    pub fn games(&self) -> &[Variant] {
        &self.games
    }

    /// Sets the precision of a residual network's convolutions, and returns whether that is bf16.
    pub fn set_precision(&mut self, precision: Precision) -> bool {
        if self.architecture.family != Family::Pattern {
            self.activations = crate::precision::for_training(precision, self.device);
        }
        self.activations != Kind::Float
    }

    /// Sets how many threads prepare inputs and run the pattern network's CPU kernel.
    pub fn set_threads(&mut self, threads: usize) {
        self.threads = threads.max(1);
    }

    /// Makes a pattern network use only libtorch's operations, as it does on a GPU.
    pub fn use_autograd_only(&mut self) {
        self.passes.iter_mut().for_each(|passes| passes.fused = None);
    }

    /// Where the parameters are.
    pub fn device(&self) -> Device {
        self.device
    }

    /// The trainable tensors.
    pub fn parameters(&self) -> &Parameters {
        &self.parameters
    }

    /// The same, for an optimiser to change in place.
    pub fn parameters_mut(&mut self) -> impl Iterator<Item = (&String, &mut Tensor)> {
        self.parameters.iter_mut()
    }

    /// A weight file's contents for `parameters`, which are this model's or an average of them.
    pub fn to_weights(&self, parameters: &Parameters, steps: u64) -> Weights {
        let mut tensors = to_arrays(&Vec::from_iter(parameters));
        if let (Some(layout), Some(shared), Some(table)) =
            (self.layout, tensors.remove(SHARED), tensors.get_mut(TABLE))
        {
            let (sources, count) = layout.shared_rows();
            shared_rows::fold(table, &shared, &sources);
            table.values.iter_mut().for_each(|value| *value = value.clamp(-TABLE_LIMIT, TABLE_LIMIT));
            if self.games.len() > 1 {
                tensors.insert(RULE_ROWS.into(), shared.select(&Vec::from_iter(count..shared.shape[0])));
            }
        }
        let (variant, others, architecture) =
            (self.games[0].clone(), self.games[1..].into(), self.architecture);
        let (settings, books) = Default::default();
        Weights { variant, others, architecture, steps, samples: 0, settings, books, tensors }
    }

    /// The parameters of the network for the game at `place`, but for the table.
    fn parameters_for(&self, place: usize) -> Parameters {
        let others = self.parameters.iter().filter(|(name, _)| *name != TABLE);
        let mut own: Parameters =
            others.map(|(name, tensor)| (name.clone(), tensor.shallow_clone())).collect();
        if let Some((by_game, bias)) = own.remove(RULE_BIASES).zip(own.get_mut(self.architecture.told_bias()))
        {
            *bias = &*bias + by_game.get(place as i64);
        }
        own
    }

    /// Evaluates one or more unfinished positions of one of its games.
    pub fn forward(&mut self, games: &[&Game]) -> Outputs {
        let place = self.games.iter().position(|own| own.has_rules_of(games[0].variant()));
        let place = place.expect("the network is for this game");
        let (parameters, blocks, threads) =
            (&self.parameters_for(place), self.architecture.blocks, self.threads);
        let Some(passes) = self.passes.get_mut(place) else {
            let planes = residual::inputs(games, threads, self.device).to_kind(self.activations);
            let network = Residual { parameters, architecture: self.architecture, is_fused: false };
            let (policy, value) = network.forward(&planes);
            return Outputs { policy, value, trace: None };
        };
        let ((policy, value), trace) =
            passes.forward(Setting { parameters, blocks, threads }, &self.parameters[TABLE], games);
        Outputs { policy, value, trace: Some((place, trace)) }
    }

    /// The gradients of `policy_loss + value_loss`, which were computed from the latest `outputs.policy`
    /// and `outputs.value`. They are in the order of the parameters.
    pub fn backward(
        &mut self,
        outputs: &Outputs,
        policy_loss: &Tensor,
        value_loss: &Tensor,
    ) -> Vec<Gradient> {
        let Self { parameters, threads, .. } = &*self;
        let pattern = outputs.trace.as_ref().map(|(place, trace)| (&self.passes[*place], trace));
        let by_autograd = |(name, tensor): &(&String, &Tensor)| {
            tensor.requires_grad() && pattern.is_none_or(|(passes, _)| !passes.is_fused(name))
        };
        let (names, inputs): (Vec<&String>, Vec<&Tensor>) = parameters.iter().filter(by_autograd).unzip();
        let (dense, named) = match pattern {
            Some((passes, trace)) => {
                let setting = Setting { parameters, blocks: self.architecture.blocks, threads: *threads };
                passes.backward(setting, (&outputs.policy, trace), [policy_loss, value_loss], &inputs)
            }
            None => (differentiate(&(policy_loss + value_loss), &inputs), Vec::new()),
        };
        let gradient = |(name, values): (String, Tensor)| {
            let rows = pattern.filter(|_| name == TABLE).map(|(passes, _)| &passes.lookups.rows);
            Gradient { name, rows: rows.map(|rows| upload(Tensor::from_slice(rows), self.device)), values }
        };
        let mut gradients = Vec::from_iter(names.into_iter().cloned().zip(dense).chain(named).map(gradient));
        gradients.sort_by(|a, b| a.name.cmp(&b.name));
        gradients
    }
}
