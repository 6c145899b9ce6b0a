//! A launch of device code, as a program that a queue runs.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use drygpu_kernel::ir::Vectors;
use drygpu_kernel::run::{self, Config, Progress, Touched};

use super::DeviceLaunch;
use super::host::{Host, Opened};
use super::meter::Meter;
use crate::machine::{
    Bitmap, CHUNK, Footprint, Geometry, Invalid, Kind, Machine, Program, Step, Task, Trap, View, Work,
};

thread_local! {
    /// A launch of more threads than this does nothing. It is for mutants of the rules, which let absurd grids through.
    pub static MOST_THREADS: Cell<u64> = const { Cell::new(u64::MAX) };
}

struct Running {
    launch: Arc<DeviceLaunch>,
    /// Until it ends.
    run: Option<Box<run::Launch>>,
    opened: Opened,
    /// Whether its latest slice only polled memory.
    is_waiting: bool,
    has_waited: bool,
    footprint: Vec<Footprint>,
    /// From its second slice, so that a short launch never reads the clock.
    meter: Option<Meter>,
}

impl Machine {
    /// Work that may use all memory, until it is [restricted](Work::restrict).
    pub(in crate::machine) fn launch_device_code(
        &self,
        launch: Arc<DeviceLaunch>,
        Geometry { grid, block, shared }: Geometry,
        parameters: Vec<u8>,
    ) -> Result<Work, Invalid> {
        let threads = grid.into_iter().chain(block.map(u64::from)).fold(1, u64::saturating_mul);
        if threads == 0 || threads > MOST_THREADS.get() {
            return Ok(Work::Nothing);
        }
        let [Ok(x), Ok(y), Ok(z)] = grid.map(u32::try_from) else { return Err(Invalid::Malformed) };
        let DeviceLaunch { lanes, multiprocessors, resident, .. } = *launch;
        let config = Config {
            lanes,
            shared,
            parameters,
            variables: launch.kernel.module.variables.clone(),
            environment: launch.environment.clone(),
            multiprocessors,
            resident,
            reports_unwritten: self.reports_uninitialized,
            vectors: Vectors::Avx512,
            ..Config::new([x, y, z], block)
        };
        let run = run::Launch::new(Arc::clone(&launch.kernel.code), config).map_err(|_| Invalid::Malformed)?;
        let (opened, is_waiting, has_waited, footprint, meter) = Default::default();
        let program = Running { launch, run: Some(Box::new(run)), opened, is_waiting, has_waited, footprint, meter };
        Ok(Work::Program(Task::new(program, |_| true)))
    }
}

/// The bytes of a window that starts `skipped` bytes into its chunk.
fn bitmap(bits: &[u32], size: usize, skipped: u64) -> Bitmap {
    let (pairs, rest) = bits.as_chunks();
    let words = pairs.iter().map(|&[low, high]| u64::from(high) << 32 | u64::from(low));
    let bitmap = Bitmap::from_words(&words.chain(rest.iter().map(|&low| low.into())).collect::<Vec<_>>());
    if skipped == 0 { bitmap } else { bitmap.moved(0..size as u64, skipped) }
}

impl Running {
    fn footprints(&self, touched: Vec<Touched>) -> Vec<Footprint> {
        let mut all = BTreeMap::new();
        for it in touched {
            let Touched { key: (number, offset), size, runs, .. } = it;
            let (allocation, chunk) = (self.opened[&number].0, offset / CHUNK);
            let whole = all.entry((number, chunk)).or_insert_with(|| Footprint::new(allocation, chunk));
            let [read, written, strongly_read, strongly_written, unwritten, padding] =
                [it.read, it.written, it.strongly_read, it.strongly_written, it.unwritten, it.padding]
                    .map(|it| bitmap(&it, size, offset % CHUNK));
            let [read_run, written_run] =
                runs.map(|it| Bitmap::run(offset % CHUNK + it.start as u64..offset % CHUNK + it.end as u64));
            [read_run, read].iter().for_each(|part| whole.read.add(part));
            [&mut whole.written, &mut whole.initialized].into_iter().for_each(|sum| sum.add(&written_run));
            whole.atomic_read.add(&strongly_read);
            for (sum, part) in [(&mut whole.written, written), (&mut whole.atomic_written, strongly_written)] {
                sum.add(&part);
                whole.initialized.add(&part);
            }
            whole.initialized.add(&padding);
            whole.initialized.remove(&unwritten);
        }
        all.into_values().collect()
    }

    /// Whether a value that it polled may have come from outside it, and so may stand for an order.
    fn may_have_acquired(&self, view: &View<'_>) -> bool {
        let is_signalled = |part: &Footprint| {
            let is_on_host = self.opened[&part.allocation.number()].1.kind != Kind::Device;
            let is_set = |bytes: &Bitmap| is_on_host || view.has_unordered_write(part.allocation, part.chunk, bytes);
            [&part.atomic_read, &part.atomic_written].into_iter().any(|bytes| !bytes.is_empty() && is_set(bytes))
        };
        self.has_waited || view.runs_beside_another() || self.footprint.iter().any(is_signalled)
    }

    fn end(&mut self, view: &mut View<'_>) -> Step {
        self.meter = None;
        let mut ending = self.run.take().expect("a program is not stepped after its end").finish();
        self.footprint = self.footprints(std::mem::take(&mut ending.touched));
        if ending.has_polled && self.may_have_acquired(view) {
            view.acquire();
        }
        let fault = ending.fault;
        super::findings::report(view, &self.launch.kernel, &self.opened, ending);
        if fault.is_some() {
            view.machine.device_code.release_output();
        }
        fault.map_or(Step::Done, Step::Fault)
    }
}

impl Program for Running {
    fn name(&self) -> &str {
        &self.launch.kernel.name
    }

    fn may_acquire(&self) -> bool {
        self.launch.kernel.code.may_poll()
    }

    fn step(&mut self, view: &mut View<'_>, budget: u64) -> Step {
        let Some(run) = &mut self.run else { return Step::Done };
        let start = self.meter.is_some().then(Instant::now);
        match run.step(&mut Host { view, launch: &self.launch, opened: &mut self.opened }, budget) {
            Progress::Done => self.end(view),
            Progress::Busy => {
                let meter = self.meter.get_or_insert_default();
                start.inspect(|&start| meter.count(start, &self.launch.kernel.name, run.progress()));
                self.is_waiting = false;
                Step::Yield { progress: true }
            }
            Progress::Waiting => {
                // Whoever it waits for may first read what it has stored.
                let touched = if self.is_waiting { Vec::new() } else { run.touched() };
                self.footprints(touched)
                    .iter()
                    .for_each(|it| view.initialize(it.allocation, it.chunk, &it.initialized));
                self.has_waited = true;
                Step::Yield { progress: !std::mem::replace(&mut self.is_waiting, true) }
            }
        }
    }

    fn abandon(&mut self, view: &mut View<'_>) -> Step {
        let Some(run) = &mut self.run else { return Step::Fault(Trap::Deadlock) };
        run.abandon(&mut Host { view, launch: &self.launch, opened: &mut self.opened });
        self.end(view)
    }

    fn footprint(&mut self) -> Vec<Footprint> {
        std::mem::take(&mut self.footprint)
    }
}
