//! What the examples share.

#![allow(dead_code, reason = "each example uses only some of this")]

use std::io::IsTerminal;
use std::time::Instant;

use glarray::{Context, GpuArray, Rgba8};

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// Writes an array of shape `[height, width]` as a PNG.
pub fn save(picture: &GpuArray<Rgba8>, path: &str) -> Outcome {
    let (height, width) = (picture.shape()[0] as u32, picture.shape()[1] as u32);
    image::save_buffer(
        path,
        bytemuck::cast_slice(&picture.to_vec()?),
        width,
        height,
        image::ColorType::Rgba8,
    )?;
    println!("wrote {path}");
    Ok(())
}

/// Calls `advance` with parts of `steps` until all are done, under a progress bar on a terminal,
/// and prints the speed for a grid of `cells`.
pub fn simulate(
    ctx: &Context,
    steps: usize,
    cells: usize,
    mut advance: impl FnMut(usize) -> glarray::Result<()>,
) -> Outcome {
    const PARTS: usize = 40;
    let (start, shows_bar) = (Instant::now(), std::io::stderr().is_terminal());
    for part in 1..=PARTS {
        advance(steps * part / PARTS - steps * (part - 1) / PARTS)?;
        ctx.finish()?;
        if shows_bar {
            eprint!("\r[{:PARTS$}]{}", "#".repeat(part), if part == PARTS { "\n" } else { "" });
        }
    }
    let seconds = start.elapsed().as_secs_f64();
    let speed = (steps * cells) as f64 / seconds / 1e6;
    println!("{steps} steps in {seconds:.2} s: {speed:.0} million cells a second on {}", ctx.info().renderer);
    Ok(())
}

/// Colours values from `-limit` to `limit`: blue, through white, to red.
pub fn colour(ctx: &Context, field: &GpuArray<f32>, limit: f32) -> glarray::Result<GpuArray<Rgba8>> {
    let source = "float t = clamp(u / limit, -1.0, 1.0);
        return vec4(mix(vec3(1.0), t < 0.0 ? vec3(0.1, 0.3, 0.8) : vec3(0.8, 0.1, 0.1), abs(t)), 1.0);";
    ctx.expr(source).arg("u", field).arg("limit", limit).run()
}
