//! Games that are won on points.

use crate::Script;

#[rustfmt::skip]
pub const SCRIPTS: &[Script] = &[
    ("crosso", "a run of either colour scores its length less two", "set a1..e1 / a2..c4 a5..c5; points 4 0"),
    ("crosso", "the main diagonals count", "set a1..d4 / e1; points 2 0"),
    ("crosso", "a round leaves one cell, then roles change",
        "a1..e1 a2..e2 a3..e3 a4..e4 a5..c5; stones 23; d5; stones 0; seat 1; points 0 5"),
    ("crosso:diagonals=all", "every diagonal counts", "set a1..e1 / a2..c4 a5..c5; points 5 0"),
    ("crosso:size=4", "an even board is filled", "a1..d1 a2..d2 a3..d3 a4..c4; stones 15; d4; points 0 8"),
    ("crosso:size=3", "the first attacker scores more",
        "a1 a2 b1 a3 c1 b3 b2 c3; b2 a1 c1 a3 a2 c2 b1 b3; wins 0"),
    ("crosso:size=3", "the second does", "b2 a1 c1 a3 a2 c2 b1 b3; a1 a2 b1 a3 c1 b3 b2 c3; wins 1"),
    ("crosso:size=3", "equal scores draw", "a1 a2 b1 a3 c1 b3 b2 c3; a1 a2 b1 a3 c1 b3 b2 c3; draw"),
    ("trio", "beads stack on eight pegs",
        "only a1 c1 e1 b2 d2 a3 c3 e3; a1; can f1; cannot k1; finish; stones 24"),
    ("trio", "pegs, level and sloping lines score", "set a1 h1 o1 a3 f3 k3 / e1 d2 c3; points 2 1; open"),
    ("trio", "more lines win",
        "set a1 c1 e1 b2 d2 a3 c3 / f1 h1 j1 g2 i2 f3 h3 j3 k1 m1 o1 l2 n2 k3 m3 o3; e3; wins 1"),
    ("four-d-tic-tac-toe", "lines score without ending the game",
        "count 81; turns a1 e5 i9 b1 c1 / a2 d2 g2 a9; points 2 1; open"),
    ("four-d-tic-tac-toe:size=2", "equal scores draw", "finish; stones 16; draw"),
    ("three-stones", "in the last row or column, across the hole",
        "count 240; white:f5; holds 1 f5; can black:f7 wild:a5; cannot black:e4"),
    ("three-stones", "anywhere if those are full", "set a5..j5 / k6 k7; black:k5; can black:f1"),
    ("three-stones", "wild stones score for both, but not alone",
        "black:a5 black:b5 wild:c5..e5 white:f5; points 2 1"),
    ("three-stones", "the hole breaks a three", "black:d6 black:e6 black:g6; points 0 0"),
    ("three-stones", "each has six wild stones",
        "wild:a5..k5; can wild:k6; black:k6; cannot wild:k7; black:k7; can wild:j7"),
    ("three-stones", "the game ends after 72", "finish; stones 72"),
];
