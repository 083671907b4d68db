//! Monte Carlo graph search over any Moku game
