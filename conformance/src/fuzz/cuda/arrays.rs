//! Arrays, and the copies of whole elements that only those of one dimension have.

use super::{Generator, Memory, Queue, follow};
use crate::fuzz::script::{at, bind, step};

/// Each format's number, and the bytes of one channel.
const FORMATS: [(usize, usize); 8] = [(1, 1), (2, 2), (3, 4), (8, 1), (9, 2), (10, 4), (16, 2), (32, 4)];

#[derive(Clone)]
pub(super) struct Array {
    pub(super) memory: Memory,
    pub(super) element: usize,
    /// In elements. It is 1 in a dimension that the array lacks.
    pub(super) extent: [usize; 3],
}

impl Array {
    pub(super) fn is_3d(&self) -> bool {
        self.memory.kind == "3d"
    }

    /// A copy of all of it, to or from packed host memory.
    fn whole_copy(&self, own: &str, other: &str, host: &str) -> String {
        let ([width, height, depth], name) = (self.extent, &self.memory.name);
        let (row, array) = (width * self.element, format!("{own}MemoryType=3, {own}Array={name}"));
        let host = format!("{other}MemoryType=1, {other}Host={host}, {other}Pitch={row}, {other}Height={height}");
        format!("cuMemcpy3D(CUDA_MEMCPY3D({array}, {host}, WidthInBytes={row}, Height={height}, Depth={depth}))")
    }
}

impl Generator<'_> {
    pub(super) fn arrays(&mut self) -> Option<()> {
        let s = self.s;
        match if self.arrays.len() < 2 { 0 } else { s.below(12) } {
            0 => self.new_array(),
            1 => {
                let Memory { name, user, .. } = self.arrays.swap_remove(s.below(self.arrays.len())).memory;
                if let Some(stream) = user {
                    step!(s, "cuStreamSynchronize({stream})");
                }
                step!(s, "cuArrayDestroy({name})").then_some(())
            }
            2 => {
                let (name, version) = (s.pick(&self.arrays).memory.name, s.pick(&["", "3D"]));
                let shape = bind!(s, 'r', "cuArray{version}GetDescriptor({name})")?;
                step!(s, "{shape}.{}", s.pick(&["Width", "Height", "Format", "NumChannels"])).then_some(())
            }
            3..=6 => self.copy_run(),
            _ => self.copy_shape(),
        }
    }

    fn new_array(&mut self) -> Option<()> {
        let s = self.s;
        // Only arrays with elements of one size can be copied to each other.
        let twin = s.among(self.arrays.iter()).filter(|_| !s.one_in(3)).map(|array| array.element);
        let texels = FORMATS.into_iter().flat_map(|format| [1, 2, 4].map(|channels| (format, channels)));
        let ((format, channel), channels) = s.among(
            texels.filter(|((_, channel), channels)| twin.is_none_or(|element| element == channel * channels)),
        )?;
        let (kind, height, depth) =
            s.pick(&[("1d", 0, 0), ("1d", 0, 0), ("2d", 1 + s.below(4), 0), ("3d", 1 + s.below(3), 1 + s.below(3))]);
        let (element, extent) = (channel * channels, [1 + s.below(12), height.max(1), depth.max(1)]);
        let width = s.or(extent[0], &[0]);
        let texel = format!("{}, {}", s.or(format, &[0, 4, 11]), s.or(channels, &[0, 3, 5]));
        let name = if depth == 0 && s.one_in(2) {
            bind!(s, 'a', "cuArrayCreate(CUDA_ARRAY_DESCRIPTOR({width}, {height}, {texel}))")?
        } else {
            let flags = s.pick(&[0, 0, 2]);
            bind!(s, 'a', "cuArray3DCreate(CUDA_ARRAY3D_DESCRIPTOR({width}, {height}, {depth}, {texel}, {flags}))")?
        };
        let size = element * extent.iter().product::<usize>();
        let array = Array { memory: Memory { name, kind, size, user: Some("null".into()) }, element, extent };
        s.step(array.whole_copy("dst", "src", &format!("cell({})", s.data(size))));
        self.arrays.push(array);
        Some(())
    }

    pub(super) fn array_operand(&mut self, stream: &str, suits: impl Fn(&Array) -> bool) -> Option<Array> {
        let array = self.s.among(self.arrays.iter_mut().filter(|array| suits(array)))?;
        follow(self.s, &mut array.memory.user, stream, false);
        Some(array.clone())
    }

    fn copy_run(&mut self) -> Option<()> {
        let s = self.s;
        let Queue { stream, suffix, tail } = if s.one_in(2) { self.queue() } else { Queue::synchronous() };
        let Array { memory: Memory { name, .. }, element, extent } =
            self.array_operand(&stream, |array| array.memory.kind == "1d")?;
        let run = |room: usize| (room > 0).then(|| s.span(extent[0].min(room)).1);
        if suffix.is_empty() && s.one_in(3) {
            let is_twin = |it: &Array| it.memory.kind == "1d" && it.element == element && it.memory.name != name;
            let other = self.array_operand(&stream, is_twin)?;
            let count = run(other.extent[0])?;
            let [to, from] = [extent, other.extent].map(|extent| element * s.place(extent[0], count));
            step!(s, "cuMemcpyAtoA({name}, {to}, {}, {from}, {})", other.memory.name, s.or(count * element, &[0]));
            return Some(());
        }
        let memory = Some(self.operand(&stream)).filter(|memory| memory.is_on_host() || suffix.is_empty())?;
        let count = run(memory.size / element)?;
        let (offset, size) = (element * s.place(extent[0], count), s.or(count * element, &[0]));
        let pointer = at(&memory.name, element * s.place(memory.size / element, count));
        let side = if memory.is_on_host() { 'H' } else { 'D' };
        match s.one_in(2) {
            true => step!(s, "cuMemcpy{side}toA{suffix}({name}, {offset}, {pointer}, {size}{tail})"),
            false => step!(s, "cuMemcpyAto{side}{suffix}({pointer}, {name}, {offset}, {size}{tail})"),
        };
        Some(())
    }

    pub(super) fn read_arrays(&self) {
        let s = self.s;
        for array in &self.arrays {
            let Some(out) = bind!(s, 'r', "pages({})", array.memory.size) else { continue };
            step!(s, "cuCtxSynchronize()");
            s.step(array.whole_copy("src", "dst", &out));
            step!(s, "peek({out}, {})", array.memory.size);
        }
    }
}
