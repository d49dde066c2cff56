//! Heat spreads through a plate whose rim is held at zero. Writes `heat.png`.

mod support;

use glarray::{Context, GpuArray, Kernel};

const SIDE: usize = 512;

fn main() -> support::Outcome {
    let ctx = Context::new()?;
    let heat = Kernel::builder()
        .input::<f32>("u")
        .uniform::<f32>("k")
        .body("u + k*(u(-1,0) + u(1,0) + u(0,-1) + u(0,1) - 4.0*u)")
        .edge(1, "0.0")
        .build(&ctx)?;

    // Hot and cold squares.
    let squares = "row / 64 % 2 == 1 && col / 64 % 2 == 1 ? ((row + col) / 128 % 3 == 0 ? -1.0 : 1.0) : 0.0";
    let mut u: GpuArray<f32> = ctx.expr(squares).shape(&[SIDE, SIDE]).run()?;
    support::simulate(&ctx, 1000, SIDE * SIDE, |steps| {
        u = heat.call().arg("k", 0.2f32).iterate("u", &u, steps)?;
        Ok(())
    })?;
    support::save(&support::colour(&ctx, &u, 0.8)?, "heat.png")
}
