//! Fetching a search's memory ahead of its turn. With hundreds of games on a thread, each has left the cache by then.

use std::slice::from_ref;

use moku_base::prefetch;

use crate::Search;
use crate::tree::Node;

impl Search {
    /// How many turns ahead [`Self::prefetch`] has something to fetch.
    #[doc(hidden)]
    pub const PREFETCH_TURNS: usize = 5;

    /// To be called as each of the last turns of other searches begins. Each call follows the pointers that the
    /// one before fetched, so none waits for memory.
    #[doc(hidden)]
    #[inline]
    pub fn prefetch(&self, turns_left: usize) {
        let (tree, walker) = (&self.tree, &self.walker);
        let edges = || walker.passed(tree).map(|node| &tree.edges[node.edges()]);
        match turns_left {
            5 => prefetch(from_ref(self)),
            4 => {
                walker.prefetch_lists();
                self.halving.prefetch();
            }
            3 => {
                walker.passed(tree).for_each(|node| prefetch(from_ref(node)));
                self.game.prefetch();
            }
            2 => {
                edges().for_each(prefetch);
                let untried = |node: &Node| tree.moves.get(node.moves().start + node.edges().len());
                walker.passed(tree).filter_map(untried).for_each(|step| prefetch(from_ref(step)));
            }
            _ => {
                let children = edges().flatten().filter_map(|edge| tree.nodes.get(edge.child.get() as usize));
                children.for_each(|child| prefetch(from_ref(child)));
            }
        }
    }
}
