//! Allocating and freeing each kind of memory, and questions about pointers.

use super::{Generator, Memory, follow};
use crate::fuzz::script::{at, bind, step};

const NUMBERS: [&str; 10] = [
    "MEMORY_TYPE",
    "IS_MANAGED",
    "RANGE_SIZE",
    "DEVICE_ORDINAL",
    "MAPPED",
    "ACCESS_FLAGS",
    "SYNC_MEMOPS",
    "IS_LEGACY_CUDA_IPC_CAPABLE",
    "IS_GPU_DIRECT_RDMA_CAPABLE",
    "ALLOWED_HANDLE_TYPES",
];

impl Generator<'_> {
    pub(super) fn size(&self) -> usize {
        self.s.pick(&[16, 64, 64, 100, 128, 255, 256, 8 + self.s.below(200)])
    }

    pub(super) fn allocate(&mut self) -> Option<()> {
        let (s, size) = (self.s, self.size());
        let kind = s.pick(&["device", "device", "device", "pooled", "managed", "pinned", "registered", "pageable"]);
        let bytes = || s.or(size, &[0]);
        let name = match kind {
            "device" if s.one_in(6) => {
                let (height, element) = (s.or(1 + s.below(3), &[0]), s.or(4 << s.below(3), &[0, 1, 2, 32]));
                let both = bind!(s, 'r', "cuMemAllocPitch({}, {height}, {element})", bytes())?;
                step!(s, "{both}[1]");
                bind!(s, 'p', "{both}[0]")
            }
            "device" => bind!(s, 'p', "cuMemAlloc({})", bytes()),
            "managed" => bind!(s, 'p', "cuMemAllocManaged({}, {})", bytes(), s.or(1, &[0, 3, 4])),
            "pinned" => bind!(s, 'p', "cuMemHostAlloc({}, {})", bytes(), s.or(s.below(8), &[8, 256])),
            "pooled" => bind!(s, 'p', "allocate(pooled, {size})"),
            _ => bind!(s, 'p', "pages(4096)"),
        }?;
        if kind == "registered" {
            let (start, flags) = (s.or_null(&name), s.or(s.below(4), &[16, 256]));
            step!(s, "cuMemHostRegister({start}, {}, {flags})", bytes()).then_some(())?;
            if s.one_in(4) {
                step!(s, "cuMemHostRegister({}, {}, 0)", at(&name, s.below(size)), 1 + s.below(size));
            }
        }
        self.keep(name, kind, size);
        Some(())
    }

    /// Gives new memory its bytes, and lets commands use it.
    pub(super) fn keep(&mut self, name: String, kind: &'static str, size: usize) {
        step!(self.s, "write({name}, {})", self.s.data(size));
        // The mock cannot tell whether the host has written its own memory.
        self.s.tie();
        self.memory.push(Memory { name, kind, size, user: None });
    }

    pub(super) fn free(&mut self) -> Option<()> {
        let s = self.s;
        let Memory { name, kind, mut user, .. } = self.memory.swap_remove(s.below(self.memory.len()));
        if ["device", "pooled", "managed"].contains(&kind) && s.one_in(2) {
            let stream = s.pick(&self.streams);
            follow(s, &mut user, &stream, false);
            step!(s, "cuMemFreeAsync({}, {stream})", s.or_null(&name));
            return Some(());
        }
        if let Some(stream) = user {
            step!(s, "cuStreamSynchronize({stream})");
        }
        let call = match kind {
            "pinned" => "cuMemFreeHost",
            "registered" | "pageable" => "cuMemHostUnregister",
            _ => "cuMemFree",
        };
        step!(s, "{call}({})", s.or(&name, &[at(&name, 1), "null".into()]));
        Some(())
    }

    pub(super) fn query(&mut self) -> Option<()> {
        let (s, memory) = (self.s, self.s.pick(&self.memory));
        let (name, pointer) = (&memory.name, at(&memory.name, s.place(memory.size, 1)));
        let attribute = |which: &str| format!("CU_POINTER_ATTRIBUTE_{which}");
        match s.below(10) {
            0 => {
                let range = bind!(s, 'r', "cuMemGetAddressRange({})", s.or_null(pointer))?;
                step!(s, "{range}[0] == {name}");
                step!(s, "{range}[1]")
            }
            1 => {
                let alias = bind!(s, 'r', "cuMemHostGetDevicePointer({pointer}, {})", s.or(0, &[1]))?;
                step!(s, "{alias} == {pointer}")
            }
            2 => {
                let which = attribute(s.pick(&["RANGE_START_ADDR", "DEVICE_POINTER", "HOST_POINTER"]));
                let address = bind!(s, 'r', "cuPointerGetAttribute({which}, {pointer})")?;
                step!(s, "{address} - address({name})")
            }
            3 => {
                let which = attribute(s.pick(&["CONTEXT", "MEMPOOL_HANDLE"]));
                let owner = bind!(s, 'r', "cuPointerGetAttribute({which}, {pointer})")?;
                step!(s, "{owner} == 0")
            }
            4 => step!(s, "cuMemHostGetFlags({pointer})"),
            5 => {
                let (out, which) =
                    (bind!(s, 'r', "cell({})", s.data(16))?, [(); 2].map(|()| attribute(s.pick(&NUMBERS))));
                step!(s, "cuPointerGetAttributes(2, [{}], [{out}, {out} + 8], {pointer})", which.join(", "));
                step!(s, "peek({out}, 16)")
            }
            6 if self.lasting => {
                let which = s.or(attribute("SYNC_MEMOPS"), &[attribute("MAPPED")]);
                step!(s, "cuPointerSetAttribute(cell({}), {which}, {pointer})", s.below(2));
                step!(s, "cuPointerGetAttribute({}, {})", attribute("SYNC_MEMOPS"), s.pick(&self.memory).name)
            }
            _ => step!(s, "cuPointerGetAttribute({}, {})", attribute(s.pick(&NUMBERS)), s.or_null(pointer)),
        };
        Some(())
    }
}
