//! A first-match rule list, as a firewall has, for tests and benchmarks.

use relfind::{Bounds, Expr, Formula, Relation, Result, Solver, Universe};

use crate::common::Random;

/// The number of values that each field of a packet can take.
const FIELDS: [(&str, usize); 4] = [("source", 64), ("destination", 64), ("port", 32), ("protocol", 4)];

pub struct RuleList {
    bounds: Bounds,
    /// That there is one packet.
    facts: Formula,
    /// For each rule, that it is the first to match.
    fires: Vec<Formula>,
}

impl RuleList {
    /// Each rule accepts an aligned block of values in each field, and some narrow an earlier rule.
    pub fn new(rules: usize) -> Result<Self> {
        let (mut random, universe) = (Random::new(1), Universe::new(0..64_usize)?);
        let (mut bounds, fields) = (Bounds::new(&universe), FIELDS.map(|(name, _)| Relation::unary(name)));
        for (field, (_, values)) in fields.iter().zip(FIELDS) {
            bounds.at_most(field, universe.range(0..values)?)?;
        }
        let (mut matches, mut fires, mut reached) = (Vec::<Formula>::new(), Vec::new(), Formula::from(true));
        for _ in 0..rules {
            let mut tests = Vec::from_iter(fields.iter().zip(FIELDS).map(|(field, (_, values))| {
                let size = values >> random.below(values.ilog2() as usize + 1).max(1);
                let start = random.below(values / size) * size;
                field.is_in(Expr::atoms(start..start + size))
            }));
            if !matches.is_empty() && random.chance(10) {
                tests.truncate(1);
                tests.push(random.pick(&matches));
            }
            let matched = Formula::all(tests);
            fires.push((&reached & &matched).labelled("fires"));
            reached = reached & !&matched;
            matches.push(matched);
        }
        Ok(Self { bounds, facts: Formula::all(fields.iter().map(|field| field.one())), fires })
    }

    /// Whether each rule can ever fire, by one search.
    pub fn ask_incrementally(&self, solver: &Solver) -> Result<Vec<bool>> {
        let mut search = solver.search(&self.bounds);
        search.add(&self.facts)?;
        self.fires.iter().map(|fires| Ok(search.solve_assuming(fires)?.decided()?.is_some())).collect()
    }

    /// The same, by a new solve for each rule, which is given only the rules up to that one.
    pub fn ask_afresh(&self, solver: &Solver) -> Result<Vec<bool>> {
        self.fires
            .iter()
            .map(|fires| Ok(solver.solve(&self.facts & fires, &self.bounds)?.decided()?.is_some()))
            .collect()
    }
}
