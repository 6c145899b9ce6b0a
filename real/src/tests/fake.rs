//! A backend in host memory that runs each command as late as it may, and panics on misuse.
//!
//! It has three root devices, of which the last has a sub-device, and device 1 can access device 0.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, Weak};

use drygpu_spec::{Connection, DeviceInfo, HostPages, ImageFormat, ImageShape, PeerInfo, Platform, QueueFlags, Result};

use crate::backend::{Backend, Description, DeviceIndex, Place, Residence, Value};
use crate::engine::Shape;
use crate::geometry::{Layout, Region, volume};
use crate::runtime::{Runtime, forward_adapter};

const ROOTS: [DeviceIndex; 4] = [0, 1, 2, 2];

/// Decides whether each driver call succeeds.
#[mockall::automock]
pub(super) trait Script: Send {
    fn answer(&self, call: &'static str) -> Result<()>;
}

pub(super) struct FakeAdapter(Runtime<Fake>);
forward_adapter!(FakeAdapter);

/// Counts the driver objects that are alive, and the backend itself.
#[derive(Clone, Default)]
pub(super) struct Census(Arc<()>);

impl Census {
    pub(super) fn alive(&self) -> usize {
        Arc::strong_count(&self.0) - 1
    }
}

pub(super) fn adapter() -> (FakeAdapter, Census) {
    let mut script = MockScript::new();
    script.expect_answer().returning(|_| Ok(()));
    scripted(script)
}

pub(super) fn scripted(script: MockScript) -> (FakeAdapter, Census) {
    let (mut platform, mut info, census) = (Platform::default(), DeviceInfo::default(), Census::default());
    (platform.page_size, platform.default_context, platform.host_events) = (drygpu_spec::page_size(), true, true);
    (info.shared_memory, info.images, info.host_registration) = (true, true, true);
    let devices = ROOTS.map(|root| Description { info: info.clone(), root });
    let fake = Fake { platform, devices, script, census: census.clone(), memory: Mutex::default() };
    (FakeAdapter(Runtime::new(fake)), census)
}

struct Fake {
    platform: Platform,
    devices: [Description; 4],
    script: MockScript,
    census: Census,
    memory: Mutex<Vec<Weak<Memory>>>,
}

struct Memory {
    pages: HostPages,
    root: Option<DeviceIndex>,
    _census: Census,
}

#[derive(Default)]
struct Commands {
    pending: Mutex<VecDeque<Box<dyn FnOnce() + Send>>>,
    done: AtomicUsize,
}

impl Commands {
    fn total(&self) -> usize {
        self.done.load(SeqCst) + self.pending.lock().unwrap().len()
    }

    fn run_until(&self, count: usize) {
        while self.done.load(SeqCst) < count {
            let command = self.pending.lock().unwrap().pop_front().expect("streams wait for each other");
            command();
            self.done.fetch_add(1, SeqCst);
        }
    }
}

struct Stream {
    commands: Arc<Commands>,
    root: DeviceIndex,
    census: Census,
}

impl Stream {
    fn push(&self, command: impl FnOnce() + Send + 'static) {
        self.commands.pending.lock().unwrap().push_back(Box::new(command));
    }

    /// Checks now that the device reaches the memory, and gives a later check that it is alive.
    fn touch(&self, memory: &Arc<Memory>) -> impl Fn() + Send + use<> {
        assert!(memory.root.is_none_or(|root| root == self.root || (self.root, root) == (1, 0)), "no link");
        let memory = Arc::downgrade(memory);
        move || assert!(memory.upgrade().is_some(), "memory was freed while a command used it")
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.commands.run_until(self.commands.total());
        }
    }
}

struct Event {
    recorded: Option<(Arc<Commands>, usize)>,
    signalled: AtomicBool,
    _census: Census,
}

impl Event {
    fn wait(&self) {
        match &self.recorded {
            Some((commands, count)) => commands.run_until(*count),
            None => assert!(self.signalled.load(SeqCst), "the wait never ends"),
        }
    }
}

impl Fake {
    fn make(&self, call: &'static str) -> Result<Census> {
        self.script.answer(call).map(|()| self.census.clone())
    }

    fn adopt(&self, call: &'static str, pages: HostPages, device: Option<DeviceIndex>) -> Result<Arc<Memory>> {
        let memory = Arc::new(Memory { pages, root: device.map(|device| ROOTS[device]), _census: self.make(call)? });
        let mut all = self.memory.lock().unwrap();
        all.retain(|known| known.strong_count() > 0);
        all.push(Arc::downgrade(&memory));
        Ok(memory)
    }

    fn dirty(&self, call: &'static str, size: usize, device: Option<DeviceIndex>) -> Result<Arc<Memory>> {
        let pages = HostPages::new(size).unwrap();
        poke(pages.ptr().raw() as usize, &vec![0xdd; size]);
        self.adopt(call, pages, device)
    }

    fn holder(&self, address: usize, size: usize) -> Arc<Memory> {
        let holds = |memory: &Arc<Memory>| {
            let base = memory.pages.ptr().raw() as usize;
            base <= address && address + size <= base + memory.pages.size()
        };
        self.memory.lock().unwrap().iter().filter_map(Weak::upgrade).find(holds).expect("out of bounds")
    }

    fn layout(&self, stream: &Stream, place: Place<Self>, region: Region) -> (Layout, impl Fn() + Send + use<>) {
        let layout = match place {
            Place::Linear(_, layout) => layout,
            Place::Array((memory, whole), [x, y, z]) => {
                let layout = Layout::packed(memory.pages.ptr().raw() as usize, *whole);
                layout.shifted(x + y * layout.row + z * layout.slice)
            }
        };
        let end = layout.ranges(region).last().unwrap().end;
        (layout, stream.touch(&self.holder(layout.start, end - layout.start)))
    }
}

fn peek(address: usize, size: usize) -> Vec<u8> {
    // SAFETY: callers have checked that the range is in live memory.
    unsafe { std::slice::from_raw_parts(address as *const u8, size) }.to_vec()
}

fn poke(address: usize, bytes: &[u8]) {
    // SAFETY: callers have checked that the range is in live memory.
    unsafe { std::ptr::copy(bytes.as_ptr(), address as *mut u8, bytes.len()) }
}

impl Backend for Fake {
    type Context = Census;
    type Stream = Stream;
    type Event = Arc<Event>;
    type Memory = Arc<Memory>;
    type Array = (Arc<Memory>, Region);

    const FOREIGN_COPIES: bool = false;

    fn platform(&self) -> &Platform {
        &self.platform
    }

    fn driver_calls(&self) -> u64 {
        0
    }

    fn devices(&self) -> &[Description] {
        &self.devices
    }

    fn is_lost(&self, _: DeviceIndex) -> bool {
        false
    }

    fn peer_info(&self, device: DeviceIndex, peer: DeviceIndex) -> PeerInfo {
        let mut info = PeerInfo::default();
        info.access = (device, peer) == (1, 0);
        info
    }

    fn connection(&self, from: DeviceIndex, to: DeviceIndex) -> Connection {
        if self.peer_info(to, from).access { Connection::Migratable } else { Connection::None }
    }

    fn enable_peer(&self, _: DeviceIndex, _: DeviceIndex) -> Result<()> {
        self.script.answer("enable_peer")
    }

    fn disable_peer(&self, _: DeviceIndex, _: DeviceIndex) -> Result<()> {
        self.script.answer("disable_peer")
    }

    fn default_context(&self) -> Result<Census> {
        self.make("default_context")
    }

    fn create_context(&self, _: &[DeviceIndex]) -> Result<Census> {
        self.make("create_context")
    }

    fn create_stream(&self, _: &Census, device: DeviceIndex, _: QueueFlags) -> Result<Stream> {
        Ok(Stream { commands: Arc::default(), root: ROOTS[device], census: self.make("create_stream")? })
    }

    fn finish(&self, stream: &Stream) -> Result<()> {
        self.script.answer("finish").map(|()| stream.commands.run_until(stream.commands.total()))
    }

    fn record(&self, stream: &Stream) -> Result<Arc<Event>> {
        self.script.answer("record")?;
        let recorded = Some((stream.commands.clone(), stream.commands.total()));
        Ok(Arc::new(Event { recorded, signalled: false.into(), _census: stream.census.clone() }))
    }

    fn stream_wait(&self, stream: &Stream, event: &Arc<Event>) -> Result<()> {
        let event = event.clone();
        self.script.answer("stream_wait").map(|()| stream.push(move || event.wait()))
    }

    fn host_wait(&self, event: &Arc<Event>) -> Result<()> {
        self.script.answer("host_wait").map(|()| event.wait())
    }

    fn is_complete(&self, event: &Arc<Event>) -> Result<bool> {
        self.script.answer("is_complete")?;
        let passed = |(commands, count): &(Arc<Commands>, usize)| commands.done.load(SeqCst) >= *count;
        Ok(event.recorded.as_ref().map_or(event.signalled.load(SeqCst), passed))
    }

    fn create_host_event(&self, _: &Census) -> Result<Arc<Event>> {
        Ok(Arc::new(Event { recorded: None, signalled: false.into(), _census: self.make("create_host_event")? }))
    }

    fn signal(&self, event: &Arc<Event>) -> Result<()> {
        self.script.answer("signal").map(|()| event.signalled.store(true, SeqCst))
    }

    fn allocate(&self, _: &Census, at: Residence, size: usize, _: usize) -> Result<(Arc<Memory>, u64)> {
        let memory =
            self.dirty("allocate", size, if let Residence::Device(device) = at { Some(device) } else { None })?;
        Ok((memory.clone(), memory.pages.ptr().raw()))
    }

    fn register(&self, _: &Census, pages: &HostPages, _: bool) -> Result<Arc<Memory>> {
        self.adopt("register", pages.clone(), None)
    }

    fn create_array(
        &self,
        _: &Census,
        device: DeviceIndex,
        format: ImageFormat,
        shape: ImageShape,
    ) -> Result<Self::Array> {
        let region = Shape::Pixels(format, shape).region();
        Ok((self.dirty("create_array", volume(region), Some(device))?, region))
    }

    fn copy(&self, stream: &Stream, dst: Place<Self>, src: Place<Self>, region: Region) -> Result<()> {
        self.script.answer("copy")?;
        let ((to, dst_alive), (from, src_alive)) = (self.layout(stream, dst, region), self.layout(stream, src, region));
        stream.push(move || {
            dst_alive();
            src_alive();
            to.ranges(region)
                .zip(from.ranges(region))
                .for_each(|(to, from)| poke(to.start, &peek(from.start, from.len())));
        });
        Ok(())
    }

    fn can_fill(&self, _: u64, pattern_size: usize) -> bool {
        pattern_size == 1
    }

    fn fill(&self, stream: &Stream, address: u64, pattern: &[u8], size: usize) -> Result<()> {
        self.script.answer("fill")?;
        let (alive, bytes) = (stream.touch(&self.holder(address as usize, size)), pattern.repeat(size));
        stream.push(move || {
            alive();
            poke(address as usize, &bytes);
        });
        Ok(())
    }

    fn launch(&self, stream: &Stream, name: &str, items: usize, args: &[Value]) -> Result<()> {
        self.script.answer("launch")?;
        let ("add", &[Value::Address(data), Value::Word(value)]) = (name, args) else { panic!("the fake only adds") };
        let alive = stream.touch(&self.holder(data as usize, 4 * items));
        stream.push(move || {
            alive();
            let mut bytes = peek(data as usize, 4 * items);
            super::model::add(&mut bytes, value);
            poke(data as usize, &bytes);
        });
        Ok(())
    }
}
