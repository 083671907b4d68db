//! What every Moku crate needs and no other owns: the error that blames the user's input, text as people save it,
//! versions of formats, a hash and a cache hint. The feature `system`, which the crates in `core/` do without, adds
//! stored files that survive a crash and show damage, progress lines and tables.

mod error;
mod format;
mod hash;
mod host;
mod prefetch;
#[cfg(feature = "system")]
mod system;
mod text;

pub use error::{InputError, is_input_error, nearest, unknown};
pub use format::{advise, check_format, is_newer_format};
pub use hash::hash_key;
pub use host::{Host, NoHost};
pub use prefetch::prefetch;
#[cfg(feature = "system")]
pub use system::*;
pub use text::decode_text;
