//! Transfers, maps, reductions and matvec on `f32`.

use glarray::Context;

use crate::Table;
use crate::timing::values;

const CHAIN: &str = "sqrt(abs(x))*sin(x) + exp(-x*x)*0.5 + x*2.0";

pub fn rows(table: &Table) {
    for (size, n) in [("2^24", 1 << 24), ("1,000,003", 1_000_003), ("1,024", 1024)] {
        let (data, shape) = (&|| values(n), &[n]);
        table.row(&format!("upload, {size}"), |ctx| {
            let data = data();
            Ok(Box::new(move || ctx.upload(&data).map(drop)))
        });
        table.row(&format!("read_into, {size}"), |ctx| {
            let mut out = data();
            let array = ctx.upload(&out)?;
            Ok(Box::new(move || array.read_into(&mut out)))
        });
        table.on(&format!("map x*2.0, {size}"), data, shape, |ctx, a| ctx.map(a, "x*2.0")?.eval());
        table.on(&format!("map sqrt, sin and exp, {size}"), data, shape, |ctx, a| ctx.map(a, CHAIN)?.eval());
        table.on(&format!("ten maps, {size}"), data, shape, |ctx, a| {
            (0..10).try_fold(a.clone(), |a, _| ctx.map(&a, "x*0.5 + 1.0"))?.eval()
        });
        table.on(&format!("reduce_sum, {size}"), data, shape, Context::reduce_sum);
        table.on(&format!("map, then reduce_sum, {size}"), data, shape, |ctx, a| {
            ctx.reduce_sum(&ctx.map(a, "x*2.0")?)
        });
        table.on(&format!("reduce_max, {size}"), data, shape, Context::reduce_max);
        table.on(&format!("argmax, {size}"), data, shape, Context::argmax);
        table.on(&format!("reduce with a combiner, {size}"), data, shape, |ctx, a| {
            ctx.reduce(a, 0.0, "a + b - a*b")
        });
        table.row(&format!("dot, {size}"), |ctx| {
            let (a, b) = (ctx.upload(&data())?, ctx.upload(&data())?);
            Ok(Box::new(move || ctx.dot(&a, &b)?.eval()))
        });
    }
    for [rows, columns] in
        [[4096, 4096], [4093, 4099], [5_000_000, 3], [250_000, 67], [3, 5_000_001], [100, 100]]
    {
        table.row(&format!("matvec, {rows} x {columns}"), |ctx| {
            let (m, v) = (
                ctx.upload_shaped(&values(rows * columns), &[rows, columns])?,
                ctx.upload(&values(columns))?,
            );
            Ok(Box::new(move || ctx.matvec(&m, &v)?.eval()))
        });
        table.row(&format!("zip with a row, {rows} x {columns}"), |ctx| {
            let (m, v) = (
                ctx.upload_shaped(&values(rows * columns), &[rows, columns])?,
                ctx.upload(&values(columns))?,
            );
            Ok(Box::new(move || ctx.zip(&m, &v, "x + y")?.eval()))
        });
    }
    table.row("new context to first sum", |ctx| {
        Ok(Box::new(move || {
            let fresh = Context::builder().tier(ctx.info().tier).build()?;
            fresh.reduce_sum(&fresh.map(&fresh.upload(&[1.0f32; 1024])?, "x*2.0")?).map(drop)
        }))
    });
}
