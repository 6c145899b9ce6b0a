//! Things of the program's that last as long as the program, a graph or a launch has a reference to them.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak, mpsc};
use std::thread;
use std::time::Duration;

use drygpu_mock::driver::Out;
use drygpu_mock::machine::Failure;
use drygpu_mock::validation::{Face, Outcome};

use super::{Action, Graphs, HostFunction};
use crate::spec::calls;
use crate::{Cuda, Session};

/// How long the last release waits for a destructor. One that calls the driver, which CUDA forbids, cannot go on before that.
const PATIENCE: Duration = Duration::from_secs(10);

/// A destructor and its argument.
pub(super) struct UserObject(HostFunction, u64);

/// By handle, an object and how many references one owner has to it.
pub(super) type References = BTreeMap<u64, (Arc<UserObject>, u64)>;

impl Drop for UserObject {
    fn drop(&mut self) {
        let (Self(destroy, data), (running, ended)) = (&*self, mpsc::channel::<()>());
        let (destroy, data) = (*destroy, *data);
        let spawned = thread::Builder::new().name("drygpu-callbacks".into()).spawn(move || {
            // SAFETY: the program gave this function to be called with this data.
            #[allow(unsafe_code)]
            unsafe {
                destroy(data)
            };
            drop(running);
        });
        if let Err(error) = spawned {
            eprintln!("drygpu: a user object's destructor has not run, because no thread could be started: {error}");
        }
        _ = ended.recv_timeout(PATIENCE);
    }
}

impl Graphs {
    /// Those of a graph and of its children.
    pub(super) fn objects_of(&self, graph: u64) -> Vec<Arc<UserObject>> {
        let Some(graph) = self.graphs.get(graph).filter(|_| self.user_objects.values().next().is_some()) else {
            return Vec::new();
        };
        let children = graph.nodes.iter().flat_map(|&node| match self.nodes.get(node).map(|it| &it.action) {
            Some(&Action::Child(child)) => self.objects_of(child),
            _ => Vec::new(),
        });
        graph.references.values().map(|it| Arc::clone(&it.0)).chain(children).collect()
    }
}

impl Cuda {
    /// Those of a graph, or of the program.
    fn references(&mut self, graph: Option<u64>) -> Outcome<&mut References> {
        let Some(graph) = graph else { return Ok(&mut self.graphs.references) };
        self.graph(graph)?;
        Ok(&mut self.graphs.graphs.need_mut(graph)?.references)
    }

    /// Gives an owner `gained` more references, and takes `lost` from it.
    fn count(&mut self, graph: Option<u64>, handle: u64, gained: u32, lost: u32) -> Outcome {
        let object = self.graphs.user_objects.get(handle).and_then(Weak::upgrade);
        let held = self.references(graph)?.get(&handle).map_or(0, |it| it.1);
        self.admit(calls::references(handle, object.is_some(), gained.max(lost), lost, held))?;
        let (object, all) = (object.ok_or(Failure::Unsound("the object has ended"))?, self.references(graph)?);
        match (held + u64::from(gained)).saturating_sub(lost.into()) {
            0 => all.remove(&handle),
            left => all.insert(handle, (object, left)),
        };
        Ok(())
    }
}

fn create(
    cuda: &mut Session<'_>,
    out: Out<u64>,
    data: u64,
    destroy: Option<HostFunction>,
    count: u32,
    flags: u32,
) -> Outcome {
    cuda.admit(calls::cuUserObjectCreate(out.given() && destroy.is_some(), count, flags))?;
    let object = Arc::new(UserObject(destroy.ok_or(Failure::Unsound("the function is null"))?, data));
    let Cuda { graphs, machine, .. } = &mut **cuda;
    graphs.user_objects.remove_where(machine.journal.call, |it| it.strong_count() == 0);
    let handle = graphs.user_objects.insert(Arc::downgrade(&object), machine.journal.call);
    graphs.references.insert(handle, (object, count.into()));
    out.set(handle);
    Ok(())
}

fn retain_in_graph(cuda: &mut Session<'_>, graph: u64, object: u64, count: u32, flags: u32) -> Outcome {
    cuda.admit(calls::cuGraphRetainUserObject(graph, object, count, flags))?;
    cuda.count(Some(graph), object, count, 0)?;
    if flags == 0 { Ok(()) } else { cuda.count(None, object, 0, count) }
}

entries! {
    cuUserObjectCreate => create,
    cuUserObjectRetain => |cuda: &mut Session<'_>, object: u64, count: u32| {
        cuda.admit(calls::cuUserObjectRetain(object, count)).and_then(|_| cuda.count(None, object, count, 0))
    },
    cuUserObjectRelease => |cuda: &mut Session<'_>, object: u64, count: u32| {
        cuda.admit(calls::cuUserObjectRelease(object, count)).and_then(|_| cuda.count(None, object, 0, count))
    },
    cuGraphRetainUserObject => retain_in_graph,
    cuGraphReleaseUserObject => |cuda: &mut Session<'_>, graph: u64, object: u64, count: u32| {
        cuda.admit(calls::cuGraphReleaseUserObject(graph, object, count)).and_then(|_| cuda.count(Some(graph), object, 0, count))
    },
}
