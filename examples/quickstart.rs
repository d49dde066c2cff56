//! A map, a fused sum and a matrix-vector product on the best device.

use glarray::{Context, GpuArray};

fn main() -> glarray::Result<()> {
    let ctx = Context::new()?;
    let info = ctx.info();
    println!("{}, tier {}{}", info.renderer, info.tier, if info.is_software { " (on the CPU)" } else { "" });

    let a = ctx.upload(&[1.0f32, 2.0, 3.0, 4.0])?;
    let doubled = ctx.map(&a, "x*2.0")?;
    println!("doubled: {:?}, with sum {}", doubled.to_vec()?, ctx.reduce_sum(&doubled)?);

    let m = ctx.upload_shaped(&[1.0f32, 0.0, 0.0, 1.0, 0.5, 0.5, 0.5, 0.5], &[2, 4])?;
    println!("matrix times vector: {:?}", ctx.matvec(&m, &a)?.to_vec()?);

    // Neither array is ever stored: both are computed inside the sum.
    let n = 1_000_000;
    let t: GpuArray<f32> = ctx.expr("(float(i) + 0.5) / n").arg("n", n as f32).shape(&[n]).run()?;
    println!("pi by integration: {:.5}", ctx.reduce_mean(&ctx.map(&t, "4.0 / (1.0 + x*x)")?)?);
    Ok(())
}
