//! The searches of all tabs, on a fixed number of threads.
//!
//! A page repeats its request to see how the search is going. One that is no longer asked about is dropped, so a
//! tab that closes, crashes or loses its connection leaves nothing running.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use axum::http::StatusCode;
use moku_base::require;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::players::Player;
use crate::reply::Refusal;
use crate::thought::Thought;
use crate::{App, lock, position};

const MOST_RUNNING: usize = 32;
/// With the finished ones, which keep only their result.
const MOST_KEPT: usize = 128;
const MOST_ID_BYTES: usize = 64;
const MOST_SIMULATIONS: u32 = 10_000_000;
const MOST_MILLISECONDS: u32 = 60_000;
/// A hidden tab may ask only once a second.
const PATIENCE: Duration = Duration::from_secs(3);
const SLICE: Duration = Duration::from_millis(40);
/// A search goes before the others until it has had this long, which is enough for most moves.
const HEAD_START: Duration = Duration::from_millis(200);
/// Searches give way to the answering of requests, to the browser and to training.
const NICENESS: i32 = 5;

#[derive(PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    game: String,
    #[serde(default)]
    moves: String,
    player: Player,
    simulations: Option<u32>,
    milliseconds: Option<u32>,
}

struct Entry {
    request: Request,
    /// Tells it from an earlier search with its id, which a thread may still hold.
    serial: u64,
    asked: Instant,
    served: Instant,
    /// Absent while a thread has it, and when it is over.
    thought: Option<Box<Thought>>,
    is_running: bool,
    /// `None` after a panic.
    report: Option<Value>,
}

#[derive(Default)]
struct Table {
    entries: HashMap<String, Entry>,
    started: u64,
}

impl Table {
    fn drop_abandoned(&mut self) {
        self.entries.retain(|_, entry| entry.asked.elapsed() < PATIENCE);
    }

    fn running(&self) -> usize {
        self.entries.values().filter(|entry| entry.is_running).count()
    }
}

#[derive(Default)]
struct Shared {
    table: Mutex<Table>,
    has_work: Condvar,
}

pub struct Searches {
    shared: Arc<Shared>,
    threads: usize,
    seed: u64,
}

impl Searches {
    pub fn start(threads: usize, seed: u64) -> Result<Self> {
        let (shared, threads) = (Arc::<Shared>::default(), threads.min(MOST_RUNNING));
        for _ in 0..threads {
            let shared = shared.clone();
            std::thread::Builder::new().name("search".into()).spawn(move || work(&shared))?;
        }
        Ok(Self { shared, threads, seed })
    }

    /// Reports on the search called `id`. It is started, in place of any other, unless it is for this request.
    pub fn ask(&self, app: &App, id: &str, request: Request) -> Result<Value> {
        let serial = {
            let mut table = lock(&self.shared.table);
            if let Some(entry) = table.entries.get_mut(id).filter(|entry| entry.request == request) {
                entry.asked = Instant::now();
                let Some(report) = &entry.report else { bail!("the search failed, through a fault in Moku") };
                return Ok(report.clone());
            }
            table.started += 1;
            table.started
        };
        require!(id.len() <= MOST_ID_BYTES, "a search's id has at most {MOST_ID_BYTES} bytes");
        let thought = Some(Box::new(prepare(app, &request, self.seed.wrapping_add(serial))?));
        let report = json!({
            "done": false, "forced": false, "simulations": 0, "milliseconds": 0,
            "best": null, "scores": null, "lines": [], "policy": {},
        });
        let mut table = lock(&self.shared.table);
        table.entries.remove(id);
        table.drop_abandoned();
        if table.running() >= MOST_RUNNING || table.entries.len() >= MOST_KEPT {
            let message = "too many searches are running; stop the analysis in another tab";
            bail!(Refusal(StatusCode::SERVICE_UNAVAILABLE, message.into()));
        }
        let (asked, served, first) = (Instant::now(), Instant::now(), Some(report.clone()));
        let entry = Entry { request, serial, asked, served, thought, is_running: true, report: first };
        table.entries.insert(id.into(), entry);
        self.shared.has_work.notify_one();
        Ok(report)
    }

    pub fn stop(&self, id: &str) {
        lock(&self.shared.table).entries.remove(id);
    }

    pub fn load(&self) -> Value {
        json!({ "threads": self.threads, "running": lock(&self.shared.table).running() })
    }
}

fn prepare(app: &App, request: &Request, seed: u64) -> Result<Thought> {
    let simulations = request.simulations.unwrap_or(MOST_SIMULATIONS);
    let milliseconds = request.milliseconds.unwrap_or(MOST_MILLISECONDS);
    require!((1..=MOST_SIMULATIONS).contains(&simulations), "simulations is from 1 to {MOST_SIMULATIONS}");
    require!(
        (1..=MOST_MILLISECONDS).contains(&milliseconds),
        "milliseconds is from 1 to {MOST_MILLISECONDS}"
    );
    let variant = app.rulebook.get(&request.game)?;
    let (_, game) = position::replay(&variant, &request.moves)?;
    let network = app.players.network(request.player, &variant)?.map(|loaded| loaded.network);
    Ok(Thought::new(game, network.as_ref(), simulations, Duration::from_millis(milliseconds.into()), seed))
}

/// Gives the searches a slice each in turn, the new ones first.
fn work(shared: &Shared) {
    // On Linux this is for the one thread. Without it everything still works.
    let _ = rustix::process::nice(NICENESS);
    let mut table = lock(&shared.table);
    loop {
        table.drop_abandoned();
        let waiting =
            table.entries.values_mut().filter_map(|entry| Some((entry.thought.as_ref()?.spent, entry)));
        let next = waiting
            .min_by_key(|(spent, entry)| (HEAD_START.min(*spent), entry.served))
            .and_then(|(_, entry)| Some((entry.serial, entry.thought.take()?)));
        let Some((serial, mut thought)) = next else {
            table = shared.has_work.wait(table).unwrap_or_else(PoisonError::into_inner);
            continue;
        };
        drop(table);
        let report = catch_unwind(AssertUnwindSafe(|| {
            thought.advance(SLICE);
            thought.report()
        }));
        let thought = Some(thought).filter(|thought| report.is_ok() && !thought.is_done);
        table = lock(&shared.table);
        if let Some(entry) = table.entries.values_mut().find(|entry| entry.serial == serial) {
            (entry.is_running, entry.thought, entry.report) = (thought.is_some(), thought, report.ok());
            entry.served = Instant::now();
        }
    }
}
