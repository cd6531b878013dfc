//! DOT, judged by the text that Graphviz puts on each frame, box and arrow.

use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::process::{Command, Stdio};

use relfind::Relation;
use relfind::picture::Picture;

use crate::{AWKWARD, Keys, instance, keys, moving_token, witnessed};

/// The SVG that `dot` makes without complaint, or `None` where it is not installed.
fn draw(graph: impl Display) -> Option<String> {
    let started =
        Command::new("dot").arg("-Tsvg").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut dot = match started {
        Err(error) if error.kind() == ErrorKind::NotFound && std::env::var_os("CI").is_none() => {
            // Written directly, since the test harness hides what `eprintln!` prints.
            std::io::stderr().write_all(b"skipped: Graphviz's `dot` is not installed\n").unwrap();
            return None;
        }
        started => started.expect("Graphviz's `dot` starts"),
    };
    dot.stdin.take().unwrap().write_all(graph.to_string().as_bytes()).unwrap();
    let output = dot.wait_with_output().unwrap();
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{}\n{graph}",
        String::from_utf8_lossy(&output.stderr)
    );
    Some(String::from_utf8(output.stdout).unwrap())
}

fn parse(svg: &str) -> roxmltree::Document<'_> {
    roxmltree::Document::parse_with_options(svg, roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() })
        .unwrap()
}

/// The lines of each shape of this class, joined by `|`, sorted. Parsing shows that the SVG is well formed.
fn texts(svg: &str, class: &str) -> Vec<String> {
    let document = parse(svg);
    let shapes = document.descendants().filter(|shape| shape.attribute("class") == Some(class));
    // An unseen arrow has a title and nothing else.
    let shapes = shapes.filter(|shape| shape.children().filter(roxmltree::Node::is_element).count() > 1);
    let mut texts = Vec::from_iter(shapes.map(|shape| {
        let lines = shape.descendants().filter(|line| line.has_tag_name("text"));
        Vec::from_iter(lines.map(|line| line.text().unwrap_or("").trim())).join("|")
    }));
    texts.sort();
    texts
}

#[test]
fn names_stay_text_in_boxes_on_arrows_and_in_titles() {
    for name in AWKWARD {
        let shown = match name {
            "two\nlines\r" => r"two\nlines\r",
            "\0\u{1b}[31m\u{ffff}" => r"\u{0}\u{1b}[31m\u{ffff}",
            "" => "\"\"",
            plain => plain.trim(),
        };
        let (time, set, link) = (Relation::unary("Time"), Relation::unary(name), Relation::binary(name));
        let instance = instance(&[(&time, &[&[name]]), (&set, &[&["z"]]), (&link, &[&["z", "z"]])]);
        let Some(svg) = draw(Picture::new(&instance).dot()) else { return };
        let mut boxes = [format!("{shown}|Time"), format!("z|{shown}")];
        boxes.sort();
        assert_eq!((texts(&svg, "node"), texts(&svg, "edge")), (boxes.to_vec(), vec![shown.to_owned()]));
        let Some(svg) = draw(Picture::new(&instance).project(&time).unwrap().dot()) else { return };
        assert_eq!(texts(&svg, "cluster"), [shown]);
    }
}

#[test]
fn a_very_long_name_is_wrapped_and_whole() {
    let name = "x&".repeat(10_000);
    let Some(svg) = draw(Picture::new(&instance(&[(&Relation::unary("s"), &[&[&name]])])).dot()) else { return };
    assert_eq!(texts(&svg, "node")[0].replace('|', ""), name + "s");
}

#[test]
fn wide_tuples_are_arrows_through_their_middle_or_else_labels() {
    let (wide, link) = (Relation::nary("wide", 4), Relation::binary("link"));
    let picture = Picture::new(&instance(&[(&wide, &[&["a", "b", "c", "d"]]), (&link, &[&["a", "d"]])]));
    let Some(svg) = draw(picture.dot()) else { return };
    assert_eq!(texts(&svg, "node"), ["a", "d"]);
    assert_eq!(texts(&svg, "edge"), ["wide [b, c]|link"]);
    let Some(svg) = draw(picture.label(&wide).unwrap().hide(&link).unwrap().dot()) else { return };
    assert_eq!((texts(&svg, "node"), texts(&svg, "edge")), (vec!["a|wide: b, c, d".to_owned()], vec![]));
}

#[test]
fn a_witness_is_marked() {
    let Some(svg) = draw(Picture::new(&witnessed().0).dot()) else { return };
    assert_eq!(texts(&svg, "node"), ["a", "b|witness x"]);
}

#[test]
fn a_trace_has_a_frame_for_each_state_with_its_changes() {
    let picture = Picture::of_trace(&moving_token());
    let Some(svg) = draw(picture.dot()) else { return };
    assert_eq!(texts(&svg, "cluster"), ["state 0", "state 1", "state 2, then back to state 1"]);
    assert_eq!(texts(&svg, "edge"), ["link"; 3]);
    let Some(svg) = draw(picture.dot_of_state(1).unwrap()) else { return };
    assert_eq!(texts(&svg, "node"), ["a|− token", "b|+ token"]);
    assert!(picture.dot_of_state(3).is_none());
}

#[test]
fn a_projection_has_a_frame_for_each_atom_even_if_empty() {
    let Keys { instance, time, next, holds } = keys();
    let picture = Picture::new(&instance).project_along(&time, &next).unwrap();
    let Some(svg) = draw(picture.dot()) else { return };
    assert_eq!(texts(&svg, "edge"), ["+ holds", "holds", "− holds"]);
    let Some(svg) = draw(picture.hide(&holds).unwrap().dot()) else { return };
    assert_eq!(texts(&svg, "cluster"), ["early|first", "late"]);
}

#[test]
fn frames_stand_in_reading_order() {
    let trace = moving_token();
    let states = Vec::from_iter((0..40).map(|time| trace.state(time % 2).clone()));
    let Some(svg) = draw(Picture::of_states(&states).unwrap().dot()) else { return };
    let document = parse(&svg);
    let places = Vec::from_iter((0..states.len()).map(|state| {
        let title = format!("state {state}");
        let title =
            document.descendants().find(|line| line.has_tag_name("text") && line.text() == Some(&title)).unwrap();
        ["y", "x"].map(|axis| title.attribute(axis).unwrap().parse::<f64>().unwrap())
    }));
    let follows = |[y, x]: [f64; 2], [next_y, next_x]: [f64; 2]| next_y > y + 20.0 || (next_y > y - 20.0 && next_x > x);
    assert!(places.windows(2).all(|pair| follows(pair[0], pair[1])), "{places:?}");
}
