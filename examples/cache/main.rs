//! The cache of the DynAlloy papers (Aguirre, Frias, Galeotti and Lopez Pombo): writes and flushes,
//! in any mix, keep each clean cached address in agreement with main memory.

mod model;

use model::{Cache, any_mix};
use relfind::Result;
use relfind::action::{Program, Verdict};

const ELEMENTS: usize = 6;
const ITERATIONS: usize = 4;

fn check(cache: &Cache, program: Program) -> Result<Verdict> {
    Ok(cache.keeps(program).check(&cache.bounds, ITERATIONS)?)
}

fn writes_and_flushes(cache: &Cache) -> Result<Verdict> {
    check(cache, any_mix(&cache.write, &cache.flush))
}

fn careless_writes(cache: &Cache) -> Result<Verdict> {
    check(cache, any_mix(&cache.careless_write, &cache.flush))
}

fn nested_unrolled(cache: &Cache) -> Result<Verdict> {
    check(cache, any_mix(&cache.write, Program::from(&cache.flush).repeat()))
}

fn nested_by_its_triple(cache: &Cache) -> Result<Verdict> {
    let inner = check(cache, Program::from(&cache.flush).repeat())?;
    let Some(proof) = inner.proof() else { return Ok(inner) };
    check(cache, any_mix(&cache.write, proof.as_action("Flush*")))
}

fn by_induction(cache: &Cache) -> Result<Verdict> {
    let step = check(cache, Program::choice([&cache.write, &cache.flush]))?;
    let Some(proof) = step.proof() else { return Ok(step) };
    check(cache, proof.repeated()?.as_action("(SysWrite + Flush)*").into())
}

fn main() -> Result<()> {
    let cache = Cache::new(ELEMENTS)?;
    println!("With up to {ELEMENTS} addresses and data, and {ITERATIONS} iterations, the invariant under");
    println!("(SysWrite + Flush)* {}", writes_and_flushes(&cache)?);
    println!("(SysWrite + Flush*)*, unrolled, {}", nested_unrolled(&cache)?);
    println!("(SysWrite + Flush*)*, with the inner loop's triple, {}", nested_by_its_triple(&cache)?);
    println!("(SysWrite + Flush)*, by induction, {}", by_induction(&cache)?);
    println!("a SysWrite that does not mark {}", careless_writes(&cache)?);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_invariant_holds_up_to_the_bound() -> Result<()> {
        let verdict = writes_and_flushes(&Cache::new(ELEMENTS)?)?;
        let Verdict::HoldsUpToBound(proof) = verdict else { panic!("{verdict}") };
        assert_eq!(proof.cut().expect("a longer run").steps().len(), ITERATIONS + 1);
        Ok(())
    }

    #[test]
    fn the_nested_loop_holds_both_ways() -> Result<()> {
        let cache = Cache::new(3)?;
        assert!(matches!(nested_unrolled(&cache)?, Verdict::HoldsUpToBound(_)));
        assert!(matches!(nested_by_its_triple(&cache)?, Verdict::HoldsUpToBound(_)));
        Ok(())
    }

    #[test]
    fn induction_covers_every_length() -> Result<()> {
        assert!(matches!(by_induction(&Cache::new(ELEMENTS)?)?, Verdict::Holds(_)));
        Ok(())
    }

    #[test]
    fn one_careless_write_breaks_it() -> Result<()> {
        let cache = Cache::new(ELEMENTS)?;
        let Verdict::Fails(run) = careless_writes(&cache)? else { panic!("no counterexample") };
        let [write] = run.steps() else { panic!("{run}") };
        assert_eq!((write.action(), write.arguments().len()), ("SysWrite", 2));
        assert!(run.first().satisfies(&cache.invariant)? && !run.last().satisfies(&cache.invariant)?);
        Ok(())
    }
}
