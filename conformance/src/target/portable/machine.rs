//! What an adapter says of its machine, and whether that meets a case's needs.

use std::collections::BTreeSet;

use drygpu_mock::Topology;
use drygpu_spec::cases::{Arguments, Case, Evaluator, Untrue, Value, World};
use drygpu_spec::{Adapter, Code, Connection, ContextFlags, DeviceInfo, PeerInfo, Platform, Result};

use crate::report::{DeviceReport, Failure, Phase, RanOn, Report};

/// The answers to every query that `needs` can make.
#[derive(Clone)]
pub(crate) struct Machine {
    pub(crate) platform: Platform,
    pub(crate) devices: Vec<DeviceInfo>,
    pub(crate) sub_devices: Vec<usize>,
    /// Indexed by device, then by peer.
    pub(crate) pairs: Vec<Vec<(PeerInfo, Connection)>>,
    /// Whether the adapter has the copies across contexts, which are optional.
    copies_across: bool,
    findings: bool,
    loads_ptx: bool,
    loads_spirv: bool,
    /// What only a machine file can say.
    pub(crate) topology: Option<Topology>,
}

/// The part of a case's needs that a machine does not meet.
pub(crate) struct Missing {
    /// Where it starts in the condition. All that comes before is met.
    pub(crate) offset: usize,
    pub(crate) text: String,
}

impl Machine {
    /// Asks `gpu`. `findings` says whether its findings will be seen.
    pub(crate) fn query(gpu: &mut dyn Adapter, findings: bool) -> Result<Self> {
        let (platform, roots) = (gpu.platform()?, gpu.devices()?);
        let devices = roots.iter().map(|&device| gpu.device_info(device)).collect::<Result<_>>()?;
        let sub_devices = roots.iter().map(|&device| Ok(gpu.sub_devices(device)?.len())).collect::<Result<_>>()?;
        let context = gpu.context_create(&roots, ContextFlags::empty())?;
        let mut pair = |a, b| Ok((gpu.peer_info(a, b)?, gpu.connection((context, a), (context, b))?));
        let pairs: Result<_> = roots.iter().map(|&a| roots.iter().map(|&b| pair(a, b)).collect()).collect();
        let copies_across = roots.first().is_some_and(|&it| is_there(gpu.copies_direct((context, it), (context, it))));
        gpu.context_release(context)?;
        Ok(Self {
            platform,
            devices,
            sub_devices,
            pairs: pairs?,
            copies_across,
            findings,
            loads_ptx: gpu.loads_ptx()?,
            loads_spirv: gpu.loads_spirv()?,
            topology: None,
        })
    }

    /// The same machine behind a driver that reports no findings.
    pub(crate) fn without_findings(&self) -> Self {
        Self { findings: false, topology: None, ..self.clone() }
    }

    /// The peers that are `wanted`, by what `device` can do with their memory and how their data reaches it.
    pub(crate) fn peers(&self, device: usize, wanted: fn(PeerInfo, Connection) -> bool) -> Vec<usize> {
        let others = (0..self.devices.len()).filter(|&peer| peer != device);
        others.filter(|&peer| wanted(self.pairs[device][peer].0, self.pairs[peer][device].1)).collect()
    }

    /// What keeps `case` from running here, if anything.
    pub(crate) fn missing(&self, case: &Case) -> Result<Option<Missing>, Box<Failure>> {
        if let Some(needs) = &case.needs {
            let untrue = Evaluator::new(&case.language.needs, &case.parameters, self).test(&needs.expr);
            match untrue {
                Ok(None) => {}
                Ok(Some(Untrue { span, .. })) => {
                    return Ok(Some(Missing { offset: span.start, text: needs.text[span].into() }));
                }
                Err(Undecided::Unlike(name)) => {
                    return Ok(Some(Missing { offset: 0, text: format!("devices that are alike in {name}") }));
                }
                Err(Undecided::Mistake(cause)) => {
                    return Err(Failure::new(case, Phase::Start, "needs that can be decided", cause).into());
                }
            }
        }
        // A driver's own case can still show the driver's answer. Its vetting decides.
        let unseen =
            !self.findings && (case.expects_findings() && case.language.abi.is_none() || !case.simulate.is_plain());
        Ok(unseen.then(|| Missing { offset: 0, text: "findings".into() }))
    }
}

/// Whether an optional method has an answer of its own, and not the trait's refusal.
fn is_there<T>(answer: Result<T>) -> bool {
    !answer.is_err_and(|error| error.code == Code::UnsupportedFeature)
}

/// Why needs are neither true nor false.
pub(crate) enum Undecided {
    /// Only some devices have this capability, and a case may use any of them.
    Unlike(String),
    Mistake(String),
}

impl From<String> for Undecided {
    fn from(cause: String) -> Self {
        Self::Mistake(cause)
    }
}

impl World for &Machine {
    type Stop = Undecided;

    fn fact(&mut self, name: &str) -> Result<Value, Undecided> {
        let all = |has: fn(&DeviceInfo) -> bool| match self.devices.iter().filter(|device| has(device)).count() {
            some if some > 0 && some < self.devices.len() => Err(Undecided::Unlike(name.into())),
            count => Ok(Value::from(count > 0)),
        };
        Ok(match name {
            "devices" => self.devices.len().into(),
            "default_context" => self.platform.default_context.into(),
            "host_events" => self.platform.host_events.into(),
            "peer_limit" => self.platform.peer_limit.unwrap_or(0).into(),
            "peer_copy" => self.platform.peer_copy.into(),
            "copies_across" => self.copies_across.into(),
            "page_size" => self.platform.page_size.into(),
            "host_memory" => {
                let own = self.topology.as_ref().map_or(0, |machine| machine.layout().host_memory);
                own.min(drygpu_mock::machine::address_limit().unwrap_or(own)).into()
            }
            "shared_memory" => all(|device| device.shared_memory)?,
            "images" => all(|device| device.images)?,
            "host_registration" => all(|device| device.host_registration)?,
            "read_only_registration" => all(|device| device.read_only_registration)?,
            "ptx" => self.loads_ptx.into(),
            "spirv" => self.loads_spirv.into(),
            "findings" => self.findings.into(),
            _ => return Err(format!("unknown name `{name}`").into()),
        })
    }

    fn call(&mut self, mut args: Arguments) -> Result<Value, Undecided> {
        let name = args.name();
        let mut index = || args.take::<i128>().map(|index| usize::try_from(index).unwrap_or(usize::MAX));
        let device = index()?;
        let pair = |peer: usize| {
            let known = self.pairs.get(device).and_then(|row| row.get(peer));
            known.copied().unwrap_or((PeerInfo::default(), Connection::None))
        };
        Ok(match name {
            "sub_devices" => self.sub_devices.get(device).copied().unwrap_or(0).into(),
            "memory" => self.devices.get(device).map_or(0, |device| device.memory).into(),
            "speed" => {
                let peer = index()?;
                let link = self.topology.as_ref().and_then(|machine| machine.layout().link(device, peer));
                link.map_or(0, |link| (link.speed * 1000.0) as u64).into()
            }
            "access" => pair(index()?).0.access.into(),
            "atomics" => pair(index()?).0.atomics.into(),
            "link" => pair(index()?).1.into(),
            _ => return Err(format!("unknown call `{name}`").into()),
        })
    }
}

/// A report of these named machines, with no cases yet.
pub(crate) fn blank_report(ran_on: RanOn, machines: &[(&str, &Machine)]) -> Report {
    let joined = |part: fn(&Machine) -> &str| {
        Vec::from_iter(machines.iter().map(|(_, machine)| part(machine)).collect::<BTreeSet<_>>()).join(", ")
    };
    let devices = machines.iter().flat_map(|&(name, machine)| {
        let devices = machine.devices.iter().enumerate();
        devices.map(move |(index, device)| DeviceReport {
            machine: name.into(),
            name: device.name.clone(),
            memory: device.memory,
            linked: Some(machine.peers(index, |_, connection| connection != Connection::None)),
            access: Some(machine.peers(index, |info, _| info.access)),
        })
    });
    Report {
        adapter: joined(|machine| &machine.platform.adapter),
        driver: joined(|machine| &machine.platform.driver),
        logical_devices: machines.iter().any(|(_, machine)| machine.platform.logical_devices),
        machines: machines.iter().map(|&(name, _)| name.into()).collect(),
        devices: devices.collect(),
        ..Report::new(ran_on)
    }
}
