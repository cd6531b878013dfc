//! A picture in Graphviz's DOT language.
//!
//! Invariant: identifiers are made of numbers, and a name is written only by `escaped`, in a label.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use super::scene::{Note, Scene};
use super::text::visible;
use super::{Change, Picture};
use crate::control::hash::HashSet;

const DEFAULTS: &str = r##"  graph [fontname="Helvetica", fontsize=13, labelloc=t, nodesep=0.3, pad=0.1];
  node [fontname="Helvetica", fontsize=11, shape=box, style="rounded,filled", fillcolor="#f4f4f4", color="#777777", height=0.3, margin="0.12,0.06"];
  edge [fontname="Helvetica", fontsize=10, color="#555555", arrowsize=0.7];
"##;

/// Pale enough for any text, and neither the green nor the red of a change.
const FILLS: [&str; 7] = ["#dbe9f9", "#fdf3c9", "#e9e0f5", "#fde3cb", "#d7f1f1", "#e9e4d8", "#f7e1f0"];
const WITNESS: &str = "#1a3fbf";
const ADDED: &str = "#0a7a2f";
const REMOVED: &str = "#c62828";
const STATES_IN_A_ROW: usize = 3;
/// Longer lines are wrapped, which also keeps them within what Graphviz can read.
const LINE_CHARACTERS: usize = 60;

impl Picture {
    /// One graph for Graphviz's `dot`, with a frame for each state if there are states.
    pub fn dot(&self) -> impl fmt::Display {
        fmt::from_fn(|f| self.write_graph(f, 0..self.states()))
    }

    /// A graph of just one state, if there is such a state. Changes are marked as in [`dot`](Self::dot).
    pub fn dot_of_state(&self, state: usize) -> Option<impl fmt::Display> {
        (state < self.states()).then_some(fmt::from_fn(move |f| self.write_graph(f, state..state + 1)))
    }

    fn write_graph(&self, f: &mut fmt::Formatter<'_>, states: Range<usize>) -> fmt::Result {
        let (kinds, is_packed, mut widest_fan) = (self.kinds(), states.len() > 1, 0);
        write!(f, "digraph {{\n{DEFAULTS}")?;
        if is_packed {
            // Left to itself, `dot` puts all frames in one row. When it packs them, it drops the label
            // of any arrow that has no rank between its ends.
            writeln!(f, "  pack=12; packmode=\"array_it{STATES_IN_A_ROW}\"; edge [minlen=2];")?;
        }
        for state in states {
            let scene = self.scene(state);
            widest_fan = scene.widest_fan().max(widest_fan);
            self.write_state(f, state, scene, &kinds)?;
        }
        // Many arrows from one box run together unless they have height to spread in.
        let inches = (0.17 * widest_fan as f64).clamp(0.35, 1.5);
        writeln!(f, "  ranksep={:.2};\n}}", if is_packed { inches / 2.0 } else { inches })
    }

    fn write_state(
        &self,
        f: &mut fmt::Formatter<'_>,
        state: usize,
        scene: Scene,
        kinds: &BTreeMap<usize, usize>,
    ) -> fmt::Result {
        let Scene { title, subtitles, boxes, arrows } = scene;
        if let Some(title) = &title {
            // `dot` keeps unnamed subgraphs in order, but not named ones.
            writeln!(f, "  {{ subgraph cluster_{state} {{")?;
            writeln!(f, "  label={}; style=rounded; color=\"#cccccc\";", label(Some(title), &subtitles))?;
            if boxes.is_empty() {
                // A frame with nothing in it would not be drawn.
                writeln!(f, "  s{state} [label=\"\", style=invis];")?;
            }
        }
        for (atom, notes) in &boxes {
            write!(f, "  s{state}a{atom} [label={}", label(Some(&self.atom_name(*atom)), notes))?;
            if let Some(kind) = kinds.get(atom) {
                write!(f, ", fillcolor=\"{}\"", FILLS[kind % FILLS.len()])?;
            }
            if notes.iter().any(|note| note.is_witness) {
                write!(f, ", color=\"{WITNESS}\", penwidth=2.5")?;
            }
            f.write_str("];\n")?;
        }
        for ((tail, head, change), notes) in &arrows {
            write!(f, "  s{state}a{tail} -> s{state}a{head} [label={}", label(None, notes))?;
            match change {
                Change::Added => write!(f, ", color=\"{ADDED}\", penwidth=2")?,
                Change::Removed => write!(f, ", color=\"{REMOVED}\", style=dashed")?,
                Change::Kept if notes.iter().any(|note| note.is_witness) => {
                    write!(f, ", color=\"{WITNESS}\", penwidth=2")?
                }
                Change::Kept => {}
            }
            f.write_str("];\n")?;
        }
        // Boxes without arrows would all stand in one long row, so unseen arrows stack them.
        let linked: HashSet<usize> = arrows.keys().flat_map(|&(tail, head, _)| [tail, head]).collect();
        let loose = Vec::from_iter(boxes.keys().filter(|atom| !linked.contains(atom)));
        for pair in loose.chunks(boxes.len().isqrt() + 1).flat_map(|column| column.windows(2)) {
            writeln!(f, "  s{state}a{} -> s{state}a{} [style=invis];", pair[0], pair[1])?;
        }
        f.write_str(if title.is_some() { "  } }\n" } else { "" })
    }
}

/// An HTML-like label: a bold heading, and a line for each note. No meaning rests on colour alone.
fn label(heading: Option<&str>, notes: &[Note]) -> String {
    let notes = notes.iter().map(|note| {
        let (colour, sign) = match note.change {
            Change::Added => (ADDED, "+ "),
            Change::Removed => (REMOVED, "&#8722; "),
            Change::Kept if note.is_witness => (WITNESS, "witness "),
            Change::Kept => ("#333333", ""),
        };
        // The blank keeps an arrow's text off its line.
        let indent = if heading.is_none() { " " } else { "" };
        format!("<font color=\"{colour}\">{indent}{sign}{}</font>", escaped(&note.text))
    });
    let lines = heading.map(|heading| format!("<b>{}</b>", escaped(heading))).into_iter().chain(notes);
    format!("<{}>", Vec::from_iter(lines).join("<br/>"))
}

fn escaped(text: &str) -> String {
    let mut markup = String::new();
    for (index, character) in visible(text).chars().enumerate() {
        if index > 0 && index % LINE_CHARACTERS == 0 {
            markup += "<br/>";
        }
        match character {
            // Graphviz expands `\N` and its like even in these labels.
            '\\' => markup += "\\\\",
            '&' => markup += "&amp;",
            '<' => markup += "&lt;",
            '>' => markup += "&gt;",
            '"' => markup += "&quot;",
            other => markup.push(other),
        }
    }
    markup
}
