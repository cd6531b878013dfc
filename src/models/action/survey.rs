//! Checks a program against bounds and finds what it changes, visiting each shared part once.

use std::sync::Arc;

use super::atomic::Atomic;
use super::program::{Kind, Node};
use super::transition::expect_one_state;
use super::{Error, Program, Result, Run};
use crate::control::hash::{HashMap, IndexSet};
use crate::logic::bounds::Bounds;
use crate::logic::syntax::Relation;

/// The most parts that a program may have, with each loop unrolled once more than the bound.
pub const MAX_UNROLLED: usize = 1 << 20;

/// The most unrolled parts times changed relations.
const MAX_STATE_ENTRIES: usize = 1 << 26;

#[derive(Default)]
pub(super) struct Survey {
    pub(super) changed: IndexSet<Relation>,
    /// Whether the bound of the check limits some loop.
    pub(super) has_loop: bool,
    /// A run that was cut short in checking a triple that the program relies on.
    pub(super) inherited_cut: Option<Run>,
}

impl Survey {
    pub(super) fn new(program: &Program, bounds: &Bounds, iterations: usize) -> Result<Self> {
        let mut survey = Self::default();
        let mut sizes: HashMap<*const Node, usize> = HashMap::default();
        let mut path = vec![(program, program.0.parts.iter())];
        while let Some((Program(node), parts)) = path.last_mut() {
            if let Some(part) = parts.find(|part| !sizes.contains_key(&Arc::as_ptr(&part.0))) {
                path.push((part, part.0.parts.iter()));
                continue;
            }
            survey.visit(&node.kind, bounds)?;
            let size = node.parts.iter().map(|part| sizes[&Arc::as_ptr(&part.0)]).fold(1, usize::saturating_add);
            let copies = if let Kind::Repeat { most } = node.kind { most.unwrap_or(iterations) } else { 0 };
            sizes.insert(Arc::as_ptr(node), size.saturating_mul(copies.saturating_add(1)));
            path.pop();
        }
        let limit = MAX_UNROLLED.min(MAX_STATE_ENTRIES / survey.changed.len().max(1));
        if sizes[&Arc::as_ptr(&program.0)] > limit {
            return Err(crate::Error::TooLarge { what: "the unrolled program".into(), limit, unit: "parts" }.into());
        }
        Ok(survey)
    }

    fn visit(&mut self, kind: &Kind, bounds: &Bounds) -> Result<()> {
        match kind {
            Kind::Act(atomic) => self.visit_action(atomic.as_ref().as_ref().map_err(Error::clone)?, bounds)?,
            Kind::Test(condition) => expect_one_state(condition, || "a test".into())?,
            Kind::Repeat { most } => self.has_loop |= most.is_none(),
            Kind::Sequence | Kind::Choice => {}
        }
        Ok(())
    }

    fn visit_action(&mut self, atomic: &Atomic, bounds: &Bounds) -> Result<()> {
        let action = || atomic.name.clone();
        if let Some(proof) = &atomic.proof {
            if !proof.covers(bounds) {
                return Err(Error::ProofBounds { action: action() });
            }
            self.inherited_cut = self.inherited_cut.take().or_else(|| proof.cut().cloned());
        }
        for relation in &atomic.changed {
            if bounds.bound(relation)?.is_exact() {
                return Err(Error::ExactBounds { action: action(), relation: relation.to_string() });
            }
            self.changed.insert(relation.clone());
        }
        Ok(())
    }
}
