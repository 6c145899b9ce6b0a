//! The device's clock. A command is stamped when it is queued, so stamps keep their order and say nothing of speed.
#![allow(unsafe_code, clippy::too_many_arguments)]

use drygpu_abi::level_zero::*;
use drygpu_mock::driver::{Count, In, InArray, Out};
use drygpu_mock::machine::Area;
use drygpu_mock::validation::{Face, Outcome};

use super::{Command, Slot, rows};
use crate::device::properties::NANOSECONDS_PER_TICK;
use crate::spec::calls;
use crate::{LevelZero, Session, waits};

impl LevelZero {
    /// A tick after all before it. Under `exec` it keeps up with the host's time.
    pub(crate) fn tick(&mut self) -> u64 {
        let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: `now` is valid for a write. Intel's runtime compares these times with its own from this clock.
        self.reads_environment.then(|| unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC_RAW, &mut now) });
        self.ticks = (self.ticks + 1).max((now.tv_sec * 1_000_000_000 + now.tv_nsec) as u64 / NANOSECONDS_PER_TICK);
        self.ticks
    }
}

fn get_both(ze: &mut Session<'_>, device: u64, host: Out<u64>, own: Out<u64>) -> Outcome {
    ze.admit(calls::zeDeviceGetGlobalTimestamps(device, host.given() && own.given()))?;
    let tick = ze.tick();
    host.set(tick * NANOSECONDS_PER_TICK);
    own.set(tick);
    Ok(())
}

fn query(ze: &mut Session<'_>, event: u64, out: Out<[u64; 4]>) -> Outcome {
    ze.admit(calls::zeEventQueryKernelTimestamp(event, out.given()))?;
    waits::for_event(ze, event, 0)?;
    let [start, end] = ze.events.need(event)?.times;
    out.set([start, end, start, end]);
    Ok(())
}

fn write(ze: &mut Session<'_>, list: u64, address: u64, signal: u64, count: Count, waits: InArray<u64>) -> Outcome {
    let slot = Slot::new(list, signal, count, waits);
    ze.admit(calls::zeCommandListAppendWriteGlobalTimestamp(list, address, signal, slot.waits()))?;
    // SAFETY: the caller vouches for the range that it names.
    let place = unsafe { rows(ze, list, address, Area::run(0, 8), true) }?;
    slot.append(ze, Command::Times(place, None))
}

/// A `Count` of another type, since the call has two.
fn copy(
    ze: &mut Session<'_>,
    list: u64,
    many: Count<i32>,
    events: InArray<u64, i32>,
    address: u64,
    offsets: In<u64>,
    signal: u64,
    count: Count,
    waits: InArray<u64>,
) -> Outcome {
    const SIZE: u64 = size_of::<ze_kernel_timestamp_result_t>() as u64;
    let slot = Slot::new(list, signal, count, waits);
    ze.admit(calls::zeCommandListAppendQueryKernelTimestamps(
        list,
        events.given() && address != 0,
        signal,
        slot.waits(),
    ))?;
    let mut commands = Vec::new();
    for (index, event) in events.items(many).enumerate() {
        ze.admit(calls::wait_event(list, event))?;
        // SAFETY: the caller gives null or an offset for each event, and vouches for the ranges that it names.
        let place = unsafe {
            rows(
                ze,
                list,
                address.wrapping_add(offsets.at(index).get().unwrap_or(index as u64 * SIZE)),
                Area::run(0, SIZE),
                true,
            )
        }?;
        commands.push(Command::Times(place, Some(event)));
    }
    slot.admit(ze)?;
    commands.into_iter().try_for_each(|command| Slot { signal: 0, ..slot.clone() }.append(ze, command))?;
    Slot { signal, ..Slot::barrier(list) }.append(ze, drygpu_mock::machine::Operation::Nothing)
}

entries! {
    zeDeviceGetGlobalTimestamps => get_both,
    zeEventQueryKernelTimestamp => query,
    zeCommandListAppendWriteGlobalTimestamp => write,
    zeCommandListAppendQueryKernelTimestamps => copy,
}
