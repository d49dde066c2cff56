//! Moving an array's elements between the host and its textures.

use std::rc::Rc;

use super::array::Contents;
use super::{Array, Device};
use crate::element::ElementType;
use crate::error::Result;
use crate::layout::{Layout, Page, Rect};
use crate::shape::Shape;

/// The most bytes that are repacked at a time; few enough to stay in the CPU's cache.
const STRIP_BYTES: usize = 1 << 18;

/// An array's bytes in host memory.
#[derive(Clone, Copy)]
pub(crate) enum HostBytes<'a> {
    Dense(&'a [u8]),
    /// Runs of `row` bytes that start `stride` apart.
    Rows {
        bytes: &'a [u8],
        row: usize,
        stride: usize,
    },
    /// Fills each slice that it is given with the next whole elements.
    #[cfg(feature = "ndarray")]
    Stream(&'a dyn Fn(&mut [u8])),
}

impl HostBytes<'_> {
    /// Fills `to` from this position in the array. Calls go through the array in order.
    fn copy(self, mut from: usize, mut to: &mut [u8]) {
        while !to.is_empty() {
            let run = match self {
                Self::Dense(bytes) => &bytes[from..],
                Self::Rows { bytes, row, stride } => &bytes[from / row * stride..][from % row..row],
                #[cfg(feature = "ndarray")]
                Self::Stream(fill) => return fill(to),
            };
            let (now, later) = to.split_at_mut(run.len().min(to.len()));
            now.copy_from_slice(&run[..now.len()]);
            (from, to) = (from + now.len(), later);
        }
    }
}

/// Some rows of a page, and the bytes of the array that they hold.
pub(super) struct Strip {
    pub page: Page,
    pub bytes: std::ops::Range<usize>,
    /// The bytes in each row of texels, if that is more than the array's.
    padded_row: Option<usize>,
}

/// Covers an array with strips. A page of dense rows that need no padding goes in one, straight from
/// the slice.
pub(super) fn strips(layout: Layout, is_dense: bool) -> impl Iterator<Item = Strip> {
    let (extent, pitch_bytes) = (layout.extent(), layout.pitch_bytes());
    let (full_rows, texel_bytes) = (layout.len / layout.pitch, extent.format.texel_bytes());
    let is_direct = is_dense && pitch_bytes == extent.row_bytes();
    let height = if is_direct { extent.height } else { (STRIP_BYTES / extent.row_bytes()).max(1) };
    let rows = move |y: usize, count: usize, row_bytes: usize| {
        let width = row_bytes.div_ceil(texel_bytes);
        let strip = move |page: Page| {
            let start = (page.first_row + page.rect.y) * pitch_bytes;
            let padded_row = Some(width * texel_bytes).filter(|&padded| padded != row_bytes);
            Strip { page, bytes: start..start + page.rect.height * row_bytes, padded_row }
        };
        let pages =
            layout.pages_under(Rect { x: 0, y, width, height: count }).filter(move |_| count * width > 0);
        pages.flat_map(move |page| {
            page.rect.grid([width, height]).map(move |rect| strip(Page { rect, ..page }))
        })
    };
    rows(0, full_rows, pitch_bytes).chain(rows(full_rows, 1, layout.bytes() - full_rows * pitch_bytes))
}

/// A buffer of `bytes`, aligned for any channel type.
fn staging(buffer: &mut Vec<u32>, bytes: usize) -> &mut [u8] {
    buffer.resize(bytes / 4, 0);
    bytemuck::cast_slice_mut(buffer)
}

impl Array {
    /// `bytes` holds exactly the shape's elements.
    pub fn upload(device: &Rc<Device>, element: ElementType, shape: Shape, bytes: HostBytes) -> Result<Self> {
        Self::upload_as(device, shape, device.storage.layout(element, &shape), bytes)
    }

    pub(super) fn upload_as(
        device: &Rc<Device>,
        shape: Shape,
        layout: Layout,
        bytes: HostBytes,
    ) -> Result<Self> {
        if layout.len == 0 {
            return Ok(Self::new(device, shape, layout, Contents::Empty));
        }
        let array = Self::new(device, shape, layout, Contents::Stored(Rc::new(device.allocate(&layout)?)));
        array.overwrite(bytes)?;
        Ok(array)
    }

    /// Gives this handle new elements. Other handles, and work already asked for, keep the old.
    pub fn write(&mut self, bytes: HostBytes) -> Result<()> {
        if Rc::strong_count(&self.node) == 1 && self.pending().is_none() {
            return self.overwrite(bytes);
        }
        *self = Self::upload(self.device(), self.element(), self.shape, bytes)?;
        Ok(())
    }

    fn overwrite(&self, bytes: HostBytes) -> Result<()> {
        let Contents::Stored(textures) = &*self.node.contents.borrow() else { return Ok(()) };
        let (gl, mut buffer) = (self.device().gl.current()?, Vec::new());
        let layout = self.node.layout;
        for Strip { page, bytes: range, padded_row } in strips(layout, matches!(bytes, HostBytes::Dense(_))) {
            if let (HostBytes::Dense(bytes), None) = (bytes, padded_row) {
                gl.write_texels(textures.layer(&page), page.rect, &bytes[range]);
                continue;
            }
            let row = range.len() / page.rect.height;
            let padded_row = padded_row.unwrap_or(row);
            let texels = staging(&mut buffer, padded_row * page.rect.height);
            for (to, from) in texels.chunks_mut(padded_row).zip(range.step_by(row)) {
                bytes.copy(from, &mut to[..row]);
            }
            gl.write_texels(textures.layer(&page), page.rect, texels);
        }
        self.device().count(|stats| stats.bytes_uploaded += layout.bytes() as u64);
        textures.mark_written(&gl);
        gl.check("uploading")
    }

    /// `bytes` has room for exactly the array's elements.
    pub fn read(&self, bytes: &mut [u8]) -> Result<()> {
        let Some(textures) = self.textures()? else { return Ok(()) };
        let (gl, mut buffer) = (self.device().gl.current()?, Vec::new());
        for Strip { page, bytes: range, padded_row } in strips(self.node.layout, true) {
            let texels = &mut bytes[range];
            let Some(padded_row) = padded_row else {
                gl.read_texels(textures.layer(&page), page.rect, texels)?;
                continue;
            };
            let padded = staging(&mut buffer, padded_row * page.rect.height);
            gl.read_texels(textures.layer(&page), page.rect, padded)?;
            for (to, from) in
                texels.chunks_mut(texels.len() / page.rect.height).zip(padded.chunks(padded_row))
            {
                to.copy_from_slice(&from[..to.len()]);
            }
        }
        self.device().count_read_back(bytes.len());
        gl.check("reading back")
    }

    /// Reads the array's bytes as one value of their size.
    pub fn read_value<T: bytemuck::Pod>(&self) -> Result<T> {
        let mut value = T::zeroed();
        self.read(bytemuck::bytes_of_mut(&mut value))?;
        Ok(value)
    }
}

impl Device {
    pub(super) fn count_read_back(&self, bytes: usize) {
        self.count(|stats| {
            stats.read_backs += 1;
            stats.bytes_read += bytes as u64;
        });
    }
}
