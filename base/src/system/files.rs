use std::fs::{DirEntry, File, TryLockError};
use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use crate::{decode_text, input_error, note, require};

/// Starts the name of a file that is still being written.
const PARTIAL: &str = ".partial-";

/// Reads a whole file of at most `limit` bytes.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let unreadable = |error| input_error!("cannot read {}: {error}", path.display());
    let too_large = || format!("{} is larger than the limit of {} MiB", path.display(), limit >> 20);
    let file = File::open(path).map_err(unreadable)?;
    let length = file.metadata().map_err(unreadable)?.len();
    require!(length <= limit, "{}", too_large());
    // Pipes and devices report no length, so the read is bounded as well.
    let mut bytes = Vec::with_capacity(length as usize);
    file.take(limit + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    require!(bytes.len() as u64 <= limit, "{}", too_large());
    Ok(bytes)
}

/// Reads a file of up to 4 GiB through `decode`, and names it in the error.
pub fn load<T>(path: &Path, decode: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    decode(&read_bytes(path, 4 << 30)?).with_context(|| format!("cannot use {}", path.display()))
}

/// Reads a text file of at most `limit` bytes through [`decode_text`], with a warning if it does not decode.
pub fn read_text(path: &Path, limit: u64) -> Result<String> {
    let (text, fault) = decode_text(&read_bytes(path, limit)?, None);
    fault.iter().for_each(|fault| note!("warning: {}: {fault}", path.display()));
    Ok(text)
}

/// Replaces `path` in one step, so that a crash leaves the old file or the new one, never a part.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    replace_file(path, |partial| std::fs::write(partial, bytes))
}

/// As [`write_atomically`], for a writer that wants a path to fill.
pub fn replace_file(path: &Path, fill: impl FnOnce(&Path) -> io::Result<()>) -> Result<()> {
    replace_with_mode(path, 0o666, fill)
}

/// As [`write_atomically`], for a program.
pub fn write_executable(path: &Path, bytes: &[u8]) -> Result<()> {
    replace_with_mode(path, 0o777, |partial| std::fs::write(partial, bytes))
}

fn replace_with_mode(
    path: &Path,
    #[cfg_attr(not(unix), allow(unused))] mode: u32,
    fill: impl FnOnce(&Path) -> io::Result<()>,
) -> Result<()> {
    let write = || -> io::Result<()> {
        let directory = directory_of(path);
        std::fs::create_dir_all(directory)?;
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
        let file = builder.prefix(PARTIAL).tempfile_in(directory)?;
        fill(file.path())?;
        file.as_file().sync_data()?;
        file.persist(path)?;
        sync_directory_of(path)
    };
    write().map_err(|error| cannot_write(path, error))
}

/// Renames a file within its directory, so that the new name outlives a power cut.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    std::fs::rename(from, to)?;
    sync_directory_of(to)
}

fn directory_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(".".as_ref())
}

fn sync_directory_of(path: &Path) -> io::Result<()> {
    // Windows cannot open a directory as a file.
    if cfg!(unix) { File::open(directory_of(path))?.sync_all() } else { Ok(()) }
}

/// Refuses to replace the file or to fill the folder at `path` if it holds anything, unless that `is_allowed`:
/// by `--force`, or because the same job wrote it.
pub fn check_replaceable(path: &Path, is_allowed: bool) -> Result<()> {
    let risk = if path.is_dir() { "holds other files" } else { "would be replaced" };
    require!(
        is_allowed || !holds_anything(path),
        "{} {risk}; choose another name, or give --force",
        path.display()
    );
    Ok(())
}

/// Empty files, such as locks, and what a killed writer left do not count.
fn holds_anything(path: &Path) -> bool {
    let is_in_use = |path: &Path| path.symlink_metadata().is_ok_and(|it| !it.is_file() || it.len() > 0);
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flatten().any(|entry| !is_partial(&entry) && is_in_use(&entry.path())),
        Err(_) => is_in_use(path),
    }
}

fn is_partial(entry: &DirEntry) -> bool {
    entry.file_name().to_string_lossy().starts_with(PARTIAL)
}

/// Removes the temporary files of writers that were killed. A young one may belong to a live writer.
pub fn sweep_partial_files(directory: &Path) {
    for entry in std::fs::read_dir(directory).into_iter().flatten().flatten() {
        if is_partial(&entry) && is_old(&entry.path()) {
            let _ = std::fs::remove_file(entry.path());
        }
    }
}

/// Whether the file was written over an hour ago.
pub fn is_old(path: &Path) -> bool {
    let age = path.metadata().and_then(|metadata| metadata.modified()).map(|time| time.elapsed());
    matches!(age, Ok(Ok(age)) if age > Duration::from_secs(3600))
}

/// The error for a write that failed, with the way out.
pub fn cannot_write(path: &Path, error: io::Error) -> anyhow::Error {
    let advice = match error.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => {
            "free some space and repeat the command: what was saved is whole"
        }
        ErrorKind::ReadOnlyFilesystem | ErrorKind::PermissionDenied => {
            "make its directory writable, or work on a copy elsewhere"
        }
        _ => "check the path",
    };
    anyhow!("cannot write {}: {error}; {advice}", path.display())
}

/// Locks `path`, making it if need be, or returns `None` if another process has. The system lets go when the file
/// is dropped or the process ends, however that happens.
pub fn lock_file(path: &Path) -> Result<Option<File>> {
    let file = std::fs::create_dir_all(path.with_file_name(""))
        .and_then(|()| File::options().create(true).append(true).open(path))
        .map_err(|error| input_error!("{}", cannot_write(path, error)))?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => {
            Err(anyhow!("cannot lock {}: {error}; use a file system that has locks", path.display()))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_old_partial_files_are_swept() {
        let directory = tempfile::tempdir().unwrap();
        let files = [(".partial-old", 4000), (".partial-young", 60), ("old", 4000)].map(|(name, age)| {
            let (path, written) =
                (directory.path().join(name), std::time::SystemTime::now() - Duration::from_secs(age));
            File::create(&path).unwrap().set_modified(written).unwrap();
            path
        });
        sweep_partial_files(directory.path());
        assert_eq!(files.map(|path| path.exists()), [false, true, true]);
    }

    #[test]
    fn only_what_holds_nothing_may_be_replaced_unasked() {
        let directory = tempfile::tempdir().unwrap();
        let (folder, file) = (directory.path(), &directory.path().join("file"));
        let are_free = |force| [folder, file].map(|path| check_replaceable(path, force).is_ok());
        assert_eq!(are_free(false), [true; 2]);
        std::fs::write(folder.join(".partial-1"), "torn").unwrap();
        std::fs::write(file, "").unwrap();
        assert_eq!(are_free(false), [true; 2]);
        std::fs::write(file, "notes").unwrap();
        assert_eq!((are_free(false), are_free(true)), ([false; 2], [true; 2]));
    }

    #[test]
    fn a_write_leaves_one_file_and_a_read_keeps_its_limit() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("deep/file");
        write_atomically(&path, b"12345").unwrap();
        assert_eq!(std::fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
        assert_eq!(read_bytes(&path, 5).unwrap(), b"12345");
        assert!(read_bytes(&path, 4).unwrap_err().to_string().contains("limit"));
    }
}
