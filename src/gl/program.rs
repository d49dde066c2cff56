//! Compiling programs and setting their uniforms.

use glow::HasContext;

use super::{Current, Version};
use crate::error::Result;
use crate::scalar::{Constant, Scalar, Type};

/// The shaders of a program.
#[derive(Clone, Copy)]
pub(crate) enum Stages<'a> {
    Compute(&'a str),
    /// A fragment shader, which gets `vec2 tex_coord`, and whether it is in GLSL ES 3.00.
    Fragment(&'a str, bool),
}

/// A linked program of one context. It must be given back with [`Current::delete_program`].
#[derive(Debug)]
pub(crate) struct Program {
    pub(super) name: glow::Program,
    /// The uniforms that the driver kept.
    pub uniforms: Vec<Uniform>,
}

#[derive(Debug)]
pub(crate) struct Uniform {
    pub name: String,
    /// `None` for a sampler, or for a type that the crate does not set.
    pub ty: Option<Type>,
    pub is_sampler: bool,
    /// The elements of an array, or 1.
    pub len: usize,
    location: glow::UniformLocation,
}

/// GL's codes for each scalar type, by width.
const TYPE_CODES: [(Scalar, [u32; 4]); 4] = [
    (Scalar::Bool, [glow::BOOL, glow::BOOL_VEC2, glow::BOOL_VEC3, glow::BOOL_VEC4]),
    (Scalar::Int, [glow::INT, glow::INT_VEC2, glow::INT_VEC3, glow::INT_VEC4]),
    (
        Scalar::Uint,
        [glow::UNSIGNED_INT, glow::UNSIGNED_INT_VEC2, glow::UNSIGNED_INT_VEC3, glow::UNSIGNED_INT_VEC4],
    ),
    (Scalar::Float, [glow::FLOAT, glow::FLOAT_VEC2, glow::FLOAT_VEC3, glow::FLOAT_VEC4]),
];

impl Program {
    pub fn uniform(&self, name: &str) -> Option<&Uniform> {
        self.uniforms.iter().find(|uniform| uniform.name == name)
    }
}

impl Current<'_> {
    /// The inner error is the driver's log, for source that it rejects.
    pub fn compile(&self, stages: Stages) -> Result<Result<Program, String>> {
        const DOING: &str = "compiling a shader";
        let sources = match stages {
            Stages::Compute(source) => vec![(glow::COMPUTE_SHADER, source)],
            Stages::Fragment(source, is_es3) => {
                let vertex = match is_es3 {
                    true => include_str!("../../shaders/quad_300.vert"),
                    false => include_str!("../../shaders/quad_100.vert"),
                };
                vec![(glow::VERTEX_SHADER, vertex), (glow::FRAGMENT_SHADER, source)]
            }
        };
        let gl = self.gl;
        // SAFETY: every object is made here, and glow passes strings with their lengths.
        let built = unsafe {
            let name = gl.create_program().map_err(|_| self.refused(DOING))?;
            let compiled = sources.into_iter().try_for_each(|(stage, source)| {
                let shader = gl.create_shader(stage)?;
                gl.shader_source(shader, &Version(gl).translate(source, stage));
                gl.compile_shader(shader);
                gl.attach_shader(name, shader);
                let outcome = if gl.get_shader_compile_status(shader) {
                    Ok(())
                } else {
                    Err(gl.get_shader_info_log(shader))
                };
                // An attached shader lives on until its program is deleted.
                gl.delete_shader(shader);
                outcome
            });
            let linked = compiled.and_then(|()| {
                gl.bind_attrib_location(name, 0, "corner");
                gl.link_program(name);
                if gl.get_program_link_status(name) { Ok(()) } else { Err(gl.get_program_info_log(name)) }
            });
            let checked = self.check(DOING);
            if linked.is_err() || checked.is_err() {
                gl.delete_program(name);
            }
            checked?;
            linked.map(|()| name)
        };
        Ok(built.map(|name| Program { name, uniforms: self.active_uniforms(name) }))
    }

    fn active_uniforms(&self, program: glow::Program) -> Vec<Uniform> {
        // SAFETY: the program is linked, and each index is below its count of uniforms.
        let describe = |index: u32| unsafe {
            let active = self.gl.get_active_uniform(program, index)?;
            let location = self.gl.get_uniform_location(program, &active.name)?;
            let ty = TYPE_CODES.iter().find_map(|(scalar, codes)| {
                Some(Type::new(*scalar, codes.iter().position(|&code| code == active.utype)? + 1))
            });
            let name = active.name.trim_end_matches("[0]").to_owned();
            let is_sampler = active.utype == glow::SAMPLER_2D;
            Some(Uniform { name, ty, is_sampler, len: active.size as usize, location })
        };
        // SAFETY: the program is linked.
        (0..unsafe { self.gl.get_active_uniforms(program) }).filter_map(describe).collect()
    }

    pub fn delete_program(&self, program: &Program) {
        // SAFETY: the program is this context's.
        unsafe { self.gl.delete_program(program.name) };
    }

    /// Selects the program that uniforms are set on and that runs next.
    pub fn use_program(&self, program: &Program) -> Result<()> {
        self.borrow_program()?;
        // SAFETY: the program is this context's.
        unsafe { self.gl.use_program(Some(program.name)) };
        Ok(())
    }

    /// Points a sampler of the program in use at a texture unit.
    pub fn set_sampler(&self, uniform: &Uniform, unit: usize) {
        self.set_uniform(uniform, Type::INT, &[unit as u32]);
    }

    pub fn set_constant(&self, uniform: &Uniform, value: &Constant) {
        self.set_uniform(uniform, value.ty, value.components());
    }

    /// Sets a uniform of the program in use, or the start of an array, from the bits of its values.
    pub fn set_uniform(&self, uniform: &Uniform, ty: Type, bits: &[u32]) {
        let (gl, location) = (self.gl, Some(&uniform.location));
        let (ints, floats): (&[i32], &[f32]) = (bytemuck::cast_slice(bits), bytemuck::cast_slice(bits));
        // SAFETY: glow derives each count from the slice's length. Only a shader in GLSL ES 3.00
        // has unsigned uniforms, so their functions are loaded.
        unsafe {
            match (ty.scalar, ty.width) {
                (Scalar::Float, 1) => gl.uniform_1_f32_slice(location, floats),
                (Scalar::Float, 2) => gl.uniform_2_f32_slice(location, floats),
                (Scalar::Float, 3) => gl.uniform_3_f32_slice(location, floats),
                (Scalar::Float, _) => gl.uniform_4_f32_slice(location, floats),
                (Scalar::Uint, 1) => gl.uniform_1_u32_slice(location, bits),
                (Scalar::Uint, 2) => gl.uniform_2_u32_slice(location, bits),
                (Scalar::Uint, 3) => gl.uniform_3_u32_slice(location, bits),
                (Scalar::Uint, _) => gl.uniform_4_u32_slice(location, bits),
                (_, 1) => gl.uniform_1_i32_slice(location, ints),
                (_, 2) => gl.uniform_2_i32_slice(location, ints),
                (_, 3) => gl.uniform_3_i32_slice(location, ints),
                (_, _) => gl.uniform_4_i32_slice(location, ints),
            }
        }
    }
}
