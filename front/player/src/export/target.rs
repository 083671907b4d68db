//! The systems that a player is built for, and where each one's template lies.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

/// The system that a player runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// The system that Moku itself was built for.
    Linux,
    /// 64-bit Windows, on which Gomocup is played.
    Windows,
}

/// The player without networks, which lies beside the running program.
pub fn find_template(target: Target) -> Result<PathBuf> {
    let (name, command) = match target {
        Target::Linux => ("pbrain-moku", "make"),
        Target::Windows => ("pbrain-moku64.exe", "make windows"),
    };
    let path = std::env::current_exe().context("cannot find the running program")?.with_file_name(name);
    ensure!(
        path.is_file(),
        "the player {} is missing. Run `{command}` in Moku's source directory, which builds \
         target/release/{name}; if Moku is installed elsewhere, copy that file beside it",
        path.display()
    );
    Ok(path)
}
