//! The games that are built in: the files in `variants/`.

use std::sync::{Arc, LazyLock, OnceLock};

use include_dir::{Dir, include_dir};

use crate::Entry;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/variants");

/// Each file's id and text. It is parsed when first asked for, since a player needs one or two.
struct Item {
    id: &'static str,
    text: &'static str,
    entry: OnceLock<Arc<Entry>>,
}

static ITEMS: LazyLock<Vec<Item>> = LazyLock::new(|| {
    let item = |file: &'static include_dir::File| {
        let id = file.path().to_str()?.strip_suffix(".toml")?;
        Some(Item { id, text: file.contents_utf8()?, entry: OnceLock::new() })
    };
    let mut items: Vec<Item> = FILES.files().filter_map(item).collect();
    items.sort_by_key(|item| item.id);
    items
});

impl Item {
    fn entry(&self) -> &Arc<Entry> {
        self.entry.get_or_init(|| {
            Arc::new(Entry::parse(self.id, self.id, self.text, true).expect("the built-in files are valid"))
        })
    }
}

/// All built-in games, in order of their ids.
pub fn catalogue() -> impl Iterator<Item = &'static Entry> {
    ITEMS.iter().map(|item| &**item.entry())
}

pub(crate) fn ids() -> impl Iterator<Item = &'static str> {
    ITEMS.iter().map(|item| item.id)
}

pub(crate) fn text_of(id: &str) -> Option<&'static str> {
    ITEMS.iter().find(|item| item.id == id).map(|item| item.text)
}

pub(crate) fn find(id: &str) -> Option<Arc<Entry>> {
    ITEMS.iter().find(|item| item.id == id).map(|item| item.entry().clone())
}
