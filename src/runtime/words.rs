//! Scratch memory that a dispatch can write anywhere in, on the tier that has storage buffers.

use std::rc::Rc;

use super::array::Contents;
use super::pool::PooledBuffer;
use super::{Array, Device};
use crate::element::Stored;
use crate::error::Result;
use crate::gl::{Buffer, Usage};
use crate::shape::Shape;

/// A run of `uint`s, with whatever their last user left in them.
pub(crate) struct Words(pub(super) PooledBuffer);

impl Device {
    /// Whether the device can have this many [`Words`], and the memory limit leaves room for the few
    /// copies of them that a schedule makes.
    pub fn holds_words(&self, len: usize) -> bool {
        let room =
            self.pool.borrow().limit.map_or(u64::MAX, |limit| limit.saturating_sub(self.stats().bytes_live));
        let most = self
            .gl
            .caps
            .storage_bytes
            .min(Buffer::MAX_BYTES)
            .min((room / 4).try_into().unwrap_or(usize::MAX));
        self.group.is_some()
            && self.info.has_exact_floats
            && len < (most / 4).saturating_sub(2 * Buffer::HEADER_BYTES)
    }

    pub fn words(self: &Rc<Self>, len: usize) -> Result<Words> {
        // The last texel that is copied out may overhang by three words.
        self.lease_buffer(Buffer::HEADER_BYTES + 4 * (len + 3), Usage::Storage).map(Words)
    }
}

impl Words {
    /// A copy of the words from `first` on.
    pub fn to_array(&self, first: usize, shape: &[usize]) -> Result<Array> {
        let (device, shape) = (self.0.device(), Shape::new(shape)?);
        let layout = device.storage.unpadded(u32::TYPE, &shape);
        self.0.check_written()?;
        let (gl, textures) = (device.gl.current()?, device.allocate(&layout)?);
        for strip in layout.strips(usize::MAX) {
            let offset = Buffer::HEADER_BYTES + 4 * first + strip.bytes.start;
            gl.write_from_buffer(textures.layer(&strip.page), strip.page.rect, &self.0, offset);
        }
        textures.mark_written(&gl);
        Ok(Array::new(device, shape, layout, Contents::Stored(Rc::new(textures))))
    }
}
