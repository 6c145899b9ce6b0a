//! The API's ways of passing data: chained structs, counted arrays and strings.
#![allow(unsafe_code)]

use std::ffi::c_char;
use std::mem::MaybeUninit;

use drygpu_abi::Record;
use drygpu_abi::level_zero::*;
use drygpu_kernel::spirv::{MAX_BYTES, Unit};
use drygpu_mock::driver::{Count, In, InArray, Out, OutArray, Room, Text};
use drygpu_mock::validation::{Face, Outcome};

use crate::LevelZero;
use crate::spec::calls;

/// A chain that is longer than this has a loop.
const LONGEST_CHAIN: usize = 64;

/// How every descriptor and every struct of properties starts.
#[derive(Clone, Copy)]
#[repr(C)]
struct Header {
    stype: u32,
    next: Out<Header>,
}

/// A struct that can be chained to another.
///
/// # Safety
///
/// It must start with a [`Header`], and be the struct that the API gives the type `STYPE`.
pub(crate) unsafe trait Extension: Record {
    const STYPE: u32;
}

macro_rules! extensions {
    ($($name:ident => $stype:ident,)*) => {$(
        // SAFETY: each pair is from the API's header.
        unsafe impl Extension for $name {
            const STYPE: u32 = $stype;
        }
    )*};
}

extensions! {
    ze_command_list_append_launch_kernel_param_cooperative_desc_t => ZE_STRUCTURE_TYPE_COMMAND_LIST_APPEND_PARAM_COOPERATIVE_DESC,
    ze_float_atomic_ext_properties_t => ZE_STRUCTURE_TYPE_FLOAT_ATOMIC_EXT_PROPERTIES,
    ze_kernel_max_group_size_properties_ext_t => ZE_STRUCTURE_TYPE_KERNEL_MAX_GROUP_SIZE_EXT_PROPERTIES,
    ze_kernel_preferred_group_size_properties_t => ZE_STRUCTURE_TYPE_KERNEL_PREFERRED_GROUP_SIZE_PROPERTIES,
    ze_module_program_exp_desc_t => ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC,
    ze_device_ip_version_ext_t => ZE_STRUCTURE_TYPE_DEVICE_IP_VERSION_EXT,
    ze_driver_ddi_handles_ext_properties_t => ZE_STRUCTURE_TYPE_DRIVER_DDI_HANDLES_EXT_PROPERTIES,
    ze_driver_memory_free_ext_properties_t => ZE_STRUCTURE_TYPE_DRIVER_MEMORY_FREE_EXT_PROPERTIES,
    ze_external_memmap_sysmem_ext_desc_t => ZE_STRUCTURE_TYPE_EXTERNAL_MEMMAP_SYSMEM_EXT_DESC,
    ze_relaxed_allocation_limits_exp_desc_t => ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC,
}

fn search(first: Option<Header>, stype: u32) -> Option<Out<Header>> {
    let links = std::iter::successors(first, |link| link.next.get()).take(LONGEST_CHAIN);
    links.map(|link| link.next).find(|next| next.get().is_some_and(|next| next.stype == stype))
}

/// An argument that is null or a descriptor, which starts with a [`Header`].
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Descriptor<T>(In<T>);

impl<T: Copy> Descriptor<T> {
    pub(crate) fn given(self) -> bool {
        self.0.given()
    }

    pub(crate) fn get(self) -> Option<T> {
        self.0.get()
    }

    fn find(self, stype: u32) -> Option<Out<Header>> {
        // SAFETY: a descriptor starts so.
        search(unsafe { self.0.cast() }.get(), stype)
    }

    /// Whether a struct of type `stype` is chained to it.
    pub(crate) fn has(self, stype: u32) -> bool {
        self.find(stype).is_some()
    }

    /// The `U` that is chained to it.
    pub(crate) fn chained<U: Extension>(self) -> Option<U> {
        // SAFETY: its header says that it is a `U`.
        unsafe { self.find(U::STYPE)?.cast() }.get()
    }
}

impl Descriptor<ze_kernel_desc_t> {
    pub(crate) fn name(self) -> Option<String> {
        // SAFETY: the API says that it is a string.
        unsafe { Text::from_raw(self.get()?.pKernelName) }.get()
    }
}

/// An argument that is null or the first of some chained structs.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Chain(Out<Header>);

impl Chain {
    pub(crate) fn is_cooperative(self) -> bool {
        type Wish = ze_command_list_append_launch_kernel_param_cooperative_desc_t;
        // SAFETY: its header says that it is one.
        let wish = search(Some(Header { stype: 0, next: self.0 }), Wish::STYPE)
            .and_then(|it| unsafe { it.cast::<Wish>() }.get());
        wish.is_some_and(|it| it.isCooperative != 0)
    }
}

/// One of the inputs of a module, as its descriptor names it.
pub(crate) struct Input {
    pub size: usize,
    bytes: *const u8,
    constants: *const ze_module_constants_t,
}

impl Input {
    pub(crate) fn given(&self) -> bool {
        !self.bytes.is_null()
    }

    pub(crate) fn bytes(&self) -> Result<Vec<u8>, String> {
        if self.size > MAX_BYTES || !self.given() {
            return Err(format!("more than {} MiB", MAX_BYTES >> 20));
        }
        // SAFETY: the API says that so many bytes are there.
        Ok(unsafe { std::slice::from_raw_parts(self.bytes, self.size) }.to_vec())
    }

    pub(crate) fn parse(&self) -> Result<Unit, String> {
        // SAFETY: the API says that it is null or has so many ids and values, each of the size of its constant.
        let given = |id: u32, size: usize| unsafe {
            let all =
                self.constants.as_ref().filter(|it| !it.pConstantIds.is_null() && !it.pConstantValues.is_null())?;
            let at = (0..all.numConstants as usize).rfind(|&at| *all.pConstantIds.add(at) == id)?;
            let value = Some(all.pConstantValues.add(at).read().cast::<u8>()).filter(|it| !it.is_null())?;
            Some((0..size).rev().fold(0, |high, byte| high << 8 | u64::from(*value.add(byte))))
        };
        Unit::parse(&self.bytes()?, given)
    }
}

impl Descriptor<ze_module_desc_t> {
    /// Its own input, or those of the program that is chained to it.
    pub(crate) fn inputs(self) -> Vec<Input> {
        let Some(all) = self.chained::<ze_module_program_exp_desc_t>() else {
            return Vec::from_iter(self.get().map(|it| Input {
                size: it.inputSize,
                bytes: it.pInputModule,
                constants: it.pConstants,
            }));
        };
        let count = if all.inputSizes.is_null() || all.pInputModules.is_null() { 0 } else { all.count as usize };
        // SAFETY: the API says that each array has so many items. That of the constants may be null.
        let input = |at| unsafe {
            let constants = if all.pConstants.is_null() { std::ptr::null() } else { *all.pConstants.add(at) };
            Input { size: *all.inputSizes.add(at), bytes: *all.pInputModules.add(at), constants }
        };
        (0..count).map(input).collect()
    }
}

/// An argument that is null or a struct to fill in, which starts with a [`Header`].
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Properties<T>(Out<T>);

impl<T: Record> Properties<T> {
    pub(crate) fn given(&self) -> bool {
        self.0.given()
    }

    fn header(&self) -> Out<Header> {
        // SAFETY: a struct of properties starts so.
        unsafe { self.0.cast() }
    }

    /// The type that the caller has set.
    pub(crate) fn stype(&self) -> Option<u32> {
        self.header().get().map(|header| header.stype)
    }

    /// Stores `value`, and keeps the type and the chain that the caller has set.
    pub(crate) fn fill(&self, value: T) {
        // SAFETY: it starts with a header.
        let start = unsafe { self.0.cast::<MaybeUninit<[u8; size_of::<Header>()]>>() };
        if let Some(header) = start.get() {
            // SAFETY: the caller of the entry point vouches for one `T`.
            unsafe { value.store_fields(self.0.address().cast_mut()) };
            start.set(header);
        }
    }

    /// Fills the `U` that is chained to it, if there is one.
    pub(crate) fn fill_chained<U: Extension>(&self, value: U) {
        if let Some(found) = search(self.header().get(), U::STYPE) {
            // SAFETY: its header says that it is a `U`.
            Properties(unsafe { found.cast() }).fill(value);
        }
    }
}

/// An argument that is an array of [`Properties`].
#[repr(transparent)]
pub(crate) struct PropertiesArray<T>(OutArray<T>);

impl<T: Record> PropertiesArray<T> {
    /// As [`enumerate`].
    pub(crate) fn enumerate(self, count: Room, items: &[T]) {
        self.0.places(settle(count, items.len())).zip(items).for_each(|(out, &item)| Properties(out).fill(item));
    }
}

/// Tells the caller how many of `total` items it gets, and gives the count that it came with.
fn settle(count: Room, total: usize) -> Count {
    let (room, answer) = count.open();
    answer.set(if room.get() == 0 { total } else { room.items().min(total) } as u32);
    room
}

/// Answers a query that gives a count when asked for zero items, and otherwise as many items as there is room for.
pub(crate) fn enumerate<T: Copy>(count: Room, out: OutArray<T>, items: &[T]) {
    out.places(settle(count, items.len())).zip(items).for_each(|(out, &item)| out.set(item));
}

/// Answers a query for a string, whose size counts the final zero.
pub(crate) fn give_text(size: Room<usize>, out: OutArray<c_char, usize>, text: &str) {
    let ((room, answer), whole) = (size.open(), text.len() + 1);
    out.set_text(text, room);
    answer.set(if room.get() > 0 && out.given() { room.get().min(whole) } else { whole });
}

/// As much of `text` as fits in a field for a name.
pub(crate) fn name_field(text: &str) -> [c_char; 256] {
    let mut field = [0; 256];
    field[..255].iter_mut().zip(text.bytes()).for_each(|(slot, byte)| *slot = byte as c_char);
    field
}

/// An array of handles that came with a count.
#[derive(Clone, Debug, Default)]
pub(crate) struct Counted {
    pub items: Vec<u64>,
    count: u32,
}

impl Counted {
    pub(crate) fn read(count: Count, array: InArray<u64>) -> Self {
        Self { items: array.items(count).collect(), count: count.get() }
    }

    /// Validates the array as part of the call in progress.
    pub(crate) fn admit(&self, ze: &mut LevelZero) -> Outcome {
        ze.admit(calls::counted_list(self.items.len() == self.count as usize)).map(drop)
    }

    /// Validates it as an array of devices.
    pub(crate) fn admit_devices(&self, ze: &mut LevelZero) -> Outcome {
        self.admit(ze)?;
        self.items.iter().try_for_each(|&device| ze.admit(calls::listed_device(device)).map(drop))
    }
}
