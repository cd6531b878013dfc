//! Prints terms for people, in space linear in the number of distinct subterms.
//!
//! A large subterm that is used twice is written once, after `where`.

use std::fmt::{self, Display, Write};

use super::{Binder, Multiplicity, Op, Sort, Temporal, Term};
use crate::control::hash::{HashMap, HashSet, IndexSet};
use crate::control::stack::descend;

/// Shared subterms of up to this many nodes read better repeated than named.
const LARGEST_REPEATED: usize = 12;
const EXCERPT_BYTES: usize = 120;

/// How tightly a notation holds its operands, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Binder,
    Connective,
    Comparison,
    Infix,
    Prefix,
    Join,
    Tight,
    Leaf,
}

fn level(term: &Term) -> Level {
    use Op::*;
    match term.op() {
        Bind(Binder::Comprehension) => Level::Leaf,
        Bind(_) | IfElse | Label(_) => Level::Binder,
        _ if term.operands().is_empty() => Level::Leaf,
        And | Or | Implies | Iff => Level::Connective,
        Temporal(_) if term.operands().len() == 2 => Level::Connective,
        Subset | Equal | IntEqual | Less | LessOrEqual | No | Lone | One | Some => Level::Comparison,
        Union | Intersection | Difference | Override | Product | Add | Subtract | Multiply | Divide | Remainder
        | BitAnd | BitOr | BitXor | ShiftLeft | ShiftRight => Level::Infix,
        Not | Count | Negate | BitNot => Level::Prefix,
        Join => Level::Join,
        Transpose | Closure | ReflexiveClosure => Level::Tight,
        // The rest are written as calls.
        _ => Level::Leaf,
    }
}

struct Printer<'t, W> {
    out: W,
    abbreviated: IndexSet<&'t Term>,
    variable_names: HashMap<&'t Term, String>,
}

impl<'t, W: Write> Printer<'t, W> {
    fn plain(out: W) -> Self {
        Self { out, abbreviated: IndexSet::default(), variable_names: HashMap::default() }
    }

    /// Names large shared subterms, and tells apart variables that share a name.
    fn plan(&mut self, subterms: &[&'t Term]) {
        let mut uses = HashMap::<&Term, usize>::default();
        for operand in subterms.iter().flat_map(|term| term.operands()) {
            *uses.entry(operand).or_default() += 1;
        }
        let relations = subterms.iter().filter(|term| matches!(term.op(), Op::Relation { .. }));
        let mut taken: HashSet<String> = relations.map(|term| term.op().symbol().to_owned()).collect();
        let mut suffixes = HashMap::<&str, usize>::default();
        let mut sizes = HashMap::<&Term, usize>::default();
        for &term in subterms {
            let mut size = term.operands().iter().fold(1, |size, operand| size + sizes[operand]);
            match term.op() {
                Op::Atoms(atoms) => size = atoms.len(),
                Op::Variable { name, .. } => {
                    let (suffix, mut unique) = (suffixes.entry(name).or_insert(1), name.to_string());
                    while !taken.insert(unique.clone()) {
                        *suffix += 1;
                        unique = format!("{name}{suffix}");
                    }
                    self.variable_names.insert(term, unique);
                }
                _ => {}
            }
            if size > LARGEST_REPEATED && uses.get(term).is_some_and(|&uses| uses > 1) {
                self.abbreviated.insert(term);
                size = 1;
            }
            sizes.insert(term, size);
        }
    }

    /// Writes `term`, in parentheses unless it holds together more tightly than `outer`.
    fn operand(&mut self, term: &Term, outer: Option<Level>) -> fmt::Result {
        if let Some(index) = self.abbreviated.get_index_of(term) {
            write!(self.out, "${}", index + 1)
        } else if Some(level(term)) > outer {
            self.term(term)
        } else {
            self.out.write_char('(')?;
            self.term(term)?;
            self.out.write_char(')')
        }
    }

    fn term(&mut self, term: &Term) -> fmt::Result {
        descend(term.height(), || self.notation(term))
    }

    fn notation(&mut self, term: &Term) -> fmt::Result {
        let (symbol, own) = (term.op().symbol(), level(term));
        match (term.op(), term.operands()) {
            (Op::Invalid(error), _) => write!(self.out, "<{error}>"),
            (Op::Number(value), _) => write!(self.out, "{value}"),
            (Op::And, []) => self.out.write_str("true"),
            (Op::Or, []) => self.out.write_str("false"),
            (Op::Add, []) => self.out.write_str("0"),
            (Op::Atoms(atoms), _) => {
                self.out.write_char('{')?;
                for (index, atom) in atoms.iter().enumerate() {
                    write!(self.out, "{}{atom}", if index == 0 { "" } else { ", " })?;
                }
                self.out.write_char('}')
            }
            (_, []) => self.out.write_str(self.variable_names.get(term).map_or(symbol, String::as_str)),
            (Op::Bind(binder), _) => self.binder(*binder, term),
            (Op::IfElse, operands) => {
                ["if ", " then ", " else "].iter().zip(operands).try_for_each(|(word, operand)| {
                    self.out.write_str(word)?;
                    self.operand(operand, Some(own))
                })
            }
            (Op::Label(label), [formula]) => {
                write!(self.out, "{label:?}: ")?;
                self.operand(formula, None)
            }
            (Op::Temporal(Temporal::Prime), [expr]) => {
                self.operand(expr, Some(Level::Tight))?;
                self.out.write_char('\'')
            }
            (op, operands) if own == Level::Leaf => self.call(op, operands),
            (Op::No | Op::Lone | Op::One | Op::Some, [expr]) => {
                write!(self.out, "{symbol} ")?;
                self.operand(expr, Some(own))
            }
            (_, [operand]) if matches!(own, Level::Prefix | Level::Tight) => {
                self.out.write_str(symbol)?;
                self.operand(operand, Some(own))
            }
            _ => self.infix(term),
        }
    }

    fn binder(&mut self, binder: Binder, term: &Term) -> fmt::Result {
        let (opening, closing) = match binder {
            Binder::ForAll(_) => ("all ", ""),
            Binder::Exists(_) => ("some ", ""),
            Binder::Sum => ("sum ", ""),
            Binder::Comprehension => ("{", "}"),
        };
        self.out.write_str(opening)?;
        self.term(&term.operands()[0])?;
        match binder.multiplicity() {
            Multiplicity::One => self.out.write_str(": ")?,
            multiplicity => write!(self.out, ": {multiplicity} ")?,
        }
        self.operand(&term.operands()[1], Some(Level::Binder))?;
        self.out.write_str(" | ")?;
        self.operand(&term.operands()[2], None)?;
        self.out.write_str(closing)
    }

    fn call(&mut self, op: &Op, operands: &[Term]) -> fmt::Result {
        self.out.write_str(op.symbol())?;
        for (index, operand) in operands.iter().enumerate() {
            self.out.write_str(if index == 0 { "(" } else { ", " })?;
            self.operand(operand, None)?;
        }
        if let Op::Wrap { width } | Op::IntToBits { width } = op {
            write!(self.out, ", {width}")?;
        }
        self.out.write_char(')')
    }

    fn infix(&mut self, term: &Term) -> fmt::Result {
        let (symbol, own) = (term.op().symbol(), level(term));
        let space = if own == Level::Join { "" } else { " " };
        let chains = term.sort() != Sort::Formula || matches!(term.op(), Op::And | Op::Or);
        for (index, operand) in term.operands().iter().enumerate() {
            if index > 0 {
                write!(self.out, "{space}{symbol}{space}")?;
            }
            let continues_chain = index == 0 && chains && level(operand) == own && operand.op().symbol() == symbol;
            self.operand(operand, (!continues_chain).then_some(own))?;
        }
        Ok(())
    }
}

impl fmt::Debug for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut printer = Printer::plain(f);
        printer.plan(&self.subterms());
        printer.term(self)?;
        for index in (0..printer.abbreviated.len()).rev() {
            write!(printer.out, "\n  where ${} = ", index + 1)?;
            printer.term(printer.abbreviated[index])?;
        }
        Ok(())
    }
}

/// A buffer that fails once it is full, which ends the printing.
struct Capped(String);

impl Write for Capped {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let room = text.floor_char_boundary(EXCERPT_BYTES - self.0.len());
        self.0.push_str(&text[..room]);
        if room < text.len() { Err(fmt::Error) } else { Ok(()) }
    }
}

impl Term {
    /// The start of the printed term, in backquotes, for an error message.
    pub fn excerpt(&self) -> String {
        let mut printer = Printer::plain(Capped(String::new()));
        let cut = if printer.term(self).is_ok() { "" } else { "..." };
        format!("`{}{cut}`", printer.out.0)
    }
}
