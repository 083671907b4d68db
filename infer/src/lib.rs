//! Moku's weight files and native SIMD inference
