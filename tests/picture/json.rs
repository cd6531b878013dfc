//! The serialized forms.

use relfind::Relation;
use relfind::picture::Picture;
use serde_json::{Value, json};

use crate::{AWKWARD, Keys, instance, keys, moving_token, witnessed};

#[test]
fn an_instance_has_its_relations_and_its_picture_the_witnesses_too() {
    let (instance, _) = witnessed();
    assert_eq!(json!(instance), json!({"link": [["a", "b"]]}));
    assert_eq!(json!(Picture::new(&instance)), json!({"instance": instance, "witnesses": {"x": [["b"]]}}));
}

#[test]
fn a_trace_has_every_relation_in_every_state() {
    let state = |at| json!({"link": [["a", "b"]], "token": [[at]]});
    assert_eq!(json!(moving_token()), json!({"states": 3, "loop": 1, "trace": [state("a"), state("b"), state("b")]}));
}

#[test]
fn a_projection_names_its_states() {
    let Keys { instance, time, next, .. } = keys();
    let state = |who| json!({"first": [["early"]], "holds": [[who, "key"]]});
    assert_eq!(
        json!(Picture::new(&instance).project_along(&time, &next).unwrap()),
        json!({"states": 2, "atoms": ["early", "late"], "trace": [state("ann"), state("bob")]})
    );
}

#[test]
fn names_come_back_exactly() {
    for name in AWKWARD {
        let text = serde_json::to_string(&instance(&[(&Relation::unary(name), &[&[name]])])).unwrap();
        assert_eq!(serde_json::from_str::<Value>(&text).unwrap(), json!({name: [[name]]}));
    }
}

#[test]
fn relations_of_one_name_are_all_kept() {
    let [first, second, third] = ["r", "r", "r#2"].map(Relation::unary);
    let instance = instance(&[(&first, &[&["a"]]), (&second, &[&["b"]]), (&third, &[&["c"]])]);
    assert_eq!(json!(instance), json!({"r": [["a"]], "r#3": [["b"]], "r#2": [["c"]]}));
}
