//! The contract's values as the runtime's, and back.

use std::ffi::c_void;

use drygpu_abi::unified_runtime::*;
use drygpu_spec::{
    Buffer, Context, Device, Event, Image, MapFlags, MemoryFlags, Ptr, Queue, QueueFlags, RegisterFlags,
};

/// A handle or an address. The number is the same on both sides.
pub(super) trait Handle: Copy {
    type Ur;
    fn ur(self) -> Self::Ur;
    fn from_ur(handle: Self::Ur) -> Self;
}

macro_rules! handles {
    ($($ours:ident = $theirs:ident,)*) => {$(
        impl Handle for $ours {
            type Ur = $theirs;

            fn ur(self) -> $theirs {
                $theirs(self.raw() as *mut c_void)
            }

            fn from_ur(handle: $theirs) -> Self {
                Self::from_raw(handle.0 as u64)
            }
        }
    )*};
}

handles! {
    Device = ur_device_handle_t,
    Context = ur_context_handle_t,
    Queue = ur_queue_handle_t,
    Event = ur_event_handle_t,
    Buffer = ur_mem_handle_t,
    Image = ur_mem_handle_t,
}

impl Handle for Ptr {
    type Ur = *mut c_void;

    fn ur(self) -> *mut c_void {
        self.raw() as *mut c_void
    }

    fn from_ur(address: *mut c_void) -> Self {
        Self::from_raw(address as u64)
    }
}

pub(super) fn list<H: Handle>(handles: &[H]) -> Vec<H::Ur> {
    handles.iter().map(|handle| handle.ur()).collect()
}

pub(super) fn unless_null<H: Handle + Default + PartialEq>(handle: H::Ur) -> Option<H> {
    Some(H::from_ur(handle)).filter(|&handle| handle != H::default())
}

/// Maps bit 0 to the first of `theirs`, and so on. A bit that the contract does not know becomes
/// one that the runtime does not know either.
fn flags(ours: u32, theirs: &[u32]) -> u32 {
    const UNKNOWN: u32 = 1 << 30;
    (0..32).filter(|bit| ours >> bit & 1 == 1).fold(0, |all, bit| all | theirs.get(bit).unwrap_or(&UNKNOWN))
}

pub(super) fn queue_flags(ours: QueueFlags) -> u32 {
    let (low, high) = (UR_QUEUE_FLAG_PRIORITY_LOW, UR_QUEUE_FLAG_PRIORITY_HIGH);
    flags(ours.bits(), &[low, high, UR_QUEUE_FLAG_SUBMISSION_BATCHED, UR_QUEUE_FLAG_SUBMISSION_IMMEDIATE])
}

pub(super) fn memory_flags(ours: MemoryFlags) -> u32 {
    let copy = UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER;
    flags(ours.bits(), &[UR_MEM_FLAG_READ_WRITE, UR_MEM_FLAG_WRITE_ONLY, UR_MEM_FLAG_READ_ONLY, copy])
}

pub(super) fn map_flags(ours: MapFlags) -> u32 {
    flags(ours.bits(), &[UR_MAP_FLAG_READ, UR_MAP_FLAG_WRITE, UR_MAP_FLAG_WRITE_INVALIDATE_REGION])
}

pub(super) fn register_flags(ours: RegisterFlags) -> u32 {
    flags(ours.bits(), &[UR_EXP_USM_HOST_ALLOC_REGISTER_FLAG_READ_ONLY])
}

pub(super) fn offset(origin: [usize; 3]) -> ur_rect_offset_t {
    let [x, y, z] = origin.map(|part| part as u64);
    ur_rect_offset_t { x, y, z }
}

pub(super) fn extent(region: [usize; 3]) -> ur_rect_region_t {
    let [width, height, depth] = region.map(|part| part as u64);
    ur_rect_region_t { width, height, depth }
}

#[test]
fn flags_keep_their_meaning_and_unknown_bits_stay_unknown() {
    assert_eq!(queue_flags(QueueFlags::PRIORITY_HIGH | QueueFlags::IMMEDIATE), 0x140);
    assert_eq!(memory_flags(MemoryFlags::READ_ONLY | MemoryFlags::COPY_DATA), 0x24);
    // Bit 4 would be the runtime's ALLOC_HOST_POINTER.
    assert_eq!(memory_flags(MemoryFlags::from_bits_retain(16)), 1 << 30);
}
