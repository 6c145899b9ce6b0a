//! Reads and writes of images, as OpenCL defines them. A read is that of a texture.

use super::Format;
use super::convert::Conversion;
use super::texture::{Channel, Edge, Lookup, Texels, Texture, look_up, object};
use crate::ir::{Fault, Thread};

/// The [object](Thread::object) behind the handle of an image. That is a multiple of 32, so a [`Sampler`] can be added to it.
#[derive(Clone, Copy, Debug)]
pub struct Image {
    /// Its pixels.
    pub texels: Texels,
    /// Whether its integers stand for numbers up to 1.
    pub is_normalized: bool,
    /// For each of a kernel's four channels, the one of a pixel that it is. 5 stands for one, and other numbers above 3 for zero.
    pub swizzle: [u8; 4],
}

/// How an image is read, in five bits. Zero is as with no sampler.
#[derive(Clone, Copy, Debug)]
pub struct Sampler(pub u64);

impl Sampler {
    /// The bits that any may have.
    pub const BITS: u64 = 31;
    /// By SPIR-V's addressing mode. With none, Intel's driver gives the border.
    const EDGES: [Edge; 5] = [Edge::Border, Edge::Clamp, Edge::Border, Edge::Wrap, Edge::Mirror];

    /// `addressing` is numbered as in SPIR-V.
    pub fn new(addressing: u32, is_normalized: bool, is_filtered: bool) -> Self {
        Self(u64::from(addressing & 7) | u64::from(is_normalized) << 3 | u64::from(is_filtered) << 4)
    }
}

impl Image {
    /// The least and the greatest integer of a channel.
    fn range(&self) -> (f64, f64) {
        let (kind, size) = self.texels.channel;
        let end = (1_u64 << (8 * size - u8::from(kind == Channel::Signed))) as f64;
        (if kind == Channel::Signed { -end } else { 0.0 }, end - 1.0)
    }

    fn integer(&self, word: u32) -> f64 {
        if self.texels.channel.0 == Channel::Signed { (word as i32).into() } else { word.into() }
    }

    /// The bits of a channel for a kernel's word, rounded to nearest and saturated.
    fn narrow(&self, word: u32) -> u32 {
        let (least, most) = self.range();
        match self.texels.channel {
            (Channel::Float, 2) => Conversion::plain(Format::F32, Format::F16).apply(word.into()) as u32,
            (Channel::Float, _) => word,
            _ if self.is_normalized => {
                (f64::from(f32::from_bits(word)) * most).round_ties_even().clamp(least, most) as i64 as u32
            }
            _ => self.integer(word).clamp(least, most) as i64 as u32,
        }
    }
}

/// The four channels at up to three coordinates. `sampled` is the handle of an image plus a sampler.
pub fn read(thread: &mut dyn Thread, sampled: u64, place: &[u64], has_floats: bool) -> Result<[u32; 4], Fault> {
    let it @ Image { texels, .. } = object(thread, sampled & !Sampler::BITS, "image")?;
    let edge = Sampler::EDGES.get(sampled as usize & 7).copied().unwrap_or(Edge::Border);
    let (edges, is_filtered) =
        ([0, 1, 2].map(|axis| if axis < place.len() { edge } else { Edge::Clamp }), sampled & 16 != 0);
    // A texture reads only narrower integers as floats.
    let is_wide = it.is_normalized && texels.channel.1 == 4;
    if is_wide && is_filtered {
        return Err(Fault::Unsupported);
    }
    let texture = Texture {
        texels,
        edges,
        border: [0; 4],
        is_filtered,
        is_normalized: sampled & 8 != 0,
        keeps_integers: !it.is_normalized,
    };
    let mut words =
        look_up(thread, texture, place, Lookup { has_floats, has_layer: false, is_cube: false, gathers: None })?;
    if is_wide {
        words = words.map(|word| ((it.integer(word) / it.range().1).max(-1.0) as f32).to_bits());
    }
    let one = if it.is_normalized || texels.channel.0 == Channel::Float { 1_f32.to_bits() } else { 1 };
    let [red, green, blue, alpha] = words;
    let choices = [red, green, blue, if texels.channels == 4 { alpha } else { one }, 0, one];
    Ok(it.swizzle.map(|which| choices.get(usize::from(which)).copied().unwrap_or(0)))
}

/// Writes the pixel at up to three coordinates.
pub fn write(thread: &mut dyn Thread, handle: u64, place: &[u64], words: &[u64]) -> Result<(), Fault> {
    let it @ Image { texels, .. } = object(thread, handle, "image")?;
    let [x, y, z] = [0, 1, 2].map(|axis| place.get(axis).map_or(0, |&at| at as u32).into());
    if [x, y, z].iter().zip(texels.extent).any(|(&at, side)| at >= side) {
        let place: Vec<_> = place.iter().map(|&at| at as i32).collect();
        thread.report(format!("writes an image at {place:?}, which is outside it"));
        return Ok(());
    }
    let mut bytes = Vec::new();
    for channel in 0..texels.channels {
        let word = it.swizzle.iter().zip(words).find(|it| *it.0 == channel).map_or(0, |it| *it.1 as u32);
        bytes.extend(&it.narrow(word).to_le_bytes()[..texels.channel.1.into()]);
    }
    thread.write(texels.at([x * texels.texel_bytes(), y, z]), &bytes)
}

/// The pixels along each axis.
pub fn extent(thread: &mut dyn Thread, handle: u64) -> Result<[u64; 3], Fault> {
    object(thread, handle, "image").map(|it: Image| it.texels.extent)
}
