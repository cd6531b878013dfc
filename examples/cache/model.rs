//! A write-back cache, its two actions and its invariant.

use relfind::action::{Action, Program, Triple};
use relfind::signature::{Model, Set, lone};
use relfind::{Bounds, Expr, Formula, Relation, Result, Variable};

pub struct Cache {
    pub bounds: Bounds,
    pub write: Action,
    /// A write that does not mark its address dirty.
    pub careless_write: Action,
    pub flush: Action,
    /// The declarations, the cache's structure, and that both memories agree at each clean address.
    pub invariant: Formula,
}

impl Cache {
    /// With at most this many addresses, and as many data.
    pub fn new(elements: usize) -> Result<Self> {
        let mut model = Model::new();
        let (address, datum) = (model.set("Address"), model.set("Datum"));
        let [main, cache] = ["main", "cache"].map(|name| model.field(name, &address, lone(&datum)));
        let dirty = model.set(Set::new("dirty").subset_of(&address));
        let addresses = |memory: &Relation| memory.join(Expr::univ());
        model.fact("structure", dirty.is_in(addresses(&cache)) & addresses(&cache).is_in(addresses(&main)));
        model.fact("DirtyInv", (addresses(&cache) - &dirty).forall(|a| a.join(&cache).equals(a.join(&main))));
        let problem = model.problem(elements)?;

        let [a, d, evicted] = ["a", "d", "evicted"].map(Variable::unary);
        let careless_write = Action::new("SysWrite")
            .parameter(a.one_of(addresses(&main)))
            .parameter(d.one_of(&datum))
            .assign(&cache, cache.override_with(&a * &d));
        let write = careless_write.clone().assign(&dirty, &dirty + &a);
        let entries = cache.intersection(&evicted * &datum);
        let flush = Action::new("Flush")
            .parameter(evicted.set_of(addresses(&cache)))
            .assign(&main, main.override_with(&entries))
            .assign(&cache, &cache - &entries)
            .assign(&dirty, &dirty - &evicted);
        Ok(Self { bounds: problem.bounds().clone(), write, careless_write, flush, invariant: problem.formula() })
    }

    /// That `program` keeps the invariant.
    pub fn keeps(&self, program: impl Into<Program>) -> Triple {
        Triple::new(&self.invariant, program, &self.invariant)
    }
}

/// `(a + b)*`.
pub fn any_mix(a: impl Into<Program>, b: impl Into<Program>) -> Program {
    a.into().or(b).repeat()
}
