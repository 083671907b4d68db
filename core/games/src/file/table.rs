//! Reading typed values from a variant file, with errors that give the line and the nearest valid choice.

use std::cell::RefCell;
use std::ops::RangeInclusive;

use anyhow::Result;
use moku_base::{nearest, unknown};

use super::node::{Node, Value};

impl Node {
    pub fn number(&self, key: &str, range: RangeInclusive<i64>) -> Result<i64> {
        match self.value {
            Value::Number(number) if range.contains(&number) => Ok(number),
            Value::Text(ref text)
                if text.trim().parse::<i64>().is_ok_and(|number| range.contains(&number)) =>
            {
                Err(self.error(format!("`{key}` is a number; remove the quotes around {text}")))
            }
            _ => Err(self.error(format!(
                "{key}={} is impossible: give a whole number from {} to {}",
                self.plain(),
                range.start(),
                range.end()
            ))),
        }
    }

    pub fn text(&self, key: &str) -> Result<&str> {
        match &self.value {
            Value::Text(text) => Ok(text),
            _ => Err(self.error(format!("`{key}` must be text in quotes, not {self}"))),
        }
    }

    /// The one of `choices` that the text names, in any letter case.
    pub fn choice<T: Clone>(&self, key: &str, choices: &[(&str, T)]) -> Result<T> {
        let word = self.plain().trim().to_lowercase();
        let found = choices.iter().find(|(name, _)| *name == word).map(|(_, value)| value.clone());
        found.ok_or_else(|| {
            self.error(unknown(&format!("value of `{key}`"), &word, choices.iter().map(|(name, _)| *name)))
        })
    }

    /// The items of a list. Anything else counts as a list of one.
    pub fn items(&self) -> &[Node] {
        if let Value::List(items) = &self.value { items } else { std::slice::from_ref(self) }
    }
}

/// A table being read. It notes the keys asked for, so that any other can be refused.
pub(crate) struct Table<'a> {
    pub node: &'a Node,
    asked: RefCell<Vec<String>>,
}

impl<'a> Table<'a> {
    /// Reads `node` with `read`, and refuses the keys that it did not ask for.
    pub fn read<T>(node: &'a Node, what: &str, read: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        if !matches!(node.value, Value::Table(_)) {
            return Err(node.error(format!("{what} must be a table of keys and values, not {node}")));
        }
        let table = Self { node, asked: RefCell::default() };
        let result = read(&table);
        let asked = table.asked.borrow();
        let mut others = node.entries().iter().filter(|(key, _)| !asked.contains(key));
        let refuse = |(key, value): &(String, Node)| {
            value.error(unknown(&format!("key of {what}"), key, asked.iter().map(String::as_str)))
        };
        // A misspelt key explains a missing one better than the other way round. The last few asked for are
        // tried, since a key such as `columns` is needed only when its alternatives are absent.
        let lacks_key = result.as_ref().is_err_and(|error| error.to_string().ends_with("is missing"));
        let as_misspelt = |(key, value): &(String, Node)| {
            let absent = asked
                .iter()
                .rev()
                .take(if lacks_key { 3 } else { 1 })
                .take_while(|key| node.get(key).is_none());
            // Not all keys have been asked for by then, so a list of them would mislead.
            let meant = nearest(key, absent.map(String::as_str))?;
            Some(value.error(format!("unknown key of {what} `{key:.80}`; did you mean `{meant}`?")))
        };
        match result {
            Ok(value) => others.next().map_or(Ok(value), |entry| Err(refuse(entry))),
            Err(error) => Err(others.find_map(as_misspelt).unwrap_or(error)),
        }
    }

    pub fn get(&self, key: &str) -> Option<&'a Node> {
        let mut asked = self.asked.borrow_mut();
        asked.retain(|earlier| earlier != key);
        asked.push(key.into());
        self.node.get(key)
    }

    pub fn need(&self, key: &str) -> Result<&'a Node> {
        self.get(key).ok_or_else(|| self.error(format!("`{key}` is missing")))
    }

    pub fn error(&self, message: impl std::fmt::Display) -> anyhow::Error {
        self.node.error(message)
    }

    /// Refuses the table with `message` unless the condition holds.
    pub fn demand(&self, holds: bool, message: &str) -> Result<()> {
        if holds { Ok(()) } else { Err(self.error(message)) }
    }

    /// As [`Self::demand`], at the line of the last item under the first of `keys` that the table has.
    pub fn demand_of(&self, keys: &[&str], holds: bool, message: &str) -> Result<()> {
        let culprit = keys.iter().find_map(|key| self.node.get(key)?.items().last());
        if holds { Ok(()) } else { Err(culprit.unwrap_or(self.node).error(message)) }
    }

    pub fn flag(&self, key: &str) -> Result<bool> {
        self.choice(key, &[("false", false), ("true", true)])
    }

    pub fn number(&self, key: &str, range: RangeInclusive<i64>) -> Result<usize> {
        Ok(self.need(key)?.number(key, range)? as usize)
    }

    pub fn optional_number(&self, key: &str, range: RangeInclusive<i64>) -> Result<Option<usize>> {
        self.get(key).map(|node| Ok(node.number(key, range)? as usize)).transpose()
    }

    /// The first choice is the default.
    pub fn choice<T: Clone>(&self, key: &str, choices: &[(&str, T)]) -> Result<T> {
        self.get(key).map_or(Ok(choices[0].1.clone()), |node| node.choice(key, choices))
    }

    /// The items of a list, or the single value, or nothing.
    pub fn list(&self, key: &str) -> &'a [Node] {
        self.get(key).map_or(&[], Node::items)
    }

    /// Names in lower case. They appear in moves and reports, so they are plain words.
    pub fn names(&self, key: &str) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for node in self.list(key) {
            let name = node.text(key)?.to_lowercase();
            if !(3..=24).contains(&name.len())
                || !name.bytes().all(|byte| byte.is_ascii_lowercase())
                || names.contains(&name)
            {
                return Err(node.error(format!(
                    "`{key}` takes distinct words of 3 to 24 letters from a to z, not {node}"
                )));
            }
            names.push(name);
        }
        Ok(names)
    }
}
