//! The kernels and variables that nvcc's code registers, and their launches.
//!
//! Each fatbin becomes a library of the driver's when it is first needed.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::{Mutex, MutexGuard, PoisonError};

use drygpu_abi::cuda::{CUlaunchConfig, CUstream};

use crate::call::{Call, MISSING_CONFIGURATION, Status, load, output, store};
use crate::copies::{BY_ADDRESS, TO_DEVICE, TO_HOST};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Kernel,
    Variable,
    /// Its key is the address of the host's pointer to it.
    Managed,
}

#[derive(Clone, Copy)]
struct Item {
    kind: Kind,
    fatbin: u64,
    /// The address of its name in the fatbin's code.
    name: u64,
    /// The driver's kernel or the managed address, once that is known.
    found: u64,
}

struct Registry {
    /// The library of each fatbin that has been loaded.
    libraries: BTreeMap<u64, u64>,
    /// By the address that stands for it on the host.
    items: BTreeMap<u64, Item>,
}

fn registry() -> MutexGuard<'static, Registry> {
    static REGISTRY: Mutex<Registry> = Mutex::new(Registry { libraries: BTreeMap::new(), items: BTreeMap::new() });
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `dim3`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Dim(u32, u32, u32);

/// `cudaLaunchConfig_t`.
#[repr(C)]
struct Config {
    grid: Dim,
    block: Dim,
    shared: u64,
    stream: u64,
    attributes: u64,
    count: u32,
}

thread_local! {
    /// What `<<<...>>>` has given to the launches whose arguments are being evaluated.
    static CONFIGURATIONS: RefCell<Vec<(Dim, Dim, u64, u64)>> = const { RefCell::new(Vec::new()) };
}

/// The fatbin's address serves as its handle.
extern "C" fn register_fatbin(fatbin: u64) -> u64 {
    fatbin
}

extern "C" fn end_of_fatbin() {}

extern "C" fn unregister_fatbin(fatbin: u64) {
    let mut registry = registry();
    registry.libraries.remove(&fatbin);
    registry.items.retain(|_, item| item.fatbin != fatbin);
}

extern "C" fn register<const KIND: usize>(fatbin: u64, host: u64, _: u64, name: u64) {
    let kind = [Kind::Kernel, Kind::Variable, Kind::Managed][KIND];
    // A template's kernel is registered by each file that uses it.
    registry().items.entry(host).or_insert(Item { kind, fatbin, name, found: 0 });
}

/// Sets the host's pointers to a fatbin's managed variables.
extern "C" fn start_module(fatbin: u64) -> bool {
    let set = |call: &Call| {
        let mut registry = registry();
        let library = call.need_context().and_then(|()| registry.library(call, fatbin))?;
        for (&host, item) in registry.items.iter_mut().filter(|(_, it)| it.fatbin == fatbin && it.kind == Kind::Managed)
        {
            // SAFETY: nvcc's code has registered the name and the pointer.
            unsafe {
                item.found = output(|out| driver!(call, cuLibraryGetManaged(out, 0, library, item.name)))?;
                store(host, item.found)?;
            }
        }
        Ok(())
    };
    Call::run("__cudaInitModule", false, set) == 0
}

extern "C" fn push_configuration(grid: Dim, block: Dim, shared: u64, stream: u64) -> u32 {
    CONFIGURATIONS
        .try_with(|all| all.borrow_mut().push((grid, block, shared, stream)))
        .map_or(MISSING_CONFIGURATION, |()| 0)
}

unsafe extern "C" fn pop_configuration(grid: *mut Dim, block: *mut Dim, shared: *mut u64, stream: *mut u64) -> u32 {
    let Ok(Some(top)) = CONFIGURATIONS.try_with(|all| all.borrow_mut().pop()) else { return MISSING_CONFIGURATION };
    // SAFETY: nvcc's code passes its own variables.
    unsafe { (*grid, *block, *shared, *stream) = top };
    0
}

/// The host's address serves as the handle, so that an error comes with the launch.
unsafe extern "C" fn get_kernel(out: *mut u64, host: u64) -> u32 {
    // SAFETY: nvcc's code passes its own variable.
    unsafe { *out = host };
    0
}

pub(crate) fn registration(name: &str) -> Option<*const c_void> {
    Some(match name {
        "__cudaRegisterFatBinary" => register_fatbin as _,
        "__cudaRegisterFatBinaryEnd" => end_of_fatbin as _,
        "__cudaUnregisterFatBinary" => unregister_fatbin as _,
        "__cudaRegisterFunction" => register::<0> as _,
        "__cudaRegisterVar" => register::<1> as _,
        "__cudaRegisterManagedVar" => register::<2> as _,
        "__cudaInitModule" => start_module as _,
        "__cudaPushCallConfiguration" => push_configuration as _,
        "__cudaPopCallConfiguration" => pop_configuration as _,
        "__cudaGetKernel" => get_kernel as _,
        _ => return None,
    })
}

impl Registry {
    fn library(&mut self, call: &Call, fatbin: u64) -> Status<u64> {
        if let Some(&library) = self.libraries.get(&fatbin) {
            return Ok(library);
        }
        // SAFETY: nvcc's code has registered the fatbin.
        let library = output(|out| unsafe { driver!(call, cuLibraryLoadData(out, fatbin, 0, 0, 0, 0, 0, 0)) })?;
        self.libraries.insert(fatbin, library);
        Ok(library)
    }
}

/// The host's address for a kernel of the driver's, or else that kernel.
pub(crate) fn host_function(kernel: u64) -> u64 {
    registry()
        .items
        .iter()
        .find(|(_, it)| it.kind == Kind::Kernel && it.found == kernel)
        .map_or(kernel, |(&host, _)| host)
}

impl Call {
    /// The driver's kernel for what a program passes as a function. An address that is not registered is one already.
    pub(crate) fn kernel(&self, host: u64) -> Status<u64> {
        self.need_context()?;
        let mut registry = registry();
        let item = registry.items.get(&host).copied();
        admit!(runtime_function(host != 0, item.is_some_and(|it| it.kind != Kind::Kernel)))?;
        let Some(mut item) = item else { return Ok(host) };
        if item.found == 0 {
            let library = registry.library(self, item.fatbin)?;
            // SAFETY: nvcc's code has registered the name.
            item.found = output(|out| unsafe { driver!(self, cuLibraryGetKernel(out, library, item.name)) })?;
            registry.items.insert(host, item);
        }
        Ok(item.found)
    }

    fn function(&self, host: u64) -> Status<u64> {
        // SAFETY: it writes a handle.
        output(|out| unsafe { driver!(self, cuKernelGetFunction(out, self.kernel(host)?)) })
    }

    /// The address and the size of a variable in the current context, if it is one.
    fn variable(&self, host: u64) -> Status<Option<(u64, u64)>> {
        self.need_context()?;
        let mut registry = registry();
        let managed = || registry.items.values().find(|it| it.kind == Kind::Managed && it.found == host && host != 0);
        let Some(&item) = registry.items.get(&host).filter(|it| it.kind == Kind::Variable).or_else(managed) else {
            return Ok(None);
        };
        let (library, mut size) = (registry.library(self, item.fatbin)?, 0);
        // SAFETY: nvcc's code has registered the name.
        let address =
            output(|out| unsafe { driver!(self, cuLibraryGetGlobal(out, &raw mut size, library, item.name)) })?;
        Ok(Some((address, size)))
    }

    /// The address of a part of a variable and the size of all of it, for a copy of some `kind` that goes this `way`.
    pub(crate) fn part(&self, host: u64, offset: u64, size: u64, kind: u32, way: u32) -> Status<(u64, u64)> {
        let found = self.variable(host)?;
        let (address, room) = found.unwrap_or_default();
        admit!(runtime_symbol(found.is_some(), offset, size, room, kind, way))?;
        Ok((address.wrapping_add(offset), room))
    }

    /// # Safety
    ///
    /// The caller vouches for `size` bytes at `other`.
    unsafe fn copy_part(
        &self,
        [host, offset, other, size]: [u64; 4],
        kind: u32,
        way: u32,
        stream: Option<u64>,
    ) -> Status {
        self.need_size(size)?;
        let own = self.part(host, offset, size, kind, way)?.0;
        let (dst, src) = if way == TO_DEVICE { (own, other) } else { (other, own) };
        // SAFETY: as this function requires.
        unsafe { self.copy(dst, src, size, kind, stream) }
    }

    /// `cudaFuncAttributes`, whose first three fields are wide.
    fn attributes(&self, host: u64) -> Status<[u32; 36]> {
        let (function, mut fields) = (self.function(host)?, [0; 36]);
        for (field, number) in
            [0, 2, 4].into_iter().chain(6..).zip([1, 2, 3, 0, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 15, 14])
        {
            // SAFETY: it writes a number.
            fields[field] = output(|out| unsafe { driver!(self, cuFuncGetAttribute(out, number, function)) })?;
        }
        Ok(fields)
    }

    /// # Safety
    ///
    /// `arguments` has the address of each of the kernel's parameters.
    unsafe fn launch(&self, host: u64, grid: Dim, block: Dim, arguments: u64, shared: u64, stream: u64) -> Status {
        let (kernel, Dim(x, y, z), Dim(width, height, depth)) = (self.kernel(host)?, grid, block);
        // SAFETY: as this function requires.
        unsafe {
            driver!(self, cuLaunchKernel(kernel, x, y, z, width, height, depth, narrow(shared), stream, arguments, 0))
        }
    }
}

fn narrow(shared: u64) -> u32 {
    shared.try_into().unwrap_or(u32::MAX)
}

entries! { c;
    __cudaLaunchKernel(kernel, grid: Dim, block: Dim, arguments, shared, stream) => c.launch(kernel, grid, block, arguments, shared, stream),
    cudaLaunchKernel(kernel, grid: Dim, block: Dim, arguments, shared, stream) => c.launch(kernel, grid, block, arguments, shared, stream),
    cudaLaunchCooperativeKernel(kernel, grid: Dim, block: Dim, arguments, shared, stream) =>
        driver!(c, cuLaunchCooperativeKernel(c.kernel(kernel)?, grid.0, grid.1, grid.2, block.0, block.1, block.2, narrow(shared), stream, arguments)),
    cudaLaunchKernelExC(config, kernel, arguments) => {
        let Config { grid, block, shared, stream, attributes, count } = load(config)?;
        let mut it = CUlaunchConfig { hStream: CUstream(stream as _), attrs: attributes as _, numAttrs: count, ..Default::default() };
        (Dim(it.gridDimX, it.gridDimY, it.gridDimZ), Dim(it.blockDimX, it.blockDimY, it.blockDimZ), it.sharedMemBytes) = (grid, block, narrow(shared));
        driver!(c, cuLaunchKernelEx(&raw const it, c.kernel(kernel)?, arguments, 0))
    },
    cudaGetKernel(out, kernel) => store(out, c.kernel(kernel)?),
    cudaGetFuncBySymbol(out, kernel) => store(out, c.function(kernel)?),
    cudaFuncGetAttributes(out, kernel) => store(out, c.attributes(kernel)?),
    cudaFuncSetAttribute(kernel, number, value) => driver!(c, cuFuncSetAttribute(c.function(kernel)?, number, value)),
    cudaFuncSetCacheConfig(kernel, config) => driver!(c, cuFuncSetCacheConfig(c.function(kernel)?, config)),
    cudaFuncSetSharedMemConfig(kernel, config) => driver!(c, cuFuncSetSharedMemConfig(c.function(kernel)?, config)),
    cudaFuncGetName(out, kernel) => driver!(c, cuFuncGetName(out, c.function(kernel)?)),
    cudaFuncGetParamInfo(kernel, index, offset, size) => driver!(c, cuFuncGetParamInfo(c.function(kernel)?, index, offset, size)),
    cudaKernelSetAttributeForDevice(kernel, number, value, device) => driver!(c, cuKernelSetAttribute(number, value, c.kernel(kernel)?, device)),
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(out, kernel, threads, shared) =>
        driver!(c, cuOccupancyMaxActiveBlocksPerMultiprocessor(out, c.function(kernel)?, threads, shared)),
    cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(out, kernel, threads, shared, flags) =>
        driver!(c, cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(out, c.function(kernel)?, threads, shared, flags)),
    cudaOccupancyAvailableDynamicSMemPerBlock(out, kernel, blocks, threads) =>
        driver!(c, cuOccupancyAvailableDynamicSMemPerBlock(out, c.function(kernel)?, blocks, threads)),

    cudaGetSymbolAddress(out, symbol) => store(out, c.part(symbol, 0, 0, BY_ADDRESS, TO_HOST)?.0),
    cudaGetSymbolSize(out, symbol) => store(out, c.part(symbol, 0, 0, BY_ADDRESS, TO_HOST)?.1),
    cudaMemcpyToSymbol(symbol, src, size, offset, kind: u32) => c.copy_part([symbol, offset, src, size], kind, TO_DEVICE, None),
    cudaMemcpyFromSymbol(dst, symbol, size, offset, kind: u32) => c.copy_part([symbol, offset, dst, size], kind, TO_HOST, None),
    cudaMemcpyToSymbolAsync(symbol, src, size, offset, kind: u32, stream) => c.copy_part([symbol, offset, src, size], kind, TO_DEVICE, Some(stream)),
    cudaMemcpyFromSymbolAsync(dst, symbol, size, offset, kind: u32, stream) => c.copy_part([symbol, offset, dst, size], kind, TO_HOST, Some(stream)),

    cudaLibraryLoadData(out, code, options, values, count, more, more_values, more_count) =>
        driver!(in c, cuLibraryLoadData(out, code, options, values, count, more, more_values, more_count)),
    cudaLibraryLoadFromFile(out, path, options, values, count, more, more_values, more_count) =>
        driver!(in c, cuLibraryLoadFromFile(out, path, options, values, count, more, more_values, more_count)),
    cudaLibraryUnload(library) => driver!(in c, cuLibraryUnload(library)),
    cudaLibraryGetKernel(out, library, name) => driver!(in c, cuLibraryGetKernel(out, library, name)),
    cudaLibraryGetGlobal(out, size, library, name) => driver!(in c, cuLibraryGetGlobal(out, size, library, name)),
    cudaLibraryGetManaged(out, size, library, name) => driver!(in c, cuLibraryGetManaged(out, size, library, name)),
    cudaLibraryGetKernelCount(out, library) => driver!(in c, cuLibraryGetKernelCount(out, library)),
    cudaLibraryEnumerateKernels(out, count, library) => driver!(in c, cuLibraryEnumerateKernels(out, count, library)),
}
