//! Tests of the built `moku` and `pbrain-moku`. They are one program, which is quicker to build and keeps all
//! cores busy; `cargo test --release --test programs faults::` runs one file.

mod analyze;
mod balance;
mod builtin;
mod commands;
mod export;
mod faults;
mod limits;
mod manual;
mod match_evidence;
mod matches;
mod one_engine;
mod openings;
mod outputs;
mod play;
mod player_bad_input;
mod player_managers;
mod player_networks;
mod player_support;
mod prepare;
mod promises;
mod records;
mod serve;
mod solve;
mod stored_files;
mod support;
mod train;
mod train_faults;
mod train_own_data;
mod train_several;
mod tune;
mod variants;
