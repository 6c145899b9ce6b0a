//! Unified Runtime, as intel-sycl-rt 2026.1.2 and 2026.2.1 ship it. Its ABI is not stable, and neither is this module.
//!
//! A union is declared as a struct of its largest member.
#![allow(missing_docs, non_camel_case_types, non_snake_case)]

crate::declare::topics! {
    /// A runtime's functions, by topic. One that the runtime lacks is `None`.
    Functions -> ur_result_t;
    loader: LoaderFunctions,
    platform: PlatformFunctions,
    queue: QueueFunctions,
    usm: UsmFunctions,
    register: RegisterFunctions,
    memory: MemoryFunctions,
    kernel: KernelFunctions,
}

/// What the header of a release declares. Registering host memory came with 2026.2.1.
pub fn declarations_of(has_registration: bool) -> impl Iterator<Item = &'static crate::Declaration> {
    let absent = if has_registration { &[] } else { register::DECLARATIONS };
    declarations().filter(move |declaration| !absent.contains(declaration))
}
