//! What conformance cases cannot show on a real adapter: hidden waits, lifetimes and refusals.

use drygpu_spec::{
    Adapter, Arg, Code, ContextFlags, HostPages, Layer, MemoryFlags, QueueFlags, Rect, RegisterFlags, Result, page_size,
};

use super::fake::adapter;
use super::{Rig, order};

#[test]
fn another_queue_of_the_device_waits_for_a_move() -> Result<()> {
    let (mut gpu, _) = adapter();
    let Rig { context, queues, devices } = Rig::new(&mut gpu)?;
    let sibling = gpu.queue_create(context, devices[1], QueueFlags::empty())?;
    let (buffer, mut data) = (gpu.buffer_create(context, MemoryFlags::empty(), 2, None)?, [0]);
    gpu.buffer_write(queues[0], buffer, 0, &[1, 2])?;
    gpu.queue_finish(queues[0])?;
    gpu.buffer_write(queues[1], buffer, 0, &[9])?;
    gpu.buffer_read(sibling, buffer, 1, &mut data)?;
    assert_eq!(data, [2]);
    Ok(())
}

#[test]
fn unordered_writes_of_different_bytes_all_survive() -> Result<()> {
    let (mut gpu, _) = adapter();
    let Rig { context, queues, .. } = Rig::new(&mut gpu)?;
    let (buffer, mut data) = (gpu.buffer_create(context, MemoryFlags::empty(), 4, None)?, [0; 4]);
    for (offset, device) in [0, 1, 2, 0].into_iter().enumerate() {
        gpu.buffer_write(queues[device], buffer, offset, &[offset as u8 + 1])?;
    }
    gpu.buffer_read(queues[0], buffer, 0, &mut data)?;
    let statistics = gpu.statistics()?;
    assert_eq!((data, statistics.direct_transfers, statistics.staged_transfers), ([1, 2, 3, 4], 1, 2));
    Ok(())
}

#[test]
fn a_write_to_the_source_waits_for_a_move() -> Result<()> {
    let (mut gpu, _) = adapter();
    let Rig { context, queues, .. } = Rig::new(&mut gpu)?;
    let [buffer, other] = [(); 2].map(|()| gpu.buffer_create(context, MemoryFlags::empty(), 2, None).unwrap());
    gpu.buffer_write(queues[0], buffer, 0, &[1, 2])?;
    gpu.queue_finish(queues[0])?;
    gpu.buffer_fill(queues[1], other, 0, &[0], 2)?;
    let before_the_move = gpu.event_record(queues[1])?;
    gpu.buffer_copy(queues[1], other, 0, buffer, 0, 1)?;
    gpu.buffer_write(queues[0], buffer, 1, &[9])?;
    // The fake runs only what something waits for.
    assert!(!gpu.event_complete(before_the_move)?);
    gpu.queue_finish(queues[0])?;
    assert!(gpu.event_complete(before_the_move)?);
    Ok(())
}

#[test]
fn hidden_waits_stop_short_of_a_later_host_event() -> Result<()> {
    let (mut gpu, census) = adapter();
    let Rig { context, queues, .. } = Rig::new(&mut gpu)?;
    let (buffer, mut data) = (gpu.buffer_create(context, MemoryFlags::empty(), 1, None)?, [0]);
    let (ptr, gate) = (gpu.usm_host_alloc(context, 4, 0)?, gpu.host_event_create(context)?);
    gpu.usm_fill(queues[0], ptr, &[1], 4)?;
    gpu.buffer_write(queues[0], buffer, 0, &[5])?;
    order(&mut gpu, queues[0], queues[2])?;
    gpu.queue_wait(queues[0], &[gate])?;
    gpu.buffer_read(queues[2], buffer, 0, &mut data)?;
    gpu.usm_free(context, ptr)?;
    drop(gpu);
    assert_eq!((data, census.alive()), ([5], 0));
    Ok(())
}

#[test]
fn a_sub_device_shares_its_roots_allocation() -> Result<()> {
    let (mut gpu, _) = adapter();
    let root = gpu.devices()?[2];
    let part = gpu.sub_devices(root)?[0];
    let context = gpu.context_create(&[root, part], ContextFlags::empty())?;
    let buffer = gpu.buffer_create(context, MemoryFlags::empty(), 2, None)?;
    for (offset, device) in [root, part].into_iter().enumerate() {
        let queue = gpu.queue_create(context, device, QueueFlags::empty())?;
        gpu.buffer_write(queue, buffer, offset, &[1])?;
    }
    assert_eq!((gpu.buffer_info(buffer)?.allocations, gpu.statistics()?.staged_transfers), (1, 0));
    Ok(())
}

#[test]
fn unregistering_and_disabling_wait_for_commands() -> Result<()> {
    let (mut gpu, _) = adapter();
    let Rig { context, queues, devices } = Rig::new(&mut gpu)?;
    let pages = HostPages::new(page_size()).unwrap();
    gpu.register_host_memory(context, &pages, RegisterFlags::empty())?;
    gpu.usm_fill(queues[0], pages.ptr(), &[3], 2)?;
    gpu.unregister_host_memory(context, pages.ptr())?;
    assert_eq!(pages.read(0, 3), [3, 3, 0]);

    let ptr = gpu.usm_device_alloc(context, devices[0], 4, 0)?;
    gpu.peer_enable(devices[1], devices[0])?;
    gpu.usm_fill(queues[1], ptr, &[3], 4)?;
    let filled = gpu.event_record(queues[1])?;
    gpu.peer_disable(devices[1], devices[0])?;
    assert!(gpu.event_complete(filled)?);
    Ok(())
}

#[test]
fn a_native_context_takes_its_memory_with_it() -> Result<()> {
    let (mut gpu, census) = adapter();
    let (device, idle) = (gpu.devices()?[0], census.alive());
    let context = gpu.context_create(&[device], ContextFlags::empty())?;
    let queue = gpu.queue_create(context, device, QueueFlags::empty())?;
    let ptr = gpu.usm_host_alloc(context, 1, 0)?;
    gpu.context_release(context)?;
    gpu.usm_write(queue, ptr, &[1])?;
    gpu.queue_finish(queue)?;
    gpu.queue_release(queue)?;
    assert_eq!(census.alive(), idle);
    assert_eq!(gpu.host_read(ptr, &mut [0]).unwrap_err().code, Code::InvalidMemObject);
    Ok(())
}

#[test]
fn what_the_rules_leave_undefined_is_refused() -> Result<()> {
    let (mut gpu, _) = adapter();
    let Rig { context, queues, devices } = Rig::new(&mut gpu)?;
    let queue = queues[0];
    let [ptr, freed] = [(); 2].map(|()| gpu.usm_device_alloc(context, devices[0], 16, 0).unwrap());
    let other = gpu.context_create(&devices[..1], ContextFlags::empty())?;
    let foreign = gpu.usm_host_alloc(other, 16, 0)?;
    let buffer = gpu.buffer_create(context, MemoryFlags::READ_ONLY, 16, None)?;
    let pages = HostPages::new(2 * page_size()).unwrap();
    let sealed = HostPages::read_only(&vec![0; page_size()]).unwrap();
    gpu.register_host_memory(context, &pages.slice(page_size(), page_size()).unwrap(), RegisterFlags::empty())?;
    gpu.usm_free(context, freed)?;
    gpu.queue_release(queues[2])?;
    let far = Rect { origin: [0, 0, usize::MAX], ..Rect::default() };
    let add = |arg| [arg, Arg::U32(1)];
    for (index, (outcome, code)) in [
        (gpu.queue_finish(queues[2]), Code::InvalidQueue),
        (gpu.usm_free(context, freed), Code::InvalidMemObject),
        (gpu.usm_free(context, foreign), Code::InvalidContext),
        (gpu.usm_free(context, pages.ptr() + page_size()), Code::InvalidMemObject),
        (gpu.usm_copy(queue, ptr, foreign, 4), Code::InvalidContext),
        (gpu.usm_copy(queue, ptr, ptr + 2, 4), Code::InvalidValue),
        (gpu.usm_fill(queues[1], ptr, &[1], 4), Code::InvalidOperation),
        (gpu.usm_fill_2d(queue, ptr, usize::MAX, &[1], usize::MAX, usize::MAX), Code::InvalidSize),
        (gpu.buffer_write_rect(queue, buffer, far, &[0; 8], Rect::default(), [2; 3]), Code::InvalidSize),
        (gpu.kernel_launch(queue, "add", 5, &add(Arg::Ptr(ptr))), Code::InvalidSize),
        (gpu.kernel_launch(queue, "add", usize::MAX, &add(Arg::Ptr(ptr + 4))), Code::InvalidSize),
        (gpu.kernel_launch(queue, "add", 1, &add(Arg::Ptr(ptr + 2))), Code::InvalidKernelArgs),
        (gpu.kernel_launch(queue, "add", 1, &add(Arg::Buffer(buffer))), Code::InvalidKernelArgs),
        (gpu.kernel_launch(queues[1], "add", 1, &add(Arg::Ptr(ptr))), Code::InvalidOperation),
        (gpu.kernel_launch(queue, "copy", 2, &[Arg::Ptr(ptr), Arg::Ptr(ptr + 4)]), Code::InvalidKernelArgs),
        (gpu.register_host_memory(context, &pages, RegisterFlags::empty()), Code::InvalidValue),
        (gpu.register_host_memory(context, &sealed, RegisterFlags::empty()), Code::InvalidValue),
    ]
    .into_iter()
    .enumerate()
    {
        assert_eq!(outcome.map_err(|error| (error.code, error.layer)), Err((code, Layer::Adapter)), "row {index}");
    }
    Ok(())
}
