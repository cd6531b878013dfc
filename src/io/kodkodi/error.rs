//! Places in a text, and the mistakes found there.

use super::Position;

use crate::control::error::Error;

impl Position {
    pub(super) const START: Self = Self { line: 1, column: 1 };

    /// Where `text` ends if it starts here.
    pub(super) fn after(self, text: &str) -> Self {
        match text.rsplit_once('\n') {
            Some((_, last)) => Self {
                line: self.line + text.bytes().filter(|&byte| byte == b'\n').count(),
                column: 1 + last.chars().count(),
            },
            None => Self { column: self.column + text.chars().count(), ..self },
        }
    }
}

/// Why a text is not a problem.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {cause}")]
#[non_exhaustive]
pub struct ReadError {
    /// The line, counted from 1.
    pub line: usize,
    /// The character within the line, counted from 1.
    pub column: usize,
    /// What is wrong there.
    pub cause: String,
}

/// A count of bytes from the start of the text. Lines are counted only when a position is reported.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Offset(pub(super) usize);

/// A mistake whose line and column are not yet known. It is boxed to keep recursive frames small.
pub(super) struct Fault(pub(super) Box<(Offset, String)>);

pub(super) type Parsed<T> = Result<T, Fault>;

impl Offset {
    #[cold]
    pub(super) fn fault(self, cause: impl Into<String>) -> Fault {
        Fault(Box::new((self, cause.into())))
    }

    /// Blames this place for a mistake that the core found, in place of the reader's source line.
    pub(super) fn blame<T>(self, result: Result<T, Error>) -> Parsed<T> {
        result.map_err(|error| match error {
            Error::Operands { rule, operands, .. } if operands.is_empty() => self.fault(rule),
            Error::Operands { rule, operands, .. } => self.fault(format!("{rule}, but got {}", operands.join(" and "))),
            other => self.fault(other.to_string()),
        })
    }
}
