//! The searches of all tabs, on a fixed number of threads.
//!
//! A page repeats its request to see how the search is going. One that is no longer asked about is dropped, so a
//! tab that closes, crashes or loses its connection leaves nothing running.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail};
use axum::http::StatusCode;
use moku_base::require;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::analysis::Analysis;
use crate::players::Player;
use crate::reply::Refusal;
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
    seed: Option<u64>,
    /// The moves whose values are wanted, by default all.
    lines: Option<NonZeroUsize>,
    /// Whether a small number of simulations also hides long wins by fours, as the page's low levels want.
    #[serde(default)]
    casual: bool,
}

struct Entry {
    request: Request,
    /// Tells it from an earlier search with its id, which a thread may still hold.
    serial: u64,
    asked: Instant,
    served: Instant,
    /// Absent while a thread has it, and when it is over.
    analysis: Option<Box<Analysis>>,
    is_running: bool,
    /// Or why it has failed.
    report: Result<Value, String>,
}

#[derive(Default)]
struct Registry {
    entries: HashMap<String, Entry>,
    started: u64,
}

impl Registry {
    fn drop_abandoned(&mut self) {
        self.entries.retain(|_, entry| entry.asked.elapsed() < PATIENCE);
    }

    fn running(&self) -> usize {
        self.entries.values().filter(|entry| entry.is_running).count()
    }
}

#[derive(Default)]
struct Shared {
    registry: Mutex<Registry>,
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
            let mut registry = lock(&self.shared.registry);
            if let Some(entry) = registry.entries.get_mut(id).filter(|entry| entry.request == request) {
                entry.asked = Instant::now();
                return entry.report.clone().map_err(|why| anyhow!("the search failed: {why}"));
            }
            registry.started += 1;
            registry.started
        };
        require!(id.len() <= MOST_ID_BYTES, "a search's id has at most {MOST_ID_BYTES} bytes");
        let analysis = Some(Box::new(prepare(app, &request, self.seed.wrapping_add(serial))?));
        let report = json!({
            "done": false, "forced": false, "simulations": 0, "milliseconds": 0,
            "best": null, "scores": null, "lines": [], "policy": {},
        });
        let mut registry = lock(&self.shared.registry);
        registry.entries.remove(id);
        registry.drop_abandoned();
        if registry.running() >= MOST_RUNNING || registry.entries.len() >= MOST_KEPT {
            let message = "too many searches are running; stop the analysis in another tab";
            bail!(Refusal(StatusCode::SERVICE_UNAVAILABLE, message.into()));
        }
        let (asked, served, first) = (Instant::now(), Instant::now(), Ok(report.clone()));
        let entry = Entry { request, serial, asked, served, analysis, is_running: true, report: first };
        registry.entries.insert(id.into(), entry);
        self.shared.has_work.notify_one();
        Ok(report)
    }

    pub fn stop(&self, id: &str) {
        lock(&self.shared.registry).entries.remove(id);
    }

    pub fn load(&self) -> Value {
        json!({ "threads": self.threads, "running": lock(&self.shared.registry).running() })
    }
}

fn prepare(app: &App, request: &Request, seed: u64) -> Result<Analysis> {
    let simulations = request.simulations.unwrap_or(MOST_SIMULATIONS);
    let milliseconds = request.milliseconds.unwrap_or(MOST_MILLISECONDS);
    require!((1..=MOST_SIMULATIONS).contains(&simulations), "simulations is from 1 to {MOST_SIMULATIONS}");
    require!(
        (1..=MOST_MILLISECONDS).contains(&milliseconds),
        "milliseconds is from 1 to {MOST_MILLISECONDS}"
    );
    let variant = app.variant(&request.game)?;
    let (_, game) = position::replay(&variant, &request.moves)?;
    let mut engine = app.players.load(request.player, &variant)?.engine;
    if request.casual {
        let search = &mut engine.settings.search;
        search.root_vcf_nodes = search.root_vcf_nodes.min(simulations / 2);
        search.leaf_vcf_nodes = search.leaf_vcf_nodes.min(simulations / 8);
    }
    let time = Duration::from_millis(milliseconds.into());
    let lines = request.lines.map_or(usize::MAX, usize::from);
    Ok(Analysis::new(game, engine, simulations, time, lines, request.seed.unwrap_or(seed)))
}

/// Gives the searches a slice each in turn, the new ones first.
fn work(shared: &Shared) {
    // On Linux this is for the one thread. Without it everything still works.
    let _ = rustix::process::nice(NICENESS);
    let mut registry = lock(&shared.registry);
    loop {
        registry.drop_abandoned();
        let waiting =
            registry.entries.values_mut().filter_map(|entry| Some((entry.analysis.as_ref()?.spent, entry)));
        let next = waiting
            .min_by_key(|(spent, entry)| (HEAD_START.min(*spent), entry.served))
            .and_then(|(_, entry)| Some((entry.serial, entry.analysis.take()?)));
        let Some((serial, mut analysis)) = next else {
            registry = shared.has_work.wait(registry).unwrap_or_else(PoisonError::into_inner);
            continue;
        };
        drop(registry);
        let report = catch_unwind(AssertUnwindSafe(|| analysis.advance(SLICE).map(|()| analysis.report())));
        let report =
            report.unwrap_or_else(|_| Err(anyhow!("a fault in Moku"))).map_err(|error| format!("{error:#}"));
        let analysis = Some(analysis).filter(|analysis| report.is_ok() && !analysis.is_done);
        registry = lock(&shared.registry);
        if let Some(entry) = registry.entries.values_mut().find(|entry| entry.serial == serial) {
            (entry.is_running, entry.analysis, entry.report) = (analysis.is_some(), analysis, report);
            entry.served = Instant::now();
        }
    }
}
