//! Memory is bounded, and running out of it loses nothing.

use fastrand::Rng;
use glarray::{Border, Context, Error, GpuArray, Kernel, Result, Rgba8};

use crate::support::driver::{self, inject};
use crate::support::*;

#[test]
fn the_pool_is_bounded_and_memory_is_given_back() {
    every_tier(|ctx| {
        let kept: Vec<GpuArray<u8>> = (1..400)
            .map(|k| ctx.upload_shaped(&vec![0; 16 * (8 + k)], &[8 + k, 16]))
            .collect::<Result<_, _>>()?;
        let held = ctx.stats().bytes_live;
        drop(kept);
        assert_eq!(ctx.stats().bytes_live, 0);
        assert!(ctx.stats().bytes_pooled < held);
        let large = vec![0f32; 40 << 20];
        for len in [20, 30, 40] {
            ctx.upload(&large[..len << 20])?;
            assert!(ctx.stats().bytes_pooled <= 256 << 20);
        }
        Ok(())
    });
}

#[test]
fn the_memory_limit_holds_and_loses_nothing() {
    every_tier_with(
        |builder| builder.memory_limit(1 << 20),
        |ctx| {
            let a = ctx.upload(&vec![1f32; 150_000])?;
            let doubled = ctx.map(&a, "x*2.0")?;
            assert!(matches!(doubled.eval(), Err(Error::OutOfMemory(_))));
            assert_eq!(ctx.reduce_sum(&doubled)?, 300_000.0);
            drop((a, doubled));
            assert_eq!(ctx.reduce_sum(&ctx.upload(&vec![1f32; 200_000])?)?, 200_000.0);
            assert!(ctx.stats().bytes_live + ctx.stats().bytes_pooled <= 1 << 20);
            Ok(())
        },
    );
}

#[test]
fn a_failed_allocation_is_out_of_memory_and_loses_nothing() {
    driver::every_tier(
        |_| {},
        |ctx| {
            let array = ctx.upload(&[1.0f32, 2.0])?;
            inject(|faults| faults.failing_allocations = 1);
            assert!(matches!(ctx.upload(&[0f32; 5000]), Err(Error::OutOfMemory(_))));
            assert_eq!(ctx.reduce_sum(&array)?, 3.0);
            // Now the pool has something to give up, which is enough.
            inject(|faults| faults.failing_allocations = 1);
            assert_eq!(ctx.upload(&[1f32; 5000])?.to_vec()?[4999], 1.0);
            Ok(())
        },
    );
}

fn check_peaks<T: glarray::Number + bytemuck::Pod>(tier: glarray::Tier) -> Result<()> {
    let (ctx, side) = (Context::builder().tier(tier).build()?, if is_slow_driver() { 512 } else { 1024 });
    let array = ctx.upload_shaped(&noise::<T>(1, side * side), &[side, side])?;
    let input = ctx.stats().bytes_live;
    ctx.reduce_sum(&ctx.map(&array, "x*2")?)?;
    drop((ctx.argmax(&array)?, ctx.variance(&array)?, ctx.dot(&array, &array)?));
    for axis in 0..2 {
        drop((ctx.sum_axis(&array, axis)?, ctx.argmin_axis(&array, axis)?));
    }
    assert!(ctx.stats().bytes_peak <= input + input / 10, "{tier}: {:?}", ctx.stats());
    (0..50).try_fold(array, |array, _| ctx.map(&array, "x + 1"))?.eval()?;
    assert_eq!(ctx.stats().bytes_peak, 2 * input);
    Ok(())
}

#[test]
fn a_reduction_needs_a_tenth_more_and_a_chain_of_maps_only_its_result() -> Result<()> {
    tiers().try_for_each(|tier| check_peaks::<f32>(tier).and(check_peaks::<u8>(tier)))
}

#[test]
fn a_tight_memory_limit_takes_the_schedules_that_need_less() {
    every_tier_with(
        |builder| builder.memory_limit(40 << 10),
        |ctx| {
            let mut data: Vec<u8> = noise(1, 6000);
            let (array, places) = (ctx.upload(&data)?, ctx.upload(&[5u32, 7])?);
            assert_eq!(ctx.scatter(&array, &places, &ctx.upload(&[1, 2])?)?.to_vec()?[5..8], [1, data[6], 2]);
            data.sort_unstable();
            assert_same("sort", &ctx.sort(&array)?.to_vec()?, &data);
            Ok(())
        },
    );
}

#[test]
fn absurd_shapes_are_refused_before_anything_is_allocated() {
    every_tier_with(
        |builder| builder.memory_limit(1 << 30),
        |ctx| {
            for shape in [&[usize::MAX][..], &[1 << 16, 1 << 16], &[usize::MAX, 0], &[1 << 11; 6], &[1; 7]] {
                assert!(matches!(ctx.zeros::<u8>(shape), Err(Error::Limit(_))), "{shape:?}");
                assert!(matches!(ctx.random_normal(shape, 1), Err(Error::Limit(_))), "{shape:?}");
            }
            let (column, row) = (ctx.zeros::<f32>(&[1 << 20, 1])?, ctx.zeros::<f32>(&[1, 1 << 20])?);
            assert_fails(ctx.zip(&column, &row, "x + y"), &["too large"]);
            assert_fails(ctx.matmul(&column, &row), &["too large"]);
            assert!(matches!(ctx.zeros::<[f32; 4]>(&[1 << 30])?.to_vec(), Err(Error::OutOfMemory(_))));
            assert_eq!(ctx.stats().textures_created, 0);
            Ok(())
        },
    );
}

/// Uploads, fused and stored passes, scattered writes, pages, and read-backs.
fn mixed_workload(ctx: &Context, kept: &GpuArray<i32>) -> Result<Vec<i32>> {
    let grid = ctx.upload_shaped(&(0..1500).collect::<Vec<i32>>(), &[30, 50])?;
    let slope = ctx.stencil(&ctx.zip(&grid, kept, "x*y")?, "x(1,0) - x", Border::Clamp)?;
    slope.eval()?;
    grid.write(&[1; 1500])?;
    assert_eq!(ctx.histogram(kept, 2, 0.0..=50.0)?.to_vec()?, [25, 25]);
    ctx.concat(&[&ctx.sum_axis(&slope, 0)?, &ctx.sum_axis(&grid, 0)?], 0)?.to_vec()
}

#[test]
fn running_out_at_any_call_gives_an_error_and_then_right_results() {
    let factors: Vec<i32> = (0..50).collect();
    let expected: Vec<i32> = factors.iter().map(|factor| 29 * 50 * factor).chain([30; 50]).collect();
    for tier in tiers() {
        let mut errors = 0;
        for call in (0..).step_by(if is_slow_driver() { 23 } else { 1 }) {
            let objects = driver::seen().objects;
            let ctx = driver::builder().tier(tier).max_texture_size(16).build().unwrap();
            let kept = ctx.upload(&factors).unwrap();
            inject(|faults| faults.calls_until_failure = Some(call));
            let outcome = mixed_workload(&ctx, &kept);
            let mut has_failed = true;
            inject(|faults| has_failed = faults.calls_until_failure.take().is_none());
            match outcome {
                // Emptying the pool may have been enough.
                Ok(found) => assert_eq!(found, expected, "{tier}, call {call}"),
                Err(Error::OutOfMemory(_)) => errors += 1,
                Err(other) => panic!("{tier}, call {call}: {other}"),
            }
            assert_eq!(mixed_workload(&ctx, &kept).unwrap(), expected, "{tier}, call {call}");
            drop((ctx, kept));
            assert_eq!(driver::seen().objects, objects, "{tier}, call {call}");
            if !has_failed {
                break;
            }
        }
        assert!(errors > 2, "{tier}");
    }
}

#[test]
fn a_context_that_runs_out_while_starting_leaks_nothing() {
    for tier in tiers() {
        let objects = driver::seen().objects;
        let starts = |&call: &usize| {
            inject(|faults| faults.calls_until_failure = Some(call));
            let outcome = driver::builder().tier(tier).build().map(drop);
            inject(|faults| faults.calls_until_failure = None);
            assert!(
                matches!(outcome, Ok(()) | Err(Error::OutOfMemory(_))),
                "{tier}, call {call}: {outcome:?}"
            );
            assert_eq!(driver::seen().objects, objects, "{tier}, call {call}");
            outcome.is_ok()
        };
        assert!((0..100).find(starts).unwrap() > 5);
    }
}

#[test]
fn the_program_cache_is_bounded() {
    tiers().count();
    let ctx = driver::builder().build().unwrap();
    let objects = driver::seen().objects;
    let paint = |k: usize| {
        let source = format!("void main() {{ gl_FragColor = vec4({k}.0); }}");
        Kernel::builder().fragment(&source).build(&ctx).unwrap()
    };
    let first = paint(1);
    (2..700).for_each(|k| drop(paint(k)));
    assert!(driver::seen().objects - objects <= 512);
    assert_eq!(first.call().shape(&[1, 1]).run::<Rgba8>().unwrap().item().unwrap(), Rgba8([255; 4]));
}

fn resident_kib() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    status.split("VmRSS:").nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap()
}

/// Runs mixed operations, each checked. Gives the GL objects and resident KiB after each tenth.
fn soak(ctx: &Context, operations: usize) -> Result<Vec<(isize, usize)>> {
    let (mut rng, mut samples, before) = (Rng::with_seed(6), Vec::new(), driver::seen().objects);
    let mut arrays: Vec<(GpuArray<i32>, Vec<i32>)> = vec![(ctx.upload(&[0])?, vec![0]); 8];
    for done in 1..=operations {
        let (to, k) = (rng.usize(..8), rng.i32(-9..9));
        let (array, data) = arrays[rng.usize(..8)].clone();
        match rng.u8(..10) {
            0 => {
                let data: Vec<i32> = noise(done as u64, [5, 60, 300, 1100][rng.usize(..4)]);
                arrays[to] = (ctx.upload(&data)?, data);
            }
            1 | 2 => {
                let moved = ctx.expr("x + k").arg("x", &array).arg("k", k).run()?;
                moved.eval()?;
                arrays[to] = (moved, data.iter().map(|x| x.wrapping_add(k)).collect());
            }
            3 => {
                let turned = ctx.stencil(&array, "x(1)", Border::Wrap)?;
                turned.eval()?;
                arrays[to] = (turned, [&data[1..], &data[..1]].concat());
            }
            4 => assert_eq!(ctx.reduce_max(&ctx.map(&array, "~x")?)?, !data.iter().min().unwrap()),
            5 => assert_eq!(ctx.reduce_sum(&array)?, data.iter().map(|&x| i64::from(x)).sum()),
            6 => assert_eq!(array.to_vec()?, data),
            7 => {
                let data = vec![k; data.len()];
                array.write(&data)?;
                arrays[to] = (array, data);
            }
            8 => assert_eq!(array.slice(0, ..1)?.item()?, data[0]),
            _ => assert_fails(ctx.map(&array, &format!("x + unknown{done}")), &["unknown"]),
        }
        if done % (operations / 10) == 0 {
            samples.push((driver::seen().objects - before, resident_kib()));
        }
    }
    Ok(samples)
}

#[test]
fn a_short_soak_holds_gl_objects_flat() {
    driver::every_tier(
        |_| {},
        |ctx| {
            let samples = soak(ctx, if is_slow_driver() { 1000 } else { 5000 })?;
            assert!(samples[9].0 <= samples[4].0 + 12, "{samples:?}");
            Ok(())
        },
    );
}

#[test]
#[ignore = "takes minutes, and needs the process to itself; run `scripts/test soak`"]
fn a_long_soak_holds_gl_objects_and_memory_flat() {
    driver::every_tier(
        |_| {},
        |ctx| {
            let samples = soak(ctx, 1_000_000)?;
            println!("GL objects and resident KiB after each 100,000 operations: {samples:?}");
            assert!(samples[9].0 <= samples[1].0 + 8 && samples[9].1 <= samples[1].1 + 4096);
            // The driver's memory swings by 2 MiB, but a leak would raise the low points too.
            assert!(samples[7..].iter().any(|late| late.1 <= samples[1].1 + 1024));
            Ok(())
        },
    );
}
