//! Operations on one element type, and sizes with targets of their own.

use std::cell::LazyCell;

use glarray::Context;
use rayon::prelude::*;
use rustfft::num_complex::Complex;

use crate::case::Case;
use crate::table::{Demand, Table};

pub fn rows(table: &Table) {
    for shape in [[1000], [100_000], [10_000_000], [1_000_003]] {
        let (len, case) = (shape[0], Case::of(table, "[f32; 2]", &shape, |share| [share, 0.0]));
        let demand = Demand { bytes: 2 * case.bytes, operations: 5 * len * len.ilog2() as usize };
        let plan = LazyCell::new(|| rustfft::FftPlanner::new().plan_fft_forward(len));
        let peer =
            || plan.process(&mut case.host().iter().map(|z| Complex::new(z[0], z[1])).collect::<Vec<_>>());
        case.demanding("fft", demand, None, |ctx, z| ctx.fft(z, 0)?.eval(), peer);
        case.demanding("ifft", demand, None, |ctx, z| ctx.ifft(z, 0)?.eval(), peer);

        let case = Case::<f32>::new(table, &shape);
        let draw = |each: fn(&mut fastrand::Rng) -> f32| {
            (0..len)
                .into_par_iter()
                .with_min_len(1 << 14)
                .map_init(fastrand::Rng::new, |rng, _| each(rng))
                .collect::<Vec<_>>()
        };
        let normal = |rng: &mut fastrand::Rng| {
            (-2.0 * (1.0 - rng.f32()).ln()).sqrt() * (std::f32::consts::TAU * rng.f32()).cos()
        };
        case.row(
            "random_uniform",
            case.bytes,
            |ctx, _| ctx.random_uniform(&shape, 1)?.eval(),
            || draw(fastrand::Rng::f32),
        );
        case.row("random_normal", case.bytes, |ctx, _| ctx.random_normal(&shape, 1)?.eval(), || draw(normal));
    }
    for shape in [[32, 32], [512, 512], [1103, 1103]] {
        let case = Case::<f32>::new(table, &shape);
        let demand = Demand { bytes: 3 * case.bytes, operations: 2 * shape[0].pow(3) };
        case.demanding(
            "matmul",
            demand,
            None,
            |ctx, m| ctx.matmul(m, m),
            || case.matrix().dot(&case.matrix()),
        );
    }
    let case = Case::<f32>::new(table, &[1024]);
    let first_sum = |ctx: &Context, _: &_| {
        let fresh = Context::builder().tier(ctx.info().tier).build()?;
        fresh.reduce_sum(&fresh.map(&fresh.upload(case.host())?, "x*2.0")?)
    };
    case.row("new context to first sum", case.bytes, first_sum, || case.host().iter().sum::<f32>());
}
