//! Standard input, read on a thread of its own, so that a command is timed from its arrival and can end a search.

use std::io::{BufReader, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use super::Command;
use super::parser::{LONGEST_LINE, Parser};

/// Commands read ahead. This bounds the memory that a flood of input can take.
const MOST_WAITING: usize = 4096;
/// Input that ends this soon after a request for a move is a script, which wants its answers.
const SCRIPT_GAP: Duration = Duration::from_millis(100);
/// The thought that a script gets after its `END`. The Judge kills after half a second.
const SCRIPT_GRACE: Duration = Duration::from_millis(200);

pub(crate) struct Request {
    pub command: Command,
    pub arrived: Instant,
}

/// A flag for a search, set while certain commands wait in the queue.
#[derive(Default)]
struct Signal {
    waiting: AtomicUsize,
    flag: AtomicBool,
}

impl Signal {
    fn raise(&self) {
        self.waiting.fetch_add(1, SeqCst);
        self.flag.store(true, SeqCst);
    }

    fn lower(&self) {
        self.waiting.fetch_sub(1, SeqCst);
    }

    /// Clearing comes first, so that a command that arrives meanwhile is not missed.
    fn arm(&self) -> &AtomicBool {
        self.flag.store(false, SeqCst);
        self.flag.fetch_or(self.waiting.load(SeqCst) > 0, SeqCst);
        &self.flag
    }
}

#[derive(Default)]
struct Signals {
    any_command: Signal,
    stop: Signal,
    is_dismissed: AtomicBool,
}

pub(crate) struct Inbox {
    requests: Receiver<Request>,
    signals: Arc<Signals>,
}

impl Inbox {
    pub fn open() -> Self {
        let (sender, requests) = sync_channel(MOST_WAITING);
        let signals = Arc::new(Signals::default());
        let shared = signals.clone();
        std::thread::spawn(move || read_input(sender, &shared));
        Self { requests, signals }
    }

    /// Waits for a command. `None` after `END` or the end of input.
    pub fn next(&self) -> Option<Request> {
        let request = self.requests.recv().ok()?;
        self.signals.any_command.lower();
        if request.command == Command::Stop {
            self.signals.stop.lower();
        }
        (request.command != Command::End).then_some(request)
    }

    pub fn is_empty(&self) -> bool {
        self.signals.any_command.waiting.load(SeqCst) == 0
    }

    /// Set when the manager wants its move now, or no longer.
    pub fn stop_flag(&self) -> &AtomicBool {
        self.signals.stop.arm()
    }

    /// Set when there is any command to attend to.
    pub fn command_flag(&self) -> &AtomicBool {
        self.signals.any_command.arm()
    }

    /// Whether `END` came during thought, after which nothing may be printed.
    pub fn is_dismissed(&self) -> bool {
        self.signals.is_dismissed.load(SeqCst)
    }
}

fn read_input(sender: SyncSender<Request>, signals: &Signals) {
    let (mut input, mut parser) = (BufReader::new(TimedInput(Instant::now())), Parser::default());
    let (mut last_asked, mut was_ended) = (Instant::now(), false);
    let mut send = |command: Command, arrived| {
        if command.starts_thought() {
            last_asked = arrived;
        }
        if command == Command::Stop {
            signals.stop.raise();
        }
        signals.any_command.raise();
        let _ = sender.send(Request { command, arrived });
    };
    while !was_ended && let Some(line) = read_line(&mut input) {
        parser.read(&line, |command| match command {
            Command::End => was_ended = true,
            command => send(command, input.get_ref().0),
        });
    }
    let ended = input.get_ref().0;
    parser.finish().into_iter().chain([Command::End]).for_each(|last| send(last, ended));

    if ended.duration_since(last_asked) > SCRIPT_GAP {
        signals.is_dismissed.store(was_ended, SeqCst);
        signals.stop.raise();
    } else if was_ended {
        std::thread::sleep(SCRIPT_GRACE);
        signals.stop.raise();
    }
}

/// Standard input, with the moment when bytes last came. Lines that were sent together share it.
struct TimedInput(Instant);

impl Read for TimedInput {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        std::io::stdin().read(buffer).inspect(|_| self.0 = Instant::now())
    }
}

/// A line that ends in CR, LF or the end of input. An over-long one is cut one byte past the limit.
fn read_line(input: &mut BufReader<TimedInput>) -> Option<String> {
    let mut line = Vec::new();
    for byte in input.bytes().map_while(Result::ok) {
        match byte {
            b'\r' | b'\n' if line.is_empty() => {}
            b'\r' | b'\n' => break,
            _ if line.len() <= LONGEST_LINE => line.push(byte),
            _ => {}
        }
    }
    (!line.is_empty()).then(|| String::from_utf8_lossy(&line).into_owned())
}
