use moku_games::{Action, Game, Outcome, Tactic};

use crate::alpha_beta::AlphaBeta;
use crate::gumbel::{self, Halving};
use crate::tree::{NodeId, Tree};
use crate::walker::{Progress, Walker};
use crate::{Leaf, Proof, SearchParams, Value};

/// How the root shares out a number of simulations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plan {
    /// For the strongest move.
    Puct(u32),
    /// For self-play: a randomised move, and a better policy than the prior even with few simulations.
    Gumbel(u32),
}

impl Plan {
    /// PUCT within a limit, if there is one. In any case visit counts stay far from overflow, also with those that
    /// are inherited from earlier searches.
    pub fn puct(simulations: Option<u32>) -> Self {
        Self::Puct(simulations.unwrap_or(u32::MAX).min(1 << 30))
    }

    #[inline]
    pub(crate) fn simulations(self) -> u32 {
        let (Self::Puct(count) | Self::Gumbel(count)) = self;
        count
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum State {
    /// The rules gave the move, and with it perhaps the result.
    Decided(Action, Option<Proof>),
    RootUnasked,
    RootAsked,
    Searching(NodeId),
    LeafAsked(NodeId),
    /// Alpha-beta has the position.
    Deepening,
}

/// Noise on the root's logits in play. It only breaks ties, such as those between symmetric moves.
const TIE_BREAK: f32 = 0.01;

/// The most trial moves for the thorough tactics at the root, unless time is short.
pub(crate) const ROOT_TRIALS: u32 = 500_000;

pub(crate) fn break_ties(root: &mut Leaf, rng: &mut fastrand::Rng) {
    root.logits.iter_mut().for_each(|logit| *logit += TIE_BREAK * rng.f32());
}

/// A search graph and the position being searched. It keeps what is still of use from one position to the next.
pub struct Search {
    /// They may change between searches.
    pub params: SearchParams,
    pub(crate) tree: Tree,
    pub(crate) game: Game,
    pub(crate) walker: Walker,
    /// Made for the first long search. It and the graph take turns with the memory.
    pub(crate) alpha_beta: Option<Box<AlphaBeta>>,
    /// The lines that alpha-beta is to search in this position, if it is wanted.
    pub(crate) alpha_beta_lines: Option<usize>,
    pub(crate) memory: usize,
    pub(crate) root_trials: u32,
    pub(crate) state: State,
    pub(crate) simulations: u32,
    pub(crate) plan: Plan,
    /// The mover's score after the first spell.
    pub(crate) first_score: Option<f32>,
    pub(crate) halving: Halving,
    pub(crate) rng: fastrand::Rng,
}

impl Search {
    /// A search for positions of `game`'s variant, whose graph stays within `memory` bytes (or about half
    /// a megabyte, if that is more).
    pub fn new(game: &Game, params: SearchParams, memory: usize, seed: u64) -> Self {
        Self {
            params,
            tree: Tree::new(memory, game.variant().seats()),
            game: game.clone(),
            walker: Walker::new(game),
            alpha_beta: None,
            alpha_beta_lines: None,
            memory,
            root_trials: ROOT_TRIALS,
            state: State::RootUnasked,
            simulations: 0,
            plan: Plan::Puct(0),
            first_score: None,
            halving: Halving::default(),
            rng: fastrand::Rng::with_seed(seed),
        }
    }

    /// Forgets all earlier searches.
    pub fn clear(&mut self) {
        self.alpha_beta = None;
        self.tree.clear();
        self.state = State::RootUnasked;
    }

    /// Starts on an unfinished position. Call [`Self::next_leaf`] until it has no more.
    pub fn begin(&mut self, game: &Game, plan: Plan) {
        if let State::LeafAsked(_) = self.state {
            self.tree.clear();
        }
        self.game.clone_from(game);
        (self.plan, self.simulations, self.first_score, self.alpha_beta_lines) = (plan, 0, None, None);
        let leaf = &mut self.walker.leaf;
        leaf.game.clone_from(game);
        let proof = |winner: usize, length| Some(Proof { outcome: Outcome::Win(winner as u8), length });
        let mut tactic = leaf.game.tactics(self.params.root_vcf_nodes, &mut leaf.actions);
        // In self-play a root must be like a leaf, or the network would never learn the positions that it is asked about.
        if tactic == Tactic::Open && matches!(plan, Plan::Puct(_)) {
            tactic = game.thorough_tactics(self.root_trials, &mut leaf.actions);
        }
        self.state = match tactic {
            Tactic::Win(action, length) => State::Decided(action, proof(game.seat(), length)),
            Tactic::Loss(action, length) => State::Decided(action, proof(1 - game.seat(), length)),
            Tactic::Open if game.is_dead() => {
                State::Decided(leaf.actions[0], Some(Proof { outcome: Outcome::Draw, length: 0 }))
            }
            Tactic::Open if leaf.actions.len() == 1 => State::Decided(leaf.actions[0], None),
            Tactic::Open => State::RootUnasked,
        };
    }

    /// Keeps the search that was begun from choosing any of `barred`, unless nothing else is legal. What it then
    /// proves holds only among the other actions, so [`Self::clear`] must follow before a search without the bar.
    pub fn bar(&mut self, barred: &[Action]) {
        if matches!(self.state, State::Decided(action, _) if !barred.contains(&action)) {
            return;
        }
        let allowed =
            |actions: &[Action]| actions.iter().copied().filter(|it| !barred.contains(it)).collect();
        let worth_searching = if self.is_forced() { Vec::new() } else { allowed(&self.walker.leaf.actions) };
        let actions = if worth_searching.is_empty() { allowed(&self.game.legal()) } else { worth_searching };
        let wins = |&&action: &&Action| {
            let mut next = self.game.clone();
            next.play_unchecked(action);
            next.outcome() == Some(Outcome::Win(self.game.seat() as u8))
        };
        let won = Proof { outcome: Outcome::Win(self.game.seat() as u8), length: 1 };
        self.state = match (actions.iter().find(wins), &actions[..]) {
            (Some(&action), _) => State::Decided(action, Some(won)),
            (_, []) => return,
            (_, &[only]) => State::Decided(only, None),
            _ => State::RootUnasked,
        };
        self.walker.leaf.actions = actions;
    }

    /// Searches on until a leaf needs an evaluator, and says whether one does. It is [`Self::leaf`], and
    /// must be answered before the next call.
    #[inline]
    pub fn next_leaf(&mut self) -> bool {
        let mut root = match self.state {
            State::Decided(..) | State::Deepening => return false,
            State::RootUnasked => {
                self.state = State::RootAsked;
                return true;
            }
            State::RootAsked => self.plant_root(),
            State::Searching(root) => root,
            State::LeafAsked(root) => {
                self.walker.finish(&mut &mut self.tree, &self.params);
                root
            }
        };
        while !self.is_finished(root) {
            if self.tree.is_filled_to(100) {
                root = self.tree.prune(root);
            }
            let first_edge = match self.plan {
                Plan::Gumbel(_) => self.halving.next_edge(&self.tree, root, &self.params),
                Plan::Puct(_) => None,
            };
            let progress =
                self.walker.start(&mut &mut self.tree, (root, &self.game), first_edge, &self.params);
            self.simulations += u32::from(progress != Progress::CaughtUp);
            if progress == Progress::NeedsValue {
                self.state = State::LeafAsked(root);
                return true;
            }
        }
        self.state = State::Searching(root);
        false
    }

    /// The leaf that [`Self::next_leaf`] asked about.
    #[inline]
    pub fn leaf(&mut self) -> &mut Leaf {
        &mut self.walker.leaf
    }

    /// In self-play, a search whose tried moves have all been refuted overruns its budget to look for one that holds.
    #[inline]
    fn is_finished(&self, root: NodeId) -> bool {
        let (node, edges) = (self.tree.node(root), self.tree.edges_of(root));
        let has_only_refuted = || {
            let all_are_refuted = edges.iter().all(|edge| edge.is_refuted(node.seat()));
            matches!(self.plan, Plan::Gumbel(_))
                && !edges.is_empty()
                && all_are_refuted
                && self.tree.untried(root).is_some()
        };
        node.proof.get().is_some() || self.simulations >= self.plan.simulations() && !has_only_refuted()
    }

    /// The root is always a new node, with all its moves. It meets its old children again by their hashes.
    pub(crate) fn plant_root(&mut self) -> NodeId {
        let hash = self.game.hash();
        match self.tree.find(hash) {
            Some(old_root) => _ = self.tree.compact(old_root, 0),
            None => self.tree.clear(),
        }
        let leaf = &mut self.walker.leaf;
        let value = leaf.value;
        let temperature = match self.plan {
            Plan::Gumbel(_) => self.params.gumbel_temperature,
            Plan::Puct(_) => {
                break_ties(leaf, &mut self.rng);
                self.params.temperature
            }
        };
        let moves = self.walker.ranking.rank(leaf, usize::MAX, f32::INFINITY, temperature);
        let old_root = self.tree.find(hash);
        let mut opened = match self.plan {
            Plan::Gumbel(budget) => self.halving.start(moves, budget, &self.params, &mut self.rng),
            Plan::Puct(_) => 0,
        };
        // Proofs are kept on edges, so they would be lost with the old root. Those moves are opened next.
        let mut proofs = Vec::new();
        for edge in old_root.map_or(&[][..], |old_root| self.tree.edges_of(old_root)) {
            let place = moves.iter().position(|step| step.action == edge.action());
            if let (Some(proof), Some(mut place)) = (edge.proof.get(), place) {
                if place >= opened {
                    moves[opened..=place].rotate_right(1);
                    (place, opened) = (opened, opened + 1);
                }
                proofs.push((place, proof));
            }
        }
        self.tree.make_room([1, moves.len(), 4 * opened]);
        let root = self.tree.add(hash, self.game.seat(), Some(value), moves, true);
        (0..opened).for_each(|_| _ = self.tree.open(root));
        proofs.into_iter().for_each(|(index, proof)| self.tree.record_proof(root, index, proof));
        root
    }

    /// Simulations since [`Self::begin`]. Each reached a new leaf or a known result.
    pub fn simulations(&self) -> u32 {
        self.simulations
    }

    /// Whether the rules gave the move without any search.
    pub fn is_forced(&self) -> bool {
        matches!(self.state, State::Decided(..))
    }

    /// The result of the position, if it has been proven.
    pub fn proof(&self) -> Option<Proof> {
        match self.state {
            State::Decided(_, proof) => proof,
            State::Deepening => self.deepening()?.proof(),
            _ => self.root().and_then(|root| self.tree.node(root).proof.get()),
        }
    }

    pub(crate) fn deepening(&self) -> Option<&AlphaBeta> {
        self.alpha_beta.as_deref().filter(|_| self.state == State::Deepening)
    }

    pub(crate) fn root(&self) -> Option<NodeId> {
        match self.state {
            State::Searching(root) | State::LeafAsked(root) => Some(root),
            _ => None,
        }
    }

    /// The action to play.
    pub fn choice(&mut self) -> Action {
        let sampled = match (self.state, self.plan) {
            (State::Decided(action, _), _) => Some(action),
            (State::Deepening, _) => self.deepening().map(AlphaBeta::choice),
            (State::Searching(root), Plan::Gumbel(_)) if self.proof().is_none() => {
                self.halving.winner(&self.tree, root, &self.params)
            }
            _ => None,
        };
        sampled.or_else(|| Some(self.best_move(self.root()?))).unwrap_or_else(|| self.game.legal()[0])
    }

    /// Training targets: the improved policy, and the value of following it. A proof overrides both, and a
    /// proven loss has no policy. `None` if the move was forced, unless a leaf would not see that it wins.
    pub fn targets(&self) -> Option<(Vec<(Action, f32)>, Value)> {
        if let State::Decided(action, Some(proof)) = self.state
            && proof.wins_for(self.game.seat())
            && self.game.clone().tactics(self.params.leaf_vcf_nodes, &mut Vec::new()) == Tactic::Open
        {
            // The network is asked about such positions, and would otherwise never learn what a threat is.
            return Some((vec![(action, 1.0)], proof.outcome.into()));
        }
        let root = self.root()?;
        let seat = self.game.seat();
        Some(match self.proof() {
            Some(proof) if proof.wins_for(seat) => (vec![(self.best_move(root), 1.0)], proof.outcome.into()),
            Some(proof) if proof.loses_for(seat) => (Vec::new(), proof.outcome.into()),
            _ => gumbel::improve(&self.tree, root, &self.params),
        })
    }
}
