//! 32-bit integer arithmetic, which `Es2` has to emulate.

use glarray::{Context, Element, Result};

use crate::support::*;

/// Every pair of awkward values, then random pairs of every size.
fn pairs() -> (Vec<u32>, Vec<u32>) {
    let sizes = [
        0u32,
        1,
        2,
        3,
        7,
        31,
        32,
        33,
        255,
        256,
        65_535,
        65_536,
        65_537,
        16_777_215,
        16_777_217,
        821_892_087,
        0x7fff_ffff,
        0x8000_0000,
    ];
    let awkward: Vec<u32> = sizes.into_iter().flat_map(|size| [size, size.wrapping_neg()]).collect();
    let random = noise::<[u32; 4]>(1, 3000)
        .into_iter()
        .map(|[a, b, c, d]| (a >> (c % 3 * 7), ((b as i32) >> (d % 32)) as u32));
    awkward.iter().flat_map(|&a| awkward.iter().map(move |&b| (a, b))).chain(random).unzip()
}

type Case<T> = (&'static str, fn(T, T) -> T);

fn check<T: Element + bytemuck::Pod>(ctx: &Context, cases: &[Case<T>]) -> Result<()> {
    let (xs, ys) = pairs();
    let (xs, ys): (&[T], &[T]) = (bytemuck::cast_slice(&xs), bytemuck::cast_slice(&ys));
    let (x, y) = (ctx.upload(xs)?, ctx.upload(ys)?);
    for (source, oracle) in cases {
        let expected: Vec<(T, T, T)> = xs.iter().zip(ys).map(|(&x, &y)| (x, y, oracle(x, y))).collect();
        assert_each(source, &ctx.zip(&x, &y, source)?.to_vec()?, &expected, |found, case| *found == case.2);
    }
    Ok(())
}

macro_rules! shared_cases {
    ($ty:ty) => {
        [
            ("x + y", <$ty>::wrapping_add as fn($ty, $ty) -> $ty),
            ("x - y", <$ty>::wrapping_sub),
            ("x * y", <$ty>::wrapping_mul),
            ("x / y", |x, y| if y == 0 { 0 } else { x.wrapping_div(y) }),
            ("x % y", |x, y| if y == 0 { 0 } else { x.wrapping_rem(y) }),
            ("x << y", |x, y| x.wrapping_shl(y as u32)),
            ("x >> y", |x, y| x.wrapping_shr(y as u32)),
            ("x & y", |x, y| x & y),
            ("x | y", |x, y| x | y),
            ("x ^ y", |x, y| x ^ y),
            ("~x + -y", |x, y| (!x).wrapping_sub(y)),
            ("min(x, y) - 3*max(x, y)", |x, y| x.min(y).wrapping_sub(x.max(y).wrapping_mul(3))),
            ("x < y ? 1 : x == y ? 2 : x >= y ? 3 : 4", |x, y| (2 + x.cmp(&y) as i32) as $ty),
            ("x * 2", |x, _| x.wrapping_mul(2)),
            ("x / 2 + y % 3 + x % 16 + y / 1000", |x, y| {
                (x / 2).wrapping_add(y % 3).wrapping_add(x % 16).wrapping_add(y / 1000)
            }),
            ("(x << 7) ^ (y >> 16) ^ (x >> 19) ^ (y << 16)", |x, y| {
                (x << 7) ^ (y >> 16) ^ (x >> 19) ^ (y << 16)
            }),
            // The same operations on values that are known to fit a float.
            ("(x & 0xffffff) / (y & 0xfff) + (x & 0xffffff) % (y & 0xfffff)", |x, y| {
                (x & 0xff_ffff).checked_div(y & 0xfff).unwrap_or(0)
                    + (x & 0xff_ffff).checked_rem(y & 0xf_ffff).unwrap_or(0)
            }),
            ("((x & 255) ^ (y & 255)) + ((x & 0xffff) | (y & 0xffff))", |x, y| {
                ((x ^ y) & 255) + ((x | y) & 0xffff)
            }),
            ("((x & 255) << (y & 15)) + ((x & 0xfffff) >> (y & 31))", |x, y| {
                ((x & 255) << (y & 15)) + ((x & 0xf_ffff) >> (y & 31))
            }),
            ("(x & 0xfff) * (y & 0xfff) + (x & 0xffffff)", |x, y| {
                (x & 0xfff) * (y & 0xfff) + (x & 0xff_ffff)
            }),
        ]
    };
}

#[test]
#[allow(clippy::unnecessary_cast, reason = "the cases serve both types")]
fn integers_are_exact_and_wrap() {
    every_tier(|ctx| {
        check(ctx, &shared_cases!(i32))?;
        check(ctx, &shared_cases!(u32))?;
        check::<i32>(
            ctx,
            &[
                ("abs(x) + sign(y)", |x, y| x.wrapping_abs().wrapping_add(y.signum())),
                ("clamp(x, -2147483648, -5) + int(uint(y) >> 1)", |x, y| {
                    x.min(-5).wrapping_add((y as u32 >> 1) as i32)
                }),
                ("((x & 255) - 128) / ((y & 15) - 8) + ((x & 255) - 128) % ((y & 15) - 8)", |x, y| {
                    let (a, b) = ((x & 255) - 128, (y & 15) - 8);
                    a.checked_div(b).unwrap_or(0) + a.checked_rem(b).unwrap_or(0)
                }),
                ("(((x & 255) - 128) >> 3) + (((y & 255) - 128) & 15) + ~(x & 7)", |x, y| {
                    (((x & 255) - 128) >> 3) + (((y & 255) - 128) & 15) + !(x & 7)
                }),
                ("((x & 0xffffff) - 8388608) + ((y & 0xffffff) - 8388608)", |x, y| {
                    (x & 0xff_ffff) + (y & 0xff_ffff) - (1 << 24)
                }),
                ("(4*x + 1) / 4 + (4*(y & 0x7fffffff) + 3) % 4", |x, y| {
                    (x.wrapping_mul(4).wrapping_add(1) / 4)
                        .wrapping_add((y & i32::MAX).wrapping_mul(4).wrapping_add(3) % 4)
                }),
            ],
        )
    });
}

#[test]
fn integers_convert_to_floats_with_one_rounding() {
    let (words, _) = pairs();
    every_tier(|ctx| {
        let array = ctx.upload(&words)?;
        assert_each("uint", &ctx.map_to::<f32>(&array, "x")?.to_vec()?, &words, |found, &x| {
            *found == x as f32
        });
        assert_each("int", &ctx.map_to::<f32>(&array, "int(x)")?.to_vec()?, &words, |found, &x| {
            *found == x as i32 as f32
        });
        assert_same(
            "bits",
            &apply(ctx, "floatBitsToUint(-uintBitsToFloat(x))", &[0x4049_0fdbu32])?,
            &[0xc049_0fdb],
        );
        Ok(())
    });
}

#[test]
fn integer_scalars_keep_every_bit() {
    every_tier(|ctx| {
        for k in [i32::MIN, -16_777_217, -1, 16_777_217, i32::MAX] {
            assert_eq!(
                ctx.expr("k + i").arg("k", k).shape(&[2]).run::<i32>()?.to_vec()?,
                [k, k.wrapping_add(1)]
            );
            assert_eq!(
                ctx.expr("k.y / 3").arg("k", [0, k as u32]).shape(&[]).run::<u32>()?.item()?,
                k as u32 / 3
            );
        }
        assert_eq!(apply(ctx, "x % 3", &[-4, -1, 5])?, [-1, -1, 2]);
        assert_eq!(apply(ctx, "x / 2", &[-7])?, [-3]);
        assert_eq!(apply(ctx, "x*2", &[821_892_087])?, [1_643_784_174]);
        Ok(())
    });
}

#[test]
fn non_negative_division_is_exact_beside_every_multiple() {
    let mut rng = fastrand::Rng::with_seed(8);
    let (mut tops, mut bottoms) = (Vec::new(), Vec::new());
    for bits in (0..30_000).map(|k| 1 + k % 31) {
        let bottom = rng.i32(1..=i32::MAX >> (31 - bits));
        let multiple = (i32::MAX >> rng.u32(..3).pow(4)) / bottom * bottom;
        tops.extend([multiple, (multiple - 1).max(0), multiple.saturating_add(bottom - 1)]);
        bottoms.extend([bottom; 3]);
    }
    every_tier(|ctx| {
        let (a, b) = (ctx.upload(&tops)?, ctx.upload(&bottoms)?);
        let exact =
            |op: fn(i32, i32) -> i32| tops.iter().zip(&bottoms).map(|(&a, &b)| op(a, b)).collect::<Vec<_>>();
        assert_same("/", &ctx.zip(&a, &b, "max(x, 0) / max(y, 1)")?.to_vec()?, &exact(|a, b| a / b));
        assert_same("%", &ctx.zip(&a, &b, "max(x, 0) % max(y, 1)")?.to_vec()?, &exact(|a, b| a % b));
        Ok(())
    });
}
