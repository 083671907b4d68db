//! SGF's syntax and encodings. Nesting is only counted, so its depth costs neither stack nor memory.

use anyhow::Result;
use encoding_rs::{BIG5, Encoding, GB18030, SHIFT_JIS, UTF_8, WINDOWS_1252};
use moku_base::decode_text;

use super::text::{Place, excerpt, is_blank, one_line};

/// One value of a property.
pub(super) struct Property<'a> {
    pub place: Place,
    name: &'a str,
    /// With its escapes.
    pub value: &'a str,
}

impl Property<'_> {
    /// Whether this is the property `id`, in either case or in FF\[3\]'s long form, as `AddBlack` for `AB`.
    pub fn is(&self, id: &str) -> bool {
        match self.name.len() {
            1..=2 => self.name.eq_ignore_ascii_case(id),
            3..=32 => self.name.bytes().filter(|byte| !byte.is_ascii_lowercase()).eq(id.bytes()),
            _ => false,
        }
    }

    /// The value as one line of text.
    pub fn text(&self) -> String {
        let mut text = String::new();
        let mut characters = self.value.chars();
        while let Some(character) = characters.next() {
            match character {
                '\\' => text.extend(characters.next().filter(|&escaped| escaped != '\n')),
                _ => text.push(character),
            }
        }
        one_line(&text)
    }
}

/// A position in a file. A copy reads the same properties again.
#[derive(Clone)]
pub(super) struct Scanner<'a> {
    rest: &'a str,
    line: usize,
    depth: usize,
    /// The property that a further value would belong to.
    name: &'a str,
    /// The first variation at every fork is the main line, so that ends at the first `)`.
    on_main_line: bool,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1, depth: 0, name: "", on_main_line: false }
    }

    /// Enters the next tree, if there is one, once the last has been read to its end.
    pub fn next_tree(&mut self) -> Result<Option<Place>> {
        self.take_while(is_blank);
        if self.rest.is_empty() {
            return Ok(None);
        }
        self.rest = self.rest.strip_prefix('(').ok_or_else(|| self.unexpected("`(;` to start a game"))?;
        (self.depth, self.on_main_line) = (1, true);
        Ok(Some(Place::Line(self.line)))
    }

    /// The next value on the main line of this tree. At the end, the other variations have been skipped.
    pub fn next_property(&mut self) -> Result<Option<Property<'a>>> {
        while self.depth > 0 {
            self.take_while(is_blank);
            let place = Place::Line(self.line);
            match self.rest.as_bytes().first() {
                None => return Err(place.error("the file ends inside a game; a `)` is missing")),
                Some(&mark @ (b'(' | b')' | b';')) => {
                    self.depth = self.depth + usize::from(mark == b'(') - usize::from(mark == b')');
                    self.on_main_line &= mark != b')';
                    (self.name, self.rest) = ("", &self.rest[1..]);
                }
                Some(b'[') if !self.name.is_empty() => {
                    let value = self.take_value()?;
                    if self.on_main_line {
                        return Ok(Some(Property { place, name: self.name, value }));
                    }
                }
                Some(_) => self.take_name()?,
            }
        }
        Ok(None)
    }

    fn take_name(&mut self) -> Result<()> {
        let start = self.clone();
        self.name = self.take_while(|character| character.is_ascii_alphanumeric());
        self.take_while(is_blank);
        if self.name.is_empty() || !self.rest.starts_with('[') {
            return Err(start.unexpected("a property such as B[hh]; inside a value, `]` is written `\\]`"));
        }
        Ok(())
    }

    fn take_value(&mut self) -> Result<&'a str> {
        let mut is_escaped = false;
        let end = self.rest.bytes().position(|byte| {
            let ends = byte == b']' && !is_escaped;
            is_escaped = byte == b'\\' && !is_escaped;
            ends
        });
        let end = end.ok_or_else(|| Place::Line(self.line).error("a value never ends; a `]` is missing"))?;
        Ok(&self.take(end + 1)[1..end])
    }

    fn take_while(&mut self, holds: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|character| !holds(character)).unwrap_or(self.rest.len()))
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.line += taken.bytes().filter(|&byte| byte == b'\n').count();
        self.rest = rest;
        taken
    }

    fn unexpected(&self, wanted: &str) -> anyhow::Error {
        Place::Line(self.line).error(format!("found `{}` but expected {wanted}", excerpt(self.rest)))
    }
}

/// Decodes a file whatever its `CA` says, since that is often wrong.
///
/// In the East Asian encodings the second byte of a character may be `]` or `\`. A wrong guess therefore
/// breaks the syntax or swallows properties, so the guess that keeps the most is taken.
pub(super) fn decode(bytes: &[u8]) -> String {
    let is_utf16 = Encoding::for_bom(bytes).is_some_and(|(encoding, _)| encoding != UTF_8);
    if is_utf16 || str::from_utf8(bytes).is_ok() {
        return decode_text(bytes);
    }
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let merit = |encoding: &&'static Encoding| {
        let (text, is_damaged) = encoding.decode_without_bom_handling(bytes);
        (count_properties(&text).ok(), !is_damaged)
    };
    // Of equals, the last wins.
    let guesses = [WINDOWS_1252, BIG5, SHIFT_JIS, GB18030].into_iter().chain(declared_encoding(bytes));
    let best = guesses.max_by_key(merit).unwrap_or(UTF_8);
    decode_text(best.decode_without_bom_handling(bytes).0.as_bytes())
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let start = bytes.windows(3).position(|window| window.eq_ignore_ascii_case(b"CA["))? + 3;
    let label = bytes[start..].split(|&byte| byte == b']').next()?;
    Encoding::for_label(label).filter(|encoding| encoding.is_ascii_compatible())
}

fn count_properties(text: &str) -> Result<usize> {
    let (mut scanner, mut count) = (Scanner::new(text), 0);
    while scanner.next_tree()?.is_some() {
        while scanner.next_property()?.is_some() {
            count += 1;
        }
    }
    Ok(count)
}
