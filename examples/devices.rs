//! Prints each device with its tier, limits and self-test, in a form fit for a bug report.

use std::env::consts::{ARCH, OS};

use glarray::{Context, Result, Tier};

/// Whether a small map and sum come out right.
fn trial(device: usize, tier: Tier) -> Result<bool> {
    let ctx = Context::builder().device(device).tier(tier).build()?;
    let ramp = ctx.expr("float(i)").shape(&[1000]).run::<f32>()?;
    Ok(ctx.reduce_sum(&ctx.map(&ramp, "x*2.0")?)? == 999_000.0)
}

fn main() -> Result<()> {
    println!("glarray {} on {ARCH} {OS}", env!("CARGO_PKG_VERSION"));
    for (name, value) in
        std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("GLARRAY_"))
    {
        println!("{}={}", name.display(), value.display());
    }
    for (index, device) in Context::devices()?.iter().enumerate() {
        println!("\ndevice {index}: {device}");
        for tier in [Tier::Es2, Tier::Es3, Tier::Es31].into_iter().filter(|&tier| tier <= device.tier) {
            match trial(index, tier) {
                Ok(is_right) => {
                    println!("  on {tier:7} a map and a sum are {}", if is_right { "right" } else { "WRONG" })
                }
                Err(error) => println!("  on {tier:7} {error}"),
            }
        }
    }
    Ok(())
}
