//! The array algorithms, small and at two large sizes ten times apart, against their usual CPU crates.

use std::hint::black_box;

use glarray::{Context, Result};
use ndarray::{Array2, Axis};
use rayon::prelude::*;
use rustfft::num_complex::Complex;

use crate::{no_wait, row, timing};

pub fn rows(ctx: &Context) -> Result<()> {
    println!("\nAlgorithms");
    for len in [1000, 100_000, 1_000_000] {
        of_length(ctx, len)?;
    }
    for side in [32, 512, 1103] {
        let data = timing::values(side * side);
        let (m, host) =
            (ctx.upload_shaped(&data, &[side, side])?, Array2::from_shape_vec([side, side], data).unwrap());
        row(
            ctx,
            &format!("matmul, {side} x {side}"),
            || ctx.matmul(&m, &m),
            &mut [("ndarray", &mut || _ = black_box(host.dot(&host)), &no_wait)],
        );
    }
    for len in [1024, 1 << 17, 1 << 20, 100_003, 1_000_003] {
        let pairs: Vec<[f32; 2]> = timing::values(len).into_iter().map(|v| [v, 0.0]).collect();
        let (array, plan) = (ctx.upload(&pairs)?, rustfft::FftPlanner::new().plan_fft_forward(len));
        let host: Vec<Complex<f32>> = pairs.iter().map(|pair| Complex::new(pair[0], pair[1])).collect();
        row(
            ctx,
            &format!("fft, {len}"),
            || ctx.fft(&array, 0)?.eval(),
            &mut [("rustfft", &mut || plan.process(&mut host.clone()), &no_wait)],
        );
    }
    Ok(())
}

fn of_length(ctx: &Context, len: usize) -> Result<()> {
    let (data, shape) = (timing::values(len), [len / 250, 250]);
    let places: Vec<u32> = data.iter().map(|v| (v * (len - 1) as f32) as u32).collect();
    let (a, m, at) = (ctx.upload(&data)?, ctx.upload_shaped(&data, &shape)?, ctx.upload(&places)?);
    let host = Array2::from_shape_vec(shape, data.clone()).unwrap();
    macro_rules! compare {
        ($name:literal, $ours:expr, $peer:literal, $theirs:expr) => {
            row(
                ctx,
                &format!("{}, {len}", $name),
                || $ours,
                &mut [($peer, &mut || _ = black_box($theirs), &no_wait)],
            )
        };
    }
    let changed = |change: &dyn Fn(&mut Vec<f32>)| {
        let mut copy = data.clone();
        change(&mut copy);
        copy
    };
    compare!("sum_axis 0", ctx.sum_axis(&m, 0), "ndarray", host.sum_axis(Axis(0)));
    compare!("sum_axis 1", ctx.sum_axis(&m, 1), "ndarray", host.sum_axis(Axis(1)));
    compare!("variance", ctx.variance(&a), "ndarray", host.var(0.0));
    compare!("norm", ctx.norm(&a), "ndarray", host.fold(0.0, |sum, x| sum + x * x).sqrt());
    compare!("transpose", ctx.transpose(&m)?.eval(), "ndarray", host.t().as_standard_layout().into_owned());
    compare!(
        "concat",
        ctx.concat(&[&m, &m], 1)?.eval(),
        "ndarray",
        ndarray::concatenate![Axis(1), host, host]
    );
    compare!(
        "cumsum",
        ctx.cumsum(&a, 0),
        "std",
        changed(&|copy| (1..len).for_each(|k| copy[k] += copy[k - 1]))
    );
    compare!("sort", ctx.sort(&a)?.eval(), "rayon", changed(&|copy| copy.par_sort_by(f32::total_cmp)));
    compare!("argsort", ctx.argsort(&a)?.eval(), "rayon", {
        let mut order: Vec<u32> = (0..len as u32).collect();
        order.par_sort_by(|&a, &b| data[a as usize].total_cmp(&data[b as usize]));
        order
    });
    compare!(
        "filter",
        ctx.filter(&a, "x > 0.5")?.eval(),
        "rayon",
        data.par_iter().filter(|&&x| x > 0.5).copied().collect::<Vec<_>>()
    );
    compare!(
        "gather",
        ctx.gather(&a, &at)?.eval(),
        "rayon",
        places.par_iter().map(|&k| data[k as usize]).collect::<Vec<_>>()
    );
    let writes = || places.iter().map(|&k| k as usize).zip(&data);
    compare!(
        "scatter",
        ctx.scatter(&a, &at, &a)?.eval(),
        "std",
        changed(&|copy| writes().for_each(|(k, x)| copy[k] = *x))
    );
    compare!(
        "scatter_add",
        ctx.scatter_add(&a, &at, &a)?.eval(),
        "std",
        changed(&|copy| writes().for_each(|(k, x)| copy[k] += x))
    );
    compare!("histogram", ctx.histogram(&a, 256, 0.0..=1.0)?.eval(), "std", {
        let mut counts = [0u32; 256];
        data.iter().for_each(|x| counts[(x * 256.0) as usize] += 1);
        counts
    });
    let mut random = fastrand::Rng::with_seed(1);
    compare!(
        "random_uniform",
        ctx.random_uniform(&[len], 1)?.eval(),
        "fastrand",
        (0..len).map(|_| random.f32()).collect::<Vec<_>>()
    );
    let mut normal =
        || (-2.0 * (1.0 - random.f32()).ln()).sqrt() * (std::f32::consts::TAU * random.f32()).cos();
    compare!(
        "random_normal",
        ctx.random_normal(&[len], 1)?.eval(),
        "fastrand",
        (0..len).map(|_| normal()).collect::<Vec<_>>()
    );
    Ok(())
}
