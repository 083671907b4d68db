//! Matches, ratings and statistics for Moku players and Gomocup engines
