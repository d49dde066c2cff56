//! Reductions and scans along an axis, and whole-array statistics.

use crate::support::*;

/// Lengths around the reductions' and scans' block sizes, along first, middle and last axes.
const SHAPES: [&[usize]; 9] =
    [&[1], &[4099], &[3, 65], &[65, 17], &[64, 16], &[257, 3], &[5, 130, 2], &[2, 67, 19], &[4, 1, 5]];

#[test]
fn sums_and_means_are_right_along_every_axis() {
    every_tier(|ctx| {
        for shape in SHAPES {
            let data = floats(1, shape.iter().product());
            let array = upload_dirty(ctx, &data, shape)?;
            for axis in 0..shape.len() {
                let sums = ctx.sum_axis(&array, axis)?;
                assert_eq!(sums.shape(), [&shape[..axis], &shape[axis + 1..]].concat());
                for (sum, line) in sums.to_vec()?.into_iter().zip(lines(shape, axis)) {
                    assert_sum((shape, axis), sum, line.iter().map(|&k| data[k].into()));
                }
            }
        }
        let bytes = ctx.upload_shaped(&[[200u8, 1]; 100].concat(), &[100, 2])?;
        assert_eq!(ctx.sum_axis(&bytes, 0)?.to_vec()?, [20_000u32, 100]);
        assert_each("mean", &ctx.mean_axis(&bytes, 0)?.to_vec()?, &[200.0, 1.0], |a, b| (a - b).abs() < 1e-4);
        Ok(())
    });
}

#[test]
fn extremes_take_the_first_of_ties_and_nan_along_every_axis() {
    every_tier(|ctx| {
        for shape in [&[70usize, 18][..], &[3, 131, 2]] {
            let data: Vec<f32> = floats(2, shape.iter().product())
                .iter()
                .map(|&x| if x > 0.99 { f32::NAN } else { (x * 4.0).round() })
                .collect();
            let array = ctx.upload_shaped(&data, shape)?;
            for axis in 0..2 {
                let first = |line: &[usize], sign: f32| {
                    let best = line.iter().map(|&k| sign * data[k]).fold(f32::MIN, f32::max);
                    line.iter()
                        .position(|&k| data[k].is_nan())
                        .or(line.iter().position(|&k| sign * data[k] == best))
                        .unwrap()
                };
                let places = |sign: f32| {
                    lines(shape, axis).iter().map(|line| first(line, sign) as u32).collect::<Vec<_>>()
                };
                let values = |sign: f32| {
                    lines(shape, axis).iter().map(|line| data[line[first(line, sign)]]).collect::<Vec<_>>()
                };
                assert_same((shape, axis), &ctx.argmin_axis(&array, axis)?.to_vec()?, &places(-1.0));
                assert_same((shape, axis), &ctx.argmax_axis(&array, axis)?.to_vec()?, &places(1.0));
                assert_floats((shape, axis), &ctx.min_axis(&array, axis)?.to_vec()?, &values(-1.0));
                assert_floats((shape, axis), &ctx.max_axis(&array, axis)?.to_vec()?, &values(1.0));
                assert_floats(
                    (shape, axis),
                    &ctx.reduce_axis(&array, axis, -9.0, "max(a, b)")?.to_vec()?,
                    &values(1.0),
                );
            }
        }
        Ok(())
    });
}

#[test]
fn empty_and_missing_axes() {
    every_tier(|ctx| {
        let empty = ctx.zeros::<f32>(&[2, 0])?;
        assert_eq!(
            (ctx.sum_axis(&empty, 1)?.to_vec()?, ctx.reduce_axis(&empty, 1, 1.0, "a*b")?.to_vec()?),
            (vec![0.0; 2], vec![1.0; 2])
        );
        assert_eq!(
            (ctx.max_axis(&empty, 0)?.len(), ctx.cumsum(&empty, 1)?.len(), ctx.cumsum(&empty, 0)?.len()),
            (0, 0, 0)
        );
        assert_fails(ctx.max_axis(&empty, 1), &["max_axis", "empty", "[2, 0]"]);
        assert_fails(ctx.sum_axis(&empty, 2), &["sum_axis", "axis 2", "[2, 0]"]);
        assert_fails(ctx.cumsum(&empty, 2), &["cumsum", "axis 2", "[2, 0]"]);
        assert_fails(ctx.scan(&empty, 0, 0.0, "a + c"), &["`c`"]);
        assert_fails(ctx.variance(&empty), &["variance", "empty"]);
        let none = ctx.zeros::<bool>(&[0])?;
        assert_eq!((ctx.norm(&empty)?, ctx.any(&none)?, ctx.all(&none)?), (0.0, false, true));
        Ok(())
    });
}

#[test]
fn cumsum_is_right_along_every_axis() {
    let flat = lengths().into_iter().map(|len| vec![len]);
    let shapes: Vec<Vec<usize>> = SHAPES.iter().map(|shape| shape.to_vec()).chain(flat).collect();
    every_tier(|ctx| {
        for shape in &shapes {
            let data = floats(3, shape.iter().product());
            let array = upload_dirty(ctx, &data, shape)?;
            for axis in 0..shape.len() {
                let found = ctx.cumsum(&array, axis)?.to_vec()?;
                for line in lines(shape, axis) {
                    line.iter().fold((0.0, 0.0), |(sum, size), &k| {
                        let (sum, size) = (sum + f64::from(data[k]), size + f64::from(data[k].abs()));
                        assert!(
                            (f64::from(found[k]) - sum).abs() <= 1e-5 * size,
                            "{shape:?} along {axis}, at {k}"
                        );
                        (sum, size)
                    });
                }
            }
        }
        Ok(())
    });
}

#[test]
fn scans_keep_order_and_integers_wrap() {
    let words: Vec<i32> = noise(4, 1001);
    let sparse: Vec<u8> = words.iter().map(|&word| if word % 9 == 0 { word as u8 } else { 0 }).collect();
    every_tier(|ctx| {
        let sums: Vec<i32> = words
            .iter()
            .scan(0i32, |sum, &word| {
                *sum = sum.wrapping_add(word);
                Some(*sum)
            })
            .collect();
        assert_same("wrapping", &ctx.cumsum(&ctx.upload(&words)?, 0)?.to_vec()?, &sums);
        let filled: Vec<u8> = (0..sparse.len())
            .map(|k| sparse[..=k].iter().copied().rfind(|&byte| byte != 0).unwrap_or(0))
            .collect();
        assert_same("last", &ctx.scan(&ctx.upload(&sparse)?, 0, 0, "b != 0 ? b : a")?.to_vec()?, &filled);
        assert_eq!(ctx.cumsum(&ctx.upload(&[true, false, true])?, 0)?.to_vec()?, [1, 1, 2]);
        assert_eq!(ctx.cumsum(&ctx.full(&[9], [1.0f32, -2.0])?, 0)?.to_vec()?[8], [9.0, -18.0]);
        Ok(())
    });
}

#[test]
fn variance_and_norm_survive_offsets_and_extremes() {
    let noise = floats(5, 10_007);
    every_tier(|ctx| {
        for (offset, scale) in [(0.0, 1.0), (1e6, 1.0), (0.0, 1e-30), (0.0, 1e30)] {
            let data: Vec<f32> = noise.iter().map(|x| offset + scale * x).collect();
            let (array, values) = (ctx.upload(&data)?, || data.iter().map(|&x| f64::from(x)));
            let norm = values().map(|x| x * x).sum::<f64>().sqrt();
            assert!((f64::from(ctx.norm(&array)?) / norm - 1.0).abs() < 1e-5, "{offset} {scale}");
            let mean = values().sum::<f64>() / 10_007.0;
            let variance = values().map(|x| (x - mean).powi(2)).sum::<f64>() / 10_007.0;
            assert!(
                scale != 1.0 || (f64::from(ctx.variance(&array)?) / variance - 1.0).abs() < 1e-5,
                "{offset}"
            );
        }
        assert_eq!(ctx.variance(&ctx.upload(&[3e38f32, 3e38])?)?, 0.0);
        assert_eq!(
            ctx.variance(&ctx.upload(&[2f32.powi(60), -(2f32.powi(60))].repeat(512))?)?,
            2f32.powi(120)
        );
        assert_eq!(ctx.variance(&ctx.upload(&[u32::MAX, u32::MAX - 4])?)?, 4.0);
        assert_eq!(ctx.variance(&ctx.upload(&[i32::MIN, i32::MAX])?)?, 2f32.powi(62));
        assert!(
            ctx.variance(&ctx.upload(&[1.0, f32::NAN])?)?.is_nan()
                && ctx.norm(&ctx.upload(&[f32::NAN])?)?.is_nan()
        );
        let one_true = ctx.expr("i == 4000").shape(&[4099]).run()?;
        assert_eq!(
            (ctx.any(&one_true)?, ctx.all(&one_true)?, ctx.all(&ctx.full(&[77], true)?)?),
            (true, false, true)
        );
        Ok(())
    });
}
