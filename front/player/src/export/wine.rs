//! Running a Windows program here, in a Wine installation apart from the user's own.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};

/// While it exists, Wine's background processes may. Dropping it ends them.
pub(super) struct Wine {
    loader: PathBuf,
    prefix: PathBuf,
    /// Another export would have its programs ended along with this one's.
    _lock: File,
}

impl Wine {
    /// The first launch sets up the prefix, which is kept for later exports.
    pub const LAUNCH_TIME: Duration = Duration::from_secs(300);

    /// `None` if Wine is not installed.
    pub fn find() -> Result<Option<Self>> {
        let Some(loader) = ["wine", "wine64"].into_iter().find_map(find_program) else { return Ok(None) };
        let variable = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let cache = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
        let directory =
            cache.context("Wine needs a cache directory; set HOME or XDG_CACHE_HOME")?.join("moku");
        let lock = || {
            std::fs::create_dir_all(&directory)?;
            let file = File::create(directory.join("wine.lock"))?;
            file.lock().map(|()| file)
        };
        let _lock = lock().with_context(|| format!("cannot set up Wine in {}", directory.display()))?;
        Ok(Some(Self { loader, prefix: directory.join("wine"), _lock }))
    }

    pub fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(&self.loader);
        command.arg(program).env("WINEPREFIX", &self.prefix).env("WINEDEBUG", "-all");
        // Otherwise Wine offers to download .NET and a browser, opens windows and adds menu entries.
        command.env("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe=");
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WINEARCH");
        command
    }
}

impl Drop for Wine {
    fn drop(&mut self) {
        // Without this program, Wine's server ends by itself a few seconds later.
        let Some(server) = find_program("wineserver") else { return };
        let mut command = Command::new(server);
        let _ = command.arg("-k").env("WINEPREFIX", &self.prefix).stderr(Stdio::null()).status();
    }
}

fn find_program(name: &str) -> Option<PathBuf> {
    let directories = std::env::var_os("PATH")?;
    std::env::split_paths(&directories).map(|directory| directory.join(name)).find(|path| path.is_file())
}
