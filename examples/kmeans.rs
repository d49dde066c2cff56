//! Clusters random points with k-means. Every step stays on the GPU.

use std::time::Instant;

use glarray::{Context, GpuArray};

const POINTS: usize = 200_000;
const CLUSTERS: usize = 4;
const STEPS: u32 = 10;

fn main() -> glarray::Result<()> {
    let ctx = Context::new()?;
    // One row for each coordinate. The points lie around the corners (±3, ±3).
    let noise = ctx.random_normal(&[2, POINTS], 1)?;
    let points = ctx.map(&noise, "x + ((col >> row & 1) == 1 ? 3.0 : -3.0)")?;
    points.eval()?;
    let mut centres = points.slice(1, ..CLUSTERS)?;

    let start = Instant::now();
    for _ in 0..STEPS {
        let distance = "distance(vec2(p.at(0, col), p.at(1, col)), vec2(c.at(0, row), c.at(1, row)))";
        let distances: GpuArray<f32> =
            ctx.expr(distance).arg("p", &points).arg("c", &centres).shape(&[CLUSTERS, POINTS]).run()?;
        let nearest = ctx.argmin_axis(&distances, 0)?;
        let members: GpuArray<f32> = ctx
            .expr("float(nearest == uint(row))")
            .arg("nearest", &nearest)
            .shape(&[CLUSTERS, POINTS])
            .run()?;

        let sums = ctx.sum_axis(&ctx.zip(&points.reshape(&[2, 1, POINTS])?, &members, "x*y")?, 2)?;
        let call = ctx.expr("count > 0.0 ? sum / count : old").arg("count", ctx.sum_axis(&members, 1)?);
        centres = call.arg("sum", &sums).arg("old", &centres).run()?;
    }
    let found = ctx.transpose(&centres)?.to_vec()?;
    println!(
        "{STEPS} steps over {POINTS} points in {:.2?}, with compiling, on {}",
        start.elapsed(),
        ctx.info().renderer
    );
    for centre in found.chunks(2) {
        println!("centre at ({:5.2}, {:5.2})", centre[0], centre[1]);
    }
    Ok(())
}
