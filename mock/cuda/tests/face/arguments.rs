//! Makes up arguments for any function of a C API from its declaration. The Level Zero tests use it too.
//!
//! Handles and sizes are anything at all. What the caller must vouch for, such as the length of
//! an array or an address to write a result to, is null or valid.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::panic;
use std::sync::{Once, OnceLock};

use drygpu_abi::{Declaration, Parameter, TypeKind};

/// The length of every array, and so the most that a count may be.
const ITEMS: usize = 4;
const SCRATCH: usize = 1 << 16;

/// How often this thread has panicked. The boundary turns a panic into an ordinary error.
pub(crate) fn panics() -> u32 {
    thread_local!(static COUNT: Cell<u32> = const { Cell::new(0) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            COUNT.set(COUNT.get() + 1);
            print(info);
        }));
    });
    COUNT.get()
}

extern "C" fn do_nothing() {}

type Index = BTreeMap<&'static str, Vec<Declaration>>;

pub(crate) struct Arguments {
    /// Each function, type and callback by its name. A struct's fields come after it.
    declarations: &'static Index,
    state: u64,
    /// Handles that are alive at first, and the name of each one's type.
    pub(crate) live: Vec<(&'static str, u64)>,
    pub(crate) stale: Vec<(&'static str, u64)>,
    /// Addresses of the driver's, alive or not.
    pub(crate) addresses: Vec<u64>,
    /// What the arguments point to.
    kept: Vec<Vec<u64>>,
}

impl Arguments {
    /// A test binary has one API, so the declarations of the first call serve for all.
    pub(crate) fn new(declarations: impl Iterator<Item = &'static Declaration>, seed: u64) -> Self {
        static INDEX: OnceLock<Index> = OnceLock::new();
        let add = |mut index: Index, declaration: &Declaration| {
            let (Declaration::Type { name, .. }
            | Declaration::Field { of: name, .. }
            | Declaration::Constant { name, .. }
            | Declaration::Function { name, .. }
            | Declaration::Callback { name, .. }) = *declaration;
            index.entry(name).or_default().push(*declaration);
            index
        };
        let (declarations, kept) =
            (INDEX.get_or_init(|| declarations.fold(Index::new(), add)), vec![vec![0; SCRATCH / 8]]);
        Self { declarations, state: seed, live: Vec::new(), stale: Vec::new(), addresses: Vec::new(), kept }
    }

    fn about(&self, name: &str) -> &'static [Declaration] {
        self.declarations.get(name).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn params_of(&self, symbol: &str) -> Option<&'static [Parameter]> {
        if let [Declaration::Function { params, .. }] = self.about(symbol) { Some(params) } else { None }
    }

    fn declared(&self, ty: &str) -> Option<(TypeKind, usize)> {
        if let [Declaration::Type { kind, size, .. }, ..] = self.about(ty) { Some((*kind, *size)) } else { None }
    }

    pub(crate) fn size_of(&self, ty: &str) -> usize {
        self.declared(ty).map_or_else(
            || match ty {
                "c_char" | "c_uchar" | "u8" => 1,
                "c_ushort" | "u16" => 2,
                "c_int" | "c_uint" | "i32" | "u32" | "f32" => 4,
                _ => 8,
            },
            |(_, size)| size,
        )
    }

    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) as usize % bound
    }

    /// One of `usual`, or now and then one of `odd`.
    fn pick(&mut self, usual: &[u64], odd: &[u64]) -> u64 {
        let from = if usual.is_empty() || self.below(5) == 0 { odd } else { usual };
        from[self.below(from.len())]
    }

    fn keep(&mut self, bytes: &[u8]) -> u64 {
        let mut words = vec![0; bytes.len() / 8 + 64];
        for (word, part) in words.iter_mut().zip(bytes.chunks(8)) {
            *word = part.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        }
        self.kept.push_mut(words).as_mut_ptr() as u64
    }

    fn handle(&mut self, ty: &str) -> u64 {
        let of_type = |all: &[(&str, u64)]| all.iter().filter(|it| it.0 == ty).map(|it| it.1).collect::<Vec<_>>();
        let foreign = self.below(self.live.len());
        let odd = [vec![0, 0, 2, 0xdead_beef, u64::MAX, self.live[foreign].1], of_type(&self.stale).repeat(2)];
        self.pick(&of_type(&self.live), &odd.concat())
    }

    fn word(&mut self, name: &str, ty: &str) -> u64 {
        let (lower, scratch) = (name.to_lowercase(), self.kept[0].as_mut_ptr() as u64);
        let is_named = |parts: &[&str]| parts.iter().any(|part| lower.contains(part));
        match ty.strip_prefix("*mut ").or(ty.strip_prefix("*const ")) {
            _ if ty == "CUdeviceptr" || ty.ends_with(" c_void") && ty.matches('*').count() == 1 => {
                if is_named(&["pnext"]) {
                    0
                } else if is_named(&["dst", "src", "ptr", "address"]) {
                    self.pick(&self.addresses.clone(), &[0, scratch, scratch, u64::MAX, 1 << 63])
                } else {
                    self.pick(&[scratch], &[0])
                }
            }
            Some(_) if self.below(10) == 0 => 0,
            Some("c_char") if is_named(&["path"]) => self.keep(b"/dev/null"),
            Some("c_char") => self.keep(b"drygpu_iota"),
            Some(target) => {
                let items: Vec<u8> = (0..ITEMS).flat_map(|_| self.value(name, target)).collect();
                self.keep(&items)
            }
            None if matches!(self.about(ty), [Declaration::Callback { .. }]) => {
                self.pick(&[do_nothing as *const () as u64], &[0])
            }
            None if matches!(self.declared(ty), Some((TypeKind::Handle, _))) => self.handle(ty),
            None if is_named(&["timeout"]) => 0,
            None if is_named(&["count", "num", "length", "inputsize", "argsize", "pattern"]) => {
                self.pick(&[1, 2], &[0, 4])
            }
            None if self.size_of(ty) == 8 => self.pick(&[0, 1, 2, 4, 16, 16], &[1 << 50, 1 << 62, 1 << 63, u64::MAX]),
            None => self.pick(&[0, 0, 0, 1, 1, 2, 4], &[3, 8, 16, 1 << 31, u64::MAX]),
        }
    }

    /// The bytes of a parameter or a field.
    pub(crate) fn value(&mut self, name: &str, ty: &str) -> Vec<u8> {
        let mut bytes = vec![0; self.size_of(ty)];
        if !matches!(self.declared(ty), Some((TypeKind::Struct, _))) {
            return self.word(name, ty).to_le_bytes()[..bytes.len()].to_vec();
        }
        for declaration in self.about(ty) {
            if let Declaration::Field { name, ty: field, offset, .. } = *declaration
                && !field.starts_with('[')
            {
                let value = self.value(name, field);
                bytes[offset..][..value.len()].copy_from_slice(&value);
            }
        }
        // The members of this union overwrite each other, so one that is a kernel or a host function would have wild pointers.
        if ty == "CUgraphNodeParams" {
            bytes[..4].copy_from_slice(&self.pick(&[1, 2, 4, 5, 6, 7, 10, 11], &[8, 99]).to_le_bytes()[..4]);
        }
        bytes
    }
}
