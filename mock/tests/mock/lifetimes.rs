//! Objects that end too soon, twice or never, each beside its corrected twin.

use drygpu_spec::FindingKind::{DoubleFree, FreeInUse, Leak, UseAfterFree};
use drygpu_spec::{Adapter, HostPages, MapFlags, MemoryFlags, RegisterFlags};
use insta::assert_snapshot;

use crate::rig::{SIZE, twins};

#[test]
fn memory_used_after_free() {
    assert_snapshot!(twins("h100", UseAfterFree, |rig, fixed| {
        let old = rig.gpu.usm_device_alloc(rig.context, rig.devices[0], SIZE, 0)?;
        rig.gpu.usm_free(rig.context, old)?;
        // A real allocator would hand out the same address again, and hide the bug.
        let new = rig.device_memory(0)?;
        rig.gpu.usm_fill(rig.a, if fixed { new } else { old } + 8, &[1], 8)
    }));
}

#[test]
fn an_event_used_after_release() {
    assert_snapshot!(twins("h100", UseAfterFree, |rig, fixed| {
        let event = rig.gpu.event_record(rig.a)?;
        if !fixed {
            rig.gpu.event_release(event)?;
        }
        rig.gpu.queue_wait(rig.b, &[event])?;
        rig.gpu.event_release(event)
    }));
}

#[test]
fn a_mapping_used_after_unmap() {
    assert_snapshot!(twins("h100", UseAfterFree, |rig, fixed| {
        let buffer = rig.buffer()?;
        let mapping = rig.gpu.buffer_map(rig.a, buffer, MapFlags::READ, 0, SIZE)?;
        if !fixed {
            rig.gpu.buffer_unmap(rig.a, buffer, mapping)?;
        }
        rig.gpu.host_read(mapping, &mut [0; SIZE])?;
        rig.gpu.buffer_unmap(rig.a, buffer, mapping)
    }));
}

#[test]
fn memory_freed_twice() {
    assert_snapshot!(twins("h100", DoubleFree, |rig, fixed| {
        let ptr = rig.gpu.usm_host_alloc(rig.context, SIZE, 0)?;
        rig.gpu.usm_free(rig.context, ptr)?;
        if fixed { Ok(()) } else { rig.gpu.usm_free(rig.context, ptr) }
    }));
}

#[test]
fn a_buffer_released_twice() {
    assert_snapshot!(twins("h100", DoubleFree, |rig, fixed| {
        let buffer = rig.gpu.buffer_create(rig.context, MemoryFlags::empty(), SIZE, None)?;
        rig.gpu.buffer_release(buffer)?;
        if fixed { Ok(()) } else { rig.gpu.buffer_release(buffer) }
    }));
}

#[test]
fn memory_freed_with_work_pending() {
    assert_snapshot!(twins("h100", FreeInUse, |rig, fixed| {
        let ptr = rig.gpu.usm_device_alloc(rig.context, rig.devices[0], SIZE, 0)?;
        rig.gpu.usm_fill(rig.a, ptr, &[1], SIZE)?;
        rig.gpu.queue_finish(if fixed { rig.a } else { rig.b })?;
        rig.gpu.usm_free(rig.context, ptr)
    }));
}

#[test]
fn pages_unregistered_with_work_pending() {
    assert_snapshot!(twins("h100", FreeInUse, |rig, fixed| {
        let pages = HostPages::new(64 << 10).unwrap();
        rig.gpu.register_host_memory(rig.context, &pages, RegisterFlags::empty())?;
        rig.gpu.usm_fill(rig.a, pages.ptr(), &[1], SIZE)?;
        if fixed {
            rig.gpu.queue_finish(rig.a)?;
        }
        rig.gpu.unregister_host_memory(rig.context, pages.ptr())
    }));
}

#[test]
fn memory_leaks() {
    assert_snapshot!(twins("2xintel", Leak, |rig, fixed| {
        let ptr = rig.gpu.usm_device_alloc(rig.context, rig.devices[1], 3 << 20, 0)?;
        if fixed { rig.gpu.usm_free(rig.context, ptr) } else { Ok(()) }
    }));
}

#[test]
fn an_event_leaks() {
    assert_snapshot!(twins("h100", Leak, |rig, fixed| {
        let event = rig.gpu.event_record(rig.a)?;
        if fixed { rig.gpu.event_release(event) } else { Ok(()) }
    }));
}

#[test]
fn a_buffer_leaks() {
    assert_snapshot!(twins("h100", Leak, |rig, fixed| {
        let buffer = rig.gpu.buffer_create(rig.context, MemoryFlags::empty(), SIZE, None)?;
        if fixed { rig.gpu.buffer_release(buffer) } else { Ok(()) }
    }));
}
