//! Text tables, and through them projection and hiding.

use relfind::picture::Picture;
use relfind::{Error, Relation};

use crate::{AWKWARD, Keys, instance, keys, moving_token, witnessed};

#[track_caller]
fn assert_table(picture: &Picture, expected: &[&str]) {
    assert_eq!(Vec::from_iter(picture.table().to_string().lines()), expected);
}

#[test]
fn columns_line_up_by_their_width_on_screen() {
    let (likes, nobody) = (Relation::binary("likes"), Relation::unary("nobody"));
    let picture = Picture::new(&instance(&[(&likes, &[&["日本", "a"], &["a", "日本"]]), (&nobody, &[])]));
    assert_table(&picture, &["relation  tuple", "likes     日本 -> a", "          a    -> 日本", "nobody    (none)"]);
}

#[test]
fn a_trace_shows_each_change_and_its_loop() {
    let trace = moving_token();
    let mut lines = vec![
        "relation  tuple",
        "link      a -> b",
        "",
        "relation  tuple  0  1  2",
        "token     a      *  -  .",
        "          b      .  +  *",
        "after state 2, back to state 1",
    ];
    assert_table(&Picture::of_trace(&trace), &lines);
    lines.pop();
    assert_table(&Picture::of_states(trace.states()).unwrap(), &lines);
}

#[test]
fn witnesses_are_marked_and_can_be_hidden() {
    let (instance, x) = witnessed();
    assert_table(&Picture::new(&instance), &["relation   tuple", "link       a -> b", "witness x  b"]);
    assert_table(&Picture::new(&instance).hide(&x).unwrap(), &["relation  tuple", "link      a -> b"]);
}

#[test]
fn projection_follows_the_order_given_or_else_the_universe() {
    let Keys { instance, time, next, .. } = keys();
    assert_table(
        &Picture::new(&instance).project_along(&time, &next).unwrap(),
        &[
            "relation  tuple",
            "first     early",
            "",
            "relation  tuple       early  late",
            "holds     ann -> key  *      -",
            "          bob -> key  .      +",
        ],
    );
    let table = Picture::new(&instance).project(&time).unwrap().table().to_string();
    assert!(table.contains("late  early\nnext      late        .     +\nholds     ann -> key  .     +\n"), "{table}");
}

#[test]
fn what_cannot_be_shown_is_an_error() {
    let Keys { instance: held, time, next, holds } = keys();
    let picture = || Picture::new(&held);
    let message = |result: Result<Picture, Error>| result.unwrap_err().to_string();
    assert!(message(picture().hide(&Relation::unary("Time"))).contains("no relation or witness `Time`"));
    assert!(message(picture().label(&Relation::binary("other"))).contains("no relation or witness `other`"));
    assert!(message(picture().project(&holds)).contains("not a set"));
    assert!(message(picture().project_along(&time, &holds)).contains("not a chain"));
    assert!(message(Picture::of_states(&[held.clone(), held.clone()]).unwrap().project(&time)).contains("already"));
    assert!(message(Picture::new(&instance(&[(&time, &[])])).project(&time)).contains("empty"));
    assert!(Picture::of_states(&[]).is_err());
    let atoms: &[&[&str]] = &[&["a"], &["b"], &["c"]];
    for links in
        [[["a", "b"], ["b", "a"]], [["a", "b"], ["a", "c"]], [["a", "b"], ["b", "d"]], [["a", "b"], ["b", "b"]]]
    {
        let tangled = instance(&[(&time, atoms), (&next, &[&links[0], &links[1]])]);
        assert!(message(Picture::new(&tangled).project_along(&time, &next)).contains("not a chain"));
    }
}

#[test]
fn no_name_breaks_a_row_or_reaches_the_terminal() {
    for name in AWKWARD {
        let table = Picture::new(&instance(&[(&Relation::unary(name), &[&[name]])])).table().to_string();
        assert_eq!(table.matches(char::is_control).collect::<String>(), "\n\n");
    }
}
