//! An adapter that misbehaves on cue, and is otherwise a mock.

use drygpu::*;

/// Hears of each call first, and may answer in its place.
#[mockall::automock]
pub(crate) trait Script {
    fn before(&mut self, call: &str) -> Result<()>;
}

pub(crate) struct Scripted {
    pub(crate) mock: MockAdapter,
    script: MockScript,
    /// Changes the code of each refusal.
    pub(crate) recode: fn(Code) -> Code,
    /// Whether `usm_copy` leaves its last byte out.
    pub(crate) loses_a_byte: bool,
    /// Whether `queue_wait` holds nothing back.
    pub(crate) skips_waits: bool,
}

impl Scripted {
    pub(crate) fn new(machine: &str, script: MockScript) -> Self {
        let mock = MockAdapter::new(&Topology::open(machine).unwrap());
        Self { mock, script, recode: |code| code, loses_a_byte: false, skips_waits: false }
    }

    fn copy(&mut self, queue: Queue, dst: Ptr, src: Ptr, size: usize) -> Result<()> {
        self.mock.usm_copy(queue, dst, src, size - usize::from(self.loses_a_byte && size > 1))
    }

    fn wait(&mut self, queue: Queue, events: &[Event]) -> Result<()> {
        if !self.skips_waits {
            return self.mock.queue_wait(queue, events);
        }
        // Another queue waits instead.
        let info = self.mock.queue_info(queue)?;
        let other = self.mock.queue_create(info.context.unwrap(), info.device.unwrap(), QueueFlags::empty())?;
        let answer = self.mock.queue_wait(other, events);
        self.mock.queue_release(other).and(answer)
    }
}

macro_rules! answer {
    ($it:ident.usm_copy $args:tt) => { $it.copy $args };
    ($it:ident.queue_wait $args:tt) => { $it.wait $args };
    ($it:ident.$call:ident $args:tt) => { $it.mock.$call $args };
}

macro_rules! forward {
    ($($call:ident($($name:ident: $type:ty),*) -> $gives:ty;)*) => {
        impl Adapter for Scripted {$(
            fn $call(&mut self, $($name: $type),*) -> Result<$gives> {
                self.script.before(stringify!($call))?;
                answer!(self.$call($($name),*)).map_err(|error| Error::new((self.recode)(error.code), error.layer, error.message))
            }
        )*}
    };
}

drygpu_spec::adapter_methods!(forward);
