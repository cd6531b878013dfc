//! Random programs, and what they do by following every run explicitly.

use std::collections::BTreeSet;

use relfind::action::Program;

use crate::common::Random;
use crate::machine::{ACTIONS, CONDITIONS, Machine, State, holds};

#[derive(Debug)]
pub enum Code {
    Act(usize),
    Test(usize),
    Sequence(Vec<Code>),
    Choice(Vec<Code>),
    If(usize, Box<Code>, Box<Code>),
    While(usize, Box<Code>),
    Repeat(Option<usize>, Box<Code>),
}

impl Code {
    pub fn random(random: &mut Random, depth: usize) -> Self {
        let part = |random: &mut Random| Self::random(random, depth - 1);
        match random.below(if depth == 0 { 3 } else { 12 }) {
            0..3 if random.chance(15) => Self::Test(random.below(CONDITIONS)),
            0..3 => Self::Act(random.below(ACTIONS)),
            3..5 => Self::Sequence((0..random.below(4)).map(|_| part(random)).collect()),
            5..7 => Self::Choice((0..random.below(4)).map(|_| part(random)).collect()),
            7 => Self::If(random.below(CONDITIONS), part(random).into(), part(random).into()),
            8..10 => Self::While(random.below(CONDITIONS), part(random).into()),
            _ => Self::Repeat(random.chance(40).then(|| random.below(3)), part(random).into()),
        }
    }

    pub fn program(&self, machine: &Machine) -> Program {
        let program = |code: &Self| code.program(machine);
        match self {
            Self::Act(which) => machine.action(*which).into(),
            Self::Test(which) => Program::test(machine.condition(*which)),
            Self::Sequence(parts) => Program::sequence(parts.iter().map(program)),
            Self::Choice(parts) => Program::choice(parts.iter().map(program)),
            Self::If(which, yes, no) => Program::if_else(machine.condition(*which), program(yes), program(no)),
            Self::While(which, body) => Program::while_loop(machine.condition(*which), program(body)),
            Self::Repeat(Some(times), body) => program(body).repeat_up_to(*times),
            Self::Repeat(None, body) => program(body).repeat(),
        }
    }
}

/// A state, and a mark that the caller's `act` carries along.
pub type Points<M> = BTreeSet<(M, State)>;

pub struct Interpreter<M, A> {
    pub iterations: usize,
    /// Where an action leads from a point.
    pub act: A,
    /// The points at which a loop has been taken once too often.
    pub overruns: Points<M>,
}

impl<M: Copy + Ord, A: Fn(usize, M, State) -> Points<M>> Interpreter<M, A> {
    pub fn run(&mut self, code: &Code, from: Points<M>) -> Points<M> {
        let split = |which, points: Points<M>| -> (Points<M>, Points<M>) {
            points.into_iter().partition(|&(_, state)| holds(which, state))
        };
        match code {
            Code::Act(which) => from.into_iter().flat_map(|(mark, state)| (self.act)(*which, mark, state)).collect(),
            Code::Test(which) => split(*which, from).0,
            Code::Sequence(parts) => parts.iter().fold(from, |points, part| self.run(part, points)),
            Code::Choice(parts) => parts.iter().flat_map(|part| self.run(part, from.clone())).collect(),
            Code::If(which, yes, no) => {
                let (met, unmet) = split(*which, from);
                &self.run(yes, met) | &self.run(no, unmet)
            }
            Code::While(which, body) => self.iterate(body, None, from, |points| split(*which, points)),
            Code::Repeat(times, body) => self.iterate(body, *times, from, |points| (points.clone(), points)),
        }
    }

    /// `fork` gives the points that go round again, and those that leave.
    fn iterate(
        &mut self,
        body: &Code,
        times: Option<usize>,
        from: Points<M>,
        fork: impl Fn(Points<M>) -> (Points<M>, Points<M>),
    ) -> Points<M> {
        let (mut staying, mut left) = fork(from);
        for _ in 0..times.unwrap_or(self.iterations) {
            let (again, leaving) = fork(self.run(body, staying));
            left.extend(leaving);
            staying = again;
        }
        if times.is_none() {
            let past = self.run(body, staying);
            self.overruns.extend(past);
        }
        left
    }
}
