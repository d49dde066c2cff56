//! The texture allocator. Creating a texture costs as much as many passes, so freed ones are kept.

use std::collections::VecDeque;
use std::ops::Deref;
use std::rc::Rc;

use super::Device;
use crate::error::{Error, Result};
use crate::gl::Texture;
use crate::layout::Extent;

/// The pool may hold this much, or twice what arrays hold if that is more.
const IDLE_BYTES: u64 = 256 << 20;
const MAX_IDLE_TEXTURES: usize = 256;

#[derive(Default)]
pub(super) struct Pool {
    /// The longest idle come first.
    idle: VecDeque<Texture>,
    /// The most that live and idle textures may hold together.
    pub limit: Option<u64>,
}

/// A texture that goes back to the pool when dropped.
pub(super) struct Pooled {
    texture: Option<Texture>,
    device: Rc<Device>,
}

impl Deref for Pooled {
    type Target = Texture;

    fn deref(&self) -> &Texture {
        self.texture.as_ref().expect("only `drop` takes the texture")
    }
}

impl Drop for Pooled {
    fn drop(&mut self) {
        let (device, bytes) = (self.device.clone(), self.extent.bytes());
        device.count(|stats| {
            stats.bytes_live -= bytes;
            stats.bytes_pooled += bytes;
        });
        device.pool.borrow_mut().idle.extend(self.texture.take());
        device.shrink_pool(IDLE_BYTES.max(2 * device.stats().bytes_live));
    }
}

impl Device {
    /// A texture with whatever its last user left in it.
    pub(super) fn allocate(self: &Rc<Self>, extent: Extent) -> Result<Pooled> {
        let texture = match self.reuse(extent) {
            Some(texture) => texture,
            None => self.create(extent)?,
        };
        self.count(|stats| {
            stats.bytes_live += extent.bytes();
            stats.bytes_peak = stats.bytes_peak.max(stats.bytes_live);
        });
        Ok(Pooled { texture: Some(texture), device: self.clone() })
    }

    fn reuse(&self, extent: Extent) -> Option<Texture> {
        let idle = &mut self.pool.borrow_mut().idle;
        let texture = idle.remove(idle.iter().rposition(|texture| texture.extent == extent)?)?;
        self.count(|stats| stats.bytes_pooled -= extent.bytes());
        Some(texture)
    }

    fn create(&self, extent: Extent) -> Result<Texture> {
        let (Extent { width, height, .. }, side) = (extent, self.storage.max_side);
        if width.max(height) > side {
            return Err(Error::Limit(format!(
                "the operation's working array needs {width} x {height} texels; the limit on this device is {side} a side"
            )));
        }
        let (limit, live, bytes) = (self.pool.borrow().limit, self.stats().bytes_live, extent.bytes());
        if let Some(limit) = limit {
            self.shrink_pool(limit.checked_sub(live + bytes).ok_or_else(|| {
                Error::OutOfMemory(format!(
                    "{bytes} more bytes are needed, with {live} in use and a memory limit of {limit}"
                ))
            })?);
        }
        let gl = self.gl.current()?;
        let texture = match gl.create_texture(extent) {
            Err(Error::OutOfMemory(_)) if self.stats().bytes_pooled > 0 => {
                self.empty_pool();
                gl.create_texture(extent)?
            }
            created => created?,
        };
        self.count(|stats| stats.textures_created += 1);
        Ok(texture)
    }

    pub(super) fn empty_pool(&self) {
        self.shrink_pool(0);
    }

    fn shrink_pool(&self, most_bytes: u64) {
        let idle = &mut self.pool.borrow_mut().idle;
        while (self.stats().bytes_pooled > most_bytes || idle.len() > MAX_IDLE_TEXTURES)
            // If the context cannot be entered now, the textures wait for the next chance.
            && let Ok(gl) = self.gl.current()
            && let Some(texture) = idle.pop_front()
        {
            self.count(|stats| stats.bytes_pooled -= texture.extent.bytes());
            gl.delete_texture(texture);
        }
    }
}
