//! Moku's batched game generator and sample files
