//! The birthday book (Lutz 2006, after Spivey): find a flaw in a specification, then check the repair.

use relfind::{Bounds, Expr, Formula, Outcome, Relation, Result, Universe, Variable};

/// The most books, people and dates.
const SCOPE: usize = 3;

struct Model {
    books: Relation,
    people: Relation,
    days: Relation,
    /// Book -> Person.
    knows: Relation,
    /// Book -> Person -> Date.
    dates: Relation,
    /// The claim's variables, by which a counterexample names its culprits.
    book: Variable,
    person: Variable,
}

impl Model {
    fn new() -> Self {
        Self {
            books: Relation::unary("Book"),
            people: Relation::unary("Person"),
            days: Relation::unary("Date"),
            knows: Relation::binary("knows"),
            dates: Relation::ternary("dates"),
            book: Variable::unary("book"),
            person: Variable::unary("person"),
        }
    }

    fn bounds(&self) -> Result<Bounds> {
        let names = |kind: &'static str| (0..SCOPE).map(move |index| format!("{kind}{index}"));
        let kinds = ["Book", "Person", "Date"];
        let universe = Universe::new(kinds.into_iter().flat_map(names))?;
        let [books, people, days] = kinds.map(|kind| universe.set(names(kind)));
        let (books, people, days) = (books?, people?, days?);
        let entries = books.product(&people)?;

        let mut bounds = Bounds::new(&universe);
        bounds.at_most(&self.books, books)?.at_most(&self.people, people)?.at_most(&self.days, &days)?;
        bounds.at_most(&self.knows, &entries)?.at_most(&self.dates, entries.product(&days)?)?;
        Ok(bounds)
    }

    fn birthdays(&self, book: &Expr, person: &Expr) -> Expr {
        person.join(book.join(&self.dates))
    }

    /// A book knows exactly the people for whom it has a date.
    fn first_draft(&self) -> Formula {
        self.dates.is_in(&self.books * &self.people * &self.days) & self.knows.equals(self.dates.join(&self.days))
    }

    /// Moreover, it has exactly one date for each.
    fn repaired(&self) -> Formula {
        self.first_draft()
            & self.books.forall(|book| book.join(&self.knows).forall(|person| self.birthdays(book, person).one()))
    }

    fn nobody_has_two_birthdays(&self) -> Formula {
        let Self { book, person, .. } = self;
        Formula::forall([book.one_of(&self.books), person.one_of(&self.people)], self.birthdays(book, person).lone())
    }
}

fn report(question: &str, outcome: Outcome) {
    match outcome {
        Outcome::Sat(instance) => println!("{question} Yes:\n{instance}\n"),
        Outcome::Unsat => println!("{question} No, not with up to {SCOPE} books, people and dates.\n"),
        Outcome::Stopped(reason) => println!("{question} Unknown: {reason}.\n"),
    }
}

fn main() -> Result<()> {
    let model = Model::new();
    let (bounds, claim) = (model.bounds()?, model.nobody_has_two_birthdays());
    report("Can the first draft give someone two birthdays?", relfind::check(&claim, model.first_draft(), &bounds)?);
    report("Can the repaired one?", relfind::check(&claim, model.repaired(), &bounds)?);
    report("Can a book still know someone?", relfind::solve(&(model.repaired() & model.knows.some()), &bounds)?);
    Ok(())
}

#[cfg(test)]
mod tests {
    use relfind::Evaluator;

    use super::*;

    #[test]
    fn the_first_draft_gives_someone_two_birthdays() -> Result<()> {
        let model = Model::new();
        let outcome = relfind::check(model.nobody_has_two_birthdays(), model.first_draft(), &model.bounds()?)?;
        let Outcome::Sat(instance) = outcome else { panic!("no counterexample") };
        let mut evaluator = Evaluator::new(&instance);
        for culprit in [&model.book, &model.person] {
            evaluator.bind(culprit, instance.witness(culprit).expect("a witness"))?;
        }
        assert!(evaluator.holds(&model.first_draft())?);
        assert!(evaluator.tuples(&model.birthdays(&model.book, &model.person))?.len() >= 2);
        Ok(())
    }

    #[test]
    fn the_repair_gives_nobody_two_birthdays() -> Result<()> {
        let model = Model::new();
        let outcome = relfind::check(model.nobody_has_two_birthdays(), model.repaired(), &model.bounds()?)?;
        assert!(matches!(outcome, Outcome::Unsat));
        Ok(())
    }

    #[test]
    fn a_repaired_book_can_still_know_someone() -> Result<()> {
        let model = Model::new();
        let outcome = relfind::solve(&(model.repaired() & model.knows.some()), &model.bounds()?)?;
        let Outcome::Sat(instance) = outcome else { panic!("the repair rules out every entry") };
        let entries = instance.tuples(&model.knows)?.len();
        assert!(entries > 0);
        assert_eq!(instance.tuples(&model.dates)?.len(), entries);
        Ok(())
    }
}
