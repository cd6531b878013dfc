//! The sections of a problem, in their order: options, universe, bounds, registers and formula.

use std::ops::RangeInclusive;
use std::time::Duration;

use num_bigint::BigInt;

use super::error::{Fault, Offset, Parsed};
use super::expressions::ExpressionParser;
use super::integers::Integers;
use super::lexer::{Lexer, Token};
use super::tuple_sets::SetParser;
use super::{Position, Problem, ReadError};
use crate::control::hash::{HashMap, IndexSet};
use crate::logic::bounds::{Bounds, Universe};
use crate::logic::syntax::Relation;

/// Reads the problems of a text, each when it is asked for.
///
/// The first error is the last item. A text with no problem is an error.
pub fn read(text: &str) -> impl Iterator<Item = Result<Problem, ReadError>> {
    let text = unmarked(text);
    let mut lexer = Lexer::new(text);
    let (mut counted, mut position, mut finished) = (0, Position::START, false);
    let mut locate = move |Offset(offset)| {
        (counted, position) = (offset, position.after(&text[counted..offset]));
        position
    };
    std::iter::from_fn(move || {
        let outcome = (!finished).then(|| problem(&mut lexer))?;
        finished = outcome.is_err() || lexer.token() == Token::End;
        Some(match outcome {
            Ok((problem, solve)) => Ok(Problem { position: Some(locate(solve)), ..problem }),
            Err(Fault(fault)) => {
                let Position { line, column } = locate(fault.0);
                Err(ReadError { line, column, cause: fault.1 })
            }
        })
    })
}

/// Whether a text holds nothing but blanks and comments.
pub fn is_blank(text: &str) -> bool {
    Lexer::new(unmarked(text)).token() == Token::End
}

fn unmarked(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// The options that have an effect. The rest are checked and dropped.
struct Options {
    integers: Integers,
    timeout: Option<Duration>,
    symmetry_breaking: bool,
    delay: Duration,
    steps: Option<RangeInclusive<usize>>,
}

type Relations<'t> = HashMap<&'t str, Relation>;

/// The next problem, and the place of its `solve`.
fn problem(lexer: &mut Lexer) -> Parsed<(Problem, Offset)> {
    let Options { integers, timeout, symmetry_breaking, delay, steps } = options(lexer)?;
    let universe = universe(lexer)?;
    let (mut bounds, mut relations) = (Bounds::new(&universe), Relations::default());
    bounds.allow_untied(true);
    let mut sets = SetParser::new(&universe);
    sets.definitions(lexer)?;
    while lexer.eat("bounds") {
        bound(lexer, &mut sets, &mut relations, &mut bounds)?;
    }
    if lexer.eat("int_bounds") {
        integer_bounds(lexer, &mut sets, integers, &mut bounds)?;
    }
    let budget = std::mem::take(sets.budget());
    let varying = if lexer.eat("var") { varying(lexer, &relations)? } else { Vec::new() };
    let (formula, solve) = ExpressionParser::new(lexer, &bounds, relations, integers, budget).goal()?;
    Ok((Problem { formula, bounds, timeout, symmetry_breaking, delay, steps, varying, position: None }, solve))
}

fn options(lexer: &mut Lexer) -> Parsed<Options> {
    let mut options = Options {
        integers: Integers::Wrapping { width: Integers::DEFAULT_WIDTH },
        timeout: None,
        symmetry_breaking: true,
        delay: Duration::ZERO,
        steps: None,
    };
    let at_least = |lexer: &mut Lexer, least| lexer.number("a number", least..=i32::MAX);
    let duration = |lexer: &mut Lexer| at_least(lexer, i32::MIN).map(|ms| Duration::from_millis(ms.max(0) as u64));
    loop {
        if option(lexer, "solver")? {
            lexer.quoted()?;
            while lexer.eat(",") {
                lexer.quoted()?;
            }
        } else if option(lexer, "flatten")? {
            if !(lexer.eat("true") || lexer.eat("false")) {
                return Err(lexer.expected("`true` or `false`"));
            }
        } else if option(lexer, "sharing")? {
            at_least(lexer, 1)?;
        } else if option(lexer, "skolem_depth")? {
            at_least(lexer, i32::MIN)?;
        } else if option(lexer, "symmetry_breaking")? {
            options.symmetry_breaking = at_least(lexer, 0)? > 0;
        } else if option(lexer, "bit_width")? {
            options.integers = Integers::parse(lexer)?;
        } else if option(lexer, "timeout")? {
            options.timeout = Some(duration(lexer)?).filter(|timeout| !timeout.is_zero());
        } else if option(lexer, "delay")? {
            options.delay = duration(lexer)?;
        } else if option(lexer, "steps")? {
            let least = at_least(lexer, 1)?;
            lexer.expect("..")?;
            options.steps = Some(least as usize..=at_least(lexer, least)? as usize);
        } else {
            return Ok(options);
        }
    }
}

/// Moves past `name:` if it comes next.
fn option(lexer: &mut Lexer, name: &'static str) -> Parsed<bool> {
    if lexer.eat(name) { lexer.expect(":").map(|()| true) } else { Ok(false) }
}

fn universe(lexer: &mut Lexer) -> Parsed<Universe> {
    if !option(lexer, "univ")? {
        return Err(lexer.expected("an option or `univ`"));
    }
    let Token::Atoms { count, start: 0 } = lexer.token() else {
        return Err(lexer.expected("a universe such as `u3`"));
    };
    let universe = lexer.offset().blame(Universe::new((0..count).map(|index| format!("A{index}"))))?;
    lexer.advance();
    Ok(universe)
}

fn bound<'t>(
    lexer: &mut Lexer<'t>,
    sets: &mut SetParser<'t>,
    relations: &mut Relations<'t>,
    bounds: &mut Bounds,
) -> Parsed<()> {
    let mut listed = Vec::new();
    while listed.is_empty() || lexer.eat(",") {
        let Token::Relation { arity } = lexer.token() else {
            return Err(lexer.expected("a relation"));
        };
        let (at, name) = (lexer.offset(), lexer.take());
        let relation = Relation::nary(name, arity);
        if relations.insert(name, relation.clone()).is_some() {
            return Err(at.fault(format!("the relation `{name}` is bounded twice")));
        }
        listed.push((at, relation));
    }
    lexer.expect(":")?;
    let (arity, is_pair) = (listed[0].1.arity(), lexer.eat("["));
    let lower = sets.tuple_set(lexer, arity)?;
    let mut upper = lower.clone();
    if is_pair {
        lexer.expect(",")?;
        upper = sets.tuple_set(lexer, arity)?;
        lexer.expect("]")?;
    }
    if is_pair && !lower.is_empty() {
        // Checking that the lower bound lies within the upper goes through both, for each relation.
        listed.iter().try_for_each(|(at, _)| sets.budget().spend(*at, arity, Some(upper.len())))?;
    }
    listed.iter().try_for_each(|(at, relation)| at.blame(bounds.between(relation, &lower, &upper).map(drop)))
}

fn integer_bounds<'t>(
    lexer: &mut Lexer<'t>,
    sets: &mut SetParser<'t>,
    integers: Integers,
    bounds: &mut Bounds,
) -> Parsed<()> {
    lexer.expect(":")?;
    let mut value = BigInt::ZERO;
    loop {
        if lexer.token() == Token::Number {
            value = integers.number(lexer)?;
            lexer.expect(":")?;
        }
        lexer.expect("[")?;
        let mut more = !lexer.is_at("]");
        while more {
            let (at, set) = (lexer.offset(), sets.tuple_set(lexer, 1)?);
            let (Some(atom), 1) = (set.keys::<String>().next(), set.len()) else {
                return Err(at.fault(format!("the integer {value} needs exactly one atom, not {}", set.len())));
            };
            at.blame(bounds.tie_integer(value.clone(), atom.clone()))?;
            value += 1;
            more = lexer.eat(",");
        }
        lexer.expect("]")?;
        if !lexer.eat(",") {
            return Ok(());
        }
    }
}

fn varying(lexer: &mut Lexer, relations: &Relations) -> Parsed<Vec<Relation>> {
    lexer.expect(":")?;
    let mut varying = IndexSet::default();
    while varying.is_empty() || lexer.eat(",") {
        let relation = matches!(lexer.token(), Token::Relation { .. }).then(|| relations.get(lexer.text()));
        varying.insert(relation.flatten().ok_or_else(|| lexer.expected("a relation that has bounds"))?.clone());
        lexer.advance();
    }
    Ok(varying.into_iter().collect())
}
