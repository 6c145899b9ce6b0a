//! Splits an expression into tokens.

use std::ops::Range;

use super::Mistake;
use crate::text::{parse_size, unit};

/// Bounds the size of a tree, and so the recursion of everything that walks one.
const MAX_TOKENS: usize = 600;

/// Longer symbols come before their prefixes.
const SYMBOLS: [&str; 24] = [
    "->", "==", "!=", "<=", ">=", "<<", ">>", "<", ">", "=", "+", "-", "*", "/", "%", "&", "|", "~", "(", ")", "[",
    "]", ",", ".",
];

/// One word, number, string or symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    /// A name or a keyword.
    Word(&'a str),
    /// A number, with its unit applied.
    Int(i128),
    /// What stands between quotes. There are no escapes.
    Str(&'a str),
    /// An operator or punctuation.
    Symbol(&'static str),
    /// The end of the text.
    End,
}

fn word_length(text: &str) -> usize {
    text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len())
}

pub(super) fn tokens(text: &str) -> Result<Vec<(Token<'_>, Range<usize>)>, Mistake> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let at = text.len() - rest.len();
        if tokens.len() == MAX_TOKENS {
            return Err(Mistake::new(at, format!("this is longer than the limit of {MAX_TOKENS} tokens")));
        }
        let (token, length) = token(first, rest).map_err(|message| Mistake::new(at, message))?;
        tokens.push((token, at..at + length));
        rest = rest[length..].trim_start();
    }
    tokens.push((Token::End, text.len()..text.len()));
    Ok(tokens)
}

fn token(first: char, rest: &str) -> Result<(Token<'_>, usize), String> {
    if first.is_ascii_digit() {
        let mut length = word_length(rest);
        let after = rest[length..].trim_start();
        if unit(&after[..word_length(after)]).is_some() {
            length = rest.len() - after.len() + word_length(after);
        }
        Ok((Token::Int(parse_size(&rest[..length])?.into()), length))
    } else if first.is_ascii_alphabetic() || first == '_' {
        let length = word_length(rest);
        Ok((Token::Word(&rest[..length]), length))
    } else if first == '"' || first == '\'' {
        let length = rest[1..].find(first).ok_or("this string has no closing quote")?;
        Ok((Token::Str(&rest[1..=length]), length + 2))
    } else if rest.starts_with("&&") || rest.starts_with("||") || (first == '!' && !rest.starts_with("!=")) {
        Err("write `and`, `or` and `not` as words".into())
    } else {
        let symbol = SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol));
        symbol.map(|symbol| (Token::Symbol(symbol), symbol.len())).ok_or_else(|| format!("unexpected {first:?}"))
    }
}
