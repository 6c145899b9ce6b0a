//! Makes up calls on buffers, sub-buffers and mappings.

use super::{Generator, Kind, Object, Queue};
use crate::fuzz::script::{Script, bind, step};

fn is_buffer(kind: Kind) -> bool {
    kind == Kind::Buffer
}

/// A rect at which `region` fits inside `size` bytes.
fn rect(s: &Script, size: usize, [width, height, depth]: [usize; 3]) -> String {
    let row = width + s.below((size / (height * depth)).saturating_sub(width).min(8) + 1);
    let rows = height + usize::from(row * (height + 1) * depth <= size && s.one_in(2));
    let (x, y) = (s.place(row, width), s.place(rows, height));
    let z = s.place(size / (row * rows), depth);
    let tight = |pitch, is_tight| if is_tight && s.one_in(2) { 0 } else { pitch };
    let row_pitch = s.or(tight(row, row == width), &[width - 1, size]);
    let slice_pitch = s.or(tight(row * rows, rows == height), &[row * height - 1, row * rows + 1]);
    format!("rect({x}, {y}, {z}, {row_pitch}, {slice_pitch})")
}

impl Generator<'_> {
    fn create_buffer(&mut self, queue: &Queue) -> Option<()> {
        let (s, size) = (self.s, self.size());
        let context = s.or_null(&self.contexts[queue.context].name);
        let access = s.pick(&["0", "read_write", "read_write", "read_write", "read_only", "write_only"]);
        let access = s.or(access, &["reserved", "read_only | write_only", "copy_data"]);
        let copied = s.one_in(2);
        let name = match copied {
            true => bind!(s, 'b', "buffer_create({context}, {access} | copy_data, {size}, {})", s.data(size)),
            false => bind!(s, 'b', "buffer_create({context}, {access}, {})", s.or(size, &[0])),
        }?;
        let object = self.add(queue, name, Kind::Buffer, size);
        if !copied {
            self.order(Some(queue), &object);
            step!(s, "buffer_write({}, {}, 0, {})", queue.name, object.name, s.data(size));
        }
        Some(())
    }

    pub(super) fn buffer(&mut self, queue: &Queue) -> Option<()> {
        let s = self.s;
        let count = self.objects.iter().filter(|it| is_buffer(it.kind) && it.context == queue.context).count();
        let choice = if count < 2 { 0 } else { s.below(16) };
        match choice {
            0 => return self.create_buffer(queue),
            1 | 2 => return self.launch(queue, is_buffer),
            _ => {}
        }
        let (object, other) = (self.operand(queue, is_buffer)?, self.operand(queue, is_buffer)?);
        let (name, size, least) = (&object.name, object.size, object.size.min(other.size));
        let (offset, length) = s.span(size);
        let edges = [0, size - offset + 1];
        let head = || format!("{}, {}", s.or_null(&queue.name), s.or_null(name));
        let start = || s.or(offset, &[size, usize::MAX]);
        let depth = 1 + s.below(least.min(3));
        let height = 1 + s.below((least / depth).min(3));
        let shape = [1 + s.below(least / depth / height), height, depth];
        let region = || s.or(format!("{shape:?}"), &["[0, 1, 1]", "[1, 0, 1]", "[1, 1, 0]", "[1, 300, 1]"]);
        match choice {
            3 => step!(s, "buffer_write({}, {}, {})", head(), start(), s.data(s.or(length, &edges))),
            4 => step!(s, "buffer_read({}, {}, {})", head(), start(), s.or(length, &edges)),
            5 | 6 => {
                let length = length.min(other.size);
                let (source, from) = (s.or_null(&other.name), s.or(s.place(other.size, length), &[other.size]));
                step!(s, "buffer_copy({}, {}, {source}, {from}, {})", head(), start(), s.or(length, &edges))
            }
            7 => {
                let (pattern, unit, length) = self.pattern(length);
                let offset = s.or(offset / unit * unit, &[offset, size]);
                step!(s, "buffer_fill({}, {offset}, {pattern}, {})", head(), s.or(length, &edges))
            }
            8 | 9 => {
                let call = if choice == 8 { "buffer_write_rect" } else { "buffer_read_rect" };
                let (inner, outer) = (rect(s, size, shape), rect(s, least, shape));
                step!(s, "{call}({}, {inner}, {}, {outer}, {})", head(), s.data(least), region())
            }
            10 => {
                let (to, from) = (rect(s, size, shape), rect(s, other.size, shape));
                step!(s, "buffer_copy_rect({}, {to}, {}, {from}, {})", head(), other.name, region())
            }
            11 => {
                let flags = s.or(0, &["reserved", "read_only", "write_only", "read_write", "copy_data"]);
                let offset = if s.one_in(3) { offset } else { offset / 4 * 4 };
                let bytes = s.or(length, &edges);
                let name = bind!(s, 'b', "buffer_partition({}, {flags}, {offset}, {bytes})", s.or_null(name))?;
                self.objects.push(Object { name, size: length, ..object });
                true
            }
            12 | 13 => {
                let usual = s.pick(&["map_read", "map_write", "map_read | map_write", "map_invalidate"]);
                let flags = s.or(usual, &["0", "reserved", "map_read | map_invalidate"]);
                let mut bytes = length.to_string();
                if flags == "map_read | map_write" {
                    // The mock lets unwritten bytes into a mapping for writing, so this one depends on a read of them.
                    bytes =
                        format!("len({})", bind!(s, 'd', "buffer_read({}, {name}, {offset}, {length})", queue.name)?);
                }
                let mapping = bind!(s, 'm', "buffer_map({}, {flags}, {}, {})", head(), start(), s.or(bytes, &edges))?;
                if usual.contains("map_read") {
                    step!(s, "host_read({mapping}, {length})");
                }
                if usual != "map_read" {
                    step!(s, "host_write({mapping}, {})", s.data(length));
                }
                if s.one_in(8) {
                    step!(s, "buffer_unmap({}, {}, {mapping} + {})", queue.name, name, length.min(2) - 1);
                }
                step!(s, "buffer_unmap({}, {name}, {mapping})", queue.name)
            }
            14 => {
                self.forget(&object);
                step!(s, "buffer_release({})", s.or_null(name))
            }
            _ => {
                step!(s, "buffer_info({name}).{}", s.pick(&["size", "allocations", "allocations"]));
                step!(s, "{}()", s.pick(&["direct", "staged"]))
            }
        };
        Some(())
    }
}
