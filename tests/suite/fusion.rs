//! Lazy evaluation, fusion, and what a steady loop costs.

use glarray::{Context, Element, GpuArray, Result, Rgba8, f16};

use crate::support::*;

#[test]
fn a_chain_of_maps_is_one_pass_and_adds_none_to_a_sum() {
    every_tier(|ctx| {
        let array = ctx.upload(&vec![1f32; 5000])?;
        let chain = || (0..10).try_fold(array.clone(), |a, _| ctx.map(&a, "x + 1.0"));
        assert_eq!(passes(ctx, chain)?, 0);
        assert_eq!(passes(ctx, || chain()?.eval())?, 1);
        let (plain, before) = (passes(ctx, || ctx.reduce_sum(&array))?, ctx.stats());
        assert_eq!(ctx.reduce_sum(&chain()?)?, 55_000.0);
        let after = ctx.stats();
        assert_eq!(after.passes - before.passes, plain);
        assert_eq!((after.read_backs - before.read_backs, after.bytes_read - before.bytes_read), (1, 4));
        Ok(())
    });
}

#[test]
fn a_steady_loop_creates_and_compiles_nothing() {
    every_tier(|ctx| {
        let (m, mut u) = (ctx.upload_shaped(&floats(1, 70 * 70), &[70, 70])?, ctx.upload(&floats(2, 70))?);
        let mut warm = ctx.stats();
        for step in 0..20 {
            u = ctx.map(&ctx.matvec(&m, &u)?, &format!("x*0.0{step}1 + {step}.5"))?;
            u = ctx.expr("k*x").arg("k", step as f32).arg("x", &u).run()?;
            ctx.reduce_sum(&u)?;
            if step == 2 {
                warm = ctx.stats();
            }
        }
        assert_eq!(
            (ctx.stats().textures_created, ctx.stats().programs_compiled),
            (warm.textures_created, warm.programs_compiled)
        );
        Ok(())
    });
}

#[test]
fn a_new_length_or_constant_compiles_nothing() {
    every_tier(|ctx| {
        let work = |len: usize, factor: f32| {
            let array = ctx.upload(&vec![1f32; len])?;
            assert_eq!(ctx.reduce_sum(&ctx.map(&array, &format!("x*{factor:?}"))?)?, factor * len as f32);
            ctx.map(&array, &format!("x * {factor:?} + float(i)"))?.eval()
        };
        work(20_000, 2.0)?;
        let compiled = ctx.stats().programs_compiled;
        for len in lengths().into_iter().filter(|&len| len > 0) {
            work(len, (len % 7) as f32)?;
            assert_eq!(ctx.stats().programs_compiled, compiled, "{len}");
        }
        Ok(())
    });
}

#[test]
fn pending_work_is_bounded_in_depth_and_inputs() {
    every_tier(|ctx| {
        let mut u = ctx.upload(&[0f32; 8])?;
        for _ in 0..20_000 {
            u = ctx.map(&u, "x + 1.0")?;
        }
        assert_eq!(u.to_vec()?, [20_000.0; 8]);
        // Each result is read twice by the next, which must not double the work each time.
        for _ in 0..100 {
            u = ctx.zip(&u, &ctx.map(&u, "x - 2.0")?, "(x + y)*0.5")?;
        }
        assert_eq!(u.to_vec()?, [19_900.0; 8]);

        let one = ctx.stats().bytes_live;
        for k in 0..200 {
            u = ctx.zip(&u, &ctx.upload(&[k as f32; 8])?, "x - y")?;
            assert!(ctx.stats().bytes_live <= 40 * one);
        }
        assert_eq!(u.to_vec()?, [0.0; 8]);
        Ok(())
    });
}

#[test]
fn an_expensive_result_is_stored_for_its_many_readers() {
    every_tier(|ctx| {
        let array = ctx.upload(&floats(1, 1000))?;
        let expensive = ctx.map(&array, "sin(x) + cos(x) + exp(x)")?;
        for k in 0..3 {
            ctx.map(&expensive, &format!("x + {k}.0"))?.eval()?;
        }
        assert_eq!(passes(ctx, || expensive.eval())?, 0);

        // Stretched over many rows, it would be computed once for each.
        let row = ctx.map(&array, "sin(x) + cos(x)")?;
        ctx.zip(&ctx.zeros(&[20, 1000])?, &row, "x + y")?.eval()?;
        assert_eq!(passes(ctx, || row.eval())?, 0);
        Ok(())
    });
}

/// Applies two maps, fused and then with the first stored, and gives the result of both.
fn fused_or_not<T: Element>(ctx: &Context, input: &[f32], first: &str, second: &str) -> Result<Vec<f32>> {
    let array = ctx.upload(input)?;
    let run = |is_stored: bool| {
        let middle: GpuArray<T> = ctx.map_to(&array, first)?;
        if is_stored {
            middle.eval()?;
        }
        ctx.expr(second).arg("y", &middle).arg("x", &array).run::<f32>()?.to_vec()
    };
    let fused = run(false)?;
    assert_floats((first, second), &fused, &run(true)?);
    Ok(fused)
}

#[test]
fn fusion_changes_no_result() {
    every_tier(|ctx| {
        assert_eq!(fused_or_not::<f32>(ctx, &[1e8], "x + 1.0", "y - x")?, [0.0]);
        assert!(fused_or_not::<f32>(ctx, &[-1.0], "log(x)", "exp(y)")?[0].is_nan());
        assert_eq!(fused_or_not::<f32>(ctx, &[200.0], "exp(x)", "log(y)")?, [f32::INFINITY]);
        assert_eq!(fused_or_not::<u8>(ctx, &[1.25, 200.0, -3.0], "x*2.0", "y")?, [2.0, 255.0, 0.0]);
        assert_eq!(fused_or_not::<f16>(ctx, &[2049.0, 1e6], "x", "y")?, [2048.0, f32::INFINITY]);
        let data = floats(1, 500);
        fused_or_not::<f32>(ctx, &data, "x*x", "y + x")?;
        fused_or_not::<f32>(ctx, &data, "x*1.1", "y*0.7 - x")?;
        fused_or_not::<Rgba8>(ctx, &data, "vec4(x)", "y.r*3.0 + x")?;

        let mapped = || ctx.map(&ctx.upload(&floats(2, 10_000))?, "x*1.1");
        let stored = mapped()?;
        stored.eval()?;
        assert_eq!(ctx.reduce_sum(&mapped()?)?, ctx.reduce_sum(&stored)?);
        Ok(())
    });
}

#[test]
fn reading_a_pending_result_at_two_places_does_not_double_each_time() {
    every_tier(|ctx| {
        let mut u: GpuArray<i32> = ctx.expr("1 << i").shape(&[30]).run()?;
        for _ in 0..25 {
            u = ctx.zip(&u.slice(0, 1..)?, &u.slice(0, ..u.len() - 1)?, "x - y")?;
        }
        assert_eq!(u.to_vec()?, [1, 2, 4, 8, 16]);
        for _ in 0..26 {
            u = ctx.concat(&[&u.slice(0, 1..)?, &u.slice(0, ..1)?], 0)?;
        }
        assert_eq!(u.to_vec()?, [2, 4, 8, 16, 1]);
        Ok(())
    });
}

#[test]
fn a_fused_step_leaves_other_reads_their_border() {
    every_tier(|ctx| {
        let ramp: GpuArray<f32> = ctx.expr("float(i)").shape(&[4]).run()?;
        let call = ctx.expr("c + table.at(i)").arg("c", ctx.concat(&[&ramp, &ctx.upload(&[0.0; 4])?], 0)?);
        let call = call.arg("table", ctx.upload(&[10.0f32, 20.0, 30.0, 40.0])?).border(glarray::Border::Wrap);
        assert_eq!(call.run::<f32>()?.to_vec()?, [10.0, 21.0, 32.0, 43.0, 10.0, 20.0, 30.0, 40.0]);
        Ok(())
    });
}
