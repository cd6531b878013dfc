//! Algebraic theories and datatypes, written as provers and proof assistants send them.

use relfind::{Bounds, Expr, Formula, Relation, Result, Universe, Variable};

use super::Problem;

type Operation<'a> = &'a dyn Fn(&Expr, &Expr) -> Expr;

/// Total functions on one domain, and the facts so far.
struct Signature {
    bounds: Bounds,
    facts: Vec<Formula>,
}

/// Makes a problem on so many atoms.
pub type Family = fn(usize) -> Result<Problem>;

/// The value of `function` at `arguments`.
pub fn apply(function: &Relation, arguments: &[&Expr]) -> Expr {
    arguments.iter().fold(function.into(), |rest, argument| argument.join(rest))
}

/// `body` holds of any atoms of these sets.
pub fn for_all<const N: usize>(domains: [&Expr; N], body: impl FnOnce([&Expr; N]) -> Formula) -> Formula {
    let variables = domains.map(|_| Variable::unary("x"));
    let atoms = variables.each_ref().map(Expr::from);
    Formula::forall(
        variables.iter().zip(domains).map(|(variable, domain)| variable.one_of(domain)),
        body(atoms.each_ref()),
    )
}

impl Signature {
    fn new(atoms: usize) -> Result<Self> {
        Ok(Self { bounds: Bounds::new(&Universe::new(0..atoms)?), facts: Vec::new() })
    }

    fn relation(&mut self, name: &str, arity: usize) -> Result<Relation> {
        let relation = Relation::nary(name, arity);
        self.bounds.at_most(&relation, self.bounds.universe().all(arity)?).map(|_| relation)
    }

    fn function<const N: usize>(&mut self, name: &str, domains: [&Expr; N], range: &Expr) -> Result<Relation> {
        let function = self.relation(name, N + 1)?;
        self.facts.push(for_all(domains, |arguments| apply(&function, &arguments).one()));
        self.facts.push(for_all(domains, |arguments| apply(&function, &arguments).is_in(range)));
        Ok(function)
    }

    fn operation(&mut self, name: &str) -> Result<impl Fn(&Expr, &Expr) -> Expr + use<>> {
        let operation = self.function(name, [&Expr::univ(); 2], &Expr::univ())?;
        Ok(move |x: &Expr, y: &Expr| apply(&operation, &[x, y]))
    }

    fn law<const N: usize>(&mut self, body: impl FnOnce([&Expr; N]) -> Formula) {
        self.facts.push(for_all([&Expr::univ(); N], body));
    }

    fn refuting<const N: usize>(mut self, claim: impl FnOnce([&Expr; N]) -> Formula) -> Problem {
        self.facts.push(!for_all([&Expr::univ(); N], claim));
        self.problem()
    }

    fn problem(self) -> Problem {
        Problem { formula: Formula::all(self.facts), bounds: self.bounds }
    }

    /// A type with a constant and a constructor, which `occurs` keeps free of cycles. Gives the type,
    /// its constructed values, and the selector of their tails.
    fn datatype(&mut self) -> Result<(Expr, Expr, Relation)> {
        let (values, built) = (Expr::from(self.relation("type", 1)?), Expr::from(self.relation("built", 1)?));
        let (tail, occurs) = (self.function("tail", [&values], &values)?, self.relation("occurs", 2)?);
        self.facts.extend([
            values.some(),
            (&values - &built).lone(),
            for_all([&values], |[x]| !x.is_in(x.join(&occurs))),
            for_all([&values; 2], |[x, y]| {
                let inside = x.equals(y.join(&tail)) | y.join(&tail).is_in(x.join(&occurs));
                (y.is_in(&built) & inside).implies(y.is_in(x.join(&occurs)))
            }),
        ]);
        Ok((values, built, tail))
    }
}

/// A group of this order that is not commutative.
pub fn noncommutative_group(order: usize) -> Result<Problem> {
    let (mut theory, all) = (Signature::new(order)?, Expr::univ());
    let (times, unit) = (theory.operation("times")?, Expr::from(theory.function("unit", [], &all)?));
    let inverse = theory.function("inverse", [&all], &all)?;
    theory.law(|[x, y, z]| times(&times(x, y), z).equals(times(x, &times(y, z))));
    theory.law(|[x]| times(&unit, x).equals(x) & times(&x.join(&inverse), x).equals(&unit));
    Ok(theory.refuting(|[x, y]| times(x, y).equals(times(y, x))))
}

/// A lattice of this order that is modular and not distributive.
pub fn modular_lattice(order: usize) -> Result<Problem> {
    let mut theory = Signature::new(order)?;
    let (meet, join) = (theory.operation("meet")?, theory.operation("join")?);
    let operations: [Operation; 2] = [&meet, &join];
    for [one, other] in [operations, [operations[1], operations[0]]] {
        theory.law(|[x, y]| one(x, y).equals(one(y, x)) & one(x, &other(x, y)).equals(x));
        theory.law(|[x, y, z]| one(&one(x, y), z).equals(one(x, &one(y, z))));
    }
    theory.law(|[x, y, z]| join(&meet(x, y), &meet(z, y)).equals(meet(&join(&meet(x, y), z), y)));
    Ok(theory.refuting(|[x, y, z]| meet(x, &join(y, z)).equals(join(&meet(x, y), &meet(x, z)))))
}

/// A Steiner triple system on this many points, as a quasigroup.
pub fn steiner_quasigroup(order: usize) -> Result<Problem> {
    let mut theory = Signature::new(order)?;
    let third = theory.operation("third")?;
    theory.law(|[x, y]| third(x, x).equals(x) & third(x, y).equals(third(y, x)) & third(x, &third(x, y)).equals(y));
    Ok(theory.problem())
}

/// Lists and numbers on the same atoms, with a length, and an associative way to append. If each
/// number has a true successor, there is no finite model.
pub fn lists_and_numbers(atoms: usize, is_total: bool) -> Result<Problem> {
    let mut theory = Signature::new(atoms)?;
    let ((lists, is_cons, tail), (numbers, is_positive, predecessor)) = (theory.datatype()?, theory.datatype()?);
    let (length, successor) =
        (theory.function("length", [&lists], &numbers)?, theory.function("successor", [&numbers], &numbers)?);
    let append = theory.function("append", [&lists; 2], &lists)?;
    let append = |xs: &Expr, ys: &Expr| apply(&append, &[xs, ys]);
    theory.facts.extend(is_total.then(|| {
        for_all([&numbers], |[n]| {
            n.join(&successor).is_in(&is_positive) & n.join(&successor).join(&predecessor).equals(n)
        })
    }));
    theory.facts.extend([
        for_all([&lists; 3], |[xs, ys, zs]| append(&append(xs, ys), zs).equals(append(xs, &append(ys, zs)))),
        for_all([&lists], |[xs]| {
            let longer = xs.join(&tail).join(&length).join(&successor);
            xs.join(&length).equals(xs.is_in(&is_cons).then_expr(longer, &numbers - &is_positive))
        }),
    ]);
    Ok(theory.problem())
}
