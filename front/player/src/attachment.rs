//! Networks at the end of a program file, where neither Linux nor Windows looks when loading it.
//!
//! The program is followed by [`Library::to_bytes`], the length of that (64 bits, little-endian) and a mark.

use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Context, Result};
use moku_base::{read_bytes, write_executable};
use moku_infer::Library;

const MARK: &[u8; 8] = b"MOKUNETS";
const TRAILER_BYTES: u64 = 16;
const MOST_BYTES: u64 = 4 << 30;

/// Writes the player `template` to `target` with `networks` in place of any that it had, the built-in one
/// included. The target is executable, and is replaced in one step.
pub fn attach(template: &Path, networks: &Library, target: &Path) -> Result<()> {
    let mut bytes = read_bytes(template, MOST_BYTES)?;
    let attached = locate(&mut std::io::Cursor::new(&bytes))
        .with_context(|| format!("cannot use {}", template.display()))?;
    if let Some((start, _)) = attached {
        bytes.truncate(start as usize);
    }
    // A player with networks of its own never reads the built-in one. As zeros it takes no room in a zip.
    for packed in Library::gomocup().packed().filter(|_| networks.games().next().is_some()) {
        if let Some(start) =
            bytes.windows(packed.len()).position(|window| window[0] == packed[0] && window == packed)
        {
            bytes[start..][..packed.len()].fill(0);
        }
    }
    bytes.extend(attachment(networks));
    write_executable(target, &bytes)
}

/// Whether `program` is a player with just these `networks`.
pub fn has_networks(program: &Path, networks: &Library) -> bool {
    read_bytes(program, MOST_BYTES).is_ok_and(|bytes| bytes.ends_with(&attachment(networks)))
}

fn attachment(networks: &Library) -> Vec<u8> {
    let networks = networks.to_bytes();
    [&networks[..], &(networks.len() as u64).to_le_bytes(), MARK].concat()
}

/// Where the networks start, and their length.
pub(crate) fn locate(file: &mut (impl Read + Seek)) -> Result<Option<(u64, u64)>> {
    let Some(end) = file.seek(SeekFrom::End(0))?.checked_sub(TRAILER_BYTES) else { return Ok(None) };
    let (mut length, mut mark) = ([0; 8], [0; 8]);
    file.seek(SeekFrom::Start(end))?;
    file.read_exact(&mut length)?;
    file.read_exact(&mut mark)?;
    if mark != *MARK {
        return Ok(None);
    }
    let length = u64::from_le_bytes(length);
    Ok(Some((end.checked_sub(length).context("its networks are cut short")?, length)))
}
