//! The program and its zip, named as Gomocup demands.

use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use moku_base::{read_bytes, require, write_atomically};
use moku_infer::Library;
use zip::write::SimpleFileOptions;

use super::{Target, find_template};
use crate::attach;

const PREFIX: &str = "pbrain-";
const LONGEST_NAME: usize = 64;

/// An exported player.
#[derive(Debug)]
pub struct Package {
    /// The system that it runs on.
    pub target: Target,
    /// The program, which needs no other file.
    pub program: PathBuf,
    /// The zip that holds the program.
    pub zip: PathBuf,
    /// The size of the zip.
    pub zip_bytes: u64,
}

impl Package {
    /// The largest zip that Gomocup takes without a written request: 8 MB, in its stricter reading.
    pub const MOST_ZIP_BYTES: u64 = 8_000_000;

    /// The program and the zip of the player `name` in `directory`. A leading `pbrain-` is not part of the name.
    pub fn paths(target: Target, name: &str, directory: &Path) -> Result<[PathBuf; 2]> {
        let (program_name, zip_name) = file_names(name, target)?;
        let (program, zip) = (directory.join(program_name), directory.join(zip_name));
        require!(
            !directory.exists() || directory.is_dir(),
            "{} is not a directory; name one to write the player into",
            directory.display()
        );
        let template = find_template(target)?;
        require!(
            program.canonicalize().ok() != Some(template.canonicalize()?),
            "{} is the template that players are made from; choose another directory or name",
            program.display()
        );
        Ok([program, zip])
    }

    /// Writes the player with `networks` to its [`Self::paths`].
    pub fn write(networks: &Library, target: Target, name: &str, directory: &Path) -> Result<Self> {
        let ([program, zip], (program_name, _)) =
            (Self::paths(target, name, directory)?, file_names(name, target)?);
        attach(&find_template(target)?, networks, &program)?;

        let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
        writer.start_file(
            program_name,
            SimpleFileOptions::default().compression_level(Some(9)).unix_permissions(0o755),
        )?;
        writer.write_all(&read_bytes(&program, u32::MAX.into())?)?;
        let bytes = writer.finish()?.into_inner();
        write_atomically(&zip, &bytes)?;
        Ok(Self { target, program, zip, zip_bytes: bytes.len() as u64 })
    }
}

/// The names of the program and the zip.
fn file_names(given: &str, target: Target) -> Result<(String, String)> {
    let name = given.trim_start_matches(PREFIX).trim_end_matches(".exe");
    require!(
        name.len() <= LONGEST_NAME
            && name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c)),
        "`{given:.80}` cannot name a Gomocup player: use up to {LONGEST_NAME} letters, digits, `-`, `_` and `.`, \
         starting with a letter or a digit"
    );
    Ok(match target {
        Target::Linux => (format!("{PREFIX}{name}"), format!("{name}-linux.zip")),
        // The tournament tells a 64-bit program by its name.
        Target::Windows if name.contains("64") => (format!("{PREFIX}{name}.exe"), format!("{name}.zip")),
        Target::Windows => (format!("{PREFIX}{name}64.exe"), format!("{name}.zip")),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_names_have_the_prefix_and_64_once() {
        for (given, program, zip) in [
            ("moku", "pbrain-moku64.exe", "moku.zip"),
            ("pbrain-a64.exe", "pbrain-a64.exe", "a64.zip"),
            ("a_renju-15", "pbrain-a_renju-1564.exe", "a_renju-15.zip"),
        ] {
            assert_eq!(file_names(given, Target::Windows).unwrap(), (program.into(), zip.into()));
        }
    }
}
