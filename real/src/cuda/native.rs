//! Native contexts: a CUDA context for each device, made on first use, with peer access kept in step.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use drygpu_spec::Result;

use super::context::{Context, Gpu, PeerAccess};
use crate::backend::DeviceIndex;

/// The device that accesses, and the one that owns the memory.
type Pair = (DeviceIndex, DeviceIndex);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Default)]
struct Members {
    accesses: BTreeMap<Pair, PeerAccess>,
    contexts: BTreeMap<DeviceIndex, Arc<Context>>,
}

/// The CUDA contexts behind one native context.
pub(super) struct Family {
    members: Mutex<Members>,
    /// Where to allocate host memory while there is no CUDA context yet.
    first: DeviceIndex,
    primary: bool,
}

/// All of one adapter's native contexts.
pub(super) struct Families {
    pub(super) default: Arc<Family>,
    others: Mutex<Vec<Weak<Family>>>,
    enabled: Mutex<BTreeSet<Pair>>,
    gpus: Vec<Arc<Gpu>>,
}

impl Families {
    /// `primary` says whether the default native context is the devices' primary contexts.
    pub(super) fn new(gpus: Vec<Arc<Gpu>>, primary: bool) -> Self {
        let default = Arc::new(Family { members: Mutex::default(), first: 0, primary });
        Self { default, others: Mutex::default(), enabled: Mutex::default(), gpus }
    }

    pub(super) fn create(&self, first: DeviceIndex) -> Arc<Family> {
        let family = Arc::new(Family { members: Mutex::default(), first, primary: false });
        let mut others = lock(&self.others);
        others.retain(|other| other.strong_count() > 0);
        others.push(Arc::downgrade(&family));
        family
    }

    fn all(&self) -> Vec<Arc<Family>> {
        std::iter::once(self.default.clone()).chain(lock(&self.others).iter().filter_map(Weak::upgrade)).collect()
    }

    /// The family's CUDA context on a device.
    pub(super) fn context(&self, family: &Family, device: DeviceIndex) -> Result<Arc<Context>> {
        let mut members = lock(&family.members);
        if let Some(context) = members.contexts.get(&device) {
            return Ok(context.clone());
        }
        let context = Context::new(&self.gpus[device], family.primary)?;
        let member = |index| if index == device { Some(&context) } else { members.contexts.get(&index) };
        let mut accesses = Vec::new();
        for &pair in lock(&self.enabled).iter().filter(|(from, to)| [from, to].contains(&&device)) {
            if let Some((from, to)) = member(pair.0).zip(member(pair.1)) {
                accesses.extend(PeerAccess::enable(from, to)?.map(|access| (pair, access)));
            }
        }
        members.accesses.extend(accesses);
        members.contexts.insert(device, context.clone());
        Ok(context)
    }

    /// One of the family's CUDA contexts, for host memory, which all of them can use.
    pub(super) fn any_context(&self, family: &Family) -> Result<Arc<Context>> {
        let existing = lock(&family.members).contexts.values().find(|context| !context.gpu.health.is_lost()).cloned();
        existing.map_or_else(|| self.context(family, family.first), Ok)
    }

    /// Enables access in every family, or in none.
    pub(super) fn enable(&self, pair: Pair) -> Result<()> {
        // With these two in place the driver has its say now, and not in some later call.
        self.context(&self.default, pair.0)?;
        self.context(&self.default, pair.1)?;
        let mut accesses = Vec::new();
        for family in self.all() {
            let members = lock(&family.members);
            if let Some((from, to)) = members.contexts.get(&pair.0).zip(members.contexts.get(&pair.1)) {
                accesses.extend(PeerAccess::enable(from, to)?.map(|access| (family.clone(), access)));
            }
        }
        for (family, access) in accesses {
            lock(&family.members).accesses.insert(pair, access);
        }
        lock(&self.enabled).insert(pair);
        Ok(())
    }

    pub(super) fn disable(&self, pair: Pair) {
        lock(&self.enabled).remove(&pair);
        for family in self.all() {
            lock(&family.members).accesses.remove(&pair);
        }
    }
}
