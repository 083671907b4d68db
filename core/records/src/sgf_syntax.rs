//! SGF's syntax. It is read as bytes, since `CA` concerns only the values of its own game: a wrong charset can then
//! spoil a name, but never a move. Nesting is only counted, so its depth costs neither stack nor memory.

use std::borrow::Cow;

use anyhow::Result;

use crate::text::{Place, excerpt};

/// One value of a property.
#[derive(Clone, Copy)]
pub(crate) struct Property<'a> {
    pub place: Place,
    name: &'a [u8],
    /// With its escapes.
    pub value: &'a [u8],
}

impl<'a> Property<'a> {
    /// Whether this is the property `id`, in either case or in FF\[3\]'s long form, as `AddBlack` for `AB`.
    pub fn is(&self, id: &str) -> bool {
        match self.name.len() {
            1..=2 => self.name.eq_ignore_ascii_case(id.as_bytes()),
            3..=32 => self.name.iter().filter(|byte| !byte.is_ascii_lowercase()).eq(id.as_bytes()),
            _ => false,
        }
    }

    /// A value that is a number, a colour or a point.
    pub fn word(&self) -> Cow<'a, str> {
        String::from_utf8_lossy(self.value.trim_ascii())
    }
}

pub(crate) fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace(']', "\\]")
}

pub(crate) fn unescape(value: &str) -> String {
    let (mut text, mut characters) = (String::new(), value.chars());
    while let Some(character) = characters.next() {
        match character {
            '\\' => text.extend(characters.next().filter(|&escaped| escaped != '\n')),
            _ => text.push(character),
        }
    }
    text
}

/// A position in a file. A copy reads the same properties again.
#[derive(Clone)]
pub(crate) struct Scanner<'a> {
    rest: &'a [u8],
    is_utf8: bool,
    line_end: u8,
    line: usize,
    depth: usize,
    /// The property that a further value would belong to.
    name: &'a [u8],
    /// The first variation at every fork is the main line, so that ends at the first `)`.
    on_main_line: bool,
}

impl<'a> Scanner<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let (is_utf8, line_end) =
            (str::from_utf8(bytes).is_ok(), if bytes.contains(&b'\n') { b'\n' } else { b'\r' });
        Self { rest: bytes, is_utf8, line_end, line: 1, depth: 0, name: b"", on_main_line: false }
    }

    /// Enters the next tree, if there is one, once the last has been read to its end. Text around the trees, such as
    /// a mail's signature, is passed over unless it has a value.
    pub fn next_tree(&mut self) -> Result<Option<Place>> {
        self.take_while(is_blank);
        if !self.rest.starts_with(b"(") {
            let Some(value) = self.rest.iter().position(|&byte| byte == b'[') else { return Ok(None) };
            let start = self.rest[..value].iter().rposition(|&byte| byte == b'(');
            self.take(start.ok_or_else(|| self.unexpected("`(;` to start a game"))?);
        }
        self.take(1);
        (self.depth, self.on_main_line) = (1, true);
        Ok(Some(Place::Line(self.line)))
    }

    /// The next value on the main line of this tree. At the end, the other variations have been skipped.
    pub fn next_property(&mut self) -> Result<Option<Property<'a>>> {
        while self.depth > 0 {
            self.take_while(is_blank);
            let place = Place::Line(self.line);
            match self.rest.first() {
                None => return Err(place.error("the file ends inside a game; a `)` is missing")),
                Some(&mark @ (b'(' | b')' | b';')) => {
                    self.depth = self.depth + usize::from(mark == b'(') - usize::from(mark == b')');
                    self.on_main_line &= mark != b')';
                    (self.name, self.rest) = (b"", &self.rest[1..]);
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
        self.name = self.take_while(u8::is_ascii_alphanumeric);
        self.take_while(is_blank);
        if self.name.is_empty() || !self.rest.starts_with(b"[") {
            return Err(start.unexpected("a property such as B[hh]; inside a value, `]` is written `\\]`"));
        }
        Ok(())
    }

    fn take_value(&mut self) -> Result<&'a [u8]> {
        let (mut is_escaped, mut may_be_second_byte) = (false, false);
        let end = self.rest.iter().enumerate().position(|(index, &byte)| {
            // In the East Asian charsets a character may end in the byte `]` or `\`. What follows then decides.
            let ends = byte == b']'
                && if may_be_second_byte { starts_with_syntax(&self.rest[index + 1..]) } else { !is_escaped };
            is_escaped = byte == b'\\' && !is_escaped;
            may_be_second_byte = !self.is_utf8 && (!byte.is_ascii() || may_be_second_byte && byte == b'\\');
            ends
        });
        let end = end.ok_or_else(|| Place::Line(self.line).error("a value never ends; a `]` is missing"))?;
        Ok(&self.take(end + 1)[1..end])
    }

    fn take_while(&mut self, holds: impl Fn(&u8) -> bool) -> &'a [u8] {
        self.take(self.rest.iter().take_while(|byte| holds(byte)).count())
    }

    fn take(&mut self, length: usize) -> &'a [u8] {
        let (taken, rest) = self.rest.split_at(length);
        self.line += taken.iter().filter(|&&byte| byte == self.line_end).count();
        self.rest = rest;
        taken
    }

    fn unexpected(&self, wanted: &str) -> anyhow::Error {
        let found = excerpt(&String::from_utf8_lossy(&self.rest[..self.rest.len().min(160)]));
        Place::Line(self.line).error(format!("found `{found}` but expected {wanted}"))
    }
}

/// Outside values, what is not ASCII is a byte-order mark or a space that an editor put in.
fn is_blank(byte: &u8) -> bool {
    byte.is_ascii_whitespace() || !byte.is_ascii()
}

fn starts_with_syntax(bytes: &[u8]) -> bool {
    let bytes = bytes.trim_ascii_start();
    let name = bytes.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
    bytes.first().is_none_or(|byte| b";()".contains(byte))
        || bytes[name..].trim_ascii_start().starts_with(b"[")
}
