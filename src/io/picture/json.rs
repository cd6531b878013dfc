//! Serializes pictures, instances and traces, with atoms as the strings that they print as.
//!
//! Invariant: no map has a key twice, so no reader loses a relation.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{Picture, Timeline};
use crate::control::hash::{HashMap, HashSet};
use crate::logic::atom::Atom;
use crate::logic::bounds::{Instance, Tuple, TupleSet};
use crate::models::trace::Trace;

/// A string.
impl Serialize for Atom {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.key::<String>() {
            Some(text) => serializer.serialize_str(text),
            None => serializer.collect_str(self),
        }
    }
}

/// A list of atoms.
impl Serialize for Tuple {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.atoms())
    }
}

/// A list of tuples.
impl Serialize for TupleSet {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

/// A map from each relation's name to its tuples. A [`Picture`] has the witnesses too.
impl Serialize for Instance {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Named(self.relations().map(|(relation, value)| (relation.name(), value)).collect()).serialize(serializer)
    }
}

/// The same as its [`Picture`].
impl Serialize for Trace {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Picture::of_trace(self).serialize(serializer)
    }
}

/// A map with `instance`; or with `states`, `trace`, and `loop` or `atoms` where they apply.
/// It has `witnesses` if there are any.
impl Serialize for Picture {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let values = |witnesses: bool, state: usize| {
            let subjects = self.subjects.iter().filter(|subject| subject.is_witness == witnesses);
            Named(subjects.map(|subject| (subject.name.as_str(), subject.value(state))).collect())
        };
        let mut map = serializer.serialize_map(None)?;
        if let Timeline::Single = self.timeline {
            map.serialize_entry("instance", &values(false, 0))?;
        } else {
            map.serialize_entry("states", &self.states())?;
            if let Some(state) = self.loop_state() {
                map.serialize_entry("loop", &state)?;
            }
            if let Timeline::Atoms(atoms) = &self.timeline {
                map.serialize_entry("atoms", &Vec::from_iter(atoms.iter().map(|&atom| self.atom_name(atom))))?;
            }
            map.serialize_entry("trace", &Vec::from_iter((0..self.states()).map(|state| values(false, state))))?;
        }
        let witnesses = values(true, 0);
        if !witnesses.0.is_empty() {
            map.serialize_entry("witnesses", &witnesses)?;
        }
        map.end()
    }
}

/// A map, in which a name that comes again is numbered: `r`, `r#2`, `r#3`.
struct Named<'a>(Vec<(&'a str, &'a TupleSet)>);

impl Serialize for Named<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let names: HashSet<&str> = self.0.iter().map(|&(name, _)| name).collect();
        let mut last_number = HashMap::<&str, usize>::default();
        serializer.collect_map(self.0.iter().map(|&(name, value)| {
            let number = last_number.entry(name).or_default();
            loop {
                *number += 1;
                if *number == 1 {
                    return (name.to_owned(), value);
                }
                let numbered = format!("{name}#{number}");
                if !names.contains(numbered.as_str()) {
                    return (numbered, value);
                }
            }
        }))
    }
}
