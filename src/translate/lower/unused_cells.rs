//! Empties the cells of a function that no formula can read.
//!
//! `all x: d | one x.f && x.f in r` says nothing of `f` outside `d`, so no row of `f` is known to
//! hold at most one atom, and no join with it is a multiplexer. If every use of `f` applies it to
//! sets that the facts keep within `d`, then emptying the other rows changes the value of no
//! formula. So `f in d -> r` can be added without changing a verdict.

use smallvec::{SmallVec, smallvec};

use super::applications::Application;
use super::{Arena, Consequence, Kind, Ref, RelationId, VarId};
use crate::control::hash::{HashMap, IndexMap};
use crate::control::stack::descend;
use crate::logic::bounds::Bounds;
use crate::translate::technique::{Switchboard, Technique};

/// Larger facts are not read as declarations.
const LARGEST_DECLARATION: u32 = 48;
/// Visits for each node, after which no cell is taken to be unused.
const MOST_VISITS: usize = 16;

/// Closed sets that are known to hold all of an expression.
type Types = SmallVec<[Ref; 2]>;

struct Signature {
    domains: SmallVec<[Ref; 4]>,
    range: Ref,
    /// Whether some formula may read a cell outside the domains.
    is_overread: bool,
}

struct Typing<'a> {
    arena: &'a Arena,
    signatures: IndexMap<RelationId, Signature>,
    supersets: HashMap<Ref, Types>,
    scope: HashMap<VarId, Types>,
    /// The types of nodes, by those of their free variables.
    known: HashMap<(Ref, Vec<Types>), Types>,
    visits: usize,
}

impl Arena {
    /// The typings that may be added to the formulas of the arena, if `facts` hold.
    pub(crate) fn unused_cells(
        &mut self,
        facts: &[Ref],
        bounds: &Bounds,
        switchboard: &mut Switchboard,
    ) -> Option<Consequence> {
        if !switchboard.allows(Technique::UnusedCells) {
            return None;
        }
        let (signatures, supersets, scope, known) = Default::default();
        let mut typing = Typing { arena: self, signatures, supersets, scope, known, visits: MOST_VISITS * self.len() };
        let premises = Vec::from_iter(facts.iter().copied().filter(|&fact| typing.declare(fact)));
        // A function that has its type already gains nothing.
        for [part, _] in facts.iter().filter_map(|&fact| self.operands_of(fact, Kind::Subset)) {
            if let Kind::Relation(relation) = self[part].kind {
                typing.signatures.swap_remove(&relation);
            }
        }
        let is_root = |&node: &Ref| self[node].arity == 0 && self[node].free.is_empty();
        if typing.signatures.is_empty() || self.nodes().filter(is_root).any(|root| typing.types(root).is_none()) {
            return None;
        }
        let (signatures, mut typings) = (typing.signatures, Vec::new());
        for (relation, Signature { domains, range, is_overread }) in signatures {
            let varies = domains.iter().any(|&domain| self.known_atoms(domain, bounds).is_none());
            if varies && !is_overread && bounds.relations[relation.0].lower.is_empty() {
                let cells =
                    domains.into_iter().rfold(range, |rest, domain| self.intern(Kind::Product, &[domain, rest]));
                let operands = [self.intern(Kind::Relation(relation), &[]), cells];
                typings.push(self.intern(Kind::Subset, &operands));
            }
        }
        let fires = !typings.is_empty() && switchboard.fire(Technique::UnusedCells);
        fires.then(|| Consequence { formula: self.and(&typings), premises })
    }
}

impl Typing<'_> {
    /// Takes note of the types that `fact` gives, and says whether there are any.
    fn declare(&mut self, fact: Ref) -> bool {
        let (arena, mut declares) = (self.arena, false);
        let is_named =
            |set: Ref| arena[set].arity == 1 && matches!(arena[set].kind, Kind::Relation(_) | Kind::Constant(_));
        for clause in
            (arena[fact].size <= LARGEST_DECLARATION).then(|| arena.clauses(fact)).flatten().unwrap_or_default()
        {
            let [literal] = clause.literals[..] else { continue };
            let Some([part, range]) = arena.operands_of(literal, Kind::Subset).filter(|sides| is_named(sides[1]))
            else {
                continue;
            };
            if clause.variables.is_empty() && is_named(part) {
                self.supersets.entry(part).or_default().push(range);
                declares = true;
            } else if let Some((relation, arguments)) = arena.application(part).and_then(Application::of_function) {
                let mut unused = clause.variables.clone();
                let domains = arguments.iter().map(|&argument| {
                    let position = unused.iter().position(|entry| arena[argument].kind == Kind::Variable(entry.0))?;
                    Some(unused.remove(position).1).filter(|&domain| is_named(domain))
                });
                if let Some(domains) =
                    domains.collect::<Option<SmallVec<_>>>().filter(|it| !it.is_empty() && unused.is_empty())
                {
                    self.signatures.entry(relation).or_insert(Signature { domains, range, is_overread: false });
                    declares = true;
                }
            }
        }
        declares
    }

    fn types(&mut self, node: Ref) -> Option<Types> {
        let (node, arena) = (node.positive(), self.arena);
        let key = (node, Vec::from_iter(arena[node].free.iter().map(|variable| self.scope[variable].clone())));
        if let Some(types) = self.known.get(&key) {
            return Some(types.clone());
        }
        self.visits = self.visits.checked_sub(1)?;
        let types = descend(arena[node].height, || self.operate(node))?;
        self.known.insert(key, types.clone());
        Some(types)
    }

    fn operate(&mut self, id: Ref) -> Option<Types> {
        let node = &self.arena[id];
        if let Some((relation, arguments)) = self.arena.application(id).and_then(Application::of_function)
            && self.signatures.contains_key(&relation)
        {
            let types = arguments.iter().map(|&argument| self.types(argument)).collect::<Option<Vec<_>>>()?;
            let signature = &mut self.signatures[&relation];
            let fits = types.iter().zip(&signature.domains).all(|(types, domain)| types.contains(domain));
            signature.is_overread |= !fits;
            let range = signature.range;
            return Some(if fits { self.named(range) } else { Types::new() });
        }
        if let (Some(variable), &[domain, body]) = (node.kind.bound_variable(), &node.operands[..]) {
            let types = self.types(domain)?;
            let outer = self.scope.insert(variable, types);
            self.types(body)?;
            self.scope.extend(outer.map(|outer| (variable, outer)));
            return Some(Types::new());
        }
        let parts = node.operands.iter().map(|&operand| self.types(operand)).collect::<Option<Vec<_>>>()?;
        Some(match node.kind {
            Kind::Variable(variable) => self.scope[&variable].clone(),
            Kind::Relation(relation) => {
                self.signatures.entry(relation).and_modify(|signature| signature.is_overread = true);
                self.named(id)
            }
            Kind::Constant(_) => self.named(id),
            Kind::IfElse => parts[1].iter().copied().filter(|set| parts[2].contains(set)).collect(),
            // To know no type is always safe.
            _ => Types::new(),
        })
    }

    fn named(&self, set: Ref) -> Types {
        let mut types: Types = smallvec![set];
        types.extend(self.supersets.get(&set).into_iter().flatten().copied());
        types
    }
}
