//! Kernels, and their settings and arguments.
#![allow(unsafe_code)]

mod binary;
mod launch;
mod modules;

use std::ffi::{c_char, c_void};
use std::sync::Arc;

use drygpu_abi::level_zero::*;
use drygpu_kernel::ir::Parameter;
use drygpu_kernel::run::Code;
use drygpu_kernel::spirv::{Argument, SUB_GROUP_SIZES};
use drygpu_mock::driver::{Entry, In, Out, OutArray, Room};
use drygpu_mock::machine::{DeviceKernel, Kernel};
use drygpu_mock::validation::{Face, Outcome};
pub(crate) use modules::Module;

use crate::Session;
use crate::device::properties::{LARGEST_GROUP, RESIDENT_GROUPS};
use crate::records::{Descriptor, Properties, give_text};
use crate::spec::calls;

pub(crate) fn all_entries() -> Vec<Entry> {
    [entries(), launch::entries(), modules::entries()].concat()
}

/// The shared variable of each local argument, and its size.
type LocalSizes = Vec<(u32, u32)>;

/// One of a kernel's parameters, and its bytes once it is set. Those of local memory are its size.
#[derive(Clone, Debug)]
struct Given {
    how: Argument,
    place: Parameter,
    bytes: Option<Vec<u8>>,
}

#[derive(Debug)]
pub(crate) struct Function {
    pub context: u64,
    pub device: u64,
    /// The signature of the built-in kernel that it is.
    pub built_in: Option<Arc<Kernel>>,
    /// Its code, or what it has that cannot be run.
    pub code: Result<DeviceKernel, String>,
    pub required_group: Option<[u32; 3]>,
    pub largest_group: u32,
    module: u64,
    /// Among the module's kernels, unless that is machine code.
    index: Option<usize>,
    name: Arc<str>,
    sub_group: Option<u32>,
    group: [u32; 3],
    offset: [u32; 3],
    indirect_access: u32,
    arguments: Vec<Given>,
    /// Its code for the sizes that its local arguments had at its latest launch.
    sized: Option<(LocalSizes, Arc<Code>)>,
}

impl Given {
    /// Its first 8 bytes, or zero.
    fn number(&self) -> u64 {
        self.bytes.as_deref().and_then(<[u8]>::first_chunk).map_or(0, |&it| u64::from_le_bytes(it))
    }
}

impl Function {
    pub(crate) fn arity(&self) -> u64 {
        self.index.map_or(u64::MAX, |_| self.arguments.len() as u64)
    }

    /// The bytes of a parameter. Local memory has any size.
    pub(crate) fn argument_size(&self, index: usize) -> u64 {
        self.arguments
            .get(index)
            .filter(|it| !matches!(it.how, Argument::Local(_)))
            .map_or(0, |it| it.place.size.into())
    }

    fn local_sizes(&self) -> LocalSizes {
        let local = |it: &Given| {
            if let Argument::Local(variable) = it.how {
                Some((variable, it.number().try_into().unwrap_or(u32::MAX)))
            } else {
                None
            }
        };
        self.arguments.iter().filter_map(local).collect()
    }

    /// The bytes of local memory that a group needs.
    pub(crate) fn local_memory(&self) -> u64 {
        let own = self.code.as_ref().map_or(0, |it| it.code.shared_bytes());
        self.local_sizes().into_iter().map(|it| u64::from(it.1)).sum::<u64>() + u64::from(own)
    }

    fn sub_group(&self) -> u32 {
        self.sub_group.unwrap_or(SUB_GROUP_SIZES[SUB_GROUP_SIZES.len() - 1])
    }

    /// Keeps an argument. No value stands for zeros.
    ///
    /// # Safety
    ///
    /// `value` must be null or have `size` bytes.
    unsafe fn set_argument(&mut self, index: usize, size: u64, value: In<c_void>) {
        let Some(given) = self.arguments.get_mut(index) else { return };
        let byte = |at: u32| {
            // SAFETY: as this function requires.
            (u64::from(at) < size).then(|| unsafe { value.cast::<u8>().at(at as usize) }.get()).flatten().unwrap_or(0)
        };
        given.bytes = Some(if let Argument::Local(_) = given.how {
            size.to_le_bytes().into()
        } else {
            (0..given.place.size).map(byte).collect()
        });
    }
}

fn create(ze: &mut Session<'_>, handle: u64, desc: Descriptor<ze_kernel_desc_t>, out: Out<u64>) -> Outcome {
    let name = desc.name();
    let (given, name, module) = (name.is_some() && out.given(), name.unwrap_or_default(), ze.modules.get(handle));
    let index = module.and_then(|it| it.names.iter().position(|own| own.as_bytes() == name.as_bytes()));
    let code =
        module.zip(index).map_or_else(|| Err("machine code and no SPIR-V".into()), |(it, index)| it.code.kernel(index));
    let (found, local) = (
        index.is_some() || module.is_some_and(|it| it.units.is_empty()),
        code.as_ref().map_or(0, |it| it.code.shared_bytes()),
    );
    ze.admit(calls::zeKernelCreate(handle, given, desc.get().unwrap_or_default().flags, found, local))?;
    let module @ &Module { context, device, .. } = ze.modules.need(handle)?;
    let (declared, signature) =
        index.map(|index| (&module.code.module.ir.kernels[index], &module.signatures[index])).unzip();
    let parameters =
        signature.into_iter().flat_map(|it| &it.arguments).zip(declared.into_iter().flat_map(|it| &it.parameters));
    let arguments: Vec<_> = parameters.map(|(&how, &place)| Given { how, place, bytes: None }).collect();
    let built_in = Kernel::of_symbol(&name)
        .filter(|it| it.layout().map(|bytes| bytes.len() as u32).eq(arguments.iter().map(|it| it.place.size)));
    let required_group = declared.and_then(|it| it.required_block);
    let kernel = Function {
        context,
        device,
        built_in,
        code,
        required_group,
        largest_group: declared.and_then(|it| it.max_threads).unwrap_or(LARGEST_GROUP).min(LARGEST_GROUP),
        module: handle,
        index,
        name: name.into(),
        sub_group: signature.and_then(|it| it.sub_group),
        group: required_group.unwrap_or([1; 3]),
        offset: [0; 3],
        indirect_access: 0,
        arguments,
        sized: None,
    };
    ze.create(out, |ze| &mut ze.kernels, kernel).map(drop)
}

fn destroy(ze: &mut Session<'_>, kernel: u64) -> Outcome {
    ze.admit(calls::zeKernelDestroy(kernel))?;
    if ze.orphans.remove(&kernel) {
        return Ok(());
    }
    ze.note_late_destruction(kernel);
    let call = ze.machine.journal.call;
    Ok(ze.kernels.remove(kernel, call).map(drop)?)
}

fn get_properties(ze: &mut Session<'_>, kernel: u64, out: Properties<ze_kernel_properties_t>) -> Outcome {
    ze.admit(calls::zeKernelGetProperties(kernel, out.given()))?;
    let it = ze.kernels.need(kernel)?;
    let [x, y, z] = it.required_group.unwrap_or_default();
    out.fill(ze_kernel_properties_t {
        numKernelArgs: it.arguments.len() as u32,
        requiredGroupSizeX: x,
        requiredGroupSizeY: y,
        requiredGroupSizeZ: z,
        requiredSubgroupSize: it.sub_group.unwrap_or(0),
        maxSubgroupSize: it.sub_group(),
        maxNumSubgroups: it.largest_group / it.sub_group(),
        localMemSize: it.local_memory().try_into().unwrap_or(u32::MAX),
        privateMemSize: it.code.as_ref().map_or(0, |it| it.code.local_bytes().try_into().unwrap_or(u32::MAX)),
        ..Default::default()
    });
    out.fill_chained(ze_kernel_max_group_size_properties_ext_t {
        maxGroupSize: it.largest_group,
        ..Default::default()
    });
    out.fill_chained(ze_kernel_preferred_group_size_properties_t {
        preferredMultiple: it.sub_group(),
        ..Default::default()
    });
    Ok(())
}

fn get_name(ze: &mut Session<'_>, kernel: u64, size: Room<usize>, out: OutArray<c_char, usize>) -> Outcome {
    ze.admit(calls::zeKernelGetName(kernel, size.given()))?;
    give_text(size, out, &ze.kernels.need(kernel)?.name);
    Ok(())
}

fn get_attributes(ze: &mut Session<'_>, kernel: u64, size: Room, out: In<OutArray<c_char>>) -> Outcome {
    ze.admit(calls::zeKernelGetSourceAttributes(kernel, size.given()))?;
    let it = ze.kernels.need(kernel)?;
    let group = it.required_group.map(|[x, y, z]| format!("reqd_work_group_size({x},{y},{z})"));
    let text = group
        .into_iter()
        .chain(it.sub_group.map(|size| format!("intel_reqd_sub_group_size({size})")))
        .collect::<Vec<_>>()
        .join(" ");
    let (room, answer) = size.open();
    out.get().map_or_else(|| answer.set(text.len() as u32 + 1), |out| out.set_text(&text, room));
    Ok(())
}

#[allow(clippy::too_many_arguments)]
fn suggest_group(
    ze: &mut Session<'_>,
    kernel: u64,
    x: u32,
    y: u32,
    z: u32,
    width: Out<u32>,
    height: Out<u32>,
    depth: Out<u32>,
) -> Outcome {
    ze.admit(calls::zeKernelSuggestGroupSize(kernel, width.given() && height.given() && depth.given(), x, y, z))?;
    let it = ze.kernels.need(kernel)?;
    let mut room = it.largest_group;
    let largest = [x, y, z].map(|items| {
        (1..=room.min(items)).rfind(|&size| items.is_multiple_of(size)).inspect(|size| room /= size).unwrap_or(1)
    });
    [width, height, depth].into_iter().zip(it.required_group.unwrap_or(largest)).for_each(|(out, size)| out.set(size));
    Ok(())
}

fn suggest_count(ze: &mut Session<'_>, kernel: u64, out: Out<u32>) -> Outcome {
    ze.admit(calls::zeKernelSuggestMaxCooperativeGroupCount(kernel, out.given()))?;
    out.set(RESIDENT_GROUPS);
    Ok(())
}

fn set_group(ze: &mut Session<'_>, kernel: u64, width: u32, height: u32, depth: u32) -> Outcome {
    ze.admit(calls::zeKernelSetGroupSize(kernel, width, height, depth))?;
    ze.kernels.need_mut(kernel)?.group = [width, height, depth];
    Ok(())
}

fn set_offset(ze: &mut Session<'_>, kernel: u64, x: u32, y: u32, z: u32) -> Outcome {
    ze.admit(calls::zeKernelSetGlobalOffsetExp(kernel))?;
    ze.kernels.need_mut(kernel)?.offset = [x, y, z];
    Ok(())
}

fn set_argument(ze: &mut Session<'_>, kernel: u64, index: u32, size: u64, value: In<c_void>) -> Outcome {
    // Intel's driver takes a pointer whatever its size is said to be.
    let given = ze.kernels.get(kernel).and_then(|it| it.arguments.get(index as usize));
    let size =
        if given.is_some_and(|it| it.how == Argument::Pointer && (size == 0 || !value.given())) { 8 } else { size };
    ze.admit(calls::zeKernelSetArgumentValue(kernel, index, size))?;
    // SAFETY: the caller vouches for `size` bytes.
    unsafe { ze.kernels.need_mut(kernel)?.set_argument(index as usize, size, value) };
    Ok(())
}

fn set_indirect_access(ze: &mut Session<'_>, kernel: u64, flags: u32) -> Outcome {
    ze.admit(calls::zeKernelSetIndirectAccess(kernel, flags))?;
    ze.kernels.need_mut(kernel)?.indirect_access = flags;
    Ok(())
}

fn get_indirect_access(ze: &mut Session<'_>, kernel: u64, out: Out<u32>) -> Outcome {
    ze.admit(calls::zeKernelGetIndirectAccess(kernel, out.given()))?;
    out.set(ze.kernels.need(kernel)?.indirect_access);
    Ok(())
}

entries! {
    zeKernelCreate => create,
    zeKernelDestroy => destroy,
    zeKernelGetProperties => get_properties,
    zeKernelGetName => get_name,
    zeKernelGetSourceAttributes => get_attributes,
    zeKernelSuggestGroupSize => suggest_group,
    zeKernelSuggestMaxCooperativeGroupCount => suggest_count,
    zeKernelSetGroupSize => set_group,
    zeKernelSetGlobalOffsetExp => set_offset,
    zeKernelSetArgumentValue => set_argument,
    zeKernelSetIndirectAccess => set_indirect_access,
    zeKernelGetIndirectAccess => get_indirect_access,
    // It is a hint.
    zeKernelSetCacheConfig => |ze: &mut Session<'_>, kernel: u64, flags: u32| ze.admit(calls::zeKernelSetCacheConfig(kernel, flags)).map(drop),
}
