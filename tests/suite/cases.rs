//! Faults that users of similar libraries have reported, each with a small input and its answer.
//!
//! Those that need a faulty driver or another process are in `faults`, `memory`, `contexts` and
//! `lifetimes`.

use glarray::f16;

use crate::support::*;

const NAN: f32 = f32::NAN;
const INFINITY: f32 = f32::INFINITY;

#[test]
fn built_ins_give_rusts_answer_where_glsl_gives_none() {
    every_tier(|ctx| {
        let cases: [(&str, &[f32], &[f32]); 7] = [
            ("pow(x, 2.0)", &[-3.0], &[9.0]),
            ("pow(x, 3.0)", &[-2.0], &[-8.0]),
            ("pow(x, 0.0)", &[0.0], &[1.0]),
            ("pow(x, 1.5)", &[-4.0], &[NAN]),
            ("tanh(x)", &[100.0, -100.0, 1e30], &[1.0, -1.0, 1.0]),
            ("round(x)", &[0.5, 1.5, 2.5, -2.5], &[1.0, 2.0, 3.0, -3.0]),
            ("isnan(x) ? 1.0 : 0.0", &[INFINITY, 0.5, NAN], &[0.0, 0.0, 1.0]),
        ];
        for (source, input, expected) in cases {
            assert_floats(source, &apply(ctx, source, input)?, expected);
        }
        Ok(())
    });
}

#[test]
fn nan_wins_in_every_order() {
    every_tier(|ctx| {
        for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
            let array = ctx.upload(&order.map(|k| [2.0, NAN, 1.0][k]))?;
            assert!(ctx.reduce_max(&array)?.is_nan() && ctx.reduce_min(&array)?.is_nan());
            assert!(ctx.map(&array, "max(max(x.at(0), x.at(1)), x.at(2))")?.to_vec()?[0].is_nan());
        }
        Ok(())
    });
}

#[test]
fn integers_truncate_and_keep_every_digit() {
    every_tier(|ctx| {
        assert_eq!(apply(ctx, "x % 3", &[-4, -1, 5])?, [-1, -1, 2]);
        assert_eq!(apply(ctx, "x / 2", &[-7])?, [-3]);
        assert_eq!(apply(ctx, "x*2", &[821_892_087])?, [1_643_784_174]);
        Ok(())
    });
}

#[test]
fn no_codec_sampler_or_dither_changes_a_float() {
    every_tier(|ctx| {
        let powers = (1..255u32)
            .flat_map(|exponent| [0, 1, 2].map(|step| f32::from_bits((exponent << 23) + step - 1)));
        let values: Vec<f32> =
            powers.filter(|x| x.is_normal()).chain([f32::MAX, 100_000.0, 2049.0]).collect();
        let same = |values: &[f32], shape: &[usize]| {
            let found =
                ctx.expr("x*k").arg("x", &ctx.upload_shaped(values, shape)?).arg("k", 1.0).run::<f32>()?;
            found.to_vec().map(|found| assert_same(shape, &found, values))
        };
        same(&values, &[values.len()])?;
        let ramp: Vec<f32> = (0..4096).map(|k| k as f32).collect();
        same(&ramp, &[1, 4096])?;
        same(&ramp, &[4096, 1])?;
        same(&[0.1; 4096], &[64, 64])
    });
}

#[test]
fn no_start_value_or_padding_takes_part() {
    every_tier(|ctx| {
        assert_eq!(ctx.reduce_min(&ctx.upload(&[3e38f32, 2e38])?)?, 2e38);
        assert_eq!(ctx.reduce_max(&ctx.upload(&[-INFINITY; 2])?)?, -INFINITY);
        assert_eq!(ctx.reduce_max(&ctx.upload(&[-3.0f32, -1.0, -7.0])?)?, -1.0);
        assert_eq!(ctx.reduce_sum(&ctx.map(&ctx.upload(&[1.0f32; 3])?, "1.0/x")?)?, 3.0);
        Ok(())
    });
}

#[test]
fn sums_are_accurate_at_any_length_every_time() {
    every_tier(|ctx| {
        let ramp: Vec<f32> = (0..10_000).map(|k| k as f32).collect();
        assert!((ctx.reduce_sum(&ctx.upload(&ramp)?)? / 49_995_000.0 - 1.0).abs() < 1e-6);
        for len in [65_537, 1, 0] {
            assert_eq!(ctx.reduce_sum(&ctx.upload(&vec![1f32; len])?)?, len as f32);
        }
        let array = ctx.upload(&ramp[1..=1024])?;
        (0..100).try_for_each(|_| ctx.reduce_sum(&array).map(|sum| assert_eq!(sum, 524_800.0)))
    });
}

#[test]
fn more_work_groups_than_one_axis_holds() {
    // A work group has up to 256 invocations of four elements.
    let zeros = vec![0f32; if is_slow_driver() { 65_537 } else { 65_537 * 1024 }];
    every_tier(|ctx| {
        let ones = ctx.map(&ctx.upload(&zeros)?, "x + 1.0")?.to_vec()?;
        assert!(ones.len() == zeros.len() && ones.iter().all(|&x| x == 1.0));
        Ok(())
    });
}

#[test]
fn the_driver_does_not_simplify_across_calls() {
    every_tier(|ctx| {
        for (first, second, input, expected) in
            [("log(x)", "exp(x)", -1.0, NAN), ("exp(x)", "log(x)", 200.0, INFINITY)]
        {
            let between = ctx.map(&ctx.upload(&[input])?, first)?;
            assert_floats("fused", &ctx.map(&between, second)?.to_vec()?, &[expected]);
            between.eval()?;
            assert_floats("stored", &ctx.map(&between, second)?.to_vec()?, &[expected]);
        }
        Ok(())
    });
}

#[test]
fn half_float_stores_round() {
    every_tier(|ctx| {
        assert_eq!(apply(ctx, "x*1.5", &[f16::from_f32(1.000_976_6)])?, [f16::from_f32(1.501_953_1)]);
        Ok(())
    });
}

#[test]
fn ten_maps_and_a_sum_read_back_four_bytes_once() {
    every_tier(|ctx| {
        let mapped = (0..10).try_fold(ctx.upload(&[0f32; 5000])?, |array, _| ctx.map(&array, "x + 1.0"))?;
        assert_eq!(ctx.reduce_sum(&mapped)?, 50_000.0);
        assert_eq!((ctx.stats().read_backs, ctx.stats().bytes_read), (1, 4));
        Ok(())
    });
}
