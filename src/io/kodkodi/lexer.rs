//! Tokens, read one ahead and without allocating.
//!
//! Text that is no token becomes [`Token::Invalid`], so it is reported only once a parser reaches it.

use std::ops::RangeInclusive;

use super::error::{Fault, Offset, Parsed};
use crate::control::limits::{MAX_ARITY, MAX_NESTING};

/// A name has one spelling, so its [text](Lexer::text) identifies it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Token {
    /// A keyword or a symbol.
    Fixed(&'static str),
    Tuple {
        arity: usize,
        index: u64,
    },
    Relation {
        arity: usize,
    },
    Variable {
        arity: usize,
    },
    TupleRegister {
        arity: usize,
    },
    SetRegister {
        arity: usize,
    },
    Register(Kind),
    /// `uk`, or `uk@j` with a start.
    Atoms {
        count: usize,
        start: usize,
    },
    Number,
    Quoted,
    End,
    Invalid(&'static str),
}

/// The three types of the expression language.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Formula,
    Relation,
    Integer,
}

/// The keywords and symbols that start with this byte, each before any that is a prefix of it.
fn fixed_tokens(initial: u8) -> &'static [&'static str] {
    match initial {
        b'a' => &["all", "abs"],
        b'b' => &["bounds", "bit_width"],
        b'd' => &["delay"],
        b'e' => &["else", "exact"],
        b'f' => &["false", "flatten"],
        b'i' => &["int_bounds", "ints", "in", "if", "iden"],
        b'l' => &["lone", "let"],
        b'n' => &["none", "no"],
        b'o' => &["one"],
        b's' => {
            &["some", "set", "sum", "sgn", "solver", "solve", "sharing", "skolem_depth", "steps", "symmetry_breaking"]
        }
        b't' => &["true", "then", "timeout"],
        b'u' => &["univ"],
        b'v' => &["var"],
        b'A' => &["ACYCLIC", "AFTER", "ALWAYS"],
        b'B' => &["Bits", "BEFORE"],
        b'E' => &["EVENTUALLY"],
        b'F' => &["FUNCTION"],
        b'H' => &["HISTORICALLY"],
        b'I' => &["Int"],
        b'L' => &["LABEL"],
        b'O' => &["ONCE"],
        b'P' => &["PRIME"],
        b'R' => &["RELEASES"],
        b'S' => &["SINCE"],
        b'T' => &["TOTAL_ORDERING", "TRIGGERED"],
        b'U' => &["UNTIL"],
        b'W' => &["WRAP"],
        b'(' => &["("],
        b')' => &[")"],
        b'[' => &["["],
        b']' => &["]"],
        b'{' => &["{"],
        b'}' => &["}"],
        b',' => &[","],
        b';' => &[";"],
        b':' => &[":=", ":"],
        b'.' => &["..", "."],
        b'+' => &["++", "+"],
        b'-' => &["->", "-"],
        b'&' => &["&&", "&"],
        b'|' => &["||", "|"],
        b'=' => &["=>", "="],
        b'<' => &["<=>", "<=", "<<", "<"],
        b'>' => &[">>>", ">>", ">=", ">"],
        b'!' => &["!"],
        b'#' => &["#"],
        b'%' => &["%"],
        b'*' => &["*"],
        b'/' => &["/"],
        b'\\' => &["\\"],
        b'^' => &["^"],
        b'~' => &["~"],
        _ => &[],
    }
}

/// A token, or why the text is none.
type Scanned<T> = Result<T, &'static str>;

const UNKNOWN: &str = "this is not a word or a symbol of the format";

#[derive(Clone)]
pub(super) struct Lexer<'t> {
    source: &'t str,
    token: Token,
    start: usize,
    end: usize,
    depth: u32,
}

impl<'t> Lexer<'t> {
    pub(super) fn new(source: &'t str) -> Self {
        let mut lexer = Self { source, token: Token::End, start: 0, end: 0, depth: 0 };
        lexer.advance();
        lexer
    }

    pub(super) fn token(&self) -> Token {
        self.token
    }

    pub(super) fn offset(&self) -> Offset {
        Offset(self.start)
    }

    pub(super) fn text(&self) -> &'t str {
        &self.source[self.start..self.end]
    }

    /// The token after the current one.
    pub(super) fn following(&self) -> Token {
        let mut ahead = self.clone();
        ahead.advance();
        ahead.token
    }

    pub(super) fn advance(&mut self) {
        self.token = self.scan().unwrap_or_else(Token::Invalid);
    }

    /// Moves past the current token, and gives its text.
    pub(super) fn take(&mut self) -> &'t str {
        let text = self.text();
        self.advance();
        text
    }

    #[inline]
    pub(super) fn is_at(&self, fixed: &'static str) -> bool {
        matches!(self.token, Token::Fixed(found) if found == fixed)
    }

    #[inline]
    pub(super) fn eat(&mut self, fixed: &'static str) -> bool {
        let found = self.is_at(fixed);
        if found {
            self.advance();
        }
        found
    }

    #[inline]
    pub(super) fn expect(&mut self, fixed: &'static str) -> Parsed<()> {
        if self.eat(fixed) { Ok(()) } else { Err(self.expected(&format!("`{fixed}`"))) }
    }

    /// A number within `range`, to serve as `what`.
    pub(super) fn number(&mut self, what: &str, range: RangeInclusive<i32>) -> Parsed<i32> {
        match self.text().parse() {
            Ok(value) if self.token == Token::Number && range.contains(&value) => {
                self.advance();
                Ok(value)
            }
            _ => Err(self.expected(&format!("{what} from {} to {}", range.start(), range.end()))),
        }
    }

    /// The text between a pair of quotes.
    pub(super) fn quoted(&mut self) -> Parsed<&'t str> {
        if self.token == Token::Quoted { Ok(self.take().trim_matches('"')) } else { Err(self.expected("a string")) }
    }

    #[cold]
    pub(super) fn expected(&self, what: &str) -> Fault {
        self.offset().fault(match self.token {
            Token::End => format!("expected {what}, found the end of the text"),
            Token::Invalid(cause) => {
                let rest = self.source[self.start..].split_ascii_whitespace().next().unwrap_or_default();
                format!("{cause}: `{}`", excerpt(rest))
            }
            _ => format!("expected {what}, found `{}`", excerpt(self.text())),
        })
    }

    /// Opens one level of nesting, and gives the number now open.
    pub(super) fn enter(&mut self) -> Parsed<u32> {
        self.depth += 1;
        if self.depth as usize > MAX_NESTING {
            return Err(self.offset().fault(format!("the nesting passes the limit of {MAX_NESTING} levels")));
        }
        Ok(self.depth)
    }

    pub(super) fn leave(&mut self) {
        self.depth -= 1;
    }

    /// The unread byte at this distance, or 0 past the end.
    #[inline]
    fn byte(&self, ahead: usize) -> u8 {
        self.source.as_bytes().get(self.end + ahead).copied().unwrap_or(0)
    }

    #[inline]
    fn skip(&mut self, byte: u8) -> bool {
        let found = self.byte(0) == byte;
        self.end += usize::from(found);
        found
    }

    #[inline]
    fn scan(&mut self) -> Scanned<Token> {
        loop {
            self.start = self.end;
            let rest = &self.source.as_bytes()[self.end..];
            match rest {
                [] => return Ok(Token::End),
                [b' ' | b'\t'..=b'\r', ..] => self.end += 1,
                [b'/', b'/', ..] => self.end += self.source[self.end..].find(['\n', '\r']).unwrap_or(rest.len()),
                [b'/', b'*', ..] => {
                    self.end += 4 + self.source[self.end + 2..].find("*/").ok_or("the comment never ends")?
                }
                [b'0'..=b'9', ..] | [b'+' | b'-', b'0'..=b'9', ..] => {
                    self.end += 1 + rest[1..].iter().take_while(|byte| byte.is_ascii_digit()).count();
                    return Ok(Token::Number);
                }
                [b'A'..=b'Z' | b'a'..=b'z', b'0'..=b'9', ..] => return self.name(),
                [b'$', b'A'..=b'Z' | b'a'..=b'z', b'0'..=b'9', ..] => return self.register(),
                [b'"', inside @ ..] => {
                    let length = inside.iter().take_while(|byte| !matches!(byte, b'"' | b'\n' | b'\r')).count();
                    self.end += 1 + length;
                    return self.skip(b'"').then_some(Token::Quoted).ok_or("the string does not end on its line");
                }
                [initial, ..] => {
                    let mut candidates = fixed_tokens(*initial).iter();
                    let fixed = candidates.find(|fixed| fixed.len() == 1 || rest.starts_with(fixed.as_bytes()));
                    let fixed = fixed.ok_or(UNKNOWN)?;
                    self.end += fixed.len();
                    return Ok(Token::Fixed(fixed));
                }
            }
        }
    }

    #[inline]
    fn name(&mut self) -> Scanned<Token> {
        let letter = self.byte(0);
        self.end += 1;
        let token = match letter {
            b'A' | b'P' | b'T' => return self.indexed(letter).map(|(arity, index)| Token::Tuple { arity, index }),
            b's' | b'r' | b'm' => Token::Relation { arity: self.indexed(letter)?.0 },
            b'S' | b'R' | b'M' => Token::Variable { arity: self.indexed(letter)?.0 },
            b'u' => {
                return Ok(Token::Atoms { count: self.size()?, start: if self.skip(b'@') { self.size()? } else { 0 } });
            }
            _ => return Err(UNKNOWN),
        };
        self.skip(b'\'');
        Ok(token)
    }

    fn register(&mut self) -> Scanned<Token> {
        let letter = self.byte(1);
        self.end += 2;
        let (arity, _) = self.indexed(letter)?;
        match letter {
            b'A' | b'P' | b'T' => Ok(Token::TupleRegister { arity }),
            b'a' | b'p' | b't' => Ok(Token::SetRegister { arity }),
            b'f' => Ok(Token::Register(Kind::Formula)),
            b'e' => Ok(Token::Register(Kind::Relation)),
            b'i' => Ok(Token::Register(Kind::Integer)),
            _ => Err(UNKNOWN),
        }
    }

    /// The arity and the index of a name that starts with `letter`.
    #[inline]
    fn indexed(&mut self, letter: u8) -> Scanned<(usize, u64)> {
        let arity = match letter.to_ascii_lowercase() {
            b'p' | b'r' => 2,
            b't' | b'm' => match (self.size()?, self.skip(b'_')) {
                (_, false) => return Err("this name needs an arity, `_` and an index"),
                (..3, _) => return Err("an arity written in a name must be 3 or more"),
                (arity @ ..=MAX_ARITY, _) => arity,
                _ => return Err("this arity passes the limit on columns"),
            },
            _ => 1,
        };
        Ok((arity, self.natural()?))
    }

    fn size(&mut self) -> Scanned<usize> {
        Ok(self.natural()?.try_into().unwrap_or(usize::MAX))
    }

    #[inline]
    fn natural(&mut self) -> Scanned<u64> {
        match (self.byte(0), self.byte(1)) {
            (b'0', b'0'..=b'9') => return Err("a number in a name may not have a leading zero"),
            (b'0'..=b'9', _) => {}
            _ => return Err("this name lacks a number"),
        }
        let mut value = 0u64;
        while let digit @ b'0'..=b'9' = self.byte(0) {
            let next = value.checked_mul(10).and_then(|tens| tens.checked_add(u64::from(digit - b'0')));
            value = next.ok_or("a number in a name must fit 64 bits")?;
            self.end += 1;
        }
        Ok(value)
    }
}

/// The start of `text`, safe to show on a terminal.
fn excerpt(text: &str) -> String {
    const MOST_SHOWN: usize = 24;
    let show = |c: char| if c.is_ascii_graphic() { c.to_string() } else { c.escape_debug().to_string() };
    text.chars().take(MOST_SHOWN).map(show).chain(text.chars().nth(MOST_SHOWN).map(|_| "...".into())).collect()
}
