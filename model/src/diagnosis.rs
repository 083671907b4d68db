//! Why a GPU cannot be used, and what to do about it.

use std::path::{Path, PathBuf};

use tch::{Cuda, Device, Kind, Tensor};

/// The file of a library that this process has loaded.
fn loaded(library: &str) -> Option<PathBuf> {
    let maps = std::fs::read_to_string("/proc/self/maps").ok()?;
    let mut paths = maps.lines().filter_map(|line| Some(Path::new(&line[line.find('/')?..])));
    paths.find(|path| path.file_name().is_some_and(|name| name == library)).map(Path::to_path_buf)
}

/// The directory of the libtorch that this process has loaded, which `LD_LIBRARY_PATH` may have chosen.
pub fn loaded_libtorch() -> Option<PathBuf> {
    Some(loaded("libtorch_cpu.so")?.parent()?.into())
}

/// Whether libtorch's CUDA library is loaded, with or without a GPU.
pub fn is_cuda_linked() -> bool {
    loaded("libtorch_cuda.so").is_some()
}

/// Whether the machine has NVIDIA's driver, on Linux or through WSL.
pub fn has_nvidia_driver() -> bool {
    ["/proc/driver/nvidia/version", "/usr/lib/wsl/lib/libcuda.so.1"]
        .iter()
        .any(|path| Path::new(path).exists())
}

/// The number of usable CUDA devices, or why there is none and what to do about it.
pub fn cuda_status() -> Result<usize, &'static str> {
    if Cuda::is_available() {
        return Ok(Cuda::device_count() as usize);
    }
    // Only an attempt tells a missing driver from a libtorch without CUDA.
    let error = Tensor::f_zeros([1], (Kind::Float, Device::Cuda(0))).err().map(|error| error.to_string());
    let is_installed = loaded_libtorch().is_some_and(|directory| directory.join("libtorch_cuda.so").exists());
    Err(explain(&error.unwrap_or_default(), is_installed, is_cuda_linked()))
}

fn explain(error: &str, is_installed: bool, is_linked: bool) -> &'static str {
    let says = |words: &[&str]| words.iter().any(|words| error.contains(words));
    if !is_linked && is_installed {
        "this libtorch has CUDA, but the program was linked without it; rebuild with `make TORCH=cuda`"
    } else if !is_linked {
        "this libtorch has no CUDA; rebuild with `make TORCH=cuda` (for a package, set LIBTORCH to a PyTorch with CUDA), or use \
         --device cpu"
    } else if says(&["too old", "driver version is insufficient", "forward compatibility"]) {
        "the NVIDIA driver is too old for this libtorch, whose CUDA 13 needs driver 580 or newer; update it, or use \
         --device cpu"
    } else if says(&["no NVIDIA driver"]) {
        "libtorch has CUDA, but found no NVIDIA driver; install one so that `nvidia-smi` works (in Docker, pass \
         --gpus all), or use --device cpu"
    } else {
        "libtorch has CUDA, but no GPU answers; check `nvidia-smi` and CUDA_VISIBLE_DEVICES, or use --device cpu"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_cause_has_its_own_way_out() {
        let not_built = "Could not run 'aten::empty.memory_format' with arguments from the 'CUDA' backend";
        let cases = [
            (not_built, false, false, "has no CUDA"),
            (not_built, true, false, "linked without it"),
            ("Found no NVIDIA driver on your system", true, true, "install one"),
            ("The NVIDIA driver on your system is too old (found version 12040)", true, true, "580"),
            ("No CUDA GPUs are available", true, true, "CUDA_VISIBLE_DEVICES"),
        ];
        for (error, is_installed, is_linked, advice) in cases {
            assert!(explain(error, is_installed, is_linked).contains(advice), "{error}");
        }
    }

    #[test]
    fn the_loaded_libtorch_is_found_and_computes() {
        crate::device::try_device(Device::Cpu).unwrap();
        assert!(loaded_libtorch().unwrap().join("libc10.so").exists());
    }
}
