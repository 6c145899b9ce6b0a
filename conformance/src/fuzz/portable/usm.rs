//! Makes up calls on allocations and registered memory.

use super::{Generator, Kind, Queue};
use crate::fuzz::script::{at, bind, step};

fn is_usm(kind: Kind) -> bool {
    matches!(kind, Kind::Visible | Kind::Device | Kind::Registered)
}

impl Generator<'_> {
    fn allocate(&mut self, queue: &Queue) -> Option<()> {
        let (s, size, context) = (self.s, self.size(), self.contexts[queue.context].clone());
        let (name, kind) = if s.one_in(6) {
            let page = self.machine.platform.page_size;
            let pages = bind!(s, 'p', "pages({})", 2 * page)?;
            let (start, length) = (s.or(&pages, &[at(&pages, 1), "null".into()]), s.or(page, &[0, 1, page + 1]));
            let flags = s.or(0, &["reserved", "register_read_only"]);
            step!(s, "register_host_memory({}, {start}, {length}, {flags})", s.or_null(&context.name)).then_some(())?;
            (pages, Kind::Registered)
        } else {
            let kind = s.pick(&["host", "device", "device", "shared"]);
            let device = if s.one_in(3) { s.pick(&context.devices) } else { queue.device.clone() };
            let align = s.or(s.pick(&[0, 0, 0, 4, 16, 256]), &[3, 24]);
            let (context, device, bytes) = (s.or_null(&context.name), s.or_null(device), s.or(size, &[0]));
            let name = bind!(s, 'p', "usm_alloc({kind}, {context}, {device}, {bytes}, {align})")?;
            (name, if kind == "device" { Kind::Device } else { Kind::Visible })
        };
        let object = self.add(queue, name, kind, size);
        self.order(Some(queue), &object);
        step!(s, "usm_write({}, {}, {})", queue.name, object.name, s.data(size));
        Some(())
    }

    pub(super) fn usm(&mut self, queue: &Queue) -> Option<()> {
        let s = self.s;
        let count = self.objects.iter().filter(|object| is_usm(object.kind) && object.context == queue.context).count();
        let choice = if count < 2 { 0 } else { s.below(14) };
        match choice {
            0 => return self.allocate(queue),
            1 | 2 => return self.launch(queue, is_usm),
            _ => {}
        }
        let (object, other) = (self.operand(queue, is_usm)?, self.operand(queue, is_usm)?);
        let (name, context) = (&object.name, self.contexts[object.context].name.clone());
        // A pointer stays inside its allocation, since what lies beyond depends on the allocator.
        let (offset, length) = s.span(object.size);
        let edges = [0, object.size - offset + 1];
        let q = || s.or_null(&queue.name);
        let pointer = || s.or_null(at(name, offset));
        let least = object.size.min(other.size);
        let height = 1 + s.below(least.min(4));
        let width = 1 + s.below(least / height);
        let rows = |name: &str, size: usize| {
            let pitch = width + s.below(size / height - width + 1);
            let start = at(name, s.place(size, pitch * (height - 1) + width));
            format!("{}, {}", s.or_null(start), s.or(pitch, &[0, width - 1, size]))
        };
        match choice {
            3 | 4 => {
                let length = length.min(other.size);
                let source = s.or_null(at(&other.name, s.place(other.size, length)));
                step!(s, "usm_copy({}, {}, {source}, {})", q(), pointer(), s.or(length, &edges))
            }
            5 => {
                let (to, from) = (rows(name, object.size), rows(&other.name, other.size));
                step!(s, "usm_copy_2d({}, {to}, {from}, {}, {})", q(), s.or(width, &[0]), s.or(height, &[0, 300]))
            }
            6 => {
                let (pattern, _, length) = self.pattern(length);
                step!(s, "usm_fill({}, {}, {pattern}, {})", q(), pointer(), s.or(length, &edges))
            }
            7 => {
                let pattern = s.data(s.or(s.pick(&[1, 1, 2, 4, width, height]), &[0, 3]));
                let (width, height) = (s.or(width, &[0]), s.or(height, &[0, 300]));
                step!(s, "usm_fill_2d({}, {}, {pattern}, {width}, {height})", q(), rows(name, object.size))
            }
            8 => step!(s, "usm_write({}, {}, {})", q(), pointer(), s.data(s.or(length, &edges))),
            9 => step!(s, "usm_read({}, {}, {})", q(), pointer(), s.or(length, &edges)),
            10 | 11 if object.kind != Kind::Device => {
                self.order(None, &object);
                step!(s, "host_read({}, {length})", at(name, offset));
                step!(s, "host_write({}, {})", at(name, offset), s.data(length))
            }
            12 => {
                self.order(None, &object);
                let call = if object.kind == Kind::Registered { "unregister_host_memory" } else { "usm_free" };
                // Whatever the answer, the address may be given out again.
                self.forget(&object);
                step!(s, "{call}({}, {})", s.or_null(&context), s.or(name, &[at(name, 1), "null".into()]))
            }
            _ => {
                let info = bind!(s, 'r', "pointer_info({}, {})", s.pick(&self.contexts).name, pointer())?;
                step!(s, "{info}.kind");
                step!(s, "{info}.size");
                step!(s, "{info}.base == {name}");
                step!(s, "{info}.device == {}", queue.device)
            }
        };
        Some(())
    }
}
