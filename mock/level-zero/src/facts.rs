//! The facts that the Level Zero rules read. `vocabulary/level-zero.yaml` says what each means.

use drygpu_mock::Gpu;
use drygpu_mock::driver::host_allows;
use drygpu_mock::machine::{Allocation, Handles, Kind};

use crate::LevelZero;
use crate::device::properties::{
    COPY_GROUP, LARGEST_GROUP, LOCAL_MEMORY, LONGEST_PATTERN, QUEUE_GROUPS, QUEUES, RESIDENT_GROUPS,
};
use crate::events::Signal;
use crate::spec::{Facts, host_flags, image_type, memory, object};
use crate::tables::LATEST;

/// The version that brought the default context.
const DEFAULT_CONTEXT: u64 = 14;

#[inline]
fn status<T>(table: &Handles<T>, handle: u64, kind: u64) -> Option<u64> {
    if table.is_released(handle) { Some(object::RELEASED) } else { table.is_live(handle).then_some(kind) }
}

impl LevelZero {
    #[inline]
    fn of_allocation<T: Default>(&self, address: u64, get: impl Fn(&Allocation) -> T) -> T {
        self.holder(address).map(|id| get(&self.machine.memory[id])).unwrap_or_default()
    }

    fn all_gpus(&self, test: fn(&Gpu) -> bool) -> bool {
        self.roots.iter().all(|&root| self.gpu(root).is_some_and(test))
    }
}

impl Facts for LevelZero {
    fn skip_unsupported_kernels(&self) -> bool {
        self.skip_unsupported_kernels
    }

    fn limit_page(&self) -> u64 {
        crate::memory::DEVICE_PAGE
    }

    fn limit_local_memory(&self) -> u64 {
        LOCAL_MEMORY.into()
    }

    fn limit_resident_groups(&self) -> u64 {
        RESIDENT_GROUPS.into()
    }

    #[inline]
    fn outlives_context(&self, handle: u64) -> bool {
        !self.abandoned.is_empty() && self.abandoned.contains_key(&self.context_of(handle))
    }

    fn is_forgiven(&self, handle: u64) -> bool {
        self.orphans.contains(&handle) || self.abandoned.get(&self.context_of(handle)).is_some_and(|it| it.is_forgiven)
    }

    fn maps_for(&self, context: u64, device: u64) -> bool {
        self.first_gpu(context) == self.devices.get(device).map(|it| it.gpu)
    }

    fn immediate(&self, list: u64) -> bool {
        self.lists.get(list).is_some_and(|it| it.recording.is_none())
    }

    fn closed(&self, list: u64) -> bool {
        self.lists.get(list).and_then(|it| it.recording.as_ref()).is_some_and(|it| it.is_closed)
    }

    fn copy_only(&self, handle: u64) -> bool {
        self.runner(handle).is_ok_and(|it| it.engine.ordinal == COPY_GROUP)
    }

    fn queue_of(&self, fence: u64) -> u64 {
        self.fences.get(fence).map_or(0, |it| it.queue)
    }

    fn is_converted(&self, event: u64) -> bool {
        self.events.get(event).is_some_and(|it| it.converted == Some(true))
    }

    fn has_imports(&self, module: u64) -> bool {
        self.modules.get(module).is_some_and(|it| !it.missing.is_empty())
    }

    fn has_source(&self, module: u64) -> bool {
        self.modules.get(module).is_some_and(|it| !it.units.is_empty())
    }

    fn can_run(&self, kernel: u64) -> bool {
        self.kernels.get(kernel).is_some_and(|it| it.code.is_ok())
    }

    fn local_memory(&self, kernel: u64) -> u64 {
        self.kernels.get(kernel).map_or(0, |it| it.local_memory())
    }

    fn largest_group(&self, kernel: u64) -> u64 {
        self.kernels.get(kernel).map_or(0, |it| it.largest_group.into())
    }

    fn required_side(&self, kernel: u64, axis: u64) -> u64 {
        self.kernels.get(kernel).and_then(|it| it.required_group?.get(axis as usize).copied()).map_or(0, u64::from)
    }

    fn physical_size(&self, physical: u64) -> u64 {
        self.physical.get(physical).map_or(0, |it| self.machine.memory[it.allocation].size)
    }

    fn reserved_room(&self, ptr: u64) -> u64 {
        self.machine.memory.reservation(ptr).map_or(0, |it| it.addresses.end - ptr)
    }

    fn starts_reservation(&self, ptr: u64) -> bool {
        self.reservations.contains_key(&ptr)
    }

    fn has_mapping(&self, ptr: u64, size: u64) -> bool {
        self.machine.memory.mappings_in(ptr, size).next().is_some()
    }

    fn cuts_mapping(&self, ptr: u64, size: u64) -> bool {
        let end = ptr.saturating_add(size);
        self.machine.memory.mappings_in(ptr, size).any(|it| it.addresses.start < ptr || it.addresses.end > end)
    }

    fn mapping_in_use(&self, ptr: u64, size: u64) -> bool {
        self.machine.is_mapped_in_use(ptr, size)
    }

    fn is_opened(&self, ptr: u64) -> bool {
        self.machine.is_opened(ptr)
    }

    fn initialized(&self) -> bool {
        self.initialized
    }
    fn minor_version(&self) -> u64 {
        // A machine of another vendor, or of none, has no version of this API.
        match self.machine.layout().driver_version {
            (1, minor @ 1..) => u64::from(minor).min(LATEST.into()),
            _ => LATEST.into(),
        }
    }
    fn has_default_context(&self) -> bool {
        self.machine.layout().default_context && self.minor_version() >= DEFAULT_CONTEXT
    }
    fn maps_system_memory(&self) -> bool {
        self.all_gpus(|gpu| gpu.host_registration)
    }
    fn maps_read_only(&self) -> bool {
        self.all_gpus(|gpu| gpu.read_only_registration)
    }
    fn skip_kernels(&self) -> bool {
        self.skip_kernels
    }
    fn device_count(&self) -> u64 {
        self.roots.len() as u64
    }
    fn host_page_size(&self) -> u64 {
        self.machine.layout().page_size
    }
    fn host_available(&self) -> u64 {
        self.machine.memory.room(None)
    }
    fn limit_queue_groups(&self) -> u64 {
        QUEUE_GROUPS as u64
    }
    fn limit_queues(&self) -> u64 {
        QUEUES.into()
    }
    fn limit_pattern(&self) -> u64 {
        LONGEST_PATTERN as u64
    }
    fn limit_group(&self) -> u64 {
        LARGEST_GROUP.into()
    }
    fn longest_side(&self, kind: u64) -> u64 {
        if kind == image_type::VOLUME { 2048 } else { 16384 }
    }

    fn object(&self, handle: u64) -> u64 {
        if self.outlives_context(handle) {
            return object::RELEASED;
        }
        status(&self.lists, handle, object::COMMAND_LIST)
            .or_else(|| status(&self.events, handle, object::EVENT))
            .or_else(|| status(&self.contexts, handle, object::CONTEXT))
            .or_else(|| status(&self.devices, handle, object::DEVICE))
            .or_else(|| status(&self.kernels, handle, object::KERNEL))
            .or_else(|| status(&self.pools, handle, object::POOL))
            .or_else(|| status(&self.images, handle, object::IMAGE))
            .or_else(|| status(&self.modules, handle, object::MODULE))
            .or_else(|| status(&self.logs, handle, object::BUILD_LOG))
            .or_else(|| status(&self.queues, handle, object::COMMAND_QUEUE))
            .or_else(|| status(&self.fences, handle, object::FENCE))
            .or_else(|| status(&self.physical, handle, object::PHYSICAL))
            .or_else(|| status(&self.samplers, handle, object::SAMPLER))
            .or_else(|| status(&self.vertices, handle, object::VERTEX))
            .or_else(|| status(&self.edges, handle, object::EDGE))
            .or_else(|| status(&self.drivers, handle, object::DRIVER))
            .unwrap_or(object::NONE)
    }
    fn context_of(&self, handle: u64) -> u64 {
        (self.runner(handle).ok().map(|list| list.context))
            .or_else(|| self.fences.get(handle).map(|fence| fence.context))
            .or_else(|| self.events.get(handle).map(|event| event.context))
            .or_else(|| self.kernels.get(handle).map(|kernel| kernel.context))
            .or_else(|| self.images.get(handle).map(|image| image.context))
            .or_else(|| self.pools.get(handle).map(|pool| pool.context))
            .or_else(|| self.modules.get(handle).map(|module| module.context))
            .or_else(|| self.samplers.get(handle).map(|sampler| sampler.context))
            .unwrap_or(0)
    }
    fn device_of(&self, handle: u64) -> u64 {
        let signaller = |signal| if let Signal::By(_, device) = signal { device } else { 0 };
        (self.runner(handle).ok().map(|list| list.device))
            .or_else(|| self.events.get(handle).map(|event| signaller(event.signal_for(0, &self.machine))))
            .or_else(|| self.kernels.get(handle).map(|kernel| kernel.device))
            .or_else(|| self.images.get(handle).map(|image| image.device))
            .or_else(|| self.modules.get(handle).map(|module| module.device))
            .unwrap_or(0)
    }
    fn busy(&self, handle: u64) -> bool {
        let machine = &self.machine;
        self.runner(handle).is_ok_and(|list| list.tails(machine).into_iter().any(|tail| !machine.is_awaited(tail)))
            || self
                .fences
                .get(handle)
                .is_some_and(|it| matches!(it.signal, Signal::By(point, _) if !machine.is_awaited(point)))
            || self.events.get(handle).is_some_and(|event| event.is_busy(machine))
            || self.images.get(handle).is_some_and(|image| machine.is_in_use(image.allocation))
    }

    fn root(&self, device: u64) -> u64 {
        self.devices.get(device).map_or(0, |state| if state.parent == 0 { device } else { state.parent })
    }
    fn lost(&self, device: u64) -> bool {
        self.devices.get(device).is_some_and(|device| self.machine.is_lost(device.gpu))
    }
    fn linked(&self, device: u64, peer: u64) -> bool {
        self.has_link(device, peer, |_| true)
    }
    fn can_access(&self, device: u64, peer: u64) -> bool {
        self.has_link(device, peer, |link| link.access)
    }
    fn host_largest(&self) -> u64 {
        self.roots.first().map_or(0, |&device| self.largest_allocation(device))
    }
    fn largest_allocation(&self, device: u64) -> u64 {
        self.devices.get(device).map_or(0, |device| device.memory)
    }
    fn available(&self, device: u64) -> u64 {
        self.devices.get(device).map_or(0, |device| self.machine.memory.room(Some(device.gpu)))
    }
    fn has_shared_memory(&self, device: u64) -> bool {
        self.gpu(device).is_some_and(|gpu| gpu.shared_memory)
    }
    fn has_images(&self, device: u64) -> bool {
        self.gpu(device).is_some_and(|gpu| gpu.images)
    }

    fn is_default(&self, context: u64) -> bool {
        context != 0 && context == self.default_context
    }
    fn covers(&self, context: u64, device: u64) -> bool {
        let has = |wanted| self.contexts.get(context).is_some_and(|context| context.devices.contains(&wanted));
        has(device) || has(self.root(device))
    }
    fn in_order(&self, list: u64) -> bool {
        self.lists.get(list).is_some_and(|list| list.in_order)
    }
    fn capacity(&self, pool: u64) -> u64 {
        self.pools.get(pool).map_or(0, |pool| pool.capacity)
    }
    fn event_at(&self, pool: u64, index: u64) -> u64 {
        self.pools.get(pool).and_then(|pool| pool.events.get(&index).copied()).unwrap_or(0)
    }
    fn is_counter(&self, event: u64) -> bool {
        self.events.get(event).is_some_and(|event| event.counter_based)
    }
    fn extent(&self, image: u64, axis: u64) -> u64 {
        self.images.get(image).and_then(|image| image.extent.get(axis as usize).copied()).unwrap_or(0)
    }
    fn same_format(&self, image: u64, other: u64) -> bool {
        self.images.get(image).zip(self.images.get(other)).is_some_and(|(image, other)| image.format == other.format)
    }
    fn built_in(&self, kernel: u64) -> bool {
        self.kernels.get(kernel).is_some_and(|kernel| kernel.built_in.is_some())
    }
    fn arity(&self, kernel: u64) -> u64 {
        self.kernels.get(kernel).map_or(0, |kernel| kernel.arity())
    }
    fn argument_size(&self, kernel: u64, index: u64) -> u64 {
        self.kernels.get(kernel).map_or(0, |kernel| kernel.argument_size(index as usize))
    }

    fn kind(&self, ptr: u64) -> u64 {
        match self.of_allocation(ptr, |allocation| Some(allocation.kind)) {
            Some(Kind::Device) => memory::DEVICE,
            Some(Kind::Host) => memory::HOST,
            Some(Kind::Shared) => memory::SHARED,
            Some(Kind::Registered) => memory::IMPORTED,
            None if ptr == 0 => memory::NOTHING,
            None if self.machine.memory.was_freed(ptr) => memory::FREED,
            None if self.machine.memory.is_device_address(ptr) => memory::UNMAPPED,
            None => memory::PAGEABLE,
        }
    }
    fn base(&self, ptr: u64) -> u64 {
        self.of_allocation(ptr, |allocation| allocation.base)
    }
    fn room(&self, ptr: u64) -> u64 {
        self.machine.memory.at(ptr).map_or_else(|| self.mapped_bytes(ptr), |allocation| allocation.end() - ptr)
    }
    fn owner(&self, ptr: u64) -> u64 {
        self.of_allocation(ptr, |allocation| allocation.owner)
    }
    fn home(&self, ptr: u64) -> u64 {
        self.of_allocation(ptr, |allocation| allocation.device.map_or(0, |_| allocation.flags))
    }
    fn read_only(&self, ptr: u64) -> bool {
        let memory = &self.machine.memory;
        memory.mapping(ptr).is_some() && memory.rights(ptr, 0) != drygpu_mock::machine::Rights::ReadWrite
            || self.of_allocation(ptr, |allocation| {
                allocation.device.is_none() && allocation.flags & host_flags::READ_ONLY != 0
            })
    }
    fn in_use(&self, ptr: u64) -> bool {
        self.holder(ptr).is_some_and(|allocation| self.machine.is_in_use(allocation))
    }
    fn first_overlap(&self, ptr: u64, size: u64) -> u64 {
        self.machine.memory.first_overlap(ptr, size).map_or(0, |allocation| allocation.base)
    }
    fn reserved(&self, ptr: u64, size: u64) -> bool {
        self.machine.memory.is_reserved(ptr, size)
    }
    fn host_allows(&self, ptr: u64, size: u64, write: bool) -> bool {
        host_allows(ptr, size, write)
    }
}
