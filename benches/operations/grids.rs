//! Stencils and image filters.

use glarray::{Border, Linear, Rgba8};

use crate::Table;
use crate::timing::values;

const HEAT: &str = "x + 0.2*(x(-1,0) + x(1,0) + x(0,-1) + x(0,1) - 4.0*x)";

pub fn rows(table: &Table) {
    for shape in [[1080, 1920], [4096, 4096]] {
        filters(table, "f32", shape, |v| v);
        filters(table, "u8", shape, |v| (v * 255.0) as u8);
        filters(table, "Rgba8", shape, |v| Rgba8(v.to_le_bytes()));
    }
    for shape in [[4096, 4096], [4093, 4099], [256, 256], [32, 32]] {
        let (size, data) = (format!("{} x {}", shape[0], shape[1]), &|| values(shape[0] * shape[1]));
        table.on(&format!("heat step, {size}"), data, &shape, |ctx, a| {
            ctx.stencil(a, HEAT, Border::Clamp)?.eval()
        });
    }
    let data = &|| values(1 << 24);
    table.on("heat step, wrapped, 4096 x 4096", data, &[4096, 4096], |ctx, a| {
        ctx.stencil(a, HEAT, Border::Wrap)?.eval()
    });
    table.on("stencil, 3 points, 2^24", data, &[1 << 24], |ctx, a| {
        ctx.stencil(a, "x(-1) + x + x(1)", Border::Clamp)?.eval()
    });
    table.on("stencil, 7 points, 256 x 256 x 256", data, &[256; 3], |ctx, a| {
        ctx.stencil(
            a,
            "x + x(-1,0,0) + x(1,0,0) + x(0,-1,0) + x(0,1,0) + x(0,0,-1) + x(0,0,1)",
            Border::Clamp,
        )?
        .eval()
    });
    table.on("slice of columns, 4096 x 4096", data, &[4096, 4096], |_, a| a.slice(1, 1..)?.eval());

    let bytes = &|| values(1080 * 1920 * 3).into_iter().map(|v| (v * 255.0) as u8).collect();
    table.on("filter 3 x 3, u8, 1920 x 1080 x 3", bytes, &[1080, 1920, 3], |ctx, a| {
        ctx.correlate(a, &[1.0 / 9.0; 9], &[3, 3, 1], Border::Reflect)?.eval()
    });
    table.on("filter 31 x 31, f32, 512 x 512", &|| values(512 * 512), &[512, 512], |ctx, a| {
        ctx.correlate(a, &[0.001; 961], &[31, 31], Border::Reflect)?.eval()
    });
    let pixels = &|| values(1080 * 1920).into_iter().map(|v| Rgba8(v.to_le_bytes())).collect();
    table.on("resize, Rgba8, 1920 x 1080 to 1280 x 720", pixels, &[1080, 1920], |ctx, a| {
        ctx.resize(a, &[720, 1280])?.eval()
    });
    table.row("upload_strided, u8, 1920 x 1080", |ctx| {
        let frame = vec![7u8; 1080 * 2048];
        Ok(Box::new(move || ctx.upload_strided(&frame, &[1080, 1920], 2048).map(drop)))
    });
}

fn filters<T: Linear>(table: &Table, element: &str, shape: [usize; 2], make: fn(f32) -> T) {
    let data = &|| values(shape[0] * shape[1]).into_iter().map(make).collect();
    let name = |filter: &str| format!("filter {filter}, {element}, {} x {}", shape[1], shape[0]);
    table.on(&name("3 x 3"), data, &shape, |ctx, a| {
        ctx.correlate(a, &[1.0 / 9.0; 9], &[3, 3], Border::Reflect)?.eval()
    });
    table.on(&name("5 x 5"), data, &shape, |ctx, a| {
        ctx.correlate(a, &[0.04; 25], &[5, 5], Border::Reflect)?.eval()
    });
    table
        .on(&name("Gaussian 2.0"), data, &shape, |ctx, a| ctx.gaussian_blur(a, 2.0, Border::Reflect)?.eval());
}
