//! Draws the Mandelbrot set into `mandelbrot.png`.

mod support;

use std::time::Instant;

use glarray::{Context, GpuArray, Kernel, Rgba8};

const HEIGHT: usize = 768;
const WIDTH: usize = 1024;

fn main() -> support::Outcome {
    let ctx = Context::new()?;
    let mandelbrot = Kernel::builder()
        .uniform::<[f32; 2]>("corner")
        .uniform::<f32>("scale")
        .uniform::<i32>("steps")
        .functions(
            "vec4 palette(float t) { return vec4(0.5 + 0.5*cos(3.0 + 0.15*t + vec3(0.0, 0.6, 1.0)), 1.0); }",
        )
        .body(
            "vec2 c = corner + scale*vec2(col, row);
             vec2 z = vec2(0.0);
             float count = 0.0;
             for (int k = 0; k < steps; k++) {
                 z = vec2(z.x*z.x - z.y*z.y, 2.0*z.x*z.y) + c;
                 if (dot(z, z) > 256.0) break;
                 count++;
             }
             if (dot(z, z) <= 256.0) return vec4(0.0, 0.0, 0.0, 1.0);
             return palette(count + 4.0 - log2(log2(dot(z, z))));",
        )
        .build(&ctx)?;

    let start = Instant::now();
    let call =
        mandelbrot.call().arg("corner", [-2.3f32, -1.2]).arg("scale", 2.4 / HEIGHT as f32).arg("steps", 256);
    let picture: GpuArray<Rgba8> = call.shape(&[HEIGHT, WIDTH]).run()?;
    picture.eval()?;
    ctx.finish()?;
    println!(
        "{WIDTH} x {HEIGHT} pixels in {:.0?}, with compiling, on {}",
        start.elapsed(),
        ctx.info().renderer
    );
    support::save(&picture, "mandelbrot.png")
}
