//! Writes answers, for people or as JSON.

use std::io::Write;
use std::time::Duration;

use anyhow::Result;
use relfind::{Instance, Outcome, Statistics, TupleSet};
use serde_json::{Map, Value, json};

use crate::Status;

#[derive(clap::Args)]
pub struct Report {
    /// Print each answer as one line of JSON
    #[arg(long)]
    json: bool,
    /// Print sizes and times after each answer
    #[arg(long, conflicts_with = "json")]
    stats: bool,
}

fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

fn instance_json(instance: &Instance) -> Value {
    let tuples =
        |set: &TupleSet| set.iter().map(|tuple| tuple.atoms().map(ToString::to_string).collect::<Value>()).collect();
    Map::from_iter(instance.relations().map(|(relation, set)| (relation.name().to_owned(), tuples(set)))).into()
}

impl Report {
    pub fn write(&self, out: &mut impl Write, outcome: &Outcome, statistics: &Statistics) -> Result<Status> {
        let Statistics { translation_time, solving_time, variables, clauses, conflicts, .. } = *statistics;
        if self.json {
            let mut object = json!({
                "total_ms": milliseconds(translation_time + solving_time),
                "translate_ms": milliseconds(translation_time),
                "variables": variables,
                "clauses": clauses,
                "conflicts": conflicts,
            });
            match outcome {
                Outcome::Sat(instance) => {
                    (object["outcome"], object["instance"]) = ("sat".into(), instance_json(instance))
                }
                Outcome::Unsat => object["outcome"] = "unsat".into(),
                Outcome::Stopped(reason) => {
                    (object["outcome"], object["reason"]) = ("unknown".into(), reason.to_string().into())
                }
            }
            writeln!(out, "{object}")?;
        } else {
            writeln!(out, "{outcome}")?;
        }
        if self.stats {
            writeln!(out, "{variables} variables, {clauses} clauses, {conflicts} conflicts")?;
            writeln!(out, "{translation_time:.2?} translating, {solving_time:.2?} solving")?;
            for (label, clauses) in &statistics.clauses_by_label {
                writeln!(out, "{clauses} clauses for {label:?}")?;
            }
        }
        Ok(if matches!(outcome, Outcome::Stopped(_)) { Status::Stopped } else { Status::Answered })
    }
}
