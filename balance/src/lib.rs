//! The balance lab: studies of how fair a variant is, and their reports.
