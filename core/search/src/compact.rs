//! Reclaiming the memory of a search graph in place.

use crate::tree::{NO_NODE, NodeId, Tree};

impl Tree {
    /// Keeps what can be reached from `root` through edges of at least `least_visits`, and returns the root's
    /// new id. An edge whose child is dropped keeps its statistics, and finds a new child when next visited.
    pub fn compact(&mut self, root: NodeId, least_visits: u32) -> NodeId {
        let mut new_ids = vec![NO_NODE; self.nodes.used()];
        let mut pending = vec![root];
        new_ids[root as usize] = 0;
        while let Some(id) = pending.pop() {
            let kept = self.edges_of(id).iter().filter(|edge| edge.visits.get() >= least_visits);
            for child in kept.map(|edge| edge.child.get()).filter(|&child| child != NO_NODE) {
                if std::mem::replace(&mut new_ids[child as usize], 0) == NO_NODE {
                    pending.push(child);
                }
            }
        }
        let mut kept = 0;
        for (id, new_id) in new_ids.iter_mut().enumerate().filter(|(_, new_id)| **new_id != NO_NODE) {
            self.nodes.slide(id..id + 1, kept);
            *new_id = kept as NodeId;
            kept += 1;
        }
        self.nodes.truncate(kept);

        // Blocks slide down in the order in which they lie, so none overwrites one still to be moved.
        let mut order: Vec<(u32, NodeId)> =
            self.nodes[..kept].iter().map(|node| node.first_move.get()).zip(0..).collect();
        order.sort_unstable();
        let mut end = 0;
        for (first, id) in &mut order {
            let node = &self.nodes[*id as usize];
            self.moves.slide(node.moves(), end);
            node.first_move.set(end as u32);
            end += node.moves().len();
            *first = node.first_edge.get();
        }
        self.moves.truncate(end);

        order.retain(|&(_, id)| self.node(id).edge_count.get() > 0);
        order.sort_unstable();
        end = 0;
        for (_, id) in order {
            let node = &self.nodes[id as usize];
            self.edges.slide(node.edges(), end);
            node.first_edge.set(end as u32);
            end += node.edges().len().next_power_of_two();
            for edge in &self.edges[node.edges()] {
                edge.child.set(new_ids.get(edge.child.get() as usize).copied().unwrap_or(NO_NODE));
            }
        }
        self.edges.truncate(end);

        self.index_all(0);
        new_ids[root as usize]
    }

    /// Drops the least visited parts until half of the memory is free.
    pub fn prune(&mut self, mut root: NodeId) -> NodeId {
        let mut least_visits = 3;
        while self.is_filled_to(50) && least_visits < 1 << 30 {
            root = self.compact(root, least_visits);
            least_visits *= 2;
        }
        root
    }
}
