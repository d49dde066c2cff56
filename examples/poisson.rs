//! The potential of a few charges in an earthed box, by conjugate gradients. Writes `poisson.png`.

#[path = "support/conjugate_gradient.rs"]
mod conjugate_gradient;
mod support;

use conjugate_gradient::Solver;
use glarray::{Context, GpuArray};

const SIDE: usize = 256;

fn main() -> support::Outcome {
    let ctx = Context::new()?;
    let charges = "float disc(vec2 centre) { return float(distance(vec2(col, row), centre) < 12.0); }
        return 0.01*(disc(vec2(80, 90)) - disc(vec2(170, 100)) + 0.5*disc(vec2(150, 190)));";
    let charges: GpuArray<f32> = ctx.expr(charges).shape(&[SIDE, SIDE]).run()?;

    let mut solver = Solver::new(&ctx, &charges)?;
    let (first, read_backs) = (solver.squares.clone(), ctx.stats().read_backs);
    support::simulate(&ctx, 600, SIDE * SIDE, |steps| (0..steps).try_for_each(|_| solver.step(&ctx)))?;
    println!("read-backs while solving: {}", ctx.stats().read_backs - read_backs);
    println!("relative residual: {:.1e}", (solver.squares.item()? / first.item()?).sqrt());

    let contours = ctx.map(&solver.u, "floor(x*10.0 + 0.5) / 10.0")?;
    support::save(&support::colour(&ctx, &contours, 1.0)?, "poisson.png")
}
