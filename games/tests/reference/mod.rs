//! Finds the outside samples that some tests compare against.

use std::path::PathBuf;

/// The path of an outside sample, or `None`, after saying that the test skipped, when it is absent.
///
/// `MOKU_REFERENCE_DATA` names the folder that holds the samples.
pub fn data(relative: &str) -> Option<PathBuf> {
    let folder = std::env::var_os("MOKU_REFERENCE_DATA").map(PathBuf::from);
    let path = folder.map(|folder| folder.join(relative)).filter(|path| path.exists());
    if path.is_none() {
        eprintln!("skipped: {relative} is absent; set MOKU_REFERENCE_DATA to the folder that holds it");
    }
    path
}
