//! The geometry of rectangular copies and of images.

/// Where a box of bytes lies in a buffer or a slice.
///
/// ```
/// # use drygpu_spec::Rect;
/// // From byte 2 of row 1, in rows of 16 bytes.
/// let rect = Rect { origin: [2, 1, 0], row_pitch: 16, ..Rect::default() };
/// # assert_eq!(rect.slice_pitch, 0);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    /// The first byte, row and slice.
    pub origin: [usize; 3],
    /// Bytes from one row to the next. Zero means the region's width.
    pub row_pitch: usize,
    /// Bytes from one slice to the next. Zero means the region's height times the row pitch.
    pub slice_pitch: usize,
}

/// The layout of one pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImageFormat {
    /// Four 8-bit unsigned integers.
    Rgba8Uint,
    /// Four 16-bit unsigned integers.
    Rgba16Uint,
    /// Four 32-bit floats.
    Rgba32Float,
}

impl ImageFormat {
    /// Bytes per pixel.
    pub const fn pixel_size(self) -> usize {
        match self {
            Self::Rgba8Uint => 4,
            Self::Rgba16Uint => 8,
            Self::Rgba32Float => 16,
        }
    }
}

/// The size of an image in pixels.
///
/// ```
/// # use drygpu_spec::ImageShape;
/// assert_eq!(ImageShape::D2([640, 480]).extent(), [640, 480, 1]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImageShape {
    /// A width.
    D1(usize),
    /// A width and a height.
    D2([usize; 2]),
    /// A width, a height and a depth.
    D3([usize; 3]),
}

impl ImageShape {
    /// Width, height and depth, with 1 for each unused dimension.
    pub const fn extent(self) -> [usize; 3] {
        match self {
            Self::D1(width) => [width, 1, 1],
            Self::D2([width, height]) => [width, height, 1],
            Self::D3(extent) => extent,
        }
    }

    /// 1, 2 or 3.
    pub const fn dimensions(self) -> usize {
        match self {
            Self::D1(_) => 1,
            Self::D2(_) => 2,
            Self::D3(_) => 3,
        }
    }
}
