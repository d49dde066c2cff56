//! `map`, `zip` and `expr`.

use fastrand::Rng;
use glarray::GpuArray;

use crate::support::*;

#[test]
fn a_map_is_right_at_every_length() {
    every_tier(|ctx| {
        for len in lengths() {
            let data = floats(len as u64, len);
            let found = ctx.map(&upload_dirty(ctx, &data, &[len])?, "x*2.0 + float(i)")?.to_vec()?;
            let expected: Vec<f32> =
                data.iter().enumerate().map(|(i, &x)| (2.0 * f64::from(x) + i as f64) as f32).collect();
            assert_same(len, &found, &expected);
        }
        Ok(())
    });
}

/// Also more than 65,535 work groups' worth, and indices that a float cannot hold.
#[test]
fn a_very_long_array_is_mapped_indexed_and_summed() {
    let len = if is_slow_driver() { 65_537 } else { (1 << 24) + 3 };
    let data = floats(3, len);
    every_tier(|ctx| {
        let array = upload_dirty(ctx, &data, &[len])?;
        let doubled = ctx.map(&array, "x*2.0")?;
        assert_sum("sum", ctx.reduce_sum(&doubled)?, data.iter().map(|&x| 2.0 * f64::from(x)));
        assert_each("map", &doubled.to_vec()?, &data, |found, x| *found == 2.0 * x);
        assert_sum("dot", ctx.dot(&array, &array)?.item()?, data.iter().map(|&x| f64::from(x).powi(2)));
        assert_eq!(ctx.reduce_min(&array)?, data.iter().copied().fold(f32::INFINITY, f32::min));

        let ramp: GpuArray<i32> = ctx.expr("i").shape(&[len]).run()?;
        assert_eq!((ctx.argmax(&ramp)?, ctx.reduce_sum(&ramp)?), (len - 1, (len * (len - 1) / 2) as i64));
        assert!(ramp.to_vec()?.into_iter().eq(0..len as i32));
        let last: GpuArray<f32> =
            ctx.expr("x.at(n - 1 - i)").arg("x", &array).arg("n", len as i32).shape(&[5]).run()?;
        assert!(last.to_vec()?.iter().eq(data.iter().rev().take(5)));
        Ok(())
    });
}

#[test]
fn random_shapes_broadcast_as_in_numpy() {
    every_tier(|ctx| {
        let mut rng = Rng::with_seed(4);
        for case in 0..40 {
            let rank = rng.usize(1..=4);
            let longest = if rank <= 2 { 45 } else { 9 };
            let shape: Vec<usize> = (0..rank).map(|_| rng.usize(1..longest)).collect();
            let mut part = || -> Vec<usize> {
                shape[rng.usize(0..=rank)..].iter().map(|&n| if rng.u8(..3) == 0 { 1 } else { n }).collect()
            };
            let shapes = [shape.clone(), part(), part()];
            let data = [0, 1, 2].map(|k| floats(case * 3 + k as u64, shapes[k].iter().product()));
            let mut call = ctx.expr("x > 0.0 ? y : z").shape(&shape);
            for (k, name) in ["x", "y", "z"].into_iter().enumerate() {
                // A reshaped upload is laid out differently from one that had the shape all along.
                let array = if rng.bool() {
                    upload_dirty(ctx, &data[k], &shapes[k])?
                } else {
                    ctx.upload(&data[k])?.reshape(&shapes[k])?
                };
                call = call.arg(name, if rng.bool() { ctx.map(&array, "x*1.0")? } else { array });
            }
            let element = |k: usize, i: usize| {
                let place = coordinates(i, &shape).split_off(rank - shapes[k].len());
                let place: Vec<usize> =
                    place.iter().zip(&shapes[k]).map(|(at, length)| at % length).collect();
                data[k][flat_index(&place, &shapes[k])]
            };
            let expected: Vec<f32> =
                (0..data[0].len()).map(|i| element(if element(0, i) > 0.0 { 1 } else { 2 }, i)).collect();
            assert_same(&shapes, &call.run::<f32>()?.to_vec()?, &expected);
        }
        Ok(())
    });
}

#[test]
fn the_position_is_known_by_index_and_by_axis() {
    every_tier(|ctx| {
        for shape in [&[5usize][..], &[3, 7], &[20, 33], &[20, 32], &[9, 10, 3], &[2, 9, 18]] {
            let found: GpuArray<i32> =
                ctx.expr("((i*40 + row)*40 + col)*40 + coord(0)").shape(shape).run()?;
            let expected = (0..found.len()).map(|i| {
                let place = coordinates(i, shape);
                let (row, col) = (place.iter().rev().nth(1).unwrap_or(&0), place[place.len() - 1]);
                (((i * 40 + row) * 40 + col) * 40 + place[0]) as i32
            });
            assert_same(shape, &found.to_vec()?, &expected.collect::<Vec<_>>());
        }
        assert_fails(ctx.expr("coord(2)").shape(&[2, 2]).run::<i32>(), &["no axis 2"]);
        Ok(())
    });
}

#[test]
fn the_result_takes_its_shape_from_the_arguments() {
    every_tier(|ctx| {
        let (column, row) =
            (ctx.upload_shaped(&[1.0f32, 2.0], &[2, 1])?, ctx.upload(&[10.0f32, 20.0, 30.0])?);
        assert_eq!(ctx.zip(&column, &row, "x + y")?.to_vec()?, [11.0, 21.0, 31.0, 12.0, 22.0, 32.0]);
        assert_eq!(ctx.zip(&column, &row, "x")?.shape(), [2, 3]);
        assert_eq!(ctx.map(&row, "7.0")?.to_vec()?, [7.0; 3]);
        assert_eq!(ctx.map(&row, "x.at(2 - i)")?.to_vec()?, [30.0, 20.0, 10.0]);
        assert_eq!(
            ctx.expr("t.at(int(x))").arg("t", &row).arg("x", &column).run::<f32>()?.to_vec()?,
            [20.0, 30.0]
        );
        assert_eq!(ctx.zip(&ctx.zeros(&[0, 1])?, &row, "x + y")?.shape(), [0, 3]);

        let pair = column.reshape(&[2])?;
        assert_fails(ctx.zip(&pair, &row, "x + y"), &["zip", "[2]", "[3]"]);
        assert_fails(
            ctx.expr("a + b").arg("a", &pair).arg("b", &row).run::<f32>(),
            &["`a` is [2]", "`b` is [3]"],
        );
        assert_fails(ctx.expr("a").arg("a", &row).shape(&[1]).run::<f32>(), &["[1]", "[3]"]);
        assert_fails(ctx.expr("1.0").run::<f32>(), &[".shape"]);
        assert_fails(ctx.expr("t.at(0)").arg("t", &row).run::<f32>(), &[".shape"]);
        assert_fails(
            ctx.expr("t.at(0)").arg("t", ctx.zeros::<f32>(&[0])?).shape(&[1]).run::<f32>(),
            &["`t`", "empty"],
        );
        Ok(())
    });
}

#[test]
fn no_value_depends_on_its_place_in_the_texture() {
    every_tier(|ctx| {
        let copies = ctx.map(&ctx.upload_shaped(&[0.1f32; 4096], &[64, 64])?, "x*1.0")?;
        assert_same("dither", &copies.to_vec()?, &[0.1; 4096]);
        assert_eq!(apply(ctx, "x*1.0", &[100_000.0f32, 2049.0])?, [100_000.0, 2049.0]);
        assert_eq!(apply(ctx, "x + 1.0", &[2048.0f32])?, [2049.0]);
        Ok(())
    });
}
