//! Combinatorial structures whose numbers are known (from the OEIS), as problems on `n` points.

use relfind::{Bounds, Expr, Formula, IntExpr, Relation, Result, Universe};

use super::Problem;

pub struct Structure {
    pub name: &'static str,
    /// The numbers on 1, 2, 3 and more points.
    pub labelled: &'static [u64],
    /// The same up to isomorphism, where the points are interchangeable.
    pub unlabelled: &'static [u64],
    arity: usize,
    /// Given the points and the one unknown relation.
    axioms: fn(&Expr, &Expr) -> Formula,
    has_numbered_points: bool,
}

pub const ALL: &[Structure] = &[
    BINARY_RELATIONS,
    SIMPLE_GRAPHS,
    ACYCLIC_DIGRAPHS,
    PARTIAL_ORDERS,
    EQUIVALENCES,
    FUNCTIONS,
    TREES,
    SEMIGROUPS,
    QUEENS,
];

pub const BINARY_RELATIONS: Structure =
    Structure::binary("binary relations", &[2, 16, 512, 65536], &[2, 10, 104, 3044], |_, _| true.into());

pub const SIMPLE_GRAPHS: Structure = Structure::binary(
    "simple graphs",
    &[1, 2, 8, 64, 1024, 32768],
    &[1, 2, 4, 11, 34, 156, 1044, 12346],
    |_, edges| is_simple_graph(edges),
);

pub const ACYCLIC_DIGRAPHS: Structure =
    Structure::binary("acyclic digraphs", &[1, 3, 25, 543, 29281], &[1, 2, 6, 31, 302, 5984], |_, edges| {
        edges.acyclic()
    });

pub const PARTIAL_ORDERS: Structure =
    Structure::binary("partial orders", &[1, 3, 19, 219, 4231, 130023], &[1, 2, 5, 16, 63, 318, 2045], |_, below| {
        is_preorder(below) & below.intersection(below.transpose()).is_in(Expr::iden())
    });

pub const EQUIVALENCES: Structure =
    Structure::binary("equivalences", &[1, 2, 5, 15, 52, 203, 877], &[1, 2, 3, 5, 7, 11, 15], |_, alike| {
        is_preorder(alike) & alike.equals(alike.transpose())
    });

pub const FUNCTIONS: Structure =
    Structure::binary("functions", &[1, 4, 27, 256, 3125], &[1, 3, 7, 19, 47, 130, 343], |points, image| {
        image.function(points, points)
    });

pub const TREES: Structure =
    Structure::binary("trees", &[1, 1, 3, 16, 125, 1296], &[1, 1, 1, 2, 3, 6, 11, 23], |points, edges| {
        is_simple_graph(edges) & is_connected(points, edges) & edges.count().equals((points.count() - 1) * 2)
    });

pub const SEMIGROUPS: Structure = Structure {
    arity: 3,
    ..Structure::binary("semigroups", &[1, 8, 113, 3492], &[1, 5, 24, 188, 1915], |points, table| {
        let times = |left: &Expr, right: &Expr| right.join(left.join(table));
        let associates = |a: &Expr, b: &Expr| points.forall(|c| times(&times(a, b), c).equals(times(a, &times(b, c))));
        points.forall(|a| points.forall(|b| times(a, b).one() & associates(a, b)))
    })
};

pub const QUEENS: Structure = Structure {
    has_numbered_points: true,
    ..Structure::binary("queens", &[1, 0, 0, 2, 10, 4, 40, 92], &[], |lines, column| {
        let distance = |a: &Expr, b: &Expr| -> IntExpr { (a.sum() - b.sum()).abs() };
        let safe = |a: &Expr, b: &Expr| !distance(a, b).equals(distance(&a.join(column), &b.join(column)));
        column.function(lines, lines)
            & column.transpose().function(lines, lines)
            & lines.forall(|a| (lines - a).forall(|b| safe(a, b)))
    })
};

impl Structure {
    const fn binary(
        name: &'static str,
        labelled: &'static [u64],
        unlabelled: &'static [u64],
        axioms: fn(&Expr, &Expr) -> Formula,
    ) -> Self {
        Self { name, labelled, unlabelled, arity: 2, axioms, has_numbered_points: false }
    }

    /// The problem whose instances are the structures on `n` points, with its one unknown relation.
    pub fn on(&self, n: usize) -> Result<(Problem, Relation)> {
        let (points, relation) = (Relation::unary("Point"), Relation::nary("r", self.arity));
        let universe = Universe::new(0..n)?;
        let mut bounds = Bounds::new(&universe);
        bounds.exactly(&points, universe.all(1)?)?.at_most(&relation, universe.all(self.arity)?)?;
        for point in (0..n).filter(|_| self.has_numbered_points) {
            bounds.tie_integer(point, point)?;
        }
        Ok((Problem { formula: (self.axioms)(&points, &relation), bounds }, relation))
    }
}

/// Each edge is held in both directions.
pub fn is_simple_graph(edges: &Expr) -> Formula {
    edges.equals(edges.transpose()) & edges.intersection(Expr::iden()).no()
}

pub fn is_connected(points: &Expr, edges: &Expr) -> Formula {
    (points * points).is_in(edges.reflexive_closure())
}

fn is_preorder(related: &Expr) -> Formula {
    Expr::iden().is_in(related) & related.join(related).is_in(related)
}
