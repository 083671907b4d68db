//! Variant files: inheritance, parameters, and the description that is not part of the rules.

mod built_in;
mod deserializer;
mod node;
mod parameters;
pub(crate) mod values;

use anyhow::Result;
use itertools::Itertools;
use moku_base::unknown;
use serde::Deserialize;
use serde::de::IgnoredAny;

pub(crate) use deserializer::{defaults, read};
pub(crate) use node::{Node, Value};
pub use parameters::Parameter;
pub(crate) use parameters::Settings;

pub(crate) use built_in::TEXTS;
use node::{Entries, assignment};

const FORMAT: u32 = 1;
/// The keys that say what a game is, as opposed to how it is played.
pub(crate) const DESCRIPTION: [&str; 9] =
    ["format", "extends", "name", "rules", "inventor", "source", "assumed", "reconstructed", "parameters"];
/// The keys that a variant does not take over from the one it extends.
const NOT_INHERITED: [&str; 5] = ["format", "name", "rules", "inventor", "source"];

/// A variant file: a game of the catalogue, or a user's own.
pub struct Entry {
    /// What `--game` takes for a game of the catalogue; otherwise the file's `name`.
    pub id: String,
    /// The rules in words, for the default parameters.
    pub rules: String,
    /// Who made the game, where that is known.
    pub inventor: Option<String>,
    /// Where its rules are from.
    pub source: Option<String>,
    /// The rules that the sources leave open, and what was chosen for them.
    pub assumed: Vec<String>,
    /// Whether the published rules are lost in part, so that this is a reconstruction.
    pub reconstructed: bool,
    /// What may follow the id.
    pub parameters: Vec<Parameter>,
    /// The file as written.
    pub text: String,
    pub(crate) is_built_in: bool,
    /// The file with what it extends folded in.
    document: Node,
}

#[derive(Deserialize)]
struct Description {
    name: Option<String>,
    rules: Option<String>,
    inventor: Option<String>,
    source: Option<String>,
    assumed: Vec<String>,
    reconstructed: bool,
    #[serde(rename = "*")]
    _rules: IgnoredAny,
}

/// The file with the keys of the game that it extends, where it does not set them itself. Parameters are
/// inherited one by one.
fn inherit(mut document: Node) -> Result<Node> {
    if let Some(format) = document.get("format") {
        let found = if let Value::Number(found) = format.value { found.try_into().ok() } else { None };
        moku_base::check_format(found, FORMAT).map_err(|error| match moku_base::is_newer_format(&error) {
            true => error.context(format.place.to_string()),
            false => format.error(format!("`format` is the version of the file, and must be {FORMAT}")),
        })?;
    }
    if let Some(opening) = document.get("opening") {
        return Err(opening.error("`opening` is a parameter; put it under a line [parameters]"));
    }
    let mut entries: Entries =
        document.entries().iter().filter(|(key, _)| key != "extends").cloned().collect();
    if let Some(extends) = document.get("extends") {
        let id = extends.plain().trim().to_lowercase();
        if id.ends_with(".toml") {
            return Err(extends.error("only a game of the catalogue can be extended; copy the file instead"));
        }
        let unknown = || extends.error(unknown("game", &id, TEXTS.keys().copied()));
        let text = TEXTS.get(id.as_str()).ok_or_else(unknown)?;
        let parent = inherit(Node::parse(&id, text)?)?;
        for (key, inherited) in
            parent.entries().iter().filter(|(key, _)| !NOT_INHERITED.contains(&key.as_str()))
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

impl Entry {
    /// `source` names the file in errors, and `id` is its name unless it gives one.
    pub(crate) fn parse(source: &str, id: &str, text: &str, is_built_in: bool) -> Result<Self> {
        let document = inherit(Node::parse(source, text)?)?;
        let Description { name, rules, inventor, source, assumed, reconstructed, .. } = read(&document, &[])?;
        let words = |text: String| text.split_whitespace().join(" ").replace(char::is_control, "");
        Ok(Self {
            id: name.map_or_else(|| id.replace(char::is_control, ""), words),
            rules: rules.map(words).unwrap_or_default(),
            inventor: inventor.map(words),
            source: source.map(words),
            assumed: assumed.into_iter().map(words).collect(),
            reconstructed,
            parameters: parameters::declared(&document)?,
            text: text.into(),
            is_built_in,
            document,
        })
    }

    /// The rules alone, with the parameters filled in.
    pub(crate) fn rules_under(&self, settings: &Settings) -> Result<Node> {
        let is_rule = |(key, _): &&(String, Node)| !DESCRIPTION.contains(&key.as_str());
        let rules = self.document.entries().iter().filter(is_rule).cloned().collect();
        settings.fill_in(&self.document.with(Value::Table(rules)))
    }

    /// A file of the same game that needs no other, with `settings` as its defaults, and any other `ending`.
    pub(crate) fn standalone(&self, settings: &Settings, ending: Option<&Node>) -> String {
        let mut document = self.document.clone();
        ending.into_iter().for_each(|ending| document.set("ending", ending.value.clone()));
        let head = [
            ("format", document.with(Value::Number(FORMAT.into()))),
            ("name", document.with(Value::Text(self.id.clone()))),
            ("parameters", settings.to_node(&self.parameters, &document)),
        ];
        let rest = document.entries().iter().filter(|(key, _)| head.iter().all(|(own, _)| own != key));
        let head = head.iter().map(|(key, node)| assignment(key, node));
        head.chain(rest.map(|(key, node)| assignment(key, node))).map(|line| line + "\n").collect()
    }
}
