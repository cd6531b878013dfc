//! What the reader of a report sees.

use crate::{list, report, run};

#[test]
fn the_bundled_lists_show_each_kind_of_finding() {
    let mut out = Vec::new();
    run(&[], &mut out).unwrap();
    let text = String::from_utf8(out).unwrap();
    // Either rule now lets some of those packets in, and the report shows one.
    let opened = "was denied  by old.rules:6  deny any 10.1.200.0/22 -> 10.2.0.0/16\n    now allowed by new.rules";
    assert!([10, 12].iter().any(|line| text.contains(&format!("{opened}:{line} "))), "{text}");
    for expected in [
        "shadowed by new.rules:6  deny tcp any -> 10.2.4.0/23:1024-65535\n    Overruled",
        "and new.rules:8  allow tcp 10.1.8.128/25 -> 10.2.0.0/16:22\n    Redundant",
        "met    required.rules:2 ",
        "BROKEN required.rules:3 ",
        "- delete new.rules:6 ",
        "put back old.rules:6 ",
    ] {
        assert!(text.contains(expected), "{expected}\n{text}");
    }
}

#[test]
fn requirements_that_contradict_each_other_are_named() {
    let required = list("wishes", "allow tcp any -> any:80\nallow udp any -> any\ndeny tcp 10.0.0.0/8 -> any").unwrap();
    let (empty, mut out) = (list("empty", "").unwrap(), Vec::new());
    report::requirements(&mut out, &empty, &empty, &required).unwrap();
    let expected = "wishes:3  deny tcp 10.0.0.0/8 -> any\n      against wishes:1  allow tcp any -> any:80\n";
    assert!(String::from_utf8(out).unwrap().ends_with(expected));
}

#[test]
fn a_missing_file_is_named() {
    assert!(run(&["no-such.rules".into()], &mut Vec::new()).unwrap_err().to_string().starts_with("no-such.rules: "));
}
