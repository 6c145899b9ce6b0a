//! Memory that nodes allocate and free. It keeps its address for as long as any node names it, and is dormant between a
//! free and the next allocation.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use drygpu_abi::cuda::*;
use drygpu_mock::Finding;
use drygpu_mock::driver::{In, Out};
use drygpu_mock::machine::{AllocationId, Failure, Kind, Request};
use drygpu_mock::validation::{Face, Outcome};
use drygpu_spec::FindingKind;

use super::Action;
use crate::memory::{CHUNK, DORMANT, POOLED};
use crate::spec::calls;
use crate::streams::Stream;
use crate::{Cuda, Session};

pub(crate) struct GraphMemory {
    pub address: u64,
    allocation: AllocationId,
    ordinal: i32,
    size: u64,
    /// Whether a node frees it.
    has_free: AtomicBool,
}

impl GraphMemory {
    pub(super) fn params(&self) -> CUDA_MEM_ALLOC_NODE_PARAMS {
        let location = CUmemLocation { r#type: CU_MEM_LOCATION_TYPE_DEVICE, id: self.ordinal };
        let pool = CUmemPoolProps { allocType: CU_MEM_ALLOCATION_TYPE_PINNED, location, ..Default::default() };
        CUDA_MEM_ALLOC_NODE_PARAMS {
            poolProps: pool,
            bytesize: self.size as usize,
            dptr: self.address,
            ..Default::default()
        }
    }
}

/// The bytes that graphs have on one device. The driver counts all that it has reserved as used.
#[derive(Default)]
pub(super) struct Usage {
    live: u64,
    /// By `CUgraphMem_attribute`: the current bytes and their peak, twice.
    attributes: [u64; 4],
}

impl Usage {
    /// Reserves what the live bytes need, and `kept` at least.
    fn reserve(&mut self, kept: u64) {
        let (now, [_, used, _, reserved]) = (self.live.next_multiple_of(CHUNK).max(kept), self.attributes);
        self.attributes = [now, used.max(now), now, reserved.max(now)];
    }
}

impl Cuda {
    /// Whether a launch has allocated it, and nothing has freed it since.
    pub(super) fn is_allocated(&self, memory: &GraphMemory) -> bool {
        self.machine.memory[memory.allocation].flags & DORMANT == 0
    }

    /// The addresses of the memory that is not, in order.
    #[inline]
    pub(crate) fn dormant(&self) -> Vec<u64> {
        self.graphs.memory.values().filter(|it| !self.is_allocated(it)).map(|it| it.address).collect()
    }

    #[cold]
    pub(crate) fn report_dormant(&mut self, allocation: AllocationId) {
        let (it, call) = (&self.machine.memory[allocation], self.machine.journal.call);
        let message = format!("{call}, uses {}, which is a graph's and is not allocated at this point", it.label);
        self.machine.journal.report(Finding::new(FindingKind::UseAfterFree, message).with_notes([it.provenance()]));
    }

    /// The action of a node that allocates, and the address.
    pub(crate) fn allocation_node(&mut self, gpu: usize, size: u64) -> Outcome<(Action, u64)> {
        let request = Request { flags: POOLED | DORMANT, ..Request::new(Kind::Device, Some(gpu), size) };
        let allocation = self.machine.allocate(request)?;
        self.machine.memory[allocation].is_intermittent = true;
        let (address, ordinal) =
            (self.machine.memory[allocation].base, self.ordinal_of(&self.machine.memory[allocation]));
        let memory = Arc::new(GraphMemory { address, allocation, ordinal, size, has_free: false.into() });
        self.graphs.memory.insert(address, Arc::clone(&memory));
        Ok((Action::Allocate(memory), address))
    }

    pub(crate) fn free_node(&mut self, address: u64) -> Outcome<Action> {
        let memory = self.graphs.memory.get(&address).filter(|it| !it.has_free.swap(true, Relaxed)).cloned();
        self.require(memory.is_some())?;
        Ok(Action::Free(memory.ok_or(Failure::Unsound("no node allocates the memory"))?))
    }

    /// Allocates or frees it, at this point of a stream if there is one.
    pub(crate) fn turn_graph_memory(&mut self, memory: &GraphMemory, is_live: bool, stream: Option<Stream>) -> Outcome {
        if self.is_allocated(memory) != is_live {
            self.machine.memory[memory.allocation].flags ^= DORMANT;
            let usage = self.graphs.usage.entry(memory.ordinal).or_default();
            usage.live = if is_live { usage.live + memory.size } else { usage.live - memory.size };
            usage.reserve(usage.attributes[0]);
        }
        stream.map_or(Ok(()), |stream| self.claim(stream, memory.allocation).map(drop))
    }

    /// Frees memory of a graph's outside any graph. Says whether it is such memory.
    #[inline]
    pub(crate) fn free_graph_memory(&mut self, address: u64, stream: Option<Stream>) -> Outcome<bool> {
        let Some(memory) = self.graphs.memory.get(&address).cloned() else { return Ok(false) };
        self.require(self.is_allocated(&memory))?;
        self.turn_graph_memory(&memory, false, stream)?;
        drop(memory);
        self.sweep_graph_memory();
        Ok(true)
    }

    pub(super) fn sweep_graph_memory(&mut self) {
        for address in self.dormant() {
            if Arc::strong_count(&self.graphs.memory[&address]) == 1 {
                self.graphs.memory.remove(&address);
                self.machine.free_at(address);
            }
        }
    }
}

fn get_attribute(cuda: &mut Session<'_>, device: i32, number: u32, out: Out<u64>) -> Outcome {
    cuda.admit(calls::cuDeviceGetGraphMemAttribute(device, number, out.given()))?;
    out.set(cuda.graphs.usage.entry(device).or_default().attributes[number as usize % 4]);
    Ok(())
}

fn set_attribute(cuda: &mut Session<'_>, device: i32, number: u32, value: In<u64>) -> Outcome {
    cuda.admit(calls::cuDeviceSetGraphMemAttribute(device, number, value.get().unwrap_or(1)))?;
    let usage = cuda.graphs.usage.entry(device).or_default();
    usage.attributes[number as usize % 4] = 0;
    usage.reserve(usage.attributes[0]);
    Ok(())
}

fn trim(cuda: &mut Session<'_>, device: i32) -> Outcome {
    cuda.admit(calls::cuDeviceGraphMemTrim(device))?;
    cuda.graphs.usage.entry(device).or_default().reserve(0);
    Ok(())
}

entries! {
    cuDeviceGetGraphMemAttribute => get_attribute,
    cuDeviceSetGraphMemAttribute => set_attribute,
    cuDeviceGraphMemTrim => trim,
}
