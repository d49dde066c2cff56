//! `sort`, `argsort`, `filter` and `histogram`.

use glarray::{Context, Number, Result, f16};

use crate::support::*;

#[test]
fn rows_of_any_length_are_sorted_stably() {
    let flat = [0, 1, 2, 3, 4, 5, 8, 9, 31, 32, 33, 1009, 1024, 1025, 1283].map(|len| [1, len]);
    every_tier(|ctx| {
        for [rows, length] in flat.into_iter().chain([[9, 37], [0, 4], [0, 40], [100, 3], [101, 103]]) {
            let data: Vec<i16> = noise::<i16>(1, rows * length).iter().map(|x| x / 1000).collect();
            let array = ctx.upload_shaped(&data, &[rows, length])?;
            let (mut order, mut sorted) = (Vec::new(), Vec::new());
            for row in data.chunks(length.max(1)) {
                let mut places: Vec<u32> = (0..length as u32).collect();
                places.sort_by_key(|&k| row[k as usize]);
                sorted.extend(places.iter().map(|&k| row[k as usize]));
                order.extend(places);
            }
            assert_same((rows, length), &ctx.sort(&array)?.to_vec()?, &sorted);
            assert_same((rows, length), &ctx.argsort(&array)?.to_vec()?, &order);
        }
        assert_fails(ctx.sort(&ctx.zeros::<f32>(&[])?), &["sort", "[]"]);
        Ok(())
    });
}

#[test]
fn floats_sort_with_nan_last_and_keep_their_bits() {
    let any: Vec<f32> = noise::<f32>(2, 3000)
        .into_iter()
        .chain([0.0, -0.0, f32::INFINITY, 0.0, -f32::INFINITY, -0.0])
        .collect();
    let plain: Vec<f32> = any.iter().copied().filter(|x| !x.is_nan() && *x != 0.0).collect();
    every_tier(|ctx| {
        for data in [&any, &plain] {
            let mut sorted = data.clone();
            sorted.sort_by(|a, b| a.partial_cmp(b).unwrap_or(a.is_nan().cmp(&b.is_nan())));
            assert_each("f32", &ctx.sort(&ctx.upload(data)?)?.to_vec()?, &sorted, |a, b| {
                a.to_bits() == b.to_bits()
            });
        }
        assert_eq!(
            ctx.sort(&ctx.upload(&[2.0, -6e-8, -3.0].map(f16::from_f32))?)?.to_vec()?,
            [-3.0, -6e-8, 2.0].map(f16::from_f32)
        );
        assert_eq!(ctx.sort(&ctx.upload(&[u32::MAX, 0, 1 << 31])?)?.to_vec()?, [0, 1 << 31, u32::MAX]);
        assert_eq!(ctx.sort(&ctx.upload(&[true, false, true])?)?.to_vec()?, [false, true, true]);
        Ok(())
    });
}

#[test]
fn filter_keeps_order() {
    every_tier(|ctx| {
        for len in [0, 1, 4, 5, 64, 1009, 4097] {
            let data = floats(3, len);
            for least in [-2.0, 0.3, 2.0] {
                let found = ctx.filter(&upload_dirty(ctx, &data, &[1, len])?, &format!("x > {least:?}"))?;
                assert_same(
                    (len, least),
                    &found.to_vec()?,
                    &data.iter().copied().filter(|&x| x > least).collect::<Vec<_>>(),
                );
            }
        }
        let pairs = ctx.upload_shaped(&[[1.0f32, 2.0], [4.0, 3.0], [5.0, 6.0], [7.0, 8.0]], &[2, 2])?;
        assert_eq!(ctx.filter(&pairs, "x.x < x.y && col == 0")?.to_vec()?, [[1.0, 2.0], [5.0, 6.0]]);
        assert_fails(ctx.filter(&pairs, "x.x"), &["bool"]);
        Ok(())
    });
}

fn check_histogram<T: Number + Into<f64>>(
    ctx: &Context,
    data: &[T],
    bins: usize,
    lo: f64,
    hi: f64,
) -> Result<()> {
    let mut expected = vec![0u32; bins];
    for value in data.iter().map(|&value| value.into()).filter(|value| (lo..=hi).contains(value)) {
        expected[(0..bins).rfind(|&bin| lo + bin as f64 * ((hi - lo) / bins as f64) <= value).unwrap()] += 1;
    }
    assert_same(
        (data.len(), bins, lo, hi),
        &ctx.histogram(&ctx.upload(data)?, bins, lo..=hi)?.to_vec()?,
        &expected,
    );
    Ok(())
}

#[test]
fn histograms_are_binned_as_in_numpy() {
    let edges = [-0.5f32, 0.0, -0.0, 0.1, 0.7].into_iter().flat_map(|x| [x.next_down(), x, x.next_up()]);
    let values: Vec<f32> =
        floats(4, 3000).into_iter().chain(edges).chain([f32::NAN, f32::INFINITY]).collect();
    every_tier(|ctx| {
        for len in [0, 1, 251, 252, 253, 255, 256, 257, 5001] {
            check_histogram(ctx, &noise::<u8>(5, len), 256, 0.0, 256.0)?;
        }
        check_histogram(ctx, &noise::<i8>(6, 700), 7, -10.5, 100.0)?;
        check_histogram(ctx, &values, 12, -0.5, 0.7)?;
        for bins in [1000, 2500] {
            check_histogram(ctx, &values, bins, -1.0, 1.0)?;
        }
        // This many bins are counted in sorted runs of 4,096.
        for len in [4096, 4097, 9001] {
            check_histogram(ctx, &noise::<i16>(8, len), 2049, -30_000.0, 30_000.0)?;
        }
        // Every run of a count that is kept in a byte is full, in each of a word's bytes.
        for value in [0, 1, 2, 255] {
            check_histogram(ctx, &[value as u8; 1100], 256, 0.0, 256.0)?;
        }
        check_histogram(ctx, &floats(7, if is_slow_driver() { 17_000 } else { 70_001 }), 5, -0.9, 0.8)?;
        let far: Vec<i32> = (0..500).map(|k| 2_000_000_000 + k).collect();
        check_histogram(ctx, &far, 77, 2e9 + 3.0, 2e9 + 400.0)?;
        check_histogram(ctx, &far.iter().map(|&k| k as f32).collect::<Vec<_>>(), 77, 2e9, 2e9 + 400.0)?;
        check_histogram(ctx, &values, 2, -1e300, 1e300)?;
        check_histogram(ctx, &[u32::MAX, u32::MAX - 1, 0], 3, -1.0, u32::MAX.into())?;

        let array = ctx.upload(&[2.0f32])?;
        assert_eq!(ctx.histogram(&array, 3, 2.0..=2.0)?.to_vec()?, [0, 1, 0]);
        assert_fails(ctx.histogram(&array, 0, 0.0..=1.0), &["`bins`"]);
        assert_fails(ctx.histogram(&array, 2, 1.0..=0.0), &["`range`"]);
        assert_fails(ctx.histogram(&array, 2, 0.0..=f64::NAN), &["`range`"]);
        Ok(())
    });
}

fn check_long_rows<T: glarray::Ordered + PartialOrd>(ctx: &Context, data: &[T], length: usize) -> Result<()> {
    let data = &data[..data.len() / length * length];
    let (array, mut order) = (ctx.upload_shaped(data, &[data.len() / length, length])?, Vec::new());
    for row in data.chunks(length) {
        let mut places: Vec<u32> = (0..length as u32).collect();
        places.sort_by(|&a, &b| row[a as usize].partial_cmp(&row[b as usize]).unwrap());
        order.extend(places);
    }
    let sorted: Vec<T> = (0..data.len()).map(|k| data[k / length * length + order[k] as usize]).collect();
    assert_same(length, &ctx.sort(&array)?.to_vec()?, &sorted);
    assert_same(length, &ctx.argsort(&array)?.to_vec()?, &order);
    Ok(())
}

#[test]
fn long_rows_of_every_type_are_sorted_stably() {
    every_tier(|ctx| {
        let is_by_radix = ctx.info().tier == glarray::Tier::Es31 && !ctx.info().renderer.contains("softpipe");
        let extremes = [f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::MIN, 1e-45, -1e-45, 0.0];
        let reals: Vec<f32> =
            extremes.into_iter().chain(noise::<f32>(1, 6000).into_iter().filter(|x| !x.is_nan())).collect();
        check_long_rows(ctx, &reals, reals.len())?;
        if is_by_radix {
            let long = if is_slow_driver() { 5003 } else { 1_100_003 };
            check_long_rows(ctx, &noise::<i32>(2, long), long)?;
            check_long_rows(ctx, &noise::<u32>(3, 5000), 257)?;
            check_long_rows(ctx, &noise::<i16>(4, 5000), 2500)?;
            check_long_rows(ctx, &noise::<u16>(5, 5000), 201)?;
            check_long_rows(ctx, &noise::<i8>(6, 5000), 64)?;
            check_long_rows(ctx, &noise::<u8>(7, 5000), 4999)?;
            check_long_rows(ctx, &floats(8, 5000).into_iter().map(f16::from_f32).collect::<Vec<_>>(), 5000)?;
            check_long_rows(ctx, &floats(9, 5000).iter().map(|&x| x > 0.0).collect::<Vec<_>>(), 33)?;
            check_long_rows(ctx, &[&[-0.0, 0.0, -0.0], &reals[..]].concat(), 4097)?;
            let (_, profile) = ctx.profile(|| ctx.sort(&ctx.upload(&reals)?))?;
            assert!(profile.passes.iter().any(|pass| pass.name == "radix"), "{profile}");
        }
        Ok(())
    });
}
