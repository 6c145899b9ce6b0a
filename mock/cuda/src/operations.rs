//! Where an operation that a stream is given becomes work in its queue.

use drygpu_mock::machine::{Invalid, Kind, Operation, Work};
use drygpu_mock::validation::{Face, Outcome, Stop};

use crate::polling::reach_in_time;
use crate::spec::errors;
use crate::streams::Stream;
use crate::{Cuda, Session};

/// Every operation that does not block the host comes through here. It is in order with the streams `others` too.
#[inline(always)]
pub(crate) fn issue(cuda: &mut Session<'_>, stream: Stream, others: &[Stream], operation: Operation) -> Outcome {
    match operation {
        Operation::Signal(event) => signal(cuda, stream, event),
        Operation::Wait(event) => cuda.wait_for_event(event, stream),
        _ => {
            let (work, host_can_see) = cuda.lower(stream, operation)?;
            let done = cuda.enqueue_across(stream, others, work)?;
            if host_can_see {
                reach_in_time(cuda, done);
            }
            Ok(())
        }
    }
}

/// Other processes cannot run this one's work, so the record of an event that they have is waited for.
#[inline(always)]
pub(crate) fn signal(cuda: &mut Session<'_>, stream: Stream, event: u64) -> Outcome {
    cuda.record_event(event, stream)?.map_or(Ok(()), |point| crate::callbacks::wait(cuda, point))
}

impl Cuda {
    /// The contexts and the pools of other devices whose memory a context's kernels can use.
    pub(crate) fn lenders(&self, context: u64) -> Vec<u64> {
        let device = self.contexts.get(context).map_or(-1, |it| it.ordinal);
        self.machine.peers.of(context).chain(self.pools.handles_where(|pool| pool.guests.contains(&device))).collect()
    }

    /// Keeps a kernel from the memory of other devices that its context has no access to, and from that of graphs while it is dormant.
    #[inline(never)]
    fn restrict(&self, work: &mut Work, stream: Stream) {
        let dormant = self.dormant();
        if self.devices.len() > 1 || !dormant.is_empty() {
            let (gpu, owners) = (stream.gpu, self.lenders(stream.context));
            work.restrict(move |it| {
                // Memory with no address of its own is reached by the rights to its mappings.
                let is_near = it.kind != Kind::Device || it.base == 0 || it.device.is_none_or(|own| own == gpu);
                (is_near || owners.contains(&it.owner)) && dormant.binary_search(&it.base).is_err()
            });
        }
    }

    #[cold]
    fn refuse(&mut self, invalid: Invalid) -> Stop {
        let array = self.describe("array", invalid.image());
        if self.machine.report_invalid(invalid, self.is_replaying, array) {
            Stop::Answer(errors::INVALID_VALUE)
        } else {
            invalid.into()
        }
    }

    /// The work that `operation` is for `stream` now, and whether it may write memory that the host can read.
    #[inline(always)]
    pub(crate) fn lower(&mut self, stream: Stream, operation: Operation) -> Outcome<(Work, bool)> {
        let work = self.machine.lower(operation, stream.gpu, |array| Some(self.arrays.get(array)?.allocation));
        let mut work = work.map_err(|invalid| self.refuse(invalid))?;
        let mut host_can_see = matches!(work, Work::Program(_));
        if host_can_see {
            self.restrict(&mut work, stream);
        }
        work.each_region(
            #[inline(always)]
            |region, writes| {
                let kind = self.machine.memory[region.allocation].kind;
                if self.machine.memory[region.allocation].base != 0 || kind == Kind::Device {
                    self.before_use(stream, region, kind);
                }
                host_can_see |= writes && kind != Kind::Device;
            },
        );
        Ok((work, host_can_see))
    }
}
