//! Builds and launches the built-in kernels.

use std::ffi::{CString, c_void};
use std::ptr::{self, null, null_mut};

use drygpu_abi::unified_runtime::*;
use drygpu_spec::{Adapter, Arg, Queue, Result};

use super::convert::Handle;
use super::{UrAdapter, no_counterpart};

/// An argument's kind, size and address.
type Contents = (ur_exp_kernel_arg_type_t, usize, *mut c_void);

/// A value goes by the address that it has in `arg`.
fn contents(arg: &Arg) -> Result<Contents> {
    Ok(match arg {
        Arg::Ptr(ptr) => (UR_EXP_KERNEL_ARG_TYPE_POINTER, size_of::<usize>(), ptr.ur()),
        Arg::Buffer(buffer) => (UR_EXP_KERNEL_ARG_TYPE_MEM_OBJ, size_of::<usize>(), buffer.ur().0),
        Arg::U32(value) => (UR_EXP_KERNEL_ARG_TYPE_VALUE, 4, ptr::from_ref(value).cast_mut().cast()),
        Arg::F32(value) => (UR_EXP_KERNEL_ARG_TYPE_VALUE, 4, ptr::from_ref(value).cast_mut().cast()),
        _ => return Err(no_counterpart("such kernel argument")),
    })
}

fn argument((index, (kind, size, address)): (u32, Contents)) -> ur_exp_kernel_arg_properties_t {
    // Each member of the union starts with an address.
    let member = ur_exp_kernel_arg_mem_obj_tuple_t { hMem: ur_mem_handle_t(address), flags: UR_MEM_FLAG_READ_WRITE };
    let (stype, value) =
        (UR_STRUCTURE_TYPE_EXP_KERNEL_ARG_PROPERTIES, ur_exp_kernel_arg_value_t { memObjTuple: member });
    ur_exp_kernel_arg_properties_t { stype, pNext: null_mut(), r#type: kind, index, size, value }
}

impl UrAdapter {
    /// Builds the program anew each time, so that nothing of the adapter's keeps a context alive.
    pub(super) fn launch(&mut self, queue: Queue, name: &str, items: usize, args: &[Arg]) -> Result<()> {
        let name = CString::new(format!("drygpu_{name}")).map_err(|_| no_counterpart("names with a zero byte"))?;
        // A built-in kernel takes the number of work items last, as 64 bits.
        let count = (UR_EXP_KERNEL_ARG_TYPE_VALUE, size_of_val(&items), ptr::from_ref(&items).cast_mut().cast());
        let args = args.iter().map(contents).chain([Ok(count)]).collect::<Result<Vec<_>>>()?;
        let args: Vec<_> = (0..).zip(args).map(argument).collect();
        let home = self.queue_info(queue)?;
        let (context, mut device) = (home.context.unwrap_or_default().ur(), home.device.unwrap_or_default().ur());
        let (code, mut program) = (crate::level_zero::spirv(), ur_program_handle_t::default());
        let (start, size) = (code.as_ptr().cast(), size_of_val(&code[..]));
        ur!(self, kernel.urProgramCreateWithIL(context, start, size, null(), &mut program))?;

        let mut kernel = ur_kernel_handle_t::default();
        let created = ur!(self, kernel.urProgramBuildExp(program, 1, &mut device, 0, c"".as_ptr()))
            .and_then(|()| ur!(self, kernel.urKernelCreate(program, name.as_ptr(), &mut kernel)));
        let launched = created.and_then(|()| {
            let (queue, count, args) = (queue.ur(), args.len() as u32, args.as_ptr());
            // The validation layer of 2026.1.2 reads three sizes, however many dimensions it is told of.
            let sizes = [items, 1, 1];
            let launched = enqueue!(
                self,
                kernel.urEnqueueKernelLaunchWithArgsExp(
                    queue,
                    kernel,
                    1,
                    null(),
                    sizes.as_ptr(),
                    null(),
                    count,
                    args,
                    null()
                )
            );
            launched.and(ur!(self, kernel.urKernelRelease(kernel)))
        });
        launched.and(ur!(self, kernel.urProgramRelease(program)))
    }
}
