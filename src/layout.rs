//! Where each element of an array lives in its texture.
//!
//! Elements keep their row-major order and their bytes. A texture row holds `pitch` of them,
//! padded to a whole texel, so element `i` is in row `i / pitch`. Two arrays with one pitch line
//! up, whatever their types and shapes.

use crate::element::{Component, ElementType};
use crate::error::{Error, Result};
use crate::shape::Shape;
use crate::tier::Tier;

/// The most elements that share a texel.
pub(crate) const MAX_LANES: usize = 4;

/// A texture's internal format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Format {
    Rgba8,
    Rgba16ui,
    Rgba32ui,
    Rgba32f,
}

impl Format {
    pub fn texel_bytes(self) -> usize {
        match self {
            Self::Rgba8 => 4,
            Self::Rgba16ui => 8,
            Self::Rgba32ui | Self::Rgba32f => 16,
        }
    }
}

/// The size and format of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Extent {
    pub format: Format,
    pub width: usize,
    pub height: usize,
}

impl Extent {
    pub fn row_bytes(&self) -> usize {
        self.width * self.format.texel_bytes()
    }

    pub fn bytes(&self) -> u64 {
        self.row_bytes() as u64 * self.height as u64
    }

    pub fn whole(&self) -> Rect {
        Rect { x: 0, y: 0, width: self.width, height: self.height }
    }
}

/// A rectangle of texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rect {
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub height: usize,
}

/// How one element type is packed into texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Packing {
    pub element: ElementType,
    pub format: Format,
}

impl Packing {
    /// Components in a texel.
    pub fn slots(self) -> usize {
        self.format.texel_bytes() / self.element.component.bytes()
    }

    /// Elements that start in a texel, or 1 where an element spans several.
    pub fn lanes(self) -> usize {
        (self.slots() / self.element.width).max(1)
    }

    /// Texels that an element spans, or 1 where several share one.
    pub fn span(self) -> usize {
        (self.element.width / self.slots()).max(1)
    }
}

/// The place of every element of one array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub packing: Packing,
    pub len: usize,
    /// Elements in a texture row.
    pub pitch: usize,
}

impl Layout {
    pub fn rows(&self) -> usize {
        self.len.div_ceil(self.pitch)
    }

    pub fn extent(&self) -> Extent {
        let width = self.pitch.div_ceil(self.packing.lanes()) * self.packing.span();
        Extent { format: self.packing.format, width, height: self.rows().max(1) }
    }

    /// The bytes of the elements in one texture row, without padding.
    pub fn pitch_bytes(&self) -> usize {
        self.pitch * self.packing.element.bytes()
    }

    pub fn bytes(&self) -> usize {
        self.len * self.packing.element.bytes()
    }
}

/// What a device allows of its textures. Chooses layouts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Storage {
    pub tier: Tier,
    pub max_side: usize,
    pub renders_floats: bool,
}

impl Storage {
    /// Shorter rows would be mostly padding.
    const MIN_PITCH: usize = 16;
    /// Shorter rows leave part of each work group idle, which matters in an array past `SMALL_LEN`.
    const MIN_LARGE_PITCH: usize = 96;
    const SMALL_LEN: usize = 1 << 14;
    /// GPUs work on blocks of texels, so flatter textures would leave most of a block idle.
    const MIN_ROWS: usize = 8;

    pub fn packing(&self, element: ElementType) -> Packing {
        // Integer formats are renderable on every ES 3.0 device and carry any bits unchanged.
        // `[f32; 4]` is the exception, since users' own fragment shaders sample it.
        let is_float_texel = element == ElementType::new(Component::F32, 4) && self.renders_floats;
        let format = match element.component.bytes() {
            _ if self.tier == Tier::Es2 => Format::Rgba8,
            1 => Format::Rgba8,
            2 => Format::Rgba16ui,
            _ if is_float_texel => Format::Rgba32f,
            _ => Format::Rgba32ui,
        };
        Packing { element, format }
    }

    /// The layout with this pitch, if it fits a texture.
    pub fn with_pitch(&self, element: ElementType, len: usize, pitch: usize) -> Option<Layout> {
        let layout = Layout { packing: self.packing(element), len, pitch };
        let extent = layout.extent();
        (extent.width <= self.max_side && extent.height <= self.max_side).then_some(layout)
    }

    /// The best layout for `shape`: its rows on texture rows if they suit, else wrapped.
    pub fn layout(&self, element: ElementType, shape: &Shape) -> Result<Layout> {
        let len = shape.count();
        let shortest = if len > Self::SMALL_LEN { Self::MIN_LARGE_PITCH } else { Self::MIN_PITCH };
        let row = (1..shape.rank())
            .rev()
            .map(|axis| shape[axis..].iter().product::<usize>())
            .find(|&row| row >= shortest && len / row <= self.max_side)
            .filter(|&row| len / row >= Self::MIN_ROWS);
        row.and_then(|row| self.with_pitch(element, len, row)).map_or_else(|| self.wrapped(element, len), Ok)
    }

    /// A nearly square layout whose pitch is a power of two where possible, so that shaders find
    /// an element's row with a shift.
    pub fn wrapped(&self, element: ElementType, len: usize) -> Result<Layout> {
        let packing = self.packing(element);
        let widest = self.max_side * packing.lanes() / packing.span() / MAX_LANES * MAX_LANES;
        let square = (2 * len.isqrt()).max(len.div_ceil(self.max_side)).max(Self::MIN_PITCH);
        [square.next_power_of_two().min(1 << widest.ilog2()), widest]
            .into_iter()
            .find_map(|pitch| self.with_pitch(element, len, pitch))
            .ok_or_else(|| {
                Error::Limit(format!(
                    "{len} {element} elements do not fit a texture of {side} x {side} texels; \
                     the limit on tier {tier} is {most}",
                    side = self.max_side,
                    tier = self.tier,
                    most = widest * self.max_side,
                ))
            })
    }
}
