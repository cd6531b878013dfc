//! Gives each operator of the syntax its meaning in the core language.

use num_bigint::BigInt;
use smallvec::SmallVec;

use super::mistakes::within;
use super::{Arena, Kind, Ref, RelationId, VarId};
use crate::control::Pulse;
use crate::control::error::{Error, Result};
use crate::control::stack::descend;
use crate::logic::bounds::{AtomId, Bounds, Rows};
use crate::logic::syntax::{Binder, Multiplicity, Op, Relation, Sort, Term, Variable};

impl Arena {
    /// Interns a closed term, or finds the mistake in it.
    pub(crate) fn lower(&mut self, root: &Term, bounds: &Bounds, pulse: &mut Pulse) -> Result<Ref> {
        root.validate()?;
        self.source = root.clone();
        self.charge(root.height(), pulse)?;
        let node = self.lower_within(root, root, bounds, pulse)?;
        self.charge(0, pulse)?;
        self.check_closed(node, root)?;
        bounds.expect_tied(root)?;
        self.count_uses(node);
        Ok(node)
    }

    fn lower_within(&mut self, term: &Term, root: &Term, bounds: &Bounds, pulse: &mut Pulse) -> Result<Ref> {
        // A term that has been lowered is shared with the table.
        if term.is_shared()
            && let Some(&known) = self.lowered.get(term)
        {
            return Ok(known);
        }
        let mut operands = SmallVec::<[Ref; 4]>::new();
        for operand in term.operands() {
            operands.push(descend(operand.height(), || self.lower_within(operand, root, bounds, pulse))?);
        }
        self.source = term.clone();
        let constant_bytes = self.constant_bytes;
        let node = self.translate(term, &operands, root, bounds)?;
        self.check_free_variables(node)?;
        self.lowered.insert(term.clone(), node);
        if pulse.beat(4 + operands.len() + (self.constant_bytes - constant_bytes))? {
            self.charge(root.height(), pulse)?;
        }
        Ok(node)
    }

    #[inline(never)]
    fn translate(&mut self, term: &Term, all: &[Ref], root: &Term, bounds: &Bounds) -> Result<Ref> {
        self.reads_ties |= matches!(term.op(), Op::SumOfAtoms | Op::IntToAtom | Op::IntToBits { .. });
        let kind = match term.op() {
            Op::Invalid(error) => return Err((**error).clone()),
            Op::Temporal(_) => return Err(Error::Temporal { within: within(root, term) }),
            Op::Relation { name, .. } => {
                let unbound = || Error::UnboundRelation { relation: name.to_string(), within: within(root, term) };
                let found = Relation::of(term).and_then(|relation| bounds.relations.get_full(&relation));
                let (index, _, bound) = found.ok_or_else(unbound)?;
                self.relation_sizes.insert(RelationId(index), bound.upper.len());
                Kind::Relation(RelationId(index))
            }
            Op::Variable { .. } => Kind::Variable(self.variable_id(term)),
            Op::Atoms(atoms) => {
                let atoms = atoms.iter().map(|atom| bounds.universe().id(atom)).collect::<Result<Vec<_>>>()?;
                return Ok(self.constant(Rows::from_unsorted(1, &atoms)));
            }
            Op::Ints => {
                return Ok(self.constant(Rows::from_unsorted(1, &Vec::from_iter(bounds.integers.values().copied()))));
            }
            Op::Univ => return Ok(self.univ()),
            Op::None { arity } => return Ok(self.constant(Rows::new(*arity))),
            Op::Number(value) => return Ok(self.number(value.clone())),
            Op::Bind(binder) => {
                let variable = self.variable_id(&term.operands()[0]);
                return Ok(self.binder(*binder, variable, all[1], all[2]));
            }
            Op::IfElse if term.sort() == Sort::Formula => {
                let cases = [self.or(&[!all[0], all[1]]), self.or(&[all[0], all[2]])];
                return Ok(self.and(&cases));
            }

            Op::Label(_) => return Ok(all[0]),
            Op::Not | Op::Negate => return Ok(!all[0]),
            Op::And => return Ok(self.and(all)),
            Op::Or => return Ok(self.or(all)),
            Op::Implies => return Ok(self.or(&[!all[0], all[1]])),
            Op::No => return Ok(self.no_of(&term.operands()[0])),
            Op::Some => return Ok(!self.no_of(&term.operands()[0])),
            Op::One => return Ok(self.one(all[0])),
            Op::Subset => return Ok(self.subset_of_image(all[0], &term.operands()[1])),
            Op::Equal => return Ok(self.equal(all[0], all[1])),
            Op::Acyclic => {
                let operands = [self.intern(Kind::Closure, all), self.univ()];
                return Ok(self.intern(Kind::Acyclic, &operands));
            }
            Op::Function { total } => return Ok(self.function(all[0], all[1], all[2], *total)),
            Op::TotalOrder => return Ok(self.total_order(all[0], all[1])),
            Op::LessOrEqual => return Ok(!self.intern(Kind::Less, &[all[1], all[0]])),

            Op::Join => return Ok(self.join(all[0], all[1])),
            Op::Closure => return Ok(self.closure(all[0])),
            Op::ReflexiveClosure => return Ok(self.reflexive_closure(all[0])),

            Op::Subtract => return Ok(self.intern(Kind::Add, &[all[0], !all[1]])),
            Op::BitNot => {
                let one = self.number(1.into());
                return Ok(!self.intern(Kind::Add, &[all[0], one]));
            }
            Op::Sign => return Ok(self.sign(all[0])),

            Op::IfElse => Kind::IfElse,
            Op::Iden => Kind::Iden,
            Op::Union => Kind::Union,
            Op::Intersection => Kind::Intersection,
            Op::Difference => Kind::Difference,
            Op::Override => Kind::Override,
            Op::Product => Kind::Product,
            Op::Transpose => Kind::Transpose,
            Op::Project => Kind::Project,
            Op::IntToAtom => Kind::IntToAtom,
            Op::IntToBits { width } => Kind::IntToBits { width: *width },
            Op::Iff => Kind::Iff,
            Op::Lone => Kind::Lone,
            Op::IntEqual => Kind::IntEqual,
            Op::Less => Kind::Less,
            Op::Count => Kind::Count,
            Op::SumOfAtoms => Kind::SumOfAtoms,
            Op::Add => Kind::Add,
            Op::Multiply => Kind::Multiply,
            Op::Divide => Kind::Divide,
            Op::Remainder => Kind::Remainder,
            Op::Abs => Kind::Abs,
            Op::BitAnd => Kind::BitAnd,
            Op::BitOr => Kind::BitOr,
            Op::BitXor => Kind::BitXor,
            Op::ShiftLeft => Kind::ShiftLeft,
            Op::ShiftRight => Kind::ShiftRight,
            Op::Wrap { width } => Kind::Wrap { width: *width },
        };
        Ok(self.intern(kind, all))
    }

    pub(super) fn variable_id(&mut self, variable: &Term) -> VarId {
        VarId(self.variables.insert_full(Variable(crate::logic::syntax::Expr(variable.clone()))).0 as u32)
    }

    pub(super) fn constant(&mut self, rows: Rows) -> Ref {
        let bytes = size_of_val(rows.atoms());
        let (index, is_new) = self.constants.insert_full(rows);
        self.constant_bytes += if is_new { bytes } else { 0 };
        self.intern(Kind::Constant(index), &[])
    }

    pub(super) fn univ(&mut self) -> Ref {
        self.constant(Rows::from_sorted(1, (0..self.universe_size).map(|index| [AtomId::new(index)])))
    }

    fn number(&mut self, value: BigInt) -> Ref {
        let index = self.numbers.insert_full(value).0;
        self.intern(Kind::Number(index), &[])
    }

    pub(super) fn and(&mut self, parts: &[Ref]) -> Ref {
        if let [only] = parts { *only } else { self.intern(Kind::And, parts) }
    }

    pub(super) fn or(&mut self, parts: &[Ref]) -> Ref {
        !self.and(&parts.iter().map(|&part| !part).collect::<SmallVec<[Ref; 4]>>())
    }

    fn one(&mut self, expr: Ref) -> Ref {
        let parts = [self.intern(Kind::Lone, &[expr]), !self.no(expr)];
        self.and(&parts)
    }

    fn reflexive_closure(&mut self, relation: Ref) -> Ref {
        let parts = [self.closure(relation), self.intern(Kind::Iden, &[])];
        self.intern(Kind::Union, &parts)
    }

    fn binder(&mut self, binder: Binder, variable: VarId, domain: Ref, body: Ref) -> Ref {
        match binder {
            Binder::ForAll(multiplicity) => self.forall(variable, multiplicity, domain, body),
            Binder::Exists(multiplicity) => !self.forall(variable, multiplicity, domain, !body),
            Binder::Sum => self.intern(Kind::Sum(variable), &[domain, body]),
            Binder::Comprehension => self.intern(Kind::Comprehension(variable), &[domain, body]),
        }
    }

    /// `body` holds of each atom of `domain`. It is given a variable that no caller can name.
    fn each(&mut self, domain: Ref, body: impl FnOnce(&mut Self, Ref) -> Ref) -> Ref {
        let variable = self.variable_id(Variable::unary("x").term());
        let atom = self.intern(Kind::Variable(variable), &[]);
        let body = body(self, atom);
        self.intern(Kind::ForAll(variable, Multiplicity::One), &[domain, body])
    }

    fn function(&mut self, relation: Ref, domain: Ref, range: Ref, total: bool) -> Ref {
        let pairs = self.intern(Kind::Product, &[domain, range]);
        let typed = self.intern(Kind::Subset, &[relation, pairs]);
        let single_valued = self.each(domain, |arena, atom| {
            let image = arena.join(atom, relation);
            if total { arena.one(image) } else { arena.intern(Kind::Lone, &[image]) }
        });
        self.and(&[typed, single_valued])
    }

    /// A partial function on the set that reaches all of it from at most one start is a chain: a
    /// path from an atom with no predecessor. It may not end by turning back into itself.
    fn total_order(&mut self, next: Ref, set: Ref) -> Ref {
        let function = self.function(next, set, set, false);
        let injective = self.each(set, |arena, atom| {
            let predecessors = arena.join(next, atom);
            arena.intern(Kind::Lone, &[predecessors])
        });
        let successors = self.join(set, next);
        let first = self.intern(Kind::Difference, &[set, successors]);
        let paths = self.reflexive_closure(next);
        let reached = self.join(first, paths);
        let parts =
            [function, injective, self.intern(Kind::Lone, &[first]), self.intern(Kind::Subset, &[set, reached])];
        let definition = self.and(&parts);
        self.intern(Kind::TotalOrder, &[definition, next, set])
    }

    fn sign(&mut self, value: Ref) -> Ref {
        let (zero, one) = (self.number(0.into()), self.number(1.into()));
        let (negative, positive) = (self.intern(Kind::Less, &[value, zero]), self.intern(Kind::Less, &[zero, value]));
        let unless_negative = self.intern(Kind::IfElse, &[positive, one, zero]);
        self.intern(Kind::IfElse, &[negative, !one, unless_negative])
    }
}
