//! Flag arguments. `from_bits_retain` makes the unknown bits that adapters must refuse.

bitflags::bitflags! {
    /// Properties of a context.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct ContextFlags: u32 {
        /// Unified Runtime's one placeholder flag. It is accepted and changes nothing.
        const RESERVED = 1;
    }

    /// Hints for a queue. None changes what its commands compute.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct QueueFlags: u32 {
        /// Yield to other queues.
        const PRIORITY_LOW = 1;
        /// Go before other queues.
        const PRIORITY_HIGH = 2;
        /// Hand commands to the device in batches.
        const BATCHED = 4;
        /// Hand each command to the device at once.
        const IMMEDIATE = 8;
    }

    /// How kernels may use a buffer or an image, and how it starts.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct MemoryFlags: u32 {
        /// Kernels read and write it. This is also what no access flag means.
        const READ_WRITE = 1;
        /// Kernels only write it.
        const WRITE_ONLY = 2;
        /// Kernels only read it.
        const READ_ONLY = 4;
        /// It starts as a copy of the data given at creation.
        const COPY_DATA = 8;
    }

    /// What the host does with a mapping.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct MapFlags: u32 {
        /// The host reads it.
        const READ = 1;
        /// The host changes some of it; the rest keeps its value.
        const WRITE = 2;
        /// The host replaces all of it, so nothing is fetched.
        const WRITE_INVALIDATE = 4;
    }

    /// How devices may use registered host memory.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct RegisterFlags: u32 {
        /// Devices only read it. Required if the host cannot write it.
        const READ_ONLY = 1;
    }
}
