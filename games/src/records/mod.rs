//! Record and opening files.
