//! Spells any text on one line of printable characters, for labels and comments.

/// Writes `\u{hex}` for each character that could end a line or a string, or is not plain.
pub(super) fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        if c.is_alphanumeric() || (matches!(c, ' '..='~') && !matches!(c, '"' | '\\')) {
            escaped.push(c);
        } else {
            escaped.extend(c.escape_unicode());
        }
    }
    escaped
}

/// The inverse of [`escape`]. Fails on a backslash that starts no `\u{hex}`.
pub(super) fn unescape(escaped: &str) -> Option<String> {
    let mut pieces = escaped.split('\\');
    let mut text = pieces.next()?.to_string();
    for piece in pieces {
        let (hex, rest) = piece.strip_prefix("u{")?.split_once('}')?;
        text.push(char::from_u32(u32::from_str_radix(hex, 16).ok()?)?);
        text.push_str(rest);
    }
    Some(text)
}
