//! What every Moku crate needs and no other owns: the error that blames the user's input, reading
//! text as people save it, stored files that survive a crash and show damage, progress lines, a hash and a cache hint.

mod error;
mod files;
mod hash;
mod host;
mod log;
mod prefetch;
mod progress;
mod receipt;
mod stored;
mod system_host;
mod table;
mod text;

pub use error::{InputError, is_input_error, nearest, unknown};
pub use files::{
    cannot_write, check_replaceable, is_old, lock_file, read_bytes, read_text, rename, replace_file,
    sweep_partial_files, write_atomically, write_executable,
};
pub use hash::hash_key;
pub use host::{Host, NoHost};
pub use log::Log;
pub use prefetch::prefetch;
pub use progress::{Progress, format_count, format_duration, show};
pub use receipt::Receipts;
pub use stored::{
    advise, check_format, check_toml_format, is_newer_format, read_json, sealed_line, text_checksum,
    write_json,
};
pub use system_host::SystemHost;
pub use table::table;
pub use text::decode_text;
