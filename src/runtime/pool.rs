//! The texture allocator. Creating a texture costs as much as many passes, so freed ones are kept.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::Deref;
use std::rc::Rc;

use super::Device;
use crate::error::{Error, Result};
use crate::gl::{Current, Layer, Receipt, Texture};
use crate::layout::{Layout, Page};

/// The pool may hold this much, or twice what arrays hold if that is more.
const IDLE_BYTES: u64 = 256 << 20;
/// The same on a board, which is known by its small textures.
const BOARD_IDLE_BYTES: u64 = 64 << 20;
const BOARD_TEXTURE_SIZE: usize = 4096;
const MAX_IDLE_ARRAYS: usize = 256;
/// From this size, a software driver's allocation is first compared with the host's free memory.
const LARGE_BYTES: u64 = 64 << 20;

#[derive(Default)]
pub(super) struct Pool {
    /// The textures of freed arrays. The longest idle come first.
    idle: VecDeque<Vec<Texture>>,
    /// The most that live and idle textures may hold together.
    pub limit: Option<u64>,
}

/// The textures of one array, all alike. They go back to the pool when dropped.
pub(super) struct Pooled {
    textures: Vec<Texture>,
    /// For the work that last wrote them.
    receipt: RefCell<Option<Receipt>>,
    device: Rc<Device>,
}

fn bytes(textures: &[Texture]) -> u64 {
    textures[0].extent.bytes() * textures.len() as u64
}

impl Pooled {
    pub fn layer(&self, page: &Page) -> Layer<'_> {
        Layer { texture: &self.textures[page.texture], index: page.layer }
    }

    pub fn mark_written(&self, gl: &Current) {
        self.receipt.replace(Some(gl.receipt()));
    }

    /// Fails if the driver has since reported that the work that wrote the textures may be lost.
    pub fn check_written(&self) -> Result<()> {
        self.receipt.borrow().as_ref().map_or(Ok(()), Receipt::check)
    }
}

impl Deref for Pooled {
    type Target = [Texture];

    fn deref(&self) -> &[Texture] {
        &self.textures
    }
}

impl Drop for Pooled {
    fn drop(&mut self) {
        let (device, bytes) = (&self.device, bytes(&self.textures));
        device.count(|stats| {
            stats.bytes_live -= bytes;
            stats.bytes_pooled += bytes;
        });
        device.pool.borrow_mut().idle.push_back(std::mem::take(&mut self.textures));
        // While someone else's context is current, the textures wait for this one's next call.
        if device.pool_exceeds(device.idle_bound()) && device.gl.is_at_hand() {
            device.trim_pool();
        }
    }
}

impl Device {
    /// Textures with whatever their last user left in them.
    pub(super) fn allocate(self: &Rc<Self>, layout: &Layout) -> Result<Pooled> {
        let textures = match self.reuse(layout) {
            Some(textures) => textures,
            None => self.create(layout)?,
        };
        self.count(|stats| {
            stats.bytes_live += bytes(&textures);
            stats.bytes_peak = stats.bytes_peak.max(stats.bytes_live);
        });
        self.trim_pool();
        Ok(Pooled { textures, receipt: RefCell::default(), device: self.clone() })
    }

    fn reuse(&self, layout: &Layout) -> Option<Vec<Texture>> {
        let (idle, extent) = (&mut self.pool.borrow_mut().idle, layout.extent());
        let suits = |textures: &Vec<Texture>| {
            textures[0].extent == extent && textures.len() == layout.paging.textures
        };
        let textures = idle.remove(idle.iter().rposition(suits)?)?;
        self.count(|stats| stats.bytes_pooled -= bytes(&textures));
        Some(textures)
    }

    fn create(&self, layout: &Layout) -> Result<Vec<Texture>> {
        let (extent, count) = (layout.extent(), layout.paging.textures);
        let (limit, live) = (self.pool.borrow().limit, self.stats().bytes_live);
        let bytes = extent.bytes() * count as u64;
        if let Some(limit) = limit {
            self.shrink_pool(limit.checked_sub(live + bytes).ok_or_else(|| {
                Error::OutOfMemory(format!(
                    "{bytes} more bytes are needed, with {live} in use and a memory limit of {limit}"
                ))
            })?);
        }
        let gl = self.gl.current()?;
        // An earlier pass's error must not be taken for this allocation's.
        gl.check("running passes")?;
        let attempt = || {
            if self.info.is_software && bytes >= LARGE_BYTES {
                super::host_memory::check_room(bytes)?;
            }
            gl.create_textures(extent, count)
        };
        let textures = match attempt() {
            Err(Error::OutOfMemory(_)) if self.stats().bytes_pooled > 0 => {
                self.empty_pool();
                attempt()?
            }
            created => created?,
        };
        self.count(|stats| stats.textures_created += count as u64);
        Ok(textures)
    }

    fn idle_bound(&self) -> u64 {
        let is_board = self.gl.caps.max_texture_size <= BOARD_TEXTURE_SIZE;
        (if is_board { BOARD_IDLE_BYTES } else { IDLE_BYTES }).max(2 * self.stats().bytes_live)
    }

    fn pool_exceeds(&self, most_bytes: u64) -> bool {
        self.stats().bytes_pooled > most_bytes || self.pool.borrow().idle.len() > MAX_IDLE_ARRAYS
    }

    pub(super) fn trim_pool(&self) {
        self.shrink_pool(self.idle_bound());
    }

    pub(super) fn empty_pool(&self) {
        self.shrink_pool(0);
    }

    fn shrink_pool(&self, most_bytes: u64) {
        // If the context cannot be entered now, the textures wait for the next chance.
        let Some(Ok(gl)) = self.pool_exceeds(most_bytes).then(|| self.gl.current()) else { return };
        while self.pool_exceeds(most_bytes) {
            let Some(textures) = self.pool.borrow_mut().idle.pop_front() else { return };
            self.count(|stats| stats.bytes_pooled -= bytes(&textures));
            textures.into_iter().for_each(|texture| gl.delete_texture(texture));
        }
    }
}
