//! One thread as a service sees it.

use smallvec::{SmallVec, smallvec};

use super::access::Touch;
use crate::ir::{Fault, Object, Service, Stream, Thread, Unsupported, lanes};
use crate::run::compile::Instruction;
use crate::run::race::{SECTOR, Use};
use crate::run::report::Bug;
use crate::run::state::{Core, coordinates};
use crate::run::{Kind, Place};

struct Caller<'a, 'b> {
    core: &'a mut Core<'b>,
    lane: usize,
}

impl Core<'_> {
    pub(in crate::run) fn serve(&mut self, instruction: &Instruction, service: &dyn Service, mask: u32) {
        for lane in lanes(mask) {
            let sources = instruction.sources.iter().map(|&slot| self.warp.registers.get(slot, lane));
            let sources: SmallVec<[u64; 8]> = sources.collect();
            let mut results: SmallVec<[u64; 8]> = smallvec![0; instruction.results.len()];
            match service.call(&mut Caller { core: self, lane }, &sources, &mut results) {
                Ok(()) => self.set_results(instruction, lane, &results),
                Err(fault) => {
                    if fault == Fault::Unsupported {
                        let what = "these operands".into();
                        self.launch.unsupported.get_or_insert(Unsupported { what, location: instruction.location });
                    }
                    self.fault(fault, 1 << lane);
                }
            }
        }
    }
}

impl Caller<'_, '_> {
    fn touch(&self, address: u64, sector: usize, how: Use) -> Touch {
        Touch { lane: self.lane, address: address.wrapping_add((sector * SECTOR) as u64), align: 1, how }
    }

    /// An access that was refused but on which hardware would not fault lets the thread go on.
    fn outcome(&self) -> Result<(), Fault> {
        if self.core.warp.faulted >> self.lane & 1 == 0 { Ok(()) } else { Err(Fault::IllegalAddress) }
    }
}

impl Thread for Caller<'_, '_> {
    fn read(&mut self, address: u64, bytes: &mut [u8]) -> Result<(), Fault> {
        bytes.fill(0);
        let mut sectors = bytes.chunks_mut(SECTOR).enumerate();
        _ = sectors
            .try_for_each(|(sector, bytes)| self.core.read(self.touch(address, sector, Use::Read), bytes).map(drop));
        self.outcome()
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), Fault> {
        let mut sectors = bytes.chunks(SECTOR).enumerate();
        _ = sectors.try_for_each(|(sector, bytes)| self.core.write(self.touch(address, sector, Use::Write), bytes, 0));
        self.outcome()
    }

    fn place(&self) -> ([u32; 3], [u32; 3]) {
        let Core { block, config, warp, .. } = &self.core;
        (coordinates(block.index, config.grid), coordinates(warp.thread(self.lane).into(), config.block))
    }

    fn print(&mut self, stream: Stream, text: &[u8]) {
        self.core.host.print(stream, text);
    }

    fn allocate(&mut self, size: u64) -> u64 {
        self.core.launch.changes += 1;
        self.core.host.allocate(size)
    }

    fn free(&mut self, address: u64) -> Result<(), Fault> {
        let subject = self.core.subject(address);
        self.core.launch.global.close();
        let Err(stray) = self.core.host.free(address) else { return Ok(()) };
        self.core.report(Bug(stray.kind, subject, None), self.lane, |core| {
            let Place { name, notes } = core.place(self.lane, address, 1);
            let why = if stray.kind == Kind::DoubleFree { "has been freed" } else { "the device's heap did not give" };
            Place { name: format!("frees the address of {name}, which {why}"), notes }
        });
        if stray.fatal { Err(Fault::IllegalAddress) } else { Ok(()) }
    }

    fn object(&mut self, handle: u64) -> Option<Object> {
        self.core.host.object(handle)
    }

    fn report_divergence(&mut self, what: String) {
        self.core.report_here(Kind::Divergence, self.lane, what);
    }

    fn report(&mut self, what: String) {
        self.core.report_here(Kind::Undefined, self.lane, what);
    }
}
