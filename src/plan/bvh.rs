//! A tree of boxes over the things that stand still.

use std::ops::ControlFlow;

use crate::scene::Aabb;

const LEAF_ITEMS: usize = 8;

/// Nodes are stored depth first, so a walk either steps to the next or skips a subtree.
pub struct Bvh {
    nodes: Vec<Node>,
    items: Vec<(Aabb, usize)>,
}

struct Node {
    bounds: Aabb,
    after_subtree: usize,
    /// Empty unless it is a leaf.
    items: std::ops::Range<usize>,
}

impl Bvh {
    pub fn new(mut items: Vec<(Aabb, usize)>) -> Self {
        let mut nodes = Vec::new();
        if !items.is_empty() {
            split(&mut nodes, &mut items, 0);
        }
        Self { nodes, items }
    }

    pub fn bounds(&self) -> Aabb {
        self.nodes.first().map_or(Aabb::EMPTY, |root| root.bounds)
    }

    /// All items, with neighbours in space mostly next to each other.
    pub fn in_spatial_order(&self) -> impl Iterator<Item = usize> {
        self.items.iter().map(|&(_, item)| item)
    }

    /// Visits the items whose boxes pass `test`, which must also pass any box around a box that it passes.
    pub fn visit(
        &self,
        test: impl Fn(&Aabb) -> bool,
        mut visit: impl FnMut(usize) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut next = 0;
        while let Some(node) = self.nodes.get(next) {
            if test(&node.bounds) {
                let passing = self.items[node.items.clone()].iter().filter(|(bounds, _)| test(bounds));
                passing.map(|&(_, item)| item).try_for_each(&mut visit)?;
                next += 1;
            } else {
                next = node.after_subtree;
            }
        }
        ControlFlow::Continue(())
    }
}

fn split(nodes: &mut Vec<Node>, items: &mut [(Aabb, usize)], first_item: usize) {
    let node = nodes.len();
    let bounds = items.iter().map(|(bounds, _)| *bounds).fold(Aabb::EMPTY, Aabb::union);
    nodes.push(Node { bounds, after_subtree: 0, items: 0..0 });
    if items.len() <= LEAF_ITEMS {
        nodes[node].items = first_item..first_item + items.len();
    } else {
        let axis = Aabb::around(items.iter().map(|(bounds, _)| bounds.centre())).half_size().max_position();
        let half = items.len() / 2;
        items.select_nth_unstable_by(half, |a, b| a.0.centre()[axis].total_cmp(&b.0.centre()[axis]));
        let (low, high) = items.split_at_mut(half);
        split(nodes, low, first_item);
        split(nodes, high, first_item + half);
    }
    nodes[node].after_subtree = nodes.len();
}
