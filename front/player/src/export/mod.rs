//! Making a tournament entry, and trying it as the tournament will.

mod brain;
mod entry_test;
mod package;
mod target;
mod wine;

pub use entry_test::EntryTest;
pub use package::Package;
pub use target::{Target, find_template};
