//! Graphs that are captured or built, with the calls that spoil a capture.

use super::{Generator, Memory};
use crate::fuzz::script::{at, bind, step};

impl Generator<'_> {
    /// A target and a source that the driver knows, and a length that fits both.
    fn ends(&self) -> Option<(String, String, usize)> {
        let known = || self.s.among(self.memory.iter().filter(|it| it.kind != "pageable"));
        let (to, from) = (known()?, known()?);
        let (_, length) = self.s.span(to.size.min(from.size));
        let [dst, src] = [to, from].map(|Memory { name, size, .. }| at(name, self.s.place(*size, length)));
        (to.name != from.name).then_some((dst, src, length))
    }

    /// Each command waits for the one before, on one stream or on two.
    fn capture(&self) -> Option<String> {
        let s = self.s;
        let [first, second] = [(); 2].map(|()| bind!(s, 's', "cuStreamCreate({})", s.below(2)));
        let (first, second, event) = (first?, second?, bind!(s, 'e', "cuEventCreate(2)")?);
        step!(s, "cuStreamBeginCapture({first}, {})", s.or(s.below(3), &[3]));
        let mut stream = &first;
        for last in (0..2 + s.below(6)).rev() {
            let next = if last == 0 && !s.one_in(8) { &first } else { s.pick(&[&first, &second]) };
            if next != stream {
                step!(s, "cuEventRecord({event}, {stream})");
                step!(s, "cuStreamWaitEvent({next}, {event}, 0)");
            }
            stream = next;
            _ = match (s.below(24), self.ends()) {
                (0, _) => step!(s, "cuStream{}({stream})", s.pick(&["Synchronize", "Query"])),
                (1, _) => step!(s, "cuEventQuery({event})"),
                (2..12, Some((dst, _, length))) => {
                    step!(s, "cuMemsetD8Async({dst}, {}, {length}, {stream})", s.below(256))
                }
                (12..20, Some((dst, src, length))) => step!(s, "cuMemcpyAsync({dst}, {src}, {length}, {stream})"),
                _ => step!(s, "cuStreamIsCapturing({stream})"),
            };
        }
        bind!(s, 'g', "cuStreamEndCapture({first})")
    }

    fn fill_params(&self) -> Option<String> {
        let ((dst, _, width), value, unit) = (self.ends()?, self.s.below(256), self.s.or(1, &[0, 3]));
        Some(format!("CUDA_MEMSET_NODE_PARAMS(dst={dst}, value={value}, elementSize={unit}, width={width}, height=1)"))
    }

    /// A chain of nodes, and its fills.
    fn build(&self, fills: &mut Vec<String>) -> Option<String> {
        let s = self.s;
        let graph = bind!(s, 'g', "cuGraphCreate({})", s.or(0, &[1]))?;
        let mut last = bind!(s, 'n', "cuGraphAddEmptyNode({graph}, null, 0)")?;
        for _ in 0..1 + s.below(5) {
            let (kind, params) = (s.below(5), self.fill_params());
            let node = match (kind, params) {
                (0, _) => bind!(s, 'n', "cuGraphAddChildGraphNode({graph}, [{last}], 1, cuGraphCreate(0))"),
                (1, _) => bind!(s, 'n', "cuGraphAddEventRecordNode({graph}, [{last}], 1, cuEventCreate(2))"),
                (_, Some(it)) => bind!(s, 'n', "cuGraphAddMemsetNode({graph}, [{last}], 1, {it}, ctx)")
                    .inspect(|it| fills.push(it.clone())),
                _ => None,
            };
            last = node.unwrap_or(last);
            step!(s, "cuGraphNodeGetType({last})");
        }
        Some(graph)
    }

    pub(super) fn graphs(&mut self) -> Option<()> {
        let (s, stream, mut fills) = (self.s, self.s.pick(&self.streams), Vec::new());
        step!(s, "cuCtxSynchronize()");
        let graph = if s.one_in(2) { self.capture() } else { self.build(&mut fills) }?;
        step!(s, "cuGraphGetNodes({graph}, null, 0)[1]");
        step!(s, "cuGraphGetEdges({graph}, null, null, 0)[2]");
        let executable = bind!(s, 'x', "cuGraphInstantiateWithFlags({graph}, {})", s.or(s.pick(&[0, 1, 8]), &[2, 16]))?;
        for _ in 0..1 + s.below(4) {
            _ = match (s.below(5), s.among(fills.iter())) {
                (0, Some(node)) => step!(s, "cuGraphNodeSetEnabled({executable}, {node}, {})", s.below(2)),
                (1, _) => step!(s, "cuGraphExecUpdate_v2({executable}, cuGraphClone({graph})).result"),
                (2, _) => step!(s, "cuGraphUpload({executable}, {stream})"),
                _ => true,
            };
            step!(s, "cuGraphLaunch({}, {stream})", s.or_null(&executable));
        }
        step!(s, "cuGraphExecDestroy({executable})");
        step!(s, "cuGraphDestroy({graph})");
        step!(s, "cuCtxSynchronize()");
        Some(())
    }
}
