//! An error in a file: its cause and its place.

use std::fmt;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use serde::{Deserialize, Serialize};

/// A place in a file. Both numbers count from 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    /// The path as the user gave it.
    pub file: String,
    /// The line.
    pub line: usize,
    /// The column, in characters.
    pub column: usize,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// Bad input. It displays as a compiler's message does, with the offending line.
#[derive(Clone, PartialEq, Eq)]
pub struct Diagnostic {
    message: String,
    place: Option<Box<(Position, String)>>,
}

impl Diagnostic {
    /// An error that has no line to point at. The message names the file, if there is one.
    #[doc(hidden)]
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), place: None }
    }

    pub(super) fn at(position: Position, line: &str, message: String) -> Self {
        Self { message, place: Some(Box::new((position, line.to_owned()))) }
    }

    /// The cause alone.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The place, if there is one.
    #[doc(hidden)]
    pub fn position(&self) -> Option<&Position> {
        self.place.as_ref().map(|place| &place.0)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((position, line)) = self.place.as_deref() else {
            return write!(f, "error: {}", self.message);
        };
        let start = line.char_indices().nth(position.column.saturating_sub(1)).map_or(line.len(), |(at, _)| at);
        let word = line[start..].find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(line.len() - start);
        // The trailing space gives an empty line, or the end of one, something to point at.
        let line = format!("{line} ");
        let end = line.ceil_char_boundary(start + word.max(1));
        let snippet = Snippet::source(line.as_str())
            .line_start(position.line)
            .path(position.file.as_str())
            .annotation(AnnotationKind::Primary.span(start..end));
        let report = [Level::ERROR.primary_title(self.message.as_str()).element(snippet)];
        f.write_str(&Renderer::plain().render(&report))
    }
}

// `unwrap` and `?` in `main` print this form, so it is the readable one too.
impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Diagnostic {}

/// The end of a message about an unknown `name`: the nearest known one, or all if they are few.
pub fn suggest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let reach = (name.len() / 3).clamp(1, 8);
    let nearest = known
        .iter()
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= reach)
        .map(|candidate| (strsim::osa_distance(&name.to_lowercase(), &candidate.to_lowercase()), candidate))
        .min();
    match nearest {
        Some((distance, candidate)) if distance <= reach => format!("; did you mean `{candidate}`?"),
        _ if (1..=16).contains(&known.len()) => format!("; expected one of `{}`", known.join("`, `")),
        _ => String::new(),
    }
}
