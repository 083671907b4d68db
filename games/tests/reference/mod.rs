//! Finds the outside samples that some tests compare against.

use std::path::{Path, PathBuf};

/// The path of an outside sample, or `None`, after saying that the test skipped, when it is absent.
///
/// `MOKU_REFERENCE_DATA` overrides the folder that holds the samples.
pub fn data(relative: &str) -> Option<PathBuf> {
    let folder = match std::env::var_os("MOKU_REFERENCE_DATA") {
        Some(folder) => PathBuf::from(folder),
        None => Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join("../shared/data"),
    };
    let path = folder.join(relative);
    if !path.exists() {
        eprintln!("skipped: {relative} is absent; set MOKU_REFERENCE_DATA to the folder that holds it");
        return None;
    }
    Some(path)
}
