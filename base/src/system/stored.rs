//! Stored JSON and TOML: a version, and for JSON a checksum.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{advise, check_format, decode_text, input_error, read_bytes, require, write_atomically};

const MOST_JSON_BYTES: u64 = 64 << 20;
pub(crate) const CHECKSUM_KEY: &str = "\"crc32\":";

/// As [`check_format`], for the `format` of a TOML file.
pub fn check_toml_format(table: &toml::Table, own: u32) -> Result<()> {
    check_format(table.get("format").and_then(|format| format.as_integer()?.try_into().ok()), own)
}

/// The CRC-32 of a text without its white space, which other programs may change as they save it.
pub fn text_checksum(text: &str) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    text.split_ascii_whitespace().for_each(|word| hasher.update(word.as_bytes()));
    hasher.finalize()
}

/// Ends the text of a JSON object with the checksum of all before it, and a line break.
fn seal(object: &str) -> String {
    let (before, after) = if object.contains('\n') { ("\n  ", "\n") } else { ("", "") };
    let head = format!("{},{before}", object[..object.len() - 1].trim_end());
    format!("{head}{CHECKSUM_KEY}{}{after}}}\n", text_checksum(&head))
}

/// A JSON object that has fields, as one line with a checksum.
pub fn sealed_line(object: &impl Serialize) -> Result<String> {
    Ok(seal(&serde_json::to_string(object)?))
}

/// Reads a sealed object. With a `format`, it must be of that version.
pub fn unseal(text: &str, format: Option<u32>) -> Result<Value> {
    let mut value: Value =
        serde_json::from_str(text).map_err(|error| input_error!("it is damaged ({error})"))?;
    format.map(|own| check_format(value["format"].as_u64(), own)).transpose()?;
    let stored = value.as_object_mut().and_then(|fields| fields.shift_remove("crc32")?.as_u64());
    let computed = text.rfind(CHECKSUM_KEY).map(|end| u64::from(text_checksum(&text[..end])));
    require!(stored.is_some() && stored == computed, "it is damaged (the checksum differs)");
    Ok(value)
}

/// Writes a JSON object between its `format` and its checksum.
pub fn write_json(path: &Path, format: u32, object: &impl Serialize) -> Result<()> {
    #[derive(Serialize)]
    struct Versioned<T> {
        format: u32,
        #[serde(flatten)]
        object: T,
    }
    write_atomically(path, seal(&serde_json::to_string_pretty(&Versioned { format, object })?).as_bytes())
}

/// Reads what [`write_json`] wrote, if the file exists. `advice` is the way out if it is damaged.
pub fn read_json<T: DeserializeOwned>(path: &Path, format: u32, advice: &str) -> Result<Option<T>> {
    if !path.exists() {
        return Ok(None);
    }
    unseal(&decode_text(&read_bytes(path, MOST_JSON_BYTES)?, None).0, Some(format))
        .and_then(|value| Ok(Some(serde_json::from_value(value)?)))
        .map_err(|error| advise(error, advice))
        .with_context(|| format!("cannot use {}", path.display()))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn no_flipped_bit_changes_what_is_read_and_line_ends_do_not_matter() {
        let directory = tempfile::tempdir().unwrap();
        let (path, object) = (directory.path().join("a.json"), json!({ "a b": [0.1, 20], "c": "d e" }));
        write_json(&path, 1, &object).unwrap();
        let text = std::fs::read_to_string(&path).unwrap();
        let read = |bytes: &[u8]| {
            std::fs::write(&path, bytes).unwrap();
            read_json::<Value>(&path, 1, "remove it").map_err(|error| format!("{error:#}"))
        };
        let whole = Ok(Some(json!({ "format": 1, "a b": [0.1, 20], "c": "d e" })));
        assert_eq!(read(format!("\u{feff}{}", text.replace('\n', "\r\n")).as_bytes()), whole);
        for bit in 0..8 * text.len() {
            let mut bytes = text.clone().into_bytes();
            bytes[bit / 8] ^= 1 << (bit % 8);
            match read(&bytes) {
                Err(error) => {
                    assert!(error.contains("a.json") && error.contains("newer") != error.contains("remove"))
                }
                read => assert_eq!(read, whole),
            }
        }
    }
}
