//! Where each element of an array lives in its textures.
//!
//! Elements keep their row-major order and their bytes. A texture row holds `pitch` of them,
//! padded to a whole texel, so element `i` is in row `i / pitch`. Two arrays with one pitch line
//! up, whatever their types and shapes.
//!
//! Rows that do not fit one texture are divided into pages: the layers of array textures where
//! the tier has them, and textures of their own on `Es2`.

mod rect;
mod storage;
mod strips;

pub(crate) use rect::Rect;
pub(crate) use storage::Storage;
pub(crate) use strips::Strip;

use crate::element::ElementType;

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
    /// More than one makes it an array texture.
    pub layers: usize,
}

impl Extent {
    pub fn one_texel(format: Format) -> Self {
        Self { format, width: 1, height: 1, layers: 1 }
    }

    pub fn row_bytes(&self) -> usize {
        self.width * self.format.texel_bytes()
    }

    /// Over all layers.
    pub fn rows(&self) -> usize {
        self.height * self.layers
    }

    pub fn bytes(&self) -> u64 {
        self.row_bytes() as u64 * self.rows() as u64
    }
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

    /// The texels that hold this many elements.
    pub fn texels(self, elements: usize) -> usize {
        elements.div_ceil(self.lanes()) * self.span()
    }
}

/// How an array's rows are divided among pages, and its pages among textures of one size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Paging {
    /// Rows in a page. A power of two if a texture has several layers.
    pub rows: usize,
    /// Pages in a texture.
    pub layers: usize,
    pub textures: usize,
}

/// Some texels of one page.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Page {
    pub texture: usize,
    pub layer: usize,
    /// The array's row that is the page's first.
    pub first_row: usize,
    /// Counted from that row.
    pub rect: Rect,
}

/// The place of every element of one array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub packing: Packing,
    pub len: usize,
    /// Elements in a texture row.
    pub pitch: usize,
    pub paging: Paging,
}

impl Layout {
    pub fn is_paged(&self) -> bool {
        self.paging.layers > 1 || self.paging.textures > 1
    }

    pub fn is_unpadded(&self) -> bool {
        self.pitch.is_multiple_of(self.packing.lanes())
    }

    /// The same, with the layers of each texture taken as one tall page.
    pub fn with_layers_joined(&self) -> Self {
        Self { paging: Paging { rows: self.extent().rows(), layers: 1, ..self.paging }, ..*self }
    }

    /// Every texel, as if the pages were one tall texture.
    pub fn whole(&self) -> Rect {
        Rect {
            x: 0,
            y: 0,
            width: self.packing.texels(self.pitch),
            height: self.len.div_ceil(self.pitch).max(1),
        }
    }

    /// Of each texture.
    pub fn extent(&self) -> Extent {
        let Paging { rows: height, layers, .. } = self.paging;
        Extent { format: self.packing.format, width: self.packing.texels(self.pitch), height, layers }
    }

    /// Divides part of [`Self::whole`] among the pages that hold it.
    pub fn pages_under(&self, rect: Rect) -> impl Iterator<Item = Page> + use<> {
        let (Paging { rows, layers, .. }, end) = (self.paging, rect.y + rect.height);
        (rect.y / rows..end.div_ceil(rows)).map(move |page| {
            let first_row = page * rows;
            let y = rect.y.saturating_sub(first_row);
            let rect = Rect { y, height: rows.min(end - first_row) - y, ..rect };
            Page { texture: page / layers, layer: page % layers, first_row, rect }
        })
    }

    /// The bytes of the elements in one texture row, without padding.
    pub fn pitch_bytes(&self) -> usize {
        self.pitch * self.packing.element.bytes()
    }

    pub fn bytes(&self) -> usize {
        self.len * self.packing.element.bytes()
    }
}
