//! The bugs that a launch finds. One bug is one report with a count, however many threads meet it.

use super::Place;
use super::state::Core;
use crate::ir::{Fault, Location};

/// More different bugs than this in one launch are not kept.
const MOST: usize = 32;

/// A kind of bug in a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Two accesses that nothing orders.
    Race,
    /// An access outside an allocation or a variable.
    OutOfBounds,
    /// An address that is no multiple of the access's size.
    Misaligned,
    /// An access to freed memory.
    UseAfterFree,
    /// A second free.
    DoubleFree,
    /// A write to memory that kernels can only read.
    ReadOnlyWrite,
    /// An access to another device's memory without peer access.
    PeerNotEnabled,
    /// An access to another context's memory.
    WrongContext,
    /// An access to a mapping that the device may not use.
    NoAccess,
    /// A value that nothing wrote decides something.
    Unwritten,
    /// Threads that must meet at a barrier or a collective do not.
    Divergence,
    /// The launch can never end.
    Endless,
    /// Anything else for which no answer is promised.
    Undefined,
}

/// One bug.
#[derive(Clone, Debug)]
pub struct Report {
    /// Its kind.
    pub kind: Kind,
    /// What the first thread to meet it did, starting with that thread.
    pub message: String,
    /// Where in the code, the other party, and the memory.
    pub notes: Vec<String>,
    /// How often it was met.
    pub count: u64,
    pub(super) subject: Subject,
    line: Option<Location>,
}

impl Report {
    /// The allocation that it is about, as in a [`Key`](super::Key).
    pub fn allocation(&self) -> Option<u64> {
        if let Subject::Allocation(number) = self.subject { Some(number) } else { None }
    }
}

/// A symbol as C++ source has it, without the types of its parameters.
pub fn demangle(symbol: &str) -> String {
    let options = cpp_demangle::DemangleOptions::new().no_params().no_return_type();
    let symbol_of_cpp = cpp_demangle::Symbol::new(symbol).ok().filter(|_| symbol.starts_with("_Z"));
    let name =
        symbol_of_cpp.and_then(|it| it.demangle_with_options(&options).ok()).unwrap_or_else(|| symbol.to_owned());
    // A SYCL kernel is named after its type.
    let name = name.trim_start_matches("typeinfo name for ");
    // numba's tags hold digests of its options.
    let mut parts = name.split("[abi:");
    parts.next().into_iter().chain(parts.map(|part| part.split_once(']').map_or(part, |it| it.1))).collect()
}

/// What a bug is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Subject {
    Allocation(u64),
    Shared(usize),
    Local,
    Parameters,
    Code,
}

/// What makes two reports one bug. With an instruction, bugs on other lines of the source are other bugs.
#[derive(Clone, Copy)]
pub(super) struct Bug(pub Kind, pub Subject, pub Option<u32>);

impl Core<'_> {
    /// Counts a bug that `lane` meets at the current instruction. `describe` gives what it does, from the verb on.
    #[cold]
    pub(super) fn report(&mut self, bug: Bug, lane: usize, describe: impl FnOnce(&Self) -> Place) {
        let Bug(kind, subject, at) = bug;
        let line = at.map(|at| self.code.instructions[at as usize].location);
        let line = line.map(|it| if it.line == 0 { it } else { Location { position: 0, ..it } });
        let reports = &mut self.launch.reports;
        if let Some(known) = reports.iter_mut().find(|it| (it.kind, it.subject, it.line) == (kind, subject, line)) {
            known.count += 1;
        } else if reports.len() < MOST && self.launch.fault.is_none() {
            // After a fault, threads are missing that hardware would not have gone on without.
            let Place { name, mut notes } = describe(self);
            let message = format!("{} {name}", self.name_thread(self.block.index, self.warp.thread(lane)));
            notes.insert(0, format!("at: {}", self.name_instruction(self.pc)));
            self.launch.reports.push(Report { kind, message, notes, count: 1, subject, line });
        }
    }

    /// Notes the first store of an unwritten value to each allocation. It is a bug only if the value is used later.
    #[cold]
    pub(super) fn note_unwritten_store(&mut self, lane: usize, address: u64, size: usize, origin: u32) {
        let Subject::Allocation(allocation) = self.subject(address) else { return };
        if let Some((_, known)) = self.launch.unwritten_stores.iter_mut().find(|(it, _)| *it == allocation) {
            known.count += 1;
            return;
        }
        let (subject, source) = self.source_of_unwritten(origin);
        let thread = self.name_thread(self.block.index, self.warp.thread(lane));
        let Place { name, notes } = self.place(lane, address, size);
        let message = format!("{thread} stores a value that nothing wrote in {name}");
        let notes = [format!("at: {}", self.name_instruction(self.pc)), source].into_iter().chain(notes).collect();
        let report = Report { kind: Kind::Unwritten, message, notes, count: 1, subject, line: None };
        self.launch.unwritten_stores.push((allocation, report));
    }

    /// Reports a bug that is all in the code.
    pub(super) fn report_here(&mut self, kind: Kind, lane: usize, what: String) {
        self.report(Bug(kind, Subject::Code, Some(self.pc)), lane, |_| Place { name: what, notes: Vec::new() });
    }

    /// Ends `lanes`, and makes the launch fail.
    #[cold]
    pub(super) fn fault(&mut self, fault: Fault, lanes: u32) {
        self.launch.fault.get_or_insert(fault);
        self.warp.faulted |= lanes;
    }

    pub(super) fn name_thread(&self, block: u64, thread: u32) -> String {
        let show = |index, extent: [u32; 3]| match (super::state::coordinates(index, extent), extent) {
            ([x, ..], [_, 1, 1]) => x.to_string(),
            ([x, y, _], [.., 1]) => format!("({x}, {y})"),
            ([x, y, z], _) => format!("({x}, {y}, {z})"),
        };
        format!("thread {} of block {}", show(thread.into(), self.config.block), show(block, self.config.grid))
    }

    pub(super) fn name_instruction(&self, at: u32) -> String {
        self.code.module.describe(self.code.instructions[at as usize].location)
    }
}

/// Drops the unwritten values that another bug in the same memory explains.
pub(super) fn causes(mut reports: Vec<Report>) -> Vec<Report> {
    let explained: Vec<Subject> = reports.iter().filter(|it| it.kind != Kind::Unwritten).map(|it| it.subject).collect();
    reports.retain(|it| it.kind != Kind::Unwritten || !explained.contains(&it.subject));
    reports
}

#[test]
fn names_are_as_the_source_has_them() {
    let names = ["_Z5scaleIfEvPT_", "_ZN8__main__4axpyB2v1B4cw51Ei", "main"].map(demangle);
    assert_eq!(names, ["scale<float>", "__main__::axpy", "main"]);
}
