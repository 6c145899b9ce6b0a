//! The reports for an access that is wrong.

use super::access::{Refused, Touch};
use crate::ir::address::{space_of, window};
use crate::ir::{Fault, Op, Space};
use crate::run::race::{Cell, Use};
use crate::run::report::{Bug, Subject};
use crate::run::state::Core;
use crate::run::{Kind, Place, Stray};

pub(super) fn verb(how: Use) -> &'static str {
    if how.writes() { "writes" } else { "reads" }
}

impl Core<'_> {
    /// What a generic address is in or near.
    pub(in crate::run) fn subject(&mut self, address: u64) -> Subject {
        match space_of(address) {
            Space::Global | Space::Generic => {
                Subject::Allocation(match self.launch.global.find(self.host, self.pc, address) {
                    Ok(index) => self.launch.global[index].allocation,
                    Err(stray) => stray.allocation,
                })
            }
            Space::Shared => {
                Subject::Shared(self.block.shared.find(address as u32).map_or(usize::MAX, |found| found.0))
            }
            Space::Local => Subject::Local,
            Space::Parameter => Subject::Parameters,
        }
    }

    /// Names bytes at a generic address.
    pub(in crate::run) fn place(&self, lane: usize, address: u64, size: usize) -> Place {
        let offset = address.wrapping_sub(window(space_of(address))) as i32;
        let inside = |start: u32, length: usize, what: String| {
            let at = i64::from(offset) - i64::from(start);
            let notes = vec![format!("{what}: {length} bytes")];
            Place { name: format!("bytes {at}..{} of {what}", at + size as i64), notes }
        };
        let unknown =
            |space| Place { name: format!("{size} bytes that are in no {space} variable"), notes: Vec::new() };
        match space_of(address) {
            Space::Global | Space::Generic => self.host.describe(address, size as u64, None),
            Space::Shared => self.block.shared.find(offset as u32).map_or_else(
                || unknown("shared"),
                |(index, start)| {
                    let what = self.code.name_shared(index);
                    inside(start, self.block.shared.variables[index].size as usize, what)
                },
            ),
            Space::Local => {
                let variables = self.warp.stacks.get(lane).map(|stack| &stack.variables[..]).unwrap_or_default();
                let distance = |bytes: &std::ops::Range<u32>| {
                    (offset as u32).abs_diff((offset as u32).clamp(bytes.start, bytes.end))
                };
                variables.iter().min_by_key(|(bytes, _)| distance(bytes)).map_or_else(
                    || unknown("local"),
                    |(bytes, pc)| match &self.code.instructions[*pc as usize].op {
                        Op::Allocate { name, .. } => {
                            inside(bytes.start, bytes.len(), format!("local variable `{name}`"))
                        }
                        _ => unknown("local"),
                    },
                )
            }
            Space::Parameter => inside(0, self.config.parameters.len(), "the parameters".into()),
        }
    }

    #[cold]
    pub(super) fn report_stray(&mut self, touch: Touch, size: usize, stray: Stray) -> Refused {
        let subject = self.subject(touch.address);
        self.report(Bug(stray.kind, subject, None), touch.lane, |core| {
            let Place { name, notes } = core.place(touch.lane, touch.address, size);
            let why = match stray.kind {
                Kind::Misaligned => format!(", but the address must be a multiple of {}", touch.align),
                Kind::ReadOnlyWrite => ", which a kernel can only read".into(),
                Kind::UseAfterFree => ", which has been freed".into(),
                Kind::PeerNotEnabled => ", which is on a device to which its own has no access".into(),
                Kind::NoAccess => ", to which its device has no access".into(),
                Kind::WrongContext => ", which belongs to another context".into(),
                _ => String::new(),
            };
            Place { name: format!("{} {name}{why}", verb(touch.how)), notes }
        });
        if stray.fatal {
            let fault = if stray.kind == Kind::Misaligned { Fault::Misaligned } else { Fault::IllegalAddress };
            self.fault(fault, 1 << touch.lane);
        }
        Refused
    }

    #[cold]
    pub(super) fn report_race(&mut self, touch: Touch, size: usize, other: Cell) {
        let theirs = self.code.sites.get(usize::from(other.site())).copied();
        // A write that is too early or too late races with each of the reads around it.
        let writer = match (touch.how.writes(), other.how().writes()) {
            (true, false) => Some(self.pc),
            (true, true) => theirs.min(Some(self.pc)),
            (false, _) => theirs,
        };
        let subject = self.subject(touch.address);
        self.report(Bug(Kind::Race, subject, writer), touch.lane, |core| {
            let Place { name, mut notes } = core.place(touch.lane, touch.address, size);
            let is_shared = matches!(subject, Subject::Shared(_));
            let block = if is_shared { core.block.index } else { core.launch.timeline.block_at(other.time()) };
            let thread = core.name_thread(block, other.warp() * core.config.lanes + other.lane() as u32);
            let at = theirs.map(|pc| format!(", at {}", core.name_instruction(pc))).unwrap_or_default();
            let done = if other.how().writes() { "written" } else { "read" };
            let missing = match other.how() {
                Use::InFlight => "in a copy that has not been waited for",
                _ if block != core.block.index => "with no fence and atomic in between",
                _ => "with no barrier in between",
            };
            notes.insert(0, format!("{done} by: {thread}{at}, {missing}"));
            Place { name: format!("{} {name}", verb(touch.how)), notes }
        });
    }
}
