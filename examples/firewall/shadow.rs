//! Finds the rules that can never fire, and the earlier rules to blame.
//!
//! A rule is shadowed if none of its packets escapes every earlier rule. Each earlier rule is one
//! constraint of that question, so a minimal core is a set of rules that shadows it with none to spare.

use relfind::{CoreOptions, Diagnosis, Formula, Result};

use crate::rule::{Packet, Rule, relevant};
use crate::unknown::{UnknownPacket, violation};

pub struct Shadowed<'r> {
    pub rule: &'r Rule,
    /// Earlier rules that can fire, and that cover it together. None of them can be left out.
    pub by: Vec<&'r Rule>,
    /// One of its packets that gets the other action. With none, the rule is merely redundant.
    pub overruled: Option<Packet>,
}

pub fn shadowed(rules: &[Rule]) -> Result<Vec<Shadowed<'_>>> {
    let (mut live, mut found) = (Vec::new(), Vec::new());
    for rule in rules {
        let earlier = relevant(live.iter().copied(), &rule.traffic);
        match cover(rule, &earlier)? {
            Some(by) => found.push(Shadowed { rule, by, overruled: violation(earlier, rule)? }),
            None => live.push(rule),
        }
    }
    Ok(found)
}

/// A minimal set of `earlier` rules that covers `rule`, if there is one.
fn cover<'r>(rule: &Rule, earlier: &[&'r Rule]) -> Result<Option<Vec<&'r Rule>>> {
    if earlier.is_empty() {
        return Ok(None);
    }
    let mut packet = UnknownPacket::within(&rule.traffic, earlier)?;
    let escapes: Vec<Formula> = earlier.iter().map(|other| (!packet.matches(other)).labelled(&other.text)).collect();
    match packet.search.diagnose(Formula::all(&escapes), CoreOptions::new().minimal(true))? {
        Diagnosis::Sat(_) => Ok(None),
        Diagnosis::Unsat(core) => {
            let blamed = earlier.iter().zip(&escapes).filter(|(_, escape)| core.constraints().contains(escape));
            Ok(Some(blamed.map(|(other, _)| *other).collect()))
        }
        Diagnosis::Stopped(reason) => Err(reason.into()),
    }
}
