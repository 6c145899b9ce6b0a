//! Calls of the runtime library, on the driver's memory and streams.

use super::Generator;
use crate::fuzz::script::{at, bind, step};

impl Generator<'_> {
    pub(super) fn runtime(&mut self) -> Option<()> {
        let (s, stream) = (self.s, self.s.pick(&self.streams));
        let (to, from) = (self.operand(&stream), self.operand(&stream));
        let (_, length) = s.span(to.size.min(from.size));
        let [dst, src] = [&to, &from].map(|memory| at(&memory.name, s.place(memory.size, length)));
        let own = usize::from(!to.is_on_host()) + 2 * usize::from(!from.is_on_host());
        let kind = || s.or(s.pick(&[own, 4]), &[5]);
        match s.below(8) {
            0 => {
                let size = self.size();
                self.keep(bind!(s, 'p', "cudaMalloc({})", s.or(size, &[0]))?, "device", size);
            }
            1 => _ = step!(s, "cudaPointerGetAttributes({dst}).type"),
            2 => _ = step!(s, "cuda{}LastError()", s.pick(&["Get", "PeekAt"])),
            3 => _ = step!(s, "cudaMemsetAsync({dst}, {}, {}, {stream})", s.below(512), s.or(length, &[0])),
            _ if to.name == from.name => {}
            4 | 5 => _ = step!(s, "cudaMemcpyAsync({dst}, {src}, {}, {}, {stream})", s.or(length, &[0]), kind()),
            _ => {
                let (height, pitch) = (1 + s.below(length.min(3)), length / 3);
                step!(s, "cudaDeviceSynchronize()");
                step!(
                    s,
                    "cudaMemcpy2D({dst}, {}, {src}, {pitch}, {}, {height}, {})",
                    s.or(pitch, &[1]),
                    s.below(pitch + 1),
                    kind()
                );
                step!(s, "cudaDeviceSynchronize()");
            }
        }
        Some(())
    }
}
