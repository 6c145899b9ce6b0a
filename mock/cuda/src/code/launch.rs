//! Launches.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::sync::Arc;

use drygpu_abi::cuda::{CUlaunchAttribute, CUlaunchConfig};
use drygpu_mock::driver::In;
use drygpu_mock::machine::{Code, DeviceLaunch, Failure, Geometry, KernelLaunch, Operation};
use drygpu_mock::validation::{Face, Outcome, Stop};

use super::functions::about;
use crate::graphs::{Action, KernelNode};
use crate::operations::issue;
use crate::spec::{Facts, calls, device_attribute, launch_attribute, launch_parameter, limit};
use crate::streams::{LEGACY, Stream, named};
use crate::{Cuda, Session};

/// The size of a `CUlaunchAttribute`, which is declared as opaque: an id, padding, and a union of 64 bytes.
const ATTRIBUTE_BYTES: usize = 72;

/// The grid, the block, and the bytes of dynamic shared memory.
pub(super) type Shape = [u32; 7];

/// Where a launch's parameters are.
#[derive(Clone, Copy)]
pub(super) enum Parameters<'a> {
    /// The caller's list of their addresses, and its list of options that may have them packed.
    Given(In<In<c_void>>, In<u64>),
    Packed(&'a [u8]),
}

/// The call that makes a launch, with what only it has.
#[derive(Clone, Copy)]
pub(super) enum Entry {
    Plain,
    Cooperative,
    Configured(Option<CUlaunchConfig>),
    /// One of the older calls, which has been admitted.
    Admitted,
    /// A call that describes a node, and has been admitted.
    Node,
}

/// The address and the size of packed parameters, and the first key that is not known if there is one.
///
/// # Safety
///
/// `extra` is null, or is keys with their values up to a key of zero.
unsafe fn unpack(extra: In<u64>) -> (u64, u64, u64) {
    let (mut address, mut size, mut at) = (0, 0, 0);
    // SAFETY: each key but the last has a value, and that of a size is its address.
    unsafe {
        loop {
            match extra.at(at).get().unwrap_or(launch_parameter::END) {
                launch_parameter::BUFFER => address = extra.at(at + 1).get().unwrap_or(0),
                launch_parameter::SIZE => {
                    size = extra.at(at + 1).cast::<In<u64>>().get().and_then(In::get).unwrap_or(0)
                }
                other => return (address, size, other),
            }
            at += 2;
        }
    }
}

/// # Safety
///
/// `parameters` are those that `function` declares, and the attributes of a configuration are as many as it says.
pub(super) unsafe fn launch(
    cuda: &mut Session<'_>,
    entry: Entry,
    function: u64,
    shape: Shape,
    stream: u64,
    parameters: Parameters<'_>,
) -> Outcome {
    // SAFETY: as this function requires.
    let outcome = unsafe { build(cuda, entry, function, shape, stream, parameters) }.and_then(|(stream, launch)| {
        match stream.is_captured {
            true => action(cuda, stream, function, shape, launch).and_then(|action| cuda.capture(stream, action)),
            false => issue(cuda, stream, &[], Operation::Launch(launch)),
        }
    });
    let handle = named(cuda, stream);
    cuda.spoiling_stream(handle, outcome)
}

fn action(cuda: &mut Cuda, stream: Stream, function: u64, shape: Shape, launch: KernelLaunch) -> Outcome<Action> {
    let it = about(cuda, cuda.known_function(function, stream.context), cuda.device_of(stream.context))?;
    let offsets =
        it.kernel().parameters.iter().map(|it| it.offset as usize).filter(|&offset| offset < launch.params.len());
    let parameters = offsets.map(|offset| launch.params.as_ptr() as usize + offset).collect();
    Ok(Action::Kernel(Arc::new(KernelNode { launch, function, context: stream.context, shape, parameters })))
}

/// The action of a node that launches in the current context.
///
/// # Safety
///
/// As for [`launch`].
pub(crate) unsafe fn node(
    cuda: &mut Session<'_>,
    function: u64,
    shape: Shape,
    list: In<In<c_void>>,
    extra: In<u64>,
) -> Outcome<Action> {
    // SAFETY: as this function requires.
    let (stream, launch) =
        unsafe { build(cuda, Entry::Node, function, shape, LEGACY, Parameters::Given(list, extra)) }?;
    action(cuda, stream, function, shape, launch)
}

/// # Safety
///
/// As for [`launch`].
unsafe fn build(
    cuda: &mut Session<'_>,
    entry: Entry,
    function: u64,
    shape: Shape,
    stream: u64,
    parameters: Parameters<'_>,
) -> Outcome<(Stream, KernelLaunch)> {
    let ([x, y, z, width, height, depth, shared], handle) = (shape, named(cuda, stream));
    let context = cuda.stream_context(handle);
    let (function, device) = (cuda.known_function(function, context), cuda.device_of(context));
    let it = cuda.about(function, device);
    let image = it.map(|it| (it.image.kernels[it.index].1.clone(), &it.kernel().name));
    let (built_in, name): (_, Arc<str>) =
        image.map(|(built_in, name)| (built_in, name.as_str().into())).unwrap_or_default();
    let (list, (address, packed, stray), has_extra) = match parameters {
        Parameters::Given(list, extra) => {
            // SAFETY: the caller vouches for the list.
            (Some(list).filter(|it| it.given()), unsafe { unpack(extra) }, extra.get().is_some_and(|it| it != 0))
        }
        Parameters::Packed(bytes) => (None, (bytes.as_ptr() as u64, bytes.len() as u64, 0), true),
    };
    macro_rules! is_skipped {
        ($call:ident $(, $last:expr)*) => {{
            let call = calls::$call(function, x, y, z, width, height, depth, shared, handle, built_in.is_some(), list.is_some(), has_extra $(, $last)*);
            cuda.admit(call).map_err(|stop| stop.about(&name))?.is_some()
        }};
    }
    let mut is_cooperative = matches!(entry, Entry::Cooperative);
    let skipped = match entry {
        Entry::Plain => is_skipped!(cuLaunchKernel),
        Entry::Cooperative => is_skipped!(cuLaunchCooperativeKernel),
        Entry::Admitted | Entry::Node => is_skipped!(prepared_launch),
        Entry::Configured(config) => {
            let CUlaunchConfig { attrs, numAttrs: count, .. } = config.unwrap_or_default();
            let skipped = is_skipped!(cuLaunchKernelEx, count, config.is_some() && (count == 0 || !attrs.is_null()));
            for index in 0..if attrs.is_null() { 0 } else { count as usize } {
                // SAFETY: the caller vouches for so many, and any bytes are numbers.
                let (id, [a, b, c]) = unsafe {
                    let attribute: *const CUlaunchAttribute = attrs.byte_add(index * ATTRIBUTE_BYTES);
                    (
                        attribute.cast::<u32>().read_unaligned(),
                        attribute.byte_add(8).cast::<[u32; 3]>().read_unaligned(),
                    )
                };
                cuda.admit(calls::launch_option(id, a, b, c))?;
                is_cooperative |= u64::from(id) == launch_attribute::COOPERATIVE && a != 0;
            }
            skipped
        }
    };
    let (stream, mut geometry) = (
        if let Entry::Node = entry { cuda.any_stream(handle) } else { cuda.stream_or_capture(handle) }?,
        Geometry { grid: [x, y, z].map(u64::from), block: [width, height, depth], shared },
    );
    let it = about(cuda, function, device)?;
    geometry.block = it.kernel().required_block.unwrap_or(geometry.block);
    let (refusal, threads) =
        (it.refusal().filter(|_| !skipped), geometry.block.into_iter().map(u64::from).product::<u64>());
    let (blocks, packed) = (geometry.grid.into_iter().product::<u64>(), if address == 0 { 0 } else { packed });
    let call = calls::launch_of(
        function,
        device,
        blocks,
        threads,
        shared,
        is_cooperative,
        list.is_some(),
        packed,
        stray,
        refusal.is_none(),
    );
    let about_it =
        |stop: Stop| refusal.iter().fold(stop.about(&name), |stop, what| stop.with_note(&format!("it has {what}")));
    if skipped || cuda.admit(call).map_err(about_it)?.is_some() {
        return Ok((stream, KernelLaunch::skipped(name, geometry)));
    }
    let it = about(cuda, function, device)?;
    let mut bytes = vec![0; it.parameter_bytes() as usize];
    for (index, place) in it.kernel().parameters.iter().enumerate() {
        let (start, size) = (u64::from(place.offset), u64::from(place.size));
        let (from, size) = match list {
            // SAFETY: the caller passes the address of each parameter that the kernel declares.
            Some(list) => (unsafe { list.at(index) }.get().map_or(0, |it| it.address() as u64), size),
            None => (address + start, size.min(packed.saturating_sub(start))),
        };
        if size > 0 && from == 0 {
            return Err(Failure::Unsound("a parameter is missing").into());
        } else if size > 0 {
            // SAFETY: the caller vouches for so many bytes there.
            bytes[start as usize..][..size as usize]
                .copy_from_slice(unsafe { std::slice::from_raw_parts(from as *const u8, size as usize) });
        }
    }
    let launch = match built_in.filter(|_| [y, z, height, depth] == [1; 4]) {
        Some(built_in) => KernelLaunch { code: Code::Host(built_in), geometry, params: bytes },
        None => {
            KernelLaunch::of_device(cuda.prepare(function, stream, threads, shared, is_cooperative)?, geometry, bytes)
        }
    };
    for it in launch.pointers() {
        cuda.admit(calls::kernel_pointer(handle, it.address, it.size, it.align, it.writes))?;
    }
    Ok((stream, launch))
}

impl Cuda {
    fn prepare(
        &mut self,
        function: u64,
        stream: Stream,
        threads: u64,
        shared: u32,
        is_cooperative: bool,
    ) -> Outcome<DeviceLaunch> {
        let function = self.function_in(function, stream.context)?;
        // Cooperative groups find their grid's barrier through the second and third numbers of the environment.
        let barrier = if is_cooperative { self.grid_barrier(stream)? } else { 0 };
        let (it, state) = (about(self, function, 0)?, self.functions.need(function)?);
        let kernel = self
            .modules
            .need(state.module)?
            .loaded
            .kernel(state.index)
            .or(Err(Failure::Unsound("the kernel cannot run")))?;
        let multiprocessors = it.limit(device_attribute::MULTIPROCESSORS) as u32;
        Ok(DeviceLaunch {
            multiprocessors,
            resident: multiprocessors * it.resident_blocks(threads, shared.into()) as u32,
            heap: self.context_limit(stream.context, limit::MALLOC_HEAP),
            environment: if is_cooperative { vec![0, barrier >> 32, barrier] } else { Vec::new() },
            objects: self.sampled.clone(),
            ..DeviceLaunch::new(kernel)
        })
    }

    /// The address of two words that a stream's cooperative launches have to themselves.
    fn grid_barrier(&mut self, stream: Stream) -> Outcome<u64> {
        if let Some(&address) = self.contexts.need(stream.context)?.grid_barriers.get(&stream.queue) {
            return Ok(address);
        }
        let address = self.machine.allocate_zeros("grid barrier", stream.gpu, stream.context, 8)?;
        self.contexts.need_mut(stream.context)?.grid_barriers.insert(stream.queue, address);
        Ok(address)
    }
}

macro_rules! launch_with_shape {
    ($entry:expr $(, $extra:ident)?) => {
        |cuda: &mut Session<'_>, function, x, y, z, width, height, depth, shared, stream, list $(, $extra)?| {
            let parameters = Parameters::Given(list, [$($extra,)? In::null()][0]);
            // SAFETY: the caller passed the function and its parameters together.
            unsafe { launch(cuda, $entry, function, [x, y, z, width, height, depth, shared], stream, parameters) }
        }
    };
}

fn launch_configured(
    cuda: &mut Session<'_>,
    config: In<CUlaunchConfig>,
    function: u64,
    list: In<In<c_void>>,
    extra: In<u64>,
) -> Outcome {
    let it = config.get().unwrap_or_default();
    let shape = [it.gridDimX, it.gridDimY, it.gridDimZ, it.blockDimX, it.blockDimY, it.blockDimZ, it.sharedMemBytes];
    // SAFETY: the caller passed the function, its parameters and the attributes together.
    unsafe {
        launch(
            cuda,
            Entry::Configured(config.get()),
            function,
            shape,
            it.hStream.0 as u64,
            Parameters::Given(list, extra),
        )
    }
}

entries! {
    cuLaunchKernel + _ptsz => launch_with_shape!(Entry::Plain, extra),
    cuLaunchCooperativeKernel + _ptsz => launch_with_shape!(Entry::Cooperative),
    cuLaunchKernelEx + _ptsz => launch_configured,
}
