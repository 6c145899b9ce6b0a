//! The race detector against a happens-before graph that is searched by brute force.

use std::collections::BTreeSet;
use std::ops::Range;

use drygpu_spec::{Adapter, FindingKind, QueueFlags, Result};
use proptest::prelude::*;

use crate::random::{DEVICES, Machine, config, machine};
use crate::rig::{Rig, SIZE};

const QUEUES: usize = 4;

#[derive(Clone, Debug)]
struct Access {
    queue: usize,
    /// Object 0 is an allocation on device 0, and object 1 is a buffer.
    object: usize,
    bytes: Range<usize>,
    writes: bool,
}

#[derive(Clone, Debug)]
enum Step {
    Access(Access),
    /// The first queue waits for what the second has now.
    QueueWait(usize, usize),
    HostWait(usize),
}

fn step() -> impl Strategy<Value = Step> {
    let access = (0..QUEUES, 0..2usize, 0..SIZE - 24, 1..=24usize, any::<bool>()).prop_map(
        |(queue, object, at, size, writes)| Step::Access(Access { queue, object, bytes: at..at + size, writes }),
    );
    let wait = (0..QUEUES, 0..QUEUES).prop_map(|(queue, other)| Step::QueueWait(queue, other));
    prop_oneof![10 => access, 3 => wait, 1 => (0..QUEUES).prop_map(Step::HostWait)]
}

/// The first access that conflicts with an earlier one which does not happen before it: its index, and both queues.
fn first_race(program: &[Step]) -> Option<(usize, usize, usize)> {
    let mut behind: [BTreeSet<usize>; QUEUES] = Default::default();
    for (index, step) in program.iter().enumerate() {
        match step {
            Step::QueueWait(queue, other) => behind[*queue] = &behind[*queue] | &behind[*other],
            Step::HostWait(queue) => behind = behind.each_ref().map(|each| each | &behind[*queue]),
            Step::Access(new) => {
                for earlier in (0..index).filter(|earlier| !behind[new.queue].contains(earlier)) {
                    if let Step::Access(old) = &program[earlier]
                        && old.object == new.object
                        && (old.writes || new.writes)
                        && old.bytes.clone().any(|byte| new.bytes.contains(&byte))
                    {
                        return Some((index, new.queue, old.queue));
                    }
                }
                behind[new.queue].insert(index);
            }
        }
    }
    None
}

/// Runs a program, and gives the kinds of its findings.
fn run(machine: &Machine, program: &[Step]) -> Result<BTreeSet<FindingKind>> {
    let mut rig = Rig::new(machine.mock());
    let (ptr, buffer) = (rig.device_memory(0)?, rig.buffer()?);
    rig.gpu.usm_write(rig.a, ptr, &[0; SIZE])?;
    rig.gpu.queue_finish(rig.a)?;
    let mut lanes = Vec::new();
    for index in 0..QUEUES {
        let queue = rig.gpu.queue_create(rig.context, rig.devices[index % DEVICES], QueueFlags::empty())?;
        lanes.push((queue, rig.host_memory()?, rig.buffer()?));
    }
    for step in program {
        match *step {
            Step::QueueWait(queue, other) => rig.order(lanes[other].0, lanes[queue].0)?,
            Step::HostWait(queue) => rig.gpu.queue_finish(lanes[queue].0)?,
            Step::Access(Access { queue, object, ref bytes, writes }) => {
                let ((queue, own_ptr, own_buffer), at, size) = (lanes[queue], bytes.start, bytes.len());
                match (object, writes) {
                    (0, true) => rig.gpu.usm_write(queue, ptr + at, &vec![1; size])?,
                    (0, false) => rig.gpu.usm_copy(queue, own_ptr, ptr + at, size)?,
                    (_, true) => rig.gpu.buffer_fill(queue, buffer, at, &[1], size)?,
                    (_, false) => rig.gpu.buffer_copy(queue, own_buffer, 0, buffer, at, size)?,
                }
            }
        }
    }
    for (queue, ..) in lanes {
        rig.gpu.queue_finish(queue)?;
        rig.gpu.queue_release(queue)?;
    }
    Ok(rig.finish().iter().map(|finding| finding.kind).collect())
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_program_has_a_finding_exactly_when_a_needed_wait_is_missing(
        machine in machine(),
        mut program in prop::collection::vec(step(), 2..20),
    ) {
        while let Some((index, queue, other)) = first_race(&program) {
            program.insert(index, Step::QueueWait(queue, other));
        }
        prop_assert_eq!(run(&machine, &program)?, BTreeSet::new());
        for wait in (0..program.len()).filter(|&index| !matches!(program[index], Step::Access(_))) {
            let mut without = program.clone();
            without.remove(wait);
            let expected = BTreeSet::from_iter(first_race(&without).map(|_| FindingKind::Race));
            prop_assert_eq!(run(&machine, &without)?, expected, "{:?}", without);
        }
    }
}
