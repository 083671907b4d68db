//! Writing a proved win as lemmas: one for each position of the strategy's own graph, with the wins by threats below it.

use std::collections::HashSet;

use moku_base::Host;
use moku_games::{Action, Effort, Fours, Game, Lemma, ProofTree};

use super::{FOURS, LOST, Strategy, THREAT_NODES, after, allowance};

const LONG_FOURS: Effort = Effort { narrow: 1 << 14, wide: 1 << 17 };
/// A longer line goes on in a lemma of its own, since readers of JSON limit its depth.
const MOST_MOVES_IN_A_LEMMA: usize = 48;

struct Writer<'a> {
    strategy: &'a mut Strategy,
    host: &'a dyn Host,
    take: &'a mut dyn FnMut(Lemma) -> Option<()>,
    /// The keys of the positions that have a lemma.
    written: HashSet<u128>,
}

/// A lemma that is being written.
struct Draft {
    /// The moves that lead to it.
    start: usize,
    /// The keys of the positions in which it gives the winner a move.
    seen: HashSet<u128>,
}

impl Writer<'_> {
    /// `line` led to `game`, in which the winner or the loser is to move.
    fn write(&mut self, game: &Game, line: &[u16], is_attack: bool) -> Option<()> {
        let draft = &mut Draft { start: line.len(), seen: HashSet::new() };
        let tree = if is_attack { self.attack(game, line, draft) } else { self.defence(game, line, draft) }?;
        let after = game.variant().format_moves(&Vec::from_iter(line.iter().copied().map(Action)));
        (self.take)(Lemma { after, tree })
    }

    fn attack(&mut self, game: &Game, line: &[u16], draft: &mut Draft) -> Option<ProofTree> {
        let action =
            self.strategy.known_move(game).or_else(|| self.strategy.find_move(game, line, self.host));
        let action = action.filter(|_| !self.host.is_stopped())?;
        let rest = self.defence(&after(game, action.0), &[line, &[action.0]].concat(), draft)?;
        Some(ProofTree { next: [(game.variant().name(action), rest)].into(), fours: Vec::new() })
    }

    fn defence(&mut self, game: &Game, line: &[u16], draft: &mut Draft) -> Option<ProofTree> {
        let (variant, (lines, open)) = (game.variant(), self.strategy.answer_by_fours(game));
        let fours = lines.iter().map(|line| variant.format_moves(line)).collect();
        let mut tree = ProofTree { fours, ..ProofTree::default() };
        for reply in open {
            let (next, line) = (after(game, reply.0), [line, &[reply.0]].concat());
            let key = self.strategy.key(&next, next.colour());
            if self.written.contains(&key) || !draft.seen.insert(key) {
                continue;
            } else if self.strategy.won_node(key).is_some()
                || line.len() > draft.start + MOST_MOVES_IN_A_LEMMA
            {
                self.write(&next, &line, true)?;
                self.written.insert(key);
            } else {
                tree.next.insert(variant.name(reply), self.attack(&next, &line, draft)?);
            }
        }
        Some(tree)
    }
}

impl Strategy {
    /// Hands `take` the proof that `winner`, a seat, wins the start, as [`Self::solve`] has found. The wins by threats
    /// that have been forgotten since are found again. `None` if it has not, or if `host` or `take` stops that.
    pub fn prove(
        &mut self,
        winner: usize,
        host: &dyn Host,
        take: &mut dyn FnMut(Lemma) -> Option<()>,
    ) -> Option<()> {
        let game = self.start.clone();
        self.won_node(self.key(&game, game.colour_of(winner)))?;
        Writer { strategy: self, host, take, written: HashSet::new() }.write(
            &game,
            &[],
            game.seat() == winner,
        )
    }

    fn won_node(&self, key: u128) -> Option<usize> {
        self.by_key.get(&key).copied().filter(|&id| self.nodes[id].cost == 0.0)
    }

    /// With the loser to move: lines of the winner's fours, and the replies that none of them beats.
    fn answer_by_fours(&mut self, game: &Game) -> (Vec<Vec<Action>>, Vec<Action>) {
        let (loser, mut lines, mut replies) = (game.colour(), Vec::new(), game.legal());
        // Only a lost defender ever has to pass.
        replies.retain(|&reply| reply != game.variant().pass());
        self.board.set_up(game);
        // The fours that would follow a pass beat most replies.
        if game.outcome().is_none() && self.loses_to_fours(loser, &mut lines) {
            self.board.retain_possible_defences(1 - loser, &mut replies);
        }
        replies.retain(|&reply| {
            self.board.add(reply, loser);
            let is_open = !self.loses_to_fours(loser, &mut lines);
            self.board.take_back();
            is_open
        });
        (lines, replies)
    }

    /// Whether the winner, to move on the board, wins by one of the `lines` of fours, or by a new one that it adds.
    fn loses_to_fours(&mut self, loser: usize, lines: &mut Vec<Vec<Action>>) -> bool {
        let (board, winner) = (&mut self.board, 1 - loser);
        if board.fours(winner) != Fours::None || lines.iter().any(|line| board.wins_by_line(winner, line)) {
            return true;
        }
        let line = board.win_by_fours(winner, FOURS).map(|(_, length)| board.fours_of_win(winner, length));
        line.filter(|line| board.wins_by_line(winner, line)).map(|line| lines.push(line)).is_some()
    }

    fn known_move(&self, game: &Game) -> Option<Action> {
        self.won_node(self.key(game, game.colour())).map(|id| self.winning_move(id, game)).or_else(|| {
            // The threat searches know nothing of symmetry, and may have met any image.
            let (symmetry, win) = self.images(game).into_iter().enumerate().find_map(|(symmetry, key)| {
                Some((symmetry, self.provers.iter().find_map(|prover| prover.known_win(key, game.colour()))?))
            })?;
            game.legal().into_iter().find(|&cell| game.variant().transform(cell, symmetry) == win.action)
        })
    }

    /// Finds a win again. A search with limits may miss what it found before, so each way is more thorough than the last.
    fn find_move(&mut self, game: &Game, line: &[u16], host: &dyn Host) -> Option<Action> {
        let prover = &mut self.provers[0];
        let like =
            line.last().and_then(|&last| prover.won_sibling(game, Action(last), game.legal().into_iter()));
        if let Some(win) = prover.find_win(game, like, allowance(THREAT_NODES, &|| host.is_stopped())) {
            return Some(win.action);
        }
        self.board.set_up(game);
        if let Some((action, _)) = self.board.win_by_fours(game.colour(), LONG_FOURS) {
            return Some(action);
        }
        let id = self.attack_node(line.to_vec(), game.colour());
        while self.nodes[id].cost > 0.0 && self.nodes[id].cost < LOST && !host.is_stopped() {
            self.step(id, host);
        }
        (self.nodes[id].cost == 0.0).then(|| self.winning_move(id, game))
    }
}
