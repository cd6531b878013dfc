//! Several back ends with the same clauses, which split a hard call into cubes as it runs.
//!
//! Invariant: the cubes that are refuted, taken or waiting cover every assignment. A cube is split
//! only when a thread has none, on the variable that its solver has learnt most about. What is
//! learnt under assumptions follows from the clauses alone, so the shortest lessons are shared.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::clauses::Clauses;
use super::{Answer, Backend, Factory, Failure, Limits, Literal};
use crate::control::hash::{HashSet, IndexMap};
use crate::control::{Cancel, Charge};

/// The conflicts that the first member has to itself, and those between two looks at the board.
const TURN: u64 = 500;
/// A back end that ends this many turns in a row with no conflict and no answer has given up.
const MOST_FRUITLESS: usize = 10_000;
const LONGEST_LESSON: usize = 40;
const LONGEST_SHARED: usize = 8;
/// What a literal of a clause takes in one more back end, with its share of the variables.
const LITERAL_BYTES: usize = 64;

pub(crate) struct Team {
    make: Factory,
    size: usize,
    turn: u64,
    /// The caller's clauses and the shared ones, each of those with its author.
    clauses: Clauses<Literal>,
    authors: Vec<Option<usize>>,
    literals: usize,
    members: Vec<Member>,
    charge: Option<Charge>,
    /// The member that holds the last model.
    winner: usize,
    failed: HashSet<Literal>,
}

struct Member {
    backend: Box<dyn Backend>,
    /// How many of the clauses it has seen.
    seen: usize,
}

/// What the threads of one call share.
struct Board<'a> {
    clauses: &'a mut Clauses<Literal>,
    authors: &'a mut Vec<Option<usize>>,
    failed: &'a mut HashSet<Literal>,
    waiting: Vec<Vec<Literal>>,
    taken: usize,
    idle: usize,
    conflicts: u64,
    /// The answer, and the member that gave it.
    ending: Option<(Result<Answer, Failure>, usize)>,
}

struct Call<'a> {
    board: Mutex<Board<'a>>,
    changed: Condvar,
    /// Set while the members should come back to the board at once.
    recall: Cancel,
    assumptions: &'a [Literal],
    limits: &'a Limits,
    turn: u64,
}

impl Team {
    /// `first` must count its conflicts. An eager team splits even the easiest call.
    pub(crate) fn new(first: Box<dyn Backend>, make: Factory, size: usize, is_eager: bool) -> Self {
        let (clauses, authors, failed) = Default::default();
        let (members, turn) = (vec![Member { backend: first, seen: 0 }], if is_eager { 1 } else { TURN });
        Self { make, size, turn, clauses, authors, literals: 0, members, charge: None, winner: 0, failed }
    }

    /// Adds the members that the memory budget has room for.
    fn recruit(&mut self, limits: &Limits) {
        let charge = self.charge.get_or_insert_with(|| limits.interrupt.account.open());
        while self.members.len() < self.size && charge.set(self.members.len() * self.literals * LITERAL_BYTES).is_ok() {
            self.members.push(Member { backend: (self.make)(), seen: 0 });
        }
    }
}

impl Backend for Team {
    fn add_clause(&mut self, clause: &[Literal]) {
        self.clauses.push(clause.iter().copied());
        self.authors.push(None);
        self.literals += clause.len();
    }

    fn solve(&mut self, assumptions: &[Literal], limits: &Limits) -> Result<Answer, Failure> {
        self.failed.clear();
        let (mut waiting, mut conflicts) = (vec![Vec::new()], 0);
        // An easy call is over before any thread would have started.
        for is_alone in [true, false] {
            if !is_alone {
                self.recruit(limits);
            }
            let Self { clauses, authors, failed, members, turn, .. } = self;
            let board =
                Mutex::new(Board { clauses, authors, failed, waiting, taken: 0, idle: 0, conflicts, ending: None });
            let call = Call { board, changed: Condvar::new(), recall: Cancel::new(), assumptions, limits, turn: *turn };
            std::thread::scope(|scope| {
                let (call, mut members) = (&call, members.iter_mut().enumerate());
                let first = members.next();
                for (place, member) in members.filter(|_| !is_alone) {
                    // Where a thread cannot be had, the others do its work.
                    std::thread::Builder::new().spawn_scoped(scope, move || call.work(place, member, false)).ok();
                }
                first.into_iter().for_each(|(place, member)| call.work(place, member, is_alone));
            });
            let board = call.board.into_inner().unwrap_or_else(PoisonError::into_inner);
            if let Some((answer, winner)) = board.ending {
                self.winner = winner;
                return answer;
            }
            (waiting, conflicts) = (board.waiting, board.conflicts);
        }
        Ok(Answer::Unknown)
    }

    fn value(&self, literal: Literal) -> bool {
        self.members[self.winner].backend.value(literal)
    }

    fn failed(&self, assumption: Literal) -> bool {
        self.failed.contains(&assumption)
    }

    fn conflicts(&self) -> Option<u64> {
        self.members.iter().map(|member| member.backend.conflicts()).sum()
    }
}

impl<'a> Call<'a> {
    fn board(&self) -> MutexGuard<'_, Board<'a>> {
        self.board.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes cubes until the call ends, or for one turn if it `is_alone`.
    fn work(&self, place: usize, member: &mut Member, is_alone: bool) {
        let _leaving = Leaving(self, is_alone);
        let mut limits = Limits { longest_lesson: LONGEST_LESSON, ..self.limits.clone() };
        limits.interrupt.cancels.extend((!is_alone).then(|| self.recall.clone()));
        let mut activity = Activity::default();
        while let Some(mut cube) = self.take() {
            let mut fruitless = 0;
            loop {
                limits.conflicts = Some(self.catch_up(place, member));
                let (backend, assumed) = (&mut member.backend, [self.assumptions, &cube].concat());
                let before = backend.conflicts();
                let answer = backend.solve(&assumed, &limits);
                let conflicts = backend.conflicts().zip(before).map_or(0, |(after, before)| after - before);
                fruitless = if conflicts == 0 { fruitless + 1 } else { 0 };

                let mut board = self.board();
                // A turn counts even if it learns nothing, so that a budget always runs out.
                board.conflicts += conflicts.max(1);
                if matches!(answer, Ok(Answer::Unsat)) {
                    board.failed.extend(self.assumptions.iter().filter(|&&it| backend.failed(it)));
                    if cube.iter().any(|&it| backend.failed(it)) && (board.taken > 1 || !board.waiting.is_empty()) {
                        board.taken -= 1;
                        break;
                    }
                }
                let is_spent = self.limits.conflicts.is_some_and(|most| board.conflicts >= most);
                let is_stopped = is_spent || fruitless > MOST_FRUITLESS || self.limits.interrupt.reason().is_some();
                if board.ending.is_some() || is_stopped || !matches!(answer, Ok(Answer::Unknown)) {
                    board.ending.get_or_insert((answer, place));
                    return;
                }
                let lessons = backend.lessons();
                activity.note(&lessons, conflicts);
                for lesson in lessons.into_iter().filter(|lesson| lesson.len() <= LONGEST_SHARED) {
                    board.clauses.push(lesson);
                    board.authors.push(Some(place));
                }
                let is_wanted = is_alone || board.idle > board.waiting.len();
                if let Some(literal) = is_wanted.then(|| activity.busiest(&assumed)).flatten() {
                    board.waiting.push([&cube[..], &[!literal]].concat());
                    cube.push(literal);
                    self.changed.notify_one();
                }
                self.recall.reset();
                if is_alone {
                    return board.waiting.push(cube);
                }
            }
        }
    }

    /// A cube to solve, unless the call has ended.
    fn take(&self) -> Option<Vec<Literal>> {
        let mut board = self.board();
        board.idle += 1;
        if board.waiting.is_empty() {
            self.recall.cancel();
        }
        let has_none = |board: &mut Board| board.ending.is_none() && board.waiting.is_empty();
        board = self.changed.wait_while(board, has_none).unwrap_or_else(PoisonError::into_inner);
        (board.idle, board.taken) = (board.idle - 1, board.taken + 1);
        board.waiting.pop().filter(|_| board.ending.is_none())
    }

    /// Gives `member` the clauses that it lacks, and says how long its turn is.
    fn catch_up(&self, place: usize, member: &mut Member) -> u64 {
        let board = self.board();
        let lacking = (member.seen..board.clauses.len()).filter(|&index| board.authors[index] != Some(place));
        lacking.for_each(|index| member.backend.add_clause(board.clauses.get(index)));
        member.seen = board.clauses.len();
        self.limits.conflicts.map_or(self.turn, |most| most.saturating_sub(board.conflicts).min(self.turn))
    }
}

/// Ends the call for the others when a member leaves, be it by the panic of a caller's back end.
struct Leaving<'c, 'a>(&'c Call<'a>, bool);

impl Drop for Leaving<'_, '_> {
    fn drop(&mut self) {
        if let Self(call, false) = self {
            call.board().ending.get_or_insert((Ok(Answer::Unknown), 0));
            call.recall.cancel();
            call.changed.notify_all();
        }
    }
}

/// How much the latest lessons say about each variable.
#[derive(Default)]
struct Activity(IndexMap<usize, f32>);

impl Activity {
    fn note(&mut self, lessons: &[Vec<Literal>], conflicts: u64) {
        self.0.values_mut().for_each(|score| *score /= 1.0 + conflicts as f32 / TURN as f32);
        for lesson in lessons {
            lesson.iter().for_each(|it| *self.0.entry(it.variable()).or_default() += 1.0 / lesson.len() as f32);
        }
    }

    fn busiest(&self, assumed: &[Literal]) -> Option<Literal> {
        let assumed = HashSet::from_iter(assumed.iter().map(|literal| literal.variable()));
        let open = self.0.iter().filter(|(variable, _)| !assumed.contains(variable));
        open.max_by(|a, b| a.1.total_cmp(b.1)).map(|(&variable, _)| Literal::of_variable(variable))
    }
}

#[cfg(all(test, feature = "cadical"))]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::sat::{Cadical, conformance};

    #[test]
    fn a_team_that_splits_at_once_is_a_back_end_like_any_other() {
        let make: Factory = Arc::new(|| Box::new(Cadical::default()));
        conformance::check(move || Team::new(make(), make.clone(), 3, true)).unwrap();
    }
}
