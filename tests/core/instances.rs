//! What a first instance looks like, beyond being one.

use relfind::{Bounds, Expr, Relation, Result, Universe};

fn free_pairs(relation: &Relation) -> Result<Bounds> {
    let universe = Universe::new(0..4)?;
    let mut bounds = Bounds::new(&universe);
    bounds.at_most(relation, universe.all(2)?)?;
    Ok(bounds)
}

#[cfg(feature = "cadical")]
#[test]
fn tuples_that_nothing_asks_for_stay_out() -> Result<()> {
    let r = Relation::binary("r");
    let instance = relfind::solve(r.some(), &free_pairs(&r)?)?.decided()?.expect("any tuple will do");
    assert_eq!(instance.tuples(&r)?.len(), 1);
    Ok(())
}

#[test]
fn a_denied_predicate_has_no_witness() -> Result<()> {
    let r = Relation::binary("r");
    let not_a_function = !r.function(Expr::univ(), Expr::univ());
    let instance = relfind::solve(not_a_function, &free_pairs(&r)?)?.decided()?.expect("the empty relation is none");
    assert_eq!(instance.witnesses().len(), 0);
    Ok(())
}
