//! The CUDA driver API. A function has the name of its symbol, version suffix included.
#![allow(missing_docs, non_camel_case_types, non_snake_case)]

crate::declare::topics! {
    /// A driver's functions, by topic. One that the driver lacks is `None`.
    ///
    /// ```
    /// // SAFETY: null is always a valid answer.
    /// let table = unsafe { drygpu_abi::cuda::Functions::from_lookup(|_| std::ptr::null()) };
    /// assert!(table.device.cuInit.is_none());
    /// ```
    Functions -> CUresult;
    error: ErrorFunctions,
    device: DeviceFunctions,
    context: ContextFunctions,
    stream: StreamFunctions,
    memory: MemoryFunctions,
    pool: PoolFunctions,
    array: ArrayFunctions,
    texture: TextureFunctions,
    copy: CopyFunctions,
    batch: BatchFunctions,
    virtual_memory: VirtualMemoryFunctions,
    ipc: IpcFunctions,
    graph: GraphFunctions,
    node: NodeFunctions,
    kernel: KernelFunctions,
}
