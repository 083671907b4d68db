//! Errors, reports and numbers on their way between Rust and Python.

use std::ops::RangeInclusive;

use moku_base::{input_error, is_input_error};
use numpy::{PyArrayDyn, PyArrayMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

/// The arrays that one call makes are at most so large, since a failed allocation would end the interpreter.
const MOST_BYTES: usize = 2 << 30;

pyo3::create_exception!(
    moku,
    InputError,
    PyValueError,
    "Bad input. The command line exits with status 2 for it."
);

/// Any error of Rust's or of Python's, so that `?` takes both.
pub struct Error(pub anyhow::Error);

pub type Result<T> = std::result::Result<T, Error>;

impl<E: Into<anyhow::Error>> From<E> for Error {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl From<Error> for PyErr {
    fn from(Error(error): Error) -> Self {
        error.downcast().unwrap_or_else(|error| match is_input_error(&error) {
            true => InputError::new_err(format!("{error:#}")),
            false => PyRuntimeError::new_err(format!("{error:#}")),
        })
    }
}

/// As [`moku_base::require`], for a function that returns this module's [`Result`].
macro_rules! require {
    ($condition:expr, $($arguments:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err(moku_base::input_error!($($arguments)*).into());
        }
    };
}
pub(crate) use require;

/// What the command line would print with `--json`, as dicts and lists.
pub fn report<'py>(py: Python<'py>, value: &impl serde::Serialize) -> Result<Bound<'py, PyAny>> {
    Ok(py.import("json")?.call_method1("loads", (serde_json::to_string(value)?,))?)
}

/// The argument `name`, if it lies in `range`.
pub fn within(name: &str, value: i64, range: RangeInclusive<usize>) -> Result<usize> {
    let (least, most) = (range.start(), range.end());
    let known = usize::try_from(value).ok().filter(|value| range.contains(value));
    Ok(known.ok_or_else(|| input_error!("{name} is from {least} to {most}, not {value}"))?)
}

/// How many rows of so many bytes one call may make.
pub fn most_rows(bytes: usize) -> usize {
    MOST_BYTES / bytes
}

pub fn seed_or_any(seed: Option<u64>) -> u64 {
    seed.unwrap_or_else(|| fastrand::u32(..).into())
}

/// The shape and the numbers of anything that NumPy takes for an array, such as a tensor on the CPU.
pub fn floats(array: &Bound<PyAny>) -> Result<(Vec<usize>, Vec<f32>)> {
    let array = array.py().import("numpy")?.call_method1("asarray", (array, "float32", "C"))?;
    let array = array.cast::<PyArrayDyn<f32>>().map_err(PyErr::from)?;
    Ok((array.shape().to_vec(), array.to_vec()?))
}

/// The argument `name`, which is a list or an array of whole numbers.
pub fn integers(name: &str, list: &Bound<PyAny>) -> Result<Vec<i64>> {
    let numpy = list.py().import("numpy")?;
    let array = numpy.call_method1("asarray", (list,))?.cast_into::<PyUntypedArray>().map_err(PyErr::from)?;
    let is_whole = b"iu".contains(&numpy::PyArrayDescrMethods::kind(&array.dtype())) || array.is_empty();
    require!(is_whole && array.ndim() == 1, "{name} is a list of whole numbers, not {}", describe(&array));
    let array = numpy.call_method1("ascontiguousarray", (array, "int64"))?;
    Ok(array.cast::<PyArrayDyn<i64>>().map_err(PyErr::from)?.to_vec()?)
}

fn describe(array: &Bound<PyUntypedArray>) -> String {
    format!("{} of shape {:?}", array.dtype(), array.shape())
}
