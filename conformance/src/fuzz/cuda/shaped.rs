//! Copies of rows and slices, between linear memory and arrays.

use super::arrays::Array;
use super::{Generator, Memory, Queue};
use crate::fuzz::script::{Script, step};

enum End {
    Linear(Memory),
    Array(Array),
}

impl End {
    fn memory(&self) -> &Memory {
        match self {
            Self::Linear(memory) | Self::Array(Array { memory, .. }) => memory,
        }
    }

    fn element(&self) -> Option<usize> {
        if let Self::Array(array) = self { Some(array.element) } else { None }
    }

    /// The most slices that it has room for, with rows of one element.
    fn slices(&self, element: usize) -> usize {
        if let Self::Array(array) = self { array.extent[2] } else { self.memory().size / element }
    }

    fn rows(&self, element: usize, depth: usize) -> usize {
        if let Self::Array(array) = self { array.extent[1] } else { self.memory().size / element / depth }
    }

    fn elements(&self, element: usize, height: usize, depth: usize) -> usize {
        if let Self::Array(array) = self { array.extent[0] } else { self.memory().size / element / depth / height }
    }

    /// Its fields of the copy's struct, which place a box of `width` bytes somewhere in it.
    fn fields(&self, s: &Script, side: &str, [width, height, depth]: [usize; 3], is_3d: bool) -> String {
        let mut fields = vec![];
        let mut add = |field: &str, value: String| fields.push(format!("{side}{field}={value}"));
        let [x, y, z] = match self {
            Self::Array(Array { memory, element, extent }) => {
                add("MemoryType", "3".into());
                add("Array", memory.name.clone());
                [element * s.place(extent[0], width / element), s.place(extent[1], height), s.place(extent[2], depth)]
            }
            Self::Linear(memory) => {
                let pitch = width + s.below((memory.size / height / depth - width).min(16) + 1);
                let rows = if is_3d {
                    height + s.below(memory.size / pitch / depth - height + 1)
                } else {
                    memory.size / pitch
                };
                let (kind, field) = match memory.is_on_host() {
                    _ if s.one_in(2) => (4, "Device"),
                    true => (1, "Host"),
                    false => (2, "Device"),
                };
                add("MemoryType", s.or(kind, &[0, 5]));
                add(field, memory.name.clone());
                add("Pitch", s.or(pitch, &[0, width - 1]));
                if is_3d {
                    add("Height", s.or(rows, &[0, height - 1]));
                }
                [s.place(pitch, width), s.place(rows, height), s.place(memory.size / pitch / rows, depth)]
            }
        };
        let origin = [("XInBytes", x), ("Y", y), ("Z", if is_3d { z } else { 0 })];
        origin.into_iter().filter(|&(_, at)| at != 0).for_each(|(field, at)| add(field, at.to_string()));
        fields.join(", ")
    }
}

impl Generator<'_> {
    fn end(&mut self, stream: &str) -> End {
        let array = if self.s.one_in(2) { self.array_operand(stream, |_| true) } else { None };
        array.map_or_else(|| End::Linear(self.operand(stream)), End::Array)
    }

    pub(super) fn copy_shape(&mut self) -> Option<()> {
        let (s, Queue { stream, suffix, tail }) = (self.s, self.queue());
        let (to, from) = (self.end(&stream), self.end(&stream));
        let element = to.element().or(from.element()).unwrap_or(1);
        (to.memory().name != from.memory().name && from.element().is_none_or(|other| other == element)).then_some(())?;
        let is_3d = s.one_in(2) || [&to, &from].iter().any(|end| matches!(end, End::Array(array) if array.is_3d()));
        let some = |most: usize, room: &dyn Fn(&End) -> usize| {
            let room = room(&to).min(room(&from)).min(most);
            (room > 0).then(|| s.span(room).1)
        };
        let depth = some(if is_3d { 3 } else { 1 }, &|end| end.slices(element))?;
        let height = some(4, &|end| end.rows(element, depth))?;
        let width = element * some(usize::MAX, &|end| end.elements(element, height, depth))?;
        let [src, dst] =
            [("src", &from), ("dst", &to)].map(|(side, end)| end.fields(s, side, [width, height, depth], is_3d));
        let fields = format!("{src}, {dst}, WidthInBytes={}, Height={}", s.or(width, &[0]), s.or(height, &[0]));
        if is_3d {
            step!(s, "cuMemcpy3D{suffix}(CUDA_MEMCPY3D({fields}, Depth={}){tail})", s.or(depth, &[0]));
        } else {
            let suffix = if suffix.is_empty() && s.one_in(2) { "Unaligned" } else { suffix };
            step!(s, "cuMemcpy2D{suffix}(CUDA_MEMCPY2D({fields}){tail})");
        }
        Some(())
    }
}
