//! Every element type: transfers, conversions and reductions.

use bytemuck::Pod;
use glarray::{Context, Element, GpuArray, Ordered, Result, Rgba8, Tier, f16};

use crate::support::*;

fn transfers_every_bit<T: Element + Pod>(ctx: &Context) -> Result<()> {
    for shape in [&[1usize][..], &[2], &[3], &[67], &[4099], &[9, 17], &[130, 131]] {
        let data: Vec<T> = noise(1, shape.iter().product());
        let array = ctx.upload_shaped(&data, shape)?;
        assert_same::<u8>(
            (&array, "upload"),
            bytemuck::cast_slice(&array.to_vec()?),
            bytemuck::cast_slice(&data),
        );
        let full = ctx.full(&shape[..1], data[0])?.to_vec()?;
        assert_same::<u8>(
            (&array, "full"),
            bytemuck::cast_slice(&full),
            bytemuck::cast_slice(&vec![data[0]; shape[0]]),
        );
    }
    let large = ctx.upload(&noise::<T>(0, 1 << 16))?;
    assert_eq!(
        ctx.stats().bytes_live,
        size_of::<T>() as u64 * large.len() as u64,
        "{large:?} has its own width"
    );
    Ok(())
}

#[test]
fn transfers_are_bit_exact_and_each_type_has_its_own_width() {
    every_tier(|ctx| {
        for test in [
            transfers_every_bit::<f32>,
            transfers_every_bit::<f16>,
            transfers_every_bit::<i32>,
            transfers_every_bit::<u32>,
            transfers_every_bit::<i16>,
            transfers_every_bit::<u16>,
            transfers_every_bit::<i8>,
            transfers_every_bit::<u8>,
            transfers_every_bit::<[f32; 2]>,
            transfers_every_bit::<[f32; 4]>,
            transfers_every_bit::<Rgba8>,
        ] {
            test(ctx)?;
        }
        // Signalling NaNs, subnormals and negative zero.
        let odd = [0x7f80_0001, 0xffa0_0000, 1, 0x8000_0000].map(f32::from_bits);
        assert_eq!(ctx.upload(&[odd])?.item()?.map(f32::to_bits), odd.map(f32::to_bits));
        let truths: Vec<bool> = noise::<u8>(2, 1001).iter().map(|byte| byte & 1 == 1).collect();
        let mut out = vec![false; 1001];
        ctx.upload(&truths)?.read_into(&mut out)?;
        assert_same("bool", &out, &truths);
        Ok(())
    });
}

#[test]
fn normal_floats_survive_a_kernel() {
    let powers =
        (1..255u32).flat_map(|exponent| [-1, 0, 1].map(|step| (exponent << 23).wrapping_add_signed(step)));
    let bits = powers.chain(noise::<u32>(3, 20_000)).chain([f32::MAX.to_bits(), f32::INFINITY.to_bits(), 0]);
    let values: Vec<f32> =
        bits.map(f32::from_bits).filter(|x| !x.is_subnormal()).flat_map(|x| [x, -x]).collect();
    every_tier(|ctx| {
        let found = ctx.expr("x*k").arg("x", ctx.upload(&values)?).arg("k", 1.0f32).run::<f32>()?.to_vec()?;
        assert_each("x*1", &found, &values, |a, b| a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan()));
        Ok(())
    });
}

/// Floats around every rounding tie and limit of the narrow integers.
fn awkward_floats() -> Vec<f32> {
    let wholes = [0, 1, 2, 3, 126, 127, 128, 254, 255, 256, 32_766, 32_767, 32_768, 65_534, 65_535, 65_536];
    let near = wholes.into_iter().flat_map(|whole| {
        let half = whole as f32 + 0.5;
        [whole as f32, half.next_down(), half, half.next_up()]
    });
    let far = [
        1e-30,
        16_777_217.0,
        2_147_483_520.0,
        2_147_483_648.0,
        4_294_967_040.0,
        4_294_967_296.0,
        1e30,
        f32::INFINITY,
        f32::NAN,
    ];
    near.chain(far).flat_map(|x| [x, -x]).collect()
}

fn stores<T: Element, U: Element>(
    ctx: &Context,
    source: &str,
    input: &[T],
    expected: impl Fn(T) -> U,
) -> Result<()> {
    let found: GpuArray<U> = ctx.map_to(&ctx.upload(input)?, source)?;
    let cases: Vec<(T, U)> = input.iter().map(|&x| (x, expected(x))).collect();
    assert_each((source, &found), &found.to_vec()?, &cases, |found, case| *found == case.1);
    Ok(())
}

#[test]
fn narrow_stores_round_to_even_and_saturate() {
    let (floats, ints) =
        (awkward_floats(), [i32::MIN, -32_769, -129, -128, -1, 0, 127, 128, 255, 256, 65_536, i32::MAX]);
    every_tier(|ctx| {
        stores(ctx, "x", &floats, |x| x.round_ties_even() as u8)?;
        stores(ctx, "x", &floats, |x| x.round_ties_even() as i8)?;
        stores(ctx, "x", &floats, |x| x.round_ties_even() as u16)?;
        stores(ctx, "x", &floats, |x| x.round_ties_even() as i16)?;
        stores(ctx, "int(x)", &floats, |x| x as i32)?;
        stores(ctx, "uint(x)", &floats, |x| x as u32)?;
        stores(ctx, "bool(x)", &floats, |x| x != 0.0)?;
        stores(ctx, "x", &ints, |x| x.clamp(0, 255) as u8)?;
        stores(ctx, "x", &ints, |x| x.clamp(-32_768, 32_767) as i16)?;
        stores(ctx, "uint(x)", &ints, |x| (x as u32).min(127) as i8)?;
        let unit: Vec<f32> = (-20..2100).map(|k| k as f32 / 2048.0).chain([f32::NAN]).collect();
        stores(ctx, "vec4(x, 0, 1, 2)", &unit, |x| {
            Rgba8([(x * 255.0).round_ties_even() as u8, 0, 255, 255])
        })?;

        let one = ctx.upload(&[1.0f32])?;
        assert_fails(ctx.map_to::<i32>(&one, "x"), &["float", "i32", "int(...)"]);
        assert_fails(ctx.map_to::<u32>(&one, "x"), &["uint(...)"]);
        assert_fails(ctx.map_to::<bool>(&one, "x"), &["bool", "comparison"]);
        assert_fails(ctx.map(&one, "x > 0.0"), &["bool", "float(...)"]);
        assert_fails(ctx.map_to::<Rgba8>(&one, "x"), &["Rgba8", "vec4(...)"]);
        Ok(())
    });
}

#[test]
fn narrow_elements_read_as_their_values() {
    let shorts: Vec<u16> = (0..=u16::MAX).step_by(if is_slow_driver() { 17 } else { 1 }).collect();
    let bytes: Vec<u8> = (0..=255).collect();
    let pixels: Vec<Rgba8> = bytes.iter().map(|&byte| Rgba8([byte, !byte, byte / 2, 255])).collect();
    every_tier(|ctx| {
        stores(ctx, "x", &shorts, i32::from)?;
        stores::<i16, i32>(ctx, "x", bytemuck::cast_slice(&shorts), i32::from)?;
        stores(ctx, "x", &bytes, f32::from)?;
        stores::<i8, i16>(ctx, "x*3", bytemuck::cast_slice(&bytes), |x| i16::from(x) * 3)?;
        stores(ctx, "x ? 7 : 2", &[true, false], |x| if x { 7u8 } else { 2 })?;
        stores(ctx, "x.bgra", &pixels, |Rgba8([r, g, b, a])| Rgba8([b, g, r, a]))?;
        stores(ctx, "x.a == 1.0 && x.g <= 1.0", &pixels, |_| true)?;
        stores(ctx, "x.r*255.0", &pixels, |pixel| pixel.0[0])?;
        stores(ctx, "x.yx*vec2(2, -1)", &[[1.0f32, 2.0], [3.0, 4.0], [5.0, 6.0]], |[a, b]| [2.0 * b, -a])?;
        stores(ctx, "vec4(x, x.x + x.y, i)", &[[1.0f32, 2.0]], |_| [1.0f32, 2.0, 3.0, 0.0])?;
        stores(ctx, "x.wz", &[[1.0f32, 2.0, 3.0, 4.0]; 5], |_| [4.0f32, 3.0])
    });
}

#[test]
fn half_floats_convert_exactly_both_ways() {
    let halves: Vec<f16> =
        (0..=u16::MAX).step_by(if is_slow_driver() { 31 } else { 1 }).map(f16::from_bits).collect();
    let widened: Vec<f32> = halves.iter().map(|half| half.to_f32()).collect();
    // Each half, the tie above it, and the tie's two neighbours.
    let ties = halves.iter().filter(|half| half.is_finite()).flat_map(|half| {
        let tie =
            (half.to_f32() + f16::from_bits(half.to_bits() + 1).to_f32().clamp(-65_536.0, 65_536.0)) / 2.0;
        [half.to_f32(), tie.next_down(), tie, tie.next_up()]
    });
    let floats: Vec<f32> = ties.chain([1e-20, 1e20, f32::MAX, f32::NEG_INFINITY, f32::NAN]).collect();
    every_tier(|ctx| {
        assert_floats("load", &ctx.map_to::<f32>(&ctx.upload(&halves)?, "x")?.to_vec()?, &widened);
        let stored = ctx.map_to::<f16>(&ctx.upload(&floats)?, "x")?.to_vec()?;
        assert_each("store", &stored, &floats, |half, &x| {
            half.to_bits() == f16::from_f32(x).to_bits() || (half.is_nan() && x.is_nan())
        });
        assert_eq!(apply(ctx, "x*1.5", &[f16::from_f32(1.000_976_6)])?, [f16::from_f32(1.501_953_1)]);
        Ok(())
    });
}

#[test]
fn one_expression_mixes_types() {
    every_tier(|ctx| {
        for shape in [&[1001usize][..], &[19, 23]] {
            let len = shape.iter().product();
            let (bytes, shorts, pixels): (Vec<u8>, Vec<i16>, Vec<Rgba8>) =
                (noise(1, len), noise(2, len), noise(3, len));
            let pairs: Vec<[f32; 2]> = (0..len).map(|k| [k as f32, 0.5]).collect();
            let found: GpuArray<f32> = (ctx.expr("flag && p.r > 0.5 ? a*k + b : z.x*v.y + z.y"))
                .arg("a", ctx.upload_shaped(&bytes, shape)?)
                .arg("b", ctx.upload_shaped(&shorts, shape)?)
                .arg("p", ctx.upload_shaped(&pixels, shape)?)
                .arg("z", ctx.upload_shaped(&pairs, shape)?)
                .arg("k", -3)
                .arg("v", [1.0, 2.0])
                .arg("flag", true)
                .run()?;
            let expected = |k: usize| match pixels[k].0[0] > 127 {
                true => f32::from(shorts[k]) - 3.0 * f32::from(bytes[k]),
                false => 2.0 * k as f32 + 0.5,
            };
            assert_same(shape, &found.to_vec()?, &(0..len).map(expected).collect::<Vec<_>>());
        }
        Ok(())
    });
}

fn reduces_exactly<T>(ctx: &Context, extremes: [T; 2]) -> Result<()>
where
    T: Ordered<Extreme = T, Mean = f32, Sum: Into<i128>> + Pod + Ord + Into<i128>,
{
    let long = if is_slow_driver() { 17_000 } else { 300_001 };
    for data in
        [noise(1, 1), noise(2, 1009), noise(3, long), vec![extremes[0]; long], vec![extremes[1]; long]]
    {
        let (array, sum) = (ctx.upload::<T>(&data)?, data.iter().map(|&x| x.into()).sum::<i128>());
        assert_eq!(ctx.reduce_sum(&array)?.into(), sum, "{array:?}");
        assert_eq!(ctx.reduce_mean(&array)?, (sum as f64 / data.len() as f64) as f32);
        let (least, greatest) = (*data.iter().min().unwrap(), *data.iter().max().unwrap());
        assert_eq!((ctx.reduce_min(&array)?, ctx.reduce_max(&array)?), (least, greatest));
        let first = |value: T| data.iter().position(|&x| x == value).unwrap();
        assert_eq!((ctx.argmin(&array)?, ctx.argmax(&array)?), (first(least), first(greatest)));
    }
    Ok(())
}

#[test]
fn integer_reductions_are_exact() {
    every_tier(|ctx| {
        reduces_exactly(ctx, [i32::MIN, i32::MAX])?;
        reduces_exactly(ctx, [0, u32::MAX])?;
        reduces_exactly(ctx, [i16::MIN, i16::MAX])?;
        reduces_exactly(ctx, [0, u16::MAX])?;
        reduces_exactly(ctx, [i8::MIN, i8::MAX])?;
        reduces_exactly(ctx, [0, u8::MAX])
    });
}

#[test]
fn other_elements_reduce_per_component() {
    every_tier(|ctx| {
        let truths = ctx.upload(&(0..20_000).map(|k| k % 4 == 3).collect::<Vec<_>>())?;
        assert_eq!((ctx.reduce_sum(&truths)?, ctx.reduce_mean(&truths)?), (5000, 0.25));
        assert_eq!(
            (ctx.reduce_min(&truths)?, ctx.reduce_max(&truths)?, ctx.argmax(&truths)?),
            (false, true, 3)
        );

        // The sum is far beyond what a half can hold.
        let halves = ctx.upload(&(0..3000).map(|k| f16::from_f32(k as f32 % 1000.0)).collect::<Vec<_>>())?;
        assert_eq!(
            (ctx.reduce_sum(&halves)?, ctx.reduce_max(&halves)?, ctx.argmax(&halves)?),
            (1_498_500.0, f16::from_f32(999.0), 999)
        );

        let pairs = ctx.upload(&(0..1001).map(|k| [k as f32, -1.0]).collect::<Vec<_>>())?;
        assert_eq!(
            (ctx.reduce_sum(&pairs)?, ctx.reduce_mean(&pairs)?),
            ([500_500.0, -1001.0], [500.0, -1.0])
        );
        let quads: GpuArray<[f32; 4]> = ctx.map_to(&pairs, "vec4(x, -x)")?;
        assert_eq!(
            (ctx.reduce_min(&quads)?, ctx.reduce(&quads, [0.0; 4], "max(a, b)")?),
            ([0.0, -1.0, -1000.0, 1.0], [1000.0, 0.0, 0.0, 1.0])
        );

        let pixels: Vec<Rgba8> = noise(4, 23 * 19);
        let picture = ctx.upload_shaped(&pixels, &[23, 19])?;
        for (channel, (sum, greatest)) in
            ctx.reduce_sum(&picture)?.into_iter().zip(ctx.reduce_max(&picture)?).enumerate()
        {
            let values = || pixels.iter().map(|pixel| f64::from(pixel.0[channel]) / 255.0);
            assert_sum(channel, sum, values());
            assert!((f64::from(greatest) - values().fold(0.0, f64::max)).abs() < 1e-6);
        }
        Ok(())
    });
}

#[test]
fn floats_work_where_float_targets_do_not() {
    for tier in tiers().filter(|&tier| tier <= Tier::Es3) {
        driver::inject(|faults| faults.lacks_float_targets = true);
        let ctx = driver::builder().tier(tier).build().unwrap();
        assert!(!ctx.info().has_float_targets);
        assert_eq!(apply(&ctx, "x*2.0", &[1.5f32]).unwrap(), [3.0]);
        assert_eq!(apply(&ctx, "x*2.0", &[[1.5f32; 4]]).unwrap(), [[3.0; 4]]);
    }
}
