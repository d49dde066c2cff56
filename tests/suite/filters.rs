//! `correlate`, its separable form, Gaussian blur and `resize`.

use glarray::{Border, Rgba8};

use crate::support::grid::{BORDERS, correlate};
use crate::support::*;

fn widened<T: Copy + Into<f64>>(values: &[T]) -> Vec<f64> {
    values.iter().map(|&value| value.into()).collect()
}

fn is_near(found: &f32, exact: &f64) -> bool {
    (f64::from(*found) - exact).abs() < 1e-4
}

/// Rounded to nearest and saturated, but for a sum that is within rounding error of a tie.
fn is_rounded(found: &u8, exact: &f64) -> bool {
    (f64::from(*found) - exact.clamp(0.0, 255.0)).abs() < 0.501
}

#[test]
fn correlate_matches_scipy_for_any_weights() {
    let cases: [(&[usize], &[usize]); 9] = [
        (&[45, 62], &[3, 3]),
        (&[1, 1], &[5, 5]),
        (&[45, 62], &[2, 4]),
        (&[7, 3], &[9, 8]),
        (&[44, 63], &[8, 9]),
        (&[3000], &[101]),
        (&[30, 33, 3], &[3, 3, 1]),
        (&[9, 10, 17], &[4, 4, 4]),
        (&[90, 30], &[61, 1]),
    ];
    every_tier(|ctx| {
        for (case, (shape, filter)) in cases.into_iter().enumerate() {
            let (data, mut weights) = (floats(1, shape.iter().product()), floats(2, filter.iter().product()));
            weights[1] = 0.0;
            let borders = if case < 2 { &BORDERS[..] } else { &BORDERS[case % 5..][..1] };
            for &border in borders {
                let found =
                    ctx.correlate(&upload_dirty(ctx, &data, shape)?, &weights, filter, border)?.to_vec()?;
                let expected = correlate(&widened(&data), shape, &widened(&weights), filter, border);
                assert_each((shape, filter, border), &found, &expected, is_near);
            }
        }
        Ok(())
    });
}

#[test]
fn large_filters_run_within_the_least_limits() {
    let (shape, data) = ([40, 37], floats(3, 40 * 37));
    driver::every_tier(
        |faults| faults.least_limits = Some(glarray::Tier::Es2),
        |ctx| {
            for side in [7, 31] {
                let weights = floats(4, side * side);
                let found = ctx.correlate(
                    &ctx.upload_shaped(&data, &shape)?,
                    &weights,
                    &[side, side],
                    Border::Reflect,
                )?;
                let expected =
                    correlate(&widened(&data), &shape, &widened(&weights), &[side, side], Border::Reflect);
                assert_each(side, &found.to_vec()?, &expected, is_near);
            }
            Ok(())
        },
    );
}

#[test]
fn filters_keep_the_type_and_ignore_what_has_no_weight() {
    let sharpen = [0.0, -0.7, 0.0, -0.7, 3.8, -0.7, 0.0, -0.7, 0.0];
    let bytes: Vec<u8> = noise(5, 50 * 61 * 4);
    every_tier(|ctx| {
        let expected =
            correlate(&widened(&bytes), &[50, 61, 4], &widened(&sharpen), &[3, 3, 1], Border::Mirror);
        let planar =
            ctx.correlate(&ctx.upload_shaped(&bytes, &[50, 61, 4])?, &sharpen, &[3, 3, 1], Border::Mirror)?;
        assert_each("u8", &planar.to_vec()?, &expected, is_rounded);
        let pixels = ctx.upload_shaped::<Rgba8>(bytemuck::cast_slice(&bytes), &[50, 61])?;
        let packed = ctx.correlate(&pixels, &sharpen, &[3, 3], Border::Mirror)?.to_vec()?;
        assert_each("Rgba8", bytemuck::cast_slice(&packed), &expected, is_rounded);

        let compiled = ctx.stats().programs_compiled;
        ctx.correlate(&pixels, &sharpen.map(|weight| weight * 0.5), &[3, 3], Border::Mirror)?.eval()?;
        assert_eq!(ctx.stats().programs_compiled, compiled);

        assert_eq!(
            ctx.correlate(&ctx.upload(&[-7, 100_000])?, &[0.5, 0.25], &[2], Border::Clamp)?.to_vec()?,
            [-5, 24_996]
        );
        let holed = ctx.upload(&[1.0, f32::NAN, 2.0])?;
        assert_eq!(ctx.correlate(&holed, &[1.0, 0.0, 1.0], &[3], Border::Clamp)?.to_vec()?[1], 3.0);
        assert_eq!(ctx.correlate(&holed, &[0.0], &[1], Border::Clamp)?.to_vec()?, [0.0; 3]);
        let ring: Vec<f32> = (0..61).map(|k| if k == 30 { 0.0 } else { 1.0 }).collect();
        assert_eq!(ctx.correlate(&holed, &ring, &[61], Border::Clamp)?.to_vec()?[1], 90.0);
        Ok(())
    });
}

#[test]
fn a_separable_filter_equals_its_outer_product() {
    let (shape, data, down, across) = ([46, 59], floats(6, 46 * 59), floats(7, 4), floats(8, 7));
    let product: Vec<f64> =
        down.iter().flat_map(|&a| across.iter().map(move |&b| f64::from(a) * f64::from(b))).collect();
    every_tier(|ctx| {
        for border in BORDERS {
            let found =
                ctx.correlate_separable(&ctx.upload_shaped(&data, &shape)?, &[&down, &across], border)?;
            assert_each(
                border,
                &found.to_vec()?,
                &correlate(&widened(&data), &shape, &product, &[4, 7], border),
                is_near,
            );
        }
        Ok(())
    });
}

#[test]
fn gaussian_blur_matches_scipy() {
    let bytes: Vec<u8> = noise(9, 30 * 41 * 4);
    every_tier(|ctx| {
        let pixels = ctx.upload_shaped::<Rgba8>(bytemuck::cast_slice(&bytes), &[30, 41])?;
        let channels = ctx.upload_shaped(&bytes, &[30, 41, 4])?;
        for (sigma, radius) in [(0.0f64, 0), (0.9, 4), (7.0, 28)] {
            let bell: Vec<f64> = (-radius..=radius)
                .map(|k| if k == 0 { 1.0 } else { (-f64::from(k * k) / (2.0 * sigma * sigma)).exp() })
                .collect();
            let bell: Vec<f64> = bell.iter().map(|height| height / bell.iter().sum::<f64>()).collect();
            let rows = correlate(&widened(&bytes), &[30, 41, 4], &bell, &[bell.len(), 1, 1], Border::Reflect);
            let expected = correlate(&rows, &[30, 41, 4], &bell, &[1, bell.len(), 1], Border::Reflect);
            let sigma = sigma as f32;
            assert_each(
                sigma,
                bytemuck::cast_slice(&ctx.gaussian_blur(&pixels, sigma, Border::Reflect)?.to_vec()?),
                &expected,
                is_rounded,
            );
            assert_each(
                sigma,
                &ctx.gaussian_blur_axes(&channels, &[sigma, sigma, 0.0], Border::Reflect)?.to_vec()?,
                &expected,
                is_rounded,
            );
        }
        let colour = ctx.full(&[5, 5], Rgba8([255, 51, 0, 255]))?;
        assert_eq!(
            ctx.gaussian_blur(&colour, 1.0, Border::Color([1.0, 0.2, 0.0, 1.0]))?.to_vec()?,
            colour.to_vec()?
        );
        Ok(())
    });
}

fn resized(data: &[f64], [rows, columns, channels]: [usize; 3], to: [usize; 2]) -> Vec<f64> {
    let around = |at: usize, old: usize, new: usize| {
        let place = ((at as f64 + 0.5) * old as f64 / new as f64 - 0.5).clamp(0.0, old as f64 - 1.0);
        [(place.floor() as usize, 1.0 - place.fract()), (place.ceil() as usize, place.fract())]
    };
    let element = |index: usize| {
        let place = coordinates(index, &[to[0], to[1], channels]);
        let corners = around(place[0], rows, to[0])
            .into_iter()
            .flat_map(|r| around(place[1], columns, to[1]).map(|c| (r, c)));
        corners.map(|(r, c)| r.1 * c.1 * data[(r.0 * columns + c.0) * channels + place[2]]).sum()
    };
    (0..to[0] * to[1] * channels).map(element).collect()
}

#[test]
fn resize_interpolates_between_cell_centres() {
    every_tier(|ctx| {
        for (from, to) in [
            ([1, 1], [3, 4]),
            ([20, 31], [47, 64]),
            ([47, 64], [20, 31]),
            ([9, 17], [9, 17]),
            ([33, 5], [1, 70]),
        ] {
            let data = floats(10, from[0] * from[1]);
            let found = ctx.resize(&upload_dirty(ctx, &data, &from)?, &to)?;
            assert_eq!(found.shape(), to);
            assert_each(
                (from, to),
                &found.to_vec()?,
                &resized(&widened(&data), [from[0], from[1], 1], to),
                is_near,
            );
        }
        let bytes: Vec<u8> = noise(11, 20 * 31 * 4);
        let expected = resized(&widened(&bytes), [20, 31, 4], [33, 18]);
        let is_close = |found: &u8, exact: &f64| (f64::from(*found) - exact).abs() < 0.51;
        assert_each(
            "u8",
            &ctx.resize(&ctx.upload_shaped(&bytes, &[20, 31, 4])?, &[33, 18])?.to_vec()?,
            &expected,
            is_close,
        );
        let pixels =
            ctx.resize(&ctx.upload_shaped::<Rgba8>(bytemuck::cast_slice(&bytes), &[20, 31])?, &[33, 18])?;
        assert_each("Rgba8", bytemuck::cast_slice(&pixels.to_vec()?), &expected, is_close);
        assert_eq!(ctx.resize(&ctx.upload(&[0, 8])?, &[4])?.to_vec()?, [0, 2, 6, 8]);
        assert_eq!(ctx.resize(&ctx.upload(&[1.0, f32::INFINITY])?, &[2])?.to_vec()?, [1.0, f32::INFINITY]);
        Ok(())
    });
}

#[test]
fn bad_filters_are_errors() {
    every_tier(|ctx| {
        let (m, border) = (ctx.zeros::<f32>(&[4, 5])?, Border::Clamp);
        assert_fails(
            ctx.correlate(&m, &[1.0; 8], &[3, 3], border),
            &["correlate", "[3, 3]", "9 weights", "8"],
        );
        assert_fails(ctx.correlate(&m, &[1.0; 3], &[3], border), &["correlate", "[3]", "[4, 5]"]);
        assert_fails(ctx.correlate(&m, &[], &[0, 3], border), &["correlate", "[0, 3]"]);
        assert_fails(ctx.correlate(&m, &[1.0, f32::NAN], &[1, 2], border), &["`weights`", "NaN", "index 1"]);
        assert_fails(ctx.correlate(&m, &[1.0; 40_000], &[200, 200], border), &["limit"]);
        assert_fails(ctx.correlate_separable(&m, &[&[1.0, 2.0]], border), &["correlate_separable", "2 axes"]);
        assert_fails(ctx.gaussian_blur(&m, -1.0, border), &["`sigma`", "-1"]);
        assert_fails(ctx.gaussian_blur(&m, f32::NAN, border), &["`sigma`"]);
        assert_fails(ctx.gaussian_blur(&m.reshape(&[2, 2, 5])?, 1.0, border), &["gaussian_blur_axes"]);
        assert_fails(ctx.resize(&m, &[2, 2, 2]), &["resize", "[4, 5]", "[2, 2, 2]"]);
        assert_fails(ctx.resize(&m.slice(0, ..0)?, &[2, 2]), &["resize", "empty"]);
        assert_eq!(ctx.resize(&m, &[0, 2])?.shape(), [0, 2]);
        Ok(())
    });
}
