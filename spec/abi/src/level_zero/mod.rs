//! The Level Zero core API. Extension names are in [`extensions`].
#![allow(missing_docs, non_camel_case_types, non_snake_case)]

crate::declare::topics! {
    /// A driver's or the loader's functions, by topic. One that it lacks is `None`.
    ///
    /// ```
    /// // SAFETY: null is always a valid answer.
    /// let table = unsafe { drygpu_abi::level_zero::Functions::from_lookup(|_| std::ptr::null()) };
    /// assert!(table.driver.zeInit.is_none());
    /// ```
    Functions -> u64;
    error: ErrorFunctions,
    driver: DriverFunctions,
    default_context: DefaultContextFunctions,
    device: DeviceFunctions,
    context: ContextFunctions,
    list: ListFunctions,
    event: EventFunctions,
    memory: MemoryFunctions,
    virtual_memory: VirtualMemoryFunctions,
    image: ImageFunctions,
    copy: CopyFunctions,
    kernel: KernelFunctions,
    sampler: SamplerFunctions,
    fabric: FabricFunctions,
}

/// The names under which a driver lists its extensions.
pub mod extensions {
    pub const COUNTER_BASED_EVENTS: &str = "ZE_experimental_event_pool_counter_based";
    pub const DDI_HANDLES: &str = "ZE_extension_driver_ddi_handles";
    pub const DEVICE_IP_VERSION: &str = "ZE_extension_device_ip_version";
    pub const APPEND_LISTS: &str = "ZE_experimental_immediate_command_list_append";
    pub const FABRIC: &str = "ZE_experimental_fabric";
    pub const IMAGE_ALLOCATION: &str = "ZE_extension_image_query_alloc_properties";
    pub const IMAGE_MEMORY: &str = "ZE_experimental_image_memory_properties";
    pub const FLOAT_ATOMICS: &str = "ZE_extension_float_atomics";
    pub const GLOBAL_OFFSET: &str = "ZE_experimental_global_offset";
    pub const LINK_ONCE: &str = "ZE_extension_linkonce_odr";
    pub const MODULE_PROGRAM: &str = "ZE_experimental_module_program";
    pub const RELAXED_LIMITS: &str = "ZE_experimental_relaxed_allocation_limits";
    pub const SUB_GROUPS: &str = "ZE_extension_subgroups";
    pub const IMAGE_COPY: &str = "ZE_extension_image_copy";
    pub const MEMORY_FREE_POLICIES: &str = "ZE_extension_memory_free_policies";
    /// Only drygpu's simulated driver lists this one, so that a report can tell it from hardware.
    pub const SIMULATED: &str = "ZE_drygpu_simulated";
    pub const SYSTEM_MEMORY_MAPPING: &str = "ZE_extension_external_memmap_sysmem";
}

/// The number of an API or extension version.
///
/// ```
/// use drygpu_abi::level_zero::{ZE_API_VERSION_1_14, version};
/// assert_eq!(version(1, 14), ZE_API_VERSION_1_14);
/// ```
pub const fn version(major: u16, minor: u16) -> u32 {
    (major as u32) << 16 | minor as u32
}
