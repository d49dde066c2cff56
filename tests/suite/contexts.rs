//! Finding a device, and contexts side by side.

use glarray::{Context, Error, Tier};

use crate::support::*;

#[test]
fn the_best_device_comes_first_and_reports_itself() {
    tiers().count();
    let (ctx, devices) = (Context::new().unwrap(), Context::devices().unwrap());
    assert_eq!(ctx.info().renderer, devices[0].renderer);
    assert!(devices.is_sorted_by_key(|device| device.is_software));
    assert!(ctx.info().has_exact_floats && ctx.info().has_nan_and_infinity);
    assert_eq!(ctx.stats(), Default::default());
    let last = Context::builder().device(devices.len() - 1).build().unwrap();
    assert_eq!(last.info().renderer, devices.last().unwrap().renderer);
    assert_fails(Context::builder().device(99).build(), &["no device 99", &devices[0].renderer]);
}

#[test]
fn software_is_never_chosen_in_silence() {
    every_tier(|ctx| {
        let warned = records::take_warnings().iter().any(|warning| warning.contains(&ctx.info().renderer));
        assert_eq!(warned, ctx.info().is_software);
        match Context::builder().require_hardware().build() {
            Ok(hardware) => assert!(!hardware.info().is_software),
            refused => assert_fails(refused, &["hardware", &ctx.info().renderer]),
        }
        Ok(())
    });
}

#[test]
fn bad_settings_say_what_is_wrong() {
    assert_fails(
        Context::builder().egl_library("/no/such/libEGL.so").build(),
        &["/no/such/libEGL.so", "apt install libegl1"],
    );
    assert_fails(Context::builder().egl_library("libm.so.6").build(), &["libm.so.6", "install"]);
    assert_fails(Context::builder().max_texture_size(3).build(), &["max_texture_size", "16"]);
    if Context::devices().unwrap()[0].tier < Tier::Es31 {
        assert_fails(Context::builder().tier(Tier::Es31).build(), &["es31", "reaches only"]);
    }
}

/// Runs in a process of its own for the test below, and as a plain test otherwise.
#[test]
fn report_the_default_context() {
    let outcome = Context::new().and_then(|ctx| {
        assert_eq!(ctx.reduce_sum(&ctx.upload(&[1.0f32, 2.0])?)?, 3.0);
        Ok(format!("{} at {}", ctx.info().renderer, ctx.info().tier))
    });
    assert!(outcome.is_ok() || std::env::var_os("GLARRAY_TEST_CHILD").is_some(), "{outcome:?}");
    println!("<<{outcome:?}>>");
}

#[test]
fn the_environment_sets_defaults_and_no_display_is_needed() {
    let report = |variables: &[(&str, &str)]| {
        let output = child("report_the_default_context")
            .env_remove("DISPLAY")
            .envs(variables.iter().copied())
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().split(['<', '>']).nth(2).unwrap().to_owned()
    };
    let plain = report(&[]);
    assert!(plain.starts_with("Ok"), "{plain}");
    assert_eq!(report(&[("DISPLAY", "")]), plain);
    assert_eq!(report(&[("DISPLAY", "nonsense")]), plain);
    assert!(report(&[("GLARRAY_TIER", "es2")]).contains("at es2"));
    assert!(report(&[("GLARRAY_TIER", "es4")]).contains("GLARRAY_TIER"));
    assert!(report(&[("GLARRAY_DEVICE", "first")]).contains("GLARRAY_DEVICE"));
    assert!(report(&[("GLARRAY_DEVICE", "77")]).contains("no device 77"));
    assert!(report(&[("GLARRAY_EGL_LIBRARY", "/no/libEGL.so")]).contains("install"));
}

#[test]
fn contexts_share_a_thread_and_outlive_each_other() {
    every_tier(|a| {
        let b = Context::builder().tier(a.info().tier).build()?;
        let (on_a, on_b) = (a.upload(&[1.0f32, 2.0, 3.0])?, b.upload(&[10.0f32, 20.0])?);
        for _ in 0..3 {
            assert_eq!(b.reduce_sum(&b.map(&on_b, "x + 1.0")?)?, 32.0);
            assert_eq!(a.reduce_sum(&on_a)?, 6.0);
        }
        let pending = b.map(&on_b, "x*2.0")?;
        drop((b, on_b));
        assert_eq!(pending.to_vec()?, [20.0, 40.0]);
        drop(pending);
        assert_eq!(a.reduce_sum(&on_a)?, 6.0);
        Ok(())
    });
}

#[test]
fn an_array_of_another_context_is_refused() {
    every_tier(|ctx| {
        let (own, foreign) = (ctx.upload_shaped(&[1.0f32], &[1, 1])?, Context::new()?.upload(&[1.0f32])?);
        assert!(matches!(ctx.map(&foreign, "x"), Err(Error::WrongContext(_))));
        assert_fails(ctx.zip(&own, &foreign, "x"), &["another context", "`y`", "zip"]);
        assert_fails(ctx.expr("k").arg("k", &foreign).run::<f32>(), &["another context", "`k`"]);
        assert_fails(ctx.reduce_sum(&foreign), &["another context", "reduce_sum"]);
        assert_fails(ctx.reduce_max(&foreign), &["another context"]);
        assert_fails(ctx.reduce(&foreign, 0.0, "a+b"), &["another context"]);
        assert_fails(ctx.dot(&foreign, &foreign), &["another context"]);
        assert_fails(ctx.matvec(&own, &foreign), &["another context"]);
        assert_eq!((own.item()?, foreign.item()?), (1.0, 1.0));
        Ok(())
    });
}

#[test]
fn each_thread_has_its_own_context() {
    for tier in tiers() {
        let work = move |k: u32| {
            let ctx = Context::builder().tier(tier).build()?;
            ctx.reduce_sum(&ctx.map(&ctx.upload(&vec![k as f32; 1000])?, "x + 1.0")?)
        };
        let threads: Vec<_> = (0..8).map(|k| std::thread::spawn(move || work(k))).collect();
        for (k, thread) in threads.into_iter().enumerate() {
            assert_eq!(thread.join().unwrap().unwrap(), 1000.0 * (k + 1) as f32);
        }
    }
}
