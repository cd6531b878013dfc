//! The truth table of each encoding: on every input, a formula can take its right value and not the other.

use relfind::{Bounds, Expr, Formula, IntExpr, Proposition, Relation, Search, Technique, Universe, Verdict};

use crate::common::solver_without;
use crate::integers::{COMPARISONS, OPERATORS, SHIFTS};

/// Free relations, whose tuples are the bits of a row of the table, the first lowest.
struct Inputs(Bounds);

impl Inputs {
    fn set(size: usize) -> (Self, Relation) {
        let (universe, set) = (Universe::new(0..size).unwrap(), Relation::unary("set"));
        let mut bounds = Bounds::new(&universe);
        bounds.at_most(&set, universe.all(1).unwrap()).unwrap();
        (Self(bounds), set)
    }

    /// Also gives the edge of each bit.
    fn graph(size: usize, has_loops: bool) -> (Self, Relation, Vec<(usize, usize)>) {
        let (universe, graph) = (Universe::new(0..size).unwrap(), Relation::binary("graph"));
        let edges = Vec::from_iter(pairs(size).filter(|(from, to)| has_loops || from != to));
        let mut bounds = Bounds::new(&universe);
        bounds.at_most(&graph, universe.pairs(edges.clone()).unwrap()).unwrap();
        (Self(bounds), graph, edges)
    }

    /// Tries `formula` as a proposition, asserted and denied, with every technique and with none.
    #[track_caller]
    fn expect(&self, formula: &Formula, truth: impl Fn(usize) -> bool) {
        for off in [&[], Technique::ALL] {
            let solver = solver_without(off);
            let mut search = solver.search(&self.0);
            let output = search.proposition(formula).unwrap();
            for (value, stated, assumed) in [(true, formula.clone(), output), (false, !formula, !output)] {
                let mut stating = solver.search(&self.0);
                stating.add(stated).unwrap();
                for (way, search, assumed) in [("assumed", &mut search, Some(assumed)), ("added", &mut stating, None)] {
                    for (row, can_hold) in self.table(search, assumed).into_iter().enumerate() {
                        assert_eq!(can_hold, truth(row) == value, "{formula} {way} {value} on {row:b} without {off:?}");
                    }
                }
            }
        }
    }

    /// Whether each row can hold together with `assumed`.
    fn table(&self, search: &mut Search, assumed: Option<Proposition>) -> Vec<bool> {
        let bits = Vec::from_iter(self.0.relations().flat_map(|relation| search.optional_tuples(relation).unwrap()));
        Vec::from_iter((0..1 << bits.len()).map(|row| {
            let inputs = bits.iter().enumerate().map(|(at, &(_, bit))| if has(row, at) { bit } else { !bit });
            search.decide(&Vec::from_iter(inputs.chain(assumed))).unwrap() == Verdict::Sat
        }))
    }
}

fn has(row: usize, bit: usize) -> bool {
    row >> bit & 1 == 1
}

fn pairs(size: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..size).flat_map(move |from| (0..size).map(move |to| (from, to)))
}

/// The sum of the weights of the atoms in `set`, and its value on a row.
fn weighed<'a>(set: &Relation, weights: &'a [i128]) -> (IntExpr, impl Fn(usize) -> i128 + use<'a>) {
    let terms = || weights.iter().copied().enumerate().filter(|&(_, weight)| weight != 0);
    let sum = IntExpr::sum_of(terms().map(|(atom, weight)| Expr::atom(atom).is_in(set).then_int(weight, 0)));
    (sum, move |row| terms().filter(|&(atom, _)| has(row, atom)).map(|(_, weight)| weight).sum())
}

/// Two words in two's complement, of three bits each.
const WORDS: [&[i128]; 2] = [&[1, 2, -4], &[0, 0, 0, 1, 2, -4]];

#[test]
fn each_bit_of_each_arithmetic_circuit() {
    let (inputs, set) = Inputs::set(6);
    let [(x, x_on), (y, y_on)] = WORDS.map(|weights| weighed(&set, weights));
    for (_, build, model) in OPERATORS.iter().chain(SHIFTS) {
        // No value needs more than eight bits, so bit 9 is the sign.
        for bit in (0..8).chain([9]) {
            let is_set = ((build(&x, &y) >> bit) & 1).equals(1);
            inputs.expect(&is_set, |row| model(x_on(row), y_on(row)).unwrap() >> bit & 1 == 1);
        }
    }
}

#[test]
fn comparisons_of_words_counts_and_sums() {
    let (inputs, set) = Inputs::set(6);
    let operands: [&[i128]; 6] =
        [WORDS[0], WORDS[1], &[1, 2, 4, 8], &[1, 1, 1], &[0, 0, 1, 1, 1, 1], &[3, 0, -2, 0, 5, 3]];
    for (left, right) in pairs(operands.len()) {
        let [(x, x_on), (y, y_on)] = [left, right].map(|index| weighed(&set, operands[index]));
        for (_, build, model) in COMPARISONS {
            inputs.expect(&build(&x, &y), |row| model(&x_on(row), &y_on(row)));
        }
    }
}

#[test]
fn adders_of_many_weights_against_each_limit() {
    let (inputs, set) = Inputs::set(6);
    for weights in [[1, 1, 2, 3, 5, 8], [2, 2, 4, 4, 6, 2], [-3, 1, -1, 4, 2, -2], [7, 7, 7, 1, 1, 1]] {
        let (sum, sum_on) = weighed(&set, &weights);
        let sums = || (0..1 << weights.len()).map(&sum_on);
        for limit in sums().min().unwrap() - 1..=sums().max().unwrap() + 1 {
            inputs.expect(&sum.le(limit), |row| sum_on(row) <= limit);
            inputs.expect(&sum.equals(limit), |row| sum_on(row) == limit);
        }
    }
}

#[test]
fn a_count_against_each_limit() {
    for size in 1..=7 {
        let (inputs, set) = Inputs::set(size);
        for limit in 0..=size as u32 + 1 {
            inputs.expect(&set.count().le(limit), |row| row.count_ones() <= limit);
            inputs.expect(&set.count().equals(limit), |row| row.count_ones() == limit);
        }
    }
}

#[test]
fn each_output_of_a_totalizer() {
    for (size, cutoff) in pairs(8).map(|(size, cutoff)| (size + 1, cutoff)) {
        let (inputs, set) = Inputs::set(size);
        let mut search = Search::new(&inputs.0);
        let bits = Vec::from_iter(search.optional_tuples(&set).unwrap().into_iter().map(|(_, bit)| bit));
        let outputs = search.tally(&bits, cutoff).unwrap();
        assert_eq!(outputs.len(), size.min(cutoff));
        for (least, output) in (0..).zip(outputs) {
            for (value, assumed) in [(true, output), (false, !output)] {
                let expected = Vec::from_iter((0..1_usize << size).map(|row| (row.count_ones() > least) == value));
                assert_eq!(inputs.table(&mut search, Some(assumed)), expected, "over {least} of {size} is {value}");
            }
        }
    }
}

#[test]
fn at_most_one_and_exactly_one() {
    for size in 1..=9 {
        let (inputs, set) = Inputs::set(size);
        inputs.expect(&set.lone(), |row| row.count_ones() <= 1);
        inputs.expect(&set.one(), |row| row.count_ones() == 1);
    }
}

/// The nodes that one or more of the edges of `row` lead to from `start`, a bit for each.
fn reached(edges: &[(usize, usize)], row: usize, start: usize) -> usize {
    let mut found = 0;
    loop {
        let onward = edges.iter().enumerate().filter(|&(at, &(from, _))| has(row, at) && has(found | 1 << start, from));
        match onward.fold(0, |nodes, (_, (_, to))| nodes | 1 << to) {
            nodes if nodes == found => return found,
            nodes => found = nodes,
        }
    }
}

#[test]
fn each_pair_of_a_closure_by_matrix_row_and_column() {
    let (inputs, graph, edges) = Inputs::graph(3, true);
    for (from, to) in pairs(3) {
        let (start, end, paths) = (Expr::atom(from), Expr::atom(to), graph.closure());
        for formula in [(&start * &end).is_in(&paths), end.is_in(start.join(&paths)), start.is_in(paths.join(&end))] {
            inputs.expect(&formula, |row| has(reached(&edges, row, from), to));
        }
    }
}

#[test]
fn acyclicity_reachability_and_order() {
    for (size, has_loops) in [(1, true), (2, true), (3, true), (4, false)] {
        let (inputs, graph, edges) = Inputs::graph(size, has_loops);
        let (all, paths, everything) = (Expr::univ(), graph.closure(), (1 << size) - 1);
        let reach = |row| (0..size).map(|start| reached(&edges, row, start)).collect::<Vec<_>>();
        let rows = Vec::from_iter((0..1 << edges.len()).map(reach));
        let is_acyclic = |row: usize| (0..size).all(|node| !has(rows[row][node], node));
        inputs.expect(&graph.acyclic(), is_acyclic);
        inputs.expect(&all.forall(|node| !node.is_in(node.join(&paths))), is_acyclic);
        inputs.expect(&(&all * &all).is_in(&paths), |row| rows[row].iter().all(|&nodes| nodes == everything));
        inputs.expect(&all.is_in(Expr::atom(0_usize).join(graph.reflexive_closure())), |row| {
            rows[row][0] | 1 == everything
        });
        inputs.expect(&graph.total_order(&all), |row| {
            let compares = |(a, b): (usize, usize)| a == b || has(rows[row][a], b) || has(rows[row][b], a);
            is_acyclic(row) && row.count_ones() as usize == size - 1 && pairs(size).all(compares)
        });
    }
}

#[test]
fn functions_and_partial_functions() {
    let ((inputs, graph, _), all) = (Inputs::graph(3, true), Expr::univ());
    let images = |row: usize| [0, 3, 6].map(|shift| (row >> shift & 0b111).count_ones());
    inputs.expect(&graph.function(&all, &all), |row| images(row) == [1; 3]);
    inputs.expect(&graph.partial_function(&all, &all), |row| images(row).iter().all(|&count| count <= 1));
}
