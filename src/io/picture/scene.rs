//! Decides the boxes, arrows and title of one state, in no particular language.
//!
//! Invariant: both ends of every arrow have a box, and all is in the order of the universe.

use std::collections::BTreeMap;

use super::{Change, Picture, Style, Subject, Timeline};

/// A line of text in a box, on an arrow or under a title.
pub(super) struct Note {
    pub(super) text: String,
    pub(super) change: Change,
    pub(super) is_witness: bool,
}

#[derive(Default)]
pub(super) struct Scene {
    pub(super) title: Option<String>,
    pub(super) subtitles: Vec<Note>,
    /// By the position of their atom.
    pub(super) boxes: BTreeMap<usize, Vec<Note>>,
    /// Tuples with the same ends and the same change share an arrow.
    pub(super) arrows: BTreeMap<(usize, usize, Change), Vec<Note>>,
}

impl Scene {
    /// The most arrows that leave one box.
    pub(super) fn widest_fan(&self) -> usize {
        let tails = Vec::from_iter(self.arrows.keys().map(|(tail, ..)| tail));
        tails.chunk_by(|left, right| left == right).map(<[_]>::len).max().unwrap_or(0)
    }
}

impl Picture {
    pub(super) fn scene(&self, state: usize) -> Scene {
        let mut scene = Scene { title: self.title(state), ..Scene::default() };
        for subject in &self.subjects {
            for (tuple, change) in subject.changes(state) {
                let note = |text| Note { text, change, is_witness: subject.is_witness };
                let list = |atoms: &[usize]| Vec::from_iter(atoms.iter().map(|&atom| self.atom_name(atom))).join(", ");
                let name = &subject.name;
                match (subject.style, Vec::from_iter(tuple.indices()).as_slice()) {
                    (_, []) => {}
                    (Style::Title, [atom, ..]) => {
                        if matches!(&self.timeline, Timeline::Atoms(atoms) if atoms[state] == *atom) {
                            scene.subtitles.push(note(name.clone()));
                        }
                    }
                    (_, [atom]) => scene.boxes.entry(*atom).or_default().push(note(name.clone())),
                    (Style::Label, [atom, rest @ ..]) => {
                        scene.boxes.entry(*atom).or_default().push(note(format!("{name}: {}", list(rest))));
                    }
                    (Style::Plain, [tail, middle @ .., head]) => {
                        let text = if middle.is_empty() { name.clone() } else { format!("{name} [{}]", list(middle)) };
                        scene.arrows.entry((*tail, *head, change)).or_default().push(note(text));
                        scene.boxes.entry(*tail).or_default();
                        scene.boxes.entry(*head).or_default();
                    }
                }
            }
        }
        scene
    }

    fn title(&self, state: usize) -> Option<String> {
        match (&self.timeline, self.loop_state()) {
            (Timeline::Single, _) => None,
            (Timeline::Atoms(atoms), _) => Some(self.atom_name(atoms[state])),
            (_, Some(start)) if state + 1 == self.states() => {
                Some(format!("state {state}, then back to state {start}"))
            }
            _ => Some(format!("state {state}")),
        }
    }

    /// Numbers the atoms so that those with the same smallest unchanging set, which is the nearest
    /// thing to their type, have the same number.
    pub(super) fn kinds(&self) -> BTreeMap<usize, usize> {
        let is_type = |subject: &&Subject| !subject.is_witness && !subject.varies() && subject.style != Style::Title;
        let mut sets = Vec::from_iter(self.subjects.iter().filter(is_type).map(|subject| subject.value(0)));
        sets.retain(|set| set.arity() == 1);
        sets.sort_by_key(|set| set.len());
        let (mut kinds, mut next) = (BTreeMap::new(), 0);
        for set in sets {
            let known = kinds.len();
            for atom in set.column(0) {
                kinds.entry(atom).or_insert(next);
            }
            next += usize::from(kinds.len() > known);
        }
        kinds
    }
}
