//! Arithmetic operators.

use glarray::{Context, Error, Rgba8};

use crate::support::*;

#[test]
fn operators_fuse_and_agree_with_the_cpu() {
    every_tier(|ctx| {
        let (x, y) = (floats(1, 600), floats(2, 30));
        let (a, b) = (ctx.upload_shaped(&x, &[20, 30])?, ctx.upload(&y)?);
        let result = (-(&a * 2.0 + &b) - (1.5 - &a) * b.clone() / 4.0).run()?;
        assert_eq!(passes(ctx, || result.eval())?, 1);
        let expected: Vec<f32> =
            (0..600).map(|k| -(x[k] * 2.0 + y[k % 30]) - (1.5 - x[k]) * y[k % 30] / 4.0).collect();
        assert_each("floats", &result.to_vec()?, &expected, |a, b| (a - b).abs() < 1e-6);
        Ok(())
    });
}

#[test]
fn each_operator_stores_as_its_element_type() {
    every_tier(|ctx| {
        assert_eq!((ctx.upload(&[200u8, 3])? * 2 - 10).run()?.to_vec()?, [245, 0]);
        assert_eq!((100 / -ctx.upload(&[7i32, 0, i32::MIN])?).run()?.to_vec()?, [-14, 0, 0]);
        assert_eq!((3 - ctx.upload(&[4u32])?).run()?.item()?, u32::MAX);
        assert_eq!((0.5 * ctx.upload(&[[2.0f32, 6.0]])? + [1.0, 2.0]).run()?.item()?, [2.0, 5.0]);
        assert_eq!((ctx.upload(&[Rgba8([10, 20, 200, 0])])? * 2.0).run()?.item()?, Rgba8([20, 40, 255, 0]));
        Ok(())
    });
}

#[test]
fn a_mistake_is_kept_until_run() {
    every_tier(|ctx| {
        let (a, b) = (ctx.upload(&[1i32, 2])?, ctx.upload(&[1, 2, 3])?);
        assert_fails((2 * (&a - (&a + &b)) + 1).run(), &["left + right", "[2]", "[3]"]);
        assert!(matches!((&a * Context::new()?.upload(&[1])?).run(), Err(Error::WrongContext(_))));
        Ok(())
    });
}
