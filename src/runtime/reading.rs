//! Read-backs that the host does not wait for.

use super::pool::PooledBuffer;
use super::transfer::strips;
use super::{Array, Job};
use crate::error::{Error, Result};
use crate::gl::{Buffer, Receipt};
use crate::tier::Tier;

/// An array's bytes, on their way to the host or there already.
pub(crate) enum Reading {
    /// The buffer may be longer than the array. The receipts are for the array and the copy.
    Queued { buffer: PooledBuffer, bytes: usize, receipts: [Option<Receipt>; 2] },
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
        for strip in strips(layout, true) {
            gl.start_reading(textures.layer(&strip.page), strip.page.rect, &buffer, strip.bytes.start)?;
        }
        gl.fence(&buffer)?;
        device.count_read_back(bytes);
        Ok(Self::Queued { buffer, bytes, receipts: [textures.receipt(), Some(gl.receipt())] })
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
            Self::Queued { buffer, .. } => buffer.device().gl.current()?.is_filled(buffer),
            Self::Done { .. } => Ok(true),
        }
    }

    /// Waits for the bytes.
    pub fn bytes(&self) -> Result<&[u8]> {
        match self {
            Self::Queued { buffer, bytes, receipts } => {
                buffer.device().gl.current()?.map(buffer)?;
                receipts.iter().flatten().try_for_each(Receipt::check)?;
                Ok(&buffer.mapped().expect("it has just been mapped")[..*bytes])
            }
            Self::Done { words, bytes } => Ok(&bytemuck::cast_slice(words)[..*bytes]),
        }
    }
}

/// The array with no padding at the ends of its texture's rows, so that a buffer holds it densely.
fn without_padding(array: &Array) -> Result<Array> {
    let layout = &array.node.layout;
    if layout.pitch_bytes() == layout.extent().row_bytes() {
        return Ok(array.clone());
    }
    Job::copy(array, array.device().storage.wrapped(array.element(), array.len()))
}
