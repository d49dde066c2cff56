//! Image filters and a heat step, against the `image` crate and against ndarray with rayon.

use std::hint::black_box;

use glarray::{Border, Context, Linear, Rgba8};
use image::{ImageBuffer, Luma, Pixel, Rgba, imageops};
use ndarray::{Array3, ArrayView3, Axis, Zip, s};

use crate::{Peer, no_wait, row, timing};

const SIGMA: f32 = 2.0;

pub fn rows(ctx: &Context) -> glarray::Result<()> {
    println!("\nGrids. ndarray computes the interior only; `image` has one thread, and no 5 x 5 filter.");
    for shape in [[1080, 1920], [4096, 4096]] {
        filters::<f32, Luma<f32>>(ctx, "f32", shape, |v| v, 1.0)?;
        filters::<u8, Luma<u8>>(ctx, "u8", shape, |v| (v + 0.5) as u8, 255.0)?;
        filters::<Rgba8, Rgba<u8>>(ctx, "Rgba8", shape, |v| (v + 0.5) as u8, 255.0)?;
    }
    let data = timing::values(1 << 24);
    let (grid, u) = (
        ctx.upload_shaped(&data, &[4096, 4096])?,
        ndarray::Array2::from_shape_vec([4096, 4096], data).unwrap(),
    );
    let mut next = u.clone();
    let mut step = || {
        Zip::from(next.slice_mut(s![1..-1, 1..-1]))
            .and(u.slice(s![1..-1, 1..-1]))
            .and(u.slice(s![..-2, 1..-1]))
            .and(u.slice(s![2.., 1..-1]))
            .and(u.slice(s![1..-1, ..-2]))
            .and(u.slice(s![1..-1, 2..]))
            .par_for_each(|next, x, a, b, c, d| *next = x + 0.2 * (a + b + c + d - 4.0 * x));
    };
    let heat =
        || ctx.stencil(&grid, "x + 0.2*(x(-1,0) + x(1,0) + x(0,-1) + x(0,1) - 4.0*x)", Border::Clamp)?.eval();
    row(ctx, "heat step, 4096 x 4096", heat, &mut [("ndarray", &mut step, &no_wait)]);
    Ok(())
}

/// Correlates [rows, columns, channels] with `columns` weights to a row, a whole row at a time so
/// that the inner loop is vectorised.
fn correlate<A: Copy + Into<f32> + Sync, B: Send>(
    input: ArrayView3<A>,
    weights: &[f32],
    columns: usize,
    out: &mut Array3<B>,
    round: fn(f32) -> B,
) {
    let (rows, channels) = (weights.len() / columns, input.shape()[2]);
    let len = (input.shape()[1] + 1 - columns) * channels;
    let mut interior = out.slice_mut(s![..input.shape()[0] + 1 - rows, .., ..]);
    Zip::indexed(interior.axis_iter_mut(Axis(0))).par_for_each(|r, mut out| {
        let mut sums = vec![0f32; len];
        for (k, weight) in weights.iter().enumerate() {
            let line = input.index_axis(Axis(0), r + k / columns).to_slice().unwrap();
            sums.iter_mut()
                .zip(&line[k % columns * channels..])
                .for_each(|(sum, &x)| *sum += weight * x.into());
        }
        out.as_slice_mut().unwrap().iter_mut().zip(sums).for_each(|(y, sum)| *y = round(sum));
    });
}

fn filters<T, P>(
    ctx: &Context,
    element: &str,
    [height, width]: [usize; 2],
    round: fn(f32) -> P::Subpixel,
    scale: f32,
) -> glarray::Result<()>
where
    T: Linear + bytemuck::Pod,
    P: Pixel<Subpixel: bytemuck::Pod + Into<f32> + Send + Sync> + 'static,
{
    let shape = [height, width, P::CHANNEL_COUNT.into()];
    let data: Vec<P::Subpixel> =
        timing::values(shape.iter().product()).into_iter().map(|v| round(v * scale)).collect();
    let array = ctx.upload_shaped::<T>(bytemuck::cast_slice(&data), &[height, width])?;
    let picture = ImageBuffer::<P, _>::from_raw(width as u32, height as u32, data.clone()).unwrap();
    let host = Array3::from_shape_vec(shape, data).unwrap();
    let (mut out, mut between) = (host.clone(), Array3::<f32>::zeros(shape));
    let name = |filter: &str| format!("filter {filter}, {element}, {width} x {height}");

    for side in [3, 5] {
        let weights = vec![1.0 / (side * side) as f32; side * side];
        let mut with_ndarray = || correlate(host.view(), &weights, side, &mut out, round);
        let mut with_image = || _ = black_box(imageops::filter3x3(&picture, &weights));
        let mut peers: [Peer; 2] =
            [("ndarray", &mut with_ndarray, &no_wait), ("image", &mut with_image, &no_wait)];
        let work = || ctx.correlate(&array, &weights, &[side, side], Border::Clamp)?.eval();
        row(ctx, &name(&format!("{side} x {side}")), work, &mut peers[..if side == 3 { 2 } else { 1 }]);
    }
    let bell: Vec<f32> = (-8..=8)
        .map(|k| (-0.5 * (k as f32 / SIGMA).powi(2)).exp() / (SIGMA * std::f32::consts::TAU.sqrt()))
        .collect();
    let mut with_ndarray = || {
        correlate(host.view(), &bell, 1, &mut between, |sum| sum);
        correlate(between.view(), &bell, bell.len(), &mut out, round);
    };
    row(
        ctx,
        &name("Gaussian 2.0"),
        || ctx.gaussian_blur(&array, SIGMA, Border::Clamp)?.eval(),
        &mut [
            ("ndarray", &mut with_ndarray, &no_wait),
            ("image", &mut || _ = black_box(imageops::blur(&picture, SIGMA)), &no_wait),
        ],
    );
    Ok(())
}
