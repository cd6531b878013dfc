//! What a search keeps from one call never misleads or slows the next.

use relfind::sat::{Answer, Backend, Cadical, Failure, Limits, Literal};
use relfind::{
    Cancel, CoreOptions, Error, Expr, Formula, Relation, Result, Search, Solver, Technique, Variable, Verdict,
};

use crate::fixtures::free;

/// That `set` holds every atom, said by a quantifier over sets.
fn is_full(set: &Relation) -> Formula {
    let subset = Variable::unary("subset");
    Formula::forall([subset.set_of(Expr::univ())], subset.is_in(set))
}

#[test]
fn one_diagnosis_does_not_narrow_the_next() -> Result<()> {
    let next = Relation::binary("next");
    let mut search = Search::new(&free(3, &[&next]));
    assert!(search.diagnose(next.total_order(Expr::univ()), CoreOptions::new())?.is_sat());
    assert!(search.statistics().used(Technique::OrderedBounds));
    assert!(search.diagnose(next.count().equals(9), CoreOptions::new())?.is_sat());
    Ok(())
}

#[test]
fn a_later_formula_may_read_the_cells_that_were_left_empty() -> Result<()> {
    let (domain, range, f) = (Relation::unary("domain"), Relation::unary("range"), Relation::binary("f"));
    let mut search = Search::new(&free(3, &[&domain, &range, &f]));
    search.add(domain.forall(|x| x.join(&f).one() & x.join(&f).is_in(&range)))?;
    assert!(search.solve()?.is_sat() && search.statistics().used(Technique::UnusedCells));
    assert!(search.solve_assuming(!f.is_in(domain.product(&range)))?.is_sat());
    Ok(())
}

#[test]
fn a_refuted_smaller_scope_leaves_no_failed_assumption() -> Result<()> {
    let set = Relation::unary("set");
    let mut search = Search::new(&free(16, &[&set]));
    let many = search.selector(set.count().equals(9))?;
    assert!(search.decide(&[many])?.is_sat() && search.statistics().used(Technique::SmallScopes));
    assert!(!search.failed(many));
    Ok(())
}

#[test]
fn a_set_quantifier_outlives_a_question_that_lowered_it_again() -> Result<()> {
    let set = Relation::unary("set");
    let mut search = Search::new(&free(3, &[&set]));
    let (full, empty) = (search.proposition(is_full(&set))?, search.proposition(set.no())?);
    search.set_limits(&Solver::new().memory_budget(64 << 20));
    assert!(search.diagnose(set.some(), CoreOptions::new())?.is_sat());
    assert_eq!(search.decide(&[full, empty])?, Verdict::Unsat);
    Ok(())
}

#[test]
fn a_late_selector_of_a_set_quantifier_implies_its_formula() -> Result<()> {
    let set = Relation::unary("set");
    let mut search = Search::new(&free(3, &[&set]));
    assert!(search.solve_assuming(set.equals(Expr::univ()))?.is_sat());
    let false_here = search.selector(is_full(&set).iff(set.no()))?;
    assert!(!search.holds(false_here)?);
    Ok(())
}

#[test]
fn a_refuted_assumption_does_not_decide_members() -> Result<()> {
    let (f, all) = (Relation::binary("f"), Expr::univ());
    let mut search = Solver::new().eager().search(&free(3, &[&f]));
    let pairs_up = all.forall(|x| x.join(&f).join(&f).equals(x) & !x.join(&f).equals(x));
    let impossible = search.selector(f.function(&all, &all) & pairs_up)?;
    assert!(search.decide(&[impossible])?.is_unsat() && search.statistics().used(Technique::Tables));
    let members = search.members(all.filter(|x| all.forall(|y| x.product(y).is_in(&f) | y.join(&f).one())))?;
    assert_eq!(members.len(), 3);
    assert!(search.decide(&[!members[0].1])?.is_sat());
    Ok(())
}

/// CaDiCaL, which cancels the search when it refutes.
struct Cancelling(Cadical, Cancel);

impl Backend for Cancelling {
    fn add_clause(&mut self, clause: &[Literal]) {
        self.0.add_clause(clause);
    }

    fn solve(&mut self, assumptions: &[Literal], limits: &Limits) -> Result<Answer, Failure> {
        let answer = self.0.solve(assumptions, limits)?;
        if answer == Answer::Unsat {
            self.1.cancel();
        }
        Ok(answer)
    }

    fn value(&self, literal: Literal) -> bool {
        self.0.value(literal)
    }

    fn conflicts(&self) -> Option<u64> {
        self.0.conflicts()
    }
}

#[test]
fn witnesses_and_the_predicate_agree_after_a_stop_between_translations() -> Result<()> {
    let (left, right, cancel) = (Relation::unary("left"), Relation::unary("right"), Cancel::new());
    let handle = cancel.clone();
    let solver = Solver::new().backend(move || Cancelling(Cadical::default(), handle.clone()));
    let mut search = solver.cancel_with(&cancel).search(&free(8, &[&left, &right]));
    // It takes three atoms, which the smaller scope lacks.
    let (both, one_only) = (left.intersection(&right), [left.difference(&right), right.difference(&left)]);
    search.add(both.some() & one_only[0].some() & one_only[1].some())?;
    search.add(Expr::univ().exists(|x| !x.is_in(&left) & !x.is_in(&right)))?;
    assert!(search.solve()?.stopped().is_some());
    search.set_limits(&Solver::new());
    let named = search.tuple(&left, [7_usize])?;
    assert!(search.decide(&[named])?.is_sat());
    assert!(search.solve()?.is_sat());
    Ok(())
}

#[test]
fn a_refused_formula_gives_its_memory_back() -> Result<()> {
    let set = Relation::unary("set");
    let mut search = Solver::new().memory_budget(1 << 20).search(&free(3, &[&set]));
    search.add(Formula::all((10..200).map(|size| set.count().lt(size))))?;
    assert!(search.solve()?.is_sat());
    let huge = Formula::any((0..20_000).map(|size| set.count().equals(size)));
    assert!(matches!(search.add(huge), Err(Error::TooLarge { .. })));
    let some = search.proposition(set.some())?;
    assert!(search.decide(&[some])?.is_sat());
    Ok(())
}

#[test]
fn rounds_of_every_kind_stay_small() -> Result<()> {
    let set = Relation::unary("set");
    let rounds: [fn(&mut Search, Formula) -> Result<bool>; 3] = [
        |search, formula| search.selector(formula).and_then(|it| Ok(search.decide(&[it])?.is_sat())),
        |search, formula| Ok(search.diagnose(formula, CoreOptions::new())?.is_sat()),
        |search, formula| Ok(search.explore().assuming(formula).minimal()?.decided()?.is_some()),
    ];
    for round in rounds {
        let mut search = Solver::new().memory_budget(4 << 20).search(&free(3, &[&set]));
        for size in 0..1500 {
            assert_eq!(round(&mut search, is_full(&set) & set.count().lt(size))?, size > 3);
        }
    }
    Ok(())
}
