//! Buffers, from ES 3.0: for transfers that the host need not wait for, and for scattered writes.

use std::cell::Cell;
use std::ptr::NonNull;

use glow::HasContext;

use super::host::Part;
use super::texture::gl_format;
use super::{Current, Layer};
use crate::error::{Error, Result};
use crate::layout::Rect;

const TARGET: u32 = glow::PIXEL_PACK_BUFFER;

/// The flags of a buffer that stays mapped.
const PERSISTENT: u32 = glow::MAP_PERSISTENT_BIT | glow::MAP_COHERENT_BIT;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Usage {
    ReadBack,
    /// For compute shaders. It starts with a header, which a shader sets to show that it has run.
    Storage,
    /// Always mapped, for uploads or for read-backs.
    Staging {
        is_upload: bool,
    },
}

/// A buffer of one context. It must be given back with [`Current::delete_buffer`].
#[derive(Debug)]
pub(crate) struct Buffer {
    pub(super) name: glow::Buffer,
    pub bytes: usize,
    pub usage: Usage,
    /// Follows the last copy that uses it, until that is known to be done.
    fence: Cell<Option<glow::Fence>>,
    mapping: Cell<Option<NonNull<u8>>>,
}

impl Buffer {
    /// GL's sizes and offsets are 32-bit in glow.
    pub const MAX_BYTES: usize = i32::MAX as usize;
    pub const HEADER_BYTES: usize = 16;

    /// The contents of a staging buffer, or of another once [`Current::map`] has succeeded.
    pub fn mapped(&self) -> Option<&[u8]> {
        // SAFETY: the mapping covers the buffer. Only calls that take the buffer mutably end it, and the
        // context outlives the buffer.
        self.mapping.get().map(|start| unsafe { std::slice::from_raw_parts(start.as_ptr(), self.bytes) })
    }

    /// The contents of a staging buffer for uploads.
    pub fn writable(&mut self) -> Option<&mut [u8]> {
        let start = self.mapping.get().filter(|_| self.usage == Usage::Staging { is_upload: true })?;
        // SAFETY: the mapping covers the buffer, is for writing, and lasts as long as the buffer.
        Some(unsafe { std::slice::from_raw_parts_mut(start.as_ptr(), self.bytes) })
    }
}

impl Current<'_> {
    pub fn create_buffer(&self, bytes: usize, usage: Usage) -> Result<Buffer> {
        const DOING: &str = "allocating a buffer";
        let size = i32::try_from(bytes).expect("callers keep to `MAX_BYTES`");
        // SAFETY: the call touches no host memory.
        let name = unsafe { self.gl.create_buffer() }.map_err(|_| self.refused(DOING))?;
        let buffer = Buffer { name, bytes, usage, fence: Cell::new(None), mapping: Cell::new(None) };
        // SAFETY: no call reads host memory, and the mapped range is the whole buffer.
        self.with_bound(&buffer, || unsafe {
            match usage {
                Usage::ReadBack => self.gl.buffer_data_size(TARGET, size, glow::STREAM_READ),
                Usage::Storage => self.gl.buffer_data_size(TARGET, size, glow::DYNAMIC_COPY),
                Usage::Staging { is_upload } => {
                    let access =
                        PERSISTENT | if is_upload { glow::MAP_WRITE_BIT } else { glow::MAP_READ_BIT };
                    let flags = access | glow::CLIENT_STORAGE_BIT;
                    self.context
                        .extras
                        .buffer_storage
                        .inspect(|allocate| allocate(TARGET, size as isize, std::ptr::null(), flags));
                    buffer.mapping.set(NonNull::new(self.gl.map_buffer_range(TARGET, 0, size, access)));
                }
            }
        });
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

    /// Queues a copy of texels, which [`Self::reads_as_stored`], to a buffer, which may be mapped
    /// only if it is for staging.
    pub fn start_reading(&self, layer: Layer, rect: Rect, buffer: &Buffer, offset: usize) -> Result<()> {
        let ([x, y, width, height], [_, format, ty]) =
            (rect.to_i32(), gl_format(layer.texture.extent.format));
        self.bind_target(layer)?;
        let pixels = glow::PixelPackData::BufferOffset(offset as u32);
        // SAFETY: a buffer is bound, so GL checks the bounds and touches no host memory.
        self.with_bound(buffer, || unsafe { self.gl.read_pixels(x, y, width, height, format, ty, pixels) });
        Ok(())
    }

    /// Queues a copy of texels from a buffer, which may be mapped only if it is for staging.
    pub fn write_from_buffer(&self, layer: Layer, rect: Rect, buffer: &Buffer, offset: usize) {
        self.borrow(Part::Transfers);
        // SAFETY: a buffer is bound, so GL checks the bounds and touches no host memory.
        unsafe {
            self.gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, Some(buffer.name));
            self.unpack(layer, rect, glow::PixelUnpackData::BufferOffset(offset as u32));
            self.gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, None);
        }
    }

    /// Whether `run` sets the header of a storage buffer. This waits for it.
    pub fn sets_header(&self, buffer: &Buffer, run: impl FnOnce() -> Result<()>) -> Result<bool> {
        // SAFETY: glow takes the size from the slice.
        self.with_bound(buffer, || unsafe {
            self.gl.buffer_sub_data_u8_slice(TARGET, 0, &[0; Buffer::HEADER_BYTES])
        });
        run()?;
        // SAFETY: the byte is read while it is mapped.
        let is_set = self.with_bound(buffer, || unsafe {
            let header = NonNull::new(self.gl.map_buffer_range(TARGET, 0, 4, glow::MAP_READ_BIT))?;
            let is_set = header.cast::<[u8; 4]>().read() != [0; 4];
            self.gl.unmap_buffer(TARGET);
            Some(is_set)
        });
        Ok(is_set == Some(true))
    }

    /// Follows the last copy, and sets the GPU going.
    pub fn fence(&self, buffer: &Buffer) -> Result<()> {
        // SAFETY: the call has no pointers.
        let fence = unsafe { self.gl.fence_sync(glow::SYNC_GPU_COMMANDS_COMPLETE, 0) };
        let fence =
            fence.ok().filter(|fence| !fence.0.is_null()).ok_or_else(|| self.refused("making a fence"))?;
        self.forget_fence(buffer);
        buffer.fence.set(Some(fence));
        self.flush();
        Ok(())
    }

    /// Waits for the copies that use a staging buffer.
    pub fn wait_for(&self, buffer: &Buffer) -> Result<()> {
        while !self.is_done(buffer, 100_000_000)? {}
        Ok(())
    }

    /// Whether the copies are done, after waiting for up to this long.
    pub fn is_done(&self, buffer: &Buffer, nanoseconds: i32) -> Result<bool> {
        // SAFETY: the fence is this context's.
        match buffer.fence.get().map(|fence| unsafe { self.gl.client_wait_sync(fence, 0, nanoseconds) }) {
            Some(glow::TIMEOUT_EXPIRED) => self.context.check_reset().map(|()| false),
            Some(glow::WAIT_FAILED) => Err(self.refused("waiting for a transfer")),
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
