//! Lays a model out at looser scopes, for a core that asks which set's scope is to blame.

use super::scope::Extent;
use super::sets::Place;
use super::sizes::sizes;
use super::{Model, Scope};
use crate::engine::Solver;
use crate::logic::bounds::{Frame, Limit, Loosening, Origin};

#[derive(Debug)]
pub(super) struct Scoped {
    pub(super) model: Model,
    pub(super) scope: Scope,
    pub(super) frame: Frame,
}

impl Origin for Scoped {
    fn frame(&self) -> &Frame {
        &self.frame
    }

    /// Any other set is limited by its parents alone.
    fn limits(&self) -> Vec<Limit> {
        let nodes = self.model.forest.nodes.iter();
        let sized = nodes.filter(|&(set, node)| matches!(node.place, Place::Top) || self.scope.sets.contains_key(set));
        let integers = self.scope.integers.iter().map(|_| Limit::Integers);
        sized.map(|(set, _)| Limit::Set(set.clone())).chain(integers).collect()
    }

    fn loosened(&self, limits: &[Limit], loosening: Loosening) -> Option<Frame> {
        let (forest, mut scope) = (&self.model.forest, self.scope.clone());
        let sizes = sizes(forest, &scope).ok()?;
        for limit in limits {
            match (limit, loosening) {
                (Limit::Set(set), _) => {
                    let size = sizes[forest.nodes.get_index_of(set)?];
                    let (least, most) = match loosening {
                        Loosening::More(atoms) => (size.least, size.most.saturating_add(atoms)),
                        Loosening::Fewer => (0, size.most),
                    };
                    let keys = scope.sets.get(set).and_then(Extent::keys).unwrap_or_default().to_vec();
                    scope.sets.insert(set.clone(), Extent::Between { least, most, keys });
                }
                (Limit::Integers, Loosening::More(atoms)) => {
                    let ((least, most), more) = (scope.integers?.into_inner(), atoms as i64);
                    scope.integers = Some(least.saturating_sub(more)..=most.saturating_add(more));
                }
                (Limit::Integers, Loosening::Fewer) => {}
            }
        }
        let (problem, _) = self.model.lay_out(&scope, &Solver::new().started()).ok()?;
        Some(Frame { declarations: problem.declarations(), bounds: problem.bounds })
    }
}
