//! Symmetry, witnesses and misuse in a search that changes.

use relfind::{Bounds, Error, Expr, Formula, Misuse, Relation, Result, Search, Solver, Technique, Variable, Verdict};

use crate::fixtures::free;
use crate::workloads::{RuleList, Style};

#[test]
fn atoms_can_be_named_after_symmetry_was_broken() -> Result<()> {
    for atom in 0..4_usize {
        let (s, late) = (Relation::unary("s"), Relation::unary("late"));
        let broken = || {
            let mut search = Search::new(&free(4, &[&s]));
            search.add(s.one())?;
            assert!(search.solve()?.is_sat() && search.statistics().used(Technique::Symmetry));
            Ok::<_, Error>(search)
        };
        assert!(broken()?.solve_assuming(s.equals(Expr::atom(atom)))?.is_sat());

        let mut search = broken()?;
        let tuple = search.tuple(&s, [atom])?;
        assert_eq!(search.decide(&[tuple])?, Verdict::Sat);
        search.add_clause(&[tuple])?;
        assert!(search.solve()?.is_sat());

        let mut search = broken()?;
        let universe = search.bounds().universe().clone();
        search.declare(Bounds::new(&universe).exactly(&late, universe.set([atom])?)?)?;
        search.add(s.equals(&late))?;
        assert!(search.solve()?.is_sat());
    }
    Ok(())
}

#[test]
fn witnesses_come_and_go_with_their_level() -> Result<()> {
    let (s, x, y) = (Relation::unary("s"), Variable::unary("x"), Variable::unary("y"));
    let outside = Formula::exists([y.one_of(Expr::univ())], !y.is_in(&s));
    let mut search = Search::new(&free(2, &[&s]));
    search.add(Formula::exists([x.one_of(Expr::univ())], x.is_in(&s)))?;
    for atom in [0_usize, 1, 0] {
        search.push();
        search.add(&outside & s.equals(Expr::atom(atom)))?;
        let instance = search.solve()?.decided()?.unwrap();
        assert!(instance.witness(&x).unwrap().contains([atom]) && instance.witness(&y).unwrap().contains([1 - atom]));
        search.pop()?;
        let instance = search.solve()?.decided()?.unwrap();
        assert!(instance.witness(&x).unwrap().is_subset(instance.tuples(&s)?) && instance.witness(&y).is_none());
        assert!(search.solve_assuming(&outside)?.decided()?.unwrap().witness(&y).is_some());
    }
    Ok(())
}

#[test]
fn misuse_is_an_error_and_harms_nothing() -> Result<()> {
    let (s, unbound, subset) = (Relation::unary("s"), Relation::unary("unbound"), Variable::unary("subset"));
    let bounds = free(2, &[&s]);
    let (mut search, universe) = (Search::new(&bounds), bounds.universe());
    let (own, foreign) = (search.fresh(), Search::new(&bounds).fresh());
    let usage = [
        search.pop(),
        search.holds(own).map(drop),
        search.decide(&[foreign]).map(drop),
        search.add_clause(&[foreign]),
        search.all(&[own, foreign]).map(drop),
        search.declare(Bounds::new(universe).exactly(&s, universe.all(1)?)?),
        search.declare(Bounds::new(universe).tie_integer(1, 1_usize)?),
    ];
    let (stranger, redeclared) = (Misuse::ForeignProposition, Misuse::Redeclared { relation: "s".into() });
    let expected = [
        Misuse::NothingToPop,
        Misuse::NoInstance,
        stranger.clone(),
        stranger.clone(),
        stranger,
        redeclared,
        Misuse::LateTie,
    ];
    assert_eq!(usage, expected.map(|misuse| Err(misuse.into())));
    assert!(matches!(search.declare(&free(2, &[&unbound])), Err(Error::ForeignUniverse { .. })));
    assert!(matches!(search.add(s.no() & unbound.some()), Err(Error::UnboundRelation { .. })));
    assert!(matches!(search.add(s.no() & s.closure().some()), Err(Error::Operands { .. })));
    assert!(matches!(search.add(s.no() & subset.some()), Err(Error::EscapedVariable { .. })));
    assert!(matches!(search.tuple(&s, [0_usize, 1]), Err(Error::TupleArity { .. })));
    assert!(matches!(search.tuple(&s, [7_usize]), Err(Error::UnknownAtom { .. })));
    assert!(search.solve_assuming(s.some())?.is_sat() && !search.failed(foreign));
    Ok(())
}

#[test]
fn a_search_finds_the_rules_that_can_never_fire() -> Result<()> {
    let (list, relational) = (RuleList::new(60, Style::Formulas)?, RuleList::new(60, Style::Relations)?);
    let can_fire = list.ask_incrementally(&Solver::new())?;
    assert_eq!(can_fire, list.ask_afresh(&Solver::new())?);
    assert_eq!(can_fire, relational.ask_incrementally(&Solver::new())?);
    assert!(can_fire.contains(&true) && can_fire.contains(&false));
    Ok(())
}
