//! Each thread's stack of contexts.

use drygpu_mock::driver::Out;
use drygpu_mock::judge::{Face, Outcome};
use rustc_hash::FxHashMap;

use crate::Session;
use crate::spec::calls;

/// The stacks. That of the thread which is making a call is kept at hand.
#[derive(Debug, Default)]
pub(crate) struct Threads {
    id: u64,
    pub stack: Vec<u64>,
    others: FxHashMap<u64, Vec<u64>>,
    /// The devices of destroyed contexts that a stack still holds.
    destroyed: FxHashMap<u64, i32>,
}

impl Threads {
    #[inline]
    pub(crate) fn switch_to(&mut self, id: u64) {
        if id != self.id {
            self.swap_stacks(id);
        }
    }

    #[cold]
    fn swap_stacks(&mut self, id: u64) {
        let stack = std::mem::replace(&mut self.stack, self.others.remove(&id).unwrap_or_default());
        if !stack.is_empty() {
            self.others.insert(self.id, stack);
        }
        self.id = id;
    }

    #[inline]
    pub(crate) fn id(&self) -> u64 {
        self.id
    }

    /// Pops a context that has been destroyed if it is on top. Elsewhere it stays.
    pub(crate) fn drop_context(&mut self, context: u64, device: i32) {
        self.stack.pop_if(|top| *top == context);
        if self.others.values().chain([&self.stack]).any(|stack| stack.contains(&context)) {
            self.destroyed.insert(context, device);
        }
    }

    pub(crate) fn device_of_destroyed(&self, context: u64) -> Option<i32> {
        self.destroyed.get(&context).copied()
    }

    /// The top of the stack, or null.
    #[inline]
    pub(crate) fn current(&self) -> u64 {
        self.stack.last().copied().unwrap_or(0)
    }
}

fn get(cuda: &mut Session<'_>, out: Out<u64>) -> Outcome {
    cuda.admit(calls::cuCtxGetCurrent(out.given()))?;
    out.set(cuda.threads.current());
    Ok(())
}

fn set(cuda: &mut Session<'_>, context: u64) -> Outcome {
    cuda.admit(calls::cuCtxSetCurrent(context))?;
    cuda.threads.stack.pop();
    cuda.threads.stack.extend((context != 0).then_some(context));
    Ok(())
}

fn push(cuda: &mut Session<'_>, context: u64) -> Outcome {
    cuda.admit(calls::cuCtxPushCurrent(context))?;
    cuda.threads.stack.push(context);
    Ok(())
}

fn pop(cuda: &mut Session<'_>, out: Out<u64>) -> Outcome {
    cuda.admit(calls::cuCtxPopCurrent())?;
    out.set(cuda.threads.stack.pop().unwrap_or(0));
    Ok(())
}

entries! {
    cuCtxGetCurrent => get,
    cuCtxSetCurrent => set,
    cuCtxPushCurrent_v2 => push,
    cuCtxPopCurrent_v2 => pop,
}
