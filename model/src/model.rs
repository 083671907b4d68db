use anyhow::Result;
use moku_features::PatternLayout;
use moku_games::{Game, Variant};
use moku_infer::pattern::{MIXING, MIXING_LIMIT, TABLE, TABLE_LIMIT};
use moku_infer::{Architecture, Family, Weights};
use tch::{Device, Kind, Tensor};

use crate::ffi::with_floats;
use crate::fused::{FusedTrunk, Upstream};
use crate::parameters::{Parameters, from_array, to_array, to_arrays};
use crate::pattern::{self, Lookups};
use crate::{Precision, residual, shared_rows, upload};

/// A network that can be trained.
pub struct Model {
    variant: Variant,
    architecture: Architecture,
    device: Device,
    threads: usize,
    /// The type of a residual network's activations. Parameters are always 32-bit floats.
    activations: Kind,
    parameters: Parameters,
    /// Only for a pattern network.
    lookups: Option<Lookups>,
    fused: Option<FusedTrunk>,
}

/// The result of [`Model::forward`].
pub struct Outputs {
    /// Logits, as positions x [`Variant::policy_size`]. Those of occupied cells mean nothing.
    pub policy: Tensor,
    /// Logits of a win by each colour from the mover onward, then of a draw.
    pub value: Tensor,
    trace: Trace,
}

/// What [`Model::backward`] needs besides autograd's graph.
enum Trace {
    Residual,
    Pattern { used_rows: Tensor },
    Fused { pooled: Tensor, policy_weights: Tensor },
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
    /// An untrained network. The seed gives the same one on every device.
    pub fn untrained(
        variant: &Variant,
        architecture: Architecture,
        device: Device,
        seed: u64,
    ) -> Result<Self> {
        let mut weights = Weights::untrained(variant, architecture, seed)?;
        // The shared rows take the place of the table's own.
        weights.tensors.get_mut(TABLE).into_iter().for_each(|table| table.values.fill(0.0));
        let mut model = Self::from_weights(&weights, device);
        if let Some(shared) = model.parameters.get_mut("shared") {
            let (mut array, mut rng) = (to_array(shared), fastrand::Rng::with_seed(!seed));
            array.values.fill_with(|| 0.14 * (rng.f32() - 0.5));
            *shared = from_array(&array, device).set_requires_grad(true);
        }
        Ok(model)
    }

    /// A network that goes on from stored weights.
    pub fn from_weights(weights: &Weights, device: Device) -> Self {
        let Weights { variant, architecture, tensors, .. } = weights;
        let mut parameters: Parameters =
            tensors.iter().map(|(name, array)| (name.clone(), from_array(array, device))).collect();
        let layout = PatternLayout::of(variant).filter(|_| architecture.family == Family::Pattern);
        if let Some(layout) = layout {
            let shape = [layout.shared_rows().1 as i64, parameters[TABLE].size()[1]];
            parameters.insert("shared".into(), Tensor::zeros(shape, (Kind::Float, device)));
        }
        // The table's gradient is taken for the rows in use, never for the whole.
        parameters.iter().for_each(|(name, tensor)| drop(tensor.set_requires_grad(name != TABLE)));
        let fused = (layout.is_some() && device == Device::Cpu)
            .then(|| FusedTrunk::new(variant, architecture.channels));
        let (variant, lookups) = (variant.clone(), layout.map(Lookups::new));
        let (architecture, activations) = (*architecture, Kind::Float);
        Self { variant, architecture, device, threads: 1, activations, parameters, lookups, fused }
    }

    /// Sets the precision of a residual network's convolutions, and returns whether that is bf16.
    pub fn set_precision(&mut self, precision: Precision) -> bool {
        if self.architecture.family != Family::Pattern {
            self.activations = crate::precision::for_training(precision, self.device);
        }
        self.activations != Kind::Float
    }

    /// As [`Self::from_weights`], for further training.
    pub fn to_train(weights: &Weights, device: Device) -> Self {
        let mut model = Self::from_weights(weights, device);
        if let Some(lookups) = &model.lookups {
            let (mut table, mut shared) =
                (weights.tensors[TABLE].clone(), to_array(&model.parameters["shared"]));
            shared_rows::unfold(&mut table, &mut shared, &lookups.shared);
            model.parameters.insert(TABLE.into(), from_array(&table, device));
            model.parameters.insert("shared".into(), from_array(&shared, device).set_requires_grad(true));
        }
        model
    }

    /// Sets how many threads prepare inputs and run the pattern network's CPU kernel.
    pub fn set_threads(&mut self, threads: usize) {
        self.threads = threads.max(1);
    }

    /// Makes a pattern network use only libtorch's operations, as it does on a GPU.
    pub fn use_autograd_only(&mut self) {
        self.fused = None;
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

    /// How far from zero a parameter may go and still fit native inference.
    pub fn limit_of(name: &str) -> Option<f64> {
        MIXING.contains(&name).then_some(MIXING_LIMIT.into())
    }

    /// A weight file's contents for `parameters`, which are this model's or an average of them.
    pub fn to_weights(&self, parameters: &Parameters, steps: u64) -> Weights {
        let mut tensors = to_arrays(&Vec::from_iter(parameters));
        if let (Some(lookups), Some(shared), Some(table)) =
            (&self.lookups, tensors.remove("shared"), tensors.get_mut(TABLE))
        {
            shared_rows::fold(table, &shared, &lookups.shared);
            table.values.iter_mut().for_each(|value| *value = value.clamp(-TABLE_LIMIT, TABLE_LIMIT));
        }
        Weights {
            variant: self.variant.clone(),
            architecture: self.architecture,
            steps,
            settings: Default::default(),
            tensors,
        }
    }

    /// Evaluates one or more unfinished positions.
    pub fn forward(&mut self, games: &[&Game]) -> Outputs {
        let Self { parameters, lookups, .. } = self;
        let Some(lookups) = lookups else {
            let planes = residual::inputs(games, self.threads, self.device).to_kind(self.activations);
            let (policy, value) = residual::forward(parameters, self.architecture, &planes);
            return Outputs { policy, value, trace: Trace::Residual };
        };
        lookups.fill(games, self.threads);
        let width = self.variant.policy_size();
        let Some(fused) = &mut self.fused else {
            let rows = upload(Tensor::from_slice(&lookups.rows), self.device);
            let used_rows = parameters[TABLE].index_select(0, &rows).set_requires_grad(true);
            let features = lookups.features(&used_rows, parameters, &self.variant);
            let (policy_weights, value) = lookups.heads(parameters, &pattern::pool(&features));
            let policy = lookups.logits(&features, &policy_weights, width);
            return Outputs { policy, value, trace: Trace::Pattern { used_rows } };
        };
        let leaf = |values: &[f32]| {
            Tensor::from_slice(values).view([games.len() as i64, -1]).set_requires_grad(true)
        };
        let shared = to_array(&parameters["shared"]).values;
        with_floats(&parameters[TABLE], |table| fused.load_table(lookups, table, &shared));
        let mixing = MIXING.map(|name| to_array(&parameters[name]).values).concat();
        let pooled = leaf(fused.forward(lookups, &mixing, self.threads));
        let (policy_weights, value) = lookups.heads(parameters, &pooled);
        let policy = leaf(&fused.logits(lookups, &to_array(&policy_weights).values, width));
        Outputs { policy, value, trace: Trace::Fused { pooled, policy_weights } }
    }

    /// The gradients of `policy_loss + value_loss`, which were computed from the latest `outputs.policy`
    /// and `outputs.value`.
    pub fn backward(
        &mut self,
        outputs: &Outputs,
        policy_loss: &Tensor,
        value_loss: &Tensor,
    ) -> Vec<Gradient> {
        let whole = |name: &str, values| Gradient { name: name.into(), rows: None, values };
        let rows =
            self.lookups.as_ref().map(|lookups| upload(Tensor::from_slice(&lookups.rows), self.device));
        let of_table = |values| Gradient { name: TABLE.into(), rows, values };
        let by_kernel = |name: &str| self.fused.is_some() && (name == "shared" || MIXING.contains(&name));
        let by_autograd =
            self.parameters.iter().filter(|(name, tensor)| tensor.requires_grad() && !by_kernel(name));
        let (names, mut inputs): (Vec<&String>, Vec<&Tensor>) = by_autograd.unzip();
        let differentiate =
            |loss: &Tensor, inputs: &[&Tensor]| Tensor::run_backward(&[loss], inputs, false, false);

        let mut gradients = Vec::new();
        let dense = match (&outputs.trace, self.fused.as_ref().zip(self.lookups.as_ref())) {
            (Trace::Fused { pooled, policy_weights }, Some((fused, lookups))) => {
                let logit_gradient = to_array(&differentiate(policy_loss, &[&outputs.policy])[0]).values;
                let of_weights = Tensor::from_slice(&fused.weight_gradient(lookups, &logit_gradient));
                inputs.push(pooled);
                let dense = differentiate(&(value_loss + policy_weights.view(-1).dot(&of_weights)), &inputs);
                let upstream = Upstream {
                    policy_weights: &to_array(policy_weights).values,
                    logit_gradient: &logit_gradient,
                    pooled_gradient: &to_array(&dense[names.len()]).values,
                };
                let shared_length = self.parameters["shared"].numel();
                let [table, shared, rings, windows] =
                    fused.backward(lookups, upstream, shared_length, self.threads);
                let shaped = |values: Vec<f32>, name: &str| {
                    Tensor::from_slice(&values).view([-1, self.parameters[name].size()[1]])
                };
                gradients.push(of_table(shaped(table, TABLE)));
                for (name, values) in [("shared", shared), (MIXING[0], rings), (MIXING[1], windows)] {
                    gradients.push(whole(name, shaped(values, name)));
                }
                dense
            }
            (Trace::Pattern { used_rows }, _) => {
                inputs.push(used_rows);
                let mut dense = differentiate(&(policy_loss + value_loss), &inputs);
                gradients.extend(dense.pop().map(of_table));
                dense
            }
            _ => differentiate(&(policy_loss + value_loss), &inputs),
        };
        gradients.extend(names.into_iter().zip(dense).map(|(name, values)| whole(name, values)));
        gradients.sort_by(|a, b| a.name.cmp(&b.name));
        gradients
    }
}
