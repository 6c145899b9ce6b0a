//! Makes work of an operation, by the memory that its places stand for at this moment.

use std::fmt;

use drygpu_spec::FindingKind;

use super::{
    AllocationId, Area, Code, Description, Failure, KernelLaunch, Machine, Operation, Place, Pointer, Region, Rights,
    Unusable, Work,
};
use crate::Finding;

/// Which of an operation's places is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// What a copy reads.
    Source,
    /// What a copy or a fill writes.
    Target,
    /// An argument of a kernel, by position.
    Argument(usize),
}

/// Why an operation cannot be submitted now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Invalid {
    /// The device cannot use this address of an operand.
    Address(Operand, u64, Unusable),
    /// The array or image with this handle is gone.
    Image(Operand, u64),
    /// Its sizes do not agree, or its pageable memory is null.
    Malformed,
}

impl Invalid {
    /// The handle of the array or image that it is about, or null.
    pub fn image(self) -> u64 {
        if let Self::Image(_, handle) = self { handle } else { 0 }
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Source => f.write_str("its source"),
            Self::Target => f.write_str("its target"),
            Self::Argument(index) => write!(f, "its argument {index}"),
        }
    }
}

/// For an operation that has just passed its rules.
impl From<Invalid> for Failure {
    fn from(invalid: Invalid) -> Self {
        Self::Unsound(match invalid {
            Invalid::Address(.., Unusable::DoesNotFit | Unusable::Split) => "a range does not fit its allocation",
            Invalid::Address(.., Unusable::Denied(_)) => "a device has no right to a range",
            Invalid::Address(..) => "a pointer is in no allocation",
            Invalid::Image(..) => "a handle is not alive",
            Invalid::Malformed => "a command's sizes or arguments do not agree",
        })
    }
}

/// A place, looked up.
#[derive(Clone, Copy)]
enum Found {
    Whole(Region),
    /// It is in no allocation's own addresses, so mappings may divide it. The area's offsets are addresses.
    Virtual(Area),
}

impl Machine {
    /// The work that `operation` is for `device` now. `image` gives the allocation of an array or image that is alive.
    #[inline(always)]
    pub fn lower(
        &mut self,
        operation: Operation,
        device: usize,
        image: impl Fn(u64) -> Option<AllocationId>,
    ) -> Result<Work, Invalid> {
        Ok(match operation {
            Operation::Nothing | Operation::Wait(_) | Operation::Signal(_) | Operation::Reset(_) => Work::Nothing,
            Operation::Copy { dst, src } => {
                match (self.look_up(Operand::Target, dst, &image)?, self.look_up(Operand::Source, src, &image)?) {
                    (Found::Whole(dst), Found::Whole(src)) => Work::Copy { dst, src },
                    (dst, src) => self.copy_in_parts(device, dst, src)?,
                }
            }
            Operation::Upload { dst, data } => match self.look_up(Operand::Target, dst, &image)? {
                Found::Whole(dst) => Work::Upload { dst, data, hidden: false },
                Found::Virtual(area) if area.size() != data.len() as u64 => return Err(Invalid::Malformed),
                Found::Virtual(area) => self.write_in_parts(device, area, |dst, done| Work::Upload {
                    dst,
                    data: data[done..][..dst.area.size() as usize].to_vec(),
                    hidden: false,
                })?,
            },
            Operation::Fill { dst, pattern } => match self.look_up(Operand::Target, dst, &image)? {
                Found::Whole(dst) => Work::Fill { dst, pattern },
                Found::Virtual(area) => self.write_in_parts(device, area, |dst, done| {
                    let mut pattern = pattern.clone();
                    let phase = done.checked_rem(pattern.len()).unwrap_or(0);
                    pattern.rotate_left(phase);
                    Work::Fill { dst, pattern }
                })?,
            },
            Operation::Launch(KernelLaunch { code: Code::Device(launch), geometry, params }) => {
                self.launch_device_code(launch, geometry, params)?
            }
            Operation::Launch(launch) => {
                if let Code::Skipped(name) = &launch.code {
                    self.skip_kernel(name);
                }
                launch.bind(|pointer| self.argument(pointer, device))?
            }
        })
    }

    /// The bytes behind a memory argument of host code on `device`.
    pub fn argument(&self, pointer: Pointer, device: usize) -> Result<Region, Invalid> {
        let (operand, Pointer { address, size, writes, .. }) = (Operand::Argument(pointer.index), pointer);
        let found = match self.at_address(operand, address, Area::run(0, size))? {
            Found::Whole(region) => return Ok(region),
            Found::Virtual(area) => self.memory.first_run(area.offset..area.end(), device, writes),
        };
        found
            .and_then(|region| if region.area.size() == size { Ok(region) } else { Err(Unusable::Split) })
            .map_err(|reason| Invalid::Address(operand, address, reason))
    }

    #[inline(always)]
    fn look_up(
        &mut self,
        operand: Operand,
        place: Place,
        image: &impl Fn(u64) -> Option<AllocationId>,
    ) -> Result<Found, Invalid> {
        match place {
            Place::Address(address, area) => self.at_address(operand, address, area),
            Place::Image(handle, area) => {
                Ok(Found::Whole(Region { allocation: image(handle).ok_or(Invalid::Image(operand, handle))?, area }))
            }
            Place::Pageable(pageable) => self.pageable(pageable).map(Found::Whole).ok_or(Invalid::Malformed),
        }
    }

    #[inline(always)]
    fn at_address(&self, operand: Operand, address: u64, area: Area) -> Result<Found, Invalid> {
        let found = match self.memory.find(address) {
            Some(id) => {
                let (allocation, area) = (&self.memory[id], area.shifted(address - self.memory[id].base));
                area.fits(allocation.size).then_some(Found::Whole(Region { allocation: id, area }))
            }
            None => Some(area.shifted(address)).filter(|area| area.fits(isize::MAX as u64)).map(Found::Virtual),
        };
        found.ok_or(Invalid::Address(operand, address, Unusable::DoesNotFit))
    }

    /// The runs of allocations that make up a place, in the order of its bytes.
    fn runs(&self, operand: Operand, device: usize, found: Found) -> Result<Vec<Region>, Invalid> {
        let mut runs = Vec::new();
        match found {
            Found::Whole(region) => {
                let Region { allocation, area } = self.memory.checked(region).map_err(|_| Invalid::Malformed)?;
                runs.extend(
                    area.runs().map(|run| Region { allocation, area: Area::run(run.start, run.end - run.start) }),
                );
            }
            Found::Virtual(area) if area.size() == 0 => return Err(Invalid::Malformed),
            Found::Virtual(area) => {
                for mut rest in area.runs() {
                    while !rest.is_empty() {
                        let run = self.memory.first_run(rest.clone(), device, operand == Operand::Target);
                        let run = run.map_err(|reason| Invalid::Address(operand, rest.start, reason))?;
                        rest.start += run.area.size();
                        runs.push(run);
                    }
                }
            }
        }
        Ok(runs)
    }

    /// One `part` for each run of a target, which is also told how many bytes come before the run.
    #[cold]
    fn write_in_parts(&self, device: usize, dst: Area, part: impl Fn(Region, usize) -> Work) -> Result<Work, Invalid> {
        let (mut parts, mut done) = (Vec::new(), 0);
        for run in self.runs(Operand::Target, device, Found::Virtual(dst))? {
            parts.push(part(run, done));
            done += run.area.size() as usize;
        }
        Ok(Work::of_parts(parts))
    }

    /// A copy that is cut wherever either of its ends is.
    #[cold]
    fn copy_in_parts(&self, device: usize, dst: Found, src: Found) -> Result<Work, Invalid> {
        let extent = |(Found::Whole(Region { area, .. }) | Found::Virtual(area))| area.extent;
        if extent(dst) != extent(src) {
            return Err(Invalid::Malformed);
        }
        let mut targets = self.runs(Operand::Target, device, dst)?.into_iter().peekable();
        let mut sources = self.runs(Operand::Source, device, src)?.into_iter().peekable();
        let mut parts = Vec::new();
        while let (Some(target), Some(source)) = (targets.peek_mut(), sources.peek_mut()) {
            let size = target.area.size().min(source.area.size());
            let take = |run: &mut Region| {
                let taken = Region { area: Area::run(run.area.offset, size), ..*run };
                run.area = Area::run(run.area.offset + size, run.area.size() - size);
                taken
            };
            parts.push(Work::Copy { dst: take(target), src: take(source) });
            targets.next_if(|run| run.area.size() == 0);
            sources.next_if(|run| run.area.size() == 0);
        }
        Ok(Work::of_parts(parts))
    }

    /// Reports what the rules cannot see: the rights to a mapping, and what has become of the memory of an operation
    /// that `is_kept` from an earlier call. Says whether it is one of those.
    #[cold]
    pub fn report_invalid(&mut self, invalid: Invalid, is_kept: bool, image: Description) -> bool {
        let kind = match invalid {
            Invalid::Address(.., Unusable::Denied(Rights::Read)) => FindingKind::ReadOnlyWrite,
            Invalid::Address(.., Unusable::Denied(_)) => FindingKind::OutOfBounds,
            Invalid::Address(..) | Invalid::Image(..) if is_kept => FindingKind::UseAfterFree,
            _ => return false,
        };
        let Description { name, notes } = self.explain(invalid, |_| image);
        self.journal.report(Finding::new(kind, format!("{}, cannot run: {name}", self.journal.call)).with_notes(notes));
        true
    }

    /// What is wrong with an operation, as a clause about it, with notes on the memory. `image` describes a handle.
    pub fn explain(&self, invalid: Invalid, image: impl FnOnce(u64) -> Description) -> Description {
        let (operand, Description { name, notes }, fault) = match invalid {
            Invalid::Malformed => return Description::plain("its sizes or places make no sense"),
            Invalid::Image(operand, handle) => (operand, image(handle), ", which has been destroyed"),
            Invalid::Address(operand, address, reason) => {
                let fault = match reason {
                    Unusable::Unknown => "",
                    Unusable::Freed => ", which has been freed",
                    Unusable::Unmapped => ", which is not mapped",
                    Unusable::DoesNotFit => ", and does not fit from there",
                    Unusable::Denied(Rights::None) => ", to which the device has no access",
                    Unusable::Denied(_) => ", which the device may only read",
                    Unusable::Split => ", and is not all in that mapping",
                };
                (operand, self.memory.describe(address), fault)
            }
        };
        Description { name: format!("{operand} reaches {name}{fault}"), notes }
    }
}
