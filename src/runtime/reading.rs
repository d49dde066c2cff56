//! Read-backs that the host does not wait for.

use super::pool::PooledBuffer;
use super::{Array, Job};
use crate::error::{Error, Result};
use crate::gl::{Buffer, Receipt};
use crate::tier::Tier;

/// An array's bytes, on their way to the host or there already.
pub(crate) enum Reading {
    /// The buffer may be longer than the array. The receipt is the array's.
    Queued { buffer: PooledBuffer, bytes: usize, source: Option<Receipt> },
    /// The words are for alignment.
    Done { words: Vec<u32>, bytes: usize },
}

impl Reading {
    pub fn start(array: &Array) -> Result<Self> {
        let (device, bytes) = (array.device(), array.node.layout.bytes());
        if device.info.tier == Tier::Es2 || bytes == 0 || bytes > Buffer::MAX_BYTES / 2 {
            return Self::now(array);
        }
        let array = without_padding(array)?;
        let (layout, gl) = (array.node.layout, device.gl.current()?);
        let Some(textures) = array.textures()? else { return Self::now(&array) };
        if !gl.reads_as_stored(textures[0].first_layer())? {
            return Self::now(&array);
        }
        let buffer = device.allocate_buffer(bytes.next_multiple_of(layout.packing.format.texel_bytes()))?;
        for strip in layout.strips(usize::MAX) {
            gl.start_reading(textures.layer(&strip.page), strip.page.rect, &buffer, strip.bytes.start)?;
        }
        gl.fence(&buffer)?;
        buffer.mark_written(&gl);
        device.count_read_back(bytes);
        Ok(Self::Queued { buffer, bytes, source: textures.receipt() })
    }

    fn now(array: &Array) -> Result<Self> {
        array.eval()?;
        let bytes = array.node.layout.bytes();
        let mut words: Vec<u32> = bytemuck::try_zeroed_vec(bytes.div_ceil(4))
            .map_err(|()| Error::OutOfMemory(format!("the host has no room for {bytes} bytes")))?;
        array.read(&mut bytemuck::cast_slice_mut(&mut words)[..bytes])?;
        Ok(Self::Done { words, bytes })
    }

    pub fn is_ready(&self) -> Result<bool> {
        match self {
            Self::Queued { buffer, .. } => buffer.device().gl.current()?.is_done(buffer, 0),
            Self::Done { .. } => Ok(true),
        }
    }

    /// Waits for the bytes.
    pub fn bytes(&self) -> Result<&[u8]> {
        match self {
            Self::Queued { buffer, bytes, source } => {
                buffer.device().gl.current()?.map(buffer)?;
                source.iter().try_for_each(Receipt::check).and(buffer.check_written())?;
                Ok(&buffer.mapped().expect("it has just been mapped")[..*bytes])
            }
            Self::Done { words, bytes } => Ok(&bytemuck::cast_slice(words)[..*bytes]),
        }
    }
}

/// The array with no padding at the ends of its texture's rows, so that a buffer holds it densely.
fn without_padding(array: &Array) -> Result<Array> {
    match array.node.layout.is_unpadded() {
        true => Ok(array.clone()),
        false => Job::copy(array, array.device().storage.unpadded(array.element(), &array.shape)),
    }
}
