//! The interned nodes of a problem, operands before their users, with what is known of each.

use std::ops::Index;
use std::sync::Arc;

use hashbrown::HashTable;
use num_bigint::BigInt;
use smallvec::SmallVec;

use super::{Kind, Node, Ref, RelationId, Reuse, VarId};

use crate::control::error::Result;
use crate::control::hash::{HashMap, HashSet, IndexMap, IndexSet, hash_of};
use crate::control::{Charge, Pulse, TERM_BYTES};
use crate::logic::bounds::{AtomId, Bounds, Rows};
use crate::logic::syntax::{Formula, Multiplicity, Op, Term, Variable};
use crate::translate::technique::Switchboard;

/// Room for a small problem, which would otherwise spend much of its time regrowing tables.
const INITIAL_NODES: usize = 200;

/// What a node takes, here and in the tables of grounding.
const NODE_BYTES: usize = 224;
/// What a term that has been lowered takes, which the table keeps alive.
const LOWERED_BYTES: usize = TERM_BYTES + 48;
/// The stack for one level of a formula.
const LEVEL_BYTES: usize = 1024;
/// Freeing more terms than this takes too long to make a caller wait.
const LARGE: usize = 1 << 17;

pub(crate) struct Arena {
    nodes: Vec<Node>,
    table: HashTable<Ref>,
    no_variables: Arc<[VarId]>,
    pub(super) lowered: HashMap<Term, Ref>,
    /// The term being lowered.
    pub(super) source: Term,
    pub(super) universe_size: usize,
    /// The size of the upper bound of each relation that some formula mentions.
    pub(super) relation_sizes: IndexMap<RelationId, usize>,
    /// A variable that no caller can name.
    pub(super) spare: Variable,
    pub(super) variables: IndexSet<Variable>,
    pub(crate) constants: IndexSet<Rows>,
    pub(crate) numbers: IndexSet<BigInt>,
    /// Whether some formula tells atoms apart by the integers tied to them.
    pub(crate) reads_ties: bool,
    pub(crate) switchboard: Switchboard,
    /// Opened in the account of the first call.
    charge: Option<Charge>,
    pub(super) constant_bytes: usize,
}

impl Drop for Arena {
    fn drop(&mut self) {
        if let Some(charge) = self.charge.as_ref().filter(|_| self.lowered.len() > LARGE) {
            charge.account().discard((std::mem::take(&mut self.nodes), std::mem::take(&mut self.lowered)));
        }
    }
}

impl Index<Ref> for Arena {
    type Output = Node;
    #[inline]
    fn index(&self, node: Ref) -> &Node {
        &self.nodes[node.index()]
    }
}

impl Arena {
    pub(crate) fn new(universe_size: usize, switchboard: Switchboard) -> Self {
        Self {
            nodes: Vec::with_capacity(INITIAL_NODES),
            table: HashTable::with_capacity(INITIAL_NODES),
            no_variables: Arc::default(),
            lowered: HashMap::with_capacity_and_hasher(INITIAL_NODES, Default::default()),
            source: Formula::from(true).0,
            universe_size,
            relation_sizes: IndexMap::default(),
            spare: Variable::unary("x"),
            variables: IndexSet::default(),
            constants: IndexSet::default(),
            numbers: IndexSet::default(),
            reads_ties: false,
            switchboard,
            charge: None,
            constant_bytes: 0,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.nodes.len() * NODE_BYTES + self.lowered.len() * LOWERED_BYTES + self.constant_bytes
    }

    /// Charges all that is held, and the stack for a recursion of this `height`.
    pub(super) fn charge(&mut self, height: u32, pulse: &Pulse) -> Result<()> {
        let bytes = self.bytes();
        let charge = self.charge.get_or_insert_with(|| pulse.interrupt.account.open());
        let charged = charge
            .afford(bytes.saturating_add(LEVEL_BYTES.saturating_mul(height as usize)))
            .and_then(|()| charge.set(bytes));
        charged.map_err(|refusal| refusal.by(format!("translating {}", self.source.excerpt())))
    }

    /// Leaves the budget to an arena that is to replace this one. If it lowers more, it is charged again.
    pub(crate) fn discharge(&mut self) {
        self.charge = None;
    }

    /// Every node, operands before their users.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = Ref> + use<> {
        (0..self.len()).map(Ref::new)
    }

    /// The relations that some formula mentions, in the order first met.
    pub(crate) fn mentioned(&self) -> impl ExactSizeIterator<Item = RelationId> {
        self.relation_sizes.keys().copied()
    }

    pub(crate) fn mentions(&self, relation: RelationId) -> bool {
        self.relation_sizes.contains_key(&relation)
    }

    pub(crate) fn variable(&self, variable: VarId) -> &Variable {
        &self.variables[variable.index()]
    }

    /// The operands of `node`, if it is of this kind and not negated.
    pub(crate) fn operands_of<const N: usize>(&self, node: Ref, kind: Kind) -> Option<[Ref; N]> {
        (self[node].kind == kind && !node.is_negated()).then(|| self[node].operands[..].try_into().ok())?
    }

    /// The atoms of a constant or of an exact relation.
    pub(crate) fn known_atoms<'a>(&'a self, set: Ref, bounds: &'a Bounds) -> Option<&'a [AtomId]> {
        match self[set].kind {
            Kind::Constant(index) => Some(self.constants[index].atoms()),
            Kind::Relation(relation) => Some(&bounds.relations[relation.0])
                .filter(|bound| bound.is_exact())
                .map(|bound| bound.upper.rows().atoms()),
            _ => None,
        }
    }

    /// The operands of nested unions, to a small depth, or the expression itself.
    pub(crate) fn parts(&self, expr: Ref) -> Vec<Ref> {
        const MOST_OPENED: usize = 64;
        let mut parts = vec![expr];
        for _ in 0..MOST_OPENED {
            let Some(index) = parts.iter().position(|&part| self[part].kind == Kind::Union) else { break };
            let union = parts.swap_remove(index);
            parts.extend(&self[union].operands);
        }
        parts
    }

    /// The distinct formulas that `root` asserts through conjunctions alone, in order.
    pub(crate) fn conjuncts(&self, root: Ref, seen: &mut HashSet<Ref>, mut visit: impl FnMut(Ref)) {
        let mut pending: SmallVec<[Ref; 16]> = SmallVec::from_slice(&[root]);
        while let Some(formula) = pending.pop() {
            if !seen.insert(formula) {
                continue;
            }
            if self[formula].kind == Kind::And && !formula.is_negated() {
                pending.extend(self[formula].operands.iter().rev().copied());
            } else if let Some([shortcut, _]) = self.operands_of(formula, Kind::Shortcut) {
                pending.push(shortcut);
            } else {
                visit(formula);
            }
        }
    }

    /// The existentials of `roots` that stand under no universal.
    pub(crate) fn outer_existentials(&self, roots: impl IntoIterator<Item = Ref>) -> HashSet<Ref> {
        let (mut found, mut seen, mut pending) = (HashSet::default(), HashSet::default(), Vec::from_iter(roots));
        while let Some(formula) = pending.pop() {
            let (node, negated) = (&self[formula], formula.is_negated());
            match node.kind {
                _ if !node.quantified || !seen.insert(formula) => {}
                Kind::And => pending.extend(node.operands.iter().rev().map(|operand| operand.negated_if(negated))),
                Kind::Shortcut if negated => pending.push(!node.operands[1]),
                Kind::ForAll(..) if negated => {
                    // The quantifier inside a predicate is not the caller's.
                    found.extend(matches!(node.source.op(), Op::Bind(_)).then_some(formula));
                    pending.push(!node.operands[1]);
                }
                _ => {}
            }
        }
        found
    }

    /// The node for this application, exactly as given.
    pub(super) fn intern(&mut self, kind: Kind, operands: &[Ref]) -> Ref {
        let hash = hash_of((kind, operands));
        let same = |&known: &Ref| self[known].kind == kind && self[known].operands[..] == *operands;
        if let Some(&known) = self.table.find(hash, same) {
            return known;
        }
        let new = Ref::new(self.nodes.len());
        let (arity, extent) = self.shape(kind, operands);
        let all = || operands.iter().map(|&operand| &self[operand]);
        let node = Node {
            kind,
            operands: operands.into(),
            arity,
            height: all().map(|operand| operand.height + 1).max().unwrap_or(0),
            free: self.free_variables(kind, operands),
            extent,
            size: all().fold(1, |size, operand| operand.size.saturating_add(size)),
            quantified: match kind {
                Kind::ForAll(..) | Kind::Shortcut => true,
                Kind::And | Kind::Iff => all().any(|operand| operand.quantified),
                _ => false,
            },
            implicit: match kind {
                Kind::Product | Kind::Iden | Kind::Closure => true,
                Kind::Union | Kind::Intersection | Kind::Difference | Kind::Transpose => {
                    all().any(|operand| operand.implicit)
                }
                _ => false,
            },
            higher_order: self.higher_order(new, kind, operands),
            reuse: Reuse::Unused,
            home: None,
            source: self.source.clone(),
        };
        self.nodes.push(node);
        let nodes = &self.nodes;
        self.table
            .insert_unique(hash, new, |known| hash_of((nodes[known.index()].kind, &nodes[known.index()].operands[..])));
        new
    }

    /// Records one more use of `root`, and the uses within whatever that makes live.
    pub(super) fn count_uses(&mut self, root: Ref) {
        let mut pending = SmallVec::<[_; 32]>::from_slice(&[(root, Reuse::Once, None)]);
        while let Some((used, reuse, home)) = pending.pop() {
            let node = &mut self.nodes[used.index()];
            if node.reuse != Reuse::Unused {
                let is_formula_of_two_loops = node.home != home && node.arity == 0 && !node.free.is_empty();
                node.reuse =
                    node.reuse.max(reuse).max(if is_formula_of_two_loops { Reuse::Invariant } else { Reuse::Shared });
                continue;
            }
            (node.reuse, node.home) = (reuse, home);
            let node = &self[used];
            for (position, &operand) in node.operands.iter().enumerate() {
                let bound = node.kind.bound_variable().filter(|_| position == 1);
                let in_scope = node.free.len() + usize::from(bound.is_some_and(|variable| !node.uses(variable)));
                let reuse = match node.kind {
                    _ if self[operand].free.len() < in_scope => Reuse::Invariant,
                    Kind::Iff => Reuse::Shared,
                    // An implicit expression has no matrix to keep, so its listed parts keep theirs.
                    _ if node.implicit && node.reuse == Reuse::Invariant => Reuse::Invariant,
                    _ if node.implicit && !self[operand].implicit => Reuse::Shared,
                    _ => Reuse::Once,
                };
                pending.push((operand, reuse, bound.map(|_| used.positive()).or(home)));
            }
        }
    }

    fn free_variables(&self, kind: Kind, operands: &[Ref]) -> Arc<[VarId]> {
        if let Kind::Variable(variable) = kind {
            return Arc::new([variable]);
        }
        let mut free = SmallVec::<[VarId; 16]>::new();
        for (position, &operand) in operands.iter().enumerate() {
            let bound = kind.bound_variable().filter(|_| position == 1);
            free.extend(self[operand].free.iter().copied().filter(|&variable| Some(variable) != bound));
        }
        free.sort();
        free.dedup();
        let mut known = operands.iter().map(|&operand| &self[operand].free).chain([&self.no_variables]);
        known.find(|known| known[..] == free[..]).cloned().unwrap_or_else(|| free[..].into())
    }

    /// The arity and the extent.
    fn shape(&self, kind: Kind, operands: &[Ref]) -> (usize, f32) {
        let of = |position: usize| (self[operands[position]].arity, self[operands[position]].extent);
        let atoms = self.universe_size as f32;
        // Roughly the atoms in one column, were the tuples a cube.
        let side = |(arity, extent): (usize, f32)| (1..arity.min(3)).fold(extent, |side, _| side.sqrt()).max(1.0);
        let (arity, extent) = match kind {
            Kind::Relation(relation) => (self.source.arity(), self.relation_sizes[&relation] as f32),
            Kind::Variable(variable) => (self.variable(variable).arity(), 1.0),
            Kind::Constant(index) => (self.constants[index].arity(), self.constants[index].len() as f32),
            Kind::Iden => (2, atoms),
            Kind::Union | Kind::Override => (of(0).0, (0..operands.len()).map(|position| of(position).1).sum()),
            Kind::Intersection => (of(0).0, of(0).1.min(of(1).1)),
            Kind::Difference | Kind::Transpose => of(0),
            Kind::Join => (of(0).0 + of(1).0 - 2, of(0).1 / side(of(0)) * (of(1).1 / side(of(1)))),
            Kind::Product => (of(0).0 + of(1).0, of(0).1 * of(1).1),
            Kind::Comprehension(_) => (of(0).0 + of(1).0, of(0).1 * of(1).1.max(1.0)),
            Kind::Closure => (2, (2.0 * of(0).1).min(of(0).1.min(atoms) * atoms)),
            Kind::Project => (operands.len() - 1, of(0).1),
            Kind::IfElse => (of(1).0, of(1).1.max(of(2).1)),
            Kind::IntToAtom | Kind::IntToBits { .. } => (1, atoms),
            _ => (0, 0.0),
        };
        (arity, extent.min(f32::MAX))
    }

    fn higher_order(&self, node: Ref, kind: Kind, operands: &[Ref]) -> [Option<Ref>; 2] {
        let within =
            |operand: Ref, denied: bool| self[operand].higher_order[usize::from(denied != operand.is_negated())];
        let either_way = |operand: Ref| within(operand, false).or(within(operand, true));
        [false, true].map(|denied| match kind {
            Kind::And => operands.iter().find_map(|&operand| within(operand, denied)),
            Kind::ForAll(_, multiplicity) if multiplicity != Multiplicity::One && !denied => Some(node),
            Kind::ForAll(..) => either_way(operands[0]).or(within(operands[1], denied)),
            _ => operands.iter().find_map(|&operand| either_way(operand)),
        })
    }
}
