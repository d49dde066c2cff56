//! The array algorithms on every tier. The peers benchmark has them at more sizes.

use glarray::Context;

use crate::Table;
use crate::timing::values;

pub fn rows(table: &Table) {
    let (data, square, flat) = (&|| values(1 << 20), &[1024, 1024], &[1 << 20]);
    table.on("sum_axis 0, 1024 x 1024", data, square, |ctx, m| ctx.sum_axis(m, 0));
    table.on("sum_axis 1, 1024 x 1024", data, square, |ctx, m| ctx.sum_axis(m, 1));
    table.on("transpose, 1024 x 1024", data, square, |ctx, m| ctx.transpose(m)?.eval());
    table.on("concat, twice 1024 x 1024", data, square, |ctx, m| ctx.concat(&[m, m], 1)?.eval());
    table.on("matmul, 512 x 512", &|| values(512 * 512), &[512, 512], |ctx, m| ctx.matmul(m, m));
    table.on("variance, 2^20", data, flat, Context::variance);
    table.on("cumsum, 2^20", data, flat, |ctx, a| ctx.cumsum(a, 0));
    table.on("filter by value, 2^20", data, flat, |ctx, a| ctx.filter(a, "x > 0.5")?.eval());
    table.on("histogram, 2^20", data, flat, |ctx, a| ctx.histogram(a, 256, 0.0..=1.0)?.eval());
    table.on("random_normal, 2^20", data, flat, |ctx, a| ctx.random_normal(a.shape(), 1)?.eval());
    table.on("sort, 2^16", &|| values(1 << 16), &[1 << 16], |ctx, a| ctx.sort(a)?.eval());
    let indices = &|| values(1 << 16).into_iter().map(|v| (v * 65_536.0) as u32).collect();
    table.on("gather, 2^16", indices, &[1 << 16], |ctx, at| ctx.gather(at, at)?.eval());
    table.on("scatter_add, 2^16", indices, &[1 << 16], |ctx, at| ctx.scatter_add(at, at, at)?.eval());
    table.on(
        "fft, 2^18",
        &|| values(1 << 18).into_iter().map(|v| [v, 0.0]).collect(),
        &[1 << 18],
        |ctx, z| ctx.fft(z, 0),
    );
}
