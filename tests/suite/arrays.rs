//! Shapes, value semantics and the texture pool.

use crate::support::*;

#[test]
fn any_shape_comes_back_unchanged() {
    let shapes: [&[usize]; 12] = [
        &[],
        &[0],
        &[3, 0, 2],
        &[1, 4096],
        &[4096, 1],
        &[9, 17],
        &[33, 101],
        &[5000, 3],
        &[3, 5001],
        &[9, 11, 3],
        &[700, 129],
        &[2, 3, 1, 2, 3, 5],
    ];
    every_tier(|ctx| {
        for shape in shapes {
            let data = floats(1, shape.iter().product());
            let array = upload_dirty(ctx, &data, shape)?;
            assert_eq!((array.shape(), array.len(), array.is_empty()), (shape, data.len(), data.is_empty()));
            assert_same(shape, &array.to_vec()?, &data);
            let mut mapped = vec![0.0; data.len()];
            ctx.map(&array, "x*1.0")?.read_into(&mut mapped)?;
            assert_same(shape, &mapped, &data);
            assert_same(shape, &array.reshape(&[data.len()])?.to_vec()?, &data);
        }
        Ok(())
    });
}

#[test]
fn thin_shapes_waste_little_memory() {
    every_tier(|ctx| {
        for shape in [[1, 300_000], [100_000, 3], [300_000, 1], [3, 100_001], [17_000, 17]] {
            let array = ctx.upload_shaped(&vec![0f32; shape[0] * shape[1]], &shape)?;
            assert!(ctx.stats().bytes_live as f64 <= 1.05 * 4.0 * array.len() as f64, "{shape:?}");
        }
        Ok(())
    });
}

#[test]
fn arrays_are_values() {
    every_tier(|ctx| {
        let a = ctx.upload(&[1.0f32, 2.0])?;
        let (clone, reshaped, pending) = (a.clone(), a.reshape(&[2, 1])?, ctx.map(&a, "x*10.0")?);
        let call = ctx.expr("x + 1.0").arg("x", &a);
        a.write(&[3.0, 4.0])?;
        assert_eq!(a.to_vec()?, [3.0, 4.0]);
        assert_eq!((clone.to_vec()?, reshaped.to_vec()?), (vec![1.0, 2.0], vec![1.0, 2.0]));
        assert_eq!((pending.to_vec()?, call.run::<f32>()?.to_vec()?), (vec![10.0, 20.0], vec![2.0, 3.0]));

        // The result is submitted but may not have run when its input is overwritten in place.
        let submitted = ctx.map(&a, "x*2.0")?;
        submitted.eval()?;
        a.write(&[5.0, 6.0])?;
        assert_eq!((submitted.to_vec()?, a.to_vec()?), (vec![6.0, 8.0], vec![5.0, 6.0]));

        let never_run = ctx.map(&a, "-x")?;
        never_run.write(&[7.0, 8.0])?;
        assert_eq!(never_run.to_vec()?, [7.0, 8.0]);
        Ok(())
    });
}

#[test]
fn wrong_lengths_and_shapes_are_errors() {
    every_tier(|ctx| {
        let a = ctx.upload(&[1.0f32, 2.0, 3.0])?;
        assert_fails(ctx.upload_shaped(&[1.0f32; 5], &[2, 3]), &["upload_shaped", "[2, 3]", "5"]);
        assert_fails(a.reshape(&[2, 2]), &["reshape", "[3]", "[2, 2]"]);
        assert_fails(a.write(&[1.0]), &["write", "[3]"]);
        assert_fails(a.read_into(&mut [0.0; 4]), &["read_into", "4"]);
        assert_fails(a.item(), &["item", "[3]"]);
        assert_fails(ctx.zeros::<f32>(&[1; 7]), &["7 axes"]);
        assert_fails(ctx.zeros::<f32>(&[usize::MAX, 2]), &["too large"]);
        assert_fails(ctx.zeros::<f32>(&[0, usize::MAX, usize::MAX]), &["too large"]);
        assert_eq!(ctx.reduce_sum(&a)?, 6.0);
        Ok(())
    });
}
