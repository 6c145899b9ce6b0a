//! Calls about queues, events, kernels and modules.

use drygpu_spec::cases::{Arguments, Value};
use drygpu_spec::{Adapter, DeviceCode, Grid};

use super::{LiveHandles, Stop, unbound};

pub(super) fn call(gpu: &mut dyn Adapter, live: &mut LiveHandles, mut a: Arguments) -> Result<Value, Stop> {
    Ok(match a.name() {
        "queue_create" => live.queues.add(gpu.queue_create(a.take()?, a.take()?, a.take()?)?).into(),
        "queue_release" => {
            let queue = a.take()?;
            live.keep_tail(gpu, queue);
            live.queues.end(queue, |queue| gpu.queue_release(queue))?.into()
        }
        "queue_info" => gpu.queue_info(a.take()?)?.into(),
        "queue_finish" => gpu.queue_finish(a.take()?)?.into(),
        "queue_wait" => gpu.queue_wait(a.take()?, &a.take::<Vec<_>>()?)?.into(),
        "event_record" => live.events.add(gpu.event_record(a.take()?)?).into(),
        "event_wait" => gpu.event_wait(&a.take::<Vec<_>>()?)?.into(),
        "event_complete" => gpu.event_complete(a.take()?)?.into(),
        "event_release" => live.events.end(a.take()?, |event| gpu.event_release(event))?.into(),
        "host_event_create" => live.unsignalled.add(live.events.add(gpu.host_event_create(a.take()?)?)).into(),
        "host_event_signal" => live.unsignalled.end(a.take()?, |event| gpu.host_event_signal(event))?.into(),
        "kernel_launch" => gpu.kernel_launch(a.take()?, &a.take::<String>()?, a.take()?, &a.take::<Vec<_>>()?)?.into(),
        "module_load" => {
            let (context, given) = (a.take()?, a.take::<Value>()?);
            #[allow(unsafe_code)]
            let code = match &given {
                // SAFETY: a case reaches hardware only after the mock has run it with no finding.
                Value::Str(text) => unsafe { DeviceCode::ptx(text) },
                // SAFETY: as above.
                Value::Bytes(bytes) => unsafe { DeviceCode::spirv(bytes) },
                other => return Err(format!("{other} is neither the text of PTX nor the bytes of SPIR-V").into()),
            };
            live.modules.add(gpu.module_load(context, code)?).into()
        }
        "module_release" => live.modules.end(a.take()?, |module| gpu.module_release(module))?.into(),
        "module_launch" => {
            let (queue, module, name) = (a.take()?, a.take()?, a.take::<String>()?);
            let mut axes = || Ok::<_, String>(a.take::<[usize; 3]>()?.map(|it| it.try_into().unwrap_or(u32::MAX)));
            let grid = Grid::new(axes()?, axes()?).with_shared(a.take()?);
            gpu.module_launch(queue, module, &name, grid, &a.take::<Vec<_>>()?)?.into()
        }
        _ => return Err(unbound(&a)),
    })
}
