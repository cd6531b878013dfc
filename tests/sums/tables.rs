//! A weighted bound, against its truth table: on adders alone, with a diagram, and under the linear search.

use relfind::{Bounds, Expr, IntExpr, Relation, Technique, Universe, Verdict};

use crate::reluctant::reluctant_without;

#[test]
fn a_weighted_bound_holds_on_just_the_right_rows() {
    const WEIGHTS: [i64; 8] = [3, -6, 9, 15, 15, -21, 24, 39];
    let (universe, set) = (Universe::new(0..WEIGHTS.len()).unwrap(), Relation::unary("set"));
    let mut bounds = Bounds::new(&universe);
    bounds.at_most(&set, universe.all(1).unwrap()).unwrap();
    let sum = IntExpr::sum_of((0..WEIGHTS.len()).map(|atom| Expr::atom(atom).is_in(&set).then_int(WEIGHTS[atom], 0)));
    let techniques = [Technique::LinearSearch, Technique::Diagrams];
    for (bound, off) in [-4, 36, 70].into_iter().flat_map(|bound| (0..=2).map(move |off| (bound, off))) {
        let mut search = reluctant_without(&techniques[..off]).search(&bounds);
        let bits = search.optional_tuples(&set).unwrap();
        let [below, equal] = [sum.lt(bound), sum.equals(bound)].map(|formula| search.proposition(formula).unwrap());
        for row in 0..1 << WEIGHTS.len() {
            let has = |atom: &usize| row >> atom & 1 == 1;
            let total: i64 = (0..WEIGHTS.len()).filter(has).map(|atom| WEIGHTS[atom]).sum();
            for (output, truth) in
                [(below, total < bound), (!below, total >= bound), (equal, total == bound), (!equal, total != bound)]
            {
                let inputs = bits.iter().enumerate().map(|(atom, &(_, bit))| if has(&atom) { bit } else { !bit });
                let verdict = search.decide(&Vec::from_iter(inputs.chain([output]))).unwrap();
                assert_eq!(verdict == Verdict::Sat, truth, "{total} against {bound}, without {:?}", &techniques[..off]);
            }
        }
        assert!(techniques.get(off).is_none_or(|&technique| search.statistics().used(technique)));
    }
}
