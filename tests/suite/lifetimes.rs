//! Any order of drops, threads, panics and exits.

use std::any::Any;
use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;

use fastrand::Rng;
use glarray::{Context, GpuArray, Kernel, Result};

use crate::support::{driver, *};

#[test]
fn handles_drop_in_any_order_and_leak_nothing() -> Result<()> {
    let mut rng = Rng::with_seed(1);
    for tier in tiers().flat_map(|tier| [tier; 4]) {
        let (objects, mut handles) = (driver::seen().objects, Vec::<Box<dyn Any>>::new());
        for _ in 0..2 {
            let ctx = driver::builder().tier(tier).build()?;
            let kernel = Kernel::builder().input::<f32>("x").body("x + 1.0").build(&ctx)?;
            let stored = ctx.upload(&[1.0f32, 2.0])?;
            let call = kernel.call().arg("x", &stored);
            let pending: GpuArray<f32> = call.clone().run()?;
            handles.extend([
                Box::new(ctx) as Box<dyn Any>,
                Box::new(kernel),
                Box::new(call),
                Box::new(pending),
            ]);
        }
        rng.shuffle(&mut handles);
        while let Some(handle) = handles.pop() {
            if let Some(array) = handle.downcast_ref::<GpuArray<f32>>() {
                assert_eq!(array.to_vec()?, [2.0, 3.0]);
            }
        }
        assert_eq!(driver::seen().objects, objects);
    }
    Ok(())
}

#[test]
fn a_panic_in_the_middle_of_a_call_leaves_the_context_usable() {
    driver::every_tier(
        |_| {},
        |ctx| {
            // The logger is the only code of the user's that a call runs.
            let doubled = ctx.map(&ctx.upload(&[1.0f32, 2.0])?, "x*2.0")?;
            let live = ctx.stats().bytes_live;
            records::panic_at_next_record();
            assert!(catch_unwind(AssertUnwindSafe(|| ctx.reduce_sum(&doubled))).is_err());
            assert_eq!(ctx.stats().bytes_live, live);
            assert_eq!(Context::new()?.upload(&[5])?.item()?, 5);
            assert_eq!(ctx.reduce_sum(&doubled)?, 6.0);
            Ok(())
        },
    );
}

#[test]
fn a_drop_under_a_foreign_context_waits_for_the_next_call() {
    driver::every_tier(
        |_| {},
        |ctx| {
            let arrays: Vec<GpuArray<u8>> = (0..300).map(|_| ctx.upload(&[1])).collect::<Result<_>>()?;
            let (host, objects) = (host::Host::new(host::Api::Es).unwrap(), driver::seen().objects);
            drop(arrays);
            assert!(host.is_current() && driver::seen().objects == objects);
            assert_eq!(ctx.upload(&[7u8])?.item()?, 7);
            assert!(host.is_current() && driver::seen().objects < objects - 30);
            Ok(())
        },
    );
}

fn sum_to(last: u32) -> Result<GpuArray<u32>> {
    let ctx = Context::new()?;
    ctx.cumsum(&ctx.upload(&(0..=last).collect::<Vec<_>>())?, 0)?.slice(0, last as usize..)
}

/// Runs in a process of its own for the test below, and as a plain test otherwise.
#[test]
fn threads_end_with_their_contexts_alive() {
    thread_local!(static KEPT: RefCell<Vec<GpuArray<u32>>> = const { RefCell::new(Vec::new()) });
    let work = |last: u32| {
        // This makes the list be dropped after the driver's own state for the thread, or before.
        if last.is_multiple_of(2) {
            KEPT.take();
        }
        let sum = sum_to(last).unwrap();
        assert_eq!(sum.item().unwrap(), last * (last + 1) / 2);
        KEPT.with_borrow_mut(|kept| kept.push(sum));
    };
    let threads: Vec<_> = (1..=8).map(|last| std::thread::spawn(move || work(last))).collect();
    threads.into_iter().for_each(|thread| thread.join().unwrap());
    if std::env::var_os("GLARRAY_TEST_CHILD").is_none() {
        return;
    }
    let (started, has_started) = mpsc::channel();
    for compiles in [false, true, true] {
        let started = started.clone();
        std::thread::spawn(move || -> Result<()> {
            let ctx = Context::new()?;
            let array = ctx.upload(&vec![1i32; 100_000])?;
            for k in 0.. {
                ctx.reduce_sum(&ctx.map(&array, &format!("x + {}", if compiles { k } else { 0 }))?)?;
                let _ = started.send(());
            }
            Ok(())
        });
    }
    has_started.iter().take(20).count();
    let exit = || -> () {
        let _kept = sum_to(3).unwrap();
        std::process::exit(0)
    };
    std::thread::spawn(exit).join().unwrap()
}

#[test]
fn the_process_exits_cleanly_from_any_thread_while_others_compute() {
    for _ in 0..if is_slow_driver() { 1 } else { 3 } {
        let output = child("threads_end_with_their_contexts_alive")
            .env("MESA_SHADER_CACHE_DISABLE", "true")
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
    }
}
