//! Writing a proved win as a tree.

use std::collections::HashSet;

use moku_base::Host;
use moku_games::{Action, Effort, Fours, Game, ProofTree};

use super::{FOURS, LOST, Strategy, THREAT_NODES, after, allowance};

const LONG_FOURS: Effort = Effort { narrow: 1 << 14, wide: 1 << 17 };

impl Strategy {
    /// Whether [`Self::solve`] has found that `winner`, a seat, wins the start.
    fn is_won(&self, winner: usize) -> bool {
        let node = self.by_key.get(&self.key(&self.start, self.start.colour_of(winner)));
        node.is_some_and(|&id| self.nodes[id].cost == 0.0)
    }

    /// The proof that `winner`, a seat, wins the start, as [`Self::solve`] has found. The wins by threats that have
    /// been forgotten since are found again. `None` if it has not, or if `host` stops that.
    pub fn proof(&mut self, winner: usize, host: &dyn Host) -> Option<ProofTree> {
        let (game, seen) = (self.start.clone(), &mut HashSet::new());
        if !self.is_won(winner) {
            return None;
        } else if game.seat() == winner {
            return self.attack_tree(&game, &[], seen, host);
        }
        self.defence_tree(&game, &[], seen, host)
    }

    /// `line` led to the position. `seen` has the keys of those in which the tree has given the winner a move.
    fn attack_tree(
        &mut self,
        game: &Game,
        line: &[u16],
        seen: &mut HashSet<u128>,
        host: &dyn Host,
    ) -> Option<ProofTree> {
        let action = self.known_move(game).or_else(|| self.find_move(game, line, host));
        let action = action.filter(|_| !host.is_stopped())?;
        let rest = self.defence_tree(&after(game, action.0), &[line, &[action.0]].concat(), seen, host)?;
        Some(ProofTree { next: [(game.variant().name(action), rest)].into(), fours: Vec::new() })
    }

    fn defence_tree(
        &mut self,
        game: &Game,
        line: &[u16],
        seen: &mut HashSet<u128>,
        host: &dyn Host,
    ) -> Option<ProofTree> {
        let (variant, loser) = (game.variant(), game.colour());
        let (mut lines, mut open) = (Vec::new(), Vec::new());
        self.board.set_up(game);
        // The fours that would follow a pass beat most replies.
        if game.outcome().is_none() {
            self.loses_to_fours(loser, &mut lines);
        }
        for reply in game.legal() {
            // Only a lost defender ever has to pass.
            if reply != variant.pass() {
                self.board.add(reply, loser);
                open.extend((!self.loses_to_fours(loser, &mut lines)).then_some(reply));
                self.board.take_back();
            }
        }
        let mut tree = ProofTree {
            fours: lines.iter().map(|line| variant.format_moves(line)).collect(),
            ..Default::default()
        };
        for reply in open {
            let next = after(game, reply.0);
            if seen.insert(self.key(&next, 1 - loser)) {
                let answer = self.attack_tree(&next, &[line, &[reply.0]].concat(), seen, host)?;
                tree.next.insert(variant.name(reply), answer);
            }
        }
        Some(tree)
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
        let won = self.by_key.get(&self.key(game, game.colour())).filter(|&&id| self.nodes[id].cost == 0.0);
        won.map(|&id| self.winning_move(id, game)).or_else(|| {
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
