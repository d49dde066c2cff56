//! Weak and faulty drivers give the right answer or an error.

use std::time::Duration;

use glarray::{Error, GpuArray, Kernel, Rgba8, Tier};

use crate::support::driver::{self, inject};
use crate::support::*;

#[test]
fn a_device_without_highp_refuses_what_it_cannot_do_exactly() {
    tiers().count();
    inject(|faults| faults.lacks_highp = true);
    let ctx = driver::builder().tier(Tier::Es2).build().unwrap();
    let data = floats(1, 1000);
    assert_same("transfer", &ctx.upload(&data).unwrap().to_vec().unwrap(), &data);
    let bytes: Vec<u8> = noise(2, 50_000);
    let array = ctx.upload(&bytes).unwrap();
    let found = ctx.expr("x > 100 ? 255 - x : x*2 + k").arg("x", &array).arg("k", 70).run::<u8>().unwrap();
    assert_each("bytes", &found.to_vec().unwrap(), &bytes, |&found, &x| {
        found == if x > 100 { !x } else { (2 * x).saturating_add(70) }
    });

    let floats = ctx.upload(&[2048.0f32]).unwrap();
    // llvmpipe really computes `mediump` in half floats. Other drivers may keep full precision.
    if ctx.info().renderer.starts_with("llvmpipe") && is_f16c() {
        assert!(!ctx.info().has_exact_floats);
    }
    if ctx.info().has_exact_floats {
        assert_eq!(ctx.map(&floats, "x + 1.0").unwrap().item().unwrap(), 2049.0);
        return;
    }
    assert_fails(ctx.map(&floats, "x + 1.0"), &["24-bit", &ctx.info().renderer]);
    assert_fails(ctx.reduce_sum(&floats), &["24-bit"]);
    assert_fails(ctx.map(&array, "x*x/255"), &["24-bit", "2048"]);
    assert_fails(ctx.map(&array, "x*0.7"), &["24-bit", "floats"]);
    assert_fails(
        ctx.map(&ctx.upload_shaped(&vec![0u8; 9_000_000], &[3000, 3000]).unwrap(), "x + 1"),
        &["24-bit"],
    );
}

fn is_f16c() -> bool {
    std::fs::read_to_string("/proc/cpuinfo").is_ok_and(|info| info.contains(" f16c"))
}

#[test]
fn a_device_without_infinity_says_so_and_runs_finite_work() {
    tiers().count();
    inject(|faults| faults.lacks_infinity = true);
    let ctx = driver::builder().tier(Tier::Es2).build().unwrap();
    assert!(ctx.info().has_exact_floats && !ctx.info().has_nan_and_infinity);
    let array = ctx.map(&ctx.upload(&[3.0f32, -1e30, 0.25]).unwrap(), "x*2.0").unwrap();
    assert_eq!((ctx.reduce_max(&array).unwrap(), ctx.reduce_min(&array).unwrap()), (6.0, -2e30));
}

#[test]
fn a_dropped_pass_is_an_error() {
    driver::every_tier(
        |_| {},
        |ctx| {
            let array = ctx.upload(&[1.0f32, 2.0])?;
            ctx.map(&array, "x*3.0")?.eval()?;
            inject(|faults| faults.drops_work = true);
            let result = ctx.map(&array, "x + 3.0")?;
            assert_fails(result.to_vec(), &["dropped"]);
            assert_fails(ctx.reduce_sum(&array), &["dropped"]);
            assert_fails(ctx.histogram(&array, 2, 0.0..=2.0), &["dropped"]);
            inject(|faults| faults.drops_work = false);
            assert_eq!(result.to_vec()?, [4.0, 5.0]);
            Ok(())
        },
    );
}

#[test]
fn a_lost_context_is_an_error_from_then_on() {
    driver::every_tier(
        |_| {},
        |ctx| {
            let array = ctx.upload(&[1.0f32, 2.0])?;
            inject(|faults| faults.error = glow::CONTEXT_LOST);
            assert_eq!(array.to_vec(), Err(Error::ContextLost));
            assert_eq!(ctx.reduce_sum(&array), Err(Error::ContextLost));
            assert_eq!(ctx.finish(), Err(Error::ContextLost));
            Ok(())
        },
    );
}

#[test]
fn the_least_limits_split_passes_and_print_literals() {
    driver::every_tier(
        |faults| faults.least_limits = Some(Tier::Es2),
        |ctx| {
            let arrays: Vec<GpuArray<f32>> =
                (0..20).map(|k| ctx.upload(&[k as f32; 100])).collect::<Result<_, _>>()?;
            let scaled = |sum: GpuArray<f32>, next| {
                ctx.expr("a*k.x + b*k.y").arg("a", sum).arg("b", next).arg("k", [1.0, 2.0]).run()
            };
            assert_eq!(ctx.reduce_sum(&arrays.iter().try_fold(ctx.zeros(&[100])?, scaled)?)?, 38_000.0);

            for base in [0, 1] {
                let terms: Vec<String> = (0..100).map(|k| format!("x*{}.0", base + k)).collect();
                assert_eq!(apply(ctx, &terms.join(" + "), &[2.0f32])?, [(9900 + 200 * base) as f32]);
            }
            let names: Vec<String> = (0..9).map(|k| format!("a{k}")).collect();
            let call = names
                .iter()
                .zip(&arrays)
                .fold(ctx.expr(&names.join(" + ")), |call, (name, array)| call.arg(name, array));
            assert_fails(call.run::<f32>(), &["9 arrays", "is 8"]);
            Ok(())
        },
    );
}

#[test]
fn a_reset_that_only_the_robustness_extension_reports_is_an_error() {
    driver::every_tier(
        |_| {},
        |ctx| {
            let doubled = ctx.map(&ctx.upload(&[1.0f32, 2.0])?, "x*2.0")?;
            doubled.eval()?;
            inject(|faults| faults.was_reset = true);
            if ctx.info().renderer.contains("softpipe") {
                // It has no such extension, and must say so.
                assert!(!ctx.info().reports_resets);
                return Ok(());
            }
            assert_eq!(doubled.to_vec(), Err(Error::ContextLost));
            inject(|faults| faults.was_reset = false);
            assert_eq!(doubled.to_vec(), Err(Error::ContextLost));
            Ok(())
        },
    );
}

#[test]
fn an_error_that_is_reported_late_spoils_only_what_was_written_since_the_last_check() {
    driver::every_tier(
        |_| {},
        |ctx| {
            let array = ctx.upload(&[1, 2])?;
            let times = |array: &GpuArray<i32>, k: i32| {
                let result: GpuArray<i32> = ctx.expr("x*k").arg("x", array).arg("k", k).run()?;
                result.eval().map(|()| result)
            };
            let (earlier, stale) = (times(&array, 2)?, [times(&array, 3)?, times(&array, 4)?]);
            stale.iter().try_for_each(|array| array.to_vec().map(drop))?;
            drop(stale);
            inject(|faults| faults.calls_until_failure = Some(0));
            let lost = times(&array, 5)?;
            let derived = times(&lost, 1)?;
            assert!(matches!(ctx.finish(), Err(Error::OutOfMemory(_))));
            for spoiled in [&lost, &derived] {
                assert!(matches!(spoiled.to_vec(), Err(Error::OutOfMemory(_))));
                assert!(matches!(ctx.reduce_sum(spoiled), Err(Error::OutOfMemory(_))));
            }
            lost.write(&[7, 8])?;
            assert_eq!(
                [earlier.to_vec()?, lost.to_vec()?, times(&array, 5)?.to_vec()?],
                [[2, 4], [7, 8], [5, 10]]
            );
            Ok(())
        },
    );
}

#[test]
fn a_short_watchdog_cuts_long_passes_and_changes_no_result() {
    let side = if is_slow_driver() { 72 } else { 260 };
    let data: Vec<f32> = (0..side * side).map(|k| (k * 7 % 5) as f32).collect();
    let product = |k: usize| (0..side).map(|j| data[k / side * side + j] * data[j * side + k % side]).sum();
    let expected: Vec<f32> = (0..side * side).map(product).collect();
    for poses_as_nvidia in [false, true] {
        driver::every_tier_with(
            |faults| faults.poses_as_nvidia = poses_as_nvidia,
            |builder| builder.watchdog(Duration::from_micros(100)),
            |ctx| {
                let matrix = ctx.upload_shaped(&data, &[side, side])?;
                for _ in 0..2 {
                    let before = (driver::seen().submissions, ctx.stats().passes);
                    assert_same("matmul", &ctx.matmul(&matrix, &matrix)?.to_vec()?, &expected);
                    assert!(driver::seen().submissions > before.0 + if is_slow_driver() { 0 } else { 3 });
                    assert_eq!(ctx.stats().passes, before.1 + 1);
                }
                let pixels: Vec<Rgba8> = noise(1, 200 * 150);
                let source = "precision highp float; uniform sampler2D picture; varying vec2 tex_coord;
                              void main() { gl_FragColor = texture2D(picture, tex_coord); }";
                let copy = Kernel::builder().input::<Rgba8>("picture").fragment(source).build(ctx)?;
                let picture = ctx.upload_shaped(&pixels, &[200, 150])?;
                assert_same(
                    "fragment",
                    &copy.call().arg("picture", &picture).run::<Rgba8>()?.to_vec()?,
                    &pixels,
                );
                Ok(())
            },
        );
    }
}

#[test]
fn debug_output_is_heard() {
    driver::every_tier(
        |_| {},
        |ctx| {
            ctx.finish()?;
            // SAFETY: the context has just been made current, and `glEnable` has this type.
            let enable: extern "C" fn(u32) = unsafe { driver::function(c"glEnable") };
            enable(0);
            assert_eq!(driver::take_complaints().len(), 1);
            assert_fails(ctx.finish(), &["0x0500"]);
            Ok(())
        },
    );
}
