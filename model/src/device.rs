use anyhow::Result;
use moku_base::{input_error, require, unknown};
use tch::{Cuda, Device, Kind, Tensor};

/// Resolves `auto`, `cpu`, `cuda`, `cuda:N` or `mps`. Only `auto` ever falls back to the CPU.
pub fn select_device(name: &str) -> Result<Device> {
    match name.trim().to_lowercase().as_str() {
        "auto" => Ok(Device::cuda_if_available()),
        "cpu" => Ok(Device::Cpu),
        "mps" => {
            require!(tch::utils::has_mps(), "device `mps` is not there: it needs a Mac; use --device cpu");
            Ok(Device::Mps)
        }
        "cuda" => select_device("cuda:0"),
        name => {
            let index: Option<usize> = name.strip_prefix("cuda:").and_then(|index| index.parse().ok());
            let index =
                index.ok_or_else(|| unknown("device", name, ["auto", "cpu", "cuda", "cuda:0", "mps"]))?;
            let count = cuda_status().map_err(|why| input_error!("device `{name}` is not there: {why}"))?;
            require!(
                index < count,
                "device `{name}` is not there: the GPUs are cuda:0 to cuda:{}",
                count - 1
            );
            Ok(Device::Cuda(index))
        }
    }
}

/// The number of usable CUDA devices, or why there is none and what to do about it.
pub fn cuda_status() -> Result<usize, &'static str> {
    if Cuda::is_available() {
        return Ok(Cuda::device_count() as usize);
    }
    // Only an attempt tells a missing driver from a libtorch without CUDA.
    let error = Tensor::f_zeros([1], (Kind::Float, Device::Cuda(0))).err().map(|error| error.to_string());
    Err(match error {
        Some(error)
            if error.contains("NVIDIA driver")
                || error.contains("CUDA GPUs")
                || error.contains("CUDA error") =>
        {
            "libtorch has CUDA, but no NVIDIA driver or GPU answers; check `nvidia-smi`, or use --device cpu"
        }
        _ => "this libtorch has no CUDA; rebuild with `make TORCH=cuda`, or use --device cpu",
    })
}

/// Sets how many CPU threads each libtorch operation may use.
pub fn limit_threads(threads: usize) {
    crate::ffi::keep_freed_memory();
    tch::set_num_threads(threads as i32);
}
