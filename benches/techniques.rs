//! How much slower a plain solve is with each technique off, on the problems where it fires.
//!
//! It times generated problems, or else the `.kki` files that are given as arguments.

mod problems;

use std::error::Error;
use std::time::{Duration, Instant};

use relfind::kodkodi::Problem;
use relfind::{Result, Solver, Statistics, Technique};

/// Slower problems are passed over.
const SLOWEST: Duration = Duration::from_millis(700);
/// A run is cut off at this many times the normal one, or else at a second.
const MOST_SLOWDOWN: u32 = 20;

/// The fastest of up to three runs within 30 ms.
fn time(solver: &Solver, problem: &Problem) -> Result<(Duration, Statistics)> {
    let (first, mut fastest, mut runs) = (Instant::now(), Duration::MAX, 0);
    loop {
        let start = Instant::now();
        let (_, statistics) = solver.solve_with_statistics(&problem.formula, &problem.bounds)?;
        (fastest, runs) = (fastest.min(start.elapsed()), runs + 1);
        if runs == 3 || first.elapsed() > Duration::from_millis(30) {
            return Ok((fastest, statistics));
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut slowdowns = vec![Vec::new(); Technique::ALL.len()];
    for (name, problem) in problems::given_or_generated()? {
        let (normal, statistics) = time(&Solver::new().timeout(SLOWEST), &problem)?;
        let solver = Solver::new().timeout((normal * MOST_SLOWDOWN).min(Duration::from_secs(1)));
        for (&technique, slowdowns) in Technique::ALL.iter().zip(&mut slowdowns) {
            if normal < SLOWEST && statistics.used(technique) {
                let (taken, _) = time(&solver.clone().without(technique), &problem)?;
                slowdowns.push((taken.div_duration_f64(normal), name.clone()));
            }
        }
    }
    for (technique, slowdowns) in Technique::ALL.iter().zip(slowdowns) {
        let Some((most, name)) = slowdowns.iter().max_by(|a, b| a.0.total_cmp(&b.0)) else { continue };
        let mean = (slowdowns.iter().map(|(slowdown, _)| slowdown.ln()).sum::<f64>() / slowdowns.len() as f64).exp();
        println!("{technique:?}: fires on {}, {mean:.2}x as a geometric mean, {most:.1}x on {name}", slowdowns.len());
    }
    Ok(())
}
