//! Makes up programs of the CUDA driver API on device 0.
//!
//! A pointer stays inside its allocation and is not used after a free, since what lies there then
//! depends on the allocator. Each program draws on the common calls and on a few other topics, so that
//! it goes deep into those.

mod arrays;
mod commands;
mod context;
mod graphs;
mod managed;
mod mappings;
mod memory;
mod pools;
mod runtime;
mod shaped;
mod streams;

use super::script::{Script, bind, step};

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
    /// Whether it may make calls after which a worker has to be replaced, which takes long.
    lasting: bool,
    streams: Vec<String>,
    events: Vec<String>,
    memory: Vec<Memory>,
    arrays: Vec<arrays::Array>,
    /// Managed allocations that get hints, with the offset and length that are prefetched.
    hinted: Vec<(String, (usize, usize))>,
    /// Each with whether it has a limit.
    pools: Vec<(String, bool)>,
    module: Option<String>,
}

/// The streams that every context has.
const DEFAULT_STREAMS: [&str; 3] = ["null", "CU_STREAM_LEGACY", "CU_STREAM_PER_THREAD"];

pub(super) fn generate(s: &Script) {
    let mut generator = Generator {
        s,
        lasting: s.one_in(40),
        streams: vec!["null".into(), s.pick(&DEFAULT_STREAMS).into()],
        events: Vec::new(),
        memory: Vec::new(),
        arrays: Vec::new(),
        hinted: Vec::new(),
        pools: Vec::new(),
        module: None,
    };
    let common = [Generator::allocate, Generator::free, Generator::query, Generator::fill, Generator::copy];
    let topics = [
        Generator::streams,
        Generator::events,
        Generator::copy_shape,
        Generator::arrays,
        Generator::managed,
        Generator::pools,
        Generator::launch,
        Generator::context,
    ];
    let topics = match generator.lasting {
        true => [Generator::context, Generator::pools, Generator::query],
        false => [(); 3].map(|()| s.pick(&topics)),
    };
    (0..2).for_each(|_| _ = generator.new_stream());
    for _ in 0..15 + s.below(30) {
        let action = if s.one_in(3) { s.pick(&common) } else { s.pick(&topics) };
        _ = if generator.memory.len() < 3 { generator.allocate() } else { action(&mut generator) };
    }
    // These come last, so that a seed's program starts as it did before there were any.
    let (family, count) = match generator.lasting {
        true => (Generator::runtime as fn(&mut _) -> _, 20),
        false => (s.pick(&[Generator::graphs, Generator::graphs, Generator::mappings, Generator::values]), s.below(3)),
    };
    for _ in 0..count {
        _ = if generator.memory.len() < 2 { generator.allocate() } else { family(&mut generator) };
    }
    for Memory { name, size, .. } in &generator.memory {
        step!(s, "read({name}, {size})");
    }
    generator.read_arrays();
}

/// Where a command goes, and how its call ends.
struct Queue {
    stream: String,
    /// Of the call's name.
    suffix: &'static str,
    /// Of its arguments.
    tail: String,
}

impl Queue {
    fn synchronous() -> Self {
        Self { stream: "null".into(), suffix: "", tail: String::new() }
    }
}

impl Generator<'_> {
    fn queue(&self) -> Queue {
        let stream = self.s.pick(&self.streams);
        if self.s.one_in(3) {
            Queue::synchronous()
        } else {
            Queue { tail: format!(", {stream}"), suffix: "Async", stream }
        }
    }

    /// Memory for a command of `stream`, which now waits for its last user.
    fn operand(&mut self, stream: &str) -> Memory {
        let index = self.s.below(self.memory.len());
        let memory = &mut self.memory[index];
        // The driver may read pageable memory before the stream gets there.
        follow(self.s, &mut memory.user, stream, memory.kind == "pageable");
        memory.clone()
    }
}

/// Makes `stream` the user of something, after its last one.
fn follow(s: &Script, user: &mut Option<String>, stream: &str, on_the_host: bool) {
    match user.replace(stream.into()) {
        Some(last) if on_the_host || s.one_in(4) => _ = step!(s, "cuStreamSynchronize({last})"),
        Some(last) if last != stream => {
            let Some(event) = bind!(s, 'e', "cuEventCreate({})", s.pick(&[0, 2])) else { return };
            if s.one_in(8) {
                step!(s, "cuCtxRecordEvent(ctx, {event})");
            } else {
                step!(s, "cuEventRecord({event}, {last})");
            }
            step!(s, "cuStreamWaitEvent({stream}, {event}, 0)");
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use drygpu_mock::{Schedule, Topology};
    use drygpu_spec::cases::Language;

    use super::*;
    use crate::fuzz::oracle;
    use crate::run::simulation::Simulation;

    fn calls(text: &str) -> impl Iterator<Item = String> {
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        words.filter(|word| word.starts_with("cu")).map(str::to_owned)
    }

    /// The oracle leaves out a line that it cannot evaluate, so a mistake here would silently go untested.
    #[test]
    fn every_call_that_is_made_up_succeeds_in_some_program() {
        let simulation = Simulation::new(Topology::open("h100").unwrap(), Default::default()).unwrap();
        let (mut written, mut succeeded) = (BTreeSet::new(), BTreeSet::new());
        for seed in 0..1000 {
            let script = Script::new(seed);
            generate(&script);
            let lines = script.into_lines();
            let new: Vec<_> = lines.iter().flat_map(|line| calls(&line.expr)).collect();
            if new.iter().any(|call| !succeeded.contains(call)) {
                let program =
                    oracle::settle(&simulation, Language::of("cuda").unwrap(), Schedule::Late, &lines).unwrap();
                succeeded.extend(program.steps.iter().filter(|step| !step.contains("->")).flat_map(|step| calls(step)));
            }
            written.extend(new);
        }
        assert!(written.len() >= 100, "only {} calls: {written:?}", written.len());
        assert_eq!(written.difference(&succeeded).collect::<Vec<_>>(), Vec::<&String>::new());
    }
}
