//! Writes a problem so that reading it back gives the same meaning, with extensions only where needed.

use std::time::Duration;

use super::Problem;
use super::escape::escape;
use super::integers::Integers;
use super::lexer::{Lexer, Token};
use super::plain_width::plain_width;
use super::standard::{skolem_depth, standard};
use super::term_writer::{TermWriter, name};
use crate::control::error::{Error, Misuse, Result};
use crate::control::hash::{HashMap, HashSet};
use crate::logic::bounds::{AtomId, Bounds, Rows};
use crate::logic::syntax::{Relation, Term};

/// The text of a problem, which [`read`](super::read) turns back into one with the same meaning.
///
/// Atoms become `A0`, `A1` and so on, in order, and relations keep their order too. Their own
/// names go into comments. A mistake in the problem, such as an unbound relation, is an error.
pub fn write(problem: &Problem) -> Result<String> {
    let (formula, bounds) = (&problem.formula.0, &problem.bounds);
    formula.validate()?;
    expect_closed(formula)?;
    let subterms = formula.subterms();
    let width = plain_width(&subterms, bounds);
    let formula = &standard(formula, &subterms, bounds.universe(), width.as_ref())?;
    let integers = width.map_or(Integers::Exact, |width| Integers::Wrapping { width: width.bits });
    let subterms = formula.subterms();
    let names = relation_names(bounds);

    let mut text = options(problem, integers, skolem_depth(&subterms))?;
    text += &format!("univ: u{}\n", bounds.universe().size());
    for (index, atom) in bounds.universe().atoms().enumerate() {
        let (name, own) = (format!("A{index}"), atom.to_string());
        if name != own {
            text += &format!("// {name} is {}\n", escape(&own));
        }
    }
    relation_bounds(&mut text, bounds, &names);
    integer_bounds(&mut text, bounds);
    if !problem.varying.is_empty() {
        let varying =
            problem.varying.iter().map(|relation| bounds.position(relation).map(|_| &*names[relation.term()]));
        text += &format!("var: {}\n", varying.collect::<Result<Vec<_>>>()?.join(", "));
    }
    TermWriter { text: &mut text, universe: bounds.universe(), integers, names }.goal(formula, &subterms)?;
    Ok(text)
}

fn expect_closed(formula: &Term) -> Result<()> {
    match formula.free_variables()?.first() {
        Some(free) => Err(Error::EscapedVariable { variable: free.name().to_owned(), within: formula.excerpt() }),
        None => Ok(()),
    }
}

fn options(problem: &Problem, integers: Integers, skolem_depth: usize) -> Result<String> {
    const MOST: usize = i32::MAX as usize;
    let milliseconds = |duration: Duration| duration.as_nanos().div_ceil(1_000_000).clamp(1, MOST as u128);
    // Kodkodi itself accepts other options only after this one.
    let mut text = String::from("solver: \"DefaultSAT4J\"\n");
    text += &match integers {
        Integers::Wrapping { width } => format!("bit_width: {width}\n"),
        Integers::Exact => "bit_width: exact\n".into(),
    };
    if skolem_depth > 0 {
        text += &format!("skolem_depth: {skolem_depth}\n");
    }
    if !problem.symmetry_breaking {
        text += "symmetry_breaking: 0\n";
    }
    if let Some(timeout) = problem.timeout {
        text += &format!("timeout: {}\n", milliseconds(timeout));
    }
    if !problem.delay.is_zero() {
        text += &format!("delay: {}\n", milliseconds(problem.delay));
    }
    if let Some(steps) = &problem.steps {
        let (least, most) = (*steps.start(), *steps.end());
        if least == 0 || least > most || most > MOST {
            return Err(Misuse::UnwritableSteps { steps: steps.clone(), most: MOST }.into());
        }
        text += &format!("steps: {least} .. {most}\n");
    }
    Ok(text)
}

/// The relations' own names if the format allows them all, and otherwise new ones.
fn relation_names(bounds: &Bounds) -> HashMap<&Term, String> {
    let mut taken = HashSet::default();
    let is_allowed = |relation: &Relation| {
        let lexer = Lexer::new(relation.name());
        lexer.token() == Token::Relation { arity: relation.arity() } && lexer.text() == relation.name()
    };
    let keep = bounds.relations().all(|relation| is_allowed(relation) && taken.insert(relation.name()));
    let named = bounds.relations().enumerate().map(|(index, relation)| {
        (relation.term(), if keep { relation.name().into() } else { name(["s", "r", "m"], relation.arity(), index) })
    });
    named.collect()
}

/// Writes a tuple set that several bounds share once, in a register.
fn relation_bounds(text: &mut String, bounds: &Bounds, names: &HashMap<&Term, String>) {
    let sets =
        bounds.relations.values().map(|bound| [&bound.lower, &bound.upper][usize::from(bound.is_exact())..].to_vec());
    let sets: Vec<_> = sets.collect();
    let mut seen = HashSet::default();
    let mut registers: HashMap<*const Rows, String> = HashMap::default();
    for rows in sets.iter().flatten().map(|set| set.rows()).filter(|rows| !rows.is_empty()) {
        if !seen.insert(&raw const *rows) && !registers.contains_key(&&raw const *rows) {
            let register = name(["$a", "$p", "$t"], rows.arity(), registers.len());
            *text += &format!("{register} := {}\n", tuple_set(rows));
            registers.insert(rows, register);
        }
    }
    let spell = |rows: &Rows| registers.get(&&raw const *rows).cloned().unwrap_or_else(|| tuple_set(rows));
    for (relation, sets) in bounds.relations().zip(sets) {
        let name = &names[relation.term()];
        *text += &match sets[..] {
            [lower, upper] => format!("bounds {name}: [{}, {}]", spell(lower.rows()), spell(upper.rows())),
            _ => format!("bounds {name}: {}", spell(sets[0].rows())),
        };
        if name != relation.name() {
            *text += &format!("  // {}", escape(relation.name()));
        }
        text.push('\n');
    }
}

fn tuple_set(rows: &Rows) -> String {
    if rows.len() > 2 {
        let (first, last) = (rows.row(0), rows.row(rows.len() - 1));
        if fills_box(rows, first, last) {
            return format!("{{{} # {}}}", tuple(first), tuple(last));
        }
    }
    format!("{{{}}}", Vec::from_iter(rows.iter().map(tuple)).join(", "))
}

fn fills_box(rows: &Rows, low: &[AtomId], high: &[AtomId]) -> bool {
    let mut sides = low.iter().zip(high).map(|(low, high)| (low.index()..high.index() + 1).len());
    let is_inside = |row: &[AtomId]| (0..row.len()).all(|column| (low[column]..=high[column]).contains(&row[column]));
    sides.try_fold(1, usize::checked_mul) == Some(rows.len()) && rows.iter().all(is_inside)
}

fn tuple(row: &[AtomId]) -> String {
    let atoms = Vec::from_iter(row.iter().map(|atom| format!("A{}", atom.index()))).join(", ");
    if row.len() == 1 { atoms } else { format!("[{atoms}]") }
}

fn integer_bounds(text: &mut String, bounds: &Bounds) {
    let ties = Vec::from_iter(bounds.integers.iter());
    let runs = ties.chunk_by(|(a, _), (b, _)| *a + 1 == **b).map(|run| {
        let sets = Vec::from_iter(run.iter().map(|(_, atom)| format!("{{A{}}}", atom.index())));
        format!("{}: [{}]", run[0].0, sets.join(", "))
    });
    if !ties.is_empty() {
        *text += &format!("int_bounds: {}\n", Vec::from_iter(runs).join(", "));
    }
}
