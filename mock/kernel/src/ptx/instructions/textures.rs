//! Texture and surface objects.

use std::sync::Arc;

use super::Lower;
use crate::ir::{Fault, Op, Operand, Thread};
use crate::ops::texture::{self, Edge, Lookup};
use crate::ptx::{Argument, Builder, Lowered, Refusal, Type, exactly};

pub(super) fn find(mnemonic: &str) -> Option<Lower> {
    Some(match mnemonic {
        "tex" | "tld4" => sample,
        "suld" | "sust" => surface,
        _ => return None,
    })
}

/// Each geometry's number of coordinates, whether the first is a layer, and whether it is a cube.
const GEOMETRIES: [(&str, (usize, bool, bool)); 7] = [
    ("1d", (1, false, false)),
    ("2d", (2, false, false)),
    ("3d", (3, false, false)),
    ("a1d", (2, true, false)),
    ("a2d", (3, true, false)),
    ("cube", (3, false, true)),
    ("acube", (4, true, true)),
];

/// Takes the geometry. Gives the handle with the coordinates after it, and the rest of the geometry.
fn place(b: &mut Builder<'_>, argument: &Argument, ty: Type) -> Lowered<(Vec<Operand>, bool, bool)> {
    let other = || Refusal::Other("a multisampled texture".into());
    let (dimensions, has_layer, is_cube) = b.choice(&GEOMETRIES).ok_or_else(other)?;
    let Argument::Sampled(parts) = argument else { return Err(Refusal::Form) };
    let [handle @ Argument::Register(..), coordinates] = &parts[..] else {
        return Err(Refusal::Other("a texture or a surface that is no object".into()));
    };
    let (handle, coordinates) = (b.source(handle, Type::B64)?, b.sources(coordinates, ty)?);
    Ok(([&[handle], coordinates.get(..dimensions).ok_or(Refusal::Form)?].concat(), has_layer, is_cube))
}

fn sample(b: &mut Builder<'_>, arguments: &[Argument]) -> Lowered {
    // With no mipmaps, a level or a gradient changes nothing.
    let more = b.choice(&[("base", 0), ("level", 1), ("grad", 2)]).unwrap_or(0);
    let ([to, from], count) = (exactly(&arguments[..arguments.len().saturating_sub(more)])?, b.vector_length());
    let (result, coordinate) = (b.ty()?, b.ty()?);
    let gathers = b.choice(&[("r", 0), ("g", 1), ("b", 2), ("a", 3)]);
    let ((sources, has_layer, is_cube), results) = (place(b, from, coordinate)?, b.results(to)?);
    let how = Lookup { has_floats: coordinate == Type::F32, has_layer, is_cube, gathers };
    if count != 4 || results.len() != 4 || result.bits() != 32 {
        return Err(Refusal::Form);
    }
    let read = move |thread: &mut dyn Thread, sources: &[u64], results: &mut [u64]| {
        let words = texture::sample(thread, sources[0], &sources[1..], how)?;
        results.copy_from_slice(&words.map(u64::from));
        Ok::<_, Fault>(())
    };
    b.emit(Op::Service(Arc::new(read)), &results, &sources);
    Ok(())
}

fn surface(b: &mut Builder<'_>, arguments: &[Argument]) -> Lowered {
    let ([first, second], stores) = (exactly(arguments)?, b.mnemonic() == "sust");
    let edge = b.choice(&[("trap", None), ("clamp", Some(Edge::Clamp)), ("zero", Some(Edge::Border))]).flatten();
    let (is_unformatted, _, count, ty) = (b.flag("b"), b.cache_hints(), b.vector_length(), b.ty()?);
    let (mut sources, has_layer, _) = place(b, if stores { first } else { second }, Type::B32)?;
    if has_layer {
        // Layers lie as slices do.
        sources.resize(4, Operand::Constant(0));
        sources[1..].rotate_left(1);
    }
    let (placed, size) = (sources.len(), usize::from(ty.bytes()));
    let results = if stores {
        b.sources(second, ty).map(|it| sources.extend(it)).map(|()| Vec::new())
    } else {
        b.results(first)
    }?;
    if !is_unformatted || size > 8 || results.len() + sources.len() - placed != count {
        return Err(Refusal::Form);
    }
    let access = move |thread: &mut dyn Thread, sources: &[u64], results: &mut [u64]| {
        let Some(start) = texture::locate(thread, sources[0], &sources[1..placed], (count * size) as u64, edge)? else {
            return Ok(());
        };
        let places = || (0..).map(|index| start + index * size as u64);
        sources[placed..]
            .iter()
            .zip(places())
            .try_for_each(|(value, at)| thread.write(at, &value.to_le_bytes()[..size]))?;
        results.iter_mut().zip(places()).try_for_each(|(value, at)| {
            let mut bytes = [0; 8];
            thread.read(at, &mut bytes[..size]).map(|()| *value = u64::from_le_bytes(bytes))
        })
    };
    b.emit(Op::Service(Arc::new(access)), &results, &sources);
    Ok(())
}
