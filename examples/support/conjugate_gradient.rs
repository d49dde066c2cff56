//! Matrix-free conjugate gradients for Poisson's equation, with zero outside the grid.

use glarray::{Border, Context, GpuArray, Result};

/// Solves `A u = b`, where `A` is the negative of the five-point Laplacian.
///
/// Every scalar is an array with no axes, so a step reads nothing back.
pub struct Solver {
    pub u: GpuArray<f32>,
    residual: GpuArray<f32>,
    direction: GpuArray<f32>,
    /// The residual's squared length.
    pub squares: GpuArray<f32>,
}

pub fn apply_matrix(ctx: &Context, u: &GpuArray<f32>) -> Result<GpuArray<f32>> {
    ctx.stencil(u, "4.0*x - x(-1,0) - x(1,0) - x(0,-1) - x(0,1)", Border::Constant(0.0))
}

impl Solver {
    pub fn new(ctx: &Context, b: &GpuArray<f32>) -> Result<Self> {
        b.eval()?;
        Ok(Self {
            u: ctx.zeros(b.shape())?,
            residual: b.clone(),
            direction: b.clone(),
            squares: ctx.dot(b, b)?,
        })
    }

    pub fn step(&mut self, ctx: &Context) -> Result<()> {
        // `x + ratio*y`, where the ratio is zero once the solution is exact.
        let moved = |x: &GpuArray<f32>, sign: f32, ratio: [&GpuArray<f32>; 2], y: &GpuArray<f32>| {
            let call = ctx.expr("x + (below > 0.0 ? sign*above/below : 0.0)*y").arg("x", x).arg("y", y);
            let sum = call.arg("sign", sign).arg("above", ratio[0]).arg("below", ratio[1]).run::<f32>()?;
            sum.eval().map(|()| sum)
        };
        let image = apply_matrix(ctx, &self.direction)?;
        let curvature = ctx.dot(&self.direction, &image)?;
        self.u = moved(&self.u, 1.0, [&self.squares, &curvature], &self.direction)?;
        self.residual = moved(&self.residual, -1.0, [&self.squares, &curvature], &image)?;
        let squares = ctx.dot(&self.residual, &self.residual)?;
        self.direction = moved(&self.residual, 1.0, [&squares, &self.squares], &self.direction)?;
        self.squares = squares;
        Ok(())
    }
}
