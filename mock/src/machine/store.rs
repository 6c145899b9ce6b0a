//! The bytes of one device allocation. Only those that are written cost memory.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::Area;
use super::backing::{Bytes, indices};
use super::bitmap::{Bitmap, CHUNK, chunks, within};
use super::spans::Spans;

/// What a byte that nothing wrote reads as. Fresh hardware often gives zeros, which hides the bug.
pub(super) const POISON: u8 = 0xa5;
/// Fills up to this size are written out.
const SMALL: u64 = 64 << 10;
/// Rows that are no further apart share pages, so their chunks are written out whole.
const CLOSE: u64 = 4096;

#[derive(Clone, Debug, PartialEq, Eq)]
enum Content {
    Bytes,
    /// The byte at offset `i` of the store is `pattern[i % pattern.len()]`.
    Pattern(Arc<[u8]>),
}

/// Sparse bytes. A gap in `contents` has never been written.
#[derive(Debug, Default)]
pub(super) struct Store {
    size: u64,
    bytes: Bytes,
    contents: Spans<Content>,
    /// By chunk, the bytes that are there for programs to use, and that nothing has written either.
    holes: BTreeMap<u64, Bitmap>,
}

/// Fills `out` with `pattern`, starting `phase` bytes into it.
pub(super) fn tile(out: &mut [u8], pattern: &[u8], phase: u64) {
    if let [byte] = pattern {
        return out.fill(*byte);
    }
    let mut done = pattern.len().min(out.len());
    let rotated = pattern.iter().cycle().skip((phase % pattern.len() as u64) as usize);
    out[..done].iter_mut().zip(rotated).for_each(|(to, from)| *to = *from);
    while done < out.len() {
        let step = done.min(out.len() - done);
        out.copy_within(..step, done);
        done += step;
    }
}

impl Store {
    pub(super) fn new(size: u64) -> Self {
        Self { size, ..Self::default() }
    }

    /// Marks `range` as written, and gives `set` each part of it with the number of bytes before that. It is not empty.
    #[inline(always)]
    pub(super) fn overwrite(&mut self, range: Range<u64>, set: impl FnMut(u64, &mut [u8])) {
        self.close_holes(&range);
        self.contents.insert(range.clone(), Content::Bytes);
        self.bytes.write(self.size, range, set);
    }

    /// Makes ready for all of `area` to be written, so that many rows cost no record each.
    #[inline]
    pub(super) fn expect_rows(&mut self, area: Area) {
        if area.has_many_rows() && area.row_pitch <= CLOSE {
            self.mark_rows(area);
        }
    }

    #[inline(never)]
    fn mark_rows(&mut self, area: Area) {
        let mut rows =
            area.runs().flat_map(|row| chunks(&row).map(move |chunk| (chunk, within(chunk, &row)))).peekable();
        while let Some(&(chunk, _)) = rows.peek() {
            let mut words = vec![0; CHUNK as usize / 64];
            while let Some((_, row)) = rows.next_if(|(next, _)| *next == chunk) {
                let bytes = Bitmap::run(row.clone());
                indices(&(row.start / 64..row.end.div_ceil(64))).for_each(|at| words[at] |= bytes.word(at));
            }
            let written = Bitmap::from_words(&words);
            self.flatten(chunk);
            self.set_written(chunk, &written, &written);
        }
    }

    /// Repeats `pattern` over `range`, starting `phase` bytes into it.
    pub(super) fn fill(&mut self, range: Range<u64>, pattern: &[u8], phase: u64) {
        if range.end - range.start <= SMALL {
            return self.overwrite(range, |done, part| tile(part, pattern, phase + done));
        }
        let length = pattern.len() as u64;
        let mut from_zero = vec![0; pattern.len()];
        tile(&mut from_zero, pattern, phase % length + length - range.start % length);
        self.close_holes(&range);
        self.contents.insert(range, Content::Pattern(from_zero.into()));
    }

    /// The runs of bytes that something has written.
    pub(super) fn written(&self) -> impl Iterator<Item = Range<u64>> {
        self.contents.overlapping(0..self.size).map(|(run, _)| run)
    }

    /// Copies out the bytes from `offset` on, and gives the first run of them that nothing wrote.
    pub(super) fn read(&self, offset: u64, out: &mut [u8]) -> Option<Range<u64>> {
        let end = offset + out.len() as u64;
        let inside = |part: &Range<u64>| indices(&(part.start - offset..part.end - offset));
        let (mut done, mut unwritten) = (offset, None);
        for (part, content) in self.contents.overlapping(offset..end).chain([(end..end, &Content::Bytes)]) {
            if done < part.start {
                out[inside(&(done..part.start))].fill(POISON);
                unwritten.get_or_insert(done..part.start);
            }
            match content {
                _ if part.is_empty() => {}
                Content::Bytes => self.bytes.read(part.start, &mut out[inside(&part)]),
                Content::Pattern(pattern) => tile(&mut out[inside(&part)], pattern, part.start),
            }
            done = part.end;
        }
        if self.holes.is_empty() { unwritten } else { self.first_hole(offset..end, unwritten) }
    }

    /// Copies `range` of `source` to `offset`. Bytes that nothing wrote stay so.
    pub(super) fn copy_from(&mut self, offset: u64, source: &Self, range: Range<u64>) {
        let here = |part: &Range<u64>| offset + (part.start - range.start)..offset + (part.end - range.start);
        let (mut done, end) = (range.start, range.end);
        for (part, content) in source.contents.overlapping(range.clone()).chain([(end..end, &Content::Bytes)]) {
            if done < part.start {
                self.contents.remove(here(&(done..part.start)));
            }
            match content {
                _ if part.is_empty() => {}
                Content::Bytes => self.overwrite(here(&part), |done, to| source.bytes.read(part.start + done, to)),
                Content::Pattern(pattern) => self.fill(here(&part), pattern, part.start),
            }
            done = part.end;
        }
        if !source.holes.is_empty() {
            self.copy_holes(offset, source, range);
        }
    }

    /// Copies `range` of this store to `offset`, as if through a temporary.
    pub(super) fn copy_within(&mut self, offset: u64, range: Range<u64>) {
        let size = range.end - range.start;
        if let Bytes::Whole(bytes) = &mut self.bytes
            && self.holes.is_empty()
            && self.contents.overlapping(range.clone()).next() == Some((range.clone(), &Content::Bytes))
        {
            self.contents.insert(offset..offset + size, Content::Bytes);
            return bytes.copy_within(indices(&range), offset as usize);
        }
        let mut temporary = Self::new(size);
        temporary.copy_from(0, self, range);
        self.copy_from(offset, &temporary, 0..size);
    }
}

/// Chunks for programs. Their accesses are often strided, so what they leave unwritten is kept as bitmaps.
impl Store {
    /// Writes a chunk's patterns and gaps out, and gives its first byte and those that nothing has written.
    pub(super) fn flatten(&mut self, chunk: u64) -> (*mut u8, Bitmap) {
        let range = chunk * CHUNK..self.size.min((chunk + 1) * CHUNK);
        let parts = self.contents.overlapping(range.clone()).map(|(part, content)| (part, content.clone()));
        let parts: Vec<_> = parts.chain([(range.end..range.end, Content::Bytes)]).collect();
        let (mut first, mut gaps) = (std::ptr::null_mut(), Bitmap::default());
        self.contents.insert(range.clone(), Content::Bytes);
        self.bytes.write(self.size, range, |_, bytes| {
            let mut done = 0;
            for (part, content) in &parts {
                let local = within(chunk, part);
                bytes[indices(&(done..local.start))].fill(POISON);
                gaps.add(&Bitmap::run(done..local.start));
                if let Content::Pattern(pattern) = content {
                    tile(&mut bytes[indices(&local)], pattern, part.start);
                }
                done = local.end;
            }
            first = bytes.as_mut_ptr();
        });
        self.set_written(chunk, &gaps, &Bitmap::default());
        (first, self.holes.get(&chunk).cloned().unwrap_or_default())
    }

    /// In a flat chunk, the bytes in `initialized` are written from now on, and the others of `bytes` are not.
    pub(super) fn set_written(&mut self, chunk: u64, bytes: &Bitmap, initialized: &Bitmap) {
        let (mut holes, mut opened) = (self.holes.remove(&chunk).unwrap_or_default(), bytes.clone());
        opened.remove(initialized);
        holes.remove(initialized);
        holes.add(&opened);
        if !holes.is_empty() {
            self.holes.insert(chunk, holes);
        }
    }

    #[inline(always)]
    fn close_holes(&mut self, range: &Range<u64>) {
        if !self.holes.is_empty() {
            self.remove_holes(range);
        }
    }

    #[inline(never)]
    fn remove_holes(&mut self, range: &Range<u64>) {
        let close = |&chunk: &u64, holes: &mut Bitmap| {
            holes.remove(&Bitmap::run(within(chunk, range)));
            holes.is_empty()
        };
        self.holes.extract_if(chunks(range), close).for_each(drop);
    }

    /// The first run of holes in `range`, or `gap` if that comes sooner.
    #[inline(never)]
    fn first_hole(&self, range: Range<u64>, gap: Option<Range<u64>>) -> Option<Range<u64>> {
        let hole = self.holes.range(chunks(&range)).find_map(|(&chunk, holes)| {
            let Range { start, end } = holes.first_shared(&Bitmap::run(within(chunk, &range)))?;
            Some(chunk * CHUNK + start..chunk * CHUNK + end)
        });
        hole.into_iter().chain(gap).min_by_key(|run| run.start)
    }

    #[inline(never)]
    fn copy_holes(&mut self, offset: u64, source: &Self, range: Range<u64>) {
        for (&chunk, holes) in source.holes.range(chunks(&range)) {
            let part = within(chunk, &range);
            let start = offset + (chunk * CHUNK + part.start - range.start);
            let target = start..start + (part.end - part.start);
            for into in chunks(&target) {
                let there = within(into, &target);
                let from = part.start + (into * CHUNK + there.start - start);
                self.set_written(
                    into,
                    &holes.moved(from..from + (there.end - there.start), there.start),
                    &Bitmap::default(),
                );
            }
        }
    }
}
