//! The older way to launch, in which a function keeps its block and its parameters.
#![allow(unsafe_code)]

use drygpu_mock::driver::{Count, InArray};
use drygpu_mock::validation::{Face, Outcome};

use super::functions::{Prepared, about};
use super::launch::{Entry, Parameters, launch};
use crate::spec::calls;
use crate::{Cuda, Session};

fn prepared(cuda: &mut Cuda, function: u64) -> Outcome<&mut Prepared> {
    Ok(&mut cuda.functions.need_mut(function)?.prepared)
}

/// Bytes past the kernel's parameters would never be read.
fn put(cuda: &mut Cuda, function: u64, offset: i32, bytes: impl IntoIterator<Item = u8>) -> Outcome {
    let size = about(cuda, function, 0)?.parameter_bytes() as usize;
    let parameters = &mut prepared(cuda, function)?.parameters;
    parameters.resize(size, 0);
    parameters.iter_mut().skip(offset as usize).zip(bytes).for_each(|(place, byte)| *place = byte);
    Ok(())
}

fn start(cuda: &mut Session<'_>, function: u64, x: i32, y: i32, stream: u64) -> Outcome {
    put(cuda, function, 0, [])?;
    let Prepared { block, shared, parameters } = prepared(cuda, function)?.clone();
    let [width, height, depth] = block.unwrap_or([1; 3]);
    let shape = [x as u32, y as u32, 1, width, height, depth, shared];
    // SAFETY: the parameters are a slice.
    unsafe { launch(cuda, Entry::Admitted, function, shape, stream, Parameters::Packed(&parameters)) }
}

entries! {
    cuFuncSetBlockShape => |cuda: &mut Session<'_>, function: u64, x: u32, y: u32, z: u32| {
        cuda.admit(calls::cuFuncSetBlockShape(function, x, y, z))?;
        prepared(cuda, function).map(|it| it.block = Some([x, y, z]))
    },
    cuFuncSetSharedSize => |cuda: &mut Session<'_>, function: u64, bytes: u32| {
        cuda.admit(calls::cuFuncSetSharedSize(function, bytes))?;
        prepared(cuda, function).map(|it| it.shared = bytes)
    },
    // The kernel itself says how many bytes it takes.
    cuParamSetSize => |cuda: &mut Session<'_>, function: u64, _: u32| cuda.admit(calls::cuParamSetSize(function)).map(drop),
    cuParamSeti => |cuda: &mut Session<'_>, function: u64, offset: i32, value: u32| {
        cuda.admit(calls::cuParamSeti(function))?;
        put(cuda, function, offset, value.to_le_bytes())
    },
    cuParamSetf => |cuda: &mut Session<'_>, function: u64, offset: i32, value: f32| {
        cuda.admit(calls::cuParamSetf(function))?;
        put(cuda, function, offset, value.to_le_bytes())
    },
    cuParamSetv => |cuda: &mut Session<'_>, function: u64, offset: i32, bytes: InArray<u8>, count: Count| {
        cuda.admit(calls::cuParamSetv(function))?;
        put(cuda, function, offset, bytes.items(count))
    },
    cuLaunch => |cuda: &mut Session<'_>, function: u64| cuda.admit(calls::cuLaunch(function)).and_then(|_| start(cuda, function, 1, 1, 0)),
    cuLaunchGrid => |cuda: &mut Session<'_>, function: u64, x, y| {
        cuda.admit(calls::cuLaunchGrid(function)).and_then(|_| start(cuda, function, x, y, 0))
    },
    cuLaunchGridAsync => |cuda: &mut Session<'_>, function: u64, x, y, stream| {
        cuda.admit(calls::cuLaunchGridAsync(function)).and_then(|_| start(cuda, function, x, y, stream))
    },
}
