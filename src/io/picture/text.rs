//! Makes any name safe to show: on one line, and with nothing that a terminal or a renderer would obey.

/// `name` with its control characters spelled as Rust escapes. An empty name is `""`.
pub(super) fn visible(name: &str) -> String {
    let mut shown = String::from(if name.is_empty() { "\"\"" } else { "" });
    for character in name.chars() {
        // Line separators, changes of writing direction, and the two code points that XML forbids.
        let unsafe_to_show =
            matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}');
        if character.is_control() || unsafe_to_show {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}
