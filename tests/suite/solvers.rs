//! `iterate`, and the solvers of the examples.

#[path = "../../examples/support/conjugate_gradient.rs"]
mod conjugate_gradient;

use std::f64::consts::PI;

use glarray::{Border, Kernel};

use crate::support::grid::correlate;
use crate::support::*;

#[test]
fn heat_decays_a_sine_mode_at_the_analytic_rate() {
    let (rows, columns, k, steps) = (45, 62, 0.2, if is_slow_driver() { 50 } else { 1500 });
    let angles = [PI / (rows - 1) as f64, 2.0 * PI / (columns - 1) as f64];
    let mode: Vec<f32> = (0..rows * columns)
        .map(|i| ((angles[0] * (i / columns) as f64).sin() * (angles[1] * (i % columns) as f64).sin()) as f32)
        .collect();
    let decay = (1.0 - 4.0 * k * angles.iter().map(|angle| (angle / 2.0).sin().powi(2)).sum::<f64>())
        .powi(steps as i32);
    every_tier(|ctx| {
        let heat = Kernel::builder()
            .input::<f32>("u")
            .uniform::<f32>("k")
            .functions("float twice(float v) { return v + v; }")
            .body("float lap = u(-1,0)+u(1,0)+u(0,-1)+u(0,1) - 2.0*twice(u); return u + k*lap;")
            .edge(1, "return u;")
            .build(ctx)?;
        let (start, call) = (ctx.upload_shaped(&mode, &[rows, columns])?, heat.call().arg("k", k as f32));
        call.clone().iterate("u", &start, 3)?;
        let before = ctx.stats();
        let later = call.iterate("u", &start, steps)?;
        let after = ctx.stats();
        assert_eq!(after.passes - before.passes, steps as u64);
        assert_eq!(
            (after.textures_created, after.programs_compiled, after.read_backs),
            (before.textures_created, before.programs_compiled, before.read_backs)
        );
        assert_each("heat", &later.to_vec()?, &mode, |&found, &x| {
            (f64::from(found) - decay * f64::from(x)).abs() < 1e-4 * decay
        });
        assert_same("the start", &start.to_vec()?, &mode);
        Ok(())
    });
}

#[test]
fn iterate_takes_any_number_of_steps_and_checks_its_call() {
    every_tier(|ctx| {
        let start = ctx.upload(&[0, 1, 2, 3, 4])?;
        for steps in [0, 1, 2, 7] {
            let call = ctx.expr("u(1) + one").arg("one", ctx.full(&[], 1)?).border(Border::Wrap);
            assert!(
                call.iterate("u", &start, steps)?
                    .to_vec()?
                    .into_iter()
                    .eq((0..5).map(|k| ((k + steps) % 5 + steps) as i32))
            );
        }
        assert_eq!(ctx.expr("u.at(u.at(i))").iterate("u", &ctx.upload(&[1, 2, 2])?, 2)?.to_vec()?, [2, 2, 2]);
        assert_fails(ctx.expr("v").iterate("u", &start, 0), &["`v`"]);
        assert_fails(ctx.expr("u").arg("u", &start).iterate("u", &start, 1), &["`u`", "twice"]);
        assert_fails(ctx.expr("u").shape(&[2, 5]).iterate("u", &start, 1), &["iterate", "[5]", "[2, 5]"]);
        Ok(())
    });
}

#[test]
fn conjugate_gradients_converge_with_no_read_back() {
    let (shape, solution) = ([23, 30], floats(1, 23 * 30));
    let laplacian = [0.0, -1.0, 0.0, -1.0, 4.0, -1.0, 0.0, -1.0, 0.0];
    let exact: Vec<f64> = solution.iter().map(|&x| x.into()).collect();
    let b: Vec<f32> = correlate(&exact, &shape, &laplacian, &[3, 3], Border::Constant(0.0))
        .iter()
        .map(|&x| x as f32)
        .collect();
    every_tier(|ctx| {
        let mut solver = conjugate_gradient::Solver::new(ctx, &ctx.upload_shaped(&b, &shape)?)?;
        (0..110).try_for_each(|_| solver.step(ctx))?;
        assert_eq!(ctx.stats().read_backs, 0);
        assert!(solver.squares.item()? < 1e-8);
        assert_each("solution", &solver.u.to_vec()?, &solution, |found, x| (found - x).abs() < 1e-4);
        Ok(())
    });
}
