//! An elevator policy (Jackson, ETAPS 2002): a lift may pass up a request only if another takes it on.
//! Is every request then served?
//!
//! The talk leaves some constraints out. Those chosen here are marked "Chosen".

use relfind::trace::{Trace, TraceBounds};
use relfind::{Bounds, Expr, Formula, Relation, Result, Solver, Universe, Variable};

/// The floors, and the most lifts and buttons.
const SCOPE: usize = 3;
const STATES: usize = 8;

struct Building {
    floors: Relation,
    /// From each floor to the one above it.
    up: Relation,
    lifts: Relation,
    buttons: Relation,
    /// Button -> the floor that it asks for.
    floor: Relation,
    /// Lift -> the buttons inside it. The rest are on landings.
    panel: Relation,

    lit: Relation,
    /// The other lifts are falling.
    rising: Relation,
    /// Lift -> Floor.
    at: Relation,
    /// Lift -> Floor.
    approaching: Relation,
    /// Lift -> Button.
    promises: Relation,
}

impl Building {
    fn new() -> Self {
        let [floors, lifts, buttons, lit, rising] = ["Floor", "Lift", "Button", "lit", "rising"].map(Relation::unary);
        let [up, floor, panel, at, approaching, promises] =
            ["up", "floor", "panel", "at", "approaching", "promises"].map(Relation::binary);
        Self { floors, up, lifts, buttons, floor, panel, lit, rising, at, approaching, promises }
    }

    fn bounds(&self) -> Result<TraceBounds> {
        let names = |kind: &'static str| (0..SCOPE).map(move |index| format!("{kind}{index}"));
        let universe = Universe::new(["F", "L", "B"].into_iter().flat_map(names))?;
        let (floors, lifts, buttons) =
            (universe.set(names("F"))?, universe.set(names("L"))?, universe.set(names("B"))?);
        let (places, duties) = (lifts.product(&floors)?, lifts.product(&buttons)?);

        let mut bounds = Bounds::new(&universe);
        bounds
            .exactly(&self.floors, &floors)?
            .exactly(&self.up, universe.pairs(names("F").zip(names("F").skip(1)))?)?;
        bounds.at_most(&self.lifts, &lifts)?.at_most(&self.buttons, &buttons)?;
        bounds.at_most(&self.floor, buttons.product(&floors)?)?.at_most(&self.panel, &duties)?;
        bounds.at_most(&self.lit, buttons)?.at_most(&self.rising, lifts)?.at_most(&self.promises, duties)?;
        bounds.at_most(&self.at, &places)?.at_most(&self.approaching, places)?;
        TraceBounds::new(&bounds, [&self.lit, &self.rising, &self.at, &self.approaching, &self.promises], 1..=STATES)
    }

    fn landing_buttons(&self) -> Expr {
        &self.buttons - self.lifts.join(&self.panel)
    }

    fn position(&self, lift: &Expr) -> Expr {
        lift.join(&self.at + &self.approaching)
    }

    /// From each floor to the next in the lift's direction.
    fn onward(&self, lift: &Expr) -> Expr {
        lift.is_in(&self.rising).then_expr(&self.up, self.up.transpose())
    }

    fn heading_for(&self, lift: &Expr) -> Expr {
        lift.join(&self.approaching) + self.position(lift).join(self.onward(lift).closure())
    }

    /// The buttons that the lift serves in this step: those that it answers to, for the floor that it is at next.
    fn served_by(&self, lift: &Expr) -> Expr {
        self.floor.join(lift.join(self.at.prime())).intersection(self.landing_buttons() + lift.join(&self.panel))
    }

    /// The lit buttons whose floor the lift stops heading for in this step, without serving them.
    fn denied_by(&self, lift: &Expr) -> Expr {
        let given_up = self.heading_for(lift) - self.heading_for(lift).prime();
        self.lit.intersection(self.floor.join(given_up)) - self.served_by(lift)
    }

    fn served(&self) -> Expr {
        self.buttons.filter(|button| self.lifts.exists(|lift| button.is_in(self.served_by(lift))))
    }

    /// No lift jumps a floor or turns between floors.
    fn moves(&self, lift: &Expr) -> Formula {
        let (here, onward) = (self.position(lift), self.onward(lift));
        let stops = lift.join(self.at.prime()).equals(&here);
        let goes_on = lift.join(self.approaching.prime()).equals(here.join(onward.prime()));
        let keeps_direction = lift.is_in(&self.rising).iff(lift.is_in(self.rising.prime()));
        // Chosen: a lift waits at a floor only while no button is lit.
        let leaves = self.lit.no() | !&stops;
        (stops | goes_on & lift.join(self.approaching.prime()).some())
            & lift.join(&self.at).some().then_formula(leaves, keeps_direction)
    }

    fn mechanics(&self) -> Formula {
        let Self { lifts, buttons, lit, .. } = self;
        let layout =
            self.floor.function(buttons, &self.floors) & self.panel.transpose().partial_function(buttons, lifts);
        let state = lit.is_in(buttons)
            & self.rising.is_in(lifts)
            & (&self.at + &self.approaching).function(lifts, &self.floors)
            & self.at.intersection(&self.approaching).no()
            & lifts.forall(|lift| lift.join(&self.approaching).is_in(self.floors.join(self.onward(lift))))
            // Chosen: only lit buttons are promised.
            & self.promises.is_in(lifts * self.landing_buttons().intersection(lit));
        // Chosen: a button goes out exactly when it is served, and others may light at any time.
        let lights = (lit - self.served()).is_in(lit.prime()) & lit.prime().intersection(self.served()).no();
        layout & (state & lights & lifts.forall(|lift| self.moves(lift))).always()
    }

    fn policy(&self) -> Formula {
        let promised = self.lifts.join(&self.promises);
        let obeyed = self.lifts.forall(|lift| {
            let denied = self.denied_by(lift);
            denied.intersection(lift.join(&self.promises + &self.panel)).no()
                & (denied.intersection(self.landing_buttons()) - &promised).is_in(self.served() + promised.prime())
        });
        // Chosen: until a promised button is served, some lift promises it, though maybe another one.
        (obeyed & (&promised - self.served()).is_in(promised.prime())).always()
    }

    /// The repair: a promise stays with the lift that made it.
    fn promises_bind(&self) -> Formula {
        (&self.promises - &self.lifts * self.served()).is_in(self.promises.prime()).always()
    }

    fn denial(&self) -> Formula {
        let denies = self.lifts.exists(|lift| self.denied_by(lift).intersection(self.landing_buttons()).some());
        self.mechanics() & self.policy() & self.lifts.count().equals(2) & denies.eventually()
    }

    /// A trace in which `button` is lit at first and never reset, in spite of the policy and `extra`.
    fn neglect(&self, button: &Variable, extra: impl Into<Formula>) -> Result<Option<Trace>> {
        let is_reset = Formula::forall([button.one_of(&self.lit)], (!button.is_in(&self.lit)).eventually());
        Solver::new().check_trace(is_reset, self.mechanics() & self.policy() & extra, &self.bounds()?)?.decided()
    }

    /// Each state as a shaft, with the lit buttons and the lifts by floor.
    fn draw(&self, trace: &Trace) -> Result<String> {
        let mut picture = String::new();
        for time in 0..trace.states().len() {
            let names = |expr: Expr| trace.tuples(&expr, time).map(|set| Vec::from_iter(set.keys::<String>().cloned()));
            picture += &format!("state {time}\n");
            for name in names((&self.floors).into())?.into_iter().rev() {
                let floor = Expr::atom(name.clone());
                let mut row =
                    format!("  {name} {:9}|", names(self.floor.join(&floor).intersection(&self.lit))?.join(" "));
                for (place, relation) in [("here", &self.at), ("approaching", &self.approaching)] {
                    for name in names(relation.join(&floor))? {
                        let lift = Expr::atom(name.clone());
                        let direction =
                            if trace.holds(&lift.is_in(&self.rising), time)? { "rising" } else { "falling" };
                        let promises =
                            names(lift.join(&self.promises))?.into_iter().map(|name| format!(", promises {name}"));
                        row += &format!(" {name} ({place}, {direction}{})", String::from_iter(promises));
                    }
                }
                picture += &(row + "\n");
            }
        }
        Ok(picture + &format!("back to state {}\n", trace.loop_state()))
    }
}

fn main() -> Result<()> {
    let (building, button) = (Building::new(), Variable::unary("button"));
    let some_lift = building.lifts.some();
    for (question, answer) in [
        (
            "Can one of two lifts deny a request?",
            Solver::new().solve_trace(building.denial(), &building.bounds()?)?.decided()?,
        ),
        ("Can a button stay lit for ever?", building.neglect(&button, true)?),
        ("Even if there is a lift?", building.neglect(&button, &some_lift)?),
        ("Even if no promise is passed on?", building.neglect(&button, some_lift & building.promises_bind())?),
    ] {
        match answer {
            Some(trace) => println!("{question} Yes:\n{}", building.draw(&trace)?),
            None => println!("{question} Not within {STATES} states."),
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_of_two_lifts_can_deny_a_request() -> Result<()> {
        let building = Building::new();
        let trace = Solver::new().solve_trace(building.denial(), &building.bounds()?)?.decided()?.expect("a denial");
        assert_eq!(trace.state(0).tuples(&building.lifts)?.len(), 2);
        assert_eq!(building.draw(&trace)?.matches(" (").count(), 2 * trace.states().len());
        Ok(())
    }

    #[test]
    fn the_shortest_neglect_has_no_lifts() -> Result<()> {
        let building = Building::new();
        let trace = building.neglect(&Variable::unary("button"), true)?.expect("a counterexample");
        assert_eq!(trace.states().len(), 1);
        assert!(trace.holds(&building.lifts.no(), 0)?);
        Ok(())
    }

    #[test]
    fn with_lifts_a_promise_passes_between_them_and_is_never_kept() -> Result<()> {
        let (building, button) = (Building::new(), Variable::unary("button"));
        let trace = building.neglect(&button, building.lifts.some())?.expect("a counterexample");
        let culprit = Expr::atoms(trace.witness(&button).expect("a witness").keys::<String>().cloned());
        let holders = building.promises.join(&culprit);
        assert!(
            trace.holds(
                &(culprit.is_in(&building.lit).always() & (&holders - holders.prime()).some().eventually()),
                0
            )?
        );
        Ok(())
    }

    #[test]
    fn binding_promises_get_every_request_served() -> Result<()> {
        let building = Building::new();
        let repair = building.lifts.some() & building.promises_bind();
        assert_eq!(building.neglect(&Variable::unary("button"), &repair)?, None);
        let still_denies = Solver::new().solve_trace(building.denial() & repair, &building.bounds()?)?;
        assert!(still_denies.decided()?.is_some());
        Ok(())
    }
}
