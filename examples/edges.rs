//! Finds the edges in a picture: grey, blur, Sobel, threshold. Writes `edges.png`.
//!
//! `cargo run --release --example edges -- photo.jpg` reads a PNG or JPEG. With no argument, it
//! draws a picture of its own.

mod support;

use std::time::Instant;

use glarray::{Border, Context, GpuArray, Rgba8};
use support::Outcome;

const SOBEL: &str = "
    float across = x(-1,1) + 2.0*x(0,1) + x(1,1) - x(-1,-1) - 2.0*x(0,-1) - x(1,-1);
    float down = x(1,-1) + 2.0*x(1,0) + x(1,1) - x(-1,-1) - 2.0*x(-1,0) - x(-1,1);
    return length(vec2(across, down));";

const DISCS: &str = "
    vec3 colour = vec3(0.95, 0.93, 0.88);
    for (int k = 0; k < 14; k++) {
        vec2 centre = vec2(480.0, 270.0) + vec2(28.0, 14.0)*k*vec2(cos(2.4*k), sin(2.4*k));
        if (distance(vec2(col, row), centre) < 110.0 - 5.0*k) colour = 0.45 + 0.4*cos(1.9*k + vec3(0, 1, 2));
    }
    return vec4(colour, 1.0);";

fn edges(ctx: &Context, picture: &GpuArray<Rgba8>) -> glarray::Result<GpuArray<Rgba8>> {
    let grey: GpuArray<f32> = ctx.map_to(picture, "dot(x.rgb, vec3(0.299, 0.587, 0.114))")?;
    let blurred = ctx.gaussian_blur(&grey, 1.2, Border::Reflect)?;
    let slope = ctx.stencil(&blurred, SOBEL, Border::Clamp)?;
    // This runs in the same pass as the Sobel filter.
    ctx.map_to(&slope, "vec4(vec3(x > 0.15 ? 0.0 : 1.0), 1.0)")
}

fn main() -> Outcome {
    let ctx = Context::new()?;
    let picture: GpuArray<Rgba8> = match std::env::args().nth(1) {
        Some(path) => {
            let photo =
                image::open(&path).map_err(|error| format!("cannot read {path}: {error}"))?.into_rgba8();
            ctx.upload_shaped(
                bytemuck::cast_slice(&photo),
                &[photo.height() as usize, photo.width() as usize],
            )?
        }
        None => ctx.expr(DISCS).shape(&[540, 960]).run()?,
    };
    picture.eval()?;
    // The first frame compiles the shaders.
    support::save(&edges(&ctx, &picture)?, "edges.png")?;

    let (start, frames) = (Instant::now(), 10);
    (0..frames).try_for_each(|_| edges(&ctx, &picture)?.eval())?;
    ctx.finish()?;
    println!(
        "{:?} pixels in {:.1?} a frame on {}",
        picture.shape(),
        start.elapsed() / frames,
        ctx.info().renderer
    );
    Ok(())
}
