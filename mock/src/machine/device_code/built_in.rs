//! Runs the PTX of a built-in kernel. Its signature says what it touches, so it gets those bytes and no others.

use std::sync::{Arc, LazyLock};

use drygpu_kernel::ir::Stream;
use drygpu_kernel::ptx::{self, Unit};
use drygpu_kernel::run::{self, CHUNK, Config, Host, Kind, Place, Progress, Stray, Window};

use super::DeviceModule;
use crate::machine::Launch;

/// The bytes of argument `n` are at `n + 1` times this.
const SPACING: u64 = 1 << 44;
const THREADS: u32 = 256;
const STRAY: Stray = Stray { kind: Kind::OutOfBounds, allocation: 0, fatal: true };

static MODULE: LazyLock<DeviceModule> = LazyLock::new(|| {
    let unit = Unit::parse(drygpu_spec::PTX.trim_end_matches('\0').as_bytes());
    DeviceModule::new(unit.and_then(|unit| ptx::link(&[unit])).expect("the built-in PTX is valid"))
});

struct Arguments<'a>(&'a mut [Vec<u8>]);

// SAFETY: each window is a part of a vector that is borrowed for the whole launch.
unsafe impl Host for Arguments<'_> {
    fn open(&mut self, address: u64) -> Result<Window, Stray> {
        let (index, at) = ((address / SPACING).wrapping_sub(1), (address % SPACING) as usize);
        let (all, start) = (self.0.get_mut(index as usize).filter(|it| at < it.len()).ok_or(STRAY)?, at - at % CHUNK);
        let (size, bytes) = (CHUNK.min(all.len() - start), all.as_mut_ptr().wrapping_add(start));
        let address = address - (at - start) as u64;
        Ok(Window { key: (index, start as u64), address, size, bytes, writable: true, unwritten: None })
    }

    fn describe(&self, _: u64, _: u64, _: Option<u64>) -> Place {
        Place::default()
    }

    fn print(&mut self, _: Stream, _: &[u8]) {}

    fn allocate(&mut self, _: u64) -> u64 {
        0
    }

    fn free(&mut self, _: u64) -> Result<(), Stray> {
        Err(STRAY)
    }
}

pub(in crate::machine) fn run(Launch { kernel, items, args }: &mut Launch<'_>) {
    let index = MODULE.find(&format!("drygpu_{}", kernel.name())).expect("it is built in");
    let mut parameters = Vec::new();
    for (at, place) in MODULE.ir.kernels[index].parameters.iter().enumerate() {
        parameters.resize(place.offset as usize, 0);
        match kernel.params().get(at).map(|param| param.reach()) {
            Some(Some(_)) => parameters.extend(((at as u64 + 1) * SPACING).to_le_bytes()),
            Some(None) => parameters.extend(&args[at]),
            None => parameters.extend((*items as u64).to_le_bytes()),
        }
    }
    let (blocks, threads) = (items.div_ceil(THREADS as usize) as u32, (*items).min(THREADS as usize) as u32);
    let config = Config { parameters, reports_unwritten: false, ..Config::new([blocks, 1, 1], [threads, 1, 1]) };
    let code = Arc::clone(&MODULE.lowered(index).expect("the built-in PTX can be run").0);
    let (mut launch, mut host) = (run::Launch::new(code, config).expect("the shape is a plain one"), Arguments(args));
    while !matches!(launch.step(&mut host, u64::MAX >> 1), Progress::Done) {}
}
