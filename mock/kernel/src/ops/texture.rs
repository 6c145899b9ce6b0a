//! Reads of textures, and reads and writes of surfaces. The rounding of filters is that of an H200.

use super::Format;
use crate::ir::{Fault, Thread};

/// What the bits of a channel mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Channel {
    Unsigned,
    Signed,
    Float,
}

/// What a coordinate outside a texture stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they are CUDA's address modes")]
pub enum Edge {
    Wrap,
    Clamp,
    Mirror,
    Border,
}

/// Texels in global memory. It is the [object](Thread::object) behind the handle of a surface.
#[derive(Clone, Copy, Debug)]
pub struct Texels {
    /// The first.
    pub address: u64,
    /// How many lie along each axis.
    pub extent: [u64; 3],
    /// The bytes from a row to the next.
    pub pitch: u64,
    /// The kind of each channel, and its bytes.
    pub channel: (Channel, u8),
    /// How many channels a texel has.
    pub channels: u8,
}

/// The object behind the handle of a texture.
#[derive(Clone, Copy, Debug)]
pub struct Texture {
    /// What it reads.
    pub texels: Texels,
    /// For each axis.
    pub edges: [Edge; 3],
    /// The bits of the border's four floats.
    pub border: [u32; 4],
    /// Whether it blends neighbours.
    pub is_filtered: bool,
    /// Whether coordinates run from 0 to 1.
    pub is_normalized: bool,
    /// Whether integers of 8 and 16 bits stay integers.
    pub keeps_integers: bool,
}

/// A filter's weights are in parts of this.
const WHOLE: i64 = 256;

/// A coordinate in those parts, from the middle of the first texel.
fn step(at: f64) -> i64 {
    ((at - 0.5) * WHOLE as f64 + 0.5).floor() as i64
}

pub(super) fn object<T: Copy + 'static>(thread: &mut dyn Thread, handle: u64, noun: &str) -> Result<T, Fault> {
    thread.object(handle).and_then(|it| it.downcast_ref().copied()).ok_or_else(|| {
        let article = if noun == "image" { "an" } else { "a" };
        thread.report(format!("uses {handle:#x} as {article} {noun}, and there was no such {noun} at the launch"));
        Fault::IllegalAddress
    })
}

impl Texels {
    pub(super) fn texel_bytes(&self) -> u64 {
        u64::from(self.channel.1 * self.channels)
    }

    /// The address of byte `x` of a row.
    pub(super) fn at(&self, [x, y, z]: [u64; 3]) -> u64 {
        self.address.wrapping_add((z * self.extent[1] + y).wrapping_mul(self.pitch)).wrapping_add(x)
    }
}

impl Texture {
    /// The integer that stands for 1.0, if integers are read as floats.
    fn unit(&self) -> Option<f64> {
        let (kind, size) = self.texels.channel;
        let bits = 8 * u32::from(size) - u32::from(kind == Channel::Signed);
        (kind != Channel::Float && size < 4 && !self.keeps_integers).then(|| f64::from((1_u32 << bits) - 1))
    }

    /// A channel as a word: an integer, or the bits of a float.
    fn widen(&self, bits: u32) -> u32 {
        let (kind, spare) = (self.texels.channel.0, 32 - 8 * u32::from(self.texels.channel.1));
        match kind {
            Channel::Signed => ((bits << spare) as i32 >> spare) as u32,
            Channel::Float if spare > 0 => (Format::F16.widen(u64::from(bits & 0xffff)) as f32).to_bits(),
            _ => bits << spare >> spare,
        }
    }

    fn border(&self, channel: usize) -> u32 {
        let (bits, (kind, size)) = (self.border[channel], self.texels.channel);
        let (value, least) = (f64::from(f32::from_bits(bits)), if kind == Channel::Signed { -1.0 } else { 0.0 });
        match self.unit() {
            Some(unit) => (value.clamp(least, 1.0) * unit - 0.5).ceil() as i32 as u32,
            None if (kind, size) == (Channel::Float, 2) => self.rounded(value),
            None => self.widen(bits),
        }
    }

    /// The bits of a float, with no more precision than a channel has.
    fn rounded(&self, value: f64) -> u32 {
        let half = super::convert::Conversion::plain(Format::F64, Format::F16);
        if self.texels.channel.1 == 2 {
            self.widen(half.apply(value.to_bits()) as u32)
        } else {
            (value as f32).to_bits()
        }
    }

    /// The texel that an index along an axis stands for, or none for the border.
    fn wrap(&self, axis: usize, index: i64) -> Option<u64> {
        let size = Some(self.texels.extent[axis] as i64).filter(|&size| size > 0)?;
        Some(match self.edges[axis] {
            Edge::Border => Some(index).filter(|it| (0..size).contains(it))?,
            Edge::Wrap if self.is_normalized => index.rem_euclid(size),
            Edge::Mirror if self.is_normalized => index.rem_euclid(2 * size).min((-1 - index).rem_euclid(2 * size)),
            _ => index.clamp(0, size - 1),
        } as u64)
    }

    /// The widened channels of a texel. Those that it lacks are zero.
    fn texel(&self, thread: &mut dyn Thread, index: [i64; 3]) -> Result<[u32; 4], Fault> {
        let (texels, mut bytes) = (&self.texels, [0; 20]);
        let place = match [0, 1, 2].map(|axis| self.wrap(axis, index[axis])) {
            [Some(x), Some(y), Some(z)] => Some(texels.at([x * texels.texel_bytes(), y, z])),
            _ => None,
        };
        place.map(|at| thread.read(at, &mut bytes[..texels.texel_bytes() as usize])).transpose()?;
        Ok(std::array::from_fn(|channel| match bytes[channel * usize::from(texels.channel.1)..].first_chunk() {
            Some(&word) if channel < texels.channels.into() => {
                place.map_or_else(|| self.border(channel), |_| self.widen(u32::from_le_bytes(word)))
            }
            _ => 0,
        }))
    }

    fn nearest(&self, thread: &mut dyn Thread, index: [i64; 3]) -> Result<[u32; 4], Fault> {
        let as_float = |word: u32, unit: f64| ((f64::from(word as i32) / unit).max(-1.0) as f32).to_bits();
        Ok(self.texel(thread, index)?.map(|word| self.unit().map_or(word, |unit| as_float(word, unit))))
    }

    fn filtered(&self, thread: &mut dyn Thread, place: [f64; 3], dimensions: usize) -> Result<[u32; 4], Fault> {
        let steps = [0, 1, 2].map(|axis| {
            let (step, last) = (step(place[axis]), self.texels.extent[axis] as i64 - 1);
            match self.edges[axis] {
                // A row counts as a plane of one row, and a plane has no neighbour.
                _ if axis == 2 && dimensions < 3 => 0,
                Edge::Border => step,
                Edge::Wrap | Edge::Mirror if self.is_normalized => step,
                _ => step.min(last * WHOLE).max(0),
            }
        });
        let ([x, y, z], mut sums) = (steps.map(|it| it.rem_euclid(WHOLE)), [0.0; 4]);
        let part = |weight: i64, share: i64| (weight * share + WHOLE / 2) / WHOLE;
        for (k, plane) in [(0, WHOLE - z), (1, z)] {
            let (left, right) = (plane - part(plane, x), part(plane, x));
            let (near, far) = (part(left, WHOLE - y), part(right, y));
            for (i, j, weight) in [(0, 0, near), (0, 1, left - near), (1, 0, right - far), (1, 1, far)] {
                if weight > 0 {
                    let index = [0, 1, 2].map(|axis| steps[axis].div_euclid(WHOLE) + [i, j, k][axis]);
                    for (sum, word) in sums.iter_mut().zip(self.texel(thread, index)?) {
                        let value = self.unit().map_or(f32::from_bits(word).into(), |_| f64::from(word as i32));
                        *sum += value * weight as f64 / WHOLE as f64;
                    }
                }
            }
        }
        // Integers are blended with 16 bits.
        let fine = if self.texels.channel.0 == Channel::Signed { 32767.0 } else { 65535.0 };
        let as_float = |sum: f64, unit: f64| (((sum * fine / unit + 0.5).floor() / fine).max(-1.0) as f32).to_bits();
        Ok(sums.map(|sum| self.unit().map_or_else(|| self.rounded(sum), |unit| as_float(sum, unit))))
    }
}

/// How an instruction reads a texture.
#[derive(Clone, Copy, Debug)]
pub struct Lookup {
    /// Whether the coordinates are floats, or else indices.
    pub has_floats: bool,
    /// Whether the first one is a layer.
    pub has_layer: bool,
    /// Whether the others are a direction from the middle of a cube.
    pub is_cube: bool,
    /// The channel to take from each of the four texels that a filter would blend.
    pub gathers: Option<usize>,
}

/// The face of a cube that a direction meets, and the place on it from 0 to 1.
fn face([x, y, z]: [f64; 3]) -> (u64, [f64; 3]) {
    let (axis, major, s, t) = match () {
        () if z.abs() >= x.abs().max(y.abs()) => (2, z, x * z.signum(), -y),
        () if y.abs() >= x.abs() => (1, y, x, z * y.signum()),
        () => (0, x, -z * x.signum(), -y),
    };
    let [s, t] = [s, t].map(|it| (it / major.abs() + 1.0) / 2.0);
    (2 * axis + u64::from(major < 0.0), [s, t, 0.0])
}

/// The four channels of a texture at some coordinates.
pub fn sample(thread: &mut dyn Thread, handle: u64, given: &[u64], how: Lookup) -> Result<[u32; 4], Fault> {
    let texture = object(thread, handle, "texture")?;
    look_up(thread, texture, given, how)
}

pub(super) fn look_up(thread: &mut dyn Thread, mut it: Texture, given: &[u64], how: Lookup) -> Result<[u32; 4], Fault> {
    let ((layer, given), is_layered_row) = (given.split_at(how.has_layer.into()), how.has_layer && given.len() == 2);
    let (mut layer, given) = (layer.first().map(|&it| it & 0xffff), |axis| given.get(axis).map_or(0, |&it| it as u32));
    let mut place = [0, 1, 2].map(|axis| f64::from(f32::from_bits(given(axis))));
    if how.is_cube {
        let (number, on_face) = face(place);
        (layer, place, it.is_normalized) = (Some(6 * layer.unwrap_or(0) + number), on_face, true);
    }
    if let Some(layer) = layer {
        it.texels.address = it.texels.at([0, 0, layer.min(it.texels.extent[2].saturating_sub(1))]);
        it.texels.extent[2] = 1;
    }
    if is_layered_row {
        // Unlike a plain row, it has no border above and below.
        it.edges[1] = Edge::Clamp;
    }
    if !how.has_floats {
        return it.nearest(thread, [0, 1, 2].map(|axis| (given(axis) as i32).into()));
    }
    let place = [0, 1, 2].map(|axis| place[axis] * if it.is_normalized { it.texels.extent[axis] as f64 } else { 1.0 });
    if let Some(channel) = how.gathers {
        let ([x, y, _], mut words) = (place.map(|at| step(at).div_euclid(WHOLE)), [0; 4]);
        for (word, [i, j]) in words.iter_mut().zip([[0, 1], [1, 1], [1, 0], [0, 0]]) {
            *word = it.nearest(thread, [x + i, y + j, 0])?[channel];
        }
        return Ok(words);
    } else if it.is_filtered && (it.texels.channel.0 == Channel::Float || it.unit().is_some()) {
        return it.filtered(thread, place, if it.texels.extent[2] > 1 { 3 } else { 2 });
    }
    it.nearest(thread, place.map(|at| at.floor() as i64))
}

/// The address of `size` bytes of a surface, whose first coordinate counts bytes. Outside it, [`Edge::Border`] gives none,
/// and no edge at all is a fault.
pub fn locate(
    thread: &mut dyn Thread,
    handle: u64,
    given: &[u64],
    size: u64,
    edge: Option<Edge>,
) -> Result<Option<u64>, Fault> {
    let it: Texels = object(thread, handle, "surface")?;
    let place = [0, 1, 2].map(|axis| i64::from(given.get(axis).map_or(0, |&bits| bits as i32)));
    let lasts =
        [(it.extent[0] * it.texel_bytes()) as i64 - size as i64, it.extent[1] as i64 - 1, it.extent[2] as i64 - 1];
    let inside = [0, 1, 2].map(|axis| place[axis].min(lasts[axis]).max(0));
    let (what, fault) = match edge {
        _ if place[0] % size as i64 != 0 => (format!("is not aligned to its {size} bytes"), Fault::Misaligned),
        _ if lasts[0] >= 0 && (inside == place || edge == Some(Edge::Clamp)) => {
            return Ok(Some(it.at(inside.map(|at| at as u64))));
        }
        Some(_) => return Ok(None),
        None => ("is outside it".into(), Fault::IllegalAddress),
    };
    thread.report(format!("uses a surface at {:?}, which {what}", &place[..given.len().min(3)]));
    Err(fault)
}
