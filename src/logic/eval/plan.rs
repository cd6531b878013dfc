//! Numbers the subterms, finds every mistake, and decides which values are worth keeping.
//!
//! Invariant: a node that is not kept has one user, and depends on every variable that the user
//! does. So it is computed no more often than its own free variables take new values.

use std::ops::Index;

use smallvec::SmallVec;

use crate::control::error::{Error, Result};
use crate::control::hash::HashMap;
use crate::control::{Interrupt, Pulse, Reservation};
use crate::logic::bounds::Instance;
use crate::logic::syntax::{Free, Op, Relation, Sort, Term};

/// A position in a plan. A variable goes by the position of its leaf.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct NodeId(u32);

impl NodeId {
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

pub(super) struct Node<'t> {
    pub(super) term: &'t Term,
    pub(super) operands: SmallVec<[NodeId; 4]>,
    pub(super) free: Free<NodeId>,
    /// Whether the value may be asked for again under the same values of `free`.
    pub(super) kept: bool,
    used: bool,
}

impl Node<'_> {
    pub(super) fn depends_on(&self, variable: NodeId) -> bool {
        self.free.binary_search(&variable).is_ok()
    }

    /// The variable that this node binds in its operand at `position`.
    fn binds_in(&self, position: usize) -> Option<NodeId> {
        (matches!(self.term.op(), Op::Bind(_)) && position == 2).then(|| self.operands[0])
    }
}

/// Operands come before their users, and the root is last.
pub(super) struct Plan<'t> {
    nodes: Vec<Node<'t>>,
    _reservation: Reservation,
}

impl<'t> Index<NodeId> for Plan<'t> {
    type Output = Node<'t>;
    fn index(&self, id: NodeId) -> &Node<'t> {
        &self.nodes[id.index()]
    }
}

impl<'t> Plan<'t> {
    pub(super) fn new(
        root: &'t Term,
        instance: &Instance,
        is_bound: impl Fn(&Term) -> bool,
        interrupt: &Interrupt,
    ) -> Result<Self> {
        root.validate()?;
        let subterms = root.subterms();
        let (mut reservation, mut pulse) =
            (interrupt.account.reserve("evaluating a formula"), Pulse::new(interrupt.clone()));
        reservation.grow_by_terms(subterms.len())?;
        let mut plan = Self { nodes: Vec::with_capacity(subterms.len()), _reservation: reservation };
        let mut ids = HashMap::with_capacity_and_hasher(subterms.len(), Default::default());
        for term in subterms {
            pulse.beat(4)?;
            ids.insert(term, NodeId(plan.len() as u32));
            plan.push(term, term.operands().iter().map(|operand| ids[operand]).collect())?;
        }
        for (index, Node { term, .. }) in plan.nodes.iter().enumerate() {
            match term.op() {
                Op::Temporal(_) => return Err(Error::Temporal { within: term.excerpt() }),
                Op::Atoms(atoms) => atoms.iter().try_for_each(|atom| instance.universe().id(atom).map(drop))?,
                _ if Relation::of(term).is_some_and(|relation| instance.tuples(&relation).is_err()) => {
                    let within = plan.formula_around(NodeId(index as u32)).excerpt();
                    return Err(Error::UnboundRelation { relation: term.to_string(), within });
                }
                _ => {}
            }
        }
        match plan[plan.root()].free.iter().find(|&&variable| !is_bound(plan[variable].term)) {
            Some(&variable) => Err(Error::EscapedVariable {
                variable: plan[variable].term.to_string(),
                within: plan.formula_leaking(variable).excerpt(),
            }),
            None => instance.expect_tied(root).map(|()| plan),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn root(&self) -> NodeId {
        NodeId(self.len() as u32 - 1)
    }

    fn push(&mut self, term: &'t Term, operands: SmallVec<[NodeId; 4]>) -> Result<()> {
        let free = Free::of(term, || Some(NodeId(self.len() as u32)), |position| &self[operands[position]].free)?;
        let node = Node { term, operands, free, kept: false, used: false };
        for (position, id) in node.operands.iter().enumerate() {
            let operand = &mut self.nodes[id.index()];
            let repeats = match node.binds_in(position) {
                Some(variable) => !operand.depends_on(variable) || operand.free.len() <= node.free.len(),
                None => operand.free.len() < node.free.len(),
            };
            operand.kept |= operand.used || repeats;
            operand.used = true;
        }
        self.nodes.push(node);
        Ok(())
    }

    /// The first formula that holds `inner`, or else the root.
    fn formula_around(&self, mut inner: NodeId) -> &Term {
        for (index, node) in self.nodes.iter().enumerate() {
            if self[inner].term.sort() != Sort::Formula && node.operands.contains(&inner) {
                inner = NodeId(index as u32);
            }
        }
        self[inner].term
    }

    /// An innermost formula in which `variable` is used outside every declaration, or else the root.
    fn formula_leaking(&self, variable: NodeId) -> &Term {
        let path = std::iter::successors(Some(&self[self.root()]), |node| {
            let declared = usize::from(matches!(node.term.op(), Op::Bind(_)));
            // A domain comes before its body, so a body is entered only if the leak is there.
            node.operands[declared..].iter().map(|&id| &self[id]).find(|operand| operand.depends_on(variable))
        });
        path.filter(|node| node.term.sort() == Sort::Formula).last().unwrap_or(&self[self.root()]).term
    }
}
