//! The isomorphism classes met so far.

use super::{CanonicalForm, Isomorphism};
use crate::control::error::Result;
use crate::control::hash::HashSet;
use crate::control::{Interrupt, Reservation};
use crate::logic::bounds::Instance;

/// What a form takes beside its words, in a table that is being regrown.
const FORM_BYTES: usize = 80;

#[derive(Debug)]
pub(crate) struct SeenClasses {
    isomorphism: Isomorphism,
    forms: HashSet<CanonicalForm>,
    reservation: Reservation,
}

impl SeenClasses {
    pub(crate) fn new(isomorphism: Isomorphism, interrupt: &Interrupt) -> Self {
        Self { isomorphism, forms: HashSet::default(), reservation: interrupt.account.reserve("remembering classes") }
    }

    /// Remembers the class of `instance`, and says whether it is new.
    pub(crate) fn insert(&mut self, instance: &Instance, interrupt: &Interrupt) -> Result<bool> {
        let form = self.isomorphism.form_within(instance, interrupt)?;
        if self.forms.contains(&form) {
            return Ok(false);
        }
        self.reservation.grow(FORM_BYTES + size_of_val(&*form.0))?;
        Ok(self.forms.insert(form))
    }
}
