//! Textures, and the framebuffers that draw to them and read from them.

use std::cell::Cell;

use glow::HasContext;

use super::Current;
use crate::error::{Error, Result};
use crate::layout::{Extent, Format};
use crate::tier::Tier;

/// A texture of one context. It must be given back with [`Current::delete_texture`].
#[derive(Debug)]
pub(crate) struct Texture {
    pub(super) name: glow::Texture,
    /// Made on first use. Changing a framebuffer's attachment costs more than switching to another.
    framebuffer: Cell<Option<glow::Framebuffer>>,
    pub extent: Extent,
}

/// The internal format, and the format and type of pixels in host memory.
pub(super) fn gl_format(format: Format) -> [u32; 3] {
    match format {
        Format::Rgba8 => [glow::RGBA8, glow::RGBA, glow::UNSIGNED_BYTE],
        Format::Rgba16ui => [glow::RGBA16UI, glow::RGBA_INTEGER, glow::UNSIGNED_SHORT],
        Format::Rgba32ui => [glow::RGBA32UI, glow::RGBA_INTEGER, glow::UNSIGNED_INT],
        Format::Rgba32f => [glow::RGBA32F, glow::RGBA, glow::FLOAT],
    }
}

impl Current<'_> {
    /// The contents are undefined.
    pub fn create_texture(&self, extent: Extent) -> Result<Texture> {
        const DOING: &str = "allocating a texture";
        let (gl, [internal, format, ty]) = (self.gl, gl_format(extent.format));
        let (width, height) = (extent.width as i32, extent.height as i32);
        // An earlier pass's error must not be taken for this allocation's.
        self.check("running passes")?;
        // SAFETY: no call here reads host memory.
        let name = unsafe {
            let name = gl.create_texture().map_err(|_| self.refused(DOING))?;
            gl.bind_texture(glow::TEXTURE_2D, Some(name));
            // With GL's defaults, these textures would be incomplete and read as black.
            for (parameter, value) in [
                (glow::TEXTURE_MIN_FILTER, glow::NEAREST),
                (glow::TEXTURE_MAG_FILTER, glow::NEAREST),
                (glow::TEXTURE_WRAP_S, glow::CLAMP_TO_EDGE),
                (glow::TEXTURE_WRAP_T, glow::CLAMP_TO_EDGE),
            ] {
                gl.tex_parameter_i32(glow::TEXTURE_2D, parameter, value as i32);
            }
            if self.context.caps.tier == Tier::Es2 {
                let no_data = glow::PixelUnpackData::Slice(None);
                gl.tex_image_2d(glow::TEXTURE_2D, 0, format as i32, width, height, 0, format, ty, no_data);
            } else {
                gl.tex_storage_2d(glow::TEXTURE_2D, 1, internal, width, height);
            }
            name
        };
        let texture = Texture { name, framebuffer: Cell::new(None), extent };
        match self.check(DOING) {
            Ok(()) => Ok(texture),
            Err(error) => {
                self.delete_texture(texture);
                Err(error)
            }
        }
    }

    pub fn delete_texture(&self, texture: Texture) {
        // SAFETY: the objects are this context's, and their only handle is consumed.
        unsafe {
            if let Some(framebuffer) = texture.framebuffer.get() {
                self.gl.delete_framebuffer(framebuffer);
            }
            self.gl.delete_texture(texture.name);
        }
    }

    /// Binds a framebuffer whose first attachment is `texture`.
    pub fn bind_target(&self, texture: &Texture) -> Result<()> {
        let gl = self.gl;
        // SAFETY: the objects are this context's, and no call touches host memory.
        unsafe {
            if let Some(framebuffer) = texture.framebuffer.get() {
                gl.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer));
                return Ok(());
            }
            let framebuffer = gl.create_framebuffer().map_err(|_| self.refused("making a framebuffer"))?;
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer));
            self.attach(0, Some(texture));
            let status = gl.check_framebuffer_status(glow::FRAMEBUFFER);
            if status != glow::FRAMEBUFFER_COMPLETE {
                gl.delete_framebuffer(framebuffer);
                self.check("making a framebuffer")?;
                let format = texture.extent.format;
                return Err(Error::Unsupported(format!(
                    "the device cannot render to {format:?} (status {status:#06x})"
                )));
            }
            texture.framebuffer.set(Some(framebuffer));
        }
        Ok(())
    }

    /// Sets a colour attachment of the bound framebuffer.
    pub(super) fn attach(&self, index: usize, texture: Option<&Texture>) {
        let (attachment, name) =
            (glow::COLOR_ATTACHMENT0 + index as u32, texture.map(|texture| texture.name));
        // SAFETY: the texture is this context's.
        unsafe { self.gl.framebuffer_texture_2d(glow::FRAMEBUFFER, attachment, glow::TEXTURE_2D, name, 0) };
    }

    /// Sets every channel to zero. Not for integer formats.
    pub fn clear(&self, texture: &Texture) -> Result<()> {
        self.bind_target(texture)?;
        // SAFETY: the call touches no host memory.
        unsafe { self.gl.clear(glow::COLOR_BUFFER_BIT) };
        Ok(())
    }
}
