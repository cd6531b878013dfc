//! The memory that a process really takes stays near the budget.
//!
//! Each workload starts too large and shrinks until it is no longer refused, one process to a size. So
//! both the refusals and about the largest job that is accepted are measured.

use std::process::Command;
use std::time::Duration;

use relfind::action::{Action, Program, Triple};
use relfind::signature::{Model, Scope};
use relfind::trace::TraceBounds;
use relfind::{Error, Expr, Formula, Objective, Result, Solver, Technique, Variable};

use crate::Case;
use crate::questions::{QUESTIONS, checked, done, modelled};

const BUDGET: usize = 48 << 20;
const MOST_PERCENT: usize = 135;
/// Holds a child's workload and size.
const ORDER: &str = "RELFIND_TEST_WORKLOAD";

/// Builds the caller's own inputs for a size, and gives the job to measure.
type Workload = fn(usize) -> Job;
type Job = Box<dyn FnOnce(&Solver) -> Result<()>>;

/// Each with the size to start from.
const WORKLOADS: &[(&str, usize, Workload)] = &[
    ("nested loops", 25, |iterations| {
        let Case { bounds, free, .. } = Case::new(1, 100, |_| true.into());
        let has = |atom: usize| Expr::atom(atom).is_in(&free);
        let step = Action::new("step").requires(Formula::all((1..100).map(|atom| has(atom - 1).implies(has(atom)))));
        let inner = Program::while_loop(free.some(), step.ensures(free.is_in(free.prime())));
        let triple = Triple::new(free.some(), Program::while_loop(free.some(), inner), free.no());
        Box::new(move |solver| checked(triple.check_with(solver, &bounds, iterations)))
    }),
    ("a long trace", 6000, |length| {
        let Case { formula, bounds, free } = Case::new(1, 3, |free| free.prime().equals(Expr::univ() - free).always());
        let bounds = TraceBounds::new(&bounds, [&free], length..=length).unwrap();
        Box::new(move |solver| done(solver.solve_trace(formula & free.no().eventually(), &bounds)))
    }),
    ("a set quantifier", 300, |atoms| {
        let part = Variable::nary("part", 2);
        let within = |free: &relfind::Relation| Formula::forall([part.set_of(free)], part.is_in(free.transpose()));
        let Case { formula, bounds, .. } = Case::new(2, atoms, |free| within(free) & free.some());
        Box::new(move |solver| done(solver.solve(formula, &bounds)))
    }),
    ("many set quantifiers", 500, |atoms| {
        let part = Variable::unary("part");
        let Case { formula, bounds, .. } = Case::new(1, atoms, |free| {
            Expr::univ().forall(|x| x.is_in(free) & Formula::forall([part.set_of(x)], part.is_in(free)))
        });
        Box::new(move |solver| done(solver.solve(formula, &bounds)))
    }),
    ("a wide formula", 60_000, |parts| {
        let Case { formula, bounds, .. } = Case::new(1, 400, |free| {
            let has = |atom: usize| Expr::atom(atom % 400).is_in(free);
            Formula::all((0..parts).map(|part| has(part) | !has(part / 400)))
        });
        Box::new(move |solver| done(solver.solve(formula, &bounds)))
    }),
    ("a dense join", 60, |atoms| {
        let Case { formula, bounds, .. } = Case::new(2, atoms, |free| free.join(free).equals(free.transpose()));
        Box::new(move |solver| done(solver.search(&bounds).solve_assuming(formula)))
    }),
    ("a law of a function", 14, |atoms| {
        let Case { formula, bounds, .. } = Case::new(3, atoms, |times| {
            let (univ, of) = (Expr::univ(), |x: &Expr, y: &Expr| y.join(x.join(times)));
            let total = univ.forall(|x| univ.forall(|y| of(x, y).one()));
            total & univ.forall(|x| univ.forall(|y| univ.forall(|z| of(&of(x, y), z).equals(of(x, &of(y, z))))))
        });
        Box::new(move |solver| done(solver.solve(formula, &bounds)))
    }),
    ("a closure", 60, |atoms| {
        let Case { formula, bounds, .. } = Case::new(2, atoms, |free| free.closure().equals(free.transpose()));
        Box::new(move |solver| done(solver.search(&bounds).solve_assuming(formula)))
    }),
    ("a distance", 490, |atoms| {
        let Case { formula, bounds, .. } = Case::new(2, atoms, |free| free.some());
        let nearest = Objective::nearest(&bounds.least_instance());
        Box::new(move |solver| done(solver.explore(formula, &bounds).optimal([nearest])))
    }),
    ("a large scope", 500_000, |atoms| {
        let mut model = Model::new();
        let node = model.set("Node");
        Box::new(move |solver| {
            model.set_solver(solver);
            done(modelled(model.run(node.some(), Scope::of(0).exactly(&node, atoms))))
        })
    }),
    ("a long enumeration", 490, |atoms| {
        let Case { formula, bounds, .. } = Case::new(2, atoms, |free| free.some());
        Box::new(move |solver| solver.started().instances(formula, &bounds)?.try_for_each(done))
    }),
    ("an evaluation", 120, |atoms| {
        let (instance, cube) =
            (Case::new(1, atoms, |_| true.into()).bounds.least_instance(), Expr::univ() * Expr::iden());
        let turned = (cube * Expr::univ()).project([3, 0, 1]).project([2, 0, 1]);
        Box::new(move |solver| done(solver.evaluator(&instance).tuples(&turned)))
    }),
];

fn status_bytes(field: &str) -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(field)).unwrap();
    line.split_whitespace().next().unwrap().parse::<usize>().unwrap() << 10
}

fn job(name: &str, size: usize) -> Job {
    if let Some(&(_, ask)) = QUESTIONS.iter().find(|(known, _)| *known == name) {
        let case = Case::new(2, size, |free| free.some());
        return Box::new(move |solver| ask(solver, &case));
    }
    WORKLOADS.iter().find(|(known, ..)| *known == name).unwrap().2(size)
}

/// In a child, runs the one job that it is ordered to. Smaller scopes are off, as they would answer at once.
fn expect_near_budget(workloads: impl Iterator<Item = (&'static str, usize)>) {
    if let Ok(order) = std::env::var(ORDER) {
        let (name, size) = order.split_once('@').unwrap();
        let (job, before) = (job(name, size.parse().unwrap()), status_bytes("VmRSS:"));
        let ending = job(&Solver::new()
            .without(Technique::SmallScopes)
            .verify(false)
            .memory_budget(BUDGET)
            .timeout(Duration::from_secs(1)));
        assert!(matches!(ending, Ok(()) | Err(Error::TooLarge { .. } | Error::Stopped(_))), "{ending:?}");
        let percent = (status_bytes("VmHWM:") - before) * 100 / BUDGET;
        return println!("\npeak {percent} {}", matches!(ending, Err(Error::TooLarge { .. })));
    }
    let mut excessive = Vec::new();
    for (name, largest) in workloads {
        for size in std::iter::successors(Some(largest), |size| Some(size * 7 / 8)) {
            let output = Command::new(std::env::current_exe().unwrap())
                .args(["--exact", "--nocapture", std::thread::current().name().unwrap()])
                .env(ORDER, format!("{name}@{size}"))
                .output()
                .unwrap();
            let out = String::from_utf8_lossy(&output.stdout);
            let report = out.lines().find_map(|line| line.strip_prefix("peak ")?.split_once(' '));
            let (percent, refused) = report.unwrap_or_else(|| panic!("{name} at {size}: {output:?}"));
            println!("{name} at {size}: {percent}% of the budget, refused: {refused}");
            excessive.extend((percent.parse::<usize>().unwrap() > MOST_PERCENT).then_some((name, size)));
            if refused == "false" {
                break;
            }
        }
    }
    assert_eq!(excessive, []);
}

#[test]
fn every_question_about_many_tuples_stays_near_the_budget() {
    expect_near_budget(QUESTIONS.iter().map(|&(name, _)| (name, 490)));
}

#[test]
fn what_grows_in_other_ways_stays_near_the_budget() {
    expect_near_budget(WORKLOADS.iter().map(|&(name, largest, _)| (name, largest)));
}
