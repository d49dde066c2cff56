//! The built-in functions against Rust's, over their domains and outside them.

use fastrand::Rng;
use glarray::{Context, Result};

use crate::support::*;

const INF: f32 = f32::INFINITY;
const NAN: f32 = f32::NAN;
const SPECIAL: [f32; 17] =
    [0.0, 1.0, -1.0, 0.5, -0.5, 2.0, -3.0, 1.5, 100.0, -100.0, 1e30, -1e30, 1e-30, f32::MAX, INF, -INF, NAN];

/// Values of either sign, spread evenly over the magnitudes from `least` to `most`.
fn spread(seed: u64, least: f32, most: f32) -> Vec<f32> {
    let mut rng = Rng::with_seed(seed);
    (0..4000)
        .map(|_| {
            (least.ln() + rng.f32() * (most.ln() - least.ln())).exp().min(most)
                * if rng.bool() { 1.0 } else { -1.0 }
        })
        .collect()
}

/// The contract's bound: 2e-5 relative or 1e-6 absolute. NaN and infinities must match.
fn is_close(found: f32, exact: f64) -> bool {
    let rounded = exact as f32;
    found == rounded
        || (found.is_nan() && exact.is_nan())
        || (f64::from(found) - exact).abs() <= (2e-5 * exact.abs()).max(1e-6) && rounded.is_finite()
}

fn binary(
    ctx: &Context,
    source: &str,
    xs: &[f32],
    ys: &[f32],
    oracle: fn(f64, f64) -> f64,
    agree: fn(f32, f64) -> bool,
) -> Result<()> {
    let found = ctx.zip(&ctx.upload(xs)?, &ctx.upload(ys)?, source)?.to_vec()?;
    let cases: Vec<(f32, f32, f64)> =
        xs.iter().zip(ys).map(|(&x, &y)| (x, y, oracle(x.into(), y.into()))).collect();
    assert_each(source, &found, &cases, |&found, case| agree(found, case.2));
    Ok(())
}

fn is_exact(found: f32, exact: f64) -> bool {
    found == exact as f32 || (found.is_nan() && exact.is_nan())
}

fn unless_nan(x: f64, y: f64, value: f64) -> f64 {
    if x.is_nan() || y.is_nan() { f64::NAN } else { value }
}

fn special_pairs() -> (Vec<f32>, Vec<f32>) {
    SPECIAL.into_iter().flat_map(|x| SPECIAL.map(|y| (x, y))).unzip()
}

type Case = (&'static str, fn(f64, f64) -> f64);

#[test]
fn functions_of_one_value_meet_the_contract() {
    let cases: [Case; 16] = [
        ("sqrt(x)", |x, _| x.sqrt()),
        ("inversesqrt(x)", |x, _| x.sqrt().recip()),
        ("exp(x)", |x, _| x.exp()),
        ("exp2(x)", |x, _| x.exp2()),
        ("log(x)", |x, _| x.ln()),
        ("log2(x)", |x, _| x.log2()),
        ("tanh(x)", |x, _| x.tanh()),
        ("sinh(x)", |x, _| x.sinh()),
        ("cosh(x)", |x, _| x.cosh()),
        ("asinh(x)", |x, _| x.asinh()),
        ("acosh(x)", |x, _| x.acosh()),
        ("atanh(x)", |x, _| x.atanh()),
        ("asin(x)", |x, _| x.asin()),
        ("acos(x)", |x, _| x.acos()),
        ("atan(x)", |x, _| x.atan()),
        ("1.0/x", |x, _| x.recip()),
    ];
    let xs =
        [spread(1, 1e-37, 1e38), spread(2, 1e-3, 130.0), spread(3, 0.99, 1.01), SPECIAL.to_vec()].concat();
    every_tier(|ctx| {
        cases.iter().try_for_each(|&(source, oracle)| binary(ctx, source, &xs, &xs, oracle, is_close))
    });
}

#[test]
fn sine_and_cosine_are_accurate_far_from_zero() {
    let xs = [spread(4, 1e-3, 1e5), spread(5, 5e4, 1e5), vec![0.0, 1e5, INF, NAN]].concat();
    let within = |found: f32, exact: f64| {
        (f64::from(found) - exact).abs() <= 1e-5 || (found.is_nan() && exact.is_nan())
    };
    every_tier(|ctx| {
        binary(ctx, "sin(x)", &xs, &xs, |x, _| x.sin(), within)?;
        binary(ctx, "cos(x)", &xs, &xs, |x, _| x.cos(), within)?;
        let small = spread(6, 1e-6, 1.5);
        binary(ctx, "tan(x)", &small, &small, |x, _| x.tan(), is_close)?;
        assert!(apply(ctx, "sin(x) * cos(x)", &spread(7, 1e5, 1e38))?.iter().all(|y| y.abs() <= 1.0));
        assert_eq!(apply(ctx, "cos(x) + sin(x)", &[0.0f32])?, [1.0]);
        Ok(())
    });
}

#[test]
fn functions_of_two_values_meet_the_contract() {
    let (xs, ys) = special_pairs();
    every_tier(|ctx| {
        let cases: [Case; 3] =
            [("x / y", |x, y| x / y), ("atan(x, y)", f64::atan2), ("pow(x, y)", f64::powf)];
        for (source, oracle) in cases {
            binary(ctx, source, &xs, &ys, oracle, is_close)?;
            binary(ctx, source, &spread(1, 1e-3, 1e3), &spread(2, 1e-2, 12.0), oracle, is_close)?;
        }
        binary(ctx, "x / y", &spread(3, 1e30, 3e38), &spread(4, 1e30, 3e38), |x, y| x / y, is_close)?;
        binary(ctx, "pow(x, y)", &spread(5, 0.999, 1.001), &spread(6, 1.0, 8e4), f64::powf, is_close)?;
        binary(ctx, "pow(x, y)", &spread(7, 0.4, 2.5), &spread(8, 20.0, 90.0), f64::powf, is_close)?;
        let wholes: Vec<f32> = spread(9, 1.0, 60.0).iter().map(|y| y.round()).collect();
        binary(ctx, "pow(x, y)", &spread(10, 0.3, 4.0), &wholes, f64::powf, is_close)?;

        binary(ctx, "min(x, y)", &xs, &ys, |x, y| unless_nan(x, y, x.min(y)), is_exact)?;
        binary(ctx, "max(x, y)", &xs, &ys, |x, y| unless_nan(x, y, x.max(y)), is_exact)?;
        binary(ctx, "clamp(x, y, 7.0)", &xs, &ys, |x, y| unless_nan(x, y, x.max(y).min(7.0)), is_exact)
    });
}

#[test]
fn comparisons_with_nan_are_false() {
    let (xs, ys) = special_pairs();
    let source = "float(x < y) + 2.0*float(x <= y) + 4.0*float(x == y) + 8.0*float(x != y) + 16.0*float(!(x >= y)) + 32.0*float(x != x)";
    let oracle = |x: f64, y: f64| {
        let is_not_at_least = x.partial_cmp(&y).is_none_or(|order| order.is_lt());
        [x < y, x <= y, x == y, x != y, is_not_at_least, x.is_nan()]
            .iter()
            .rev()
            .fold(0.0, |sum, &bit| 2.0 * sum + f64::from(bit))
    };
    every_tier(|ctx| {
        binary(ctx, source, &xs, &ys, oracle, is_exact)?;
        assert_eq!(apply(ctx, "isnan(x) ? 1.0 : 0.0", &[INF, 0.5, NAN])?, [0.0, 0.0, 1.0]);
        assert_eq!(apply(ctx, "isinf(x) ? 1.0 : 0.0", &[INF, -INF, f32::MAX, NAN])?, [1.0, 1.0, 0.0, 0.0]);
        Ok(())
    });
}

#[test]
fn small_whole_powers_are_as_exact_as_multiplying() {
    every_tier(|ctx| {
        let (xs, ys) = ([-3.0, -2.0, 0.0, -4.0, 10.0, 2.0], [2.0, 3.0, 0.0, 1.5, 7.0, -2.0]);
        binary(ctx, "pow(x, y)", &xs, &ys, f64::powf, is_exact)?;
        assert_floats(
            "literals",
            &[apply(ctx, "pow(x,2.0)", &[-3.0f32])?, apply(ctx, "pow(x,3)", &[-2.0])?].concat(),
            &[9.0, -8.0],
        );
        assert_floats(
            "literals",
            &[apply(ctx, "pow(x,0.0)", &[0.0f32])?, apply(ctx, "pow(x,1.5)", &[-4.0])?].concat(),
            &[1.0, NAN],
        );
        let xs = spread(1, 1e-10, 1e10);
        binary(ctx, "pow(x, 2.0)", &xs, &xs, |x, _| x * x, is_exact)?;
        assert_eq!(apply(ctx, "tanh(x)", &[100.0f32, -100.0, 1e30])?, [1.0, -1.0, 1.0]);
        Ok(())
    });
}

#[test]
fn rounding_is_rusts() {
    let cases: [Case; 7] = [
        ("round(x)", |x, _| x.round()),
        ("roundEven(x)", |x, _| x.round_ties_even()),
        ("floor(x)", |x, _| x.floor()),
        ("ceil(x)", |x, _| x.ceil()),
        ("trunc(x)", |x, _| x.trunc()),
        ("fract(x)", |x, _| x - x.floor()),
        ("sign(x)", |x, _| if x == 0.0 { 0.0 } else { x.signum() }),
    ];
    let halves = (-9..9).map(|k| k as f32 + 0.5).flat_map(|x| [x.next_down(), x, x.next_up()]);
    let xs: Vec<f32> =
        halves.chain(spread(1, 0.1, 1e10)).chain(SPECIAL).chain([8_388_607.5, 8_388_609.0]).collect();
    every_tier(|ctx| {
        cases.iter().try_for_each(|&(source, oracle)| binary(ctx, source, &xs, &xs, oracle, is_exact))
    });
}

#[test]
fn mod_is_exact() {
    let floored = |x: f64, y: f64| if x % y != 0.0 && (x < 0.0) != (y < 0.0) { x % y + y } else { x % y };
    let (multiples, divisors): (Vec<f32>, Vec<f32>) =
        (1..200).flat_map(|y| (-30..30).map(move |k| ((k * k * k * y) as f32, y as f32))).unzip();
    every_tier(|ctx| {
        binary(ctx, "mod(x, y)", &multiples, &divisors, |_, _| 0.0, is_exact)?;
        binary(ctx, "mod(x, y)", &spread(1, 1e-2, 1e7), &spread(2, 1e-2, 1e3), floored, is_close)?;
        binary(
            ctx,
            "mod(x, y)",
            &[3e9, 1e10, 1.0, INF, 5.0, NAN, 1.0],
            &[3.0, 7.0, 0.0, 2.0, INF, 1.0, NAN],
            floored,
            is_exact,
        )
    });
}

#[test]
fn vector_functions_follow_glsl() {
    let cases: [(&str, [f32; 4]); 10] = [
        ("vec4(dot(x, x), length(x.xy), distance(x.xy, vec2(0)), length(-x.x))", [30.0, 5.0, 5.0, 3.0]),
        ("vec4(cross(x.xyz, vec3(0, 0, 1)), 0)", [4.0, -3.0, 0.0, 0.0]),
        ("vec4(normalize(x.xy), reflect(x.xy, vec2(0, 1)))", [0.6, 0.8, 3.0, -4.0]),
        (
            "vec4(refract(vec2(0, -1), vec2(0, 1), 0.5), faceforward(x.xy, x.xy, x.xy))",
            [0.0, -1.0, -3.0, -4.0],
        ),
        ("mix(x, vec4(0), 0.25)", [2.25, 3.0, -0.75, 1.5]),
        ("mix(x, -x, lessThan(x, vec4(2.5)))", [3.0, 4.0, 1.0, -2.0]),
        ("clamp(x, 0, 3) + step(3.0, x)", [4.0, 4.0, 0.0, 2.0]),
        ("smoothstep(0.0, 4.0, x)", [0.843_75, 1.0, 0.0, 0.5]),
        (
            "vec4(any(greaterThan(x, vec4(3))), all(not(equal(x, vec4(4)))), x == x.xyzw, x.xy != x.yx)",
            [1.0, 0.0, 1.0, 1.0],
        ),
        ("vec4 whole; return modf(x*0.5, whole) + whole*degrees(radians(10.0));", [10.5, 20.0, -0.5, 10.0]),
    ];
    every_tier(|ctx| {
        for (source, expected) in cases {
            assert_each(source, &apply(ctx, source, &[[3.0f32, 4.0, -1.0, 2.0]])?[0], &expected, |&a, &b| {
                is_close(a, b.into())
            });
        }
        Ok(())
    });
}
