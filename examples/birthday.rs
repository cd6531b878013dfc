//! The birthday book (Lutz 2006, after Spivey): find a flaw in a specification, then check the repair.

use relfind::signature::{Columns, Error, Model, set};
use relfind::{Expr, Formula, Multiplicity, Outcome, Relation, Variable};

/// The most books, people and dates.
const SCOPE: usize = 3;

struct Books {
    model: Model,
    knows: Relation,
    dates: Relation,
    /// The claim's variables, by which a counterexample names its culprits.
    book: Variable,
    person: Variable,
}

impl Books {
    /// A book has so many dates for each person that it knows, and none for others.
    fn with_dates(how_many: Multiplicity) -> Self {
        let mut model = Model::new();
        let [books, people, days] = ["Book", "Person", "Date"].map(|name| model.set(name));
        let knows = model.field("knows", &books, set(&people));
        let dates = model.field("dates", &knows, Columns::new(how_many, &days));
        Self { model, knows, dates, book: Variable::unary("book"), person: Variable::unary("person") }
    }

    fn birthdays(&self) -> Expr {
        self.person.join(self.book.join(&self.dates))
    }

    fn two_birthdays(&self) -> Result<Outcome, Error> {
        let anyone = [self.book.one_of(self.model.univ()), self.person.one_of(self.model.univ())];
        self.model.check(Formula::forall(anyone, self.birthdays().lone()), SCOPE)
    }

    fn an_entry(&self) -> Result<Outcome, Error> {
        self.model.run(self.knows.some(), SCOPE)
    }
}

fn report(question: &str, outcome: Outcome) {
    match outcome {
        Outcome::Sat(instance) => println!("{question} Yes:\n{instance}\n"),
        Outcome::Unsat => println!("{question} No, not with up to {SCOPE} books, people and dates.\n"),
        Outcome::Stopped(reason) => println!("{question} Unknown: {reason}.\n"),
    }
}

fn main() -> Result<(), Error> {
    let (first_draft, repaired) = (Books::with_dates(Multiplicity::Some), Books::with_dates(Multiplicity::One));
    report("Can the first draft give someone two birthdays?", first_draft.two_birthdays()?);
    report("Can the repaired one?", repaired.two_birthdays()?);
    report("Can a book still know someone?", repaired.an_entry()?);
    Ok(())
}

#[cfg(test)]
mod tests {
    use relfind::Evaluator;

    use super::*;

    #[test]
    fn the_first_draft_gives_someone_two_birthdays() -> Result<(), Error> {
        let books = Books::with_dates(Multiplicity::Some);
        let instance = books.two_birthdays()?.decided()?.expect("a counterexample");
        let mut evaluator = Evaluator::new(&instance);
        for culprit in [&books.book, &books.person] {
            evaluator.bind(culprit, instance.witness(culprit).expect("a witness"))?;
        }
        assert!(evaluator.tuples(&books.birthdays())?.len() >= 2);
        Ok(())
    }

    #[test]
    fn the_repair_gives_nobody_two_birthdays() -> Result<(), Error> {
        assert!(Books::with_dates(Multiplicity::One).two_birthdays()?.is_unsat());
        Ok(())
    }

    #[test]
    fn a_repaired_book_can_still_know_someone() -> Result<(), Error> {
        let books = Books::with_dates(Multiplicity::One);
        let instance = books.an_entry()?.decided()?.expect("an entry");
        let entries = instance.tuples(&books.knows)?.len();
        assert!(entries > 0);
        assert_eq!(instance.tuples(&books.dates)?.len(), entries);
        Ok(())
    }
}
