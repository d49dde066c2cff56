//! Telling an app's context from any other, with GL alone. In another context, the crate's object
//! names would be somebody else's objects.

use std::sync::atomic::{AtomicU64, Ordering};

use glow::HasContext;

use crate::error::Result;
use crate::gl::{Current, Gl, Texture};
use crate::layout::{Extent, Format};

pub(super) struct Witness {
    /// Its source is `token`, which no other shader has. It is seen by all contexts that share.
    shader: glow::Shader,
    token: String,
    /// Its framebuffer, with the texture attached, is in one context only.
    texture: Texture,
}

impl Witness {
    pub fn new(current: &Current) -> Result<Self> {
        static WITNESSES: AtomicU64 = AtomicU64::new(0);
        // The address tells apart two copies of the crate in one program.
        let token = format!("// glarray {:p} {}", &WITNESSES, WITNESSES.fetch_add(1, Ordering::Relaxed));
        let texture = current.create_textures(Extent::one_texel(Format::Rgba8), 1)?.remove(0);
        // SAFETY: glow passes the string with its length.
        let shader = current.bind_target(texture.first_layer()).and_then(|()| unsafe {
            let shader = current
                .gl
                .create_shader(glow::VERTEX_SHADER)
                .map_err(|_| current.refused("making a shader"))?;
            current.gl.shader_source(shader, &token);
            Ok(shader)
        });
        match shader {
            Ok(shader) => Ok(Self { shader, token, texture }),
            Err(error) => {
                current.delete_texture(texture);
                Err(error)
            }
        }
    }

    /// Raises no error in any context. With none, GL's functions do nothing and give zero.
    pub fn is_here(&self, context: &Gl) -> bool {
        let (gl, mut source, mut length) = (&context.functions, [0u8; 64], 0);
        let framebuffer = self.texture.framebuffer.get();
        // SAFETY: each name is tested before it is used, and the buffer's size is passed with it.
        unsafe {
            if !gl.is_shader(self.shader) || !framebuffer.is_some_and(|name| gl.is_framebuffer(name)) {
                return false;
            }
            let get_source = context.extras.get_shader_source;
            get_source.inspect(|get| {
                get(self.shader.0.get(), source.len() as i32, &mut length, source.as_mut_ptr().cast())
            });
            if source.get(..length as usize) != Some(self.token.as_bytes()) {
                return false;
            }
            let (target, binding) = match context.caps.has_read_framebuffer {
                true => (glow::READ_FRAMEBUFFER, glow::READ_FRAMEBUFFER_BINDING),
                false => (glow::FRAMEBUFFER, glow::FRAMEBUFFER_BINDING),
            };
            let bound = gl.get_parameter_framebuffer(binding);
            gl.bind_framebuffer(target, framebuffer);
            let ask = |name| {
                gl.get_framebuffer_attachment_parameter_i32(target, glow::COLOR_ATTACHMENT0, name) as u32
            };
            let is_ours = ask(glow::FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) == glow::TEXTURE
                && ask(glow::FRAMEBUFFER_ATTACHMENT_OBJECT_NAME) == self.texture.name.0.get();
            gl.bind_framebuffer(target, bound);
            is_ours
        }
    }

    /// Raises `GL_INVALID_OPERATION`.
    pub fn misuse(&self, current: &Current) {
        // SAFETY: the call fails, since a shader is not a program.
        unsafe { current.gl.link_program(glow::NativeProgram(self.shader.0)) };
    }

    /// The witness must be here.
    pub fn delete(self, context: &Gl) {
        // SAFETY: the objects are the current context's, and their only handle is consumed.
        unsafe {
            context.functions.delete_shader(self.shader);
            self.texture.delete(&context.functions);
        }
    }
}
