//! Random well-typed programs, run on every tier and on the CPU.
//!
//! `GLARRAY_TEST_PROGRAMS` sets how many; the default keeps the test quick.

mod evaluate;
mod generate;
mod tree;

use fastrand::Rng;
use glarray::GpuArray;

use self::tree::Value;
use crate::support::*;

const LEN: usize = 67;

#[test]
fn random_programs_agree_with_the_cpu_on_every_tier() {
    let count = std::env::var("GLARRAY_TEST_PROGRAMS")
        .map_or(if is_slow_driver() { 20 } else { 60 }, |count| count.parse().unwrap());
    every_tier(|ctx| {
        for seed in 0..count {
            let mut rng = Rng::with_seed(seed);
            let program = generate::program(&mut rng);
            let ints: Vec<i32> = (0..LEN).map(|_| generate::integer(&mut rng)).collect();
            let uints: Vec<u32> = (0..LEN).map(|_| generate::integer(&mut rng) as u32).collect();
            let (bytes, shorts): (Vec<u8>, Vec<i16>) = (noise(seed, LEN), noise(!seed, LEN));
            let floats: Vec<f32> = (0..LEN).map(|_| generate::float(&mut rng)).collect();
            let (scalar, bound) = (generate::integer(&mut rng), rng.i32(0..6));

            let source = program.to_string();
            let found: GpuArray<i32> = (ctx.expr(&source).shape(&[LEN]).arg("k", scalar).arg("bound", bound))
                .arg("n", ctx.upload(&ints)?)
                .arg("w", ctx.upload(&uints)?)
                .arg("byte", ctx.upload(&bytes)?)
                .arg("short", ctx.upload(&shorts)?)
                .arg("x", ctx.upload(&floats)?)
                .run()?;
            for (i, found) in found.to_vec()?.into_iter().enumerate() {
                let ints = [
                    ("i", i as i32),
                    ("k", scalar),
                    ("bound", bound),
                    ("n", ints[i]),
                    ("byte", bytes[i].into()),
                    ("short", shorts[i].into()),
                ];
                let others = [("w", Value::Uint(uints[i])), ("x", Value::Float(floats[i]))];
                let arguments: Vec<_> =
                    ints.map(|(name, value)| (name, Value::Int(value))).into_iter().chain(others).collect();
                assert_eq!(
                    found,
                    evaluate::run(&program, arguments.iter().copied()),
                    "seed {seed}, {arguments:?}:\n{source}"
                );
            }
        }
        Ok(())
    });
}
