//! Telling an app's context from any other, with GL alone. In another context, the crate's object
//! names would be somebody else's objects.

use std::sync::atomic::{AtomicU64, Ordering};

use glow::HasContext;

use super::Part;
use crate::error::Result;
use crate::gl::{Current, Gl, Texture};
use crate::layout::{Extent, Format};
use crate::tier::Tier;

pub(super) struct Witness {
    /// Its source is `token`, which no other shader has. It is seen by all contexts that share.
    shader: glow::Shader,
    token: String,
    mark: Mark,
}

/// Tells the context from those that share with it: a shared object inside one that is not shared.
enum Mark {
    VertexArray(glow::VertexArray, glow::Buffer),
    /// For ES 2.0. A driver that shares framebuffers too shares all that the crate uses there.
    Framebuffer(Texture),
}

impl Mark {
    fn new(current: &Current) -> Result<Self> {
        const DOING: &str = "marking the context";
        let gl = current.gl;
        if current.context.caps.tier == Tier::Es2 {
            let texture = current.create_textures(Extent::one_texel(Format::Rgba8), 1)?.remove(0);
            return match current.bind_target(texture.first_layer()) {
                Ok(()) => Ok(Self::Framebuffer(texture)),
                Err(error) => {
                    current.delete_texture(texture);
                    Err(error)
                }
            };
        }
        current.borrow(Part::Vertices);
        // SAFETY: no call touches host memory.
        unsafe {
            let buffer = gl.create_buffer().map_err(|_| current.refused(DOING))?;
            let array = gl
                .create_vertex_array()
                .map_err(|_| current.refused(DOING))
                .inspect_err(|_| gl.delete_buffer(buffer))?;
            gl.bind_vertex_array(Some(array));
            gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, Some(buffer));
            Ok(Self::VertexArray(array, buffer))
        }
    }

    fn is_here(&self, context: &Gl) -> bool {
        let gl = &context.functions;
        // SAFETY: each name is tested before it is bound, and each query gives one integer.
        unsafe {
            match *self {
                Self::VertexArray(array, buffer) => {
                    if context.extras.is_vertex_array.is_none_or(|exists| exists(array.0.get()) == 0) {
                        return false;
                    }
                    let bound = gl.get_parameter_vertex_array(glow::VERTEX_ARRAY_BINDING);
                    gl.bind_vertex_array(Some(array));
                    let is_ours = gl.get_parameter_buffer(glow::ELEMENT_ARRAY_BUFFER_BINDING) == Some(buffer);
                    gl.bind_vertex_array(bound);
                    is_ours
                }
                Self::Framebuffer(ref texture) => {
                    let Some(framebuffer) = texture.framebuffer.get().filter(|&name| gl.is_framebuffer(name))
                    else {
                        return false;
                    };
                    let (target, binding) = match context.caps.has_read_framebuffer {
                        true => (glow::READ_FRAMEBUFFER, glow::READ_FRAMEBUFFER_BINDING),
                        false => (glow::FRAMEBUFFER, glow::FRAMEBUFFER_BINDING),
                    };
                    let bound = gl.get_parameter_framebuffer(binding);
                    gl.bind_framebuffer(target, Some(framebuffer));
                    let ask = |name| {
                        gl.get_framebuffer_attachment_parameter_i32(target, glow::COLOR_ATTACHMENT0, name)
                            as u32
                    };
                    let is_ours = ask(glow::FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) == glow::TEXTURE
                        && ask(glow::FRAMEBUFFER_ATTACHMENT_OBJECT_NAME) == texture.name.0.get();
                    gl.bind_framebuffer(target, bound);
                    is_ours
                }
            }
        }
    }

    /// The mark must be here.
    fn delete(self, gl: &glow::Context) {
        // SAFETY: the objects are the current context's, and their only handle is consumed.
        unsafe {
            match self {
                Self::VertexArray(array, buffer) => {
                    gl.delete_vertex_array(array);
                    gl.delete_buffer(buffer);
                }
                Self::Framebuffer(texture) => texture.delete(gl),
            }
        }
    }
}

impl Witness {
    pub fn new(current: &Current) -> Result<Self> {
        static WITNESSES: AtomicU64 = AtomicU64::new(0);
        // The address tells apart two copies of the crate in one program.
        let token = format!("// glarray {:p} {}", &WITNESSES, WITNESSES.fetch_add(1, Ordering::Relaxed));
        let gl = current.gl;
        // SAFETY: glow passes the string with its length.
        unsafe {
            let shader =
                gl.create_shader(glow::VERTEX_SHADER).map_err(|_| current.refused("making a shader"))?;
            gl.shader_source(shader, &token);
            Ok(Self { shader, token, mark: Mark::new(current).inspect_err(|_| gl.delete_shader(shader))? })
        }
    }

    /// Raises no error in any context. With none, GL's functions do nothing and give zero.
    pub fn is_here(&self, context: &Gl) -> bool {
        let (mut source, mut length) = ([0u8; 64], 0);
        // SAFETY: the name is tested before it is used, and the buffer's size is passed with it.
        unsafe {
            let get_source =
                context.extras.get_shader_source.filter(|_| context.functions.is_shader(self.shader));
            get_source.inspect(|get| {
                get(self.shader.0.get(), source.len() as i32, &mut length, source.as_mut_ptr().cast())
            });
        }
        source.get(..length as usize) == Some(self.token.as_bytes()) && self.mark.is_here(context)
    }

    /// Raises `GL_INVALID_OPERATION`.
    pub fn misuse(&self, current: &Current) {
        // SAFETY: the call fails, since a shader is not a program.
        unsafe { current.gl.link_program(glow::NativeProgram(self.shader.0)) };
    }

    /// The witness must be here.
    pub fn delete(self, context: &Gl) {
        // SAFETY: the shader is the current context's, and its only handle is consumed.
        unsafe { context.functions.delete_shader(self.shader) };
        self.mark.delete(&context.functions);
    }
}
