//! Makes up programs of the CUDA driver API, in device 0's primary context.
//!
//! A pointer stays inside its allocation and is not used after a free, since what lies there then
//! depends on the allocator. Only device memory is overrun, where the driver checks the size.

use super::script::{Script, at, bind, step};

#[derive(Clone)]
struct Memory {
    name: String,
    kind: &'static str,
    size: usize,
    /// The stream that has used it last, unless the host has waited since.
    user: Option<String>,
}

impl Memory {
    fn is_on_host(&self) -> bool {
        ["pinned", "registered", "pageable"].contains(&self.kind)
    }
}

struct Generator<'a> {
    s: &'a Script,
    streams: Vec<String>,
    memory: Vec<Memory>,
}

pub(super) fn generate(s: &Script) {
    let mut generator = Generator { s, streams: vec!["null".into()], memory: Vec::new() };
    generator.streams();
    for _ in 0..10 + s.below(20) {
        let action = match if generator.memory.len() < 3 { 0 } else { s.below(14) } {
            0 => Generator::allocate,
            1 => Generator::free,
            2 | 3 => Generator::streams,
            4 | 5 => Generator::query,
            6..=8 => Generator::fill,
            9 | 10 => Generator::copy_rows,
            _ => Generator::copy,
        };
        action(&mut generator);
    }
    for Memory { name, size, .. } in &generator.memory {
        step!(s, "read({name}, {size})");
    }
}

impl Generator<'_> {
    fn allocate(&mut self) -> Option<()> {
        let s = self.s;
        let kind = s.pick(&["device", "device", "device", "pooled", "managed", "pinned", "registered", "pageable"]);
        let size = s.pick(&[16, 64, 64, 100, 128, 255, 256, 8 + s.below(200)]);
        let bytes = || s.or(size, &[0]);
        let name = match kind {
            "device" => bind!(s, 'p', "cuMemAlloc({})", bytes()),
            "managed" => bind!(s, 'p', "cuMemAllocManaged({}, {})", bytes(), s.or(1, &[0, 3, 4])),
            "pinned" => bind!(s, 'p', "cuMemHostAlloc({}, {})", bytes(), s.or(s.below(4), &[8, 256])),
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
        step!(s, "write({name}, {})", s.data(size));
        self.memory.push(Memory { name, kind, size, user: None });
        Some(())
    }

    fn free(&mut self) -> Option<()> {
        let s = self.s;
        let Memory { name, kind, user, .. } = self.memory.swap_remove(s.below(self.memory.len()));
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

    fn streams(&mut self) -> Option<()> {
        let (s, stream) = (self.s, self.s.pick(&self.streams));
        match if self.streams.len() < 3 { 0 } else { s.below(5) } {
            0 => self.streams.push(bind!(s, 's', "cuStreamCreate({})", s.or(s.below(2), &[2, 256]))?),
            1 => drop(step!(s, "cuStreamGetFlags({stream})")),
            2 if stream != "null" => {
                step!(s, "cuStreamSynchronize({stream})");
                step!(s, "cuStreamQuery({stream})");
                step!(s, "cuStreamDestroy({stream})");
                self.streams.retain(|other| *other != stream);
                self.memory.iter_mut().for_each(|memory| drop(memory.user.take_if(|user| *user == stream)));
            }
            _ => {
                let event = bind!(s, 'e', "cuEventCreate({})", s.or(s.below(4), &[4, 8, 256]))?;
                if !s.one_in(4) {
                    step!(s, "cuEventRecord({}, {stream})", s.or_null(&event));
                }
                step!(s, "cuStreamWaitEvent({}, {}, {})", s.pick(&self.streams), s.or_null(&event), s.or(0, &[2, 256]));
                step!(s, "cuEventSynchronize({event})");
                step!(s, "cuEventQuery({})", s.or_null(&event));
                step!(s, "cuEventDestroy({})", s.or_null(&event));
            }
        }
        Some(())
    }

    fn query(&mut self) -> Option<()> {
        let (s, memory) = (self.s, self.s.pick(&self.memory));
        let (name, pointer) = (&memory.name, at(&memory.name, s.place(memory.size, 1)));
        match s.below(6) {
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
                let which = s.pick(&["RANGE_START_ADDR", "DEVICE_POINTER", "HOST_POINTER"]);
                let address = bind!(s, 'r', "cuPointerGetAttribute(CU_POINTER_ATTRIBUTE_{which}, {pointer})")?;
                step!(s, "{address} - address({name})")
            }
            _ => {
                let which = ["MEMORY_TYPE", "IS_MANAGED", "RANGE_SIZE", "DEVICE_ORDINAL", "MAPPED", "ACCESS_FLAGS"];
                step!(s, "cuPointerGetAttribute(CU_POINTER_ATTRIBUTE_{}, {})", s.pick(&which), s.or_null(pointer))
            }
        };
        Some(())
    }

    /// The stream of a command, and the end of its name and of its arguments.
    fn stream(&self) -> (String, &'static str, String) {
        let stream = self.s.pick(&self.streams);
        if self.s.one_in(3) {
            ("null".into(), "", String::new())
        } else {
            (stream.clone(), "Async", format!(", {stream}"))
        }
    }

    /// Memory for a command of `stream`, which now waits for its last user.
    fn operand(&mut self, stream: &str) -> Memory {
        let (s, index) = (self.s, self.s.below(self.memory.len()));
        let memory = &mut self.memory[index];
        match memory.user.replace(stream.into()) {
            // The driver may read pageable memory before the stream gets there.
            Some(last) if memory.kind == "pageable" || s.one_in(4) => drop(step!(s, "cuStreamSynchronize({last})")),
            Some(last) if last != stream => {
                if let Some(event) = bind!(s, 'e', "cuEventCreate({})", s.pick(&[0, 2])) {
                    step!(s, "cuEventRecord({event}, {last})");
                    step!(s, "cuStreamWaitEvent({stream}, {event}, 0)");
                }
            }
            _ => {}
        }
        memory.clone()
    }

    fn fill(&mut self) -> Option<()> {
        let (s, (stream, suffix, tail)) = (self.s, self.stream());
        let memory = self.operand(&stream);
        let unit = s.pick(&[1, 2, 4]);
        let (bits, words) = (unit * 8, memory.size / unit);
        let value = s.below(1 << bits);
        let start = |word: usize| s.or(at(&memory.name, word * unit), &[at(&memory.name, 1), "null".into()]);
        if s.one_in(2) {
            let (first, count) = s.span(words - 1);
            let count = s.or(count, &[0, if memory.kind == "device" { words - first + 1 } else { 0 }]);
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

    fn copy(&mut self) -> Option<()> {
        let (s, (stream, suffix, tail)) = (self.s, self.stream());
        let (to, from) = (self.operand(&stream), self.operand(&stream));
        (to.name != from.name).then_some(())?;
        let (_, length) = s.span(to.size.min(from.size));
        let (offset, source) = (s.place(to.size, length), s.place(from.size, length));
        let direction = match (from.is_on_host(), to.is_on_host()) {
            _ if s.one_in(2) => "",
            (true, true) => "",
            (true, false) => "HtoD",
            (false, true) => "DtoH",
            (false, false) => "DtoD",
        };
        let overrun = if to.kind == "device" && from.kind == "device" { to.size - offset + 1 } else { 0 };
        let (length, destination) = (s.or(length, &[0, overrun]), at(&to.name, offset));
        step!(s, "cuMemcpy{direction}{suffix}({destination}, {}, {length}{tail})", at(&from.name, source));
        if to.kind != "device" && to.kind != "pooled" && s.one_in(2) {
            step!(s, "cuStreamSynchronize({stream})");
            step!(s, "peek({}, {})", to.name, to.size);
        }
        Some(())
    }

    fn copy_rows(&mut self) -> Option<()> {
        let (s, (stream, suffix, tail)) = (self.s, self.stream());
        let (to, from) = (self.operand(&stream), self.operand(&stream));
        (to.name != from.name).then_some(())?;
        let height = 1 + s.below(4);
        let (_, width) = s.span(to.size.min(from.size) / height);
        let side = |side: &str, memory: &Memory| {
            let pitch = width + s.below((memory.size / height - width).min(16) + 1);
            let (x, y) = (s.place(pitch, width), s.place(memory.size / pitch, height));
            let (kind, field) = match memory.is_on_host() {
                _ if s.one_in(2) => (4, "Device"),
                true => (1, "Host"),
                false => (2, "Device"),
            };
            let (kind, pitch, name) = (s.or(kind, &[0, 5]), s.or(pitch, &[0, width - 1]), &memory.name);
            format!(
                "{side}MemoryType={kind}, {side}{field}={name}, {side}Pitch={pitch}, {side}XInBytes={x}, {side}Y={y}"
            )
        };
        let suffix = if suffix.is_empty() && s.one_in(2) { "Unaligned" } else { suffix };
        let sides = format!("{}, {}", side("src", &from), side("dst", &to));
        let (width, height) = (s.or(width, &[0]), s.or(height, &[0]));
        step!(s, "cuMemcpy2D{suffix}(CUDA_MEMCPY2D({sides}, WidthInBytes={width}, Height={height}){tail})");
        Some(())
    }
}
