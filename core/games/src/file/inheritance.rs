//! `extends`: a file takes over the keys of a built-in game or of another file.

use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use itertools::Itertools;
use moku_base::unknown;

use super::node::{Entries, Node, Value};
use super::{DESCRIPTION, FORMAT, TEXTS, parameters};

/// The keys that a variant does not take over from the one it extends.
const NOT_INHERITED: [&str; 5] = ["format", "name", "rules", "inventor", "source"];
const MOST_FILES: usize = 8;

/// Gives the text of the file at a path.
pub(crate) type Read<'a> = &'a dyn Fn(&str) -> Result<String>;

/// The files that have been opened for one variant, each extending the next.
pub(super) struct Lineage<'a> {
    paths: Vec<PathBuf>,
    read: Option<Read<'a>>,
}

impl<'a> Lineage<'a> {
    pub fn new(path: &str, read: Option<Read<'a>>) -> Self {
        Self { paths: vec![path.into()], read }
    }

    pub fn has_parent_file(&self) -> bool {
        self.paths.len() > 1
    }

    /// The file with the keys of the game that it extends, where it does not set them itself. Parameters are
    /// inherited one by one.
    pub fn inherit(&mut self, mut document: Node) -> Result<Node> {
        check_head(&document)?;
        let mut entries: Entries =
            document.entries().iter().filter(|(key, _)| key != "extends").cloned().collect();
        if let Some(extends) = document.get("extends") {
            let is_file = extends.plain().trim().to_lowercase().ends_with(".toml");
            let parent = if is_file { self.open(extends) } else { built_in(extends) }?;
            // Stored texts have a built-in game's assumptions, so those are left out only when they are shown.
            let is_outdated = is_file && entries.iter().any(|(key, _)| !DESCRIPTION.contains(&key.as_str()));
            let is_inherited = |key: &str| !(NOT_INHERITED.contains(&key) || key == "assumed" && is_outdated);
            for (key, inherited) in
                self.inherit(parent)?.entries().iter().filter(|(key, _)| is_inherited(key))
            {
                match entries.iter_mut().find(|(own, _)| own == key) {
                    None => entries.push((key.clone(), inherited.clone())),
                    Some((_, own)) if key == "parameters" => {
                        parameters::inherit(own, inherited, parameters::is_used("size", &document))
                    }
                    Some(_) => {}
                }
            }
        }
        document.value = Value::Table(entries);
        Ok(document)
    }

    /// The file that `extends` names, from the folder of the last one.
    fn open(&mut self, extends: &Node) -> Result<Node> {
        let read = self.read.ok_or_else(|| {
            extends.error("no other file can be opened from here; use what `moku games FILE --toml` prints")
        })?;
        let folder = self.paths.last().and_then(|last| last.parent()).unwrap_or(Path::new(""));
        let path = folder.join(extends.plain().trim());
        let is_circle = self.paths.iter().any(|earlier| without_dots(earlier) == without_dots(&path));
        let name = path.to_string_lossy().into_owned();
        self.paths.push(path);
        let chain = self.paths.iter().map(|path| path.display()).join(" extends ");
        if is_circle {
            return Err(
                extends.error(format!("the files go round in a circle: {chain}; remove one `extends`"))
            );
        } else if self.paths.len() > MOST_FILES {
            return Err(
                extends.error(format!("more than {MOST_FILES} files extend each other: {chain}; merge some"))
            );
        }
        let text = read(&name).map_err(|error| {
            extends.error(format!("{error:#}; the path in `extends` starts from the folder of this file"))
        })?;
        Node::parse(&name, &text)
    }
}

fn built_in(extends: &Node) -> Result<Node> {
    let id = extends.plain().trim().to_lowercase();
    let unknown = || {
        extends
            .error(format!("{} A file's name must end in .toml", unknown("game", &id, TEXTS.keys().copied())))
    };
    // A fault that shows in the game's lines is caused by the file that extends it.
    let source = format!("{} extends {id}", extends.place.source);
    Node::parse(&source, TEXTS.get(id.as_str()).ok_or_else(unknown)?)
}

fn check_head(document: &Node) -> Result<()> {
    if let Some(format) = document.get("format") {
        let found = if let Value::Number(found) = format.value { found.try_into().ok() } else { None };
        moku_base::check_format(found, FORMAT).map_err(|error| match moku_base::is_newer_format(&error) {
            true => error.context(format.place.to_string()),
            false => format.error(format!("`format` is the version of the file, and must be {FORMAT}")),
        })?;
    }
    match document.get("opening") {
        Some(opening) => Err(opening.error("`opening` is a parameter; put it under a line [parameters]")),
        None => Ok(()),
    }
}

/// The path with `.` and `..` worked out. Links are not followed, so a circle through one meets the limit on files.
fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            _ => plain.push(part),
        }
    }
    plain
}
