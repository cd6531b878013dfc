//! One test for each promise of [`Backend`](crate::sat::Backend), the simplest first.

use std::thread;
use std::time::{Duration, Instant};

use super::puzzles::{Dice, Lock, Pigeons, brute_force};
use super::subject::{Bench, Checked, Subject, literals, require};
use crate::control::{Cancel, Interrupt};
use crate::sat::Answer::{Sat, Unknown, Unsat};
use crate::sat::Limits;
use crate::sat::formula::excerpt;

pub(super) type Rule = fn(&Bench) -> Checked;

pub(super) const RULES: &[(&str, Rule)] = &[
    ("clauses stay for good", lasting_clauses),
    ("a clause may be empty, repeat a literal, or hold one and its negation", odd_clauses),
    ("assumptions hold for one call only", passing_assumptions),
    ("variables exist once they are mentioned", scattered_variables),
    ("back ends share no state", independence),
    ("answers and failed assumptions agree with brute force", random_formulas),
    ("the failed assumptions suffice for a refutation", needed_assumptions),
    ("a cancelled call stops, and later calls work", cancellation),
    ("a call stops at its deadline, and later calls work", deadlines),
    ("a back end that counts conflicts keeps each call's limit on them", conflict_limits),
];

/// Long enough for a search to be under way.
const HEAD_START: Duration = Duration::from_millis(50);

fn lasting_clauses(bench: &Bench) -> Checked {
    let mut subject = bench.subject();
    for clause in [[1, 2], [-1, 2], [1, -2]] {
        subject.expect(&[], Sat)?;
        subject.add(&clause);
    }
    subject.expect(&[], Sat)?;
    subject.add(&[-1, -2]);
    subject.expect(&[], Unsat)?;
    subject.expect(&[], Unsat)?;
    subject.add(&[3]);
    subject.expect(&[], Unsat)
}

fn odd_clauses(bench: &Bench) -> Checked {
    let mut subject = bench.subject();
    subject.add_all(&[vec![1, -1], vec![2, 2, 2], vec![-3, -2, -3, -2], vec![3, 4, -2, -4]]);
    subject.expect(&[], Sat)?;
    subject.add(&[]);
    subject.expect(&[], Unsat)?;
    let mut subject = bench.subject();
    subject.add(&[]);
    subject.expect(&[], Unsat)
}

fn passing_assumptions(bench: &Bench) -> Checked {
    let mut subject = bench.subject();
    subject.add(&[-1, -2]);
    subject.expect(&[1], Sat)?;
    subject.expect(&[2, 2], Sat)?;
    subject.expect(&[1, 2], Unsat)?;
    subject.expect(&[], Sat)?;
    subject.expect(&[1, -1], Unsat)?;
    subject.add(&[1]);
    subject.expect(&[2], Unsat)?;
    subject.expect(&[1, -2], Sat)
}

fn scattered_variables(bench: &Bench) -> Checked {
    let mut subject = bench.subject();
    subject.expect(&[7, -9], Sat)?;
    subject.add_all(&[vec![5000, -40], vec![40]]);
    subject.expect(&[-7, 9, 6000, -6001], Sat)?;
    subject.expect(&[7000, -5000], Unsat)?;
    subject.add(&Vec::from_iter(8000..8300));
    subject.expect(&Vec::from_iter((8001..8300).map(|variable| -variable)), Sat)
}

fn independence(bench: &Bench) -> Checked {
    let (mut first, mut second) = (bench.subject(), bench.subject());
    first.add(&[1]);
    second.add(&[-1]);
    first.expect(&[], Sat)?;
    second.expect(&[], Sat)?;
    require(literals(&[1]).iter().all(|&literal| first.backend.value(literal)), || {
        "a call on one back end changed the model of another".into()
    })?;
    drop(first);
    second.expect(&[1], Unsat)
}

/// Each formula grows between calls, most of them until no model is left.
fn random_formulas(bench: &Bench) -> Checked {
    let mut dice = Dice::default();
    for variables in (3..=10).cycle().take(32) {
        let mut subject = bench.subject();
        for _ in 0..8 {
            for _ in 0..=dice.below(variables + 2) {
                let length = [1, 2, 2, 3, 3, 3, 3, 3, 3, 3, 4, 5][dice.below(12) as usize];
                subject.add(&dice.literals(length, variables));
            }
            let count = dice.below(5);
            let assumptions = dice.literals(count, variables);
            let mut assumed = literals(&assumptions);
            let right = brute_force(subject.cnf.assuming(&assumed));
            subject.expect(&assumptions, right)?;
            if right == Unsat {
                assumed.retain(|&assumption| subject.backend.failed(assumption));
                require(brute_force(subject.cnf.assuming(&assumed)) == Unsat, || {
                    format!("it named the failed assumptions {}, under which there is a model", excerpt(&assumed))
                })?;
            }
        }
    }
    Ok(())
}

fn needed_assumptions(bench: &Bench) -> Checked {
    let (mut subject, Pigeons { clauses, selectors }) = (bench.subject(), Pigeons::after(0));
    subject.add_all(&clauses);
    for left_out in 0..selectors.len() {
        subject.expect(&selectors, Unsat)?;
        require(literals(&selectors).iter().all(|&selector| subject.backend.failed(selector)), || {
            "every assumption is needed, but it did not name them all as failed".into()
        })?;
        subject.expect(&[&selectors[..left_out], &selectors[left_out + 1..]].concat(), Sat)?;
    }
    Ok(())
}

fn cancellation(bench: &Bench) -> Checked {
    let cancel = Cancel::new();
    let limits = interrupted_by(Interrupt { cancels: vec![Cancel::new(), cancel.clone()], ..Interrupt::default() });
    let (mut subject, lock) = locked(bench);
    cancel.cancel();
    subject.attempt(&[Lock::SELECTOR], &limits, Sat)?;
    cancel.reset();
    thread::scope(|scope| {
        let cancel_soon = || {
            thread::sleep(HEAD_START);
            cancel.cancel();
        };
        thread::Builder::new().spawn_scoped(scope, cancel_soon).map_err(|error| error.to_string())?;
        run_into(&mut subject, &limits)
    })?;
    go_on(&mut subject, &lock, &Limits::default())?;
    cancel.reset();
    go_on(&mut subject, &lock, &limits)
}

fn deadlines(bench: &Bench) -> Checked {
    let after = |time| interrupted_by(Interrupt { deadline: Some(Instant::now() + time), ..Interrupt::default() });
    let (mut subject, lock) = locked(bench);
    run_into(&mut subject, &after(Duration::ZERO))?;
    run_into(&mut subject, &after(HEAD_START))?;
    go_on(&mut subject, &lock, &Limits::default())?;
    go_on(&mut subject, &lock, &after(Duration::from_secs(24 * 60 * 60)))
}

fn conflict_limits(bench: &Bench) -> Checked {
    /// Solvers look at the limit between rounds of propagation.
    const SLACK: u64 = 50;
    /// Some can only count learnt clauses, and not every conflict gives one.
    const UNDERCOUNT: u64 = 10;
    let at_most = |conflicts| Limits { conflicts: Some(conflicts), ..Limits::default() };
    let (mut subject, lock) = locked(bench);
    for limit in [1000, 100, 0, 1] {
        let Some(before) = subject.backend.conflicts() else { break };
        let answer = subject.attempt(&[Lock::SELECTOR], &at_most(limit), Sat)?;
        let spent = subject.backend.conflicts().unwrap_or(0).saturating_sub(before);
        require(spent <= limit + SLACK && (answer != Unknown || spent >= limit / UNDERCOUNT), || {
            format!("its count of conflicts rose by {spent} in a call that was limited to {limit}")
        })?;
    }
    // A limit may be ignored but not refused, and a large one must not be cut to 32 bits.
    for limits in [Limits::default(), at_most(1 << 32), at_most(u64::MAX)] {
        go_on(&mut subject, &lock, &limits)?;
    }
    Ok(())
}

fn interrupted_by(interrupt: Interrupt) -> Limits {
    Limits { interrupt, ..Limits::default() }
}

fn locked(bench: &Bench) -> (Subject<'_>, Lock) {
    let (mut subject, lock) = (bench.subject(), Lock::new());
    subject.add_all(&lock.clauses);
    (subject, lock)
}

/// Starts a search that nothing but the interrupt of `limits` should end.
fn run_into(subject: &mut Subject, limits: &Limits) -> Checked {
    let answer = subject.attempt(&[Lock::SELECTOR], limits, Sat)?;
    require(answer != Unknown || limits.interrupt.check().is_err(), || {
        "it answered Unknown before it was interrupted".into()
    })
}

/// After a stop, the clauses are still there, while the assumptions and the limits are gone.
fn go_on(subject: &mut Subject, lock: &Lock, limits: &Limits) -> Checked {
    subject.expect_within(&lock.key, limits, Sat)?;
    let against_a_clause = Vec::from_iter(lock.clauses[0].iter().map(|literal| -literal));
    subject.expect_within(&against_a_clause, limits, Unsat)?;
    let Pigeons { clauses, mut selectors } = Pigeons::after(subject.cnf.variables as i32);
    subject.add_all(&clauses);
    selectors.insert(0, -Lock::SELECTOR);
    subject.expect_within(&selectors, limits, Unsat)?;
    subject.expect_within(&[-Lock::SELECTOR], limits, Sat)
}
