//! A driver API as a target: each call of a case goes to the function that the ABI declares.

pub(crate) mod cuda;
pub(crate) mod kernels;
pub(crate) mod level_zero;
mod live;
mod marshal;
mod pages;
mod rig;
pub(crate) mod runtime;
mod tasks;
mod threads;

use std::time::Duration;

use drygpu_mock::Finding;
use drygpu_mock::driver::Settings;
use drygpu_mock::topology::Vendor;
use drygpu_spec::cases::driver::{Abi, CType};
use drygpu_spec::cases::{Arguments, Bytes, Case, Language, SUCCESS, Value};
use drygpu_spec::rules::Then;
use drygpu_spec::{Adapter, Code, HostPages, Ptr};

use crate::report::{Answerer, Citation};
use crate::target::hardware::Devices;
use crate::target::{Answer, Target};
use live::{Lifetime, LiveObjects};
use marshal::{Callbacks, Frame};
use pages::Pages;
pub(crate) use rig::Simulated;
use tasks::Tasks;
pub(crate) use threads::Library;
use threads::Threads;

const HUGE_PAGE: usize = 2 << 20;

/// The values of the names that a case starts with.
type Facts = Vec<(&'static str, Value)>;

/// What the runner must know of an API beyond its declarations.
pub(crate) struct DriverApi {
    /// Its name in a spec.
    pub(crate) name: &'static str,
    pub(crate) vendor: Vendor,
    /// Makes a simulated driver.
    pub(crate) simulate: fn(Settings) -> Result<Box<dyn Simulated>, String>,
    /// Opens the real adapter over the simulated driver that this thread is bound to.
    pub(crate) adapter: fn(Devices) -> drygpu_spec::Result<Box<dyn Adapter>>,
    /// Loads the vendor's driver, and does not start it.
    pub(crate) load: fn() -> Result<Library, String>,
    /// The variables that the vendor's driver gets for these cases, unless the user has set them.
    pub(crate) environment: &'static [(&'static str, &'static str)],
    /// Brings a driver to the state that a case starts in. It is told whether the case is bare.
    start: fn(&mut DriverTarget<'_>, bool) -> Result<Facts, Stop>,
    /// Waits for all work before the clean-up.
    settle: fn(&mut DriverTarget<'_>) -> Result<(), Stop>,
    /// Serves a call that stands for several of the driver's.
    shorthand: fn(&mut DriverTarget<'_>, Arguments) -> Result<Value, Stop>,
    /// Whether a call that succeeds changes what no clean-up puts back.
    lasts: fn(&str) -> bool,
    /// Whether a call that succeeds may take host memory away without naming it.
    takes_memory: fn(&str) -> bool,
    /// The calls whose failure means that nothing can be cleaned up any more.
    reveals_faults: &'static [&'static str],
    lifetimes: &'static [Lifetime],
    callbacks: Callbacks,
}

impl DriverApi {
    /// The API that `case` is written in, unless it is a case of the portable contract.
    pub(crate) fn of(case: &Case) -> Option<&'static Self> {
        Self::named(case.language.api)
    }

    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        [&cuda::API, &level_zero::API].into_iter().find(|api| api.name == name)
    }
}

/// Why a call gave no value.
enum Stop {
    /// This function gave this result.
    Refused(&'static str, u32),
    Mistake(String),
}

impl From<String> for Stop {
    fn from(message: String) -> Self {
        Self::Mistake(message)
    }
}

/// A driver for the length of one case.
struct DriverTarget<'a> {
    api: &'static DriverApi,
    abi: &'static Abi,
    simulated: Option<&'a dyn Simulated>,
    page_size: usize,
    facts: Facts,
    live: LiveObjects,
    /// Whether the driver is no longer as a case expects to find it.
    changed: bool,
    /// Whether `live` may list host memory that is gone.
    unsure: bool,
    /// The first call that the simulator does not model.
    unmodelled: Option<&'static str>,
    calls: usize,
    last: Option<Frame>,
    tasks: Tasks,
    threads: Threads,
    pages: Pages,
    files: Vec<tempfile::NamedTempFile>,
}

impl<'a> DriverTarget<'a> {
    fn new(api: &'static DriverApi, language: &Language, library: Library, page_size: usize) -> Self {
        Self {
            api,
            abi: language.abi.expect("a driver's language has an ABI"),
            simulated: None,
            page_size,
            facts: Vec::new(),
            live: LiveObjects::default(),
            changed: false,
            unsure: false,
            unmodelled: None,
            calls: 0,
            last: None,
            tasks: Tasks::default(),
            threads: Threads::new(library),
            pages: Pages::default(),
            files: Vec::new(),
        }
    }

    fn over(api: &'static DriverApi, language: &Language, simulated: &'a dyn Simulated, page_size: usize) -> Self {
        let mut target = Self::new(api, language, simulated.library(), page_size);
        // A new simulator has no state for this thread, and none outlives it.
        (target.simulated, target.threads.first_is_ours) = (Some(simulated), true);
        target
    }

    fn start(&mut self, bare: bool) -> Result<(), String> {
        self.facts = (self.api.start)(self, bare).map_err(|stop| self.explain(stop))?;
        self.facts.push(("page_size", self.page_size.into()));
        (self.changed, self.last) = (bare, None);
        Ok(())
    }

    fn explain(&self, stop: Stop) -> String {
        match stop {
            Stop::Refused(call, result) => format!("{call} gave {} ({result})", self.code(result)),
            Stop::Mistake(message) => message,
        }
    }

    fn code(&self, result: u32) -> &'static str {
        self.abi.error(result).unwrap_or(Code::Unknown.name())
    }

    /// Calls a function of the driver. It gives nothing, its one output, or a list of them.
    fn invoke(&mut self, name: &str, values: &[Value]) -> Result<Value, Stop> {
        let function = self.abi.function(name).ok_or_else(|| format!("the ABI does not declare `{name}`"))?;
        let frame = Frame::new(function, values, self.api.callbacks)?;
        let result = self.threads.call(function.symbol, frame.arguments.clone())?;
        self.calls += 1;
        // The runtime library keeps state of its own, whatever it answers.
        self.changed |= runtime::has(name);
        let mut outputs = self.last.insert(frame).results();
        if let Some(CType::Handle(kind)) = function.returns {
            return Ok(Value::Handle(Some(kind), result));
        } else if result != 0 {
            self.changed |= self.api.reveals_faults.contains(&name);
            return Err(Stop::Refused(function.name, result as u32));
        }
        self.live.note(self.api.lifetimes, name, values, &outputs);
        self.changed |= (self.api.lasts)(name);
        self.unsure |= (self.api.takes_memory)(name);
        Ok(if outputs.len() > 1 { Value::List(outputs) } else { outputs.pop().unwrap_or(Value::Nothing) })
    }

    #[allow(unsafe_code)]
    fn view(&self, ptr: Ptr, size: usize) -> Result<HostPages, String> {
        let address = ptr.raw();
        let given = !self.unsure && self.live.is_on_host(address, size);
        // SAFETY: the driver gave this memory to the host, and no call since can have taken it back.
        let given = given.then(|| unsafe { HostPages::from_raw(address as *mut u8, size, true) });
        let unknown = || format!("{size} bytes at {address:#x} are not known to be host memory");
        self.pages.view(address, size).or(given).ok_or_else(unknown)
    }

    fn dispatch(&mut self, mut args: Arguments) -> Result<Value, Stop> {
        let name = args.name();
        if self.abi.function(name).is_some() {
            return self.invoke(name, &args.into_values());
        } else if let Some(layout) = self.abi.layout(name) {
            return Ok(Value::Record(layout.fields.iter().map(|field| field.0).zip(args.into_values()).collect()));
        }
        let none_yet = || "the case has made no call yet".to_owned();
        Ok(match name {
            "pages" => Value::Pointer(self.pages.map(args.take()?, self.page_size)?),
            "huge_pages" => Value::Pointer(self.pages.map(args.take()?, HUGE_PAGE)?),
            "read_only_pages" => Value::Pointer(self.pages.holding(&args.take::<Bytes>()?, self.page_size, false)?),
            "cell" => Value::Pointer(self.pages.holding(&marshal::cell(args.take()?)?, self.page_size, true)?),
            "file" => {
                let text: String = args.take()?;
                let file = tempfile::NamedTempFile::new().and_then(|file| std::fs::write(&file, text).map(|()| file));
                let file = file.map_err(|error| format!("cannot write a temporary file: {error}"))?;
                let path = file.path().display().to_string();
                self.files.push(file);
                Value::Str(path)
            }
            "unmap" | "remap" => self.pages.replace(args.take::<Ptr>()?.raw(), args.take()?, name == "remap")?.into(),
            "peek" => self.view(args.take()?, args.take()?).map(|view| view.read(0, view.size()))?.into(),
            "poke" => {
                let (ptr, data): (Ptr, Bytes) = (args.take()?, args.take()?);
                let view = Some(self.view(ptr, data.len())?).filter(HostPages::is_writable);
                view.ok_or_else(|| "`poke` cannot write read-only pages".to_owned())?.write(0, &data);
                Value::Nothing
            }
            "on_thread" => {
                self.threads.current = args.take()?;
                Value::Nothing
            }
            "forked" => {
                self.simulated.ok_or_else(|| "`forked` needs `findings`".to_owned())?.forked();
                self.changed = true;
                Value::Nothing
            }
            "task" => Value::Pointer(self.tasks.add(Duration::from_millis(args.take::<u32>()?.into()))),
            "release" => self.tasks.release(args.take::<Ptr>()?.raw())?.into(),
            "done" => self.tasks.is_done(args.take::<Ptr>()?.raw())?.into(),
            "answer" => self.tasks.answer(args.take::<Ptr>()?.raw())?.into(),
            "outputs" => Value::List(self.last.as_ref().ok_or_else(none_yet)?.results()),
            "wrote" => self.last.as_ref().ok_or_else(none_yet)?.wrote().into(),
            _ => (self.api.shorthand)(self, args)?,
        })
    }
}

impl Target for DriverTarget<'_> {
    fn fact(&mut self, name: &str) -> Result<Value, String> {
        let found = self.facts.iter().find(|(known, _)| *known == name);
        found.map(|(_, value)| value.clone()).ok_or_else(|| format!("a bare case has no `{name}`"))
    }

    fn call(&mut self, args: Arguments) -> Result<Answer, String> {
        let before = self.calls;
        let outcome = self.dispatch(args);
        let asked = self.calls != before;
        let by = asked.then_some(if self.simulated.is_some() { Answerer::Mock } else { Answerer::Driver });
        let decided = self.simulated.filter(|_| asked).and_then(Simulated::last_rule);
        let rule = decided.as_ref().map(Citation::of);
        match outcome {
            Ok(value) => Ok(Answer { code: SUCCESS, value, message: String::new(), by, rule }),
            Err(Stop::Refused(call, result)) => {
                let then = decided.map(|rule| rule.then);
                self.unmodelled = self.unmodelled.or(matches!(then, Some(Then::Unmodelled)).then_some(call));
                let undefined = matches!(then, Some(Then::Undefined(_)));
                let code = if undefined { Code::Undefined.name() } else { self.code(result) };
                Ok(Answer { code, value: Value::Nothing, message: format!("{call} returned {result}"), by, rule })
            }
            Err(Stop::Mistake(message)) => Err(message),
        }
    }

    fn take_findings(&mut self) -> Vec<Finding> {
        self.simulated.map(Simulated::take_findings).unwrap_or_default()
    }

    fn has_findings(&self) -> bool {
        self.simulated.is_some()
    }

    fn clean_up(&mut self) -> Result<(), String> {
        self.tasks = Tasks::default();
        // A driver that has changed for good is not used again.
        if self.changed {
            return Ok(());
        }
        (self.api.settle)(self).map_err(|stop| self.explain(stop))?;
        while let Some((call, arguments)) = self.live.pop() {
            self.invoke(call, &arguments).map_err(|stop| self.explain(stop))?;
        }
        Ok(())
    }
}
