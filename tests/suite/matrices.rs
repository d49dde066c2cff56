//! `matmul`, `transpose` and `concat`.

use glarray::{Context, Result, Tier};

use crate::support::*;

fn check_product(ctx: &Context, [m, k, n]: [usize; 3], make: fn(u64, usize) -> Vec<f32>) -> Result<()> {
    let (a, b) = (make(1, m * k), make(2, k * n));
    let found = ctx.matmul(&upload_dirty(ctx, &a, &[m, k])?, &upload_dirty(ctx, &b, &[k, n])?)?;
    assert_eq!(found.shape(), [m, n]);
    for (i, sum) in found.to_vec()?.into_iter().enumerate() {
        let terms = || (0..k).map(|j| f64::from(a[i / n * k + j]) * f64::from(b[j * n + i % n]));
        assert!(
            (f64::from(sum) - terms().sum::<f64>()).abs() <= 1e-5 * terms().map(f64::abs).sum::<f64>(),
            "{m} x {k} x {n}, at {i}"
        );
    }
    Ok(())
}

#[test]
fn matmul_is_right_for_any_shapes() {
    every_tier(|ctx| {
        for shape in [
            [1, 1, 1],
            [0, 3, 2],
            [2, 0, 3],
            [3, 4, 2],
            [5, 7, 1],
            [1, 70, 33],
            [16, 16, 16],
            [17, 19, 23],
            [9, 515, 130],
            [300, 3, 5],
        ] {
            check_product(ctx, shape, floats)?;
        }
        // Equal terms make rounding errors add up instead of cancelling.
        check_product(ctx, [2, 40_001, 3], |_, len| vec![0.1; len])
    });
}

#[test]
fn matmul_broadcasts_batches_and_takes_vectors() {
    let (a, b): (Vec<i8>, Vec<i8>) = (noise(1, 2 * 3 * 5), noise(2, 4 * 5 * 6));
    every_tier(|ctx| {
        let (left, right) = (ctx.upload_shaped(&a, &[2, 1, 3, 5])?, ctx.upload_shaped(&b, &[4, 5, 6])?);
        let found = ctx.matmul(&left, &right)?;
        assert_eq!(found.shape(), [2, 4, 3, 6]);
        let element = |i: usize| -> i32 {
            let at = coordinates(i, &[2, 4, 3, 6]);
            (0..5)
                .map(|k| {
                    i32::from(a[(at[0] * 3 + at[2]) * 5 + k]) * i32::from(b[(at[1] * 5 + k) * 6 + at[3]])
                })
                .sum()
        };
        assert_same("batches", &found.to_vec()?, &(0..found.len()).map(element).collect::<Vec<_>>());

        let (m, v) = (ctx.upload_shaped(&[1, 2, 3, 4], &[2, 2])?, ctx.upload(&[10i32, 1])?);
        assert_eq!(
            (ctx.matmul(&m, &v)?.to_vec()?, ctx.matmul(&v, &m)?.to_vec()?),
            (vec![12, 34], vec![13, 24])
        );
        assert_eq!((ctx.matmul(&v, &v)?.shape().len(), ctx.matmul(&v, &v)?.item()?), (0, 101));
        assert_fails(ctx.matmul(&right, &left), &["matmul", "[4, 5, 6]", "[2, 1, 3, 5]"]);
        assert_fails(ctx.matmul(&left.reshape(&[2, 3, 5])?, &right), &["matmul", "[2, 3, 5]", "[4, 5, 6]"]);
        assert_fails(ctx.matmul(&v, &ctx.zeros(&[])?), &["matmul", "[2]", "[]"]);
        Ok(())
    });
}

#[test]
fn transpose_reverses_the_axes() {
    every_tier(|ctx| {
        for shape in [&[5usize][..], &[0, 3], &[1, 9], &[32, 32], &[37, 70], &[1000, 3], &[4, 5, 6]] {
            let data: Vec<u32> = noise(3, shape.iter().product());
            let reversed: Vec<usize> = shape.iter().rev().copied().collect();
            let source = |i: usize| {
                data[flat_index(&coordinates(i, &reversed).into_iter().rev().collect::<Vec<_>>(), shape)]
            };
            let found = ctx.transpose(&ctx.upload_shaped::<f32>(bytemuck::cast_slice(&data), shape)?)?;
            assert_eq!(found.shape(), reversed);
            assert_same(
                shape,
                bytemuck::cast_slice(&found.to_vec()?),
                &(0..data.len()).map(source).collect::<Vec<_>>(),
            );
        }
        let pairs: Vec<[f32; 2]> = (0..20 * 18).map(|k| [k as f32, 0.5]).collect();
        let twice = ctx.transpose(&ctx.transpose(&ctx.upload_shaped(&pairs, &[20, 18])?)?)?;
        assert_same("twice", &twice.to_vec()?, &pairs);
        Ok(())
    });
}

#[test]
fn concat_undoes_slicing() {
    every_tier(|ctx| {
        for shape in [&[3001usize][..], &[37, 41], &[12, 13, 14]] {
            let data: Vec<u16> = noise(4, shape.iter().product());
            let array = ctx.upload_shaped(&data, shape)?;
            for axis in 0..shape.len() {
                let parts =
                    [0..1, 1..1, 1..6, 6..11, 11..shape[axis]].map(|range| array.slice(axis, range).unwrap());
                let joined = ctx.concat(&parts.each_ref(), axis)?;
                assert_eq!(joined.shape(), shape);
                assert_same((shape, axis), &joined.to_vec()?, &data);
            }
        }
        let (a, b) = (ctx.zeros::<f32>(&[2, 3])?, ctx.zeros::<f32>(&[2, 4])?);
        assert_fails(ctx.concat(&[&a, &b], 0), &["concat", "[2, 3]", "[2, 4]"]);
        assert_fails(ctx.concat(&[&a], 2), &["concat", "axis 2"]);
        assert_fails(ctx.concat::<f32>(&[], 0), &["concat", "no arrays"]);
        Ok(())
    });
}

#[test]
fn the_shared_memory_schedule_gives_the_same_product() {
    for tier in tiers().filter(|&tier| tier == Tier::Es31) {
        driver::inject(|faults| faults.poses_as_nvidia = true);
        let ctx = driver::builder().tier(tier).build().unwrap();
        check_product(&ctx, [259, 149, 261], floats).unwrap();
        // The portable schedule would compile another program for these lengths.
        let compiled = ctx.stats().programs_compiled;
        check_product(&ctx, [256, 18, 256], floats).unwrap();
        assert_eq!(ctx.stats().programs_compiled, compiled);
    }
}
