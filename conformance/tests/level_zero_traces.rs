//! The driver calls that the real Level Zero adapter makes, so that an extra copy or context shows in a diff.
#![allow(unsafe_code)]

#[path = "support/behaviours.rs"]
mod behaviours;

use behaviours::{SIZE, settings, two_queues};
use drygpu::level_zero::{Driver, LevelZeroAdapter};
use drygpu::{Adapter, Arg, Code, ContextFlags, ImageFormat, ImageShape, Layer, MemoryFlags, QueueFlags, Result};
use drygpu_mock::driver::Settings;
use drygpu_mock_level_zero::{LevelZero, Simulator};
use insta::assert_snapshot;

fn open() -> Result<LevelZeroAdapter> {
    // SAFETY: the simulated driver is a Level Zero driver, and the adapter stays on this thread.
    LevelZeroAdapter::new(unsafe { Driver::from_lookup(drygpu_mock_level_zero::lookup) }?)
}

fn trace<T>(
    machine: &str,
    prepare: impl Fn(&mut dyn Adapter) -> Result<T>,
    program: impl Fn(&mut dyn Adapter, T) -> Result<()>,
) -> String {
    behaviours::trace::<LevelZero, _, _>(machine, open, prepare, program)
}

#[test]
fn default_context() {
    for (name, machine) in [("default_context", "2xintel"), ("default_context_on_an_old_driver", "2xintel-old-driver")]
    {
        let trace = trace(
            machine,
            |gpu| gpu.devices(),
            |gpu, devices| {
                let (first, second) = (devices[0], devices[1]);
                let tile = gpu.sub_devices(second)?[0];
                for devices in [&[first, second][..], &[second, first, second], &[first], &[first, tile]] {
                    let context = gpu.context_create(devices, ContextFlags::empty())?;
                    let memory = gpu.usm_host_alloc(context, SIZE, 0)?;
                    gpu.usm_free(context, memory)?;
                    gpu.context_release(context)?;
                }
                Ok(())
            },
        );
        assert_snapshot!(name, trace);
    }
}

#[test]
fn peer_copy() {
    assert_snapshot!("peer_copy_direct", trace("2xintel", two_queues, behaviours::peer_copy));
    assert_snapshot!("peer_copy_staged", trace("2xintel-no-peer", two_queues, behaviours::peer_copy));
}

#[test]
fn migration() {
    assert_snapshot!("migration_migratable", trace("2xintel", two_queues, behaviours::migration));
    assert_snapshot!("migration_none", trace("2xintel-no-peer", two_queues, behaviours::migration));
}

#[test]
fn an_image_is_used_only_by_its_own_device() {
    assert_snapshot!(trace("2xintel", two_queues, |gpu, (context, a, b)| {
        let (format, shape, mut bytes) = (ImageFormat::Rgba8Uint, ImageShape::D2([4, 4]), [0; SIZE]);
        let image = gpu.image_create(context, MemoryFlags::empty(), format, shape, None)?;
        gpu.image_write(a, image, [0; 3], [4, 4, 1], &[7; SIZE])?;
        gpu.queue_finish(a)?;
        gpu.image_read(b, image, [0; 3], [4, 4, 1], &mut bytes)?;
        assert_eq!(bytes, [7; SIZE]);
        Ok(())
    }));
}

#[test]
fn registration() {
    let one_gpu = |gpu: &mut dyn Adapter| {
        let device = gpu.devices()?[0];
        let context = gpu.context_create(&[device], drygpu::ContextFlags::empty())?;
        let queue = gpu.queue_create(context, device, QueueFlags::empty())?;
        Ok((context, queue, queue))
    };
    assert_snapshot!(trace("2xintel", one_gpu, behaviours::registration));
}

#[test]
fn registration_for_several_gpus() {
    assert_snapshot!(trace("2xintel", two_queues, behaviours::registration));
}

#[test]
fn the_driver_gets_nothing_that_is_behind_a_host_event() {
    trace("2xintel-no-peer", two_queues, |gpu, (context, a, b)| {
        let (devices, mut bytes) = (gpu.devices()?, [0; 4]);
        let beside = gpu.queue_create(context, devices[1], QueueFlags::empty())?;
        let [near, far] = [0, 1].map(|device| gpu.usm_device_alloc(context, devices[device], 4, 0).unwrap());
        let [first, second] = [(); 2].map(|()| gpu.host_event_create(context).unwrap());
        gpu.queue_wait(a, &[first])?;
        gpu.usm_fill(a, near, &[7], 4)?;
        gpu.kernel_launch(a, "add", 1, &[Arg::Ptr(near), Arg::U32(1)])?;
        gpu.usm_copy(a, far, near, 4)?;
        let copied = gpu.event_record(a)?;
        gpu.queue_wait(b, &[copied, second])?;
        for gate in [first, second] {
            gpu.event_record(beside)?;
            gpu.queue_finish(beside)?;
            assert_eq!(gpu.queue_finish(b).unwrap_err().code, Code::InvalidOperation);
            assert_eq!(gpu.event_wait(&[copied]).is_ok(), gate == second);
            gpu.host_event_signal(gate)?;
        }
        gpu.usm_read(b, far, &mut bytes)?;
        assert_eq!(bytes, [8, 7, 7, 7]);
        Ok(())
    });
}

/// Intel's driver moves the whole allocation when the host touches it.
#[test]
fn the_host_touches_shared_memory_only_while_no_device_has_it() {
    let trace = trace("2xintel", two_queues, |gpu, (context, a, _)| {
        let device = gpu.devices()?[0];
        let (shared, gate) = (gpu.usm_shared_alloc(context, device, 3, 0)?, gpu.host_event_create(context)?);
        gpu.usm_fill(a, shared, &[1], 1)?;
        gpu.queue_wait(a, &[gate])?;
        gpu.usm_fill(a, shared + 1, &[2], 1)?;
        gpu.host_write(shared + 2, &[3])
    });
    assert_eq!(trace.matches("zeCommandListAppendMemoryFill").count(), 1, "{trace}");
    assert!(trace.contains("zeCommandListHostSynchronize"), "{trace}");
}

#[test]
fn no_fill_or_region_spans_more_than_2_gib() {
    const GIB: usize = 1 << 30;
    let trace = trace("2xintel", two_queues, |gpu, (context, a, _)| {
        let (device, mut bytes) = (gpu.devices()?[0], [0; 5]);
        let [wide, narrow] = [5 * GIB, 5].map(|size| gpu.usm_device_alloc(context, device, size, 0).unwrap());
        gpu.usm_fill(a, wide, &[9], 5 * GIB)?;
        [1, 3].into_iter().try_for_each(|row| gpu.usm_write(a, wide + row * GIB, &[row as u8]))?;
        gpu.usm_copy_2d(a, narrow, 1, wide, GIB, 1, 5)?;
        gpu.usm_read(a, narrow, &mut bytes)?;
        assert_eq!(bytes, [9, 1, 9, 3, 9]);
        Ok(())
    });
    assert_eq!(["MemoryFill", "MemoryCopyRegion"].map(|call| trace.matches(call).count()), [3, 2], "{trace}");
}

/// Whichever call fails, the error reaches the caller, and nothing leaks or is freed while in use.
#[test]
fn each_driver_call_can_fail() {
    let calls = [
        ("zeCommandListCreateImmediate", Code::OutOfDeviceMemory),
        ("zeMemAllocDevice", Code::OutOfDeviceMemory),
        ("zeMemAllocHost", Code::OutOfHostMemory),
        ("zeContextMakeMemoryResident", Code::OutOfDeviceMemory),
        ("zeEventPoolCreate", Code::OutOfDeviceMemory),
        ("zeEventCreate", Code::OutOfHostMemory),
        ("zeCommandListAppendMemoryCopy", Code::OutOfDeviceMemory),
        ("zeCommandListAppendSignalEvent", Code::OutOfDeviceMemory),
        ("zeCommandListAppendWaitOnEvents", Code::OutOfDeviceMemory),
        ("zeCommandListHostSynchronize", Code::DeviceLost),
    ];
    for (call, code) in calls {
        for nth in 1.. {
            let faults = vec![format!("fail:{call}:{nth}").parse().unwrap()];
            let simulator = Simulator::new(Settings { faults, ..settings("2xintel-no-peer") }).unwrap();
            let _binding = simulator.bind();
            let mut gpu = open().unwrap();
            let outcome = two_queues(&mut gpu).and_then(|queues| behaviours::migration(&mut gpu, queues));
            if !simulator.unfired_faults().is_empty() {
                assert!(outcome.is_ok() && nth > 1, "{call} is never called");
                break;
            }
            drop(gpu);
            assert_eq!(outcome.map_err(|error| error.code), Err(code), "{call} {nth}");
            assert_eq!(simulator.finish(), [], "{call} {nth}");
        }
    }
}

#[test]
fn a_lost_device_is_reported_and_the_other_goes_on() -> Result<()> {
    let faults = vec!["lose:1:zeCommandListAppendMemoryFill:1".parse().unwrap()];
    let simulator = Simulator::new(Settings { faults, ..settings("2xintel") }).unwrap();
    let _binding = simulator.bind();
    let mut gpu = open()?;
    let ((context, a, b), mut bytes) = (two_queues(&mut gpu)?, [0; SIZE]);
    let memory = gpu.usm_host_alloc(context, SIZE, 0)?;
    assert_eq!(gpu.usm_fill(b, memory, &[1], SIZE).unwrap_err().code, Code::DeviceLost);
    let again = gpu.queue_finish(b).unwrap_err();
    assert_eq!((again.code, again.layer), (Code::DeviceLost, Layer::Adapter));
    gpu.usm_fill(a, memory, &[7], SIZE)?;
    gpu.usm_read(a, memory, &mut bytes)?;
    assert_eq!(bytes, [7; SIZE]);
    drop(gpu);
    assert_eq!(simulator.finish(), []);
    Ok(())
}
