//! Reclaiming the memory of a search graph in place.

use crate::tree::{NO_NODE, NodeId, Tree};

impl Tree {
    /// Keeps what can be reached from `root` through edges of at least `least_visits`, and returns the root's
    /// new id. An edge whose child is dropped keeps its statistics, and finds a new child when next visited.
    pub fn compact(&mut self, root: NodeId, least_visits: u32) -> NodeId {
        let mut new_ids = vec![NO_NODE; self.nodes.len()];
        let mut pending = vec![root];
        new_ids[root as usize] = 0;
        while let Some(id) = pending.pop() {
            for edge in
                self.edges_of(id).iter().filter(|edge| edge.child != NO_NODE && edge.visits >= least_visits)
            {
                if std::mem::replace(&mut new_ids[edge.child as usize], 0) == NO_NODE {
                    pending.push(edge.child);
                }
            }
        }
        let mut kept = 0;
        for (id, new_id) in new_ids.iter_mut().enumerate().filter(|(_, new_id)| **new_id != NO_NODE) {
            self.nodes[kept] = self.nodes[id];
            *new_id = kept as NodeId;
            kept += 1;
        }
        self.nodes.truncate(kept);

        // Blocks slide down in the order in which they lie, so none overwrites one still to be moved.
        let mut order: Vec<(u32, NodeId)> = self.nodes.iter().map(|node| node.first_move).zip(0..).collect();
        order.sort_unstable();
        let mut end = 0;
        for (first, id) in &mut order {
            let node = &mut self.nodes[*id as usize];
            self.moves.copy_within(node.moves(), end);
            node.first_move = end as u32;
            end += usize::from(node.move_count);
            *first = node.first_edge;
        }
        self.moves.truncate(end);

        order.retain(|&(_, id)| self.node(id).edge_count > 0);
        order.sort_unstable();
        end = 0;
        for (_, id) in order {
            let node = &mut self.nodes[id as usize];
            self.edges.copy_within(node.edges(), end);
            node.first_edge = end as u32;
            end += usize::from(node.edge_count).next_power_of_two();
            for edge in &mut self.edges[node.edges()] {
                edge.child = new_ids.get(edge.child as usize).copied().unwrap_or(NO_NODE);
            }
        }
        self.edges.truncate(end);

        self.by_hash.clear();
        (0..kept).for_each(|id| self.index(id as NodeId));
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
