//! Networks at the end of a program file, where neither Linux nor Windows looks when loading it.
//!
//! The program is followed by [`Library::to_bytes`], the length of that (64 bits, little-endian) and a mark.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Context, Result};
use moku_base::{read_bytes, write_executable};
use moku_infer::Library;

const MARK: &[u8; 8] = b"MOKUNETS";
const TRAILER_BYTES: u64 = 16;
const MOST_BYTES: u64 = 4 << 30;
/// Built-in networks take memory only as they are read.
const BUILTIN_BYTES_READ: usize = 2 << 20;

/// Writes the player `template` to `target` with `networks` in place of any that it had, the built-in ones
/// included. The target is executable, and is replaced in one step.
pub fn attach(template: &Path, networks: &Library, target: &Path) -> Result<()> {
    let mut bytes = read_bytes(template, MOST_BYTES)?;
    let attached = locate(&mut std::io::Cursor::new(&bytes))
        .with_context(|| format!("cannot use {}", template.display()))?;
    if let Some((start, _)) = attached {
        bytes.truncate(start as usize);
    }
    // A player with networks of its own never reads the built-in ones. As zeros they take no room in a zip.
    for packed in Library::builtin().packed().filter(|_| networks.games().next().is_some()) {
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

/// The networks attached to the running program, or else the built-in ones.
#[derive(Default)]
pub(crate) struct OwnNetworks {
    pub library: Library,
    /// The memory that they take.
    pub bytes: usize,
    /// Whether any are attached. An exported player plays only their games.
    pub is_exported: bool,
}

pub(crate) fn own_networks() -> Result<OwnNetworks> {
    // Linux's link still leads to the running file after a trainer has replaced it.
    let link = if cfg!(target_os = "linux") { File::open("/proc/self/exe").ok() } else { None };
    let mut file = match link {
        Some(file) => file,
        None => File::open(std::env::current_exe()?)?,
    };
    let Some((start, length)) = locate(&mut file)? else {
        return Ok(OwnNetworks {
            library: Library::builtin(),
            bytes: BUILTIN_BYTES_READ,
            is_exported: false,
        });
    };
    let mut bytes = vec![0; length as usize];
    file.seek(SeekFrom::Start(start))?;
    file.read_exact(&mut bytes)?;
    let library = Library::from_bytes(&bytes)?;
    let is_exported = library.games().next().is_some();
    Ok(OwnNetworks { library, bytes: bytes.len(), is_exported })
}

/// Where the networks start, and their length.
fn locate(file: &mut (impl Read + Seek)) -> Result<Option<(u64, u64)>> {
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
