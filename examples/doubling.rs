//! Doubles the red byte of a 64 x 64 RGBA8 matrix with a raw OpenGL ES 2.0 fragment shader.

use glarray::{Context, GpuArray, Kernel, Rgba8};

const SIDE: usize = 64;

const SHADER: &str = "
precision mediump float;
uniform sampler2D matrix;
uniform float factor;
varying vec2 tex_coord;

void main() {
    vec4 texel = texture2D(matrix, tex_coord);
    gl_FragColor = vec4(texel.r * factor, texel.gba);
}";

fn main() -> glarray::Result<()> {
    let ctx = Context::new()?;
    let texels: Vec<Rgba8> =
        (0..SIDE * SIDE).map(|k| Rgba8([(k / SIDE + k % SIDE) as u8, 0, 0, 255])).collect();
    let matrix = ctx.upload_shaped(&texels, &[SIDE, SIDE])?;
    print_corner("Before", &matrix)?;

    let scale =
        Kernel::builder().input::<Rgba8>("matrix").uniform::<f32>("factor").fragment(SHADER).build(&ctx)?;
    print_corner("After", &scale.call().arg("matrix", &matrix).arg("factor", 2.0f32).run()?)
}

fn print_corner(title: &str, matrix: &GpuArray<Rgba8>) -> glarray::Result<()> {
    println!("{title}:");
    for row in matrix.to_vec()?.chunks(SIDE).take(8) {
        println!("{}", row[..8].iter().map(|texel| format!("{:4}", texel.0[0])).collect::<String>());
    }
    Ok(())
}
