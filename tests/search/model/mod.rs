//! Random sequences of calls on one search, each answer checked against the list of all instances.

mod propositions;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use relfind::{
    Bounds, Cancel, CoreOptions, Diagnosis, Error, Formula, Instance, IntExpr, Proposition, Relation, Result, Search,
    Solver,
};

use crate::common::{Generator, Parts, Random, all_instances, brute_force, for_seeds, note};
use crate::cores::{random_solver, without};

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
    ("select", 2, Model::select),
    ("declare", 1, Model::declare),
    ("pin", 3, Model::pin),
    ("look back", 2, Model::look_back),
    ("litter", 1, Model::litter),
];

/// With all that the levels below it have.
#[derive(Clone)]
struct Level {
    formulas: Vec<Formula>,
    /// Over every relation and flag.
    instances: Vec<Instance>,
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
    /// These only imply their meanings.
    selectors: Vec<Claim>,
    /// Each fresh proposition, with a relation that is empty unless it holds.
    flags: Vec<(Proposition, Relation)>,
    cancel: Cancel,
    /// The progress reports left until the search is cancelled; 0 for never.
    fuse: Arc<AtomicUsize>,
    events: Vec<&'static str>,
}

impl Parts for Model {
    fn random(&mut self) -> &mut Random {
        &mut self.generator.random
    }
}

#[test]
fn long_sequences_agree_with_brute_force() {
    let seen = RefCell::new(BTreeMap::<_, usize>::new());
    for_seeds(400, |seed| {
        let mut model = Model::new(seed);
        (0..25).for_each(|_| _ = model.optional(Model::step));
        model.events.iter().for_each(|&event| *seen.borrow_mut().entry(event).or_default() += 1);
    });
    let seen = seen.into_inner();
    for event in ["sat", "unsat", "stopped", "declared", "listed", "blamed"] {
        assert!(seen.get(event).is_some_and(|&times| times >= 20), "too few of {event}: {seen:?}");
    }
}

/// A long sequence soon names so many atoms that no symmetry is left to lose.
#[test]
fn what_follows_a_solve_that_relied_on_symmetry_agrees_with_brute_force() {
    for_seeds(2000, |seed| {
        let mut model = Model::new(seed);
        let is_assumed = model.random().chance(40);
        for _ in 0..model.random().between(1, 3) {
            model.optional(|model| {
                let fact = model.generator.narrowing_fact();
                match model.random().below(4) {
                    0 | 1 if is_assumed => model.add_selector(fact),
                    2 => model.push().and_then(|()| model.add_formula(fact)),
                    _ => model.add_formula(fact),
                }
                .unwrap();
            });
        }
        if is_assumed {
            let rival = model.generator.formula();
            model.add_selector(rival).unwrap();
            let (selectors, meanings): (Vec<_>, _) = model.selectors.iter().cloned().unzip();
            note("deciding under every selector");
            model.decide_under(&selectors, meanings).unwrap();
            model.optional(Model::decide).transpose().unwrap();
        } else {
            model.solve().unwrap();
        }
        (0..4).for_each(|_| _ = model.optional(Model::step));
        model.pin().unwrap();
    });
}

impl Model {
    fn new(seed: u64) -> Self {
        let mut generator = Generator::with_most_free(seed, 9);
        let (bounds, random) = (generator.bounds().clone(), &mut generator.random);
        let (cancel, fuse) = (Cancel::new(), Arc::new(AtomicUsize::new(0)));
        let (handle, left) = (cancel.clone(), fuse.clone());
        let solver = random_solver(random).cancel_with(&cancel).on_progress(move |_| {
            if left.swap(left.load(Ordering::Relaxed).saturating_sub(1), Ordering::Relaxed) == 1 {
                handle.cancel();
            }
        });
        let missing = random.pick(&[0, 50]);
        let search = solver.search(&part_of(&bounds, |_| !random.chance(missing)));
        note(format_args!("declared at first: {:?}", Vec::from_iter(search.bounds().relations())));
        let levels = vec![Level { formulas: Vec::new(), instances: all_instances(&bounds), has_clauses: false }];
        let (claims, selectors, flags, events) = Default::default();
        Self { generator, search, solver, bounds, levels, claims, selectors, flags, cancel, fuse, events }
    }

    /// Takes a random step, perhaps under a limit, and then solves.
    fn step(&mut self) {
        let random = &mut self.generator.random;
        let &(name, _, step) = random.try_pick(STEPS.iter().flat_map(|step| vec![step; step.1])).unwrap();
        let (limit, solver) = (random.below(16), self.solver.clone());
        note(format_args!("{name}, under limit {limit}"));
        match limit {
            5 => self.cancel.cancel(),
            1 | 2 => self.fuse.store(random.between(1, 4), Ordering::Relaxed),
            3 => self.search.set_limits(&solver.timeout(Duration::from_micros(random.below(100) as u64))),
            4 if self.search.statistics().conflicts > 0 => self.search.set_limits(&solver.conflict_budget(0)),
            _ => {}
        }
        match self.part(step) {
            Err(Error::Stopped(_)) if (1..=5).contains(&limit) => self.events.push("stopped"),
            // The search of sums counts conflicts even where the back end cannot.
            Err(Error::Usage(relfind::Misuse::UncountedConflicts)) if limit == 4 => {}
            result => result.unwrap(),
        }
        self.lift_limits();
        // Not always, so that constraints are also left untranslated across pushes and pops.
        if self.generator.random.chance(60) {
            self.solve().unwrap();
        }
    }

    fn lift_limits(&mut self) {
        self.fuse.store(0, Ordering::Relaxed);
        self.cancel.reset();
        self.search.set_limits(&self.solver);
    }

    fn solve(&mut self) -> Result<()> {
        note("solve");
        let found = self.search.solve()?.decided()?;
        self.expect(found, &[]);
        Ok(())
    }

    fn add(&mut self) -> Result<()> {
        let formula = self.generator.constraint();
        self.add_formula(formula)
    }

    fn add_formula(&mut self, formula: Formula) -> Result<()> {
        // A base without instances would make the rest of the sequence idle.
        if self.levels.len() > 1 || self.can_hold([&formula]) || self.generator.random.chance(3) {
            note(format_args!("at level {}: {formula}", self.levels.len() - 1));
            self.declaring(|search| search.add(&formula))?;
            self.require(formula);
        }
        Ok(())
    }

    fn require(&mut self, formula: Formula) -> &mut Level {
        let level = self.levels.last_mut().unwrap();
        level.instances.retain(|instance| instance.satisfies(&formula).unwrap());
        level.formulas.push(formula);
        level
    }

    fn top(&self) -> &Level {
        self.levels.last().unwrap()
    }

    fn declare(&mut self) -> Result<()> {
        self.search.declare(self.generator.bounds())
    }

    fn push(&mut self) -> Result<()> {
        self.search.push();
        self.levels.push(self.top().clone());
        Ok(())
    }

    fn pop(&mut self) -> Result<()> {
        assert_eq!(self.search.pop().is_ok(), self.levels.len() > 1);
        self.levels.truncate((self.levels.len() - 1).max(1));
        Ok(())
    }

    fn assume(&mut self) -> Result<()> {
        let formula = self.generator.constraint();
        let found = self.declaring(|search| search.solve_assuming(&formula))?.decided()?;
        self.expect(found, &[formula]);
        Ok(())
    }

    /// Leaves behind the many clauses of wide products, in levels that are gone.
    fn litter(&mut self) -> Result<()> {
        self.declare()?;
        let count = IntExpr::sum_of(self.generator.bounds().relations().map(|relation| relation.count()));
        for _ in 0..self.generator.random.between(1, 6) {
            let wide = &count * self.generator.random.between(1 << 29, 1 << 30) + 1;
            self.search.push();
            // No square is 3 more than a multiple of 4.
            let outcome =
                self.search.add(!((&wide * &wide) & 3).equals(3)).and_then(|()| self.search.solve()?.decided());
            self.search.pop()?;
            assert_eq!(outcome?.is_some(), self.can_hold([]));
        }
        Ok(())
    }

    fn enumerate(&mut self) -> Result<()> {
        if self.top().has_clauses {
            assert!(matches!(self.search.instances(), Err(Error::Usage(_))));
        } else {
            let found = self.search.instances()?.collect::<Result<Vec<_>>>()?;
            let expected = brute_force(&self.with([]), self.search.bounds());
            assert!(found.len() == expected.len() && expected.iter().all(|instance| found.contains(instance)));
            self.events.push("listed");
        }
        Ok(())
    }

    fn core(&mut self) -> Result<()> {
        let parts = Vec::from_iter((0..4).map(|_| self.generator.constraint()));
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
        // Reading a proposition may translate it, which a limit would stop.
        self.lift_limits();
        self.events.push(if found.is_some() { "sat" } else { "unsat" });
        let Some(mut instance) = found else {
            return assert!(!self.can_hold(assumed), "wrongly unsatisfiable: {}", self.with(assumed));
        };
        assert!(self.search.bounds().admit(&instance));
        for (fresh, flag) in &self.flags {
            let holds = self.search.holds(*fresh).unwrap();
            instance.set(flag, self.bounds.universe().range(0..usize::from(holds)).unwrap()).unwrap();
        }
        assert_eq!(instance.satisfies(&self.with(assumed)), Ok(true), "{instance}");
        for (proposition, meaning) in &self.claims {
            assert_eq!(self.search.holds(*proposition), instance.satisfies(meaning), "{meaning}\n{instance}");
        }
        for (selector, meaning) in &self.selectors {
            assert!(
                !self.search.holds(*selector).unwrap() || instance.satisfies(meaning).unwrap(),
                "{meaning}\n{instance}"
            );
        }
    }

    fn can_hold<'a>(&'a self, assumed: impl IntoIterator<Item = &'a Formula>) -> bool {
        let formula = Formula::all(assumed);
        self.top().instances.iter().any(|instance| instance.satisfies(&formula).unwrap())
    }

    fn with<'a>(&'a self, assumed: impl IntoIterator<Item = &'a Formula>) -> Formula {
        Formula::all(self.top().formulas.iter().chain(assumed))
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
}

/// The tied integers of `bounds`, and the relations that `keep` accepts.
fn part_of(bounds: &Bounds, mut keep: impl FnMut(&Relation) -> bool) -> Bounds {
    let mut part = Bounds::new(bounds.universe());
    for relation in bounds.relations().filter(|relation| keep(relation)) {
        part.between(relation, bounds.lower(relation).unwrap(), bounds.upper(relation).unwrap()).unwrap();
    }
    part.allow_untied(true);
    for (value, atom) in bounds.integers() {
        part.tie_integer(value.clone(), atom.clone()).unwrap();
    }
    part.allow_untied(true);
    part
}
