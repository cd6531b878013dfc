//! Writes a problem so that reading it back gives the same meaning, with extensions only where needed.

use std::hash::{Hash, Hasher};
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
use crate::logic::bounds::{Bound, Bounds, TupleSet};
use crate::logic::syntax::{Relation, Term};

/// The text of a problem, which [`read`](super::read) turns back into one with the same meaning.
///
/// Atoms become `A0`, `A1` and so on, in order, and relations keep their order too. Their own
/// names go into comments. A mistake in the problem, such as an unbound relation, is an error.
pub fn write(problem: &Problem) -> Result<String> {
    let (formula, bounds) = (problem.formula.term(), &problem.bounds);
    formula.validate()?;
    expect_closed(formula)?;
    let width = plain_width(&formula.subterms(), bounds);
    let formula = &standard(formula, bounds.universe(), width.as_ref())?;
    let integers = width.map_or(Integers::Exact, |width| Integers::Wrapping { width: width.bits });
    let names = relation_names(bounds);

    let mut text = options(problem, integers, skolem_depth(formula))?;
    text += &format!("univ: u{}\n", bounds.universe().size());
    for (index, atom) in bounds.universe().atoms().enumerate() {
        let (name, own) = (format!("A{index}"), atom.to_string());
        if name != own {
            text += &format!("// {name} is {}\n", escape(&own));
        }
    }
    relation_bounds(&mut text, bounds, &names)?;
    integer_bounds(&mut text, bounds);
    if !problem.varying.is_empty() {
        let varying = problem.varying.iter().map(|relation| bounds.bound(relation).map(|_| &*names[relation.term()]));
        text += &format!("var: {}\n", varying.collect::<Result<Vec<_>>>()?.join(", "));
    }
    TermWriter { text: &mut text, universe: bounds.universe(), integers, names }.goal(formula)?;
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

/// A tuple set that is hashed by its start alone, since many relations may share a huge one.
#[derive(PartialEq, Eq)]
struct Sampled<'a>(&'a TupleSet);

impl Hash for Sampled<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.indices().flatten().take(32).chain([self.0.len()]).for_each(|word| state.write_usize(word));
    }
}

/// Writes a tuple set that several bounds share once, in a register.
fn relation_bounds(text: &mut String, bounds: &Bounds, names: &HashMap<&Term, String>) -> Result<()> {
    let all: Vec<&Bound> = bounds.relations().map(|relation| bounds.bound(relation)).collect::<Result<_>>()?;
    let sets = all.iter().flat_map(|bound| [&bound.lower, &bound.upper].into_iter().skip(bound.is_exact().into()));
    let (mut seen, mut registers) = (HashSet::default(), HashMap::<Sampled, String>::default());
    for set in sets.filter(|set| set.len() > 1) {
        if !seen.insert(Sampled(set)) && !registers.contains_key(&Sampled(set)) {
            let register = name(["$a", "$p", "$t"], set.arity(), registers.len());
            *text += &format!("{register} := {}\n", tuple_set(set));
            registers.insert(Sampled(set), register);
        }
    }
    let spell = |set| registers.get(&Sampled(set)).cloned().unwrap_or_else(|| tuple_set(set));
    for (relation, bound) in bounds.relations().zip(all) {
        let name = &names[relation.term()];
        *text += &if bound.is_exact() {
            format!("bounds {name}: {}", spell(&bound.upper))
        } else {
            format!("bounds {name}: [{}, {}]", spell(&bound.lower), spell(&bound.upper))
        };
        if name != relation.name() {
            *text += &format!("  // {}", escape(relation.name()));
        }
        text.push('\n');
    }
    Ok(())
}

fn tuple_set(set: &TupleSet) -> String {
    let atoms = Vec::from_iter(set.indices().flatten());
    let rows = atoms.chunks(set.arity());
    if set.len() > 2 {
        let (low, high) = (&atoms[..set.arity()], &atoms[atoms.len() - set.arity()..]);
        let sides = || low.iter().zip(high).map(|(&low, &high)| low..high + 1);
        let is_inside = |row: &[usize]| sides().zip(row).all(|(side, atom)| side.contains(atom));
        if sides().map(|side| side.len()).try_fold(1, usize::checked_mul) == Some(set.len())
            && rows.clone().all(is_inside)
        {
            return format!("{{{} # {}}}", tuple(low), tuple(high));
        }
    }
    format!("{{{}}}", Vec::from_iter(rows.map(tuple)).join(", "))
}

fn tuple(row: &[usize]) -> String {
    let atoms = Vec::from_iter(row.iter().map(|atom| format!("A{atom}"))).join(", ");
    if row.len() == 1 { atoms } else { format!("[{atoms}]") }
}

fn integer_bounds(text: &mut String, bounds: &Bounds) {
    let ties = bounds.integers().filter_map(|(value, atom)| Some((value, bounds.universe().index_of(atom.clone())?)));
    let ties = Vec::from_iter(ties);
    let runs = ties.chunk_by(|(a, _), (b, _)| *a + 1 == **b).map(|run| {
        let sets = Vec::from_iter(run.iter().map(|(_, atom)| format!("{{A{atom}}}")));
        format!("{}: [{}]", run[0].0, sets.join(", "))
    });
    if !ties.is_empty() {
        *text += &format!("int_bounds: {}\n", Vec::from_iter(runs).join(", "));
    }
}
