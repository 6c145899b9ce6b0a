//! Fills, linear copies and launches.

use super::{Generator, Queue};
use crate::fuzz::script::{at, bind, step};

impl Generator<'_> {
    pub(super) fn fill(&mut self) -> Option<()> {
        let (s, Queue { stream, suffix, tail }) = (self.s, self.queue());
        let memory = self.operand(&stream);
        let unit = s.pick(&[1, 2, 4]);
        let (bits, words) = (unit * 8, memory.size / unit);
        let value = s.below(1 << bits);
        let start = |word: usize| s.or(at(&memory.name, word * unit), &[at(&memory.name, 1), "null".into()]);
        if s.one_in(2) {
            let (first, count) = s.span(words - 1);
            let count = s.or(count, &[0]);
            step!(s, "cuMemsetD{bits}{suffix}({}, {value}, {count}{tail})", start(first));
        } else {
            let height = 1 + s.below((words - 1).min(4));
            let (_, pitch) = s.span((words - 1) / height);
            let (_, width) = s.span(pitch);
            let first = start(s.place(words - 1, pitch * height));
            let pitch = s.or(pitch * unit, &[0, width * unit - 1]);
            let (width, height) = (s.or(width, &[0]), s.or(height, &[0]));
            step!(s, "cuMemsetD2D{bits}{suffix}({first}, {pitch}, {value}, {width}, {height}{tail})");
        }
        Some(())
    }

    pub(super) fn copy(&mut self) -> Option<()> {
        let (s, Queue { stream, suffix, tail }) = (self.s, self.queue());
        let (to, from) = (self.operand(&stream), self.operand(&stream));
        (to.name != from.name).then_some(())?;
        let (_, length) = s.span(to.size.min(from.size));
        let (dst, src) = (at(&to.name, s.place(to.size, length)), at(&from.name, s.place(from.size, length)));
        let (direction, context) = match (from.is_on_host(), to.is_on_host()) {
            _ if s.one_in(2) => ("", ""),
            (true, true) => ("", ""),
            (true, false) => ("HtoD", ""),
            (false, true) => ("DtoH", ""),
            (false, false) => s.pick(&[("DtoD", ""), ("Peer", ", ctx")]),
        };
        step!(s, "cuMemcpy{direction}{suffix}({dst}{context}, {src}{context}, {}{tail})", s.or(length, &[0]));
        if to.kind != "device" && to.kind != "pooled" && s.one_in(2) {
            step!(s, "cuStreamSynchronize({stream})");
            step!(s, "peek({}, {})", to.name, to.size);
        }
        Some(())
    }

    pub(super) fn launch(&mut self) -> Option<()> {
        let (s, stream) = (self.s, self.s.pick(&self.streams));
        if self.module.is_none() {
            self.module = bind!(s, 'm', "cuModuleLoadData(ptx)");
        }
        let (to, from) = (self.operand(&stream), self.operand(&stream));
        (to.name != from.name && to.kind != "pageable" && from.kind != "pageable").then_some(())?;
        let (_, words) = s.span(to.size.min(from.size) / 4);
        let [dst, src] = [&to, &from].map(|memory| at(&memory.name, 4 * s.place(memory.size / 4, words)));
        let (kernel, second) =
            s.pick(&[("iota", s.below(1000).to_string()), ("add", "0xffffffff".into()), ("copy", src)]);
        let function = bind!(s, 'f', "cuModuleGetFunction({}, \"drygpu_{kernel}\")", self.module.as_ref()?)?;
        let (grid, block) = (s.or(1 + s.below(4), &[0]), s.or(s.pick(&[1, 3, 32, 1024]), &[0, 1025]));
        let shape = format!("{grid}, 1, 1, {block}, 1, 1, {}, {stream}", s.or(0, &["48 KiB", "48 KiB + 1"]));
        let arguments = format!("[cell({dst}), cell({second}), cell({words})], null");
        match s.one_in(2) {
            true => step!(s, "cuLaunchKernel({function}, {shape}, {arguments})"),
            false => step!(s, "cuLaunchKernelEx(CUlaunchConfig({shape}), {function}, {arguments})"),
        };
        Some(())
    }
}
