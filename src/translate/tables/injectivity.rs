//! Derives from a law `t = x` that functions are one-to-one in an argument.
//!
//! With the other variables fixed, `t` tells all values of `x` apart. So does any application
//! through which every occurrence of `x` passes. If one of its arguments holds `x`, and the rest are
//! distinct variables, then each line of its table along that argument has as many values as `x`.
//! If the line has no more cells than that, they all differ.

use super::theory::{Law, Literal, Slot, TableId, Theory};

/// The tables, each with an argument in which it is one-to-one.
pub(super) fn injective_arguments(theory: &Theory) -> Vec<(TableId, usize)> {
    let mut found = Vec::new();
    for law in &theory.laws {
        let [Literal { sides: [a, b], are_equal: true }] = law.literals[..] else { continue };
        let (variable, root) = (a.min(b), a.max(b));
        let Some(values) = law.variables.get(variable) else { continue };
        for slot in law.variables.len()..=root {
            let Some(application) = law.application(slot) else { continue };
            let (arguments, domains) = (&application.arguments, &theory.tables[application.table.0].domains);
            let is_parameter = |position: usize| {
                let other = arguments[position];
                other != variable
                    && law.variables.get(other) == Some(&domains[position])
                    && !arguments[..position].contains(&other)
            };
            if let [position] = Vec::from_iter((0..arguments.len()).filter(|&position| !is_parameter(position)))[..]
                && domains[position].size() == values.size()
                && !reaches_around(law, root, slot, variable)
            {
                found.push((application.table, position));
            }
        }
    }
    found
}

/// Whether `variable` occurs in `root` outside of `gate`.
fn reaches_around(law: &Law, root: Slot, gate: Slot, variable: Slot) -> bool {
    let mut holds_variable = Vec::new();
    for slot in 0..=root {
        let inside =
            law.application(slot).is_some_and(|inner| inner.arguments.iter().any(|&part| holds_variable[part]));
        holds_variable.push(slot == variable || slot != gate && inside);
    }
    holds_variable[root]
}
