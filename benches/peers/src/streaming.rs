//! Upload, maps, sums and matvec, against wgpu and against ndarray with rayon.

use std::hint::black_box;

use glarray::Context;
use ndarray::parallel::prelude::*;
use ndarray::{Array1, Axis, Zip};

use crate::wgpu_peer::Wgpu;
use crate::{no_wait, row, timing};

const CHAIN: &str = "sqrt(abs(x))*sin(x) + exp(-x*x)*0.5 + x*2.0";

fn parallel_sum(values: &Array1<f32>) -> f32 {
    values.axis_chunks_iter(Axis(0), 1 << 14).into_par_iter().map(|chunk| chunk.sum()).sum()
}

pub fn rows(ctx: &Context, log2: u32) -> glarray::Result<()> {
    let data = timing::values(1 << log2);
    let (array, wgpu) = (ctx.upload(&data)?, Wgpu::new(data.len()));
    let (host, mut out) = (Array1::from(data.clone()), Array1::<f32>::zeros(data.len()));
    wgpu.upload(&data);
    let exact: f64 = data.iter().map(|&x| 2.0 * f64::from(x)).sum();
    for sum in
        [ctx.reduce_sum(&ctx.map(&array, "x*2.0")?)?, wgpu.sum(Some(&wgpu.double)), 2.0 * parallel_sum(&host)]
    {
        assert!((f64::from(sum) / exact - 1.0).abs() < 1e-4, "a contender's sum is {sum}, not {exact}");
    }
    println!("\n2^{log2} values; wgpu on {}", wgpu.name);
    let (name, wait) = (|work: &str| format!("{work}, 2^{log2}"), &|| wgpu.wait());

    row(ctx, &name("upload"), || array.write(&data), &mut [("wgpu", &mut || wgpu.upload(&data), wait)]);
    row(
        ctx,
        &name("map x*2.0"),
        || ctx.map(&array, "x*2.0")?.eval(),
        &mut [
            ("wgpu", &mut || wgpu.map(&wgpu.double), wait),
            ("ndarray", &mut || Zip::from(&mut out).and(&host).par_for_each(|y, &x| *y = x * 2.0), &no_wait),
        ],
    );
    let chain = |x: f32| x.abs().sqrt() * x.sin() + (-x * x).exp() * 0.5 + x * 2.0;
    row(
        ctx,
        &name("map sqrt, sin and exp"),
        || ctx.map(&array, CHAIN)?.eval(),
        &mut [
            ("wgpu", &mut || wgpu.map(&wgpu.chain), wait),
            ("ndarray", &mut || Zip::from(&mut out).and(&host).par_for_each(|y, &x| *y = chain(x)), &no_wait),
        ],
    );
    row(
        ctx,
        &name("sum"),
        || ctx.reduce_sum(&array),
        &mut [
            ("wgpu", &mut || _ = black_box(wgpu.sum(None)), wait),
            ("ndarray", &mut || _ = black_box(parallel_sum(&host)), &no_wait),
        ],
    );
    let mut map_then_sum = || {
        Zip::from(&mut out).and(&host).par_for_each(|y, &x| *y = x * 2.0);
        black_box(parallel_sum(&out));
    };
    row(
        ctx,
        &name("map, then sum"),
        || ctx.reduce_sum(&ctx.map(&array, "x*2.0")?),
        &mut [
            ("wgpu", &mut || _ = black_box(wgpu.sum(Some(&wgpu.double))), wait),
            ("ndarray", &mut map_then_sum, &no_wait),
        ],
    );

    let shape = [1 << (log2 / 2), 1 << log2.div_ceil(2)];
    let (matrix, vector) = (ctx.upload_shaped(&data, &shape)?, ctx.upload(&data[..shape[1]])?);
    let (host_matrix, host_vector) = (host.to_shape(shape).unwrap(), Array1::from(data[..shape[1]].to_vec()));
    let mut matvec =
        || _ = black_box(Zip::from(host_matrix.rows()).par_map_collect(|row| row.dot(&host_vector)));
    row(
        ctx,
        &name("matvec"),
        || ctx.matvec(&matrix, &vector)?.eval(),
        &mut [("ndarray", &mut matvec, &no_wait)],
    );
    Ok(())
}
