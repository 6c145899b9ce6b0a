//! What a face says of a launch of device code.

use std::collections::BTreeMap;
use std::sync::Arc;

use drygpu_kernel::ir::Object;

use super::DeviceKernel;

/// A kernel, and what its launch needs to know of the device and the context.
#[derive(Clone, Debug)]
pub struct DeviceLaunch {
    /// The kernel.
    pub kernel: DeviceKernel,
    /// The lanes of a warp or a sub-group.
    pub lanes: u32,
    /// The device's multiprocessors.
    pub multiprocessors: u32,
    /// The most blocks of this launch that the device holds at once.
    pub resident: u32,
    /// The bytes of the heap from which kernels allocate.
    pub heap: u64,
    /// The values that the front end reads as the launch's environment.
    pub environment: Vec<u64>,
    /// The textures and surfaces that it can use.
    pub objects: Objects,
}

/// What [`Thread::object`](drygpu_kernel::ir::Thread::object) gives, by handle.
pub type Objects = Option<Arc<BTreeMap<u64, Object>>>;

impl DeviceLaunch {
    /// On warps of 32, with room for 1,024 blocks and a heap of 8 MiB.
    pub fn new(kernel: DeviceKernel) -> Self {
        Self {
            kernel,
            lanes: 32,
            multiprocessors: 1,
            resident: 1024,
            heap: 8 << 20,
            environment: Vec::new(),
            objects: None,
        }
    }
}
