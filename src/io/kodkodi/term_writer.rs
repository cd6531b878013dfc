//! Writes a formula in size linear in its nodes, and with shallow nesting.
//!
//! A subterm that is shared or deep goes into a register. That is sound under binders too, because
//! registers capture variables and each variable has a name of its own.

use super::escape::escape;
use super::integers::Integers;
use super::lexer::Kind;
use super::ordering;
use crate::control::error::{Error, Result};
use crate::control::hash::{HashMap, HashSet};
use crate::control::stack::descend;
use crate::logic::atom::Atom;
use crate::logic::bounds::Universe;
use crate::logic::syntax::{Binder, Op, Term};

/// The most levels of a formula that are written in one piece.
const MOST_INLINE_LEVELS: usize = 64;

/// The name with this index, given the initials for arity 1, arity 2 and the rest.
pub(super) fn name([unary, binary, nary]: [&str; 3], arity: usize, index: usize) -> String {
    match arity {
        1 => format!("{unary}{index}"),
        2 => format!("{binary}{index}"),
        _ => format!("{nary}{arity}_{index}"),
    }
}

pub(super) struct TermWriter<'a> {
    pub(super) text: &'a mut String,
    pub(super) universe: &'a Universe,
    pub(super) integers: Integers,
    /// Starts with the bounded relations, and gains variables and registers.
    pub(super) names: HashMap<&'a Term, String>,
}

/// The comprehension that supplies the later columns of this one.
fn later_columns(term: &Term) -> Option<&Term> {
    match (term.op(), term.operands()) {
        (Op::Bind(Binder::Comprehension), [_, _, body]) if Kind::of(body) == Kind::Relation => Some(body),
        _ => None,
    }
}

/// Whether the text of `term` is so short that it may be repeated.
fn is_short(term: &Term) -> bool {
    match term.op() {
        Op::Atoms(atoms) => atoms.len() <= 1,
        Op::None { arity } => *arity == 1,
        Op::Number(value) => value.bits() <= 64,
        _ => term.operands().is_empty(),
    }
}

impl<'a> TermWriter<'a> {
    /// Writes the registers that `formula` needs, and then its `solve`.
    pub(super) fn goal(mut self, formula: &'a Term) -> Result<()> {
        let subterms = formula.subterms();
        let continuations: HashSet<&Term> = subterms.iter().filter_map(|term| later_columns(term)).collect();
        let mut uses: HashMap<&Term, usize> = HashMap::default();
        for term in subterms.iter().rev() {
            // A continuation takes no register, so its operands are written as often as it is.
            let times = if continuations.contains(term) { uses[term].min(2) } else { 1 };
            for operand in term.operands().iter().filter(|operand| !is_short(operand)) {
                *uses.entry(operand).or_default() += times;
            }
        }
        // Kodkodi takes no register for the set of an order.
        let ordered: HashSet<&Term> =
            subterms.iter().filter_map(|term| Some(ordering::arguments(term, self.universe)?[1])).collect();
        let mut inline_levels: HashMap<&Term, usize> = HashMap::default();
        let (mut variables, mut registers) = (0, 0);
        for term in subterms {
            if let Op::Variable { arity, .. } = term.op() {
                self.names.insert(term, name(["S", "R", "M"], *arity, variables));
                variables += 1;
            }
            if is_short(term) || ordered.contains(term) {
                continue;
            }
            let levels =
                1 + term.operands().iter().filter_map(|operand| inline_levels.remove(operand)).max().unwrap_or(0);
            let deserves_register = levels >= MOST_INLINE_LEVELS || uses.get(term).is_some_and(|&uses| uses > 1);
            if !deserves_register || continuations.contains(term) {
                inline_levels.insert(term, levels);
                continue;
            }
            let register = match Kind::of(term) {
                Kind::Formula => format!("$f{registers}"),
                Kind::Relation => format!("$e{registers}"),
                Kind::Integer => format!("$i{registers}"),
            };
            registers += 1;
            self.put(&register).put(" := ").bare(term)?.put("\n");
            self.names.insert(term, register);
        }
        self.put("solve ");
        match (formula.op(), formula.operands()) {
            (Op::And, conjuncts @ [_, ..])
                if !self.names.contains_key(formula) && ordering::arguments(formula, self.universe).is_none() =>
            {
                self.joined(conjuncts, "\n   && ")?
            }
            _ => self.bare(formula)?,
        };
        self.put(";\n");
        Ok(())
    }

    fn put(&mut self, text: &str) -> &mut Self {
        self.text.push_str(text);
        self
    }

    /// Writes `term` so that it can stand beside any operator.
    fn operand(&mut self, term: &Term) -> Result<&mut Self> {
        if is_short(term) || self.names.contains_key(term) {
            self.bare(term)
        } else {
            Ok(self.put("(").bare(term)?.put(")"))
        }
    }

    fn joined(&mut self, terms: &[Term], separator: &str) -> Result<&mut Self> {
        for (index, term) in terms.iter().enumerate() {
            self.put(if index == 0 { "" } else { separator }).operand(term)?;
        }
        Ok(self)
    }

    fn call(&mut self, keyword: &str, arguments: &[Term]) -> Result<&mut Self> {
        self.put(keyword).put("(");
        for (index, argument) in arguments.iter().enumerate() {
            self.put(if index == 0 { "" } else { ", " }).bare(argument)?;
        }
        Ok(self.put(")"))
    }

    fn bare(&mut self, term: &Term) -> Result<&mut Self> {
        match self.names.get(term) {
            Some(name) => self.text.push_str(name),
            None => descend(term.height(), || self.spell(term).map(drop))?,
        }
        Ok(self)
    }

    fn spell(&mut self, term: &Term) -> Result<&mut Self> {
        if let Some(arguments @ [next, set, ..]) = ordering::arguments(term, self.universe) {
            self.call("TOTAL_ORDERING", &arguments.map(Term::clone))?;
            // Kodkodi's predicate leaves the pairs outside the set free.
            return self.put(" && ").bare(next)?.put(" in ").operand(set)?.put(" -> ").operand(set);
        }
        let (op, operands, is_exact) = (term.op(), term.operands(), self.integers == Integers::Exact);
        Ok(match op {
            Op::Invalid(error) => return Err((**error).clone()),
            Op::Relation { name, .. } => {
                return Err(Error::UnboundRelation { relation: name.to_string(), within: "the bounds".into() });
            }
            Op::Variable { .. } => unreachable!("each variable has been named"),
            Op::Atoms(atoms) => self.atoms(atoms)?,
            Op::None { arity } => self.put(&vec!["none"; *arity].join(" -> ")),
            Op::Number(value) => self.put(&value.to_string()),
            Op::And if operands.is_empty() => self.put("true"),
            Op::Or if operands.is_empty() => self.put("false"),
            Op::Add if operands.is_empty() => self.put("0"),
            Op::And | Op::Or | Op::Add | Op::Union if operands.len() == 1 => self.bare(&operands[0])?,
            Op::Bind(Binder::Comprehension) => self.put("{").binder(Binder::Comprehension, term)?.put("}"),
            Op::Bind(binder @ (Binder::ForAll(_) | Binder::Exists(_) | Binder::Sum)) => {
                self.put(op.symbol()).put(" ").binder(*binder, term)?
            }
            Op::IfElse => self.put("if ").operand(&operands[0])?.put(" then ").joined(&operands[1..], " else ")?,
            Op::Project => self.operand(&operands[0])?.put("[").joined(&operands[1..], ", ")?.put("]"),
            Op::IntToAtom => self.put("Int[").bare(&operands[0])?.put("]"),
            Op::IntToBits { width } if is_exact => self.put("Bits[").bare(&operands[0])?.put(&format!(", {width}]")),
            Op::IntToBits { .. } => self.put("Bits[").bare(&operands[0])?.put("]"),
            Op::Wrap { width } if is_exact => self.put("WRAP(").bare(&operands[0])?.put(&format!(", {width})")),
            Op::Wrap { .. } => self.bare(&operands[0])?,
            Op::Label(label) => self.put("LABEL(\"").put(&escape(label)).put("\", ").bare(&operands[0])?.put(")"),
            Op::Function { total } => {
                self.put("FUNCTION(").joined(&operands[..2], ", ")?;
                self.put(if *total { " -> one " } else { " -> lone " }).operand(&operands[2])?.put(")")
            }
            Op::TotalOrder => self.call("TOTAL_ORDERING", operands)?,
            Op::Acyclic | Op::Temporal(_) => self.call(&op.symbol().to_uppercase(), operands)?,
            // The rest have the same symbol in the format as in print.
            Op::Count | Op::SumOfAtoms => self.call(op.symbol(), operands)?,
            Op::Univ | Op::Iden | Op::Ints => self.put(op.symbol()),
            Op::Transpose | Op::Closure | Op::ReflexiveClosure => self.prefixed(term)?,
            Op::Not | Op::No | Op::Lone | Op::One | Op::Some => self.prefixed(term)?,
            Op::Negate | Op::Abs | Op::Sign | Op::BitNot => self.prefixed(term)?,
            Op::Union | Op::Intersection | Op::Difference | Op::Override | Op::Join | Op::Product => {
                self.infixed(term)?
            }
            Op::And | Op::Or | Op::Implies | Op::Iff => self.infixed(term)?,
            Op::Subset | Op::Equal | Op::IntEqual | Op::Less | Op::LessOrEqual => self.infixed(term)?,
            Op::Add | Op::Subtract | Op::Multiply | Op::Divide | Op::Remainder => self.infixed(term)?,
            Op::BitAnd | Op::BitOr | Op::BitXor | Op::ShiftLeft | Op::ShiftRight => self.infixed(term)?,
        })
    }

    fn prefixed(&mut self, term: &Term) -> Result<&mut Self> {
        self.put(term.op().symbol()).put(" ").operand(&term.operands()[0])
    }

    fn infixed(&mut self, term: &Term) -> Result<&mut Self> {
        self.joined(term.operands(), &format!(" {} ", term.op().symbol()))
    }

    /// The declarations and the body.
    fn binder(&mut self, binder: Binder, outermost: &Term) -> Result<&mut Self> {
        let (mut term, mut separator, multiplicity) = (outermost, "[", binder.multiplicity().to_string());
        loop {
            let (variable, domain, body) = (&term.operands()[0], &term.operands()[1], &term.operands()[2]);
            self.put(separator).bare(variable)?.put(" : ").put(&multiplicity).put(" ").operand(domain)?;
            match later_columns(term) {
                Some(next) => (term, separator) = (next, ", "),
                None => return self.put("] | ").bare(body),
            }
        }
    }

    /// A union of runs of atoms.
    fn atoms(&mut self, atoms: &[Atom]) -> Result<&mut Self> {
        let indices = Vec::from_iter(self.universe.set(atoms.iter().cloned())?.column(0));
        let runs = indices.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
            [only] => format!("A{only}"),
            _ => format!("u{}@{}", run.len(), run[0]),
        });
        Ok(if indices.is_empty() { self.put("none") } else { self.put(&Vec::from_iter(runs).join(" + ")) })
    }
}
