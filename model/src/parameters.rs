use std::collections::BTreeMap;

use moku_infer::Array;
use tch::{Device, Kind, Tensor};

/// Tensors by name, in a fixed order.
pub type Parameters = BTreeMap<String, Tensor>;

/// Copies a tensor out of libtorch.
pub fn to_array(tensor: &Tensor) -> Array {
    let flat = tensor.detach().to_device(Device::Cpu).to_kind(Kind::Float).contiguous();
    let mut values = vec![0.0_f32; flat.numel()];
    flat.copy_data(&mut values, flat.numel());
    Array { shape: tensor.size().iter().map(|&size| size as usize).collect(), values }
}

/// Copies an array into libtorch.
pub fn from_array(array: &Array, device: Device) -> Tensor {
    let shape: Vec<i64> = array.shape.iter().map(|&size| size as i64).collect();
    Tensor::from_slice(&array.values).reshape(shape).to_device(device)
}

fn layer<'a>(parameters: &'a Parameters, name: &str) -> [&'a Tensor; 2] {
    ["weight", "bias"].map(|part| &parameters[&format!("{name}.{part}")])
}

pub(crate) fn linear(parameters: &Parameters, name: &str, input: &Tensor) -> Tensor {
    let [weight, bias] = layer(parameters, name);
    input.linear(weight, Some(bias))
}

pub(crate) fn convolution(parameters: &Parameters, name: &str, input: &Tensor) -> Tensor {
    let [weight, bias] = layer(parameters, name);
    // Autograd passes through the cast, so 32-bit parameters get 32-bit gradients from a 16-bit convolution.
    input.conv2d(
        &weight.to_kind(input.kind()),
        Some(bias.to_kind(input.kind())),
        1,
        weight.size()[2] / 2,
        1,
        1,
    )
}
