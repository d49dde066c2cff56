//! Computes inside an app's own GL context, made with glutin and winit. The app renders a frame to a
//! texture; glarray takes its statistics and draws its edges and histogram to another; the app shows
//! both.
//!
//! `cargo run --release --example host_texture -- 100` closes the window after 100 frames.

mod scene;
mod window;

use glarray::{Border, Context, GpuArray, Rgba8};

use crate::scene::{SIDE, Scene};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

const BINS: usize = 64;
/// Row 0 is the bottom of a rendered frame, so the bars grow upward.
const PLOT: &str = "
    bool is_bar = float(row) < 1.5 * sqrt(float(counts.at(col * bins / side))) / 4.0;
    return is_bar ? vec4(1.0, 0.6, 0.1, 1.0) : vec4(vec3(4.0 * edges), 1.0);";

/// Everything that glarray does. The app's GL state is untouched by it.
fn analyse(ctx: &Context, scene: &Scene, is_reported: bool) -> glarray::Result<()> {
    // SAFETY: the scene's textures are `SIDE` by `SIDE`.
    let frame: GpuArray<Rgba8> = unsafe { ctx.import_texture(scene.frame.0.get(), &[SIDE, SIDE]) }?;
    let grey: GpuArray<f32> = ctx.map_to(&frame, "dot(x.rgb, vec3(0.299, 0.587, 0.114))")?;
    if is_reported {
        let (mean, least, greatest) =
            (ctx.reduce_mean(&frame)?, ctx.reduce_min(&grey)?, ctx.reduce_max(&grey)?);
        println!("mean colour {mean:.3?}, brightness from {least:.3} to {greatest:.3}");
    }
    let edges = ctx.stencil(&grey, "length(vec2(x(0,1) - x(0,-1), x(1,0) - x(-1,0)))", Border::Clamp)?;
    let plot = ctx.expr(PLOT).arg("edges", edges).arg("counts", ctx.histogram(&grey, BINS, 0.0..=1.0)?);
    let plot: GpuArray<Rgba8> = plot.arg("bins", BINS as i32).arg("side", SIDE as i32).run()?;
    // SAFETY: as above.
    unsafe { plot.copy_to_texture(scene.result.0.get()) }
}

fn main() -> Outcome {
    let frames = std::env::args().nth(1).map_or(Ok(usize::MAX), |count| count.parse())?;
    window::run([2 * SIDE as u32, SIDE as u32], frames, |loader| {
        // SAFETY: the window's context is current, and outlives what is made here.
        let (ctx, scene) = unsafe { (Context::from_loader(loader)?, Scene::new(loader)?) };
        println!("{}", ctx.info());
        Ok(Box::new(move |number, size| {
            scene.render(number as f32 / 60.0);
            analyse(&ctx, &scene, number % 60 == 0)?;
            scene.show(size);
            Ok(())
        }))
    })
}
