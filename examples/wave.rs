//! A wave passes through two slits. Writes `wave.png`.

mod support;

use glarray::{Context, GpuArray, Kernel};

const SHAPE: [usize; 2] = [400, 640];

fn main() -> support::Outcome {
    let ctx = Context::new()?;
    // Each cell's share of its displacement that survives a step: 0 in the wall, and a little
    // under 1 near the rim, which soaks waves up.
    let medium = "if (abs(col - 120) < 3 && abs(abs(row - 200) - 36) > 7) return 0.0;
        float rim = max(0, 50 - min(min(row, 399 - row), 639 - col));
        return 1.0 - 2e-5*rim*rim;";
    let medium: GpuArray<f32> = ctx.expr(medium).shape(&SHAPE).run()?;
    medium.eval()?;
    let wave = Kernel::builder()
        .input::<f32>("u")
        .input::<f32>("before")
        .input::<f32>("medium")
        .uniform::<f32>("source")
        .body(
            "if (col == 0) return source;
             float curvature = u(-1,0) + u(1,0) + u(0,-1) + u(0,1) - 4.0*u;
             return medium*(2.0*u - medium*before + 0.45*curvature);",
        )
        .build(&ctx)?;

    // A step needs the last two states, so three textures take turns.
    let (mut u, mut before) = (ctx.zeros::<f32>(&SHAPE)?, ctx.zeros::<f32>(&SHAPE)?);
    let mut time = 0.0f32;
    support::simulate(&ctx, 1000, u.len(), |steps| {
        for _ in 0..steps {
            time += 0.2;
            let call = wave.call().arg("u", &u).arg("before", &before).arg("medium", &medium);
            let next = call.arg("source", time.sin()).run()?;
            next.eval()?;
            before = std::mem::replace(&mut u, next);
        }
        Ok(())
    })?;
    support::save(&support::colour(&ctx, &u, 0.6)?, "wave.png")
}
