//! Textures, and the framebuffers that draw to them and read from them.

use std::cell::Cell;

use glow::HasContext;

use super::Current;
use super::host::Part;
use crate::error::{Error, Result};
use crate::layout::{Extent, Format};
use crate::tier::Tier;

const ALLOCATING: &str = "allocating a texture";

/// With GL's defaults, the crate's textures would be incomplete and read as black.
pub(super) const PARAMETERS: [(u32, u32); 4] = [
    (glow::TEXTURE_MIN_FILTER, glow::NEAREST),
    (glow::TEXTURE_MAG_FILTER, glow::NEAREST),
    (glow::TEXTURE_WRAP_S, glow::CLAMP_TO_EDGE),
    (glow::TEXTURE_WRAP_T, glow::CLAMP_TO_EDGE),
];

/// A texture of one context. It must be given back with [`Current::delete_texture`].
#[derive(Debug)]
pub(crate) struct Texture {
    pub(super) name: glow::Texture,
    /// Made on first use. Changing a framebuffer's attachment costs more than switching to another.
    pub(super) framebuffer: Cell<Option<glow::Framebuffer>>,
    pub extent: Extent,
}

impl Texture {
    /// What it binds to.
    pub(super) fn kind(&self) -> u32 {
        if self.extent.layers > 1 { glow::TEXTURE_2D_ARRAY } else { glow::TEXTURE_2D }
    }

    pub fn first_layer(&self) -> Layer<'_> {
        Layer { texture: self, index: 0 }
    }

    /// # Safety
    ///
    /// The texture's context must be current.
    pub(super) unsafe fn delete(self, gl: &glow::Context) {
        // SAFETY: the objects are this context's, and their only handle is consumed.
        unsafe {
            self.framebuffer.get().inspect(|&framebuffer| gl.delete_framebuffer(framebuffer));
            gl.delete_texture(self.name);
        }
    }
}

/// One layer of an array texture, or all of a plain one.
#[derive(Clone, Copy)]
pub(crate) struct Layer<'a> {
    pub texture: &'a Texture,
    pub index: usize,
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
    /// Makes all of the textures or none. Their contents are undefined.
    pub fn create_textures(&self, extent: Extent, count: usize) -> Result<Vec<Texture>> {
        let mut textures = Vec::new();
        let created = (0..count).try_for_each(|_| {
            textures.push(self.create_texture(extent)?);
            self.check(ALLOCATING)
        });
        match created {
            Ok(()) => Ok(textures),
            Err(error) => {
                textures.into_iter().for_each(|texture| self.delete_texture(texture));
                Err(error)
            }
        }
    }

    fn create_texture(&self, extent: Extent) -> Result<Texture> {
        let (gl, [internal, format, ty]) = (self.gl, gl_format(extent.format));
        let [width, height, layers] = [extent.width, extent.height, extent.layers].map(|side| side as i32);
        self.borrow(Part::Transfers);
        // SAFETY: no call here reads host memory, and only a tier with array textures has layers.
        unsafe {
            let name = gl.create_texture().map_err(|_| self.refused(ALLOCATING))?;
            let texture = Texture { name, framebuffer: Cell::new(None), extent };
            let (kind, caps, no_data) =
                (texture.kind(), &self.context.caps, glow::PixelUnpackData::Slice(None));
            self.bind_texture(0, &texture);
            PARAMETERS
                .iter()
                .for_each(|&(parameter, value)| gl.tex_parameter_i32(kind, parameter, value as i32));
            // ES 2.0 has no sized formats.
            let mutable = if caps.tier == Tier::Es2 { format } else { internal } as i32;
            match (caps.has_immutable_textures, layers) {
                (true, 1) => gl.tex_storage_2d(kind, 1, internal, width, height),
                (true, _) => gl.tex_storage_3d(kind, 1, internal, width, height, layers),
                (false, 1) => gl.tex_image_2d(kind, 0, mutable, width, height, 0, format, ty, no_data),
                (false, _) => {
                    gl.tex_image_3d(kind, 0, mutable, width, height, layers, 0, format, ty, no_data)
                }
            }
            Ok(texture)
        }
    }

    pub fn delete_texture(&self, texture: Texture) {
        // SAFETY: the texture is this context's.
        unsafe { texture.delete(self.gl) };
    }

    /// Leaves the unit active.
    pub(super) fn bind_texture(&self, unit: u32, texture: &Texture) {
        self.borrow(Part::TextureUnit(unit));
        // SAFETY: the texture is this context's.
        unsafe {
            self.gl.active_texture(glow::TEXTURE0 + unit);
            self.gl.bind_texture(texture.kind(), Some(texture.name));
        }
    }

    /// Binds a framebuffer whose first attachment is `layer`.
    pub fn bind_target(&self, layer: Layer) -> Result<()> {
        let (gl, texture) = (self.gl, layer.texture);
        self.borrow(Part::Framebuffers);
        // SAFETY: the objects are this context's, and no call touches host memory.
        unsafe {
            if let Some(framebuffer) = texture.framebuffer.get() {
                gl.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer));
                if texture.extent.layers > 1 {
                    self.attach(0, Some(layer));
                }
                return Ok(());
            }
            let framebuffer = self.attach_to_new_framebuffer(layer)?;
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

    /// Leaves the framebuffer bound.
    pub(super) fn attach_to_new_framebuffer(&self, layer: Layer) -> Result<glow::Framebuffer> {
        self.borrow(Part::Framebuffers);
        // SAFETY: no call touches host memory.
        unsafe {
            let framebuffer =
                self.gl.create_framebuffer().map_err(|_| self.refused("making a framebuffer"))?;
            self.gl.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer));
            self.attach(0, Some(layer));
            Ok(framebuffer)
        }
    }

    /// Sets a colour attachment of the bound framebuffer.
    pub(super) fn attach(&self, index: usize, layer: Option<Layer>) {
        let (attachment, name) =
            (glow::COLOR_ATTACHMENT0 + index as u32, layer.map(|layer| layer.texture.name));
        // SAFETY: the texture is this context's, and only a tier with array textures has layers.
        unsafe {
            match layer.filter(|layer| layer.texture.extent.layers > 1) {
                Some(layer) => self.gl.framebuffer_texture_layer(
                    glow::FRAMEBUFFER,
                    attachment,
                    name,
                    0,
                    layer.index as i32,
                ),
                None => {
                    self.gl.framebuffer_texture_2d(glow::FRAMEBUFFER, attachment, glow::TEXTURE_2D, name, 0)
                }
            }
        }
    }

    /// Sets every channel to zero. Not for integer formats.
    pub fn clear(&self, layer: Layer) -> Result<()> {
        self.bind_target(layer)?;
        self.borrow(Part::Drawing);
        self.borrow(Part::ClearColor);
        // SAFETY: the call touches no host memory.
        unsafe { self.gl.clear(glow::COLOR_BUFFER_BIT) };
        Ok(())
    }
}
