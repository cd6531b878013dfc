//! A maximum clique, stated as it is defined: a clique, and no larger clique exists.

use relfind::{Bounds, Expr, Formula, Relation, Result, Universe, Variable};

/// The nodes of a maximum clique of the graph on `0..nodes` in which `adjacent(low, high)`.
fn maximum_clique(nodes: usize, adjacent: impl Fn(usize, usize) -> bool) -> Result<Vec<usize>> {
    let (universe, edges, clique) = (Universe::new(0..nodes)?, Relation::binary("edges"), Relation::unary("clique"));
    let pairs = (0..nodes).flat_map(|high| (0..high).map(move |low| (low, high)));
    let pairs = pairs.filter(|&(low, high)| adjacent(low, high)).flat_map(|(low, high)| [(low, high), (high, low)]);
    let mut bounds = Bounds::new(&universe);
    bounds.exactly(&edges, universe.pairs(pairs)?)?.at_most(&clique, universe.all(1)?)?;

    let is_clique = |set: &Expr| (set * set).is_in(&edges + Expr::iden());
    let rival = Variable::unary("rival");
    let larger = Formula::exists([rival.set_of(Expr::univ())], is_clique(&rival) & rival.count().gt(clique.count()));
    let instance = relfind::solve(is_clique(&clique) & !larger, &bounds)?.decided()?;
    Ok(instance.expect("some clique is the largest").tuples(&clique)?.keys().copied().collect())
}

/// The Paley graph of a prime of the form 4k + 1 joins the numbers whose difference is a square.
fn paley(prime: usize) -> impl Fn(usize, usize) -> bool {
    move |low, high| (1..prime).any(|root| root * root % prime == high - low)
}

fn main() -> Result<()> {
    println!("a maximum clique of the Paley graph of order 53: {:?}", maximum_clique(53, paley(53))?);
    Ok(())
}

#[test]
fn paley_graphs_have_their_known_clique_numbers() -> Result<()> {
    for (prime, size) in [(5, 2), (13, 3), (17, 3), (29, 4), (37, 4), (41, 5), (53, 5)] {
        let clique = maximum_clique(prime, paley(prime))?;
        assert_eq!(clique.len(), size);
        assert!(clique.iter().all(|&high| clique.iter().all(|&low| low >= high || paley(prime)(low, high))));
    }
    Ok(())
}
