//! Telling a job's own earlier output, which it may replace, from other files.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::{check_replaceable, write_atomically};

/// The receipts of one job. A file's receipt is a hidden file beside it, with checksums of the job and of the
/// file, so it holds neither for another job nor once the file is edited.
pub struct Receipts {
    job: u32,
    force: bool,
}

impl Receipts {
    /// `job` says what makes two commands the same job. With `force`, any file may be replaced.
    pub fn new(job: &str, force: bool) -> Self {
        Self { job: crc32fast::hash(job.as_bytes()), force }
    }

    /// Where the receipt for `file` lies.
    pub fn path(file: &Path) -> PathBuf {
        file.with_file_name(format!(".{}.moku", file.file_name().unwrap_or_default().display()))
    }

    /// Refuses to replace `file` unless it is as this job left it.
    pub fn check(&self, file: &Path) -> Result<()> {
        let is_own = || {
            std::fs::read_to_string(Self::path(file))
                .is_ok_and(|saved| self.text(file).is_ok_and(|due| due == saved.trim()))
        };
        check_replaceable(file, self.force || is_own())
    }

    /// Notes that this job has written `file`.
    pub fn sign(&self, file: &Path) -> Result<()> {
        write_atomically(&Self::path(file), self.text(file)?.as_bytes())
    }

    fn text(&self, file: &Path) -> Result<String> {
        let (mut reader, mut hasher) = (BufReader::new(File::open(file)?), crc32fast::Hasher::new());
        while let bytes @ [_, ..] = reader.fill_buf()? {
            hasher.update(bytes);
            let length = bytes.len();
            reader.consume(length);
        }
        Ok(format!("job {:08x} wrote {:08x}", self.job, hasher.finalize()))
    }
}
