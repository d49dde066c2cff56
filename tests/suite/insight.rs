//! Profiles, generated source and log records.

use std::time::Duration;

use glarray::{Border, Error, Kernel};

use crate::support::*;

#[test]
fn a_profile_lists_each_pass_with_its_time() {
    let test = |ctx: &glarray::Context| {
        let (grid, before) = (ctx.upload_shaped(&floats(1, 300 * 200), &[300, 200])?, ctx.stats().passes);
        let (_, profile) = ctx.profile(|| {
            let slope = ctx.stencil(&ctx.map(&grid, "x*2.0")?, "x(1,0) - x", Border::Clamp)?;
            slope.eval()?;
            ctx.reduce_sum(&ctx.transpose(&slope)?)
        })?;
        assert_eq!(profile.passes.len() as u64, ctx.stats().passes - before);
        let (first, last) = (&profile.passes[0], profile.passes.last().unwrap());
        assert_eq!(
            (first.name, &first.shape[..], first.kernels, first.shaders.len()),
            ("stencil", &[300, 200][..], 2, 2)
        );
        assert_eq!((last.name, last.shape.len()), ("fold", 0));
        assert_eq!(profile.gpu_time().is_some(), ctx.info().has_timers, "{profile}");
        assert!(profile.gpu_time() < Some(Duration::from_secs(600)));
        assert_eq!(profile.to_string().lines().count(), profile.passes.len() + 2);
        Ok(())
    };
    every_tier(test);
    // Hardware is timed by the driver's queries.
    driver::every_tier(|faults| faults.poses_as_nvidia = true, test);
}

#[test]
fn profiles_nest_and_end_with_an_error() {
    every_tier(|ctx| {
        let array = ctx.upload(&[1, 2])?;
        let run = |source: &str| ctx.map(&array, source)?.eval();
        assert!(matches!(ctx.profile(|| run("x + 1").and(run("nonsense"))), Err(Error::Source(_))));
        let (inner, outer) = ctx.profile(|| {
            run("x + 2")?;
            ctx.profile(|| run("x + 3").and(run("x + 4"))).map(|(_, inner)| inner)
        })?;
        assert_eq!((outer.passes.len(), inner.passes.len()), (1, 2));
        Ok(())
    });
}

#[test]
fn the_generated_source_is_what_was_logged_as_compiled() {
    every_tier(|ctx| {
        let kernel = Kernel::builder().input::<f32>("secret").body("inversesqrt(secret)").build(ctx)?;
        records::take_all();
        let source = kernel.call().arg("secret", &ctx.upload(&[4f32])?).generated_source::<f32>()?;
        assert!(source.contains("inversesqrt") && !source.contains("secret"), "{source}");
        let logged = records::take_all();
        assert!(logged.iter().any(|record| record.ends_with(&source)), "{logged:?}");
        assert!(logged.iter().any(|record| record.starts_with("compiled a shader")), "{logged:?}");
        assert_fails(ctx.expr("1.0").shape(&[0]).generated_source::<f32>(), &["empty"]);
        assert!(ctx.info().to_string().contains(&ctx.info().version));
        Ok(())
    });
}
