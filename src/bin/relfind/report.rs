//! Writes answers, for people or as JSON.

use std::fmt::Display;
use std::io::Write;
use std::time::Duration;

use anyhow::Result;
use relfind::trace::TraceOutcome;
use relfind::{Instance, Outcome, Statistics, Stop, TupleSet};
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

/// The outcome of a problem over one state, or over a trace.
pub trait Answer: Display {
    fn stop(&self) -> Option<&Stop>;

    /// Adds what was found to `object`, and says whether anything was.
    fn describe(&self, object: &mut Value) -> bool;
}

impl Answer for Outcome {
    fn stop(&self) -> Option<&Stop> {
        if let Self::Stopped(reason) = self { Some(reason) } else { None }
    }

    fn describe(&self, object: &mut Value) -> bool {
        let Self::Sat(instance) = self else { return false };
        object["instance"] = instance_json(instance);
        true
    }
}

impl Answer for TraceOutcome {
    fn stop(&self) -> Option<&Stop> {
        if let Self::Stopped(reason) = self { Some(reason) } else { None }
    }

    fn describe(&self, object: &mut Value) -> bool {
        let Self::Sat(trace) = self else { return false };
        object["states"] = trace.states().len().into();
        object["loop"] = trace.loop_state().into();
        object["trace"] = trace.states().iter().map(instance_json).collect();
        true
    }
}

impl Report {
    pub fn write(&self, out: &mut impl Write, outcome: &impl Answer, statistics: &Statistics) -> Result<Status> {
        let Statistics { translation_time, solving_time, variables, clauses, conflicts, .. } = *statistics;
        if self.json {
            let mut object = json!({
                "total_ms": milliseconds(translation_time + solving_time),
                "translate_ms": milliseconds(translation_time),
                "variables": variables,
                "clauses": clauses,
                "conflicts": conflicts,
            });
            match outcome.stop() {
                Some(reason) => (object["outcome"], object["reason"]) = ("unknown".into(), reason.to_string().into()),
                None => object["outcome"] = if outcome.describe(&mut object) { "sat" } else { "unsat" }.into(),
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
        Ok(if outcome.stop().is_some() { Status::Stopped } else { Status::Answered })
    }
}
