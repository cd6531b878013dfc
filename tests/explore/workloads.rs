//! Seeded optimisation problems, which the benchmarks share.

use relfind::{Bounds, Expr, Formula, Instance, Relation, Result, Universe};

use crate::common::{Problem, Random};

/// The cliques of a graph that has each edge with chance one half.
pub fn cliques(nodes: usize, seed: u64) -> Result<(Problem, Relation)> {
    let (edges, clique, universe) = (Relation::binary("edges"), Relation::unary("clique"), Universe::new(0..nodes)?);
    let pairs = Random::new(seed).some_of(50, (0..nodes).flat_map(|a| (0..a).map(move |b| (a, b))));
    let mut bounds = Bounds::new(&universe);
    bounds.exactly(&edges, universe.pairs(pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]))?)?;
    bounds.at_most(&clique, universe.all(1)?)?;
    Ok((Problem { formula: (&clique * &clique).is_in(edges.union(Expr::iden())), bounds }, clique))
}

/// Packages of four versions each, where a version needs one of some versions of up to three
/// other packages, and a working selection in which `changes` versions were then added or removed.
pub fn broken_selection(packages: usize, changes: usize, seed: u64) -> Result<(Problem, Instance)> {
    const VERSIONS: usize = 4;
    let mut random = Random::new(seed);
    let version = |package: usize, number: usize| packages + package * VERSIONS + number;
    let working = Vec::from_iter((0..packages).map(|_| random.chance(60).then(|| random.below(VERSIONS))));
    let (mut owned, mut needed, mut met, mut atoms) = (Vec::new(), Vec::new(), Vec::new(), version(packages, 0));
    for (package, number) in (0..packages).flat_map(|package| (0..VERSIONS).map(move |number| (package, number))) {
        owned.push((package, version(package, number)));
        for _ in 0..random.below(4) {
            let is_installed = working[package] == Some(number);
            let mut others = std::iter::repeat_with(|| random.below(packages));
            let other = others.find(|&other| !is_installed || working[other].is_some()).expect("it never ends");
            let anchor = working[other].filter(|_| is_installed).unwrap_or_else(|| random.below(VERSIONS));
            let range = random.between(0, anchor)..=random.between(anchor, VERSIONS - 1);
            needed.push((version(package, number), atoms));
            met.extend(range.map(|number| (atoms, version(other, number))));
            atoms += 1;
        }
    }
    let universe = Universe::new(0..atoms)?;
    let [package, requested, installed] = ["Package", "requested", "installed"].map(Relation::unary);
    let [versions, needs, met_by] = ["versions", "needs", "met_by"].map(Relation::binary);
    let mut bounds = Bounds::new(&universe);
    bounds
        .exactly(&package, universe.range(0..packages)?)?
        .exactly(&requested, universe.set(random.some_of(8, (0..packages).filter(|&p| working[p].is_some())))?)?
        .exactly(&versions, universe.pairs(owned)?)?
        .exactly(&needs, universe.pairs(needed)?)?
        .exactly(&met_by, universe.pairs(met)?)?
        .at_most(&installed, universe.range(packages..version(packages, 0))?)?;
    let formula = Formula::all([
        package.forall(|p| p.join(&versions).intersection(&installed).lone()),
        requested.is_in(versions.join(&installed)),
        installed.forall(|v| v.join(&needs).forall(|need| need.join(&met_by).intersection(&installed).some())),
    ]);
    let mut selection = Vec::from_iter((0..packages).filter_map(|p| Some(version(p, working[p]?))));
    for _ in 0..changes {
        if random.chance(50) {
            selection.swap_remove(random.below(selection.len()));
        } else {
            selection.push(version(random.below(packages), random.below(VERSIONS)));
        }
    }
    let mut target = bounds.least_instance();
    target.set(&installed, universe.set(selection)?)?;
    Ok((Problem { formula, bounds }, target))
}
