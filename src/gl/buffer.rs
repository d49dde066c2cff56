//! Buffers, from ES 3.0: read-backs land in them while the host does other work.

use std::cell::Cell;
use std::ptr::NonNull;

use glow::HasContext;

use super::host::Part;
use super::texture::gl_format;
use super::{Current, Layer};
use crate::error::{Error, Result};
use crate::layout::Rect;

const TARGET: u32 = glow::PIXEL_PACK_BUFFER;

/// A buffer of one context. It must be given back with [`Current::delete_buffer`].
#[derive(Debug)]
pub(crate) struct Buffer {
    name: glow::Buffer,
    pub bytes: usize,
    /// Follows the last read-back into it, until that is known to be done.
    fence: Cell<Option<glow::Fence>>,
    mapping: Cell<Option<NonNull<u8>>>,
}

impl Buffer {
    /// GL's sizes and offsets are 32-bit in glow.
    pub const MAX_BYTES: usize = i32::MAX as usize;

    /// The contents, once [`Current::map`] has succeeded.
    pub fn mapped(&self) -> Option<&[u8]> {
        // SAFETY: the mapping covers the buffer. Only calls that take `&mut Buffer` end it, and the
        // context outlives the buffer.
        self.mapping.get().map(|start| unsafe { std::slice::from_raw_parts(start.as_ptr(), self.bytes) })
    }
}

impl Current<'_> {
    pub fn create_buffer(&self, bytes: usize) -> Result<Buffer> {
        const DOING: &str = "allocating a buffer";
        let size = i32::try_from(bytes).expect("callers keep to `MAX_BYTES`");
        // SAFETY: the call touches no host memory.
        let name = unsafe { self.gl.create_buffer() }.map_err(|_| self.refused(DOING))?;
        let buffer = Buffer { name, bytes, fence: Cell::new(None), mapping: Cell::new(None) };
        // SAFETY: as above.
        self.with_bound(&buffer, || unsafe { self.gl.buffer_data_size(TARGET, size, glow::STREAM_READ) });
        match self.check(DOING) {
            Ok(()) => Ok(buffer),
            Err(error) => {
                self.delete_buffer(buffer);
                Err(error)
            }
        }
    }

    pub fn delete_buffer(&self, buffer: Buffer) {
        self.forget_fence(&buffer);
        // SAFETY: the buffer is this context's, and its only handle is consumed.
        unsafe { self.gl.delete_buffer(buffer.name) };
    }

    /// Every other transfer expects no buffer to be bound.
    fn with_bound<T>(&self, buffer: &Buffer, work: impl FnOnce() -> T) -> T {
        self.borrow(Part::Transfers);
        // SAFETY: the buffer is this context's.
        let bind = |name| unsafe { self.gl.bind_buffer(TARGET, name) };
        bind(Some(buffer.name));
        let result = work();
        bind(None);
        result
    }

    fn forget_fence(&self, buffer: &Buffer) {
        // SAFETY: the fence is this context's, and its only handle is consumed.
        buffer.fence.take().inspect(|&fence| unsafe { self.gl.delete_sync(fence) });
    }

    /// Readies a buffer that has been used before.
    pub fn reset_buffer(&self, buffer: &mut Buffer) {
        self.forget_fence(buffer);
        if buffer.mapping.take().is_some() {
            // SAFETY: nothing can still borrow the mapping.
            self.with_bound(buffer, || unsafe { self.gl.unmap_buffer(TARGET) });
        }
    }

    /// Queues a copy of texels, which [`Self::reads_as_stored`], to a buffer that is not mapped.
    pub fn start_reading(&self, layer: Layer, rect: Rect, buffer: &Buffer, offset: usize) -> Result<()> {
        let ([x, y, width, height], [_, format, ty]) =
            (rect.to_i32(), gl_format(layer.texture.extent.format));
        self.bind_target(layer)?;
        let pixels = glow::PixelPackData::BufferOffset(offset as u32);
        // SAFETY: a buffer is bound, so GL checks the bounds and touches no host memory.
        self.with_bound(buffer, || unsafe { self.gl.read_pixels(x, y, width, height, format, ty, pixels) });
        Ok(())
    }

    /// Follows the last copy, and sets the GPU going.
    pub fn fence(&self, buffer: &Buffer) -> Result<()> {
        // SAFETY: the call has no pointers.
        let fence = unsafe { self.gl.fence_sync(glow::SYNC_GPU_COMMANDS_COMPLETE, 0) };
        let fence =
            fence.ok().filter(|fence| !fence.0.is_null()).ok_or_else(|| self.refused("making a fence"))?;
        buffer.fence.set(Some(fence));
        self.flush();
        Ok(())
    }

    /// Whether the copies are done.
    pub fn is_filled(&self, buffer: &Buffer) -> Result<bool> {
        // SAFETY: the fence is this context's.
        match buffer.fence.get().map(|fence| unsafe { self.gl.client_wait_sync(fence, 0, 0) }) {
            Some(glow::TIMEOUT_EXPIRED) => self.context.check_reset().map(|()| false),
            Some(glow::WAIT_FAILED) => Err(self.refused("waiting for a read-back")),
            _ => Ok(true),
        }
    }

    /// Waits for the copies, and makes [`Buffer::mapped`] give them.
    pub fn map(&self, buffer: &Buffer) -> Result<()> {
        if buffer.mapping.get().is_none() {
            // SAFETY: the range is the whole buffer.
            let map =
                || unsafe { self.gl.map_buffer_range(TARGET, 0, buffer.bytes as i32, glow::MAP_READ_BIT) };
            buffer.mapping.set(NonNull::new(self.with_bound(buffer, map)));
        }
        self.check("reading back")?;
        buffer.mapping.get().map(drop).ok_or_else(|| Error::Driver("it would not map a read-back".into()))
    }
}
