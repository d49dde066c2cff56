//! Read-backs that do not wait.

use glarray::{Context, Element, Error, Result, Rgba8, Tier, f16};

use crate::support::driver::{self, inject};
use crate::support::*;

fn round_trip<T: Element + bytemuck::Pod>(ctx: &Context) -> Result<()> {
    for shape in [&[0][..], &[], &[5], &[9, 17], &[33, 48], &[301, 101], &[70_001]] {
        let data: Vec<T> = noise(1, shape.iter().product());
        let job = ctx.upload_shaped(&data, shape)?.start_read()?;
        assert_eq!(job.shape(), shape);
        assert_same(shape, bytemuck::cast_slice::<T, u8>(job.view()?), bytemuck::cast_slice(&data));
    }
    Ok(())
}

#[test]
fn every_type_and_layout_arrives_densely() {
    for side in [128, usize::MAX] {
        every_tier_with(
            |builder| builder.max_texture_size(side),
            |ctx| {
                round_trip::<u8>(ctx)?;
                round_trip::<f16>(ctx)?;
                round_trip::<f32>(ctx)?;
                round_trip::<Rgba8>(ctx)?;
                round_trip::<[f32; 4]>(ctx)?;
                assert_eq!(
                    ctx.map_to::<bool>(&ctx.upload(&[1, 0, 3])?, "x > 0")?.start_read()?.wait()?,
                    [true, false, true]
                );
                Ok(())
            },
        );
    }
}

#[test]
fn a_camera_loop_keeps_its_frames_apart_and_allocates_nothing() {
    driver::every_tier(
        |_| {},
        |ctx| {
            let (frame, mut in_flight, mut objects) =
                (ctx.zeros::<u8>(&[48, 64])?, std::collections::VecDeque::new(), 0);
            for k in 0..20u8 {
                frame.write(&[k; 48 * 64])?;
                in_flight.push_back(ctx.map(&frame, "x*2")?.start_read()?);
                if let Some(mut job) = (in_flight.len() > 2).then(|| in_flight.pop_front()).flatten() {
                    ctx.finish()?;
                    assert!(job.is_ready()?);
                    assert_same(k, job.view()?, &[2 * (k - 2); 48 * 64]);
                }
                objects = if k == 5 { driver::seen().objects } else { objects };
            }
            assert_eq!((driver::seen().objects, ctx.stats().read_backs), (objects, 20));
            Ok(())
        },
    );
}

#[test]
fn starting_a_read_waits_only_on_es2() {
    driver::every_tier(
        |_| {},
        |ctx| {
            let array = ctx.upload(&[1.0f32; 99])?;
            ctx.map(&array, "x*2.0")?.eval()?;
            let waits = driver::seen().waits;
            let job = ctx.map(&array, "x*2.0")?.start_read()?;
            assert_eq!(driver::seen().waits > waits, ctx.info().tier == Tier::Es2);
            assert_eq!(job.wait()?, [2.0; 99]);
            Ok(())
        },
    );
}

#[test]
fn a_failed_read_is_an_error_every_time_and_leaks_nothing() {
    for (tier, call) in tiers().flat_map(|tier| (0..6).map(move |call| (tier, call))) {
        let objects = driver::seen().objects;
        let ctx = driver::builder().tier(tier).build().unwrap();
        let array = ctx.upload(&[1, 2]).unwrap();
        ctx.map(&array, "x*2").unwrap().eval().unwrap();
        inject(|faults| faults.calls_until_failure = Some(call));
        let job = ctx.map(&array, "x*2").unwrap().start_read();
        let outcomes = [(); 2]
            .map(|()| job.as_ref().map_err(Error::clone).and_then(|job| job.view().map(<[i32]>::to_vec)));
        inject(|faults| faults.calls_until_failure = None);
        for outcome in outcomes {
            assert!(
                matches!(outcome, Err(Error::OutOfMemory(_))) || outcome == Ok(vec![2, 4]),
                "{tier} {call} {outcome:?}"
            );
        }
        drop((ctx, array, job));
        assert_eq!(driver::seen().objects, objects);
    }
}

/// Only hardware tries staged transfers. Its first six of a size take both ways, and then the better.
fn transfer_by_every_route<T: Element + bytemuck::Pod>(
    tier: Tier,
    shape: &[usize],
    side: usize,
) -> Result<()> {
    inject(|faults| faults.poses_as_nvidia = true);
    let objects = driver::seen().objects;
    let ctx = driver::builder().tier(tier).max_texture_size(side).build()?;
    let mut data: Vec<T> = noise(1, shape.iter().product());
    for _ in 0..6 {
        data.rotate_left(1);
        let found = ctx.upload_shaped(&data, shape)?.to_vec()?;
        assert!(
            bytemuck::cast_slice::<T, u8>(&found) == bytemuck::cast_slice::<T, u8>(&data),
            "{tier}, {shape:?}"
        );
    }
    let verdicts = records::take_all()
        .into_iter()
        .filter(|record| record.contains("MB/s staged"))
        .inspect(|record| println!("{record}"))
        .count();
    assert!(verdicts == 2 || !ctx.info().version.contains("ES 3.2"), "{verdicts}");
    drop(ctx);
    assert_eq!((driver::seen().objects, driver::take_complaints()), (objects, vec![]));
    Ok(())
}

#[test]
fn large_transfers_are_exact_by_every_route() -> Result<()> {
    tiers().try_for_each(|tier| {
        transfer_by_every_route::<u8>(tier, &[2001, 2203], 4096)?;
        transfer_by_every_route::<f16>(tier, &[2_500_001], 512)?;
        transfer_by_every_route::<f32>(tier, &[9_000_001], 4096)
    })
}
