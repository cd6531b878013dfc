//! Every question gets the techniques, and a search gives them up or clears up when it must.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use relfind::sat::Cadical;
use relfind::trace::TraceBounds;
use relfind::{
    Bounds, CoreOptions, Error, Expr, Formula, Objective, Relation, Result, Search, Solver, Technique, Variable,
    Verdict,
};

use crate::fixtures::free;

/// That no step of a chain through 30 atoms leads back, which is out of reach unless the chain is laid out.
fn chain() -> (Relation, Formula, Formula, Bounds) {
    let next = Relation::binary("next");
    let leads_back = Expr::univ().exists(|x| x.join(&next).intersection(next.closure().join(x)).some());
    (next.clone(), next.total_order(Expr::univ()), leads_back, free(30, &[&next]))
}

#[test]
fn every_question_refutes_what_a_plain_solve_does_at_once() -> Result<()> {
    let (next, order, leads_back, bounds) = chain();
    let (formula, solver) = (&order & &leads_back, Solver::new().conflict_budget(10));
    assert!(!solver.clone().without(Technique::OrderedBounds).solve(&formula, &bounds)?.is_unsat());

    assert!(solver.solve(&formula, &bounds)?.is_unsat());
    assert_eq!(solver.count(&formula, &bounds)?, 0_u8.into());
    assert_eq!(solver.classes(&formula, &bounds)?.count(), 0);
    assert_eq!(solver.explore(&formula, &bounds).optimal([Objective::least(next.count())])?.proved()?, None);
    assert!(solver.solve_trace(&formula, &TraceBounds::new(&bounds, [], 1..=1)?)?.decided()?.is_none());
    let labelled = order.labelled("order") & next.some().labelled("idle") & leads_back.labelled("back");
    let diagnosis = solver.diagnose(labelled, &bounds, CoreOptions::new())?;
    assert_eq!(Vec::from_iter(diagnosis.core().expect("it is unsatisfiable").labels()), ["order", "back"]);

    let subset = Variable::unary("subset");
    let trivial = Formula::forall([subset.set_of(Expr::univ())], subset.is_in(Expr::univ()));
    assert!(solver.solve(&formula & trivial, &bounds)?.is_unsat());
    let mut search = solver.search(&bounds);
    search.add(&order)?;
    assert!(search.solve_assuming(&leads_back)?.is_unsat());
    Ok(())
}

#[test]
fn a_laid_out_order_gives_way_to_a_named_atom_and_to_a_pop() -> Result<()> {
    let next = Relation::binary("next");
    let backwards = (Expr::atom(3_usize) * Expr::atom(0_usize)).is_in(&next);
    let mut search = Search::new(&free(4, &[&next]));
    search.push();
    search.add(next.total_order(Expr::univ()))?;
    assert!(search.solve()?.is_sat() && search.statistics().used(Technique::OrderedBounds));
    assert!(search.solve_assuming(&backwards)?.is_sat());
    search.pop()?;
    assert!(search.solve_assuming(next.count().equals(16))?.is_sat());
    Ok(())
}

#[test]
fn a_claim_about_one_atom_leaves_out_the_clauses_of_the_others() -> Result<()> {
    let (r, all) = (Relation::ternary("r"), Expr::univ());
    let orders =
        all.forall(|x| x.join(&r).join(x.join(&r)).is_in(x.join(&r)) & x.join(&r).intersection(Expr::iden()).no());
    let two_way = all.exists(|x| x.join(&r).intersection(x.join(&r).transpose()).some());
    let clauses = |solver: Solver| -> Result<usize> {
        let (outcome, statistics) = solver.solve_with_statistics(&orders & &two_way, &free(20, &[&r]))?;
        assert!(outcome.is_unsat());
        Ok(statistics.clauses)
    };
    assert!(clauses(Solver::new())? * 3 < clauses(Solver::new().without(Technique::OnDemand))?);
    Ok(())
}

#[test]
fn a_long_search_stays_small_and_keeps_its_propositions() -> Result<()> {
    let edge = Relation::binary("edge");
    let has = |cell: usize| (Expr::atom(cell % 10) * Expr::atom(cell / 10 % 10)).is_in(&edge);
    let mut search = Solver::new().memory_budget(2 << 20).search(&free(10, &[&edge]));
    search.add(edge.function(Expr::univ(), Expr::univ()))?;
    let (first, second) = (search.proposition(has(0))?, search.tuple(&edge, [0_usize, 1])?);
    let (both, mut most) = (search.all(&[first, second])?, 0);
    for round in 0..6000 {
        search.push();
        search.add((has(round) & has(round / 7)) | (has(round / 101) & !has(round / 13)))?;
        if search.solve()?.is_sat() {
            let instance = search.instance().expect("it was satisfiable");
            assert_eq!(search.holds(first)?, instance.satisfies(&has(0))?);
        }
        search.pop()?;
        most = most.max(search.statistics().variables);
    }
    assert!(most < 1000, "{most} variables");
    assert_eq!([search.decide(&[first])?, search.decide(&[both])?], [Verdict::Sat, Verdict::Unsat]);
    Ok(())
}

#[test]
fn a_popped_level_gives_its_memory_back() -> Result<()> {
    let relations = Vec::from_iter((0..8).map(|_| Relation::binary("r")));
    let solver = Solver::new().without(Technique::SmallScopes).memory_budget(8 << 20);
    let mut search = solver.search(&free(30, &Vec::from_iter(&relations)));
    for relation in &relations {
        assert!(search.solve_assuming(relation.join(relation).is_in(relation) & relation.some())?.is_sat());
    }
    let all = Formula::all(relations.iter().map(|relation| relation.join(relation).is_in(relation)));
    assert!(matches!(search.solve_assuming(all), Err(Error::TooLarge { .. })));
    Ok(())
}

#[test]
fn new_limits_keep_the_back_end() -> Result<()> {
    let (set, made) = (Relation::unary("set"), Arc::new(AtomicUsize::new(0)));
    let (counter, bounds) = (made.clone(), free(4, &[&set]));
    let solver = Solver::new().backend(move || {
        counter.fetch_add(1, Ordering::Relaxed);
        Cadical::default()
    });
    let limits = Solver::new().timeout(Duration::from_secs(600));
    let mut search = solver.search(&bounds);
    search.set_limits(&limits);
    assert!(search.solve_assuming(set.count().equals(2))?.is_sat() && made.swap(0, Ordering::Relaxed) > 0);

    let mut traces = solver.traces(set.count().equals(2), &TraceBounds::new(&bounds, [&set], 1..=2)?)?;
    traces.set_limits(&limits);
    assert!(traces.next_trace()?.is_some() && made.load(Ordering::Relaxed) > 0);
    Ok(())
}

#[test]
fn a_memory_budget_among_new_limits_is_kept() -> Result<()> {
    let r = Relation::binary("r");
    let mut search = Solver::new().without(Technique::SmallScopes).search(&free(30, &[&r]));
    search.add(r.join(&r).is_in(&r))?;
    assert!(search.solve()?.is_sat());
    search.set_limits(&Solver::new().memory_budget(64 << 10));
    assert!(matches!(search.solve(), Err(Error::TooLarge { .. })));
    search.set_limits(&Solver::new().memory_budget(64 << 20));
    assert!(search.solve()?.is_sat());
    Ok(())
}
