//! The change between any two runs of a history, added up from their paired comparisons.
//!
//! A paired run measures its program against an older one, free of the machine's drift. The older
//! one was usually the new side of an earlier run, or the old side of one. So the runs form a tree,
//! and the shift between two of them is the sum of the shifts on the path that joins them.

use std::collections::HashMap;

use super::Causes;
use crate::record::Name;
use crate::stats::Estimate;

/// A run's new side against its old side.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Link {
    pub old_program: Name,
    /// The logarithm of new over old.
    pub log: Estimate,
    pub causes: Causes,
}

/// The tree of runs. An old program that no earlier run measured is also a node, and a root.
#[derive(Default)]
pub(super) struct Chain<'a> {
    /// For each node, its parent, which is an earlier node, and the link to it.
    parents: Vec<Option<(usize, &'a Link)>>,
    node_of_run: Vec<usize>,
    node_of_program: HashMap<&'a str, usize>,
}

impl<'a> Chain<'a> {
    /// Adds the next run of the series.
    pub fn push(&mut self, program: Option<&'a str>, link: Option<&'a Link>) {
        let parent = link.map(|link| {
            let parent = self.node_of_program.entry(&link.old_program).or_insert_with(|| {
                self.parents.push(None);
                self.parents.len() - 1
            });
            (*parent, link)
        });
        if let Some(program) = program {
            self.node_of_program.entry(program).or_insert(self.parents.len());
        }
        self.node_of_run.push(self.parents.len());
        self.parents.push(parent);
    }

    /// The shift from one run of the series to a later one, if a path joins them.
    pub fn between(&self, from: usize, to: usize) -> Option<(Estimate, Causes)> {
        let (mut from, mut to) = (self.node_of_run[from], self.node_of_run[to]);
        let (_, latest) = self.parents[to]?;
        let mut shifts = Vec::new();
        while from != to {
            let (later, sign) = if to > from { (&mut to, 1.0) } else { (&mut from, -1.0) };
            let (parent, link) = self.parents[*later]?;
            shifts.push(link.log.times(sign));
            *later = parent;
        }
        // Each build in between is added once and subtracted once, so only one allowance applies.
        Some((Estimate::sum(&shifts), latest.causes))
    }
}
