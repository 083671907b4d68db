use std::borrow::Borrow;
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

/// Copies tensors of one device out of libtorch. Each copy from a GPU waits for all work that is queued there, such
/// as self-play's, so they are joined first.
pub fn to_arrays(tensors: &[(impl ToString, impl Borrow<Tensor>)]) -> BTreeMap<String, Array> {
    let (names, tensors): (Vec<_>, Vec<_>) =
        tensors.iter().map(|(name, tensor)| (name.to_string(), tensor.borrow())).unzip();
    let is_on_cpu = tensors.iter().all(|tensor| tensor.device() == Device::Cpu);
    let arrays = if is_on_cpu { tensors.into_iter().map(to_array).collect() } else { in_one_copy(&tensors) };
    names.into_iter().zip(arrays).collect()
}

fn in_one_copy(tensors: &[&Tensor]) -> Vec<Array> {
    let flat: Vec<_> = tensors.iter().map(|tensor| tensor.detach().flatten(0, -1)).collect();
    let mut values = to_array(&Tensor::cat(&flat, 0)).values.into_iter();
    let cut = |tensor: &&Tensor| Array {
        shape: tensor.size().iter().map(|&size| size as usize).collect(),
        values: values.by_ref().take(tensor.numel()).collect(),
    };
    tensors.iter().map(cut).collect()
}

/// Copies an array into libtorch.
pub fn from_array(array: &Array, device: Device) -> Tensor {
    let shape: Vec<i64> = array.shape.iter().map(|&size| size as i64).collect();
    Tensor::from_slice(&array.values).reshape(shape).to_device(device)
}

pub(crate) fn layer<'a>(parameters: &'a Parameters, name: &str) -> [&'a Tensor; 2] {
    ["weight", "bias"].map(|part| &parameters[&format!("{name}.{part}")])
}

pub(crate) fn linear(parameters: &Parameters, name: &str, input: &Tensor) -> Tensor {
    let [weight, bias] = layer(parameters, name);
    input.linear(weight, Some(bias))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_copy_equals_many() {
        let random = |size: &[i64]| Tensor::randn(size, (Kind::Float, Device::Cpu));
        let tensors = [&random(&[2, 3, 3, 4]).permute([0, 3, 1, 2]), &random(&[0, 5]), &random(&[7])];
        assert_eq!(in_one_copy(&tensors), tensors.map(to_array));
    }
}
