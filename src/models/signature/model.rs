//! Collects declarations and facts, and makes the problem for a scope.

use super::layout::{ENTRY_BYTES, Layout};
use super::origin::Scoped;
use super::sets::{Forest, Place};
use super::{Columns, Error, Order, Problem, Result, Scope, Set};
use crate::control::Reservation;
use crate::engine::Solver;
use crate::logic::bounds::{Bounds, Frame};
use crate::logic::syntax::{Expr, Formula, Relation};

/// Sets, fields, orders and facts, independent of any scope.
///
/// Declaring never fails: the first mistake comes back from [`problem`](Self::problem), and from
/// everything that solves.
#[derive(Clone, Debug, Default)]
pub struct Model {
    pub(super) forest: Forest,
    /// In the order of declaration, since a type may use those before it.
    fields: Vec<Field>,
    facts: Vec<Formula>,
    mistake: Option<Error>,
    pub(super) solver: Solver,
}

#[derive(Clone, Debug)]
enum Field {
    Typed(Relation, Columns),
    Successor(Order),
}

impl Model {
    /// A model with nothing declared.
    pub fn new() -> Self {
        Self::default()
    }

    /// Declares a set: a name for a top-level one, or a [`Set`].
    pub fn set(&mut self, set: impl Into<Set>) -> Relation {
        let set = set.into();
        let relation = Relation::unary(&set.name);
        let added = self.forest.add(&relation, set);
        self.note(added);
        relation
    }

    /// Declares an abstract set, and for each of `members` a set of one atom that extends it.
    pub fn enumeration<const N: usize>(&mut self, name: &str, members: [&str; N]) -> (Relation, [Relation; N]) {
        let whole = self.set(Set::new_abstract(name));
        let members = members.map(|member| self.set(Set::new(member).extends(&whole).one()));
        (whole, members)
    }

    /// Declares a relation from `owner` to `range`, as in `field("next", &node, lone(&node))`.
    ///
    /// The owner may have a multiplicity too: with `lone(&node)`, no two nodes share a successor.
    #[track_caller]
    pub fn field(&mut self, name: impl Into<String>, owner: impl Into<Columns>, range: Columns) -> Relation {
        self.relation(name, owner.into().to(range))
    }

    /// Declares a relation that has no owner, as in `relation("root", one(&node))`.
    #[track_caller]
    pub fn relation(&mut self, name: impl Into<String>, columns: Columns) -> Relation {
        let product = columns.product();
        self.note(product.term().validate().map_err(Error::from));
        let relation = Relation::nary(name, product.arity().max(1));
        self.fields.push(Field::Typed(relation.clone(), columns));
        relation
    }

    /// Puts the atoms of `set` in a total order. A top-level set with no size of its own then has
    /// exactly the overall size; [`Scope::at_most`] lets it be smaller.
    pub fn order(&mut self, set: &Relation) -> Order {
        let position = self.forest.position(set, || "an order".into());
        let marked = position.map(|position| self.forest.nodes[position].is_ordered = true);
        self.note(marked);
        let order = Order { set: set.clone(), next: Relation::binary(format!("{set}.next")) };
        self.fields.push(Field::Successor(order.clone()));
        order
    }

    /// Adds a constraint that holds in every instance, under a label that cores and errors give back.
    pub fn fact(&mut self, label: impl Into<String>, formula: impl Into<Formula>) {
        self.facts.push(formula.into().labelled(label));
    }

    /// The atoms of the sets declared so far. [`Expr::univ`] also has those that an instance leaves unused.
    pub fn univ(&self) -> Expr {
        let tops = self.forest.nodes.iter().filter(|(_, node)| matches!(node.place, Place::Top));
        Expr::union_of(1, tops.map(|(set, _)| set))
    }

    /// Runs and checks with these settings, in place of the defaults.
    pub fn set_solver(&mut self, solver: &Solver) {
        self.solver = solver.clone();
    }

    /// The bounds and formulas at `scope`.
    pub fn problem(&self, scope: impl Into<Scope>) -> Result<Problem> {
        let scope = scope.into();
        let (mut problem, _) = self.lay_out(&scope, &self.solver.started())?;
        let frame = Frame { bounds: problem.bounds.clone(), declarations: problem.declarations() };
        problem.bounds.set_origin(Scoped { model: self.clone(), scope, frame });
        Ok(problem)
    }

    /// The problem, and the room that its bounds take in the budget of `job`, which has been started.
    pub(super) fn lay_out(&self, scope: &Scope, job: &Solver) -> Result<(Problem, Reservation)> {
        self.mistake.clone().map_or(Ok(()), Err)?;
        let layout = Layout::new(&self.forest, scope)?;
        let mut reservation = job.reserve("the bounds of the model");
        let mut bounds = layout.bounds(scope, &job.interrupt(), &mut reservation)?;
        let sets = layout.constraints(&bounds).filter(|(_, constraints)| !constraints.is_empty());
        let mut declarations = Vec::from_iter(sets.map(|(set, parts)| declaration(set, Formula::all(parts))));
        self.bind_fields(&mut bounds, job, &mut reservation)?;
        declarations.extend(self.fields.iter().map(|field| match field {
            Field::Typed(relation, columns) => declaration(relation, columns.constraints(relation)),
            Field::Successor(Order { set, next }) => declaration(next, next.total_order(set)),
        }));
        Ok((
            Problem { bounds, declarations, facts: Formula::all(&self.facts), solver: self.solver.clone() },
            reservation,
        ))
    }

    fn bind_fields(&self, bounds: &mut Bounds, job: &Solver, reservation: &mut Reservation) -> Result<()> {
        for field in &self.fields {
            let (relation, upper) = match field {
                Field::Typed(relation, columns) => (relation, columns.upper(relation, bounds, job)?),
                Field::Successor(Order { set, next }) => {
                    (next, job.envelope(&(set * set - Expr::iden()), bounds)?.upper)
                }
            };
            reservation.grow(upper.len() * upper.arity() * ENTRY_BYTES)?;
            bounds.at_most(relation, upper)?;
        }
        Ok(())
    }

    fn note(&mut self, declared: Result<()>) {
        self.mistake = self.mistake.take().or(declared.err());
    }
}

fn declaration(relation: &Relation, constraint: Formula) -> Formula {
    constraint.labelled(format!("declaration of {relation}"))
}
