//! Every operation, on arrays of many pages.

use std::f64::consts::TAU;

use fastrand::Rng;
use glarray::{Border, Context, Element, Error, GpuArray, Kernel, Result, Rgba8, Tier, f16};

use crate::support::grid::{self, BORDERS};
use crate::support::{driver, *};

const SIDE: usize = 64;

/// Runs `test` with 64-texel textures and the least texture units. It is given the 32-bit elements
/// in a page.
fn paged(test: impl Fn(&Context, usize) -> Result<()>) {
    driver::every_tier_with(
        |faults| faults.least_limits = Some(Tier::Es2),
        |builder| builder.max_texture_size(SIDE),
        |ctx| test(ctx, SIDE * SIDE * if ctx.info().tier == Tier::Es2 { 1 } else { 4 }),
    );
}

/// More pages than there are texture units.
fn many(page: usize) -> usize {
    if is_slow_driver() { 9 * SIDE * SIDE + page / 2 } else { 19 * page + 7 }
}

/// As many pages as an operation that reads at random is sure to manage.
fn several(ctx: &Context, page: usize) -> usize {
    if ctx.info().tier == Tier::Es2 || is_slow_driver() { 3 * page - 100 } else { 10 * page + 3 }
}

/// Flat, square, tall, wide, wider than a page, and with three axes.
fn shapes(len: usize) -> Vec<Vec<usize>> {
    let side = len.isqrt();
    let mut shapes = vec![vec![len], vec![side, side + 1], vec![len / 3, 3], vec![3, len / 3]];
    if !is_slow_driver() {
        shapes.extend([vec![len / 60, 60], vec![11, len / 11], vec![5, len / 5 / 67, 67]]);
    }
    shapes
}

fn small_integers(shape: &[usize]) -> Vec<i32> {
    let mut rng = Rng::with_seed(shape[0] as u64);
    (0..shape.iter().product()).map(|_: usize| rng.i32(-100..100)).collect()
}

fn transfers<T: Element + bytemuck::Pod>(ctx: &Context, len: usize) -> Result<()> {
    for shape in shapes(len) {
        let data: Vec<T> = noise(1, shape.iter().product());
        let array = ctx.upload_shaped(&data, &shape)?;
        let bytes = |values: &[T]| bytemuck::cast_slice::<T, u8>(values).to_vec();
        assert_same(&shape, &bytes(&array.to_vec()?), &bytes(&data));
        let (mut other, row) = (noise::<T>(2, data.len()), data.len() / shape[0]);
        array.write(&other)?;
        assert_same(&shape, &bytes(&array.slice(0, 1..)?.to_vec()?), &bytes(&other[row..]));
        let padded: Vec<T> = data.chunks(row).flat_map(|row| row.iter().chain(&row[..1])).copied().collect();
        ctx.upload_strided(&padded, &shape, row + 1)?.read_into(&mut other)?;
        assert_same(&shape, &bytes(&other), &bytes(&data));
    }
    Ok(())
}

#[test]
fn every_element_type_is_transferred_and_sliced() {
    paged(|ctx, page| {
        transfers::<f32>(ctx, many(page))?;
        transfers::<u8>(ctx, 4 * many(page))?;
        transfers::<f16>(ctx, many(page))?;
        transfers::<Rgba8>(ctx, many(page))?;
        transfers::<[f32; 2]>(ctx, many(page) / 2)?;
        transfers::<[f32; 4]>(ctx, many(page) / 4)
    });
}

#[test]
fn element_wise_work_broadcasts_and_mixes_types() {
    paged(|ctx, page| {
        let split = Kernel::builder()
            .input::<i32>("x")
            .output::<i32>("twice")
            .output::<f32>("half")
            .output::<u8>("byte");
        let split = split.body("twice = 2*x; half = 0.5*x; byte = x;").build(ctx)?;
        for shape in shapes(many(page)) {
            let (data, row) = (small_integers(&shape), small_integers(&shape[shape.len() - 1..]));
            let array = ctx.upload_shaped(&data, &shape)?;
            let bytes: GpuArray<i8> = ctx.map_to(&array, "x")?;
            bytes.eval()?;
            let call =
                ctx.expr("x*r + b + i + col").arg("x", &array).arg("r", &ctx.upload(&row)?).arg("b", &bytes);
            let at = |k: usize| data[k] * row[k % row.len()] + data[k] + (k + k % row.len()) as i32;
            assert_same(&shape, &call.run::<i32>()?.to_vec()?, &(0..data.len()).map(at).collect::<Vec<_>>());
            let parts = split.call().arg("x", &array).run_all()?;
            assert_each(&shape, &parts.take::<i32>("twice")?.to_vec()?, &data, |&a, &x| a == 2 * x);
            assert_each(&shape, &parts.take::<f32>("half")?.to_vec()?, &data, |&a, &x| a == 0.5 * x as f32);
            assert_each(&shape, &parts.take::<u8>("byte")?.to_vec()?, &data, |&a, &x| {
                i32::from(a) == x.max(0)
            });
            assert_same(&shape, &ctx.full(&shape, 7u16)?.to_vec()?, &vec![7; data.len()]);
        }
        // The stream itself is checked elsewhere; here it must not depend on the pages.
        let (whole, len) = (Context::builder().tier(ctx.info().tier).build()?, [many(page)]);
        assert_same(
            "uniform",
            &ctx.random_uniform(&len, 3)?.to_vec()?,
            &whole.random_uniform(&len, 3)?.to_vec()?,
        );
        assert_same(
            "normal",
            &ctx.random_normal(&len, 3)?.to_vec()?,
            &whole.random_normal(&len, 3)?.to_vec()?,
        );
        Ok(())
    });
}

#[test]
fn whole_arrays_are_reduced() {
    paged(|ctx, page| {
        for len in [page + 1, if is_slow_driver() { many(page) } else { 70 * page + 1 }] {
            let (data, integers) = (floats(1, len), noise::<i32>(2, len));
            let (array, wide) = (upload_dirty(ctx, &data, &[len])?, || data.iter().map(|&x| f64::from(x)));
            assert_sum(len, ctx.reduce_sum(&ctx.map(&array, "x*2.0")?)?, wide().map(|x| 2.0 * x));
            assert_sum(len, ctx.reduce_mean(&array)?, wide().map(|x| x / len as f64));
            assert_sum(len, ctx.dot(&array, &ctx.upload(&data)?)?.item()?, wide().map(|x| x * x));
            assert_sum(len, ctx.norm(&array)?.powi(2), wide().map(|x| x * x));
            let mean = wide().sum::<f64>() / len as f64;
            assert_sum(len, ctx.variance(&array)?, wide().map(|x| (x - mean).powi(2) / len as f64));
            let [least, greatest] =
                [f32::min, f32::max].map(|pick| data.iter().copied().reduce(pick).unwrap());
            assert_eq!([ctx.reduce_min(&array)?, ctx.reduce_max(&array)?], [least, greatest]);
            assert_eq!([data[ctx.argmin(&array)?], data[ctx.argmax(&array)?]], [least, greatest]);
            let is_last = ctx.expr("i == last").arg("last", len as i32 - 1).shape(&[len]).run()?;
            assert!(ctx.any(&is_last)? && !ctx.all(&is_last)?);
            let array = ctx.upload(&integers)?;
            assert_eq!(ctx.reduce_sum(&array)?, integers.iter().map(|&x| i64::from(x)).sum());
            assert_eq!(ctx.reduce(&array, 0, "a ^ b")?, integers.iter().fold(0, |a, b| a ^ b));
            let bytes: &[u8] = bytemuck::cast_slice(&integers);
            let array = ctx.upload(bytes)?;
            assert_eq!(ctx.reduce_sum(&array)?, bytes.iter().map(|&x| u64::from(x)).sum());
            assert_eq!(
                ctx.dot(&array, &array)?.item()?,
                bytes.iter().fold(0u32, |sum, &x| sum.wrapping_add(u32::from(x).pow(2)))
            );
        }
        Ok(())
    });
}

#[test]
fn every_axis_is_reduced_and_scanned() {
    paged(|ctx, page| {
        for shape in
            shapes(many(page)).into_iter().filter(|shape| shape[0] != 11 && shape.last() != Some(&60))
        {
            let data = small_integers(&shape);
            let array = ctx.upload_shaped(&data, &shape)?;
            for axis in 0..shape.len() {
                let (what, lines) = ((&shape, axis), lines(&shape, axis));
                let values = |line: &[usize]| line.iter().map(|&k| data[k]).collect::<Vec<_>>().into_iter();
                assert_each(what, &ctx.sum_axis(&array, axis)?.to_vec()?, &lines, |&sum, line| {
                    sum == values(line).sum()
                });
                let mut sums = data.clone();
                lines.iter().flat_map(|line| line.windows(2)).for_each(|pair| sums[pair[1]] += sums[pair[0]]);
                assert_same(what, &ctx.cumsum(&array, axis)?.to_vec()?, &sums);
            }
        }
        Ok(())
    });
}

#[test]
fn bytes_are_reduced_and_scanned_across_rows_longer_than_a_page() {
    paged(|ctx, page| {
        let shape = [13, if is_slow_driver() { page + 1 } else { 5 * page + 1 }];
        let data: Vec<u8> = noise(3, 13 * shape[1]);
        let (array, lines) = (ctx.upload_shaped(&data, &shape)?, lines(&shape, 0));
        let values = |line: &[usize]| line.iter().map(|&k| data[k]).collect::<Vec<_>>().into_iter();
        assert_each("min", &ctx.min_axis(&array, 0)?.to_vec()?, &lines, |&x, line| {
            Some(x) == values(line).min()
        });
        assert_each("max", &ctx.max_axis(&array, 0)?.to_vec()?, &lines, |&x, line| {
            Some(x) == values(line).max()
        });
        assert_each("argmin", &ctx.argmin_axis(&array, 0)?.to_vec()?, &lines, |&at, line| {
            Some(data[line[at as usize]]) == values(line).min()
        });
        assert_each("argmax", &ctx.argmax_axis(&array, 0)?.to_vec()?, &lines, |&at, line| {
            Some(data[line[at as usize]]) == values(line).max()
        });
        assert_each("mean", &ctx.mean_axis(&array, 0)?.to_vec()?, &lines, |&mean, line| {
            (mean - values(line).map(f32::from).sum::<f32>() / 13.0).abs() < 1e-3
        });
        assert_each("or", &ctx.reduce_axis(&array, 0, 0, "a | b")?.to_vec()?, &lines, |&x, line| {
            x == values(line).fold(0, |a, b| a | b)
        });
        let mut peaks = data.clone();
        (shape[1]..data.len()).for_each(|k| peaks[k] = peaks[k].max(peaks[k - shape[1]]));
        assert_same("scan", &ctx.scan(&array, 0, 0, "max(a, b)")?.to_vec()?, &peaks);
        Ok(())
    });
}

#[test]
fn matrices_are_multiplied() {
    paged(|ctx, page| {
        for shape in shapes(many(page)).into_iter().filter(|shape| shape.len() == 2) {
            let (matrix, vector) = (small_integers(&shape), small_integers(&shape[1..]));
            let found = ctx.matvec(&ctx.upload_shaped(&matrix, &shape)?, &ctx.upload(&vector)?)?;
            let rows: Vec<&[i32]> = matrix.chunks(shape[1]).collect();
            assert_each(&shape, &found.to_vec()?, &rows, |&x, row| {
                x == row.iter().zip(&vector).map(|(a, b)| a * b).sum()
            });
        }
        let (len, side) = (many(page), many(page).isqrt());
        for [rows, shared, columns] in
            [[len / 10, 10, 7], [3, side, side], [2, 10, len / 10], [side, 3, side]]
        {
            let (a, b) = (small_integers(&[rows, shared]), small_integers(&[shared, columns]));
            let found = ctx.matmul(
                &ctx.upload_shaped(&a, &[rows, shared])?,
                &ctx.upload_shaped(&b, &[shared, columns])?,
            )?;
            let at = |k: usize| {
                (0..shared).map(|j| a[k / columns * shared + j] * b[j * columns + k % columns]).sum()
            };
            assert_same(
                [rows, shared, columns],
                &found.to_vec()?,
                &(0..rows * columns).map(at).collect::<Vec<i32>>(),
            );
        }
        Ok(())
    });
}

#[test]
fn stencils_cross_pages_with_every_border() {
    paged(|ctx, page| {
        for (shape, border) in shapes(many(page)).into_iter().zip(BORDERS.into_iter().cycle().skip(1)) {
            let (data, rank) = (small_integers(&shape), shape.len());
            let offsets = [[-1, 2, 1], [1, -1, -3]].map(|offsets| offsets[..rank].to_vec());
            let [before, after] =
                offsets.each_ref().map(|offsets| format!("{offsets:?}").replace(['[', ']'], ""));
            let source = format!("x({before}) - 2*x({after}) + x");
            let step = |data: Vec<i32>| -> Vec<i32> {
                let at = |k, side: usize| {
                    grid::neighbour(k, &offsets[side], &shape, border).map_or(3, |k| data[k])
                };
                (0..data.len()).map(|k| at(k, 0) - 2 * at(k, 1) + data[k]).collect()
            };
            let (array, once) = (ctx.upload_shaped(&data, &shape)?, step(data));
            assert_same((&shape, border), &ctx.stencil(&array, &source, border)?.to_vec()?, &once);
            assert_same(
                (&shape, border),
                &ctx.expr(&source).border(border).iterate("x", &array, 2)?.to_vec()?,
                &step(once),
            );
        }
        Ok(())
    });
}

#[test]
fn filters_cross_pages_however_far_they_reach() {
    paged(|ctx, page| {
        let side = many(page).isqrt();
        let mut cases =
            vec![([side, side], [3, 3], Border::Mirror), ([12, side * side / 12], [11, 1], Border::Reflect)];
        if !is_slow_driver() {
            cases.extend([([side, side], [61, 1], Border::Wrap), ([side, side], [8, 7], Border::Reflect)]);
        }
        for (shape, filter, border) in cases {
            let (data, weights) = (small_integers(&shape), small_integers(&filter));
            let wide = |values: &[i32]| values.iter().map(|&x| f64::from(x)).collect::<Vec<_>>();
            let expected = grid::correlate(&wide(&data), &shape, &wide(&weights), &filter, border);
            let weights: Vec<f32> = weights.iter().map(|&x| x as f32).collect();
            let found = ctx.correlate(&ctx.upload_shaped(&data, &shape)?, &weights, &filter, border)?;
            assert_same((shape, filter), &wide(&found.to_vec()?), &expected);
        }
        let (shape, bytes) = ([side, side], noise::<u8>(1, side * side));
        let (picture, wide) =
            (ctx.upload_shaped(&bytes, &shape)?, bytes.iter().map(|&x| x.into()).collect::<Vec<_>>());
        let bell = [-2.0f64, -1.0, 0.0, 1.0, 2.0].map(|k| (-2.0 * k * k).exp());
        let total = bell.iter().sum::<f64>().powi(2);
        let weights: Vec<f64> = bell.iter().flat_map(|a| bell.map(|b| a * b / total)).collect();
        let expected = grid::correlate(&wide, &shape, &weights, &[5, 5], Border::Wrap);
        let line = bell.map(|height| (height / total.sqrt()) as f32);
        for found in [
            ctx.gaussian_blur(&picture, 0.5, Border::Wrap)?,
            ctx.correlate_separable(&picture, &[&line, &line], Border::Wrap)?,
        ] {
            assert_each("blur", &found.to_vec()?, &expected, |&a, b| (f64::from(a) - b).abs() < 0.501);
        }
        Ok(())
    });
}

#[test]
fn arrays_are_rearranged() {
    paged(|ctx, page| {
        for shape in shapes(many(page)) {
            let (data, axis) = (small_integers(&shape), shape.len() - 1);
            let (array, cut) = (ctx.upload_shaped(&data, &shape)?, shape[axis] / 3);
            let parts = [array.slice(axis, cut..)?, array.slice(axis, ..cut)?];
            let turned: Vec<i32> =
                data.chunks(shape[axis]).flat_map(|row| [&row[cut..], &row[..cut]].concat()).collect();
            assert_same(&shape, &ctx.concat(&[&parts[0], &parts[1]], axis)?.to_vec()?, &turned);
        }
        for shape in shapes(several(ctx, page)).into_iter().filter(|shape| shape.len() == 2) {
            let data = small_integers(&shape);
            let expected: Vec<i32> = lines(&shape, 0).concat().into_iter().map(|k| data[k]).collect();
            assert_same(&shape, &ctx.transpose(&ctx.upload_shaped(&data, &shape)?)?.to_vec()?, &expected);
        }
        let side = several(ctx, page).isqrt() / 2;
        let data = floats(1, 4 * side * side);
        let halved = ctx.resize(&ctx.upload_shaped(&data, &[2 * side, 2 * side])?, &[side, side])?;
        let corners: Vec<usize> = (0..side * side).map(|k| k / side * 4 * side + k % side * 2).collect();
        assert_each("resize", &halved.to_vec()?, &corners, |found, &k| {
            (found - [0, 1, 2 * side, 2 * side + 1].map(|step| data[k + step]).iter().sum::<f32>() / 4.0)
                .abs()
                < 1e-6
        });
        Ok(())
    });
}

#[test]
fn arrays_are_sorted_counted_and_filtered() {
    paged(|ctx, page| {
        let data = small_integers(&[if is_slow_driver() { page + 9 } else { many(page) }]);
        let (array, mut order) = (ctx.upload(&data)?, (0..data.len() as u32).collect::<Vec<_>>());
        order.sort_by_key(|&k| data[k as usize]);
        assert_each("sort", &ctx.sort(&array)?.to_vec()?, &order, |&x, &k| x == data[k as usize]);
        assert_same("argsort", &ctx.argsort(&array)?.to_vec()?, &order);
        let counts: Vec<u32> =
            (0..20).map(|bin| data.iter().filter(|&x| (x + 100) / 10 == bin).count() as u32).collect();
        assert_eq!(ctx.histogram(&array, 20, -100.0..=100.0)?.to_vec()?, counts);
        let data = small_integers(&[several(ctx, page)]);
        let kept: Vec<i32> = data.iter().copied().filter(|&x| x > -80).collect();
        assert_same("filter", &ctx.filter(&ctx.upload(&data)?, "x > -80")?.to_vec()?, &kept);
        Ok(())
    });
}

#[test]
fn indices_reach_every_page() {
    paged(|ctx, page| {
        let (len, mut rng) = (several(ctx, page), Rng::with_seed(4));
        let count = if is_slow_driver() { 500 } else { len };
        let (data, values) = (small_integers(&[len]), noise::<i32>(5, count));
        let places: Vec<u32> = (0..count).map(|_| rng.u32(..len as u32)).collect();
        let (mut last, mut sums) = (data.clone(), data.clone());
        for (&place, &value) in places.iter().zip(&values) {
            (last[place as usize], sums[place as usize]) = (value, sums[place as usize].wrapping_add(value));
        }
        let (array, indices, values) = (ctx.upload(&data)?, ctx.upload(&places)?, ctx.upload(&values)?);
        assert_each("gather", &ctx.gather(&array, &indices)?.to_vec()?, &places, |&x, &k| {
            x == data[k as usize]
        });
        assert_same("scatter", &ctx.scatter(&array, &indices, &values)?.to_vec()?, &last);
        assert_same("scatter_add", &ctx.scatter_add(&array, &indices, &values)?.to_vec()?, &sums);
        Ok(())
    });
}

#[test]
fn a_tone_transforms_to_one_peak() {
    paged(|ctx, page| {
        let prime = if is_slow_driver() { 1031 } else { 4099 };
        for len in [several(ctx, page).next_power_of_two() / 4 * 3 / 2, prime] {
            let phase = |k: usize| TAU * (k * 77 % len) as f64 / len as f64;
            let tone: Vec<[f32; 2]> =
                (0..len).map(|k| [phase(k).cos() as f32, phase(k).sin() as f32]).collect();
            let spectrum = ctx.fft(&ctx.upload(&tone)?, 0)?;
            assert_each(len, &spectrum.to_vec()?, &(0..len).collect::<Vec<_>>(), |[re, im], &k| {
                (re / len as f32 - f32::from(k == 77)).hypot(im / len as f32) < 1e-5
            });
            assert_each(len, &ctx.ifft(&spectrum, 0)?.to_vec()?, &tone, |a, b| {
                (a[0] - b[0]).hypot(a[1] - b[1]) < 1e-4
            });
        }
        Ok(())
    });
}

#[test]
fn only_es2_bounds_random_access() {
    paged(|ctx, page| {
        let (len, mut rng) = (many(page), Rng::with_seed(4));
        let (data, places) =
            (small_integers(&[len]), (0..99).map(|_| rng.u32(..len as u32)).collect::<Vec<_>>());
        let (array, indices) = (ctx.upload(&data)?, ctx.upload(&places)?);
        let gathered = ctx.gather(&array, &indices).and_then(|found| found.to_vec());
        if ctx.info().tier == Tier::Es2 {
            assert!(matches!(gathered, Err(Error::Limit(_))));
            assert_fails(gathered, &["at random", "64 x 64", "is 8"]);
        } else {
            assert_each("gather", &gathered?, &places, |&x, &k| x == data[k as usize]);
        }
        assert_eq!(ctx.reduce_max(&array)?, 99);
        Ok(())
    });
}

#[test]
fn any_texture_size_has_pages_and_more_layers_than_a_texture_holds() {
    for side in [16, 17, 100] {
        driver::every_tier_with(
            |faults| faults.least_limits = Some(Tier::Es2),
            |builder| builder.max_texture_size(side),
            |ctx| {
                let len = if is_slow_driver() { 45_000 } else { 600_000 };
                let data = small_integers(&[len]);
                let slope =
                    ctx.stencil(&ctx.upload_shaped(&data, &[len / 60, 60])?, "x(1,0) - x", Border::Wrap)?;
                let expected: Vec<i32> = (0..len).map(|k| data[(k + 60) % len] - data[k]).collect();
                assert_same(side, &slope.to_vec()?, &expected);
                assert_eq!(ctx.reduce_sum(&slope)?, 0);
                Ok(())
            },
        );
    }
}

#[test]
fn a_twelve_megapixel_picture_is_read_at_random_on_a_small_board() {
    let [rows, columns] = if is_slow_driver() { [30, 42] } else { [3024, 4032] };
    let pixels: Vec<Rgba8> = noise(1, rows * columns);
    driver::every_tier(
        |faults| faults.least_limits = Some(Tier::Es2),
        |ctx| {
            let picture = ctx.upload_shaped(&pixels, &[rows, columns])?;
            let turned = ctx.transpose(&picture)?.to_vec()?;
            assert!((0..turned.len()).all(|k| turned[k] == pixels[k % rows * columns + k / rows]));
            let ninth = ctx.resize(&picture, &[rows / 3, columns / 3])?.to_vec()?;
            let centre = |k: usize| (k / (columns / 3) * 3 + 1) * columns + k % (columns / 3) * 3 + 1;
            assert!((0..ninth.len()).all(|k| ninth[k] == pixels[centre(k)]));
            Ok(())
        },
    );
}
