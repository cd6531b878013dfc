//! Two sets over two atoms, and every lasso that they allow, as bit masks.

use relfind::trace::{Trace, TraceBounds};
use relfind::{Bounds, Instance, Relation, TupleSet, Universe};

use crate::common::Random;

/// A set of atoms, a bit for each.
pub type Mask = u8;
pub type State = [Mask; 2];

pub const ATOMS: [Mask; 2] = [0b01, 0b10];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lasso {
    pub states: Vec<State>,
    pub loop_state: usize,
}

impl Lasso {
    pub fn at(&self, time: usize) -> State {
        let period = self.states.len() - self.loop_state;
        self.states[if time < self.loop_state { time } else { self.loop_state + (time - self.loop_state) % period }]
    }

    /// So many of the first states that they tell any two small lassos apart.
    pub fn run(&self) -> Vec<State> {
        (0..24).map(|time| self.at(time)).collect()
    }
}

/// The first set varies and may hold both atoms. The second differs from world to world.
pub struct World {
    pub sets: [Relation; 2],
    pub bounds: Bounds,
    pub second_upper: Mask,
    pub second_varies: bool,
}

impl World {
    pub fn new(second_upper: Mask, second_varies: bool) -> Self {
        let bounds = Bounds::new(&Universe::new([0_usize, 1]).unwrap());
        let mut world = Self { sets: ["P", "Q"].map(Relation::unary), bounds, second_upper, second_varies };
        let uppers = [0b11, second_upper].map(|mask| world.tuples(mask));
        for (set, upper) in world.sets.iter().zip(uppers) {
            world.bounds.at_most(set, upper).unwrap();
        }
        world
    }

    /// A world, and the most states for which it has a few thousand lassos at most.
    pub fn random(random: &mut Random) -> (Self, usize) {
        let (upper, varies, most) = random.pick(&[(0b11, true, 2), (0b01, true, 3), (0b11, false, 4), (0b00, true, 4)]);
        (Self::new(upper, varies), most)
    }

    pub fn varying(&self) -> &[Relation] {
        &self.sets[..1 + usize::from(self.second_varies)]
    }

    pub fn within(&self, least: usize, most: usize) -> TraceBounds {
        TraceBounds::new(&self.bounds, self.varying(), least..=most).unwrap()
    }

    pub fn tuples(&self, mask: Mask) -> TupleSet {
        self.bounds.universe().set(atoms(mask)).unwrap()
    }

    pub fn states(&self) -> Vec<State> {
        let states = (0..4).flat_map(|first| (0..4).map(move |second| [first, second]));
        states.filter(|state| state[1] & !self.second_upper == 0).collect()
    }

    pub fn may_follow(&self, state: State, next: State) -> bool {
        self.second_varies || state[1] == next[1]
    }

    /// Every lasso of these lengths, the shortest first.
    pub fn lassos(&self, least: usize, most: usize) -> Vec<Lasso> {
        let (states, mut paths, mut lassos) = (self.states(), vec![Vec::<State>::new()], Vec::new());
        for length in 1..=most {
            let longer = paths.iter().flat_map(|path| states.iter().map(move |&state| [&path[..], &[state]].concat()));
            paths = longer.filter(|path| self.may_follow(path[0], path[length - 1])).collect();
            for path in paths.iter().filter(|_| length >= least) {
                lassos.extend((0..length).map(|loop_state| Lasso { states: path.clone(), loop_state }));
            }
        }
        lassos
    }

    pub fn state(&self, instance: &Instance) -> State {
        self.sets.each_ref().map(|set| instance.tuples(set).unwrap().keys::<usize>().map(|&atom| ATOMS[atom]).sum())
    }

    pub fn lasso(&self, trace: &Trace) -> Lasso {
        Lasso { states: trace.states().iter().map(|state| self.state(state)).collect(), loop_state: trace.loop_state() }
    }

    pub fn trace(&self, lasso: &Lasso) -> Trace {
        let instance = |state: &State| {
            let mut instance = self.bounds.least_instance();
            for (set, &mask) in self.sets.iter().zip(state) {
                instance.set(set, self.tuples(mask)).unwrap();
            }
            instance
        };
        Trace::new(lasso.states.iter().map(instance), lasso.loop_state).unwrap()
    }
}

pub fn atoms(mask: Mask) -> impl Iterator<Item = usize> {
    (0..ATOMS.len()).filter(move |&atom| mask & ATOMS[atom] != 0)
}
