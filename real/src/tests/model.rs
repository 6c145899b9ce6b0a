//! Random, well-ordered programs, compared with plain byte arrays.

use drygpu_spec::{Adapter, Arg, ImageFormat, ImageShape, MapFlags, MemoryFlags, Ptr, Queue, Rect, Result};
use proptest::prelude::{Rng, RngExt};
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::{Rig, fake, order};
use crate::cuda::{CudaAdapter, Driver, Options};
use crate::geometry::{Layout, Region, moves_bytes, volume};

pub(super) fn add(bytes: &mut [u8], value: u32) {
    for word in bytes.as_chunks_mut().0 {
        *word = u32::from_le_bytes(*word).wrapping_add(value).to_le_bytes();
    }
}

fn gather(bytes: &[u8], layout: Layout, region: Region) -> Vec<u8> {
    layout.ranges(region).flat_map(|row| bytes[row].to_vec()).collect()
}

fn scatter(bytes: &mut [u8], layout: Layout, region: Region, data: &[u8]) {
    layout.ranges(region).flatten().zip(data.iter().cycle()).for_each(|(at, byte)| bytes[at] = *byte);
}

/// Draws the commands of one program, each on any queue but after the one before.
pub(super) struct Program<'a> {
    gpu: &'a mut dyn Adapter,
    rig: Rig,
    last: Queue,
    rng: TestRng,
}

impl<'a> Program<'a> {
    pub(super) fn run(gpu: &'a mut dyn Adapter, seed: u8, steps: usize) -> Result<()> {
        let rig = Rig::new(gpu)?;
        let rng = TestRng::from_seed(RngAlgorithm::XorShift, &[seed; 16]);
        let mut program = Self { gpu, last: rig.queues[0], rig, rng };
        program.buffers(steps)?;
        program.images(steps)?;
        program.pointers(steps)?;
        program.rig.queues.iter().try_for_each(|&queue| program.gpu.queue_release(queue))?;
        program.gpu.context_release(program.rig.context)
    }

    fn below(&mut self, limit: usize) -> usize {
        self.rng.random_range(0..limit)
    }

    fn bytes(&mut self, size: usize) -> Vec<u8> {
        let mut bytes = vec![0; size];
        self.rng.fill_bytes(&mut bytes);
        bytes
    }

    fn queue(&mut self, device: Option<usize>) -> Result<Queue> {
        let index = device.unwrap_or_else(|| self.below(self.rig.queues.len()));
        let earlier = std::mem::replace(&mut self.last, self.rig.queues[index]);
        order(self.gpu, earlier, self.last).map(|()| self.last)
    }

    /// A region, often the whole, and two origins for it.
    fn boxes(&mut self, extent: Region) -> (Region, [[usize; 3]; 2]) {
        let region = if self.below(4) == 0 { extent } else { extent.map(|size| 1 + self.below(size)) };
        (region, [(); 2].map(|()| [0, 1, 2].map(|axis| self.below(extent[axis] - region[axis] + 1))))
    }

    fn buffers(&mut self, steps: usize) -> Result<()> {
        const EXTENT: Region = [12, 5, 3];
        let size = volume(EXTENT);
        let mut models = [self.bytes(size), vec![0; size]];
        let buffers = [
            self.gpu.buffer_create(self.rig.context, MemoryFlags::COPY_DATA, size, Some(&models[0]))?,
            self.gpu.buffer_create(self.rig.context, MemoryFlags::empty(), size, None)?,
        ];
        for _ in 0..steps {
            let (queue, a, (region, origins)) = (self.queue(None)?, self.below(2), self.boxes(EXTENT));
            let [here, there] = origins.map(|origin| Rect { origin, row_pitch: 12, slice_pitch: 60 });
            let [to, from] = [here, there].map(|rect| Layout::of_rect(rect, region, size).unwrap());
            let (mut data, start) = (self.bytes(volume(region)), to.start / 4 * 4);
            match self.below(6) {
                0 => {
                    self.gpu.buffer_write_rect(queue, buffers[a], here, &data, Rect::default(), region)?;
                    scatter(&mut models[a], to, region, &data);
                }
                1 => {
                    self.gpu.buffer_read_rect(queue, buffers[a], here, &mut data, Rect::default(), region)?;
                    assert_eq!(data, gather(&models[a], to, region));
                }
                2 => {
                    self.gpu.buffer_copy_rect(queue, buffers[a], here, buffers[1 - a], there, region)?;
                    let data = gather(&models[1 - a], from, region);
                    scatter(&mut models[a], to, region, &data);
                }
                3 => {
                    let part = self.gpu.buffer_partition(buffers[a], MemoryFlags::empty(), start, size - start)?;
                    self.gpu.kernel_launch(queue, "add", (size - start) / 4, &[Arg::Buffer(part), Arg::U32(999)])?;
                    self.gpu.buffer_release(part)?;
                    add(&mut models[a][start..], 999);
                }
                4 => {
                    let ptr = self.gpu.buffer_map(queue, buffers[a], MapFlags::WRITE, start, size - start)?;
                    self.gpu.host_write(ptr + 1, &data[..1])?;
                    let queue = self.queue(None)?;
                    self.gpu.buffer_unmap(queue, buffers[a], ptr)?;
                    models[a][start + 1] = data[0];
                }
                _ => {
                    let pattern = self.bytes(4);
                    self.gpu.buffer_fill(queue, buffers[a], start, &pattern, size - start)?;
                    scatter(&mut models[a], Layout::rows(start, 0), [size - start, 1, 1], &pattern);
                }
            }
        }
        for (buffer, model) in buffers.into_iter().zip(models) {
            let (queue, mut data) = (self.queue(None)?, vec![0; size]);
            self.gpu.buffer_read(queue, buffer, 0, &mut data)?;
            assert_eq!(data, model);
            self.gpu.buffer_release(buffer)?;
        }
        Ok(())
    }

    fn images(&mut self, steps: usize) -> Result<()> {
        let shapes = [ImageShape::D1(9), ImageShape::D2([7, 5]), ImageShape::D3([5, 4, 3]), ImageShape::D3([3, 1, 2])];
        let formats = [ImageFormat::Rgba8Uint, ImageFormat::Rgba16Uint, ImageFormat::Rgba32Float];
        let (shape, format) = (shapes[self.below(4)], formats[self.below(3)]);
        let in_bytes = |[x, y, z]: [usize; 3]| [x * format.pixel_size(), y, z];
        let whole = Layout::packed(0, in_bytes(shape.extent()));
        let size = volume(in_bytes(shape.extent()));
        let mut models = [self.bytes(size), vec![0; size]];
        let images = [
            self.gpu.image_create(self.rig.context, MemoryFlags::COPY_DATA, format, shape, Some(&models[0]))?,
            self.gpu.image_create(self.rig.context, MemoryFlags::empty(), format, shape, None)?,
        ];
        for _ in 0..steps {
            let (queue, a, (pixels, origins)) = (self.queue(None)?, self.below(2), self.boxes(shape.extent()));
            let [to, from] = origins.map(in_bytes).map(|[x, y, z]| whole.shifted(x + y * whole.row + z * whole.slice));
            let region = in_bytes(pixels);
            let mut data = self.bytes(volume(region));
            match self.below(3) {
                0 => self.gpu.image_write(queue, images[a], origins[0], pixels, &data)?,
                1 => {
                    self.gpu.image_copy(queue, images[a], origins[0], images[1 - a], origins[1], pixels)?;
                    data = gather(&models[1 - a], from, region);
                }
                _ => {
                    self.gpu.image_read(queue, images[a], origins[0], pixels, &mut data)?;
                    assert_eq!(data, gather(&models[a], to, region));
                }
            }
            scatter(&mut models[a], to, region, &data);
        }
        images.into_iter().try_for_each(|image| self.gpu.image_release(image))
    }

    fn pointers(&mut self, steps: usize) -> Result<()> {
        const SIZE: usize = 512;
        let (context, devices) = (self.rig.context, self.rig.devices.clone());
        let mut blocks: Vec<(Ptr, Option<usize>)> = vec![
            (self.gpu.usm_host_alloc(context, SIZE, 0)?, None),
            (self.gpu.usm_shared_alloc(context, devices[0], SIZE, 0)?, None),
        ];
        for (index, &device) in devices.iter().enumerate() {
            blocks.push((self.gpu.usm_device_alloc(context, device, SIZE, 0)?, Some(index)));
        }
        let mut models = Vec::new();
        for &(ptr, _) in &blocks {
            let (queue, data) = (self.queue(None)?, self.bytes(SIZE));
            self.gpu.usm_write(queue, ptr, &data)?;
            models.push(data);
        }
        for _ in 0..steps {
            let [a, b] = [(); 2].map(|()| self.below(blocks.len()));
            let region @ [width, height, _] = [1 + self.below(20), 1 + self.below(8), 1];
            let [to, from] = [(); 2].map(|()| Layout::rows(self.below(200), width + self.below(3) * self.below(9)));
            let (dst, src) = (blocks[a].0 + to.start, blocks[b].0 + from.start);
            let data = match self.below(5) {
                0 => {
                    let size = 1 + self.below(9);
                    let (queue, pattern) = (self.queue(blocks[a].1)?, self.bytes(size));
                    self.gpu.usm_fill(queue, dst, &pattern, size * width)?;
                    scatter(&mut models[a], to, [size * width, 1, 1], &pattern);
                    continue;
                }
                1 => {
                    let (queue, pattern) = (self.queue(blocks[a].1)?, self.bytes(1 << volume(region).trailing_zeros()));
                    self.gpu.usm_fill_2d(queue, dst, to.row, &pattern, width, height)?;
                    pattern
                }
                2 => {
                    let (queue, start) = (self.queue(blocks[a].1)?, to.start / 4 * 4);
                    self.gpu.kernel_launch(queue, "add", width, &[Arg::Ptr(blocks[a].0 + start), Arg::U32(5)])?;
                    add(&mut models[a][start..][..4 * width], 5);
                    continue;
                }
                _ if a == b && moves_bytes(to, from, region).is_err() => continue,
                _ => {
                    let queue = self.queue(None)?;
                    self.gpu.usm_copy_2d(queue, dst, to.row, src, from.row, width, height)?;
                    gather(&models[b], from, region)
                }
            };
            scatter(&mut models[a], to, region, &data);
        }
        for ((ptr, _), model) in blocks.into_iter().zip(models) {
            let (queue, mut data) = (self.queue(None)?, vec![0; SIZE]);
            self.gpu.usm_read(queue, ptr, &mut data)?;
            assert_eq!(data, model);
            self.gpu.usm_free(context, ptr)?;
        }
        Ok(())
    }
}

/// Fills that are larger than their seed, in each way that they can be.
fn large_fills(gpu: &mut dyn Adapter) -> Result<()> {
    let rig = Rig::new(gpu)?;
    let (queue, size) = (rig.queues[0], 600_000);
    let ptr = gpu.usm_device_alloc(rig.context, rig.devices[0], size, 0)?;
    for (pattern, width, height) in [(7, 7 * 40_001, 1), (8, 1001, 200), (4, 66_001, 8), (1, 3, 70_000)] {
        let (pattern, rows) = (Vec::from_iter(1..=pattern), Layout::rows(1, width + 2));
        gpu.usm_fill(queue, ptr, &[0], size)?;
        match height {
            1 => gpu.usm_fill(queue, ptr + 1, &pattern, width)?,
            _ => gpu.usm_fill_2d(queue, ptr + 1, rows.row, &pattern, width, height)?,
        }
        let (mut model, mut data) = (vec![0; size], vec![0; size]);
        scatter(&mut model, rows, [width, height, 1], &pattern);
        gpu.usm_read(queue, ptr, &mut data)?;
        assert!(data == model, "{width} x {height} of {pattern:?}");
    }
    Ok(())
}

#[test]
fn programs_match_the_model_on_the_fake() {
    for seed in 1..=60 {
        Program::run(&mut fake::adapter().0, seed, 30).unwrap();
    }
    large_fills(&mut fake::adapter().0).unwrap();
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn programs_match_the_model_on_a_gpu() {
    for options in [Options::default(), Options::default().logical_devices(3)] {
        let mut gpu = CudaAdapter::new(Driver::load().unwrap(), options).unwrap();
        for seed in 1..=60 {
            Program::run(&mut gpu, seed, 30).unwrap();
        }
        large_fills(&mut gpu).unwrap();
    }
}

#[test]
#[ignore = "needs an NVIDIA GPU with 5 GiB free"]
fn pitches_above_the_drivers_limit_work_on_a_gpu() -> Result<()> {
    let mut gpu = CudaAdapter::new(Driver::load()?, Options::default())?;
    let rig = Rig::new(&mut gpu)?;
    let (queue, buffer) = (rig.queues[0], gpu.buffer_create(rig.context, MemoryFlags::empty(), 5 << 30, None)?);
    let far = (1 << 31) + 16;
    for (row_pitch, slice_pitch, region) in [(far, 0, [4, 2, 1]), (4, far, [2, 2, 2]), (4, 1 << 30, [2, 2, 2])] {
        let (rect, mut last) = (Rect { origin: [1, 0, 0], row_pitch, slice_pitch }, [0]);
        gpu.buffer_write_rect(queue, buffer, rect, &[1, 2, 3, 4, 5, 6, 7, 8], Rect::default(), region)?;
        gpu.buffer_read(queue, buffer, slice_pitch + row_pitch + region[0], &mut last)?;
        assert_eq!(last, [8]);
    }
    Ok(())
}

#[test]
fn overlap_is_exact_to_the_byte() {
    let layouts = || (0..9).flat_map(|start| (2..6).map(move |row| Layout::rows(start, row)));
    for (dst, src) in layouts().flat_map(|dst| layouts().map(move |src| (dst, src))) {
        let bytes = |layout: Layout| layout.ranges([2, 3, 1]).flatten();
        let shared = bytes(dst).any(|byte| bytes(src).any(|other| byte == other));
        let expected = if dst == src { Some(false) } else { (!shared).then_some(true) };
        assert_eq!(moves_bytes(dst, src, [2, 3, 1]).ok(), expected, "{dst:?} {src:?}");
    }
}
