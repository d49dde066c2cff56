//! `fft` and `ifft`, against the definition.

use std::f64::consts::TAU;

use crate::support::*;

fn assert_near(what: impl std::fmt::Debug, found: &[[f32; 2]], exact: &[[f64; 2]]) {
    let errors: f64 =
        found.as_flattened().iter().zip(exact.as_flattened()).map(|(&a, b)| (f64::from(a) - b).powi(2)).sum();
    let squares: f64 = exact.as_flattened().iter().map(|b| b * b).sum();
    assert!(
        found.len() == exact.len() && errors <= 1e-10 * squares,
        "{what:?}: the error is {:e} of the norm",
        (errors / squares).sqrt()
    );
}

#[test]
fn transforms_match_the_definition_at_every_kind_of_length() {
    let shapes: [&[usize]; 11] =
        [&[0], &[1], &[2], &[11], &[64], &[210], &[1009], &[2048], &[16, 18], &[13, 5, 3], &[3, 0]];
    every_tier(|ctx| {
        for shape in shapes {
            let data: Vec<[f32; 2]> = floats(1, 2 * shape.iter().product::<usize>())
                .chunks(2)
                .map(|pair| [pair[0], pair[1]])
                .collect();
            let array = ctx.upload_shaped(&data, shape)?;
            for axis in 0..shape.len().min(2) {
                let (n, mut exact) = (shape[axis], vec![[0.0; 2]; data.len()]);
                let roots: Vec<(f64, f64)> = (0..n).map(|k| (-TAU * k as f64 / n as f64).sin_cos()).collect();
                for line in lines(shape, axis) {
                    for (k, j) in (0..n).flat_map(|k| (0..n).map(move |j| (k, j))) {
                        let ((sin, cos), [re, im], sum) =
                            (roots[k * j % n], data[line[j]].map(f64::from), &mut exact[line[k]]);
                        *sum = [sum[0] + re * cos - im * sin, sum[1] + re * sin + im * cos];
                    }
                }
                let spectrum = ctx.fft(&array, axis)?;
                assert_near((shape, axis), &spectrum.to_vec()?, &exact);
                let original: Vec<[f64; 2]> = data.iter().map(|pair| pair.map(f64::from)).collect();
                assert_near((shape, axis, "back"), &ctx.ifft(&spectrum, axis)?.to_vec()?, &original);
            }
        }
        assert_fails(ctx.ifft(&ctx.zeros(&[4])?, 1), &["ifft", "axis 1", "[4]"]);
        Ok(())
    });
}

/// A shifted impulse has a spectrum that is known exactly at any length.
#[test]
fn long_transforms_stay_accurate() {
    every_tier(|ctx| {
        for n in if is_slow_driver() { [4096, 1013] } else { [1 << 18, 100_003] } {
            let impulse = ctx.expr("vec2(i == 777, 0)").shape(&[n]).run()?;
            let exact: Vec<[f64; 2]> = (0..n)
                .map(|k| (-TAU * (777 * k % n) as f64 / n as f64).sin_cos())
                .map(|(sin, cos)| [cos, sin])
                .collect();
            assert_near(n, &ctx.fft(&impulse, 0)?.to_vec()?, &exact);
        }
        Ok(())
    });
}
