//! Safe code may share pages among threads and adapters, and drop or leak either at any time.

use std::thread;

use drygpu_spec::{Adapter, HostPages, RegisterFlags};

use crate::rig::Rig;

const SIZE: usize = 64 << 10;

fn registered(pages: &HostPages) -> Rig {
    let mut rig = Rig::on("h200");
    rig.gpu.register_host_memory(rig.context, pages, RegisterFlags::empty()).unwrap();
    rig
}

#[test]
fn threads_and_adapters_take_turns_at_the_bytes() {
    let pages = &HostPages::new(SIZE).unwrap();
    let assert_whole = |bytes: &[u8]| assert!(bytes == vec![bytes[0]; SIZE], "two threads were at the bytes at once");
    thread::scope(|scope| {
        let writer = scope.spawn(|| (0..100).for_each(|byte| pages.write(0, &vec![byte; SIZE])));
        let mut rig = registered(pages);
        let mut seen = vec![0; SIZE];
        while !writer.is_finished() {
            assert_whole(&pages.read(0, SIZE));
            rig.gpu.usm_fill(rig.a, pages.ptr(), &[255], SIZE).unwrap();
            rig.gpu.usm_read(rig.a, pages.ptr(), &mut seen).unwrap();
            assert_whole(&seen);
        }
        rig.gpu.unregister_host_memory(rig.context, pages.ptr()).unwrap();
        rig.assert_clean();
    });
}

#[test]
fn queued_work_keeps_its_pages_mapped() {
    let pages = HostPages::new(SIZE).unwrap();
    let (ptr, [mut first, mut second]) = (pages.ptr(), [registered(&pages), registered(&pages)]);
    drop(pages);
    first.gpu.usm_fill(first.a, ptr, &[7], SIZE).unwrap();
    first.gpu.unregister_host_memory(first.context, ptr).unwrap();
    let _ = first.gpu.finish();
    let mut seen = [0; 8];
    second.gpu.usm_read(second.a, ptr, &mut seen).unwrap();
    assert_eq!(seen, [7; 8]);
    second.gpu.unregister_host_memory(second.context, ptr).unwrap();
    second.assert_clean();
}
