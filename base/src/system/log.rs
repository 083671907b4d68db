//! Results saved as they come, so that work can continue after a kill.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::stored::{CHECKSUM_KEY, unseal};
use crate::{cannot_write, input_error, is_newer_format, note, read_bytes, require, sealed_line};

const MOST_BYTES: u64 = 4 << 30;
const HEADER_START: &str = "{\"format\":";

/// A file of JSON lines with checksums: a header that begins with its `format`, and entries.
pub struct Log {
    path: PathBuf,
    header: Option<Value>,
    /// The file's whole lines, until the entries are read from them.
    saved: String,
    /// The bytes of those lines.
    length: u64,
    /// Absent until a line is written.
    file: Option<File>,
}

impl Log {
    /// Reads the file, if it exists, and changes nothing.
    pub fn read(path: &Path, format: u32) -> Result<Self> {
        let bytes = if path.exists() { read_bytes(path, MOST_BYTES)? } else { Vec::new() };
        // A last line without its end was torn by a crash.
        let length = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        let saved = String::from_utf8_lossy(&bytes[..length]).trim_start_matches('\u{feff}').to_string();
        require!(
            bytes.iter().zip(HEADER_START.bytes()).all(|(&a, b)| a == b) || saved.contains(CHECKSUM_KEY),
            "{} is not a file of Moku's results; move it away, or use another directory",
            path.display()
        );
        let mut log = Self { path: path.into(), header: None, saved, length: length as u64, file: None };
        // Where a damaged header was removed, the new one follows the entries of that time.
        let found = log.saved.lines().zip(1..).find(|(line, _)| line.starts_with(HEADER_START));
        log.header = match found.map(|(line, number)| (unseal(line, Some(format)), number)) {
            Some((Err(error), _)) if is_newer_format(&error) => {
                return Err(error).with_context(|| format!("cannot use {}", path.display()));
            }
            Some((header, number)) => Some(header.map_err(|_| log.damaged(number))?),
            None => None,
        };
        Ok(log)
    }

    /// Where it lies.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The header that was read or written.
    pub fn header(&self) -> Option<&Value> {
        self.header.as_ref()
    }

    /// Hands the saved entries to `take`, once. An entry for which that gives `None` is damaged.
    pub fn replay<T: DeserializeOwned>(&mut self, mut take: impl FnMut(T) -> Option<()>) -> Result<()> {
        let saved = std::mem::take(&mut self.saved);
        if self.header.is_none() && !saved.is_empty() {
            note!(
                "note: {} has lost its settings, so they are taken to be this command's",
                self.path.display()
            );
        }
        for (line, number) in saved.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
            let value = unseal(line, None).map_err(|_| self.damaged(number))?;
            if !line.starts_with(HEADER_START) {
                serde_json::from_value(value).ok().and_then(&mut take).ok_or_else(|| self.damaged(number))?;
            }
        }
        Ok(())
    }

    /// Writes the header, unless there is one.
    pub fn begin(&mut self, header: &Value) -> Result<()> {
        if self.header.is_none() {
            self.append(header)?;
            self.header = Some(header.clone());
        }
        Ok(())
    }

    /// Writes an entry.
    pub fn append(&mut self, entry: &impl Serialize) -> Result<()> {
        self.write(&sealed_line(entry)?).map_err(|error| cannot_write(&self.path, error))
    }

    fn write(&mut self, line: &str) -> std::io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            None => {
                std::fs::create_dir_all(self.path.with_file_name(""))?;
                let file = File::options().create(true).append(true).open(&self.path)?;
                file.set_len(self.length)?;
                self.file.insert(file)
            }
        };
        file.write_all(line.as_bytes())
    }

    fn damaged(&self, number: usize) -> anyhow::Error {
        input_error!(
            "{}: line {number} is damaged; remove that line and repeat the command with its --seed, which makes it again",
            self.path.display()
        )
    }
}
