//! The part of `exec` that runs inside the program, as its driver library.
#![allow(unsafe_code)]

mod compilers;
pub mod cuda;
pub mod cuda_runtime;
pub mod hosted;
mod kept;
pub mod level_zero;
mod python;
mod stacks;

use std::error::Error;
use std::ffi::{CStr, OsStr, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;
use std::{fs, mem, panic, process, ptr};

use drygpu_mock::Finding;
use drygpu_mock::driver::{Driver, Settings, Simulator, Sink};
use drygpu_mock::machine::Origin;

use super::protocol::{self, News, UNSENT};
use super::{Found, Setup, Switches};
use kept::Unmodelled;
use stacks::Stacks;

/// A program that exits from a signal handler may do so in the middle of a call, which then never ends.
const PATIENCE: Duration = Duration::from_secs(2);

/// The folder that the library was loaded from, and the setup in it.
static RUN: OnceLock<Option<(PathBuf, Setup)>> = OnceLock::new();

/// The exported functions, sorted by name.
pub type Exports = &'static [(&'static str, unsafe extern "C" fn())];

/// The library's own path says which run it belongs to, whatever the program does to its environment.
fn read_setup(stamp: &str) -> Result<(PathBuf, Setup), Box<dyn Error>> {
    // SAFETY: `about` is plain data. On success it names this library, which is never unloaded.
    let library = unsafe {
        let mut about: libc::Dl_info = mem::zeroed();
        (libc::dladdr(read_setup as *const c_void, &mut about) != 0).then(|| CStr::from_ptr(about.dli_fname))
    };
    let folder = library.and_then(|library| Path::new(OsStr::from_bytes(library.to_bytes())).parent());
    let folder = hosted::FOLDER.get().map(PathBuf::as_path).or(folder).ok_or("it cannot find its own file")?;
    Ok((folder.into(), Setup::read(folder, stamp)?))
}

/// Arranges for the process's simulator. Without a setup there is none, and every call fails.
fn start<D: Driver>(stamp: &str) {
    RUN.get_or_init(|| {
        let run =
            read_setup(stamp).inspect_err(|error| say(&format!("drygpu: the simulated driver cannot start: {error}")));
        run.inspect(|_| Simulator::install_with(simulator::<D>)).ok()
    });
}

fn simulator<D: Driver>() -> Simulator<D> {
    let (_, setup) = RUN.get().and_then(Option::as_ref).expect("a simulator is installed only with a setup");
    tell(News::Started);
    let settings = Settings {
        sink: Some(Box::new(Messenger { switches: setup.switches, ..Messenger::default() })),
        ..setup.settings()
    };
    let simulator: Simulator<D> = Simulator::new(settings).expect("`exec` has tried this setup");
    simulator.session().machine_mut().faults.are_named = setup.switches.names_faults;
    simulator
}

/// Whether `exec` got it.
fn tell(news: News) -> bool {
    RUN.get().and_then(Option::as_ref).is_some_and(|(folder, _)| protocol::send(folder, news).is_ok())
}

/// Writes to this process's standard error, with no lock that a fork could have left held.
fn say(text: &str) {
    let line = format!("{text}\n");
    // SAFETY: the pointer and the length are those of `line`.
    unsafe { libc::write(libc::STDERR_FILENO, line.as_ptr().cast(), line.len()) };
}

/// Whether the program's last call is behind it.
static IS_FINISHING: AtomicBool = AtomicBool::new(false);
/// The calls that were not modelled, and how many of them `exec` knows of.
static UNMODELLED: [AtomicU64; 2] = [const { AtomicU64::new(0) }; 2];

fn tell_unmodelled() {
    let all = UNMODELLED[0].load(Ordering::Relaxed);
    let more = all - UNMODELLED[1].swap(all, Ordering::Relaxed);
    if more > 0 {
        tell(News::Unmodelled(more));
    }
}

#[derive(Default)]
struct Messenger {
    switches: Switches,
    call: u64,
    stacks: Stacks,
}

impl Messenger {
    fn record_stack(&mut self) {
        if !IS_FINISHING.load(Ordering::Relaxed) {
            let frames = || kept::with(|kept| kept.tracebacks.as_mut().map(python::Tracebacks::take)).flatten();
            self.stacks.record(self.call, frames);
        }
    }
}

impl Sink for Messenger {
    fn call(&mut self, Origin { number, name }: Origin, unmodelled: u64) {
        self.call = number;
        let is_wanted = || kept::with(|kept| kept.tracebacks.as_mut().map(|it| it.wants(name))).flatten();
        if self.switches.stacks && is_wanted().unwrap_or(true) {
            self.record_stack();
        }
        if unmodelled > 0
            && let Some(is_known) = kept::with(|kept| kept.unmodelled.iter().any(|it| it.name == name))
        {
            if !is_known {
                self.record_stack();
                let stacks = self.stacks.of_call(number).into_iter().collect();
                kept::with(|kept| kept.unmodelled.push(Unmodelled { name, stacks }));
            }
            return;
        }
        // A loop of such calls must not wait for `exec` each time.
        if unmodelled > 0
            && UNMODELLED[0].fetch_add(unmodelled, Ordering::Relaxed) + 1 >= 2 * UNMODELLED[1].load(Ordering::Relaxed)
        {
            tell_unmodelled();
        }
    }

    fn wants_every_call(&self) -> bool {
        self.switches.stacks
    }

    fn wants_every_finding(&self) -> bool {
        self.switches.suppresses
    }

    fn finding(&mut self, finding: &Finding) {
        static UNSENT_SO_FAR: AtomicU64 = AtomicU64::new(0);
        let file = std::env::current_exe().unwrap_or_default();
        let program = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        // What the host does between calls is reported by the next one, whose stack would mislead.
        if !finding.message.starts_with("after call") {
            self.record_stack();
        }
        let Finding { kind, message, notes, kernel, .. } = finding.clone();
        let found = Found { kind, message, notes, kernel, stacks: self.stacks.of(finding), program, suppressed: None };
        if kept::with(|kept| kept.found.push(found.clone())).is_none() && !tell(News::Finding(found)) {
            say(&finding.to_string());
            let mark = format!("{UNSENT}{}-{}", process::id(), UNSENT_SO_FAR.fetch_add(1, Ordering::Relaxed));
            // If the folder has gone, so has `exec`.
            let _ = RUN.get().and_then(Option::as_ref).map(|(folder, _)| fs::create_dir(folder.join(mark)));
        }
    }

    fn notice(&mut self, text: &str) {
        if !tell(News::Notice(text.into())) {
            say(&format!("drygpu: {text}"));
        }
    }

    fn trace(&mut self, lines: &str) {
        static WARNED: OnceLock<()> = OnceLock::new();
        let is_lost = |(folder, _): &(PathBuf, _)| {
            protocol::trace(folder, lines).is_err_and(|error| !tell(News::TraceLost(error.to_string())))
        };
        if kept::with(|kept| kept.trace += lines).is_none() && RUN.get().and_then(Option::as_ref).is_none_or(is_lost) {
            WARNED
                .get_or_init(|| say("drygpu: this process cannot reach `exec`, so the trace lacks some of its calls"));
        }
    }
}

/// For the library's destructor. Other libraries' destructors may come after it and still free
/// things, but an exit handler that is registered now runs after them all.
fn finish_last<D: Driver>() {
    unsafe extern "C" {
        fn __cxa_atexit(handler: extern "C" fn(*mut c_void), argument: *mut c_void, library: *mut c_void) -> c_int;
    }
    extern "C" fn handler<D: Driver>(_: *mut c_void) {
        // A panic has been printed, and must not change how the program ends.
        let _ = panic::catch_unwind(finish::<D>);
    }
    // SAFETY: the handler ignores its argument, and its library is never unloaded.
    if unsafe { __cxa_atexit(handler::<D>, ptr::null_mut(), ptr::null_mut()) } != 0 {
        handler::<D>(ptr::null_mut());
    }
}

fn finish<D: Driver>() {
    let Some(simulator) = Simulator::<D>::installed() else { return };
    if !simulator.falls_idle_within(PATIENCE) {
        return Messenger::default()
            .notice("the process exits in the middle of a driver call, so leaks are not checked");
    }
    IS_FINISHING.store(true, Ordering::Relaxed);
    let summary = simulator.summary();
    simulator.finish();
    tell_unmodelled();
    let unfired = simulator.unfired_faults().iter().map(ToString::to_string).collect();
    let chances = simulator.session().machine().faults.chances;
    tell(News::Ended { summary, unfired, chances });
    // A hash table has no pointer to its start, so valgrind would call each one possibly lost.
    if std::env::var("LD_PRELOAD").is_ok_and(|libraries| libraries.contains("vgpreload"))
        && let Some(Ok(unused)) = RUN.get().and_then(Option::as_ref).map(|(_, setup)| D::new(&setup.settings()))
    {
        *simulator.session() = unused;
    }
}

/// What a driver library does when it is run as a program.
pub extern "C" fn introduce() -> ! {
    const LINE: &str =
        concat!("This is a driver library of drygpu ", env!("CARGO_PKG_VERSION"), ". Use it through `drygpu exec`.\n");
    // SAFETY: the pointer and the length are those of `LINE`, and neither call needs the C library to be set up.
    unsafe {
        libc::write(libc::STDOUT_FILENO, LINE.as_ptr().cast(), LINE.len());
        libc::_exit(0)
    }
}
