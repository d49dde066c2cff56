//! A map and a sum on each element type.

use glarray::{Context, Element, GpuArray, Result, Rgba8, f16};

use crate::Table;
use crate::timing::values;

const LEN: usize = 1 << 24;

pub fn rows(table: &Table) {
    fn doubled<T: Element>(ctx: &Context, a: &GpuArray<T>) -> Result<()> {
        ctx.map(a, "x*2")?.eval()
    }
    of_type(table, "f32", LEN, |v| v, doubled);
    of_type(table, "f16", LEN, f16::from_f32, doubled);
    of_type(table, "i32", LEN, |v| v.to_bits() as i32, doubled);
    of_type(table, "u32", LEN, f32::to_bits, doubled);
    of_type(table, "i16", LEN, |v| v.to_bits() as i16, doubled);
    of_type(table, "u16", LEN, |v| v.to_bits() as u16, doubled);
    of_type(table, "i8", LEN, |v| (v * 127.0) as i8, doubled);
    of_type(table, "u8", LEN, |v| (v * 255.0) as u8, doubled);
    of_type(table, "bool", LEN, |v| v > 0.5, |ctx, a| ctx.map(a, "!x")?.eval());
    of_type(table, "[f32; 2]", LEN / 2, |v| [v; 2], doubled);
    of_type(table, "[f32; 4]", LEN / 4, |v| [v; 4], doubled);
    of_type(table, "Rgba8", LEN / 4, |v| Rgba8(v.to_le_bytes()), doubled);
    let bytes = &|| values(LEN).into_iter().map(|v| (v * 255.0) as u8).collect();
    table.on("u8 map x*1.5 + 3.0", bytes, &[LEN], |ctx, a| ctx.map(a, "x*1.5 + 3.0")?.eval());
    table.on("u8 map_to f32", bytes, &[LEN], |ctx, a| ctx.map_to::<f32>(a, "x/255.0")?.eval());
}

fn of_type<T: Element>(
    table: &Table,
    name: &str,
    len: usize,
    make: fn(f32) -> T,
    map: fn(&Context, &GpuArray<T>) -> Result<()>,
) {
    let data = &|| values(len).into_iter().map(make).collect();
    table.on(&format!("{name} map"), data, &[len], map);
    table.on(&format!("{name} reduce_sum"), data, &[len], Context::reduce_sum);
}
