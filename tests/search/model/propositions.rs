//! The steps that make propositions and ask about them.

use relfind::{Expr, Formula, Instance, IntExpr, Proposition, Relation, Result, Verdict};

use super::Model;
use crate::common::note;

impl Model {
    pub(super) fn propose(&mut self) -> Result<()> {
        let (parts, meanings) = self.some_claims();
        let claim = match self.generator.random.below(10) {
            0 if self.flags.len() < 2 => {
                let (fresh, flag) = (self.search.fresh(), Relation::unary("flag"));
                self.bounds.at_most(&flag, self.bounds.universe().range(0..1)?)?;
                for level in &mut self.levels {
                    let with = |instance: &Instance, size| {
                        instance.clone().set(&flag, self.bounds.universe().range(0..size).unwrap()).unwrap().clone()
                    };
                    level.instances = level.instances.iter().flat_map(|it| [with(it, 0), with(it, 1)]).collect();
                }
                self.flags.push((fresh, flag.clone()));
                (fresh, flag.some())
            }
            1 => (self.search.all(&parts)?, Formula::all(meanings)),
            2 if !parts.is_empty() => {
                let least = self.generator.random.below(parts.len());
                let count = IntExpr::sum_of(meanings.iter().map(|meaning| meaning.then_int(1, 0)));
                (self.search.tally(&parts, least + 1)?[least], count.gt(least))
            }
            3..6 if let Some((relation, tuple)) = self.generator.free_tuple() => {
                (self.declaring(|search| search.tuple(&relation, &tuple))?, Expr::from(&tuple).is_in(relation))
            }
            6 => {
                let expr = self.generator.expr(1);
                let members = self.declaring(|search| search.members(&expr))?;
                let Some((tuple, is_member)) = self.generator.random.try_pick(members) else { return Ok(()) };
                (is_member, Expr::from(&tuple).is_in(expr))
            }
            _ => {
                let formula = self.generator.first_order_formula();
                (self.declaring(|search| search.proposition(&formula))?, formula)
            }
        };
        note(format_args!("proposition: {}", claim.1));
        self.claims.push(claim);
        Ok(())
    }

    pub(super) fn select(&mut self) -> Result<()> {
        let formula = self.generator.constraint();
        self.add_selector(formula)?;
        self.decide()
    }

    pub(super) fn add_selector(&mut self, formula: Formula) -> Result<()> {
        note(format_args!("selector: {formula}"));
        let selector = self.declaring(|search| search.selector(&formula))?;
        self.selectors.push((selector, formula));
        Ok(())
    }

    /// Asks for one instance by its tuples, which finds any labelling that the search has lost.
    pub(super) fn pin(&mut self) -> Result<()> {
        self.declare()?;
        let wanted = self.generator.random.try_pick(&self.levels.last().unwrap().instances).cloned();
        let Some(wanted) = wanted else { return self.solve() };
        let (mut assumed, mut meanings) = (Vec::new(), Vec::new());
        let by_formula = self.generator.random.chance(35);
        for relation in self.generator.bounds().relations() {
            for tuple in self.bounds.upper(relation).unwrap().iter() {
                let (is_held, meaning) =
                    (wanted.tuples(relation)?.contains(&tuple), Expr::from(&tuple).is_in(relation));
                meanings.push(if is_held { meaning } else { !meaning });
                if !by_formula {
                    let held = self.search.tuple(relation, &tuple)?;
                    assumed.push(if is_held { held } else { !held });
                }
            }
        }
        note(format_args!("pinned, by formula {by_formula}:\n{wanted}"));
        if by_formula {
            let found = self.search.solve_assuming(Formula::all(&meanings))?.decided()?;
            self.expect(found, &meanings);
            return Ok(());
        }
        if self.generator.random.chance(50) {
            note("as clauses");
            self.search.push();
            let added = assumed.iter().try_for_each(|&held| self.search.add_clause(&[held]));
            let found = added.and_then(|()| self.search.solve()?.decided()).map(|found| self.expect(found, &meanings));
            return self.search.pop().and(found);
        }
        self.decide_under(&assumed, meanings)
    }

    /// A proposition that is made after a call has its value in that call's instance.
    pub(super) fn look_back(&mut self) -> Result<()> {
        self.declare()?;
        let Some(found) = self.search.solve()?.decided()? else { return Ok(()) };
        let meaning = self.generator.naming_formula();
        note(format_args!("proposition: {meaning}"));
        let proposition = self.search.proposition(&meaning)?;
        self.claims.push((proposition, meaning));
        assert_eq!(self.search.instance().as_ref(), Some(&found));
        self.expect(Some(found), &[]);
        Ok(())
    }

    pub(super) fn clause(&mut self) -> Result<()> {
        let (clause, meanings) = self.some_claims();
        let meaning = Formula::any(meanings);
        if self.levels.len() > 1 || self.can_hold([&meaning]) {
            self.search.add_clause(&clause)?;
            note(format_args!("clause: {meaning}"));
            self.require(meaning).has_clauses = true;
        }
        Ok(())
    }

    pub(super) fn decide(&mut self) -> Result<()> {
        let (mut assumed, mut meanings) = self.some_claims();
        for (selector, meaning) in self.generator.random.some_of(60, self.selectors.clone()) {
            assumed.push(selector);
            meanings.push(meaning);
        }
        note(format_args!("deciding: {}", Formula::all(&meanings)));
        self.decide_under(&assumed, meanings)
    }

    pub(super) fn decide_under(&mut self, assumed: &[Proposition], meanings: Vec<Formula>) -> Result<()> {
        if self.search.decide(assumed)? == Verdict::Unsat {
            let failed = assumed.iter().zip(meanings).filter(|(proposition, _)| self.search.failed(**proposition));
            let failed = Vec::from_iter(failed.map(|(_, meaning)| meaning));
            self.expect(None, &failed);
        } else {
            let found = self.search.instance().unwrap();
            self.expect(Some(found), &meanings);
        }
        Ok(())
    }

    fn some_claims(&mut self) -> (Vec<Proposition>, Vec<Formula>) {
        let random = &mut self.generator.random;
        let chosen = random.some_of(50, self.claims.iter().cloned()).into_iter();
        chosen.map(|(it, meaning)| if random.chance(40) { (!it, !meaning) } else { (it, meaning) }).unzip()
    }
}
