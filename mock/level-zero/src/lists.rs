//! Command lists, and the order of the commands that one runs.
//!
//! A list that is in order is one queue of the machine. Any other has as many queues, its chains, as
//! it has commands that nothing orders.

use drygpu_abi::level_zero::ze_command_queue_desc_t;
use drygpu_mock::driver::{In, Out};
use drygpu_mock::machine::{After, Failure, Label, Machine, Point, QueueId, Work};
use drygpu_mock::validation::{Face, Outcome};

use crate::commands::Recording;
use crate::spec::{calls, list_flags, mode};
use crate::{LevelZero, Session};

/// How a command is ordered among the others of a list that is not in order.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Barrier {
    /// It comes after all earlier commands.
    pub follows: bool,
    /// All later commands come after it.
    pub holds: bool,
}

impl Barrier {
    pub(crate) const FULL: Self = Self { follows: true, holds: true };
}

/// So many of a list's latest chains are searched for one that a command can join.
const SEARCHED: usize = 32;

#[derive(Clone, Copy, Debug)]
struct Chain {
    queue: QueueId,
    /// Whether all its commands come before the latest that holds.
    held: bool,
}

/// One of a device's queues. Lists that share one start their commands in turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Engine {
    device: u64,
    pub ordinal: u32,
    pub index: u32,
    priority: u32,
}

/// A command that waits for an event with no signal, and so holds up its engine.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stall {
    engine: Engine,
    list: Label,
    at: Point,
}

#[derive(Debug)]
pub(crate) struct List {
    pub context: u64,
    pub device: u64,
    pub in_order: bool,
    pub synchronous: bool,
    pub gpu: usize,
    pub label: Label,
    pub engine: Engine,
    /// The commands of a regular list, which runs none itself.
    pub recording: Option<Recording>,
    /// Another list that held up the engine when this one got its latest command.
    pub behind: Option<Label>,
    pub chains: Chains,
    /// The latest command that all later ones come after.
    pub hold: Option<Point>,
}

#[derive(Debug, Default)]
pub(crate) struct Chains {
    all: Vec<Chain>,
    /// The number at which to drop those that the host has waited for.
    sweep_at: usize,
}

impl LevelZero {
    /// A list or a queue.
    pub(crate) fn runner(&self, handle: u64) -> Result<&List, Failure> {
        self.lists.need(handle).or_else(|_| self.queues.need(handle))
    }
}

impl List {
    pub(crate) fn new(
        ze: &LevelZero,
        context: u64,
        device: u64,
        it: ze_command_queue_desc_t,
        label: Label,
    ) -> Result<Self, Failure> {
        Ok(Self {
            context,
            device,
            in_order: u64::from(it.flags) & list_flags::IN_ORDER != 0,
            synchronous: u64::from(it.mode) == mode::SYNCHRONOUS,
            gpu: ze.devices.need(device)?.gpu,
            label,
            engine: Engine { device, ordinal: it.ordinal, index: it.index, priority: it.priority },
            recording: None,
            behind: None,
            chains: Chains::default(),
            hold: None,
        })
    }

    /// The points that together come after all its commands.
    pub(crate) fn tails(&self, machine: &Machine) -> Vec<Point> {
        self.chains
            .all
            .iter()
            .map(|chain| machine.tail(chain.queue))
            .chain(self.recording.as_ref().and_then(|it| it.end))
            .collect()
    }

    /// Queues `work` behind `after`, and gives the point at which it is complete.
    pub(crate) fn submit(
        &mut self,
        machine: &mut Machine,
        stalls: &mut Vec<Stall>,
        mut after: Vec<After>,
        barrier: Barrier,
        work: Work,
    ) -> Result<Point, Failure> {
        stalls.retain(|stall| machine.obstacle(stall.at).is_some());
        self.behind = None;
        for stall in stalls.iter().filter(|stall| stall.engine == self.engine && stall.list != self.label) {
            after.push(After::Behind(stall.at));
            self.behind = Some(stall.list);
        }
        if !self.in_order {
            after.extend(self.hold.map(After::Point));
            if barrier.follows {
                let open = self.chains.all.iter().filter(|chain| !chain.held);
                after.extend(open.map(|chain| After::Point(machine.tail(chain.queue))));
            }
        }
        let Chains { all: chains, sweep_at } = &mut self.chains;
        if chains.len() > (*sweep_at).max(SEARCHED) {
            let done: Vec<_> = chains.extract_if(.., |it| machine.is_awaited(machine.tail(it.queue))).collect();
            done.into_iter().for_each(|chain| machine.release_queue(chain.queue));
            *sweep_at = 2 * chains.len();
        }
        // A chain will do if the command has to come after all that is in it anyway.
        let is_behind = |chain: &Chain| {
            let tail = machine.tail(chain.queue);
            chain.held || machine.is_awaited(tail) || after.contains(&After::Point(tail))
        };
        let mut searched = chains.len().saturating_sub(SEARCHED)..chains.len();
        let at = searched.find(|&at| self.in_order || is_behind(&chains[at])).unwrap_or_else(|| {
            chains.push(Chain { queue: machine.create_queue(self.gpu, self.context, self.label), held: false });
            chains.len() - 1
        });
        if chains.len() > 1 {
            let whose = if self.label.0 == "list" { self.label.to_string() } else { "the list".into() };
            machine.hint(chains[at].queue, format!("note: {whose} was made without the in-order flag"));
        }
        let point = machine.submit(chains[at].queue, &after, work)?;
        if machine.obstacle(point).is_some() {
            stalls.retain(|stall| stall.list != self.label);
            stalls.push(Stall { engine: self.engine, list: self.label, at: point });
        }
        chains[at].held = barrier.holds;
        if barrier.holds {
            self.hold = Some(point);
            chains.iter_mut().filter(|_| barrier.follows).for_each(|chain| chain.held = true);
        }
        Ok(point)
    }

    /// Ends the list. Its commands still run.
    pub(crate) fn release(self, machine: &mut Machine) {
        self.chains.all.iter().for_each(|chain| machine.release_queue(chain.queue));
    }
}

fn create(
    ze: &mut Session<'_>,
    context: u64,
    device: u64,
    desc: In<ze_command_queue_desc_t>,
    out: Out<u64>,
) -> Outcome {
    let (given, it) = (desc.given() && out.given(), desc.get().unwrap_or_default());
    ze.admit(calls::zeCommandListCreateImmediate(
        context,
        device,
        given,
        it.ordinal,
        it.index,
        it.flags,
        it.mode,
        it.priority,
    ))?;
    let list = List::new(ze, context, device, it, ze.lists.label(ze.lists.next_handle()))?;
    ze.create(out, |ze| &mut ze.lists, list).map(drop)
}

fn destroy(ze: &mut Session<'_>, list: u64) -> Outcome {
    ze.admit(calls::zeCommandListDestroy(list))?;
    ze.note_late_destruction(list);
    let ze = &mut **ze;
    ze.lists.remove(list, ze.machine.journal.call)?.release(&mut ze.machine);
    Ok(())
}

/// Defines a call that gives one property of a list.
macro_rules! property {
    ($call:ident, $ty:ty, $value:expr) => {
        |ze: &mut Session<'_>, list: u64, out: Out<$ty>| -> Outcome {
            const VALUE: fn(&List) -> $ty = $value;
            ze.admit(calls::$call(list, out.given()))?;
            out.set(VALUE(ze.lists.need(list)?));
            Ok(())
        }
    };
}

entries! {
    zeCommandListCreateImmediate => create,
    zeCommandListDestroy => destroy,
    zeCommandListIsImmediate => property!(zeCommandListIsImmediate, u8, |it| it.recording.is_none().into()),
    zeCommandListGetDeviceHandle => property!(zeCommandListGetDeviceHandle, u64, |it| it.device),
    zeCommandListGetContextHandle => property!(zeCommandListGetContextHandle, u64, |it| it.context),
    zeCommandListGetOrdinal => property!(zeCommandListGetOrdinal, u32, |it| it.engine.ordinal),
    zeCommandListImmediateGetIndex => property!(zeCommandListImmediateGetIndex, u32, |it| it.engine.index),
}
