//! Finds what some tests need from outside, and says so when they must skip.

#![allow(dead_code, reason = "each test program uses a part")]

use std::ffi::OsString;
use std::path::PathBuf;

/// Says that the running test skips. `cargo test` hides what `eprintln!` writes in a test that passes, but not this.
pub fn skip(cause: &str) {
    moku_base::note!("skipped {}: {cause}", std::thread::current().name().unwrap_or("a test"));
}

/// The path of an outside sample, in the folder that `MOKU_REFERENCE_DATA` names.
pub fn data(relative: &str) -> Option<PathBuf> {
    let Some(folder) = std::env::var_os("MOKU_REFERENCE_DATA") else {
        skip(&format!("set MOKU_REFERENCE_DATA to the folder that holds {relative}"));
        return None;
    };
    let path = PathBuf::from(folder).join(relative);
    assert!(path.exists(), "MOKU_REFERENCE_DATA names a folder without {relative}");
    Some(path)
}

/// A Python that has `package`.
pub fn python(package: &str) -> Option<OsString> {
    let python = std::env::var_os("MOKU_TEST_PYTHON");
    if python.is_none() {
        skip(&format!("its check against {package}, which `make test` installs"));
    }
    python
}
