//! The allocator of textures and buffers. Creating one costs as much as many passes, so freed ones
//! are kept.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::marker::PhantomData;
use std::ops::Deref;
use std::rc::Rc;

use super::Device;
use crate::error::{Error, Result};
use crate::gl::{Buffer, Current, Layer, Receipt, Texture, Usage};
use crate::layout::{Layout, Page};

/// The pool may hold this much, or twice what arrays hold if that is more.
const IDLE_BYTES: u64 = 256 << 20;
/// The same on a board, which is known by its small textures.
const BOARD_IDLE_BYTES: u64 = 64 << 20;
const BOARD_TEXTURE_SIZE: usize = 4096;
const MAX_IDLE_ARRAYS: usize = 256;
/// From this size, a software driver's allocation is first compared with the host's free memory.
const LARGE_BYTES: u64 = 64 << 20;

enum Stock {
    /// Those of one array, all alike.
    Textures(Vec<Texture>),
    Buffer(Buffer),
}

impl Stock {
    fn bytes(&self) -> u64 {
        match self {
            Self::Textures(textures) => {
                textures.first().map_or(0, |first| first.extent.bytes() * textures.len() as u64)
            }
            Self::Buffer(buffer) => buffer.bytes as u64,
        }
    }

    fn delete(self, gl: &Current) {
        match self {
            Self::Textures(textures) => textures.into_iter().for_each(|texture| gl.delete_texture(texture)),
            Self::Buffer(buffer) => gl.delete_buffer(buffer),
        }
    }
}

#[derive(Default)]
pub(super) struct Pool {
    /// The longest idle come first.
    idle: VecDeque<Stock>,
    /// The most that live and idle memory may come to together.
    pub limit: Option<u64>,
}

impl Pool {
    pub fn delete(self, gl: &Current) {
        self.idle.into_iter().for_each(|stock| stock.delete(gl));
    }
}

/// Memory that goes back to the pool when dropped.
pub(crate) struct Lease<Kind> {
    stock: Stock,
    /// For the work that last wrote it.
    receipt: RefCell<Option<Receipt>>,
    device: Rc<Device>,
    kind: PhantomData<Kind>,
}

/// The textures of one array.
pub(super) type Pooled = Lease<Texture>;
pub(crate) type PooledBuffer = Lease<Buffer>;

impl<Kind> Drop for Lease<Kind> {
    fn drop(&mut self) {
        let (device, stock) = (&self.device, std::mem::replace(&mut self.stock, Stock::Textures(Vec::new())));
        device.count(|stats| {
            stats.bytes_live -= stock.bytes();
            stats.bytes_pooled += stock.bytes();
        });
        device.pool.borrow_mut().idle.push_back(stock);
        // While someone else's context is current, freeing waits for this one's next call.
        if device.pool_exceeds(device.idle_bound()) && device.gl.is_at_hand() {
            device.trim_pool();
        }
    }
}

impl Pooled {
    pub fn layer(&self, page: &Page) -> Layer<'_> {
        Layer { texture: &self[page.texture], index: page.layer }
    }
}

impl<Kind> Lease<Kind> {
    pub fn device(&self) -> &Rc<Device> {
        &self.device
    }

    pub fn mark_written(&self, gl: &Current) {
        self.receipt.replace(Some(gl.receipt()));
    }

    /// For a write that stopped partway.
    pub fn mark_lost(&self, error: &Error) {
        self.receipt.replace(Some(Receipt::failed(error.clone())));
    }

    pub fn receipt(&self) -> Option<Receipt> {
        self.receipt.borrow().clone()
    }

    /// Fails if the driver has since reported that the work that wrote it may be lost.
    pub fn check_written(&self) -> Result<()> {
        self.receipt.borrow().as_ref().map_or(Ok(()), Receipt::check)
    }
}

impl Deref for Pooled {
    type Target = [Texture];

    fn deref(&self) -> &[Texture] {
        let Stock::Textures(textures) = &self.stock else { unreachable!("it was leased as textures") };
        textures
    }
}

impl Deref for PooledBuffer {
    type Target = Buffer;

    fn deref(&self) -> &Buffer {
        let Stock::Buffer(buffer) = &self.stock else { unreachable!("it was leased as a buffer") };
        buffer
    }
}

impl Device {
    /// Textures with whatever their last user left in them.
    pub(super) fn allocate(self: &Rc<Self>, layout: &Layout) -> Result<Pooled> {
        let (extent, count) = (layout.extent(), layout.paging.textures);
        let suits = |stock: &Stock| matches!(stock, Stock::Textures(found) if found[0].extent == extent && found.len() == count);
        self.lease(extent.bytes() * count as u64, suits, &|gl| {
            let textures = gl.create_textures(extent, count)?;
            self.count(|stats| stats.textures_created += count as u64);
            Ok(Stock::Textures(textures))
        })
    }

    /// A buffer for a read-back that is not mapped, of up to [`Buffer::MAX_BYTES`].
    pub(super) fn allocate_buffer(self: &Rc<Self>, bytes: usize) -> Result<PooledBuffer> {
        let mut lease = self.lease_buffer(bytes, Usage::ReadBack)?;
        if let Stock::Buffer(buffer) = &mut lease.stock {
            self.gl.current()?.reset_buffer(buffer);
        }
        Ok(lease)
    }

    pub(super) fn lease_buffer(self: &Rc<Self>, bytes: usize, usage: Usage) -> Result<PooledBuffer> {
        let suits = |stock: &Stock| matches!(stock, Stock::Buffer(found) if (found.bytes, found.usage) == (bytes, usage));
        self.lease(bytes as u64, suits, &|gl| gl.create_buffer(bytes, usage).map(Stock::Buffer))
    }

    fn lease<Kind>(
        self: &Rc<Self>,
        bytes: u64,
        suits: impl Fn(&Stock) -> bool,
        make: &dyn Fn(&Current) -> Result<Stock>,
    ) -> Result<Lease<Kind>> {
        let position = self.pool.borrow().idle.iter().rposition(suits);
        let reused = position.and_then(|position| self.pool.borrow_mut().idle.remove(position));
        let (from_pool, stock) = match reused {
            Some(stock) => (bytes, stock),
            None => (0, self.create(bytes, make)?),
        };
        self.count(|stats| {
            stats.bytes_pooled -= from_pool;
            stats.bytes_live += bytes;
            stats.bytes_peak = stats.bytes_peak.max(stats.bytes_live);
        });
        self.trim_pool();
        Ok(Lease { stock, receipt: RefCell::default(), device: self.clone(), kind: PhantomData })
    }

    fn create(&self, bytes: u64, make: &dyn Fn(&Current) -> Result<Stock>) -> Result<Stock> {
        let (limit, live) = (self.pool.borrow().limit, self.stats().bytes_live);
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
            make(&gl)
        };
        match attempt() {
            Err(Error::OutOfMemory(_)) if self.staging.free(&gl) || self.stats().bytes_pooled > 0 => {
                self.empty_pool();
                attempt()
            }
            created => created,
        }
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
            let Some(stock) = self.pool.borrow_mut().idle.pop_front() else { return };
            self.count(|stats| stats.bytes_pooled -= stock.bytes());
            stock.delete(&gl);
        }
    }
}
