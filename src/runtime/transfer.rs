//! Moving an array's elements between the host and its textures.

use std::rc::Rc;

use super::array::Contents;
use super::pool::Pooled;
use super::{Array, Device, staging};
use crate::element::ElementType;
use crate::error::Result;
use crate::gl::Current;
use crate::layout::Layout;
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

/// A buffer of `bytes`, aligned for any channel type.
fn scratch(buffer: &mut Vec<u32>, bytes: usize) -> &mut [u8] {
    buffer.resize(bytes / 4, 0);
    bytemuck::cast_slice_mut(buffer)
}

/// Dense rows that need no padding go a page at a time, straight from the slice.
fn upload_directly(gl: &Current, textures: &Pooled, layout: Layout, bytes: HostBytes) -> Result<()> {
    let (is_direct, mut buffer) = (matches!(bytes, HostBytes::Dense(_)) && layout.is_unpadded(), Vec::new());
    for strip in layout.strips(if is_direct { usize::MAX } else { STRIP_BYTES }) {
        let texels = match (bytes, strip.padded_row) {
            (HostBytes::Dense(bytes), None) => &bytes[strip.bytes],
            _ => {
                let (row, texels) =
                    (strip.row(), scratch(&mut buffer, strip.texel_row() * strip.page.rect.height));
                for (to, from) in texels.chunks_mut(strip.texel_row()).zip(strip.bytes.step_by(row)) {
                    bytes.copy(from, &mut to[..row]);
                }
                texels
            }
        };
        gl.write_texels(textures.layer(&strip.page), strip.page.rect, texels);
    }
    Ok(())
}

fn read_directly(gl: &Current, textures: &Pooled, layout: Layout, bytes: &mut [u8]) -> Result<()> {
    let (is_direct, mut buffer) =
        (layout.is_unpadded() && gl.reads_as_stored(textures[0].first_layer())?, Vec::new());
    for strip in layout.strips(if is_direct { usize::MAX } else { STRIP_BYTES }) {
        let (layer, rect, rows) =
            (textures.layer(&strip.page), strip.page.rect, &mut bytes[strip.bytes.clone()]);
        let Some(padded_row) = strip.padded_row else {
            gl.read_texels(layer, rect, rows)?;
            continue;
        };
        let padded = scratch(&mut buffer, padded_row * rect.height);
        gl.read_texels(layer, rect, padded)?;
        rows.chunks_mut(strip.row())
            .zip(padded.chunks(padded_row))
            .for_each(|(to, from)| to.copy_from_slice(&from[..to.len()]));
    }
    Ok(())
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
        let (device, layout) = (self.device(), self.node.layout);
        let gl = device.gl.current()?;
        let written = match bytes {
            HostBytes::Dense(dense) => device.by_best_route(&gl, true, dense.len(), |ring| match ring {
                Some(ring) => staging::upload(&gl, ring, textures, layout, dense),
                None => upload_directly(&gl, textures, layout, bytes),
            }),
            _ => upload_directly(&gl, textures, layout, bytes),
        };
        device.count(|stats| stats.bytes_uploaded += layout.bytes() as u64);
        textures.mark_written(&gl);
        written.inspect_err(|error| textures.mark_lost(error)).and_then(|()| gl.check("uploading"))
    }

    /// `bytes` has room for exactly the array's elements.
    pub fn read(&self, bytes: &mut [u8]) -> Result<()> {
        let Some(textures) = self.textures()? else { return Ok(()) };
        let (device, layout) = (self.device(), self.node.layout);
        let gl = device.gl.current()?;
        let transfer = |ring: Option<&mut staging::Ring>| match ring {
            Some(ring) => staging::read(&gl, ring, &textures, layout, bytes),
            None => read_directly(&gl, &textures, layout, bytes),
        };
        // Texels that the driver widens have no staged route.
        let routed_bytes = if gl.reads_as_stored(textures[0].first_layer())? { layout.bytes() } else { 0 };
        device.by_best_route(&gl, false, routed_bytes, transfer)?;
        device.count_read_back(bytes.len());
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
