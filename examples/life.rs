//! Conway's Game of Life on a torus, one byte to a cell. Writes `life.png`.

mod support;

use glarray::{Border, Context, GpuArray};

const SIDE: usize = 512;

const RULE: &str = "
    int around = 0;
    for (int r = -1; r <= 1; r++)
        for (int c = -1; c <= 1; c++)
            around += int(cell(r, c));
    return around == 3 || (cell && around == 4);";

fn main() -> support::Outcome {
    let ctx = Context::new()?;
    let mut random = fastrand::Rng::with_seed(1);
    let soup: Vec<bool> = (0..SIDE * SIDE).map(|_| random.u8(..3) == 0).collect();
    let mut cells = ctx.upload_shaped(&soup, &[SIDE, SIDE])?;
    support::simulate(&ctx, 600, SIDE * SIDE, |steps| {
        cells = ctx.expr(RULE).border(Border::Wrap).iterate("cell", &cells, steps)?;
        Ok(())
    })?;
    println!("{} cells are alive", ctx.reduce_sum(&cells)?);
    let picture: GpuArray<_> = ctx.map_to(&cells, "x ? vec4(0.1, 0.2, 0.4, 1.0) : vec4(1.0)")?;
    support::save(&picture, "life.png")
}
