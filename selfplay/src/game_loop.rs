//! The one game loop: many games at once on a thread, each with one leaf waiting, so that every search is exact.

use std::sync::mpsc::{Receiver, Sender, channel};

use anyhow::Result;
use moku_search::{Evaluator, Search};

use crate::client::Client;
use crate::pipeline::Pipeline;
use crate::queue::{Reply, Request};

/// In a tiny game the cache knows every position. A game then goes to the device anyway, so that the loop moves on.
const MOST_HITS_IN_A_ROW: usize = 256;

/// What a [`GameLoop`] plays: where its games start, who moves in them, and what is recorded.
pub trait Games {
    /// A game in progress.
    type Slot;

    /// A new game, unless there are no more.
    fn open(&mut self, backends: &mut [Backend]) -> Option<Self::Slot>;

    /// Plays on, into further games if need be, until a search has a leaf to ask about, and returns which of the
    /// `backends` must answer. `None` closes the slot.
    fn advance(&mut self, slot: &mut Self::Slot, backends: &mut [Backend]) -> Option<usize>;

    /// The search that is waiting.
    fn search(slot: &mut Self::Slot) -> &mut Search;
}

/// What evaluates a network's leaves for one thread.
pub enum Backend {
    /// The thread itself, a leaf at a time.
    Inline(Box<dyn Evaluator>),
    /// Devices, while the thread searches other games.
    Device(Box<Client>),
}

impl Backend {
    /// The thread itself, with `evaluator`.
    pub fn inline(evaluator: impl Evaluator + 'static) -> Self {
        Self::Inline(Box::new(evaluator))
    }

    /// The devices of `pipeline`.
    pub fn device(pipeline: &Pipeline) -> Self {
        Self::Device(Box::new(pipeline.client()))
    }

    /// For leaves that cannot be put off.
    pub fn evaluator(&mut self) -> &mut dyn Evaluator {
        match self {
            Self::Inline(evaluator) => &mut **evaluator,
            Self::Device(client) => &mut **client,
        }
    }

    fn client(&mut self) -> Option<&mut Client> {
        if let Self::Device(client) = self { Some(client) } else { None }
    }
}

/// One thread's games.
pub struct GameLoop<G: Games> {
    slots: Vec<G::Slot>,
    /// The slots whose leaves were answered inline.
    answered: Vec<usize>,
    /// The slots that are not closed.
    playing: usize,
    replies: (Sender<Reply>, Receiver<Reply>),
}

impl<G: Games> Default for GameLoop<G> {
    fn default() -> Self {
        Self { slots: Vec::new(), answered: Vec::new(), playing: 0, replies: channel() }
    }
}

impl<G: Games> GameLoop<G> {
    /// Opens a slot if there are fewer than `most`, or else moves on some games whose leaves have been answered.
    /// Returns how many leaves that was, or `None` when all slots are closed. After an error the loop is spent.
    #[inline]
    pub fn step(&mut self, games: &mut G, backends: &mut [Backend], most: usize) -> Result<Option<usize>> {
        if let Some(slot) = (self.slots.len() < most).then(|| games.open(backends)).flatten() {
            self.slots.push(slot);
            self.playing += 1;
            self.advance(self.slots.len() - 1, games, backends);
            Ok(Some(0))
        } else if let Some(index) = self.answered.pop() {
            self.advance(index, games, backends);
            Ok(Some(1))
        } else if self.playing > 0 {
            let request = self.next_reply(backends)?;
            let leaves = self.take_answers(request, games, backends);
            backends.iter_mut().try_for_each(|backend| backend.evaluator().check())?;
            Ok(Some(leaves))
        } else {
            Ok(None)
        }
    }

    #[inline]
    fn advance(&mut self, index: usize, games: &mut G, backends: &mut [Backend]) {
        let slot = &mut self.slots[index];
        for hits in 0.. {
            let Some(network) = games.advance(slot, backends) else {
                self.playing -= 1;
                return;
            };
            let leaf = G::search(slot).leaf();
            match &mut backends[network] {
                Backend::Inline(evaluator) => {
                    evaluator.evaluate(&mut [leaf]);
                    return self.answered.push(index);
                }
                Backend::Device(client) => {
                    if hits == MOST_HITS_IN_A_ROW || !client.answer_from_cache(leaf) {
                        return client.ask(leaf, (network, index), &self.replies.0);
                    }
                }
            }
        }
    }

    /// Requests that are not full leave only when there is nothing else to do.
    fn next_reply(&mut self, backends: &mut [Backend]) -> Result<Request> {
        let reply = self.replies.1.try_recv().unwrap_or_else(|_| {
            backends.iter_mut().filter_map(Backend::client).for_each(|client| client.send(&self.replies.0));
            let client = backends.iter_mut().find_map(Backend::client).expect("a device has the leaves");
            client.wait(&self.replies.1)
        });
        reply.map_err(anyhow::Error::msg)
    }

    /// These games have left the core's cache since their last turn, so each is fetched a few turns ahead.
    fn take_answers(&mut self, request: Request, games: &mut G, backends: &mut [Backend]) -> usize {
        let count = request.slots.len();
        for place in -(Search::PREFETCH_TURNS as isize)..count as isize {
            for turns_left in 1..=Search::PREFETCH_TURNS {
                let ahead = turns_left.checked_add_signed(place).and_then(|at| request.slots.get(at));
                if let Some(&index) = ahead {
                    G::search(&mut self.slots[index]).prefetch(turns_left);
                }
            }
            let Ok(place) = usize::try_from(place) else { continue };
            let index = request.slots[place];
            let client = backends[request.network].client().expect("a device has answered");
            client.answer(&request, place, G::search(&mut self.slots[index]).leaf());
            self.advance(index, games, backends);
        }
        backends[request.network].client().expect("a device has answered").recycle(request);
        count
    }
}
