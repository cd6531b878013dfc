//! Random sequences of calls on one search, each answer checked against a list of plain formulas.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use relfind::{
    Bounds, Cancel, CoreOptions, Diagnosis, Error, Expr, Formula, Instance, IntExpr, Proposition, Relation, Result,
    Search, Solver, Technique, Verdict,
};

use crate::common::{Generator, brute_force, for_seeds};
use crate::cores::without;
use crate::fixtures::plain_solver;

/// With more optional tuples than this, a fresh solve is the judge in place of brute force.
const MOST_FOR_BRUTE_FORCE: usize = 6;

/// A proposition with its meaning.
type Claim = (Proposition, Formula);
type Step = (&'static str, usize, fn(&mut Model) -> Result<()>);

const STEPS: &[Step] = &[
    ("add", 4, Model::add),
    ("push", 3, Model::push),
    ("pop", 3, Model::pop),
    ("assume", 4, Model::assume),
    ("propose", 5, Model::propose),
    ("clause", 1, Model::clause),
    ("decide", 4, Model::decide),
    ("enumerate", 1, Model::enumerate),
    ("core", 2, Model::core),
];

#[derive(Default)]
struct Level {
    formulas: Vec<Formula>,
    has_clauses: bool,
}

struct Model {
    generator: Generator,
    search: Search,
    solver: Solver,
    /// Every relation, declared to the search or not, and the flags.
    bounds: Bounds,
    levels: Vec<Level>,
    claims: Vec<Claim>,
    /// Each fresh proposition, with a relation that is empty unless it holds.
    flags: Vec<(Proposition, Relation)>,
    cancel: Cancel,
    /// The progress reports left until the search is cancelled; 0 for never.
    fuse: Arc<AtomicUsize>,
    events: Vec<&'static str>,
}

#[test]
fn random_sequences_agree_with_fresh_answers() {
    let seen = RefCell::new(BTreeMap::<_, usize>::new());
    for_seeds(150, |seed| {
        let mut model = Model::new(seed);
        (0..25).for_each(|_| model.step());
        model.events.iter().for_each(|&event| *seen.borrow_mut().entry(event).or_default() += 1);
    });
    let seen = seen.into_inner();
    for event in ["sat", "unsat", "stopped", "declared", "listed", "blamed"] {
        assert!(seen.get(event).is_some_and(|&times| times >= 20), "too few of {event}: {seen:?}");
    }
}

impl Model {
    fn new(seed: u64) -> Self {
        let mut generator = Generator::new(seed);
        let (bounds, random) = (generator.bounds().clone(), &mut generator.random);
        let (cancel, fuse) = (Cancel::new(), Arc::new(AtomicUsize::new(0)));
        let (handle, left) = (cancel.clone(), fuse.clone());
        let solver = if random.chance(20) { plain_solver(|| None) } else { Solver::new() };
        let solver = solver.verify(false).cancel_with(&cancel).on_progress(move |_| {
            if left.swap(left.load(Ordering::Relaxed).saturating_sub(1), Ordering::Relaxed) == 1 {
                handle.cancel();
            }
        });
        let percent = random.pick(&[0, 0, 30]);
        let solver = random.some_of(percent, Technique::ALL.iter().copied()).into_iter().fold(solver, Solver::without);
        let search = solver.search(&part_of(&bounds, |_| random.chance(50)));
        let (levels, claims, flags, events) = (vec![Level::default()], Vec::new(), Vec::new(), Vec::new());
        Self { generator, search, solver, bounds, levels, claims, flags, cancel, fuse, events }
    }

    /// Takes a random step, perhaps under a limit, and then solves.
    fn step(&mut self) {
        let random = &mut self.generator.random;
        let &(name, _, step) = random.try_pick(STEPS.iter().flat_map(|step| vec![step; step.1])).unwrap();
        self.events.push(name);
        let (limit, solver) = (random.below(12), self.solver.clone());
        match limit {
            0 => self.cancel.cancel(),
            1 | 2 => self.fuse.store(random.between(1, 4), Ordering::Relaxed),
            3 => self.search.set_limits(&solver.timeout(Duration::from_micros(random.below(100) as u64))),
            4 if self.search.statistics().conflicts > 0 => self.search.set_limits(&solver.conflict_budget(0)),
            _ => {}
        }
        match step(self) {
            Err(Error::Stopped(_)) if limit <= 4 => self.events.push("stopped"),
            result => result.unwrap(),
        }
        self.fuse.store(0, Ordering::Relaxed);
        self.cancel.reset();
        self.search.set_limits(&self.solver);
        // Not always, so that constraints are also left untranslated across pushes and pops.
        if self.generator.random.chance(60) {
            let found = self.search.solve().unwrap().decided().unwrap();
            self.expect(found, &[]);
        }
    }

    fn add(&mut self) -> Result<()> {
        let formula = self.formula();
        // A base without instances would make the rest of the sequence idle.
        if self.levels.len() > 1 || self.can_hold([&formula]) || self.generator.random.chance(3) {
            self.declaring(|search| search.add(&formula))?;
            self.levels.last_mut().unwrap().formulas.push(formula);
        }
        Ok(())
    }

    fn push(&mut self) -> Result<()> {
        self.search.push();
        self.levels.push(Level::default());
        Ok(())
    }

    fn pop(&mut self) -> Result<()> {
        assert_eq!(self.search.pop().is_ok(), self.levels.len() > 1);
        self.levels.truncate((self.levels.len() - 1).max(1));
        Ok(())
    }

    fn assume(&mut self) -> Result<()> {
        let formula = self.formula();
        let found = self.declaring(|search| search.solve_assuming(&formula))?.decided()?;
        self.expect(found, &[formula]);
        Ok(())
    }

    fn propose(&mut self) -> Result<()> {
        let (parts, meanings) = self.some_claims();
        let claim = match self.generator.random.below(8) {
            0 if self.flags.len() < 2 => {
                let (fresh, flag) = (self.search.fresh(), Relation::unary("flag"));
                self.bounds.at_most(&flag, self.bounds.universe().range(0..1)?)?;
                self.flags.push((fresh, flag.clone()));
                (fresh, flag.some())
            }
            1 => (self.search.all(&parts)?, Formula::all(meanings)),
            2 if !parts.is_empty() => {
                let least = self.generator.random.below(parts.len());
                let count = IntExpr::sum_of(meanings.iter().map(|meaning| meaning.then_int(1, 0)));
                (self.search.tally(&parts, least + 1)?[least], count.gt(least))
            }
            3..6 if let Some((relation, tuple)) = self.some_tuple() => {
                (self.declaring(|search| search.tuple(&relation, &tuple))?, Expr::from(&tuple).is_in(relation))
            }
            _ => {
                let formula = self.generator.first_order_formula();
                (self.declaring(|search| search.proposition(&formula))?, formula)
            }
        };
        self.claims.push(claim);
        Ok(())
    }

    fn clause(&mut self) -> Result<()> {
        let (clause, meanings) = self.some_claims();
        let meaning = Formula::any(meanings);
        if self.levels.len() > 1 || self.can_hold([&meaning]) {
            self.search.add_clause(&clause)?;
            let level = self.levels.last_mut().unwrap();
            level.formulas.push(meaning);
            level.has_clauses = true;
        }
        Ok(())
    }

    fn decide(&mut self) -> Result<()> {
        let (assumed, meanings) = self.some_claims();
        if self.search.decide(&assumed)? == Verdict::Unsat {
            let failed = assumed.iter().zip(meanings).filter(|(proposition, _)| self.search.failed(**proposition));
            let failed = Vec::from_iter(failed.map(|(_, meaning)| meaning));
            self.expect(None, &failed);
        } else {
            let found = self.search.instance().unwrap();
            self.expect(Some(found), &meanings);
        }
        Ok(())
    }

    fn enumerate(&mut self) -> Result<()> {
        if self.levels.iter().any(|level| level.has_clauses) {
            assert!(matches!(self.search.instances(), Err(Error::Usage(_))));
        } else if optional_tuples(self.search.bounds()) <= 8 {
            let found = self.search.instances()?.collect::<Result<Vec<_>>>()?;
            let expected = brute_force(&self.with([]), self.search.bounds());
            assert!(found.len() == expected.len() && expected.iter().all(|instance| found.contains(instance)));
            self.events.push("listed");
        }
        Ok(())
    }

    fn core(&mut self) -> Result<()> {
        let parts = Vec::from_iter((0..4).map(|_| self.formula()));
        match self.declaring(|search| search.diagnose(Formula::all(&parts), CoreOptions::new().minimal(true)))? {
            Diagnosis::Sat(found) => self.expect(Some(found), &parts),
            Diagnosis::Stopped(stop) => return Err(stop.into()),
            Diagnosis::Unsat(core) => {
                let blamed = core.constraints();
                self.expect(None, blamed);
                core.stopped().cloned().map_or(Ok(()), Err)?;
                assert!((0..blamed.len()).all(|index| self.can_hold(without(blamed, index))), "{core}");
                self.events.push("blamed");
            }
        }
        Ok(())
    }

    /// Checks the last call's answer, and the value of every proposition in it.
    fn expect(&mut self, found: Option<Instance>, assumed: &[Formula]) {
        self.events.push(if found.is_some() { "sat" } else { "unsat" });
        let Some(mut instance) = found else {
            return assert!(!self.can_hold(assumed), "{}\n{:?}\n{:?}", self.with(assumed), self.bounds, self.events);
        };
        assert!(self.search.bounds().admit(&instance));
        for (fresh, flag) in &self.flags {
            let holds = self.search.holds(*fresh).unwrap();
            instance.set(flag, self.bounds.universe().range(0..usize::from(holds)).unwrap()).unwrap();
        }
        assert_eq!(instance.satisfies(&self.with(assumed)), Ok(true), "{instance}\n{:?}", self.events);
        for (proposition, meaning) in &self.claims {
            assert_eq!(self.search.holds(*proposition), instance.satisfies(meaning), "{meaning}\n{instance}");
        }
    }

    fn can_hold<'a>(&'a self, assumed: impl IntoIterator<Item = &'a Formula>) -> bool {
        let formula = self.with(assumed);
        if optional_tuples(&self.bounds) <= MOST_FOR_BRUTE_FORCE {
            return !brute_force(&formula, &self.bounds).is_empty();
        }
        Solver::new().symmetry_breaking(false).solve(formula, &self.bounds).unwrap().decided().unwrap().is_some()
    }

    fn with<'a>(&'a self, assumed: impl IntoIterator<Item = &'a Formula>) -> Formula {
        Formula::all(self.levels.iter().flat_map(|level| &level.formulas).chain(assumed))
    }

    /// Declares each relation that `call` turns out to lack, and calls it again.
    fn declaring<T>(&mut self, call: impl Fn(&mut Search) -> Result<T>) -> Result<T> {
        loop {
            match call(&mut self.search) {
                Err(Error::UnboundRelation { relation, .. }) => {
                    assert!(self.search.bounds().relations().all(|known| known.name() != relation));
                    self.search.declare(&part_of(&self.bounds, |it| it.name() == relation))?;
                    self.events.push("declared");
                }
                result => return result,
            }
        }
    }

    fn formula(&mut self) -> Formula {
        match self.generator.random.below(10) {
            0 if let Some((relation, tuple)) = self.some_tuple() => Expr::from(&tuple).is_in(relation),
            0..5 => self.generator.fact(),
            _ => self.generator.formula(),
        }
    }

    fn some_tuple(&mut self) -> Option<(Relation, relfind::Tuple)> {
        let bounds = self.generator.bounds().clone();
        let tuples =
            bounds.relations().flat_map(|it| bounds.upper(it).unwrap().iter().map(|tuple| (it.clone(), tuple)));
        self.generator.random.try_pick(tuples)
    }

    fn some_claims(&mut self) -> (Vec<Proposition>, Vec<Formula>) {
        let random = &mut self.generator.random;
        let chosen = random.some_of(50, self.claims.iter().cloned()).into_iter();
        chosen.map(|(it, meaning)| if random.chance(40) { (!it, !meaning) } else { (it, meaning) }).unzip()
    }
}

/// The tied integers of `bounds`, and the relations that `keep` accepts.
fn part_of(bounds: &Bounds, mut keep: impl FnMut(&Relation) -> bool) -> Bounds {
    let mut part = Bounds::new(bounds.universe());
    for relation in bounds.relations().filter(|relation| keep(relation)) {
        part.between(relation, bounds.lower(relation).unwrap(), bounds.upper(relation).unwrap()).unwrap();
    }
    for (value, atom) in bounds.integers() {
        part.tie_integer(value.clone(), atom.clone()).unwrap();
    }
    part
}

fn optional_tuples(bounds: &Bounds) -> usize {
    bounds.relations().map(|it| bounds.upper(it).unwrap().len() - bounds.lower(it).unwrap().len()).sum()
}
