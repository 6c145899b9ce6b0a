//! Which line of the user's source an instruction came from. Code of SYCL's headers counts as the line that called it.

use std::collections::BTreeMap;
use std::sync::Arc;

use spirv::NonsemanticShaderDebuginfo100Op as Debug;

use super::unit::Unit;
use super::{Id, words};

/// A file's string and a line in it. The line is 0 if it is not known.
pub(super) type Line = (Id, u32);

pub(super) fn file_key(unit: usize, string: Id) -> u32 {
    (unit as u32) << 24 ^ string
}

pub(super) fn files(units: &[Arc<Unit>]) -> BTreeMap<u32, String> {
    let strings = units
        .iter()
        .enumerate()
        .flat_map(|(at, unit)| unit.strings.iter().map(move |(&id, text)| (file_key(at, id), text)));
    strings.filter(|(_, text)| text.contains('.') && text.len() < 4096).map(|(key, text)| (key, text.clone())).collect()
}

/// What a function's debug instructions have said last.
#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    pub line: Line,
    /// The `DebugInlinedAt` of the code.
    inlined: Option<Id>,
}

impl Unit {
    /// The operation of an instruction of debug information, its set, and its operands.
    fn debug_instruction(&self, id: Id) -> Option<(Debug, &str, &[u32])> {
        let it = words::from(&self.words, *self.debug.get(&id)?).next()?;
        Some((Debug::from_u32(*it.operands.get(3)?)?, self.strings.get(it.operands.get(2)?)?, it.after(4)))
    }

    fn file_of(&self, scope: Id) -> Option<Id> {
        // Intel's compiler names a line's file directly.
        if self.strings.contains_key(&scope) {
            return Some(scope);
        }
        let source = match self.debug_instruction(scope)? {
            (Debug::DebugSource, ..) => scope,
            (Debug::DebugFunction, _, operands) => *operands.get(2)?,
            (.., operands) => *operands.first()?,
        };
        self.debug_instruction(source)?.2.first().copied()
    }

    /// The line of a call that was inlined, and the call that this in turn is in.
    fn caller(&self, inlined: Id) -> Option<Position> {
        let (_, set, operands) = self.debug_instruction(inlined)?;
        let (&line, rest) = operands.split_first()?;
        let line = if set.starts_with("NonSemantic") { self.number(line).ok()? as u32 } else { line };
        // The later version has a column too.
        let rest = rest.get(usize::from(set.ends_with("200"))..)?;
        Some(Position { line: (self.file_of(*rest.first()?)?, line), inlined: rest.get(1).copied() })
    }

    /// Follows an instruction of debug information inside a function.
    pub(super) fn advance(&self, position: &mut Position, number: u32, operands: &[u32]) {
        match (Debug::from_u32(number), operands) {
            (Some(Debug::DebugScope | Debug::DebugNoScope), _) => position.inlined = operands.get(1).copied(),
            (Some(Debug::DebugLine), &[source, line, ..]) => {
                position.line = (self.file_of(source).unwrap_or(0), self.number(line).unwrap_or(0) as u32);
            }
            (Some(Debug::DebugNoLine), _) => position.line = Line::default(),
            _ => {}
        }
    }

    /// The innermost line at a position that is not in a header of the compiler's.
    pub(super) fn users_line(&self, position: Position) -> Option<Line> {
        let is_own = |file: &String| {
            !["/include/sycl/", "/include/c++/", "/include/oneapi/", "/libdevice/"].iter().any(|it| file.contains(it))
        };
        let lines =
            std::iter::successors(Some(position), |inner| self.caller(inner.inlined?)).take(64).map(|it| it.line);
        lines.into_iter().find(|(file, line)| *line != 0 && self.strings.get(file).is_some_and(is_own))
    }
}
