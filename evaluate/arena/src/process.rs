//! An outside program that is talked to in lines, and trusted with nothing: not to read, to answer, to stop
//! printing or to end.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use moku_base::{input_error, read_bytes};
use rustix::process::{Pid, Signal, kill_process_group};

use crate::Fingerprint;
use crate::forfeit::{Cause, Fault, excerpt};

const MOST_FILE_BYTES: u64 = 4 << 30;
const MOST_LINE_BYTES: usize = 64 << 10;
const MOST_QUEUED_LINES: usize = 256;
/// The most output between one command and the next. A short line counts as [`LEAST_LINE_COST`] bytes.
const MOST_REPLY_BYTES: usize = 16 << 20;
const LEAST_LINE_COST: usize = 128;
/// How often a wait looks at the stop flag, and at whether the program still runs.
const POLL: Duration = Duration::from_millis(50);

/// A program with its arguments and its working directory.
#[derive(Clone, Debug)]
pub(crate) struct Program {
    path: PathBuf,
    arguments: Vec<PathBuf>,
    folder: Option<PathBuf>,
    /// When the program was written, as of parsing.
    modified: Option<SystemTime>,
}

impl Program {
    /// Splits `command` as a shell would, with no expansion. A program given by its path runs in its own
    /// folder, where engines look for their data; one from `PATH`, such as an interpreter, runs here.
    pub fn parse(command: &str) -> Result<Self> {
        let words =
            if Path::new(command).is_file() { Some(vec![command.into()]) } else { shlex::split(command) };
        let mut words = words.unwrap_or_default().into_iter().map(PathBuf::from);
        let path =
            words.next().ok_or_else(|| input_error!("`{command}` is not a command; close its quotes"))?;
        if path.components().count() <= 1 && !path.is_file() {
            return Ok(Self { path, arguments: words.collect(), folder: None, modified: None });
        }
        let path = std::path::absolute(path)?;
        let folder = path.parent().unwrap_or(&path).to_owned();
        // A file named from here must still be found from there.
        let anchor = |word: PathBuf| {
            if word.is_file() && !folder.join(&word).exists() { std::path::absolute(word) } else { Ok(word) }
        };
        let arguments = words.map(anchor).collect::<io::Result<_>>()?;
        Ok(Self { arguments, modified: modified(&path), path, folder: Some(folder) })
    }

    /// Whether a program given by its path is no longer the one that was named.
    pub fn is_replaced(&self) -> bool {
        self.modified.is_some() && self.modified != modified(&self.path)
    }

    /// By name, a hash of the program's file and of those that its arguments name, such as a script.
    pub fn file_hashes(&self) -> BTreeMap<String, u64> {
        let search_path = std::env::var_os("PATH").unwrap_or_default();
        // An absolute path stays as it is when joined.
        let places = std::env::split_paths(&search_path).map(|place| place.join(&self.path));
        let program = places.chain([self.path.clone()]).find(|path| path.is_file());
        let folder = self.folder.clone().unwrap_or_default();
        let arguments = self.arguments.iter().map(move |word| {
            folder.join(
                word.to_str()
                    .and_then(|word| word.split_once('='))
                    .map_or(&**word, |(_, value)| value.as_ref()),
            )
        });
        let hash = |path: PathBuf| {
            let fingerprint = Fingerprint::of_bytes(read_bytes(&path, MOST_FILE_BYTES).ok()?);
            Some((path.file_name()?.display().to_string(), fingerprint))
        };
        program.into_iter().chain(arguments.filter(|path| path.is_file())).filter_map(hash).collect()
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

/// A process group that dies when this is dropped, or when Moku ends in any way at all.
///
/// Its leader is a shell that waits on a pipe from Moku and then kills the group. Being unreaped until the end,
/// the leader also keeps the group's number from being reused.
struct Group(Child);

impl Group {
    fn new() -> io::Result<Self> {
        let mut guard = Command::new("/bin/sh");
        guard.args(["-c", "trap '' HUP INT TERM; read -r line; kill -s KILL 0"]).process_group(0);
        guard.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        let _ = self.0.wait();
    }
}

enum Output {
    Line(String),
    ErrorLine(String),
    EndlessLine,
    Closed,
}

/// A running program. Dropping it kills the program and its children.
pub(crate) struct Process {
    child: Child,
    _group: Group,
    input: Sender<String>,
    output: Receiver<Output>,
    reply_bytes: usize,
    last_error_line: Option<String>,
}

impl Process {
    pub fn start(program: &Program) -> io::Result<Self> {
        let group = Group::new()?;
        let mut command = Command::new(&program.path);
        command.args(&program.arguments).process_group(group.0.id() as i32);
        if let Some(folder) = &program.folder {
            command.current_dir(folder);
        }
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((mut stdin, stdout), stderr) = pipes.expect("all three are piped");
        let (input, to_write) = mpsc::channel::<String>();
        let (lines, output) = mpsc::sync_channel(MOST_QUEUED_LINES);
        let process = Self { child, _group: group, input, output, reply_bytes: 0, last_error_line: None };

        // Each pipe has a thread, so that none can block the game. They end when the pipes close.
        let (thread, error_lines) = (std::thread::Builder::new, lines.clone());
        thread().spawn(move || to_write.iter().try_for_each(|text| stdin.write_all(text.as_bytes())))?;
        thread().spawn(move || forward(stderr, Output::ErrorLine, &error_lines))?;
        thread().spawn(move || {
            forward(stdout, Output::Line, &lines);
            let _ = lines.send(Output::Closed);
        })?;
        Ok(process)
    }

    /// Sends the lines of `text`. A program that has ended shows as such at the next read.
    pub fn send(&mut self, text: &str) {
        self.reply_bytes = 0;
        let _ = self.input.send(text.lines().flat_map(|line| [line, "\n"]).collect());
    }

    /// The next line of standard output, or `None` at the deadline or once `stop` is set.
    pub fn read(&mut self, deadline: Instant, stop: &AtomicBool) -> Result<Option<String>, Fault> {
        let mut has_ended = false;
        while !stop.load(Relaxed) && Instant::now() < deadline {
            let wait = deadline.saturating_duration_since(Instant::now()).min(POLL);
            match self.output.recv_timeout(wait) {
                Ok(Output::Line(line)) => return self.count(&line).map(|()| Some(line)),
                Ok(Output::ErrorLine(line)) => {
                    self.count(&line)?;
                    self.last_error_line = Some(line).filter(|line| !line.is_empty());
                }
                Ok(Output::EndlessLine) => {
                    let reason =
                        format!("flooded its output with a line of over {} KiB", MOST_LINE_BYTES >> 10);
                    return Err(Fault::new(Cause::Flood, reason));
                }
                // A child may hold the pipe open after a crash. One more wait lets a last line through.
                Err(RecvTimeoutError::Timeout) if !has_ended => {
                    has_ended = self.child.try_wait().is_ok_and(|status| status.is_some());
                }
                Ok(Output::Closed) | Err(_) => return Err(self.crash()),
            }
        }
        Ok(None)
    }

    fn count(&mut self, line: &str) -> Result<(), Fault> {
        self.reply_bytes += line.len().max(LEAST_LINE_COST);
        if self.reply_bytes > MOST_REPLY_BYTES {
            return Err(Fault::new(
                Cause::Flood,
                format!("flooded its output with lines like `{}`", excerpt(line)),
            ));
        }
        Ok(())
    }

    fn crash(&mut self) -> Fault {
        let mut reason = match self.wait(4 * POLL) {
            Some(status) => format!("crashed or quit ({status})"),
            None => "closed its output".into(),
        };
        let late = std::iter::from_fn(|| self.output.recv_timeout(POLL).ok()).take(MOST_QUEUED_LINES);
        let late =
            late.map_while(|output| if let Output::ErrorLine(line) = output { Some(line) } else { None });
        if let Some(line) = late.last().or(self.last_error_line.take()) {
            reason += &format!(" after printing `{}`", excerpt(&line));
        }
        Fault::new(Cause::Crash, reason)
    }

    /// Gives the program at most `patience` to end by itself.
    pub fn wait(&mut self, patience: Duration) -> Option<std::process::ExitStatus> {
        let deadline = Instant::now() + patience;
        loop {
            match self.child.try_wait() {
                Ok(None) if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(1)),
                status => return status.ok().flatten(),
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Passes on lines ended by LF, CR or both, until the pipe closes or nobody listens.
fn forward(pipe: impl Read, wrap: fn(String) -> Output, lines: &SyncSender<Output>) {
    let (mut pipe, mut line) = (BufReader::new(pipe), Vec::new());
    while let Ok(bytes @ [_, ..]) = pipe.fill_buf() {
        let end = bytes.iter().position(|byte| b"\r\n".contains(byte));
        line.extend(&bytes[..end.unwrap_or(bytes.len())]);
        let consumed = end.map_or(bytes.len(), |end| end + 1);
        pipe.consume(consumed);
        if line.len() > MOST_LINE_BYTES {
            let _ = lines.send(Output::EndlessLine);
            return;
        }
        if end.is_some() {
            let text = String::from_utf8_lossy(&line).trim_start_matches('\u{feff}').trim().to_string();
            line.clear();
            if lines.send(wrap(text)).is_err() {
                return;
            }
        }
    }
}
