//! A user's own device code, and the shape of its launches.

/// What [`module_load`](super::Adapter::module_load) takes.
#[derive(Clone, Copy, Debug)]
pub struct DeviceCode<'a>(Language<'a>);

#[derive(Clone, Copy, Debug)]
enum Language<'a> {
    Ptx(&'a str),
    Spirv(&'a [u8]),
}

impl<'a> DeviceCode<'a> {
    /// The text of a PTX module.
    ///
    /// # Safety
    ///
    /// A real GPU checks nothing, and may reach the process's own memory. So wherever its kernels are launched on
    /// hardware, they must touch only the adapter's allocations. On the mock any text is safe.
    #[allow(unsafe_code)]
    pub const unsafe fn ptx(text: &'a str) -> Self {
        Self(Language::Ptx(text))
    }

    /// A SPIR-V module with the `Kernel` capability, as OpenCL and SYCL compilers make it.
    ///
    /// # Safety
    ///
    /// As for [`ptx`](Self::ptx). Level Zero does not tell the size of a parameter, so on hardware each argument of a
    /// launch must have the right one.
    #[allow(unsafe_code)]
    pub const unsafe fn spirv(bytes: &'a [u8]) -> Self {
        Self(Language::Spirv(bytes))
    }

    /// Its text, if it is PTX.
    pub const fn as_ptx(self) -> Option<&'a str> {
        if let Language::Ptx(text) = self.0 { Some(text) } else { None }
    }

    /// Its bytes, if it is SPIR-V.
    pub const fn as_spirv(self) -> Option<&'a [u8]> {
        if let Language::Spirv(bytes) = self.0 { Some(bytes) } else { None }
    }
}

/// The threads of a launch.
///
/// ```
/// # use drygpu_spec::Grid;
/// assert_eq!(Grid::new([8, 1, 1], [256, 1, 1]).with_shared(1024).shared, 1024);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Grid {
    /// The blocks along each axis.
    pub blocks: [u32; 3],
    /// The threads of one block along each axis.
    pub threads: [u32; 3],
    /// The bytes of shared memory that each block gets beyond what its kernel declares. A SPIR-V kernel gets them
    /// through its last parameter, a pointer to local memory for which no argument is given.
    pub shared: u32,
}

impl Grid {
    /// With no extra shared memory.
    pub const fn new(blocks: [u32; 3], threads: [u32; 3]) -> Self {
        Self { blocks, threads, shared: 0 }
    }

    /// With so many bytes of extra shared memory.
    pub const fn with_shared(self, shared: u32) -> Self {
        Self { shared, ..self }
    }
}
