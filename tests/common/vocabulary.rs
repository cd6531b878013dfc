//! Random universes, relations and bounds, laid out as models are: classes of atoms, a set for
//! each class, and fields between the sets.

use relfind::{Bounds, Instance, Relation, Result, TupleSet, Universe};

use super::{Parts, Random};

const SPARSE_ATOMS: usize = 8;

const CLASS_SIZES: &[&[usize]] = &[
    &[1],
    &[2],
    &[2],
    &[3],
    &[3],
    &[3],
    &[3],
    &[4],
    &[2, 1],
    &[2, 2],
    &[2, 2],
    &[2, 3],
    &[3, 2],
    &[3, 2],
    &[3, 3],
    &[2, 2, 2],
    &[1, 2, 2],
    &[6],
    &[9],
];

/// The first class is small enough for a free graph, and the second may have a set of its own.
const ORDERABLE_CLASS_SIZES: &[&[usize]] = &[&[2], &[3], &[3], &[3], &[4], &[2, 2], &[3, 1], &[3, 2], &[3, 3], &[2, 5]];

/// A relation whose columns are meant to lie in these sets.
#[derive(Clone)]
pub struct Field {
    pub relation: Relation,
    pub columns: Vec<Relation>,
}

pub struct Vocabulary {
    pub bounds: Bounds,
    /// One for each class of atoms.
    pub sets: Vec<Relation>,
    pub fields: Vec<Field>,
    /// Whether the bounds are regular, and the first field is a graph on the first class.
    pub is_orderable: bool,
    /// Whether the bounds treat the atoms of a class alike, unless integers are tied to them.
    is_regular: bool,
    free_left: usize,
}

impl Vocabulary {
    pub fn new(random: &mut Random, most_free: usize) -> Result<Self> {
        let is_orderable = random.chance(if most_free < 10 { 60 } else { 35 });
        if !is_orderable && most_free >= SPARSE_ATOMS && random.chance(if most_free < 10 { 20 } else { 5 }) {
            return Self::sparse();
        }
        let all_sizes = if is_orderable { ORDERABLE_CLASS_SIZES } else { CLASS_SIZES };
        let steps = |sizes: &[usize]| if is_orderable { sizes[0] * (sizes[0] - 1) } else { 0 };
        let sizes = *random.try_pick(all_sizes.iter().filter(|sizes| steps(sizes) <= most_free)).unwrap();
        let classes = Vec::from_iter(
            ["A", "B", "C"]
                .into_iter()
                .zip(sizes)
                .map(|(name, &size)| (name, Vec::from_iter((0..size).map(|index| format!("{name}{index}"))))),
        );
        let mut atoms = Vec::from_iter(classes.iter().flat_map(|(_, atoms)| atoms.clone()));
        if random.chance(20) {
            // Interleaves the classes.
            atoms.sort_by_key(|atom| atom.as_bytes()[1]);
        }
        let universe = Universe::new(atoms)?;
        let mut this = Self {
            bounds: Bounds::new(&universe),
            sets: Vec::new(),
            fields: Vec::new(),
            is_orderable,
            is_regular: !random.chance(35) || is_orderable,
            free_left: random.pick(&[8, 10, 12, 12]).min(most_free),
        };
        // Room for the graph comes first.
        this.free_left = this.free_left.saturating_sub(steps(sizes));
        for (name, atoms) in &classes {
            let (set, atoms) = (Relation::unary(*name), universe.set(atoms.clone())?);
            if random.chance(if atoms.len() > 4 { 80 } else { 35 }) && atoms.len() <= this.free_left {
                this.bound(random, &set, atoms)?;
            } else {
                this.bounds.exactly(&set, atoms)?;
            }
            this.sets.push(set);
        }
        this.free_left += steps(sizes);
        if is_orderable {
            random.part(|random| this.add_graph(random))?;
        }
        for name in &["r", "s", "t", "u"][usize::from(is_orderable)..random.between(2, 4)] {
            random.optional(|random| this.add_field(random, name)).transpose()?;
        }
        if random.chance(if classes.len() > 1 { 40 } else { 12 }) {
            let values: &[i32] = random.pick(&[&[0, 1, 2][..], &[1, 2, -4], &[-1, 0, 1], &[1, -2, 5], &[3, 1, 0]]);
            let atoms = &classes[classes.len() - 1].1;
            // Going round the atoms ties several integers to one.
            let tied = if random.chance(15) { values.len() } else { atoms.len() };
            for (&value, atom) in values.iter().zip(atoms.iter().cycle()).take(tied) {
                this.bounds.tie_integer(value, atom.clone())?;
            }
        }
        this.bounds.allow_untied(true);
        Ok(this)
    }

    /// One optional set, with so many atoms that a smaller scope is worth trying first.
    fn sparse() -> Result<Self> {
        let (set, universe) =
            (Relation::unary("A"), Universe::new((0..SPARSE_ATOMS).map(|index| format!("A{index}")))?);
        let mut bounds = Bounds::new(&universe);
        bounds.at_most(&set, universe.all(1)?)?.allow_untied(true);
        let fields = vec![Field { relation: set.clone(), columns: vec![set.clone()] }];
        Ok(Self { bounds, sets: vec![set], fields, is_orderable: false, is_regular: true, free_left: 0 })
    }

    pub fn upper(&self, relation: &Relation) -> &TupleSet {
        self.bounds.upper(relation).unwrap()
    }

    /// An instance within the bounds.
    pub fn sample(&self, random: &mut Random) -> Instance {
        let (mut instance, percent) = (self.bounds.least_instance(), random.pick(&[20, 50, 80]));
        for relation in self.bounds.relations() {
            let chosen = self.upper(relation).filter(|_| random.chance(percent));
            instance.set(relation, chosen.union(self.bounds.lower(relation).unwrap()).unwrap()).unwrap();
        }
        instance
    }

    fn add_graph(&mut self, random: &mut Random) -> Result<()> {
        let (relation, nodes) = (Relation::binary("r"), self.sets[0].clone());
        let pairs = self.upper(&nodes).product(self.upper(&nodes))?;
        let has_loops = random.chance(30) && pairs.len() <= self.free_left;
        let upper = pairs.filter(|pair| has_loops || pair.indices().next() != pair.indices().last());
        self.free_left -= upper.len();
        self.bounds.at_most(&relation, upper)?;
        self.fields.push(Field { relation, columns: vec![nodes; 2] });
        Ok(())
    }

    fn add_field(&mut self, random: &mut Random, name: &str) -> Result<()> {
        let mut attempts = 0;
        let (columns, mut upper) = loop {
            let arity = if attempts < 4 { random.pick(&[1, 2, 2, 2, 2, 2, 2, 3]) } else { random.between(1, 2) };
            let mut columns = Vec::from_iter((0..arity).map(|_| random.pick(&self.sets)));
            if let Some(field) = self.fields.last().filter(|_| random.chance(25)) {
                columns = field.columns.clone();
            }
            let mut upper = self.upper(&columns[0]).clone();
            for column in &columns[1..] {
                upper = upper.product(self.upper(column))?;
            }
            if columns.len() > 1 && random.chance(35) {
                upper = upper.filter(|tuple| tuple.indices().next() != tuple.indices().last());
            }
            attempts += 1;
            if upper.len() <= self.free_left || attempts == 6 || !self.is_regular && attempts == 2 {
                break (columns, upper);
            }
        };
        let relation = Relation::nary(name, columns.len());
        if !self.is_regular && (upper.len() > self.free_left || random.chance(50)) {
            let within = if random.chance(25) { self.bounds.universe().all(columns.len())? } else { upper };
            let percent = (100 * random.between(3, 7) / within.len().max(1)).clamp(1, 80);
            upper = within.filter(|_| random.chance(percent));
        }
        if upper.len() <= self.free_left && !random.chance(8) {
            self.bound(random, &relation, upper)?;
        } else if !self.is_regular || random.chance(30) {
            self.bounds.exactly(&relation, upper)?;
        } else {
            return Ok(());
        }
        self.fields.push(Field { relation, columns });
        Ok(())
    }

    fn bound(&mut self, random: &mut Random, relation: &Relation, upper: TupleSet) -> Result<()> {
        let lower = match random.below(10) {
            5.. if !self.is_regular => upper.filter(|_| random.chance(25)),
            9 if upper.arity() > 1 => upper.filter(|tuple| tuple.indices().next() == tuple.indices().last()),
            // Splits the class in two, each of which is still symmetric.
            8 | 9 if upper.arity() == 1 => upper.filter(|tuple| upper.iter().next().as_ref() == Some(tuple)),
            _ => upper.filter(|_| false),
        };
        self.free_left -= upper.len() - lower.len();
        self.bounds.between(relation, lower, upper).map(drop)
    }
}
