//! Synthesises the maximum of three integers from comparisons: there is a program such that, for all
//! inputs, its result is the greatest of them.
//!
//! A program is a list of steps `if left <= right { then } else { otherwise }`, whose operands are
//! inputs or earlier steps.

use relfind::{Bounds, Expr, Formula, Instance, IntExpr, Relation, Result, Universe, Variable};

const INPUTS: [&str; 3] = ["x", "y", "z"];
/// The inputs range over the integers of eight bits, each a set of these atoms.
const BITS: [(&str, i32); 8] =
    [("b0", 1), ("b1", 2), ("b2", 4), ("b3", 8), ("b4", 16), ("b5", 32), ("b6", 64), ("b7", -128)];

/// The four operands of a step, each as a position among the inputs and then the steps.
type Step = [usize; 4];

fn name(position: usize) -> String {
    INPUTS.get(position).map_or_else(|| format!("t{}", position - INPUTS.len()), |input| input.to_string())
}

/// A program of this many steps whose last is the maximum, if there is one.
fn synthesise(length: usize) -> Result<Option<Vec<Step>>> {
    let positions = INPUTS.len() + length;
    let universe = Universe::new((0..positions).map(name).chain(BITS.map(|(bit, _)| bit.to_string())))?;
    let mut bounds = Bounds::new(&universe);
    for (bit, weight) in BITS {
        bounds.tie_integer(weight, bit)?;
    }
    let inputs = INPUTS.map(Variable::unary);
    let mut values = Vec::from_iter(inputs.iter().map(Expr::from));
    let mut steps = Vec::new();
    for position in INPUTS.len()..positions {
        let operands = ["left", "right", "then", "otherwise"].map(Relation::unary);
        for operand in &operands {
            bounds.at_most(operand, universe.range(0..position)?)?;
        }
        let table = values.iter().enumerate().map(|(earlier, value)| Expr::atom(name(earlier)) * value);
        let table = Expr::union_of(2, table);
        let [left, right, then, otherwise] = operands.each_ref().map(|operand| operand.join(&table));
        values.push(left.sum().le(right.sum()).then_expr(then, otherwise));
        steps.push(operands);
    }

    let result: IntExpr = values[positions - 1].sum();
    let is_maximum = Formula::all(inputs.iter().map(|input| result.ge(input.sum())))
        & Formula::any(inputs.iter().map(|input| result.equals(input.sum())));
    let correct = Formula::forall(inputs.iter().map(|input| input.set_of(Expr::ints())), is_maximum);
    let well_formed = Formula::all(steps.iter().flatten().map(|operand| operand.one()));
    let found = relfind::solve(well_formed & correct, &bounds)?.decided()?;
    found.map(|instance| steps.iter().map(|operands| read_step(operands, &instance)).collect()).transpose()
}

fn read_step(operands: &[Relation; 4], instance: &Instance) -> Result<Step> {
    let mut step = Step::default();
    for (position, operand) in step.iter_mut().zip(operands) {
        let chosen = instance.tuples(operand)?.iter().find_map(|tuple| tuple.indices().next());
        *position = chosen.expect("each operand is one atom");
    }
    Ok(step)
}

fn main() -> Result<()> {
    for length in 1.. {
        let Some(program) = synthesise(length)? else {
            println!("no program of length {length}");
            continue;
        };
        for (step, position) in program.into_iter().zip(INPUTS.len()..) {
            let [left, right, then, otherwise] = step.map(name);
            println!("let {} = if {left} <= {right} {{ {then} }} else {{ {otherwise} }};", name(position));
        }
        break;
    }
    Ok(())
}

#[test]
fn two_steps_compute_the_maximum_and_one_cannot() -> Result<()> {
    assert_eq!(synthesise(1)?, None);
    let program = synthesise(2)?.expect("two comparisons suffice");
    // These inputs stand in every order, ties too.
    for inputs in (0..27).map(|code| [code % 3, code / 3 % 3, code / 9]) {
        let mut values = inputs.to_vec();
        for &[left, right, then, otherwise] in &program {
            values.push(values[if values[left] <= values[right] { then } else { otherwise }]);
        }
        assert_eq!(values.last(), inputs.iter().max());
    }
    Ok(())
}
