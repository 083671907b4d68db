//! Errors of a device, which `tch` turns into panics, as errors again.

use std::any::Any;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use anyhow::{Result, anyhow};
use moku_base::note;

/// How the allocators, cuBLAS and cuDNN say it. cuDNN finds no engine when it has no room for a workspace.
const OUT_OF_MEMORY: [&str; 5] = [
    "out of memory",
    "can't allocate memory",
    "ALLOC_FAILED",
    "ALLOCATION_FAILED",
    "unable to find an engine",
];

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// The first line of libtorch's message, if the panic is `tch` unwrapping one. A C++ stack trace follows it.
fn libtorch_message(payload: &(dyn Any + Send)) -> Option<String> {
    let (_, quoted) = payload.downcast_ref::<String>()?.split_once("Torch(\"")?;
    Some(quoted.split("\\n").next()?.trim_end_matches("\")").replace('\\', ""))
}

/// Runs `work`, and returns libtorch's complaint, or an error with which `work` unwinds. Other panics pass.
pub fn guard<T>(work: impl FnOnce() -> T) -> Result<T> {
    static QUIETEN: Once = Once::new();
    QUIETEN.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_GUARDED.get() || libtorch_message(info.payload()).is_none() {
                report(info);
            }
        }));
    });
    let was_guarded = IS_GUARDED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    IS_GUARDED.set(was_guarded);
    result.map_err(|payload| match libtorch_message(&*payload) {
        Some(message) => anyhow!("libtorch failed: {message}"),
        None => *payload.downcast().unwrap_or_else(|payload| panic::resume_unwind(payload)),
    })
}

pub(crate) fn is_out_of_memory(error: &anyhow::Error) -> bool {
    let message = error.to_string();
    OUT_OF_MEMORY.iter().any(|words| message.contains(words))
}

/// Runs `work` on a batch of `size`. While memory runs out, it warns, halves `size` and runs it again.
pub fn halving<T>(size: &mut usize, task: &str, mut work: impl FnMut(usize) -> T) -> Result<T> {
    loop {
        match guard(|| work(*size)) {
            Err(error) if is_out_of_memory(&error) && *size > 1 => {
                *size /= 2;
                note!("warning: {task} ran out of memory, and goes on with batches of {size}");
            }
            Err(error) if is_out_of_memory(&error) => {
                return Err(error.context(format!(
                    "{task} has no room for one position; free the device, or use a smaller network"
                )));
            }
            result => return result,
        }
    }
}

#[cfg(test)]
mod tests {
    use tch::{Device, Kind, Tensor};

    use super::*;

    /// More than any machine can address, unless `fits`.
    fn allocate(fits: bool) -> usize {
        Tensor::empty([if fits { 1 } else { 1 << 58 }], (Kind::Uint8, Device::Cpu)).numel()
    }

    #[test]
    fn a_failed_allocation_halves_the_batch_until_it_fits() {
        let mut size = 1000;
        assert_eq!(halving(&mut size, "a test", |size| allocate(size < 200)).unwrap(), 1);
        assert_eq!(size, 125);
        assert!(
            halving(&mut size, "a test", |_| allocate(false)).unwrap_err().to_string().contains("no room")
        );
    }

    #[test]
    fn other_errors_are_one_line_and_other_panics_pass() {
        let mut size = 8;
        let error =
            halving(&mut size, "a test", |_| Tensor::from_slice(&[1, 2]).view([3])).unwrap_err().to_string();
        assert!(size == 8 && error.ends_with("is invalid for input of size 2"), "{error}");
        assert_eq!(
            guard(|| panic::resume_unwind(Box::new(anyhow!("lost")))).unwrap_err().to_string(),
            "lost"
        );
        assert!(panic::catch_unwind(|| guard(|| panic!("a bug"))).is_err());
    }
}
