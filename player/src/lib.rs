//! Moku's Gomocup player and its export
