//! The networks that the running program plays with.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use anyhow::Result;
use moku_infer::Library;

use crate::attachment::locate;

/// The built-in network takes memory only as it is read.
const BUILTIN_BYTES_READ: usize = 2 << 20;

/// The networks attached to the running program, or else the built-in one for Gomocup.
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
            library: Library::gomocup(),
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
