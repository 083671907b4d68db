//! Choosing devices, and getting tensors onto them.

use anyhow::{Result, bail};
use moku_base::{input_error, note, require, unknown};
use tch::{Device, Kind, Tensor};

use crate::{cuda_status, guard};

/// Resolves `auto`, `cpu`, `mps`, `cuda` (every GPU) or a list such as `cuda:0,cuda:1`, to one device or more.
/// Only `auto` ever falls back to the CPU.
pub fn select_devices(names: &str) -> Result<Vec<Device>> {
    let names = names.trim().to_lowercase();
    let absent = |why: &dyn std::fmt::Display| input_error!("device `{names}` is not there: {why}");
    let indices = match names.as_str() {
        "auto" => {
            let gpus = (0..cuda_status().unwrap_or(0)).map(Device::Cuda);
            let works = |&gpu: &Device| try_device(gpu).map_err(|why| note!("warning: {why}")).is_ok();
            let gpus: Vec<_> = gpus.filter(works).collect();
            return Ok(if gpus.is_empty() { vec![Device::Cpu] } else { gpus });
        }
        "cpu" => return Ok(vec![Device::Cpu]),
        "mps" if tch::utils::has_mps() => return Ok(vec![Device::Mps]),
        "mps" => return Err(absent(&"it needs a Mac; use --device cpu")),
        "cuda" => None,
        list => Some(gpu_indices(list)?),
    };
    let count = cuda_status().map_err(|why| absent(&why))?;
    let check = |index| {
        if index >= count {
            return Err(absent(&format!("the GPUs are cuda:0 to cuda:{}", count - 1)));
        }
        try_device(Device::Cuda(index)).map(|()| Device::Cuda(index))
    };
    indices.unwrap_or_else(|| (0..count).collect()).into_iter().map(check).collect()
}

/// Runs a kernel, since CUDA also lists GPUs that are full, or too old for libtorch.
pub(crate) fn try_device(device: Device) -> Result<()> {
    let sum = guard(|| Tensor::ones([2], (Kind::Float, device)).sum(None).double_value(&[]));
    let Err(error) = sum else { return Ok(()) };
    let advice = if error.to_string().contains("no kernel image") {
        "this libtorch needs compute capability 7.5 (Turing) or newer"
    } else {
        "check `nvidia-smi`, or choose another with --device"
    };
    bail!("{} does not work: {error}; {advice}", device_name(device))
}

fn gpu_indices(list: &str) -> Result<Vec<usize>> {
    let mut indices = Vec::new();
    for name in list.split(',').map(str::trim) {
        let index = name.strip_prefix("cuda:").and_then(|index| index.parse().ok());
        require!(
            index.is_some() || !list.contains(','),
            "a list of devices names GPUs, as in cuda:0,cuda:1; `{name}` is none"
        );
        let index = index.ok_or_else(|| unknown("device", name, ["auto", "cpu", "cuda", "cuda:0", "mps"]))?;
        require!(!indices.contains(&index), "the list of devices names {name} twice");
        indices.push(index);
    }
    Ok(indices)
}

/// The first of [`select_devices`].
pub fn select_device(name: &str) -> Result<Device> {
    Ok(select_devices(name)?[0])
}

/// As `--device` spells it.
pub fn device_name(device: Device) -> String {
    match device {
        Device::Cuda(index) => format!("cuda:{index}"),
        other => format!("{other:?}").to_lowercase(),
    }
}

/// Sets how many CPU threads each libtorch operation may use.
pub fn limit_threads(threads: usize) {
    crate::ffi::keep_freed_memory();
    tch::set_num_threads(threads as i32);
}

/// The tensor in host memory that `device` reads and writes by itself.
pub(crate) fn pinned(tensor: Tensor, device: Device) -> Tensor {
    // `pin_memory` would log a deprecation at every call, since `tch` cannot leave the device out.
    if device.is_cuda() { tensor.internal_pin_memory(device) } else { tensor }
}

/// Queues a copy to the device. Unlike `to_device` it does not wait for the GPU to finish all earlier work. The
/// pinned copy may be dropped at once: libtorch keeps its memory until the transfer is over.
pub fn upload(tensor: Tensor, device: Device) -> Tensor {
    let kind: Kind = tensor.kind();
    pinned(tensor, device).to_device_(device, kind, device.is_cuda(), false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_names_each_gpu_once() {
        assert_eq!(gpu_indices("cuda:2, cuda:0").unwrap(), [2, 0]);
        for (list, message) in [
            ("cuda:0,cuda:0", "twice"),
            ("cuda:0,cpu", "`cpu` is none"),
            ("cuda:-1", "unknown"),
            ("", "unknown"),
        ] {
            assert!(gpu_indices(list).unwrap_err().to_string().contains(message), "{list}");
        }
    }
}
