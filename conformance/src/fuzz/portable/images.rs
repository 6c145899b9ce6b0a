//! Makes up calls on images.

use super::{Generator, Kind, Queue};
use crate::fuzz::script::{bind, step};

fn is_image(kind: Kind) -> bool {
    matches!(kind, Kind::Image(..))
}

impl Generator<'_> {
    fn create_image(&mut self, queue: &Queue) -> Option<()> {
        let s = self.s;
        let (format, pixel) = s.pick(&[("rgba8", 4), ("rgba8", 4), ("rgba8", 4), ("rgba16", 8), ("rgba32f", 16)]);
        let dimensions = 1 + s.below(3);
        let extents = [0, 1, 2].map(|axis| if axis < dimensions { 1 + s.below(5 - axis) } else { 1 });
        let size = extents.iter().product::<usize>() * pixel;
        let context = s.or_null(&self.contexts[queue.context].name);
        let shape = s.or(format!("{:?}", &extents[..dimensions]), &["[0]", "[2, 0]", "[2, 2, 0]"]);
        let copied = s.one_in(2);
        let name = if copied {
            let data = s.data(s.or(size, &[size - 1, size + 1]));
            bind!(s, 'i', "image_create({context}, {}, {format}, {shape}, {data})", s.or("copy_data", &["0"]))
        } else {
            let flags = s.or(0, &["reserved", "copy_data", "read_only | write_only"]);
            bind!(s, 'i', "image_create({context}, {flags}, {format}, {shape})")
        }?;
        let object = self.add(queue, name, Kind::Image(pixel, extents), size);
        if !copied {
            self.order(Some(queue), &object);
            step!(s, "image_write({}, {}, [0, 0, 0], {extents:?}, {})", queue.name, object.name, s.data(size));
        }
        Some(())
    }

    pub(super) fn image(&mut self, queue: &Queue) -> Option<()> {
        let s = self.s;
        let count = self.objects.iter().filter(|it| is_image(it.kind) && it.context == queue.context).count();
        let choice = if count < 2 { 0 } else { s.below(10) };
        if choice == 0 {
            return self.create_image(queue);
        }
        let (object, other) = (self.operand(queue, is_image)?, self.operand(queue, is_image)?);
        let (Kind::Image(pixel, extents), Kind::Image(_, others)) = (object.kind, other.kind) else { return None };
        let limit = |axis: usize| if choice > 6 { extents[axis].min(others[axis]) } else { extents[axis] };
        let shape = [0, 1, 2].map(|axis| s.span(limit(axis)).1);
        let size = shape.iter().product::<usize>() * pixel;
        let origin = |extents: [usize; 3]| {
            let usual = [0, 1, 2].map(|axis| s.place(extents[axis], shape[axis]));
            s.or(format!("{usual:?}"), &[format!("[{}, 0, 0]", extents[0]), format!("[0, 0, {}]", extents[2])])
        };
        let region = || s.or(format!("{shape:?}"), &["[0, 1, 1]", "[1, 1, 0]", "[1, 9, 1]"]);
        let head = || format!("{}, {}, {}", s.or_null(&queue.name), s.or_null(&object.name), origin(extents));
        match choice {
            1 | 2 => step!(s, "image_write({}, {}, {})", head(), region(), s.data(s.or(size, &[size - 1, size + 1]))),
            3 | 4 => step!(s, "image_read({}, {}, {})", head(), region(), s.or(size, &[size - 1, size + 1])),
            5 => step!(s, "image_info({}).{}", object.name, s.pick(&["size", "allocations"])),
            6 => {
                self.forget(&object);
                step!(s, "image_release({})", s.or_null(&object.name))
            }
            _ => step!(s, "image_copy({}, {}, {}, {})", head(), s.or_null(&other.name), origin(others), region()),
        };
        Some(())
    }
}
