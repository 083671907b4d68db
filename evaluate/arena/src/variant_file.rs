//! Users' variant files, which the rules crate does not open.

use anyhow::Result;
use moku_games::Variant;

/// What `--game` names: a game of the catalogue or the path of a `.toml` file, with any parameters.
pub fn load_variant(argument: &str) -> Result<Variant> {
    Variant::from_argument(argument, |path| moku_base::read_text(path.as_ref(), Variant::MOST_FILE_BYTES))
}
