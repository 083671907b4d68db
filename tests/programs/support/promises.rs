//! The lists in `tests/promised`: what users' programs and stored files rely on.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

/// Objects whose keys are data.
const MAPS: [&str; 6] = ["latest", "curves", "lengths", "draw_causes", "wins_by", "policy"];

/// A promised line may never go. A new one is added by `MOKU_PROMISE=1`, which removes none.
#[track_caller]
pub fn assert_kept(list: &str, found: impl IntoIterator<Item = String>) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/promised").join(list);
    let text = std::fs::read_to_string(&path).unwrap_or_default();
    let (promised, found): (BTreeSet<_>, BTreeSet<_>) =
        (text.lines().map(String::from).collect(), found.into_iter().collect());
    let (gone, new): (Vec<_>, Vec<_>) =
        (promised.difference(&found).collect(), found.difference(&promised).collect());
    assert!(gone.is_empty(), "users rely on these lines of {list}: {gone:#?}");
    if std::env::var_os("MOKU_PROMISE").is_some() {
        std::fs::write(path, found.iter().flat_map(|line| [line.as_str(), "\n"]).collect::<String>())
            .unwrap();
    } else {
        assert!(new.is_empty(), "to add these to {list}, run the test with MOKU_PROMISE=1: {new:#?}");
    }
}

/// The path of each field in `value`, such as `PREFIX.table[].elo`.
pub fn fields(prefix: &str, value: &Value) -> Vec<String> {
    match value {
        Value::Object(object) => object
            .iter()
            .flat_map(|(key, value)| {
                let path = format!("{prefix}.{key}");
                let inner = if MAPS.contains(&key.as_str()) && value.is_object() {
                    Vec::new()
                } else {
                    fields(&path, value)
                };
                inner.into_iter().chain([path])
            })
            .collect(),
        Value::Array(items) => items.iter().flat_map(|item| fields(&format!("{prefix}[]"), item)).collect(),
        _ => Vec::new(),
    }
}
