//! How much longer than a plain solve the first answer of each other question takes.
//!
//! It times generated problems, or else the `.kki` files that are given as arguments.

mod problems;

use std::error::Error;
use std::time::{Duration, Instant};

use relfind::kodkodi::Problem;
use relfind::{Expr, Formula, Objective, Result, Solver, Variable};

/// Says whether there is an instance.
type Question = fn(&Solver, &Problem) -> Result<bool>;

const SOLVE: Question = |solver, it| Ok(solver.solve(&it.formula, &it.bounds)?.decided()?.is_some());

const QUESTIONS: [(&str, Question); 4] = [
    ("search", |solver, it| {
        let mut search = solver.search(&it.bounds);
        search.add(&it.formula)?;
        Ok(search.solve()?.decided()?.is_some())
    }),
    ("enumeration", |solver, it| Ok(solver.instances(&it.formula, &it.bounds)?.next().transpose()?.is_some())),
    // Every instance is optimal, so the first answer is the last.
    ("optimisation", |solver, it| {
        Ok(solver.explore(&it.formula, &it.bounds).optimal([Objective::least(0)])?.proved()?.is_some())
    }),
    ("set quantifier", |solver, it| {
        let subset = Variable::unary("subset");
        let trivial = Formula::forall([subset.set_of(Expr::univ())], subset.is_in(Expr::univ()));
        Ok(solver.solve(&it.formula & trivial, &it.bounds)?.decided()?.is_some())
    }),
];

/// The answer, and the fastest of up to five runs within half a second.
fn time(question: Question, problem: &Problem) -> Result<(bool, Duration)> {
    let (first, mut runs) = (Instant::now(), Vec::new());
    while runs.is_empty() || runs.len() < 5 && first.elapsed() < Duration::from_millis(500) {
        let start = Instant::now();
        runs.push((question(&Solver::new(), problem)?, start.elapsed()));
    }
    Ok(runs.into_iter().min().expect("there is a run"))
}

fn main() -> Result<(), Box<dyn Error>> {
    let cases = problems::given_or_generated()?;
    let mut logarithms = [0.0; QUESTIONS.len()];
    for (name, problem) in &cases {
        let (expected, plain) = time(SOLVE, problem)?;
        print!("{name}: {plain:.1?}");
        for ((name, question), sum) in QUESTIONS.into_iter().zip(&mut logarithms) {
            let (answer, taken) = time(question, problem)?;
            assert_eq!(answer, expected, "{name}");
            *sum += taken.div_duration_f64(plain).ln();
            print!(", {name} {:.2}x", taken.div_duration_f64(plain));
        }
        println!();
    }
    for ((name, _), sum) in QUESTIONS.into_iter().zip(logarithms) {
        println!("{name}: {:.2}x as a geometric mean", (sum / cases.len() as f64).exp());
    }
    Ok(())
}
