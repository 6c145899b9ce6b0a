//! The attributes of streams and of kernel nodes. They are hints for caches and schedulers, and are kept only to be asked about.
#![allow(unsafe_code)]

use std::collections::BTreeMap;

use drygpu_abi::cuda::CUkernelNodeAttrValue as Value;
use drygpu_mock::driver::{In, Out};
use drygpu_mock::validation::{Face, Outcome};

use crate::spec::{calls, launch_attribute as attribute};
use crate::streams::{PRIORITIES, Stream, named};
use crate::{Cuda, Session};

/// The longest value, which is an access window.
type Bytes = [u8; 28];

/// Those that have been set, by number.
#[derive(Clone, Debug, Default)]
pub(crate) struct Attributes(BTreeMap<u64, Bytes>);

fn word(value: i32) -> Bytes {
    std::array::from_fn(|at| value.to_le_bytes().get(at).copied().unwrap_or(0))
}

impl Attributes {
    fn get(&self, number: u64) -> Bytes {
        self.0.get(&number).copied().unwrap_or(word(match number {
            attribute::SYNC_POLICY => -1,
            attribute::DOMAIN_MAP => 0x100,
            _ => 0,
        }))
    }

    pub(crate) fn priority(&self) -> i32 {
        i32::from_le_bytes(std::array::from_fn(|at| self.get(attribute::PRIORITY)[at]))
    }

    /// Writes only as many bytes as the attribute has.
    fn tell(&self, number: u32, out: Out<Value>) {
        let size = match number.into() {
            attribute::ACCESS_WINDOW => size_of::<Bytes>(),
            attribute::DOMAIN_MAP => 2,
            _ => 4,
        };
        // SAFETY: a value has 64 bytes.
        self.get(number.into())
            .into_iter()
            .take(size)
            .enumerate()
            .for_each(|(at, it)| unsafe { out.cast().at(at) }.set(it));
    }
}

impl Cuda {
    pub(crate) fn attributes_of(&self, stream: Stream) -> Attributes {
        let initial = || Attributes([(attribute::PRIORITY, word(stream.priority))].into());
        self.stream_attributes.get(&stream.queue).cloned().unwrap_or_else(initial)
    }

    /// Validates a value, and gives it as it is kept.
    fn attribute_value(&mut self, number: u32, given: In<Value>) -> Outcome<Bytes> {
        let mut it = given.get().unwrap_or_default();
        let (first, ratio) = (*it.priority(), (*it.hitRatio() * 1e6).floor() as i64);
        self.admit(calls::attribute_value(number, first, *it.num_bytes(), ratio, *it.missProp()))?;
        Ok(match number.into() {
            attribute::PRIORITY => word(first.clamp(PRIORITIES.1, PRIORITIES.0)),
            // SAFETY: a value has 64 bytes.
            _ => unsafe { given.cast() }.get().unwrap_or_default(),
        })
    }
}

fn get_of_stream(cuda: &mut Session<'_>, stream: u64, number: u32, out: Out<Value>) -> Outcome {
    let stream = named(cuda, stream);
    cuda.admit(calls::cuStreamGetAttribute(stream, number, out.given()))?;
    cuda.any_stream(stream).map(|stream| cuda.attributes_of(stream).tell(number, out))
}

fn set_of_stream(cuda: &mut Session<'_>, stream: u64, number: u32, value: In<Value>) -> Outcome {
    let stream = named(cuda, stream);
    cuda.admit(calls::cuStreamSetAttribute(stream, number, value.given()))?;
    let (value, stream) = (cuda.attribute_value(number, value)?, cuda.any_stream(stream)?);
    let mut all = cuda.attributes_of(stream);
    all.0.insert(number.into(), value);
    cuda.stream_attributes.insert(stream.queue, all);
    Ok(())
}

fn copy_of_stream(cuda: &mut Session<'_>, to: u64, from: u64) -> Outcome {
    let [to, from] = [to, from].map(|stream| named(cuda, stream));
    cuda.admit(calls::cuStreamCopyAttributes(to, from))?;
    let (to, all) = (cuda.any_stream(to)?, cuda.any_stream(from).map(|from| cuda.attributes_of(from))?);
    cuda.stream_attributes.insert(to.queue, all);
    Ok(())
}

fn get_of_node(cuda: &mut Session<'_>, node: u64, number: u32, out: Out<Value>) -> Outcome {
    cuda.admit(calls::cuGraphKernelNodeGetAttribute(node, number, out.given()))?;
    cuda.node_attributes(node).map(|all| all.tell(number, out))
}

fn set_of_node(cuda: &mut Session<'_>, node: u64, number: u32, value: In<Value>) -> Outcome {
    cuda.admit(calls::cuGraphKernelNodeSetAttribute(node, number, value.given()))?;
    let value = cuda.attribute_value(number, value)?;
    cuda.node_attributes(node).map(|all| _ = all.0.insert(number.into(), value))
}

fn copy_of_node(cuda: &mut Session<'_>, to: u64, from: u64) -> Outcome {
    cuda.admit(calls::cuGraphKernelNodeCopyAttributes(to, from))?;
    *cuda.node_attributes(to)? = cuda.node_attributes(from)?.clone();
    Ok(())
}

entries! {
    cuStreamGetAttribute + _ptsz => get_of_stream,
    cuStreamSetAttribute + _ptsz => set_of_stream,
    cuStreamCopyAttributes + _ptsz => copy_of_stream,
    cuGraphKernelNodeGetAttribute => get_of_node,
    cuGraphKernelNodeSetAttribute => set_of_node,
    cuGraphKernelNodeCopyAttributes => copy_of_node,
    // No cache is simulated.
    cuCtxResetPersistingL2Cache => |cuda: &mut Session<'_>| cuda.admit(calls::cuCtxResetPersistingL2Cache()).map(drop),
}
