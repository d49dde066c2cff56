//! Running the program in use, as a draw or as a dispatch.

use glow::HasContext;

use super::host::Part;
use super::texture::gl_format;
use super::{Buffer, Current, Layer, Texture};
use crate::error::Result;
use crate::layout::Rect;
use crate::tier::Tier;

/// What a run writes.
#[derive(Clone, Copy)]
pub(crate) enum Output<'a> {
    /// One or more layers of one size, none of them in an input. A dispatch writes every layer of
    /// their textures, counting rows through them all.
    Layers(&'a [Layer<'a>]),
    /// The first of these storage buffers. The rest are read.
    Buffers(&'a [&'a Buffer]),
}

/// One run of a program.
#[derive(Clone, Copy)]
pub(crate) struct Work<'a> {
    /// The texture for each unit.
    pub inputs: &'a [&'a Texture],
    pub output: Output<'a>,
    pub region: Rect,
    /// For a draw, what `tex_coord` spans, if that is more than the region.
    pub viewport: Option<Rect>,
    /// The columns and rows of texels that a work group of a compute program covers.
    pub group: Option<[usize; 2]>,
}

/// The vertices that every draw uses.
pub(super) struct Quad {
    buffer: glow::Buffer,
    /// From ES 3.0. A core profile draws nothing without one.
    array: Option<glow::VertexArray>,
}

impl Current<'_> {
    pub fn run(&self, work: Work) -> Result<()> {
        (0..).zip(work.inputs).for_each(|(unit, texture)| self.bind_texture(unit, texture));
        match (work.group, work.output) {
            (Some(group), _) => self.dispatch(work, group),
            (None, Output::Layers(targets)) => self.draw(work, targets)?,
            (None, Output::Buffers(_)) => unreachable!("only a dispatch writes buffers"),
        }
        Ok(())
    }

    fn dispatch(&self, Work { output, region, .. }: Work, [group_x, group_y]: [usize; 2]) {
        // SAFETY: a compute program exists only on ES 3.1, which has these functions.
        unsafe {
            match output {
                Output::Layers(targets) => (0..).zip(targets).for_each(|(unit, Layer { texture, .. })| {
                    self.borrow(Part::ImageUnit(unit));
                    let (name, format) = (Some(texture.name), gl_format(texture.extent.format)[0]);
                    self.gl.bind_image_texture(
                        unit,
                        name,
                        0,
                        texture.extent.layers > 1,
                        0,
                        glow::WRITE_ONLY,
                        format,
                    );
                }),
                Output::Buffers(buffers) => (0..).zip(buffers).for_each(|(index, buffer)| {
                    self.borrow(Part::StorageBuffer(index));
                    self.gl.bind_buffer_base(glow::SHADER_STORAGE_BUFFER, index, Some(buffer.name));
                }),
            }
            self.gl.dispatch_compute(
                region.width.div_ceil(group_x) as u32,
                region.height.div_ceil(group_y) as u32,
                1,
            );
        }
        self.barrier();
        if let Output::Buffers(_) = output {
            let every_buffer_use = glow::SHADER_STORAGE_BARRIER_BIT
                | glow::PIXEL_BUFFER_BARRIER_BIT
                | glow::BUFFER_UPDATE_BARRIER_BIT;
            // SAFETY: as above.
            unsafe { self.gl.memory_barrier(every_buffer_use) };
        }
    }

    /// Orders earlier writes before whatever fetches, overwrites, reads back or uploads next.
    pub fn barrier(&self) {
        const EVERY_TEXTURE_USE: u32 = glow::TEXTURE_FETCH_BARRIER_BIT
            | glow::SHADER_IMAGE_ACCESS_BARRIER_BIT
            | glow::FRAMEBUFFER_BARRIER_BIT
            | glow::TEXTURE_UPDATE_BARRIER_BIT;
        if self.context.caps.tier >= Tier::Es31 {
            // SAFETY: ES 3.1 has this function.
            unsafe { self.gl.memory_barrier(EVERY_TEXTURE_USE) };
        }
    }

    fn draw(&self, Work { region, viewport, .. }: Work, targets: &[Layer]) -> Result<()> {
        self.borrow(Part::Drawing);
        self.bind_quad()?;
        self.bind_target(targets[0])?;
        let others = &targets[1..];
        if !others.is_empty() {
            self.set_other_targets(others, true);
        }
        // SAFETY: the bound buffer holds the four vertices that are drawn.
        unsafe {
            let [x, y, width, height] = viewport.unwrap_or(region).to_i32();
            self.gl.viewport(x, y, width, height);
            if viewport.is_some() {
                let [x, y, width, height] = region.to_i32();
                self.borrow(Part::Scissor);
                self.gl.scissor(x, y, width, height);
                self.gl.enable(glow::SCISSOR_TEST);
            }
            self.gl.draw_arrays(glow::TRIANGLE_STRIP, 0, 4);
            if viewport.is_some() {
                self.gl.disable(glow::SCISSOR_TEST);
            }
        }
        if !others.is_empty() {
            self.set_other_targets(others, false);
        }
        Ok(())
    }

    /// Lends further attachments to the bound framebuffer, or takes them back.
    fn set_other_targets(&self, others: &[Layer], are_attached: bool) {
        let mut buffers = vec![glow::COLOR_ATTACHMENT0];
        for (index, &layer) in (1..).zip(others) {
            self.attach(index, are_attached.then_some(layer));
            buffers.extend(are_attached.then_some(glow::COLOR_ATTACHMENT0 + index as u32));
        }
        // SAFETY: several targets are used only from ES 3.0, which has this function.
        unsafe { self.gl.draw_buffers(&buffers) };
    }

    /// The crate's own context keeps the quad bound. An app's needs it again in each call.
    fn bind_quad(&self) -> Result<()> {
        let is_unbound = self.borrow(Part::Vertices);
        let quad = match self.context.quad.get() {
            Some(_) if !is_unbound => return Ok(()),
            Some(quad) => quad,
            None => self.create_quad().map(|quad| self.context.quad.get_or_init(|| quad))?,
        };
        // SAFETY: the attribute reads only the quad's buffer.
        unsafe {
            quad.array.inspect(|&array| self.gl.bind_vertex_array(Some(array)));
            self.gl.bind_buffer(glow::ARRAY_BUFFER, Some(quad.buffer));
            self.gl.vertex_attrib_pointer_f32(0, 2, glow::FLOAT, false, 0, 0);
            self.gl.enable_vertex_attrib_array(0);
        }
        Ok(())
    }

    fn create_quad(&self) -> Result<Quad> {
        const DOING: &str = "making a vertex buffer";
        const CORNERS: [f32; 8] = [0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 1.0];
        let (gl, has_arrays) = (self.gl, self.context.caps.tier >= Tier::Es3);
        // SAFETY: glow takes the size from the slice.
        let quad = unsafe {
            let buffer = gl.create_buffer().map_err(|_| self.refused(DOING))?;
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(buffer));
            gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, bytemuck::cast_slice(&CORNERS), glow::STATIC_DRAW);
            Quad { buffer, array: has_arrays.then(|| gl.create_vertex_array().ok()).flatten() }
        };
        match if quad.array.is_some() == has_arrays { self.check(DOING) } else { Err(self.refused(DOING)) } {
            Ok(()) => Ok(quad),
            Err(error) => {
                self.delete_quad(quad);
                Err(error)
            }
        }
    }

    pub(super) fn delete_quad(&self, quad: Quad) {
        // SAFETY: the objects are this context's, and their only handle is consumed.
        unsafe {
            quad.array.inspect(|&array| self.gl.delete_vertex_array(array));
            self.gl.delete_buffer(quad.buffer);
        }
    }
}
