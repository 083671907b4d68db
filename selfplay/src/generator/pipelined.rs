//! Self-play that searches some games while a device evaluates the leaves of the others.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use anyhow::{Error, Result};
use moku_base::prefetch;
use moku_search::{Evaluator, Leaf, Search};

use super::{Generator, Table, Tally};
use crate::cache::Cache;
use crate::pipeline::{Exchange, Reply, Request};
use crate::{GameRecord, Pipeline};

/// In a tiny game the cache knows every position. A game then goes to the device anyway, so that its group moves on.
const MOST_HITS_IN_A_ROW: u64 = 256;

/// One search thread's end of a [`Pipeline`]. Each game has one leaf waiting, so every search is exact.
pub struct PipelinedGenerator {
    generator: Generator,
    groups: Vec<Vec<Table>>,
    cache: Cache,
    line: Line,
    replies: (Sender<Reply>, Receiver<Reply>),
}

/// Judges openings, which cannot be put off, by waiting for the device. One request serves dozens of games.
struct Line {
    exchange: Arc<Exchange>,
    scratch: Vec<u8>,
    waited: Duration,
    failure: Option<String>,
}

impl Line {
    fn wait(&mut self, replies: &Receiver<Reply>) -> Reply {
        let started = Instant::now();
        let reply = replies.recv().expect("every request is answered");
        self.waited += started.elapsed();
        reply
    }
}

impl Evaluator for Line {
    fn batch_size(&self) -> usize {
        self.exchange.sizes.group
    }

    fn evaluate(&mut self, leaves: &mut [&mut Leaf]) {
        let shape = self.exchange.shape;
        for leaves in leaves.chunks_mut(self.batch_size()) {
            let mut request = Request { leaves: leaves.len(), ..self.exchange.blank_request(0) };
            leaves
                .iter()
                .zip(request.inputs.chunks_mut(shape.input()))
                .for_each(|(leaf, row)| shape.pack(leaf, &mut self.scratch, row));
            let (sender, receiver) = channel();
            self.exchange.submit(request, sender, true);
            let request = self.wait(&receiver).unwrap_or_else(|failure| {
                self.failure = Some(failure);
                self.exchange.blank_request(0)
            });
            request
                .outputs
                .chunks(shape.output())
                .zip(leaves)
                .for_each(|(row, leaf)| shape.unpack(row, leaf));
        }
    }
}

/// A group has left the core's cache since its last turn, so the games after the one at `place` are fetched ahead.
/// A `place` below zero gets the first games on their way.
#[inline]
fn fetch_ahead(group: &[Table], place: isize) {
    for turns_left in 1..=Search::PREFETCH_TURNS {
        if let Some(table) = turns_left.checked_add_signed(place).and_then(|index| group.get(index)) {
            table.search.prefetch(turns_left);
        }
    }
}

impl PipelinedGenerator {
    /// Plays `generator`'s kind of games through `pipeline`.
    pub fn new(generator: Generator, pipeline: &Pipeline) -> Self {
        let exchange = pipeline.exchange.clone();
        let cache = Cache::new(exchange.shape.output());
        let line = Line { exchange, scratch: Vec::new(), waited: Duration::ZERO, failure: None };
        Self { generator, groups: Vec::new(), cache, line, replies: channel() }
    }

    /// As [`Generator::play`], where a batch is one group's request. It fails if a device does, and is then spent.
    pub fn play(
        &mut self,
        simulations: u32,
        mut is_enough: impl FnMut(&Tally) -> bool,
    ) -> Result<(Vec<GameRecord>, Tally)> {
        let Self { generator, groups, cache, line, replies } = self;
        let exchange = line.exchange.clone();
        let (shape, sizes) = (exchange.shape, exchange.sizes);
        let (mut finished, mut tally) = (Vec::new(), Tally::default());
        while line.failure.is_none() && !is_enough(&tally) {
            let is_new = groups.len() < sizes.groups_per_thread;
            let mut request = if is_new {
                groups.push((0..sizes.group).map(|_| generator.open_table(line)).collect());
                exchange.blank_request(groups.len() - 1)
            } else {
                match line.wait(&replies.1) {
                    Ok(request) => request,
                    Err(failure) => {
                        line.failure = Some(failure);
                        break;
                    }
                }
            };
            let group = &mut groups[request.group];
            (-(Search::PREFETCH_TURNS as isize)..0).for_each(|place| fetch_ahead(group, place));
            let (edition, mut cache_hits) = (exchange.edition.load(Relaxed), 0);
            let outputs =
                |place: usize| request.outputs.get(place * shape.output()..(place + 1) * shape.output());
            for (place, input) in request.inputs.chunks_mut(shape.input()).take(group.len()).enumerate() {
                fetch_ahead(group, place as isize);
                if let Some((&key, output)) = request.keys.get(place + 1).zip(outputs(place + 1)) {
                    prefetch(output);
                    cache.prefetch(key);
                }
                let (table, key) = (&mut group[place], &mut request.keys[place]);
                let output = outputs(place).expect("a request has a row for each game");
                if !is_new {
                    shape.unpack(output, table.search.leaf());
                    cache.insert(*key, output);
                }
                let most_hits = cache_hits + MOST_HITS_IN_A_ROW;
                loop {
                    generator.seek_leaf(table, line, simulations, &mut finished, &mut tally);
                    let leaf = table.search.leaf();
                    *key = Cache::key(leaf, edition);
                    let Some(known) = cache.get(*key).filter(|_| cache_hits < most_hits) else {
                        break shape.pack(leaf, &mut line.scratch, input);
                    };
                    shape.unpack(known, leaf);
                    cache_hits += 1;
                }
            }
            exchange.submit(request, replies.0.clone(), false);
            exchange.record(cache_hits, std::mem::take(&mut line.waited));
            tally.evaluations += sizes.group as u64;
            tally.batches += 1;
        }
        line.failure.clone().map_or(Ok((finished, tally)), |failure| Err(Error::msg(failure)))
    }
}
