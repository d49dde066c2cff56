//! Copies between host memory and a rectangle of a texture.

use glow::HasContext;

use super::host::Part;
use super::texture::gl_format;
use super::{Current, Layer, Version};
use crate::error::Result;
use crate::layout::Rect;

/// glow does not check a slice's length, so this is all that keeps GL inside the buffer.
fn check_fit(Layer { texture, .. }: Layer, rect: Rect, bytes: usize) {
    assert_eq!(
        bytes,
        rect.width * rect.height * texture.extent.format.texel_bytes(),
        "a transfer's buffer fits its texels"
    );
}

impl Current<'_> {
    /// `bytes` holds the rectangle's rows with no padding.
    pub fn write_texels(&self, layer: Layer, rect: Rect, bytes: &[u8]) {
        check_fit(layer, rect, bytes.len());
        self.borrow(Part::Transfers);
        // SAFETY: the slice has the rectangle's size; rows are whole texels, so GL pads none.
        unsafe { self.unpack(layer, rect, glow::PixelUnpackData::Slice(Some(bytes))) };
    }

    /// # Safety
    ///
    /// `pixels` must hold the rectangle, or be an offset into a bound buffer.
    pub(super) unsafe fn unpack(
        &self,
        Layer { texture, index }: Layer,
        rect: Rect,
        pixels: glow::PixelUnpackData,
    ) {
        let ([x, y, width, height], [_, format, ty]) = (rect.to_i32(), gl_format(texture.extent.format));
        self.bind_texture(0, texture);
        // SAFETY: the caller vouches for the pixels.
        unsafe {
            match texture.kind() {
                kind @ glow::TEXTURE_2D => {
                    self.gl.tex_sub_image_2d(kind, 0, x, y, width, height, format, ty, pixels)
                }
                kind => self.gl.tex_sub_image_3d(
                    kind,
                    0,
                    x,
                    y,
                    index as i32,
                    width,
                    height,
                    1,
                    format,
                    ty,
                    pixels,
                ),
            }
        }
    }

    /// Waits for the passes that write the texture.
    pub fn read_texels(&self, layer: Layer, rect: Rect, bytes: &mut [u8]) -> Result<()> {
        check_fit(layer, rect, bytes.len());
        let ([x, y, width, height], [_, format, ty]) =
            (rect.to_i32(), gl_format(layer.texture.extent.format));
        self.borrow(Part::Transfers);
        if !self.reads_as_stored(layer)? {
            // All that ES promises for an integer format is to read it as 32-bit channels.
            let mut wide = vec![0u32; bytes.len() / 2];
            let pixels = glow::PixelPackData::Slice(Some(bytemuck::cast_slice_mut(&mut wide)));
            // SAFETY: `wide` has one `u32` for each channel of the rectangle.
            unsafe { self.gl.read_pixels(x, y, width, height, format, glow::UNSIGNED_INT, pixels) };
            for (narrow, wide) in bytes.chunks_exact_mut(2).zip(wide) {
                narrow.copy_from_slice(&(wide as u16).to_ne_bytes());
            }
        } else {
            // SAFETY: the slice has the rectangle's size; rows are whole texels, so GL pads none.
            unsafe {
                self.gl.read_pixels(x, y, width, height, format, ty, glow::PixelPackData::Slice(Some(bytes)))
            };
        }
        Ok(())
    }

    /// Whether texels are read back at their own width. Leaves the layer bound for reading.
    pub fn reads_as_stored(&self, layer: Layer) -> Result<bool> {
        self.bind_target(layer)?;
        let [internal, format, ty] = gl_format(layer.texture.extent.format);
        if internal != glow::RGBA16UI || Version(self.gl).is_desktop() {
            return Ok(true);
        }
        let queries = [glow::IMPLEMENTATION_COLOR_READ_FORMAT, glow::IMPLEMENTATION_COLOR_READ_TYPE];
        // SAFETY: each query gives one integer, and a complete framebuffer is bound.
        Ok(queries.map(|query| unsafe { self.gl.get_parameter_i32(query) } as u32) == [format, ty])
    }
}
