//! Solvers that go without some techniques. No answer may depend on which.

use relfind::{Solver, Technique};

use super::{Parts, Random, note};

/// Verification is off, so that a property sees what a release build would return.
pub fn solver_without(off: &[Technique]) -> Solver {
    off.iter().copied().fold(Solver::new().verify(false), Solver::without)
}

impl Random {
    /// Often none, and sometimes all. Shrinks to those that a failure needs.
    pub fn techniques_off(&mut self) -> Vec<Technique> {
        let off = self.part(|random| {
            let percent = random.pick(&[0, 0, 10, 10, 30, 30, 60, 99]);
            random.some_of(percent, Technique::ALL.iter().copied())
        });
        note(format_args!("without: {off:?}"));
        off
    }

    /// A solver without [`Self::techniques_off`], which may treat a tiny problem as a large or a hard one.
    pub fn solver(&mut self) -> Solver {
        let solver = solver_without(&self.techniques_off());
        let is_eager = self.chance(50);
        note(format_args!("eager: {is_eager}"));
        let solver = if is_eager { solver.eager() } else { solver };
        #[cfg(feature = "cadical")]
        if let gives_up @ 1.. = self.pick(&[0, 0, 0, 0, 0b0101_0101, 0b0110_0110, 0b0111_1111, 0b1111_1110]) {
            note(format_args!("of the calls with a conflict limit, these give up: {gives_up:08b}"));
            return super::labouring::labouring(solver, gives_up);
        }
        solver
    }
}
