//! What a run has found, as `exec` prints it and as its files hold it.

use std::fmt;

use drygpu_mock::Finding;
use drygpu_spec::FindingKind;
use serde::{Deserialize, Serialize};

/// The frames of one stack that are printed.
const SHOWN: usize = 8;

/// One function on a stack.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Frame {
    /// Its demangled name, if its file has symbols.
    pub function: Option<String>,
    /// The source file and line, if that has debug information.
    pub source: Option<String>,
    /// The name of the program or the shared library.
    pub library: String,
    /// The address in that.
    pub offset: u64,
}

/// Where the program made a call.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stack {
    /// The call's number.
    pub call: u64,
    /// The thread, for a person.
    pub thread: String,
    /// Innermost first.
    pub frames: Vec<Frame>,
}

/// A finding in one process.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Found {
    /// Its kind.
    pub kind: FindingKind,
    /// What happened.
    pub message: String,
    /// The other calls and the objects.
    pub notes: Vec<String>,
    /// The kernel that has the bug, if one does.
    pub kernel: Option<String>,
    /// The stacks that are known of the calls that it names.
    pub stacks: Vec<Stack>,
    /// The name of the process's program.
    pub program: String,
    /// The reason for which it is tolerated, if it is.
    pub suppressed: Option<String>,
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.function, &self.source) {
            (Some(function), Some(source)) => write!(f, "{function} at {source}"),
            (Some(function), None) => write!(f, "{function} in {}", self.library),
            (None, _) => write!(f, "{}+{:#x}", self.library, self.offset),
        }
    }
}

impl fmt::Display for Found {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "error[{}]: {}", self.kind, self.message)?;
        self.notes.iter().try_for_each(|note| write!(f, "\n  {note}"))?;
        self.stacks.iter().try_for_each(|stack| write!(f, "{stack}"))
    }
}

impl fmt::Display for Stack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n  stack of call {}, on {}:", self.call, self.thread)?;
        self.frames.iter().take(SHOWN).try_for_each(|frame| write!(f, "\n    {frame}"))
    }
}

impl From<Found> for Finding {
    fn from(found: Found) -> Self {
        let mut finding = Self::new(found.kind, found.message).with_notes(found.notes);
        finding.kernel = found.kernel;
        finding
    }
}
