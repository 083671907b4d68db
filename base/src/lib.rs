//! What every Moku crate needs and no other owns: the error that blames the user's input, reading
//! text as people save it, writing files that survive a crash, progress lines, and a cache hint.

mod error;
mod files;
mod prefetch;
mod progress;

pub use error::{InputError, is_input_error, unknown};
pub use files::{decode_text, read_bytes, read_text, write_atomically, write_executable};
pub use prefetch::prefetch;
pub use progress::{Progress, format_count, format_duration};
