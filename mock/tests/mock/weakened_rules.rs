//! Rules are the user's to edit, so the mock must stay sound when any of them are gone.

use std::sync::{Arc, LazyLock};

use drygpu_spec::rules::Rules;
use drygpu_spec::text::SpecFiles;
use drygpu_spec::{
    Adapter, Arg, ContextFlags, Device, HostPages, ImageFormat, ImageShape, MapFlags, MemoryFlags, Ptr, QueueFlags,
    Rect, RegisterFlags, Result,
};
use proptest::prelude::*;

use crate::random::{Machine, config, machine};
use crate::rig::{Rig, SIZE};

static RULES: LazyLock<Rules> = LazyLock::new(|| Rules::load(&SpecFiles::builtin(), "adapter").unwrap());

const NUMBERS: [usize; 12] = [0, 0, 1, 1, 2, 3, 4, 8, SIZE, SIZE + 1, 1 << 63, usize::MAX];
const CALLS: usize = 30;

/// Makes calls with careless arguments, which `picks` choose. Only a panic or a crash is wrong.
fn abuse(machine: &Machine, rules: Rules, calls: &[(usize, [u8; 8])]) -> Result<()> {
    let mut rig = Rig::new(machine.mock());
    let (pages, frozen) = (HostPages::new(64 << 10).unwrap(), HostPages::read_only(&[0; 64 << 10]).unwrap());
    rig.gpu.register_host_memory(rig.context, &frozen, RegisterFlags::READ_ONLY)?;
    let mut pointers = vec![rig.device_memory(0)?, rig.host_memory()?, pages.ptr(), frozen.ptr(), Ptr::NULL];
    let (mut buffers, mut events) = (vec![rig.buffer()?, rig.buffer()?], vec![rig.gpu.host_event_create(rig.context)?]);
    let (format, none) = (ImageFormat::Rgba8Uint, MemoryFlags::empty());
    let mut images = vec![rig.gpu.image_create(rig.context, none, format, ImageShape::D2([4, 4]), None)?];
    let (context, mut queues, devices) =
        (rig.context, vec![rig.a, rig.b], [rig.devices[0], rig.devices[1], Device::NULL]);
    let mut gpu = rig.gpu.with_rules(Arc::new(rules)).with_trace();

    fn pick<T: Copy>(items: &[T], choice: u8) -> T {
        items[usize::from(choice) % items.len()]
    }
    for &(call, picks) in calls {
        let [a, b, c, d, e, ..] = picks.map(|choice| pick(&NUMBERS, choice));
        let [.., i, j, k] = picks;
        let (p, q, x, y) = (pick(&pointers, i), pick(&pointers, j), pick(&buffers, i), pick(&buffers, j));
        let (queue, device, image, event) = (pick(&queues, k), pick(&devices, k), pick(&images, i), pick(&events, i));
        let (mut data, rect) = (vec![1; e.min(SIZE + 1)], Rect { origin: [d, 0, 0], row_pitch: e, slice_pitch: a });
        _ = match call {
            0 => gpu.usm_device_alloc(context, device, a, b).map(|ptr| pointers.push(ptr)),
            1 => gpu.usm_host_alloc(context, a, b).map(|ptr| pointers.push(ptr)),
            2 => gpu.usm_free(context, p + a),
            3 => gpu.usm_copy(queue, p + a, q, b),
            4 => gpu.usm_copy_2d(queue, p, a, q, b, c, d),
            5 => gpu.usm_fill(queue, p, &data, a),
            6 => gpu.usm_fill_2d(queue, p, a, &data, b, c),
            7 => gpu.usm_write(queue, p + a, &data).and(gpu.usm_read(queue, q + b, &mut data)),
            8 => gpu.host_write(p + a, &data).and(gpu.host_read(q + b, &mut data)),
            9 => gpu.register_host_memory(context, [&pages, &frozen][a % 2], RegisterFlags::empty()),
            10 => gpu.unregister_host_memory(context, p),
            11 => gpu.buffer_create(context, none, a, (b == 0).then_some(&data)).map(|new| buffers.push(new)),
            12 => gpu.buffer_partition(x, none, a, b).map(|new| buffers.push(new)),
            13 => gpu.buffer_release(x),
            14 => gpu.buffer_write(queue, x, a, &data).and(gpu.buffer_read(queue, y, b, &mut data)),
            15 => gpu.buffer_copy(queue, x, a, y, b, c),
            16 => gpu.buffer_fill(queue, x, a, &data, b),
            17 => gpu.buffer_write_rect(queue, x, rect, &data, Rect::default(), [a, b, c]),
            18 => gpu.buffer_read_rect(queue, x, Rect::default(), &mut data, rect, [a, b, c]),
            19 => gpu.buffer_copy_rect(queue, x, rect, y, Rect::default(), [a, b, c]),
            20 => gpu.buffer_map(queue, x, MapFlags::from_bits_retain(c as u32), a, b).map(|ptr| pointers.push(ptr)),
            21 => gpu.buffer_unmap(queue, x, q),
            22 => gpu.image_create(context, none, format, ImageShape::D3([a, b, c]), None).map(|new| images.push(new)),
            23 => gpu.image_write(queue, image, [d, 0, 0], [a, b, c], &data),
            24 => gpu.image_copy(queue, image, [d, e, 0], images[0], [0; 3], [a, b, c]),
            25 => gpu.kernel_launch(queue, "copy", a, &[Arg::Ptr(p + b), Arg::Buffer(y), Arg::U32(0)][..2 + c % 2]),
            26 => gpu.queue_wait(queue, &[event]).and(gpu.event_record(queue)).map(|new| events.push(new)),
            27 => gpu.host_event_signal(event).and(gpu.event_wait(&[event])),
            28 => gpu
                .queue_release(queue)
                .and(gpu.queue_create(context, device, QueueFlags::empty()))
                .map(|new| queues.push(new)),
            _ => gpu.context_create(&devices[..a % 4], ContextFlags::empty()).and_then(|new| gpu.context_release(new)),
        };
    }
    _ = gpu.finish();
    Ok(())
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn dropping_rules_never_causes_a_panic(
        machine in machine(),
        kept in prop_oneof![Just(0), any::<u64>(), Just(u64::MAX)],
        calls in prop::collection::vec((0..CALLS, any::<[u8; 8]>()), 1..60),
    ) {
        let (mut rules, mut kept) = (RULES.clone(), kept);
        for call in &mut rules.calls {
            call.rules.retain(|_| {
                kept = kept.rotate_left(1);
                kept & 1 == 1
            });
        }
        abuse(&machine, rules, &calls)?;
    }
}
