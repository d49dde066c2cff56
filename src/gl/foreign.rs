//! An app's texture, lent to the crate for one copy.

use std::cell::Cell;
use std::num::NonZeroU32;

use glow::HasContext;

use super::host::Part;
use super::{Current, Texture, Version};
use crate::error::{Error, Result};
use crate::layout::Extent;
use crate::tier::Tier;

const TEXTURE_SRGB_DECODE: u32 = 0x8A48;
const SKIP_DECODE: u32 = 0x8A4A;

/// Samples as its stored channels, whatever the app set. Dropping it puts those settings back.
pub(crate) struct Foreign<'a> {
    current: &'a Current<'a>,
    /// Its format is not known, and is not what the extent says.
    pub texture: Texture,
    /// Whether sampling it decodes from sRGB, and whether drawing to it encodes.
    pub decodes: bool,
    pub encodes: bool,
    parameters: Vec<(u32, i32)>,
}

impl Current<'_> {
    pub fn lend_texture(&self, operation: &'static str, name: u32, extent: Extent) -> Result<Foreign<'_>> {
        let (gl, version) = (self.gl, Version(self.gl));
        let refuse = |problem: &str| Error::argument("texture", format!("is {name}, which {problem}"));
        if self.context.host().is_none() {
            return Err(Error::Unsupported(format!(
                "`{operation}` needs a context made by `Context::from_loader`, which can see the app's textures"
            )));
        }
        self.check("running passes")?;
        // SAFETY: the call takes any name.
        let name =
            NonZeroU32::new(name).map(glow::NativeTexture).filter(|&name| unsafe { gl.is_texture(name) });
        let name = name.ok_or_else(|| refuse("is not the name of a texture in this context"))?;
        let texture = Texture { name, framebuffer: Cell::new(None), extent };
        self.bind_texture(0, &texture);
        if !self.take_error_codes().is_empty() {
            return Err(refuse("is not a GL_TEXTURE_2D"));
        }
        if version.reaches((3, 1), (1, 0)) {
            // SAFETY: these versions have the query, which gives one integer.
            let ask = |side| unsafe { gl.get_tex_level_parameter_i32(glow::TEXTURE_2D, 0, side) } as usize;
            let (size, shape) =
                ([glow::TEXTURE_HEIGHT, glow::TEXTURE_WIDTH].map(ask), [extent.height, extent.width]);
            if size != shape {
                let problem = format!("the texture's [height, width] is {size:?}, not {shape:?}");
                return Err(Error::shape(operation, problem));
            }
        }
        let mut foreign =
            Foreign { current: self, texture, decodes: false, encodes: false, parameters: Vec::new() };
        let (is_srgb, holds_integers) = self.describe(&foreign.texture)?;
        if holds_integers {
            return Err(refuse("holds integers; it must have a normalised or float format"));
        }
        let skips_decoding = version.has("GL_EXT_texture_sRGB_decode");
        self.borrow(Part::SrgbWrites);
        (foreign.decodes, foreign.encodes) =
            (is_srgb && !skips_decoding, is_srgb && !self.controls_srgb_writes());
        let from_es3 = [
            (glow::TEXTURE_BASE_LEVEL, 0),
            (glow::TEXTURE_SWIZZLE_R, glow::RED),
            (glow::TEXTURE_SWIZZLE_G, glow::GREEN),
            (glow::TEXTURE_SWIZZLE_B, glow::BLUE),
            (glow::TEXTURE_SWIZZLE_A, glow::ALPHA),
        ];
        let needed = (super::texture::PARAMETERS.into_iter())
            .chain(from_es3.into_iter().filter(|_| self.context.caps.tier >= Tier::Es3))
            .chain(skips_decoding.then_some((TEXTURE_SRGB_DECODE, SKIP_DECODE)));
        for (parameter, value) in needed {
            // SAFETY: the context has each parameter, which is one integer.
            unsafe {
                let found = gl.get_tex_parameter_i32(glow::TEXTURE_2D, parameter);
                if found != value as i32 {
                    foreign.parameters.push((parameter, found));
                    gl.tex_parameter_i32(glow::TEXTURE_2D, parameter, value as i32);
                }
            }
        }
        // The app may have written it from a compute shader.
        self.barrier();
        Ok(foreign)
    }

    /// Whether the bound target holds bytes that this driver may truncate, as ES 2.0 allows.
    pub fn may_truncate_bytes(&self) -> bool {
        const RED_BITS: u32 = 0x0D52;
        // SAFETY: ES 2.0 has this query, which gives one integer.
        self.context.caps.tier == Tier::Es2 && unsafe { self.gl.get_parameter_i32(RED_BITS) } == 8
    }

    /// Whether it is sRGB, and whether it holds integers. Only a framebuffer tells on every version.
    fn describe(&self, texture: &Texture) -> Result<(bool, bool)> {
        let framebuffer = self.attach_to_new_framebuffer(texture.first_layer())?;
        // SAFETY: each query gives one integer. One that the context or format lacks only fails.
        let [encoding, kind] =
            [glow::FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING, glow::FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE].map(
                |name| unsafe {
                    let can_tell = self.context.caps.tier >= Tier::Es3
                        || (name == glow::FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING
                            && Version(self.gl).has("GL_EXT_sRGB"));
                    let ask = || {
                        self.gl.get_framebuffer_attachment_parameter_i32(
                            glow::FRAMEBUFFER,
                            glow::COLOR_ATTACHMENT0,
                            name,
                        )
                    };
                    if can_tell { ask() as u32 } else { glow::NONE }
                },
            );
        // SAFETY: the framebuffer was made above.
        unsafe { self.gl.delete_framebuffer(framebuffer) };
        self.take_error_codes();
        Ok((encoding == glow::SRGB, [glow::INT, glow::UNSIGNED_INT].contains(&kind)))
    }
}

impl Drop for Foreign<'_> {
    fn drop(&mut self) {
        self.current.bind_texture(0, &self.texture);
        // SAFETY: the parameters were read from this texture, and the framebuffer is the crate's.
        unsafe {
            for &(parameter, value) in &self.parameters {
                self.current.gl.tex_parameter_i32(glow::TEXTURE_2D, parameter, value);
            }
            self.texture
                .framebuffer
                .get()
                .inspect(|&framebuffer| self.current.gl.delete_framebuffer(framebuffer));
        }
    }
}
