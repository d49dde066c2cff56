//! The app's own rendering, which knows nothing of glarray.

use std::ffi::c_void;

use glow::HasContext;

use crate::Outcome;

pub const SIDE: usize = 384;

const VERTEX: &str =
    "void main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }";
const FRAGMENT: &str = "
    precision highp float;
    uniform float time;
    out vec4 colour;
    void main() {
        colour = vec4(0.1, 0.2, gl_FragCoord.y / 600.0, 1.0);
        for (float k = 0.0; k < 6.0; k++) {
            vec2 centre = 192.0 + 24.0 * k * vec2(cos(time + 2.4 * k), sin(time + 2.4 * k));
            float depth = 1.0 - distance(gl_FragCoord.xy, centre) / (70.0 - 6.0 * k);
            if (depth > 0.0) colour.rgb = (0.6 + 0.4 * cos(k + vec3(0, 2, 4))) * (0.5 + 0.5 * depth);
        }
    }";

pub struct Scene {
    gl: glow::Context,
    program: glow::Program,
    framebuffers: [glow::Framebuffer; 2],
    pub frame: glow::Texture,
    pub result: glow::Texture,
}

impl Scene {
    /// # Safety
    ///
    /// The loader's context must be current whenever the scene is used.
    pub unsafe fn new(loader: &dyn Fn(&str) -> *const c_void) -> Outcome<Self> {
        // SAFETY: the context is current, and no call touches host memory but through a string.
        unsafe {
            let gl = glow::Context::from_loader_function(loader);
            let (program, version) =
                (gl.create_program()?, if gl.version().is_embedded { "300 es" } else { "330 core" });
            for (stage, source) in [(glow::VERTEX_SHADER, VERTEX), (glow::FRAGMENT_SHADER, FRAGMENT)] {
                let shader = gl.create_shader(stage)?;
                gl.shader_source(shader, &format!("#version {version}\n{source}"));
                gl.compile_shader(shader);
                gl.attach_shader(program, shader);
            }
            gl.link_program(program);
            if !gl.get_program_link_status(program) {
                return Err(gl.get_program_info_log(program).into());
            }
            gl.use_program(Some(program));
            gl.bind_vertex_array(Some(gl.create_vertex_array()?));
            gl.viewport(0, 0, SIDE as i32, SIDE as i32);
            let [frame, result] = [gl.create_texture()?, gl.create_texture()?];
            let framebuffers = [gl.create_framebuffer()?, gl.create_framebuffer()?];
            for (texture, framebuffer) in [frame, result].into_iter().zip(framebuffers) {
                let (side, format, no_data) = (SIDE as i32, glow::RGBA, glow::PixelUnpackData::Slice(None));
                gl.bind_texture(glow::TEXTURE_2D, Some(texture));
                gl.tex_image_2d(
                    glow::TEXTURE_2D,
                    0,
                    glow::RGBA8 as i32,
                    side,
                    side,
                    0,
                    format,
                    glow::UNSIGNED_BYTE,
                    no_data,
                );
                gl.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer));
                gl.framebuffer_texture_2d(
                    glow::FRAMEBUFFER,
                    glow::COLOR_ATTACHMENT0,
                    glow::TEXTURE_2D,
                    Some(texture),
                    0,
                );
            }
            Ok(Self { gl, program, framebuffers, frame, result })
        }
    }

    /// Draws to `frame`. The program, vertex array and viewport were set once, and are still there.
    pub fn render(&self, time: f32) {
        // SAFETY: the context is current.
        unsafe {
            self.gl.bind_framebuffer(glow::FRAMEBUFFER, Some(self.framebuffers[0]));
            self.gl.uniform_1_f32(self.gl.get_uniform_location(self.program, "time").as_ref(), time);
            self.gl.draw_arrays(glow::TRIANGLES, 0, 3);
        }
    }

    /// Puts `frame` and `result` side by side in the window.
    pub fn show(&self, [width, height]: [u32; 2]) {
        let (side, half, height) = (SIDE as i32, width as i32 / 2, height as i32);
        // SAFETY: the context is current.
        unsafe {
            self.gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, None);
            for (left, framebuffer) in [0, half].into_iter().zip(self.framebuffers) {
                self.gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(framebuffer));
                self.gl.blit_framebuffer(
                    0,
                    0,
                    side,
                    side,
                    left,
                    0,
                    left + half,
                    height,
                    glow::COLOR_BUFFER_BIT,
                    glow::LINEAR,
                );
            }
        }
    }
}
