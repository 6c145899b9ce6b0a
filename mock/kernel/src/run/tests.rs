//! Neither the number of cores nor the short ways change what a launch does.

use std::ops::Range;
use std::sync::Arc;

use super::{Bitmap, CHUNK, Code, Config, Host, Key, Kind, Launch, Place, Progress, Stray, Window};
use crate::ir::Stream;

/// Allocation `n` is at `n + 1` times this.
const SPACING: u64 = 1 << 40;
const SIZE: usize = 4 * CHUNK;
/// Those of the output are so many that several cores fold their shadows.
const WINDOWS: [usize; 2] = [CHUNK, CHUNK / 32];

struct Memory([Vec<u8>; 2]);

// SAFETY: the vectors outlive each step, and never grow.
unsafe impl Host for Memory {
    fn open(&mut self, address: u64) -> Result<Window, Stray> {
        self.peek(address).ok_or(Stray {
            kind: Kind::OutOfBounds,
            allocation: 0,
            fatal: address % SPACING > 2 * SIZE as u64,
        })
    }

    fn peek(&mut self, address: u64) -> Option<Window> {
        let (number, all) = self.extent(address)?;
        let size = WINDOWS[number as usize];
        let start = (address - all.start) as usize / size * size;
        let (key, bytes) = ((number, start as u64), self.0[number as usize].as_mut_ptr().wrapping_add(start));
        Some(Window { key, address: all.start + key.1, size, bytes, writable: true, unwritten: None })
    }

    fn extent(&mut self, address: u64) -> Option<(u64, Range<u64>)> {
        let start = address / SPACING * SPACING;
        ((1..3).contains(&(start / SPACING)) && address - start < SIZE as u64)
            .then(|| (start / SPACING - 1, start..start + SIZE as u64))
    }

    fn describe(&self, address: u64, size: u64, _: Option<u64>) -> Place {
        Place { name: format!("{size} bytes at {address:#x}"), notes: Vec::new() }
    }

    fn print(&mut self, _: Stream, _: &[u8]) {}

    fn allocate(&mut self, _: u64) -> u64 {
        0
    }

    fn free(&mut self, _: u64) -> Result<(), Stray> {
        Ok(())
    }
}

/// All that can be seen of a launch.
#[derive(PartialEq)]
struct Outcome {
    bytes: [Vec<u8>; 2],
    findings: String,
    /// Of each window, the bytes that were read, written, strongly read and strongly written.
    touched: Vec<(Key, [Bitmap; 4])>,
    /// The blocks that had ended after each slice.
    slices: Vec<u64>,
}

/// Thread `i` has word `i` of the input in `v`, and the address of word `i` of the output in `own`.
fn run(body: &str, blocks: u32, rounds: u32, cores: usize) -> (Outcome, usize) {
    let text = format!(
        ".version 8.0 .target sm_80 .address_size 64 .entry main(.param .u64 first, .param .u64 second) {{
        .reg .b32 t, n, i, v, w, s; .reg .b64 in, out, own, c, d; .reg .pred p; .reg .f32 f; .shared .b32 tile[65]; .local .b32 junk;
        ld.param.u64 in, [first]; ld.param.u64 out, [second]; mov.u32 t, %tid.x; mov.u32 n, %ctaid.x; mad.lo.u32 i, n, 64, t;
        mad.wide.u32 c, i, 4, in; ld.global.u32 v, [c]; mad.wide.u32 own, i, 4, out; mov.u32 s, tile; mad.lo.u32 s, t, 4, s;
        mov.u32 w, 0; WORK: add.u32 w, w, 1; setp.lt.u32 p, w, {rounds}; @p bra WORK; {body} }}"
    );
    let code = Code::new(&Arc::new(crate::ptx::load(text.as_bytes()).unwrap()), 0).unwrap();
    let parameters = [SPACING, 2 * SPACING].map(u64::to_le_bytes).concat();
    let config = Config { parameters, cores: Some(cores), ..Config::new([blocks, 1, 1], [64, 1, 1]) };
    let bytes =
        [3, 5].map(|seed| (0..SIZE as u32).map(|at| (at.wrapping_mul(2654435761) >> (8 + seed)) as u8).collect());
    let (mut launch, mut memory, mut slices) =
        (Launch::new(Arc::new(code), config).unwrap(), Memory(bytes), Vec::new());
    while launch.step(&mut memory, 1 << 12) == Progress::Busy {
        slices.push(launch.progress().0);
    }
    let (applied, ending) = (launch.applied, launch.finish());
    let mut touched = Vec::new();
    for it in ending.touched {
        let mut bitmaps = [it.read, it.written, it.strongly_read, it.strongly_written];
        bitmaps.iter_mut().for_each(|bitmap| bitmap.resize(it.size / 32, 0));
        for (bitmap, run) in bitmaps.iter_mut().zip(it.runs) {
            run.for_each(|byte| bitmap[byte / 32] |= 1 << (byte % 32));
        }
        touched.extend(bitmaps.iter().flatten().any(|&word| word != 0).then_some((it.key, bitmaps)));
    }
    touched.sort();
    let findings = format!("{:?} {:?} {:?}", ending.fault, ending.reports, ending.unwritten_stores);
    (Outcome { bytes: memory.0, findings, touched, slices }, applied)
}

const STORE: &str = "st.global.u32 [own], v;";

#[test]
fn a_launch_gives_the_same_on_any_number_of_cores() {
    // Each with what its findings hold, and whether any of its batches can run ahead.
    let bodies = [
        (STORE.into(), "None [] []", true),
        (format!("ld.global.u32 w, [own]; add.u32 v, v, w; {STORE}"), "None [] []", true),
        ("cvt.rn.f32.u32 f, v; red.global.add.f32 [out], f;".into(), "None [] []", true),
        ("mul.lo.u32 w, i, 40503; and.b32 w, w, 65535; mad.wide.u32 c, w, 4, in; ld.global.u32 v, [c]; mad.wide.u32 c, w, 4, out; st.global.u8 [c], v;".into(), "None [] []", true),
        (format!("{STORE} bar.sync 0; xor.b64 c, own, 128; st.global.u32 [c], i;"), "None [] []", true),
        (format!("{STORE} bar.warp.sync -1; xor.b64 c, own, 4; st.global.u32 [c], i;"), "None [] []", true),
        (format!("{STORE} ld.global.u32 w, [own]; add.u32 v, w, 1; {STORE}"), "None [] []", false),
        (format!("{STORE} xor.b64 c, own, 128; st.global.u32 [c], i;"), "with no barrier", true),
        (format!("ld.global.u32 w, [own + 256]; add.u32 v, v, w; {STORE}"), "with no fence", true),
        // A batch has some 40 blocks, so most of these read what the batch before has yet to write.
        (format!("rem.u32 w, n, 100; setp.eq.u32 p, w, 99; @p ld.global.u32 v, [own + -12800]; {STORE}"), "of block 49", true),
        (format!("st.shared.u32 [s], v; setp.ne.u32 p, n, 700; @p bar.sync 0; ld.shared.u32 v, [s + 4]; setp.lt.u32 p, t, 63; @p {STORE}"), "of block 700", true),
        (format!("setp.eq.u32 p, n, 700; @p ld.local.u32 v, [junk]; {STORE}"), "nothing wrote", true),
        (format!("setp.eq.u32 p, i, 45000; @p st.global.u32 [own + 1000000], v; {STORE}"), "IllegalAddress", true),
        (format!("setp.eq.u32 p, n, 700; AGAIN: @p bra AGAIN; {STORE}"), "never ends", true),
    ];
    for (body, findings, can_run_ahead) in bodies {
        let [(alone, _), (ahead, applied), (several, _)] = [1, 0, 3].map(|cores| run(&body, 1000, 60, cores));
        assert!(alone.findings.contains(findings), "{body}\n{}", alone.findings);
        assert_eq!(applied > 0, can_run_ahead, "{body}");
        assert!(alone == ahead && alone == several, "{body}\n{}\n{}", alone.findings, ahead.findings);
    }
}

#[test]
fn the_short_ways_give_what_the_general_way_does() {
    let indices =
        ["i", "t", "n", "v", "-1", "16370", "0x7ffffff0", "0xfffffff0", "0x40000000"].into_iter().flat_map(|start| {
            ["1", "-1", "0", "2", "1031", "0x40000001"].map(|stride| format!("mad.lo.u32 w, t, {stride}, {start};"))
        });
    let scaled = [
        "mul.wide.s32 d, w, 4; add.u64 d, d, 512;",
        "mul.wide.u32 d, w, 4;",
        "mul.wide.u32 d, w, 2;",
        "cvt.s64.s32 d, w; shl.b64 d, d, 3;",
        "mul.wide.s32 d, w, 4; sub.u64 d, d, 0x1ffffffc0;",
        "mul.wide.u32 d, w, 4; add.u64 d, d, -0x3ffffffc0;",
    ];
    let accesses = [
        format!("add.u64 c, in, d; @p ld.global.u32 v, [c]; {STORE}"),
        "add.u64 c, out, d; @p st.global.u32 [c], i;".into(),
        format!(
            "st.shared.u32 [s], i; bar.sync 0; mov.u64 c, tile; add.u64 c, c, d; @p ld.shared.u32 v, [c + -512]; {STORE}"
        ),
    ];
    let mut findings = std::collections::BTreeSet::new();
    for (number, index) in indices.enumerate() {
        for (scaled, access) in scaled.iter().flat_map(|scaled| accesses.iter().map(move |access| (scaled, access))) {
            // A warp that holds an unwritten value takes no short way. A guard hides how an address is made.
            let [short, general] =
                [("", ""), ("ld.local.u32 w, [junk]; setp.lt.u32 p, t, 64;", "@p ")].map(|(junk, guard)| {
                    let (scaled, lanes) = (scaled.replace("; ", &format!("; {guard}")), [64, 64, 45][number % 3]);
                    run(&format!("{junk} {index} {guard}{scaled} setp.lt.u32 p, t, {lanes}; {access}"), 2, 1, 1).0
                });
            let kinds = |it: &Outcome| it.findings.split("kind: ").map(|it| it[..4].to_owned()).collect::<Vec<_>>();
            assert_eq!(kinds(&short), kinds(&general), "{index} {scaled} {access}");
            assert!(short.bytes == general.bytes && short.touched == general.touched, "{index} {scaled} {access}");
            findings.extend(kinds(&short));
        }
    }
    assert!(["None", "Race", "OutO", "Misa"].iter().all(|kind| findings.contains(*kind)), "{findings:?}");
}
