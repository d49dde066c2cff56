//! Reductions of a whole array.

use crate::support::*;

#[test]
fn reductions_are_right_at_every_length() {
    every_tier(|ctx| {
        for len in lengths().into_iter().filter(|&len| len > 0) {
            let data = floats(len as u64, len);
            let (array, terms) = (upload_dirty(ctx, &data, &[len])?, || data.iter().map(|&x| f64::from(x)));
            assert_sum(len, ctx.reduce_sum(&array)?, terms());
            assert_sum(len, ctx.reduce_mean(&array)?, terms().map(|x| x / len as f64));
            let (least, greatest) = (terms().fold(1.0, f64::min) as f32, terms().fold(-1.0, f64::max) as f32);
            assert_eq!((ctx.reduce_min(&array)?, ctx.reduce_max(&array)?), (least, greatest), "{len}");
            let first = |value: f32| data.iter().position(|&x| x == value).unwrap();
            assert_eq!((ctx.argmin(&array)?, ctx.argmax(&array)?), (first(least), first(greatest)), "{len}");
            assert_eq!(ctx.reduce(&array, 0.0, "max(abs(a), abs(b))")?, greatest.max(-least), "{len}");
        }
        Ok(())
    });
}

#[test]
fn padding_takes_no_part() {
    every_tier(|ctx| {
        assert_eq!(ctx.reduce_max(&ctx.upload(&[-3.0f32, -1.0, -7.0])?)?, -1.0);
        assert_eq!(ctx.reduce_sum(&ctx.map(&ctx.upload(&[1.0f32; 3])?, "1.0/x")?)?, 3.0);
        for shape in [&[9usize, 17][..], &[130, 131], &[70, 18], &[11, 13, 3], &[300, 97]] {
            let data = floats(5, shape.iter().product());
            let array = upload_dirty(ctx, &data, shape)?;
            assert_sum(shape, ctx.reduce_sum(&array)?, data.iter().map(|&x| x.into()));
            assert_eq!(ctx.reduce_sum(&ctx.map(&array, "1.0")?)?, data.len() as f32);
            assert_eq!(ctx.argmax(&ctx.map(&array, "float(i)")?)?, data.len() - 1);
        }
        Ok(())
    });
}

#[test]
fn an_empty_array_has_a_sum_and_nothing_else() {
    every_tier(|ctx| {
        let empty = ctx.zeros::<f32>(&[3, 0])?;
        assert_eq!((ctx.reduce_sum(&empty)?, ctx.reduce(&empty, 1.0, "a*b")?), (0.0, 1.0));
        assert_fails(ctx.reduce_min(&empty), &["reduce_min", "empty"]);
        assert_fails(ctx.reduce_max(&empty), &["reduce_max", "empty"]);
        assert_fails(ctx.reduce_mean(&empty), &["reduce_mean", "empty"]);
        assert_fails(ctx.argmin(&empty), &["argmin", "empty"]);
        assert_fails(ctx.reduce(&empty, 1.0, "a*c"), &["`c`"]);
        Ok(())
    });
}

#[test]
fn sums_stay_accurate_and_repeat_exactly() {
    every_tier(|ctx| {
        let ramp: Vec<f32> = (0..10_000).map(|k| k as f32).collect();
        assert!((ctx.reduce_sum(&ctx.upload(&ramp)?)? / 49_995_000.0 - 1.0).abs() < 1e-6);
        assert_eq!(ctx.reduce_sum(&ctx.upload(&vec![1f32; 65_537])?)?, 65_537.0);
        // A serial sum would lose every one of the small terms.
        let lopsided: Vec<f32> = (0..50_000).map(|k| if k == 0 { 1.0 } else { 5.9e-8 }).collect();
        assert_sum("lopsided", ctx.reduce_sum(&ctx.upload(&lopsided)?)?, lopsided.iter().map(|&x| x.into()));

        let (whole, noisy) = (ctx.upload(&ramp[1..=1024])?, ctx.upload(&floats(6, 5000))?);
        let first = ctx.reduce_sum(&noisy)?;
        for _ in 0..100 {
            assert_eq!((ctx.reduce_sum(&whole)?, ctx.reduce_sum(&noisy)?), (524_800.0, first));
        }
        Ok(())
    });
}

#[test]
fn extremes_handle_nan_infinity_and_ties() {
    every_tier(|ctx| {
        for (at, values) in
            [[f32::NAN, 2.0, 1.0], [2.0, f32::NAN, 1.0], [1.0, 2.0, -f32::NAN]].iter().enumerate()
        {
            let array = ctx.upload(values)?;
            assert!(
                ctx.reduce_max(&array)?.is_nan()
                    && ctx.reduce_min(&array)?.is_nan()
                    && ctx.reduce_sum(&array)?.is_nan()
            );
            assert_eq!((ctx.argmin(&array)?, ctx.argmax(&array)?), (at, at));
        }
        assert_eq!(ctx.reduce_min(&ctx.upload(&[3e38f32, 2e38])?)?, 2e38);
        let lowest = ctx.upload(&[f32::NEG_INFINITY; 2])?;
        assert_eq!((ctx.reduce_max(&lowest)?, ctx.argmax(&lowest)?), (f32::NEG_INFINITY, 0));
        assert_eq!(ctx.argmin(&ctx.upload(&[1.0f32, 0.0, -0.0])?)?, 1);
        assert_eq!(ctx.argmin(&ctx.upload(&[u32::MAX; 5])?)?, 0);

        let mut late = vec![1f32; 9000];
        (late[8000], late[8999], late[4321]) = (f32::NAN, f32::NAN, f32::INFINITY);
        assert_eq!(ctx.argmax(&ctx.upload(&late)?)?, 8000);
        Ok(())
    });
}

#[test]
fn a_combiner_can_be_a_body() {
    const GCD: &str = "int p = a, q = b;
        for (int k = 0; k < 48; k++) { if (q == 0) break; int rest = p % q; p = q; q = rest; }
        return p;";
    every_tier(|ctx| {
        let multiples: Vec<i32> = (2..300).map(|k| k * 91).collect();
        assert_eq!(ctx.reduce(&ctx.upload(&multiples)?, 0, GCD)?, 91);
        let words: Vec<u32> = noise(7, 3001);
        assert_eq!(ctx.reduce(&ctx.upload(&words)?, 0, "a ^ b")?, words.iter().fold(0, |a, b| a ^ b));
        assert_eq!(ctx.reduce(&ctx.upload(&[200u8, 100])?, 0, "a + b")?, 255);
        assert!(ctx.reduce(&ctx.upload(&[false, true, false])?, false, "a || b")?);
        assert_fails(ctx.reduce(&ctx.upload(&[1.0f32])?, 0.0, "a + float(i)"), &["no position"]);
        Ok(())
    });
}

#[test]
fn the_first_of_elements_that_all_equal_the_identity_wins() {
    every_tier(|ctx| {
        for len in [1, 70, 20_000] {
            let (greatest, least) = (ctx.upload(&vec![u32::MAX; len])?, ctx.upload(&vec![i32::MIN; len])?);
            assert_eq!(
                (ctx.argmin(&greatest)?, ctx.argmax(&least)?, ctx.argmin_axis(&greatest, 0)?.item()?),
                (0, 0, 0)
            );
            assert_eq!(
                (ctx.reduce_sum(&greatest)?, ctx.reduce_sum(&least)?),
                (len as u64 * 0xffff_ffff, -(len as i64) << 31)
            );
        }
        Ok(())
    });
}
