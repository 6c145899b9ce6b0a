//! One allocation or registration.

use std::collections::VecDeque;
use std::ops::Deref;

use drygpu_spec::HostPages;

use super::Rights;
use super::export::SharedFile;
use crate::machine::history::History;
use crate::machine::store::Store;
use crate::machine::{Area, Label, Origin, Point};

/// An allocation, until it is freed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AllocationId(pub(super) u32);

impl AllocationId {
    /// A number that no other live allocation has.
    pub(in crate::machine) fn number(self) -> u64 {
        self.0.into()
    }
}

/// Why an allocation exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// The host's code has asked for it.
    Program,
    /// It is a variable of a module.
    Variable,
    /// It is a variable that kernels can only read.
    Constant,
    /// A kernel has asked for it.
    Heap,
}

/// Where an allocation's bytes are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// In a sparse store, behind addresses that the host cannot touch.
    Device,
    /// In pages of the machine's.
    Host,
    /// In pages of the machine's, on behalf of a device.
    Shared,
    /// In pages of the caller's.
    Registered,
}

/// What to allocate.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    /// Where its bytes are.
    pub kind: Kind,
    /// Its root device. Device memory with none takes no room, and serves as an original.
    pub device: Option<usize>,
    /// Its size.
    pub size: u64,
    /// Zero or a power of two.
    pub align: u64,
    /// False for device memory with no address of its own: an image, or memory to be mapped.
    pub addressed: bool,
    /// Its name, if not `allocation N`.
    pub label: Option<Label>,
    /// The allocation whose accesses it shares, if it is one of several copies of the same bytes.
    pub original: Option<AllocationId>,
    /// Why it exists.
    pub purpose: Purpose,
    /// For the API to use: the context that it belongs to.
    pub owner: u64,
    /// For the API to use.
    pub flags: u64,
}

impl Request {
    /// A plain allocation with an address.
    pub fn new(kind: Kind, device: Option<usize>, size: u64) -> Self {
        let purpose = Purpose::Program;
        Self { kind, device, size, align: 0, addressed: true, label: None, original: None, purpose, owner: 0, flags: 0 }
    }
}

/// What an allocation is, which never changes and is remembered after it is freed.
#[derive(Clone, Copy, Debug)]
pub struct Identity {
    /// Its name.
    pub label: Label,
    /// Where its bytes are.
    pub kind: Kind,
    /// Its first address, or zero if it has none.
    pub base: u64,
    /// Its size.
    pub size: u64,
    /// Its root device.
    pub device: Option<usize>,
    /// Why it exists.
    pub purpose: Purpose,
    /// The call that made it.
    pub made: Origin,
}

impl Identity {
    /// One past its last address.
    #[inline]
    pub fn end(&self) -> u64 {
        self.base + self.size
    }

    /// Whether it stands for the program's ordinary memory, where offsets are addresses.
    pub(in crate::machine) fn is_pageable(&self) -> bool {
        self.kind == Kind::Registered && self.base == 0
    }

    /// Names `count` of its bytes, which are at `offsets`, without giving an address.
    pub(in crate::machine) fn bytes(&self, offsets: impl std::fmt::Display, count: u64) -> String {
        if self.is_pageable() {
            format!("{count} bytes of pageable memory")
        } else {
            format!("bytes {offsets} of {}", self.label)
        }
    }

    pub(super) fn contents(&self) -> String {
        match (self.kind, self.device) {
            (Kind::Device, Some(device)) => format!("{} bytes on device {device}", self.size),
            (Kind::Device, None) => format!("{} bytes", self.size),
            (Kind::Shared, _) => format!("{} bytes of shared memory", self.size),
            (Kind::Host | Kind::Registered, _) => format!("{} bytes of host memory", self.size),
        }
    }

    /// A note that says what it is and where it came from.
    pub fn provenance(&self) -> String {
        if self.is_pageable() {
            return "note: pageable memory is the program's own, such as its heap or stack".into();
        }
        format!("{}: {}, from {}", self.label, self.contents(), self.made)
    }
}

#[derive(Debug)]
pub(super) enum Backing {
    Store(Store),
    /// The bytes are at the allocation's own address, or in these pages if it is a registration.
    Host(Option<HostPages>),
    /// The bytes are in a file that other processes may have mapped too.
    File(Box<SharedFile>),
}

/// Host bytes that a queued command will read, and what they were when it was queued.
#[derive(Clone, Copy, Debug)]
pub(in crate::machine) struct Watch {
    pub reader: Point,
    pub area: Area,
    pub digest: u64,
}

/// One allocation or registration.
#[derive(Debug)]
pub struct Allocation {
    /// Whether it was registered for devices only to read.
    pub is_read_only: bool,
    identity: Identity,
    /// As requested.
    pub owner: u64,
    /// As requested.
    pub flags: u64,
    /// Whether its API allocates and frees it again and again at one address. A program that may not use it has missed its time.
    pub is_intermittent: bool,
    pub(super) backing: Backing,
    pub(super) is_freed: bool,
    /// One for the call that made it, and one for each mapping and each import. It is freed when none is left.
    pub(super) references: u32,
    /// One until it is freed, one for each queued use, and one for each allocation whose original it is.
    pub(in crate::machine) holders: u32,
    pub(in crate::machine) original: Option<AllocationId>,
    /// For a registration that devices see at another address, the allocation that is there.
    pub(in crate::machine) alias: Option<AllocationId>,
    pub(in crate::machine) history: History,
    pub(in crate::machine) watches: VecDeque<Watch>,
}

impl Allocation {
    #[inline(always)]
    pub(super) fn new(identity: Identity, request: &Request, backing: Backing) -> Self {
        let Request { owner, flags, original, .. } = *request;
        let (history, watches) = Default::default();
        Self {
            identity,
            owner,
            flags,
            backing,
            is_intermittent: false,
            is_freed: false,
            references: 1,
            holders: 1,
            original,
            alias: None,
            is_read_only: false,
            history,
            watches,
        }
    }

    /// False for registered pages that the host cannot write.
    #[inline]
    pub fn is_writable(&self) -> bool {
        !matches!(&self.backing, Backing::Host(Some(pages)) if !pages.is_writable())
    }

    /// What a device may do with it.
    pub(in crate::machine) fn rights(&self) -> Rights {
        if self.is_writable() && !self.is_read_only { Rights::ReadWrite } else { Rights::Read }
    }
}

impl Deref for Allocation {
    type Target = Identity;

    #[inline]
    fn deref(&self) -> &Identity {
        &self.identity
    }
}
