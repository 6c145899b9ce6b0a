//! Modules of the user's own device code. What their kernels touch is not checked.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::sync::Arc;

use drygpu_spec::{Arg, Context, DeviceCode, Grid, Module, Queue, Result};

use super::Runtime;
use crate::backend::{Backend, DeviceIndex, Kernels, Language};
use crate::engine::Native;
use crate::refusal::{refusal, require};

const MAX_BLOCKS: [u32; 3] = [i32::MAX as u32, 65_535, 65_535];
const MAX_THREADS: [u32; 3] = [1024, 1024, 64];

/// What a module handle stands for.
pub(super) struct Program<B: Backend> {
    loaded: BTreeMap<DeviceIndex, Arc<dyn Kernels<B::Stream>>>,
    code: Vec<u8>,
    native: Arc<Native<B>>,
}

impl<B: Backend> Program<B> {
    fn on(&mut self, backend: &B, device: DeviceIndex) -> Result<Arc<dyn Kernels<B::Stream>>> {
        if !self.loaded.contains_key(&device) {
            self.loaded.insert(device, backend.load(&self.native.context, device, &self.code)?);
        }
        Ok(self.loaded[&device].clone())
    }
}

/// As C reads it: up to the first zero byte.
fn c_string(text: &str) -> Vec<u8> {
    text.bytes().take_while(|&byte| byte != 0).chain([0]).collect()
}

impl<B: Backend> Runtime<B> {
    pub(crate) fn loads_ptx(&mut self) -> Result<bool> {
        Ok(B::LANGUAGE == Some(Language::Ptx))
    }

    pub(crate) fn loads_spirv(&mut self) -> Result<bool> {
        Ok(B::LANGUAGE == Some(Language::Spirv))
    }

    pub(crate) fn module_load(&mut self, context: Context, code: DeviceCode<'_>) -> Result<Module> {
        let group = self.contexts.get(context)?;
        let code = B::LANGUAGE.and_then(|language| match language {
            Language::Ptx => code.as_ptx().map(c_string),
            Language::Spirv => code.as_spirv().map(<[u8]>::to_vec),
        });
        let code =
            code.ok_or_else(|| refusal!(UnsupportedFeature, "the driver does not take code in this language"))?;
        let mut program = Program { loaded: BTreeMap::new(), code, native: group.native.clone() };
        program.on(&self.engine.backend, group.devices[0])?;
        let module = Module::from_raw(self.new_handle());
        Ok(self.modules.insert(module, program))
    }

    pub(crate) fn module_release(&mut self, module: Module) -> Result<()> {
        self.modules.remove(module)?;
        self.tidy();
        Ok(())
    }

    pub(crate) fn module_launch(
        &mut self,
        queue: Queue,
        module: Module,
        name: &str,
        grid: Grid,
        args: &[Arg],
    ) -> Result<()> {
        let (feed, program) = (self.feed(queue)?, self.modules.get_mut(module)?);
        let native = program.native.id;
        feed.check_owns(module, native)?;
        let within = |sizes: [u32; 3], most: [u32; 3]| {
            sizes.into_iter().zip(most).all(|(size, most)| (1..=most).contains(&size))
        };
        let fits = within(grid.blocks, MAX_BLOCKS)
            && within(grid.threads, MAX_THREADS)
            && grid.threads.iter().product::<u32>() <= 1024;
        require!(fits, InvalidWorkDimension, "no device takes {grid:?}");
        let values: Option<Vec<_>> = args.iter().map(|arg| arg.bytes()).collect();
        let values = values.ok_or_else(|| refusal!(UnsupportedFeature, "a module's kernel takes no buffer"))?;
        let symbol = CString::new(name).map_err(|_| refusal!(InvalidKernelName, "there is no kernel {name:?}"))?;
        let kernels = program.on(&self.engine.backend, feed.device)?;
        self.engine.submit(feed.timeline, |_, stream| kernels.launch(stream, &symbol, grid, &values))?;
        self.engine.hold(feed.timeline, Arc::new(kernels));
        // It may follow pointers to any of them.
        self.allocations.iter().filter(|it| it.native == native).for_each(|it| it.note(&self.engine, feed));
        Ok(())
    }
}
