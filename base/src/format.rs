//! The version that every stored file has.

use anyhow::{Context, Result};

use crate::input_error;

/// Marks the refusal of a file that is sound, so that nobody is advised to remove it.
#[derive(Debug, thiserror::Error)]
#[error("it is from a newer Moku")]
struct NewerFormat;

/// Refuses a file unless the version `found` in it is `own` or an earlier one.
pub fn check_format(found: Option<u64>, own: u32) -> Result<()> {
    match found {
        Some(found) if (1..=own.into()).contains(&found) => Ok(()),
        Some(found) if found > u64::from(own) => {
            Err(input_error!("its format is version {found}, and this Moku reads {own}; upgrade to open it"))
                .context(NewerFormat)
        }
        _ => Err(input_error!("it has no valid `format`")),
    }
}

/// Whether the error is the refusal of a newer file by [`check_format`].
pub fn is_newer_format(error: &anyhow::Error) -> bool {
    error.is::<NewerFormat>()
}

/// Adds the way out of a damaged file to the error about it. A newer file gets no such advice.
pub fn advise(error: anyhow::Error, advice: &str) -> anyhow::Error {
    if is_newer_format(&error) { error } else { input_error!("{error:#}; {advice}") }
}
