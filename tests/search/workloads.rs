//! A first-match rule list, as a firewall has, for tests and benchmarks.

use std::ops::Range;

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

/// How a list is put to the solver.
#[derive(Clone, Copy, Debug)]
pub enum Style {
    /// A formula for each rule, so that a question holds only the rules up to the one asked about.
    Formulas,
    /// Exact relations from rules to values and to the next rule, so that a question holds the whole list.
    Relations,
}

/// The values that a rule accepts in each field.
type Rule = [Range<usize>; 4];

/// Each rule accepts an aligned block in each field, and some narrow an earlier rule.
fn generate(count: usize) -> Vec<Rule> {
    let (mut random, mut rules) = (Random::new(1), Vec::<Rule>::new());
    for _ in 0..count {
        let mut rule = FIELDS.map(|(_, values)| {
            let size = values >> random.below(values.ilog2() as usize + 1).max(1);
            let start = random.below(values / size) * size;
            start..start + size
        });
        if !rules.is_empty() && random.chance(10) {
            rule = random.pick(&rules);
            rule[0].end = rule[0].start + rule[0].len().div_ceil(2);
        }
        rules.push(rule);
    }
    rules
}

impl RuleList {
    pub fn new(count: usize, style: Style) -> Result<Self> {
        const VALUES: usize = 64;
        let (rules, universe) = (generate(count), Universe::new(0..VALUES + count)?);
        let (mut bounds, fields) = (Bounds::new(&universe), FIELDS.map(|(name, _)| Relation::unary(name)));
        for (field, (_, values)) in fields.iter().zip(FIELDS) {
            bounds.at_most(field, universe.range(0..values)?)?;
        }
        let fires = match style {
            Style::Formulas => {
                let mut reached = Formula::from(true);
                Vec::from_iter(rules.iter().map(|rule| {
                    let matched = Formula::all(
                        fields.iter().zip(rule).map(|(field, block)| field.is_in(Expr::atoms(block.clone()))),
                    );
                    let fires = (&reached & &matched).labelled("fires");
                    reached = &reached & !matched;
                    fires
                }))
            }
            Style::Relations => {
                let (atoms, mut matched) = (VALUES..VALUES + count, Expr::univ());
                for (index, field) in fields.iter().enumerate() {
                    let accepts = Relation::binary("accepts");
                    let pairs = atoms
                        .clone()
                        .zip(&rules)
                        .flat_map(|(atom, rule)| rule[index].clone().map(move |value| (atom, value)));
                    bounds.exactly(&accepts, universe.pairs(pairs)?)?;
                    matched = matched.intersection(accepts.join(field));
                }
                let next = Relation::binary("next");
                bounds.exactly(&next, universe.pairs(atoms.clone().zip(atoms.clone().skip(1)))?)?;
                let first = &matched - matched.join(next.closure());
                atoms.map(|rule| Expr::atom(rule).is_in(&first)).collect()
            }
        };
        Ok(Self { bounds, facts: Formula::all(fields.iter().map(|field| field.one())), fires })
    }

    /// Whether each rule can ever fire, by one search.
    pub fn ask_incrementally(&self, solver: &Solver) -> Result<Vec<bool>> {
        let mut search = solver.search(&self.bounds);
        search.add(&self.facts)?;
        self.fires.iter().map(|fires| Ok(search.solve_assuming(fires)?.decided()?.is_some())).collect()
    }

    /// The same, by a new solve for each rule.
    pub fn ask_afresh(&self, solver: &Solver) -> Result<Vec<bool>> {
        self.fires
            .iter()
            .map(|fires| Ok(solver.solve(&self.facts & fires, &self.bounds)?.decided()?.is_some()))
            .collect()
    }
}
