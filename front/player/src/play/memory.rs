//! How much memory the search graph may take.

use crate::protocol::Settings;

const MEGABYTE: u64 = 1 << 20;
/// The tournament's limit, for a manager that names none.
const DEFAULT_LIMIT: u64 = 350 * MEGABYTE;
/// For a manager that says there is no limit.
const GENEROUS_LIMIT: u64 = 1024 * MEGABYTE;
/// Code, stacks, pattern tables and the threat search.
const PROGRAM: u64 = 14 * MEGABYTE;
const PER_THREAD: u64 = MEGABYTE;

/// Bytes for the graph, when networks take `network_bytes`.
pub(super) fn graph_budget(settings: &Settings, network_bytes: usize) -> usize {
    let others = PROGRAM + PER_THREAD * settings.threads() as u64 + network_bytes as u64;
    // A tenth is left for what the allocator holds on to.
    let within = |limit: u64| limit.saturating_sub(others) / 10 * 9;
    let bytes = match (settings.max_memory, settings.hash_size) {
        (None | Some(0), Some(asked)) => asked,
        (None, None) => within(DEFAULT_LIMIT),
        (Some(0), None) => within(GENEROUS_LIMIT),
        (Some(limit), asked) => within(limit).min(asked.unwrap_or(u64::MAX)),
    };
    bytes.try_into().unwrap_or(usize::MAX)
}
