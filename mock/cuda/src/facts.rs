//! The facts that the CUDA rules read. `vocabulary/cuda.yaml` says what each means.

use drygpu_mock::machine::{Allocation, Kind};

use crate::Cuda;
use crate::memory::{host_access, kind_of};
use crate::spec::{Facts, errors, health, memory, register_flags};
use crate::streams::PER_THREAD;

impl Cuda {
    #[inline]
    fn of_allocation<T: Default>(&self, address: u64, get: impl Fn(&Allocation) -> T) -> T {
        self.machine.memory.at(address).map(get).unwrap_or_default()
    }

    /// The health of a context that is not working.
    #[cold]
    fn ailment(&self, context: u64) -> u64 {
        let Some(state) = self.contexts.get(context) else {
            return if self.contexts.is_released(context) { health::DESTROYED } else { health::UNKNOWN };
        };
        match self.error_of(context, state) {
            _ if state.ended.is_some() => health::INACTIVE,
            errors::ILLEGAL_ADDRESS => health::ILLEGAL_ADDRESS,
            errors::MISALIGNED_ADDRESS => health::MISALIGNED_ADDRESS,
            errors::LAUNCH_FAILED => health::LAUNCH_FAILED,
            errors::ASSERT => health::ASSERT,
            errors::ILLEGAL_INSTRUCTION => health::ILLEGAL_INSTRUCTION,
            errors::INVALID_PC => health::INVALID_PC,
            errors::NOT_SUPPORTED => health::NOT_MODELLED,
            _ => health::LOST,
        }
    }

    #[cold]
    fn kind_outside_blocks(&self, ptr: u64) -> u64 {
        match ptr {
            0 => memory::NOTHING,
            _ if self.machine.memory.mapping(ptr).is_some() => memory::MAPPED,
            _ if self.machine.memory.was_freed(ptr) => memory::FREED,
            _ if self.machine.memory.is_device_address(ptr) => memory::UNMAPPED,
            _ => memory::PAGEABLE,
        }
    }
}

impl Facts for Cuda {
    fn initialized(&self) -> bool {
        !self.devices.is_empty()
    }
    fn forked(&self) -> bool {
        self.orphaned
    }
    fn in_callback(&self) -> bool {
        self.callbacks.running_on == Some(self.threads.id())
    }
    fn skip_kernels(&self) -> bool {
        self.skip_kernels
    }
    fn skip_unsupported_kernels(&self) -> bool {
        self.skip_unsupported_kernels
    }
    fn newest_ptx(&self) -> u64 {
        self.newest_ptx_version()
    }
    fn ended_with_context(&self, handle: u64) -> bool {
        let Self { streams, events, arrays, modules, objects, .. } = self;
        let by =
            streams.released_by(handle).or_else(|| events.released_by(handle)).or_else(|| arrays.released_by(handle));
        let by = by.or_else(|| modules.released_by(handle)).or_else(|| objects.released_by(handle));
        by.is_some_and(|call| call.name.contains("Ctx") || call.name == "cudaDeviceReset")
    }
    fn released(&self, handle: u64) -> bool {
        self.contexts.is_released(handle)
            || self.streams.is_released(handle)
            || self.events.is_released(handle)
            || self.pools.is_released(handle)
            || self.arrays.is_released(handle)
            || self.objects.is_released(handle)
            || self.modules.is_released(handle)
            || self.functions.is_released(handle)
            || self.libraries.is_released(handle)
            || self.kernels.is_released(handle)
            || self.links.is_released(handle)
            || self.graphs.is_released(handle)
            || self.virtual_memory.handles.is_released(handle)
    }

    fn device_count(&self) -> u64 {
        self.devices.len() as u64
    }
    fn has_attribute(&self, device: i64, number: u64) -> bool {
        self.attribute_of(device, number as u32).is_some()
    }
    fn attribute(&self, device: i64, number: u64) -> i64 {
        self.attribute_of(device, number as u32).unwrap_or(0).into()
    }
    fn capability(&self, device: i64) -> u64 {
        self.capability_of(device).into()
    }
    fn available(&self, device: i64) -> u64 {
        self.device(device).map_or(0, |device| self.machine.memory.room(Some(device.gpu)))
    }
    fn host_available(&self) -> u64 {
        self.machine.memory.room(None)
    }
    fn retains(&self, device: i64) -> u64 {
        self.device(device).map_or(0, |device| device.retains)
    }
    fn lost(&self, device: i64) -> bool {
        self.device(device).is_ok_and(|device| self.machine.is_lost(device.gpu))
    }
    fn can_access(&self, device: i64, peer: i64) -> bool {
        self.link(device, peer).is_some()
    }
    fn peer_limit(&self) -> u64 {
        self.machine.layout().peer_limit.map_or(u64::MAX, |limit| limit as u64)
    }

    fn current(&self) -> u64 {
        self.threads.current()
    }
    #[inline(always)]
    fn health(&self, context: u64) -> u64 {
        match self.contexts.get(context) {
            Some(state) if state.ended.is_none() && self.error_of(context, state) == 0 => health::WORKING,
            _ => self.ailment(context),
        }
    }
    fn is_primary(&self, context: u64) -> bool {
        self.contexts.get(context).is_some_and(|context| context.primary)
    }
    fn device_of(&self, context: u64) -> i64 {
        self.contexts.get(context).map_or(-1, |context| context.ordinal.into())
    }
    fn enabled(&self, context: u64, peer: u64) -> bool {
        self.machine.peers.is_enabled(context, peer)
    }
    fn other_peers(&self, context: u64, peer: u64) -> u64 {
        let own = self.contexts.handles_where(|other| i64::from(other.ordinal) == self.device_of(context));
        let devices = own.into_iter().flat_map(|own| self.machine.peers.of(own)).map(|other| self.device_of(other));
        devices.filter(|&device| device != self.device_of(peer)).collect::<std::collections::BTreeSet<_>>().len() as u64
    }

    #[inline]
    fn stream_context(&self, stream: u64) -> u64 {
        if stream <= PER_THREAD {
            self.threads.current()
        } else {
            self.streams.get(stream).map_or(0, |stream| stream.context)
        }
    }
    #[inline]
    fn event_context(&self, event: u64) -> u64 {
        self.events.get(event).map_or(0, |event| event.context)
    }
    fn flags_of(&self, event: u64) -> u64 {
        self.events.get(event).map_or(0, |event| event.flags.into())
    }
    fn recorded(&self, event: u64) -> bool {
        self.events.get(event).is_some_and(|event| event.record.is_some()) || self.captures.events.contains_key(&event)
    }
    fn is_capturing(&self, stream: u64) -> bool {
        self.is_being_captured(stream)
    }
    fn module_context(&self, module: u64) -> u64 {
        self.modules.get(module).map_or(0, |module| module.context)
    }
    fn function_context(&self, function: u64) -> u64 {
        self.functions.get(function).map_or(0, |function| function.context)
    }
    fn is_of_library(&self, module: u64) -> bool {
        self.modules.get(module).is_some_and(|module| module.library != 0)
    }
    fn is_library(&self, handle: u64) -> bool {
        self.libraries.is_live(handle)
    }
    fn is_kernel(&self, handle: u64) -> bool {
        self.kernels.is_live(handle)
    }
    fn is_link(&self, handle: u64) -> bool {
        self.links.is_live(handle)
    }
    fn is_complete(&self, link: u64) -> bool {
        self.links.get(link).is_some_and(|link| link.output.is_some())
    }
    fn kernel_attribute(&self, kernel: u64, device: i64, number: u64) -> i64 {
        self.about(kernel, device).map_or(0, |it| it.attribute(number))
    }
    fn parameters(&self, kernel: u64) -> u64 {
        self.about(kernel, 0).map_or(0, |it| it.kernel().parameters.len() as u64)
    }
    fn parameter_bytes(&self, kernel: u64) -> u64 {
        self.about(kernel, 0).map_or(0, |it| it.parameter_bytes())
    }
    fn declared_threads(&self, kernel: u64) -> u64 {
        self.about(kernel, 0).map_or(0, |it| it.kernel().max_threads.unwrap_or(u32::MAX).into())
    }
    fn required_block(&self, kernel: u64, axis: u64) -> u64 {
        self.about(kernel, 0)
            .and_then(|it| it.kernel().required_block?.get(axis as usize).copied())
            .map_or(0, u64::from)
    }
    fn resident(&self, kernel: u64, threads: u64, shared: u64) -> u64 {
        let context = self.context_of_call();
        self.about(self.known_function(kernel, context), self.device_of(context))
            .map_or(0, |it| it.resident_blocks(threads, shared))
    }
    fn array_extent(&self, array: u64, axis: u64) -> u64 {
        self.arrays.get(array).and_then(|array| array.whole.extent.get(axis as usize).copied()).unwrap_or(0)
    }
    fn element_size(&self, array: u64) -> u64 {
        self.arrays.get(array).map_or(0, |array| array.element_size())
    }
    fn pool_device(&self, pool: u64) -> i64 {
        self.pools.get(pool).map_or(-1, |pool| pool.ordinal.into())
    }
    fn is_default_pool(&self, pool: u64) -> bool {
        self.pools.get(pool).is_some_and(|pool| pool.is_default)
    }
    fn is_host_pool(&self, pool: u64) -> bool {
        self.pools.get(pool).is_some_and(|pool| pool.is_on_host())
    }
    fn is_managed_pool(&self, pool: u64) -> bool {
        self.pools.get(pool).is_some_and(|pool| pool.is_managed)
    }
    fn pool_place(&self, pool: u64) -> u64 {
        self.pools.get(pool).map_or(0, |pool| pool.place)
    }
    fn is_pooled(&self, ptr: u64) -> bool {
        self.machine.memory.at(ptr).is_some_and(|it| it.flags & crate::memory::POOLED != 0)
    }
    fn pool_room(&self, pool: u64) -> u64 {
        self.pools.get(pool).map_or(u64::MAX, |pool| pool.room())
    }
    fn chosen_pool(&self, device: i64) -> u64 {
        self.device(device).map_or(0, |device| device.pool)
    }

    #[inline(always)]
    fn kind(&self, ptr: u64) -> u64 {
        match self.machine.memory.at(ptr) {
            Some(allocation) => kind_of(allocation),
            None if self.machine.memory.is_known_foreign(ptr) => memory::PAGEABLE,
            None => self.kind_outside_blocks(ptr),
        }
    }
    #[inline]
    fn base(&self, ptr: u64) -> u64 {
        match self.machine.memory.at(ptr) {
            Some(allocation) => allocation.base,
            None => self.machine.memory.mapping(ptr).map_or(0, |it| it.addresses.start),
        }
    }
    #[inline]
    fn room(&self, ptr: u64) -> u64 {
        match self.machine.memory.at(ptr) {
            Some(allocation) => allocation.end() - ptr,
            None if self.machine.memory.is_known_foreign(ptr) => 0,
            None => self.mapped_room(ptr),
        }
    }
    #[inline]
    fn read_only(&self, ptr: u64) -> bool {
        self.of_allocation(ptr, |allocation| {
            allocation.kind == Kind::Registered && allocation.flags & register_flags::READ_ONLY != 0
        })
    }
    fn host_pointer(&self, ptr: u64) -> u64 {
        self.machine.memory.both_addresses(ptr).0
    }
    fn in_use(&self, ptr: u64) -> bool {
        self.machine.memory.find(ptr).is_some_and(|allocation| self.machine.is_in_use(allocation))
    }
    fn reachable(&self, context: u64, ptr: u64) -> bool {
        let device = self.device_of(context);
        self.machine.memory.mapping(ptr).is_some()
            || self.of_allocation(ptr, |allocation| {
                let is_guest =
                    self.pools.get(allocation.owner).is_some_and(|pool| pool.guests.contains(&(device as i32)));
                allocation.kind != Kind::Device
                    || i64::from(self.ordinal_of(allocation)) == device
                    || is_guest
                    || self.enabled(context, allocation.owner)
            })
    }
    fn first_overlap(&self, ptr: u64, size: u64) -> u64 {
        self.machine.memory.first_overlap(ptr, size).map_or(0, |allocation| allocation.base)
    }
    fn reserved(&self, ptr: u64, size: u64) -> bool {
        self.machine.memory.is_reserved(ptr, size)
    }
    fn ends_in_host_memory(&self, ptr: u64, size: u64) -> bool {
        ptr.checked_add(size.saturating_sub(1)).is_some_and(|last| drygpu_mock::driver::host_allows(last, 1, false))
    }
    fn host_access(&self, ptr: u64, size: u64) -> u64 {
        host_access(ptr, size)
    }
}
