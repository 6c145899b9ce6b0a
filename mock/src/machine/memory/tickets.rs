//! Memory that other processes open by a handle, which names the file that holds its bytes.

use std::collections::BTreeMap;
use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;
use std::process;

use super::{AllocationId, Kind, Request};
use crate::machine::{Failure, Machine};

const MEMORY: u64 = u64::from_le_bytes(*b"drygpu-m");

/// The 64 bytes of such a handle, in every API.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Ticket {
    /// What kind of thing it stands for.
    pub tag: u64,
    process: u64,
    descriptor: u64,
    inode: u64,
    unused: [u64; 4],
}

#[derive(Debug, Default)]
pub(super) struct Tickets {
    /// By the address of the allocation.
    pub given: BTreeMap<u64, File>,
    /// By address, the inode of memory that is open and how often it has been opened.
    pub opened: BTreeMap<u64, (u64, u64)>,
}

impl Ticket {
    /// One of this process's, for something that is no memory.
    pub fn new(tag: u64) -> Self {
        Self { tag, process: process::id().into(), ..Self::default() }
    }

    /// Whether this process has made it.
    pub fn is_own(self) -> bool {
        self.process == u64::from(process::id())
    }

    /// The file of its memory, if that is still there.
    pub fn open(self) -> Option<File> {
        let path = format!("/proc/{}/fd/{}", self.process, self.descriptor);
        std::fs::metadata(&path).ok().filter(|it| self.tag == MEMORY && it.ino() == self.inode)?;
        File::options().read(true).write(true).open(path).ok()
    }
}

fn inode(file: &File) -> Result<u64, Failure> {
    file.metadata().map(|it| it.ino()).or(Err(Failure::OutOfHostMemory))
}

impl Machine {
    /// The handle of some device memory. All queued work runs first, since another process cannot make it.
    pub fn share(&mut self, id: AllocationId) -> Result<Ticket, Failure> {
        self.drain();
        let (base, file) = (self.memory[id].base, self.export(id)?);
        let file = self.memory.tickets.given.entry(base).or_insert(file);
        Ok(Ticket { descriptor: file.as_raw_fd() as u64, inode: inode(file)?, ..Ticket::new(MEMORY) })
    }

    /// The address of the memory in a handle's file. Memory that this machine has already keeps its address.
    pub fn open_shared(&mut self, file: File, device: usize, owner: u64, flags: u64) -> Result<u64, Failure> {
        let (wanted, Tickets { given, opened }) = (inode(&file)?, &self.memory.tickets);
        let own = given.iter().find(|(_, it)| inode(it) == Ok(wanted)).map(|(&address, _)| address);
        let address = match opened.iter().find(|(_, it)| it.0 == wanted).map(|(&address, _)| address).or(own) {
            Some(address) => address,
            None => {
                let request = Request::new(Kind::Device, Some(device), file.metadata().map_or(0, |it| it.len()));
                let id = self.import(file, Request { owner, flags, ..request })?;
                self.memory[id].base
            }
        };
        self.memory.tickets.opened.entry(address).or_insert((wanted, 0)).1 += 1;
        Ok(address)
    }

    /// Whether [`open_shared`](Self::open_shared) has given this address.
    pub fn is_opened(&self, address: u64) -> bool {
        self.memory.tickets.opened.contains_key(&address)
    }

    /// Closes such an address once, and gives its allocation if that is to be freed now.
    pub fn close_shared(&mut self, address: u64) -> Option<AllocationId> {
        let Tickets { given, opened } = &mut self.memory.tickets;
        opened.get_mut(&address)?.1 -= 1;
        opened.retain(|_, it| it.1 > 0);
        (!opened.contains_key(&address) && !given.contains_key(&address)).then(|| self.memory.find(address))?
    }
}
