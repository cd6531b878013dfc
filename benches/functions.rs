//! Algebraic laws and datatypes, at two sizes each. Run with `cargo bench --bench functions`.
#![allow(missing_docs, reason = "criterion generates undocumented items")]

#[path = "../tests/common/mod.rs"]
mod common;

use criterion::{Criterion, criterion_group, criterion_main};

use common::{Problem, theories};

/// A name, a generator, and sizes with whether they have an instance.
type Workload = (&'static str, theories::Family, [(usize, bool); 2]);

const FAMILIES: [Workload; 4] = [
    ("noncommutative group", theories::noncommutative_group, [(15, false), (16, true)]),
    ("modular lattice", theories::modular_lattice, [(4, false), (10, true)]),
    ("Steiner quasigroup", theories::steiner_quasigroup, [(8, false), (15, true)]),
    ("lists and numbers", |atoms| theories::lists_and_numbers(atoms, true), [(8, false), (16, false)]),
];

fn functions(criterion: &mut Criterion) {
    for (name, generate, sizes) in FAMILIES {
        for (size, is_satisfiable) in sizes {
            let Problem { formula, bounds } = generate(size).unwrap();
            criterion.bench_function(&format!("{name}/{size}"), |bencher| {
                bencher.iter(|| assert_eq!(relfind::solve(&formula, &bounds).unwrap().is_sat(), is_satisfiable));
            });
        }
    }
}

criterion_group!(benches, functions);
criterion_main!(benches);
