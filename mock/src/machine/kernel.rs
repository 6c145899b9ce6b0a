//! Kernels whose signatures say what they touch: the built-in ones, and closures that tests attach.

use std::fmt;
use std::sync::Arc;

use bytemuck::Pod;
use drygpu_spec::{Param, builtin_kernel};

use super::Bound;

type Body = Box<dyn Fn(&mut Launch<'_>) + Send + Sync>;

/// A kernel's signature and what it does.
pub struct Kernel {
    name: String,
    params: Vec<Param>,
    align: u64,
    body: Body,
}

/// The arguments of one launch, as the closure that stands in for a kernel sees them.
///
/// ```
/// # use drygpu_mock::MockAdapter;
/// # use drygpu_spec::{Param, Reach};
/// let signature = [Param::InOut(Reach::PerItem(4)), Param::F32];
/// let gpu = MockAdapter::on("h100").with_kernel("scale", &signature, |launch| {
///     let factor: f32 = launch.scalar(1);
///     let scaled: Vec<f32> = launch.read(0).iter().map(|x: &f32| x * factor).collect();
///     launch.write(0, &scaled);
/// });
/// ```
#[derive(Debug)]
pub struct Launch<'a> {
    pub(super) kernel: &'a Kernel,
    pub(super) items: usize,
    /// The bytes of each argument, whether memory or a number.
    pub(super) args: Vec<Vec<u8>>,
}

impl Launch<'_> {
    /// The number of work items.
    pub fn items(&self) -> usize {
        self.items
    }

    /// The number that is argument `index`.
    ///
    /// # Panics
    ///
    /// If the signature has no number of `T`'s size there.
    pub fn scalar<T: Pod>(&self, index: usize) -> T {
        self.require(index, "a number of this size", |param| param.reach().is_none() && size_of::<T>() == 4);
        bytemuck::pod_read_unaligned(&self.args[index])
    }

    /// All that the kernel reaches through argument `index`.
    ///
    /// # Panics
    ///
    /// If the signature does not say that the kernel reads it, or it is not a whole number of `T`s.
    pub fn read<T: Pod>(&self, index: usize) -> Vec<T> {
        let whole = |param: Param| param.reads() && self.args[index].len().is_multiple_of(size_of::<T>());
        self.require(index, "memory of this type that the kernel reads", whole);
        bytemuck::pod_collect_to_vec(&self.args[index])
    }

    /// Replaces all that the kernel reaches through argument `index`.
    ///
    /// # Panics
    ///
    /// If the signature does not say that the kernel writes it, or `values` has another size.
    pub fn write<T: Pod>(&mut self, index: usize, values: &[T]) {
        let bytes: &[u8] = bytemuck::cast_slice(values);
        let what = format!("{} bytes that the kernel writes", bytes.len());
        self.require(index, &what, |param| param.writes() && self.args[index].len() == bytes.len());
        self.args[index].copy_from_slice(bytes);
    }

    #[track_caller]
    fn require(&self, index: usize, what: &str, test: impl Fn(Param) -> bool) {
        let Kernel { name, params, .. } = self.kernel;
        assert!(
            params.get(index).is_some_and(|&param| test(param)),
            "argument {index} of `{name}` {params:?} is not {what}"
        );
    }
}

impl Kernel {
    /// A kernel whose memory arguments need no alignment.
    pub fn new(name: &str, params: &[Param], body: impl Fn(&mut Launch<'_>) + Send + Sync + 'static) -> Self {
        Self { name: name.to_owned(), params: params.to_vec(), align: 1, body: Box::new(body) }
    }

    /// A built-in kernel, which runs from its PTX.
    pub fn builtin(name: &str) -> Option<Arc<Self>> {
        let run = |launch: &mut Launch<'_>| _ = (launch.items > 0).then(|| super::device_code::built_in::run(launch));
        let kernel = Self::new(name, builtin_kernel(name)?, run);
        Some(Arc::new(Self { align: 4, ..kernel }))
    }

    /// The built-in kernel that has this name in PTX or SPIR-V. There it takes its number of work items last.
    pub fn of_symbol(symbol: &str) -> Option<Arc<Self>> {
        symbol.strip_prefix("drygpu_").and_then(Self::builtin)
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its signature.
    pub fn params(&self) -> &[Param] {
        &self.params
    }

    /// What its memory arguments must be a multiple of.
    pub fn align(&self) -> u64 {
        self.align
    }

    pub(super) fn takes(&self, items: usize, args: &[Bound]) -> bool {
        let fits = |(param, arg): (&Param, &Bound)| match (param.reach(), arg) {
            (Some(reach), Bound::Memory(region)) => region.area.size() == reach.bytes(items) as u64,
            (reach, arg) => reach.is_none() && matches!(arg, Bound::Scalar(_)),
        };
        args.len() == self.params.len() && self.params.iter().zip(args).all(fits)
    }

    pub(super) fn run(&self, launch: &mut Launch<'_>) {
        (self.body)(launch);
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Kernel").field(&self.name).field(&self.params).finish()
    }
}
