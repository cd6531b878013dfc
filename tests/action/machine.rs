//! A small machine whose actions and conditions are each written twice: as formulas, and on bits.

use relfind::action::Action;
use relfind::{Bounds, Formula, Instance, Relation, TupleSet, Universe, Variable};

const ATOMS: usize = 3;
const FULL: u8 = (1 << ATOMS) - 1;

/// The sets `p` and `q`, which actions change, and `r`, which none does.
pub type State = [u8; 3];

pub const ACTIONS: usize = 8;
pub const CONDITIONS: usize = 8;

pub struct Machine {
    pub sets: [Relation; 3],
    pub bounds: Bounds,
    /// The bits that each set may have.
    upper: State,
}

pub fn bits(set: &TupleSet) -> u8 {
    set.keys::<usize>().map(|atom| 1 << atom).sum()
}

impl Machine {
    pub fn new(is_symmetric: bool) -> Self {
        let (sets, universe) = (["p", "q", "r"].map(Relation::unary), Universe::new(0..ATOMS).unwrap());
        let upper = if is_symmetric { [FULL; 3] } else { [FULL, 0b011, 0b100] };
        let mut bounds = Bounds::new(&universe);
        for (set, bits) in sets.iter().zip(upper) {
            bounds.at_most(set, universe.set((0..ATOMS).filter(|atom| bits >> atom & 1 == 1)).unwrap()).unwrap();
        }
        Self { sets, bounds, upper }
    }

    pub fn admits(&self, state: State) -> bool {
        state.iter().zip(self.upper).all(|(bits, upper)| bits & !upper == 0)
    }

    pub fn states(&self) -> impl Iterator<Item = State> {
        let all = (0..=FULL).flat_map(|p| (0..=FULL).flat_map(move |q| (0..=FULL).map(move |r| [p, q, r])));
        all.filter(|&state| self.admits(state))
    }

    pub fn read(&self, instance: &Instance) -> State {
        self.sets.each_ref().map(|set| bits(instance.tuples(set).unwrap()))
    }

    pub fn condition(&self, which: usize) -> Formula {
        let [p, q, r] = &self.sets;
        match which {
            0 => p.some(),
            1 => p.no(),
            2 => q.lone(),
            3 => p.is_in(q),
            4 => p.intersection(q).no(),
            5 => q.no() & p.equals(r),
            6 => (p + q).count().lt(3),
            _ => p.exists(|x| !x.is_in(r)),
        }
    }

    /// Its name is its number.
    pub fn action(&self, which: usize) -> Action {
        let ([p, q, r], action) = (&self.sets, Action::new(which.to_string()));
        let (x, y) = (Variable::unary("x"), Variable::unary("y"));
        match which {
            0 => action.parameter(x.one_of(p)).assign(p, p - &x).assign(q, q + &x),
            1 => action.assign(p, q).assign(q, p),
            2 => action.parameter(x.set_of(q)).parameter(y.lone_of(&x)).assign(q, q - &x).assign(p, p + &y),
            3 => action.requires(q.some()).ensures(q.prime().is_in(q) & !q.prime().equals(q)),
            4 => action.ensures(p.is_in(r).after()).changes([p]),
            5 => action.parameter(x.one_of(r)).assign(p, p - q),
            6 => action.ensures((p + q).prime().equals(p)),
            _ => action.parameter(x.some_of(p)).requires(!x.is_in(q)),
        }
    }
}

pub fn holds(which: usize, [p, q, r]: State) -> bool {
    match which {
        0 => p != 0,
        1 => p == 0,
        2 => q.count_ones() <= 1,
        3 => p & !q == 0,
        4 => p & q == 0,
        5 => q == 0 && p == r,
        6 => (p | q).count_ones() < 3,
        _ => p & !r != 0,
    }
}

/// Each choice of arguments, with a state that it may lead to, whatever the bounds.
pub fn moves(which: usize, [p, q, r]: State) -> Vec<(Vec<u8>, State)> {
    let subsets = |set: u8| (0..=FULL).filter(move |part| part & !set == 0);
    let members = |set| subsets(set).filter(|part| part.count_ones() == 1);
    match which {
        0 => members(p).map(|x| (vec![x], [p & !x, q | x, r])).collect(),
        1 => vec![(vec![], [q, p, r])],
        2 => subsets(q).flat_map(|x| members(x).chain([0]).map(move |y| (vec![x, y], [p | y, q & !x, r]))).collect(),
        3 => subsets(q).filter(|&less| less != q).map(|less| (vec![], [p, less, r])).collect(),
        4 => subsets(r).map(|part| (vec![], [part, q, r])).collect(),
        5 => members(r).map(|x| (vec![x], [p & !q, q, r])).collect(),
        6 => {
            subsets(p).flat_map(|a| subsets(p).filter(move |b| a | b == p).map(move |b| (vec![], [a, b, r]))).collect()
        }
        _ => subsets(p).filter(|x| x & !q != 0).map(|x| (vec![x], [p, q, r])).collect(),
    }
}
