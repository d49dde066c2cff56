//! Choosing an array's layout.

use super::{Format, Layout, MAX_LANES, Packing, Paging};
use crate::element::{Component, ElementType};
use crate::shape::Shape;
use crate::tier::Tier;

/// What a device allows of its textures.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Storage {
    pub tier: Tier,
    pub max_side: usize,
    /// The most pages in one texture; 1 where there are no array textures.
    pub max_layers: usize,
    /// The most texels in one texture, over all its layers.
    pub max_texels: u64,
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
    /// With at least this many layers, the unused end of the last one wastes little.
    const MIN_LAYERS: usize = 16;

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

    /// The layout with this pitch, if its rows fit a texture's. It may have many pages.
    pub fn with_pitch(&self, element: ElementType, len: usize, pitch: usize) -> Option<Layout> {
        let packing = self.packing(element);
        let width = packing.texels(pitch);
        let paging = || self.paging(width, len.div_ceil(pitch).max(1));
        (width <= self.max_side).then(|| Layout { packing, len, pitch, paging: paging() })
    }

    /// The layout with this pitch, if that is one page.
    pub fn in_one_page(&self, element: ElementType, len: usize, pitch: usize) -> Option<Layout> {
        self.with_pitch(element, len, pitch).filter(|layout| !layout.is_paged())
    }

    /// The layout with this pitch, unless another would need far fewer textures. Each texture that
    /// is read at random takes a texture unit.
    pub fn compact_with_pitch(&self, element: ElementType, len: usize, pitch: usize) -> Option<Layout> {
        let is_compact =
            |textures: usize| textures == 1 || 3 * textures <= 4 * self.wrapped(element, len).paging.textures;
        self.with_pitch(element, len, pitch).filter(|layout| is_compact(layout.paging.textures))
    }

    /// The best layout for `shape`: one page if possible, and its rows on texture rows if they suit.
    pub fn layout(&self, element: ElementType, shape: &Shape) -> Layout {
        let len = shape.count();
        let shortest = if len > Self::SMALL_LEN { Self::MIN_LARGE_PITCH } else { Self::MIN_PITCH };
        let rows = (1..shape.rank()).rev().map(|axis| shape[axis..].iter().product::<usize>());
        let mut rows = rows.filter(|&row| row >= shortest && len / row >= Self::MIN_ROWS);
        if let Some(layout) = rows.clone().find_map(|row| self.in_one_page(element, len, row)) {
            return layout;
        }
        let wrapped = self.wrapped(element, len);
        let by_rows =
            wrapped.is_paged().then(|| rows.find_map(|row| self.compact_with_pitch(element, len, row)));
        by_rows.flatten().unwrap_or(wrapped)
    }

    /// The best layout whose rows are whole texels, so that its bytes are the array's.
    pub fn unpadded(&self, element: ElementType, shape: &Shape) -> Layout {
        Some(self.layout(element, shape))
            .filter(Layout::is_unpadded)
            .unwrap_or_else(|| self.wrapped(element, shape.count()))
    }

    /// A nearly square layout whose pitch is a power of two where possible, so that shaders find
    /// an element's row with a shift.
    fn wrapped(&self, element: ElementType, len: usize) -> Layout {
        let packing = self.packing(element);
        let widest = self.max_side * packing.lanes() / packing.span() / MAX_LANES * MAX_LANES;
        let square = (2 * len.isqrt()).max(len.div_ceil(self.max_side)).max(Self::MIN_PITCH);
        (self.in_one_page(element, len, square.next_power_of_two().min(1 << widest.ilog2())))
            .or_else(|| self.with_pitch(element, len, widest))
            .expect("the widest rows fit a texture")
    }

    /// Nothing here depends on the format, so that arrays with one geometry have the same pages.
    fn paging(&self, width: usize, rows: usize) -> Paging {
        let most_rows = usize::try_from(self.max_texels / width as u64).unwrap_or(usize::MAX);
        let tallest = self.max_side.min(most_rows);
        if rows <= tallest {
            return Paging { rows, layers: 1, textures: 1 };
        }
        if self.max_layers == 1 {
            let textures = rows.div_ceil(tallest);
            return Paging { rows: rows.div_ceil(textures), layers: 1, textures };
        }
        // Shaders find a layer with a shift, and no block of a dispatch may straddle two.
        let page_rows = (1 << (rows / Self::MIN_LAYERS).max(Self::MIN_ROWS).ilog2())
            .max(rows.div_ceil(self.max_layers).next_power_of_two())
            .min(1 << tallest.ilog2());
        let pages = rows.div_ceil(page_rows);
        let textures = pages.div_ceil(self.max_layers.min(most_rows / page_rows));
        Paging { rows: page_rows, layers: pages.div_ceil(textures), textures }
    }
}
