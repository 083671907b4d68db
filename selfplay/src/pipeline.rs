//! The queue between search threads and devices.
//!
//! A search thread sends a *request*, the leaves of one group of its games, and turns to its next group. A *lane*
//! is a thread that joins requests into a batch and waits for its device. A device with two lanes is given its next
//! batch while it works on one, and a faster device simply comes back for more.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use moku_games::Variant;

use crate::{Accelerator, RowShape};

/// A batch leaves unfilled once all devices are idle and nothing has happened for this long.
const PATIENCE: Duration = Duration::from_millis(3);
/// A larger group would no longer fit a core's cache, and would save nothing on the queue.
const LARGEST_GROUP: usize = 64;
/// Besides those in its lanes, each device has a batch that waits and one that is being filled.
const SPARE_BATCHES: usize = 2;

/// How the games are divided.
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    /// Games in a group.
    pub(crate) group: usize,
    pub(crate) groups_per_thread: usize,
    groups_per_batch: usize,
    threads: usize,
}

impl Sizes {
    /// The leaves of a full batch.
    pub fn batch(self) -> usize {
        self.group * self.groups_per_batch
    }

    /// The games in progress on all threads.
    pub fn games(self) -> usize {
        self.group * self.groups_per_thread * self.threads
    }
}

/// Sums over a stretch of time.
#[derive(Clone, Copy, Debug, Default)]
pub struct Gauges {
    /// Its length.
    pub elapsed: Duration,
    /// Batches evaluated.
    pub batches: u64,
    /// The leaves in them.
    pub leaves: u64,
    /// Leaves that needed no device.
    pub cache_hits: u64,
    /// The time that a device had a batch in hand, as a mean over the devices.
    pub busy: Duration,
    /// The time that a search thread waited for answers, as a mean over the threads.
    pub waiting: Duration,
}

pub(crate) struct Request {
    pub group: usize,
    /// The rows that hold a leaf. The others only keep the batch in shape.
    pub leaves: usize,
    pub inputs: Vec<u8>,
    pub outputs: Vec<f32>,
    /// Each row's key in the cache.
    pub keys: Vec<u64>,
}

/// The request with its outputs, or why the device failed.
pub(crate) type Reply = Result<Request, String>;

struct State {
    queue: VecDeque<(Request, Sender<Reply>)>,
    /// The batches that each device has in hand.
    in_hand: Vec<usize>,
    last_change: Instant,
    gauges: Gauges,
    gauged_until: Instant,
    is_closed: bool,
}

impl State {
    fn advance_gauges(&mut self) {
        let now = Instant::now();
        let passed = now - std::mem::replace(&mut self.gauged_until, now);
        let busy = self.in_hand.iter().filter(|&&batches| batches > 0).count();
        self.gauges.elapsed += passed;
        self.gauges.busy += passed * busy as u32 / self.in_hand.len() as u32;
    }
}

pub(crate) struct Exchange {
    pub shape: RowShape,
    pub sizes: Sizes,
    /// Counts the changes of weights.
    pub edition: AtomicU64,
    state: Mutex<State>,
    has_work: Condvar,
}

impl Exchange {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics under this lock")
    }

    pub fn blank_request(&self, group: usize) -> Request {
        let rows = self.sizes.group;
        let (inputs, outputs) = (vec![0; rows * self.shape.input()], vec![0.0; rows * self.shape.output()]);
        Request { group, leaves: rows, inputs, outputs, keys: vec![0; rows] }
    }

    /// A request that `is_awaited` holds up its whole thread, so it goes first.
    pub fn submit(&self, request: Request, reply: Sender<Reply>, is_awaited: bool) {
        let mut state = self.state();
        if state.is_closed {
            return drop(reply.send(Err("the devices have been released".into())));
        }
        let place = if is_awaited { 0 } else { state.queue.len() };
        state.queue.insert(place, (request, reply));
        state.last_change = Instant::now();
        if state.queue.len() == 1 || state.queue.len() >= self.sizes.groups_per_batch {
            self.has_work.notify_one();
        }
    }

    pub fn record(&self, cache_hits: u64, waited: Duration) {
        let gauges = &mut self.state().gauges;
        gauges.cache_hits += cache_hits;
        gauges.waiting += waited / self.sizes.threads as u32;
    }

    /// Waits for the requests of a batch, or for the end.
    fn next_batch(&self, device: usize) -> Option<Vec<(Request, Sender<Reply>)>> {
        let (mut state, full) = (self.state(), self.sizes.groups_per_batch);
        loop {
            let is_stalled =
                state.in_hand.iter().all(|&batches| batches == 0) && state.last_change.elapsed() >= PATIENCE;
            state = match state.queue.len() {
                _ if state.is_closed => return None,
                0 => self.has_work.wait(state).ok()?,
                waiting if waiting >= full || is_stalled => break,
                _ => self.has_work.wait_timeout(state, PATIENCE).ok()?.0,
            };
        }
        state.advance_gauges();
        state.in_hand[device] += 1;
        let count = state.queue.len().min(full);
        let batch = state.queue.drain(..count).collect();
        if !state.queue.is_empty() {
            self.has_work.notify_one();
        }
        Some(batch)
    }

    fn run_lane(&self, device: usize, mut accelerator: Box<dyn Accelerator>) {
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        let length = self.sizes.group * self.shape.output();
        while let Some(batch) = self.next_batch(device) {
            inputs.clear();
            batch.iter().for_each(|(request, _)| inputs.extend_from_slice(&request.inputs));
            outputs.resize(batch.len() * length, 0.0);
            // Search threads would wait for ever on a lane that had died.
            let evaluate = std::panic::AssertUnwindSafe(|| accelerator.evaluate(&inputs, &mut outputs));
            let failure = match std::panic::catch_unwind(evaluate) {
                Ok(result) => result.err().map(|error| format!("{error:#}")),
                Err(_) => Some("a device's thread panicked".into()),
            };

            let mut state = self.state();
            state.advance_gauges();
            state.in_hand[device] -= 1;
            state.last_change = Instant::now();
            state.gauges.batches += 1;
            state.gauges.leaves += batch.iter().map(|(request, _)| request.leaves as u64).sum::<u64>();
            drop(state);

            for ((mut request, reply), answers) in batch.into_iter().zip(outputs.chunks(length)) {
                request.outputs.copy_from_slice(answers);
                // A thread that has finished no longer listens.
                let _ = reply.send(failure.clone().map_or(Ok(request), Err));
            }
        }
    }
}

/// The lanes of some devices, which serve [`crate::PipelinedGenerator`]s until this is dropped.
pub struct Pipeline {
    pub(crate) exchange: Arc<Exchange>,
    lanes: Vec<JoinHandle<()>>,
}

impl Pipeline {
    /// Starts a lane for each accelerator of each device. Batches hold up to `batch_size` leaves, from `threads`
    /// generators with about `games` games between them: by default, enough to keep every lane supplied.
    pub fn start(
        variant: &Variant,
        devices: Vec<Vec<Box<dyn Accelerator>>>,
        batch_size: usize,
        threads: usize,
        games: Option<usize>,
    ) -> Self {
        let games = games
            .unwrap_or_else(|| devices.iter().map(|lanes| (lanes.len() + SPARE_BATCHES) * batch_size).sum());
        let batch_size = batch_size.min(games);
        let largest_group = 1 << (games / (2 * threads)).clamp(1, LARGEST_GROUP).ilog2();
        let groups_per_batch = batch_size.div_ceil(largest_group);
        let group = batch_size / groups_per_batch;
        let sizes =
            Sizes { group, groups_per_thread: games.div_ceil(group * threads), groups_per_batch, threads };
        let state = State {
            queue: VecDeque::new(),
            in_hand: vec![0; devices.len()],
            last_change: Instant::now(),
            gauges: Gauges::default(),
            gauged_until: Instant::now(),
            is_closed: false,
        };
        let exchange = Arc::new(Exchange {
            shape: RowShape::of(variant),
            sizes,
            edition: AtomicU64::new(0),
            state: Mutex::new(state),
            has_work: Condvar::new(),
        });
        let mut lanes = Vec::new();
        for (device, accelerators) in devices.into_iter().enumerate() {
            for accelerator in accelerators {
                let exchange = exchange.clone();
                lanes.push(std::thread::spawn(move || exchange.run_lane(device, accelerator)));
            }
        }
        Self { exchange, lanes }
    }

    /// How the games are divided.
    pub fn sizes(&self) -> Sizes {
        self.exchange.sizes
    }

    /// Call this when the devices have new weights.
    pub fn forget_answers(&self) {
        self.exchange.edition.fetch_add(1, Relaxed);
    }

    /// The sums since the last call.
    pub fn take_gauges(&self) -> Gauges {
        let mut state = self.exchange.state();
        state.advance_gauges();
        std::mem::take(&mut state.gauges)
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        let mut state = self.exchange.state();
        state.is_closed = true;
        for (_, reply) in state.queue.drain(..) {
            let _ = reply.send(Err("the devices have been released".into()));
        }
        drop(state);
        self.exchange.has_work.notify_all();
        self.lanes.drain(..).for_each(|lane| drop(lane.join()));
    }
}
