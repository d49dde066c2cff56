//! The pieces in which an array is copied between its pages and plain bytes.

use std::ops::Range;

use super::{Layout, Page, Rect};

/// Some rows of a page, and the bytes of the array that they hold.
pub(crate) struct Strip {
    pub page: Page,
    pub bytes: Range<usize>,
    /// The bytes in each row of texels, if that is more than the array's.
    pub padded_row: Option<usize>,
}

impl Strip {
    /// The array's bytes in each row.
    pub fn row(&self) -> usize {
        self.bytes.len() / self.page.rect.height
    }

    pub fn texel_row(&self) -> usize {
        self.padded_row.unwrap_or_else(|| self.row())
    }
}

impl Layout {
    /// Covers an array with strips of up to `most_bytes` of texels, or of one row.
    pub fn strips(self, most_bytes: usize) -> impl Iterator<Item = Strip> {
        let (extent, pitch_bytes) = (self.extent(), self.pitch_bytes());
        let (full_rows, texel_bytes) = (self.len / self.pitch, extent.format.texel_bytes());
        let height = (most_bytes / extent.row_bytes()).clamp(1, extent.height);
        let rows = move |y: usize, count: usize, row_bytes: usize| {
            let width = row_bytes.div_ceil(texel_bytes);
            let strip = move |page: Page| {
                let start = (page.first_row + page.rect.y) * pitch_bytes;
                let padded_row = Some(width * texel_bytes).filter(|&padded| padded != row_bytes);
                Strip { page, bytes: start..start + page.rect.height * row_bytes, padded_row }
            };
            let pages =
                self.pages_under(Rect { x: 0, y, width, height: count }).filter(move |_| count * width > 0);
            pages.flat_map(move |page| {
                page.rect.grid([width, height]).map(move |rect| strip(Page { rect, ..page }))
            })
        };
        rows(0, full_rows, pitch_bytes).chain(rows(full_rows, 1, self.bytes() - full_rows * pitch_bytes))
    }
}
