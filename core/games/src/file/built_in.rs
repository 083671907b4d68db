//! The texts of the games that are built in: the files in `variants/`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use include_dir::{Dir, File, include_dir};

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/variants");

/// By id.
pub(crate) static TEXTS: LazyLock<BTreeMap<&str, &str>> = LazyLock::new(|| {
    let text =
        |file: &'static File| Some((file.path().to_str()?.strip_suffix(".toml")?, file.contents_utf8()?));
    FILES.files().filter_map(text).collect()
});
