//! Small random problems that are mostly sums, in every spelling, with bounds that are nearly tight.

use relfind::{BigInt, Bounds, Evaluator, Expr, Formula, Instance, IntExpr, Relation, Universe};

use crate::common::{Random, all_instances, note};

const ITEMS: usize = 3;
const BINS: usize = 3;
const VALUES: usize = 5;

/// Items are put `on` bins, and some are `chosen`.
pub struct Sums {
    pub random: Random,
    pub bounds: Bounds,
    /// Those that satisfy `facts`.
    pub instances: Vec<Instance>,
    pub facts: Formula,
    on: Relation,
    chosen: Relation,
    /// The tied atom of each item and bin, and of each pair.
    size: Relation,
    cost: Relation,
}

fn items() -> Expr {
    Expr::atoms(0..ITEMS)
}

fn bins() -> Expr {
    Expr::atoms(ITEMS..ITEMS + BINS)
}

impl Sums {
    pub fn new(seed: u64) -> Self {
        let (mut random, things) = (Random::new(seed), ITEMS + BINS);
        let universe = Universe::new(0..things + VALUES).unwrap();
        let mut bounds = Bounds::new(&universe);
        let (factor, spread) = (random.pick(&[1, 1, 6, -1, 1_i64 << 45, i64::MAX]), random.pick(&[1, 7, 1000]));
        for value in 0..VALUES {
            let tied = (value * spread + random.below(spread)) as i64 - 1;
            bounds.tie_integer(BigInt::from(factor) * tied, things + value).unwrap();
        }
        let [on, size] = ["on", "size"].map(Relation::binary);
        let (chosen, cost) = (Relation::unary("chosen"), Relation::ternary("cost"));
        let pairs = Vec::from_iter((0..ITEMS).flat_map(|item| (ITEMS..things).map(move |bin| [item, bin])));
        let sizes = Vec::from_iter((0..things).map(|thing| [thing, things + random.below(VALUES)]));
        let costs = Vec::from_iter(pairs.iter().map(|&[item, bin]| [item, bin, things + random.below(VALUES)]));
        bounds.exactly(&size, universe.tuples_by_index(2, sizes).unwrap()).unwrap();
        bounds.exactly(&cost, universe.tuples_by_index(3, costs).unwrap()).unwrap();
        bounds.at_most(&on, universe.tuples_by_index(2, pairs.into_iter().skip(1)).unwrap()).unwrap();
        bounds.at_most(&chosen, universe.range(ITEMS - 1..ITEMS + 1).unwrap()).unwrap();
        let facts = [true.into(), on.function(items(), bins()), on.partial_function(items(), bins())];
        let facts = random.pick(&facts);
        let mut instances = all_instances(&bounds);
        instances.retain(|instance| instance.satisfies(&facts).unwrap());
        note(format_args!("facts: {facts}\n{}", bounds.least_instance()));
        Self { random, bounds, instances, facts, on, chosen, size, cost }
    }

    pub fn integer(&mut self) -> IntExpr {
        self.nested(2)
    }

    fn nested(&mut self, depth: usize) -> IntExpr {
        let (on, chosen, size, cost) = (&self.on.clone(), &self.chosen.clone(), &self.size.clone(), &self.cost.clone());
        let bin = Expr::atom(ITEMS + self.random.below(BINS));
        let small = self.random.below(9) as i64 - 3;
        match self.random.below(if depth == 0 { 7 } else { 14 }) {
            0 => on.count(),
            1 => on.join(bin).sum_by(|item| item.join(size).sum()),
            2 => items().sum_by(|item| item.join(on).sum_by(|bin| bin.join(item.join(cost)).sum())),
            3 => items().sum_by(|item| item.join(on).join(item.join(cost)).sum()),
            4 => (items().join(on) + chosen).sum_by(|thing| thing.join(size).sum()),
            5 => (items().join(on) - chosen).join(size).sum(),
            6 => chosen.sum_by(|thing| (on.join(thing) + thing.join(on)).count() * small + 1),
            7 | 8 => self.nested(depth - 1) + self.nested(depth - 1),
            9 => self.nested(depth - 1) - self.nested(depth - 1),
            10 => self.nested(depth - 1) * small,
            11 => self.choice().then_int(self.nested(depth - 1), small),
            12 => self.choice().then_int(self.nested(depth - 1), self.nested(0)),
            _ => {
                // It is the same for each bin, so it is added up once.
                let total =
                    IntExpr::sum_of((0..18).map(|_| (self.choice() & self.choice() | self.choice()).then_int(1, 0)));
                bins().sum_by(|bin| on.join(bin).some().then_int(1, 0) + &total)
            }
        }
    }

    /// That one tuple is there, or is not.
    pub fn choice(&mut self) -> Formula {
        let (item, bin) = (Expr::atom(self.random.below(ITEMS)), Expr::atom(ITEMS + self.random.below(BINS)));
        let there = if self.random.chance(25) {
            (item + bin).intersection(&self.chosen).one()
        } else {
            (item * bin).is_in(&self.on)
        };
        if self.random.chance(40) { !there } else { there }
    }

    /// Its bound is near a value that its sum can take.
    pub fn comparison(&mut self) -> Formula {
        let left = self.integer();
        let mut right = if self.random.chance(20) { self.nested(0) } else { 0.into() };
        let sample = &self.instances[self.random.below(self.instances.len())];
        right = &right + (Evaluator::new(sample).integer(&(&left - &right)).unwrap() + self.random.below(3) - 1);
        match self.random.below(6) {
            0 => left.le(right),
            1 => left.lt(right),
            2 => left.ge(right),
            3 => left.gt(right),
            4 => left.equals(right),
            _ => !left.equals(right),
        }
    }

    pub fn constraint(&mut self) -> Formula {
        let constraint = match self.random.below(10) {
            0 => self.comparison() | self.comparison(),
            1 => self.choice().iff(self.comparison()),
            2 => self.choice() | self.choice(),
            _ => self.comparison(),
        };
        note(&constraint);
        constraint
    }

    /// The instances of the facts and `constraints`.
    pub fn solutions(&self, constraints: &[Formula]) -> Vec<&Instance> {
        let all = Formula::all(constraints);
        self.instances.iter().filter(|instance| instance.satisfies(&all).unwrap()).collect()
    }
}
