//! Self-play that searches some games while a device evaluates the leaves of the others.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use anyhow::{Error, Result};
use moku_search::{Evaluator, Leaf};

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

/// A group has left the core's cache since its last turn. Read in one sweep, its leaves return side by side, and
/// not one after another as each is needed.
fn warm(group: &mut [Table]) {
    const LINE: usize = 64;
    for leaf in group.iter_mut().map(|table| table.search.leaf()) {
        let actions = leaf.actions().iter().step_by(LINE / 2).map(|action| u32::from(action.0));
        let logits = leaf.logits().iter().step_by(LINE / 4).map(|logit| logit.to_bits());
        std::hint::black_box(actions.chain(logits).fold(0, |all, bits| all | bits));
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
            warm(&mut groups[request.group]);
            let (edition, mut cache_hits) = (exchange.edition.load(Relaxed), 0);
            let rows = request.inputs.chunks_mut(shape.input()).zip(request.outputs.chunks(shape.output()));
            for ((table, key), (input, output)) in
                groups[request.group].iter_mut().zip(&mut request.keys).zip(rows)
            {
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
