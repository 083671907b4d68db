//! The types of keys that many tables have, and errors that name their place in the file.

use std::fmt::{self, Display};
use std::ops::Deref;

use anyhow::Result;
use moku_base::{input_error, unknown};
use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

/// A fault in a table that does not know its own [`Location`].
#[derive(Debug)]
struct Fault(String);

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Refuses the table that is being prepared.
pub fn fault(message: impl Display) -> anyhow::Error {
    anyhow::Error::msg(Fault(message.to_string()))
}

pub fn demand(holds: bool, message: impl Display) -> Result<()> {
    if holds { Ok(()) } else { Err(fault(message)) }
}

/// A file and a line.
#[derive(Clone, Deserialize)]
#[serde(transparent)]
pub struct Location(String);

impl Location {
    pub fn error(&self, message: impl Display) -> anyhow::Error {
        input_error!("{}: {message}", self.0)
    }

    pub fn demand(&self, holds: bool, message: impl Display) -> Result<()> {
        if holds { Ok(()) } else { Err(self.error(message)) }
    }

    /// Places a [`fault`] here.
    pub fn blame<T>(&self, result: Result<T>) -> Result<T> {
        result.map_err(|error| if error.is::<Fault>() { self.error(error) } else { error })
    }
}

/// A value with its location.
#[derive(Clone, Deserialize, Serialize)]
pub struct At<T> {
    #[serde(skip_serializing)]
    pub at: Location,
    #[serde(rename(deserialize = "*"))]
    pub value: T,
}

impl<T> Deref for At<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

pub type Text = At<String>;

impl Text {
    /// The one of `choices` that it names, in any letter case.
    pub fn choose<T: Copy>(&self, what: &str, choices: &[(impl AsRef<str>, T)]) -> Result<T> {
        let (word, names) = (self.trim().to_lowercase(), choices.iter().map(|(name, _)| name.as_ref()));
        let found = names.clone().position(|name| name == word);
        Ok(choices[found.ok_or_else(|| self.at.error(unknown(what, &word, names)))?].1)
    }
}

/// Names in lower case. They appear in moves and reports, so they are plain words.
pub fn plain_names(texts: &[Text]) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for text in texts {
        let name = text.to_lowercase();
        let is_plain = (3..=24).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_lowercase());
        let advice = format!("give distinct words of 3 to 24 letters from a to z, not `{name:.80}`");
        text.at.demand(is_plain && !names.contains(&name), advice)?;
        names.push(name);
    }
    Ok(names)
}

/// A name that the variant itself defines, such as a colour's. Once resolved, it stands for its meaning.
#[derive(Clone, Deserialize, Serialize)]
#[serde(transparent)]
pub struct Named<T> {
    #[serde(skip_serializing)]
    pub name: Option<Text>,
    #[serde(skip_deserializing)]
    pub meaning: T,
}

impl<T> Deref for Named<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.meaning
    }
}

/// A whole number in a range. If it `IS_OPTIONAL`, the least is the default.
#[derive(Clone, Copy, Serialize)]
pub struct Number<const LEAST: i64, const MOST: i64, const IS_OPTIONAL: bool = false>(pub i64);

/// 1 by default.
pub type Count<const MOST: i64> = Number<1, MOST, true>;

impl<const LEAST: i64, const MOST: i64, const IS_OPTIONAL: bool> Number<LEAST, MOST, IS_OPTIONAL> {
    pub fn get(self) -> usize {
        self.0 as usize
    }
}

impl<'de, const LEAST: i64, const MOST: i64, const IS_OPTIONAL: bool> Deserialize<'de>
    for Number<LEAST, MOST, IS_OPTIONAL>
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_i64(Range(LEAST, MOST, IS_OPTIONAL.then_some(LEAST))).map(Self)
    }
}

/// The least, the most, and any default.
struct Range(i64, i64, Option<i64>);

impl Visitor<'_> for Range {
    type Value = i64;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a whole number from {} to {}", self.0, self.1)
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<i64, E> {
        (self.0..=self.1).contains(&number).then_some(number).ok_or_else(|| E::custom("out of range"))
    }

    fn visit_none<E: Error>(self) -> Result<i64, E> {
        self.2.ok_or_else(|| E::custom("missing"))
    }
}
