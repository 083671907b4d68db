//! The networks that Moku ships, as gzipped weight files.

pub const GOMOCUP_GAMES: [&str; 5] =
    ["gomoku-freestyle", "gomoku-freestyle:size=20", "gomoku", "renju", "caro"];

/// Apart from the others, so that the Gomocup player links only this one.
pub static GOMOCUP: &[u8] = include_bytes!("../networks/gomocup.safetensors.gz");

/// Each with its game.
pub static OPPONENTS: [(&str, &[u8]); 6] = [
    ("connect6", include_bytes!("../networks/connect6.safetensors.gz")),
    ("pente", include_bytes!("../networks/pente.safetensors.gz")),
    ("connect-four", include_bytes!("../networks/connect-four.safetensors.gz")),
    ("pentago", include_bytes!("../networks/pentago.safetensors.gz")),
    ("qubic", include_bytes!("../networks/qubic.safetensors.gz")),
    ("quarto", include_bytes!("../networks/quarto.safetensors.gz")),
];
