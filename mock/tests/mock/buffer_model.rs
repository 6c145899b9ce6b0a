//! Buffers against a plain array of bytes, and their transfers against the contract's own words.

use std::collections::BTreeSet;

use drygpu_spec::{Adapter, Arg, Buffer, Connection, MapFlags, MemoryFlags, Queue, QueueFlags, Rect, Result};
use proptest::prelude::*;
use proptest_state_machine::{ReferenceStateMachine, StateMachineTest, prop_state_machine};

use crate::random::{DEVICES, Machine, config, machine};
use crate::rig::{Rig, SIZE};

/// The offset and size of the whole buffer, then of its sub-buffers.
const VIEWS: [(usize, usize); 4] = [(0, SIZE), (0, 32), (16, 32), (32, 32)];
const PITCH: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Op {
    Read,
    ReadRect,
    MapRead,
    Write,
    WriteRect,
    Fill,
    MapWrite,
    MapInvalidate,
    Iota,
    Add,
    /// From the same bytes of the other buffer.
    Copy,
    CopyRect,
}

#[derive(Clone, Copy, Debug)]
struct Step {
    op: Op,
    device: usize,
    buffer: usize,
    view: usize,
    offset: usize,
    size: usize,
    value: u8,
}

impl Step {
    /// The box of a rectangular copy, which fits every view.
    fn rect(&self) -> (Rect, [usize; 3]) {
        let rect = Rect { origin: [self.offset % 4, 0, 0], row_pitch: PITCH, slice_pitch: 2 * PITCH };
        (rect, [1 + self.size % 4, 1 + self.size / 4 % 2, 1 + self.size / 8 % 2])
    }

    /// The bytes of the whole buffer that it touches.
    fn indices(&self) -> Vec<usize> {
        let (start, (rect, [width, height, depth])) = (VIEWS[self.view].0, self.rect());
        match self.op {
            Op::ReadRect | Op::WriteRect | Op::CopyRect => (0..depth)
                .flat_map(|z| (0..height).map(move |y| start + rect.origin[0] + (2 * z + y) * PITCH))
                .flat_map(|row| row..row + width)
                .collect(),
            Op::Iota | Op::Add => (start..).take(self.size.next_multiple_of(4)).collect(),
            _ => (start + self.offset..).take(self.size).collect(),
        }
    }

    fn data(&self) -> Vec<u8> {
        (0..self.indices().len()).map(|at| self.value.wrapping_add(at as u8)).collect()
    }
}

#[derive(Clone, Debug)]
struct Model {
    machine: Machine,
    bytes: [[u8; SIZE]; 2],
    /// For each buffer, the memories that are up to date, and those that hold an allocation.
    current: [BTreeSet<usize>; 2],
    allocated: [BTreeSet<usize>; 2],
    direct: u64,
    staged: u64,
}

impl Model {
    fn touch(&mut self, buffer: usize, device: usize, needs_contents: bool, writes: bool) {
        let (memory, current) = (self.machine.memory[device], &mut self.current[buffer]);
        match current.iter().map(|&from| self.machine.connection(from, device)).max() {
            Some(Connection::Migratable) if needs_contents => self.direct += 1,
            Some(Connection::None) if needs_contents => self.staged += 1,
            _ => {}
        }
        if writes {
            current.clear();
        }
        current.insert(memory);
        self.allocated[buffer].insert(memory);
    }
}

impl ReferenceStateMachine for Model {
    type State = Self;
    type Transition = Step;

    fn init_state() -> BoxedStrategy<Self> {
        let model = |machine| {
            let (current, allocated) = Default::default();
            Self { machine, bytes: [[0; SIZE]; 2], current, allocated, direct: 0, staged: 0 }
        };
        machine().prop_map(model).boxed()
    }

    fn transitions(_: &Self) -> BoxedStrategy<Step> {
        use Op::*;
        const OPS: &[Op] =
            &[Read, ReadRect, MapRead, Write, WriteRect, Fill, MapWrite, MapInvalidate, Iota, Add, Copy, CopyRect];
        (prop::sample::select(OPS), 0..DEVICES, 0..2usize, 0..VIEWS.len(), 0..SIZE, 0..SIZE, any::<(u8, bool)>())
            .prop_map(|(op, device, buffer, view, offset, size, (value, whole))| {
                let room = VIEWS[view].1;
                let (offset, size) = if whole { (0, room) } else { (offset % room, 1 + size % (room - offset % room)) };
                Step { op, device, buffer, view, offset, size, value }
            })
            .boxed()
    }

    fn apply(mut model: Self, step: &Step) -> Self {
        let (indices, value) = (step.indices(), u32::from(step.value));
        let of = |buffer: usize| indices.iter().map(|&at| model.bytes[buffer][at]).collect::<Vec<u8>>();
        let (old, other) = (of(step.buffer), of(1 - step.buffer));
        let words = old.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
        let new = match step.op {
            Op::Read | Op::ReadRect | Op::MapRead => Vec::new(),
            Op::Write | Op::WriteRect | Op::MapInvalidate => step.data(),
            Op::MapWrite => vec![step.value],
            Op::Fill => vec![step.value; indices.len()],
            Op::Iota => (value..).take(words.len()).flat_map(u32::to_le_bytes).collect(),
            Op::Add => words.flat_map(|word| word.wrapping_add(value).to_le_bytes()).collect(),
            Op::Copy | Op::CopyRect => {
                model.touch(1 - step.buffer, step.device, true, false);
                other
            }
        };
        model.touch(step.buffer, step.device, new.len() < SIZE || step.op == Op::Add, !new.is_empty());
        indices.into_iter().zip(new).for_each(|(at, byte)| model.bytes[step.buffer][at] = byte);
        model
    }
}

struct Buffers {
    rig: Rig,
    queues: Vec<Queue>,
    views: [[Buffer; VIEWS.len()]; 2],
    last: Queue,
}

impl Buffers {
    /// Gives the bytes that the step reads, if it reads any.
    fn run(&mut self, step: &Step) -> Result<Option<Vec<u8>>> {
        let (Step { offset, size, value, .. }, queue) = (*step, self.queues[step.device]);
        self.rig.order(std::mem::replace(&mut self.last, queue), queue)?;
        let (view, other) = (self.views[step.buffer][step.view], self.views[1 - step.buffer][step.view]);
        let (gpu, mut data, (rect, region)) = (&mut self.rig.gpu, step.data(), step.rect());
        let args = [Arg::Buffer(view), Arg::U32(value.into())];
        match step.op {
            Op::Read => gpu.buffer_read(queue, view, offset, &mut data)?,
            Op::ReadRect => gpu.buffer_read_rect(queue, view, rect, &mut data, Rect::default(), region)?,
            Op::Write => gpu.buffer_write(queue, view, offset, &data)?,
            Op::WriteRect => gpu.buffer_write_rect(queue, view, rect, &data, Rect::default(), region)?,
            Op::Fill => gpu.buffer_fill(queue, view, offset, &[value], size)?,
            Op::Iota => gpu.kernel_launch(queue, "iota", size.div_ceil(4), &args)?,
            Op::Add => gpu.kernel_launch(queue, "add", size.div_ceil(4), &args)?,
            Op::Copy => gpu.buffer_copy(queue, view, offset, other, offset, size)?,
            Op::CopyRect => gpu.buffer_copy_rect(queue, view, rect, other, rect, region)?,
            Op::MapRead => {
                let ptr = gpu.buffer_map(queue, view, MapFlags::READ, offset, size)?;
                gpu.host_read(ptr, &mut data)?;
                gpu.buffer_unmap(queue, view, ptr)?;
            }
            Op::MapWrite | Op::MapInvalidate => {
                let (flags, count) =
                    if step.op == Op::MapWrite { (MapFlags::WRITE, 1) } else { (MapFlags::WRITE_INVALIDATE, size) };
                let ptr = gpu.buffer_map(queue, view, flags, offset, size)?;
                gpu.host_write(ptr, &data[..count])?;
                gpu.buffer_unmap(queue, view, ptr)?;
            }
        }
        Ok(matches!(step.op, Op::Read | Op::ReadRect | Op::MapRead).then_some(data))
    }
}

impl StateMachineTest for Buffers {
    type SystemUnderTest = Self;
    type Reference = Model;

    fn init_test(model: &Model) -> Self {
        let mut rig = Rig::new(model.machine.mock());
        let queues =
            vec![rig.a, rig.b, rig.gpu.queue_create(rig.context, rig.devices[2], QueueFlags::empty()).unwrap()];
        let views = [(); 2].map(|()| {
            let whole = rig.buffer().unwrap();
            VIEWS.map(
                |(at, size)| {
                    if size == SIZE { whole } else { rig.view(whole, MemoryFlags::empty(), at, size).unwrap() }
                },
            )
        });
        Self { last: rig.a, rig, queues, views }
    }

    fn apply(mut this: Self, model: &Model, step: Step) -> Self {
        if let Some(read) = this.run(&step).unwrap() {
            assert_eq!(read, step.indices().iter().map(|&at| model.bytes[step.buffer][at]).collect::<Vec<_>>());
        }
        let counts = this.rig.gpu.statistics().unwrap();
        assert_eq!((counts.direct_transfers, counts.staged_transfers), (model.direct, model.staged));
        let info = this.rig.gpu.buffer_info(this.views[step.buffer][step.view]).unwrap();
        assert_eq!(info.allocations, model.allocated[step.buffer].len());
        this
    }

    fn teardown(mut this: Self, model: Model) {
        for (views, expected) in this.views.into_iter().zip(model.bytes) {
            let mut bytes = [0; SIZE];
            this.rig.gpu.buffer_read(this.last, views[0], 0, &mut bytes).unwrap();
            assert_eq!(bytes, expected);
        }
        this.rig.gpu.queue_release(this.queues[2]).unwrap();
        this.rig.assert_clean();
    }
}

prop_state_machine! {
    #![proptest_config(config())]
    #[test]
    fn buffers_are_byte_arrays(sequential 1..30 => Buffers);
}
