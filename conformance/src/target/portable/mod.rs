//! The portable contract as a target: each call of a case becomes a method of an `Adapter`.

mod buffers;
mod devices;
mod live;
mod machine;
mod queues;
mod usm;

use drygpu_mock::{Finding, MockAdapter};
use drygpu_spec::cases::{Arguments, SUCCESS, Value};
use drygpu_spec::{Adapter, Error, Layer, Statistics};

use crate::report::{Answerer, Citation};
use crate::target::host_memory::HostMemory;
use crate::target::{Answer, Target};
use live::LiveHandles;
pub(crate) use machine::{Machine, Missing, blank_report};

/// The name of this API in a spec.
pub(crate) const API: &str = "adapter";

/// What a read's slice holds beforehand, so that a read that writes nothing does not pass for zeros.
const UNREAD: u8 = 0xa5;

/// The adapter under test. A mock also tells its rules and findings.
pub(crate) enum Subject<'a> {
    Mock(&'a mut MockAdapter),
    Other(&'a mut dyn Adapter),
}

impl Subject<'_> {
    fn gpu(&mut self) -> &mut dyn Adapter {
        match self {
            Self::Mock(mock) => *mock,
            Self::Other(adapter) => *adapter,
        }
    }
}

/// Why a call gave no value.
enum Stop {
    Refused(Error),
    Mistake(String),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl From<String> for Stop {
    fn from(message: String) -> Self {
        Self::Mistake(message)
    }
}

fn unbound(args: &Arguments) -> Stop {
    Stop::Mistake(format!("the runner does not have the call `{}`", args.name()))
}

/// An adapter for the length of one case.
pub(crate) struct AdapterTarget<'a> {
    subject: Subject<'a>,
    page_size: usize,
    at_start: Statistics,
    live: LiveHandles,
    host: HostMemory,
}

impl<'a> AdapterTarget<'a> {
    pub(crate) fn new(mut subject: Subject<'a>, machine: &Machine) -> Self {
        let at_start = subject.gpu().statistics().unwrap_or_default();
        let page_size = machine.platform.page_size;
        Self { subject, page_size, at_start, live: LiveHandles::default(), host: HostMemory::default() }
    }

    fn dispatch(&mut self, args: Arguments) -> Result<Value, Stop> {
        let (gpu, live) = (self.subject.gpu(), &mut self.live);
        let topic = args.name().split('_').next().unwrap_or_default();
        match (topic, args.name()) {
            ("direct", _) => Ok(gpu.statistics()?.direct_transfers.wrapping_sub(self.at_start.direct_transfers).into()),
            ("staged", _) => Ok(gpu.statistics()?.staged_transfers.wrapping_sub(self.at_start.staged_transfers).into()),
            ("queue" | "event" | "kernel" | "module", _) | (_, "host_event_create" | "host_event_signal") => {
                queues::call(gpu, live, args)
            }
            ("usm" | "host" | "pointer" | "register" | "unregister", _) => usm::call(gpu, live, &self.host, args),
            ("buffer" | "image", _) => buffers::call(gpu, live, args),
            _ => devices::call(gpu, live, args),
        }
    }

    fn driver_calls(&mut self) -> Option<u64> {
        let Subject::Other(adapter) = &mut self.subject else { return None };
        adapter.statistics().ok().map(|statistics| statistics.driver_calls)
    }
}

impl Target for AdapterTarget<'_> {
    fn fact(&mut self, name: &str) -> Result<Value, String> {
        let mut all = [("page_size", self.page_size.into())].into_iter().chain(super::spirv::facts());
        all.find(|it| it.0 == name).map(|it| it.1).ok_or_else(|| format!("unknown name `{name}`"))
    }

    fn call(&mut self, args: Arguments) -> Result<Answer, String> {
        let mut answer = Answer { code: SUCCESS, value: Value::Nothing, message: String::new(), by: None, rule: None };
        if HostMemory::CALLS.contains(&args.name()) {
            return Ok(Answer { value: self.host.call(args, self.page_size)?, ..answer });
        }
        let before = self.driver_calls();
        let outcome = self.dispatch(args);
        if let Subject::Mock(mock) = &self.subject {
            answer.rule = mock.last_rule().map(Citation::of);
        }
        match outcome {
            Ok(value) => {
                let by = match (before, self.driver_calls(), &self.subject) {
                    (_, _, Subject::Mock(_)) => Answerer::Mock,
                    (Some(before), Some(after), _) if after == before => Answerer::Adapter,
                    (Some(_), Some(_), _) => Answerer::Driver,
                    _ => Answerer::Unknown,
                };
                Ok(Answer { value, by: Some(by), ..answer })
            }
            Err(Stop::Refused(error)) => {
                let by = match error.layer {
                    Layer::Mock => Answerer::Mock,
                    Layer::Adapter => Answerer::Adapter,
                    Layer::Driver => Answerer::Driver,
                    _ => Answerer::Unknown,
                };
                Ok(Answer { code: error.code.name(), message: error.message, by: Some(by), ..answer })
            }
            Err(Stop::Mistake(message)) => Err(message),
        }
    }

    fn take_findings(&mut self) -> Vec<Finding> {
        match &mut self.subject {
            Subject::Mock(mock) => mock.take_findings(),
            Subject::Other(_) => Vec::new(),
        }
    }

    fn has_findings(&self) -> bool {
        matches!(self.subject, Subject::Mock(_))
    }

    fn clean_up(&mut self) -> Result<(), String> {
        std::mem::take(&mut self.live).release_all(self.subject.gpu())
    }
}
