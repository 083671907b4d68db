//! Moku's trainer, run directory and training loop
