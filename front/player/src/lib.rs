//! The tournament player, and its export.
//!
//! [`run`] is the whole of `pbrain-moku`: it speaks the Gomocup protocol and Yixin-Board's dialect of it.
//! Export compiles nothing. It takes that program as a template ([`find_template`]) and [`attach`]es networks
//! to its end, where the program looks for them when it starts.

mod attachment;
mod export;
mod own_networks;
mod play;
mod protocol;
mod session;

pub use attachment::{attach, has_networks};
pub use export::{EntryTest, Package, Target, find_template};
pub use session::run;
