//! Random machines and schedules for the property tests.

use drygpu_mock::{Gpu, Link, MockAdapter, Schedule, Topology};
use drygpu_spec::Connection;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

pub(crate) const DEVICES: usize = 3;

/// Seeded, unless `PROPTEST_RNG_SEED` picks another seed. `PROPTEST_CASES` asks for more cases.
pub(crate) fn config() -> Config {
    let config = Config::default();
    let rng_seed = if config.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { config.rng_seed };
    Config { rng_seed, failure_persistence: None, ..config }
}

#[derive(Clone, Debug)]
pub(crate) struct Machine {
    /// Devices with the same number use the same memory.
    pub memory: [usize; DEVICES],
    /// Whether the first device can fetch from the second.
    links: [[bool; DEVICES]; DEVICES],
    schedule: Schedule,
}

pub(crate) fn machine() -> impl Strategy<Value = Machine> {
    let memory = prop::sample::select(vec![[0, 1, 2], [0, 1, 2], [0, 0, 2], [0, 1, 0], [0, 1, 1], [0, 0, 0]]);
    let schedule = prop_oneof![Just(Schedule::Late), Just(Schedule::Eager), any::<u64>().prop_map(Schedule::Seeded)];
    (memory, any::<[[bool; DEVICES]; DEVICES]>(), schedule).prop_map(|(memory, links, schedule)| Machine {
        memory,
        links,
        schedule,
    })
}

impl Machine {
    pub(crate) fn connection(&self, from: usize, to: usize) -> Connection {
        match (self.memory[from], self.memory[to]) {
            (from, to) if from == to => Connection::Unified,
            (from, to) if self.links[to][from] => Connection::Migratable,
            _ => Connection::None,
        }
    }

    pub(crate) fn mock(&self) -> MockAdapter {
        let mut builder =
            (0..DEVICES).fold(Topology::builder("random"), |builder, _| builder.device(Gpu::new(1 << 20)));
        for device in 0..DEVICES {
            for peer in (0..DEVICES).filter(|&peer| peer != device && self.connection(peer, device) != Connection::None)
            {
                let mut link = Link::new(2.0);
                link.unified = self.memory[device] == self.memory[peer];
                builder = builder.link(device, peer, link);
            }
        }
        MockAdapter::new(&builder.build().unwrap()).with_schedule(self.schedule)
    }
}
