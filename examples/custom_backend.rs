//! Plugs in a SAT solver from outside the crate: a plain DPLL search, which then colours a map.

use relfind::sat::{Answer, Backend, Failure, Limits, Literal};
use relfind::{Bounds, Formula, Outcome, Relation, Result, Solver, Universe};

#[derive(Default)]
struct Dpll {
    clauses: Vec<Vec<Literal>>,
    /// By variable. One that is unset, or past the end, is false in a model.
    values: Vec<Option<bool>>,
    /// The literals made true, in order.
    trail: Vec<Literal>,
    conflicts: u64,
}

enum Step {
    Satisfied,
    Conflict,
    Decide(Literal),
}

impl Dpll {
    fn known(&self, literal: Literal) -> Option<bool> {
        self.values.get(literal.variable()).copied().flatten().map(|value| value == literal.is_positive())
    }

    fn assign(&mut self, literal: Literal) {
        self.values.resize(self.values.len().max(literal.variable() + 1), None);
        self.values[literal.variable()] = Some(literal.is_positive());
        self.trail.push(literal);
    }

    fn undo_from(&mut self, place: usize) {
        self.trail.drain(place..).for_each(|literal| self.values[literal.variable()] = None);
    }

    /// Assigns the last open literal of each clause, until that changes nothing.
    fn propagate(&mut self) -> Step {
        loop {
            let (assigned, mut step) = (self.trail.len(), Step::Satisfied);
            for index in 0..self.clauses.len() {
                let clause = &self.clauses[index];
                if clause.iter().any(|&literal| self.known(literal) == Some(true)) {
                    continue;
                }
                let mut open = clause.iter().copied().filter(|&literal| self.known(literal).is_none());
                match (open.next(), open.next()) {
                    (None, _) => return Step::Conflict,
                    (Some(last), None) => self.assign(last),
                    (Some(first), Some(_)) => step = Step::Decide(first),
                }
            }
            if self.trail.len() == assigned {
                return step;
            }
        }
    }
}

impl Backend for Dpll {
    fn add_clause(&mut self, clause: &[Literal]) {
        self.clauses.push(clause.to_vec());
    }

    fn solve(&mut self, assumptions: &[Literal], limits: &Limits) -> Result<Answer, Failure> {
        self.undo_from(0);
        for &assumption in assumptions {
            if self.known(assumption) == Some(false) {
                return Ok(Answer::Unsat);
            }
            self.assign(assumption);
        }
        // The places on the trail of the decisions whose other value is still to try.
        let mut decisions = Vec::new();
        let earlier = self.conflicts;
        while limits.interrupt.reason().is_none() && limits.conflicts.is_none_or(|most| self.conflicts - earlier < most)
        {
            match self.propagate() {
                Step::Satisfied => return Ok(Answer::Sat),
                Step::Decide(literal) => {
                    decisions.push(self.trail.len());
                    self.assign(literal);
                }
                Step::Conflict => {
                    self.conflicts += 1;
                    let Some(place) = decisions.pop() else { return Ok(Answer::Unsat) };
                    let decision = self.trail[place];
                    self.undo_from(place);
                    self.assign(!decision);
                }
            }
        }
        Ok(Answer::Unknown)
    }

    fn value(&self, literal: Literal) -> bool {
        self.known(literal).unwrap_or(!literal.is_positive())
    }

    fn conflicts(&self) -> Option<u64> {
        Some(self.conflicts)
    }
}

/// Colours Luxembourg and its neighbours, each of which borders on all the others.
fn colour_with(colours: &[&'static str]) -> Result<Outcome> {
    let countries = ["Belgium", "France", "Germany", "Luxembourg"];
    let universe = Universe::new(countries.iter().chain(colours).copied())?;
    let (land, paint) = (universe.set(countries)?, universe.set(colours.iter().copied())?);
    let (country, colour) = (Relation::unary("Country"), Relation::binary("colour"));
    let mut bounds = Bounds::new(&universe);
    bounds.exactly(&country, &land)?.at_most(&colour, land.product(&paint)?)?;

    let proper: Formula =
        country.forall(|c| c.join(&colour).one() & c.join(&colour).intersection((&country - c).join(&colour)).no());
    Solver::new().backend(Dpll::default).solve(proper, &bounds)
}

fn main() -> Result<()> {
    println!("Three colours: {}", colour_with(&["red", "green", "blue"])?);
    println!("Four colours: {}", colour_with(&["red", "green", "blue", "yellow"])?);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_back_end_conforms() {
        assert_eq!(relfind::sat::conformance::check(Dpll::default), Ok(()));
    }

    #[test]
    fn the_map_needs_four_colours() -> Result<()> {
        assert!(colour_with(&["red", "green", "blue"])?.is_unsat());
        assert!(colour_with(&["red", "green", "blue", "yellow"])?.is_sat());
        Ok(())
    }
}
