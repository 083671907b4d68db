//! Moku's networks in libtorch
