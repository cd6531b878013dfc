//! Puts the findings into words, one section a question.

use std::error::Error;
use std::io::Write;

use crate::compare::differences;
use crate::repair::{Edit, repair};
use crate::rule::{Rule, action_of, deciding};
use crate::shadow::shadowed;
use crate::unknown::violation;

pub type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

/// The rules of one file.
pub struct List {
    pub name: String,
    pub rules: Vec<Rule>,
}

impl List {
    fn cite(&self, rule: &Rule) -> String {
        format!("{}:{}  {}", self.name, rule.line, rule.text)
    }

    fn verdict(&self, deciding: Option<&Rule>) -> String {
        let cause = deciding.map_or_else(|| format!("{}, where no rule matches", self.name), |rule| self.cite(rule));
        format!("{:<7} by {cause}", action_of(deciding).participle())
    }
}

pub fn changes(out: &mut impl Write, old: &List, new: &List) -> Result {
    writeln!(out, "WHAT CHANGES FROM {} TO {}\n", old.name, new.name)?;
    let found = differences(&old.rules, &new.rules)?;
    if found.is_empty() {
        writeln!(out, "  Nothing: they decide every packet alike.\n")?;
    }
    for difference in found {
        writeln!(out, "  {}", difference.packet)?;
        writeln!(out, "    was {}\n    now {}\n", old.verdict(difference.old), new.verdict(difference.new))?;
    }
    Ok(())
}

pub fn dead_rules(out: &mut impl Write, list: &List) -> Result {
    writeln!(out, "RULES OF {} THAT CAN NEVER FIRE\n", list.name)?;
    let found = shadowed(&list.rules)?;
    if found.is_empty() {
        writeln!(out, "  None of its {} rules.\n", list.rules.len())?;
    }
    for dead in found {
        writeln!(out, "  {}", list.cite(dead.rule))?;
        for (at, earlier) in dead.by.iter().enumerate() {
            writeln!(out, "    {:>11} {}", if at == 0 { "shadowed by" } else { "and" }, list.cite(earlier))?;
        }
        match dead.overruled {
            Some(packet) => {
                let fate = action_of(deciding(&list.rules, packet)).participle();
                writeln!(out, "    Overruled: {packet} is {fate}.\n")?;
            }
            None => writeln!(out, "    Redundant: its packets are all {} already.\n", dead.rule.action.participle())?,
        }
    }
    Ok(())
}

pub fn requirements(out: &mut impl Write, old: &List, new: &List, required: &List) -> Result {
    writeln!(out, "REQUIREMENTS ON {}\n", new.name)?;
    let mut all_met = true;
    for requirement in &required.rules {
        let broken = violation(&new.rules, requirement)?;
        writeln!(out, "  {:<6} {}", if broken.is_some() { "BROKEN" } else { "met" }, required.cite(requirement))?;
        if let Some(packet) = broken {
            writeln!(out, "{:9}{packet}\n{0:9}is {}", "", new.verdict(deciding(&new.rules, packet)))?;
            all_met = false;
        }
    }
    if all_met { Ok(writeln!(out, "\n  All are met.")?) } else { least_change(out, old, new, required) }
}

fn least_change(out: &mut impl Write, old: &List, new: &List, required: &List) -> Result {
    writeln!(out, "\nTHE LEAST CHANGE TO {} THAT MEETS THEM ALL\n", new.name)?;
    let Some(edits) = repair(&old.rules, &new.rules, &required.rules)? else {
        writeln!(out, "  There is none, as requirements contradict each other:")?;
        for (at, one) in required.rules.iter().enumerate() {
            let clashes = |other: &&Rule| one.action != other.action && one.traffic.overlaps(&other.traffic);
            if let Some(other) = required.rules[..at].iter().find(clashes) {
                writeln!(out, "    {}\n      against {}", required.cite(one), required.cite(other))?;
            }
        }
        return Ok(());
    };
    for line in edits {
        let place = line.after.map_or_else(|| "at the top".into(), |after| format!("after line {after}"));
        match line.edit {
            Edit::Add => writeln!(out, "  + {place}, add {}", required.cite(line.rule))?,
            Edit::Restore => writeln!(out, "  + {place}, put back {}", old.cite(line.rule))?,
            Edit::Withdraw | Edit::Remove => writeln!(out, "  - delete {}", new.cite(line.rule))?,
        }
    }
    Ok(())
}
