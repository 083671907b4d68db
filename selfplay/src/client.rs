//! One thread's end of a [`crate::Pipeline`].

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use moku_base::prefetch;
use moku_search::{Evaluator, Leaf};

use crate::cache::Cache;
use crate::queue::{Queue, Reply, Request};

/// Gathers leaves into requests for a [`crate::GameLoop`]. As an [`Evaluator`] it waits for each answer instead.
pub struct Client {
    queue: Arc<Queue>,
    /// Made at first use, since an evaluator has no need of it.
    cache: Option<Cache>,
    /// The request being filled, and one whose buffers serve the next.
    filling: Request,
    spare: Request,
    scratch: Vec<u8>,
    cache_hits: u64,
    waited: Duration,
    failure: Option<String>,
}

impl Client {
    pub(crate) fn new(queue: Arc<Queue>) -> Self {
        let (cache, filling, spare, scratch, cache_hits, waited, failure) = Default::default();
        Self { queue, cache, filling, spare, scratch, cache_hits, waited, failure }
    }

    /// The games that keep the devices supplied from this thread.
    pub(crate) fn games(&self) -> usize {
        self.queue.sizes.games_per_thread
    }

    #[inline]
    fn cache(&mut self) -> &mut Cache {
        self.cache.get_or_insert_with(|| Cache::new(self.queue.shape.output()))
    }

    #[inline]
    pub(crate) fn answer_from_cache(&mut self, leaf: &mut Leaf) -> bool {
        let (key, shape) = (Cache::key(leaf, self.queue.edition.load(Relaxed)), self.queue.shape);
        let is_known = self.cache().get(key).map(|row| shape.unpack(row, leaf)).is_some();
        self.cache_hits += u64::from(is_known);
        is_known
    }

    /// Adds the leaf of a slot to the next request, which leaves when it is full.
    #[inline]
    pub(crate) fn ask(&mut self, leaf: &Leaf, (network, slot): (usize, usize), replies: &Sender<Reply>) {
        self.queue.shape.pack(leaf, &mut self.scratch, &mut self.filling.inputs);
        self.filling.network = network;
        self.filling.slots.push(slot);
        self.filling.keys.push(Cache::key(leaf, self.queue.edition.load(Relaxed)));
        if self.filling.slots.len() == self.queue.sizes.group {
            self.send(replies);
        }
    }

    pub(crate) fn send(&mut self, replies: &Sender<Reply>) {
        if !self.filling.slots.is_empty() {
            let request = std::mem::replace(&mut self.filling, std::mem::take(&mut self.spare));
            self.queue.submit(request, replies.clone(), false);
            self.queue.record(std::mem::take(&mut self.cache_hits), std::mem::take(&mut self.waited));
        }
    }

    pub(crate) fn wait(&mut self, replies: &Receiver<Reply>) -> Reply {
        let started = Instant::now();
        let reply = replies.recv().expect("every request is answered");
        self.waited += started.elapsed();
        reply
    }

    /// Answers the leaf at `place` in a request that has come back.
    #[inline]
    pub(crate) fn answer(&mut self, request: &Request, place: usize, leaf: &mut Leaf) {
        let shape = self.queue.shape;
        let row = |place: usize| &request.outputs[place * shape.output()..][..shape.output()];
        if let Some(&key) = request.keys.get(place + 1) {
            prefetch(row(place + 1));
            self.cache().prefetch(key);
        }
        shape.unpack(row(place), leaf);
        self.cache().insert(request.keys[place], row(place));
    }

    pub(crate) fn recycle(&mut self, mut request: Request) {
        request.inputs.clear();
        request.slots.clear();
        request.keys.clear();
        self.spare = request;
    }
}

impl Evaluator for Client {
    fn batch_size(&self) -> usize {
        self.queue.sizes.group
    }

    fn evaluate(&mut self, leaves: &mut [&mut Leaf]) {
        let shape = self.queue.shape;
        for leaves in leaves.chunks_mut(self.batch_size()) {
            let (mut request, (sender, receiver)) = (Request::default(), channel());
            leaves.iter().for_each(|leaf| shape.pack(leaf, &mut self.scratch, &mut request.inputs));
            self.queue.submit(request, sender, true);
            let outputs = self.wait(&receiver).map(|request| request.outputs).unwrap_or_else(|failure| {
                self.failure = Some(failure);
                vec![0.0; leaves.len() * shape.output()]
            });
            outputs.chunks(shape.output()).zip(leaves).for_each(|(row, leaf)| shape.unpack(row, leaf));
        }
    }

    fn check(&self) -> Result<()> {
        self.failure.as_ref().map_or(Ok(()), |failure| bail!("{failure}"))
    }
}
