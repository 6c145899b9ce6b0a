//! Hints about managed memory. They change no byte, and are kept only to be asked about.
#![allow(unsafe_code)]

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use drygpu_abi::cuda::{CU_DEVICE_CPU, CU_DEVICE_INVALID, CUmemLocation};
use drygpu_mock::driver::{Count, In, InArray, Out};
use drygpu_mock::machine::Operation;
use drygpu_mock::validation::{Face, Outcome};
use rustc_hash::FxHashMap;

use super::UNKNOWN;
use crate::operations::issue;
use crate::spec::{advice, calls, location, range_attribute as attribute};
use crate::streams::named;
use crate::transfer::{Runs, items};
use crate::{Cuda, Session};

/// A value of the vocabulary's `location`, and a device or a node.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Place(u64, i32);

impl Place {
    fn of_device(device: i32) -> Self {
        Self(if device == CU_DEVICE_CPU { location::HOST } else { location::DEVICE }, device)
    }

    fn of(place: CUmemLocation) -> Self {
        match place.r#type.into() {
            location::HOST => Self::of_device(CU_DEVICE_CPU),
            other => Self(other, place.id),
        }
    }

    fn id(self) -> i32 {
        if self.0 == 0 { CU_DEVICE_INVALID } else { self.1 }
    }

    fn device(self) -> i32 {
        match self.0 {
            0 => CU_DEVICE_INVALID,
            location::DEVICE => self.1,
            _ => CU_DEVICE_CPU,
        }
    }
}

#[derive(Clone, Debug, Default)]
struct Hint {
    read_mostly: bool,
    preferred: Place,
    prefetched: Place,
    /// Unsigned, because the driver lists the host after the devices.
    accessed_by: BTreeSet<u32>,
}

impl Hint {
    /// What holds for the pages of both.
    fn meet(self, other: Self) -> Self {
        let same = |one: Place, other| if one == other { one } else { Place::default() };
        Self {
            read_mostly: self.read_mostly && other.read_mostly,
            preferred: same(self.preferred, other.preferred),
            prefetched: same(self.prefetched, other.prefetched),
            accessed_by: &self.accessed_by & &other.accessed_by,
        }
    }

    /// # Safety
    ///
    /// `out` must have `length` bytes.
    unsafe fn store(&self, number: u64, out: Out<i32>, length: u64) {
        match number {
            attribute::READ_MOSTLY => out.set(self.read_mostly.into()),
            attribute::PREFERRED => out.set(self.preferred.device()),
            attribute::PREFERRED_TYPE => out.set(self.preferred.0 as i32),
            attribute::PREFERRED_ID => out.set(self.preferred.id()),
            attribute::PREFETCHED => out.set(self.prefetched.device()),
            attribute::PREFETCHED_TYPE => out.set(self.prefetched.0 as i32),
            attribute::PREFETCHED_ID => out.set(self.prefetched.id()),
            _ => {
                let devices = self.accessed_by.iter().map(|&it| it as i32).chain(std::iter::repeat(CU_DEVICE_INVALID));
                // SAFETY: each is within `length`.
                devices.take(length as usize / 4).enumerate().for_each(|(at, it)| unsafe { out.at(at) }.set(it));
            }
        }
    }
}

/// By allocation, then by the number of a page. A hint holds from its page up to the next one's.
#[derive(Debug, Default)]
pub(crate) struct Hints(FxHashMap<u64, BTreeMap<u64, Hint>>);

impl Hints {
    pub(super) fn forget(&mut self, allocation: u64) {
        self.0.remove(&allocation);
    }
}

/// The hints of exactly the pages that a range touches.
fn hints(cuda: &mut Cuda, address: u64, size: u64) -> Outcome<impl Iterator<Item = &mut Hint>> {
    let (base, page) = (cuda.machine.memory.at(address).ok_or(UNKNOWN)?.base, cuda.machine.layout().page_size);
    let pages: Range<u64> = address / page..address.saturating_add(size).div_ceil(page);
    let steps = cuda.hints.0.entry(base).or_default();
    for edge in [pages.start, pages.end] {
        let hint = steps.range(..=edge).next_back().map(|(_, hint)| hint.clone());
        steps.insert(edge, hint.unwrap_or_default());
    }
    Ok(steps.range_mut(pages).map(|(_, hint)| hint))
}

impl Cuda {
    /// Gives new memory the place of its pool as the preferred one.
    pub(super) fn prefer(&mut self, address: u64, size: u64, place: u64, id: i32) -> Outcome {
        follow(self, address, size, advice::PREFER as u32, Place::of(CUmemLocation { r#type: place as u32, id }))
    }
}

fn fetch(cuda: &mut Session<'_>, address: u64, size: u64, place: Place, stream: u64) -> Outcome {
    hints(cuda, address, size)?.for_each(|hint| hint.prefetched = place);
    let stream = cuda.stream(stream)?;
    issue(cuda, stream, &[], Operation::Nothing)
}

fn prefetch(cuda: &mut Session<'_>, address: u64, size: u64, device: i32, stream: u64) -> Outcome {
    let stream = named(cuda, stream);
    cuda.admit(calls::cuMemPrefetchAsync(address, size, device, stream))?;
    fetch(cuda, address, size, Place::of_device(device), stream)
}

fn prefetch_to(
    cuda: &mut Session<'_>,
    address: u64,
    size: u64,
    place: CUmemLocation,
    flags: u32,
    stream: u64,
) -> Outcome {
    let stream = named(cuda, stream);
    cuda.admit(calls::cuMemPrefetchAsync_v2(address, size, place.r#type, place.id, flags, stream))?;
    fetch(cuda, address, size, Place::of(place), stream)
}

#[expect(clippy::too_many_arguments, reason = "they are CUDA's")]
fn prefetch_batch(
    cuda: &mut Session<'_>,
    addresses: In<u64>,
    sizes: In<u64>,
    count: u64,
    places: In<CUmemLocation>,
    firsts: In<u64>,
    kinds: u64,
    flags: u64,
    stream: u64,
) -> Outcome {
    let (stream, given) =
        (named(cuda, stream), [addresses, sizes, firsts].iter().all(|it| it.given()) && places.given());
    // SAFETY: the caller vouches for both counts.
    let (ranges, places) = unsafe { ([addresses, sizes].map(|it| items(it, count)), Runs::new(places, firsts, kinds)) };
    cuda.admit(calls::cuMemPrefetchBatchAsync(given && places.cover(count), flags, stream, stream <= 1))?;
    let all = || ranges[0].iter().zip(&ranges[1]).zip(places.each());
    for ((&address, &size), place) in all() {
        cuda.admit(calls::batch_prefetch(address, size, place.r#type, place.id, stream))?;
    }
    all().try_for_each(|((&address, &size), place)| fetch(cuda, address, size, Place::of(place), stream))
}

fn follow(cuda: &mut Cuda, address: u64, size: u64, number: u32, place: Place) -> Outcome {
    for hint in hints(cuda, address, size)? {
        match number.into() {
            advice::READ_MOSTLY => hint.read_mostly = true,
            advice::NOT_READ_MOSTLY => hint.read_mostly = false,
            advice::PREFER => hint.preferred = place,
            advice::NO_PREFERENCE => hint.preferred = Place::default(),
            advice::ACCESSED_BY => _ = hint.accessed_by.insert(place.device() as u32),
            _ => _ = hint.accessed_by.remove(&(place.device() as u32)),
        }
    }
    Ok(())
}

fn advise(cuda: &mut Session<'_>, address: u64, size: u64, advice: u32, device: i32) -> Outcome {
    cuda.admit(calls::cuMemAdvise(address, size, advice, device))?;
    follow(cuda, address, size, advice, Place::of_device(device))
}

fn advise_for(cuda: &mut Session<'_>, address: u64, size: u64, advice: u32, place: CUmemLocation) -> Outcome {
    cuda.admit(calls::cuMemAdvise_v2(address, size, advice, place.r#type, place.id))?;
    follow(cuda, address, size, advice, Place::of(place))
}

/// On a device that can use managed memory beside the host, an attachment restricts nothing.
fn attach(cuda: &mut Session<'_>, stream: u64, address: u64, size: u64, flags: u32) -> Outcome {
    let stream = named(cuda, stream);
    cuda.admit(calls::cuStreamAttachMemAsync(stream, address, size, flags))?;
    let stream = cuda.stream_as_it_is(stream)?;
    issue(cuda, stream, &[], Operation::Nothing)
}

/// # Safety
///
/// Each place in `asked` must have the length beside it.
unsafe fn tell(cuda: &mut Cuda, asked: &[(Out<i32>, u64, u32)], address: u64, size: u64) -> Outcome {
    for &(out, length, number) in asked {
        cuda.admit(calls::range_attribute(number, out.given(), length))?;
    }
    let common = hints(cuda, address, size)?.map(|hint| hint.clone()).reduce(Hint::meet).unwrap_or_default();
    // SAFETY: as this function requires.
    asked.iter().for_each(|&(out, length, number)| unsafe { common.store(number.into(), out, length) });
    Ok(())
}

fn get_attribute(cuda: &mut Session<'_>, out: Out<i32>, length: u64, number: u32, address: u64, size: u64) -> Outcome {
    cuda.admit(calls::cuMemRangeGetAttribute(address, size, 1_u32))?;
    // SAFETY: the caller passed each place with its length.
    unsafe { tell(cuda, &[(out, length, number)], address, size) }
}

fn get_attributes(
    cuda: &mut Session<'_>,
    outs: InArray<Out<i32>, usize>,
    lengths: InArray<u64, usize>,
    numbers: InArray<u32, usize>,
    count: Count<usize>,
    address: u64,
    size: u64,
) -> Outcome {
    let questions = outs.items(count).zip(lengths.items(count)).zip(numbers.items(count));
    let asked: Vec<_> = questions.map(|((out, length), number)| (out, length, number)).collect();
    cuda.admit(calls::cuMemRangeGetAttributes(address, size, asked.len()))?;
    // SAFETY: the caller passed each place with its length.
    unsafe { tell(cuda, &asked, address, size) }
}

entries! {
    cuMemPrefetchAsync + _ptsz => prefetch,
    cuMemPrefetchAsync_v2 + _ptsz => prefetch_to,
    cuMemPrefetchBatchAsync + _ptsz => prefetch_batch,
    cuMemAdvise => advise,
    cuMemAdvise_v2 => advise_for,
    cuStreamAttachMemAsync + _ptsz => attach,
    cuMemRangeGetAttribute => get_attribute,
    cuMemRangeGetAttributes => get_attributes,
}
