//! Whether the libtorch that was loaded is the one that Moku was built for. Another release may load without
//! complaint, and then compute nonsense.

use anyhow::{Result, ensure};

use crate::loaded_libtorch;

const BUILT_HEADER: &str =
    include_str!(concat!(env!("MOKU_LIBTORCH"), "/../include/torch/headeronly/version.h"));
/// From libtorch's `lib`, in newer and in older releases.
const HEADERS: [&str; 2] =
    ["../include/torch/headeronly/version.h", "../include/torch/csrc/api/include/torch/version.h"];

fn version_in(header: &str) -> String {
    let number = |part| {
        let definition = format!("#define TORCH_VERSION_{part} ");
        header.lines().find_map(|line| line.strip_prefix(&definition)).unwrap_or("?").trim()
    };
    ["MAJOR", "MINOR", "PATCH"].map(number).join(".")
}

/// Returns the version of libtorch, unless the one that was loaded says that it is another.
pub fn check_libtorch() -> Result<String> {
    let (built, directory) = (version_in(BUILT_HEADER), loaded_libtorch().unwrap_or_default());
    let header = HEADERS.iter().find_map(|header| std::fs::read_to_string(directory.join(header)).ok());
    let loaded = header.as_deref().map_or_else(|| built.clone(), version_in);
    ensure!(
        loaded == built,
        "moku was built for PyTorch {built}, but has loaded {loaded} from {}. Take that out of LD_LIBRARY_PATH if \
         it is there; or install torch=={built}; or build moku for it, with `make` on this machine or \
         `make package TORCH_VERSION={loaded}` on another",
        directory.display()
    );
    Ok(built)
}
