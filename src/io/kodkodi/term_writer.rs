//! Writes a formula in size linear in its nodes, and with shallow nesting.
//!
//! A subterm that is shared or deep goes into a register. That is sound under binders too, because
//! registers capture variables and each variable has a name of its own.

use super::escape::escape;
use super::integers::Integers;
use super::lexer::Kind;
use super::operators::TEMPORAL;
use super::ordering;
use crate::control::error::{Error, Result};
use crate::control::hash::{HashMap, HashSet};
use crate::control::stack::descend;
use crate::logic::atom::Atom;
use crate::logic::bounds::{AtomId, Universe};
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
    pub(super) fn goal(mut self, formula: &Term, subterms: &[&'a Term]) -> Result<()> {
        let mut uses: HashMap<&Term, usize> = HashMap::default();
        let operands = subterms.iter().flat_map(|term| term.operands());
        operands.filter(|operand| operand.is_shared()).for_each(|operand| *uses.entry(operand).or_default() += 1);
        let continuations: HashSet<&Term> = subterms.iter().filter_map(|term| later_columns(term)).collect();
        // Kodkodi takes no register for the set of an order.
        let ordered: HashSet<&Term> =
            subterms.iter().filter_map(|term| Some(ordering::arguments(term, self.universe)?[1])).collect();
        let mut inline_levels: HashMap<&Term, usize> = HashMap::default();
        let (mut variables, mut registers) = (0, 0);
        for &term in subterms {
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
        let (op, is_exact) = (term.op(), self.integers == Integers::Exact);
        Ok(match (op, term.operands()) {
            (Op::Relation { name, .. }, _) => {
                return Err(Error::UnboundRelation { relation: name.to_string(), within: "the bounds".into() });
            }
            (Op::Atoms(atoms), _) => self.atoms(atoms)?,
            (Op::None { arity }, _) => self.put(&vec!["none"; *arity].join(" -> ")),
            (Op::Number(value), _) => self.put(&value.to_string()),
            (Op::And, []) => self.put("true"),
            (Op::Or, []) => self.put("false"),
            (Op::Add, []) => self.put("0"),
            (Op::And | Op::Or | Op::Add | Op::Union, [only]) => self.bare(only)?,
            (Op::Bind(Binder::Comprehension), _) => self.put("{").binder(term)?.put("}"),
            (Op::Bind(_), _) => self.put(op.symbol()).put(" ").binder(term)?,
            (Op::IfElse, [condition, then, otherwise]) => {
                self.put("if ").operand(condition)?.put(" then ").operand(then)?.put(" else ").operand(otherwise)?
            }
            (Op::Temporal(operator), operands) => {
                let keyword = TEMPORAL.iter().find(|(_, other, ..)| other == operator).map_or("", |entry| entry.0);
                self.call(keyword, operands)?
            }
            (Op::Project, [relation, columns @ ..]) => self.operand(relation)?.put("[").joined(columns, ", ")?.put("]"),
            (Op::IntToAtom, [value]) => self.put("Int[").bare(value)?.put("]"),
            (Op::IntToBits { width }, [value]) if is_exact => {
                self.put("Bits[").bare(value)?.put(&format!(", {width}]"))
            }
            (Op::IntToBits { .. }, [value]) => self.put("Bits[").bare(value)?.put("]"),
            (Op::Wrap { width }, [value]) if is_exact => self.put("WRAP(").bare(value)?.put(&format!(", {width})")),
            (Op::Wrap { .. }, [value]) => self.bare(value)?,
            (Op::Label(label), [formula]) => {
                self.put("LABEL(\"").put(&escape(label)).put("\", ").bare(formula)?.put(")")
            }
            (Op::Function { total }, [relation, domain, range]) => {
                self.put("FUNCTION(").operand(relation)?.put(", ").operand(domain)?;
                self.put(if *total { " -> one " } else { " -> lone " }).operand(range)?.put(")")
            }
            (Op::Acyclic, operands) => self.call("ACYCLIC", operands)?,
            (Op::Count | Op::SumOfAtoms, operands) => self.call(op.symbol(), operands)?,
            // Every other operator has the same symbol in the format as in print.
            (_, []) => self.put(op.symbol()),
            (_, [operand]) => self.put(op.symbol()).put(" ").operand(operand)?,
            (_, operands) => self.joined(operands, &format!(" {} ", op.symbol()))?,
        })
    }

    /// The declarations and the body.
    fn binder(&mut self, outermost: &Term) -> Result<&mut Self> {
        let (mut term, mut separator) = (outermost, "[");
        loop {
            let multiplicity = match term.op() {
                Op::Bind(Binder::ForAll(multiplicity) | Binder::Exists(multiplicity)) => multiplicity.to_string(),
                _ => "one".into(),
            };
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
        let ids = atoms.iter().map(|atom| self.universe.id(atom).map(AtomId::index));
        let mut indices = ids.collect::<Result<Vec<_>>>()?;
        indices.sort_unstable();
        indices.dedup();
        let runs = indices.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
            [only] => format!("A{only}"),
            _ => format!("u{}@{}", run.len(), run[0]),
        });
        Ok(if indices.is_empty() { self.put("none") } else { self.put(&Vec::from_iter(runs).join(" + ")) })
    }
}
