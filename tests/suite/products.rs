//! `dot` and `matvec`.

use crate::support::*;

#[test]
fn dot_is_right_at_every_length_and_broadcasts() {
    every_tier(|ctx| {
        for len in lengths() {
            let (a, b) = (floats(1, len), floats(2, len));
            let (x, y) = (upload_dirty(ctx, &a, &[len])?, upload_dirty(ctx, &b, &[len])?);
            let dot = ctx.dot(&x, &y)?;
            assert_eq!(dot.shape(), [0usize; 0]);
            let value = dot.item()?;
            assert_sum(len, value, a.iter().zip(&b).map(|(&a, &b)| f64::from(a) * f64::from(b)));
            assert_same(len, &ctx.zip(&x, &dot, "y")?.to_vec()?, &vec![value; len]);
        }
        Ok(())
    });
}

#[test]
fn matvec_is_right_for_square_tall_and_wide_matrices() {
    let mut shapes = vec![
        [0, 3],
        [3, 0],
        [1, 1],
        [2, 2],
        [5, 4],
        [7, 13],
        [16, 16],
        [64, 64],
        [65, 65],
        [33, 127],
        [130, 257],
    ];
    shapes.extend([
        [5003, 1],
        [5003, 3],
        [2001, 7],
        [1001, 18],
        [500, 67],
        [1, 5003],
        [3, 5003],
        [5, 4100],
        [9, 4097],
    ]);
    if !is_slow_driver() {
        shapes.extend([[1024, 1024], [1021, 1031], [300_000, 3], [2, 300_001], [20_000, 100]]);
    }
    every_tier(|ctx| {
        for &[rows, columns] in &shapes {
            let (m, v) = (floats(3, rows * columns), floats(4, columns));
            let vector = upload_dirty(ctx, &v, &[columns])?;
            for matrix in
                [upload_dirty(ctx, &m, &[rows, columns])?, ctx.upload(&m)?.reshape(&[rows, columns])?]
            {
                let found = ctx.matvec(&matrix, &vector)?;
                assert_eq!(found.shape(), [rows]);
                for (r, sum) in found.to_vec()?.into_iter().enumerate() {
                    assert_sum(
                        (rows, columns, r),
                        sum,
                        (0..columns).map(|c| f64::from(m[r * columns + c]) * f64::from(v[c])),
                    );
                }
            }
        }
        Ok(())
    });
}

#[test]
fn integer_products_widen_and_wrap() {
    every_tier(|ctx| {
        let bytes = ctx.upload(&[255u8; 300])?;
        assert_eq!(ctx.dot(&bytes, &bytes)?.item()?, 255 * 255 * 300u32);
        let (m, v): (Vec<i32>, Vec<i32>) = (noise(1, 5 * 70), noise(2, 70));
        let expected: Vec<i32> = m
            .chunks(70)
            .map(|row| row.iter().zip(&v).fold(0i32, |sum, (a, b)| sum.wrapping_add(a.wrapping_mul(*b))))
            .collect();
        assert_eq!(ctx.matvec(&ctx.upload_shaped(&m, &[5, 70])?, &ctx.upload(&v)?)?.to_vec()?, expected);
        Ok(())
    });
}

#[test]
fn mismatched_shapes_name_the_operation_and_both() {
    every_tier(|ctx| {
        let (m, v) = (ctx.zeros::<f32>(&[2, 3])?, ctx.zeros::<f32>(&[2])?);
        assert_fails(ctx.matvec(&m, &v), &["matvec", "[2, 3]", "[2]"]);
        assert_fails(ctx.matvec(&v, &v), &["matvec", "[2]"]);
        assert_fails(ctx.dot(&v, &ctx.zeros(&[1])?), &["dot", "[2]", "[1]"]);
        Ok(())
    });
}
