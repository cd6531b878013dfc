//! What `solve` has to say about a problem, as text and as the fields of a JSON object.

use std::collections::HashSet;
use std::fmt;
use std::time::Duration;

use relfind::picture::Picture;
use relfind::trace::TraceOutcome;
use relfind::{Blame, Core, Formula, Instance, Outcome, Statistics, Stop};
use serde::Serialize;
use serde_json::{Value, json};

pub enum Answer {
    State(Outcome),
    Trace(TraceOutcome),
    Core(Core),
    /// An instance that a stop kept from being proved minimal.
    MaybeMinimal(Instance, Stop),
    /// An enumeration has given all of its instances: this many, and at least one.
    Complete(usize),
}

impl Answer {
    pub fn stop(&self) -> Option<&Stop> {
        match self {
            Self::State(Outcome::Stopped(reason)) | Self::Trace(TraceOutcome::Stopped(reason)) => Some(reason),
            Self::MaybeMinimal(_, reason) => Some(reason),
            Self::Core(core) => core.stopped(),
            _ => None,
        }
    }

    pub fn picture(&self) -> Option<Picture> {
        match self {
            Self::State(Outcome::Sat(instance)) | Self::MaybeMinimal(instance, _) => Some(Picture::new(instance)),
            Self::Trace(TraceOutcome::Sat(trace)) => Some(Picture::of_trace(trace)),
            _ => None,
        }
    }

    /// The text, without any instance or trace.
    pub fn verdict(&self) -> String {
        match self {
            Self::State(Outcome::Sat(_)) | Self::Trace(TraceOutcome::Sat(_)) => "satisfiable".to_owned(),
            Self::MaybeMinimal(_, reason) => format!("satisfiable (maybe not minimal: {reason})"),
            _ => self.to_string(),
        }
    }

    /// `picture` is this answer's own, as the user chose to see it.
    pub fn json(&self, formula: &Formula, picture: Option<Picture>, statistics: Option<&Statistics>) -> impl Serialize {
        let outcome = match self {
            _ if picture.is_some() => "sat",
            Self::Complete(_) => "complete",
            Self::State(Outcome::Stopped(_)) | Self::Trace(TraceOutcome::Stopped(_)) => "unknown",
            _ => "unsat",
        };
        Object {
            outcome,
            reason: self.stop().map(Stop::to_string),
            instances: if let Self::Complete(count) = self { Some(*count) } else { None },
            core: if let Self::Core(core) = self { Some(core_json(core, formula)) } else { None },
            cost: statistics.map(Cost::of),
            picture,
        }
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::State(outcome) => outcome.fmt(f),
            Self::Trace(outcome) => outcome.fmt(f),
            Self::Core(core) => write!(f, "{}\n{core}", Outcome::Unsat),
            Self::MaybeMinimal(instance, _) => write!(f, "{}\n{instance}", self.verdict()),
            Self::Complete(count) => write!(f, "no more instances: {count} in all"),
        }
    }
}

#[derive(Serialize)]
struct Object {
    outcome: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    instances: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    core: Option<Value>,
    #[serde(flatten)]
    cost: Option<Cost>,
    #[serde(flatten)]
    picture: Option<Picture>,
}

#[derive(Serialize)]
struct Cost {
    total_ms: f64,
    translate_ms: f64,
    variables: usize,
    clauses: usize,
    conflicts: u64,
}

impl Cost {
    fn of(&Statistics { translation_time, solving_time, variables, clauses, conflicts, .. }: &Statistics) -> Self {
        let [total_ms, translate_ms] =
            [translation_time + solving_time, translation_time].map(|time: Duration| time.as_micros() as f64 / 1000.0);
        Self { total_ms, translate_ms, variables, clauses, conflicts }
    }
}

fn core_json(core: &Core, formula: &Formula) -> Value {
    let guilty: HashSet<_> = core.constraints().iter().collect();
    let constraints = formula.constraints().into_iter().zip(1..).filter(|(constraint, _)| guilty.contains(constraint));
    let constraints = constraints.map(|(constraint, number)| json!({"number": number, "label": constraint.label()}));
    let bound = |blame: &Blame| match blame {
        Blame::Lower(relation) => json!({"bound": "lower", "relation": relation.name()}),
        Blame::Upper(relation) => json!({"bound": "upper", "relation": relation.name()}),
        Blame::Universe => json!({"bound": "universe"}),
        other => json!({"bound": other.to_string()}),
    };
    json!({
        "constraints": Value::from_iter(constraints),
        "bounds": core.bounds().map(|bounds| Value::from_iter(bounds.iter().map(bound))),
        "minimal": core.is_minimal(),
    })
}
